"""Terms as sympy expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.terms import Term

if TYPE_CHECKING:
    from sympy import Expr


def _is_whole(term: Term) -> bool:
    if term.op in ("add", "mul", "min", "max"):
        return all(map(_is_whole, term.args))
    return term.integer or term.op == "ceil" or (term.op == "number" and term.value.q == 1)


def to_sympy(term: Term) -> Expr:
    """Symbols carry no assumptions, so that they equal those of `sympy.symbols` and `sympy.sympify`."""
    import sympy

    if term.op == "number":
        return sympy.Rational(int(term.value.p), int(term.value.q))
    if not term.args:
        return sympy.Symbol(term.name)
    args = [to_sympy(arg) for arg in term.args]
    if term.op == "log":
        return sympy.Max(1, sympy.log(args[0]))
    if term.op == "sum":
        index, low, high, body = args
        low = low if _is_whole(term.args[1]) else sympy.ceiling(low)
        high = high if _is_whole(term.args[2]) else sympy.floor(high)
        return sympy.Sum(body, (index, low, high))
    functions = {
        "add": sympy.Add,
        "mul": sympy.Mul,
        "pow": sympy.Pow,
        "min": sympy.Min,
        "max": sympy.Max,
        "ln": sympy.log,
        "exp": sympy.exp,
        "ceil": sympy.ceiling,
    }
    return functions[term.op](*args)
