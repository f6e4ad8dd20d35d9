"""Shortens a list of conditions or terms for the reader."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from bnd.kernel.statement import Claim
from bnd.search.interface import Domain

_Item = TypeVar("_Item")


def pruned(items: Iterable[_Item], is_redundant: Callable[[_Item, list[_Item]], bool]) -> tuple[_Item, ...]:
    """Drops, from the last to the first, each item that is redundant beside the others that are left."""
    kept = list(dict.fromkeys(items))
    for item in kept[::-1]:
        others = [other for other in kept if other is not item]
        if is_redundant(item, others):
            kept = others
    return tuple(kept)


def essential(claims: Iterable[Claim], known: Sequence[Claim] = ()) -> tuple[Claim, ...]:
    """Without those that follow from the others and from what is known."""

    def is_implied(claim: Claim, others: list[Claim]) -> bool:
        mentioned = frozenset().union(*[other.free for other in (*known, *others)])
        return claim.free <= mentioned and Domain((*known, *others)).holds(claim)

    return pruned((claim for claim in claims if claim not in known), is_implied)
