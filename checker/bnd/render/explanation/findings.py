"""What stands in place of a proof, or after one: counterexamples, obstacles and best rates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bnd.analysis.tidying import compacted
from bnd.derivation.results import Checked
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import Term, variables
from bnd.kernel.values import enclosure
from bnd.render.explanation.citing import Labels
from bnd.render.explanation.prose import Paragraph, Part, joined, listed, optional, say
from bnd.render.failures import counterexamples, scale_kept_in_range
from bnd.render.messages import as_printed
from bnd.search.interface import BestRate, Counterexample, Members, Outcome

_FEW = 3  # quantities
_FAR_OUT = ("Some sequences that meet the hypotheses have {} far out.", "Far out, this gives {}.")
_BITS = 20  # enough for four digits


def _equations(values: Mapping[Term, Term]) -> list[Claim]:
    return [Claim(name, "=", value) for name, value in values.items()]


def _members(run: Members) -> Part:
    if run.op != "=":
        ends = (run.member, run.value) if run.op == "<~" else (run.value, run.member)
        return Claim(ends[0], "<~", ends[1])
    equation = say("{} near {}", run.member, run.digits) if run.digits else Claim(run.member, "=", run.value)
    return joined([equation, optional("for {}", run.within)])


def _telling(claim: Claim, example: Counterexample) -> dict[Term, Term]:
    """Of many quantities, those of the claim. Where a term is to blame, all are just at their bounds."""
    if len(example.quantities) <= _FEW:
        return example.quantities
    own = {name.function or name for name in variables(claim.left, claim.right)}
    return {
        name: value
        for name, value in example.quantities.items()
        if (name.function or name) in own and not value.has_unknown and not example.dominant_term
    }


def _without_a_bound(statement: Statement, claim: Claim) -> list[Term]:
    """The quantities at which the chain of upper bounds on the left side ends, but for those on the right."""
    claims = [line.claim for line in statement.hypotheses]
    claims = [own for own in claims if not own.left.function or own.left.function is not own.right.function]
    reached, ends = variables(claim.left), []
    for name in (queue := list(reached)):
        if name.op == "quantity":
            bounds = [own.right for own in claims if name in own.left.free]
            queue += [own for own in variables(*bounds) if own not in queue]
            ends += [name] * (not bounds and name not in reached and name not in claim.right.free)
    return ends


def refutations(checked: Checked, labels: Labels, is_brief: bool = False) -> Iterator[Paragraph]:
    statement = checked.block.statement
    for index, example in counterexamples(checked):
        claim = statement.goals[index].claim
        goals = [labels.get(("proved", p)) or statement.goals[p].claim for p in example.conflict or (index,)]
        if example.kind == "dual":
            scales = [choice.scale for choice in statement.choices if choice.value is None]
            among = optional("choice of {}", scales) or "degree of the polynomial factors"
            finding = say("For no {} do the hypotheses give {}.", among, listed(goals))
        else:
            needed: Part = ", which is needed" * (("proved", index) not in labels)
            if scale := scale_kept_in_range(checked.block, index):
                needed = say(", which is needed because {} is declared {}", scale, scale.op)
            finding = say("The hypotheses do not give {}{}.", listed(goals), needed)
        limit = say(", and let {} tend to infinity", example.along) if example.along else ""
        point = _equations(example.params | example.scales)
        quantities = _telling(claim, example) if is_brief else example.quantities
        is_free = example.kind == "curve" and not example.dominant_term and not example.sequences
        free = _without_a_bound(statement, claim) if is_free else []
        values = [*_equations(quantities), *[_members(run) for run in example.sequences if run.op == "="]]
        orders = [_members(run) for run in example.sequences if run.op != "="]
        words = [
            finding,
            optional("The bound on the left side rests on {}, which nothing bounds from above.", free),
            say("Take {}{}.", listed(point), limit) if point else "",
            optional("The hypotheses allow {}.", values),
            optional(_FAR_OUT[bool(values)], orders),
            _excess(claim, example),
        ]
        yield Paragraph(joined(words))


def _decimals(claim: Claim) -> tuple[str, str] | None:
    """Of a claim about numbers alone, if a few digits tell its sides apart."""
    if claim.free:
        return None
    left, right = (enclosure(side, {}) for side in (claim.left, claim.right))
    digits = left.str(4, radius=False), right.str(4, radius=False)
    is_sharp = all(side.is_finite() and side.rel_accuracy_bits() > _BITS for side in (left, right))
    return digits if is_sharp and digits[0] != digits[1] else None


def _excess(claim: Claim, example: Counterexample) -> Part:
    if example.kind == "dual":
        return "Along this curve, every choice misses one of these bounds by an unbounded factor."
    if example.kind == "point":
        sides = example.sides or _decimals(claim)
        if not sides:
            return "Then it fails."
        return say("Then the left side is {} and the right side is {}.", *as_printed(claim, sides))
    if not (example.dominant_term and example.dominant_size and example.allowed_size and example.excess):
        return say("Then {} is unbounded.", compacted(claim.left / claim.right))
    return say(
        "Then {} is of order {}, where the right side allows {}: it is too large by the factor {}.",
        example.dominant_term,
        example.dominant_size,
        example.allowed_size,
        example.excess,
    )


def obstacles(outcome: Outcome) -> Iterator[Paragraph]:
    for reason in dict.fromkeys(filter(None, (outcome.reason, *(goal.reason for goal in outcome.goals)))):
        yield Paragraph(say("Neither a proof nor a counterexample was found: {}.", reason))


def best_rate(target: Term, regime: BestRate) -> Paragraph:
    where = optional(" when {}", regime.when)
    if regime.bound is None:
        return Paragraph(say("The goals cannot be met{}.", where))
    choices = [Claim(choice.scale, "=", choice.value) for choice in regime.choices if choice.value]
    return Paragraph(
        say(
            "The best bound that {}{} is {}{}{}.",
            "the hypotheses allow" if regime.certified else "was found",
            ", up to logarithms, slack and polynomial factors," * regime.loose,
            Claim(target, "<~", regime.bound),
            where,
            optional(", reached by {}", choices),
        )
    )
