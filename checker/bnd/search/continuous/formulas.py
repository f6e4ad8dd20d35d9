"""Terms as sums of powers of some of their variables, and antiderivatives of those. It all only proposes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import product
from typing import NamedTuple

from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.symbols import OPERATORS, SignOf
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    exp,
    is_whole,
    ln,
    mul,
    number,
    rebuilt,
    substitute,
    subterms,
)
from bnd.kernel.values import rational_value

Powers = tuple[tuple[Term, Term], ...]  # bases with their exponents; only that of `EULER` may move
Expansion = dict[Powers, Term]  # with their coefficients
EULER = exp(ONE)
_MULTIPLIED_OUT = (number(2), number(3))  # higher powers of a sum stay whole


@lru_cache(4096)
def tidy(term: Term) -> Term:
    """A rational function of its other parts is factored."""
    if not term.args:
        return term
    if not term.free and (value := rational_value(term, {})) is not None:
        return number(value)
    if all(not p.args or p.op in ("add", "mul") or _is_whole_power(p) for p in subterms(term)):
        with suppress(Rejected, ZeroDivisionError):
            return Algebra(lambda *_: False).normal(term).term
    parts = tuple(map(tidy, term.args)) if term.op in ("add", "mul", "pow", "exp", "ln") else term.args
    if term.op == "pow":
        return raised(*parts)
    if term.op == "ln" and parts[0].op == "exp":
        return parts[0].args[0]
    if term.op == "mul" and ZERO in parts:
        return ZERO
    return {exp(ZERO): ONE, ln(ONE): ZERO}.get(whole := rebuilt(term.op, parts), collected(whole))


def _is_whole_power(term: Term) -> bool:
    return term.op == "pow" and is_whole(term.args[1])


def raised(base: Term, exponent: Term) -> Term:
    if base is ONE or exponent is ZERO:
        return ONE
    if base is ZERO and not (exponent.op == "number" and exponent.value < 0):
        return ZERO
    if base.op == "pow" and not (shape_sign(base.args[0]) & NEGATIVE and is_whole(base.args[1])):
        return raised(base.args[0], tidy(base.args[1] * exponent))
    return exp(exponent) if base is EULER else base**exponent


def monomial(powers: Powers, coefficient: Term = ONE) -> Term:
    return mul(coefficient, *[raised(base, exponent) for base, exponent in powers])


def joined(expansion: Expansion) -> Term:
    return add(*[monomial(powers, expansion[powers]) for powers in sorted(expansion, key=repr)])


def _gathered(parts: Iterable[tuple[Iterable[tuple[Term, Term]], Term]]) -> Expansion:
    found: Expansion = {}
    for factors, coefficient in parts:
        exponents: dict[Term, Term] = {}
        for base, exponent in factors:
            exponents[base] = tidy(exponents.get(base, ZERO) + exponent)
        powers = tuple(sorted([pair for pair in exponents.items() if pair[1] is not ZERO], key=repr))
        found[powers] = found.get(powers, ZERO) + coefficient
    return {powers: own for powers, coefficient in found.items() if (own := tidy(coefficient)) is not ZERO}


def _times(one: Expansion, other: Expansion) -> Expansion:
    return _gathered((p + q, c * d) for (p, c), (q, d) in product(one.items(), other.items()))


def expanded(term: Term, names: Collection[Term]) -> Expansion:
    if term.free.isdisjoint(names):
        return _gathered([((), term)])
    if not term.args or OPERATORS[term.op].binds:
        return {((term, ONE),): ONE}
    parts = [expanded(arg, names) for arg in term.args]
    if term.op == "add":
        return _gathered(item for part in parts for item in part.items())
    if term.op == "mul":
        return reduce(_times, parts)
    if term.op == "exp":
        return reduce(_times, [_exponential(*item) for item in parts[0].items()], {(): ONE})
    if term.op == "pow" and term.args[1].free.isdisjoint(names):
        return _power(parts[0], tidy(term.args[1]))
    return {((rebuilt(term.op, tuple(map(joined, parts))), ONE),): ONE}


def _exponential(powers: Powers, coefficient: Term) -> Expansion:
    if not powers:
        return {(): exp(coefficient)}
    if len(powers) == 1 and powers[0][0].op == "ln" and powers[0][1] is ONE:
        return {((powers[0][0].args[0], coefficient),): ONE}
    return {((EULER, monomial(powers, coefficient)),): ONE}


def _power(base: Expansion, exponent: Term) -> Expansion:
    if len(base) == 1:
        [(powers, coefficient)] = base.items()
        is_signed = any(not own.args and own.sign & NEGATIVE and own.has_unknown for own, _ in powers)
        is_negated = (coefficient.args[0] if coefficient.op == "mul" else coefficient).name.startswith("-")
        if is_whole(exponent) or not (is_signed or is_negated):
            return _gathered([([(own, e * exponent) for own, e in powers], raised(coefficient, exponent))])
    elif exponent in _MULTIPLIED_OUT:
        return reduce(_times, [base] * int(exponent.value.p))
    return {((joined(base), exponent),): ONE} if base else {}


def simplified(term: Term, *names: Term) -> Term:
    """In these variables, and in its unknowns."""
    return joined(expanded(term, {*names, *[name for name in term.free if name.op == "quantity"]}))


def degree_in(powers: Powers, name: Term) -> Term | None:
    """None where the variable stands within a base, or in an exponent."""
    if any(name in base.free | exponent.free for base, exponent in powers if base is not name):
        return None
    return dict(powers).get(name, ZERO)


def without(powers: Powers, name: Term) -> Powers:
    return tuple(pair for pair in powers if pair[0] is not name)


class SolvedPower(NamedTuple):
    degree: Term
    value: Term  # of that power of the variable
    is_upper: bool


def solved(term: Term, name: Term, names: Collection[Term], sign: SignOf) -> SolvedPower | None:
    """What it says of the variable that the term is not negative, if one summand has it."""
    parts = expanded(term, names)
    own = [powers for powers in parts if name in monomial(powers).free]
    if len(own) != 1 or (degree := degree_in(own[0], name)) is None:
        return None
    factor = monomial(without(own[0], name), parts.pop(own[0]))
    if sign(factor) not in (POSITIVE, NEGATIVE) or sign(degree) != POSITIVE:
        return None
    return SolvedPower(degree, joined(expanded(-joined(parts) / factor, names)), sign(factor) == NEGATIVE)


def antiderivative(term: Term, time: Term, is_zero: Callable[[Term], bool]) -> Term | None:
    """Of sums of x^q, x^n*exp(k*x) and ln(x)^q/x, where x is the time or is linear in it."""
    bases = [part.args[0] for part in subterms(term) if part.op in ("pow", "ln") and part.args[0].op == "add"]
    lines = [own for base in bases if set(own := expanded(base, {time})) == {(), ((time, ONE),)}]
    shift, slope = (lines[0][()], lines[0][(time, ONE),]) if lines else (ZERO, ONE)
    parts = []
    for powers, coefficient in expanded(substitute(term, {time: (time - shift) / slope}), {time}).items():
        if (part := _of_a_monomial(dict(powers), time, is_zero)) is None:
            return None
        parts.append(coefficient / slope * part)
    return substitute(joined(expanded(add(*parts), {time})), {time: shift + slope * time})


def _of_a_monomial(powers: dict[Term, Term], x: Term, is_zero: Callable[[Term], bool]) -> Term | None:
    degree, logs, growth = powers.pop(x, ZERO), powers.pop(ln(x), ZERO), tidy(powers.pop(EULER, ZERO) / x)
    if powers or x in growth.free:
        return None
    if growth is not ZERO and not is_zero(growth):
        if logs is not ZERO or not is_whole(degree) or degree.value < 0:
            return None
        rest = degree is not ZERO and _of_a_monomial({x: degree - ONE, EULER: growth * x}, x, is_zero)
        return (raised(x, degree) * exp(growth * x) - (degree * rest if rest else ZERO)) / growth
    if is_zero(degree + ONE):
        return ln(ln(x)) if is_zero(logs + ONE) else raised(ln(x), tidy(logs + ONE)) / (logs + ONE)
    return x ** tidy(degree + ONE) / (degree + ONE) if logs is ZERO else None
