"""O terms, limits and chosen constants, as numbers: each quantifier gets a value that dwarfs those before it.

Each given bounds one quantity by those before it, and a drawn goal is at its worst where each quantity is at
an end of its interval, or in the middle.
"""

import ast
import copy
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import NamedTuple

import mpmath
from mpmath import mpf
from oracle_numbers import exceeds, value
from reading import TERMS, Claim, NoVerdict, formula


class Tier(NamedTuple):
    constant: int
    tolerance: mpf
    degree: int  # of the logs in an Otilde


GIVEN, GOAL = Tier(10, mpf(10) ** -40, 10), Tier(10**30, mpf(10) ** -15, 1000)
CHOSEN = [mpf(10) ** -6, mpf(10) ** 6]
# A witness may be slow, as 1/log(t) is, so it is held to constants that a number can show.
WITNESS_GIVEN, WITNESS_GOAL = Tier(10**6, mpf(1) / 10, 10**4), Tier(100, mpf(10) ** -6, 5)


@cache
def with_factors(side):
    """The formula with `r0 * B`, `r1 * B` and so on for its terms, and which term each of those was."""
    kinds = {}

    class Terms(ast.NodeTransformer):
        def visit_Call(self, call):
            if self.generic_visit(call).func.id not in TERMS:
                return call
            kinds[name := f"r{len(kinds)}"] = call.func.id
            return ast.BinOp(ast.Name(name), ast.Mult(), call.args[0])

    return Terms().visit(copy.deepcopy(side)), kinds


def extremes(theorem, side, point, tier):
    """The values of a formula with each term at an end of its range."""
    side, kinds = with_factors(side)
    big, small = mpf(tier.constant), 1 / mpf(tier.constant)
    ends = {"O": [-big, big], "Theta": [small, big], "Omega": [small, mpmath.inf]}
    ends |= {"o": [-tier.tolerance, tier.tolerance], "omega": [1 / tier.tolerance]}
    if "Otilde" in kinds.values():
        logs = mpmath.fprod(max(1, abs(mpmath.log(point[name]))) for name in theorem.scales if name in point)
        ends["Otilde"] = [sign * big * logs**tier.degree for sign in (-1, 1)]
    factors = product(*(ends[kind] for kind in kinds.values()))
    return [value(theorem, side, point | dict(zip(kinds, some, strict=True))) for some in factors]


def sides(theorem, claim, point, tier):
    """The least that the left side can be, and the most that the right side can."""
    left, right = (extremes(theorem, side, point, tier) for side in claim[:2])
    return min(left), max(right) * (1 if claim.explicit else tier.constant)


def breaks(theorem, claim, point, tier):
    return exceeds(*sides(theorem, claim, point, tier))


def completions(theorem, point, quantities):
    """The point, with values for these quantities that the givens allow."""
    if not quantities:
        yield point
        return
    name, *others = quantities
    low, high = [-mpmath.inf if theorem.declared.get(name) == "real" else mpf(0)], [mpmath.inf]
    for given in theorem.givens:
        least, most = (ast.unparse(side) == name for side in (given.right, given.left))
        if least or most:
            left, right = sides(theorem, given, point | {name: 1}, GIVEN)
            low, high = ([*low, left / right], high) if least else (low, [*high, right])
    if not mpmath.isfinite(min(high) - max(low)):
        raise NoVerdict(f"{name} is not bounded")
    for size in (max(low), (max(low) + min(high)) / 2, min(high)):
        yield from completions(theorem, point | {name: size}, others)


def choices(theorem):
    """A drawn constant serves if it is very small or very large, or not at all."""
    return [
        dict(zip(theorem.open, sizes, strict=True)) for sizes in product(CHOSEN, repeat=len(theorem.open))
    ]


def exponential(node, scales, in_exponent=False):
    """Whether one of these scales stands in an exponent, other than under a log."""
    match node:
        case ast.Name(name):
            return in_exponent and name in scales
        case ast.BinOp(base, ast.Pow(), power):
            return exponential(base, scales, in_exponent) or exponential(power, scales, True)
        case ast.Call(ast.Name("exp" | "log" | "ln" as function), [argument]):
            return exponential(argument, scales, function == "exp")
    return any(exponential(part, scales, in_exponent) for part in ast.iter_child_nodes(node))


def precise(method):
    return lambda self, *arguments: mpmath.workprec(self.precision)(method)(self, *arguments)


@dataclass(frozen=True)
class Tiers:
    bits: int  # the scales run as far as 2^bits
    precision: int  # in bits

    def points(self, theorem, goal):
        far = mpmath.ldexp(1, self.bits)
        slopes = [(1, 1)] if len(theorem.free) == 1 else product((1, 2, 3, 4), repeat=2)
        beyond = sorted({mpmath.ldexp(1, self.bits * p // q) for p, q in slopes} | {far})
        heights = {s: beyond if s in goal.limit else [1, 2, 3, 10, 1000, *beyond] for s in theorem.free}
        for point in product(*heights.values()):
            if not goal.explicit and max(point) < min(beyond):
                continue  # A hidden constant covers any bounded part of the range.
            named = zip(theorem.free, map(mpf, point), strict=True)
            yield {name: 1 / size if theorem.scales[name] == "small" else size for name, size in named}

    @precise
    def holds(self, theorem):
        def fails(goal, constants):
            points = (point | constants for point in self.points(theorem, goal))
            inside = (point for point in points if within(theorem, point))
            worst = (full for point in inside for full in completions(theorem, point, theorem.quantities))
            return any(breaks(theorem, goal, point, GOAL) for point in worst)

        return any(
            not any(fails(goal, constants) for goal in theorem.goals) for constants in choices(theorem)
        )

    @precise
    def shows(self, theorem, values, choice):
        pinned = replace(theorem, values=theorem.values | values)
        point = choice | {"t": mpmath.ldexp(1, self.bits)}
        point |= {name: value(pinned, values[name], point) for name in theorem.free}
        met = not any(breaks(pinned, given, point, WITNESS_GIVEN) for given in theorem.givens)
        broken = any(breaks(pinned, goal, point, WITNESS_GOAL) for goal in theorem.goals)
        return within(theorem, point) and met and broken

    def confirms(self, theorem, witness):
        """A narrow margin shows only with many digits, and a slow one only very far out."""
        values = dict.fromkeys(theorem.free, formula("1")) | {ast.unparse(x): size for x, size in witness}
        if not values.keys() >= {*theorem.quantities}:
            raise NoVerdict("the witness leaves out a quantity")
        overflows = any(exponential(size, {"t", *theorem.free}) for size in values.values())
        tiers = [FAR] if overflows else [FAR, self]
        return all(any(tier.shows(theorem, values, choice) for tier in tiers) for choice in choices(theorem))


def within(theorem, point):
    """Whether the point meets the conditions on scales, which are drawn with `<=`."""
    ranges = [
        Claim(*map(formula, {"small": (s, "1"), "large": ("1", s)}[theorem.scales[s]]), True)
        for s in theorem.free
    ]
    conditions = [
        Claim(c.left, c.comparators[0], True) for c in theorem.assumptions if isinstance(c.ops[0], ast.LtE)
    ]
    return not any(breaks(theorem, claim, point, GIVEN) for claim in ranges + conditions)


# The first has digits left for a term of the sixth order. At the second, even a log dwarfs any constant.
FAR, VERY_FAR = Tiers(720, 5000), Tiers(720 * 2**200, 400)
