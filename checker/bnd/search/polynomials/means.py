"""Shows a fact false by sharing out its terms among inequalities of the means, with a linear programme."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, islice
from math import exp, lcm, log, prod
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from bnd.kernel.certificate import Axiom, Fact
from bnd.kernel.field import NOUGHT, UNIT
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, add, make, mul, number
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.polynomials.signed import Signed, Steps, constant, gap, restated, summed
from bnd.search.polynomials.system import Contradiction, System, positions
from bnd.search.simplex import Simplex

Powers = tuple[int, ...]
_MOST_TERMS, _MOST_PARTS, _MOST_MEANS = 40, 4, 12  # of a fact; of one mean; and means for one term
_ROUNDS, _PIVOTS = 20, 1500
_DENOMINATOR, _LARGEST = 200, 1e9  # of a scaling, which the kernel has to factor
_MOST_BITS = 200  # of a coefficient, so that floats can hold the ratios
_LEAST_SHARE = 1 / 30  # of the inner term, for an outer one: a size of zero suggests no scaling
_BROKEN = 1.001  # a mean that fails by less is not worth a further row


class Mean(NamedTuple):
    """The monomial `inner` is the product of the `outer` ones to these weights, which add up to 1."""

    inner: Powers
    outer: tuple[Powers, ...]
    weights: tuple[fmpq, ...]

    def scalings(self, wanted: list[float], free: int) -> list[fmpq]:
        """Near those wanted, but for one, which makes their own weighted product at least 1."""
        found = [_rational(value) for value in wanted]
        order = lcm(*[int(weight.q) for weight in self.weights])
        found[free] = UNIT
        rest = prod((t ** int(w * order) for t, w in zip(found, self.weights, strict=True)), start=UNIT)
        count = int(self.weights[free] * order)
        size = (log(int(rest.q)) - log(int(rest.p))) / count
        if abs(size) > log(_LARGEST / 2):
            raise Undecided("the terms of a mean are too far apart")
        root = exp(size)
        found[free] = 1 / rest if count == 1 else _rational(root)
        while found[free] ** count * rest < 1:
            root *= 1 + 1 / _DENOMINATOR
            found[free] = _rational(root)
        return found


def _rational(value: float) -> fmpq:
    if value < 1:
        return 1 / _rational(1 / max(value, 1 / _LARGEST))
    return fmpq(*Fraction(min(value, _LARGEST)).limit_denominator(_DENOMINATOR).as_integer_ratio())


def _means(inner: Powers, outers: list[Powers]) -> Iterator[Mean]:
    usable = [outer for outer in outers if all(n or not m for n, m in zip(inner, outer, strict=True))][:10]
    moving = [position for position, n in enumerate(inner) if n]
    for count in range(2, min(_MOST_PARTS, len(moving) + 1) + 1):
        for outer in combinations(usable, count):
            rows = [[powers[position] for powers in (*outer, inner)] for position in moving]
            solved, rank = fmpq_mat([*rows, [1] * (count + 1)]).rref()
            if rank == count and all(solved[i, i] == 1 and solved[i, count] > 0 for i in range(count)):
                yield Mean(inner, outer, tuple(solved[i, count] for i in range(count)))


def by_means(system: System, budget: Budget) -> None:
    """Raises `Contradiction` if it finds one."""
    for fact in system.constraints():
        is_small = len(fact.poly) <= _MOST_TERMS and all(
            c.height_bits() < _MOST_BITS for c in fact.poly.coeffs()
        )
        if is_small and not any(
            p in system.tiers or system.variable(p).sign & NEGATIVE for p in positions(fact.poly)
        ):
            for side in (1, -1):
                if not (fact * side).sign & NEGATIVE:
                    with giving_way():
                        _refute(system, fact * side, budget.limited(_PIVOTS))


def _refute(system: System, fact: Signed, budget: Budget) -> None:
    """The unknowns are the sizes of the monomials. Each round cuts off a mean that they break."""
    terms = {
        tuple(map(int, m)): system.sign(system.variables.ring.term(c, m), 0) for m, c in fact.poly.terms()
    }
    amounts = {m: abs(term.poly.leading_coefficient()) for m, term in terms.items()}
    outers = [m for m, term in terms.items() if not term.sign & POSITIVE]
    found = [list(islice(_means(m, outers), _MOST_MEANS)) for m in terms if m not in outers]
    if not found or not all(found):
        return
    simplex, cuts = Simplex(budget), {}
    whole = simplex.add({m: amount if m in outers else -amount for m, amount in amounts.items()})
    simplex.switch_on(whole, -UNIT)
    for m in terms:
        simplex.switch_on(simplex.add({m: -UNIT}), NOUGHT)

    def cut(mean: Mean, wanted: list[float], free: int) -> None:
        scalings = mean.scalings(wanted, free)
        row = {m: -w * t for m, w, t in zip(mean.outer, mean.weights, scalings, strict=True)}
        cuts[position := simplex.add(row | {mean.inner: UNIT})] = mean, scalings
        simplex.switch_on(position, NOUGHT)

    means = [mean for own in found for mean in own]
    for mean in means:
        # Where the fact is tight, a mean tends to be so at equal terms, or to use up all terms but one.
        cut(mean, [1.0] * len(mean.outer), 0)
        spent = [
            float(amounts[m] / w / amounts[mean.inner]) for m, w in zip(mean.outer, mean.weights, strict=True)
        ]
        for free in range(len(spent)):
            cut(mean, spent, free)
    for _ in range(_ROUNDS):
        if conflict := simplex.conflict():
            parts = [
                _stated(system, terms, *cuts[row]) * (w / conflict[whole])
                for row, w in conflict.items()
                if row in cuts
            ]
            total = summed([fact, *parts])
            if not (total - system.sign(total.poly)).sign & NIL:
                raise Contradiction(
                    system.variables.quotient(total - system.sign(total.poly), constant(UNIT), 0 * total.poly)
                )
            return
        sizes = {m: float(simplex.value(m)) for m in terms}
        before = len(cuts)
        for mean in means:
            outer = [max(sizes[m], sizes[mean.inner] * _LEAST_SHARE) for m in mean.outer]
            if (
                sizes[mean.inner]
                > prod(sizes[m] ** float(w) for m, w in zip(mean.outer, mean.weights, strict=True)) * _BROKEN
            ):
                product = prod(size ** float(w) for size, w in zip(outer, mean.weights, strict=True))
                cut(mean, [product / size for size in outer], mean.weights.index(min(mean.weights)))
        if len(cuts) == before:
            return


def _stated(system: System, terms: dict[Powers, Signed], mean: Mean, scalings: list[fmpq]) -> Signed:
    """The scaled outer terms less the inner one."""
    sizes = []
    for powers in (mean.inner, *mean.outer):
        term = terms[powers]
        sizes.append(term.poly / abs(term.poly.leading_coefficient()) * (1 if term.sign & POSITIVE else -1))
    poly = sum(size * w * t for size, w, t in zip(sizes[1:], mean.weights, scalings, strict=True)) - sizes[0]
    outer = [system.sign(size * t, 0) for size, t in zip(sizes[1:], scalings, strict=True)]
    weights = [number(weight) for weight in mean.weights]

    def claim() -> Claim:
        pairs = [(w, part.term) for w, part in zip(weights, outer, strict=True)]
        return Claim(mul(*[term**w for w, term in pairs]), "<=", add(*[w * term for w, term in pairs]))

    def steps() -> Steps:
        return restated(Fact(Axiom("weighted_mean", (*weights, *[part.term for part in outer]))), claim())

    def spare() -> Term:
        return make("add", (mul(*[number(t) ** w for t, w in zip(scalings, weights, strict=True)]), -ONE))

    inequality = Signed(poly, NONNEGATIVE, lambda: gap(claim()), outer, steps)
    return inequality + Signed(0 * poly, NONNEGATIVE, spare) * system.sign(sizes[0], 0)
