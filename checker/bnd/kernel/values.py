"""The value of a term at a point: exact where it is rational, or a rigorous enclosure from FLINT's Arb."""

from __future__ import annotations

from collections.abc import Mapping

from flint import arb, fmpq

from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term


def enclosure(term: Term, known: dict[Term, arb]) -> arb:
    """`known` gives the variables, and is filled in. What cannot be evaluated is the whole line."""
    if term not in known:
        enclose = OPERATORS[term.op].enclosure if term.args else None
        args = [known[arg] if arg in known else enclosure(arg, known) for arg in term.args if enclose]
        if enclose and all(map(arb.is_finite, args)):
            known[term] = enclose(*args)
        else:
            known[term] = arb(term.value) if term.op == "number" else arb.nan()
    return known[term]


def rational_value(term: Term, point: Mapping[Term, fmpq]) -> fmpq | None:
    """The exact value, where it is plainly rational."""
    if not term.args:
        return term.value if term.op == "number" else point.get(term)
    compute = OPERATORS[term.op].rational
    args = [rational_value(arg, point) for arg in term.args] if compute else []
    return compute(*args) if compute and all(arg is not None for arg in args) else None
