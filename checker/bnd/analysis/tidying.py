"""Takes out of a formula what a person would not write. Where it is defined, its value stays."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from bnd.analysis.length import factors, is_negative
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import SignOf
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    exp,
    is_whole,
    linear,
    member,
    mul,
    number,
    rebuilt,
    substitute,
)


def summands(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)


def with_parts(term: Term, change: Callable[[Term], Term]) -> Term:
    """With each argument or subscript changed. An index that a proof has picked stays whole."""
    if term.function:
        return member(term.function, *map(change, term.indices))
    return rebuilt(term.op, tuple(map(change, term.args))) if term.args and term.op != "index" else term


def without_neutrals(term: Term) -> Term:
    """No `x^0`, `1^x`, `0*x`, `0/x`, `exp(0)` or `ln(1)`."""
    return _without_a_neutral(with_parts(term, without_neutrals))


def _without_a_neutral(term: Term) -> Term:
    match term.op, term.args:
        case "mul", args if ZERO in args:
            return ZERO
        case "pow", (base, exponent) if exponent is ZERO or base is ONE:
            return ONE
        case "pow", (base, exponent) if base is ZERO and shape_sign(exponent) == POSITIVE:
            return ZERO
        case "exp", (exponent,) if exponent is ZERO:
            return ONE
        case "ln" | "log", (argument,) if argument is ONE:
            return ZERO if term.op == "ln" else ONE
    return term


def compacted(term: Term, sign: SignOf = shape_sign) -> Term:
    """Also with like terms and like factors gathered, and `exp` and `ln` undoing each other."""
    term = _without_a_neutral(with_parts(term, lambda part: compacted(part, sign)))
    match term.op, term.args:
        case "add", _:
            return _gathered(term)
        case "mul", _:
            return _turned(_multiplied(term), sign)
        case "pow", (base, exponent) if base.op == "exp":
            return compacted(exp(base.args[0] * exponent), sign)
        case "pow", (base, exponent) if base.op == "pow" and (
            is_whole(exponent) or sign(base.args[0]) == POSITIVE
        ):
            return _without_a_neutral(base.args[0] ** compacted(base.args[1] * exponent, sign))
        case "exp", (exponent,) if logs := [part for part in factors(exponent) if part.op == "ln"]:
            rest = list(factors(exponent))
            rest.remove(logs[0])
            return logs[0].args[0] ** mul(*rest)
        case "ln", (argument,) if argument.op == "exp":
            return argument.args[0]
        case "sum", (index, low, high, body) if high - low in (ZERO, -ONE):
            return compacted(substitute(body, {index: low}), sign) if high is low else ZERO
        case "abs", (argument,) if not sign(argument) & NEGATIVE:
            return argument
    return term


def _signed_parts(term: Term, times: fmpq) -> list[tuple[fmpq, Term]]:
    """Its summands with their numbers. A number is multiplied into a bracket."""
    if term.op == "add":
        return [part for arg in term.args for part in _signed_parts(arg, times)]
    first, *rest = factors(term)
    if first.op != "number":
        return [(times, term)]
    return _signed_parts(mul(*rest), times * first.value) if rest else [(times * first.value, ONE)]


def _gathered(term: Term) -> Term:
    """Brackets are opened only if something then cancels or adds up."""
    parts = _signed_parts(term, fmpq(1))
    totals: dict[frozenset[tuple[Term, fmpq]], tuple[fmpq, Term]] = {}
    for amount, part in parts:
        before, spelled = totals.get(key := frozenset(linear(part).items()), (fmpq(0), part))
        totals[key] = before + amount, spelled
    if len(totals) == len(parts):
        return term
    return add(*[number(amount) * part for amount, part in totals.values() if amount])


def _multiplied(term: Term) -> Term:
    powers: dict[Term, list[Term]] = {}
    for factor in term.args:
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        is_number = base.op == "number" or exponent.op == "degree"
        powers.setdefault(factor if is_number else base, []).append(ONE if is_number else exponent)
    if len(powers) == len(term.args) or any(b.args[1:] and b.args[1].op == "degree" for b in powers):
        return term
    return mul(*[_without_a_neutral(base ** compacted(add(*own))) for base, own in powers.items()])


def _subtracts_a_number(term: Term) -> bool:
    return [part.op for part in summands(term) if is_negative(part)] == ["number"]


def _turned(term: Term, sign: SignOf) -> Term:
    """`-a/(x - 2)` is `a/(2 - x)`, where that may be positive."""
    for factor in term.args if is_negative(term) else ():
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        is_below = sign(base) == NEGATIVE or (
            sign(base) & NEGATIVE and exponent is -ONE and _subtracts_a_number(base)
        )
        if base.op == "add" and exponent in (ONE, -ONE) and is_below:
            turned = add(*[-part for part in base.args]) ** exponent
            place = term.args.index(factor)
            return -mul(*term.args[:place], turned, *term.args[place + 1 :])
    return term


def balanced(claim: Claim) -> Claim:
    """`0 <= b - a` as `a <= b`."""
    if claim.op == "<~" or ZERO not in (claim.left, claim.right):
        return claim
    parts = summands(claim.right if claim.left is ZERO else claim.left)
    taken, kept = [-p for p in parts if is_negative(p)], [p for p in parts if not is_negative(p)]
    ends = (add(*taken), add(*kept)) if claim.left is ZERO else (add(*kept), add(*taken))
    return Claim(ends[0], claim.op, ends[1])
