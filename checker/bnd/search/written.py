"""Decides a statement whose choices are all written."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, permutations
from time import thread_time
from typing import TYPE_CHECKING

from flint import ctx

from bnd import clock
from bnd.kernel.certificate import Certificate, Goals
from bnd.kernel.check import check, with_degrees
from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Statement, sides
from bnd.kernel.terms import subterms, variables
from bnd.search.budget import Budget, Care, Undecided, giving_way
from bnd.search.continuous import is_about_time
from bnd.search.outcome import LIMITS, PROVED, RULES, UNKNOWN, Counterexample, GoalOutcome, Outcome
from bnd.search.parameters.samples import Point, generic_samples
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import Attempts, start
from bnd.search.proofs.zeros import are_zeros_harmless
from bnd.search.sequences.lines import is_repeated
from bnd.search.solving.kinds import recurring
from bnd.search.specialists import is_elementary
from bnd.search.unclamped import may_leave_their_ranges
from bnd.search.verdicts import TOO_DEPENDENT, proved, refuted, refuted_jointly, summed_up

if TYPE_CHECKING:
    from bnd.search.continuous.witnesses import HuntInTime
    from bnd.search.refutation.sequences.hunting import Hunt

_LONG_CHAIN = 4
_MAX_ORDERS = 6
_FULL_GOALS = 2  # once a block has used the time of this many goals, its other goals get little
_LITTLE = 0.05  # of a goal's time
_TURN = 2000  # steps towards a counterexample before the proof has its turn again: about half a second
# Work on a proof, after which it pauses for a glance, and for longer turns. Few true goals take the second.
_FIRST_PAUSE, _PATIENCE = 1000, 8000
_CIRCULAR = (
    "the degree of a given may depend on the constant in its condition, which here depends on a degree"
)
_LAST_LOOK = 0.1  # the part of a goal's time that is kept for a counterexample, if the proof runs out of it
_NEITHER = "the rules give no proof, and no counterexample was confirmed"
_LATE = GoalOutcome(UNKNOWN, stopped_by=LIMITS)


def time_for(goals: int, seconds: float) -> float:
    """The most that a block may take, with all its retries."""
    full = min(max(goals, 1), _FULL_GOALS + 1)
    return seconds * (full + max(goals - full, 0) * _LITTLE)


def decide_written(statement: Statement, seconds: float, refuting: bool = True) -> Outcome:
    """A degree in a choice is taken large, the later ones larger; failing that, in other orders, or exact."""
    written = [choice.value for choice in statement.choices if choice.value]
    degrees = [name for name in variables(*written) if name.op == "degree"]
    first = _run(statement, seconds, Certificate((), tuple(degrees)), refuting)
    if first.verdict != UNKNOWN or not degrees:
        return first
    from bnd.search.choices.degrees import exact_degrees, no_degree_works

    others = [Certificate((), order) for order in islice(permutations(degrees), 1, _MAX_ORDERS)]
    others += [Certificate((), (), fixed) for fixed in exact_degrees(statement, degrees, Budget())]
    for other in others:
        if (outcome := _run(statement, seconds, other, refuting=False)).verdict == PROVED:
            return outcome
    found = no_degree_works(statement, degrees, Budget()) if refuting else None
    return refuted_jointly(statement, found) if found else first


def _run(written: Statement, seconds: float, degrees: Certificate, refuting: bool = True) -> Outcome:
    """`degrees` is a certificate that still lacks its proof."""
    if are_zeros_harmless(written):
        with suppress(Rejected):
            return _pass(written, seconds, degrees, refuting, on_trust=True)
    return _pass(written, seconds, degrees, refuting, on_trust=False)


def _pass(
    written: Statement, seconds: float, degrees: Certificate, refuting: bool, on_trust: bool
) -> Outcome:
    statement, forms = with_degrees(written, degrees.fixed), Forms()
    walk = start(statement, forms, Budget(), degrees.degrees)
    attempts = Attempts(walk.context.choosing(()))
    attempts.on_trust = on_trust
    failures, lean = [], thread_time() + _FULL_GOALS * seconds
    for position in range(len(statement.goals)):
        own = min(seconds * _LITTLE if thread_time() > lean else seconds, clock.left())
        for share, step in ((1 - _LAST_LOOK, _Goal.failure), (_LAST_LOOK, _Goal.last_look)):
            goal = _Goal(attempts, Budget(), refuting)
            failure = clock.within(own * share, partial(step, goal), lambda: _LATE, seconds)
            if failure is not _LATE:
                break
            afresh = start(statement, Forms(), Budget(), degrees.degrees)
            attempts = attempts.moved_to(afresh.context.choosing(()), position)
        attempts.proofs += [None] * (position + 1 - len(attempts.proofs))
        if failure is _LATE:
            failure = replace(_LATE, reason=f"it {clock.overrun(seconds)}")
        failures.append(failure)
    certificate = degrees._replace(proof=walk.then((Goals((), tuple(attempts.proofs)),)))
    theorem = check(written, certificate)
    assumed = theorem.trace[len(walk.steps)].context
    goals = [
        proved(statement.goals[position], ledger, assumed)
        if ledger.complete
        else GoalOutcome(UNKNOWN, reason=_CIRCULAR)
        if ledger.is_circular
        else failure or _too_dependent(attempts, position, seconds * refuting)
        for position, (ledger, failure) in enumerate(zip(theorem.ledgers, failures, strict=True))
    ]
    outcome = summed_up(goals, theorem, certificate)
    is_in_range = outcome.verdict == PROVED and not may_leave_their_ranges(written, Assumed.within(assumed))
    return replace(outcome, is_in_range=is_in_range)


class _Overtaken(Exception):
    """A counterexample was found while the proof paused."""


class _Goal:
    """The next goal: attempts at a proof take turns with attempts at a counterexample."""

    def __init__(self, attempts: Attempts, budget: Budget, refuting: bool) -> None:
        self._attempts, self._budget, self._refuting = attempts, budget, refuting
        self._position = len(attempts.proofs)
        statement = attempts.context.statement
        goal = statement.goals[self._position]
        is_special = goal.claim.has_unknown and not statement.constants and not is_elementary(statement)
        self._is_in_time = is_special and is_about_time(statement, goal)
        self._has_sequences = self._is_in_time or (
            is_special and _is_about_sequences(statement, self._position)
        )
        self._tried: list[tuple[Point, Care]] = []
        self._granted: list[tuple[Point, Care]] = []  # those of them that the proof has asked for
        self._found: Counterexample | None = None
        self._stuck: Stuck | None = None  # where the proof last was
        self._for_pauses = [Care.GLANCE, Care.LOOK] + [Care.THOROUGH] * (not self._has_sequences)
        self._bits = ctx.prec

    def failure(self) -> GoalOutcome | None:
        try:
            if self._has_sequences and not is_repeated(self._attempts.entered(self._position)[0]):
                self._try_plans(0)
                self._try_floors()
            if self._found:
                self._attempts.proofs.append(None)
                return refuted(self._attempts.context.statement, self._found)
            proving = Budget()
            if self._refuting:
                proving.pause_after(_FIRST_PAUSE, self._meanwhile)
            failure = self._attempts.next_goal(proving, self._is_refuted)
            if failure is None:
                return None
            if isinstance(failure, Stuck):
                self._refute_finally(failure)
            else:
                self._refute_anywhere()
        except _Overtaken:
            failure = None
        except (Undecided, Rejected) as fault:
            return GoalOutcome(UNKNOWN, reason=str(fault), stopped_by=LIMITS)
        if self._found:
            return refuted(self._attempts.context.statement, self._found)
        if isinstance(failure, Stuck):
            return GoalOutcome(UNKNOWN, reason=_NEITHER, stopped_by=RULES)
        return GoalOutcome(UNKNOWN, reason=str(failure), stopped_by=LIMITS)

    def last_look(self) -> GoalOutcome | None:
        with suppress(Undecided, Rejected):
            self._refute_anywhere()
        return refuted(self._attempts.context.statement, self._found) if self._found else _LATE

    def _anywhere(self) -> list[Stuck]:
        context, _ = self._attempts.entered(self._position)
        return [Stuck(context, sample, {}) for sample in islice(generic_samples(context), 1)]

    def _refute_anywhere(self) -> None:
        for stuck in self._anywhere():
            self._refute_finally(stuck)

    def _meanwhile(self, work: int) -> None:
        """One strategy may search for seconds, and does not ask whether the goal is false."""
        due = [care for care in self._for_pauses if work >= _PATIENCE or self._is_cheap(care)]
        with giving_way(), ctx.workprec(self._bits):
            for stuck in ([self._stuck] if self._stuck else self._anywhere()) if due else ():
                for care in [own for own in due if (stuck.sample.params, own) not in self._tried][:2]:
                    self._for_pauses.remove(care)
                    turn = self._budget.capped(_TURN)
                    self._refute(stuck, care, turn if self._is_cheap(care) else turn.for_work(_TURN))
        if self._found:
            raise _Overtaken

    def _is_cheap(self, care: Care) -> bool:
        return care == Care.GLANCE and not self._has_sequences

    def _is_refuted(self, stuck: Stuck, thorough: bool) -> bool:
        """Each time that it is asked, it looks a little longer."""
        self._stuck = stuck
        untried = [care for care in Care if (stuck.sample.params, care) not in self._granted]
        for care in untried if thorough else [care for care in untried if care != Care.THOROUGH][:1]:
            self._refute(stuck, care, self._budget.capped(_TURN))
            self._granted += [own for own in self._tried if own == (stuck.sample.params, care)]
        return self._found is not None

    def _refute_finally(self, stuck: Stuck) -> None:
        self._refute(stuck, Care.GLANCE, self._budget.capped(_TURN))
        self._refute(stuck, Care.THOROUGH, self._budget)

    def _try_plans(self, turn: int) -> None:
        with giving_way():
            if not self._found and self._hunt:
                self._found = self._hunt.find(turn, self._budget)

    def _try_floors(self) -> None:
        """It costs a true goal about a tenth, and spares a false one the search for an induction."""
        attempts, statement = self._attempts, self._attempts.context.statement
        claim = statement.goals[self._position].claim
        is_rate = claim.op == "<~" and not recurring(statement).isdisjoint(claim.left.free)
        if is_rate and self._refuting and not self._found and not statement.constants:
            from bnd.search.solving.refuting import below_its_floor

            with giving_way():
                budget = self._budget.capped(_TURN)
                self._found = below_its_floor(statement, self._position, attempts.proved, budget)

    @cached_property
    def _hunt(self) -> Hunt | HuntInTime | None:
        statement = self._attempts.context.statement
        if self._refuting and self._is_in_time:
            from bnd.search.continuous.witnesses import HuntInTime

            with giving_way():
                return HuntInTime(self._attempts.entered(self._position)[0], self._position)
        elif self._refuting and (self._has_sequences or _is_a_chain(statement)):
            from bnd.search.refutation.sequences.hunting import Hunt

            with giving_way():
                return Hunt(self._attempts.entered(self._position)[0], self._position)
        return None

    def _refute(self, stuck: Stuck, care: Care, budget: Budget) -> None:
        from bnd.search.refutation.refuting import refute

        self._try_plans(care + self._has_sequences)
        if self._refuting and not self._found and (stuck.sample.params, care) not in self._tried:
            with giving_way():
                self._found = refute(self._position, stuck, budget, care)
                budget.spend()  # a search that was cut short may be taken up again
                self._tried.append((stuck.sample.params, care))


def _is_about_sequences(statement: Statement, position: int) -> bool:
    """With integer indices, in a `for` or under a sum."""
    goal = statement.goals[position]
    if not goal.claim.has_unknown or statement.constants:
        return False
    claims = [line.claim for line in (*statement.hypotheses, *statement.general) if line.claim.has_unknown]
    read = [part for part in subterms(*sides(goal.claim, *claims)) if part.function]
    indices = [name for part in read for name in part.free if name.op == "index"]
    return bool(indices) and all(index.integer for index in indices)


def _is_a_chain(statement: Statement) -> bool:
    """Of exact givens on plain quantities, too many to be all tight at once by chance."""
    exact = [given for given in statement.hypotheses if given.claim.op != "<~" and given.claim.has_unknown]
    is_plain = not any(name.function for given in exact for name in given.free)
    return len(exact) >= _LONG_CHAIN and is_plain and not (statement.general or statement.constants)


def _too_dependent(attempts: Attempts, position: int, seconds: float) -> GoalOutcome:
    """A counterexample gets `seconds`, if the block has them."""
    from bnd.search.refutation.drifting import refute_dependence

    context, goal = attempts.entered(position)
    if goal.claim.depends is None:
        return GoalOutcome(UNKNOWN, reason="it rests on a goal that is not proved")
    for sample in islice(generic_samples(context), int(seconds > 0)):
        search = partial(refute_dependence, position, context, sample, Budget())
        if found := clock.within(min(seconds, clock.left() * (1 - _LAST_LOOK)), search, lambda: None):
            return refuted(context.statement, found)
    return TOO_DEPENDENT
