"""The exact order, far along a curve, of a positive term without differences. It needs no expansion.

Witnesses are confirmed by this.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from bnd.kernel.field import NOUGHT, UNIT
from bnd.kernel.terms import Term
from bnd.kernel.values import rational_value
from bnd.search.refutation.growth import ALONG

Exponents = tuple[fmpq, ...]  # of t, log t, log log t and so on; they compare as the terms do
_DEPTH = 5
_LEVEL: Exponents = (NOUGHT,) * _DEPTH
_ORDER_OF_A_LOG = [(*_LEVEL[:depth], UNIT, *_LEVEL[depth + 1 :]) for depth in range(_DEPTH)]  # from t itself


def exponents_of(term: Term, is_positive: Callable[[Term], bool]) -> Exponents | None:
    """The term is between two positive multiples of these powers. `is_positive` is asked of constants."""
    if term is ALONG:
        return _ORDER_OF_A_LOG[0]
    if not term.varies:
        return _LEVEL if (term.value > 0 if term.op == "number" else is_positive(term)) else None
    if term.op not in ("add", "mul", "pow", "min", "max", "ceil", "log"):
        return None
    parts = []
    for arg in term.args[:1] if term.op == "pow" else term.args:
        if (own := exponents_of(arg, is_positive)) is None:
            return None
        parts.append(own)
    match term.op:
        case "add" | "max":
            return max(parts)
        case "min":
            return min(parts)
        case "mul":
            return tuple([sum(column[1:], column[0]) for column in zip(*parts, strict=True)])
        case "pow":
            times = rational_value(term.args[1], {})
            return None if times is None else tuple([exponent * times for exponent in parts[0]])
        case "ceil":
            return max(parts[0], _LEVEL)
    if parts[0] <= _LEVEL:  # a floored log is then bounded
        return _LEVEL
    depth = next(depth for depth, exponent in enumerate(parts[0], start=1) if exponent)
    return _ORDER_OF_A_LOG[depth] if depth < _DEPTH else None
