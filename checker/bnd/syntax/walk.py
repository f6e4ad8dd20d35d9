"""Walks over expressions without recursion, since their depth is not yet known to be within the limit."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.syntax.tree import Apply, Expression, Indexed, Operation, Sum


def children(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, Operation | Apply):
        return node.args
    if isinstance(node, Sum):
        return node.low, node.high, node.body
    return (node.index,) if isinstance(node, Indexed) else ()


def levels(node: Expression) -> Iterator[list[Expression]]:
    level = [node]
    while level:
        yield level
        level = [child for parent in level for child in children(parent)]


def descendants(node: Expression) -> Iterator[Expression]:
    """The node and all below it."""
    return (part for level in levels(node) for part in level)
