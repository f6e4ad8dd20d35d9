"""Sentences with formulas in them, before they are set as text or as LaTeX."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from bnd.kernel.grounding import family_range
from bnd.kernel.quantifiers import approach
from bnd.kernel.statement import Claim, Goal, Hypothesis
from bnd.kernel.terms import SCALES, Term


class Chain(NamedTuple):
    """`first op term op term ...`, where "~" says that each side is at most a constant times the other."""

    first: Term
    steps: tuple[tuple[str, Term], ...]


class Definition(NamedTuple):
    """The letter of a term, and what it stands for."""

    term: Term


class Phrase(NamedTuple):
    """The template is our own wording. A string among the parts may be a user's, and is escaped."""

    template: str
    parts: tuple[Part, ...] = ()


Part = Phrase | Chain | Definition | Claim | Term | str


class Paragraph(NamedTuple):
    words: Phrase
    below: tuple[Paragraph, ...] = ()
    label: str = ""  # CASE, or the name of a hypothesis or a goal


CASE = "Case"


def say(template: str, *parts: Part) -> Phrase:
    return Phrase(template, parts)


def joined(parts: Iterable[Part], between: str = " ") -> Phrase:
    kept = tuple(part for part in parts if part != "")
    return Phrase(between.join(["{}"] * len(kept)), kept)


def listed(parts: Iterable[Part]) -> Part:
    """`a, b and c`, each once."""
    *most, last = dict.fromkeys(parts)
    return say("{} and {}", joined(most, ", "), last) if most else last


def optional(template: str, parts: Iterable[Part]) -> Part:
    """The template around a list, or nothing if the list is empty."""
    kept = list(parts)
    return say(template, listed(kept)) if kept else ""


def endings(line: Hypothesis | Goal) -> list[Part]:
    """For which indices and parameters a line holds. In a goal, that of a family is declared beforehand."""
    is_given = isinstance(line, Hypothesis)
    indices = [index for index in line.indices if is_given or index.op == "index"]
    each = [say("integer {}" if index.integer else "real {}", index) for index in indices]
    ranges = [*[family_range(index) for index in indices if index.op == "param"], *line.within]
    provided = line.provided if isinstance(line, Hypothesis) else ()
    limits = [claim for claim in (*ranges, *provided) if approach(claim)]
    scales = {name for name in line.claim.free if name.op in SCALES}.difference(*[c.free for c in limits])
    return [
        optional("for every {}", each),
        optional("with {}", [claim for claim in ranges if claim not in limits]),
        optional("as {}" + ", uniformly in the other scales" * bool(scales), limits),
        optional("when {}", line.when),
    ]


def opened(words: Part, body: tuple[Paragraph, ...], label: str = "") -> Paragraph:
    """A heading and what it introduces, in one paragraph if that is all it takes."""
    if body and not body[0].label and not body[0].below:
        return Paragraph(joined([words, body[0].words]), body[1:], label)
    bare = body and body[0].label and words == joined([])
    return Paragraph(say("We distinguish cases.") if bare else joined([words]), body, label)
