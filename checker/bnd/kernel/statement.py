"""What the kernel is asked to prove. `quantifiers.py` says how a statement is read."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from bnd.kernel.terms import ONE, Term, ceil, maximum, minimum, substitute


@dataclass(frozen=True, slots=True)
class Claim:
    """`left op right`, where `op` is "<~", "<=" or "<", or between constants also "=" or "!=". In a
    proposition, one with O terms may have "=", and a limit has "->".

    `depends` lists the parameters that the constant of a "<~" may depend on; None allows them all.
    """

    left: Term
    op: str
    right: Term
    depends: tuple[Term, ...] | None = None

    @property
    def free(self) -> frozenset[Term]:
        return self.left.free | self.right.free

    @property
    def plain(self) -> bool:
        return self.left.plain and self.right.plain

    @property
    def varies(self) -> bool:
        return self.left.varies or self.right.varies

    @property
    def has_unknown(self) -> bool:
        return self.left.has_unknown or self.right.has_unknown

    def substituted(self, values: Mapping[Term, Term]) -> Claim:
        """Substitutes in the two sides; `depends` is the caller's business."""
        return Claim(substitute(self.left, values), self.op, substitute(self.right, values), self.depends)

    def negated(self) -> Claim:
        """The opposite of an exact claim."""
        return Claim(self.right, {"<": "<=", "<=": "<", "=": "!=", "!=": "="}[self.op], self.left)


class Written(NamedTuple):
    """The claim with O terms or "->" that a line comes from. No proof reads it."""

    claim: Claim
    reading: Claim  # the line's own claim, unless someone has since put another in its place
    is_equivalent: bool  # or else a counterexample to the readings need not be one to the claim

    def mapped(self, change: Callable[[Claim], Claim]) -> Written:
        return Written(change(self.claim), change(self.reading), self.is_equivalent)


@dataclass(frozen=True, slots=True)
class Hypothesis:
    """A given or, with no unknown in its claim, a condition that narrows the range of the scales.

    It holds for every positive value of its "slack" variables, and for some value >= 0 of each "degree".
    """

    claim: Claim
    provided: tuple[Claim, ...] = ()  # on scales and quantities
    when: tuple[Claim, ...] = ()  # on parameters
    after: int = 0  # the conclusion of a lemma: known only once the first `after` goals are proved
    indices: tuple[Term, ...] = ()  # as for a goal
    within: tuple[Claim, ...] = ()
    written: Written | None = None

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (self.claim, *self.provided, *self.when, *self.within)

    @property
    def free(self) -> frozenset[Term]:
        return self.claim.free.union(*[proviso.free for proviso in self.provided])


@dataclass(frozen=True, slots=True)
class Goal:
    """It is claimed for all values of the `indices` that meet the exact claims `within`.

    One constant serves all values of an "index". A family's is a "param": the constant may depend on it.
    """

    claim: Claim
    when: tuple[Claim, ...] = ()
    indices: tuple[Term, ...] = ()
    within: tuple[Claim, ...] = ()
    written: Written | None = None

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (self.claim, *self.when, *self.within)


@dataclass(frozen=True, slots=True)
class Choice:
    """Fixes a scale at `clamped(scale, value)`. Without a value it is open, and the certificate makes it.

    A value may mention constants, free scales and the scales of other choices, without a cycle.
    """

    scale: Term
    value: Term | None


@dataclass(frozen=True)
class Statement:
    """A proof can use only `hypotheses`, which have no indices. A witness has to meet `general` too."""

    assumptions: tuple[Claim, ...]  # on parameters
    hypotheses: tuple[Hypothesis, ...]
    choices: tuple[Choice, ...]
    goals: tuple[Goal, ...]
    general: tuple[Hypothesis, ...] = ()  # those with indices, whose instances are among `hypotheses`
    parameters: tuple[Term, ...] = ()  # a constant may depend on these, though no claim mentions them
    constants: tuple[Choice, ...] = ()  # the chosen parameters, which are not clamped: see `constants.py`

    def claims(self) -> list[Claim]:
        lines: tuple[Hypothesis | Goal, ...] = (*self.hypotheses, *self.goals)
        return [*self.assumptions, *[claim for line in lines for claim in line.claims]]

    def substituted(self, values: Mapping[Term, Term]) -> Statement:
        """For values that rename scales and quantities."""

        def moved(claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
            return tuple(claim.substituted(values) for claim in claims)

        hypotheses, general = (
            tuple(
                replace(
                    h, claim=h.claim.substituted(values), provided=moved(h.provided), within=moved(h.within)
                )
                for h in lines
            )
            for lines in (self.hypotheses, self.general)
        )
        choices = tuple(
            Choice(substitute(c.scale, values), c.value and substitute(c.value, values)) for c in self.choices
        )
        goals = tuple(
            replace(g, claim=g.claim.substituted(values), within=moved(g.within)) for g in self.goals
        )
        return replace(self, hypotheses=hypotheses, general=general, choices=choices, goals=goals)

    def terms(self) -> list[Term]:
        return list(self._terms)

    @cached_property
    def _terms(self) -> list[Term]:
        found = [
            side for claim in self.claims() for side in (claim.left, claim.right, *(claim.depends or ()))
        ]
        found += [term for choice in self.choices for term in (choice.scale, choice.value) if term]
        found += [term for choice in self.constants for term in (choice.scale, choice.value) if term]
        return [*found, *self.parameters]


def sides(*claims: Claim) -> list[Term]:
    return [side for claim in claims for side in (claim.left, claim.right)]


def integer_claim(term: Term) -> Claim:
    return Claim(ceil(term), "=", term)


def range_claim(scale: Term, value: Term) -> Claim:
    """That a choice is within a constant factor of its scale's range."""
    return Claim(value, "<~", ONE) if scale.op == "small" else Claim(ONE, "<~", value)


def clamped(scale: Term, value: Term) -> Term:
    """What a scale is set to when `value` is chosen for it."""
    if scale.op != "positive":
        value = (minimum if scale.op == "small" else maximum)(ONE, value)
    return ceil(value) if scale.integer else value
