"""What the page says about a kind, a block, or one node of a derivation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from html import escape
from itertools import compress

from bnd.derivation.results import Checked, Report
from bnd.diagnostics import Span
from bnd.elaborate.model import Block, Kind
from bnd.kernel.statement import Statement
from bnd.render import messages
from bnd.render.explanation import explain
from bnd.render.failures import counterexamples
from bnd.render.graph.drawing import paragraph, svg_element
from bnd.render.graph.kinds import route
from bnd.render.graph.model import LOOKS, Line, Node, Run, legible, plain, title
from bnd.render.graph.typeset import Definitions
from bnd.render.page.plots import goal_plots, ratio_plot, regime_plots
from bnd.render.statement import hypothesis_text, statement_lines
from bnd.render.trust import stated_hypotheses, trusted_givens
from bnd.search.interface import PROVED

_TEXT_WIDTH = 360


def safe(words: str) -> str:
    return escape("\n".join(map(legible, words.split("\n"))))


def _sentence(words: str) -> str:
    return re.sub("`([^`]+)`", r"<code>\1</code>", safe(words))


def badge(status: str, words: str = "") -> str:
    return f'<span class="badge {status}" title="{status}">{LOOKS[status].sign} {words}</span>'


def _section(heading: str, body: str) -> str:
    return f"<h3>{heading}</h3>{body}" if body else ""


def _items(items: Iterable[str]) -> str:
    listed = "".join(f"<li>{item}</li>" for item in items)
    return f"<ul>{listed}</ul>" if listed else ""


def _citation(cites: Iterable[str]) -> str:
    return _section("Citation", "".join(f"<p>{safe(cite)}</p>" for cite in dict.fromkeys(cites) if cite))


def _lines(lines: Iterable[str]) -> str:
    return "<pre>" + "\n".join(map(safe, lines)) + "</pre>"


def _proof(checked: Checked) -> str:
    """The panel is narrower than a terminal, so paragraphs are joined up for the browser to wrap."""
    paragraphs = re.sub(r"\n {4,}(?![ ]|\([A-Z]|Case )", " ", explain(checked)).splitlines()
    return "".join(
        f'<p class="proof" style="margin-left: {len(words) - len(words.lstrip())}ex">{safe(words)}</p>'
        for words in paragraphs
    )


def _own_statement(block: Block) -> Statement:
    """Without what its steps bring in, or the goals that nobody wrote."""
    whole = block.statement
    givens = (given for given, origin in stated_hypotheses(block) if origin.owner == block.name)
    goals = compress(whole.goals, (origin.role == "show" for origin in block.goals))
    return Statement(whole.assumptions, tuple(givens), whole.choices, tuple(goals), constants=whole.constants)


class Panels:
    def __init__(self, report: Report, definitions: Definitions) -> None:
        self._report, self._definitions = report, definitions
        self._trusted = trusted_givens(report.project)
        self._file_lines = cache(lambda file: report.project.texts[file].split("\n"))
        subjects: list[Block | Kind] = [*report.project.kinds, *report.checked]
        self.ids = {subject: f"p{number}" for number, subject in enumerate(subjects)}

    def link(self, block: Block) -> str:
        name = safe(block.name).replace("_", "_<wbr>")
        steps = " ".join(self.ids[step] for step in route(block))
        return (
            f'<button data-panel="{self.ids[block]}" data-route="{steps}">'
            f"{badge(self._report.checked[block].verdict)}<span>{name}</span></button>"
        )

    def _source(self, spans: Iterable[Span]) -> str:
        body = ""
        for span in dict.fromkeys(spans):
            lines = "\n".join(
                line.rstrip() for line in self._file_lines(span.file)[span.line - 1 : span.end_line]
            )
            body += f'<p class="place">{safe(span.file)}:{span.line}</p><pre>{safe(lines)}</pre>'
        return _section("Source", body)

    def _typeset(self, lines: Sequence[Line]) -> str:
        return svg_element(paragraph(lines, _TEXT_WIDTH, self._definitions), " ".join(map(plain, lines)))

    def kind(self, kind: Kind) -> str:
        ending = [block for block in self._report.checked if block.target is kind]
        indices = dict.fromkeys(kind.families, "(j)")
        indices |= {field: f"[{', '.join('klmnij'[:count])}]" for field, count in kind.sequences}
        fields = ", ".join(field + indices.get(field, "") for field in kind.fields)
        return (
            f"<h2>{safe(title(kind))}</h2>"
            + _section("Loss", self._typeset([(Run(kind.loss, kind.loss, 16),)]) if kind.loss else "")
            + _section("Fields", f"<p>{safe(fields)}</p>")
            + _section("Reached by", _items(map(self.link, ending)))
            + self._source([kind.span])
        )

    def block(self, checked: Checked, in_full: bool) -> str:
        block, outcome = checked.block, checked.outcome
        verdict = messages.verdict(checked)
        body = f"<h2>{safe(block.name)}</h2><p>{badge(checked.verdict, verdict)} {safe(block.title)}</p>"
        body += _items(map(_sentence, checked.notes)) + _citation([block.cite])
        for index, example in counterexamples(checked):
            words = messages.counterexample(block, index, example)
            lead = f"<p>{_sentence(messages.goal(block, index))} does not follow.</p>"
            body += _section("Counterexample", lead + _items(map(_sentence, words)) + ratio_plot(example))
        body += _section("Statement", _lines(statement_lines(_own_statement(block), block.inputs)))
        if outcome:
            findings = _items(map(_sentence, messages.findings(block, outcome)))
            plots = ""
            if block.minimize:
                plots = regime_plots(block, block.minimize[0], outcome.regimes)
            elif in_full and block.path and outcome.verdict == PROVED:
                plots = goal_plots(block)
            body += _section("Findings", findings + plots)
        body += _section("Rests on", _items(map(self.link, (*block.path, *block.uses))))
        body += _section("Proof", _proof(checked) if outcome else "")
        givens = (
            f"<code>{safe(hypothesis_text(given.hypothesis))}</code> "
            f'<span class="place">{safe(", ".join(filter(None, (given.owner, given.cite))))}</span>'
            for given in self._trusted[block]
        )
        body += self._source([block.span]) + _section("Taken on trust", _items(givens))
        whole = _lines(statement_lines(block.statement, block.inputs))
        return f"{body}<details><summary>As the kernel got it</summary>{whole}</details>"

    def node(self, node: Node, block: Block) -> str:
        """It is shown above the panel of its block."""
        origins = [getattr(block, node.part[0])[index] for index in node.part[1]] if node.part else []
        cites = _citation(origin.cite for origin in origins)
        return self._typeset(node.lines) + cites + self._source(origin.written for origin in origins)
