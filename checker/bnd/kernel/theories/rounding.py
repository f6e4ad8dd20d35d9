"""Rounding to an integer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import arb, fmpq

from bnd.kernel.region import NEGATIVE, NIL
from bnd.kernel.rules import Clause, at_most, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import Operator, declare
from bnd.kernel.terms import ONE, TWO, Term
from bnd.kernel.theories.arithmetic import everywhere, rising

if TYPE_CHECKING:
    from bnd.kernel.context import Context

declare(
    Operator(
        "ceil",
        (1, 1),
        everywhere,
        sign=lambda term, sign: sign(term.args[0]) | NIL * bool(sign(term.args[0]) & NEGATIVE),
        is_integer=lambda _: True,
        slope=rising,
        enclosure=arb.ceil,
        rational=lambda value: fmpq(value.ceil()),
        word="ceil",
        brackets=(r"\lceil", r"\rceil"),
        sympy="ceiling",
    )
)


def _unrounded(rounded: Term, op: str) -> Term:
    require(rounded.op == op, "not rounded that way")
    return rounded.args[0]


@rule("rounding up")
def ceiling_above(context: Context, rounded: Term) -> Clause:
    return (at_most(_unrounded(rounded, "ceil"), rounded),)


@rule("rounding up adds less than 1")
def ceiling_within_one(context: Context, rounded: Term) -> Clause:
    return (Claim(rounded, "<", _unrounded(rounded, "ceil") + ONE),)


@rule("rounding up at most doubles")
def ceiling_within_twice(context: Context, rounded: Term) -> Clause:
    return at_most(rounded, TWO * _unrounded(rounded, "ceil")), at_most(rounded, ONE)
