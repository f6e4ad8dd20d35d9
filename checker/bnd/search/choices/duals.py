"""Theorems that no choice can do better. With each quantity at its worst, the goals become hypotheses on the
open scales, and the kernel checks what they force.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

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
from bnd.search.refutation.points import candidate_points
from bnd.search.refutation.witnesses import (
    CurveSearch,
    given_degrees,
    holds_along,
    loosened,
    placed,
    with_degree,
)

_STEEP = number(1000)


def worst_quantities(
    givens: list[Hypothesis], claims: list[Claim], sign: Sign, unbounded: Term, logs: int = 0
) -> Values:
    """Where its proviso fails, a given lets its quantity grow with the failure."""

    def adjusted(given: Hypothesis, bound: Term, upper: bool) -> Term:
        factors = [maximum(ONE, proviso.left / proviso.right) ** _STEEP for proviso in given.provided]
        return loosened(bound, upper, number(logs), mul(*factors))

    extremes = Extremes(
        givens, Forms(), sign, adjusted, lambda upper: unbounded if upper else ONE / unbounded
    )
    extremes.against(claims)
    return in_order(extremes.complete())


def meets_givens(
    statement: Statement, givens: list[Hypothesis], scales: Values, quantities: Values, budget: Budget
) -> bool:
    """Whatever values the other scales take."""
    for provided in dict.fromkeys(given.provided for given in givens):
        claims = [replace(given.claim, depends=None) for given in givens if given.provided == provided]
        claims = [claim for claim in claims if quantities.get(claim.left) is not claim.right]
        if claims and not holds_along(scales, quantities, claims, statement.assumptions, budget, provided):
            return False
    return True


def forced(
    statement: Statement, scales: Values, quantities: Values, claim: Claim, budget: Budget
) -> list[int] | None:
    """The goals that together force the claim, whatever the open scales are."""
    choices, values = placed(scales, quantities)
    conditions = [
        given for given in statement.hypotheses if all(n.op != "quantity" for n in given.claim.free)
    ]
    hypotheses = [Hypothesis(goal.claim.substituted(values), when=goal.when) for goal in statement.goals]
    conditions = [replace(given, claim=given.claim.substituted(values)) for given in conditions]
    dual = Statement(
        statement.assumptions, (*hypotheses, *conditions), choices, (Goal(claim.substituted(values)),)
    )
    theorem = certified(dual, budget)
    return sorted(i for i in theorem.ledgers[0].hypotheses if i < len(hypotheses)) if theorem else None


def no_choice_works(statement: Statement, failure: NoChoice, budget: Budget) -> Counterexample | None:
    points = list(points_near(statement, failure.context, failure.sample, 6))
    for values in points if len(points) < 4 else [*points[:3], points[-1]]:
        here = instance(statement, values)
        with giving_way():
            needs = [claim.substituted(values) for claim in failure.needs]
            if found := _along_a_curve(here, needs, budget) or _at_a_point(here, budget):
                return replace(found, params=values)
    return None


def _written(here: Statement) -> Values:
    return {choice.scale: choice.value for choice in here.choices if choice.value}


def _along_a_curve(here: Statement, needs: list[Claim], budget: Budget) -> Counterexample | None:
    claims = [goal.claim for goal in here.goals if not goal.when]
    relevant = bearing_on(here, claims)
    scales = free_scales(
        here, *sides(*claims, *[c for given in relevant for c in (given.claim, *given.provided)])
    )
    has_slack = any(name.op == "slack" for given in relevant for name in given.claim.free)
    for curve in chain(
        _breaking(here, needs, scales, budget), list(patterns(scales, plain=True, limit=8))[1:]
    ):
        for degree in (1, 1000) if given_degrees(relevant) else (0,):
            givens = with_degree(relevant, degree)
            for logs in (0, 40) if has_slack else (0,):
                quantities = worst_quantities(givens, claims, sign_of_constant, ALONG**_STEEP, logs)
                bare = replace(here, hypotheses=())
                conflict = forced(bare, curve | _written(here), quantities, Claim(ALONG, "<~", ONE), budget)
                if conflict and meets_givens(here, givens, curve | _written(here), quantities, budget):
                    return Counterexample("dual", {}, curve, quantities, ALONG, conflict=tuple(conflict))
    return None


def _breaking(here: Statement, needs: list[Claim], scales: list[Term], budget: Budget) -> Iterator[Curve]:
    """Curves along which something that elimination asks for fails."""
    conditions = tuple(
        given for given in here.hypotheses if all(n.op != "quantity" for n in given.claim.free)
    )
    seen: list[Curve] = []
    for need in needs[:40] if len(scales) > 1 or conditions else ():
        limits = {name: ONE if name.op == "degree" else ZERO for name in need.free if not name.varies}
        asked = Statement((), conditions, (), (Goal(Claim(substitute(need.left, limits), "<~", ONE)),))
        if certified(asked, budget, quick=True) is None and (witness := CurveSearch(asked, 0, budget).find()):
            curve = dict.fromkeys(scales, ONE) | witness.scales
            if curve not in seen and len(seen) < 3:
                seen.append(curve)
                yield curve


def _at_a_point(here: Statement, budget: Budget) -> Counterexample | None:
    """Exact goals can be out of reach at a single point."""
    exact = [goal.claim for goal in here.goals if goal.claim.op != "<~" and not goal.when]
    givens = [given for given in bearing_on(here, exact) if given.claim.op != "<~"]
    scales = free_scales(here, *sides(*exact, *[given.claim for given in givens]))
    if not exact or any(given.provided for given in givens) or given_degrees(givens):
        return None
    quantities = worst_quantities(givens, exact, sign_of_constant, number(10**30))
    for point in list(candidate_points(scales, 12))[:12]:
        values = {scale: number(value) for scale, value in point.items()}
        bare = replace(here, hypotheses=())
        conflict = forced(bare, values | _written(here), quantities, Claim(ALONG, "<", ONE), budget)
        if conflict and meets_givens(here, givens, values | _written(here), quantities, budget):
            return Counterexample("dual", {}, values, quantities, conflict=tuple(conflict))
    return None
