"""Decides a statement: a proof for the kernel to check, a confirmed counterexample, or what stood in the way."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import fields, replace
from itertools import chain, count, islice, permutations
from typing import Any

from bnd.kernel.certificate import Certificate, Goals
from bnd.kernel.check import Ledger, Theorem, check, with_degrees
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms, is_plain
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import Term, maximum, substitute, variable, variables
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.domain import SECONDS
from bnd.search.elimination import monomial
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, Counterexample, GoalOutcome, Outcome
from bnd.search.prover import Stuck
from bnd.search.proving import Attempts, certified, start
from bnd.search.samples import Point, generic_samples, parameters, value_at

_STACK_FRAMES = 20_000  # a proof nests once for each clause that it splits on


def follows(claim: Claim, assumptions: Sequence[Claim], conditions: Sequence[Claim] = ()) -> bool:
    statement = Statement(tuple(assumptions), tuple(map(Hypothesis, conditions)), (), (Goal(claim),))
    try:
        return certified(statement, Budget(SECONDS)) is not None
    except Undecided:
        return False


def decide(
    statement: Statement, *, inputs: Sequence[Term] = (), minimize: Term | None = None, seconds: float = 10
) -> Outcome:
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_FRAMES))
    try:
        if any(choice.value is None for choice in statement.choices):
            outcome = _with_open_choices(statement, seconds)
        else:
            outcome = _with_degrees_picked(statement, seconds)
    except (Undecided, Rejected) as fault:
        outcome = _all_unknown(statement, str(fault))
    outcome = replace(outcome, goals=tuple(_with_t(statement, goal) for goal in outcome.goals))
    if minimize is None:
        return outcome
    from bnd.search.optimum import best_rates

    try:
        regimes = best_rates(statement, minimize, inputs, Budget(seconds))
    except (Undecided, Rejected) as fault:
        return replace(
            outcome,
            verdict=REFUTED if outcome.verdict == REFUTED else UNKNOWN,
            reason=f"no best rate was found: {fault}",
        )
    if outcome.verdict == PROVED and not all(regime.certified for regime in regimes):
        outcome = replace(outcome, verdict=UNKNOWN, reason="the best rate could not be certified")
    return replace(outcome, regimes=tuple(regimes))


def _with_t(statement: Statement, goal: GoalOutcome) -> GoalOutcome:
    """Gives the curve's variable a short name that the statement does not use."""
    found = goal.counterexample
    if found is None or found.along is None:
        return goal
    taken = {name.name for name in variables(*statement.terms())}
    name = next(name for name in chain("tuvw", map("t{}".format, count())) if name not in taken)
    values = {found.along: variable(name, "large")}
    changes: dict[str, Any] = {}
    for field in fields(found):
        value = getattr(found, field.name)
        if isinstance(value, Term):
            changes[field.name] = substitute(value, values)
        elif isinstance(value, dict):
            changes[field.name] = {key: substitute(term, values) for key, term in value.items()}
    return replace(goal, counterexample=replace(found, **changes))


def _all_unknown(statement: Statement, reason: str) -> Outcome:
    return Outcome(
        UNKNOWN, tuple(GoalOutcome(UNKNOWN, reason=reason) for _ in statement.goals), reason=reason
    )


def _with_degrees_picked(statement: Statement, seconds: float) -> Outcome:
    """A degree in a choice is taken large, the later ones larger; failing that, in other orders, or exact."""
    written = [choice.value for choice in statement.choices if choice.value]
    degrees = [name for name in variables(*written) if name.op == "degree"]
    first = _Run(statement, seconds, Certificate((), tuple(degrees))).outcome()
    if first.verdict != UNKNOWN or not degrees:
        return first
    from bnd.search.degrees import exact_degrees, no_degree_works

    for order in islice(permutations(degrees), 1, 6):
        other = _Run(statement, seconds, Certificate((), order)).outcome()
        if other.verdict == PROVED:
            return other
    for fixed in exact_degrees(statement, degrees, Budget(seconds)):
        other = _Run(statement, seconds, Certificate((), (), fixed), refuting=False).outcome()
        if other.verdict == PROVED:
            return other
    found = no_degree_works(statement, degrees, Budget(seconds))
    return _refuted_jointly(statement, found) if found else first


def _with_open_choices(statement: Statement, seconds: float) -> Outcome:
    from bnd.search.choosing import Chooser, NoChoice
    from bnd.search.duals import no_choice_works
    from bnd.search.merging import merged_pieces
    from bnd.search.refuting import refute
    from bnd.search.regions import explore
    from bnd.search.systems import DEGREE

    budget, forms = Budget(seconds * max(1, len(statement.goals))), Forms()
    walk, chooser = start(statement, forms, budget, (DEGREE,)), Chooser(budget)
    try:
        certificate = Certificate(walk.then(explore(walk.context, budget, chooser.solve)), (DEGREE,))
    except NoChoice as failure:
        if (position := failure.position) is not None:
            claim = statement.goals[position].claim
            if is_plain(claim.left - claim.right) and (
                point := refute(statement, position, failure.context, failure.sample, budget)
            ):
                return _refuted_jointly(statement, replace(point, conflict=(position,)))
        found = no_choice_works(statement, failure, budget)
        if found:
            return _refuted_jointly(statement, found)
        chooser = Chooser(budget, towers=True)
        try:
            certificate = Certificate(walk.then(explore(walk.context, budget, chooser.solve)), (DEGREE,))
        except NoChoice:
            return _all_unknown(statement, failure.reason)
    theorem = check(statement, certificate, forms)
    goals = [
        _proved(ledger, walk.context) if ledger.complete else GoalOutcome(UNKNOWN, reason=_WIDER)
        for ledger in theorem.ledgers
    ]
    return replace(_summed_up(goals, theorem, certificate), pieces=merged_pieces(statement, chooser.pieces))


