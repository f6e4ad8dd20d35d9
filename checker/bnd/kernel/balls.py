"""Rigorous enclosures of terms without variables: an exact midpoint and radius, from FLINT's Arb."""

from __future__ import annotations

from functools import reduce

from flint import arb

from bnd.kernel.field import is_whole
from bnd.kernel.terms import Term


def enclosure(term: Term, known: dict[Term, arb]) -> arb:
    """`known` gives the variables, and is filled in as it goes. What cannot be evaluated is the
    whole line.
    """
    if term not in known:
        if term.op == "number":
            known[term] = arb(term.value)
        elif term.op in ("sum", "index") or not term.args:
            known[term] = arb.nan()
        else:
            known[term] = _applied(term, [enclosure(arg, known) for arg in term.args])
    return known[term]


def _applied(term: Term, args: list[arb]) -> arb:
    if not all(arg.is_finite() for arg in args):
        return arb.nan()
    match term.op:
        case "add" | "mul" | "min" | "max":
            return reduce(
                {"add": arb.__add__, "mul": arb.__mul__, "min": arb.min, "max": arb.max}[term.op], args
            )
        case "pow":
            return args[0] ** (int(term.args[1].value.p) if is_whole(term.args[1]) else args[1])
        case "ln":
            return abs(args[0]).log()
        case "log":
            return args[0].log().max(arb(1)) if args[0] > 0 else arb.nan()
        case "exp":
            return args[0].exp()
        case _:
            return args[0].ceil()
