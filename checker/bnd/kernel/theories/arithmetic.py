"""Sums, products and powers, and the order of the reals."""

from __future__ import annotations

from functools import reduce
from itertools import product
from math import prod
from sys import maxsize
from typing import TYPE_CHECKING

from flint import arb, fmpq

from bnd.kernel.field import NOUGHT, UNIT, Ratio, raised, total
from bnd.kernel.forms import is_negation, is_scalar
from bnd.kernel.identities import Polynomials
from bnd.kernel.monotonicity import log_sign, shape_sign
from bnd.kernel.region import (
    ANY,
    EXACT,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    plus,
    times,
)
from bnd.kernel.rules import Clause, at_most, bounded, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import Operator, SignOf, declare
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    is_integer,
    is_whole,
    ln,
    make,
    mul,
    number,
    power,
    replaced,
    subterms,
)
from bnd.kernel.values import rational_value

if TYPE_CHECKING:
    from bnd.kernel.context import Context
    from bnd.kernel.signs import Signs

_HIGHEST_MULTIPLIED = 64  # above the powers that people write
_LARGEST_GRID = 100  # points, each of which takes some microseconds


def everywhere(term: Term, signs: Signs) -> None:
    """The domain of an operator that is defined wherever its arguments are."""


def rising(term: Term, position: int, sign: SignOf) -> int:
    return NONNEGATIVE


def of_integers(term: Term) -> bool:
    return all(map(is_integer, term.args))


def _degree(term: Term) -> int | None:
    """Of a polynomial in integer variables."""
    if not term.args:
        return 0 if term.op == "number" else 1 if term.integer else None
    degrees = [degree for degree in map(_degree, term.args) if degree is not None]
    if len(degrees) == len(term.args) and term.op in ("add", "mul"):
        return max(degrees) if term.op == "add" else sum(degrees)
    is_power = len(degrees) == 2 and term.op == "pow" and is_whole(term.args[1]) and term.args[1].value >= 0
    return degrees[0] * int(term.args[1].value.p) if is_power else None


def _has_integer_values(term: Term) -> bool:
    """A polynomial of degree d has them everywhere if it has them on 0..d, as k*(k + 1)/2 does."""
    if of_integers(term):
        return True
    degree, names = _degree(term), list(term.free)
    if degree is None or degree < 2 or (degree + 1) ** len(names) > _LARGEST_GRID:
        return False
    grid = product(map(fmpq, range(degree + 1)), repeat=len(names))
    values = (rational_value(term, dict(zip(names, point, strict=True))) for point in grid)
    return all(value is not None and value.q == 1 for value in values)


def _product_sign(factors: tuple[Term, ...], sign: SignOf) -> int:
    return reduce(times, map(sign, factors), POSITIVE)


def _sum_log_sign(term: Term, sign: SignOf) -> int:
    if any(sign(arg) & NEGATIVE for arg in term.args):
        return ANY
    positive = [arg for arg in term.args if sign(arg) == POSITIVE]
    if all(log_sign(arg, sign) & NEGATIVE for arg in positive):
        return ANY
    return POSITIVE if len(positive) > 1 else NONNEGATIVE


def _product_log_sign(term: Term, sign: SignOf) -> int:
    return plus(sign(ln(arg)) if sign(arg) == POSITIVE else ANY for arg in term.args)


def _power_domain(base: Term, exponent: Term, signs: Signs) -> None:
    if is_whole(exponent):
        if exponent.value < 0:
            signs.need(base, NONZERO)
    elif base.op in ("mul", "pow") and not is_negation(base):
        # The normal form writes (x*y)^e as x^e * y^e, and (x^a)^e as x^(a*e).
        for factor in base.args if base.op == "mul" else base.args[:1]:
            _power_domain(factor, exponent, signs)
    elif signs.sign(base) != POSITIVE:
        signs.need(base, NONNEGATIVE if _suits_zero(base, exponent, signs) else POSITIVE)


