r"""What follows `for`. The grammar only cuts it at commas, since `k = 0, \dots, n` has commas of its own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.syntax.tokens import between
from bnd.syntax.tree import INFINITY, Expression, Name, Number, Operation, Range

_FORMS = "write `for k = 0..n`, `for k >= 1` or `for t in [0, T]`"
# Whether each holds only integers, and where it starts.
_SETS = {"Z_bb": (True, None), "R_bb": (False, None), "N_bb_0": (True, 0), "N_bb_plus": (True, 1)}
_SETS |= {"N_bb_star": (True, 1), "R_bb_plus": (False, 0)}


class RangePiece(NamedTuple):
    """`sides` and the `signs` between them. The sign ".." may lack a side, and "in" has `members` instead."""

    span: Span
    sides: tuple[Expression, ...]
    signs: tuple[str, ...]
    members: tuple[RangePiece, ...] = ()
    brackets: str = ""


def ranges(pieces: Sequence[RangePiece]) -> tuple[Range, ...]:
    found: list[Range] = []
    sharing: list[Name] = []  # i in `for i, j = 1..n`
    waiting = [link for piece in pieces for link in _links(piece)]
    while waiting:
        piece = waiting.pop(0)
        if not piece.signs:
            sharing.append(_index(piece.sides[0]))
            continue
        last = _range(piece, waiting)
        if sharing and last.index is not piece.sides[0]:
            break
        found += (*(replace(last, index=name) for name in sharing), last)
        sharing = []
    if sharing:
        raise InputError(sharing[-1].span, f"`{sharing[-1].name}` has no range", _FORMS)
    for position, later in enumerate(found):
        if any(earlier.index.name == later.index.name for earlier in found[:position]):
            hint = f"give it one, as in `for 1 <= {later.index.name} <= n`"
            raise InputError(later.span, f"`{later.index.name}` has two ranges", hint)
    return tuple(found)


def _links(piece: RangePiece) -> list[RangePiece]:
    """In `1 <= i < j <= n`, j runs over the whole range, and i up to j."""
    if len(piece.signs) <= len("<<") or not set(piece.signs) <= {"<", "<="}:
        return [piece]
    low, *sides = piece.sides
    inner = zip(sides, sides[1:], piece.signs[1:], strict=False)
    return [RangePiece(piece.span, (low, index, end), (piece.signs[0], sign)) for index, end, sign in inner][
        ::-1
    ]


def _range(piece: RangePiece, waiting: list[RangePiece]) -> Range:
    span, sides, signs = piece[:3]
    if signs == ("in",):
        return _membership(piece)
    if signs[0] == "=":
        first = RangePiece(span, sides[1:], signs[1:])
        return _listed(_index(sides[0]), first, waiting)
    if signs in ((">",), (">=",)):
        return Range(span, _index(sides[0]), sides[1], None, None, signs[0] == ">")
    if set(signs) <= {">", ">="}:
        sides, signs = sides[::-1], tuple(sign.replace(">", "<") for sign in reversed(signs))
    if not set(signs) <= {"<", "<="} or len(signs) > 2:
        raise InputError(span, "this is not the range of an index", _FORMS)
    if len(signs) == 2:
        return Range(span, _index(sides[1]), sides[0], sides[2], None, signs[0] == "<", signs[1] == "<")
    if isinstance(sides[0], Name):
        k = sides[0].name
        hint = f"write `for 0 <= {k} {signs[0]} ...` or `for 1 <= {k} {signs[0]} ...`"
        raise InputError(span, f"this does not say where `{k}` starts", hint)
    return Range(span, _index(sides[1]), sides[0], None, None, signs[0] == "<")


def _listed(index: Name, first: RangePiece, waiting: list[RangePiece]) -> Range:
    r"""`0..n`, `0, \dots, n` or `0, 1, 2, \dots`. Takes what belongs to it from `waiting`."""
    listed, last = [first.sides[0]], first
    while not last.signs and waiting and waiting[0].signs in ((), ("..",)):
        last = waiting.pop(0)
        listed += () if last.signs else last.sides
    if last.signs != ("..",):
        raise InputError(between(index.span, last.span), "this is not the range of an index", _FORMS)
    ends = last.sides[1:] if last is first else last.sides
    if not ends and waiting and not waiting[0].signs:
        last = waiting.pop(0)
        ends = last.sides
    span, low = between(index.span, last.span), listed[0]
    counts_up = len(listed) == 1 or all(
        isinstance(low, Number) and isinstance(value, Number) and value.value == low.value + step
        for step, value in enumerate(listed)
    )
    # `n, \dots, 1` counts down to a reader, and would be empty here.
    if last is not first and ends and isinstance(ends[0], Number):
        counts_up &= isinstance(low, Number | Operation) and not (
            isinstance(low, Operation) and low.op != "neg"
        )
        counts_up &= not isinstance(low, Number) or low.value <= ends[0].value
    if not counts_up or len(ends) > 1:
        raise InputError(span, "an index counts up in steps of one", f"write `for {index.name} = low..high`")
    return Range(span, index, low, ends[0] if ends else None, True)


def _membership(piece: RangePiece) -> Range:
    index, members = _index(piece.sides[0]), list(piece.members)
    if piece.brackets == r"\{\}" and members[0].sides:
        listed = _listed(index, members.pop(0), members)
        if not members:
            return replace(listed, span=piece.span)
    elif piece.brackets == "[]" and len(members) == 1 and not members[0].signs:
        return Range(piece.span, index, Number(piece.span, Fraction(1)), members[0].sides[0], True)
    elif isinstance(piece.sides[-1], Name) and piece.sides[-1].name in _SETS and not members:
        integer, start = _SETS[piece.sides[-1].name]
        endless = Operation(piece.span, "neg", (Name(piece.span, INFINITY),))
        low: Expression = endless if start is None else Number(piece.span, Fraction(start))
        return Range(piece.span, index, low, None, integer)
    elif len(members) == 2 and not any(end.signs for end in members) and set(piece.brackets) <= set("[]()"):
        low, high = (end.sides[0] for end in members)
        return Range(piece.span, index, low, high, False, piece.brackets[0] == "(", piece.brackets[1] == ")")
    elif isinstance(piece.sides[-1], Name) and piece.sides[-1].name == "N_bb":
        message = f"the natural numbers have two readings: `{index.name} >= 0` or `{index.name} >= 1`"
        raise InputError(piece.span, message, "write the one that you mean")
    raise InputError(piece.span, "this is not the range of an index", _FORMS)


def _index(node: Expression) -> Name:
    if not isinstance(node, Name) or node.owner or node.name == INFINITY:
        raise InputError(node.span, "expected the name of an index", _FORMS)
    return node
