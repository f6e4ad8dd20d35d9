"""`a[ceil(log(n))]` is one member in a whole block, so the logs in indices are all floored or all exact."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from bnd.elaborate.draft import Draft
from bnd.syntax import tree
from bnd.syntax.tree import Apply, Expression, Indexed, Name, Operation
from bnd.syntax.walk import children


def has_exact_index_log(draft: Draft) -> bool:
    """Whether a log stands in the range of a `for`, or in an index in an exact relation or a difference."""
    exact: list[Expression] = []
    for line in draft.source.lines:
        if isinstance(line, tree.Assert):
            if _has_log(draft, [end for each in line.ranges for end in (each.low, each.high) if end]):
                return True
            for link in (*line.comparisons, *line.provided):
                is_rate = "~" in link.op or link.op == "->"
                parts = written_out(draft, (link.left, link.right))
                exact += [p for p in parts if not is_rate or (isinstance(p, Operation) and p.op == "-")]
    indices = [index for node in written_out(draft, exact) for index in indices_of(draft, node)]
    return _has_log(draft, indices)


def indices_of(draft: Draft, node: Expression) -> tuple[Expression, ...]:
    """Those of a member, and the ends of a range over members."""
    if isinstance(node, Operation | Apply):
        return ()
    if isinstance(node, Indexed):
        return node.args * _is_member(draft, node)
    parts = children(node)
    return parts[:-1] if any(_is_member(draft, part) for part in written_out(draft, parts[-1:])) else ()


def _is_member(draft: Draft, node: Expression) -> bool:
    if not isinstance(node, Indexed) or not node.args:
        return False
    symbol = None if node.head.owner else draft.scope.names.get(node.head.name)
    return not (symbol and symbol.let)


def _has_log(draft: Draft, nodes: Iterable[Expression]) -> bool:
    return any(isinstance(p, Operation) and p.op in ("log", "log2") for p in written_out(draft, nodes))


def written_out(draft: Draft, nodes: Iterable[Expression]) -> Iterator[Expression]:
    """Each of their parts once, with those of the `let`s that they mention."""
    waiting, seen = list(nodes), set()
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            yield node
            name = node.head if isinstance(node, Indexed | Apply) else node
            symbol = draft.scope.names.get(name.name) if isinstance(name, Name) and not name.owner else None
            waiting += (*children(node), *([symbol.let.value] if symbol and symbol.let else []))
