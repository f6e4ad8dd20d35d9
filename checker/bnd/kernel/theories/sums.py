"""Finite sums. The rules that speak of some index in the range need terms >= 0, and a range that has one."""

from __future__ import annotations

from sys import maxsize
from typing import TYPE_CHECKING

from bnd.kernel.binders import any_index, body_at, has_range, is_any_index
from bnd.kernel.region import ANY, NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.rules import LOWER, UPPER, Clause, at_most, bounded, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import Operator, SignOf, declare
from bnd.kernel.terms import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    exp,
    floored_log,
    hole,
    is_integer,
    ln,
    make,
    maximum,
    minimum,
    number,
    rebuilt,
)
from bnd.kernel.theories.analysis import at, proved_on_a_range

if TYPE_CHECKING:
    from bnd.kernel.context import Context
    from bnd.kernel.signs import Signs

_LONGEST_HEAD = 200  # summands that a barrier may leave out; each is written down


def index_of(whole: Term, which: str = "", *more: Term) -> Term:
    """Some index in the range of the sum. The rule that uses a name says which; without one, it is any."""
    return make("index", (whole, *more), which)


def _check_range(whole: Term, signs: Signs) -> None:
    is_finite = whole.op in ("sum", "greatest", "least")
    require(is_finite and is_integer(whole.args[1]), "not a finite range that starts at an integer")
    signs.check(whole.args[1])
    signs.need(whole.args[2] - whole.args[1], NONNEGATIVE)


def check_termwise(whole: Term, signs: Signs) -> None:
    """The ends are defined, and so is the body at each index between them."""
    require(is_integer(whole.args[1]) or not whole.args[0].integer, "it does not start at an integer")
    for part in (*whole.args[1:-1], body_at(whole, any_index(whole))):
        signs.check(part)


def _index_domain(index: Term, signs: Signs) -> None:
    whole = index.args[0]
    if is_any_index(index):
        return require(has_range(whole), "not a range")
    if whole.op == "series":
        require(index.name, "an index has no name")
        return signs.check(whole)
    _check_range(whole, signs)
    require(index.name or len(index.args) == 1, "an index has no name")
    if index.name:
        signs.check(whole)
    if index.name and whole.op == "sum":
        signs.need(body_at(whole, any_index(whole)), NONNEGATIVE)
    return None


def named_term(context: Context, index: Term) -> Term:
    """The summand at a named index. A constant one does not show the index, whose premises still count."""
    context.signs.check(index)
    return body_at(index.args[0], index)


def _sum_sign(whole: Term, sign: SignOf) -> int:
    _, low, high, _ = whole.args
    if sign(high - low) == NEGATIVE:
        return NIL
    own = sign(body_at(whole, any_index(whole)))
    if own & NEGATIVE:
        return ANY if own & POSITIVE else NONPOSITIVE
    if is_integer(low) and not sign(high - low) & NEGATIVE:
        for index in (any_index(whole), low, *[low + ONE] * (not sign(high - low - ONE) & NEGATIVE)):
            if sign(body_at(whole, index)) == POSITIVE:
                return POSITIVE
    return NONNEGATIVE


def _sum_slope(whole: Term, position: int, sign: SignOf) -> int:
    if position == 3:
        return NONNEGATIVE
    return ANY if _sum_sign(whole, sign) & NEGATIVE else NONPOSITIVE if position == 1 else NONNEGATIVE


def _index_sign(index: Term, sign: SignOf) -> int:
    low = sign(index.args[0].args[1])
    return ANY if low & NEGATIVE else low | POSITIVE if is_integer(index) else POSITIVE


declare(
    Operator(
        "sum",
        (4, 4),
        check_termwise,
        sign=_sum_sign,
        slope=_sum_slope,
        binds=True,
        has_range=True,
        has_own_check=True,
    ),
    Operator(
        "index",
        (1, maxsize),
        _index_domain,
        sign=_index_sign,
        is_integer=lambda index: has_range(index.args[0]) and index.args[0].args[0].integer,
        has_own_check=True,
    ),
)


