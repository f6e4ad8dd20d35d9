"""Theorems that no choice can do better. With each quantity at its worst, the goals become hypotheses on the
open scales, and the kernel checks what they force.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, maximum, mul, number, substitute
from bnd.search.budget import Budget, giving_way
from bnd.search.choices.choosing import NoChoice
from bnd.search.outcome import Counterexample
from bnd.search.proofs.proving import certified
from bnd.search.refutation.curves import Curve, patterns
from bnd.search.refutation.extremes import Extremes, Sign, in_order
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import (
    Values,
    bearing_on,
    free_scales,
    instance,
    points_near,
    sign_of_constant,
)
from bnd.search.refutation.models import forcing_values
from bnd.search.refutation.points import FAR_OFF, GLANCE, candidate_points
from bnd.search.refutation.sites import Site, is_open
from bnd.search.refutation.witnesses import (
    DEGREES,
    FAR,
    MANY_LOGS,
    STEEP,
    CurveSearch,
    given_degrees,
    loosened,
    with_degree,
)

# Each candidate costs an attempt at a proof, so there are few.
_SAMPLES = 3  # simple values of the parameters, and curves that elimination suggests
_CURVES = 8  # all that there are for three scales
_NEEDS = 40


def worst_quantities(
    givens: list[Hypothesis], claims: list[Claim], sign: Sign, unbounded: Term, logs: Term = ZERO
) -> Values:
    """Where its proviso fails, a given lets its quantity grow with the failure."""

    def adjusted(given: Hypothesis, bound: Term, upper: bool) -> Term:
        factors = [maximum(ONE, proviso.left / proviso.right) ** STEEP for proviso in given.provided]
        return loosened(bound, upper, logs, mul(*factors))

    extremes = Extremes(
        givens, Forms(), sign, adjusted, lambda upper: unbounded if upper else ONE / unbounded
    )
    extremes.against(claims)
    return in_order(extremes.complete())


def no_choice_works(statement: Statement, failure: NoChoice, budget: Budget) -> Counterexample | None:
    """A condition that waits for some goals does not narrow the range on which those have to be met."""
    samples = list(points_near(statement, failure.context, failure.sample, 2 * _SAMPLES))
    waits = {given.after for given in statement.hypotheses if given.after and not is_open(given)}
    for values in samples if len(samples) <= _SAMPLES else [*samples[:_SAMPLES], samples[-1]]:
        for count in sorted({len(statement.goals), *waits}, reverse=True):
            with giving_way():
                needs = [claim.substituted(values) for claim in failure.needs]
                search = _DualSearch(statement, count - 1, values, budget)
                if found := search.along_a_curve(needs) or search.at_a_point():
                    return found
    return None


class _DualSearch:
    """Against the goals up to number `last`, at `values` of the parameters."""

    def __init__(self, statement: Statement, last: int, values: Values, budget: Budget) -> None:
        self._site = partial(Site, statement, position=last, budget=budget)
        self._values, self._budget = values, budget
        usable = tuple(given for given in statement.hypotheses if given.after <= last)
        goals = tuple(goal for goal in statement.goals[: last + 1] if not goal.within)
        self._here = instance(replace(statement, hypotheses=usable, goals=goals), values)
        self._claims = [goal.claim for goal in self._here.goals if not goal.when]

    def _confirmed(
        self, scales: Values, worst: Values, degree: int, along: Term | None
    ) -> Counterexample | None:
        with giving_way():
            site = self._site(self._values | scales, degree=number(degree))
            if forcing := forcing_values(site, worst):
                quantities, conflict = forcing
                return Counterexample(
                    "dual", self._values, scales, quantities, along, conflict=tuple(conflict)
                )
        return None

    def along_a_curve(self, needs: list[Claim]) -> Counterexample | None:
        relevant = bearing_on(self._here, self._claims)
        terms = sides(*self._claims, *[claim for given in relevant for claim in given.claims])
        scales = free_scales(self._here, *terms)
        has_slack = any(name.op == "slack" for given in relevant for name in given.claim.free)
        simple = islice(patterns(scales, plain=True, limit=_CURVES), 1, None)
        for curve in chain(self._breaking(needs, scales), simple):
            for degree in (DEGREES[0], DEGREES[-1]) if given_degrees(relevant) else (0,):
                for logs in (ZERO, MANY_LOGS) if has_slack else (ZERO,):
                    givens = with_degree(relevant, degree)
                    worst = worst_quantities(givens, self._claims, sign_of_constant, FAR, logs)
                    if found := self._confirmed(curve, worst, degree, ALONG):
                        return found
        return None

    def _breaking(self, needs: list[Claim], scales: list[Term]) -> Iterator[Curve]:
        """Curves along which something that elimination asks for fails."""
        conditions = tuple(given for given in self._here.hypotheses if not is_open(given))
        conditions = tuple(replace(condition, after=0) for condition in conditions)
        seen: list[Curve] = []
        for need in needs[:_NEEDS] if len(scales) > 1 or conditions else ():
            limits = {name: ONE if name.op == "degree" else ZERO for name in need.free if not name.varies}
            asked = Statement((), conditions, (), (Goal(Claim(substitute(need.left, limits), "<~", ONE)),))
            if certified(asked, self._budget, quick=True) is None and (
                found := CurveSearch(asked, 0, {}, self._budget).find()
            ):
                curve = dict.fromkeys(scales, ONE) | found.scales
                if curve not in seen and len(seen) < _SAMPLES:
                    seen.append(curve)
                    yield curve

    def at_a_point(self) -> Counterexample | None:
        """Exact goals can be out of reach at a single point."""
        exact = [claim for claim in self._claims if claim.op != "<~"]
        givens = with_degree([g for g in bearing_on(self._here, exact) if g.claim.op != "<~"], 1)
        scales = free_scales(self._here, *sides(*exact, *[given.claim for given in givens]))
        worst = worst_quantities(givens, exact, sign_of_constant, FAR_OFF)
        for point in islice(candidate_points(scales, GLANCE), GLANCE if exact else 0):
            if found := self._confirmed(
                {scale: number(value) for scale, value in point.items()}, worst, 1, None
            ):
                return found
        return None
