"""How the page refers to a block: its address, its heading and its sign."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property
from itertools import groupby

from bnd.derivation.results import Report
from bnd.elaborate.model import Block, Kind
from bnd.render.graph.model import LOOKS, TRUSTED, UNEXPECTED, status_of
from bnd.render.page.additions import Additions
from bnd.render.page.mathml import mathml, safe
from bnd.render.page.remarks import MENDED, READING, Remark, Remarks
from bnd.render.page.setting import sentence
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

DOUBT = "reading"
# As in Pandoc, a dollar sign with a space on its inner side, or that closes before a digit, is only money.
_CODE_OR_FORMULA = re.compile(r"(`[^`]+`|\$\$[^$`]+\$\$|\$(?!\s)[^$`]+(?<!\s)\$(?!\d))")
ADDED = '<span class="tag added">added assumption</span>'
WORDS = {
    PROVED: "proved",
    REFUTED: "does not follow",
    DOUBT: "does not follow on one reading",
    UNKNOWN: "not decided",
    UNEXPECTED: "proved, but expected to fail",
    TRUSTED: "taken on trust",
}


def badge(status: str, words: str = "") -> str:
    sign = "~" if status == DOUBT else LOOKS[status].sign
    return f'<span class="badge {status}" title="{WORDS[status]}">{sign} {words}</span>'


def _in_words(name: str) -> str:
    """`lemma_c_2_as_printed` is "Lemma C.2 as printed"."""
    words = re.sub(r"\b([a-z]|\d+) (\d+)\b", lambda own: f"{own[1].upper()}.{own[2]}", name.replace("_", " "))
    return words[:1].upper() + words[1:]


class Directory:
    def __init__(self, report: Report, kinds: list[Kind]) -> None:
        self.report, self.remarks = report, Remarks(report.project)
        self.ids: dict[Block | Kind, str] = {}
        seen: Counter[str] = Counter()
        subjects: list[Block | Kind] = [*report.checked, *kinds]
        for subject in subjects:
            name = f"kind-{subject.name}" if isinstance(subject, Kind) else subject.name
            seen[name] += 1
            self.ids[subject] = f"{name}-{seen[name]}" if seen[name] > 1 else name
        self._named = {block.name: block for block in report.checked}
        self._cites = Counter(block.cite for block in report.checked if not block.title)

    def tag(self, block: Block) -> str:
        return self.remarks.above(block.span)[1].tag or self.remarks.of_file(block.span.file)[1].tag

    def status(self, block: Block) -> str:
        checked = self.report.checked[block]
        is_a_doubt = checked.verdict == REFUTED and checked.ok and self.tag(block) == READING
        return DOUBT if is_a_doubt else status_of(checked)

    def heading(self, subject: Block | Kind) -> str:
        words = _in_words(subject.name)
        if isinstance(subject, Block) and subject.keyword == "arrow":
            for kind in filter(None, (subject.source, subject.target)):
                if kind.title.lower() == kind.name:  # it has the capitals that the name lacks
                    words = re.sub(rf"(?i)\b{re.escape(kind.name)}\b", kind.title, words)
            return f"Arrow {subject.title}: {words}" if subject.title else f"Arrow: {words}"
        if isinstance(subject, Kind) or subject.title or not subject.cite:
            return subject.title or words
        if self._cites[subject.cite] == 1 and subject.keyword != "refute":
            return subject.cite
        return words if subject.cite.strip("()") in words else f"{words}, {subject.cite}"

    def link(self, subject: Block | Kind, is_signed: bool = True) -> str:
        sign = badge(self.status(subject)) if isinstance(subject, Block) and is_signed else ""
        return f'<a href="#{safe(self.ids[subject])}">{sign}{safe(self.heading(subject))}</a>'

    @cached_property
    def additions(self) -> Additions:
        return Additions(self.report, self.remarks)

    def added_behind(self, block: Block) -> list[Block]:
        """A counterexample only gains from more assumptions, so it rests on none."""
        return [] if self.report.checked[block].verdict == REFUTED else self.additions.behind(block)

    def tags(self, block: Block) -> str:
        tag = self.tag(block)
        return f" <span class=tag>{tag}</span>" * bool(tag) + f" {ADDED}" * bool(self.added_behind(block))

    def entry(self, subject: Block | Kind) -> str:
        """In the list, where a tick beside a name alone would be taken for the printed result."""
        tag = self.tag(subject) if isinstance(subject, Block) else ""
        return self.link(subject).removesuffix("</a>") + f" <span class=tag>{tag}</span>" * bool(tag) + "</a>"

    def tagged_link(self, block: Block) -> str:
        return self.link(block) + self.tags(block)

    def mentioned(self, remark: Remark) -> list[Block]:
        """A name of one plain word is more likely just that word."""
        words = re.findall(r"\w+_\w+|(?<=`)\w+(?=`)", " ".join(remark.lines))
        return [self._named[word] for word in dict.fromkeys(words) if word in self._named]

    def inline(self, words: str) -> str:
        """LaTeX between dollar signs is typeset, and the names of blocks become links."""
        mentioned = self.mentioned(Remark("", (words,)))
        links = {
            block.name: self.link(block, is_signed=False) + f" ({MENDED})" * (self.tag(block) == MENDED)
            for block in mentioned
        }
        parts = []
        for position, part in enumerate(_CODE_OR_FORMULA.split(words)):
            if position % 2 and part.startswith("$"):
                typeset = mathml(part, part)
                parts.append(f"<span class=display>{typeset}</span>" if part.startswith("$$") else typeset)
            else:
                parts.append(re.sub(r"\w+", lambda found: links.get(found[0], found[0]), sentence(part)))
        return "".join(parts)

    def prose(self, remark: Remark) -> str:
        """Indented lines keep their layout."""
        runs = groupby(remark.lines, lambda line: line and ("pre" if line[0].isspace() else "p"))
        paragraphs = [(kind, self.inline("\n".join(run))) for kind, run in runs if kind]
        return "".join(f"<{kind} class=remark>{words}</{kind}>" for kind, words in paragraphs)
