"""Integrals. One is defined where it converges absolutely.

The domain takes unknown functions to be continuous. Where `regularity.py` does not say so, the integral is
just some number of its evident sign, so each rule that ties it to its body calls `need_regular`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from bnd.kernel.binders import any_index, body_at, ends, range_at
from bnd.kernel.calculus import derivative
from bnd.kernel.convergence import (
    INFINITY,
    RUNNING,
    OpenEnd,
    is_continuous_at,
    moving_parts,
    need_integrability,
    value_at,
)
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import ANY, NEGATIVE, NIL, NONNEGATIVE, POSITIVE, flipped, times
from bnd.kernel.regularity import Points, require_continuous, total_derivative
from bnd.kernel.rules import Clause, at_most, bounded, require, rule
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.symbols import Operator, SignOf, declare
from bnd.kernel.terms import ZERO, Term, add, collected, hole, make
from bnd.kernel.theories.analysis import at

if TYPE_CHECKING:
    from bnd.kernel.context import Context
    from bnd.kernel.signs import Signs

INTEGRALS = ("integral", "tail_integral")
Weighted = Sequence[tuple[Term, Term]]  # a weight, and an integral or a series


def over(whole: Term, low: Term, high: Term | None) -> Term:
    """The sum or the integral of the same body, over another range."""
    index, body = whole.args[0], whole.args[-1]
    if high is None:
        return make("series" if index.integer else "tail_integral", (index, low, body))
    return make("sum" if index.integer else "integral", (index, low, high, body))


def sides_of(whole: Term) -> tuple[OpenEnd, OpenEnd]:
    low, high = ends(whole)
    return OpenEnd(low, is_above=True), OpenEnd(high) if high else INFINITY


def _upwards(whole: Term, sign: SignOf) -> Iterator[tuple[Term, int]]:
    """Each way round that its ends may lie: the integral from the lower one, and its factor's sign."""
    low, high = ends(whole)
    if high is None or sign(high - low) & POSITIVE:
        yield whole, POSITIVE
    if high is not None and sign(high - low) & NEGATIVE:
        yield over(whole, high, low), NEGATIVE


def if_not_empty(whole: Term, signs: Signs) -> Signs:
    low, high = ends(whole)
    if high is None or signs.sign(high - low) == POSITIVE:
        return signs
    return signs.narrowed(signs.region, signs.known | {high - low: POSITIVE})


def check_inside(whole: Term, signs: Signs) -> None:
    """The ends are defined, and so is the body between them."""
    for end in whole.args[1:-1]:
        signs.check(end)
    for upwards, _ in _upwards(whole, signs.sign):
        signs.check(body_at(upwards, any_index(upwards)))


def _points(whole: Term) -> Points:
    return whole.args[1:3] if whole.op == "integral" else None


def need_regular(context: Context, *wholes: Term) -> None:
    for whole in wholes:
        if whole.op in INTEGRALS and any(name.op == "function" for name in whole.args[-1].free):
            require_continuous(context, body_at(whole, RUNNING), RUNNING, _points(whole))


def _domain(whole: Term, signs: Signs) -> None:
    check_inside(whole, signs)
    list(moving_parts(formula := body_at(whole, RUNNING)))
    for upwards, _ in _upwards(whole, signs.sign):
        for side in sides_of(upwards):
            need_integrability(if_not_empty(upwards, signs), formula, side)


def _sign(whole: Term, sign: SignOf) -> int:
    low, high = ends(whole)
    found = sign(high - low) & NIL if high else 0
    for upwards, counted in _upwards(whole, sign):
        own = sign(body_at(upwards, any_index(upwards)))
        found |= ANY if own & POSITIVE and own & NEGATIVE else times(counted, own)
    return found


def _slope(whole: Term, position: int, sign: SignOf) -> int:
    low, high = ends(whole)
    if high and sign(high - low) & NEGATIVE:
        return ANY
    if position == len(whole.args) - 1:
        return NONNEGATIVE
    if sign(body_at(whole, any_index(whole))) & NEGATIVE:
        return ANY
    return flipped(NONNEGATIVE) if position == 1 else NONNEGATIVE


declare(
    *[
        Operator(
            name,
            (arity, arity),
            _domain,
            sign=_sign,
            slope=_slope,
            binds=True,
            has_own_check=True,
            has_range=True,
            has_real_index=True,
            is_opaque=True,
        )
        for name, arity in zip(INTEGRALS, (4, 3), strict=True)
    ]
)


