"""Keeps the open files' reports up to date: quick verdicts first, then repairs, then all that is slow."""

from __future__ import annotations

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import inf
from time import monotonic, thread_time
from typing import Protocol, TypeVar

from bnd.derivation.checking import judged
from bnd.derivation.repairs.advising import ALLOWANCE, MAX_BLOCKS, Found, advice_on, needs_advice
from bnd.derivation.results import Checked, Report
from bnd.derivation.workers import Task, unknown
from bnd.diagnostics import Span
from bnd.editing.lookup import touches
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Block, Project
from bnd.elaborate.project import load
from bnd.search.interface import UNKNOWN, Outcome
from bnd.syntax.tree import BlockSource

_Item = TypeVar("_Item")
_QUICK = 0.25  # seconds for a goal, before the others get their turn
_SMALLEST_SHARE = 0.1  # of a goal's time, after which the search may cut a part of its work short
_PATIENCE = 0.06  # seconds after which what is known so far is shown
_PAUSE = 0.15  # in typing, before work that the next key would throw away
_REMEMBERED = 50_000
_memory_of_repairs = Memory()


def repairs_of(project: Project, checked: Checked, seconds: float) -> tuple[Found, float]:
    """Also the time that they took."""
    started = thread_time()
    return advice_on(project, checked, _memory_of_repairs, seconds), thread_time() - started


class Searcher(Protocol):
    """Does one job at a time, and gives it up when it is cancelled."""

    async def decide(self, task: Task) -> Outcome: ...

    async def repair(self, project: Project, checked: Checked, seconds: float) -> tuple[Found, float]: ...


class Searchers(Protocol):
    async def share(
        self, items: Iterable[_Item], do: Callable[[Searcher, _Item], Awaitable[None]]
    ) -> None: ...


class Analysis:
    """`publish` is told a file whose report is new. Nothing outlives the process."""

    def __init__(
        self,
        publish: Callable[[str], None],
        workers: Searchers,
        seconds: float,
        repairs: bool,
        quick: float = _QUICK,
        whole_library: bool = True,
    ) -> None:
        self.texts: dict[str, str] = {}  # of the open files, the last edited first
        self.beside: dict[
            str, str
        ] = {}  # files that are on no disk, and are read only where an open one asks
        self.memory, self.workers = Memory(), workers
        self._quick, self._whole_library = quick, whole_library
        self.waiting: dict[str, list[Task]] = {}
        self._publish, self._seconds, self._seeks_repairs = publish, seconds, repairs
        self._projects: dict[str, Project] = {}
        self._outcomes: OrderedDict[Task, Outcome] = OrderedDict()
        self._slow: set[Task] = set()
        self._repairs: dict[Block, Found] = {}
        self.running: asyncio.Task[None] | None = None
        self._repaired = asyncio.Event()

    def update(self, file: str, text: str | None) -> None:
        """None closes the file. The others may import it, so they are looked at again."""
        self.change(file, text)
        self.start()

    def change(self, file: str, text: str | None) -> None:
        self.texts.pop(file, None)
        if text is not None:
            self.texts = {file: text} | self.texts
        self._projects.clear()
        self._repaired.clear()
        self.stop()

    def start(self) -> None:
        self.running = asyncio.create_task(self._refresh())

    def stop(self) -> None:
        if self.running:
            self.running.cancel()

    def project(self, file: str) -> Project:
        if file not in self._projects:
            self._projects[file] = load(
                [file], self.beside | self.texts, self.memory, self._seconds, self._whole_library
            )
        return self._projects[file]

    def written(self, place: Span) -> BlockSource | None:
        """The block around a place, even one with errors."""
        self.project(place.file)  # leaves the file's tree in the memory
        module = self.memory.latest(place.file)
        items = module.items if module else ()
        return next((i for i in items if isinstance(i, BlockSource) and touches(i.span, place)), None)

    def report(self, file: str) -> Report:
        """What is known now. The blocks of `waiting[file]` are unknown in it."""
        waiting = self.waiting[file] = []

        def recall(tasks: Sequence[Task]) -> Iterator[Outcome]:
            for task in tasks:
                if task in self._outcomes:
                    self._outcomes.move_to_end(task)
                    yield self._outcomes[task]
                else:
                    waiting.append(task)
                    yield unknown(task.statement, "it is still being checked")

        report = judged(self.project(file), recall, self._seconds)
        return report.updated(
            self._repairs[b].added_to(c) for b, c in report.checked.items() if b in self._repairs
        )

    async def repaired(self) -> None:
        await self._repaired.wait()

    async def _refresh(self) -> None:
        for file in self.texts:
            await self._decide(file, quickly=True)
            await asyncio.sleep(_PATIENCE)
        await asyncio.sleep(_PAUSE)
        blocks = {block for file in self.texts for block in self.project(file).blocks}
        self._repairs = {block: found for block, found in self._repairs.items() if block in blocks}
        await self._repair(list(self.texts), hurried=True)
        self._repaired.set()
        for file in self.texts:
            if self.waiting[file]:
                await self._decide(file, quickly=False)
        await self._repair(list(self.texts), hurried=False)

    async def _decide(self, file: str, quickly: bool) -> None:
        async def attempt(worker: Searcher, task: Task) -> None:
            if not quickly:
                await self._attempt(worker, task, task.seconds)
                self._publish(file)
            elif task not in self._slow:
                await self._attempt(worker, task, min(self._quick, task.seconds))

        timer = asyncio.get_running_loop().call_later(_PATIENCE, self._publish, file)
        try:
            self.report(file)  # finds what is waiting
            await self.workers.share(dict.fromkeys(self.waiting[file]), attempt)
        finally:
            timer.cancel()
        self._publish(file)

    async def _attempt(self, worker: Searcher, task: Task, seconds: float) -> None:
        started, own = (
            monotonic(),
            task if seconds == task.seconds else replace(task, seconds=seconds, spent=0),
        )
        if task.allowed <= 0:  # reading it has used up the time
            own = task
        try:
            outcome = await worker.decide(own)
        finally:
            if (taken := monotonic() - started) >= seconds:
                self._slow.add(task)
        may_be_cut = taken >= seconds * _SMALLEST_SHARE
        is_open = (
            outcome.reason or outcome.withheld or any(g.verdict == UNKNOWN or g.logs for g in outcome.goals)
        )
        if own is task or not (may_be_cut and is_open):
            self._outcomes[task] = outcome
            self._slow.discard(task)
            if len(self._outcomes) > _REMEMBERED:
                self._outcomes.popitem(last=False)
        else:
            self._slow.add(task)

    async def _repair(self, files: Sequence[str], hurried: bool) -> None:
        """If `hurried`, each worker has the small allowance. Otherwise what that cut short is taken up."""
        left: dict[Searcher, float] = defaultdict(lambda: ALLOWANCE if hurried else inf)

        async def repair(worker: Searcher, failure: tuple[str, Checked]) -> None:
            file, checked = failure
            project, seconds = self.project(file), min(left[worker], self._seconds)
            if seconds > 0:
                found, taken = await worker.repair(project, checked, seconds)
                left[worker] -= taken
                self._repairs[checked.block] = found if hurried else Found(found.advice)
                self._publish(file)

        failures = [
            (file, checked)
            for file in (files if self._seeks_repairs else ())
            for checked in [one for one in self.report(file).theorems if needs_advice(one)][:MAX_BLOCKS]
            if checked.block not in self._repairs or (checked.is_advice_cut_short and not hurried)
        ]
        await self.workers.share(failures, repair)
