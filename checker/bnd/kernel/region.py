"""A set of parameter values, and the signs that scalars have all over it.

A sign is a set, written as bits. A limit variable is "small" or "large" enough for all that is ranked before
it, or is "any" number >= 0. A proof asks for finitely many signs, so some values give them all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from math import gcd

from flint import fmpq

from bnd.kernel.field import (
    LIMITS,
    NOUGHT,
    UNIT,
    Factor,
    Field,
    Powers,
    Ratio,
    Rejected,
    Scalar,
)
from bnd.kernel.polynomials import (
    MAX_WORK,
    Coefficient,
    Monomial,
    Polynomial,
    combination,
    constant,
    degree_of,
    generator,
    monomial_of,
    power_in,
    powers_in,
)
from bnd.kernel.terms import Term, is_integer

NEGATIVE, NIL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
_LONGEST_SHIFT = 12
EXACT = (NEGATIVE, NIL, POSITIVE)
Limits = dict[Term, tuple[int, str]]  # variable -> (rank, kind)


def flipped(sign: int) -> int:
    return (sign & NIL) | (sign & NEGATIVE) << 2 | (sign & POSITIVE) >> 2


def times(a: int, b: int) -> int:
    if a == POSITIVE:
        return b
    return (b if a & POSITIVE else 0) | (flipped(b) if a & NEGATIVE else 0) | (a & NIL)


def plus(signs: Iterable[int]) -> int:
    seen, can_all_vanish = 0, NIL
    for sign in signs:
        seen |= sign & NONZERO
        can_all_vanish &= sign
    return ANY if seen == NONZERO else seen | can_all_vanish


def sign_of(value: fmpq) -> int:
    return POSITIVE if value > NOUGHT else NEGATIVE if value else NIL


class Region:
    def __init__(self, field: Field, limits: Limits) -> None:
        self.field, self.limits = field, limits
        self.facts: dict[Powers, int] = {}
        self.asked: set[Factor] = set()  # what "small enough" depends on; shared with all subregions
        self._signs: dict[Factor, int] = {}
        self.parent: Region | None = None
        self._parts: dict[tuple[Powers, int], Region] = {}
        # A change of variables, such as r = 3 + r', after which most signs show in the coefficients.
        self.images: dict[int, Polynomial] = {}
        self.shifted_signs: dict[int, int] = {}
        self._moved: frozenset[int] = frozenset()  # the symbols that it writes otherwise than its parent does

    def sign(self, scalar: Scalar) -> int:
        """Where a denominator may vanish, nothing is known."""
        if type(scalar) is not Ratio:
            return sign_of(scalar)
        sign, rest = self.unsettled(scalar)
        if not rest:
            return sign
        for factor, exponent in scalar.powers:
            if exponent < 0 and self.factor_sign(factor) & NIL:
                return ANY
        product = POSITIVE
        for factor, exponent in rest:
            own = self.factor_sign(factor)
            product = times(product, own if exponent == 1 else times(own, own) & NONNEGATIVE)
        return times(sign, product & self.facts.get(rest, ANY) or product)

    def unsettled(self, scalar: Ratio) -> tuple[int, Powers]:
        """The sign of the factors whose sign is strict, and the others, each to the power 1 or 2."""
        sign, rest = POSITIVE if scalar.coefficient is UNIT else sign_of(scalar.coefficient), []
        for factor, exponent in scalar.powers:
            own = self.factor_sign(factor)
            if own == POSITIVE:
                continue
            if own != NEGATIVE:
                rest.append((factor, 2 - exponent % 2))
            elif exponent % 2:
                sign = flipped(sign)
        return sign, tuple(rest)

    def factor_sign(self, factor: Factor) -> int:
        if factor.has_limit:
            self.asked.add(factor)
        if factor not in self._signs:
            if factor.has_limit:
                sign = self._sign_in_the_limit(*self.by_limit(factor))
            else:
                sign = self._sign_of_a_plain(factor)
            self._signs[factor] = sign
        return self._signs[factor]

    def _sign_of_a_plain(self, factor: Factor) -> int:
        sign, wider = self.facts.get(alone := ((factor, 1),), ANY), self
        if sign in EXACT:
            return sign
        # An assumption that says nothing of the factor or of its symbols leaves its sign as it was.
        while wider.parent and factor not in wider._signs and wider._moved.isdisjoint(factor.symbols):
            if sign != ANY and wider.parent.facts.get(alone) != sign:
                break
            wider = wider.parent
        if wider is not self:
            return wider.factor_sign(factor)
        sign = sign & self._sign_by_coefficients(factor.poly) or sign
        if sign not in EXACT and self.parent:  # a shift can hide what showed before it
            sign = sign & self.parent.factor_sign(factor) or sign
        return sign

    def by_limit(self, factor: Factor) -> tuple[str, Iterator[Scalar]]:
        """The kind of the factor's last limit variable, and the coefficients of its powers,
        weightiest first.
        """
        symbols, poly = self.field.symbols, factor.poly
        (_, kind), i = max([(self.limits[symbols[i]], i) for i in factor.symbols if symbols[i].op in LIMITS])
        degrees = sorted({0, *[power_in(monomial, i) for monomial in poly]}, reverse=kind == "large")
        return kind, (self.field.factored(poly.coefficient(i, degree)) for degree in degrees)

    def _sign_in_the_limit(self, kind: str, coefficients: Iterator[Scalar]) -> int:
        if kind == "any":
            return plus([self.sign(next(coefficients)), *[self.sign(c) | NIL for c in coefficients]])
        sign = NIL
        for coefficient in coefficients:
            if not (sign := sign & NONZERO | self.sign(coefficient)) & NIL:
                break
        return sign

    def shifted(self, poly: Polynomial) -> Polynomial:
        return _substituted(poly, self.images)

    def sign_of_polynomial(self, scalar: Scalar) -> int:
        """By its coefficients alone, whatever the facts say of its factors."""
        if type(scalar) is not Ratio or any(exponent < 0 for _, exponent in scalar.powers):
            return self.sign(scalar)
        return self._sign_by_coefficients(self.field.expanded(scalar.powers).scaled(scalar.coefficient))

    def _sign_by_coefficients(self, poly: Polynomial) -> int:
        try:
            poly = self.shifted(poly)
            return plus(map(self.monomial_sign, poly, poly.values()))
        except Rejected:
            return ANY

    def monomial_sign(self, monomial: Monomial, amount: Coefficient) -> int:
        sign = POSITIVE if amount > 0 else NEGATIVE
        for i, power in powers_in(monomial):
            own = self.shifted_signs.get(i, ANY)
            if own != POSITIVE:
                sign = times(sign, own if power % 2 else own & NIL | POSITIVE)
        return sign

    def assuming(self, scalar: Scalar, sign: int) -> Region:
        """The part where `scalar`, whose denominators do not vanish, has this sign."""
        if type(scalar) is not Ratio or any(factor.has_limit for factor, _ in scalar.powers):
            return self
        outer, rest = self.unsettled(scalar)
        if not rest:
            return self
        sign = times(outer, sign)
        if (rest, sign) not in self._parts:
            region = object.__new__(Region)
            region.__dict__.update(self.__dict__)
            region.facts, region.parent, region._signs, region._parts = dict(self.facts), self, {}, {}
            region._moved = frozenset()
            region._record(rest, sign)
            for factor, _ in rest if not sign & NIL and len(rest) > 1 else ():
                region._record(((factor, 1),), NONZERO & self.factor_sign(factor) or NONZERO)
            for powers, own in [item for item in self.facts.items() if len(item[0]) > 1]:
                outer, left = region.unsettled(Ratio(UNIT, powers))  # a factor may have been settled
                if left and left != powers and left not in region.facts:
                    region._record(left, times(outer, own))
                    region._signs = {}
            self._parts[rest, sign] = region
        return self._parts[rest, sign]

    def _record(self, powers: Powers, sign: int) -> None:
        sign = sign & self.facts.get(powers, ANY) or sign
        self.facts[powers] = sign
        if sign in (NONZERO, ANY):
            return
        poly = self.field.expanded(powers)
        if sign & NEGATIVE:
            poly, sign = -poly, flipped(sign)
        step = gcd(*[amount for monomial, amount in poly.items() if monomial])
        symbols = (self.field.symbols[i] for factor, _ in powers for i in factor.symbols)
        if (sign == POSITIVE or (sign != NIL and step > 1)) and all(map(is_integer, symbols)):
            # Between integers, 2k - 1 > 0 is k - 1 >= 0.
            floor = (poly.get(0, 0) - (sign == POSITIVE)) // step
            poly = Polynomial({m: amount // step for m, amount in poly.items() if m}) + constant(floor)
            sign, tight = NONNEGATIVE, self.field.factored(poly)
            if all(exponent <= 2 for _, exponent in tight.powers):
                own = times(sign_of(tight.coefficient), NONNEGATIVE)
                self.facts[tight.powers] = own & self.facts.get(tight.powers, ANY) or own
        if len(poly) <= _LONGEST_SHIFT and poly.degree() <= _LONGEST_SHIFT // 2:
            self._shift(poly, sign)

    def _shift(self, poly: Polynomial, sign: int) -> None:
        """Makes `poly` the new meaning of a variable. Any choice is sound; this one forgets the least."""
        poly = self.shifted(poly)
        options = []
        for monomial, amount in poly.items():
            i = powers_in(monomial)[0][0] if degree_of(monomial) == 1 else None
            others = [term for term in poly.items() if term[0] != monomial] if i is not None else []
            if i is not None and not any(power_in(other, i) for other, _ in others):
                tightens = amount > 0 and not plus([self.monomial_sign(*term) for term in others]) & POSITIVE
                if i not in self.shifted_signs or tightens or sign == NIL:
                    options.append((i in self.shifted_signs, not tightens, amount < 0, i, amount, others))
        if options:
            *_, i, amount, others = min(options)
            inverse = amount if amount in (1, -1) else UNIT / amount
            step = {i: combination([(generator(i), inverse * (sign != NIL)), (Polynomial(others), -inverse)])}
            moved = {j: _substituted(own, step) for j, own in self.images.items() if own.has(i)}
            self._moved = self._moved.union(step, moved)
            self.images, self.shifted_signs = step | self.images | moved, self.shifted_signs | {i: sign}


def _substituted(poly: Polynomial, images: dict[int, Polynomial]) -> Polynomial:
    if images.keys().isdisjoint(poly.symbols()):
        return poly
    parts, work = [], 0
    for monomial, amount in poly.items():
        kept, size, moved = monomial, 1, []
        for i, power in powers_in(monomial):
            if i in images:
                kept -= monomial_of(i, power)
                size *= len(images[i]) ** power * power
                moved += [images[i]] * power
        if (work := work + size) > 10 * MAX_WORK:
            raise Rejected("a polynomial in the parameters is too large to shift")
        part = moved.pop(0) if moved and not kept else Polynomial({kept: 1})
        for image in moved:
            part *= image
        parts.append((part, amount))
    return combination(parts)
