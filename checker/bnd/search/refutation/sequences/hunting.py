"""Looks for a plan that breaks a goal on sequences, by changing one decision after another."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, count, islice
from math import inf, log
from random import Random

from bnd.kernel.context import Context
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.terms import Term
from bnd.search.budget import Budget, giving_way
from bnd.search.eventual import at_a_pace
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import generic_samples
from bnd.search.refutation.instances import points_near
from bnd.search.refutation.sequences.plans import LATE, Decisions, Menus, Scenario
from bnd.search.refutation.sequences.roles import Roles
from bnd.search.refutation.sequences.trials import IDLE, Trial
from bnd.search.refutation.sequences.witnessing import compared, confirmed, is_recursive
from bnd.search.refutation.sites import without_instances

# By the end of each turn, in terms of a sum: a million take about a second. A true goal pays for the first.
_WORK = (40_000, 120_000, 400_000, 1_500_000)
_CONFIRMATIONS = (3, 5, 8, 12)
_WORK_OF_A_PLAN = 250  # making one takes as long as so many terms
_WORK_OF_A_STEP = 25  # of a recursion, unless it sums its history
_STEPS = 300  # of the prover, for one confirmation
_SAMPLES = 4  # of the parameters, to start from
_NEAR = 3  # options of each decision that are tried in turn, before chance takes over
_PASSES = 3  # over all single changes, each from the best plan of the one before
_WALK = 50  # trials, after which it starts afresh
_FAR_SIZES = [4**n for n in range(3, 9)]  # to which a recursion is followed while it gains on its goal
_PROGRESS = 0.02  # in the score: less counts as none
_VISIBLE = 0.2  # a smaller gain may be that of a ratio which tends to 1


def _lacks_a_start(trial: Trial) -> bool:
    """Whether a recursion reads a member that nothing bounds."""
    free = {key[0] for own in trial.valuations[:1] for key in own.values if key not in own.chosen}
    return any(name in free and is_recursive(trial.plan, name) for name in trial.plan.saturated)


def _may_pass(logs: list[float]) -> bool:
    """Whether a ratio with these logs passes 1 by the last size, if it is a power times an exponential."""
    expected, rise, bend = logs[-1], logs[-1] - logs[-2], max(logs[-1] - 2 * logs[-2] + logs[-3], 0)
    for _ in _FAR_SIZES[len(logs) :]:
        bend *= 4
        rise += bend
        expected += rise
    return expected > _VISIBLE


class Hunt:
    """Each call goes on where the last one stopped."""

    def __init__(self, context: Context, position: int) -> None:
        statement = at_a_pace(without_instances(context.statement))
        goal = statement.goals[position]
        is_point = goal.claim.op != "<~" and all(PLACEHOLDERS.isdisjoint(claim.free) for claim in goal.claims)
        samples = [
            values
            for sample in islice(generic_samples(context), 1)
            for values in points_near(context.statement, context, sample, _SAMPLES)
        ]
        self._menus, self._position = Menus(Roles(statement, position), samples, is_point), position
        self._work = self._confirmations = 0
        # Floats cannot tell n^2.807 from n^2.8, so at these samples a recursion is compared regardless.
        self._doubtful = [] if is_point else list(range(len(samples)))[:_NEAR]
        self._faint: list[Trial] = []  # these wait for a short attempt at a proof
        self._seen: set[object] = set()
        self._failing: Iterator[Trial | None] = self._failures() if samples else iter(())

    def find(self, turn: int, budget: Budget) -> Counterexample | None:
        while turn and self._doubtful:
            trial = self._tried({"sample": self._doubtful.pop(0)}, -inf)
            if trial.score >= 0 and trial.plan.saturated:
                with giving_way():
                    if found := compared(self._menus, self._position, trial, budget.capped(_STEPS)):
                        return found
        if turn and self._faint:
            self._failing, self._faint = chain(self._faint, self._failing), []
        next_trial: Trial | bool | None = None  # after one that fails, its closed forms are still tried
        while (next_trial or self._work < _WORK[turn]) and self._confirmations < _CONFIRMATIONS[turn]:
            budget.spend(0)
            if (next_trial := next(self._failing, False)) is False:
                break
            if isinstance(next_trial, Trial) and not turn and next_trial.is_faint:
                self._faint.append(next_trial)
            elif isinstance(next_trial, Trial):
                self._confirmations += 1
                with giving_way():
                    if found := confirmed(self._menus, self._position, next_trial, budget.capped(_STEPS)):
                        return found
        return None

    def _spend(self, work: int) -> None:
        self._work += work

    def _tried(self, decisions: Decisions, to_beat: float = inf, size: int = 0) -> Trial:
        self._work += _WORK_OF_A_PLAN
        return Trial(self._menus, Scenario(self._menus, decisions, size), self._spend).run(to_beat)

    def _failures(self) -> Iterator[Trial | None]:
        """The plans that seem to break the goal, with None after each that does not."""
        first = self._tried({}, -inf)
        is_recurring = any(is_recursive(first.plan, name) for name in first.plan.saturated)
        plain = (
            [] if is_recurring else [*first.plan.with_short_sums(), *first.plan.with_spikes() * first.fails]
        )
        if self._menus.is_square:  # a double sum is slow to add up, and slower to confirm
            yield from self._each_of(plain)
        yield from self._variants({}, first)
        yield from self._each_of(first.plan.from_a_large_start() if _lacks_a_start(first) else [])
        if self._menus.is_point and first.plan.saturated and not first.fails:
            yield self._far_out()
        if first.score == IDLE:  # then it takes two changes or more, so the first turn is longer
            self._work -= _WORK[1]
        if first.score == -inf:  # as where a factor is negative at first
            yield from self._in_closed_form({}, first)
        best: Decisions = {}
        leader = first
        for _ in range(1 if is_recurring else _PASSES):
            start = best
            for decisions in (start | change for change in self._one_change_each(leader.plan)):
                trial = self._tried(decisions, leader.score + _PROGRESS)
                if trial.score > leader.score and not trial.fails:
                    best, leader = decisions, trial
                yield from self._variants(decisions, trial)
            if best is start:
                break
        yield from self._each_of([] if self._menus.is_square else plain)
        self._work = max(self._work, _WORK[0])  # the rest is too slow for the first turn
        yield None
        if not self._menus.is_point:
            yield from self._variants({"size": LATE}, self._tried({"size": LATE}))
        dice = Random(0)
        for walk in count() if first.plan.options else ():
            yield from self._walk(best if walk % 3 == 0 else {}, dice)

    def _each_of(self, plans: list[Decisions]) -> Iterator[Trial]:
        for decisions in plans:
            if self._is_new(decisions, trial := self._tried(decisions)):
                yield trial

    def _one_change_each(self, plan: Scenario) -> list[Decisions]:
        """The likeliest first. A recursion with equality is seldom improved on, so its own changes wait."""
        ranked: list[tuple[float, Decisions]] = []
        for key, size in plan.options.items():
            kind, name = key[:2] if isinstance(key, tuple) else (None, None)
            is_open = kind == "shape" and name not in plan.saturated
            is_doubtful = kind in ("way", "owner") or (name in plan.saturated and kind != "level")
            for choice in range(1, size if is_open else min(size, _NEAR + 1)):
                if (key, choice) != ("size", LATE) or self._menus.is_point:
                    ranked.append(
                        (choice / _NEAR if is_open else choice + _NEAR * is_doubtful, {key: choice})
                    )
        for name in (name for name in plan.saturated if not is_recursive(plan, name)):
            shapes = range(len(self._menus.shapes(name, 0)))
            ranked += [(_NEAR + n / _NEAR, {("saturated", name): 1, ("shape", name, 0): n}) for n in shapes]
        return [decisions for _, decisions in sorted(ranked, key=lambda pair: pair[0])]

    def _walk(self, here: Decisions, dice: Random) -> Iterator[Trial | None]:
        """It moves on to each plan that meets the givens and is about as near to failing."""
        current = self._tried(here, -inf)
        for _ in range(_WALK):
            decisions, keys = dict(here), list(current.plan.options.items())
            for key, size in dice.sample(keys, min(len(keys), dice.choice((1, 1, 2, 2, 3, 5)))):
                decisions[key] = min(dice.randrange(size), dice.randrange(2 * size))
            trial = self._tried(decisions, current.score - _PROGRESS)
            if not trial.fails and (trial.score > -inf or current.score == -inf):
                here, current = decisions, trial
            yield from self._variants(decisions, trial)

    def _far_out(self) -> Trial | None:
        """At ever larger sizes, while the ratio of the sides is on its way past 1."""
        logs: list[float] = []
        for size in _FAR_SIZES:
            if len(logs) > 2 and not _may_pass(logs):  # it takes three to see a bend
                break
            before, trial = self._work, self._tried({}, size=size)
            is_slow = self._work - before > _WORK_OF_A_PLAN + _WORK_OF_A_STEP * size
            if trial.fails or is_slow or not 0 < min(trial.sides) <= max(trial.sides) < inf:
                return trial if trial.fails else None
            logs.append(log(trial.sides[0] / trial.sides[1]))
        return None

    def _simplest(self, decisions: Decisions) -> Decisions:
        for key in list(decisions):
            for choice in range(min(decisions[key], _NEAR)):
                if self._tried(decisions | {key: choice}).fails:
                    decisions = decisions | {key: choice}
                    break
        return decisions

    def _variants(self, decisions: Decisions, trial: Trial) -> Iterator[Trial | None]:
        """Of a plan that breaks the goal: the simplest, and then its closed forms."""
        if not trial.fails:
            yield None
            return
        decisions = self._simplest(decisions)
        trial = self._tried(decisions)
        if self._is_new(decisions, trial):
            yield trial
            yield from self._in_closed_form(decisions, trial)

    def _in_closed_form(self, decisions: Decisions, trial: Trial) -> Iterator[Trial]:
        """With a formula for each recursion: the same for all, or one after another."""
        recursive = [name for name in trial.plan.saturated if is_recursive(trial.plan, name)]
        if recursive:
            yield from islice((own for _, own in self._shaped(decisions, recursive)), _NEAR)
        for changed, own in islice(self._shaped(decisions, recursive[-1:]), 2) if len(recursive) > 1 else ():
            yield from self._in_closed_form(changed, own)

    def _shaped(self, decisions: Decisions, names: list[Term]) -> Iterator[tuple[Decisions, Trial]]:
        """The plans that still break the goal with one shape for these sequences."""
        flipped: Decisions = {
            ("saturated", name): 1 - decisions.get(("saturated", name), 0) for name in names
        }
        for shape in range(max(len(self._menus.shapes(name, 0)) for name in names)):
            changed = decisions | flipped | {("shape", name, 0): shape for name in names}
            if self._is_new(changed, trial := self._tried(changed)):
                yield changed, trial

    def _is_new(self, decisions: Decisions, trial: Trial) -> bool:
        key = frozenset(
            (key, choice) for key, choice in decisions.items() if choice and key in trial.plan.options
        )
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new and trial.fails
