"""The axioms that say what a constant such as `ln(rho)`, `sqrt(a)` or `min(a, b)` is."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations

from flint import fmpq

from bnd.analysis.scalars import TermWriter
from bnd.kernel.binders import binds
from bnd.kernel.certificate import Axiom
from bnd.kernel.context import Context
from bnd.kernel.field import Factor, Rejected
from bnd.kernel.forms import Form
from bnd.kernel.polynomials import degree_of, powers_in
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.terms import ONE, Term, is_integer, ln, mul, number
from bnd.kernel.theories.extremes import candidates
from bnd.search.budget import Undecided
from bnd.search.hints import linear_facts
from bnd.search.parameters.samples import value_at

# A number such as ln(2) is enclosed to this many parts. The first makes for proofs that can be read.
_COARSE, _FINE = 10**3, 10**9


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
        yield Axiom("evident", (term, "<=" if sign & NIL else "<"))
    if not sign & POSITIVE:
        yield Axiom("evident", (-term, "<=" if sign & NIL else "<"))


def _nested(context: Context, symbol: Term) -> list[Term]:
    """The opaque symbols that its arguments are made of."""
    forms = context.forms
    if binds(symbol) or not symbol.plain:
        return []
    found = [inner for arg in symbol.args for inner in forms.field.symbols_in(forms.scalar(arg))]
    return [inner for inner in dict.fromkeys(found) if is_opaque(inner) and inner.size < symbol.size]


def enclosed(symbol: Term, parts: int = _FINE) -> Iterator[Axiom]:
    if not symbol.free and not is_integer(symbol):
        try:
            middle = (value_at(symbol, {}) * parts).floor()
        except Undecided:
            return
        yield Axiom("evident", (symbol - number(fmpq(middle - 1, parts)), "<"))
        yield Axiom("evident", (number(fmpq(middle + 2, parts)) - symbol, "<"))


def fine_enclosures(symbols: list[Term]) -> list[Axiom]:
    return [axiom for symbol in symbols for axiom in enclosed(symbol, _FINE)]


def basic_facts(context: Context, symbol: Term) -> Iterator[Axiom]:
    """Unconditional facts that are cheap to keep."""
    yield from enclosed(symbol, _COARSE)
    yield from linear_facts(symbol)
    for inner in _nested(context, symbol):
        yield from basic_facts(context, inner)
    yield from sign_axiom(context, TermWriter(context).defined(symbol))
    if symbol.op == "pow" and symbol.args[1].op == "number":
        yield Axiom("root", (symbol.args[0], int(symbol.args[1].value.q)))
    elif symbol.op in ("pow", "exp") and symbol.free:
        yield from compared_with_one(context, symbol)


def compared_with_one(context: Context, power: Term) -> Iterator[Axiom]:
    """By the sign of its logarithm."""
    for inner in context.forms.field.symbols_in(context.forms.scalar(ln(power))):
        if is_opaque(inner):
            yield from basic_facts(context, inner)
    yield from (Axiom("monotone", (*pair, op)) for pair in permutations((ONE, power)) for op in ("<=", "<"))


def further_facts(context: Context, symbols: list[Term], factors: list[Factor]) -> Iterator[Axiom]:
    """Facts and clauses for when the basic ones do not empty a region."""
    compared, writer = [ONE], TermWriter(context)
    for symbol in symbols:
        if candidates(symbol):
            yield Axiom("extreme_attained", (symbol,))
        elif symbol.op in ("ln", "exp") or (symbol.op == "pow" and symbol.args[1].op != "number"):
            inner = writer.magnitude(symbol.args[0]) if symbol.op == "ln" else symbol
            compared.append(inner)
            if inner.free:
                yield from (Axiom("tangent", (term,)) for term in (inner, ONE / inner))
            if symbol.op == "pow":
                compared.append(symbol.args[0])
    logs = sorted((symbol for symbol in symbols if symbol.op == "ln"), key=lambda log: not log.free)
    # The log of a product is kept as a sum of logs: ln(1 - a/b) as ln(b - a) - ln(b).
    for u, v in combinations([writer.magnitude(log.args[0]) for log in logs[:3]], 2):
        if u.free:
            yield from (Axiom("tangent", (term,)) for term in (u / v, v / u, u * v))
    compared += [part for log in logs for part in _nested(context, log) if part.op == "exp"]
    pairs = [pair for pair in permutations(dict.fromkeys(compared[:7]), 2) if pair[0].free | pair[1].free]
    for factor in factors:
        pairs += _products_compared(context, factor) or _power_compared(factor)
    yield from (Axiom("monotone", (*pair, op)) for pair in pairs for op in ("<=", "<") if mul(*pair).plain)


def _power_compared(factor: Factor) -> list[tuple[Term, Term]]:
    """2^d - 4 has the sign of a comparison between the logs of its terms."""
    amounts = {degree_of(monomial): amount for monomial, amount in factor.poly.items()}
    [power, *others] = [factor.field.symbols[position] for position in factor.symbols]
    if others or power.op not in ("pow", "exp") or amounts.keys() != {0, 1} or amounts[0] * amounts[1] > 0:
        return []
    level = number(fmpq(-amounts[0]) / amounts[1])
    return [(power, level), (level, power)]


def _products_compared(context: Context, factor: Factor) -> list[tuple[Term, Term]]:
    """A sum of logs has the sign of a comparison between two products."""
    symbols = factor.field.symbols
    sides: tuple[Form, Form] = ({}, {})
    for monomial, amount in factor.poly.items():
        symbol = symbols[powers_in(monomial)[0][0]] if degree_of(monomial) == 1 else None
        if not symbol or symbol.op != "ln" or abs(amount) > 8:
            return []
        sides[amount > 0][symbol] = fmpq(abs(amount))
    left, right = map(TermWriter(context).monomial, sides)
    return [(left, right), (right, left)] if len(factor.poly) > 1 else []
