"""Finds the sequences and the families of a block, and the quantities that its givens introduce."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from bnd.diagnostics import InputError
from bnd.elaborate.derivatives import Derivatives
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import added, written
from bnd.elaborate.euler import eulers, require_a_use, require_one_e
from bnd.elaborate.scope import CONSTANT_ROLES, Symbol, sequence
from bnd.elaborate.scripted import (
    Scripted,
    may_be_an_error,
    may_be_scripted,
)
from bnd.elaborate.subscripts import IMPLICIT_INDICES, LAST_INDICES, Letters, Split, is_a_word, splits
from bnd.kernel.region import ANY, NONNEGATIVE
from bnd.kernel.terms import SCALES
from bnd.kernel.theories.landau import ORDERS
from bnd.syntax import tree
from bnd.syntax.named_terms import RANDOM
from bnd.syntax.names import pattern
from bnd.syntax.parser import parse_modulus
from bnd.syntax.spellings import NEW_FUNCTIONS, ORDER_NAMES
from bnd.syntax.tree import INFINITY, Apply, Binder, Expression, Indexed, Name, NamedTerm
from bnd.syntax.walk import Bound, descendants, formulas, mentions, scoped

Member = Apply | Indexed
_SIGNED_FUNCTIONS = "(a|ar|arc)?(sin|cos|tan|cot|sec|csc)h?|sinc|sgn|sign|erf|Re|Im|lg|log[0-9]+"


class Unknowns:
    def __init__(self, draft: Draft, promised: Container[str]) -> None:
        """The `promised` names are those that the steps will declare later."""
        self.draft, self.scope, self.promised = draft, draft.scope, promised
        self.scripted: Scripted | None = None
        self._take(draft.source.lines)
        if any(may_be_scripted(node, bound, self.scope) for node, bound in self.all_nodes) or any(
            isinstance(term, tree.Operation)
            for x in self.lines
            if isinstance(x, tree.Declare)
            for term in x.terms
        ):
            self._read_scripts()
        self.indices = {name for _, bound in self.all_nodes for name in bound}  # of any line
        self.derivatives = Derivatives(self.lines, [node for node, _ in self.all_nodes], self.scope)
        self.labels: set[str] = set()  # the indices that only declarations have, as A in `quantity P(A)`
        self.shapes: dict[str, int] = {}  # the names that are written as a sequence, with how many indices
        self.functions: set[str] = set()  # f, if `f(x)` is a named term outside all bars

    def _take(self, lines: Iterable[tree.Line]) -> None:
        self.lines = list(lines)
        self.nodes = [pair for line in self.lines for root in formulas(line) for pair in scoped(*root)]
        self.givens = [g for g in self.lines if isinstance(g, tree.Assert) and g.keyword == "given"]
        self.all_nodes = list(self._with_moduli(self.nodes))

    def _read_scripts(self) -> None:
        def is_formula(node: Member) -> bool:
            return isinstance(node, Indexed) or node.head.name in self.scope.names

        def outside_calls(roots: Iterable[tuple[Expression, Bound]]) -> list[tuple[Expression, Bound]]:
            return list(self._with_moduli(pair for root in roots for pair in scoped(*root, is_formula)))

        scripted = Scripted(self.scope, self.may_index, self._with_moduli, self.lines)
        lefts = [(c.left, tuple(r.index.name for r in g.ranges)) for g in self.givens for c in g.comparisons]
        scripted.learn(outside_calls(root for x in self.lines for root in formulas(x)), outside_calls(lefts))
        self.scripted = scripted
        self._take(map(scripted.line, self.lines))

    def modulus(self, node: NamedTerm, bound: Bound) -> Expression | None:
        """x, if this is just `|x|`. Raises InputError if x is no formula."""
        inner = parse_modulus(node, self.scope.names)
        return self.scripted.formula(inner, bound) if inner and self.scripted else inner

    def template(self, name: str) -> str:
        """Of a sequence that is written like `E^n`."""
        return self.scripted.templates.get(name, "") if self.scripted else ""

    def _with_moduli(self, nodes: Iterable[tuple[Expression, Bound]]) -> Iterator[tuple[Expression, Bound]]:
        for node, bound in nodes:
            yield node, bound
            if isinstance(node, NamedTerm):
                with suppress(InputError):
                    if inner := self.modulus(node, bound):
                        yield from self._with_moduli(scoped(inner, bound))

    def declare(self) -> None:
        declared = [(t, line) for line in self.lines if isinstance(line, tree.Declare) for t in line.terms]
        sequences = [(term, line) for term, line in declared if self.is_sequence_form(term)]
        self.labels = {n.name for term, _ in sequences for n in mentions(term, heads=False)} - self.indices
        self.indices |= self.labels
        self._find_subscripts()
        plain = self._plain_names()
        for position, line in enumerate(self.lines):
            if isinstance(line, tree.Let):
                with self.draft.attempt():
                    self.lines[position] = self._let(line, plain)
        for term, line in sequences:
            assert isinstance(term, Member)
            with self.draft.attempt():
                if isinstance(term, Apply) and term.head.name in plain:
                    raise _function_or_name(plain[term.head.name], term, line)
                self._add(term.head, len(term.args), plain, _sign(line), isinstance(term, Apply))
        self._find_arguments(plain)
        self._convert_declared(plain)
        self._introduce(plain)

    def is_sequence_form(self, term: Expression) -> bool:
        """Whether a declaration is like `T(n)`, and not like `f(x_k)`."""
        return isinstance(term, Member) and all(
            isinstance(arg, Name) and ("_" not in arg.name or arg.name in self.indices) for arg in term.args
        )

    def may_index(self, word: str) -> bool:
        symbol = self.scope.names.get(word)
        if symbol or "_" not in word:
            return bool(symbol and symbol.role in (*CONSTANT_ROLES, *SCALES, "let") and not symbol.arity)
        stem, _, index = word.rpartition("_")  # `t_k`, after `let t[k] = k*h`
        return stem in self._abbreviations and (len(index) == 1 or index.isdigit() or index == "ell")

    @cached_property
    def _abbreviations(self) -> set[str]:
        """The sequences with one index that a `let` defines."""
        lets = [line for line in self.draft.source.lines if isinstance(line, tree.Let)]
        found = {let.name.name for let in lets if len(let.indices) == 1}
        for let in lets:
            stem, _, k = let.name.name.rpartition("_")
            if k not in self.scope.names and any(name.name == k for name in mentions(let.value)):
                found.add(stem)
        return found

    def readings(self, name: Name, bound: Container[str]) -> Iterator[Split]:
        return splits(name, Letters(bound, self.may_index))

    def member(self, name: Name, bound: Container[str]) -> Split | None:
        """What an undeclared name is, if it has the stem of a sequence or holds an index."""
        found = list(self.readings(name, bound))
        moving = found[0] if found and found[0].holds(bound) else None
        fitting = (split for split in found if self._fits(split) and not self.other_function(split, bound))
        return next(
            (split for split in fitting if all(a.name not in bound or a.hides for a in split.labels)), moving
        )

    @cached_property
    def _calls(self) -> dict[str, Apply]:
        """The declaration or the first use of each function: of what takes its indices in round brackets."""
        terms = [term for line in self.lines if isinstance(line, tree.Declare) for term in line.terms]
        others = {term.head.name for term in terms if isinstance(term, Indexed)}
        others |= {node.name for node, _ in self.all_nodes if isinstance(node, Name)}
        others |= {line.name.name for line in self.lines if isinstance(line, tree.Let)}
        others |= {n.name for line in self.lines if isinstance(line, tree.Declare) for n in line.names}
        calls = [term for term in terms if isinstance(term, Apply) and self.is_sequence_form(term)]
        calls += [
            node
            for node, bound in self.all_nodes
            if isinstance(node, Apply) and not node.head.owner and node.head.name not in others
            if all(name.name in bound or self.may_index(name.name) for name in mentions(node, heads=False))
        ]
        return {call.head.name: call for call in reversed(calls)}

    def other_function(self, split: Split, bound: Container[str]) -> Apply | None:
        """`u(t)`, if this is like `u_h`. Only `u_0`, and `T_k` beside `T(n)`, are surely values."""
        call = self._calls.get(split.stem)
        if not call or all(isinstance(arg, tree.Number) and not arg.value for arg in split.args):
            return None

        def counts(name: Name) -> bool:
            symbol = None if name.name in bound else self.scope.names.get(name.name)
            return name.name in IMPLICIT_INDICES | LAST_INDICES - {"T"} or bool(symbol and symbol.integer)

        names = (name for arg in (*call.args, *split.args) for name in mentions(arg))
        return None if all(map(counts, names)) else call

    def _fits(self, split: Split) -> bool:
        symbol = self.scope.sequence(split.stem)
        return len(split.args) == (symbol.arity if symbol else self.shapes.get(split.stem))

    def missing_index(self, name: Name, bound: Bound) -> Name | None:
        """k, if this is `a_k` for a sequence a, and nothing declares k."""
        for candidates in (IMPLICIT_INDICES | self.indices, self.indices):
            letters = set(candidates).difference(self.scope.names, bound)
            split = self.member(name, letters.union(bound))
            if split and self._fits(split):
                return next((k for arg in split.args for k in mentions(arg) if k.name in letters), None)
        return None

    def undeclared(self, nodes: Iterable[Expression], bound: Bound, plain: Container[str] = ()) -> list[Name]:
        found: list[Name] = []
        for root in nodes:
            for node, inner in scoped(root, bound, self._is_no_named_call):
                name = node.head if isinstance(node, Member) else node
                if isinstance(node, Indexed) and not self._has_members(node.head):
                    found += () if self.derivatives.of(node) else (node.head,)
                elif isinstance(name, Name) and name.name not in plain and not self._is_known(name, inner):
                    is_word = name.name in (*NEW_FUNCTIONS, *ORDER_NAMES, *self.functions)
                    if name is not node and (primed := self.derivatives.of(node)):
                        is_word = bool(self.scope.sequence(primed.stem))
                    found += () if is_word and name is not node else (name,)
        return found

    def _has_members(self, head: Name) -> bool:
        """`e_{k+1}` and `h_{k+1}` are unknown, though e and h are not."""
        symbol = self.scope.sequence(head.name) or self.scope.names.get(head.name)
        return bool(head.owner or (symbol and symbol.arity))

    def is_product(self, run: Name, bound: Container[str]) -> bool:
        r"""`CM` is one if C and M are declared, while `cost`, `\nu` and `\mathrm{KL}` never are."""
        return all(own in self.scope.names or own in bound for own in run.name) and not is_a_word(run)

    def _is_no_named_call(self, node: Member) -> bool:
        return node.head.name not in self.functions

    def _is_known(self, name: Name, bound: Bound) -> bool:
        word, names = name.name, self.scope.names
        if (
            name.owner
            or word in bound
            or word in names
            or word in self.promised
            or word in ("e", "pi", "inf", INFINITY)
        ):
            return True
        if self.scope.sequence(word) or self.is_product(name, bound):
            return True
        split = self.member(name, bound)
        return bool(split and self.scope.sequence(split.stem))

    def implicit_indices(self, node: Member, bound: Bound, plain: Container[str] = ()) -> list[Name]:
        """j in `f(j + 1)`, if it holds no other undeclared name."""
        names = self.undeclared(node.args, bound, plain)
        return names if all(name.name in IMPLICIT_INDICES for name in names) else []

    def is_named_term(self, node: Member, bound: Bound, plain: Container[str] = ()) -> bool:
        """For a head that is not declared. `a[k]` only lacks its `for`, while `E[X]` has no index."""
        names = [name.name for name in self.undeclared(node.args, bound, plain)]
        parts = [part for arg in node.args for part, _ in scoped(arg, ())]
        has_term = any(isinstance(part, NamedTerm) for part in parts)
        if isinstance(node, Apply):
            return bool(names) or has_term or any(map(may_be_an_error, node.args))
        if node.text.endswith("}"):
            return False
        if node.head.name.partition("_")[0] in RANDOM:
            has_call = any(isinstance(part, Apply) and part.head.name in self.functions for part in parts)
            return has_term or has_call or not IMPLICIT_INDICES.union("t").issuperset(names)
        return any(len(name) > 1 or name.isupper() for name in names)

    def _find_subscripts(self) -> None:
        for node, bound in self.all_nodes:
            if isinstance(node, Indexed) and not node.head.owner and not self.derivatives.of(node):
                symbol = self.scope.names.get(node.head.name)
                is_family = symbol and symbol.role == "family"
                if not is_family and (node.text.endswith("}") or not self.is_named_term(node, bound)):
                    self.shapes.setdefault(node.head.name, len(node.args))
        heads = ((node.head if isinstance(node, Apply) else node, bound) for node, bound in self.all_nodes)
        names = [(name, bound) for name, bound in heads if bound and isinstance(name, Name)]
        # `a_{2j}` has as many indices as the other members.
        for name, bound in sorted(names, key=lambda pair: bool(pattern("_[0-9]").search(pair[0].name))):
            split = None if self._wins(name) else self.member(name, bound)
            if split and split.holds(bound):
                self.shapes.setdefault(split.stem, len(split.args))

    def _wins(self, name: Name) -> bool:
        """`param C_tr` is a constant, also in a sum over t."""
        symbol = self.scope.names.get(name.name)
        return bool(symbol and symbol.role not in ("quantity", "let"))

    def _left_nodes(self, plain: Container[str]) -> Iterator[tuple[Expression, Bound, tree.Comparison]]:
        """What the givens have on their left, but not in an index or a named term."""

        def is_product(node: Member) -> bool:
            symbol = self.scope.names.get(node.head.name)
            is_value = not symbol.arity if symbol else node.head.name in plain
            return is_value and isinstance(node, Apply) and not node.head.owner

        for line in self.givens:
            indices = tuple(each.index.name for each in line.ranges)
            for comparison in line.comparisons:
                for node, bound in scoped(comparison.left, indices, is_product):
                    if not self.derivatives.of(node) and id(node) not in self.derivatives.applied:
                        yield node, bound, comparison

    def _plain_names(self) -> dict[str, Name]:
        """The undeclared names that stand on the left of a given with no argument."""
        plain: dict[str, Name] = {}
        count = -1
        while count < len(plain):  # with q, `q(a + b)` becomes a product, and brings a and b
            count = len(plain)
            lefts = list(self._left_nodes(plain))
            ends = [end for node, _, _ in lefts if isinstance(node, Binder) for end in node.ends]
            numbers = eulers(self.nodes, lefts, self.scope) if self._has_e else set()
            in_ends = {id(part) for end in ends for part in descendants(end)}
            for node, bound, comparison in lefts:
                if isinstance(node, Name) and not (node.owner or node.name in (*bound, INFINITY)):
                    is_number = (
                        node.name == "pi" or self.is_product(node, bound)
                    ) and node is not comparison.left
                    is_number |= id(node) in numbers
                    if node.name not in self.scope.names and not is_number and id(node) not in in_ends:
                        plain.setdefault(node.name, node)
        for line in self.givens:  # j in `2^j * f(j)`
            for comparison in line.comparisons:
                for node, _ in scoped(comparison.left, ()):
                    if (
                        isinstance(node, Member)
                        and node.head.name not in plain
                        and not self.may_index(node.head.name)
                    ):
                        for name in mentions(node, heads=False):
                            if name.name in IMPLICIT_INDICES and self._is_only_beside(name.name):
                                plain.pop(name.name, None)
        return plain

    @cached_property
    def _has_e(self) -> bool:
        return any(isinstance(node, Name) and node.name == "e" for node, _ in self.nodes)

    def _is_only_beside(self, letter: str) -> bool:
        """Whether every given with this name on its left has it in an argument."""
        for line in self.givens:
            nodes = [node for comparison in line.comparisons for node, _ in scoped(comparison.left, ())]
            inside = (name for n in nodes if isinstance(n, Member) for name in mentions(n, heads=False))
            is_there = any(isinstance(node, Name) and node.name == letter for node in nodes)
            if is_there and all(name.name != letter for name in inside):
                return False
        return True

    def _let(self, line: tree.Let, plain: Container[str]) -> tree.Let:
        """`let h_k = 1/k` is `let h[k] = 1/k`, if k is an index somewhere or is nothing else."""
        if not line.indices:
            stem, *labels = line.name.name.split("_")
            free = {name.name for name in self.undeclared([line.value], (), plain)}
            is_indexed = stem in self.shapes and len(labels) == self.shapes[stem]
            letters = [
                label
                for label in labels
                if label in self.indices or label in free or (is_indexed and self._is_spare(label, line))
            ]
            if not letters or any(label in plain and label not in self.indices for label in letters):
                return line
            del self.scope.names[line.name.name]
            stem = "_".join((stem, *(label for label in labels if label not in letters)))
            indices = tuple(Name(line.name.span, letter) for letter in letters)
            line = replace(line, name=Name(line.name.span, stem), indices=indices)
        if len({index.name for index in line.indices}) < len(line.indices):
            raise InputError(line.indices[-1].span, "two indices have one name", "rename one of them")
        symbol = Symbol(line.name.name, "let", line.name.span, let=line, arity=len(line.indices))
        self.scope.declare(self._key(line.name.name, plain), symbol)
        return line

    def _is_spare(self, label: str, line: tree.Let) -> bool:
        """`let h_n = 1/n` beside `h_{n+1}`, unless another line says what the sequence h is."""
        stem = line.name.name.partition("_")[0]
        others = (x.name.name for x in self.lines if isinstance(x, tree.Let) and x.indices)
        return stem not in others and any(name.name == label for name in mentions(line.value))

    def _key(self, stem: str, plain: Container[str]) -> str:
        """A bare `a` is another name than the sequence a."""
        symbol = self.scope.names.get(stem)
        is_taken = not symbol.arity if symbol else stem in plain
        return stem + "[]" if is_taken or stem + "[]" in self.scope.names else stem

    def _add(self, name: Name, arity: int, plain: Container[str], sign: int | None, is_round: bool) -> None:
        """Without a `sign`, a given introduces it."""
        key = self._key(name.name, plain)
        symbol = sequence(name.name, arity, name.span, "()" if is_round and key == name.name else "[]")
        symbol.template = self.template(name.name) or symbol.template
        symbol.sign, symbol.is_introduced = sign or NONNEGATIVE, sign is None
        self.scope.declare(key, symbol)

    def _is_open_call(self, node: Expression, plain: Container[str]) -> bool:
        if not isinstance(node, Apply) or node.head.owner or self.derivatives.of(node):
            return False
        return node.head.name not in plain and node.head.name not in self.scope.names

    def _find_arguments(self, plain: Container[str]) -> None:
        """`T(n)` is a sequence if n is a scale or an index."""
        for node, bound in self.nodes:
            if isinstance(node, Apply) and self._is_open_call(node, plain):
                if node.head.name in (*NEW_FUNCTIONS, *ORDER_NAMES):
                    continue
                if not self.is_named_term(node, bound, plain):
                    if any(self._moves(name, bound) for name in mentions(node, heads=False)):
                        self.shapes.setdefault(node.head.name, len(node.args))
                elif not self.implicit_indices(node, bound, plain):
                    self.functions.add(node.head.name)

    def _moves(self, name: Name, bound: Bound) -> bool:
        symbol = self.scope.names.get(name.name)
        if name.name in bound or not symbol:
            return True
        if symbol.let:  # one step is enough to find a scale in all but contrived blocks
            inner = (self.scope.names.get(other.name) for other in mentions(symbol.let.value))
            return any(not other or other.role not in CONSTANT_ROLES for other in inner)
        return symbol.role in SCALES

    def _convert_declared(self, plain: Container[str]) -> None:
        """`quantity N_i` declares the sequence N if N is written as one, and `quantity N_0` is its member."""
        for line in self.lines:
            if isinstance(line, tree.Declare) and line.role in ("quantity", "real"):
                for name in line.names:
                    with self.draft.attempt():
                        self._convert(name, _sign(line), plain)

    @cached_property
    def _bare(self) -> set[str]:
        """The names that stand somewhere with no subscript."""
        names = (node.head if isinstance(node, Apply) else node for node, _ in self.all_nodes)
        return {name.name for name in names if isinstance(name, Name)}

    def _convert(self, name: Name, sign: int, plain: Container[str]) -> None:
        if name.name in self.shapes and not self.scope.sequence(name.name) and name.name not in self._bare:
            del self.scope.names[name.name]  # `real u` speaks of `u_j`
            self._add(name, self.shapes[name.name], plain, sign, False)
            return
        split = self.member(name, self.indices)
        known = split and self.scope.sequence(split.stem)
        if not split or (known.let if known else split.stem not in self.shapes):
            return
        del self.scope.names[name.name]
        if not known and split.holds(self.indices):
            self._add(Name(name.span, split.stem), len(split.args), plain, sign, False)
        elif sign != (known.sign if known else NONNEGATIVE):
            message = f"`{name.name}` is a member of the sequence `{split.stem}`, which has one sign"
            raise InputError(
                name.span, message, f"declare `real {split.stem}[k]`, and give the signs with `given`"
            )

    def _introduce(self, plain: dict[str, Name]) -> None:
        lefts = list(self._left_nodes(plain))
        for node, bound, comparison in lefts:
            is_implicit = isinstance(node, Apply) and self.implicit_indices(node, bound, plain)
            if is_implicit and hides_a_constant(comparison) and self._is_open_call(node, plain):
                assert isinstance(node, Apply)
                self._add_family(node.head)
        if self._has_e:
            require_one_e(self.nodes, lefts, self.scope, "e" in plain)
        for number in (plain[word] for word in ("e", "pi") if word in plain):
            require_a_use(number, self.draft.source)
        for node, bound, comparison in lefts:
            name = node.head if isinstance(node, Member) else node
            if not isinstance(name, Name) or name.owner or name.name in bound:
                continue
            if isinstance(node, Indexed):
                if name.name in self.shapes:
                    self._meet(name, len(node.args), plain, False)
            elif name.name in self.scope.names:
                continue
            elif split := self.member(name, bound):
                self._meet(Name(name.span, split.stem), len(split.args), plain, False)
            elif name.name in plain:
                if not self.missing_index(name, bound):
                    symbol = Symbol(name.name, "quantity", plain[name.name].span, is_introduced=True)
                    self.scope.declare(name.name, symbol)
            elif isinstance(node, Apply):
                self._meet_call(node, bound, plain, node is comparison.left)

    def _meet_call(self, node: Apply, bound: Bound, plain: Container[str], is_alone: bool) -> None:
        head = node.head
        if not self.implicit_indices(node, bound, plain):
            if self.is_named_term(node, bound, plain) or head.name in NEW_FUNCTIONS:
                return
            moves = any(self._moves(name, bound) for name in mentions(node, heads=False))
            if head.name in ORDER_NAMES and (moves or not is_alone):
                return
        if pattern(_SIGNED_FUNCTIONS).fullmatch(head.name):
            hint = f"declare `real {head.name}(t)`, and give the bounds that you need of it"
            raise InputError(head.span, f"`{head.name}` is not a function that bnd knows", hint)
        if head.name in self.shapes or len(node.args) > 1:
            self._meet(head, len(node.args), plain, True)
        else:
            self._add_family(head)

    def _meet(self, name: Name, arity: int, plain: Container[str], is_round: bool) -> None:
        symbol = self.scope.names.get(name.name)
        if not self.scope.sequence(name.name) and not (symbol and symbol.role == "family"):
            self._add(name, arity, plain, None, is_round)

    def _add_family(self, head: Name) -> None:
        self.scope.declare(head.name, Symbol(head.name, "family", head.span, is_introduced=True))


def hides_a_constant(comparison: tree.Comparison) -> bool:
    parts = (part for side in (comparison.left, comparison.right) for part in descendants(side))
    return "~" in comparison.op or any(isinstance(p, tree.Operation) and p.op in ORDERS for p in parts)


def _function_or_name(name: Name, function: Apply, line: tree.Declare) -> InputError:
    w = name.typed or name.name
    message = f"`{w}` has two readings: the function `{function.text}`, or a name of its own"
    hint = f"write its argument, with a `for`; or give it another letter, or declare `{line.role} {w}`"
    fixes = written(name.span, function.text), added(line.span, f"{line.role} {w}")
    return InputError(name.span, message, hint).offering(*fixes)


def _sign(line: tree.Declare) -> int:
    return ANY if line.role == "real" else NONNEGATIVE
