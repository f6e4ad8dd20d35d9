"""Which of the claims in a list a trailing `for` is about: in `a_1 <= 1, a_k <= 2 for k = 2..n`, the last."""

from __future__ import annotations

from collections.abc import Iterable

from bnd.elaborate.scope import Scope
from bnd.syntax.tree import Assert, Comparison, Expression, Range
from bnd.syntax.walk import mentions


def ranges_of(line: Assert, link: Comparison, scope: Scope) -> tuple[Range, ...]:
    """Those of the indices that its chain needs, and those that no claim of the line has."""
    chains: list[list[Comparison]] = []
    for each in line.comparisons if line.ranges else ():
        if not (chains and chains[-1][-1].right is each.left):
            chains.append([])
        chains[-1].append(each)
    if len(chains) < 2:
        return line.ranges
    own = next(chain for chain in chains if any(each is link for each in chain))
    needed, used = _needed(line, own, scope), _needed(line, line.comparisons, scope)
    return tuple(
        each for each in line.ranges if each.index.name in needed or (needed and each.index.name not in used)
    )


def _needed(line: Assert, links: Iterable[Comparison], scope: Scope) -> set[str]:
    names = _names((side for link in (*links, *line.provided) for side in (link.left, link.right)), scope)
    names.update(each.name.name for each in (line.limit.approaches if line.limit else ()))
    for _ in line.ranges:
        ranges = [each for each in line.ranges if each.index.name in names]
        names |= _names((end for each in ranges for end in (each.low, each.high) if end), scope)
    return names.intersection(each.index.name for each in line.ranges)


def _names(roots: Iterable[Expression], scope: Scope) -> set[str]:
    """With the letters of a run such as `kh`."""
    words = {name.name for root in roots for name in mentions(root) if not name.owner}
    return words.union(*[word for word in words if word not in scope.names and word not in ("pi", "inf")])
