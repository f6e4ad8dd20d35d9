"""Clamping never helps: the goals must also follow with each choice as it was written."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bnd.kernel.context import Assumed
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, Term, ln, substitute, variable
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, GoalOutcome, Outcome


def without_clamping(
    statement: Statement, outcome: Outcome, decide: Callable[[Statement], Outcome]
) -> Outcome:
    """What is left of a proof of the statement once its choices may leave their ranges."""
    if outcome.is_in_range and all(choice.value for choice in statement.choices):
        return outcome
    freed = may_leave_their_ranges(statement, Assumed(statement.assumptions))
    if not freed:
        return outcome
    second = decide(statement.substituted(freed))
    if second.verdict == PROVED or (
        second.verdict == UNKNOWN and decide(_in_range(statement, freed)).verdict == PROVED
    ):
        return outcome
    back = {free: scale for scale, free in freed.items()}
    goals = tuple(
        first if other.verdict == PROVED else _as_written(other, back)
        for first, other in zip(outcome.goals, second.goals, strict=True)
    )
    return Outcome(second.verdict, goals)


def may_leave_their_ranges(statement: Statement, assumed: Assumed) -> dict[Term, Term]:
    """A scale of any size for each choice that is not plainly in its range.

    A large integer needs none: its value is proved to be positive, so it is rounded up to at least 1.
    """
    freed: dict[Term, Term] = {}
    for choice in statement.choices:
        if choice.value and choice.scale.op != "positive" and not choice.scale.integer:
            outside = POSITIVE if choice.scale.op == "small" else NEGATIVE
            if assumed.sign(ln(substitute(choice.value, freed))) & outside:
                freed[choice.scale] = variable(choice.scale.name, "positive")
    return freed


def _in_range(statement: Statement, freed: dict[Term, Term]) -> Statement:
    """That clamping changes none of these choices."""
    pairs = [(c.scale, c.value) for c in statement.choices if c.value and c.scale in freed]
    goals = [Goal(Claim(v, "<=", ONE) if scale.op == "small" else Claim(ONE, "<=", v)) for scale, v in pairs]
    conditions = tuple(h for h in statement.hypotheses if not h.claim.has_unknown and not h.after)
    written = tuple(choice for choice in statement.choices if choice.value)
    return Statement(statement.assumptions, conditions, written, tuple(goals))


def _as_written(goal: GoalOutcome, back: dict[Term, Term]) -> GoalOutcome:
    if not goal.counterexample:
        return replace(
            goal,
            reason=f"it holds once the choices are clamped to their ranges, but as written {goal.reason}",
        )
    return GoalOutcome(
        REFUTED, replace(goal.counterexample.substituted(back), unclamped=tuple(back.values()))
    )
