"""The parts of an article that open on demand. They are most of the page, so they are stored compressed."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block, Kind
from bnd.render.explanation import sections
from bnd.render.graph.model import Definitions, Edge, Node, Picture, plain
from bnd.render.graph.steps import derivation_picture
from bnd.render.page.mathml import safe, with_punctuation
from bnd.render.page.names import Directory
from bnd.render.page.plots import goal_plots, regime_plots
from bnd.render.page.quantifiers import quantifiers
from bnd.render.page.setting import citing
from bnd.render.page.trusted import Trust
from bnd.search.interface import PROVED


class Opened(NamedTuple):
    parts: dict[str, str]
    outlines: Definitions


def figure(picture: Picture, directory: Directory, outlines: Definitions, is_whole: bool = False) -> str:
    """Each box and arrow leads to its article. Unless it `is_whole`, the page supplies its outlines."""
    from bnd.render.graph.drawing import drawn, svg_element  # it loads a font

    def attributes(item: Node | Edge) -> str:
        subject: Block | Kind | None = item.subject
        if subject is None:
            return ""
        if isinstance(item, Node) and isinstance(subject, Block) and item.part:
            owners = {getattr(subject, item.part[0])[index].owner for index in item.part[1]}
            subject = next((own for own in directory.report.checked if {own.name} == owners), subject)
        words = subject.name if isinstance(item, Edge) else " ".join(map(plain, item.lines[:2]))
        stop = "tabindex=-1 role=link"
        return f' data-to="{safe(directory.ids[subject])}" {stop} aria-label="{safe(words)}"'

    image = svg_element(drawn([picture], outlines, attributes), picture.title, outlines if is_whole else None)
    return f"<div class=picture tabindex=0>{image}</div>"


class Parts:
    def __init__(self, directory: Directory) -> None:
        self._directory, self.trust = directory, Trust(directory)
        # A name of one plain word could be a word of the proof.
        named = [block for block in directory.report.checked if "_" in block.name]
        self._setting = citing({block.name: directory.heading(block) for block in named})

    def makers(self, checked: Checked, outlines: Definitions | None) -> dict[str, Callable[[], str]]:
        """By name. One may find nothing to show. Without `outlines` to add to, there are no pictures."""
        block, outcome, directory = checked.block, checked.outcome, self._directory
        has_claims = any(origin.role == "show" for origin in block.goals) or bool(block.minimize)
        makers: dict[str, Callable[[], str]] = {}
        if has_claims:
            name = "proof" if checked.verdict == PROVED else "statement"
            makers[name] = lambda: "".join(sections(checked, self._setting))
            makers["quantifiers"] = lambda: quantifiers(block)
        if outcome and (target := block.minimize):
            makers["rates"] = lambda: regime_plots(block, target[0], outcome.regimes)
        elif outlines is not None and block.path and checked.verdict == PROVED:
            makers["rates"] = lambda: goal_plots(block)
        if outlines is not None and outcome:
            makers["derivation"] = lambda: figure(
                derivation_picture(checked, directory.report), directory, outlines
            )
        if self.trust.givens[block] and (has_claims or directory.status(block) == PROVED):
            makers["trust"] = lambda: self.trust.of(block)
        return makers | {"source": lambda: self._source(block)}

    def of(self, checked: Checked, is_drawn: bool) -> Opened:
        outlines = Definitions()
        parts = {name: make() for name, make in self.makers(checked, outlines if is_drawn else None).items()}
        return Opened({name: with_punctuation(part) for name, part in parts.items() if part}, outlines)

    def _source(self, block: Block) -> str:
        remarks, span = self._directory.remarks, block.span
        source = safe("\n".join(remarks.lines(span.file)[span.line - 1 : span.end_line]))
        return f"<p class=place>{safe(remarks.file_name(span.file))}:{span.line}</p><pre>{source}</pre>"
