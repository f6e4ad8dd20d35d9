"""Signs of terms under a block's assumptions. The shape of a term is tried before the search is asked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

from flint import fmpq

from bnd.elaborate.draft import has, named
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, collected, is_integer, linear, mul, substitute, variable
from bnd.notation import text
from bnd.search.parameters.domain import Domain

_ALWAYS_POSITIVE = (*SCALES, "quantity", "slack", "exp", "log")
_Floor = tuple[fmpq, bool]  # a lower bound, and whether it is strict


def is_coefficient(term: Term) -> bool:
    """Whether it is free of scales and quantities. It may hold the index of a sum."""
    return not term.varies or not (term.has_unknown or has(term.free, *SCALES))


def stand_in(name: Term) -> Term:
    """The parameter that takes the place of a slack, a degree or an index in a question to the search."""
    return variable(f"{name.name} ", "param", name.integer)


class Signs:
    def __init__(
        self, assumptions: Sequence[Claim], conditions: Sequence[Claim] = (), sums: Sequence[Term] = ()
    ) -> None:
        self.sums = tuple(sums)  # that the terms stand in, from the outermost
        self.assumptions, self.conditions = tuple(assumptions), tuple(conditions)
        self._known: dict[tuple[Term, bool], bool] = {}

    @cached_property
    def domain(self) -> Domain:
        return Domain(self.assumptions)

    @cached_property
    def _floors(self) -> dict[Term, _Floor]:
        """The lower bounds that are assumed in so many words."""
        floors: dict[Term, _Floor] = {}
        for claim in self.assumptions:
            if claim.op in ("<", "<="):
                left, right = claim.left, claim.right
                term, least = (right, left) if left.op == "number" else (right - left, ZERO)
                floor = (least.value, claim.op == "<")
                floors[term] = max(floor, floors.get(term, floor))
        return floors

    def _floor(self, term: Term) -> _Floor | None:
        if term.op == "number":
            return term.value, False
        if floor := self._floors.get(stand_in(term) if term.op == "index" else term):
            return floor
        if term.op == "add":
            floors = [floor for arg in term.args if (floor := self._floor(arg))]
            if len(floors) == len(term.args):
                return sum((value for value, _ in floors), ZERO.value), any(strict for _, strict in floors)
        elif term.op == "mul" and term.args[0].op == "number" and term.args[0].value > 0:
            floor = self._floor(mul(*term.args[1:]))
            return floor and (term.args[0].value * floor[0], floor[1])
        return None

    def narrowed(self, claims: Sequence[Claim]) -> Signs:
        """With more claims: exact ones on coefficients, or conditions on scales."""
        if not claims:
            return self
        assumptions, conditions = list(self.assumptions), list(self.conditions)
        for claim in claims:
            plain, facts = _plain(claim)
            is_assumption = claim.op != "<~" and not (plain.left.varies or plain.right.varies)
            (assumptions if is_assumption else conditions).append(plain)
            assumptions += facts
        return Signs(assumptions, conditions, self.sums)

    def holds(self, claim: Claim) -> bool:
        """For an exact claim on coefficients. False also when undecided."""
        plain, facts = _plain(claim)
        return self.narrowed(facts).domain.holds(plain)

    def follows(self, claim: Claim) -> bool:
        from bnd.search.decide import follows

        plain, facts = _plain(claim)
        return follows(plain, (*self.assumptions, *facts), self.conditions)

    def example(self, claim: Claim) -> str | None:
        """Words such as " at r = 2" for where an exact claim on coefficients holds; None if it never does."""
        plain, facts = _plain(claim)
        values = self.domain.find(plain, *facts)
        return None if values is None else at(values, named(("param",), plain.left, plain.right))

    def positive(self, term: Term) -> bool:
        return self.above_zero(term, True)

    def above_zero(self, term: Term, strictly: bool) -> bool:
        """False also when undecided. The term is taken to be defined."""
        key = (term, strictly)
        if key not in self._known:
            self._known[key] = self._by_shape(term, strictly) or (
                term.op != "number"
                and is_coefficient(term)
                and self.holds(Claim(ZERO, "<" if strictly else "<=", term))
            )
        return self._known[key]

    def _by_shape(self, term: Term, strictly: bool) -> bool:
        op, args = term.op, term.args
        if op == "number":
            return bool(term.value > 0 if strictly else term.value >= 0)
        if op in _ALWAYS_POSITIVE or (op == "degree" and not strictly):
            return True
        floor = self._floor(term)
        if floor and floor >= (ZERO.value, strictly):
            return True
        above = self._by_shape if is_coefficient(term) else self.above_zero
        if op in ("mul", "min", "ceil"):
            return all(above(arg, strictly) for arg in args)
        if op == "max":
            return any(above(arg, strictly) for arg in args)
        if op == "add":
            by_parts = all(above(arg, False) for arg in args) and any(above(arg, strictly) for arg in args)
            return by_parts or self._over_the_range(term, strictly)
        if op == "pow":
            is_even = args[1].op == "number" and (args[1].value / 2).q == 1
            return (is_even and not strictly) or above(args[0], strictly)
        if op == "ln":
            return (
                args[0].value > 1 if args[0].op == "number" else not strictly and self._at_least_one(args[0])
            )
        return op == "sum" and self._sum_above_zero(term, strictly)

    def _over_the_range(self, term: Term, strictly: bool) -> bool:
        """For a term such as `L - l + 1`, which is linear in the index of a sum around it."""
        position = next((n for n, s in reversed(list(enumerate(self.sums))) if s.args[0] in term.free), None)
        if position is None:
            return False
        index, low, high, _ = self.sums[position].args
        parts = linear(term)
        step = [atom for atom in parts if index in atom.free] == [index] and parts[index]
        if not step:
            return False
        least = collected(substitute(term, {index: low if step > 0 else high}))
        outer = Signs(self.assumptions, self.conditions, self.sums[:position])
        return outer.above_zero(least, strictly) or (
            not has(least.free, "index") and outer.follows(Claim(ZERO, "<" if strictly else "<=", least))
        )

    def _sum_above_zero(self, term: Term, strictly: bool) -> bool:
        index, low, high, body = term.args
        inside = self.within(term)
        if not inside.above_zero(body, False):
            return False
        if not strictly:
            return True
        if inside.positive(body):
            return self.at_most(low if is_integer(low) else low + ONE, high)
        firsts = (low, low + ONE) if is_integer(low) else ()
        return any(
            self.at_most(first, high) and self.positive(substitute(body, {index: first})) for first in firsts
        )

    def within(self, whole: Term) -> Signs:
        """Inside the body of a sum."""
        index, low, high, _ = whole.args
        ends = [Claim(low, "<=", index), Claim(index, "<=", high)]
        claims = [claim for claim in ends if is_coefficient(claim.left) and is_coefficient(claim.right)]
        if not is_coefficient(low) and self.above_zero(low, False):
            claims.append(Claim(ONE if self.positive(low) else ZERO, "<=", index))
        # An outer sum may have an index of the same name, which this one hides.
        outer = [claim for claim in self.assumptions if stand_in(index) not in claim.free]
        return Signs(outer, self.conditions, (*self.sums, whole)).narrowed(claims)

    def at_most(self, low: Term, high: Term) -> bool:
        """Exactly, for terms that may hold scales."""
        if low is ZERO and self.above_zero(high, False):
            return True
        if is_coefficient(low) and is_coefficient(high):
            return self.above_zero(high - low, False)
        return (low is ONE and self._at_least_one(high)) or self.follows(Claim(low, "<=", high))

    def _at_least_one(self, term: Term) -> bool:
        op, args = term.op, term.args
        if is_coefficient(term):
            return self.above_zero(term - ONE, False)
        if op in ("mul", "min"):
            return all(map(self._at_least_one, args))
        if op in ("add", "max"):
            return any(map(self._at_least_one, args)) and (op == "max" or self.above_zero(term, False))
        if op == "pow" and args[0].op == "small":
            return self.above_zero(-args[1], False)
        if op == "pow":
            return self._at_least_one(args[0]) and self.above_zero(args[1], False)
        return self.positive(args[0]) if op == "ceil" else op in ("large", "log")


def at(values: Mapping[Term, Term], names: Sequence[Term]) -> str:
    pairs = [f"{name.name.strip()} = {text(values[name])}" for name in names if name in values]
    return f" at {', '.join(pairs)}" if pairs else ""


def _plain(claim: Claim) -> tuple[Claim, list[Claim]]:
    """The claim with stand-ins, and what is known of them."""
    names = named(("slack", "degree", "index"), claim.left, claim.right)
    if not names:
        return claim, []
    facts = [
        Claim(ZERO, "<" if name.op == "slack" else "<=", stand_in(name)) for name in names if not name.varies
    ]
    return claim.substituted({name: stand_in(name) for name in names}), facts
