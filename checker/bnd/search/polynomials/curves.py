"""For facts that no elimination simplifies: points that meet them, one variable for all, and bisection."""

from __future__ import annotations

from math import gcd
from random import Random

from flint import fmpq

from bnd.kernel.region import NEGATIVE, NIL, POSITIVE, sign_of
from bnd.kernel.terms import make, number, power
from bnd.search.polynomials.signed import Poly, Signed, Variables, constant
from bnd.search.polynomials.system import STRICT, Doubt, System, positions

_TRIALS = 60  # points, at about ten microseconds for each fact


def _interval(system: System, position: int) -> tuple[fmpq | None, fmpq | None]:
    """The numbers that bound a variable."""
    lows, highs = [], []
    for fact in system.facts.values():
        if fact.poly.total_degree() == 1 and positions(fact.poly) == [position]:
            end = -fact.poly(*[0] * len(system.variables.atoms)) / fact.poly.leading_coefficient()
            lows += [end] * (not fact.sign & NEGATIVE)
            highs += [end] * (not fact.sign & POSITIVE)
    return max(lows, default=None), min(highs, default=None)


def _within(low: fmpq | None, high: fmpq | None, odds: fmpq, side: int = 0) -> fmpq:
    if low is None:
        return side * odds if high is None else high - odds * max(abs(high), fmpq(1))
    return low + odds * max(abs(low), fmpq(1)) if high is None else (low + odds * high) / (1 + odds)


def has_a_solution(system: System) -> bool:
    """False if none is found. No number stands for a tier."""
    facts = system.constraints()
    used = {position for fact in facts for position in positions(fact.poly)}
    facts = [fact for fact in facts if fact not in system.relations]  # a number is within its enclosure
    if not used.isdisjoint(system.tiers) or any(fact.sign == NIL for fact in facts):
        return False
    ranges, dice = {position: _interval(system, position) for position in sorted(used)}, Random(0)
    point = [fmpq(1)] * len(system.variables.atoms)
    for trial in range(_TRIALS):
        for position, ends in ranges.items():
            odds = fmpq(dice.randint(1, 9), dice.randint(1, 9)) ** (1 + trial % 4)
            point[position] = _within(*ends, odds, dice.choice((1, -1)))
        if all(sign_of(fact.poly(*point)) & fact.sign for fact in facts):
            return True
    return False


def parts(system: System) -> list[System]:
    """Each curved fact that may be false on its own, with the numbers that bound its variables."""
    facts = system.constraints()
    curved = [fact for fact in facts if len(positions(fact.poly)) > 1 or fact.poly.total_degree() > 1]
    plain = [fact for fact in system.facts.values() if fact not in curved]
    found = [
        System(system.variables, [*plain, f]) for f in curved if f.sign != NIL and f.poly.total_degree() > 1
    ]
    return [part for part in found if len(curved) > 1 and not has_a_solution(part)]


def is_homogeneous(system: System) -> bool:
    return all(len(set(map(sum, fact.poly.monoms()))) == 1 for fact in system.constraints())


def middle(system: System, movable: list[int]) -> Poly | None:
    """What vanishes in the middle of the widest range, where all are bounded or there is just one."""
    ranges = {position: _interval(system, position) for position in movable}
    widths = {p: high - low for p, (low, high) in ranges.items() if low is not None and high is not None}
    if len(movable) != 1 and len(widths) < len(movable):
        return None
    position = max(widths, key=widths.__getitem__, default=movable[0])
    poly = system.variables.ring.gen(position) - _within(*ranges[position], fmpq(1))
    return None if system.sign(poly).sign in (*STRICT, NIL) else poly


def on_a_line(system: System) -> tuple[Variables, list[Signed]] | None:
    """The facts in one new variable, if they depend on just one monomial, as those in x/y do."""
    facts = system.constraints()
    steps = [
        [
            [int(n - m) for n, m in zip(powers, fact.poly.monoms()[-1], strict=True)]
            for powers in fact.poly.monoms()
        ]
        for fact in facts
    ]
    direction = [n // (gcd(*steps[0][0]) or 1) for n in steps[0][0]]
    moving = [position for position, n in enumerate(direction) if n]
    if len(moving) < 2 or any(position in system.tiers for position in moving):
        return None
    counts = [[step[moving[0]] // direction[moving[0]] for step in own] for own in steps]
    if steps != [[[count * n for n in direction] for count in own] for own in counts]:
        return None
    bases = [system.variable(position) for position in moving]
    for base in bases:
        if base.sign not in STRICT:
            raise Doubt(base.poly)
    powers = [power(base.term, number(direction[p])) for base, p in zip(bases, moving, strict=True)]
    ratio, size = make("mul", tuple(powers)), constant(fmpq(1))
    for base, position in zip(bases, moving, strict=True):
        size *= base ** abs(direction[position])
    line = Variables([ratio])
    found = [line.expanded(line.ring.gen(0), size.sign, bases)]
    for fact, own in zip(facts, counts, strict=True):
        poly = line.ring.from_dict({(n - min(own),): c for n, c in zip(own, fact.poly.coeffs(), strict=True)})
        lowest = system.variables.ring.term(1, fact.poly.monoms()[own.index(min(own))])
        found.append(line.quotient(fact, system.sign(lowest), poly))
    return line, found