def _suits_zero(base: Term, exponent: Term, signs: Signs) -> bool:
    """0^p is 0 for p > 0, and 0^0 is 1 for an integer exponent."""
    if signs.sign(exponent) & ~(NONNEGATIVE if is_integer(exponent) else POSITIVE):
        return False
    if base.varies or not is_scalar(exponent):
        return True
    # The normal form of the constant a^(1 - p) divides by a^(p - 1).
    scalar = signs.forms.scalar(exponent)
    return exponent.plain and (scalar.coefficient if type(scalar) is Ratio else scalar) > 0


def _power_sign(term: Term, sign: SignOf) -> int:
    base, exponent = term.args
    if exponent is ZERO:
        return POSITIVE
    if is_whole(exponent):
        return sign(base) if exponent.value.p % 2 else times(sign(base), sign(base)) & NONNEGATIVE
    if sign(base) & NEGATIVE:  # as in (-1)^n
        return ANY
    return sign(base) if sign(base) == POSITIVE or sign(exponent) == POSITIVE else NONNEGATIVE


def _power_log_sign(term: Term, sign: SignOf) -> int:
    base, exponent = term.args
    return times(sign(ln(base)), sign(exponent)) if sign(base) == POSITIVE else ANY


def _power_slope(term: Term, position: int, sign: SignOf) -> int:
    base, exponent = term.args
    if sign(base) == POSITIVE:
        return sign(ln(base) if position else exponent)
    return NONNEGATIVE if not position and not sign(base) & NEGATIVE and sign(exponent) == POSITIVE else ANY


def _power_derivative(term: Term, position: int) -> Term:
    base, exponent = term.args
    return term * ln(base) if position else exponent * base ** (exponent - ONE)


def _power_enclosure(base: arb, exponent: arb) -> arb:
    if base.is_zero():
        return base if exponent > 0 else arb(1) if exponent.is_zero() else arb.nan()
    if base.contains(0) and exponent.is_integer() and 0 <= exponent <= _HIGHEST_MULTIPLIED:
        return prod([base] * int(exponent.unique_fmpz() or 0), start=arb(1))  # Arb would take a logarithm
    return base**exponent


def _rational_power(base: fmpq, exponent: fmpq) -> fmpq | None:
    if not base:
        return base if exponent > 0 else None if exponent else UNIT
    return fmpq(raised(base, int(exponent.p))) if exponent.q == 1 else base if base == 1 else None


declare(
    Operator(
        "add",
        (1, maxsize),
        everywhere,
        sign=lambda term, sign: plus(map(sign, term.args)),
        log_sign=_sum_log_sign,
        is_integer=_has_integer_values,
        slope=rising,
        derivative=lambda *_: ONE,
        enclosure=lambda *args: reduce(arb.__add__, args),
        rational=lambda *args: sum(args, NOUGHT),
        is_continuous=True,
        build=add,
        sympy="Add",
    ),
    Operator(
        "mul",
        (1, maxsize),
        everywhere,
        sign=lambda term, sign: _product_sign(term.args, sign),
        log_sign=_product_log_sign,
        is_integer=_has_integer_values,
        slope=lambda term, at, sign: _product_sign(term.args[:at] + term.args[at + 1 :], sign),
        derivative=lambda term, at: mul(*term.args[:at], *term.args[at + 1 :]),
        enclosure=lambda *args: reduce(arb.__mul__, args),
        rational=lambda *args: prod(args, start=UNIT),
        is_continuous=True,
        build=mul,
        sympy="Mul",
    ),
    Operator(
        "pow",
        (2, 2),
        lambda term, signs: _power_domain(term.args[0], term.args[1], signs),
        sign=_power_sign,
        log_sign=_power_log_sign,
        is_integer=lambda term: of_integers(term) and not shape_sign(term.args[1]) & NEGATIVE,
        slope=_power_slope,
        derivative=_power_derivative,
        enclosure=_power_enclosure,
        rational=_rational_power,
        is_continuous=True,
        build=power,
        sympy="Pow",
    ),
)


@rule("comparing two terms")
def split(context: Context, left: Term, right: Term) -> Clause:
    return at_most(left, right), Claim(right, "<", left)