def _distances(whole: Term, index: Term) -> tuple[Term, Term, Term]:
    """The length of a sum's range, and how far an index is from each end. All count from 1."""
    require(whole.op == "sum", "not a sum over levels")
    _, low, high, _ = whole.args
    return high - low + ONE, index - low + ONE, high - index + ONE


def shares(whole: Term, index: Term, rate: Term, centre: Term) -> dict[str, Term]:
    """Functions of the index that each add up to at most 1 over the range, for any rate > 0 and centre."""
    length, first, last = _distances(whole, index)
    found = {"even": ONE / length}
    for end, distance in (("start", first), ("end", last)):
        found |= {
            f"geometric from the {end}": rate * exp(-rate * distance),
            f"steep from the {end}": rate / (ONE + rate) * distance ** (MINUS_ONE - rate),
            f"shallow from the {end}": rate / (ONE + rate) * distance ** (rate - ONE) / length**rate,
            f"harmonic from the {end}": ONE / (TWO * distance * floored_log(length)),
        }
    for shape, place, width in (("geometric", index, ONE), ("power", ln(first), first)):
        decay = exp(-rate * maximum(place - centre, centre - place))
        found[f"{shape} about the centre"] = rate / (TWO * (ONE + rate) * width) * decay
    return found


@rule("the range of the sum")
def index_range(context: Context, index: Term, side: str) -> Clause:
    require(index.op == "index" and index.args, "not the index of a sum")
    _, low, high, _ = index.args[0].args
    return (bounded(index, side, {UPPER: high, LOWER: low}[side]),)


@rule("pigeonhole")
def sum_peak(context: Context, whole: Term, rate: Term, centre: Term, share: str) -> Clause:
    """At some index the summand has its share of the sum, for the mean of all the `shares`."""
    context.need_sign(rate, POSITIVE)
    peak = index_of(whole, "peak", rate, centre)
    found = shares(whole, peak, rate, centre)
    return (at_most(whole * found[share], number(len(found)) * named_term(context, peak)),)


@rule("pigeonhole")
def sum_share(context: Context, whole: Term, ratio: Term, share: str) -> Clause:
    """The same for one share, with nothing lost."""
    require(ratio.plain, "the ratio is a constant")
    context.need_sign(ratio - ONE, POSITIVE)
    peak = index_of(whole, f"peak of the share {share}", ratio)
    length, first, last = _distances(whole, peak)
    amount = {
        "even": ONE / length,
        "geometric from the start": (ratio - ONE) / ratio**first,
        "geometric from the end": (ratio - ONE) / ratio**last,
        "shallow from the start": (ONE - ONE / ratio) * (length / first) ** (ONE / ratio) / length,
        "steep from the start": (ONE - ONE / ratio) / first**ratio,
        "harmonic from the start": ONE / (first * (ONE + ln(length))),
    }[share]
    return (at_most(whole * amount, named_term(context, peak)),)


TROUGHS = ("first", "last", "least", "least of the later half", "least against the harmonic series")


def _trough(whole: Term, which: str) -> tuple[Term, Claim]:
    """How often the term at this index fits into the sum, and where the index lies."""
    length, first, last = _distances(whole, index_of(whole, which))
    return {
        "first": (ONE, at_most(first, ONE)),
        "last": (ONE, Claim(last, "<", TWO)),
        "least of the later half": (length / number(4), Claim(length, "<", TWO * first)),
        "least": (length if is_integer(length) else length / TWO, at_most(ONE, first)),
        "least against the harmonic series": (first * floored_log(length), at_most(ONE, first)),
    }[which]


@rule("a lower bound on the sum by one term")
def sum_trough(context: Context, whole: Term, which: str) -> Clause:
    return (at_most(_trough(whole, which)[0] * named_term(context, index_of(whole, which)), whole),)


