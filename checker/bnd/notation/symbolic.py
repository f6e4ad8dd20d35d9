"""Terms as sympy expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term, is_integer
from bnd.notation.plain import text

if TYPE_CHECKING:
    from sympy import Expr


def to_sympy(term: Term) -> Expr:
    """Symbols carry no assumptions, so that they equal those of `sympy.symbols` and `sympy.sympify`."""
    import sympy

    if term.op == "number":
        return sympy.Rational(int(term.value.p), int(term.value.q))
    if not term.args:
        return sympy.Symbol(text(term))
    args = [to_sympy(arg) for arg in term.args]
    if term.op == "log":
        return sympy.Max(1, sympy.log(args[0]))
    if term.op == "sum":
        index, low, high, body = args
        low = low if is_integer(term.args[1]) else sympy.ceiling(low)
        high = high if is_integer(term.args[2]) else sympy.floor(high)
        return sympy.Sum(body, (index, low, high))
    return getattr(sympy, OPERATORS[term.op].sympy)(*args)
