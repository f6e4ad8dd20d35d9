r"""The ranges that stand under `\sum`, `\prod`, `\max` and `\int`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction

from bnd.diagnostics import InputError, Span
from bnd.syntax.named_terms import BAR, atoms
from bnd.syntax.ranges import RangePiece, ranges
from bnd.syntax.tokens import between
from bnd.syntax.tree import INFINITY, Binder, Expression, Name, NamedTerm, Number, Operation, Range
from bnd.syntax.walk import descendants

_ORDERINGS = frozenset(("<", "<="))
_UNSAID = "?"  # as a name, the start of `j < k` until the range of k gives it


def no_range(span: Span, op: str, index: str) -> InputError:
    if op == "integral":
        return InputError(span, "this integral needs both of its ends", r"write `\int_a^b E \, dt`")
    hint = rf"write `\{op}_{{{index}=1}}^{{n}} E` or `{op}({index} = 1..n, E)`, with its ends"
    return InputError(span, f"this does not say over which range `{index}` runs", hint)


def ranges_under(op: str, pieces: Sequence[RangePiece], high: Expression | None) -> tuple[Range, ...]:
    """The outermost first. `high` stands above the sign."""
    first, last = pieces[0], pieces[-1]
    span = between(first.span, last.span)
    if high:
        if len(pieces) == 1 and not last.signs:
            raise no_range(span, op, "k")
        if last.signs not in (("=",), (">=",), (">",)):
            raise InputError(between(span, high.span), "this range has two upper ends", "remove one")
        if last.signs != ("=",):
            return tuple(replace(each, high=high) for each in ranges(pieces))
        return ranges([*pieces[:-1], last._replace(sides=(*last.sides, high), signs=("=", ".."))])
    if last.signs in ((), ("=",)) and not any(piece.signs for piece in pieces[:-1]):
        raise no_range(span, op, last.sides[0].name if isinstance(last.sides[0], Name) else "k")
    if len(pieces) == 1 and set(last.signs) <= _ORDERINGS:
        if len(last.signs) == 1 and isinstance(last.sides[0], Name):
            unsaid = Name(span, _UNSAID)
            return ranges([last._replace(sides=(unsaid, *last.sides), signs=("<=", *last.signs))])
        size = last.sides[0]
        if len(last.signs) == 1 and isinstance(size, NamedTerm) and (k := _between_bars(size)):
            low = Operation(span, "neg", last.sides[1:])  # of `|k| <= n`
            return ranges([last._replace(sides=(low, k, last.sides[1]), signs=last.signs * 2)])
    is_shared = all(not piece.signs for piece in pieces[1:-1]) and len(pieces) > 1
    if is_shared and all(len(p.signs) == 1 and p.signs[0] in _ORDERINGS for p in (first, last)):
        names = [first.sides[1], *(piece.sides[0] for piece in pieces[1:])]  # of `1 <= i, j <= n`
        signs = (*first.signs, *last.signs)
        return ranges([RangePiece(span, (first.sides[0], name, last.sides[1]), signs) for name in names])
    return ranges(pieces)


def _between_bars(term: NamedTerm) -> Name | None:
    parts = atoms(term.text)
    is_modulus = len(parts) == len("|k|") and parts[0].text == parts[2].text == BAR
    return Name(term.span, parts[1].name) if is_modulus and parts[1].name else None


def settle_starts(body: Expression, outer: Iterable[Range]) -> None:
    """In `j < k`, j starts where k does."""
    starts = {each.index.name: each for each in outer}
    for part in descendants(body):
        if isinstance(part, Binder) and is_unsaid(part.over) and isinstance(part.over.high, Name):
            other = starts.get(part.over.high.name)
            if other and not is_unsaid(other) and not _starts_late(other):
                part.over.low, part.over.excludes_low = other.low, other.excludes_low


def _starts_late(each: Range) -> bool:
    """If k starts at 2, that is most likely to leave room for j."""
    return not isinstance(each.low, Number) or each.low.value + each.excludes_low > 1


def is_unsaid(each: Range) -> bool:
    return isinstance(each.low, Name) and each.low.name == _UNSAID


def starts_at_zero(each: Range) -> bool:
    return isinstance(each.low, Number) and each.low.value == 0 and not each.excludes_low


def unsaid_start(each: Range) -> InputError:
    k, sign = each.index.name, "<" if each.excludes_high else "<="
    message = f"this has two readings: `{k}` starts at 0, or at 1"
    return InputError(each.span, message, f"write `0 <= {k} {sign} ...` or `1 <= {k} {sign} ...`")


def ends_of_a_set(name: Expression) -> tuple[Expression, Expression]:
    r"""Of an integral over `\mathbb{R}` or `\mathbb{R}_+`."""
    while isinstance(name, Operation) and name.op == "group":
        name = name.args[0]
    span, infinity = name.span, Name(name.span, INFINITY)
    if not isinstance(name, Name) or name.name not in ("R_bb", "R_bb_plus"):
        raise no_range(span, "integral", "t")
    return Operation(span, "neg", (infinity,)) if name.name == "R_bb" else Number(span, Fraction(0)), infinity
