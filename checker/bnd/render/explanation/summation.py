"""A lemma on sums is told in one sentence, with the hypotheses that were added up."""

from __future__ import annotations

from bnd.kernel.certificate import Axiom, Combination, Have
from bnd.kernel.check import Visit
from bnd.kernel.rules import RULES
from bnd.kernel.terms import HALF, ZERO, Term, hole
from bnd.render.explanation.citing import Notes, Reasons, axioms_of, lines_used, neat
from bnd.render.explanation.prose import Part, endings, joined, listed, optional, say

_THEORIES = ("summing", "holder", "ranged_extremes")
_ROUTINE = {
    "sum_first": "taking the first term out of the sum",
    "sum_last": "taking the last term out of the sum",
    "sum_empty": "the emptiness of the sum",
    "sum_linear": "linearity",
    "index_renamed": "renaming the index",
}
_PICKED = {
    "first": "Let {} be the first index of {}.",
    "last": "Let {} be the last index of {}.",
    "least": "Let {} be the index of the least term of {}.",
    "least of the later half": "Let {} be the index of the least term in the later half of {}.",
    "least against the harmonic series": (
        "Let {} be the index at which the term of {}, times its place in the sum, is least."
    ),
    "least between": "Let {} be the index of the least among those terms of {} that are kept below.",
    "last up to": "Let {} be the index of the one term of {} that is kept below.",
    "attained": "Let {} be an index at which {} is attained.",
    "half way": "Let {} be an index at which the partial sums reach half of {}.",
    "typical": (
        "By pigeonhole there is an index {} at which each sum that is compared with {} below has at most a "
        "constant times the share that this one has there."
    ),
}


def told_index(index: Term) -> Part | None:
    return say(_PICKED[index.name], index, index.args[0]) if index.name in _PICKED else None


def _is_of_sums(axiom: Axiom) -> bool:
    return RULES[axiom.rule].instance.__module__.rpartition(".")[2] in _THEORIES


def _only_counts(potential: object) -> bool:
    """Whether it is a multiple of the index, so that nothing telescopes."""
    assert isinstance(potential, Term)
    parts = potential.args if potential.op == "add" else (potential,)
    factors = [part.args if part.op == "mul" else (part,) for part in parts]
    return all([factor for factor in own if hole(1) in factor.free] == [hole(1)] for own in factors)


def rearrangement(visit: Visit) -> Reasons:
    """Nothing, unless this claim on the way only writes a sum in another way."""
    last = (visit.branches[0] or [visit])[-1]
    rules = [axiom.rule for axiom in axioms_of(last) if axiom.rule not in ("denial", "evident")]
    is_plain = isinstance(last.step, Combination) and all(rule in _ROUTINE for rule in rules)
    return tuple(dict.fromkeys(_ROUTINE[rule] for rule in rules)) if is_plain else ()


def told_lemma(visit: Visit, notes: Notes) -> Part | None:
    """If its proof only adds up rules on sums, or leaves terms >= 0 out of a lemma that does."""
    visits = visit.branches[0] or []
    if not isinstance(visit.step, Have) or not visits or not isinstance(visits[-1].step, Combination):
        return None
    claim = joined([neat(visits[0].context, visit.step.goal.claim), *endings(visit.step.goal)])
    axioms = [fact.axiom for fact, _ in visits[-1].step.parts if fact.axiom.rule not in ("denial", "evident")]
    inner = [own for own in visits if isinstance(own.step, Have)]
    if [axiom.rule for axiom in axioms] == ["hypothesis"] and inner:
        stronger = told_lemma(inner[0], notes) if inner[0] is visits[0] else None
        return stronger and joined([stronger, say("So {}.", claim)])
    if not axioms or not all(map(_is_of_sums, axioms)):
        return None
    lines = [own for own in inner if isinstance(own.step, Have) and own.step.goal.indices]
    if axioms[0].rule not in ("summed", "holder") or not lines:
        return say("By {}, {}.", listed(dict.fromkeys(RULES[axiom.rule].words for axiom in axioms)), claim)
    step = lines[-1].step
    assert isinstance(step, Have)
    cited = optional(", by {}", lines_used(lines[-1:], notes))
    termwise = say(
        "We have {}{}.", joined([neat(lines[-1].context, step.goal.claim), *endings(step.goal)]), cited
    )
    if axioms[0].rule == "summed":
        if _only_counts(axioms[0].args[0]):
            return say("Term by term{}, {}.", cited, claim)
        words = "Adding these up gives {}." if axioms[0].args[0] is ZERO else "These telescope to {}."
        return joined([termwise, say(words, claim)])
    name = "The Cauchy-Schwarz inequality" if axioms[0].args[3::2] == (HALF, HALF) else RULES["holder"].words
    return joined([termwise if cited else "", say("{} gives {}.", name, claim)])
