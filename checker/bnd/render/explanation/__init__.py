"""A block in words: its statement, then the proof from its certificate, or its counterexample."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.derivation.results import Checked
from bnd.render.explanation.claims import stated_labels, statement_of
from bnd.render.explanation.findings import best_rate, obstacles, refutations
from bnd.render.explanation.names import Names
from bnd.render.explanation.proofs import Telling
from bnd.render.explanation.prose import Paragraph, joined, say
from bnd.render.explanation.setting import Latex, Text, document, is_explanation
from bnd.search.interface import PROVED, REFUTED

__all__ = ["document", "explain", "is_explanation", "sections"]


def explain(checked: Checked, latex: bool = False) -> str:
    """As plain text, or as LaTeX environments, which `document` makes into a file."""
    return "\n".join(sections(checked, Latex if latex else Text))


def sections(checked: Checked, setting: type[Text]) -> Iterator[str]:
    """The statement comes first."""
    block, outcome = checked.block, checked.outcome
    names, labels = Names(block.statement), stated_labels(checked)
    page = setting(names)
    title = joined([block.name, block.title, block.cite], ", ")
    kind = "theorem" if checked.verdict == PROVED else "claim"
    yield page.section(kind, title, statement_of(checked, labels))
    if outcome is None:
        yield page.section("remark", "Not proved", [Paragraph(say("This is taken on trust."))])
    elif outcome.verdict == REFUTED:
        yield page.section("remark", "Counterexample", refutations(checked, labels))
    elif outcome.verdict != PROVED:
        yield page.section("remark", "Not decided", obstacles(outcome))
    elif outcome.certificate and block.statement.goals:
        names.spell_degrees = True
        telling = Telling(checked, outcome.certificate, labels)
        body = telling.body
        page.rehearse(body)  # finds out which letters the body needs
        letters = joined(telling.letters(names))
        yield page.section("proof", "", (Paragraph(letters), *body) if letters.parts else body)
    if notes := [
        Paragraph(say("{}.", note[:1].upper() + note[1:].replace("`", ""))) for note in checked.notes
    ]:
        yield page.section("remark", "Note", notes)
    if outcome and outcome.regimes and block.minimize:
        rates = [best_rate(block.minimize[0], regime) for regime in outcome.regimes]
        yield page.section("remark", "Best rate", rates)
