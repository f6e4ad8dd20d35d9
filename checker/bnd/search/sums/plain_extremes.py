"""The largest or the least value of a formula over a range, bounded through each of its values."""

from __future__ import annotations

from dataclasses import replace

from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.statement import Claim, Goal
from bnd.search.budget import Budget
from bnd.search.recursions.parts import through_each
from bnd.search.sequences.argument import Argument
from bnd.search.sums.kinds import plain_extreme_claim


def prove(context: Context, budget: Budget) -> Proof | None:
    argument = Argument(context, budget)
    claim = plain_extreme_claim(context)
    assert claim
    if claim == argument.goal.claim:
        return _bounded(claim, argument)
    argument.claim(Goal(replace(claim, depends=None)), lambda inner: _bounded(claim, inner))
    return argument.finished()


def _bounded(claim: Claim, argument: Argument) -> Proof:
    whole = claim.left if claim.left.op == "greatest" else claim.right
    return argument.finished(
        [*through_each(argument, replace(claim, depends=None), whole), *argument.conditions]
    )
