"""Each theory declares its symbols and its rules."""

from bnd.kernel.theories import sorts  # isort: skip (the others make variables as they load)
from bnd.kernel.theories import arithmetic, exponentials, extremes, limits, logic, rounding, sums

__all__ = ["arithmetic", "exponentials", "extremes", "limits", "logic", "rounding", "sorts", "sums"]
