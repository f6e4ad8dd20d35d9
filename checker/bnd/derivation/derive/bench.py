"""Checks the theorems that `derive` writes."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence

from bnd.derivation.checking import judged
from bnd.derivation.workers import Task, Workers, unknown
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Block, Project
from bnd.elaborate.project import load
from bnd.search.interface import PROVED, Outcome, Undecided


class Bench:
    """Loads and checks theorems as if they were saved beside the user's file."""

    def __init__(self, file: str, texts: Mapping[str, str], seconds: float, start: str) -> None:
        file = os.path.normpath(file)
        folder = os.path.dirname(file)
        self.seconds, self._texts, self._memory = seconds, texts, Memory()
        self._file = os.path.join(folder, "<derived>.bnd")
        self._outcomes: dict[Task, Outcome] = {}
        self.project = load([file], texts, self._memory, seconds, start=start)
        if not any(
            block.name == start and block.target and not block.source for block in self.project.blocks
        ):
            self.project = load(
                [file], texts, self._memory, seconds, whole_library=True
            )  # to list the starts
        self.names = set(self.project.names)
        paths = [os.path.relpath(path, folder or ".").replace(os.sep, "/") for path in self.project.files]
        self.imports = "".join(f'import "{path}"\n' for path in paths)

    def source(self, theorem: str) -> str:
        return f"{self.imports}\n{theorem}"

    def _load(self, theorem: str) -> Project:
        project = load(
            [self._file], {**self._texts, self._file: self.source(theorem)}, self._memory, self.seconds
        )
        if project.errors:
            raise Undecided(project.errors[0].message)
        return project

    def read(self, theorem: str) -> Block:
        return next(block for block in self._load(theorem).blocks if block.span.file == self._file)

    def question(self, theorem: str) -> Block:
        """The block, once all that it rests on is proved."""
        project = self._load(theorem)
        block = next(block for block in project.blocks if block.span.file == self._file)

        def decide(tasks: Sequence[Task]) -> Iterator[Outcome]:
            steps = self._decided([task for task in tasks if task.statement is not block.statement])
            for task in tasks:
                yield unknown(task.statement, "") if task.statement is block.statement else next(steps)

        outcome = judged(project, decide, self.seconds).checked[block].outcome
        if outcome and outcome.reason:
            raise Undecided(outcome.reason)
        return block

    def flaw(self, theorem: str) -> str:
        """Why it is not proved; nothing if it is."""
        try:
            [checked] = judged(self._load(theorem), self._decided, self.seconds).theorems
        except Undecided as fault:
            return str(fault)
        assert checked.outcome
        reasons = [checked.outcome.reason, *[goal.reason for goal in checked.outcome.goals], "it is refuted"]
        return "" if checked.verdict == PROVED else next(filter(None, reasons))

    def _decided(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """What the steps rest on is decided once."""
        new = [task for task in tasks if task not in self._outcomes]
        self._outcomes.update(zip(new, Workers().decide(new), strict=True))
        return (self._outcomes[task] for task in tasks)
