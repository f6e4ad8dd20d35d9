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
from bnd.render.page.mathml import in_words, mathml, safe
from bnd.render.page.remarks import (
    ADDITION,
    BEYOND,
    DOUBTFUL,
    FALSE,
    MENDED,
    MENDED_PROOF,
    OPEN,
    READING,
    Remark,
    Remarks,
)
from bnd.render.page.setting import sentence
from bnd.render.trust import Given, assumed, how_many, trusted_givens
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

DOUBT, DOUBTED, PARTLY_OPEN = "reading", "doubted", "partly open"
# As in Pandoc, a dollar sign with a space on its inner side, or that closes before a digit, is only money.
_CODE_OR_FORMULA = re.compile(r"(`[^`]+`|\$\$[^$`]+\$\$|\$(?!\s)[^$`]+(?<!\s)\$(?!\d))")
_TAG_STYLES = {ADDITION: "added", FALSE: "grave", PARTLY_OPEN: "grave"}
WORDS = {
    PROVED: "proved",
    REFUTED: "does not follow",
    DOUBT: "does not follow on one reading",
    DOUBTED: "proved only on a doubtful reading",
    UNKNOWN: "not decided",
    UNEXPECTED: "proved, but expected to fail",
    TRUSTED: "taken on trust",
}


def badge(status: str, words: str = "") -> str:
    sign = "~" if status in (DOUBT, DOUBTED) else LOOKS[status].sign
    return f'<span class="badge {status}" title="{WORDS[status]}">{sign} {words}</span>'


def tag_markup(tag: str, words: str = "") -> str:
    style = f'"tag {_TAG_STYLES[tag]}"' if tag in _TAG_STYLES else "tag"
    return f"<span class={style}>{words or tag}</span>"


def worded(subject: Block | Kind) -> str:
    """Its name, as words."""
    words = in_words(subject.name)
    words = words[:1].upper() + words[1:]
    if isinstance(subject, Block) and subject.keyword == "arrow":
        for kind in filter(None, (subject.source, subject.target)):
            if kind.title.lower() == kind.name:  # it has the capitals that the name lacks
                words = re.sub(rf"(?i)\b{re.escape(kind.name)}\b", kind.title, words)
    return words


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

    def look(self, block: Block) -> str:
        """Its status, but with no tick for what its author does not believe."""
        status = self.status(block)
        return DOUBTED if status == PROVED and self.tag(block) == DOUBTFUL else status

    def heading(self, subject: Block | Kind) -> str:
        words = worded(subject)
        if isinstance(subject, Block) and subject.keyword == "arrow":
            return f"Arrow {subject.title}: {words}" if subject.title else f"Arrow: {words}"
        if isinstance(subject, Kind) or subject.title or not subject.cite:
            return subject.title or words
        if self._cites[subject.cite] == 1 and subject.keyword != "refute":
            return subject.cite
        return words if subject.cite.strip("()") in words else f"{words}, {subject.cite}"

    def link(self, subject: Block | Kind, is_signed: bool = True) -> str:
        sign = badge(self.look(subject)) if isinstance(subject, Block) and is_signed else ""
        return f'<a href="#{safe(self.ids[subject])}">{sign}{safe(self.heading(subject))}</a>'

    @cached_property
    def additions(self) -> Additions:
        return Additions(self.report, self.remarks)

    def added_behind(self, block: Block) -> list[Block]:
        """A counterexample only gains from more assumptions, so it rests on none."""
        return [] if self.report.checked[block].verdict == REFUTED else self.additions.behind(block)

    @cached_property
    def _tags_below(self) -> dict[Block, set[str]]:
        below: dict[Block, set[str]] = {}
        for block in self.report.project.blocks:
            below[block] = {
                tag for step in (*block.path, *block.uses) for tag in (self.tag(step), *below[step])
            }
        return below

    def all_tags(self, block: Block) -> list[str]:
        """Its own, and those that it has from its steps."""
        own = self.tag(block)
        below = set() if self.report.checked[block].verdict == REFUTED else self._tags_below[block]
        applies = {
            own: own != "" and self.look(block) != DOUBTED,
            **{tag: True for tag in (READING, DOUBTFUL) if tag in below and own != DOUBTFUL},
        }
        if own not in (MENDED, BEYOND) and self.status(block) != TRUSTED and below & {MENDED, MENDED_PROOF}:
            applies[MENDED_PROOF] = True
        applies[PARTLY_OPEN] = bool(self.remarks.labelled(block.span, OPEN).lines)
        applies[ADDITION] = bool(self.added_behind(block))
        return [tag for tag, holds in applies.items() if holds]

    def tags(self, block: Block) -> str:
        return "".join(f" {tag_markup(tag)}" for tag in self.all_tags(block))

    @cached_property
    def givens(self) -> dict[Block, list[Given]]:
        return trusted_givens(self.report.project)

    def assumes(self, block: Block) -> str:
        """Beside a tick, how much it leaves unchecked."""
        count = len(assumed(self.givens[block])) if self.status(block) == PROVED else 0
        sign = badge(TRUSTED, f"assumes {how_many(count)}")
        return f' <a href="#{safe(self.ids[block])}/trust">{sign}</a>' * bool(count)

    def entry(self, subject: Block | Kind) -> str:
        """In the list, where a tick beside a name alone would be taken for the printed result."""
        tags = self.tags(subject) if isinstance(subject, Block) else ""
        return f"{self.link(subject).removesuffix('</a>')}{tags}</a>"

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
