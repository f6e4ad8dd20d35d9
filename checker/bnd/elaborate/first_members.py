"""A name such as `a_0` that is declared on its own, in a block whose sequence a has such a member."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from bnd.diagnostics import InputError
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import added
from bnd.elaborate.index_places import is_shifted_name
from bnd.elaborate.scope import QUANTITY_ROLES, Symbol, sequence
from bnd.elaborate.scripted import typed_text
from bnd.elaborate.subscripts import Split
from bnd.elaborate.unknowns import Unknowns
from bnd.syntax import tree
from bnd.syntax.tree import Binder, Expression, Indexed, Name, Number, Operation, Range
from bnd.syntax.walk import descendants, formulas, mentions


def first_members(unknowns: Unknowns) -> Iterator[tree.Assert]:
    """The givens that `let a_0 = 1` and its like stand for. The lines have been resolved."""
    scope, draft = unknowns.scope, unknowns.draft
    for symbol in list(scope.names.values()):
        if "_" not in symbol.name or symbol.arity or symbol.role in QUANTITY_ROLES:
            continue
        name = Name(symbol.span, symbol.name)
        split = unknowns.member(name, ())
        own = split and scope.sequence(split.stem)
        if split and not own and split.stem in unknowns.shapes:
            with draft.attempt():
                _require_no_named_members(symbol, split, draft)
        if not split or not own or own.arity != len(split.args):
            continue
        head = Name(name.span, split.stem + "[]" * (split.stem + "[]" in scope.names))
        is_defined_by_it = own.let and any(x.name == name.name for x in mentions(own.let.value))
        if is_defined_by_it or not _is_meant(head.name, name, split, unknowns):
            continue
        if symbol.let and not own.let:
            link = tree.Comparison(symbol.let.span, Indexed(name.span, head, split.args), "=", name)
            yield tree.Assert(symbol.let.span, "given", (link,), cite=symbol.let.cite)
        else:
            with draft.attempt():
                raise _two_readings(symbol, own, split, unknowns)


def _require_no_named_members(symbol: Symbol, split: Split, draft: Draft) -> None:
    """`|a_k|` is a named term, and `|a_0|` would be none of its members."""
    nodes = (node for line in draft.source.lines for root, _ in formulas(line) for node in descendants(root))
    moduli = (node for node in nodes if isinstance(node, Operation) and node.op == "abs")
    if symbol.let or any(name.name == symbol.name for node in moduli for name in mentions(node)):
        whole = f"real {sequence(split.stem, len(split.args), symbol.span).declaration}"
        message = f"`{symbol.name}` has two readings: {symbol.noun} of its own, or a member of `{split.stem}`"
        error = InputError(symbol.span, message, f"give it another name, or declare `{whole}`")
        raise error.offering(added(draft.source.lines[0].span, whole))


def _is_meant(key: str, name: Name, split: Split, unknowns: Unknowns) -> bool:
    """Unless a given relates the two in so many words, or no line can reach that member."""
    wanted, is_reached = list(map(typed_text, split.args)), False
    for line in unknowns.draft.source.lines:
        nodes = [node for root, _ in formulas(line) for node in descendants(root)]
        ranges = [node.over for node in nodes if isinstance(node, Binder)]
        ranges += line.ranges if isinstance(line, tree.Assert) else ()
        has_name = any(isinstance(node, Name) and node.name == name.name for node in nodes)
        is_given = isinstance(line, tree.Assert) and line.keyword == "given"
        for node in (node for node in nodes if isinstance(node, Indexed) and node.head.name == key):
            if is_given and has_name and list(map(typed_text, node.args)) == wanted:
                return False
            pairs = zip(node.args, split.args, strict=False)
            is_reached |= all(_may_reach(arg, value, ranges, unknowns) for arg, value in pairs)
    return is_reached


def _may_reach(arg: Expression, value: Expression, ranges: list[Range], unknowns: Unknowns) -> bool:
    if isinstance(arg, Number) or typed_text(arg) == typed_text(value):
        return typed_text(arg) == typed_text(value)
    if not isinstance(value, Number):
        symbols = (unknowns.scope.names.get(name.name) for name in mentions(value))
        return all(symbol and symbol.integer for symbol in symbols)
    if not is_shifted_name(arg):
        return True
    index = next(mentions(arg)).name
    shift = Fraction(0)
    if isinstance(arg, Operation) and isinstance(arg.args[-1], Number):
        shift = arg.args[-1].value * (-1 if arg.op == "-" else 1)
    own = [over for over in ranges if over.index.name == index]
    if not own:
        symbol = unknowns.scope.names.get(index)
        return not (symbol and symbol.role == "large") or 1 + shift <= value.value
    return any(
        not isinstance(over.low, Number)
        or over.low.value + bool(over.excludes_low and over.integer) + shift <= value.value
        for over in own
    )


def _two_readings(symbol: Symbol, own: Symbol, split: Split, unknowns: Unknowns) -> InputError:
    brackets = "()" if own.template.endswith(")") else "[]"
    a, member = symbol.name, split.stem + ", ".join(map(typed_text, split.args)).join(brackets)
    message = f"`{a}` has two readings: {symbol.noun} of its own, or the member `{member}`"
    if own.let:
        return InputError(symbol.span, message, "give it another name, or leave out this declaration")
    given = f"given {member} = {a}"
    error = InputError(symbol.span, message, f"give it another name, or add `{given}`")
    return error.offering(added(unknowns.draft.source.lines[0].span, given))
