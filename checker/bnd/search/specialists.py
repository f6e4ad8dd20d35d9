"""Strategies that come before the linear search. Each is imported when a goal of its kind first turns up."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import NamedTuple

from bnd.kernel.certificate import Proof
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.kernel.forms import is_negation
from bnd.kernel.statement import Statement, sides
from bnd.kernel.terms import Term, is_whole, subterms
from bnd.search.budget import Budget, giving_way
from bnd.search.continuous import is_in_continuous_time
from bnd.search.integrals.wanted import has_an_integral
from bnd.search.sequences.lines import (
    bounds_a_member,
    continues_a_proof,
    has_another_goal,
    is_repeated,
    is_restated,
)
from bnd.search.solving.kinds import is_indirect, is_tuned
from bnd.search.special.kinds import has_part_to_replace, is_on_a_special_size
from bnd.search.sums.kinds import (
    has_a_plain_extreme,
    has_sums_that_cancel,
    has_unknown_rates,
    is_about_a_sum,
    is_below_a_mean,
    may_rest_on_a_sum,
)

_ELEMENTARY = frozenset(("add", "mul", "pow", "log", "min", "max"))


class Specialist(NamedTuple):
    applies: Callable[[Context], bool]  # it is asked of every goal, so it has to be quick
    module: str  # of this package, with `prove(context, budget) -> Proof | None`
    is_reentrant: bool = True  # or else it is not asked about the claims that it hands to the prover


def may_cancel(context: Context) -> bool:
    """Whether the goal is a "<~" in one scale, with a difference and an exponential, a log or a root."""
    assert context.goal
    claim = context.goal.claim
    if claim.op != "<~" or claim.has_unknown or claim.depends is not None:
        return False
    parts = [part for part in subterms(claim.left, claim.right) if part.varies]
    is_curved = any(p.op in ("exp", "ln") or (p.op == "pow" and not is_whole(p.args[1])) for p in parts)
    return is_curved and any(map(is_negation, parts)) and sum(not part.args for part in parts) == 1


def has_a_margin_under_a_log(context: Context) -> bool:
    """Whether the goal compares a number with a formula that has the log of a difference, as the range of a
    choice may. The linear search makes many cases for each such log.
    """
    assert context.goal
    claim = context.goal.claim
    if claim.op != "<~" or claim.has_unknown or claim.depends is not None or context.goal.within:
        return False
    logs = [part for part in subterms(claim.left, claim.right) if part.op == "ln" and part.varies]
    is_a_range = "number" in (claim.left.op, claim.right.op)
    return is_a_range and any(is_negation(part) and part.varies for part in subterms(*logs))


FIRST: tuple[Specialist, ...] = (
    Specialist(is_repeated, "sequences.repeating"),
    Specialist(continues_a_proof, "recursions.unrolling", is_reentrant=False),
    Specialist(is_restated, "sequences.restating", is_reentrant=False),
    Specialist(is_in_continuous_time, "continuous.proving", is_reentrant=False),
    Specialist(has_unknown_rates, "sums.strategy", is_reentrant=False),
    Specialist(is_tuned, "solving.proving", is_reentrant=False),
    Specialist(is_below_a_mean, "sums.strategy", is_reentrant=False),
    Specialist(bounds_a_member, "recursions.proving"),
    Specialist(is_indirect, "solving.proving", is_reentrant=False),
    Specialist(is_about_a_sum, "sums.strategy", is_reentrant=False),
    Specialist(has_another_goal, "recursions.proving"),
    Specialist(may_rest_on_a_sum, "sums.strategy", is_reentrant=False),
    Specialist(has_a_plain_extreme, "sums.plain_extremes", is_reentrant=False),
    Specialist(has_sums_that_cancel, "sums.differences", is_reentrant=False),
    Specialist(has_part_to_replace, "special.proving"),
    Specialist(is_on_a_special_size, "special.sizes"),
    Specialist(has_an_integral, "integrals.strategy", is_reentrant=False),
    Specialist(may_cancel, "strategies.asymptotic"),
    Specialist(has_a_margin_under_a_log, "strategies.analytic", is_reentrant=False),
)


@lru_cache(256)
def _are_elementary(*terms: Term) -> bool:
    for part in subterms(*terms):
        if part.varies and (part.args or part.indices or part.op == "index"):
            if not (part.op in _ELEMENTARY or part.function) or is_negation(part):
                return False
            if not all(index.plain for index in part.indices):
                return False
        elif part.args and part.op not in _ELEMENTARY:
            return False
    return True


def is_elementary(statement: Statement) -> bool:
    """Whether all is about sums of products of powers and floored logs, which is no specialist's business."""
    general = [claim for line in statement.general for claim in line.claims]
    has_indices = any(line.indices[0].op == "index" for line in statement.general)
    return not has_indices and _are_elementary(*statement.terms()) and _are_elementary(*sides(*general))


def by_a_specialist(context: Context, budget: Budget) -> Proof | None:
    if context.goal and context.goal.claim.op in ("=", "!="):  # they all bound one side by the other
        return None
    if context.goal and is_elementary(context.statement) and _are_elementary(*sides(*context.goal.claims)):
        return None
    fitting = [own for own in FIRST if own.module not in budget.busy and own.applies(context)]
    for specialist in {own.module: own for own in fitting}.values():
        with giving_way():
            own = budget if specialist.is_reentrant else budget.busy_with(specialist.module)
            proof: Proof | None = import_module(f"bnd.search.{specialist.module}").prove(context, own)
            if proof is not None:
                run(context, proof, Ledger())
                return proof
    return None
