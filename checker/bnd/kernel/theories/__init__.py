"""Each theory declares its symbols and its rules."""

from bnd.kernel.theories import sorts  # isort: skip (the others make variables as they load)
from bnd.kernel.theories import (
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
