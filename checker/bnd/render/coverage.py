"""The parameter values about which a theorem's `when`s say nothing."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bnd.derivation.pruning import pruned
from bnd.elaborate.model import Block
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.search.interface import Domain, Undecided

_MOST_GAPS = 3
_MOST_QUERIES = 500


class Gap(NamedTuple):
    claims: tuple[Claim, ...]
    example: dict[Term, Term]


def _gap(domain: Domain, whens: Sequence[tuple[Claim, ...]]) -> Gap | None:
    """Breaks one claim of each `when`, depth first."""
    stack: list[tuple[Claim, ...]] = [()]
    for _ in range(_MOST_QUERIES):
        if not stack:
            break
        broken = stack.pop()
        example = domain.find(*broken)
        if example is None:
            continue
        if len(broken) == len(whens):
            return Gap(broken, example)
        stack += ((*broken, claim.negated()) for claim in reversed(whens[len(broken)]))
    return None


def _shortened(domain: Domain, claims: tuple[Claim, ...]) -> tuple[Claim, ...]:
    """Turns an inequality that is tight into an equation, and drops the claims that the others imply."""
    kept = [
        Claim(claim.left, "=", claim.right)
        if claim.op == "<=" and domain.find(*claims, Claim(claim.left, "<", claim.right)) is None
        else claim
        for claim in claims
    ]
    return pruned(kept, lambda claim, others: bool(others) and domain.find(*others, claim.negated()) is None)


def gaps(block: Block) -> list[Gap]:
    """The first few parts of the parameter range that lie outside every `when` of a `show`."""
    goals = zip(block.statement.goals, block.goals, strict=True)
    whens = list(dict.fromkeys(goal.when for goal, origin in goals if goal.when and origin.role == "show"))
    found: list[Gap] = []
    if not whens:
        return found
    try:
        domain = Domain(block.statement.assumptions)
        while len(found) < _MOST_GAPS and (gap := _gap(domain, whens + [gap.claims for gap in found])):
            found.append(Gap(_shortened(domain, gap.claims), gap.example))
    except Undecided:
        pass  # this is only a note beside the verdict
    return found
