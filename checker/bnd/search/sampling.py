"""What sampling and expansions suggest about a goal. Repairs and hints start from it. It decides nothing."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.analysis.scalars import TermWriter
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.context import Assumed
from bnd.kernel.forms import Forms
from bnd.kernel.quantifiers import CONSTANT, approach
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, substitute, variable
from bnd.kernel.theories.landau import INFINITY
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import start
from bnd.search.refutation.approaches import Approaches
from bnd.search.refutation.climbing import Climber
from bnd.search.refutation.edges import order_along, outward_scale
from bnd.search.refutation.extremes import in_order, inlined
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values, points_near, with_indices
from bnd.search.refutation.terrain import Balls, Terrain

_POINTS, _CURVES = 400, 120  # that are drawn: either takes some tens of milliseconds
_PARAMETER_VALUES = 2  # simple ones, beside one that is generic
_SHOWN = {ALONG: variable("t", "large")}
_ENOUGH = 3  # places that meet the givens: fewer suggest nothing


class Evidence(NamedTuple):
    """Of the `tried` "points" or "curves" that met the givens, the goal seemed to fail at `failure`."""

    places: str
    tried: int
    failure: Values | None = None

    @property
    def seems_true(self) -> bool | None:
        return False if self.failure is not None else self.tried >= _ENOUGH or None


def evidence(statement: Statement, position: int, budget: Budget) -> Evidence:
    goal = statement.goals[position]
    if statement.general and members(*sides(goal.claim)):
        return Evidence("points", 0)  # a few members of a sequence say little of the rest
    if goal.claim.op != "<~" and not any(map(approach, goal.within)) and CONSTANT not in goal.claim.free:
        climber = Climber(Terrain(statement, position, {}), budget)
        failure = next(climber.failures(_POINTS), None)
        return Evidence("points", climber.count, failure)
    context = start(
        replace(statement, assumptions=(*statement.assumptions, *goal.when)), Forms(), budget
    ).context
    places = [
        next(with_indices(goal, values))
        for sample in list(generic_samples(context))[:1]
        for values in points_near(statement, context, sample, _PARAMETER_VALUES)
    ]
    count = 0
    for values in places:
        search = Approaches(Terrain(statement, position, values), {}, budget, is_brisk=True)
        failure = next(search.failures(_CURVES // len(places)), None)
        count += search.count
        if failure is not None:
            return Evidence(
                "curves", count, {n: substitute(v, _SHOWN) for n, v in (values | failure).items()}
            )
    return Evidence("curves", count)


def highest(
    statement: Statement, position: int, term: Term, budget: Budget, failing: bool = False
) -> float | None:
    """The largest value that is found within the givens, or only where the goal is `failing`."""
    terrain = Terrain(statement, position, {})
    climber, term = Climber(terrain, budget), terrain.at(term)

    def height(known: Balls) -> float | None:
        value = terrain.value(term, known)
        counts = value.is_finite() and value.rad() < 1 + abs(value.mid())
        return (
            float(value) if counts and (not failing or climber.holds(terrain.claim, known) is False) else None
        )

    return climber.summit(height, _POINTS)


def _on_the_curve(statement: Statement, example: Counterexample, term: Term) -> tuple[Term, Values]:
    """With the scales, all in `ALONG`, and none rounded."""
    chosen = {choice.scale: choice.value for choice in statement.choices if choice.value}
    scales = {
        scale: value.args[0] if value.op == "ceil" else value for scale, value in example.scales.items()
    }
    values = inlined(
        in_order({example.along or ALONG: ALONG} | example.params | scales | chosen | example.quantities)
    )
    values.pop(ALONG, None)
    return substitute(term, values), {scale: values[scale] for scale in scales}


def order_on(statement: Statement, example: Counterexample, term: Term) -> Term | None:
    """Along a counterexample on which one scale moves, and as a formula in that scale."""
    formula, scales = _on_the_curve(statement, example, term)
    scale, end = outward_scale(scales)
    return None if scale is ALONG else order_along(formula, scale, end)


def limit_on(statement: Statement, example: Counterexample, term: Term) -> Term | None:
    context = Assumed(()).context
    with giving_way():
        limits = Limits(context.signs)
        germ = limits.of_term(_on_the_curve(statement, example, term)[0], {ALONG: limits.variable})
        if (limit := limits.limit(germ)) is None:
            return INFINITY * (ONE if limits.sign(germ) == POSITIVE else -ONE)
        return TermWriter(context).term(limit) if limit else ZERO
    return None
