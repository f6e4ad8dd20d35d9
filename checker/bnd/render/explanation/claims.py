"""A block's statement, worded as a theorem."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.derivation.results import Checked
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, floored_log, ln, maximum, subterms, variable, variables
from bnd.render import messages
from bnd.render.explanation.leaves import Labels
from bnd.render.explanation.prose import Paragraph, Part, joined, listed, optional, say
from bnd.search.outcome import PROVED

_DECLARED = ("param", *SCALES)


def stated_labels(checked: Checked) -> dict[tuple[str, object], str]:
    """Names the goals that the author wrote, and the hypotheses but for the givens that no proof uses."""
    block, outcome = checked.block, checked.outcome
    shown = set(range(len(block.hypotheses)))
    if outcome and outcome.verdict == PROVED and not block.minimize:
        shown = {position for goal in outcome.goals for position in goal.used}
        shown |= {position for position, origin in enumerate(block.hypotheses) if origin.role == "condition"}
    goals = [position for position, origin in enumerate(block.goals) if origin.role == "show"]
    goals = goals or list(range(len(block.goals)))
    labels: dict[tuple[str, object], str] = {
        ("hypothesis", p): f"(H{n})" for n, p in enumerate(sorted(shown), 1)
    }
    return labels | {("proved", position): f"(G{n})" for n, position in enumerate(goals, 1)}


def _declared(names: list[Term]) -> Iterator[Part]:
    for role, integer in dict.fromkeys((name.op, name.integer) for name in names if name.op in _DECLARED):
        group = [name for name in names if (name.op, name.integer) == (role, integer)]
        *most, last = group
        bound = {"small": Claim(last, "<=", ONE), "large": Claim(ONE, "<=", last)}.get(role, last)
        noun = "positive " * (role in ("small", "positive")) + ("integer" if integer else "real number")
        kind = f"{noun}s" if most else f"{'an' if noun == 'integer' else 'a'} {noun}"
        yield say("{} be {}", joined([*most, bound], ", "), kind)


def statement_of(checked: Checked, labels: Labels) -> list[Paragraph]:
    block, statement = checked.block, checked.block.statement
    givens = [(p, given) for p, given in enumerate(statement.hypotheses) if ("hypothesis", p) in labels]
    claims = [*statement.assumptions, *(c for _, g in givens for c in (g.claim, *g.provided, *g.when))]
    claims += [claim for goal in statement.goals for claim in (goal.claim, *goal.when)]
    terms = [side for claim in claims for side in (claim.left, claim.right)]
    terms += [term for choice in statement.choices for term in (choice.scale, choice.value) if term]
    present = variables(*terms)
    names = [name for name in dict.fromkeys((*block.variables, *present)) if name in present]
    constants = list(_declared([name for name in names if not name.varies]))
    opening = [
        say("Let {}{}.", listed(constants), optional(" with {}", statement.assumptions)) if constants else "",
        optional("Let {}.", _declared([name for name in names if name.varies])),
    ]
    if any(part.op == "log" for part in subterms(*terms)):
        x = variable("x", "positive")
        opening.append(say("Write {} for {}.", floored_log(x), maximum(ONE, ln(x))))
    quantities = any(name.op == "quantity" for name in names)
    if givens:
        opening.append("Suppose that positive quantities satisfy" if quantities else "Suppose that")
    rows = []
    for position, given in givens:
        origin = block.hypotheses[position]
        slack = [name for name in variables(given.claim.left, given.claim.right) if name.op == "slack"]
        source = [origin.owner] * (origin.owner != block.name) + [origin.cite] * bool(origin.cite)
        words = [
            given.claim,
            optional("for every {}", [Claim(ZERO, "<", name) for name in slack]),
            optional("provided that {}", given.provided),
            optional("when {}", given.when),
            say("[{}{}]", "proved in " * (origin.role == "proved"), joined(source, ", ")) if source else "",
        ]
        rows.append(Paragraph(joined(words), label=labels["hypothesis", position]))
    return [Paragraph(joined(opening), tuple(rows)), *_conclusion(checked, labels)]


def _conclusion(checked: Checked, labels: Labels) -> Iterator[Paragraph]:
    block, outcome, choices = checked.block, checked.outcome, checked.block.statement.choices
    written = [Claim(choice.scale, "=", choice.value) for choice in choices if choice.value]
    rounded = " and rounded up if it is an integer" * any(c.scale.integer for c in choices if c.value)
    choosing = (
        say("Choose {}, {}clamped to its range{}.", listed(written), "each " * (len(written) > 1), rounded)
        if written
        else ""
    )
    open_scales = optional(", for a suitable choice of {},", [c.scale for c in choices if not c.value])
    rows = [
        Paragraph(joined([goal.claim, optional("when {}", goal.when)]), label=labels["proved", position])
        for position, goal in enumerate(block.statement.goals)
        if ("proved", position) in labels
    ]
    if choosing or rows:
        yield Paragraph(joined([choosing, say("Then{}", open_scales) if rows else ""]), tuple(rows))
    for position, result in enumerate(outcome.goals if outcome and outcome.verdict == PROVED else ()):
        if result.constant and (label := labels.get(("proved", position))):
            yield Paragraph(say("In {} the constant can be taken to be {}.", label, result.constant))
    if outcome and outcome.verdict == PROVED and (params := messages.dependence(block, outcome)) is not None:
        yield Paragraph(
            say("The implied constants {}.", optional("depend at most on {}", params) or "are absolute")
        )
