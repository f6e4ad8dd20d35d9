"""What the kernel is asked to prove.

A statement reads: for all parameters that meet the assumptions, and all degrees in the hypotheses, there are
values of the open choices and of the other degrees such that, for all positive quantities that meet the
hypotheses, each goal holds over the whole range of the scales that were not chosen.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from bnd.kernel.terms import ONE, Term, ceil, maximum, minimum, substitute


@dataclass(frozen=True, slots=True)
class Claim:
    """`left op right`, where `op` is "<~", "<=" or "<", or between constants also "=" or "!=".

    `depends` lists the parameters that the constant of a "<~" may depend on; None allows them all.
    That E is an integer is the claim `ceil(E) = E`.
    """

    left: Term
    op: str
    right: Term
    depends: tuple[Term, ...] | None = None

    @property
    def free(self) -> frozenset[Term]:
        return self.left.free | self.right.free

    def substituted(self, values: Mapping[Term, Term]) -> Claim:
        """Substitutes in the two sides; `depends` is the caller's business."""
        return Claim(substitute(self.left, values), self.op, substitute(self.right, values), self.depends)

    def negated(self) -> Claim:
        """The opposite of an exact claim."""
        return Claim(self.right, {"<": "<=", "<=": "<", "=": "!=", "!=": "="}[self.op], self.left)


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A given, or a condition that narrows the range of the scales.

    It holds for every positive value of its "slack" variables, and for some value >= 0 of each "degree".
    """

    claim: Claim
    provided: tuple[Claim, ...] = ()  # on scales and quantities
    when: tuple[Claim, ...] = ()  # on parameters
    after: int = 0  # the conclusion of a lemma: known only once the first `after` goals are proved

    @property
    def free(self) -> frozenset[Term]:
        return self.claim.free.union(*[proviso.free for proviso in self.provided])


@dataclass(frozen=True, slots=True)
class Goal:
    claim: Claim
    when: tuple[Claim, ...] = ()


@dataclass(frozen=True, slots=True)
class Choice:
    """Fixes a scale at `clamped(scale, value)`. Without a value, the choice is open: the certificate makes
    it.

    A value may mention constants, free scales and the scales of other choices, without a cycle.
    """

    scale: Term
    value: Term | None


@dataclass(frozen=True, slots=True)
class Statement:
    assumptions: tuple[Claim, ...]  # on parameters
    hypotheses: tuple[Hypothesis, ...]
    choices: tuple[Choice, ...]
    goals: tuple[Goal, ...]

    def claims(self) -> list[Claim]:
        found = list(self.assumptions)
        for hypothesis in self.hypotheses:
            found += (hypothesis.claim, *hypothesis.provided, *hypothesis.when)
        for goal in self.goals:
            found += (goal.claim, *goal.when)
        return found

    def terms(self) -> list[Term]:
        found = [
            side for claim in self.claims() for side in (claim.left, claim.right, *(claim.depends or ()))
        ]
        return found + [term for choice in self.choices for term in (choice.scale, choice.value) if term]


def clamped(scale: Term, value: Term) -> Term:
    """What a scale is set to when `value` is chosen for it."""
    if scale.op != "positive":
        value = (minimum if scale.op == "small" else maximum)(ONE, value)
    return ceil(value) if scale.integer else value
