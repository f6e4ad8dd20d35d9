"""From a proof that got stuck to a counterexample that a person can use."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import islice

from bnd.kernel.forms import Forms
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import CONSTANT, approach
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Goal, Statement
from bnd.kernel.terms import ONE, variables
from bnd.search.budget import Budget, Care, giving_way
from bnd.search.integrals.wanted import has_an_integral
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import certified, start
from bnd.search.refutation.algebraic import at_a_root
from bnd.search.refutation.dominant_term import described
from bnd.search.refutation.drifting import refute_dependence
from bnd.search.refutation.edges import along_a_curve, at_a_point
from bnd.search.refutation.instances import (
    Values,
    constant_demands,
    instance,
    is_true,
    located,
    points_near,
    with_indices,
)
from bnd.search.refutation.points import GLANCE, point_against
from bnd.search.refutation.terrain import MANY_NAMES
from bnd.search.refutation.witnesses import CurveSearch

# The counts below keep a search that finds nothing to about a second.
_LONG_SEARCHES = 3  # values of the parameters that get a full search
_SIMPLE_VALUES = {True: 40, False: 12}  # of the parameters, for an exact goal and for a "<~"
_POINTS, _FEW_POINTS = 150, 25
_STEPS = {Care.GLANCE: 14, Care.LOOK: 120, Care.THOROUGH: 800}  # of sampling


def refute(position: int, stuck: Stuck, budget: Budget, care: Care = Care.THOROUGH) -> Counterexample | None:
    goal = stuck.context.statement.goals[position]
    is_exact = goal.claim.op != "<~"
    if care == Care.GLANCE and has_an_integral(stuck.context):
        from bnd.search.refutation.infinite import by_divergence

        if infinite := by_divergence(stuck.context.statement, position, budget):
            return infinite
    sampled = partial(by_sampling, stuck.context.statement, position, stuck, budget, care)
    worst = partial(_at_the_worst, position, stuck, budget, care == Care.THOROUGH)
    if care == Care.LOOK and not is_exact and len(variables(*stuck.context.statement.terms())) > MANY_NAMES:
        return None  # the simplex's model leads to a curve sooner than any draw
    if care == Care.LOOK or (is_exact and any(map(approach, goal.within))):
        return sampled()
    if care == Care.GLANCE and goal.claim.depends is not None:
        return worst() or refute_dependence(position, stuck.context, stuck.sample, budget, thorough=False)
    if care == Care.GLANCE:
        return worst() or (sampled() if is_exact else None)
    return (sampled() or worst()) if is_exact else (worst() or sampled())


def by_sampling(
    statement: Statement, position: int, stuck: Stuck, budget: Budget, care: Care
) -> Counterexample | None:
    """Here the quantities are as free as the scales, and both may run to any edge of their range."""
    goal = statement.goals[position]
    steps, thorough = _STEPS[care], care == Care.THOROUGH
    samples = list(
        points_near(stuck.context.statement, stuck.context, stuck.sample, _LONG_SEARCHES if thorough else 1)
    )
    if not samples and thorough:
        sample = dict.fromkeys(statement.parameters, ONE) | stuck.sample.as_terms()
        return at_a_root(statement, position, sample, budget, steps)
    is_pointwise = not (statement.constants or any(map(approach, goal.within)))
    may_vanish = shape_sign(goal.claim.right) != POSITIVE
    for sample in samples[:1] if is_pointwise and (goal.claim.op != "<~" or may_vanish) else ():
        with giving_way():
            if found := at_a_point(statement, position, sample, budget, steps):
                return found
    if is_pointwise and goal.claim.op != "<~" and CONSTANT not in goal.claim.free:
        return None
    places = [values for params in samples for values in islice(with_indices(goal, params), _LONG_SEARCHES)]
    for values in places:
        with giving_way():
            if found := along_a_curve(statement, position, values, budget, steps // len(places)):
                return found
    return None


def _at_the_worst(position: int, stuck: Stuck, budget: Budget, thorough: bool) -> Counterexample | None:
    """With each quantity at its bound: at simple parameter values in the case where the proof got stuck, and
    then at its own sample.
    """
    statement = stuck.context.statement
    goal = statement.goals[position]
    is_exact = goal.claim.op != "<~"
    is_limit = any(map(approach, goal.within))
    may_vanish = shape_sign(goal.claim.right) != POSITIVE and not is_limit  # then one point can refute a "<~"
    samples, searched = _samples(stuck, is_exact, thorough), 0
    for params in samples:
        is_last = params is samples[-1]
        with giving_way():
            if not all(is_true(claim, params) for claim in goal.when):
                continue
            if not is_exact and searched >= _LONG_SEARCHES and not is_last:
                continue
            # With so few samples, the test would cost more than it saves.
            if not is_exact and len(samples) > 2 and _holds(instance(statement, params), position, budget):
                continue
            searched += 1
            count = GLANCE if not thorough else _POINTS if searched <= _LONG_SEARCHES else _FEW_POINTS
            for values in with_indices(goal, params):
                if not is_exact:
                    search = CurveSearch(statement, position, values, budget, thorough)
                    if curve := search.find(hint=stuck.model if is_last else None):
                        return located(described(statement, position, values, curve))
                if is_exact or (may_vanish and thorough):
                    few = count if is_exact else _FEW_POINTS
                    if found := point_against(statement, position, values, budget, few):
                        return found
    return None


def refute_each_choice(statement: Statement, budget: Budget, care: Care) -> Counterexample | None:
    """A goal that fails whatever values the chosen parameters get."""
    if not all(choice.value for choice in statement.choices):
        return None
    demands = constant_demands(statement)
    general = replace(statement, assumptions=(*statement.assumptions, *demands), constants=())
    context = start(general, Forms(), budget).context
    for sample in islice(generic_samples(context), 1):
        for position in (n for n, goal in enumerate(statement.goals) if goal.claim not in demands):
            if found := by_sampling(statement, position, Stuck(context, sample, {}), budget, care):
                return replace(found, conflict=(position,))
    return None


def _samples(stuck: Stuck, is_exact: bool, thorough: bool) -> list[Values]:
    statement, context, count = stuck.context.statement, stuck.context, _SIMPLE_VALUES[is_exact]
    samples = list(points_near(statement, context, stuck.sample, count if thorough else 1))
    for other in islice(generic_samples(context, 3 * count // 2), count if is_exact and thorough else 0):
        samples += points_near(statement, context, other, 0)
    return samples


def _holds(here: Statement, position: int, budget: Budget) -> bool:
    """Spares the search for a curve at parameter values where the goal is true."""
    kept = tuple(
        g for g in here.goals[:position] if ONE in (g.claim.left, g.claim.right) and g.claim.op == "<~"
    )
    givens = tuple(replace(given, after=0) for given in here.hypotheses if given.after <= position)
    goal = Goal(replace(here.goals[position].claim, depends=None))
    return (
        certified(replace(here, hypotheses=givens, goals=(*kept, goal)), budget, len(kept), quick=True)
        is not None
    )
