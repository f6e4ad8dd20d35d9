"""The rules that bring the lines of the statement into a proof, with their constants written out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bnd.kernel.quantifiers import (
    CONSTANT,
    CONSTANT_TIER,
    GOAL_TIER,
    PLACEHOLDERS,
    SMALL,
    THRESHOLD,
    TINY,
    TOLERANCE,
    hidden,
    tier,
)
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.rules import UPPER, Clause, at_most, bounded, require, rule
from bnd.kernel.statement import Claim, Goal, clamped, range_claim
from bnd.kernel.terms import ZERO, Term, exp, make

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
def hypothesis(context: Context, position: int, level: int, tolerance: Term | None = None) -> Clause:
    """A proviso fails, with the bound of this tier, or the claim holds with a constant that depends on it."""
    given = context.statement.hypotheses[position]
    _goal(context)
    require(all(goal in context.proved for goal in range(given.after)), "a lemma's premises are not proved")
    require(level < GOAL_TIER, "the goal's tier is its own")
    for claim in given.when:
        context.need(claim)
    return _granted(context, given.claim, given.provided, "given", position, level, tolerance)


def _granted(
    context: Context,
    claim: Claim,
    provisos: Sequence[Claim],
    line: str,
    position: int,
    level: int,
    tolerance: Term | None,
) -> Clause:
    """The tier of this level bounds the provisos, and sets the tolerance unless a limit variable does."""
    constant, failures = hidden(line, position, level), []
    if provisos or tolerance or not PLACEHOLDERS.isdisjoint(claim.free):
        has_constant = any(CONSTANT in own.free for own in (claim, *provisos))
        require(claim.op != "<~" or not has_constant, "the line has two constants")
        values = {
            CONSTANT: exp(constant),
            TOLERANCE: tolerance or exp(-tier(level)),
            THRESHOLD: exp(_threshold(context, hidden(f"{line}'s threshold", position, level), tolerance)),
        }
        failures = [_stated(context, own.substituted(values), tier(level)).negated() for own in provisos]
        claim = claim.substituted(values)
    if claim.op == "<~":
        context.signs.check(claim.right)
        is_signed = not context.signs.has(claim.right, NONNEGATIVE)
        if is_signed and context.signs.sign(claim.right) in (NEGATIVE, NONPOSITIVE):
            # A smaller constant weakens it.
            return (*failures, at_most(-claim.right, exp(constant) * -claim.left))
    return (*failures, _stated(context, claim, constant))


def _threshold(context: Context, threshold: Term, tolerance: Term | None) -> Term:
    """There is one for each tolerance that is small enough."""
    if not tolerance:
        return threshold
    small = SMALL if SMALL in context.region.limits else TINY
    require(all(n.op in ("param", "tiny") for n in tolerance.free) and not tolerance.varies, "no tolerance")
    context.need_sign(tolerance, POSITIVE)
    if tolerance.op != "min" or small not in tolerance.args:
        context.need_sign(small - tolerance, NONNEGATIVE)
    first, last = threshold.indices
    return make("hidden", (), threshold.name, indices=(first, tolerance, last))


@rule("an earlier goal")
def proved(context: Context, position: int, level: int = 0, tolerance: Term | None = None) -> Clause:
    require(position in context.proved and level < GOAL_TIER, "that goal is not proved")
    goal = context.statement.goals[position]
    for claim in goal.when:
        context.need(claim)
    ranges = [
        claim for claim in goal.within if claim not in _goal(context).within or claim.free & PLACEHOLDERS
    ]
    return _granted(context, goal.claim, ranges, "goal", position, level, tolerance)


def asked(context: Context, claim: Claim) -> Claim:
    """A part of the goal, with values for its placeholders."""
    if PLACEHOLDERS.isdisjoint(claim.free):
        return claim
    tolerance = context.tolerance or exp(-hidden("tolerance", 0, CONSTANT_TIER))
    return claim.substituted(
        {CONSTANT: exp(tier(CONSTANT_TIER)), TOLERANCE: tolerance, THRESHOLD: exp(tier(GOAL_TIER))}
    )


@rule("the denial of the goal")
def denial(context: Context) -> Clause:
    return (_stated(context, asked(context, _goal(context).claim), tier(GOAL_TIER)).negated(),)


@rule("the case of the goal")
def goal_case(context: Context, position: int) -> Clause:
    return (_goal(context).when[position],)


@rule("the range of the goal")
def goal_range(context: Context, position: int) -> Clause:
    return (asked(context, _goal(context).within[position]),)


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
