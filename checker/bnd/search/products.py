"""Shows a region empty by a sum of products of its facts, and of squares, that cannot have the sign it must."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from bnd.kernel.certificate import Products
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar, product, total
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE, Region
from bnd.kernel.terms import number
from bnd.search.budget import Budget
from bnd.search.simplex import Simplex

_STRICTLY = fmpq(1, 10**40)
_MAX_PRODUCTS = 450
Part = tuple[Scalar, ...]


def refute_by_products(region: Region, budget: Budget, depth: int) -> Products | None:
    field = region.field
    facts = _nonnegative_facts(region)
    simplex, parts, done = Simplex(budget), {}, 0
    for stage in _stages(region, facts, depth):
        if done + len(stage) > _MAX_PRODUCTS and done:
            continue
        done += len(stage)
        for part in stage:
            whole = product(part)
            if type(whole) is not Ratio:
                continue
            poly = field.expanded(whole.powers).mul_ground(whole.coefficient)
            row = simplex.add({monomial: -amount for monomial, amount in poly.items() if any(monomial)})
            strict = all(region.sign(scalar) == POSITIVE for scalar in part)
            simplex.switch_on(row, poly.get(field.ring.zero_monom, NOUGHT) - (_STRICTLY if strict else 0))
            parts[row] = part
        weights = simplex.conflict()
        if weights and total([product(parts[row]) * weight for row, weight in weights.items()]) <= 0:
            return Products(tuple((number(w), *map(field.term, parts[row])) for row, w in weights.items()))
    return None


def _nonnegative_facts(region: Region) -> list[Scalar]:
    found = []
    for powers, sign in region.facts.items():
        fact = Ratio(UNIT, powers)
        options = (
            [fact * fact]
            if sign == NONZERO
            else [fact] * (not sign & NEGATIVE) + [-fact] * (not sign & POSITIVE)
        )
        found += [option for option in options if not region.sign(option) & ~NONNEGATIVE]
    return found


def _degree(scalar: Ratio) -> int:
    return sum(max(map(sum, factor.poly)) * times for factor, times in scalar.powers)


def _stages(region: Region, facts: list[Scalar], depth: int) -> Iterator[list[Part]]:
    yield [(fact,) for fact in facts]
    top = max(map(_degree, facts), default=0)
    if top < 2 or depth < 1:
        return
    field = region.field
    bent = [fact for fact in facts if _degree(fact) > 1]
    names = [field.symbol(s) for s in dict.fromkeys(s for fact in bent for s in field.symbols_in(fact))]
    yield [pair for pair in combinations_with_replacement(facts, 2) if sum(map(_degree, pair)) <= top]
    roots = [*names, *[name - shift for name in names for shift in (UNIT, -UNIT, 2 * UNIT, UNIT / 2)]]
    roots += [root for a, b in combinations(names, 2) for root in (a - b, a + b)]
    yield [(root * root,) for root in roots] + [
        (fact * name * side,)
        for fact in facts
        if region.sign(fact) == NIL
        for name in names
        for side in (UNIT, -UNIT)
    ]
    if depth > 1:
        yield [pair for pair in combinations_with_replacement(facts, 2) if sum(map(_degree, pair)) == top + 1]
        yield [part for part in combinations_with_replacement(facts, 3) if sum(map(_degree, part)) <= top + 1]
        yield [(fact, root * root) for fact in facts if _degree(fact) + 2 <= top + 1 for root in roots]
        yield [part for part in combinations_with_replacement(facts, 4) if sum(map(_degree, part)) <= top]
