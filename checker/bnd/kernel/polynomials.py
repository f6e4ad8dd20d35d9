"""Polynomials over the rationals, as tables that the kernel can read monomial by monomial.

Most have two or three terms, so handing them to a library costs more than the arithmetic. FLINT divides and
factors them.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from operator import add
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

Monomial = tuple[int, ...]  # the power of each symbol
Terms = tuple[tuple[Monomial, fmpq], ...]
_HIGHEST_IN_TWO = 20  # the degree in two symbols at once, up to which a polynomial is factored in full


class Polynomial(dict[Monomial, fmpq]):
    """No coefficient is zero, and all monomials have one length. It is not changed once it is made."""

    __slots__ = ()

    def __neg__(self) -> Polynomial:
        return Polynomial({monomial: -amount for monomial, amount in self.items()})

    def __add__(self, other: Polynomial) -> Polynomial:
        return collect([*self.items(), *other.items()])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return self + -other

    def __mul__(self, other: Polynomial) -> Polynomial:
        if len(other) == 1:  # then no two products are alike
            [(n, b)] = other.items()
            return Polynomial({tuple(map(add, m, n)): a * b for m, a in self.items()})
        return collect([(tuple(map(add, m, n)), a * b) for m, a in self.items() for n, b in other.items()])

    def __divmod__(self, other: Polynomial) -> tuple[Polynomial, Polynomial]:
        ring = fmpq_mpoly_ctx.get(("x", len(next(iter(other)))), "lex")
        quotient, remainder = divmod(ring.from_dict({**self}), ring.from_dict({**other}))
        return Polynomial(_terms(quotient)), Polynomial(_terms(remainder))

    def scaled(self, times: fmpq) -> Polynomial:
        return Polynomial({monomial: amount * times for monomial, amount in self.items() if times})

    def coefficient(self, symbol: int, power: int) -> Polynomial:
        """Of this power of the symbol at this position."""
        return Polynomial(
            {(*m[:symbol], 0, *m[symbol + 1 :]): c for m, c in self.items() if m[symbol] == power}
        )


def _terms(poly: Any) -> Terms:
    return tuple((tuple(map(int, monomial)), amount) for monomial, amount in poly.terms())


def factored(poly: Any) -> tuple[fmpq, list[tuple[Any, int]]]:
    """FLINT cannot be interrupted, and takes half a minute over x^30 - y^30 - 1. Such a one stays whole."""
    is_slow = len(poly) > 2 and sum(degree > _HIGHEST_IN_TWO for degree in poly.degrees()) > 1
    found: tuple[fmpq, list[tuple[Any, int]]] = poly.factor_squarefree() if is_slow else poly.factor()
    return found


def proposed_factors(poly: Polynomial, symbols: tuple[int, ...]) -> list[tuple[Polynomial, int]]:
    """With their powers, up to a number. There are none if the polynomial is irreducible.

    `symbols` are the positions that it uses: FLINT pays for each of the others too.
    """
    narrow = frozenset((tuple([m[i] for i in symbols]), int(amount)) for m, amount in poly.items())
    places = [symbols.index(i) if i in symbols else -1 for i in range(len(next(iter(poly))))]
    return [
        (Polynomial({tuple(map((*m, 0).__getitem__, places)): amount for m, amount in part}), times)
        for part, times in _factors(narrow)
    ]


@lru_cache(512)
def _factors(terms: frozenset[tuple[Monomial, int]]) -> tuple[tuple[Terms, int], ...]:
    ring = fmpq_mpoly_ctx.get(("x", len(next(iter(terms))[0])), "lex")
    _, found = factored(ring.from_dict(dict(terms)))
    return tuple((_terms(part), int(n)) for part, n in found) if sum(n for _, n in found) > 1 else ()


def collect(terms: Iterable[tuple[Monomial, fmpq]]) -> Polynomial:
    """The sum of the terms."""
    found = Polynomial()
    for monomial, amount in terms:
        found[monomial] = found[monomial] + amount if monomial in found else amount
    return found if all(found.values()) else Polynomial({m: c for m, c in found.items() if c})


@cache
def generators(size: int) -> tuple[Polynomial, ...]:
    """Each of so many symbols, as a polynomial."""
    return tuple(Polynomial({tuple(int(j == i) for j in range(size)): fmpq(1)}) for i in range(size))
