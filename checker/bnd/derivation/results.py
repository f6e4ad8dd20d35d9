"""The result of a run: what the terminal, JSON, pictures, the editor and the Python API all read."""

from __future__ import annotations

from dataclasses import dataclass

from bnd.diagnostics import Diagnostic
from bnd.elaborate.model import Block, Project
from bnd.search.outcome import PROVED, REFUTED, Outcome


@dataclass(frozen=True, slots=True)
class Checked:
    """A block and its verdict. One without goals is taken on trust, and has no outcome."""

    block: Block
    outcome: Outcome | None

    @property
    def verdict(self) -> str:
        return self.outcome.verdict if self.outcome else "trusted"

    @property
    def ok(self) -> bool:
        return self.outcome is None or self.verdict == (REFUTED if self.block.keyword == "refute" else PROVED)


@dataclass(frozen=True, slots=True)
class Report:
    project: Project
    checked: dict[Block, Checked]  # with the imported blocks that the others rest on
    errors: tuple[Diagnostic, ...]

    @property
    def theorems(self) -> list[Checked]:
        """The blocks with goals in the files that were asked for, in the order in which they are written."""
        order = {file: position for position, file in enumerate(self.project.files)}
        asked = [c for c in self.checked.values() if c.outcome and c.block.span.file in order]
        return sorted(asked, key=lambda c: (order[c.block.span.file], c.block.span.line, c.block.span.column))

    @property
    def ok(self) -> bool:
        return not self.errors and all(checked.ok for checked in self.theorems)
