"""What a picture shows, before it has a layout or a format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block, Kind
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.notation import latex, prose
from bnd.render.terminal.style import harmless
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

TRUSTED, PLAIN, UNEXPECTED = "trusted", "plain", "unexpected"
INK, GREY = "#1b1f24", "#59626c"
USED, DECIDING = "#dbe2ec", "#ffe08a"  # the bands under arrows


class CannotDraw(ValueError):
    """The input has no such picture."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class Look(NamedTuple):
    """Each status has its own sign and its own line, so that a grey print loses nothing."""

    sign: str
    colour: str
    fill: str
    width: float
    dashes: str
    dot_style: str


LOOKS = {
    PROVED: Look("✓", "#17693a", "#f1f9f3", 1.2, "", "solid"),
    TRUSTED: Look("◇", "#414b56", "#f7f8fa", 1.0, "5 3", "dashed"),
    REFUTED: Look("×", "#b3261e", "#fdf2f1", 2.8, "", "bold"),
    UNKNOWN: Look("?", "#8a5a00", "#fffaee", 1.8, "1.5 3", "dotted"),
    UNEXPECTED: Look("!", "#7b3fa0", "#faf5fd", 2.0, "8 3", "dashed"),
    PLAIN: Look("", INK, "#ffffff", 0.9, "", "solid"),
}


class Run(NamedTuple):
    """Words, or a formula if there is `tex`. A line breaks between runs, and at the spaces in words."""

    text: str
    tex: str = ""
    size: float = 13
    colour: str = INK
    bold: bool = False
    marked: bool = False


Line = tuple[Run, ...]
Definitions = dict[str, str]  # the outlines that a picture refers to, by id


@dataclass(eq=False)
class Node:
    name: str
    status: str
    lines: list[Line]
    subject: Block | Kind
    # In a derivation: "hypotheses", "general", "choices" or "goals", and which of them.
    part: tuple[str, Sequence[int]] | None = None


@dataclass(eq=False)
class Edge:
    tail: Node
    head: Node
    status: str = PLAIN
    label: Line = ()
    subject: Block | None = None
    band: str = ""


@dataclass
class Picture:
    view: str
    title: str
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    heading: list[Line] = field(default_factory=list)
    caption: list[Line] = field(default_factory=list)
    bands: dict[str, str] = field(default_factory=dict)  # what each colour of band means

    def lines(self) -> list[Line]:
        return [*(line for node in self.nodes for line in node.lines), *self.caption]


def captions(pictures: Sequence[Picture]) -> list[Line]:
    return list(dict.fromkeys(line for picture in pictures for line in picture.caption))


def status_of(checked: Checked) -> str:
    """No tick for a `refute` block that is proved, or for a step whose goals are only side conditions."""
    block = checked.block
    has_claims = block.minimize or any(origin.role == "show" for origin in block.goals)
    is_bare = not has_claims and (block.keyword == "estimate" or not block.uses)
    if checked.verdict == PROVED and is_bare:
        return TRUSTED
    return UNEXPECTED if checked.verdict == PROVED and not checked.ok else checked.verdict


def title(subject: Block | Kind) -> str:
    return subject.title or subject.name


def note(words: str) -> Run:
    return Run(words, size=11, colour=GREY)


def signed(status: str, words: str, size: float = 11, bold: bool = False) -> Line:
    look = LOOKS[status]
    sign = (Run(look.sign + "\u00a0", size=size, colour=look.colour, bold=True),) if look.sign else ()
    return (*sign, Run(words, size=size, colour=look.colour, bold=bold))


def formula(subject: Term | Claim, marked: bool = False) -> Run:
    return Run(prose(subject), latex(subject), marked=marked)


def joined(parts: Sequence[Line], separator: Run) -> Line:
    return tuple(run for part in parts for run in (separator, *part))[1:]


def listing(claims: Sequence[Claim]) -> Line:
    return joined([(formula(claim),) for claim in claims], Run(",  "))


def legible(words: str) -> str:
    """XML has no way to hold control characters, or the halves of a surrogate pair."""
    if words.isprintable():
        return words
    return "".join(char if char.isprintable() or char.isspace() else "\ufffd" for char in harmless(words))


def plain(line: Line) -> str:
    words = "".join(f"⟦{run.text}⟧" if run.marked else run.text for run in line)
    return legible(words.replace("\u00a0", " "))
