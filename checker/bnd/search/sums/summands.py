"""A summand as a constant, times a formula in the index, times powers of terms with unknown members."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.analysis.scalars import TermWriter
from bnd.kernel.binders import has_range
from bnd.kernel.context import Context
from bnd.kernel.factored import Algebra
from bnd.kernel.field import UNIT, Rejected, Scalar
from bnd.kernel.forms import Form, combined, is_negation
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    is_whole,
    linear,
    mul,
    number,
    substitute,
    subterms,
)


class SummandPart(NamedTuple):
    constant: Term
    explicit: Term
    powers: Form


def distance(one: Term, other: Term) -> int | None:
    """`one - other`, if that is plainly an integer."""
    gap = collected(one - other)
    return int(gap.value.p) if is_whole(gap) else None


class Summands:
    def __init__(self, context: Context, index: Term) -> None:
        self.context, self.index = context, index
        self.scalar = TermWriter(context).term
        self._algebra = Algebra(self._is_signed)

    def _is_signed(self, term: Term, strictly: bool) -> bool:
        return self.context.holds(Claim(ZERO, "<" if strictly else "<=", term))

    def at(self, term: Term, value: Term) -> Term:
        return substitute(term, {self.index: value})

    def shifted(self, term: Term, steps: int) -> Term:
        return self.at(term, self.index + number(steps)) if steps else term

    def is_moving(self, term: Term) -> bool:
        return term.has_unknown and self.index in term.free

    def factors(self, term: Term) -> Form:
        if term.op == "mul":
            return combined((self.factors(arg), UNIT) for arg in term.args)
        if term.op == "add" and not term.has_unknown and self.index in term.free:
            return {collected(term): UNIT}
        if term.op != "pow":
            return {} if term is ONE else {term: UNIT}
        base, exponent = term.args
        if exponent.plain:
            is_whole_base = is_negation(base) and not is_whole(exponent)
            inner = {base: UNIT} if is_whole_base else self.factors(base)
            return combined([(inner, self.context.forms.scalar(exponent))])
        if not base.has_unknown and self._is_signed(base, True):
            moving = {atom: amount for atom, amount in linear(exponent).items() if amount}
            fixed = self.factors(base ** number(moving.pop(ONE, 0)))
            if len(moving) == 1:
                return fixed | {base**atom: amount for atom, amount in moving.items()}
        return {term: UNIT}

    def product(self, powers: Form) -> Term:
        return mul(*[self._power(base, times) for base, times in powers.items()])

    def _power(self, base: Term, times: Scalar) -> Term:
        if base.op == "pow" and not base.args[1].plain:
            return base.args[0] ** (self.scalar(times) * base.args[1])
        return base ** self.scalar(times)

    def raised(self, term: Term, times: Scalar) -> Term:
        return self.product(combined([(self.factors(term), times)]))

    def tidy(self, term: Term) -> Term:
        return self.product(self.factors(term))

    def split(self, term: Term) -> SummandPart:
        groups: tuple[Form, Form, Form] = ({}, {}, {})
        for base, times in self.factors(term).items():
            groups[(self.index in base.free) + self.is_moving(base)][base] = times
        return SummandPart(self.product(groups[0]), self.product(groups[1]), groups[2])

    def term(self, part: SummandPart) -> Term:
        return mul(part.constant, part.explicit, self.product(part.powers))

    def spread(self, term: Term) -> list[Term]:
        """The terms whose sum it is, with each factor multiplied out that is a sum and holds the index."""
        if term.op == "add" and self.index in term.free:
            return [own for arg in term.args for own in self.spread(arg)]
        powers = self.factors(term)
        for base, times in powers.items():
            if base.op == "add" and times == UNIT and self.index in base.free:
                rest = self.product({other: own for other, own in powers.items() if other is not base})
                if base.has_unknown or not self.is_moving(rest):
                    return [own for arg in base.args for own in self.spread(rest * arg)]
        return [self.product(powers)]

    def parts(self, term: Term) -> list[SummandPart]:
        """Like terms are collected, and none is zero."""
        groups: dict[object, list[SummandPart]] = {}
        for part in map(self.split, self.spread(term)):
            groups.setdefault(frozenset(part.powers.items()) or part.explicit, []).append(part)
        found = []
        for own in groups.values():
            if (total := self.total([part.constant * part.explicit for part in own])) is not ZERO:
                found.append(self.split(total)._replace(powers=own[0].powers))
        return found

    def total(self, terms: Sequence[Term]) -> Term:
        """Factored, as far as that keeps powers from being written as exponentials."""
        whole = add(*terms)
        with suppress(Rejected):
            for shared in (ONE, *terms[:1]):
                found = self._algebra.normal(add(*[self.tidy(term / shared) for term in terms]))
                if not found.amount:
                    return ZERO
                if len(terms) > 1 and _exponentials(found.term) <= _exponentials(whole):
                    return self.tidy(shared * found.term)
        return whole

    def negated(self, term: Term) -> Term:
        """With the sign inside a factor that is a sum, if it has one."""
        powers = self.factors(term)
        for base in [base for base, times in powers.items() if base.op == "add" and times in (UNIT, -UNIT)]:
            turned = add(*[-arg for arg in base.args])
            return self.product({turned if own is base else own: times for own, times in powers.items()})
        return -term

    def normal(self, term: Term) -> Term:
        return self._algebra.normal(term).term

    def offsets(self, term: Term) -> list[tuple[Term, int]]:
        """Each function with the distance from the index of a member of it, or of the end of a sum of it."""
        places = [(own.function, index) for own in members(term) for index in own.indices]
        for whole in filter(has_range, subterms(term)):
            functions = [name for name in subterms(whole) if name.op == "function"]
            places += [(name, whole.args[-2]) for name in functions]
        found = [(name, distance(place, self.index)) for name, place in places]
        return list(dict.fromkeys((name, steps) for name, steps in found if name and steps is not None))

    def offset(self, term: Term) -> int:
        return min([steps for _, steps in self.offsets(term)], default=0)

    def alignments(self, term: Term, target: Term) -> list[int]:
        """The shifts after which the term shares a member with the target."""
        pairs = [(one, other) for one in self.offsets(target) for other in self.offsets(term)]
        return list(dict.fromkeys(one[1] - other[1] for one, other in pairs if one[0] is other[0]))


def _exponentials(term: Term) -> int:
    return sum(part.op == "exp" for part in subterms(term))
