"""Decides a statement: a proof that the kernel checked, a confirmed counterexample, or what stood
in the way.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from bnd import clock
from bnd.kernel.field import Rejected
from bnd.kernel.quantifiers import PLACEHOLDERS, approach
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import Term
from bnd.search.budget import Budget, Undecided
from bnd.search.continuous import is_about_time
from bnd.search.integrals.wanted import explicit_wholes
from bnd.search.log_floors import in_both_readings
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, BestRate, Outcome
from bnd.search.proofs.proving import certified
from bnd.search.solving.kinds import recurring
from bnd.search.sums.kinds import has_a_sum
from bnd.search.unclamped import without_clamping
from bnd.search.verdicts import about_the_lines, all_unknown
from bnd.search.written import decide_written, time_for

if TYPE_CHECKING:
    from bnd.search.integrals.surrogates import Surrogate

_STACK_FRAMES = 20_000  # a proof nests once for each clause that it splits on
_FOR_RATES = 0.9  # of the time that is left, so that the verdicts on the goals are not lost with it


def follows(claim: Claim, assumptions: Sequence[Claim], conditions: Sequence[Claim] = ()) -> bool:
    return is_proved(Statement(tuple(assumptions), tuple(map(Hypothesis, conditions)), (), (Goal(claim),)))


def is_proved(statement: Statement) -> bool:
    try:
        is_limit = any(approach(claim) for goal in statement.goals for claim in goal.within)
        is_special = is_limit or any(has_a_sum(goal.claim) for goal in statement.goals)
        return clock.bounded(lambda: certified(statement, Budget(), with_strategies=is_special)) is not None
    except Undecided:
        return False


def decide(
    statement: Statement,
    *,
    inputs: Sequence[Term] = (),
    minimize: Term | None = None,
    seconds: float = 10,
    refuting: bool = True,
) -> Outcome:
    """Each goal may take `seconds`. What only some statements need is imported when one does.

    Without `refuting`, no time goes to a counterexample for choices that are written.
    """
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _STACK_FRAMES))
    return clock.within(
        time_for(len(statement.goals) + bool(minimize), seconds),
        lambda: _outcome(statement, inputs, minimize, seconds, refuting),
        lambda: all_unknown(statement, f"it {clock.overrun(seconds)}"),
        seconds,
    )


def _outcome(
    statement: Statement, inputs: Sequence[Term], minimize: Term | None, seconds: float, refuting: bool
) -> Outcome:
    as_written = partial(_decided_as_written, seconds=seconds, refuting=refuting)
    if statement.constants:
        from bnd.search.constants import decide_with_constants

        outcome = decide_with_constants(statement, as_written)
    else:
        outcome = as_written(statement)
        if outcome.verdict != PROVED and not all(choice.value for choice in statement.choices):
            from bnd.search.constants import with_open_scales

            outcome = with_open_scales(statement, outcome, as_written)
    if outcome.verdict == REFUTED and _may_see_more(statement, outcome):
        outcome = all_unknown(statement, "no choice was found, and one may depend on what the givens hide")
    outcome = about_the_lines(statement, outcome)
    if minimize and statement.constants:
        return replace(outcome, verdict=UNKNOWN, reason="no best rate is sought while a parameter is chosen")
    if not minimize:
        return outcome
    outcome = outcome if statement.goals else replace(outcome, pieces=())
    return clock.within(
        clock.left() * _FOR_RATES,
        lambda: _with_best_rates(outcome, statement, minimize, inputs, seconds),
        lambda: _doubted(outcome, f"no best rate was found: it {clock.overrun(seconds)}"),
    )


def _may_see_more(statement: Statement, refutation: Outcome) -> bool:
    """A witness sets the givens' constants and thresholds last, but an open scale or a degree sees them."""
    values = [choice.value for choice in statement.choices]
    givens = [given for given in (*statement.hypotheses, *statement.general) if given.claim.has_unknown]
    goals = [
        goal for goal, own in zip(statement.goals, refutation.goals, strict=True) if own.verdict == REFUTED
    ]
    if all(value and not value.has_limit for value in values) or any(goal.claim.plain for goal in goals):
        return False
    if any(not PLACEHOLDERS.isdisjoint(claim.free) for given in givens for claim in given.claims):
        return True
    return (
        any(value and value.has_limit for value in values)
        and any(given.claim.op == "<~" for given in givens)
        and all(goal.claim.op != "<~" for goal in goals)
    )


