"""What is known where a formula stands. The search is asked only for what is not evident."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bnd import clock
from bnd.elaborate.draft import has, named
from bnd.kernel.binders import has_range
from bnd.kernel.context import SIGN_OF_GAP, Assumed
from bnd.kernel.monotonicity import shape_sign, sign_by_parts
from bnd.kernel.quantifiers import approach
from bnd.kernel.region import ANY, EXACT, NEGATIVE, NONZERO, plus
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.symbols import SignOf
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, substitute, subterms, variable, variables
from bnd.notation import text
from bnd.search.interface import PROVED, Domain, Undecided

if TYPE_CHECKING:
    from bnd.search.interface import Members

_FOR_A_POINT = (
    0.2  # of the time: without one the block is unknown, which is no reason to keep an editor waiting
)


@dataclass(frozen=True)
class Known:
    """Slack and degrees are parameters here."""

    assumptions: tuple[Claim, ...] = ()  # on parameters
    conditions: tuple[Claim, ...] = ()  # on all else
    givens: tuple[Hypothesis, ...] = ()  # those that are more than a claim
    choices: tuple[Choice, ...] = ()

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.assumptions)

    @cached_property
    def _assumed(self) -> Assumed:
        return Assumed([*self.assumptions, *[claim for claim in self.conditions if claim.op != "<~"]])

    @cached_property
    def _stated_sign(self) -> SignOf:
        """By the signs that are assumed in so many words. Most blocks need no more, and the rest is slow."""
        signs: dict[Term, int] = {}
        for claim in self.assumptions:
            sign = plus((supposing(signs)(claim.left), SIGN_OF_GAP[claim.op]))
            if claim.right.op == "param":
                signs[claim.right] = sign & signs.get(claim.right, ANY) or sign
        return supposing(signs)

    def narrowed(self, claims: Iterable[Claim]) -> Known:
        moved = [part for claim in claims for part in _with_parameters(claim, "slack", "degree")]
        plain = [claim for claim in moved if claim.plain and claim.op != "<~"]
        conditions = (*self.conditions, *[claim for claim in moved if claim not in plain])
        return (
            replace(self, assumptions=(*self.assumptions, *plain), conditions=conditions) if moved else self
        )

    def given(self, givens: Iterable[Hypothesis]) -> Known:
        is_bare = {
            g: len(g.claims) == 1 and not (g.indices or has(g.free, "slack", "degree")) for g in givens
        }
        known = self.narrowed(given.claim for given in is_bare if is_bare[given])
        return replace(known, givens=tuple(given for given in is_bare if not is_bare[given]))

    def sign(self, term: Term) -> int:
        """As far as it is evident, wherever the term is defined."""
        sign = shape_sign(term)
        sign = sign if sign in EXACT else self._stated_sign(term)
        return sign if sign in EXACT else sign & self._assumed.sign(term) or sign

    def positive(self, term: Term) -> bool:
        return self.holds(Claim(ZERO, "<", term))

    def at_most(self, low: Term, high: Term) -> bool:
        return self.holds(Claim(low, "<=", high))

    def is_evident(self, claim: Claim) -> bool:
        gap = claim.right if claim.left is ZERO else claim.right - claim.left
        ruled_out = ~SIGN_OF_GAP[claim.op]
        return any(not sign(gap) & ruled_out for sign in (shape_sign, self._stated_sign, self.sign))

    def holds(self, claim: Claim) -> bool:
        """False also when undecided."""
        if claim.op != "<~" and self.is_evident(claim):
            return True
        *ranges, claim = _with_parameters(claim, "slack", "degree")
        known = self.narrowed(ranges)
        if claim.plain and claim.op != "<~":
            return known.domain.holds(claim)
        from bnd.search.interface import is_proved

        strict = [replace(claim, op="<"), replace(claim, op="<=").negated()]
        return any(is_proved(known._statement(case)) for case in (strict if claim.op == "!=" else [claim]))

    def failure(self, claim: Claim) -> str | None:
        """Words such as " at r = 2" for a point where an exact claim fails; None if it always holds.

        Raises Undecided.
        """
        if self.holds(claim):
            return None
        with suppress(Undecided):
            where = self._failure_as_parameters(claim)
            if where is None or not (self.givens or self.choices):
                return where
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
        asked = [part for parts in moved for part in parts]
        members = [name for name in reached if name.function]
        if not all(part.plain for part in asked) or (
            bearing and any(i.free for m in members for i in m.indices)
        ):
            raise Undecided("the members of a sequence are not independent numbers")
        if any(map(has_range, subterms(*sides(*asked)))):
            raise Undecided("a sum or a product is no independent number")
        values = self.domain.find(*asked)
        if values is None and any(other.op == "<~" for other in bearing):
            raise Undecided("a bound may be zero")
        return None if values is None else at(values, named(("param",), *sides(moved[-1][-1])))

    def _failure_by_refutation(self, claim: Claim) -> str | None:
        from bnd.search.interface import decide

        *ranges, claim = _with_parameters(claim, "slack", "degree")
        if claim.op == "!=":
            is_signed = shape_sign(claim.right) & NEGATIVE
            claim = Claim(ZERO, "<", claim.right * claim.right if is_signed else claim.right)
        [goal] = decide(self.narrowed(ranges)._statement(claim), seconds=clock.left() * _FOR_A_POINT).goals
        if goal.verdict == PROVED:
            return None
        if not (point := goal.counterexample):
            raise Undecided(goal.reason)
        values = point.params | point.scales | point.quantities
        names = variables(*sides(claim), *[choice.value or ONE for choice in self.choices])
        for run in point.sequences:
            members = [name for name in names if name.function is run.member.function]
            values |= {name: value for name in members if (value := _value_in(run, name))}
        return at(values, names)

    def _statement(self, claim: Claim) -> Statement:
        within = [other for other in self.conditions if named(("index",), *sides(other)) or approach(other)]
        hypotheses = [Hypothesis(other) for other in self.conditions if other not in within]
        goal = Goal(claim, (), tuple(named(("index",), *sides(claim, *within))), tuple(within))
        hypotheses += [given for given in self.givens if not given.indices]
        general = tuple(given for given in self.givens if given.indices)
        return Statement(self.assumptions, tuple(hypotheses), self.choices, (goal,), general)


def supposing(signs: Mapping[Term, int], otherwise: SignOf = shape_sign) -> SignOf:
    """The signs of terms, if these have those signs."""

    def sign(term: Term) -> int:
        if term in signs:
            return signs[term]
        by_parts = sign_by_parts(term, sign)
        return by_parts & otherwise(term) or by_parts

    return sign


def having(term: Term, sign: int) -> Claim:
    """The claim that a term has this sign."""
    if sign == NONZERO or not sign & NEGATIVE:
        return Claim(ZERO, {gap: op for op, gap in SIGN_OF_GAP.items()}[sign], term)
    return Claim(term, "<" if sign == NEGATIVE else "<=", ZERO)


def _value_in(run: Members, member: Term) -> Term | None:
    """If the run has a formula for it."""
    place = dict(zip(run.member.indices, member.indices, strict=True))
    place = {index: value for index, value in place.items() if index.op == "index"}
    is_within = all(Known().is_evident(claim.substituted(place)) for claim in run.within)
    if run.op != "=" or run.digits or not is_within or substitute(run.member, place) is not member:
        return None
    return None if run.value.has_unknown else substitute(run.value, place)


def at(values: Mapping[Term, Term], names: Sequence[Term]) -> str:
    pairs = [f"{text(name).strip()} = {text(values[name])}" for name in names if name in values]
    return f" at {', '.join(pairs)}" if pairs else ""


def _with_parameters(claim: Claim, *sorts: str) -> list[Claim]:
    """Puts a parameter for each variable of these sorts: first their ranges, and last the claim."""
    names = {n: variable(f"{text(n)} ", "param", n.integer) for n in named(sorts, *sides(claim))}
    ranges = [having(own, name.sign) for name, own in names.items() if name.sign != ANY]
    ranges += [Claim(own, "<=", ONE) for name, own in names.items() if name.op == "small"]
    ranges += [Claim(ONE, "<=", own) for name, own in names.items() if name.op == "large"]
    return [*ranges, claim.substituted(names) if names else claim]