def _refuted_jointly(statement: Statement, found: Counterexample) -> Outcome:
    rest = GoalOutcome(UNKNOWN, reason="it depends on a choice, and none meets the other goals")
    blamed = found.conflict[-1]
    return Outcome(
        REFUTED,
        tuple(GoalOutcome(REFUTED, found) if i == blamed else rest for i in range(len(statement.goals))),
    )


_WIDER = "the proof that was found has a constant that depends on further parameters"


def _summed_up(goals: list[GoalOutcome], theorem: Theorem, certificate: Certificate) -> Outcome:
    verdicts = {goal.verdict for goal in goals}
    verdict = REFUTED if REFUTED in verdicts else UNKNOWN if UNKNOWN in verdicts else PROVED
    trusted = any(ledger.solver_trusted and ledger.complete for ledger in theorem.ledgers)
    return Outcome(verdict, tuple(goals), trusted, certificate)


def _proved(ledger: Ledger, context: Context) -> GoalOutcome:
    depends = tuple(name for name in parameters(context) if name in ledger.depends)
    constant = _explicit_constant(ledger, context)
    return GoalOutcome(PROVED, depends=depends, constant=constant, used=tuple(sorted(ledger.hypotheses)))


def _explicit_constant(ledger: Ledger, context: Context) -> Term | None:
    """Where no constant was hidden, the goal's bound need only reach the highest of its floors."""
    givens = [context.statement.hypotheses[i].claim for i in ledger.hypotheses]
    if not givens or not ledger.floors or any(claim.op == "<~" for claim in givens):
        return None
    terms = list(dict.fromkeys(monomial(floor, context) for floor in ledger.floors))
    if not all(map(is_plain, terms)):
        return None
    numbers = sorted((term for term in terms if not term.free), key=lambda term: value_at(term, {}))
    return maximum(*numbers[-1:], *[term for term in terms if term.free])


class _Run:
    """One pass over the goals of a statement whose choices are all written."""

    def __init__(
        self, statement: Statement, seconds: float, degrees: Certificate, refuting: bool = True
    ) -> None:
        self._written, self._seconds, self._degrees, self._refuting = statement, seconds, degrees, refuting
        self._statement = with_degrees(statement, degrees.fixed)
        self._found: dict[int, Counterexample | None] = {}

    def outcome(self) -> Outcome:
        forms = Forms()
        walk = start(self._statement, forms, Budget(self._seconds), self._degrees.degrees)
        attempts = Attempts(walk.context.choosing(()))
        failures = [self._attempt(attempts, position) for position in range(len(self._statement.goals))]
        certificate = self._degrees._replace(proof=walk.then((Goals((), tuple(attempts.proofs)),)))
        theorem = check(self._written, certificate, forms)
        goals = [
            _proved(ledger, walk.context)
            if ledger.complete
            else failure or self._too_dependent(attempts, position)
            for position, (ledger, failure) in enumerate(zip(theorem.ledgers, failures, strict=True))
        ]
        return _summed_up(goals, theorem, certificate)

    def _attempt(self, attempts: Attempts, position: int) -> GoalOutcome | None:
        budget = Budget(self._seconds)
        tried: list[tuple[Point, bool]] = []

        def refuted(stuck: Stuck, thorough: bool = True) -> bool:
            from bnd.search.refuting import refute

            if (
                self._refuting
                and not self._found.get(position)
                and (stuck.sample.params, thorough) not in tried
            ):
                tried.append((stuck.sample.params, thorough))
                self._found[position] = refute(
                    self._statement, position, stuck.context, stuck.sample, budget, thorough, stuck.model
                )
            return bool(self._found.get(position))

        try:
            failure = attempts.next_goal(budget, refuted)
            if failure is None:
                return None
            if isinstance(failure, Stuck):
                refuted(failure)
            elif not isinstance(failure, OutOfTime):
                context, _ = attempts.entered(position)
                for sample in islice(generic_samples(context), 1):
                    refuted(Stuck(context, sample, {}))
        except (Undecided, Rejected) as fault:
            return GoalOutcome(UNKNOWN, reason=str(fault))
        if found := self._found.get(position):
            return GoalOutcome(REFUTED, found)
        return GoalOutcome(UNKNOWN, reason=_NEITHER if isinstance(failure, Stuck) else str(failure))

    def _too_dependent(self, attempts: Attempts, position: int) -> GoalOutcome:
        from bnd.search.refuting import refute_dependence

        context, goal = attempts.entered(position)
        if goal.claim.depends is None:
            return GoalOutcome(UNKNOWN, reason="it rests on a goal that is not proved")
        try:
            for sample in islice(generic_samples(context), int(self._refuting)):
                if found := refute_dependence(
                    self._statement, position, context, sample, Budget(self._seconds)
                ):
                    return GoalOutcome(REFUTED, found)
        except OutOfTime as fault:
            return GoalOutcome(UNKNOWN, reason=str(fault))
        return GoalOutcome(UNKNOWN, reason=_WIDER)


_NEITHER = "the known facts about its logs, exponentials, sums and roundings give no proof, and no counterexample was confirmed"
