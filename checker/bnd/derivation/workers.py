"""Runs the search on many statements: here, or on all cores once that is seen to pay."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from bnd import clock
from bnd.derivation.found_formulas import with_tidy_formulas
from bnd.derivation.pool import ENDED, Job, cores, in_parallel, may_start_workers
from bnd.elaborate.rereading import Original
from bnd.kernel.statement import Statement
from bnd.kernel.terms import Term
from bnd.search.interface import PROVED, UNKNOWN, GoalOutcome, Outcome, decide, time_for

_WARM_UP = 0.02  # seconds of work, after which its pace can be judged
_WORTH_A_POOL = 0.15  # seconds of work that seem to be left


@dataclass(frozen=True, slots=True)
class Task:
    statement: Statement
    inputs: tuple[Term, ...]
    minimize: Term | None
    seconds: float
    original: Original | None = field(default=None, compare=False)  # an edit elsewhere moves its spans
    spent: float = field(default=0, compare=False)  # seconds, on reading the block

    @property
    def allowed(self) -> float:
        return time_for(len(self.statement.goals) + bool(self.minimize), self.seconds) - self.spent


def unknown(statement: Statement, reason: str) -> Outcome:
    return Outcome(
        UNKNOWN, tuple(GoalOutcome(UNKNOWN, reason=reason) for _ in statement.goals), reason=reason
    )


def late(task: Task) -> Outcome:
    return unknown(task.statement, f"it {clock.overrun(task.seconds)}")


def outcome_of(task: Task) -> Outcome:
    """A verdict stands if only the formulas that go with it run out of time."""
    verdicts: list[Outcome] = []

    def interrupted() -> Outcome:
        if not verdicts or task.minimize:
            return late(task)
        goals = tuple(replace(goal, constant=None) for goal in verdicts[0].goals)
        withheld = (f"the search for its choices and constants {clock.overrun(task.seconds)}",)
        return replace(verdicts[0], goals=goals, pieces=(), constants=(), withheld=withheld)

    return clock.within(task.allowed, lambda: _outcome_of(task, verdicts), interrupted, task.seconds)


def _outcome_of(task: Task, verdicts: list[Outcome]) -> Outcome:
    try:
        outcome = decide(task.statement, inputs=task.inputs, minimize=task.minimize, seconds=task.seconds)
        verdicts.append(outcome)
        outcome = with_tidy_formulas(task.statement, outcome)
        if outcome.verdict == PROVED and task.original and (factors := task.original.block.hidden_logs):
            from bnd.derivation.hidden_logs import with_hidden_logs

            outcome = with_hidden_logs(task.statement, outcome, factors, task.seconds)
        if not (
            outcome.pieces
            or outcome.regimes
            or outcome.constants
            or any(goal.constant for goal in outcome.goals)
        ):
            return outcome
        from bnd.derivation.reading_back import ReadingBack

        assert task.original, "a block that may print a formula is kept"
        return ReadingBack(task.original, task.seconds).confirmed(outcome)
    except RecursionError:
        return unknown(task.statement, "its formulas are nested too deeply for the search")
    except MemoryError:
        return unknown(task.statement, "the search ran out of memory")
    except Exception as fault:  # the other blocks are still checked
        return unknown(task.statement, f"a fault in bnd stopped the search, please report it: {fault!r}")


def lost(task: Task, is_late: bool) -> Outcome:
    return late(task) if is_late else unknown(task.statement, ENDED)


class Workers:
    def __init__(self) -> None:
        self._dropped: set[int] = set()

    def drop(self, task: Task) -> None:
        """Its outcome no longer matters, and may be any."""
        self._dropped.add(id(task))

    def decide(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """The outcomes, in the order of the tasks."""
        started, done = time.monotonic(), 0
        while done < len(tasks) and not _is_worth_a_pool(time.monotonic() - started, done, len(tasks)):
            task, done = tasks[done], done + 1
            yield lost(task, False) if id(task) in self._dropped else outcome_of(task)
        jobs = [Job(partial(outcome_of, task), task.allowed, partial(lost, task)) for task in tasks[done:]]
        yield from in_parallel(jobs, lambda position: id(tasks[done + position]) in self._dropped)


def _is_worth_a_pool(elapsed: float, done: int, total: int) -> bool:
    left = total - done
    return (
        done > 0
        and left > 1
        and elapsed > _WARM_UP
        and elapsed / done * left > _WORTH_A_POOL
        and cores() > 1
        and may_start_workers()
    )
