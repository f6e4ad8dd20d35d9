"""Counterexamples at a parameter that is a root without a formula: one witness serves a short interval."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise

from flint import arb, ctx, fmpq

from bnd.kernel.statement import Choice, Claim, Goal, Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, number, substitute, variables
from bnd.kernel.values import enclosure
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.refutation.confirming import has_a_root
from bnd.search.refutation.edges import along_a_curve
from bnd.search.refutation.instances import Values, is_true, with_indices
from bnd.search.refutation.points import BITS

_GRID = 10**12  # parts of a unit: finer than the decimals that people write
_MAX_ROOTS = 3  # each costs a whole search
_POSTS = [
    side * 10**power * eighths * _GRID // 8
    for side in (1, -1)
    for power in (0, 1, 2)
    for eighths in range(80)
]


def _near_roots(equation: Claim, sample: Values) -> Iterator[tuple[Term, int]]:
    """In parts of the grid, by bisection between posts: those nearest to the sample first."""
    for name in (name for name in variables(*sides(equation)) if not name.integer):
        gap = substitute(equation.right - equation.left, {n: v for n, v in sample.items() if n is not name})
        value = partial(_value, gap, name)
        start = int((sample[name].value * _GRID).floor())
        posts = sorted({*_POSTS, start - 1, start + 2})
        crossings = [pair for pair in pairwise(posts) if value(pair[0]) * value(pair[1]) < 0]
        for low, high in sorted(crossings, key=lambda pair: abs(pair[0] - start)):
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if value(middle) * value(low) > 0 else (low, middle)
            yield name, low if abs(value(low)) < abs(value(high)) else high


def _value(term: Term, name: Term, parts: int) -> arb:
    with ctx.workprec(BITS):
        return enclosure(term, {name: arb(parts) / _GRID})


def at_a_root(
    statement: Statement, position: int, sample: Values, budget: Budget, count: int
) -> Counterexample | None:
    """Near the root, the parameter is treated as one that the theorem may choose."""
    if any(value.op != "number" for value in sample.values()):
        return None
    missed = [claim for claim in statement.assumptions if claim.op == "=" and not is_true(claim, sample)]
    for equation in missed if len(missed) == 1 and not statement.constants else ():
        for name, middle in islice(_near_roots(equation, sample), _MAX_ROOTS):
            low, near, high = (number(fmpq(middle + step, _GRID)) for step in (-1, 0, 1))
            others = {other: value for other, value in sample.items() if other is not name}
            if has_a_root(equation.substituted(others), name, low, high):
                ends = Claim(low, "<=", name), Claim(name, "<=", high)
                goal = statement.goals[position]
                # No goal of the statement may pass for a demand on the parameter.
                goals = [*[Goal(Claim(ZERO, "<", ONE))] * position, replace(goal, when=(*goal.when, ends[0]))]
                relaxed = replace(
                    statement,
                    assumptions=tuple(claim for claim in statement.assumptions if claim is not equation),
                    goals=(*goals, *map(Goal, ends)),
                    constants=(Choice(name, None),),
                )
                values = next(with_indices(goal, others | {name: near}))
                with giving_way():
                    if found := along_a_curve(relaxed, position, values, budget, count):
                        return replace(found, params=found.params | {name: near}, rounded=(name,))
    return None