def _decided_as_written(statement: Statement, seconds: float, refuting: bool) -> Outcome:
    outcome = _decided(statement, seconds, refuting)
    again = partial(_decided, seconds=seconds, refuting=refuting)
    outcome = without_clamping(statement, outcome, again) if outcome.verdict == PROVED else outcome
    return in_both_readings(statement, outcome, again)


def _decided(statement: Statement, seconds: float, refuting: bool) -> Outcome:
    try:
        if all(choice.value for choice in statement.choices):
            return decide_written(statement, seconds, refuting)
        from bnd.search.opened import decide_opened

        if other := _surrogate(statement):
            from bnd.search.integrals.surrogates import with_choices_from

            if found := with_choices_from(
                other, statement, partial(_decided, seconds=seconds, refuting=refuting)
            ):
                return found
        if found := _by_choices_for_sums(statement, seconds):
            return found
        if recurring(statement):
            from bnd.search.solving.choosing import through_recursions

            if found := through_recursions(statement):
                return found
        return decide_opened(statement)
    except (Undecided, Rejected) as fault:
        return all_unknown(statement, str(fault))


def _by_choices_for_sums(statement: Statement, seconds: float) -> Outcome | None:
    if not any(map(has_a_sum, statement.claims())):
        return None
    from bnd.search.integrals.surrogates import Surrogate, with_choices_from
    from bnd.search.sums.choosing import without_sums

    plain = without_sums(statement, Budget())
    proving = partial(_decided, seconds=seconds, refuting=False)
    return with_choices_from(Surrogate(plain, is_alike=False), statement, proving) if plain else None


def _surrogate(statement: Statement) -> Surrogate | None:
    if any(is_about_time(statement, goal) for goal in statement.goals):
        from bnd.search.continuous.surrogates import surrogate_in_time

        return surrogate_in_time(statement, Budget())
    if not any(
        given.claim.has_unknown and explicit_wholes(given.claim.right) for given in statement.hypotheses
    ):
        return None
    from bnd.search.integrals.surrogates import surrogate

    return surrogate(statement, Budget())


def _best_rates(statement: Statement, target: Term, inputs: Sequence[Term], seconds: float) -> list[BestRate]:
    from bnd.search.rates.optimum import best_rates

    asked = [target, *[goal.claim.left for goal in statement.goals if statement.choices]]
    if (linked := recurring(statement)) and any(not linked.isdisjoint(term.free) for term in asked):
        from bnd.search.solving.minimizing import rates_through_recursions

        proving = partial(_outcome, inputs=inputs, minimize=None, seconds=seconds, refuting=False)
        return rates_through_recursions(statement, target, inputs, proving)
    other = _surrogate(statement)
    statement = other.statement if other and other.has_the_rates_of(statement, target) else statement
    return best_rates(statement, target, inputs, Budget())


def _with_best_rates(
    outcome: Outcome, statement: Statement, target: Term, inputs: Sequence[Term], seconds: float
) -> Outcome:
    try:
        outcome = replace(outcome, regimes=tuple(_best_rates(statement, target, inputs, seconds)))
        if all(regime.choices for regime in outcome.regimes if regime.bound):
            outcome = replace(outcome, pieces=())  # the best choices meet the goals too
        doubt = (
            ""
            if all(regime.certified for regime in outcome.regimes)
            else "the best rate could not be certified"
        )
    except (Undecided, Rejected) as fault:
        doubt = f"no best rate was found: {fault}"
    return _doubted(outcome, doubt)


def _doubted(outcome: Outcome, doubt: str) -> Outcome:
    return replace(outcome, verdict=UNKNOWN, reason=doubt) if doubt and outcome.verdict == PROVED else outcome
