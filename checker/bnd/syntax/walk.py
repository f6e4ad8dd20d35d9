"""Walks over expressions without recursion, since their depth is not yet known to be within the limit."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.syntax.tree import Apply, Expression, Indexed, Operation, Sum

_WITH_ARGUMENTS = Operation | Apply
_APPLIED = Apply | Indexed


def children(node: Expression) -> tuple[Expression, ...]:
    if isinstance(node, _WITH_ARGUMENTS):
        return node.args
    if isinstance(node, Sum):
        return node.low, node.high, node.body
    return (node.index,) if isinstance(node, Indexed) else ()


def levels(node: Expression) -> Iterator[list[Expression]]:
    level = [node]
    while level:
        yield level
        level = [child for parent in level for child in children(parent)]


def applies_a_name(node: Expression) -> bool:
    """Whether it holds something like `f(x)` or `N[l]`."""
    parts = [node]
    for part in parts:
        if isinstance(part, Operation):
            parts += part.args
        elif isinstance(part, Sum):
            parts += children(part)
        elif isinstance(part, _APPLIED):
            return True
    return False


def descendants(node: Expression) -> Iterator[Expression]:
    """The node and all below it."""
    return (part for level in levels(node) for part in level)
