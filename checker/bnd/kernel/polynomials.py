"""Polynomials over the rationals, as tables that the kernel can read monomial by monomial.

Most have two or three terms, so handing them to a library costs more than the arithmetic. FLINT divides and
factors them. A monomial is one integer, with a digit for each symbol's power: to multiply two, add them.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import or_
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

Monomial = int
Coefficient = Any  # int | fmpq: never divide two
Terms = tuple[tuple[Monomial, Coefficient], ...]
MAX_WORK = 20_000  # pairs of monomials in one product
MAX_POWER = 2000  # of the total degree. No digit carries in a product of two such monomials
_BITS = 13
_DIGIT = (1 << _BITS) - 1
_HIGHEST_IN_TWO = 20  # the degree in two symbols at once, up to which a polynomial is factored in full
_HIGHEST = 300  # likewise in one symbol
_TOO_LARGE = "a polynomial in the parameters grew too large"


class Rejected(Exception):
    """The kernel does not accept this step."""


def monomial_of(symbol: int, power: int = 1) -> Monomial:
    return power << _BITS * symbol


def power_in(monomial: Monomial, symbol: int) -> int:
    return monomial >> _BITS * symbol & _DIGIT


@lru_cache(8192)
def powers_in(monomial: Monomial) -> tuple[tuple[int, int], ...]:
    """The position of each symbol that it has, in order, with its power."""
    found = []
    while monomial:
        last = (monomial.bit_length() - 1) // _BITS
        found.append((last, power := monomial >> _BITS * last))
        monomial -= power << _BITS * last
    return tuple(reversed(found))


def degree_of(monomial: Monomial) -> int:
    """The sum of its digits."""
    return monomial % _DIGIT


def precedence(monomial: Monomial) -> list[tuple[int, int]]:
    """Sorts lexicographically, with the first symbol weightiest."""
    return [(-symbol, power) for symbol, power in powers_in(monomial)]


class Polynomial(dict[Monomial, Coefficient]):
    """No coefficient is zero. It is not changed once it is made."""

    __slots__ = ()

    def __neg__(self) -> Polynomial:
        return self.scaled(-1)

    def __add__(self, other: Polynomial) -> Polynomial:
        return combination(((self, 1), (other, 1)))

    def __sub__(self, other: Polynomial) -> Polynomial:
        return combination(((self, 1), (other, -1)))

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(self) * len(other) > MAX_WORK:
            raise Rejected(_TOO_LARGE)
        found = Polynomial()
        for m, a in self.items():
            for n, b in other.items():
                if (both := m + n) in found:
                    found[both] += a * b
                elif both % _DIGIT <= MAX_POWER:
                    found[both] = a * b
                else:
                    raise Rejected(_TOO_LARGE)
        return found if all(found.values()) else _without_zeros(found)

    def __divmod__(self, other: Polynomial) -> tuple[Polynomial, Polynomial]:
        symbols = tuple(sorted({*self.symbols(), *other.symbols()}))
        quotient, remainder = divmod(_for_flint(self.items(), symbols), _for_flint(other.items(), symbols))
        return Polynomial(_from_flint(quotient, symbols)), Polynomial(_from_flint(remainder, symbols))

    def scaled(self, times: Coefficient) -> Polynomial:
        return Polynomial({monomial: amount * times for monomial, amount in self.items()} if times else {})

    def coefficient(self, symbol: int, power: int) -> Polynomial:
        """Of this power of the symbol at this position."""
        shift = _BITS * symbol
        return Polynomial({m - (power << shift): c for m, c in self.items() if m >> shift & _DIGIT == power})

    def symbols(self) -> tuple[int, ...]:
        """The positions of those that it has, in order."""
        return tuple([symbol for symbol, _ in powers_in(reduce(or_, self, 0))])

    def has(self, symbol: int) -> bool:
        return bool(reduce(or_, self, 0) >> _BITS * symbol & _DIGIT)

    def degree(self) -> int:
        return max(map(_DIGIT.__rmod__, self), default=0)

    def leading(self) -> Monomial:
        rivals = list(self)
        for symbol in self.symbols() if len(rivals) > 1 else ():
            digit = _DIGIT << _BITS * symbol
            highest = max(map(digit.__and__, rivals))
            if len(rivals := [m for m in rivals if m & digit == highest]) == 1:
                break
        return rivals[0]

    def in_order(self) -> list[tuple[Monomial, Coefficient]]:
        """Its terms, the leading one first."""
        return sorted(self.items(), key=lambda term: precedence(term[0]), reverse=True)


def constant(value: Coefficient) -> Polynomial:
    return Polynomial({0: value} if value else {})


def generator(symbol: int) -> Polynomial:
    return Polynomial({1 << _BITS * symbol: 1})


def combination(parts: Iterable[tuple[Polynomial, Coefficient]]) -> Polynomial:
    """The sum of multiples of polynomials."""
    found = Polynomial()
    for poly, times in parts:
        for monomial, amount in poly.items():
            if monomial in found:
                found[monomial] += amount * times
            else:
                found[monomial] = amount * times
    return found if all(found.values()) else _without_zeros(found)


def _without_zeros(poly: Polynomial) -> Polynomial:
    return Polynomial({m: c for m, c in poly.items() if c})


def _for_flint(terms: Iterable[tuple[Monomial, Coefficient]], symbols: tuple[int, ...]) -> Any:
    """With just these symbols, since FLINT pays for each."""
    shifts = [_BITS * symbol for symbol in symbols or (0,)]
    ring = fmpq_mpoly_ctx.get(("x", len(shifts)), "lex")
    return ring.from_dict({tuple([m >> shift & _DIGIT for shift in shifts]): amount for m, amount in terms})


def _from_flint(poly: Any, symbols: tuple[int, ...]) -> Terms:
    if poly.total_degree() > MAX_POWER:  # as a remainder's can be
        raise Rejected(_TOO_LARGE)
    return tuple((sum(map(monomial_of, symbols, map(int, powers))), c) for powers, c in poly.terms())


def factored(poly: Any) -> tuple[fmpq, list[tuple[Any, int]]]:
    """FLINT cannot be interrupted, and takes half a minute over x^30 - y^30 - 1. Such a one stays whole."""
    is_slow = len(poly) > 2 and sum(degree > _HIGHEST_IN_TWO for degree in poly.degrees()) > 1
    is_slow |= max(poly.degrees(), default=0) > _HIGHEST
    found: tuple[fmpq, list[tuple[Any, int]]] = poly.factor_squarefree() if is_slow else poly.factor()
    return found


def common_symbol(poly: Polynomial) -> int | None:
    """One that divides it."""
    for symbol, _ in powers_in(min(poly)):
        if all(map((_DIGIT << _BITS * symbol).__and__, poly)):
            return symbol
    return None


def symbols_apart(poly: Polynomial, symbols: tuple[int, ...]) -> Monomial | None:
    """For one that no symbol divides: the digits of the symbols that a second factor may have, if any.

    Where x has the degree 1 in a*x + b, a factor without x has only symbols that both a and b have, and
    none of degree 1 on which a/b depends.
    """
    linear = [symbol for symbol, digit in powers_in(reduce(or_, poly)) if digit == 1]
    apart, settled = symbols, linear[:1]
    for x in settled:
        bit, with_x, without = 1 << _BITS * x, 0, 0
        for monomial in poly:
            if monomial & bit:
                with_x |= monomial
            else:
                without |= monomial
        apart = tuple([i for i in apart if with_x >> _BITS * i & _DIGIT and without >> _BITS * i & _DIGIT])
        apart = tuple([i for i in apart if i not in linear or not _are_tied(poly, bit, 1 << _BITS * i)])
        if not apart:
            return 0
        settled += [i for i in linear if i not in apart and i not in settled]
    return sum([_DIGIT << _BITS * i for i in apart]) if linear else None


def _are_tied(poly: Polynomial, x: Monomial, y: Monomial) -> bool:
    """Whether it is no product (a*x + b)*(c*y + d) where all other symbols are 1."""
    sums = dict.fromkeys((0, x, y, both := x | y), 0)
    for monomial, amount in poly.items():
        sums[monomial & both] += amount
    return sums[0] * sums[both] != sums[x] * sums[y]


def separated(poly: Polynomial, digits: Monomial) -> tuple[Polynomial, Polynomial] | None:
    """Its factors in these symbols and in the others, if a multiple of it is the product of two such."""
    first, amount = next(iter(poly.items()))
    inside = Polynomial({m & digits: c for m, c in poly.items() if not (m ^ first) & ~digits})
    outside = Polynomial({m & ~digits: c for m, c in poly.items() if not (m ^ first) & digits})
    is_product = len(inside) * len(outside) == len(poly) and inside * outside == poly.scaled(amount)
    return (inside, outside) if is_product and len(inside) > 1 and len(outside) > 1 else None


@lru_cache(512)
def proposed_factors(
    terms: frozenset[tuple[Monomial, int]], symbols: tuple[int, ...]
) -> tuple[tuple[Terms, int], ...]:
    """With their powers, up to a number. There are none if the polynomial is irreducible."""
    _, found = factored(_for_flint(terms, symbols))
    if sum(n for _, n in found) < 2:
        return ()
    return tuple((tuple((m, int(c)) for m, c in _from_flint(part, symbols)), int(n)) for part, n in found)
