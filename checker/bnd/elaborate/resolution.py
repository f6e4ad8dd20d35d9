"""Rewrites the formulas of a block, so that each member of a sequence and each named term is an `Indexed`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from bnd.diagnostics import Fix, InputError, Span
from bnd.elaborate.binders import infinite_side, with_extreme_as_range
from bnd.elaborate.derivatives import require_real_index
from bnd.elaborate.edits import before
from bnd.elaborate.index_kinds import IndexKinds
from bnd.elaborate.index_places import is_shifted_name
from bnd.elaborate.named_terms import Indices, NamedTerms
from bnd.elaborate.roles import is_generic
from bnd.elaborate.scope import Lack, Symbol, Undeclared, sequence
from bnd.elaborate.scripted import may_be_an_error, typed_text
from bnd.elaborate.spellings import Spellings
from bnd.elaborate.subscripts import IMPLICIT_INDICES, LAST_INDICES, Letters, is_a_word, without_a_range
from bnd.elaborate.term_signs import may_take_in_a_power
from bnd.elaborate.thresholds import require_all_scales
from bnd.elaborate.unknowns import Member, Unknowns, hides_a_constant
from bnd.kernel.region import ANY
from bnd.kernel.symbols import OPERATORS
from bnd.syntax import tree
from bnd.syntax.lexer import tokenize
from bnd.syntax.named_terms import atoms, between_bars, identity, with_plain_scripts
from bnd.syntax.parser import parse_expression
from bnd.syntax.spellings import NEW_FUNCTIONS, ORDER_NAMES
from bnd.syntax.tokens import between, touches
from bnd.syntax.tree import Apply, Binder, Expression, Indexed, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import descendants, formulas, mentions, scoped


class Resolution:
    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.draft, self.scope = unknowns, unknowns.draft, unknowns.scope
        self.terms = NamedTerms(self.draft, self._index, unknowns.indices)
        self.role = ""  # of the current line, for its named terms
        self.implicit: dict[str, bool | None] = {}  # the current line's indices of families
        self.spellings = Spellings(unknowns)
        self.kinds = IndexKinds(unknowns)
        self.members: list[tuple[Indexed, Indices]] = []
        self._first_extremes: dict[str, str] = {}

    def lines(self) -> Iterator[tree.Line]:
        for line in self.unknowns.lines:
            self.role, self.implicit = "", {}
            with self.draft.attempt():
                yield self._line(line)

    def formula(self, node: Expression) -> Expression:
        """One that stands outside a claim."""
        self.role, self.implicit = "", {}
        return self._node(node, {})

    def finish(self) -> None:
        """The `for`s and the sums say which indices are integers."""
        kinds: dict[tuple[Symbol, int], set[bool | None]] = {}
        for node, bound in [*self.terms.settle(), *self.members]:
            symbol = None if node.head.owner else self.scope.names.get(node.head.name)
            for place, arg in enumerate(node.args):
                indices = [bound[name.name] for name in mentions(arg) if name.name in bound]
                if symbol and (False in indices or is_shifted_name(arg)):
                    kinds.setdefault((symbol, place), set()).update(indices)
        for (symbol, place), found in kinds.items():
            if True in found and False not in found:
                symbol.integer_places += (place,)

    def _line(self, line: tree.Line) -> tree.Line:
        if isinstance(line, tree.Assert):
            return self._assertion(line)
        if isinstance(line, tree.Declare):
            self.role = line.role
            for name in line.names:
                self.spellings.check_name(name, {})
            for term in line.terms:
                if not self.unknowns.is_sequence_form(term) and not isinstance(term, Operation):
                    self._declared(term)
        elif isinstance(line, tree.Let):
            line = replace(line, value=self._node(line.value, dict.fromkeys(i.name for i in line.indices)))
            symbol = self.scope.sequence(line.name.name) if line.indices else self.scope.names[line.name.name]
            assert symbol
            symbol.let = line
        elif isinstance(line, tree.Minimize):
            return replace(line, target=self.formula(line.target))
        elif isinstance(line, tree.Choose):
            bindings = (replace(b, value=b.value and self.formula(b.value)) for b in line.bindings)
            return replace(line, bindings=tuple(bindings))
        return line

    def _declared(self, term: Member | NamedTerm) -> None:
        if isinstance(term, NamedTerm) or self.unknowns.is_named_term(term, ()):
            self.terms.note(term.text, term.span, {}, self.role)
        else:
            hint = f"give each index a letter, as in `{self.role} {term.head.name}[k]`"
            raise InputError(term.span, "a sequence is declared as a whole", hint)

    def _assertion(self, line: tree.Assert) -> tree.Assert:
        self.role = line.keyword
        line = with_extreme_as_range(line, self._range_to_state, self.scope)
        ranges = [replace(each, integer=self.kinds.of_a_for(each, line)) for each in line.ranges]
        if line.keyword != "assume" and (unwritten := self._implicit_ranges(line)):
            require_all_scales(replace(line, ranges=(*ranges, *unwritten)), self.draft)
            ranges += unwritten
        bound = {each.index.name: each.integer for each in ranges}
        for position, each in enumerate(ranges):
            others = {name: kind for name, kind in bound.items() if name != each.index.name}
            low, high = (end and self._node(end, others) for end in (each.low, each.high))
            ranges[position] = replace(each, low=low or each.low, high=high)
        sides: dict[int, Expression] = {}  # two links of a chain share one

        def links(comparisons: Sequence[tree.Comparison]) -> tuple[tree.Comparison, ...]:
            for side in (side for link in comparisons for side in (link.left, link.right)):
                if id(side) not in sides:
                    sides[id(side)] = self._node(side, bound)
            return tuple(replace(c, left=sides[id(c.left)], right=sides[id(c.right)]) for c in comparisons)

        comparisons, provided, when = map(links, (line.comparisons, line.provided, line.when))
        implicit = tuple(self.implicit)
        return replace(
            line,
            comparisons=comparisons,
            provided=provided,
            when=when,
            ranges=tuple(ranges),
            implicit=implicit,
        )

    def _blanked(self, text: str, index: str) -> str:
        parts = Letters((index,), self.unknowns.may_index).spelt(atoms(with_plain_scripts(text)))
        return identity(["#" if atom.name == index else atom.text for atom in parts])

    def _implicit_ranges(self, line: tree.Assert) -> list[tree.Range]:
        """Notes the index of a family: i to n on a left side, and elsewhere only j.

        An exact line may have such an index for a sequence too, which says `for j >= 0`.
        """
        found: dict[str, Name] = {}
        stated = tuple(each.index.name for each in line.ranges)
        for comparison in line.comparisons:
            for side in (comparison.left, comparison.right):
                for node, bound in scoped(side, stated):
                    symbol = self._head(node.head) if isinstance(node, Member) else None
                    if not symbol or not isinstance(node, Member):
                        continue
                    is_exact = (
                        isinstance(node, Apply) and symbol.is_introduced and not hides_a_constant(comparison)
                    )
                    if symbol.role == "family" or (symbol.role == "sequence" and is_exact):
                        for name in self.unknowns.implicit_indices(node, bound):
                            if side is comparison.left or name.name == "j":
                                found.setdefault(name.name, name)
                                self.implicit |= {name.name: True} if symbol.role == "family" else {}
        if len(self.implicit) > 1:
            one, other = list(self.implicit)[:2]
            message = f"`{one}` and `{other}` are both free, and a line has one free index"
            raise InputError(found[other].span, message, "declare one of them with `param`")
        free = [name for name in found.values() if name.name not in self.implicit]
        return [tree.Range(name.span, name, Number(name.span, Fraction(0)), None, True) for name in free]

    def _head(self, name: Name) -> Symbol | None:
        return (self.scope.owners.get(name.owner, {}) if name.owner else self.scope.names).get(name.name)

    def _node(self, node: Expression, bound: Indices) -> Expression:
        node = self.unknowns.derivatives.applied.get(id(node), node)
        if isinstance(node, Name):
            self._require_no_word(node, bound)
            if bound:
                self.spellings.check_stem(node, bound)
                self.spellings.check_abbreviation(node, bound)
            return self._name(node, bound) if "_" in node.name else node
        if isinstance(node, Operation):
            args = tuple([self._node(arg, bound) for arg in node.args])
            if node.op == "*":
                self._check_factors(args, bound)
            if node.op == "^" and isinstance(args[0], Indexed) and not args[0].head.name:
                _require_one_reach(node)
            return Operation(node.span, node.op, args, node.depends)
        if isinstance(node, Number):
            return node
        if isinstance(node, Binder):
            if not (text := self._lone_extreme(node)):
                return self._binder(node, bound)
            self.terms.shared_parts[node.span] = self._shared_part(node, text)
            return self._note(text, node.span, bound)
        return self._term(node, bound) if isinstance(node, NamedTerm) else self._applied(node, bound)

    def _binder(self, node: Binder, bound: Indices) -> Binder:
        require_real_index(node, bound)
        low, *high = (self._node(end, bound) for end in node.ends)
        over = replace(
            node.over, low=low, high=high[0] if high else None, integer=self.kinds.of_a_binder(node)
        )
        return replace(node, over=over, body=self._node(node.body, {**bound, over.index.name: over.integer}))

    def _range_to_state(self, node: Binder) -> tree.Range | None:
        """None for a supremum that another line needs as one named term."""
        text = self._lone_extreme(node)
        return None if text and _letters_of(text) in self._named_extremes else self._endless_range(node)

    @cached_property
    def _named_extremes(self) -> set[str]:
        lines = (
            with_extreme_as_range(line, self._endless_range, self.scope)
            if isinstance(line, tree.Assert)
            else line
            for line in self.unknowns.lines
        )
        nodes = (node for line in lines for root, _ in formulas(line) for node in descendants(root))
        return {_letters_of(self._lone_extreme(node)) for node in nodes if isinstance(node, Binder)}

    def _lone_extreme(self, node: Binder) -> str:
        """Suprema that differ only in the letter of their index all get the text of the first."""
        text = self._text_of_extreme(node)
        return text and self._first_extremes.setdefault(self._blanked(text, node.index.name), text)

    def _shared_part(self, node: Binder, text: str) -> str:
        """The norm in a lone extreme, if an extreme with another text has it too."""
        [own] = [part for part in descendants(node.body) if isinstance(part, NamedTerm)]
        in_script = self.kinds.is_subscript(node.index.name, [own])
        extremes = (n for n, _ in self.unknowns.nodes if isinstance(n, Binder) and n.op == node.op)
        parts = (
            p for other in extremes if self._lone_extreme(other) != text for p in descendants(other.body)
        )
        outlines = (_outline(part, in_script) for part in parts if isinstance(part, NamedTerm))
        return own.text if _outline(own, in_script) in outlines else ""

    def _text_of_extreme(self, node: Binder) -> str:
        r"""The text of `\sup_{t \in [0, T]} \|u''(t)\|`, if the block says nothing else of that norm."""
        over = node.op in ("max", "min") and self._endless_range(node)
        own = [part for part in descendants(node.body) if isinstance(part, NamedTerm)] if over else []
        if not over or over.integer or len(own) != 1 or not all(map(typed_text, (node.body, *node.ends))):
            return ""
        extremes = (n for n, _ in self.unknowns.nodes if isinstance(n, Binder) and n.op == node.op)
        inside = {id(part) for extreme in extremes for part in descendants(extreme.body)}
        others = (n for n, _ in self.unknowns.nodes if isinstance(n, NamedTerm) and id(n) not in inside)
        inner = None
        with suppress(InputError):
            inner = self.unknowns.modulus(own[0], (node.index.name,))
        is_formula = inner and not self.unknowns.undeclared([inner], tuple(self.unknowns.indices))
        in_script = self.kinds.is_subscript(node.index.name, own)
        if is_formula or _outline(own[0], in_script) in (_outline(other, in_script) for other in others):
            return ""
        low, high = typed_text(over.low), typed_text(over.high) if over.high else r"\infty"
        ends = f"{'[('[over.excludes_low]}{low}, {high}{'])'[over.excludes_high]}"
        k, word = typed_text(over.index), "sup" if node.op == "max" else "inf"
        return rf"\{word}_{{{k} \in {ends}}} {typed_text(node.body)}"

    def _endless_range(self, node: Binder) -> tree.Range | None:
        """Its range, if that has infinitely many values."""
        over = replace(node.over, integer=self.kinds.of_a_binder(node))
        is_finite = (
            over.integer and over.high and not any(infinite_side(end, self.scope) for end in node.ends)
        )
        return None if is_finite else over

    def _require_no_word(self, name: Name, bound: Indices) -> None:
        run, names = name.name, self.scope.names
        is_free = run not in names and run not in bound and run != "pi" and not name.owner
        if is_free and all(letter in names or letter in bound for letter in run) and is_a_word(name):
            self.scope.hints[run] = f"declare it; for the product of its letters, write `{'*'.join(run)}`"
            raise self.scope.unknown(name)

    def _name(self, name: Name, bound: Indices) -> Name | Indexed:
        if name.owner or name.name in bound:
            return name
        for label in name.name.split("_")[1:] if self.role in ("given", "") else ():
            if (own := self.scope.names.get(label)) and own.role == "slack":
                message = f"`{typed_text(name)}` would be another for each value of the slack `{label}`"
                hint = f"hide a constant in `<~`, or declare `{label}` with `param`"
                raise InputError(name.span, message, hint)
        split = None
        if name.name not in self.scope.names:
            if index := self.unknowns.missing_index(name, tuple(bound)):
                runs = (
                    a.run
                    for piece in self.spellings.pieces(name, bound)
                    for a in piece
                    if a.name == index.name
                )
                raise without_a_range(index, next(runs, ""))
            split = self.unknowns.member(name, bound)
        if not split:
            self.spellings.check_name(name, bound)
            self.spellings.check_lone_name(name, bound)
            return name
        self.spellings.check_member(name, split, bound)
        return self._member(name.span, Name(name.span, split.stem), split.args, bound, True)

    def _member(
        self, span: Span, head: Name, args: Sequence[Expression], bound: Indices, is_subscript: bool
    ) -> Indexed:
        symbol = self._head(head)
        if not (symbol and symbol.role == "family"):
            for name in self.unknowns.undeclared(args, (*bound, *self.implicit)):
                raise without_a_range(name) if len(name.name) == 1 else self.scope.unknown(name)
        if not head.owner and head.name + "[]" in self.scope.names:
            head = Name(head.span, head.name + "[]")
        elif not head.owner and not (symbol and symbol.arity) and (not symbol or is_subscript):
            a = sequence(head.name, len(args), span).declaration
            hint = f"declare it: `quantity {a}` if it is never negative, or else `real {a}`"
            raise Undeclared(
                Lack("sequence", head.name, a), span, f"the sequence `{head.name}` is unknown", hint
            )
        node = Indexed(span, head, tuple(self._node(arg, bound) for arg in args))
        self.members.append((node, bound))
        return node

    def _applied(self, node: Member, bound: Indices) -> Expression:
        head, unknowns, indices = node.head, self.unknowns, (*bound, *self.implicit)
        symbol = None if head.name in bound and not head.owner else self._head(head)
        is_free = not (symbol or head.owner or head.name in bound)
        primed = unknowns.derivatives.of(node) if is_free else None
        if primed and (self.scope.sequence(primed.stem) or not unknowns.is_named_term(node, indices)):
            return self._binder(unknowns.derivatives.written_out(node), bound)
        if is_free and head.name in ORDER_NAMES and isinstance(node, Apply):
            if len(node.args) > 1:
                raise InputError(node.span, f"`{head.name}` takes one argument, not {len(node.args)}")
            return tree.order(node.span, head.name, self._node(node.args[0], bound))
        if isinstance(node, Indexed):
            if is_free and head.name not in unknowns.shapes and unknowns.is_named_term(node, indices):
                return self._note(node.text, node.span, bound)
            self.spellings.check_applied(node, bound)
            return self._member(node.span, head, node.args, bound, node.text.endswith("}"))
        if symbol and symbol.role == "sequence" and unknowns.is_named_term(node, indices):
            letters = IMPLICIT_INDICES | (unknowns.indices - unknowns.labels)
            letters |= LAST_INDICES if self.role == "show" else set()
            if not any(name.name in letters for name in unknowns.undeclared(node.args, indices)):
                return self._note(node.text, node.span, bound, symbol)
        if symbol and symbol.role == "family" and not head.owner and unknowns.is_named_term(node, indices):
            raise self._not_an_index(node, unknowns.undeclared(node.args, indices))
        if symbol and symbol.arity and symbol.role != "family":
            self.spellings.check_applied(node, bound)
            return self._member(node.span, head, node.args, bound, node.text.endswith("}"))
        if symbol and not head.owner and head.name + "[]" in self.scope.names:
            x = node.text[node.text.index("(") + 1 : -1]
            message = (
                f"this has two readings: the product `{head.name}*({x})`, or the member `{head.name}[{x}]`"
            )
            raise InputError(node.span, message, "write the one that you mean")
        if is_free and (factor := self._subscripted(head, bound)) and len(node.args) == 1:
            group = Operation(
                node.span._replace(line=head.span.end_line, column=head.span.end_column), "group", node.args
            )
            if not unknowns.is_named_term(node, indices):
                return self._node(Operation(node.span, "*", (factor, group)), bound)
        is_factor = is_generic(head.name) and isinstance(node.args[0], Operation) and node.args[0].op == "+"
        if is_free and unknowns.is_named_term(node, indices) and not (is_factor or self._is_run(head, bound)):
            self._note_old_index(node, unknowns.undeclared(node.args, indices))
            inside = node.text[node.text.index("(") + 1 : -1].removesuffix("\\right")
            if head.name not in NEW_FUNCTIONS or unknowns.undeclared(node.args, indices):
                return self._note(f"|{inside}|" if head.name == "abs" else node.text, node.span, bound)
        if symbol and not head.owner and not symbol.arity:
            self._note_declared_function(node, symbol, indices)
        args = tuple(self._node(arg, bound) for arg in node.args)
        if head.name not in NEW_FUNCTIONS:
            self._require_no_word(head, bound)
        if symbol:
            self.spellings.check_applied(node, bound)
        if is_free and head.name in NEW_FUNCTIONS:
            least, most = OPERATORS[NEW_FUNCTIONS[head.name]].arity
            if not least <= len(args) <= most:
                raise InputError(node.span, f"`{head.name}` cannot take {len(args)} arguments")
            return Operation(node.span, NEW_FUNCTIONS[head.name], args)
        return replace(node, args=args)

    def _note_declared_function(self, node: Apply, symbol: Symbol, bound: tuple[str, ...]) -> None:
        """`L(w)` may be meant as a loss, in a block where L is a constant too."""
        for arg in node.args:
            own = self.scope.names.get(arg.name) if isinstance(arg, Name) else None
            if isinstance(arg, Name) and (
                own.is_introduced if own else self.unknowns.undeclared([arg], bound)
            ):
                f = node.head.name
                self.scope.hints[arg.name] = (
                    f"`{f}` is {symbol.noun}, so `{node.text}` is a product; give a function another letter"
                )

    def _note_old_index(self, node: Apply, names: list[Name]) -> None:
        """Where `norm(r)` was meant for every r, `r` or `norm` is unknown somewhere else."""
        if len(node.args) == 1 and len({name.name for name in names}) == 1 and "_" not in names[0].name:
            x = names[0].name
            hint = (
                f"`{node.text}` is one named term; for a family, rename `{x}` to one of i, j, k, l, m, n; "
                f"for a sequence, add `for {x} = 0..inf` or `for {x} in [0, T]`"
            )
            self.scope.hints |= dict.fromkeys((x, node.head.name), hint)

    def _subscripted(self, head: Name, bound: Indices) -> Name | None:
        split = self.unknowns.member(head, bound)
        return head if split and self.scope.sequence(split.stem) else None

    def _is_run(self, head: Name, bound: Indices) -> bool:
        """`CM(a + b)` is a product if C and M are declared."""
        return self.unknowns.is_product(head, bound)

    def _not_an_index(self, node: Member, names: list[Name]) -> InputError:
        if not names:
            return InputError(node.span, f"`{node.head.name}` is a family, and this is no index")
        hint = "declare it with `param`; the free index of a family is one of i, j, k, l, m, n"
        return self.scope.unknown(names[0], hint)

    def _check_factors(self, factors: Sequence[Expression], bound: Indices) -> None:
        """`u_k(t)` and `u[k][t]` may be products, or members with two indices."""
        for left, right in pairwise(factors):
            if (
                isinstance(left, Indexed)
                and left.head.name
                and isinstance(right, Operation)
                and right.op == "group"
            ):
                symbol, inner = self._head(left.head), right.args[0]
                is_unknown = symbol and not symbol.let
                if is_unknown and touches(left.span, right.span) and self._may_be_an_argument(inner, bound):
                    u = left.head.name.removesuffix("[]")
                    message = "this has two readings: a product, or a member with one more index"
                    hint = f"write `*`, or put all indices in one bracket: `{u}[k, t]`"
                    raise InputError(between(left.span, right.span), message, hint)
            self._require_no_argument(left, right, bound)

    def _may_be_an_argument(self, inner: Expression, bound: Indices) -> bool:
        """A factor needs no brackets unless it is a sum, and `t + 1` is a time for a real t."""
        names = [name.name for name in mentions(inner)]
        if not any(n in bound for n in names) or not all(
            n in bound or self.unknowns.may_index(n) for n in names
        ):
            return isinstance(inner, Name | Number)
        if isinstance(inner, Operation) and inner.op in ("+", "-", "neg"):
            return bound.get(typed_text(inner.args[0])) is False
        return True

    def _require_no_argument(self, left: Expression, right: Expression, bound: Indices) -> None:
        r"""`\|u\|(t)` and `(f + g)(t)` may be values at t."""
        inner = right.args[0] if isinstance(right, Operation) and right.op == "group" else None
        if isinstance(inner, Name) and inner.name in bound and touches(left.span, right.span):
            symbols = (self._head(part.head) for part in descendants(left) if isinstance(part, Indexed))
            if any(not symbol or not symbol.let for symbol in symbols):
                t = typed_text(inner)
                message = f"this has two readings: a product with `{t}`, or a value at `{t}`"
                hint = rf"write `*`, or the argument inside, as in `\|u({t})\|` and `f({t})^2`"
                fix = Fix("Write `*`", (before(right.span, "*"),))
                raise InputError(between(left.span, right.span), message, hint).offering(fix)

    def _note(self, text: str, span: Span, bound: Indices, like: Symbol | None = None) -> Indexed:
        """`f(x)` has the sign that was declared for `f(t)`."""
        sign = like.sign if like and not like.is_introduced else ANY
        return self.terms.note(text, span, {**self.implicit, **bound}, self.role, sign)

    def _term(self, node: NamedTerm, bound: Indices) -> Expression:
        span, indices = node.span, (*bound, *self.implicit)
        self.spellings.check_raised_function(node)
        if node.fault:
            head = tokenize(node.text, span.file, span.line)[0]
            if head.value in self.scope.names or not self._holds_a_stranger(
                node.text[head.span.end_column - 1 :], indices
            ):
                fault = node.fault
                raise InputError(fault.span, fault.message, fault.hint, *fault.related)
        try:
            inner = self.unknowns.modulus(node, indices)
        except InputError:
            inner = None
            if not self._holds_a_stranger(node.text[slice(*between_bars(node.text) or (0, 0))], indices):
                raise
        is_e = isinstance(inner, Name) and inner.name == "e" and "e" not in self.scope.names
        if inner and not (self.unknowns.undeclared([inner], indices) or may_be_an_error(inner) or is_e):
            return Operation(span, "abs", (self._node(inner, bound),))
        return self._note(node.text, span, bound)

    def _holds_a_stranger(self, text: str, bound: tuple[str, ...]) -> bool:
        """For text that is no formula: whether it has an undeclared name, or a symbol such as `\\nabla`."""
        for token in tokenize(text, "", 1):
            if token.type == "TERM" or token.type == "ERROR":
                return True
            if token.type == "NAME" and self.unknowns.undeclared([Name(token.span, token.value)], bound):
                return True
        return False

    def _index(self, text: str, span: Span, bound: Indices) -> Expression | None:
        try:
            formula = parse_expression(text, span)
        except InputError:
            return None
        for node, inner in scoped(formula, tuple(bound)):
            name = node.head if isinstance(node, Member) else node
            if isinstance(name, NamedTerm):
                return None
            if isinstance(name, Name) and name.name not in inner and not self.unknowns.may_index(name.name):
                split = self.unknowns.member(name, inner)
                symbol = self.scope.sequence(split.stem if split else name.name)
                is_applied = bool(split) or name is not node
                if not is_applied or not (symbol.let if symbol else name.name in NEW_FUNCTIONS):
                    return None
        return self._node(formula, bound)


def _require_one_reach(power: Operation) -> None:
    """Of a power of a named term. A root is taken of the mean."""
    base, exponent = power.args
    while isinstance(exponent, Operation) and exponent.op == "group":
        exponent = exponent.args[0]
    is_whole = isinstance(exponent, Name) or (isinstance(exponent, Number) and exponent.value >= 1)
    if is_whole and isinstance(base, NamedTerm | Apply) and may_take_in_a_power(base.text, atoms(base.text)):
        inner, p = base.text[base.text.index("(") + 1 : base.text.rindex(")")], typed_text(exponent)
        hint = rf"write `\mathbb{{E}}[({inner})^{{{p}}}]` or `(\mathbb{{E}}[{inner}])^{{{p}}}`"
        raise InputError(
            power.span, "this has two readings: the mean of a power, or a power of the mean", hint
        )


def _outline(term: NamedTerm, without_subscripts: bool) -> str:
    """Its text without its arguments."""
    text = identity([atom.text for atom in atoms(term.text)])
    return re.sub(r"\([^()]*\)" + r"|(?<=[A-Za-z])_\{[^{}]*\}" * without_subscripts, "", text)


def _letters_of(text: str) -> str:
    return identity([atom.text for atom in atoms(with_plain_scripts(text))])
