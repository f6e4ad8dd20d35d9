"""Which goals are about sums of unknown sequences. It is asked of every goal."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from bnd.analysis.members import members
from bnd.kernel.context import Context
from bnd.kernel.forms import is_negation
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term, linear, subterms

_DISCRETE = ("sum", "series", "greatest", "least")


def has_a_sum(claim: Claim) -> bool:
    return _has_a_sum(claim.left) or _has_a_sum(claim.right)


@lru_cache(4096)
def _has_a_sum(term: Term) -> bool:
    return term.has_unknown and any(
        whole.op in _DISCRETE
        and any(name.function and whole.args[0] in name.free for name in whole.args[-1].free)
        for whole in subterms(term)
    )


def centre_of(row: Term) -> Term | None:
    """The other index, if the terms of the sum have its distance from their own."""
    index, body = row.args[0], row.args[-1]
    for part in subterms(*subterms(body), *[place for own in members(body) for place in own.indices]):
        amounts = linear(part) if part.op == "add" and index in part.free else {}
        for other in amounts:
            if other.op == "index" and other.integer and amounts[other] == -amounts.get(index, 0) != 0:
                return other
    return None


@lru_cache(4096)
def has_a_kernel(term: Term) -> bool:
    return any(whole.op == "sum" and centre_of(whole) for whole in subterms(term))


def is_about_a_sum(context: Context) -> bool:
    return bool(context.goal and (has_a_sum(context.goal.claim) or has_a_kernel(context.goal.claim.left)))


def has_sums_that_cancel(context: Context) -> bool:
    """Whether the goal has no unknown, and subtracts within a summand or one sum from another."""
    assert context.goal
    claim = context.goal.claim
    if claim.has_unknown or claim.depends is not None or context.goal.within or claim.free & PLACEHOLDERS:
        return False
    sums = [part for part in subterms(claim.left, claim.right) if part.op == "sum"]
    taken = [part for part in subterms(claim.left, claim.right) if is_negation(part)] if sums else []
    bodies = [whole.args[-1] for whole in sums if whole.args[-1].op == "add"]
    return any(part in body.args and part.varies for body in bodies for part in taken) or (
        len(sums) > 1 and (claim.op != "<~" or any(whole in part.args for part in taken for whole in sums))
    )


def plain_extreme_claim(context: Context) -> Claim | None:
    """A bound on the extreme of a formula that is the goal, or that gives it with one given."""
    assert context.goal
    goal, givens = context.goal.claim, [given.claim for given in context.statement.hypotheses]
    claims = [goal, *[replace(goal, left=own.right) for own in givens if own.left is goal.left]]
    claims += [replace(goal, right=own.left) for own in givens if own.right is goal.right]
    fitting = (own for own in claims if own.left.op == "greatest" or own.right.op == "least")
    return next((own for own in fitting if not own.has_unknown), None)


def has_a_plain_extreme(context: Context) -> bool:
    return plain_extreme_claim(context) is not None


def has_unknown_rates(context: Context) -> bool:
    """Whether its bound grows with the exponential of a sum of members, as in Gronwall's lemma."""
    parts = subterms(context.goal.claim.right) if context.goal and context.goal.claim.has_unknown else ()
    return any(part.op == "exp" and has_a_sum(Claim(part, "<=", part)) for part in parts)


def may_rest_on_a_sum(context: Context) -> bool:
    """A given has one, or a recursion with another sequence in it may be added up."""
    if not context.goal or is_about_a_sum(context):
        return False
    statement = context.statement
    lines = [line.claim for line in statement.general if line.indices[0].integer and line.indices[0].varies]
    earlier = [statement.goals[position].claim for position in context.proved]
    claims = [*lines, *earlier, *[given.claim for given in statement.hypotheses]]
    has_sums = any(has_a_sum(claim) or has_a_kernel(claim.right) for claim in claims)
    if not has_sums and not any(map(_is_a_mixed_recursion, lines)):
        return False
    goal = context.goal.claim
    if goal.has_unknown:
        return True
    # Without an unknown, it may bound the number of terms.
    is_a_count = any(name.integer and name.varies and name not in context.values for name in goal.left.free)
    return is_a_count and context.goal in statement.goals


def is_below_a_mean(context: Context) -> bool:
    """Whether a given bounds the goal's left side by a sum of members over another sum."""
    assert context.goal
    left = context.goal.claim.left
    bounds = [given.claim.right for given in context.statement.hypotheses if given.claim.left is left]
    divisors = [part.args[0] for part in subterms(*filter(_has_a_sum, bounds)) if part.op == "pow"]
    return any(divisor.op == "sum" for divisor in divisors)


def _is_a_mixed_recursion(claim: Claim) -> bool:
    functions = [name.function for name in claim.free if name.function]
    return 1 < len(set(functions)) < len(functions)
