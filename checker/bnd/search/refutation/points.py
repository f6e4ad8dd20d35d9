"""Proposes points at which a goal fails, by trying them with Arb's balls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from fractions import Fraction
from functools import partial
from itertools import chain, islice, product, repeat
from random import Random
from sys import float_info

from flint import arb, ctx, fmpq

from bnd.kernel.context import SIGN_OF_GAP
from bnd.kernel.entanglement import unknowns
from bnd.kernel.field import NOUGHT, Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.quantifiers import CONSTANT
from bnd.kernel.region import NEGATIVE, POSITIVE, sign_of
from bnd.kernel.statement import Claim, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import ONE, TWO, ZERO, Term, number, substitute, variable, variables
from bnd.kernel.values import rational_value
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import Point, by_weight
from bnd.search.refutation.confirming import vanishing
from bnd.search.refutation.extremes import Extremes, in_order, inlined
from bnd.search.refutation.growth import ALONG, evaluated
from bnd.search.refutation.instances import (
    Values,
    bearing_on,
    free_scales,
    instance,
    located,
    sign_of_constant,
    without_slack,
)
from bnd.search.refutation.models import refuting_values
from bnd.search.refutation.sites import Site, resolved
from bnd.search.refutation.witnesses import loosened, with_degree

_SIZES = [fmpq(n) for n in ("1", "2", "3/2", "10", "3", "5/2", "11/10", "100", "7", "1000", "1001/1000")]
_SIZES += [fmpq(10) ** n for n in (6, 12, 40, 1000)]
_LONG = fmpq(1000)
_DECADES = (*range(12), 12, 15, 20, 30, 40, 60, 100, 200, 500)
GLANCE = 14  # a count of points that asks for a quick look
_STRETCH = variable("stretch", "param")
FAR_OFF = number(10**30)  # for a quantity that nothing bounds
BITS = 256  # so that a difference still shows beside the square of that
_AMOUNTS = [fmpq(n) for n in ("1", "0", "-1", "2", "1/2", "3", "-2", "10", "-10", "1/10")]  # of a quantity
_DIGITS = 9  # of an irrational value: rounding must take less than the room that `_INSIDE` leaves
_BISECTIONS = 30  # as many digits again
_ROUNDING = 1e-9  # the most doubt, relative to its size, with which a value is shown
_LONGEST_EXACT = 500  # nodes: an unrolled recursion doubles them, and its digits, with each step
_CONFIRMATIONS = 8  # a point that passes the balls and is not confirmed is seldom alone
_INSIDE = number(fmpq(999_999, 10**6))  # a bound that is met with room to spare can be confirmed numerically


def _menu(scale: Term) -> list[fmpq]:
    sizes = [size for size in _SIZES if size.q == 1] + [fmpq(4), fmpq(5)] if scale.integer else _SIZES
    if scale.op == "small":
        return [1 / size for size in sizes[: 1 if scale.integer else None]]
    if scale.op == "large" or scale.integer:
        return sizes
    return [sizes[0], *[value for size in sizes[1:] for value in (size, 1 / size)]]


def candidate_points(scales: list[Term], count: int) -> Iterator[dict[Term, fmpq]]:
    menus = [_menu(scale) for scale in scales]
    for picks in islice(by_weight([len(menu) for menu in menus]), count):
        yield {scale: menu[pick] for scale, menu, pick in zip(scales, menus, picks, strict=True)}
    dice = Random(0)
    for _ in range(count if scales else 0):
        point = {}
        for scale, menu in zip(scales, menus, strict=True):
            value = dice.choice(menu) * fmpq(dice.randint(50, 200), 100)  # from half to double
            value = (
                min(value, fmpq(1))
                if scale.op == "small"
                else max(value, fmpq(1))
                if scale.op == "large"
                else value
            )
            point[scale] = fmpq(value.ceil()) if scale.integer else value
        yield point


def may_hold_at(claim: Claim, point: dict[Term, fmpq], known: dict[Term, arb]) -> bool:
    """Sides that the balls cannot tell apart count as equal, unless they are rational and short."""
    gap = claim.right - claim.left
    ball = evaluated(gap, known, rough=False)
    if ball > 0 or ball < 0 or not ball.is_finite():
        return bool(ball.is_finite() and (POSITIVE if ball > 0 else NEGATIVE) & SIGN_OF_GAP[claim.op])
    try:
        exact = rational_value(gap, point) if gap.size <= _LONGEST_EXACT else None
        return bool(sign_of(exact or NOUGHT) & SIGN_OF_GAP[claim.op])
    except Rejected:
        return False


def point_against(
    statement: Statement, position: int, values: Values, budget: Budget, count: int
) -> Counterexample | None:
    """At `values` of the parameters and the goal's indices."""
    here, goal = instance(statement, values), statement.goals[position]
    claim = here.goals[position].claim
    chosen = inlined(in_order({c.scale: clamped(c.scale, c.value) for c in here.choices if c.value}))
    if any(n.op == "degree" or n in (ALONG, CONSTANT) for n in variables(*sides(claim.substituted(chosen)))):
        return None
    # At a single point, a hidden constant can be as large as need be.
    exact = tuple(g for g in here.hypotheses if g.claim.op != "<~" and g.after <= position)
    givens = with_degree(bearing_on(replace(here, hypotheses=exact), [claim]), 1)
    needs = [[own.substituted(values)] for own in goal.within]
    needs += [[claim.negated()]] if claim.op != "<~" else [[own] for own in vanishing(claim)]
    needs += [[g.claim, *[p.negated() for p in g.provided if p.op != "<~"]] for g in givens]
    needs = [[Claim(without_slack(c.left), c.op, without_slack(c.right)) for c in ways] for ways in needs]
    scales = free_scales(here, *sides(*[way for ways in needs for way in ways]))
    with ctx.workprec(BITS):
        promising = _promising(givens, claim, needs, scales, chosen, budget, count)
        for point, amounts, known in islice(promising, _CONFIRMATIONS):
            for quantities in amounts:
                with giving_way():
                    site = Site(statement, values | point, budget, ONE, position)
                    if (found := refuting_values(site, quantities)) is not None:
                        there = claim.substituted(quantities | chosen).substituted(point)
                        shown = [evaluated(side, known, False) for side in sides(there)]
                        if claim.plain:
                            return located(Counterexample("point", values, {}, {}))
                        return located(Counterexample("point", values, point, found, sides=decimals(*shown)))
    return None


