"""An integral as a sum over pieces, each of which is dealt with whole."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from bnd.kernel.binders import body_at, ends
from bnd.kernel.certificate import Axiom
from bnd.kernel.region import NEGATIVE
from bnd.kernel.terms import ONE, Term, collected, make, number, variable
from bnd.kernel.theories.comparison import shifted
from bnd.kernel.theories.integrals import over
from bnd.search.budget import Undecided
from bnd.search.integrals.barriers import RisingBarrier, barrier
from bnd.search.integrals.formulas import parted, tidy
from bnd.search.integrals.pieces import Cut, Oracle, Recentre
from bnd.search.integrals.sizes import Magnitude, Negligible, Sizer

Result = TypeVar("Result")
_MOST_STEPS = 24  # cuts, moves and pieces: a convolution with a plateau at each end takes eight


class Plan(NamedTuple, Generic[Result]):
    links: list[Axiom]  # each still lacks its side
    pieces: list[tuple[Term, Result]]


def in_pieces(whole: Term, treat: Callable[[Term], Result]) -> Plan[Result]:
    plan, waiting = Plan[Result]([], []), [whole]
    for _ in range(_MOST_STEPS):
        piece = waiting.pop()
        low, high = ends(piece)
        try:
            plan.pieces.append((piece, treat(piece)))
        except Cut as cut:
            plan.links.append(Axiom("integral_split", (piece, point := tidy(cut.point))))
            waiting += [over(piece, point, high), over(piece, low, point)]
        except Recentre as move:
            plan.links.append(Axiom("moved_range", (piece, move.origin, int(move.is_mirrored))))
            waiting.append(shifted(piece, move.origin, move.is_mirrored))
        if not waiting:
            return plan
    raise Undecided("an integral has too many pieces")


def estimated(oracle: Oracle, whole: Term, is_lower: bool) -> Plan[RisingBarrier | None]:
    """Of an integral whose ends are in order. A lower bound may leave pieces out."""

    def treat(piece: Term) -> RisingBarrier | None:
        sizer = Sizer(oracle, piece, is_lower)
        fixed, moving = parted(piece.args[-1], sizer.index)
        is_signed = fixed is ONE or oracle.always(fixed)
        try:
            sizer.centre(moving)
            return barrier(
                sizer, Magnitude(fixed if is_signed else -fixed) * sizer.of(moving), is_lower, piece is whole
            )
        except (Negligible, Undecided):
            if not is_lower:
                raise
            return None

    return in_pieces(whole, treat)


def as_an_integral(oracle: Oracle, whole: Term) -> tuple[list[Term], Term]:
    """The first terms of a series, up to one whose index is at least 1, and the integral from there."""
    low = whole.args[1]
    count = 2 if oracle.signs(low - ONE) & NEGATIVE and oracle.always(low) else 1
    starts = [collected(low + number(n)) for n in range(count)]
    return starts, with_a_real_index(whole, starts[-1])


def with_a_real_index(whole: Term, low: Term) -> Term:
    point = variable(next(name for name in "tsuvxy" if all(name != own.name for own in whole.free)), "index")
    return make("tail_integral", (point, low, body_at(whole, point)))