@rule("the place of that term")
def trough_place(context: Context, whole: Term, which: str) -> Clause:
    return (_trough(whole, which)[1],)


def _last_up_to(whole: Term, centre: Term) -> Term:
    """The last index up to the centre, or the first of all if there is none."""
    require(whole.op == "sum", "not a sum over levels")
    return index_of(whole, "last up to", centre)


@rule("a term of the sum")
def sum_term(context: Context, whole: Term, centre: Term) -> Clause:
    return (at_most(named_term(context, _last_up_to(whole, centre)), whole),)


@rule("the place of that term")
def term_place(context: Context, whole: Term, centre: Term, side: str) -> Clause:
    index, (_, low, high, _) = _last_up_to(whole, centre), whole.args
    places = {
        UPPER: at_most(index, maximum(low, centre)),
        LOWER: Claim(minimum(centre, high), "<", index + ONE),
    }
    return (places[side],)


def least_between(whole: Term, start: Term, end: Term) -> Term:
    """Where the summand is least on this stretch. If no index is on it, the last up to its start."""
    require(whole.op == "sum", "not a sum over levels")
    return index_of(whole, "least between", start, end)


def stretch_length(whole: Term, start: Term, end: Term) -> Term:
    """At most the number of indices on the stretch, or 1."""
    _, low, high, _ = whole.args
    return maximum(ONE, (minimum(end, high) - maximum(start, low)) / TWO)


@rule("the terms on a stretch of the sum")
def sum_stretch(context: Context, whole: Term, start: Term, end: Term) -> Clause:
    least = named_term(context, least_between(whole, start, end))
    return (at_most(stretch_length(whole, start, end) * least, whole),)


@rule("the place of that term")
def stretch_place(context: Context, whole: Term, start: Term, end: Term, side: str) -> Clause:
    index, (_, low, high, _) = least_between(whole, start, end), whole.args
    places = {
        UPPER: at_most(index, maximum(low, start, end)),
        LOWER: Claim(minimum(start, high), "<", index + ONE),
    }
    return (places[side],)


def barrier_slack(whole: Term, formula: Term, index: Term, side: str) -> Term:
    """By how much a step of the barrier exceeds the summand or, for a lower bound, falls short of it."""
    claim = bounded(body_at(whole, index), side, at(formula, index) - at(formula, index - ONE))
    return claim.right - claim.left


def barrier_bound(whole: Term, formula: Term, head: int) -> Term:
    """The first `head` summands, and the rise of the barrier over the others."""
    _, low, high, _ = whole.args
    last = low + number(head - 1)
    end = high if is_integer(high) else rebuilt("floor", (high,))
    rise = at(formula, maximum(end, last) if head > 1 else end) - at(formula, last)
    return add(*[body_at(whole, low + number(n)) for n in range(head)], rise)


@rule("telescoping", takes_formulas=True)
def barrier(context: Context, whole: Term, formula: Term, head: int, position: int, side: str) -> Clause:
    """After the first `head` summands, each is bounded by a step of the formula."""
    require(
        whole.op == "sum" and hole(1) not in whole.free and head <= _LONGEST_HEAD, "not a sum and its head"
    )
    line, index, start, stop = proved_on_a_range(context, position, formula)
    _, low, high, _ = whole.args
    require(index not in whole.free and is_integer(low), "the sum moves with the index")
    is_the_rest = start is low + number(head) and stop is high and all(c.op == "<=" for c in line.within)
    require(is_the_rest, "not the range of the other summands")
    require(line.claim == at_most(ZERO, barrier_slack(whole, formula, index, side)), "not a barrier")
    context.need_sign(high - low, NONNEGATIVE)
    for n in range(1, head):  # the range may end before these
        context.need_sign(body_at(whole, low + number(n)), {UPPER: NONNEGATIVE, LOWER: NONPOSITIVE}[side])
    return (bounded(whole, side, barrier_bound(whole, formula, head)),)
