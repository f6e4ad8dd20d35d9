"""Rounding to an integer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import arb, fmpq

from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.rules import Clause, at_most, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import Operator, SignOf, declare
from bnd.kernel.terms import ONE, TWO, Term, ln
from bnd.kernel.theories.arithmetic import everywhere, rising

if TYPE_CHECKING:
    from bnd.kernel.context import Context


def _floor_sign(term: Term, sign: SignOf) -> int:
    [exact] = term.args
    may_vanish = sign(exact) & POSITIVE and (sign(exact) != POSITIVE or sign(ln(exact)) & NEGATIVE)
    return sign(exact) | NIL * bool(may_vanish)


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
    ),
    Operator(
        "floor",
        (1, 1),
        everywhere,
        sign=_floor_sign,
        is_integer=lambda _: True,
        slope=rising,
        enclosure=arb.floor,
        rational=lambda value: fmpq(value.floor()),
        word="floor",
        brackets=(r"\lfloor", r"\rfloor"),
        sympy="floor",
    ),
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


@rule("rounding down")
def floor_below(context: Context, rounded: Term) -> Clause:
    return (at_most(rounded, _unrounded(rounded, "floor")),)


@rule("rounding down takes less than 1")
def floor_within_one(context: Context, rounded: Term) -> Clause:
    return (Claim(_unrounded(rounded, "floor"), "<", rounded + ONE),)


@rule("rounding down at most halves")
def floor_within_half(context: Context, rounded: Term) -> Clause:
    exact = _unrounded(rounded, "floor")
    return Claim(exact, "<", TWO * rounded), Claim(exact, "<", ONE)
