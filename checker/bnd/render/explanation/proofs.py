"""The proof of a whole theorem: its choices, its goals in turn, and the letters that it brings in."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.elaborate.model import Block
from bnd.kernel.certificate import Certificate
from bnd.kernel.context import Context
from bnd.kernel.rules import GOAL_TIER, range_claim, tier
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ZERO, Term, exp, ln, subterms
from bnd.render.explanation.argument import DENIAL, Narrator, supposed
from bnd.render.explanation.leaves import Labels
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Chain, Paragraph, Part, joined, listed, opened, optional, say
from bnd.render.explanation.replay import Visit, replay
from bnd.render.explanation.sizes import Sizes, monomial

_DUTIES = {
    "range": "The choice is in its range",
    "condition": "The choices meet the condition",
    "side": "A step needs",
    "premise": "A lemma needs",
}


class Telling:
    def __init__(self, block: Block, certificate: Certificate, labels: Labels) -> None:
        self.block, self.certificate, self.labels = block, certificate, labels
        self.narrator = Narrator(labels, self._goals)
        self.visits = replay(block.statement, certificate)

    def body(self) -> tuple[Paragraph, ...]:
        return self.narrator.argue(self.visits).body

    def _goals(self, visit: Visit) -> tuple[Paragraph, ...]:
        context = visit.context
        goals = context.statement.goals
        sizes = self.narrator.sizes = Sizes(context, list(goals))
        evident = [range_claim(scale, context.values[scale]) for scale in sizes.evident]
        body, routine = [], []
        for position, (goal, origin, branch) in enumerate(
            zip(goals, self.block.goals, visit.branches, strict=True)
        ):
            if branch is None or (origin.role == "range" and goal.claim in evident):
                continue
            argument = self.narrator.argue(branch)
            label = self.labels.get(("proved", position), "")
            if not (label or argument.body or argument.evidence):
                routine += [goal.claim] * bool(goal.claim.free)
                continue
            words = ["" if label else say("{}: {}.", _DUTIES[origin.role], goal.claim)]
            if not argument.body:
                plain = not (goal.claim.left.varies or goal.claim.right.varies)
                finding = "This follows from the assumptions" if plain else "Its condition cannot hold here"
                words.append(say("{}{}.", finding, optional(", {}", argument.evidence)))
            elif DENIAL in argument.used:
                words.append(supposed(_denial(goal.claim), DENIAL, argument))
            body.append(opened(joined(words), argument.body, label))
        opening = [*self._choices(context, sizes), optional("The assumptions give {}, as needed.", routine)]
        return (Paragraph(joined(opening)), *body) if any(opening) else tuple(body)

    def _choices(self, context: Context, sizes: Sizes) -> Iterator[Part]:
        found = [choice.scale for choice in context.statement.choices if not choice.value]
        values = [Claim(scale, "=", context.values[scale]) for scale in found]
        yield optional("Choose {}, clamped and rounded up where the range asks for it.", values)
        known = [scale for scale in context.values if ln(scale) in sizes.known]
        signs = [
            s
            for reasons in sizes.evident.values()
            for s in reasons
            if isinstance(s, Claim) and s.left is ZERO
        ]
        if known:
            yield say(
                "{} in range up to a constant{}{}, so {}.",
                "The choices are"
                if len(context.values) == len(known) > 1
                else say("The choice of {} is", listed(known)),
                optional(", as {}", signs),
                " (see below)" * any(scale not in sizes.evident for scale in known),
                listed(Chain(s, (("~", monomial(context, sizes.known[ln(s)])),)) for s in known),
            )

    def letters(self, names: Names) -> Iterator[Part]:
        """Introduces the letters that the body, already written with `names`, has used."""
        statement, limits = self.block.statement, self.visits[0].context.region.limits
        places: list[tuple[Part, tuple[Term, ...]]] = [
            (self.labels.get(("hypothesis", p), ""), (h.claim.left, h.claim.right))
            for p, h in enumerate(statement.hypotheses)
        ]
        places += [(say("the choice of {}", c.scale), (c.value,)) for c in statement.choices if c.value]
        places += [
            (self.labels.get(("proved", p), ""), (g.claim.left, g.claim.right))
            for p, g in enumerate(statement.goals)
        ]
        fixed = dict(self.certificate.fixed)
        powers: dict[Term, Part] = {}
        for place, terms in places:
            for part in subterms(*terms):
                if place and part.op == "pow" and (degree := part.args[1]).op == "degree":
                    if degree in names.given or degree in fixed:
                        powers.setdefault(
                            degree, say("{} in {}", part.args[0] ** fixed.get(degree, degree), place)
                        )
        yield optional("Write the polynomial factors as {}.", powers.values())
        ours = [
            say("{} {} enough", Claim(ZERO, "<", name) if kind == "small" else name, kind)
            for name, (_, kind) in limits.items()
            if name in names.given and kind != "any"
        ]
        yield optional("Take, in this order, {}." if len(ours) > 1 else "Take {}.", ours)
        letters = {
            role: [names.given[t] for t in names.given if t.op == role]
            for role in ("hidden", "tier", "index")
        }
        yield optional("We write {} for implied constants, each at least 1.", letters["hidden"])
        tiers = sorted((term for term in names.given if term.op == "tier"), key=lambda term: int(term.name))
        wording = "Fix {} in turn, each" if len(tiers) > 1 else "Fix {}"
        yield optional(
            wording + " large compared with the constants before it.", [names.given[t] for t in tiers]
        )
        yield optional(
            "By {} we mean indices within their sums, as picked where they are first used.", letters["index"]
        )


def _denial(claim: Claim) -> Claim:
    if claim.op == "<~":
        return Claim(exp(tier(GOAL_TIER)) * claim.right, "<", claim.left)
    return claim.negated()
