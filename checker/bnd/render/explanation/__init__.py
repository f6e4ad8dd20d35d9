"""A block in words: its statement, then the proof from its certificate, or its counterexample."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.derivation.results import Checked
from bnd.render import messages
from bnd.render.explanation.claims import stated_labels, statement_of
from bnd.render.explanation.leaves import Labels
from bnd.render.explanation.names import Names
from bnd.render.explanation.proofs import Telling
from bnd.render.explanation.prose import Paragraph, joined, say
from bnd.render.explanation.setting import Latex, Text, document
from bnd.render.failures import counterexamples
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, Outcome

__all__ = ["document", "explain"]


def explain(checked: Checked, latex: bool = False) -> str:
    """As plain text, or as LaTeX environments, which `document` makes into a file."""
    block, outcome = checked.block, checked.outcome
    names, labels = Names(block.statement), stated_labels(checked)
    page = (Latex if latex else Text)(names)
    title = joined([block.name, block.title, block.cite], ", ")
    kind = "theorem" if checked.verdict == PROVED else "claim"
    statement = page.section(kind, title, page.paragraphs(statement_of(checked, labels)))
    if outcome is None:
        return statement + "\n" + page.paragraph("", "This is taken on trust.", 0)
    if outcome.verdict != PROVED or outcome.certificate is None:
        heading = "Counterexample" if outcome.verdict == REFUTED else "Not decided"
        rest = page.section("remark", heading, page.paragraphs(list(_failures(checked, outcome, labels))))
        return f"{statement}\n{rest}"
    names.spell_degrees = True
    telling = Telling(block, outcome.certificate, labels)
    body = list(page.paragraphs(telling.body()))
    letters = joined(list(telling.letters(names)))
    body = [*page.paragraphs([Paragraph(letters)] if letters.parts else []), *body]
    sections = [statement, page.section("proof", "", body)]
    if best := [Paragraph(say("{}.", words)) for words in messages.regimes(block, outcome)]:
        sections.append(page.section("remark", "Best rate", page.paragraphs(best)))
    return "\n".join(sections)


def _failures(checked: Checked, outcome: Outcome, labels: Labels) -> Iterator[Paragraph]:
    block = checked.block
    for index, example in counterexamples(checked):
        goal = labels.get(("proved", index)) or say("The requirement {}", block.statement.goals[index].claim)
        why = [*messages.counterexample(block, index, example), *messages.quantities(block, index, example)]
        yield Paragraph(say("{} does not follow from the hypotheses: {}.", goal, joined(why, "; ")))
    if outcome.verdict == UNKNOWN:
        for reason in dict.fromkeys(filter(None, (outcome.reason, *(goal.reason for goal in outcome.goals)))):
            yield Paragraph(say("Neither a proof nor a counterexample was found: {}.", reason))
