"""Logarithms need quantities to be positive, so a proof is first sought as if they were.

Mostly the kernel sees from the facts of a step that they are. Any other sign is a case of its own.
"""

from __future__ import annotations

from collections.abc import Callable

from bnd.kernel.certificate import Axiom, Cases, Proof
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.region import POSITIVE
from bnd.kernel.signs import Signs
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ZERO, Term, variables
from bnd.search.budget import Budget, Undecided


class _Hopeful(Signs):
    def _found(self, term: Term) -> int:
        sign = super()._found(term)
        return POSITIVE if sign & POSITIVE and term.op == "quantity" else sign


def are_zeros_harmless(statement: Statement) -> bool:
    """Whether each line bounds one quantity by products and sums of others, or a formula by a quantity. Then
    a proof seldom needs a case for zero.
    """
    lines: tuple[Hypothesis | Goal, ...] = (*statement.hypotheses, *statement.goals)
    return all(_is_a_bound(claim) for line in lines for claim in line.claims if claim.has_unknown)


def _is_a_bound(claim: Claim) -> bool:
    if claim.left.op == "quantity":
        is_plain = claim.left not in claim.right.free and not any(
            index.varies for index in claim.left.indices
        )
        return claim.op == "<~" or (claim.op == "<=" and is_plain)
    return claim.op == "<~" and claim.right.op == "quantity" and not claim.left.has_unknown


def proved_with_zeros(
    context: Context,
    budget: Budget,
    prove: Callable[[Context], Proof],
    hopes: dict[Signs, Signs],
    on_trust: bool = False,
) -> Proof:
    """`prove` is given a context in which each quantity is positive, unless it is known not to be.

    `on_trust` leaves it to the caller to see whether the kernel accepts that proof as it is. `hopes`
    keeps the signs of such contexts for the next goal.
    """
    signs, terms = context.signs, context.statement.terms()
    names = [name for name in variables(*terms) if name.sign != POSITIVE and name.has_unknown]
    if not names or (context.goal and context.goal.claim.plain and context.goal.claim.op != "<~"):
        return prove(context)
    if signs not in hopes:
        hopes[signs] = _Hopeful(signs.forms, signs.region, signs.known, set(signs.defined))
    proof = prove(context.with_signs(hopes[signs]))
    if on_trust or _is_accepted(context, [], proof):
        return proof
    needed = [
        name
        for name in names
        if name.op == "quantity" and signs.sign(name) & POSITIVE and signs.sign(name) != POSITIVE
    ]
    if not _is_accepted(context, needed, proof):
        raise Undecided("the proof that was found needs the terms of a sum to be positive")
    for name in reversed(needed[:]):
        budget.spend()
        if _is_accepted(context, [other for other in needed if other is not name], proof):
            needed.remove(name)
    steps = []
    for name in needed:
        split = Axiom("split", (name, ZERO))
        zero, context = (context.in_case(split, *case) for case in enumerate(context.clause(split)))
        steps.append(Cases(split, (proved_with_zeros(zero, budget, prove, hopes), None)))
    return (*steps, *proof)


def _is_accepted(context: Context, positive: list[Term], proof: Proof) -> bool:
    signs = context.signs
    if positive:
        context = context.with_signs(
            signs.narrowed(signs.region, signs.known | dict.fromkeys(positive, POSITIVE))
        )
    try:
        run(context, proof, Ledger())
    except Rejected:
        return False
    return True
