"""The assumptions that an author adds to the source, and the results that rest on each."""

from __future__ import annotations

from bnd.derivation.results import Report
from bnd.elaborate.model import Block, Origin
from bnd.render.explanation.spelling import used_hypotheses
from bnd.render.page.remarks import ADDITION, Remarks
from bnd.render.trust import is_added


def _is_added(origin: Origin, owner: Block) -> bool:
    return origin.role == "given" and origin.owner == owner.name and is_added(origin.cite)


def added_givens(block: Block) -> list[Origin]:
    return [origin for origin in (*block.hypotheses, *block.general) if _is_added(origin, block)]


class Additions:
    """A block adds an assumption by a paragraph of its comment, or by a given whose citation says so."""

    def __init__(self, report: Report, remarks: Remarks) -> None:
        self._report = report
        self._below: dict[Block, list[Block]] = {}  # the blocks that add one, among it and all its steps
        for block in report.project.blocks:
            adds = remarks.labelled(block.span, ADDITION).lines or added_givens(block)
            inherited = [own for step in (*block.path, *block.uses) for own in self._below[step]]
            self._below[block] = list(dict.fromkeys([*inherited, *[block] * bool(adds)]))

    def owners(self) -> list[Block]:
        return [block for block, below in self._below.items() if block in below]

    def behind(self, block: Block) -> list[Block]:
        return [owner for owner in self._below[block] if not self._does_without(block, owner)]

    def _does_without(self, block: Block, owner: Block) -> bool:
        """Only of the added givens of a step on its own path can the proof tell that it needs none."""
        others = [step for step in (*block.path, *block.uses) if step is not owner]
        if owner not in block.path or any(owner in self._below[step] for step in others):
            return False
        added = {position for position, origin in enumerate(block.hypotheses) if _is_added(origin, owner)}
        used = used_hypotheses(self._report.checked[block])
        is_general = any(_is_added(origin, owner) for origin in block.general)
        return bool(added) and not is_general and used is not None and added.isdisjoint(used)
