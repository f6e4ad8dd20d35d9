"""Exact rational functions of the constants, kept factored so that a sign is a product of signs.

A symbol is a parameter, or a constant such as `ln(rho)` of which the field knows only the name.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from math import gcd
from typing import Any

from flint import fmpq

from bnd.kernel.polynomials import (
    MAX_POWER,
    Polynomial,
    combination,
    common_symbol,
    constant,
    generator,
    monomial_of,
    power_in,
    powers_in,
    proposed_factors,
    separated,
    symbols_apart,
)
from bnd.kernel.polynomials import Rejected as Rejected
from bnd.kernel.terms import MINUS_ONE, ONE, ZERO, Term, add, is_whole, mul, number, power

LIMITS = ("slack", "degree", "tiny")
NOUGHT, UNIT, MINUS_UNIT = ZERO.value, ONE.value, MINUS_ONE.value


class Factor:
    """A polynomial, as a rule irreducible, with coprime integer coefficients, the leading one positive."""

    __slots__ = ("field", "has_limit", "poly", "serial", "symbols", "term")

    def __init__(self, field: Field, poly: Polynomial, symbols: tuple[int, ...]) -> None:
        self.field, self.poly, self.serial, self.symbols = field, poly, len(field.factors), symbols
        self.has_limit = not field.limited.isdisjoint(symbols)
        self.term: Term | None = None


Powers = tuple[tuple[Factor, int], ...]


class Ratio:
    """A number times powers of factors. A ratio without factors is a plain `fmpq`."""

    __slots__ = ("coefficient", "powers")

    def __init__(self, coefficient: fmpq, powers: Powers) -> None:
        self.coefficient, self.powers = coefficient, powers

    def __eq__(self, other: object) -> bool:
        return type(other) is Ratio and self.powers == other.powers and self.coefficient == other.coefficient

    def __hash__(self) -> int:
        return hash(self.powers)

    def __mul__(self, other: Scalar) -> Scalar:
        if type(other) is not Ratio:
            return (
                self if other is UNIT else Ratio(self.coefficient * other, self.powers) if other else NOUGHT
            )
        amount = self.coefficient if other.coefficient is UNIT else self.coefficient * other.coefficient
        powers = _merged(self.powers, other.powers)
        return Ratio(amount, powers) if powers else amount

    def __pow__(self, times: int) -> Scalar:
        if times in (0, 1):
            return self if times else UNIT
        amount = UNIT if self.coefficient is UNIT else self.coefficient**times
        return Ratio(amount, tuple([(factor, own * times) for factor, own in self.powers]))

    def __neg__(self) -> Ratio:
        return Ratio(MINUS_UNIT if self.coefficient is UNIT else -self.coefficient, self.powers)

    def __add__(self, other: Scalar) -> Scalar:
        return total((self, other))

    def __sub__(self, other: Scalar) -> Scalar:
        return total((self, -other))

    def __rsub__(self, other: Scalar) -> Scalar:
        return total((-self, other))

    def __truediv__(self, other: Scalar) -> Scalar:
        return self * (UNIT / other)

    def __rtruediv__(self, other: Scalar) -> Scalar:
        return self**-1 * other

    __rmul__ = __mul__
    __radd__ = __add__


Scalar = Any  # fmpq | Ratio; the stubs of fmpq do not know that it defers to Ratio


def _merged(left: Powers, right: Powers) -> Powers:
    """Their product. Powers are in the order in which the field met their factors."""
    if not left or not right or left[-1][0].serial < right[0][0].serial:
        return left + right
    if right[-1][0].serial < left[0][0].serial:
        return right + left
    merged = dict(left)
    for factor, times in right:
        if factor not in merged:
            merged[factor] = times
        elif both := merged[factor] + times:
            merged[factor] = both
        else:
            del merged[factor]
    return tuple(sorted(merged.items(), key=_serial) if len(merged) > 1 else merged.items())


def _serial(item: tuple[Factor, int]) -> int:
    return item[0].serial


def total(scalars: Iterable[Scalar]) -> Scalar:
    """The sum. What the terms share stays factored, and only the rest is multiplied out."""
    like: dict[Powers, fmpq] = {}
    for scalar in scalars:
        if type(scalar) is Ratio:
            powers, scalar = scalar.powers, scalar.coefficient
        else:
            powers = ()
        like[powers] = like[powers] + scalar if powers in like else scalar
    if len(like) > 1 and not all(like.values()):
        like = {powers: amount for powers, amount in like.items() if amount}
    if len(like) < 2:
        powers, amount = like.popitem() if like else ((), NOUGHT)
        return Ratio(amount, powers) if powers and amount else amount
    field = next(filter(None, like))[0][0].field
    shared = _shared(list(like))
    inverse = tuple([(factor, -times) for factor, times in shared]) if shared else ()
    below, amounts = _over_one_denominator(like.values())
    parts = [field.expanded(_merged(own, inverse) if shared else own) for own in like]
    above, powers = field.split(combination(zip(parts, amounts, strict=True)))
    return _scalar(above, below, _merged(shared, powers) if above else ())


def _scalar(above: int, below: int, powers: Powers) -> Scalar:
    """Most coefficients are 1, and arithmetic with that very object is skipped."""
    amount = UNIT if above == below else MINUS_UNIT if above == -below else fmpq(above, below)
    return Ratio(amount, powers) if powers else amount


def _over_one_denominator(amounts: Iterable[Any]) -> tuple[int, list[int]]:
    below, found = 1, []
    for amount in amounts:
        if amount is UNIT or amount is MINUS_UNIT:
            found.append(below if amount is UNIT else -below)
            continue
        if below % (own := int(amount.denominator)):
            more = own // gcd(below, own)
            below, found = below * more, [above * more for above in found]
        found.append(int(amount.numerator) * (below // own))
    return below, found


def powers_of(scalar: Scalar) -> Powers:
    return scalar.powers if type(scalar) is Ratio else ()


def _shared(products: list[Powers]) -> Powers:
    """The least power of each factor, where a product that lacks it has the power 0."""
    least = dict(products[0])
    for powers in products[1:]:
        both = {}
        for factor, times in least.items():
            if times < 0:
                both[factor] = times
        for factor, times in powers:
            before = least.get(factor, 0)
            if lower := before if before < times else times:
                both[factor] = lower
        least = both
    return tuple(sorted(least.items(), key=_serial) if len(least) > 1 else least.items())


class Field:
    def __init__(self) -> None:
        self.symbols: list[Term] = []
        self.limited: set[int] = set()  # the positions of the symbols that have a limit variable
        self.factors: list[Factor] = []
        self._by_symbol: dict[Term, Scalar] = {}
        self._factored: dict[frozenset[Any], tuple[int, Powers]] = {}
        self._expanded: dict[Powers, Polynomial] = {(): constant(1)}
        self._read: dict[Term, Scalar] = {}

    def symbol(self, term: Term) -> Scalar:
        if term not in self._by_symbol:
            poly = generator(position := len(self.symbols))
            self.symbols.append(term)
            if term.has_limit:
                self.limited.add(position)
            powers = self._entered(poly, (position,))
            self._factored[frozenset(poly.items())], self._by_symbol[term] = (1, powers), Ratio(UNIT, powers)
        return self._by_symbol[term]

    def expanded(self, powers: Powers) -> Polynomial:
        if len(powers) == 1 and powers[0][1] == 1:
            return powers[0][0].poly
        if powers not in self._expanded:
            poly = None
            for factor, times in powers:
                for _ in range(times):
                    poly = factor.poly if poly is None else poly * factor.poly
            self._expanded[powers] = constant(1) if poly is None else poly
        return self._expanded[powers]

    def factored(self, poly: Polynomial) -> Scalar:
        below, amounts = _over_one_denominator(poly.values())
        amount, powers = self.split(Polynomial(zip(poly, amounts, strict=True)))
        return _scalar(amount, below, powers)

    def split(self, poly: Polynomial, irreducible: bool = False) -> tuple[int, Powers]:
        """A polynomial with integer coefficients, as a number times powers of factors."""
        if not poly or not (highest := max(poly)):
            return poly.get(0, 0), ()
        content = gcd(*poly.values()) if poly[highest] > 0 else -gcd(*poly.values())
        if content != 1:
            poly = Polynomial({monomial: amount // content for monomial, amount in poly.items()})
        key = frozenset(poly.items())
        if key not in self._factored:
            self._factored[key] = self._split_anew(poly, irreducible)
        sign, powers = self._factored[key]
        return sign * content, powers

    def _proposed_parts(self, poly: Polynomial, symbols: tuple[int, ...]) -> list[Powers]:
        """None where it stays whole. With a limit variable, only the coefficients of its powers matter."""
        if (common := common_symbol(poly)) is not None:
            times = min([power_in(monomial, common) for monomial in poly])
            rest = Polynomial({m - monomial_of(common, times): c for m, c in poly.items()})
            return [self.split(generator(common))[1]] * times + [self.split(rest)[1]]
        has_limit = any(self.symbols[i].op in LIMITS for i in self.limited.intersection(symbols))
        if has_limit or (apart := symbols_apart(poly, symbols)) == 0:
            return []
        if apart and (pair := separated(poly, apart)):
            return [self.split(part)[1] for part in sorted(pair, key=len)]
        found = proposed_factors(frozenset(poly.items()), symbols)
        return [own for part, times in found for own in [self.split(Polynomial(part), True)[1]] * times]

    def _split_anew(self, poly: Polynomial, irreducible: bool) -> tuple[int, Powers]:
        """The factors that are proposed are multiplied back."""
        symbols = poly.symbols()
        if irreducible or poly.degree() == 1 or not (parts := self._proposed_parts(poly, symbols)):
            if min(poly.values()) < 0 and poly[poly.leading()] < 0:
                return -1, self._entered(-poly, symbols)
            return 1, self._entered(poly, symbols)
        whole = self.expanded(powers := reduce(_merged, parts))
        if whole != poly and -whole != poly:
            raise Rejected("a factorisation did not multiply back")
        return 1 if whole == poly else -1, powers

    def _entered(self, poly: Polynomial, symbols: tuple[int, ...]) -> Powers:
        self.factors.append(factor := Factor(self, poly, symbols))
        return ((factor, 1),)

    def read(self, term: Term) -> Scalar:
        """The inverse of `term`: arithmetic is done, and all else is a symbol."""
        if term.op == "number":
            return term.value
        if term not in self._read:
            if term.op == "add":
                self._read[term] = total(map(self.read, term.args))
            elif term.op == "mul":
                self._read[term] = product([self.read(arg) for arg in term.args])
            elif term.op == "pow" and is_whole(term.args[1]):
                self._read[term] = raised(self.read(term.args[0]), int(term.args[1].value.p))
            else:
                self._read[term] = self.symbol(term)
        return self._read[term]

    def term(self, scalar: Scalar) -> Term:
        if type(scalar) is not Ratio:
            return number(scalar)
        parts = [_raised(factor.term or self.factor_term(factor), times) for factor, times in scalar.powers]
        term = mul(*parts) if scalar.coefficient is UNIT else mul(number(scalar.coefficient), *parts)
        self._read[term] = scalar
        return term

    def factor_term(self, factor: Factor) -> Term:
        if factor.term is None:
            factor.term = add(
                *[
                    mul(number(amount), *[_raised(self.symbols[i], n) for i, n in powers_in(m)])
                    for m, amount in factor.poly.in_order()
                ]
            )
        return factor.term

    def symbols_in(self, scalar: Scalar) -> list[Term]:
        return [self.symbols[i] for i in sorted({i for f, _ in powers_of(scalar) for i in f.symbols})]


def _raised(base: Term, times: int) -> Term:
    return base if times == 1 else power(base, number(times))


def product(scalars: Sequence[Scalar]) -> Scalar:
    result: Scalar = UNIT
    for scalar in scalars:
        result = result * scalar if type(result) is Ratio else scalar * result
    return result


def raised(scalar: Scalar, times: int) -> Scalar:
    size = (scalar.coefficient if type(scalar) is Ratio else scalar).height_bits()
    if (times < 0 and not scalar) or size * abs(times) > 32 * MAX_POWER:
        raise Rejected("a division by zero, or a power that is too large")
    return scalar**times
