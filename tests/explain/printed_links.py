"""The inequalities of the chain that proves a goal, each as a further goal of the same theorem."""

from dataclasses import replace
from itertools import count, pairwise
from unittest.mock import patch

from bnd.kernel.statement import Claim
from bnd.kernel.terms import number, substitute, variable, variables
from bnd.render.explanation.claims import stated_labels
from bnd.render.explanation.names import POLY
from bnd.render.explanation.proofs import Telling
from bnd.render.explanation.prose import Chain, Phrase
from bnd.render.explanation.spelling import Spelling
from bnd.search.decide import decide


def _inequalities(part):
    if isinstance(part, Phrase):
        for inner in part.parts:
            yield from _inequalities(inner)
    elif isinstance(part, Chain):
        for (_, left), (op, right) in pairwise([("", part.first), *part.steps]):
            yield Claim(left, "<~" if op == "~" else op, right)
    elif isinstance(part, Claim) and (part.op == "<~" or (part.plain and part.op in ("<", "<="))):
        yield part


def printed_links(checked):
    """With their verdicts. A `poly` is a cube on the left, and of any degree on the right."""
    statement, labels = checked.block.statement, stated_labels(checked)
    if statement.constants or not all(choice.value for choice in statement.choices):
        return []
    with patch.object(Spelling, "__call__", lambda _, term: term):
        body = Telling(checked, checked.outcome.certificate, labels).body
    names, degrees, links = set(variables(*statement.terms())), count(), []
    for words, below, label in body:
        goals = [goal for p, goal in enumerate(statement.goals) if labels.get(("proved", p)) == label]
        if below or len(goals) != 1 or "uppose" in repr(words):
            continue
        for claim in _inequalities(words):
            if all(
                name is POLY or name.function or (name in names and not name.has_limit) for name in claim.free
            ):
                left = substitute(claim.left, {POLY: number(3)})
                right = substitute(claim.right, {POLY: variable(f"link {next(degrees)}", "degree")})
                links.append(replace(goals[0], claim=Claim(left, claim.op, right), written=None))
    if not links:
        return []
    outcome = decide(replace(statement, goals=(*statement.goals, *links)), seconds=2)
    return [(goal.claim, own.verdict) for goal, own in zip(links, outcome.goals[-len(links) :], strict=True)]