def _promising(
    givens: list[Hypothesis],
    claim: Claim,
    needs: list[list[Claim]],
    scales: list[Term],
    chosen: Values,
    budget: Budget,
    count: int,
) -> Iterator[tuple[Values, Iterator[Values], dict[Term, arb]]]:
    """Points at which some way to meet each need seems to hold, with the quantities and the balls there."""
    names = [n for n in variables(*sides(*[way for ways in needs for way in ways])) if n.op == "quantity"]
    trials: Iterable[tuple[Values, int]] = zip(_worst_cases(givens, claim, True), repeat(count))
    if count != GLANCE:
        simple = zip(_simple_amounts(names, count), repeat(1))
        trials = chain(trials, simple, zip(_worst_cases(givens, claim, False), repeat(count)))
    seen = []
    for quantities, points in trials:
        if (quantities, points) in seen:
            continue
        seen.append((quantities, points))
        values = {name: substitute(value, chosen) for name, value in inlined(quantities).items()}
        valued = [[way.substituted(values | chosen) for way in ways] for ways in needs]
        is_stretched = any(_STRETCH in value.free for value in values.values())
        for point in candidate_points(scales, min(points, GLANCE // 3) if is_stretched else points):
            budget.spend()
            if is_stretched:
                point[_STRETCH] = _longest_stretch([ways[0] for ways in valued[-len(givens) :]], point)
            if _may_be_met(valued, point):
                point = _drawn_in(valued, point)
                known = {scale: arb(value) for scale, value in point.items()}
                numbers = {scale: number(value) for scale, value in point.items()}
                amounts = {name: substitute(value, numbers) for name, value in values.items()}
                yield {scale: numbers[scale] for scale in scales}, _readable(amounts), known


def _may_be_met(needs: list[list[Claim]], point: Point) -> bool:
    known = {scale: arb(value) for scale, value in point.items()}
    return all(any(may_hold_at(way, point, known) for way in ways) for ways in needs)


def _drawn_in(needs: list[list[Claim]], point: Point) -> Point:
    """With its long numbers at the nearest powers of ten that do as well: together, and then one by one."""
    long = [name for name, value in point.items() if name is not _STRETCH and not 1 / _LONG <= value <= _LONG]
    for names in (long, *[[name] for name in long if len(long) > 1]) if long else ():
        for size in (fmpq(10) ** decades for decades in _DECADES):
            nearer = {n: min(size, point[n]) if point[n] > 1 else max(1 / size, point[n]) for n in names}
            if _may_be_met(needs, point | nearer):
                point = point | nearer
                break
    return point


def _simple_amounts(names: list[Term], count: int) -> Iterator[Values]:
    """Also zero and negative ones, which no bound suggests."""
    menus = [[number(amount) for amount in _AMOUNTS if sign_of(amount) & name.sign] for name in names]
    for picks in islice(by_weight([len(menu) for menu in menus]), count if names else 0):
        yield {name: menu[pick] for name, menu, pick in zip(names, menus, picks, strict=True)}


def _readable(amounts: Values) -> Iterator[Values]:
    """Short numbers first. What is confirmed is what will be shown."""
    rounded = {name: _rounded(amount) for name, amount in amounts.items()}
    yield rounded
    if rounded != amounts:
        yield {name: resolved(amount) for name, amount in amounts.items()}


def _worst_cases(givens: list[Hypothesis], claim: Claim, at_a_glance: bool) -> Iterator[Values]:
    """Those that read best come first."""
    variants = [(ONE, False, far) for far in (TWO, number(10), number(_LONG), FAR_OFF)]
    if not at_a_glance:
        variants += [(_INSIDE, False, FAR_OFF), (ONE, True, FAR_OFF), (_INSIDE, False, ONE)]
    if any(unknowns(given.claim.left.free & given.claim.right.free) for given in givens):
        # A quantity on both sides has a rough bound or none, so how far to go is one more unknown.
        variants += [(_STRETCH, False, FAR_OFF)] * (not at_a_glance) + [(ONE, False, _STRETCH)]
    for lowest, (factor, unprovided, far) in product((True, False)[: 2 - at_a_glance], variants):
        adjusted, unbounded = partial(_scaled, factor, unprovided), partial(_beyond, far)
        extremes = Extremes(givens, Forms(), sign_of_constant, adjusted, unbounded, lowest)
        with giving_way():
            extremes.against([claim])
            yield in_order(extremes.complete())


def _scaled(factor: Term, unprovided: bool, given: Hypothesis, bound: Term, upper: bool) -> Term | None:
    return None if unprovided and given.provided else loosened(bound, upper, ZERO, factor)


def _beyond(far: Term, upper: bool) -> Term:
    return far if upper else ONE / far


def _longest_stretch(claims: list[Claim], point: dict[Term, fmpq]) -> fmpq:
    """By bisection."""

    def is_met(stretch: fmpq) -> bool:
        return _may_be_met([[claim] for claim in claims], point | {_STRETCH: stretch})

    low, high = fmpq(1, 2), fmpq(64)  # a rough bound is off by a small factor
    if is_met(FAR_OFF.value):  # there is no end to find
        return high
    while high < FAR_OFF.value and is_met(high):
        low, high = high, 64 * high
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if is_met(middle) else (low, middle)
    return low


def _rounded(amount: Term) -> Term:
    """Towards zero, unless it is a short fraction."""
    with suppress(Rejected):
        exact = rational_value(amount, {})
        if exact is not None and (exact.q == 1 or exact.q < 10**_DIGITS):
            return number(exact)
    ball = evaluated(amount, {}, rough=False)
    if not 1 / float_info.max < abs(ball) < float_info.max:
        return amount
    return number(
        Fraction(Context(_DIGITS, ROUND_DOWN).create_decimal(ball.mid().str(2 * _DIGITS, radius=False)))
    )


def decimals(left: arb, right: arb) -> tuple[str, str] | None:
    """With as few digits as tell them apart. None if one is not known so well, as at a jump of `floor`."""
    if not all(side.is_finite() and side.rad() < _ROUNDING * (1 + abs(side.mid())) for side in (left, right)):
        return None
    for digits in (4, 8, 16, 60):
        shown = left.mid().str(digits, radius=False), right.mid().str(digits, radius=False)
        if shown[0] != shown[1]:
            break
    return shown[0], shown[1]
