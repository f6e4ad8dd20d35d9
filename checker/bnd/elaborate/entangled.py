"""Tells by their shape the hypotheses that can say nothing about the scales or the other quantities.

`error <~ h` is met by a small enough error, whatever else is true, provided that nothing bounds the error
from below. Most blocks have only such hypotheses: they can all hold, and no goal on scales can lean on them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence

from bnd.elaborate.draft import Bound, has
from bnd.elaborate.signs import Signs
from bnd.kernel.terms import ONE, Term

_End = tuple[Term, bool]  # a quantity, and whether it is to be taken small


def entangled(
    bounds: Sequence[Bound], signs: Signs, is_fixed: Callable[[Term], bool] | None = None
) -> list[Bound]:
    """What is left after striking out, again and again, the bounds that one quantity can meet by itself."""
    entries = [
        (position, [name for name in bound.free if name.op == "quantity"], _ends(bound, signs))
        for position, bound in enumerate(bounds)
    ]
    mentions = Counter(name for _, names, _ in entries for name in names)
    helped = Counter(end for _, _, ends in entries for end in ends)
    while True:
        left_over = []
        for entry in reversed(entries):
            _, names, ends = entry
            if any(helped[end] == mentions[end[0]] and not (is_fixed and is_fixed(end[0])) for end in ends):
                mentions.subtract(names)
                helped.subtract(ends)
            else:
                left_over.append(entry)
        if len(left_over) == len(entries):
            return [bounds[position] for position in sorted(position for position, _, _ in left_over)]
        entries = left_over


def _ends(bound: Bound, signs: Signs) -> list[_End]:
    """The quantities that make the bound true by going to zero or to infinity."""
    claim = bound.claim
    sides = [(claim.left, True), (claim.right, False)]
    if claim.op != "<~":
        if has(claim.free, "slack") or not signs.positive(claim.right):
            return []
        del sides[1]
    factors = [(f, is_left) for side, is_left in sides for f in (side.args if side.op == "mul" else (side,))]
    others = [claim.right] if claim.op != "<~" else []
    ends = []
    counts = Counter(name for term in (*others, *(factor for factor, _ in factors)) for name in term.free)
    for factor, is_left in factors:
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        is_alone = (
            base.op == "quantity" and counts[base] == 1 and not any(base in c.free for c in bound.provided)
        )
        if is_alone and exponent.op == "number" and exponent.value:
            ends.append((base, is_left == (exponent.value > 0)))
    return ends
