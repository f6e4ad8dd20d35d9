"""The axioms that say what a constant such as `ln(rho)`, `sqrt(a)` or `min(a, b)` is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from flint import fmpq

from bnd.kernel.certificate import Axiom
from bnd.kernel.context import Context
from bnd.kernel.field import Factor, Rejected
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.rules import candidates
from bnd.kernel.terms import ONE, Term, ln, mul, number
from bnd.search.budget import Undecided
from bnd.search.parameters.samples import value_at

_WIDTH = 10**9  # a number such as ln(2) is enclosed to this many parts


def is_opaque(symbol: Term) -> bool:
    return bool(symbol.args)


def sign_axiom(context: Context, term: Term) -> Iterator[Axiom]:
    """States the term's sign, if that is evident."""
    try:
        context.signs.check(term)
    except Rejected:
        return
    sign = context.signs.sign(term)
    if not sign & NEGATIVE:
        yield Axiom("evident", (term, int(not sign & NIL)))
    if not sign & POSITIVE:
        yield Axiom("evident", (-term, int(not sign & NIL)))


def _positive_argument(context: Context, log: Term) -> Term:
    """The atom ln(x) means ln|x|."""
    inner = log.args[0]
    return -inner if context.signs.sign(inner) == NEGATIVE else inner


def basic_facts(context: Context, symbol: Term) -> Iterator[Axiom]:
    """Unconditional facts that are cheap to keep."""
    if not symbol.free and symbol.op != "ceil":
        try:
            middle = (value_at(symbol, {}) * _WIDTH).floor()
        except Undecided:
            return
        yield Axiom("evident", (symbol - number(fmpq(middle - 1, _WIDTH)), 1))
        yield Axiom("evident", (number(fmpq(middle + 2, _WIDTH)) - symbol, 1))
    if symbol.op in ("min", "max", "log"):
        yield from (Axiom("extreme_bounds", (symbol, i)) for i in range(len(candidates(symbol))))
    elif symbol.op == "ceil":
        yield from (Axiom("rounding", (symbol, way)) for way in (0, 1))
    yield from sign_axiom(context, ln(_positive_argument(context, symbol)) if symbol.op == "ln" else symbol)
    if symbol.op == "pow" and symbol.args[1].op == "number":
        yield Axiom("root", (symbol.args[0], int(symbol.args[1].value.q)))
    elif symbol.op in ("pow", "exp") and symbol.free:
        yield from compared_with_one(context, symbol)


def compared_with_one(context: Context, power: Term) -> Iterator[Axiom]:
    """By the sign of its logarithm."""
    for inner in context.forms.field.symbols_in(context.forms.scalar(ln(power))):
        if is_opaque(inner):
            yield from basic_facts(context, inner)
    yield from (
        Axiom("monotone", (*pair, strict)) for pair in permutations((ONE, power)) for strict in (0, 1)
    )


def further_facts(context: Context, symbols: list[Term], factors: list[Factor]) -> Iterator[Axiom]:
    """Facts and clauses for when the basic ones do not empty a region."""
    compared = [ONE]
    for symbol in symbols:
        if symbol.op in ("min", "max", "log"):
            yield Axiom("extreme_attained", (symbol,))
        elif symbol.op in ("ln", "exp") or (symbol.op == "pow" and symbol.args[1].op != "number"):
            inner = _positive_argument(context, symbol) if symbol.op == "ln" else symbol
            compared.append(inner)
            if inner.free:
                yield from (Axiom("tangent", (term,)) for term in (inner, ONE / inner))
            if symbol.op == "pow":
                compared.append(symbol.args[0])
    pairs = [pair for pair in permutations(dict.fromkeys(compared[:7]), 2) if pair[0].free | pair[1].free]
    for factor in factors:
        pairs += _products_compared(context, factor)
    yield from (Axiom("monotone", (*pair, strict)) for pair in pairs for strict in (0, 1) if mul(*pair).plain)


def _products_compared(context: Context, factor: Factor) -> list[tuple[Term, Term]]:
    """A sum of logs has the sign of a comparison between two products."""
    symbols = factor.field.symbols
    sides: tuple[list[Term], list[Term]] = ([], [])
    for monomial, amount in factor.poly.items():
        if sum(monomial) != 1 or symbols[monomial.index(1)].op != "ln" or abs(amount) > 8:
            return []
        sides[amount > 0].append(
            _positive_argument(context, symbols[monomial.index(1)]) ** number(abs(amount))
        )
    left, right = mul(*sides[0]), mul(*sides[1])
    return [(left, right), (right, left)] if len(factor.poly) > 1 else []