def proved_line(context: Context, position: int, *fixed: Term) -> Hypothesis:
    """A claim on the way, whose indices these terms do not mention. Unlike a given, it is defined."""
    require(position >= len(context.prefix.statement.general), "not a claim that this proof has made")
    line = context.statement.general[position]
    require(not line.when and not line.provided, "the claim has a condition")
    moving = (*line.indices, *PLACEHOLDERS)
    require(all(term.free.isdisjoint(moving) for term in fixed), "a part moves with the index")
    return line


def need_cover(line: Hypothesis, indices: Sequence[Term], within: Sequence[Claim]) -> None:
    """The line holds wherever indices of these sorts meet these claims."""
    require([own.integer for own in line.indices] == [own.integer for own in indices], "not these indices")

    def shape(claim: Claim, op: str) -> tuple[Term, str]:
        return collected(claim.right - claim.left), op

    granted = {shape(claim, op) for claim in within for op in (claim.op, "<=")}
    require(all(shape(claim, claim.op) in granted for claim in line.within), "not the whole range")


def need_same_range(*wholes: Term) -> None:
    ranges = {(whole.op, *map(collected, whole.args[1:-1])) for whole in wholes}
    require(len(ranges) == 1, "the ranges differ")


def weighted_line(
    context: Context, ops: Sequence[str], position: int, formula: Term, parts: Sequence[Term]
) -> tuple[Hypothesis, Weighted]:
    """The parts are weights and binders in turn, and the line holds all over their range."""
    wholes = list(zip(parts[::2], parts[1::2], strict=True))
    line, first = proved_line(context, position, formula, *parts), wholes[0][1]
    require(first.op in ops and all(hole(1) not in part.free for part in parts), "not what the rule adds up")
    need_same_range(*[whole for _, whole in wholes])
    need_cover(line, first.args[:1], range_at(first, line.indices[0]))
    return line, wholes


def slope_at(context: Context, formula: Term, integrals: Weighted, index: Term) -> Term:
    """What `integrated` needs to be at least 0 between the ends."""
    own, points = at(formula, index), _points(integrals[0][1])
    slope = total_derivative(context, own, index, points) if own.has_unknown else derivative(own, index)
    return add(*[weight * body_at(whole, index) for weight, whole in integrals], slope)


@rule("integrating over the range", takes_formulas=True)
def integrated(context: Context, formula: Term, position: int, *weights_and_integrals: Term) -> Clause:
    """Where the formula is not continuous at an end, its limit there counts."""
    line, integrals = weighted_line(context, INTEGRALS, position, formula, weights_and_integrals)
    slope = slope_at(context, formula, integrals, line.indices[0])
    require(line.claim == at_most(ZERO, slope), "not this slope")
    need_regular(context, *[whole for _, whole in integrals])
    whole, signs, running = integrals[0][1], context.signs, at(formula, RUNNING)
    signs.check(at(formula, any_index(whole)))
    is_proper = all(is_continuous_at(signs, running, side) for side in sides_of(whole))
    first, last = (value_at(signs, running, side) for side in sides_of(whole))
    gain = at_most(ZERO, add(*[weight * own for weight, own in integrals], last, -first))
    low, high = ends(whole)
    return (Claim(high, "<" if is_proper else "<=", low), gain) if high else (gain,)


@rule("splitting the integral")
def integral_split(context: Context, whole: Term, cut: Term, side: str) -> Clause:
    """The cut may lie anywhere, since integrals are oriented."""
    require(whole.op in INTEGRALS, "not an integral")
    low, high = ends(whole)
    need_regular(context, whole, head := over(whole, low, cut), rest := over(whole, cut, high))
    return (bounded(whole, side, head + rest),)


@rule("the orientation of the integral")
def integral_reversed(context: Context, whole: Term, side: str) -> Clause:
    require(whole.op == "integral", "not an integral with two ends")
    need_regular(context, whole)
    return (bounded(whole, side, -over(whole, whole.args[2], whole.args[1])),)


@rule("an integral over a point")
def integral_empty(context: Context, whole: Term, side: str) -> Clause:
    require(whole.op == "integral", "not an integral with two ends")
    _, low, high, _ = whole.args
    return Claim(low, "<", high), Claim(high, "<", low), bounded(whole, side, ZERO)
