"""What would mend a refuted goal: the rate that follows, a condition, or another choice. And what to try
where a goal is unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from time import thread_time
from typing import NamedTuple

from bnd import clock
from bnd.derivation.pool import Job, cores, in_parallel, may_start_workers
from bnd.derivation.repairs.asymptotics import endings, orders
from bnd.derivation.repairs.causes import cause
from bnd.derivation.repairs.choices import choices
from bnd.derivation.repairs.conditions import conditions
from bnd.derivation.repairs.hints import hint
from bnd.derivation.repairs.numbers import coefficients, in_range, thresholds
from bnd.derivation.repairs.rates import constants, rates, rates_by_regime, rests_on_a_recursion
from bnd.derivation.repairs.sharpness import sharper, unused
from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice, Checked, Report
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Project
from bnd.kernel.field import Rejected
from bnd.search.interface import PROVED, REFUTED, UNKNOWN, Undecided

Finder = Callable[[Trials, int], Iterator[Advice]]
MAX_BLOCKS, MAX_GOALS = 20, 4  # that get repairs in one run, and in one block
ALLOWANCE = 2.0  # seconds on each core, for all the repairs of a run
_SHARE = 0.5  # of what is left of it, for a block that others are waiting behind
_DEAD_ENDS = (Undecided, Rejected, RecursionError, ArithmeticError)  # the floats that propose may overflow
_KINDS: tuple[tuple[Finder, ...], ...] = (
    (conditions, thresholds, in_range),
    (endings,),
    (coefficients, orders, constants, rates),
)  # the better first


class Found(NamedTuple):
    advice: tuple[Advice, ...] = ()
    is_cut_short: bool = False

    def added_to(self, checked: Checked) -> Checked:
        return replace(checked, advice=self.advice, is_advice_cut_short=self.is_cut_short)


def advice_on(project: Project, checked: Checked, memory: Memory, seconds: float) -> Found:
    """What is found in time is kept."""
    found: list[Advice] = []

    def search() -> Found:
        is_sound = checked.verdict == PROVED
        for finder in (sharper, unused) if is_sound else (_repairs,):
            for advice in filter(None, finder(Trials(project, checked, memory))):
                if advice.kind == "rate":  # that for all regimes takes the place of that for one
                    found[:] = [own for own in found if (own.kind, own.goal) != (advice.kind, advice.goal)]
                found.append(advice)
        return Found(tuple(found))

    return clock.within(seconds, search, lambda: Found(tuple(found), is_cut_short=True))


def _repairs(trials: Trials) -> Iterator[Advice | None]:
    """At most one of each kind for a goal. A choice mends all goals, so it comes once."""
    refuted = [index for index, result in enumerate(trials.outcome.goals) if result.verdict == REFUTED]
    for goal in refuted[:MAX_GOALS]:
        slip = None
        with suppress(*_DEAD_ENDS):
            yield (slip := cause(trials, goal))
        kinds = _KINDS[-1:] if slip and slip.edits else _KINDS  # no condition is the cure for a slip
        if rests_on_a_recursion(trials, goal) and (rate := _first(trials, rates, goal)):
            yield rate  # it comes first, since each trial is an induction
            kinds = ((rates_by_regime,), *[(conditions,)] * (kinds is _KINDS))
        for kind in kinds:
            yield (next(filter(None, (_first(trials, finder, goal) for finder in kind)), None))
    for goal in refuted[:1]:
        with suppress(*_DEAD_ENDS):
            yield (next((advice for advice in choices(trials, goal) if trials.proves(advice.edits)), None))
    stuck = [index for index, result in enumerate(trials.outcome.goals) if result.stopped_by]
    for goal in stuck[:MAX_GOALS] if trials.outcome.verdict == UNKNOWN and trials.has_values else ():
        with suppress(*_DEAD_ENDS):
            yield (hint(trials, goal))


def _first(trials: Trials, finder: Finder, goal: int) -> Advice | None:
    with suppress(*_DEAD_ENDS):
        return trials.first(finder(trials, goal))
    return None


def needs_advice(checked: Checked, expected: bool = False) -> bool:
    """With `expected`, also a `refute` block that is refuted."""
    goals = checked.outcome.goals if checked.outcome else ()
    if checked.verdict == UNKNOWN:
        return any(goal.stopped_by for goal in goals)
    return checked.verdict == REFUTED and (expected or not checked.ok)


class _Adviser:
    """Each worker has a copy, so the allowance is that of one core."""

    def __init__(self, project: Project, seconds: float, allowance: float) -> None:
        self._project, self._memory, self._seconds, self._left = project, Memory(), seconds, allowance

    def job(self, checked: Checked, share: float) -> Job[Found]:
        return Job(partial(self._advice, checked, share), min(self._seconds, self._left), self._lost)

    def _advice(self, checked: Checked, share: float) -> Found:
        started = thread_time()
        found = advice_on(self._project, checked, self._memory, min(self._seconds, share * self._left))
        self._left -= thread_time() - started
        return found

    def _lost(self, _: bool) -> Found:
        self._left -= self._seconds  # or the next worker would start afresh
        return Found(is_cut_short=True)


def advised_in_turn(
    report: Report,
    seconds: float = 10,
    *,
    expected: bool = False,
    sharp: bool = False,
    hurried: bool = False,
    repairs: bool = True,
) -> Iterator[Checked]:
    """The report's theorems, each as soon as it has its advice, which may take `seconds`.

    With `expected`, `refute` blocks get repairs too; with `sharp`, proved blocks get advice. If `hurried`,
    all repairs together have only the small allowance.
    """
    theorems = report.theorems
    failed = [one for one in theorems if repairs and needs_advice(one, expected)][
        : None if expected else MAX_BLOCKS
    ]
    repairing = _Adviser(report.project, seconds, min(ALLOWANCE, seconds) if hurried else inf)
    sharpening = _Adviser(report.project, seconds, inf)
    lanes = cores() if may_start_workers() else 1
    jobs = {
        one.block: repairing.job(one, _SHARE if position < len(failed) - lanes else 1)
        for position, one in enumerate(failed)
    }
    jobs |= {
        one.block: sharpening.job(one, 1) for one in theorems if sharp and one.ok and one.verdict == PROVED
    }
    ordered = [jobs[one.block] for one in theorems if one.block in jobs]
    results = in_parallel(ordered) if min(lanes, len(jobs)) > 1 else (job.work() for job in ordered)
    for one in theorems:
        yield next(results).added_to(one) if one.block in jobs else one


def advised(
    report: Report,
    seconds: float = 10,
    *,
    expected: bool = False,
    sharp: bool = False,
    hurried: bool = False,
    repairs: bool = True,
) -> Report:
    return report.updated(
        advised_in_turn(report, seconds, expected=expected, sharp=sharp, hurried=hurried, repairs=repairs)
    )
