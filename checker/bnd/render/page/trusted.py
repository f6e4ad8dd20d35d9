"""The inequalities that are taken on trust, for one block and for a whole report."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bnd.elaborate.model import Block
from bnd.kernel.statement import Hypothesis
from bnd.render.explanation.claims import given_in_words
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Paragraph, joined
from bnd.render.graph.model import TRUSTED
from bnd.render.page.letters import Glossary, listing
from bnd.render.page.names import Directory
from bnd.render.page.remarks import UNSTATED
from bnd.render.page.setting import Html
from bnd.render.trust import Given, assumed, how_many
from bnd.search.interface import PROVED


def stated(line: Hypothesis, cite: str) -> Paragraph:
    return Paragraph(joined([*given_in_words(line), f"[{cite}]" * bool(cite)]))


class Trust:
    def __init__(self, directory: Directory) -> None:
        self._directory, self.givens = directory, directory.givens
        self._blocks = {(block.name, block.span.file): block for block in directory.report.checked}

    def _formulas(self, givens: Iterable[Given]) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Those of each owner under its name, and what their letters mean."""
        directory = self._directory
        for owner, own in self._by_owner(assumed(givens)).items():
            lines = [stated(given.hypothesis, given.cite) for given in own]
            link = directory.link(owner, is_signed=directory.status(owner) == TRUSTED)
            markup = f"<h4>{link}</h4><div class=d1>{Html(Names(owner.statement)).body(lines)}</div>"
            yield markup, Glossary(directory).of_statement(owner, lines)

    def _with_folded_letters(self, givens: Iterable[Given]) -> str:
        return "".join(
            markup + f"<details class=d1><summary>Its letters</summary>{names}</details>" * bool(names)
            for markup, letters in self._formulas(givens)
            for names in [listing(letters)]
        )

    def _handed_on(self, givens: Iterable[Given]) -> str:
        owners = self._by_owner(given for given in givens if given.hands_on)
        links = "; ".join(self._directory.link(owner, is_signed=False) for owner in owners)
        words = (
            f"Also assumed, and not counted: lines that only hand a quantity on under a new name, in {links}."
        )
        return f"<p class=rests>{words}</p>" * bool(links)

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
        """A name is explained where it first has its meaning, and again where that changes."""
        parts, known = [self._unstated([block])], dict[str, str]()
        for markup, letters in self._formulas(self.givens[block]):
            parts += markup, listing((name, words) for name, words in letters if known.get(name) != words)
            known.update(letters)
        return "".join(parts) + self._handed_on(self.givens[block])

    def _standing(self) -> list[Block]:
        status = self._directory.status
        return [block for block in self._directory.report.checked if status(block) in (PROVED, TRUSTED)]

    def _all(self) -> list[Given]:
        """A hypothesis of a theorem is left out if everything that uses the theorem proves it."""
        standing, status = self._standing(), self._directory.status
        steps = {step for block in standing for step in (*block.path, *block.uses)}
        ends = [block for block in standing if block not in steps or status(block) == TRUSTED]
        owners = self._by_owner(given for block in ends for given in self.givens[block])
        return [given for owner in standing for given in owners.get(owner, ())]

    def in_all(self) -> tuple[list[Given], list[Given]]:
        """Those of the statements that are trusted as a whole, and those of proved steps."""
        whole: list[Given] = []
        partly: list[Given] = []
        for owner, givens in self._by_owner(assumed(self._all())).items():
            (whole if self._directory.status(owner) == TRUSTED else partly).extend(givens)
        return whole, partly

    def of_all(self) -> str:
        unstated, (whole, partly) = self._unstated(self._standing()), self.in_all()
        quoted = "<p>The tick of each of these steps is only for what it derives from the lines below.</p>"
        return (
            f"<h3>Outside any inequality</h3>{unstated}" * bool(unstated)
            + f"<h3>Statements taken on trust: {how_many(len(whole))}</h3>" * bool(whole)
            + self._with_folded_letters(whole)
            + f"<h3>Hypotheses of proved steps: {how_many(len(partly))}</h3>{quoted}" * bool(partly)
            + self._with_folded_letters(partly)
            + self._handed_on(self._all())
        )
