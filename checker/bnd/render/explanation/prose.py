"""Sentences with formulas in them, before they are set as text or as LaTeX."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bnd.kernel.grounding import family_range
from bnd.kernel.quantifiers import approach
from bnd.kernel.statement import Claim, Goal, Hypothesis
from bnd.kernel.terms import SCALES, Term, substitute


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
_TAG = "\0claim "  # no text of a user's starts so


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
    ranges = [*[family_range(index) for index in indices if index.op == "param"], *line.within]
    provided = line.provided if isinstance(line, Hypothesis) else ()
    limits = [claim for claim in (*ranges, *provided) if approach(claim)]
    scales = {name for name in line.claim.free if name.op in SCALES}.difference(*[c.free for c in limits])
    bounds = [claim for claim in ranges if claim not in limits]
    each = [
        say("integer {}" if i.integer else "real {}", _within(i, indices[p:], bounds))
        for p, i in enumerate(indices)
    ]
    return [
        optional("for every {}", each),
        optional("with {}", bounds),
        optional("as {}" + ", uniformly in the other scales" * bool(scales), limits),
        optional("when {}", line.when),
    ]


def _within(index: Term, unbound: list[Term], bounds: list[Claim]) -> Part:
    """The index between its ends, which are taken out of `bounds`."""
    low = next(
        (c for c in bounds if c.right is index and c.op in ("<", "<=") and c.left.free.isdisjoint(unbound)),
        None,
    )
    high = next(
        (c for c in bounds if c.left is index and c.op in ("<", "<=") and c.right.free.isdisjoint(unbound)),
        None,
    )
    bounds[:] = [claim for claim in bounds if claim not in (low, high)]
    if low and high:
        return Chain(low.left, ((low.op, index), (high.op, high.right)))
    return Chain(index, ((low.op.replace("<", ">"), low.left),)) if low else high or index


def opened(words: Part, body: tuple[Paragraph, ...], label: str = "") -> Paragraph:
    """A heading and what it introduces, in one paragraph if that is all it takes."""
    if body and not body[0].label and not body[0].below:
        return Paragraph(joined([words, body[0].words]), body[1:], label)
    bare = body and body[0].label == CASE and words == joined([])
    return Paragraph(say("We distinguish cases.") if bare else joined([words]), body, label)


def preceded(words: Part, body: Sequence[Paragraph]) -> tuple[Paragraph, ...]:
    """With a sentence first, in the first paragraph unless that has a label."""
    if words and body and not body[0].label:
        return (body[0]._replace(words=joined([words, body[0].words])), *body[1:])
    return (Paragraph(joined([words])), *body) if words else tuple(body)


def pieces(part: Part) -> Iterator[Term | str]:
    """Its terms and its strings, in order."""
    match part:
        case Phrase():
            for inner in part.parts:
                yield from pieces(inner)
        case Chain():
            yield from (part.first, *(term for _, term in part.steps))
        case Claim():
            yield from (part.left, part.right)
        case Term() | str():
            yield part


def all_pieces(paragraphs: Iterable[Paragraph]) -> Iterator[Term | str]:
    for words, below, _ in paragraphs:
        yield from pieces(words)
        yield from all_pieces(below)


def mentions(paragraphs: Iterable[Paragraph]) -> set[Term | str]:
    """Their variables and their strings."""
    return {
        own
        for piece in all_pieces(paragraphs)
        for own in (piece.free if isinstance(piece, Term) else (piece,))
    }


def mapped(part: Part, terms: Callable[[Term], Term], strings: Callable[[str], str] = str) -> Part:
    match part:
        case Phrase():
            return Phrase(part.template, tuple(mapped(inner, terms, strings) for inner in part.parts))
        case Chain():
            return Chain(terms(part.first), tuple((op, terms(term)) for op, term in part.steps))
        case Claim():
            return Claim(terms(part.left), part.op, terms(part.right), part.depends)
        case Definition():
            return part
        case Term():
            return terms(part)
    return strings(part)


def substituted(paragraphs: Iterable[Paragraph], values: Mapping[Term, Term]) -> tuple[Paragraph, ...]:
    return tuple(
        Paragraph(
            joined([mapped(words, lambda term: substitute(term, values))]), substituted(below, values), label
        )
        for words, below, label in paragraphs
    )


def tag(number: int) -> str:
    """Stands for the label of a claim until `respelled` knows which claims are cited."""
    return f"{_TAG}{number}"


def is_a_label(part: Part) -> bool:
    return isinstance(part, str) and part.startswith((_TAG, "("))


def respelled(paragraphs: Iterable[Paragraph], terms: Callable[[Term], Term]) -> tuple[Paragraph, ...]:
    """With each term changed, and the claims that are cited numbered in order."""
    paragraphs = tuple(paragraphs)
    cited, labels, count = set(all_pieces(paragraphs)), dict[str, str](), 0

    def changed(paragraph: Paragraph) -> Paragraph:
        nonlocal count
        words, below, label = paragraph
        if label.startswith(_TAG):
            count += label in cited
            label = labels[paragraph.label] = f"({count})" * (label in cited)
        written = mapped(words, terms, lambda string: labels.get(string, string))
        assert isinstance(written, Phrase)
        return Paragraph(written, tuple(map(changed, below)), label)

    return tuple(map(changed, paragraphs))
