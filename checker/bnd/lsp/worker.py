"""The search runs in processes of its own, which are ended when an edit makes their work pointless."""

from __future__ import annotations

import asyncio
import multiprocessing
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from bnd.derivation.pool import Job, cores, ending_after, prepare_worker, ran_out_of_time
from bnd.derivation.repairs.advising import Found
from bnd.derivation.results import Checked
from bnd.derivation.workers import Task, lost, outcome_of
from bnd.editing.analysis import repairs_of
from bnd.elaborate.model import Project
from bnd.search.interface import Outcome

_Result = TypeVar("_Result")
_Item = TypeVar("_Item")
_MOST_WORKERS = 4  # each keeps about 100 MB for as long as the editor is open
_BEFORE_ANOTHER = 0.1  # seconds that work has to wait before a further worker is started


def verdicts_of(task: Task) -> Outcome:
    return replace(outcome_of(task), certificate=None)


def _work(pipe: Any) -> None:
    prepare_worker()
    with suppress(Exception):  # the server takes the closed pipe for a failure
        while True:
            seconds, work = pipe.recv()
            with ending_after(seconds):
                result = work()
            pipe.send(result)


class Worker:
    def __init__(self) -> None:
        # A fork server has the search imported already, and none of the language server's threads.
        self._context: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
        self._context.set_forkserver_preload(
            [__name__, "bnd.search.refutation.refuting", "bnd.search.rates.optimum", "z3"]
        )
        self._start()

    def _start(self) -> None:
        self._pipe, theirs = self._context.Pipe()
        self._process = self._context.Process(target=_work, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()

    def stop(self) -> None:
        self._process.kill()

    async def decide(self, task: Task) -> Outcome:
        return await self.run(Job(partial(verdicts_of, task), task.allowed, partial(lost, task)))

    async def repair(self, project: Project, checked: Checked, seconds: float) -> tuple[Found, float]:
        work = partial(repairs_of, Project(texts=project.texts, regions=project.regions), checked, seconds)
        return await self.run(Job(work, seconds, lambda _: (Found(checked.advice), seconds)))

    async def run(self, job: Job[_Result]) -> _Result:
        """One call at a time."""
        if self._pipe is None:
            self._start()
        process, pipe, self._pipe = self._process, self._pipe, None

        def exchange() -> Any:
            pipe.send((job.seconds, job.work))
            return pipe.recv()

        try:
            result: _Result = await asyncio.to_thread(exchange)
            self._pipe = pipe
            return result
        except EOFError:
            return job.lost(ran_out_of_time(process))
        except (OSError, RecursionError):
            return job.lost(False)
        finally:
            if self._pipe is not pipe:
                process.kill()


class Crew:
    """The first worker is always at hand. The others start once work is seen to be waiting."""

    def __init__(self) -> None:
        self._workers = [Worker()]

    def stop(self) -> None:
        for worker in self._workers:
            worker.stop()

    async def share(self, items: Iterable[_Item], do: Callable[[Worker, _Item], Awaitable[None]]) -> None:
        waiting = deque(items)

        async def lane(number: int) -> None:
            if number >= len(self._workers):
                await asyncio.sleep(_BEFORE_ANOTHER * number)
                if not waiting:
                    return
                self._workers.append(Worker())
            worker = self._workers[number]
            while waiting:
                await do(worker, waiting.popleft())
            for other in lanes[len(self._workers) :]:
                other.cancel()

        async with asyncio.TaskGroup() as group:
            lanes = [group.create_task(lane(n)) for n in range(min(cores(), _MOST_WORKERS, len(waiting)))]
