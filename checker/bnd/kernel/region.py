"""A set of parameter values, and the signs that scalars have all over it.

A sign is a set, written as bits. A limit variable is "small" or "large" enough for all that is ranked before
it, or is "any" number >= 0. A proof asks for finitely many signs, so some values give them all.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress, count
from math import gcd, prod

from flint import fmpq

from bnd.kernel.field import (
    LIMITS,
    MAX_WORK,
    NOUGHT,
    UNIT,
    Factor,
    Field,
    Powers,
    Ratio,
    Rejected,
    Scalar,
    multiplied,
)
from bnd.kernel.polynomials import Monomial, Polynomial, collect
from bnd.kernel.terms import Term, is_integer

NEGATIVE, NIL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
_LONGEST_SHIFT = 12
EXACT = (NEGATIVE, NIL, POSITIVE)
Limits = dict[Term, tuple[int, str]]  # variable -> (rank, kind)


def flipped(sign: int) -> int:
    return (sign & NIL) | (sign & NEGATIVE) << 2 | (sign & POSITIVE) >> 2


def times(a: int, b: int) -> int:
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
        self._by_limit: dict[Factor, tuple[str, list[Scalar]]] = {}  # likewise shared
        self._signs: dict[Factor, int] = {}
        self.parent: Region | None = None
        self._parts: dict[tuple[Powers, int], Region] = {}
        # A change of variables, such as r = 3 + r', after which most signs show in the coefficients.
        self.images: dict[int, Polynomial] = {}
        self.shifted_signs: dict[int, int] = {}

    def sign(self, scalar: Scalar) -> int:
        """Where a denominator may vanish, nothing is known."""
        if type(scalar) is not Ratio:
            return sign_of(scalar)
        sign, rest = self.unsettled(scalar)
        if not rest:
            return sign
        if any(exponent < 0 and self.factor_sign(factor) & NIL for factor, exponent in scalar.powers):
            return ANY
        product = POSITIVE
        for factor, exponent in rest:
            own = self.factor_sign(factor)
            product = times(product, own if exponent == 1 else times(own, own) & NONNEGATIVE)
        return times(sign, product & self.facts.get(rest, ANY) or product)

    def unsettled(self, scalar: Ratio) -> tuple[int, Powers]:
        """The sign of the factors whose sign is strict, and the others, each to the power 1 or 2."""
        sign, rest = sign_of(scalar.coefficient), []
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
                sign = self.facts.get(((factor, 1),), ANY)
                if sign not in EXACT:
                    sign = sign & self._sign_by_coefficients(factor.poly) or sign
                if sign not in EXACT and self.parent:  # a shift can hide what showed before it
                    sign = sign & self.parent.factor_sign(factor) or sign
            self._signs[factor] = sign
        return self._signs[factor]

    def by_limit(self, factor: Factor) -> tuple[str, list[Scalar]]:
        """The kind of the factor's last limit variable, and the coefficients of its powers,
        weightiest first.
        """
        if factor not in self._by_limit:
            symbols = self.field.symbols
            (_, kind), i = max(
                (self.limits[symbols[i]], i) for i in factor.symbols if symbols[i].op in LIMITS
            )
            degrees = sorted({0, *(monomial[i] for monomial in factor.poly)}, reverse=kind == "large")
            self._by_limit[factor] = (
                kind,
                [self.field.factored(factor.poly.coefficient(i, n)) for n in degrees],
            )
        return self._by_limit[factor]

    def _sign_in_the_limit(self, kind: str, coefficients: list[Scalar]) -> int:
        if kind == "any":
            return plus([self.sign(coefficients[0]), *[self.sign(c) | NIL for c in coefficients[1:]]])
        sign = NIL
        for coefficient in coefficients:
            if sign & NIL:
                sign = sign & NONZERO | self.sign(coefficient)
        return sign

    def shifted(self, poly: Polynomial) -> Polynomial:
        if max(map(sum, poly), default=0) > 1:
            images = self.images
            sizes = (
                [len(images[i]) ** m[i] * m[i] for i in compress(count(), m) if i in images] for m in poly
            )
            if sum(map(prod, sizes)) > 10 * MAX_WORK:
                raise Rejected("a polynomial in the parameters is too large to shift")
        return self._substituted(poly, self.images)

    def _substituted(self, poly: Polynomial, images: dict[int, Polynomial]) -> Polynomial:
        terms: list[tuple[Monomial, fmpq]] = []
        for monomial, amount in self.field.fitted(poly).items():
            if moved := [i for i in compress(count(), monomial) if i in images]:
                kept = list(monomial)
                part = None
                for i in moved:
                    image, kept[i] = self.field.fitted(images[i]), 0
                    for _ in range(monomial[i]):
                        part = image if part is None else multiplied(part, image)
                assert part is not None
                terms += (part * Polynomial({tuple(kept): amount})).items()
            else:
                terms.append((monomial, amount))
        return collect(terms)

    def sign_of_polynomial(self, scalar: Scalar) -> int:
        """By its coefficients alone, whatever the facts say of its factors."""
        if type(scalar) is not Ratio or any(exponent < 0 for _, exponent in scalar.powers):
            return self.sign(scalar)
        return self._sign_by_coefficients(self.field.expanded(scalar.powers).scaled(scalar.coefficient))

    def _sign_by_coefficients(self, poly: Polynomial) -> int:
        try:
            return plus([self.monomial_sign(*item) for item in self.shifted(poly).items()])
        except Rejected:
            return ANY

    def monomial_sign(self, monomial: tuple[int, ...], amount: fmpq) -> int:
        sign = sign_of(amount)
        for i in compress(count(), monomial):
            own = self.shifted_signs.get(i, ANY)
            if own != POSITIVE:
                sign = times(sign, own if monomial[i] % 2 else own & NIL | POSITIVE)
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
        symbols = [self.field.symbols[i] for factor, _ in powers for i in factor.symbols]
        if sign != NIL and all(map(is_integer, symbols)):
            # Between integers, 2k - 1 > 0 is k - 1 >= 0.
            constant = poly.get((0,) * len(self.field.gens), fmpq(0))
            moving = poly - self.field.constant(constant)
            step = gcd(*[int(amount.p) for amount in moving.values()])
            floor = ((constant - (UNIT if sign == POSITIVE else 0)) / step).floor()
            poly, sign = moving.scaled(UNIT / step) + self.field.constant(fmpq(floor)), NONNEGATIVE
            tight = self.field.factored(poly)
            if all(exponent <= 2 for _, exponent in tight.powers):
                own = times(sign_of(tight.coefficient), NONNEGATIVE)
                self.facts[tight.powers] = own & self.facts.get(tight.powers, ANY) or own
        if len(poly) <= _LONGEST_SHIFT and max(map(sum, poly)) <= _LONGEST_SHIFT // 2:
            self._shift(poly, sign)

    def _shift(self, poly: Polynomial, sign: int) -> None:
        """Makes `poly` the new meaning of a variable. Any choice is sound; this one forgets the least."""
        poly = self.shifted(poly)
        options = []
        for monomial, amount in poly.items():
            i = monomial.index(max(monomial))
            if sum(monomial) == 1 and sum(1 for other in poly if other[i]) == 1:
                rest = (self.monomial_sign(*item) for item in poly.items() if item[0] != monomial)
                tightens = amount > 0 and not plus(rest) & POSITIVE
                if i not in self.shifted_signs or tightens or sign == NIL:
                    options.append((i in self.shifted_signs, not tightens, amount < 0, i, amount))
        if options:
            *_, i, amount = min(options)
            symbol = self.field.gens[i]
            others = poly - symbol.scaled(amount)
            step = {i: (-others if sign == NIL else symbol - others).scaled(1 / amount)}
            images = step | {
                j: self._substituted(image, step) if any(m[i] for m in self.field.fitted(image)) else image
                for j, image in self.images.items()
            }
            self.images, self.shifted_signs = images, self.shifted_signs | {i: sign}
