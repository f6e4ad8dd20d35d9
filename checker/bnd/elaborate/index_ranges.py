"""The ends of the ranges of a line's indices."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import pairwise

from bnd.kernel.statement import Claim


def bounded_ranges(within: Iterable[Claim]) -> Iterator[tuple[Claim, Claim, Claim]]:
    """For each index with two ends: its lower bound, its upper bound, and that a real lies between them."""
    for start, end in pairwise(within):
        if start.right is end.left:
            yield start, end, Claim(start.left, "<" if "<" in (start.op, end.op) else "<=", end.right)
