"""One document of the page: takes its edits and questions, and sends views and answers."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Coroutine
from time import monotonic
from typing import Any

import networkx as nx

from bnd.derivation.checking import requiring_a_block, task_of
from bnd.derivation.derive.request import assignments, derive
from bnd.derivation.derive.results import DeriveError
from bnd.derivation.graph import derivation_graph
from bnd.derivation.repairs.advising import advised
from bnd.derivation.results import Report
from bnd.diagnostics import Span
from bnd.editing import lookup
from bnd.editing.analysis import Analysis
from bnd.editing.problems import fixes_at, problems
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Block, Project
from bnd.elaborate.project import load
from bnd.playground import routes
from bnd.playground.cards import Cards
from bnd.playground.turns import Message, Turns, WebPage
from bnd.render.failures import Failure
from bnd.render.graph.model import CannotDraw
from bnd.render.page import REPAIR_SECONDS, page
from bnd.render.page.setting import full_sentence, sentence
from bnd.syntax.embedded import Excerpt, is_manuscript

SLOWER = 3  # about how much longer a search takes in a browser
_QUICK = 2.0  # seconds for a goal, before the others get their turn
_BETWEEN_VIEWS = 0.5  # seconds, while goals are being decided
_NAMES_A_BLOCK = re.compile(r"(^|[;{%])\s*(use|path)\s[^;]*$")


class Refusal(Exception):
    """A question has no answer, for a reason that the user can mend."""


class Session:
    """A message has a `kind`. Those that are no questions are "open", "edit" and "stop"."""

    def __init__(self, web_page: WebPage) -> None:
        self._page, self.turns = web_page, Turns(web_page, self._show_progress)
        self._tasks: set[asyncio.Task[None]] = set()
        self._questions: dict[str, Callable[..., Awaitable[object]]] = {
            "completions": self._completions,
            "hover": self._hover,
            "part": self._part,
            "map": self._map,
            "ends": self._ends,
            "derive": self._derive,
            "report": self._report,
        }
        self._file, self._revision, self._shown_at, self._shown = "", 0, 0.0, Message()
        self._memory_of_cards, self._memory_of_all = Memory(), Memory()
        self._analysis, self._checking = self._new_analysis(), asyncio.Event()

    def _new_analysis(self) -> Analysis:
        return Analysis(lambda _: self._show(), self.turns, self.turns.limit, True, _QUICK, False)

    def receive(self, message: Message) -> None:
        kind = message["kind"]
        if kind in self._questions:
            self._start(self._answer(message))
            return
        self._analysis.stop()
        for task in self._tasks:
            task.cancel()
        if kind == "stop":
            self._checking.set()
            return
        if kind == "open":
            self._open(message)
        self._revision, self._checking = message["revision"], asyncio.Event()
        self._analysis.change(self._file, message["text"])
        self._start(self._check())

    def _open(self, message: Message) -> None:
        if (message["seconds"], message["fatal"]) != (self.turns.limit, self.turns.fatal):
            self.turns.limit, self.turns.fatal = message["seconds"], message["fatal"]
            self._analysis = self._new_analysis()
        self._analysis.change(self._file, None)
        self._file, self._analysis.beside, self._memory_of_cards = message["file"], message["files"], Memory()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _check(self) -> None:
        try:
            await self.turns.run(lambda: self._analysis.project(self._file))
            self._shown_at = 0
            self._analysis.start()
            assert self._analysis.running
            await self._analysis.running
            self._checking.set()
            self._show()
        except Exception as fault:
            self._checking.set()
            self._page.send({"kind": "fault", "revision": self._revision, "message": _as_a_fault(fault)})

    def _waiting(self, report: Report) -> set[Block]:
        """Those that are not decided yet, and those that rest on them."""
        tasks, project = set(self._analysis.waiting[self._file]), report.project
        if not tasks:
            return set()
        own = [b for b in report.checked if b.has_goals and task_of(project, b, self.turns.limit) in tasks]
        return {block for layer in nx.bfs_layers(derivation_graph(project), own) for block in layer}

    def _now(self) -> tuple[Report, set[Block], Cards]:
        report = self._analysis.report(self._file)
        waiting = {block for block in self._waiting(report) if block.has_goals}
        return report, waiting, Cards(report, self._file, waiting, self._memory_of_cards)

    def _show_progress(self) -> None:
        if monotonic() - self._shown_at > _BETWEEN_VIEWS:
            self._show()

    def _show(self) -> None:
        report, waiting, cards = self._now()
        decided = Report(
            report.project, {b: c for b, c in report.checked.items() if b not in waiting}, report.errors
        )
        regions = report.project.regions.get(self._file, ())
        view = {
            "kind": "view",
            "revision": self._revision,
            "phase": "checking" if waiting else "done" if self._checking.is_set() else "advising",
            "summary": cards.summary(),
            "cards": cards.all(),
            "problems": [_problem(decided, own) for own in problems(decided, self._file)],
            "rows": [[own.rows.start, own.rows.stop] for own in regions if isinstance(own, Excerpt)],
        }
        if view != self._shown:
            self._page.send(view)
        self._shown, self._shown_at = view, monotonic()

    async def _answer(self, question: Message) -> None:
        answer: Message = {"kind": "answer", "id": question["id"]}
        try:
            answer["result"] = await self._questions[question["kind"]](**question["arguments"])
        except (Refusal, CannotDraw, DeriveError) as refusal:
            reasons = filter(None, (str(refusal), getattr(refusal, "hint", "")))
            answer["refusal"] = " ".join(map(full_sentence, reasons))
        except Exception as fault:
            answer["refusal"] = _as_a_fault(fault)
        self._page.send(answer)

    def _texts(self) -> dict[str, str]:
        return self._analysis.beside | self._analysis.texts

    def _with_whole_library(self) -> Project:
        return load([self._file], self._texts(), self._memory_of_all, self.turns.limit, whole_library=True)

    async def _completions(self, line: int, column: int) -> dict[str, str]:
        place = Span(self._file, line, column, line, column)
        before = self._analysis.texts[self._file].split("\n")[line - 1][: column - 1]

        def words() -> dict[str, str]:
            names_a_block = _NAMES_A_BLOCK.search(before)
            project = self._with_whole_library() if names_a_block else self._analysis.project(self._file)
            return lookup.completions(project, self._analysis.written(place), place)

        return await self.turns.run(words)

    async def _hover(self, line: int, column: int) -> list[lookup.Section]:
        place = Span(self._file, line, column, line, column)

        def sections() -> list[lookup.Section]:
            written = self._analysis.written(place)
            return lookup.hover(self._analysis.report(self._file), written, place) if written else []

        return await self.turns.run(sections)

    async def _part(self, address: str, name: str) -> str:
        return await self.turns.run(lambda: self._now()[2].part(address, name))

    async def _decided(self) -> tuple[Report, Cards]:
        await self._checking.wait()
        report, waiting, cards = await self.turns.run(self._now)
        if waiting:
            raise Refusal("the check was stopped, and this needs all the verdicts")
        return report, cards

    async def _map(self) -> str:
        _, cards = await self._decided()
        return await self.turns.run(cards.map)

    async def _report(self) -> str:
        report = requiring_a_block((await self._decided())[0])
        if report.errors:
            raise Refusal(f"the text has an error: {report.errors[0].message}")
        seconds = min(self.turns.limit, SLOWER * REPAIR_SECONDS)
        return await self.turns.run(lambda: page(advised(report, seconds, expected=True)))

    async def _ends(self) -> Message:
        return routes.ends(await self.turns.run(self._with_whole_library))

    async def _derive(self, start: str, target: str, field: str, at: str) -> str:
        def derived() -> str:
            values = assignments(at) if at.strip() else {}
            result = derive(
                self._file, start, target or None, field or None, values, self._texts(), self.turns.limit
            )
            return routes.found(result, may_be_added=not is_manuscript(self._file))

        return await self.turns.run(derived)


def _as_a_fault(fault: Exception) -> str:
    return full_sentence(f"bnd itself failed, with `{fault!r}`. Please report this, with your text")


def _problem(report: Report, failure: Failure) -> Message:
    level, diagnostic, notes = failure
    sentences = filter(None, (diagnostic.message, *notes, diagnostic.hint))
    return {
        "level": level,
        "span": diagnostic.span,
        "html": "".join(f"<p>{sentence(words)}</p>" for words in sentences),
        "message": diagnostic.message,
        "fixes": [fix._asdict() for fix in fixes_at(report, diagnostic.span)],
    }
