"""Each theory declares its symbols and its rules."""

from bnd.kernel.theories import sorts  # isort: skip (the others make variables as they load)
from bnd.kernel.theories import (
    analysis,
    arithmetic,
    exponentials,
    extremes,
    landau,
    limits,
    logic,
    order,
    rounding,
    sums,
)

__all__ = [
    "analysis",
    "arithmetic",
    "exponentials",
    "extremes",
    "landau",
    "limits",
    "logic",
    "order",
    "rounding",
    "sorts",
    "sums",
]
