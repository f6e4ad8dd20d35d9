"""A lemma on sums is told in one sentence, with the hypotheses that were added up."""

from __future__ import annotations

from bnd.analysis.tidying import summands
from bnd.kernel.certificate import Axiom, Combination, Have
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import HALF, ZERO, Term, hole, subterms
from bnd.render.explanation import shapes
from bnd.render.explanation.citing import Notes, Reasons, axioms_of, lines_used, neat
from bnd.render.explanation.prose import Part, endings, joined, listed, optional, say
from bnd.render.explanation.sizes import writer

_THEORIES = ("summing", "holder", "ranged_extremes")
_ROUTINE = {
    "sum_first": "taking the first term out of the sum",
    "sum_last": "taking the last term out of the sum",
    "sum_empty": "the emptiness of the sum",
    "sum_linear": "linearity",
    "index_renamed": "renaming the index",
    "range_member": "the definition of the {}",
}
_BY = {
    **_ROUTINE,
    "sum_member": "keeping one term of the sum",
    "range_attains": "the choice of the index",
    "half_of_a_series": "the choice of the last index",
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


def _counted_once(context: Context, claim: Claim, index: Term) -> Claim:
    """The search adds up a constant c as the steps of c*k. Here these cancel."""
    if claim.op != "<=" or not claim.has_unknown or not _counts(claim, index):
        return claim
    gap = writer(context).linear(context.forms.difference(claim.right, claim.left, False))
    return claim if _counts(short := neat(context, Claim(ZERO, "<=", gap)), index) else short


def _counts(claim: Claim, index: Term) -> bool:
    """Whether the index stands in a summand that has no unknown."""
    return any(
        index in part.free and not part.has_unknown for side in sides(claim) for part in summands(side)
    )


def rearrangement(visit: Visit) -> Reasons:
    """Nothing, unless this claim on the way only writes a sum in another way."""
    last = (visit.branches[0] or [visit])[-1]
    rules = [axiom.rule for axiom in axioms_of(last) if axiom.rule not in ("denial", "evident")]
    is_plain = isinstance(last.step, Combination) and all(rule in _ROUTINE for rule in rules)
    extremes = [
        a.args[0] for a in axioms_of(last) if a.rule == "range_member" and isinstance(a.args[0], Term)
    ]
    extreme = "maximum" if extremes and extremes[0].op == "greatest" else "minimum"
    return tuple(dict.fromkeys(_ROUTINE[rule].format(extreme) for rule in rules)) if is_plain else ()


def told_lemma(visit: Visit, notes: Notes, weaker: Part = "") -> Part | None:
    """If its proof only adds up rules on sums, or leaves terms >= 0 out of a lemma that does."""
    visits = visit.branches[0] or []
    if not isinstance(visit.step, Have) or not visits or not isinstance(visits[-1].step, Combination):
        return None
    claim: Part = joined([neat(visits[0].context, visit.step.goal.claim), *endings(visit.step.goal)])
    axioms = [fact.axiom for fact, _ in visits[-1].step.parts if fact.axiom.rule not in ("denial", "evident")]
    inner = [own for own in visits if isinstance(own.step, Have)]
    if [axiom.rule for axiom in axioms] == ["hypothesis"] and inner:
        return told_lemma(inner[0], notes, weaker or claim) if inner[0] is visits[0] else None
    claim = weaker or claim
    if not axioms or not all(map(_is_of_sums, axioms)):
        return None
    lines = [own for own in inner if isinstance(own.step, Have) and own.step.goal.indices]
    if axioms[0].rule not in ("summed", "holder") or not lines:
        return say(
            "By {}, {}.", listed(_BY.get(axiom.rule) or RULES[axiom.rule].words for axiom in axioms), claim
        )
    step = lines[-1].step
    assert isinstance(step, Have)
    known = dict(notes)
    for own in inner:
        assert isinstance(own.step, Have)
        known[shapes.next_line(own.context, own.step.goal)] = rearrangement(own)
    cited = optional(", by {}", lines_used(lines[-1:], known))
    each = _counted_once(lines[-1].context, neat(lines[-1].context, step.goal.claim), step.goal.indices[0])
    termwise = say("We have {}{}.", joined([each, *endings(step.goal)]), cited)
    if axioms[0].rule == "summed":
        if _only_counts(axioms[0].args[0]):
            return say("Term by term{}, {}.", cited, claim)
        words = "Adding these up gives {}." if axioms[0].args[0] is ZERO else "These telescope to {}."
        words = (
            "These add up to a telescoping sum, so {}." if weaker and axioms[0].args[0] is not ZERO else words
        )
        return joined([termwise, say(words, claim)])
    name = "The Cauchy-Schwarz inequality" if axioms[0].args[3::2] == (HALF, HALF) else RULES["holder"].words
    is_more = any(
        part.op in ("ln", "exp", "min", "max") for part in subterms(*sides(each))
    )  # than an identity
    return joined([termwise if cited or is_more else "", say("{} gives {}.", name, claim)])
