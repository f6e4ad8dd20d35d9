"""A log's floor at ln 2 stands for X >= 2. No reader means that value, so no witness may rest on it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bnd.kernel.context import Assumed
from bnd.kernel.statement import Claim, Hypothesis, Statement
from bnd.kernel.terms import TWO, Term, ln, substitute, subterms
from bnd.notation import text
from bnd.search.outcome import REFUTED, UNKNOWN, Counterexample, GoalOutcome, Outcome


def refuted_from_two_on(
    statement: Statement, outcome: Outcome, decide: Callable[[Statement], Outcome]
) -> Outcome:
    """What is left of a refutation once the arguments of such logs are at least 2."""
    floored = _floored(statement) if outcome.verdict == REFUTED else []
    witnesses = [goal.counterexample for goal in outcome.goals if goal.counterexample]
    low = [argument for argument in floored if any(_is_below_two(argument, own) for own in witnesses)]
    if not low:
        return outcome
    conditions = [Hypothesis(Claim(TWO, "<=", argument)) for argument in floored]
    second = decide(replace(statement, hypotheses=(*statement.hypotheses, *conditions)))
    edit = ", ".join(f"{text(argument)} >= 2" for argument in low)
    doubt = GoalOutcome(
        UNKNOWN,
        reason=f"the only counterexample found takes a log below 2; to rule that out, add `assume {edit}`",
    )
    goals = tuple(
        first if first.verdict != REFUTED else other if other.verdict == REFUTED else doubt
        for first, other in zip(outcome.goals, second.goals, strict=True)
    )
    verdict = REFUTED if any(goal.verdict == REFUTED for goal in goals) else UNKNOWN
    return replace(outcome, verdict=verdict, goals=goals)


def _floored(statement: Statement) -> list[Term]:
    maxima = [part for part in subterms(*statement.terms()) if part.op == "max" and ln(TWO) in part.args]
    logs = [log.args[0] for part in maxima for log in part.args if log.op == "ln" and log.varies]
    chosen = {choice.scale for choice in statement.choices}
    free = (
        own for own in logs if all(n.op not in ("index", "quantity") and n not in chosen for n in own.free)
    )
    return list(dict.fromkeys(free))


def _is_below_two(argument: Term, found: Counterexample) -> bool:
    return Assumed(()).holds(Claim(substitute(argument, found.params | found.scales), "<", TWO))
