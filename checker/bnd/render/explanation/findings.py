"""What stands in place of a proof, or after one: counterexamples, obstacles and best rates."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bnd.derivation.results import Checked
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.render.explanation.citing import Labels
from bnd.render.explanation.prose import Paragraph, Part, joined, listed, optional, say
from bnd.render.failures import counterexamples
from bnd.search.interface import BestRate, Counterexample, Members, Outcome


def _equations(values: Mapping[Term, Term]) -> list[Claim]:
    return [Claim(name, "=", value) for name, value in values.items()]


def _members(run: Members) -> Part:
    if run.op != "=":
        ends = (run.member, run.value) if run.op == "<~" else (run.value, run.member)
        return say("thus {} far out", Claim(ends[0], "<~", ends[1]))
    equation = say("{} near {}", run.member, run.digits) if run.digits else Claim(run.member, "=", run.value)
    return joined([equation, optional("for {}", run.within)])


def refutations(checked: Checked, labels: Labels) -> Iterator[Paragraph]:
    statement = checked.block.statement
    for index, example in counterexamples(checked):
        claim = statement.goals[index].claim
        goals = [labels.get(("proved", p)) or statement.goals[p].claim for p in example.conflict or (index,)]
        if example.kind == "dual":
            scales = [choice.scale for choice in statement.choices if choice.value is None]
            among = optional("choice of {}", scales) or "degree of the polynomial factors"
            finding = say("For no {} do the hypotheses give {}.", among, listed(goals))
        else:
            needed = ("proved", index) not in labels
            finding = say("The hypotheses do not give {}{}.", listed(goals), ", which is needed" * needed)
        limit = say(", and let {} tend to infinity", example.along) if example.along else ""
        point = _equations(example.params | example.scales)
        words = [
            finding,
            say("Take {}{}.", listed(point), limit) if point else "",
            optional(
                "The hypotheses allow {}.",
                [*_equations(example.quantities), *map(_members, example.sequences)],
            ),
            _excess(claim, example),
        ]
        yield Paragraph(joined(words))


def _excess(claim: Claim, example: Counterexample) -> Part:
    if example.kind == "dual":
        return "Along this curve, every choice misses one of these bounds by an unbounded factor."
    if example.kind == "point":
        sides = example.sides
        return (
            say("Then the left side is {} and the right side is {}.", *sides) if sides else "Then it fails."
        )
    if not (example.dominant_term and example.dominant_size and example.allowed_size and example.excess):
        return say("Then {} is unbounded.", claim.left / claim.right)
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
