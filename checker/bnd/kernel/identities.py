"""Terms multiplied out, as polynomials in the roots, powers and other things that they are made of.

Like the normal forms, this is right wherever `signs.Signs.check` accepts the terms.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import comb, lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from bnd.kernel.field import UNIT, Ratio, Scalar, product, raised
from bnd.kernel.polynomials import MAX_POWER, MAX_WORK, Polynomial
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.signs import Signs
from bnd.kernel.terms import ONE, Term, add, is_whole, ln, power

Generator = tuple[Term, Scalar]  # a base, and an exponent that has symbols or is the int 1, which hashes fast


class Quotient(NamedTuple):
    top: fmpq_mpoly
    bottom: fmpq_mpoly  # a monomial, which is not zero where the term is defined


class Polynomials:
    """There is one variable for each generator: the least root of it of which the terms need powers."""

    def __init__(self, signs: Signs, terms: Iterable[Term]) -> None:
        self._signs, self._forms = signs, signs.forms
        self._orders: dict[Generator, int] = {}  # what a base is made of comes before it
        self._factors: dict[Term, list[tuple[Generator, fmpq]]] = {}
        self._values: dict[Term, Quotient] = {}
        for term in terms:
            self._visit(term)
        self.ring = fmpq_mpoly_ctx.get(("x", len(self._orders)), "deglex")
        self._variables = dict(zip(self._orders, self.ring.gens(), strict=True))
        self.atoms = [
            power(base, signs.forms.field.term(UNIT * e / order)) for (base, e), order in self._orders.items()
        ]

    def _visit(self, term: Term) -> None:
        if term in self._factors:
            return
        self._factors[term] = [] if term.op in ("add", "number") else list(self._split(term, UNIT))
        for part in term.args if term.op == "add" else ():
            self._visit(part)
        for generator, times in self._factors[term]:
            if (meaning := self._meaning(generator)) is not None:
                self._visit(meaning)
            if not self._is_multiplied_out(generator, times):
                self._orders[generator] = lcm(self._orders.get(generator, 1), int(times.q))

    def _split(self, term: Term, times: fmpq) -> Iterator[tuple[Generator, fmpq]]:
        if term.op == "mul":
            for part in term.args:
                yield from self._split(part, times)
        elif term.op == "pow" and is_whole(term.args[1]):
            yield from self._split(term.args[0], times * term.args[1].value)
        elif term.op in ("pow", "exp") and self._signs.sealed(term) is term:
            for base, exponent in self._forms.monomial(term).items():
                for unit, share in self._shares(base, exponent):
                    yield (base, 1 if unit == UNIT else unit), times * share
        else:
            yield (term, 1), times

    def _shares(self, base: Term, exponent: Scalar) -> Iterator[tuple[Scalar, fmpq]]:
        """x^(2*p - 1) is (x^p)^2/x, unless x may be zero."""
        field = self._forms.field
        if type(exponent) is not Ratio:
            yield UNIT, exponent
        elif self._signs.sign(base) != POSITIVE:
            yield exponent / abs(exponent.coefficient), abs(exponent.coefficient)
        else:
            below = tuple((factor, -times) for factor, times in exponent.powers if times < 0)
            above = field.expanded(tuple(item for item in exponent.powers if item[1] > 0))
            divisors = (UNIT, product([Ratio(UNIT, (item,)) for item in below]))
            for poly, divisor in zip(divmod(above, field.expanded(below)), divisors, strict=True):
                for monomial, amount in poly.items():
                    unit = field.factored(Polynomial({monomial: UNIT})) / divisor
                    yield unit, amount * exponent.coefficient

    def _meaning(self, generator: Generator) -> Term | None:
        """What it is, if arithmetic can look into it."""
        base, unit = generator
        if unit != 1 or base.op not in ("add", "mul", "number", "ln"):
            return None
        if base.op != "ln":
            return base
        if self._signs.sealed(base) is not base:
            return None
        form, term = self._forms.log(base.args[0]), self._forms.field.term
        return None if ln(base.args[0]) in form else add(*[term(c) * atom for atom, c in form.items()])

    def _is_multiplied_out(self, generator: Generator, times: fmpq) -> bool:
        is_plain = times.q == 1 and (times >= 0 or generator[0].op == "number")
        return is_plain and self._meaning(generator) is not None

    def of(self, term: Term) -> Quotient:
        if term not in self._values:
            top, bottom = self.ring.constant(term.value if term.op == "number" else 1), self.ring.constant(1)
            if term.op == "add":
                parts = [self.of(part) for part in term.args]
                for part in parts:
                    bottom *= part.bottom / part.bottom.gcd(bottom)
                top = sum((part.top * (bottom / part.bottom) for part in parts), 0 * top)
            for generator, times in self._factors[term]:
                part = self._power(generator, times)
                top, bottom = _multiplied(top, part.top), bottom * part.bottom
            common = bottom.gcd(top)
            self._values[term] = Quotient(top / common, bottom / common)
        return self._values[term]

    def _power(self, generator: Generator, times: fmpq) -> Quotient:
        one = self.ring.constant(1)
        if not self._is_multiplied_out(generator, times):
            count = int(times * self._orders[generator])
            monomial = _raised(self._variables[generator], abs(count))
            return Quotient(monomial, one) if count >= 0 else Quotient(one, monomial)
        if generator[0].op == "number":
            return Quotient(one * raised(generator[0].value, int(times)), one)
        return Quotient(*[_raised(part, int(times)) for part in self.of(self._meaning(generator) or ONE)])

    def relations(self) -> Iterator[tuple[int, fmpq_mpoly]]:
        """For each root of a sum, and each sum that divides, a polynomial that is zero. Outermost first."""
        for position, (generator, order) in reversed(list(enumerate(self._orders.items()))):
            if (meaning := self._meaning(generator)) is not None:
                top, bottom = self.of(meaning)
                yield position, _raised(self._variables[generator], order) * bottom - top

    def is_zero(self, term: Term) -> bool:
        poly = self.of(term).top
        for position, relation in self.relations():
            order, variable = relation.degrees()[position], self.ring.gen(position)
            leading = relation // variable**order  # a bottom, so not zero
            while poly.degrees()[position] >= order:
                poly = poly * leading - _multiplied(poly // variable**order, relation)
        return poly.is_zero()


def _multiplied(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    require(
        len(left) * len(right) <= 50 * MAX_WORK, "a product is too large to multiply out"
    )  # FLINT's speed
    return left * right


def _raised(poly: fmpq_mpoly, times: int) -> fmpq_mpoly:
    degree = times * max(int(poly.total_degree()), 1)
    is_small = degree <= MAX_POWER and (len(poly) < 2 or comb(len(poly) + times - 1, times) <= 50 * MAX_WORK)
    require(is_small, "a power is too large to multiply out")
    return poly**times
