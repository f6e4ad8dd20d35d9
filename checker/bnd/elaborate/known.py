"""What is known where a formula stands. The search is asked only for what is not evident."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from bnd.elaborate.draft import named
from bnd.kernel.context import SIGN_OF_GAP, Assumed
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import ANY, NEGATIVE, NONZERO
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, variable, variables
from bnd.notation import text
from bnd.search.budget import Undecided
from bnd.search.parameters.domain import Domain

_SECONDS_FOR_A_POINT = 2.0  # without one the block is unknown, which is no reason to keep an editor waiting


@dataclass(frozen=True)
class Known:
    """Slack and degrees are parameters here."""

    assumptions: tuple[Claim, ...] = ()  # on parameters
    conditions: tuple[Claim, ...] = ()  # on all else
    givens: tuple[Hypothesis, ...] = ()
    general: tuple[Hypothesis, ...] = ()  # the givens with indices, which a point has to meet too
    choices: tuple[Choice, ...] = ()

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.assumptions)

    @cached_property
    def _assumed(self) -> Assumed:
        return Assumed([*self.assumptions, *[claim for claim in self.conditions if claim.op != "<~"]])

    def narrowed(self, claims: Iterable[Claim]) -> Known:
        known = self
        for written in claims:
            claim, ranges = _with_parameters(written, "slack", "degree")
            is_plain = claim.plain and claim.op != "<~"
            known = replace(
                known,
                assumptions=(*known.assumptions, *ranges, *[claim] * is_plain),
                conditions=(*known.conditions, *[claim] * (not is_plain)),
            )
        return known

    def sign(self, term: Term) -> int:
        """As far as it is evident, wherever the term is defined."""
        return self._assumed.sign(term)

    def positive(self, term: Term) -> bool:
        return self.holds(Claim(ZERO, "<", term))

    def at_most(self, low: Term, high: Term) -> bool:
        return self.holds(Claim(low, "<=", high))

    def is_evident(self, claim: Claim) -> bool:
        gap = claim.right if claim.left is ZERO else claim.right - claim.left
        ruled_out = ~SIGN_OF_GAP[claim.op]
        return not shape_sign(gap) & ruled_out or not self.sign(gap) & ruled_out

    def holds(self, claim: Claim) -> bool:
        """False also when undecided."""
        if claim.op != "<~" and self.is_evident(claim):
            return True
        claim, ranges = _with_parameters(claim, "slack", "degree")
        known = self.narrowed(ranges)
        if claim.plain and claim.op != "<~":
            return known.domain.holds(claim)
        from bnd.search.decide import is_proved

        strict = [replace(claim, op="<"), replace(claim, op="<=").negated()]
        return any(is_proved(known._statement(case)) for case in (strict if claim.op == "!=" else [claim]))

    def failure(self, claim: Claim) -> str | None:
        """Words such as " at r = 2" for a point where an exact claim fails; None if it always holds.

        Raises Undecided.
        """
        if self.holds(claim):
            return None
        with suppress(Undecided):
            if not (self.givens or self.general or self.choices):
                return self._failure_as_parameters(claim)
        return self._failure_by_refutation(claim)

    def _failure_as_parameters(self, claim: Claim) -> str | None:
        """This finds exact zeros. At one point, a hidden constant meets any bound that is positive."""
        reached = set(claim.free)
        for _ in self.conditions:
            reached.update(*[other.free for other in self.conditions if not reached.isdisjoint(other.free)])
        bearing = [other for other in self.conditions if other.free <= reached]
        claims = [Claim(ZERO, "<", other.right) if other.op == "<~" else other for other in bearing]
        sorts = (*SCALES, "index", "quantity", "slack", "degree")
        moved = [_with_parameters(other, *sorts) for other in (*claims, claim.negated())]
        values = self.domain.find(*[part for other, ranges in moved for part in (*ranges, other)])
        if values is None and any(other.op == "<~" for other in bearing):
            raise Undecided("a bound may be zero")
        return None if values is None else at(values, named(("param",), *sides(moved[-1][0])))

    def _failure_by_refutation(self, claim: Claim) -> str:
        from bnd.search.decide import decide

        claim, ranges = _with_parameters(claim, "slack", "degree")
        if claim.op == "!=":
            claim = Claim(ZERO, "<", claim.right * claim.right)
        [goal] = decide(self.narrowed(ranges)._statement(claim), seconds=_SECONDS_FOR_A_POINT).goals
        if not (point := goal.counterexample):
            raise Undecided(goal.reason)
        values = point.params | point.scales | point.quantities
        return at(values, variables(*sides(claim), *[choice.value or ONE for choice in self.choices]))

    def _statement(self, claim: Claim) -> Statement:
        within = [other for other in self.conditions if named(("index",), *sides(other))]
        hypotheses = [Hypothesis(other) for other in self.conditions if other not in within]
        goal = Goal(claim, (), tuple(named(("index",), *sides(claim, *within))), tuple(within))
        return Statement(self.assumptions, (*hypotheses, *self.givens), self.choices, (goal,), self.general)


def having(term: Term, sign: int) -> Claim:
    """The claim that a term has this sign."""
    if sign == NONZERO or not sign & NEGATIVE:
        return Claim(ZERO, {gap: op for op, gap in SIGN_OF_GAP.items()}[sign], term)
    return Claim(term, "<" if sign == NEGATIVE else "<=", ZERO)


def at(values: Mapping[Term, Term], names: Sequence[Term]) -> str:
    pairs = [f"{text(name).strip()} = {text(values[name])}" for name in names if name in values]
    return f" at {', '.join(pairs)}" if pairs else ""


def _with_parameters(claim: Claim, *sorts: str) -> tuple[Claim, list[Claim]]:
    """The claim with a parameter for each variable of these sorts, and the ranges of those."""
    names = {n: variable(f"{text(n)} ", "param", n.integer) for n in named(sorts, *sides(claim))}
    ranges = [having(own, name.sign) for name, own in names.items() if name.sign != ANY]
    ranges += [Claim(own, "<=", ONE) for name, own in names.items() if name.op == "small"]
    ranges += [Claim(ONE, "<=", own) for name, own in names.items() if name.op == "large"]
    return claim.substituted(names) if names else claim, ranges