@rule("whether a term vanishes")
def nonzero(context: Context, term: Term) -> Clause:
    return Claim(ZERO, "!=", term), Claim(ZERO, "=", term)


@rule("the gap between integers")
def gap(context: Context, left: Term, right: Term) -> Clause:
    require(is_integer(left) and is_integer(right), "only integers leave a gap")
    return at_most(left, right), at_most(right + ONE, left)


@rule("its sign")
def evident(context: Context, term: Term, op: str) -> Clause:
    context.need_sign(term, {"<": POSITIVE, "<=": NONNEGATIVE}[op])
    return (Claim(ZERO, op, term),)


@rule("equal values give equal terms")
def congruent(context: Context, term: Term, name: Term, value: Term, side: str) -> Clause:
    require(name in subterms(term) and name.op != "function", "not a part of the term")
    return (
        Claim(name, "<", value),
        Claim(value, "<", name),
        bounded(term, side, replaced(term, {name: value})),
    )


RELATIONS = {">": POSITIVE, ">=": NONNEGATIVE, "=": NIL, "!=": NONZERO, "<=": NONPOSITIVE, "<": NEGATIVE}


def quotient_sign(whole: int, factor: int) -> int:
    """The signs that x can have if a number with the sign `factor`, times x, has the sign `whole`."""
    return sum(sign for sign in EXACT if times(factor, sign) & whole)


@rule("multiplying out")
def multiplied_out(context: Context, term: Term, relation: str, factor: Term, whole: Term) -> Clause:
    """Compares `term` with 0, where factor * term = whole is an identity and the two signs are evident."""
    signs = [context.signs.sign(part) for part in (whole, factor)]
    for part, sign in zip((whole, factor), signs, strict=True):
        if sign != ANY:
            context.need_sign(part, sign)
    require(not quotient_sign(*signs) & ~RELATIONS[relation], "the sign does not follow")
    excess = factor * term - whole
    require(Polynomials(context.signs, [excess]).is_zero(excess), "not an identity")
    return (
        Claim(term, relation, ZERO) if "<" in relation else Claim(ZERO, relation.replace(">", "<"), term),
    )


@rule("a term of a sum")
def summand_below(context: Context, whole: Term, position: int) -> Clause:
    require(whole.op == "add", "not a sum")
    for other, part in enumerate(whole.args):
        if other != position:
            context.need_sign(part, NONNEGATIVE)
    return (at_most(whole.args[position], whole),)


@rule("the largest term of a sum")
def largest_summand(context: Context, whole: Term, *positions: int) -> Clause:
    """A sum of n terms is at most n times one of them. Terms that are not positive need not count."""
    require(whole.op == "add" and positions, "not a sum")
    for other, part in enumerate(whole.args):
        if other not in positions:
            context.need_sign(part, NONPOSITIVE)
    require(len(set(positions)) == len(positions), "a term is counted twice")
    return tuple(at_most(whole, number(len(positions)) * whole.args[position]) for position in positions)


@rule("the power of a root")
def root(context: Context, base: Term, order: int) -> Clause:
    context.need_sign(base, NONNEGATIVE)
    require(order > 1, "not a root")
    # A sum of one term keeps the normal form from undoing the root.
    return (Claim(make("add", (base ** (ONE / number(order)),)) ** number(order), "=", base),)


@rule("weighted AM-GM")
def weighted_mean(context: Context, *weights_then_terms: Term) -> Clause:
    count = len(weights_then_terms) // 2
    pairs = list(zip(weights_then_terms[:count], weights_then_terms[count:], strict=True))
    for weight, term in pairs:
        context.need_sign(weight, NONNEGATIVE)
        context.need_sign(term, NONNEGATIVE if context.signs.sign(weight) == POSITIVE else POSITIVE)
    excess = total([-UNIT, *[context.forms.scalar(weight) for weight, _ in pairs]])
    require(context.region.sign(excess) == NIL, "the weights must add up to 1")
    return (at_most(mul(*[term**weight for weight, term in pairs]), add(*[w * term for w, term in pairs])),)
