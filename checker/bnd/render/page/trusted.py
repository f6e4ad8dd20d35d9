"""The inequalities that are taken on trust, for one block and for a whole report."""

from __future__ import annotations

from collections.abc import Iterable

from bnd.elaborate.model import Block
from bnd.kernel.quantifiers import approach
from bnd.kernel.statement import Hypothesis
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Paragraph, endings, joined, optional
from bnd.render.graph.model import TRUSTED
from bnd.render.page.letters import Letters
from bnd.render.page.mathml import safe
from bnd.render.page.names import Directory
from bnd.render.page.remarks import UNSTATED
from bnd.render.page.setting import Html
from bnd.render.trust import Given, trusted_givens
from bnd.search.interface import PROVED


def stated(line: Hypothesis, cite: str) -> Paragraph:
    provided = optional("provided that {}", [claim for claim in line.provided if not approach(claim)])
    return Paragraph(joined([line.claim, provided, *endings(line), f"[{cite}]" * bool(cite)]))


class Trust:
    def __init__(self, directory: Directory) -> None:
        self._directory, self.givens = directory, trusted_givens(directory.report.project)
        self._blocks = {(block.name, block.span.file): block for block in directory.report.checked}

    def _formulas(self, owner: Block, givens: Iterable[Given]) -> str:
        lines = [stated(given.hypothesis, given.cite) for given in givens]
        letters = Letters(self._directory).of_statement(owner, lines)
        return Html(Names(owner.statement)).body(lines) + letters

    def _by_owner(self, givens: Iterable[Given]) -> dict[Block, list[Given]]:
        owners: dict[Block, list[Given]] = {}
        for given in dict.fromkeys(givens):
            owners.setdefault(self._blocks[given.owner, given.span.file], []).append(given)
        return owners

    def _unstated(self, blocks: Iterable[Block]) -> str:
        """What the comments of these blocks, and of their steps, say is trusted outside any inequality."""
        directory, below = self._directory, set(blocks)
        for block in reversed(directory.report.project.blocks):
            below.update((*block.path, *block.uses) if block in below else ())
        return "".join(
            f"<h4>In {directory.link(block, is_signed=False)}</h4>{directory.prose(remark)}"
            for block in directory.report.checked
            if block in below and (remark := directory.remarks.labelled(block.span, UNSTATED)).lines
        )

    def of(self, block: Block) -> str:
        return self._unstated([block]) + "".join(
            f"<h4>{self._directory.link(owner, is_signed=False)}</h4>{self._formulas(owner, givens)}"
            for owner, givens in self._by_owner(self.givens[block]).items()
        )

    def of_all(self) -> str:
        """A hypothesis of a theorem is left out if everything that uses the theorem proves it."""
        status, link = self._directory.status, self._directory.link
        standing = [block for block in self._directory.report.checked if status(block) in (PROVED, TRUSTED)]
        steps = {step for block in standing for step in (*block.path, *block.uses)}
        ends = [block for block in standing if block not in steps or status(block) == TRUSTED]
        owners = self._by_owner(given for block in ends for given in self.givens[block])
        whole, partly = [], []
        for owner in filter(owners.__contains__, standing):
            formulas = f"<div class=d1>{self._formulas(owner, owners[owner])}</div>"
            if status(owner) == TRUSTED:
                whole.append(f"<h4>{link(owner)}</h4>{formulas}")
            else:
                cites = "; ".join(dict.fromkeys(given.cite for given in owners[owner] if given.cite))
                words = f"In {safe(self._directory.heading(owner))}: {safe(cites) or 'its hypotheses'}"
                partly.append(f"<details><summary>{words}</summary>{formulas}<p>{link(owner)}</p></details>")
        unstated = self._unstated(standing)
        opening = f"<h3>Outside any inequality</h3>{unstated}" * bool(unstated)
        return (
            opening
            + f"<h3>Statements taken on trust ({len(whole)})</h3>{''.join(whole)}" * bool(whole)
            + (
                "<h3>Hypotheses of proved steps</h3><p>Each of these steps starts from inequalities that it "
                f"only quotes. Its tick is for what it derives from them.</p>{''.join(partly)}"
            )
            * bool(partly)
        )
