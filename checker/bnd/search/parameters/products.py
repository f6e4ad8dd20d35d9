"""Shows a region empty by a sum of products of its facts, and of squares, that cannot have the sign
it must.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from bnd.kernel.certificate import Products
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar, product, total
from bnd.kernel.polynomials import Polynomial, constant
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Region, plus
from bnd.search.budget import Budget, OutOfSteps
from bnd.search.simplex import Simplex

_STRICTLY = fmpq(1, 10**40)
_MAX_PRODUCTS, _MAX_STEPS = 300, 300
Part = tuple[Scalar, ...]


def refute_by_products(region: Region, budget: Budget, depth: int) -> Products | None:
    """The simplex works on the monomials of the shifted variables, whose own signs it gets for nothing."""
    simplex = Simplex(budget.limited(_MAX_STEPS * depth**2))
    parts: dict[int, Part] = {}
    monomials = set()
    for stage in _stages(region, depth):
        for part in stage if len(parts) + len(stage) <= _MAX_PRODUCTS or not parts else ():
            poly = _shifted(region, product(part))
            row = simplex.add({monomial: fmpq(-amount) for monomial, amount in poly.items() if monomial})
            margin = _STRICTLY if _is_strict(region, part) else 0
            simplex.switch_on(row, poly.get(0, NOUGHT) - margin)
            parts[row] = part
            for monomial in [m for m in poly if m and m not in monomials]:
                monomials.add(monomial)
                if not (sign := region.monomial_sign(monomial, UNIT)) & NEGATIVE:
                    simplex.switch_on(
                        simplex.add({monomial: -UNIT}), -_STRICTLY if sign == POSITIVE else NOUGHT
                    )
        try:
            weights = simplex.conflict()
        except OutOfSteps:
            return None
        if weights:
            used = [(weight, *parts[row]) for row, weight in weights.items() if row in parts]
            allowed = NONPOSITIVE if any(_is_strict(region, part) for part in used) else NEGATIVE
            if not region.sign_of_polynomial(total(map(product, used))) & ~allowed:
                return Products(tuple(tuple(map(region.field.term, part)) for part in used))
    return None


def _is_strict(region: Region, part: Part) -> bool:
    return all(region.sign(scalar) == POSITIVE for scalar in part)


def _shifted(region: Region, scalar: Scalar) -> Polynomial:
    if type(scalar) is not Ratio:
        return constant(scalar)
    return region.shifted(region.field.expanded(scalar.powers)).scaled(scalar.coefficient)


def _nonnegative_facts(region: Region) -> Iterator[Scalar]:
    for powers, sign in region.facts.items():
        fact = Ratio(UNIT, powers)
        for option in (fact * fact,) if sign == NONZERO else (fact, -fact):
            if not region.sign(option) & ~NONNEGATIVE:
                yield option


def _stages(region: Region, depth: int) -> Iterator[list[Part]]:
    """Ever larger products. Each holds a fact or a square whose sign does not show in its coefficients."""
    polys = {fact: _shifted(region, fact) for fact in _nonnegative_facts(region)}
    degree = {fact: poly.degree() for fact, poly in polys.items()}
    hard = [
        fact
        for fact, poly in polys.items()
        if plus(region.monomial_sign(*m) for m in poly.items()) & ~region.sign(fact)
    ]
    yield [(fact,) for fact in hard]
    top = max([degree[fact] for fact in hard], default=0)
    if top < 2:
        return
    bent = {i for fact in hard if degree[fact] > 1 for i in polys[fact].symbols()}
    near = [fact for fact, poly in polys.items() if not bent.isdisjoint(poly.symbols())]
    # A fact that is one shifted variable gives the monomials to multiply by.
    factors = [fact for fact in near if fact in hard or len(polys[fact]) == 1]
    field = region.field
    names = [
        field.symbol(s) for s in dict.fromkeys(s for f in hard if degree[f] > 1 for s in field.symbols_in(f))
    ]
    roots = [*names, *[name - shift for name in names for shift in (UNIT, -UNIT, 2 * UNIT, UNIT / 2)]]
    roots += [root for a, b in combinations(names, 2) for root in (a - b, a + b)]

    def products(count: int, most: int, least: int = 0) -> list[Part]:
        parts = combinations_with_replacement(factors, count)
        return [p for p in parts if any(f in hard for f in p) and least <= sum(degree[f] for f in p) <= most]

    yield products(2, top)
    equations = [fact for fact in hard if region.sign(fact) == NIL]
    yield [(root * root,) for root in roots] + [
        (f * x * side,) for f in equations for x in names for side in (1, -1)
    ]
    yield products(3, top)
    if depth > 1:
        yield [part for count in (2, 3) for part in products(count, top + 1, top + 1)]
        yield [(fact, root * root) for fact in factors if degree[fact] < top for root in roots]
        yield products(4, top) if len(factors) < 12 else []
