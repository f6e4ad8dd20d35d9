"""The rules that bring the lines of the statement into a proof, with their constants written out."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.quantifiers import GOAL_TIER, hidden, tier
from bnd.kernel.region import NONNEGATIVE, POSITIVE
from bnd.kernel.rules import UPPER, Clause, at_most, bounded, require, rule
from bnd.kernel.statement import Claim, Goal, clamped, range_claim
from bnd.kernel.terms import ZERO, Term, exp

if TYPE_CHECKING:
    from bnd.kernel.context import Context


def _stated(context: Context, claim: Claim, constant: Term) -> Claim:
    """A larger constant must weaken a "<~", so its right side cannot be negative."""
    if claim.op != "<~":
        return claim
    context.need_sign(claim.right, NONNEGATIVE)
    return at_most(claim.left, exp(constant) * claim.right)


def _goal(context: Context) -> Goal:
    require(context.goal, "this is outside a goal")
    assert context.goal
    return context.goal


@rule("the assumptions")
def assumption(context: Context, position: int) -> Clause:
    return (_stated(context, context.statement.assumptions[position], ZERO),)


@rule("a hypothesis")
def hypothesis(context: Context, position: int, level: int) -> Clause:
    """A proviso fails, with the bound of this tier, or the claim holds with a constant that depends on it."""
    given = context.statement.hypotheses[position]
    _goal(context)
    require(all(goal in context.proved for goal in range(given.after)), "a lemma's premises are not proved")
    require(level < GOAL_TIER, "the goal's tier is its own")
    for claim in given.when:
        context.need(claim)
    failures = [_stated(context, proviso, tier(level)).negated() for proviso in given.provided]
    return (*failures, _stated(context, given.claim, hidden("given", position, level)))


@rule("an earlier goal")
def proved(context: Context, position: int) -> Clause:
    require(position in context.proved, "that goal is not proved")
    goal = context.statement.goals[position]
    for claim in goal.when:
        context.need(claim)
    outside = [claim.negated() for claim in goal.within if claim not in _goal(context).within]
    return (*outside, _stated(context, goal.claim, hidden("goal", position)))


@rule("the denial of the goal")
def denial(context: Context) -> Clause:
    return (_stated(context, _goal(context).claim, tier(GOAL_TIER)).negated(),)


@rule("the range of the index")
def goal_range(context: Context, position: int) -> Clause:
    return (_goal(context).within[position],)


@rule("the choice")
def chosen(context: Context, scale: Term, side: str) -> Clause:
    value = clamped(scale, context.values[scale])
    context.need_sign(value, POSITIVE)
    return (bounded(scale, side, value),)


@rule("the choice")
def unclamped(context: Context, scale: Term, position: int, side: str) -> Clause:
    """For a choice that is in range, clamping and rounding cost a constant on one side, and no more."""
    value = context.values[scale]
    require(scale.op == "large" or (scale.op == "small" and not scale.integer), "not a scale that is clamped")
    in_its_range = context.statement.goals[position] == Goal(range_claim(scale, value))
    require(position in context.proved and in_its_range, "the choice is not proved to be in range")
    context.need_sign(value, POSITIVE)
    claim = bounded(scale, side, value)
    is_costly = (side == UPPER) == (scale.op == "large")
    return (at_most(claim.left, exp(hidden("goal", position)) * claim.right) if is_costly else claim,)
