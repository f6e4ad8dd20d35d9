"""Readers differ on whether a log is ln or at least 1. Where that matters, a verdict has to hold for both."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from bnd.analysis.exchanging import exchanged
from bnd.analysis.floors import lasting_floors, unfloored
from bnd.kernel.binders import has_range
from bnd.kernel.context import Assumed
from bnd.kernel.monotonicity import shape_sign, trend
from bnd.kernel.region import NEGATIVE, POSITIVE, flipped
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, SCALES, Term, ln, number, substitute, subterms, variable, variables
from bnd.notation import text
from bnd.notation.logs import GROWS, growth
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, Counterexample, GoalOutcome, Outcome

_THREE = number(3)
_ANY_LOG = variable("any log", "positive")
_Line = TypeVar("_Line", Hypothesis, Goal)
Decide = Callable[[Statement], Outcome]


def in_both_readings(statement: Statement, outcome: Outcome, decide: Decide) -> Outcome:
    """What is left of the verdicts once the logs that are in doubt are ln."""
    if outcome.verdict == UNKNOWN or not any(
        part.op in ("log", "ln") for part in subterms(*_terms(statement))
    ):
        return outcome
    if outcome.verdict == REFUTED:
        outcome = _from_three_on(statement, outcome, decide)
    lists = [frozenset(goal.claim.depends) for goal in statement.goals if goal.claim.depends is not None]
    floors = lasting_floors(_terms(statement), frozenset.intersection(*lists) if lists else None)
    if outcome.verdict == REFUTED:
        floors += _read_both_ways(statement, outcome)
    if (
        not floors
        or outcome.verdict == UNKNOWN
        or (outcome.verdict == PROVED and _only_harm(statement, floors))
    ):
        return outcome
    second = decide(_without(statement, floors))
    free = [floor.args[0] for floor in floors if floor.op == "log" and floor.args[0].op in SCALES]
    edit = f"`assume {text(free[0])} >= 3` settles that" if free else "keep its argument at 3 or more"
    doubt = GoalOutcome(UNKNOWN, reason=f"it may turn on whether a log is ln or at least 1; {edit}")
    goals = [
        doubt if first.verdict == outcome.verdict and _differ(first, other) else first
        for first, other in zip(outcome.goals, second.goals, strict=True)
    ]
    return _with_goals(outcome, goals) if doubt in goals else outcome


def _differ(first: GoalOutcome, without_floors: GoalOutcome) -> bool:
    """A proof has to carry over, and a counterexample must not meet a proof."""
    return (first.verdict == PROVED) != (without_floors.verdict == PROVED)


def _with_goals(outcome: Outcome, goals: list[GoalOutcome]) -> Outcome:
    return Outcome(REFUTED if any(goal.verdict == REFUTED for goal in goals) else UNKNOWN, tuple(goals))


def _terms(statement: Statement) -> list[Term]:
    lines: list[Hypothesis | Goal] = [*statement.hypotheses, *statement.general, *statement.goals]
    return sides(*[line.claim for line in lines])


def _read_both_ways(statement: Statement, outcome: Outcome) -> list[Term]:
    """The floors that may act in a witness, of the logs that an exact line has too."""
    parts = set(subterms(*_terms(statement)))
    witnesses = [goal.counterexample for goal in outcome.goals if goal.counterexample]
    return [
        log
        for log in subterms(*_terms(statement))
        if log.op == "log" and ln(log.args[0]) in parts
        if any(name.op == "index" for name in log.free) or any(_is_low(log.args[0], own) for own in witnesses)
    ]


def _only_harm(statement: Statement, floors: list[Term]) -> bool:
    """Whether smaller logs make each given stronger, and each goal weaker."""

    def rise(claim: Claim, floor: Term) -> int:
        left, right = (trend(exchanged(side, {floor: _ANY_LOG}), _ANY_LOG) for side in sides(claim))
        return flipped(left) | right

    givens = [given.claim for given in (*statement.hypotheses, *statement.general)]
    return not any(
        any(rise(claim, floor) & NEGATIVE for claim in givens)
        or any(rise(goal.claim, floor) & POSITIVE for goal in statement.goals)
        for floor in floors
    )


def _without(statement: Statement, floors: list[Term]) -> Statement:
    """For the scales under these logs, or beside them, from 3 on."""
    values: dict[Term, Term] = {}
    for floor in sorted(floors, key=lambda floor: floor.size):
        values[floor] = exchanged(unfloored(floor), values)

    def plain(line: _Line) -> _Line:
        left, right = (exchanged(side, values) for side in sides(line.claim))
        return replace(line, claim=replace(line.claim, left=left, right=right))

    holders = [part for part in subterms(*_terms(statement)) if part in values or has_range(part)]
    chosen = {choice.scale for choice in statement.choices}
    scales = [name for name in variables(*holders) if name.op in ("large", "small") and name not in chosen]
    far = [Hypothesis(Claim(_THREE, "<=", own if own.op == "large" else ONE / own)) for own in scales]
    return replace(
        statement,
        hypotheses=(*map(plain, statement.hypotheses), *far),
        general=tuple(map(plain, statement.general)),
        goals=tuple(map(plain, statement.goals)),
    )


def _from_three_on(statement: Statement, outcome: Outcome, decide: Decide) -> Outcome:
    """What is left of a refutation once the arguments of the logs that a rate magnifies are at least 3."""
    disputed = _disputed(statement)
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
    pairs = zip(outcome.goals, second.goals, strict=True)
    return _with_goals(
        outcome,
        [
            own if own.verdict != REFUTED else other if other.verdict == REFUTED else doubt
            for own, other in pairs
        ],
    )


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
