"""A `<~[...]` whose exact form holds with a number for its constant, which no parameter can affect."""

from __future__ import annotations

from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, number
from bnd.search.budget import Budget, giving_way
from bnd.search.sequences.argument import Argument

_CONSTANTS = (ONE, number(8))  # 1 keeps a proof by monotonicity, and the other leaves room
_STEPS = 600  # a false goal should not wait for it


def with_a_number(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    claim = context.goal.claim
    if claim.left.has_limit or claim.right.has_limit or not claim.free.isdisjoint(PLACEHOLDERS):
        return None
    for constant in _CONSTANTS:
        with giving_way():
            argument = Argument(context, budget.deeper().capped(_STEPS))
            exact = Goal(Claim(claim.left, "<=", constant * claim.right))
            return argument.finished([argument.claim(exact, Argument.finished)])
    return None
