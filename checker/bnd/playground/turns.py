"""All work on one thread, which gives way when the page has something to say."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from hashlib import sha256
from math import inf
from types import FrameType
from typing import Any, Protocol, TypeVar

from bnd import clock
from bnd.derivation.repairs.advising import Found
from bnd.derivation.results import Checked
from bnd.derivation.workers import Task, lost, outcome_of
from bnd.editing.analysis import Searcher, repairs_of
from bnd.elaborate.model import Project
from bnd.kernel.statement import Statement
from bnd.render.statement import statement_lines
from bnd.search.interface import Outcome

_Result = TypeVar("_Result")
_Item = TypeVar("_Item")
_NAP = 0.005  # seconds, in which a message that is on its way arrives
Message = dict[str, Any]


class WebPage(Protocol):
    def send(self, message: Message) -> None: ...

    def is_calling(self) -> bool:
        """Whether it has sent a message that should not wait."""


def _key(kind: str, statement: Statement) -> str:
    return sha256("\n".join([kind, *statement_lines(statement)]).encode()).hexdigest()


class Turns:
    def __init__(self, page: WebPage, between_jobs: Callable[[], None]) -> None:
        self.limit = inf  # the user's, which messages quote
        # The jobs that took an earlier worker with them, by key: True if they were stuck, and did not crash.
        self.fatal: dict[str, bool] = {}
        self._page, self._between_jobs = page, between_jobs
        self._is_working = self._has_given_way = False

    def tick(self, frame: FrameType | None) -> None:
        """To be called from a signal handler, many times a second."""
        if self._is_working and not self._has_given_way and self._page.is_calling():
            self._has_given_way = True
            clock.end_now()
        clock.interrupt_if_late(frame)

    async def run(self, work: Callable[[], _Result], key: str = "") -> _Result:
        """Work that has given way starts again, unless the page's message has cancelled it."""
        await asyncio.sleep(0)
        while True:
            while self._page.is_calling():
                await asyncio.sleep(_NAP)
            self._page.send({"kind": "job", "key": key})
            self._is_working, self._has_given_way = True, False
            try:
                results: list[_Result] = clock.within(inf, lambda: [work()], list, self.limit)
            finally:
                self._is_working = False
                self._page.send({"kind": "job", "key": ""})
            if not self._has_given_way:  # or a result may say that time ran out
                return results[0]

    async def share(self, items: Iterable[_Item], do: Callable[[Searcher, _Item], Awaitable[None]]) -> None:
        for item in items:
            self._between_jobs()
            await do(self, item)

    async def decide(self, task: Task) -> Outcome:
        key = _key("verdict", task.statement)
        return (
            lost(task, self.fatal[key])
            if key in self.fatal
            else await self.run(lambda: outcome_of(task), key)
        )

    async def repair(self, project: Project, checked: Checked, seconds: float) -> tuple[Found, float]:
        if (key := _key("repairs", checked.block.statement)) in self.fatal:
            return Found(), 0
        return await self.run(lambda: repairs_of(project, checked, seconds), key)
