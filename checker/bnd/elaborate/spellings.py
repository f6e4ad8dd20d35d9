"""Refuses a name that would be read as a constant though it holds an index, or as another that differs."""

from __future__ import annotations

from collections.abc import Container, Iterable

from bnd.diagnostics import InputError
from bnd.elaborate.subscripts import (
    WORDS,
    Letters,
    Split,
    is_wordlike,
    layout,
    require_commas,
    subscript_atoms,
    word_or_index,
)
from bnd.elaborate.unknowns import Member, Unknowns
from bnd.syntax.named_terms import Atom, after_group, atoms
from bnd.syntax.names import typed_subscript
from bnd.syntax.tree import Expression, Name
from bnd.syntax.walk import mentions, scoped


class Spellings:
    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.scope = unknowns, unknowns.scope
        self._layouts: dict[tuple[str, int], tuple[str, Name]] = {}

    def pieces(self, name: Name, bound: Container[str]) -> list[list[Atom]]:
        return subscript_atoms(name, Letters(bound, self.unknowns.may_index))

    def check_name(self, name: Name, bound: Container[str]) -> None:
        if name.typed and "_" in name.name:
            self._require_one_layout(name, name.name, 0, layout(typed_subscript(name.typed)))
        symbol = self.scope.names.get(name.name)
        if not symbol or symbol.is_introduced:
            self._require_single_digits(name)
        if not symbol or symbol.let or not bound:
            return
        for piece in self.pieces(name, bound):
            if symbol.is_introduced:
                self._require_no_index(name, piece, (), bound)
            is_spelt_out = all(a.name in bound or a.text.isdigit() for a in piece)
            if any(a.name in bound and (is_spelt_out or not a.run) for a in piece):
                k = next(atom.name for atom in piece if atom.name in bound)
                message = (
                    f"`{name.typed or name.name}` has two readings: {symbol.noun}, or one for each `{k}`"
                )
                hint = f"give it a subscript without `{k}`, or declare it with `quantity` or `let`"
                if not is_spelt_out:
                    hint = f"give it a subscript without `{k}`, or name the sequence, as in `quantity y[{k}]`"
                raise InputError(name.span, message, hint, (symbol.span, "declared here"))

    def check_stem(self, name: Name, bound: Container[str]) -> None:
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

    def check_member(self, name: Name, split: Split, bound: Container[str]) -> None:
        self._require_one_layout(name, split.stem, len(split.args), split.layout)
        self._require_no_index(name, split.labels, split.args, bound)

    def check_applied(self, node: Member, bound: Container[str]) -> None:
        head, symbol = node.head, self.scope.names.get(node.head.name)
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
        self, name: Name, labels: Iterable[Atom], args: Iterable[Expression], bound: Container[str]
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
