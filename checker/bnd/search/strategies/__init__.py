"""Ways to prove a goal that the linear search leaves open. Each proposes a proof, or gives way."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bnd.kernel.certificate import Proof
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.search.budget import Budget, giving_way
from bnd.search.strategies import (
    amplification,
    analytic,
    asymptotic,
    margins,
    plateaus,
    pointwise,
    polynomial,
    rounding,
    sample_sizes,
    sandwich,
    triangle,
)


class Strategy(NamedTuple):
    prove: Callable[[Context, Budget], Proof | None]  # the goal is the context's; it declines quickly
    depth: int  # it is tried only while at most this many strategies are waiting
    is_early: bool = False  # it comes before the linear search in which constants count


STRATEGIES = (
    Strategy(asymptotic.if_eventual, 1, is_early=True),
    Strategy(sandwich.if_eventual, 0, is_early=True),
    Strategy(triangle.term_by_term, 0, is_early=True),
    Strategy(triangle.by_sizes, 0, is_early=True),
    Strategy(amplification.less_one, 0, is_early=True),
    Strategy(rounding.by_powers, 0, is_early=True),
    Strategy(plateaus.between_crossings, 0, is_early=True),
    Strategy(amplification.by_its_exponent, 0, is_early=True),
    Strategy(polynomial.if_algebraic, 3, is_early=True),
    Strategy(margins.in_the_givens, 0, is_early=True),
    Strategy(sample_sizes.at_least_the_choice, 0, is_early=True),
    Strategy(pointwise.with_indices_as_scales, 0, is_early=True),
    Strategy(analytic.if_curved, 1, is_early=True),
    Strategy(pointwise.if_a_log_of_a_parameter, 0, is_early=True),
    Strategy(analytic.if_below_an_exponential, 0, is_early=True),
    Strategy(polynomial.otherwise, 3),
    Strategy(analytic.otherwise, 0),
    Strategy(rounding.at_most_halved, 0),
    Strategy(polynomial.by_substitution, 1),
    Strategy(asymptotic.otherwise, 1),
    Strategy(asymptotic.in_an_index, 0),
    Strategy(asymptotic.by_a_driven_value, 0),
    Strategy(sandwich.otherwise, 0),
    Strategy(asymptotic.by_leading_terms, 0),
    Strategy(analytic.with_a_constant, 0),
    Strategy(pointwise.as_scales, 0),
    Strategy(pointwise.as_parameters, 2),
)


def by_a_strategy(context: Context, budget: Budget, early: bool | None = None) -> Proof | None:
    """Tries the early ones, the others, or all."""
    if analytic.is_hopeless(context, budget):
        return None
    for strategy in [strategy for strategy in STRATEGIES if early in (None, strategy.is_early)]:
        with giving_way():
            proof = strategy.prove(context, budget.deeper()) if budget.depth <= strategy.depth else None
            if proof is not None:
                run(context, proof, Ledger())
                return proof
    return None
