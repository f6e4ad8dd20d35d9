"""From a proof that got stuck to a counterexample that a person can use."""

from __future__ import annotations

from dataclasses import replace
from itertools import islice

from bnd.kernel.statement import Goal, Statement
from bnd.kernel.terms import ONE
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import certified
from bnd.search.refutation.growth import evaluated
from bnd.search.refutation.guilt import described
from bnd.search.refutation.instances import Values, instance, is_true, points_near
from bnd.search.refutation.points import GLANCE, confirmed, point_against
from bnd.search.refutation.witnesses import CurveSearch

_LONG_SEARCHES = 3


def refute(position: int, stuck: Stuck, budget: Budget, thorough: bool = True) -> Counterexample | None:
    """Tries simple parameter values in the case where the proof got stuck, and then its own sample."""
    statement = stuck.context.statement
    goal = statement.goals[position]
    points = _points(stuck, goal.claim.op != "<~", thorough)
    searched = 0
    for values in points:
        is_last, found = values is points[-1], None
        with giving_way():
            if not all(is_true(claim, values) for claim in goal.when):
                continue
            here = instance(statement, values)
            if goal.claim.op != "<~":
                searched += 1
                found = _at_a_point(
                    here,
                    position,
                    budget,
                    GLANCE if not thorough else 150 if searched <= _LONG_SEARCHES else 25,
                )
            elif (searched < _LONG_SEARCHES or is_last) and not (
                len(points) > 2 and _holds(here, position, budget)
            ):
                searched += 1
                witness = CurveSearch(here, position, budget, thorough).find(
                    hint=stuck.model if is_last else None
                )
                found = described(statement, position, values, witness) if witness else None
        if found:
            return replace(found, params=values)
    return None


def _points(stuck: Stuck, exact: bool, thorough: bool) -> list[Values]:
    statement, context = stuck.context.statement, stuck.context
    points = list(points_near(statement, context, stuck.sample, 1 if not thorough else 40 if exact else 12))
    for other in islice(generic_samples(context, 60), 40 if exact and thorough else 0):
        points += points_near(statement, context, other, 0)
    return points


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


def _at_a_point(here: Statement, position: int, budget: Budget, count: int) -> Counterexample | None:
    claim = here.goals[position].claim
    if claim.left.plain and claim.right.plain:
        denial = claim.negated()
        # sympy would add up a sum of any length.
        evaluable = evaluated(claim.right - claim.left, {}, rough=False).is_finite()
        return Counterexample("point", {}, {}, {}) if evaluable and confirmed(denial) else None
    return point_against(here, position, budget, count)
