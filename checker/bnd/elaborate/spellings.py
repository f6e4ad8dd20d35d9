"""Refuses a name that would be read as a constant though it holds an index, or as another that differs."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from bnd.diagnostics import InputError
from bnd.elaborate.edits import added, written
from bnd.elaborate.scripted import typed_text
from bnd.elaborate.subscripts import (
    WORDS,
    Letters,
    Split,
    is_wordlike,
    layout,
    names_among,
    require_commas,
    subscript_atoms,
    word_or_index,
)
from bnd.elaborate.unknowns import Member, Unknowns
from bnd.kernel.region import ANY
from bnd.syntax.named_terms import Atom, after_group, atoms
from bnd.syntax.names import pattern, typed_subscript
from bnd.syntax.tree import Expression, Name, NamedTerm
from bnd.syntax.walk import mentions, scoped


class Spellings:
    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.scope = unknowns, unknowns.scope
        self._layouts: dict[tuple[str, int], tuple[str, Name]] = {}

    def pieces(self, name: Name, bound: Collection[str]) -> list[list[Atom]]:
        return subscript_atoms(name, Letters(bound, self.unknowns.may_index))

    def check_name(self, name: Name, bound: Collection[str]) -> None:
        if name.typed and "_" in name.name:
            self._require_one_layout(name, name.name, 0, layout(typed_subscript(name.typed)))
        symbol = self.scope.names.get(name.name)
        if not symbol or symbol.is_introduced:
            self._require_single_digits(name)
            self._require_no_positive_part(name)
        if (symbol and symbol.let) or not bound:
            return
        for piece in self.pieces(name, bound):
            if not symbol:
                self._require_no_index(name, (atom for atom in piece if not atom.run), (), bound)
                continue
            if symbol.is_introduced:
                self._require_no_index(name, piece, (), bound)
            known = (a.name in bound or a.text.isdigit() or self.unknowns.may_index(a.name) for a in piece)
            is_spelt_out = all(known)
            if held := names_among([a for a in piece if is_spelt_out or not a.run], bound):
                k = held[0]
                message = (
                    f"`{name.typed or name.name}` has two readings: {symbol.noun}, or one for each `{k}`"
                )
                hint = f"give it a subscript without `{k}`, or declare it with `quantity` or `let`"
                if not is_spelt_out and symbol.role == "quantity":
                    hint = f"give it a subscript without `{k}`, or name the sequence, as in `quantity y[{k}]`"
                raise InputError(name.span, message, hint, (symbol.span, "declared here"))

    def check_stem(self, name: Name, bound: Collection[str]) -> None:
        """`kx`, which a given introduces, may be k times x. A word is a name, as everywhere."""
        run = name.name.partition("_")[0]
        symbol = self.scope.names.get(name.name) or self.scope.sequence(run)
        is_run = symbol and symbol.is_introduced and not (name.owner or name.typed.startswith("\\"))
        if is_run and run[1:] and run.isalpha() and run not in WORDS and not is_wordlike(run):
            for k in (letter for letter in run if letter in bound):
                message = f"`{run}` has two readings: one name, or a product with the index `{k}`"
                raise InputError(
                    name.span,
                    message,
                    f"write `{'*'.join(run)}`, or declare `quantity {symbol.declaration if symbol else run}`",
                )

    def check_member(self, name: Name, split: Split, bound: Mapping[str, bool | None]) -> None:
        self._require_one_layout(name, split.stem, len(split.args), split.layout)
        self._require_no_index(name, split.labels, split.args, bound)
        function = self.unknowns.derivatives.functions.get(split.stem)
        letters = [typed_text(arg) for arg in split.args]
        if function and letters == [typed_text(function.args[0])] and bound.get(letters[0]) is False:
            value, slope = (f"{typed_text(function.head)}{mark}({letters[0]})" for mark in ("", "'"))
            readings = f"the value `{value}`, or the derivative `{slope}`"
            message = f"`{typed_text(name)}` has two readings: {readings}"
            error = InputError(name.span, message, "write the one that you mean")
            raise error.offering(written(name.span, value), written(name.span, slope))
        self._require_no_function(name, split, bound)

    def check_lone_name(self, name: Name, bound: Collection[str]) -> None:
        """For one that is no member, and has no argument."""
        symbol = self.scope.names.get(name.name)
        for split in self.unknowns.readings(name, bound) if not symbol or symbol.is_introduced else ():
            if (own := self.scope.sequence(split.stem)) and own.arity == len(split.args):
                self._require_no_function(name, split, bound)

    def _require_no_function(self, name: Name, split: Split, bound: Collection[str]) -> None:
        if call := self.unknowns.other_function(split, bound):
            x, args = typed_text(name), [typed_text(arg) for arg in split.args]
            value = f"{typed_text(call.head)}({', '.join(arg or '...' for arg in args)})"
            fixes = [written(name.span, value)] * all(args)
            other, remedy = "a member of a sequence of its own", "give the sequence another letter"
            if not split.holds(bound):
                other, remedy = "a name of its own", f"declare `real {x}`"
                fixes.append(added(self.unknowns.lines[0].span, f"real {x}"))
            message = f"`{x}` has two readings: the value `{value}`, or {other}"
            raise InputError(name.span, message, f"write `{value}`, or {remedy}").offering(*fixes)

    def check_abbreviation(self, name: Name, bound: Collection[str]) -> None:
        """After `let b = a_k`, a reader takes b to move with k."""
        symbol = None if name.owner or name.name in bound else self.scope.names.get(name.name)
        if symbol and symbol.let and not symbol.arity:
            unseen = [k for k in bound if k not in self.scope.names]
            for inner in mentions(symbol.let.value):
                if "_" in inner.name and inner.name in self.scope.names and not inner.owner:
                    self.check_name(inner, unseen)

    def check_raised_function(self, node: NamedTerm) -> None:
        """`u^2(t, x)` would be a named term, with nothing to link it to `u(t, x)`."""
        raised = pattern(r"([^^(]+)(\^\{?[2-9]\}?)(\(.*\))").fullmatch(node.text)
        head = atoms(raised[1]) if raised else []
        if raised and len(head) == 1 and self.scope.sequence(head[0].name):
            power = raised[1] + raised[3] + raised[2]
            message = f"`{node.text}` has two readings: the power `{power}`, or another function"
            error = InputError(node.span, message, "write that, or give it another letter")
            raise error.offering(written(node.span, power))

    def _require_no_positive_part(self, name: Name) -> None:
        stem = name.name.removesuffix("_plus")
        symbol = self.scope.names.get(stem) if stem != name.name and "+" in name.typed else None
        if symbol and (symbol.sign == ANY or symbol.role == "param") and not symbol.arity:
            message = f"`{name.typed}` has two readings: the positive part of `{stem}`, or a name of its own"
            error = InputError(name.span, message, f"write `max({stem}, 0)`, or declare `{name.typed}`")
            raise error.offering(written(name.span, f"max({stem}, 0)"))

    def check_applied(self, node: Member, bound: Collection[str]) -> None:
        head, symbol = node.head, self.scope.names.get(node.head.name)
        # The text of the w(t) in `\frac{dw}{dt}` also ends in a brace, but lacks the first.
        is_subscript = node.text.endswith("}") and node.text.count("{") == node.text.count("}")
        if is_subscript and not head.owner and not self.unknowns.template(head.name):
            whole = Name(node.span, head.name, "", node.text)
            self._require_no_function(whole, Split(head.name, node.args, "", ()), bound)
        if head.owner or not bound or self.unknowns.template(head.name):
            return
        self.check_stem(head, bound)
        if symbol and not symbol.arity:
            self.check_name(head, bound)
        else:
            labels = (atom for piece in self.pieces(head, bound) for atom in piece)
            is_declared = symbol and not symbol.is_introduced
            self._require_no_index(head, (a for a in labels if not (is_declared and a.run)), node.args, bound)
        if node.text.endswith("}"):
            parts = Letters(bound, self.unknowns.may_index).spelt(atoms(node.text))
            for start in (n for n, atom in enumerate(parts) if atom.text == "_{"):
                require_commas(parts[start : after_group(parts, start)], bound, node.span)

    def _require_no_index(
        self, name: Name, labels: Iterable[Atom], args: Iterable[Expression], bound: Collection[str]
    ) -> None:
        """In `cost_level[l]` the label does not matter, as the member moves with l anyway."""
        moving = {index.name for arg in args for index in mentions(arg)}
        for atom in labels:
            k = atom.hides or atom.name
            if (
                k not in bound
                or (atom.run and k in moving)
                or (atom.hides and self._is_introduced_apart(name, k))
            ):
                continue
            if atom.run:
                raise word_or_index(name.span, atom)
            message = f"`{name.typed or name.name}` has two readings: one quantity, or one for each `{k}`"
            hint = (
                f"write all its indices in one pair of square brackets, or give it a subscript without `{k}`"
            )
            raise InputError(name.span, message, hint)

    def _is_introduced_apart(self, name: Name, index: str) -> bool:
        """The ASCII name `cost_level` is as good as declared, if a given bounds it where there is no l."""
        if name.typed or len(name.name.rpartition("_")[2]) <= len("xi") or index in self.scope.names:
            return False
        return any(
            isinstance(node, Name) and node.name == name.name and not bound
            for line in self.unknowns.givens
            for link in line.comparisons
            for node, bound in scoped(link.left, tuple(each.index.name for each in line.ranges))
        )

    def _require_single_digits(self, name: Name) -> None:
        stem, _, digits = name.name.rpartition("_")
        symbol = self.scope.sequence(stem)
        if symbol and digits.isdigit() and len(digits) > symbol.arity > 1:
            message = f"`{digits}` has more than one reading as {symbol.arity} indices"
            raise InputError(name.span, message, "put commas between them")

    def _require_one_layout(self, name: Name, stem: str, arity: int, own: str) -> None:
        first, other = self._layouts.setdefault((stem, arity), (own, name))
        if first != own:
            x, y = (each.typed or each.name for each in (other, name))
            message = f"`{x}` and `{y}` have two readings: one {'sequence' if arity else 'name'}, or two"
            hint = "spell them in one way, or give one of them another letter"
            raise InputError(name.span, message, hint, (other.span, "the other"))
