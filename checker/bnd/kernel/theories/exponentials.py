"""exp, the exact logarithm "ln", and the floored one: "log" is max(1, ln)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import arb

from bnd.kernel.forms import is_scalar
from bnd.kernel.monotonicity import log_sign
from bnd.kernel.region import ANY, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.rules import Clause, at_most, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import Operator, SignOf, declare
from bnd.kernel.terms import ONE, Term, is_integer, ln
from bnd.kernel.theories.arithmetic import everywhere, rising

if TYPE_CHECKING:
    from bnd.kernel.context import Context
    from bnd.kernel.signs import Signs


def _of_a_positive_term(term: Term, signs: Signs) -> None:
    signs.need(term.args[0], POSITIVE)


def _sign_of_ln(term: Term, sign: SignOf) -> int:
    """The normal forms use ln(x) for ln|x|, so x may be negative here."""
    [arg] = term.args
    if sign(arg) != POSITIVE:
        return ANY
    by_shape = log_sign(arg, sign) & (NONNEGATIVE if is_integer(arg) else ANY)
    return (by_shape if arg.varies else by_shape & sign(arg - ONE)) or ANY


declare(
    Operator(
        "exp",
        (1, 1),
        everywhere,
        sign=lambda *_: POSITIVE,
        log_sign=lambda term, sign: sign(term.args[0]),
        slope=rising,
        derivative=lambda term, _: term,
        enclosure=arb.exp,
        is_continuous=True,
        word="exp",
        sympy="exp",
    ),
    Operator(
        "ln",
        (1, 1),
        _of_a_positive_term,
        sign=_sign_of_ln,
        slope=rising,
        derivative=lambda term, _: ONE / term.args[0],
        enclosure=lambda arg: abs(arg).log(),
        is_continuous=True,
        word="ln",
        sympy="log",
    ),
    Operator(
        "log",
        (1, 1),
        _of_a_positive_term,
        sign=lambda *_: POSITIVE,
        log_sign=lambda *_: NONNEGATIVE,
        slope=rising,
        enclosure=lambda arg: arg.log().max(arb(1)) if arg > 0 else arb.nan(),
        candidates=lambda term: (ONE, ln(term.args[0])),
        is_continuous=True,
        word="log",
    ),
)


@rule("its range")
def in_range(context: Context, term: Term) -> Clause:
    """A scale is on one side of 1. So are a positive integer, and some products of powers of scales."""
    context.need_sign(term, POSITIVE)
    sign = log_sign(term) if term.op in ("small", "large") else context.signs.sign(ln(term))
    require(sign & NONZERO != NONZERO, "not on one side of 1")
    # In the case that a large scale is 1, the claim stays what it was outside that case.
    return (at_most(ONE, term) if sign & POSITIVE or term.op == "large" else at_most(term, ONE),)


@rule("ln x <= x - 1")
def tangent(context: Context, term: Term) -> Clause:
    context.need_sign(term, POSITIVE)
    return (at_most(ln(term), term - ONE),)


@rule("a log is below any power")
def log_below_power(context: Context, log: Term, rate: Term) -> Clause:
    require(log.op == "log" and is_scalar(rate), "not a log and a constant")
    context.need_sign(rate, POSITIVE)
    growth = log.args[0] ** rate
    if log.args[0].op in ("large", "log") or log.args[0] in [ONE / x for x in log.free if x.op == "small"]:
        return (at_most(log, (ONE + ONE / rate) * growth),)
    return at_most(log, growth / rate), at_most(log, ONE)


@rule("logarithms keep order")
def monotone(context: Context, left: Term, right: Term, op: str) -> Clause:
    """For terms with scales, a fact in logs does this without a rule."""
    context.need_sign(left, POSITIVE)
    context.need_sign(right, POSITIVE)
    require(op in ("<", "<="), "not an order")
    return Claim(left, op, right).negated(), Claim(ln(left), op, ln(right))
