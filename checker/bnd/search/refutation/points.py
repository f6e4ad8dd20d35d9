"""Counterexamples to "<=": a point, found with Arb's balls and confirmed by sympy."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random

from flint import arb, ctx, fmpq

from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import ONE, ZERO, Term, number, substitute, variable, variables
from bnd.kernel.values import rational_value
from bnd.notation import to_sympy
from bnd.search.budget import Budget
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import by_weight
from bnd.search.refutation.extremes import Extremes, in_order, inlined
from bnd.search.refutation.growth import evaluated
from bnd.search.refutation.instances import Values, bearing_on, free_scales, sign_of_constant
from bnd.search.refutation.witnesses import loosened, with_degree, without_slack

_SIZES = [fmpq(n) for n in ("1", "2", "3/2", "10", "3", "5/2", "11/10", "100", "7", "1000", "1001/1000")]
_SIZES += [fmpq(10) ** n for n in (6, 12, 40, 1000)]
GLANCE = 14  # a count of points that asks for a quick look
_STRETCH = variable("stretch", "param")
_FAR = number(10**30)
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
            value = dice.choice(menu) * fmpq(dice.randint(50, 200), 100)
            value = (
                min(value, fmpq(1))
                if scale.op == "small"
                else max(value, fmpq(1))
                if scale.op == "large"
                else value
            )
            point[scale] = fmpq(value.ceil()) if scale.integer else value
        yield point


def holds_at(claim: Claim, point: dict[Term, fmpq], known: dict[Term, arb]) -> bool:
    """True only if it certainly does."""
    gap = claim.right - claim.left
    ball = evaluated(gap, known, rough=False)
    if ball > 0 or ball < 0 or claim.op == "<":
        return bool(ball > 0)
    try:
        return claim.left is claim.right or rational_value(gap, point) == 0
    except Rejected:
        return False


def point_against(statement: Statement, position: int, budget: Budget, count: int) -> Counterexample | None:
    """The statement has no parameters. At a single point, a hidden constant can be as large as need be."""
    claim = statement.goals[position].claim
    givens = with_degree(bearing_on(statement, [claim]), 1)
    exact = [given for given in givens if given.claim.op != "<~" and given.after <= position]
    chosen = {c.scale: clamped(c.scale, c.value) for c in statement.choices if c.value}
    chosen = inlined(in_order(chosen))
    if any(name.op == "degree" for name in variables(claim.left, claim.right, *chosen.values())):
        return None
    for quantities in islice(_worst_cases(exact, claim), 1 if count == GLANCE else None):
        values = {name: substitute(value, chosen) for name, value in inlined(quantities).items()} | chosen
        denial = claim.negated().substituted(values)
        needs = [
            [c.substituted(values) for c in (g.claim, *[p.negated() for p in g.provided if p.op != "<~"])]
            for g in exact
        ]
        needs = [
            [Claim(without_slack(c.left), c.op, without_slack(c.right)) for c in options] for options in needs
        ]
        positive = [Claim(number(0), "<", values[name]) for name in quantities]
        scales = free_scales(statement, *sides(denial, *[c for options in needs for c in options]))
        with ctx.workprec(256):
            for point in candidate_points(scales, 5 if _STRETCH in denial.free else count):
                budget.spend()
                if _STRETCH in denial.free:
                    point[_STRETCH] = _longest_stretch([options[0] for options in needs], point)
                known = {scale: arb(value) for scale, value in point.items()}
                if not holds_at(denial, point, known):
                    continue
                met = [next((c for c in options if holds_at(c, point, known)), None) for options in needs]
                numbers = {scale: number(value) for scale, value in point.items()}
                claims = [denial, *positive, *filter(None, met)]
                if all(met) and all(confirmed(c.substituted(numbers)) for c in claims):
                    shown = [evaluated(side, known, rough=False) for side in (denial.right, denial.left)]
                    amounts = {
                        name: _rounded(evaluated(values[name], known, rough=False)) for name in quantities
                    }
                    numbers.pop(_STRETCH, None)
                    return Counterexample("point", {}, numbers, amounts, sides=_decimals(*shown))
    return None


def _worst_cases(givens: list[Hypothesis], claim: Claim) -> Iterator[Values]:
    seen = []
    variants = [(ONE, False, _FAR), (_INSIDE, False, _FAR), (ONE, True, _FAR), (_INSIDE, False, ONE)]
    if any(
        name.op == "quantity" and name in g.claim.right.free for g in givens for name in g.claim.left.free
    ):
        # A quantity on both sides has only a rough bound, so how far beyond it to go is one more unknown.
        variants.append((_STRETCH, False, _FAR))
    for factor, unprovided, far in variants:
        adjusted, unbounded = partial(_scaled, factor, unprovided), partial(_beyond, far)
        extremes = Extremes(givens, Forms(), sign_of_constant, adjusted, unbounded)
        extremes.against([claim])
        values = in_order(extremes.complete())
        if values not in seen:
            seen.append(values)
            yield values


def _scaled(factor: Term, unprovided: bool, given: Hypothesis, bound: Term, upper: bool) -> Term | None:
    return None if unprovided and given.provided else loosened(bound, upper, ZERO, factor)


def _beyond(far: Term, upper: bool) -> Term:
    return far if upper else ONE / far


def _longest_stretch(claims: list[Claim], point: dict[Term, fmpq]) -> fmpq:
    """By bisection."""
    low, high = fmpq(1, 2), fmpq(64)
    for _ in range(30):
        trial = point | {_STRETCH: (low + high) / 2}
        known = {name: arb(value) for name, value in trial.items()}
        met = all(holds_at(claim, trial, known) for claim in claims)
        low, high = (trial[_STRETCH], high) if met else (low, trial[_STRETCH])
    return low


def confirmed(claim: Claim) -> bool:
    """Of a claim between numbers, by sympy alone."""
    if claim.left is claim.right:
        return claim.op in ("<=", "=")
    gap = (to_sympy(claim.right) - to_sympy(claim.left)).doit()
    value = gap if gap.is_Rational else gap.evalf(60)
    if not value.is_comparable and not value.is_zero:
        return False
    return bool({"<": value > 0, "<=": value >= 0, "=": value == 0, "!=": value != 0}[claim.op])


def _rounded(ball: arb) -> Term:
    return number(Fraction(ball.mid().str(9, radius=False))) if 1e-300 < ball < 1e300 else ONE


def _decimals(left: arb, right: arb) -> tuple[str, str]:
    """With as few digits as tell them apart."""
    for digits in (4, 8, 16, 60):
        shown = left.mid().str(digits, radius=False), right.mid().str(digits, radius=False)
        if shown[0] != shown[1]:
            break
    return shown[0], shown[1]
