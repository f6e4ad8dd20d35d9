"""What stands beside the editor: a card for each block and for each error."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

from bnd.derivation.results import Advice, Checked, Report
from bnd.diagnostics import Diagnostic, Span
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Block
from bnd.playground.markup import button, place
from bnd.playground.turns import Message
from bnd.render.explanation import document, explain
from bnd.render.graph.kinds import kinds_in, map_picture
from bnd.render.graph.model import Definitions
from bnd.render.page.articles import Articles, folded
from bnd.render.page.mathml import safe, with_punctuation
from bnd.render.page.names import WORDS, Directory, badge
from bnd.render.page.parts import Parts, figure
from bnd.render.page.quantifiers import quantifiers
from bnd.render.page.setting import full_sentence
from bnd.search.interface import PROVED, REFUTED

WAITING, ERROR = "waiting", "error"
_SHOWN_ELSEWHERE = ("quantifiers", "source")
_MOST_ERRORS = 20  # the others are underlined
_serials = count()


def _applying(advice: Advice) -> str:
    return " " + button("Apply", "apply", advice.edits, "apply")


def _with_outlines(markup: str, outlines: Definitions) -> str:
    shapes = "".join(outlines.values())
    return markup + f"<svg class=outlines aria-hidden=true><defs>{shapes}</defs></svg>" * bool(shapes)


class Cards:
    """`waiting` are the blocks that have no verdict yet. `memory` is kept from one report to the next."""

    def __init__(
        self, report: Report, file: str = "", waiting: Collection[Block] = (), memory: Memory | None = None
    ) -> None:
        self._report, self._file, self._waiting, self._memory = report, file, waiting, memory or Memory()
        self._directory = Directory(report, kinds_in(report))
        self._articles, self._parts = Articles(self._directory, _applying), Parts(self._directory)

    def _status(self, block: Block) -> str:
        return WAITING if block in self._waiting else self._directory.status(block)

    def _account(self, checked: Checked) -> tuple[str, str, int]:
        """The statement, the rest, and a number that changes when the parts that open may have."""
        block = checked.block

        def written() -> tuple[str, str, int]:
            statement, findings = self._articles.account(checked)
            if order := quantifiers(block):
                order = f"<div class=reading-order><h4>The quantifiers, in order</h4>{order}</div>"
            parts = [n for n in self._parts.makers(checked, Definitions()) if n not in _SHOWN_ELSEWHERE]
            rest = order if block in self._waiting else findings + order + folded(parts)
            return with_punctuation(statement), with_punctuation(rest), next(_serials)

        linked = (block, *block.path, *block.uses, *self._articles.mended(block))
        inputs = [(own, self._status(own), self._directory.heading(own)) for own in linked], checked.advice
        return self._memory.recall((block.span.file, block.name), inputs, written)

    def _heading(self, block: Block) -> str:
        status, is_expected = self._status(block), block.keyword == "refute"
        if status == WAITING:
            sign = f'<span class="badge {WAITING}"></span>'
        else:
            look = self._directory.look(block)
            sign = badge(look, WORDS[look] + ", as stated" * (is_expected and status == REFUTED))
        tags = "" if block in self._waiting else self._directory.tags(block)
        return f"{safe(self._directory.heading(block))} {sign}{tags}"

    def _card(self, checked: Checked) -> Message:
        block = checked.block
        card = {"id": self._directory.ids[block], "status": self._status(block), "span": block.span}
        if block.span.file not in self._report.project.files:
            html = f"<details data-part=imported><summary>{self._heading(block)}</summary></details>"
            return card | {"html": html, "serial": [hash(block), card["status"]], "isImported": True}
        statement, rest, serial = self._account(checked)
        if card["status"] != WAITING and checked.verdict == PROVED and block.has_goals:
            statement += f"<p class=buttons>{button('Copy the proof as LaTeX', 'copyLatex', card['id'])}</p>"
        html = f"<h3>{self._heading(block)} {place(block.span, self._file)}</h3>{statement}{rest}"
        return card | {"html": html, "serial": serial, "isExpected": checked.ok}

    def _unread(self, span: Span, name: str) -> Message:
        """Its last statement stays, so that the page does not jump at each half-typed line."""
        last = self._memory.latest((span.file, name))
        before = f"<div class=outdated inert>{last[0]}</div>" if last else ""
        sign = f'<span class="badge {ERROR}">not read</span>'
        html = f"<h3><code>{safe(name)}</code> {sign} {place(span, self._file)}</h3>"
        errors = "".join(map(self._error, self._errors_in(span)))
        html += (errors or "<p>There is an error in it, or in something that it rests on.</p>") + before
        return {"id": f"unread-{name}-{span.line}", "status": ERROR, "span": span, "html": html}

    def _errors_in(self, span: Span) -> list[Diagnostic]:
        errors = self._report.errors[:_MOST_ERRORS]
        return [e for e in errors if e.span.file == span.file and span.line <= e.span.line <= span.end_line]

    def _error(self, error: Diagnostic) -> str:
        hint = f"<p class=hint>{full_sentence(error.hint)}</p>" * bool(error.hint)
        fixes = " ".join(button(fix.title, "apply", fix.edits, "apply") for fix in error.fixes)
        words = f"{full_sentence(error.message)} {place(error.span, self._file)}"
        return f"<div class=fault><p>{words}</p>{hint}{fixes}</div>"

    def _loose(self, unread: Collection[Span]) -> Iterator[Message]:
        """Errors outside the blocks, and what a manuscript hides."""
        placed = [error for span in unread for error in self._errors_in(span)]
        for number, error in enumerate(e for e in self._report.errors[:_MOST_ERRORS] if e not in placed):
            yield {"id": f"error-{number}", "status": ERROR, "span": error.span, "html": self._error(error)}
        for number, (span, name, reason) in enumerate(self._report.project.skipped):
            words = full_sentence(f"skipped: {f'`{name}`' if name else span.file}, {reason}")
            html = f"<p>{words} {place(span, self._file)}</p>"
            yield {"id": f"skipped-{number}", "status": "skipped", "span": span, "html": html}

    def all(self) -> list[Message]:
        """In the order of the text, and then what is imported."""
        project = self._report.project
        order = {file: position for position, file in enumerate(project.files)}
        unread = {span: name for span, name in project.failed.items() if span.file in order}
        cards = [*map(self._card, self._report.checked.values()), *self._loose(unread)]
        cards += (self._unread(span, name) for span, name in unread.items())
        return sorted(cards, key=lambda card: (order.get(card["span"].file, len(order)), card["span"]))

    def summary(self) -> str:
        theorems, errors = self._report.theorems, len(self._report.errors)
        decided = [checked for checked in theorems if checked.block not in self._waiting]
        counts = Counter((self._directory.status(c.block), c.ok and c.verdict == REFUTED) for c in decided)
        badges = [f'<span class="badge {ERROR}">{errors} error{"s" * (errors > 1)}</span>'] * bool(errors)
        for (status, is_expected), number in counts.items():
            words = WORDS[status].replace("does", "do") if number > 1 else WORDS[status]
            badges.append(badge(status, f"{number} {words}{', as stated' * is_expected}"))
        return " ".join(badges)

    def part(self, address: str, name: str) -> str:
        """HTML, but for the part "latex". Nothing if the block or the part is gone."""
        outlines = Definitions()
        for block, checked in self._report.checked.items():
            if self._directory.ids[block] != address:
                continue
            if name == "latex":
                return explain(checked, latex=True)
            if name == "imported":
                return "".join(self._account(checked)[:2])
            if make := self._parts.makers(checked, outlines).get(name):
                markup = with_punctuation(make()) or "<p>There is nothing to show.</p>"
                latex = self._latex(checked) if name in ("proof", "statement") else ""
                return _with_outlines(latex + markup, outlines)
        return ""

    def _latex(self, checked: Checked) -> str:
        latex, what = explain(checked, latex=True), "proof" if checked.verdict == PROVED else "argument"
        file = {"name": f"{checked.block.name}.tex", "text": document([latex]) + "\n"}
        buttons = (
            button(f"Copy the {what} as LaTeX", "copy", latex),
            button("Download .tex", "download", file),
        )
        return f"<p class=buttons>{' '.join(buttons)}</p>"

    def map(self) -> str:
        if not kinds_in(self._report):
            return ""
        return figure(map_picture(self._report), self._directory, Definitions(), is_whole=True)
