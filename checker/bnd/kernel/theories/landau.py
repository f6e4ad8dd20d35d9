"""O, Omega, Theta and o as terms of a proposition's lines. `orders.py` takes them out before any proof."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.region import ANY, NONNEGATIVE
from bnd.kernel.symbols import Operator, Sort, declare
from bnd.kernel.terms import Term, make, variable

if TYPE_CHECKING:
    from bnd.kernel.signs import Signs

ORDERS = ("O", "Omega", "Theta", "o")
SIGNED_ORDERS = ("O", "o")


def _of_a_size(term: Term, signs: Signs) -> None:
    signs.need(term.args[0], NONNEGATIVE)


declare(
    Sort("unnamed", ANY, ANY, varies=True, is_stated=False),
    *(Operator(name, (2, 2), _of_a_size) for name in ORDERS),
)

# The second argument of each, by which it varies and shows among the `free` of what holds it.
UNNAMED = variable("remainder", "unnamed")
INFINITY = variable("inf", "unnamed")  # only after "->"


def order(name: str, size: Term) -> Term:
    """Each place where it stands has a real r of its own: see `orders.py`."""
    return make(name, (size, UNNAMED))
