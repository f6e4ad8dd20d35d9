"""What each name in a statement stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from bnd.elaborate.model import Block, Kind
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term, variables
from bnd.render.explanation.prose import Paragraph, Part, Phrase, mentions, pieces
from bnd.render.page.mathml import formula, name_of
from bnd.render.page.names import Directory

_NAME = re.compile(r"[\w.']+(?=$|[(\[])")  # without its indices. A named term has none.
_SORTS = {
    "param": "a parameter",
    "slack": "any positive number",
    "small": "a scale in (0, 1]",
    "large": "a scale of at least 1",
    "positive": "a positive scale",
    "quantity": "a quantity",
}


def _stem(name: Term) -> str:
    found = _NAME.match(name.name)
    return found[0] if found and name.op in _SORTS else ""


def _names_in(part: Part) -> Iterator[Term]:
    """In the order of reading, with those that stand only under a sign."""
    if isinstance(part, Phrase):
        for inner in part.parts:
            yield from _names_in(inner)
    else:
        yield from variables(*[piece for piece in pieces(part) if isinstance(piece, Term)])
        yield from (part.depends or ()) if isinstance(part, Claim) else ()


def names_in(paragraphs: Iterable[Paragraph]) -> dict[str, Term]:
    found: dict[str, Term] = {}
    for words, below, _ in paragraphs:
        for name in (*_names_in(words), *names_in(below).values()):
            found.setdefault(_stem(name), name)
    return {stem: name for stem, name in found.items() if stem}


def _steps(block: Block) -> dict[str, Block]:
    """By the prefix that their private names get."""
    steps = {step.name: step for step in (*block.path, *block.uses)}
    return {use.alias: steps[use.proposition.name] for use in block.proposition.uses}


def _owner(block: Block, stem: str) -> Block | Kind | None:
    prefix, _, rest = stem.partition(".")
    if not rest:
        return None
    return block.source if prefix == "source" else _steps(block).get(prefix)


def listing(entries: Iterable[tuple[str, str]]) -> str:
    """Names that have the same meaning share a line."""
    grouped: dict[str, list[str]] = {}
    for name, words in entries:
        grouped.setdefault(words, []).append(name)
    rows = "".join(f"<li>{', '.join(names)}: {words}</li>" for words, names in grouped.items() if words)
    return f'<ul class=letters aria-label="What the names stand for">{rows}</ul>' * bool(rows)


class Glossary:
    def __init__(self, directory: Directory) -> None:
        self._directory, self._remarks = directory, directory.remarks

    def meaning(self, subject: Block | Kind, stem: str) -> str:
        """In its author's words, of which the nearest hold."""
        return next(filter(None, self._meanings(subject, stem)), "")

    def _meanings(self, subject: Block | Kind, stem: str) -> Iterator[str | None]:
        remarks, file = self._remarks, subject.span.file
        yield remarks.letters(subject.span).get(stem)
        if isinstance(subject, Block) and (owner := _owner(subject, stem)):
            yield self.meaning(owner, stem.partition(".")[2])
        if isinstance(subject, Block) and subject.target and stem in subject.target.fields:
            yield self.meaning(subject.target, stem)
        yield remarks.letters_of_file(file).get(stem)
        yield remarks.common_letters(file).get(stem)
        if isinstance(subject, Block):
            steps = _steps(subject)
            for use in subject.proposition.uses:
                if any(name.name == value.name == stem for name, value in use.values):
                    yield self.meaning(steps[use.alias], stem)

    def of_statement(self, block: Block, paragraphs: list[Paragraph]) -> list[tuple[str, str]]:
        """A name that has no meaning is declared here, unless the sentences of the statement do that."""
        declared = mentions(paragraph._replace(below=()) for paragraph in paragraphs)
        has_givens = any(own.role == "given" and own.owner == block.name for own in block.hypotheses)
        bound = {index for line in block.statement.general for index in line.indices}

        def words(stem: str, name: Term) -> str:
            meaning, owner = self._directory.inline(self.meaning(block, stem)), _owner(block, stem)
            if not owner and block.path and block.target and stem in block.target.fields and not meaning:
                owner = block.target
            if meaning and isinstance(owner, Kind):
                return f"{meaning}, before this step"
            if owner:
                link = self._directory.link(owner, is_signed=False)
                return f"{meaning} (in {link})" if meaning else f"as in {link}"
            is_declared = name in declared or name in bound or (name.op == "quantity" and has_givens)
            return meaning or _SORTS[name.op] * (not is_declared)

        return [
            (
                name_of(stem) if "." in stem or name.indices else formula(name),
                words(stem, name),
            )
            for stem, name in names_in(paragraphs).items()
        ]

    def of_kind(self, kind: Kind) -> str:
        inline = self._directory.inline
        return listing((name_of(own), inline(self.meaning(kind, own))) for own in kind.fields)
