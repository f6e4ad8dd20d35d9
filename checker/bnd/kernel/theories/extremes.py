"""Terms that are the least or the largest of some candidates."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from sys import maxsize
from typing import TYPE_CHECKING

from flint import arb

from bnd.kernel.region import ANY, NIL, NONZERO, POSITIVE, flipped
from bnd.kernel.rules import LOWER, UPPER, Clause, bounded, require, rule
from bnd.kernel.symbols import OPERATORS, Operator, SignOf, declare
from bnd.kernel.terms import Term, ln, mul, rebuilt
from bnd.kernel.theories.arithmetic import everywhere, of_integers, rising

if TYPE_CHECKING:
    from bnd.kernel.context import Context


def _greatest(signs: Iterable[int]) -> int:
    """The sign of the largest of some numbers with these signs. A higher bit is a larger number."""
    union = floor = 0
    for sign in signs:
        union, floor = union | sign, max(floor, sign & -sign)
    return union & -floor


def _least(signs: Iterable[int]) -> int:
    return flipped(_greatest(map(flipped, signs)))


def _log_signs(term: Term, sign: SignOf) -> list[int]:
    return [sign(ln(arg)) if sign(arg) == POSITIVE else ANY for arg in term.args]


declare(
    Operator(
        "min",
        (1, maxsize),
        everywhere,
        sign=lambda term, sign: _least(map(sign, term.args)),
        log_sign=lambda term, sign: _least(_log_signs(term, sign)),
        is_integer=of_integers,
        slope=rising,
        enclosure=lambda *args: reduce(arb.min, args),
        rational=lambda *args: min(args),
        candidates=lambda term: term.args,
        is_least=True,
        is_continuous=True,
        word="min",
        sympy="Min",
    ),
    Operator(
        "max",
        (1, maxsize),
        everywhere,
        sign=lambda term, sign: _greatest(map(sign, term.args)),
        log_sign=lambda term, sign: _greatest(_log_signs(term, sign)),
        is_integer=of_integers,
        slope=rising,
        enclosure=lambda *args: reduce(arb.max, args),
        rational=lambda *args: max(args),
        candidates=lambda term: term.args,
        is_continuous=True,
        word="max",
        sympy="Max",
    ),
    Operator(
        "abs",
        (1, 1),
        everywhere,
        sign=lambda term, sign: sign(term.args[0]) & NIL | POSITIVE * bool(sign(term.args[0]) & NONZERO),
        is_integer=of_integers,
        slope=lambda term, _, sign: sign(term.args[0]),
        enclosure=abs,
        rational=abs,
        candidates=lambda term: (term.args[0], -term.args[0]),
        is_continuous=True,
        word="abs",
        brackets=(r"\lvert", r"\rvert"),
        sympy="Abs",
    ),
)


def candidates(term: Term) -> Sequence[Term]:
    """None unless it is the least or the largest of them."""
    of_term = OPERATORS[term.op].candidates if term.args else None
    return of_term(term) if of_term else ()


@rule("an argument of a minimum or a maximum")
def extreme_bounds(context: Context, extreme: Term, position: int) -> Clause:
    part = candidates(extreme)[position]
    return (bounded(extreme, UPPER if OPERATORS[extreme.op].is_least else LOWER, part),)


@rule("where a minimum or a maximum is attained")
def extreme_attained(context: Context, extreme: Term) -> Clause:
    require(candidates(extreme), "not a minimum or a maximum")
    side = LOWER if OPERATORS[extreme.op].is_least else UPPER
    return tuple(bounded(extreme, side, part) for part in candidates(extreme))


@rule("|xy| = |x||y|")
def size_of_a_product(context: Context, size: Term, side: str) -> Clause:
    require(size.op == "abs" and size.args[0].op == "mul", "not the size of a product")
    return (bounded(size, side, mul(*[rebuilt("abs", (factor,)) for factor in size.args[0].args])),)
