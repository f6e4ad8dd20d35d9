"""Exact rational functions of the constants, kept factored so that a sign is a product of signs.

A symbol is a parameter, or a constant such as `ln(rho)` of which the field knows only the name.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import compress, count
from typing import Any

from flint import fmpq

from bnd.kernel.polynomials import Polynomial, collect, generators, proposed_factors
from bnd.kernel.terms import Term, add, is_whole, mul, number, power

LIMITS = ("slack", "degree", "tiny")
MAX_WORK = 20_000  # pairs of monomials in one product
MAX_POWER = 2000
NOUGHT, UNIT = fmpq(0), fmpq(1)


class Rejected(Exception):
    """The kernel does not accept this step."""


class Factor:
    """A polynomial, as a rule irreducible, with coprime integer coefficients, the leading one positive."""

    __slots__ = ("field", "has_limit", "poly", "serial", "symbols", "term")

    def __init__(self, field: Field, poly: Polynomial, symbols: tuple[int, ...]) -> None:
        self.field, self.poly, self.serial, self.symbols = field, poly, len(field.factors), symbols
        self.has_limit = any(field.symbols[i].has_limit for i in symbols)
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
        if not isinstance(other, Ratio):
            return (
                self if other is UNIT else Ratio(self.coefficient * other, self.powers) if other else NOUGHT
            )
        if self.powers[-1][0].serial < other.powers[0][0].serial:
            return Ratio(self.coefficient * other.coefficient, self.powers + other.powers)
        if other.powers[-1][0].serial < self.powers[0][0].serial:
            return Ratio(self.coefficient * other.coefficient, other.powers + self.powers)
        merged = dict(self.powers)
        for factor, times in other.powers:
            merged[factor] = merged.get(factor, 0) + times
        return _ratio(self.coefficient * other.coefficient, merged)

    def __pow__(self, times: int) -> Scalar:
        if not times:
            return UNIT
        return Ratio(self.coefficient**times, tuple([(factor, own * times) for factor, own in self.powers]))

    def __neg__(self) -> Ratio:
        return Ratio(-self.coefficient, self.powers)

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


def _ratio(coefficient: fmpq, powers: dict[Factor, int]) -> Scalar:
    kept = [item for item in powers.items() if item[1]]
    if len(kept) > 1:
        kept.sort(key=lambda item: item[0].serial)
    return Ratio(coefficient, tuple(kept)) if kept else coefficient


def total(scalars: Iterable[Scalar]) -> Scalar:
    """The sum. What the terms share stays factored, and only the rest is multiplied out."""
    like: dict[Powers, fmpq] = {}
    for scalar in scalars:
        powers, amount = (scalar.powers, scalar.coefficient) if type(scalar) is Ratio else ((), scalar)
        like[powers] = like[powers] + amount if powers in like else amount
    parts = [(powers, amount) for powers, amount in like.items() if amount]
    if len(parts) < 2:
        return NOUGHT if not parts else Ratio(parts[0][1], parts[0][0]) if parts[0][0] else parts[0][1]
    field = (parts[0][0] or parts[1][0])[0][0].field
    shared = _shared([powers for powers, _ in parts])
    if shared:
        inverse = Ratio(UNIT, tuple([(factor, -times) for factor, times in shared]))
        parts = [(powers_of(Ratio(UNIT, own) * inverse if own else inverse), amount) for own, amount in parts]
    found = field.factored(
        collect([(m, c * amount) for own, amount in parts for m, c in field.expanded(own).items()])
    )
    return Ratio(UNIT, shared) * found if shared else found


def powers_of(scalar: Scalar) -> Powers:
    return scalar.powers if type(scalar) is Ratio else ()


def _shared(products: list[Powers]) -> Powers:
    """The least power of each factor, where a product that lacks it has the power 0."""
    least = dict(products[0])
    for powers in products[1:]:
        both = {f: n for f, n in least.items() if n < 0}
        for factor, times in powers:
            before = least.get(factor, 0)
            both[factor] = before if before < times else times
        least = both
    return powers_of(_ratio(UNIT, least))


class Field:
    def __init__(self) -> None:
        self.gens = generators(8)  # with room for more symbols
        self.symbols: list[Term] = []
        self.factors: list[Factor] = []
        self._by_symbol: dict[Term, Scalar] = {}
        self._factored: dict[frozenset[Any], Scalar] = {}
        self._expanded: dict[Powers, Polynomial] = {}
        self._read: dict[Term, Scalar] = {}

    def symbol(self, term: Term) -> Scalar:
        if term not in self._by_symbol:
            if len(self.symbols) == len(self.gens):
                self.gens = generators(2 * len(self.gens))
                self._expanded, self._factored = {}, {}
                for factor in self.factors:
                    factor.poly = self.fitted(factor.poly)
                    self._factored[self._key(factor.poly)] = Ratio(UNIT, ((factor, 1),))
            self.symbols.append(term)
            poly = self.gens[position := len(self.symbols) - 1]
            self._by_symbol[term] = self._factored[self._key(poly)] = self._entered(poly, (position,))
        return self._by_symbol[term]

    def fitted(self, poly: Polynomial) -> Polynomial:
        """The same polynomial, with room for all the symbols that there are now."""
        padding = (0,) * (len(self.gens) - len(next(iter(poly), self.gens)))
        return Polynomial({m + padding: c for m, c in poly.items()}) if padding else poly

    def constant(self, value: fmpq) -> Polynomial:
        return Polynomial({(0,) * len(self.gens): value} if value else {})

    def expanded(self, powers: Powers) -> Polynomial:
        if powers not in self._expanded:
            poly = None
            for factor, times in powers:
                for _ in range(times):
                    poly = factor.poly if poly is None else multiplied(poly, factor.poly)
            self._expanded[powers] = self.constant(UNIT) if poly is None else poly
        return self._expanded[powers]

    @staticmethod
    def _key(poly: Polynomial) -> frozenset[Any]:
        return frozenset(zip(poly, map(int, poly.values()), strict=True))

    def factored(self, poly: Polynomial, irreducible: bool = False) -> Scalar:
        if not poly or not any(leading := max(poly)):
            return next(iter(poly.values()), NOUGHT)
        content = reduce(fmpq.gcd, poly.values(), NOUGHT)
        if poly[leading] < NOUGHT:
            content = -content
        is_primitive = content == UNIT
        if not is_primitive:
            poly = poly.scaled(UNIT / content)
        key = self._key(poly)
        if key not in self._factored:
            self._factored[key] = self._split(poly, irreducible)
        return self._factored[key] if is_primitive else self._factored[key] * content

    def _is_left_whole(self, poly: Polynomial, columns: list[tuple[int, ...]]) -> bool:
        """Factoring is slow. It finds nothing if a symbol stands once, to the first power, and none divides
        all terms; and with a limit variable, only the coefficients of its powers matter.
        """
        if len(poly) == 1:
            return sum(next(iter(poly))) == 1
        return not any(map(all, columns)) and (
            1 in map(sum, columns) or any(s.op in LIMITS for s in compress(self.symbols, map(any, columns)))
        )

    def _split(self, poly: Polynomial, irreducible: bool) -> Scalar:
        """FLINT proposes the factors, which are multiplied back."""
        columns = list(zip(*poly, strict=True))
        symbols = tuple(compress(count(), map(any, columns)))
        if not (irreducible or self._is_left_whole(poly, columns)) and (
            found := proposed_factors(poly, symbols)
        ):
            whole = product([self.factored(part, irreducible=True) ** times for part, times in found])
            if self.expanded(whole.powers).scaled(whole.coefficient) != poly:
                raise Rejected("a factorisation did not multiply back")
            return whole
        return self._entered(poly, symbols)

    def _entered(self, poly: Polynomial, symbols: tuple[int, ...]) -> Scalar:
        self.factors.append(Factor(self, poly, symbols))
        return Ratio(UNIT, ((self.factors[-1], 1),))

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
        parts = [power(self.factor_term(factor), number(times)) for factor, times in scalar.powers]
        term = mul(number(scalar.coefficient), *parts)
        self._read[term] = scalar
        return term

    def factor_term(self, factor: Factor) -> Term:
        if factor.term is None:
            factor.term = add(
                *[
                    mul(
                        number(amount),
                        *[power(self.symbols[i], number(m[i])) for i in factor.symbols if m[i]],
                    )
                    for m, amount in sorted(factor.poly.items(), reverse=True)
                ]
            )
        return factor.term

    def symbols_in(self, scalar: Scalar) -> list[Term]:
        return [self.symbols[i] for i in sorted({i for f, _ in powers_of(scalar) for i in f.symbols})]


def multiplied(left: Polynomial, right: Polynomial) -> Polynomial:
    if len(left) * len(right) > MAX_WORK or sum(max(left, default=())) > MAX_POWER:
        raise Rejected("a polynomial in the parameters grew too large")
    return left * right


def product(scalars: Sequence[Scalar]) -> Scalar:
    result: Scalar = UNIT
    for scalar in scalars:
        result = scalar * result
    return result


def raised(scalar: Scalar, times: int) -> Scalar:
    size = (scalar.coefficient if type(scalar) is Ratio else scalar).height_bits()
    if (times < 0 and not scalar) or size * abs(times) > 32 * MAX_POWER:
        raise Rejected("a division by zero, or a power that is too large")
    return scalar**times
