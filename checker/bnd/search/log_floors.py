"""Where a rate magnifies a log, readers differ on whether it is ln or at least 1. From 3 on, both agree."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bnd.kernel.context import Assumed
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import SCALES, Term, number, substitute, subterms
from bnd.notation import text
from bnd.notation.logs import GROWS, growth
from bnd.search.outcome import REFUTED, UNKNOWN, Counterexample, GoalOutcome, Outcome

_THREE = number(3)


def in_both_readings(
    statement: Statement, outcome: Outcome, decide: Callable[[Statement], Outcome]
) -> Outcome:
    """What is left of a refutation once the arguments of such logs are at least 3."""
    disputed = _disputed(statement) if outcome.verdict == REFUTED else []
    witnesses = [goal.counterexample for goal in outcome.goals if goal.counterexample]
    low = [argument for argument in disputed if any(_is_low(argument, own) for own in witnesses)]
    if not low:
        return outcome
    conditions = [Hypothesis(Claim(_THREE, "<=", argument)) for argument in disputed]
    second = decide(replace(statement, hypotheses=(*statement.hypotheses, *conditions)))
    edit = ", ".join(f"{text(argument)} >= 3" for argument in low)
    doubt = GoalOutcome(
        UNKNOWN,
        reason="a counterexample was found only where it matters whether a log is ln or at least 1; "
        f"`assume {edit}` rules that out",
    )
    goals = tuple(
        first if first.verdict != REFUTED else other if other.verdict == REFUTED else doubt
        for first, other in zip(outcome.goals, second.goals, strict=True)
    )
    verdict = REFUTED if any(goal.verdict == REFUTED for goal in goals) else UNKNOWN
    return replace(outcome, verdict=verdict, goals=goals)


def _disputed(statement: Statement) -> list[Term]:
    """Each X that grows, and stands in a rate or a choice as in exp(n*ln(X)), ln(X)^n or log(X^n)."""
    lines: list[Hypothesis | Goal] = [*statement.hypotheses, *statement.general, *statement.goals]
    rates = [line.claim for line in lines if line.claim.op == "<~"]
    values = [choice.value for choice in statement.choices if choice.value and rates]
    parts = list(subterms(*sides(*rates), *values))
    inner = [own for part in parts if _may_magnify(part) for own in (*part.args, *part.indices)]
    arguments = [log.args[0] for log in subterms(*inner) if log.op == "ln"]
    powers = [log.args[0] for log in parts if log.op in ("log", "ln") and log.args[0].op == "pow"]
    is_listed = any(claim.depends is not None for claim in rates)
    arguments += [base for base, own in (p.args for p in powers) if own.varies or (is_listed and own.free)]
    chosen = {choice.scale for choice in statement.choices}
    return [
        own
        for own in dict.fromkeys(arguments)
        if all((name.op in SCALES or name.plain) and name not in chosen for name in own.free)
        and growth(own, lambda factor: shape_sign(factor) == POSITIVE) == GROWS
    ]


def _may_magnify(part: Term) -> bool:
    return bool(part.args[1].free) if part.op == "pow" else part.op not in ("add", "mul", "abs", "ln", "log")


def _is_low(argument: Term, found: Counterexample) -> bool:
    return Assumed(()).holds(Claim(substitute(argument, found.params | found.scales), "<", _THREE))
