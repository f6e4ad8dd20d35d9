"""Formulas for the values of a variable at which two terms may be equal. They only propose."""

from __future__ import annotations

from functools import reduce
from itertools import product

from flint import fmpq

from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, collected, exp, is_whole, ln, mul, number

Powers = dict[fmpq, Term]  # a sum of powers of one variable: each exponent with its coefficient
_MAX_POWER = 2  # of a sum that is multiplied out: a higher one would leave no quadratic


def roots(name: Term, left: Term, right: Term) -> list[Term]:
    """Some may be undefined, and others may be missing."""
    if name in right.free:
        return _of_powers(name, left - right) if name in left.free else roots(name, right, left)
    if left is name:
        return [collected(right)]
    own = [arg for arg in left.args if name in arg.free]
    others = [arg for arg in left.args if name not in arg.free]
    if left.op in ("min", "max", "ceil", "floor") or (left.op == "mul" and right is ZERO):
        return [root for arg in own for root in roots(name, arg, right)]
    if len(own) != 1:
        return _of_powers(name, left - right)
    return [root for value in _undone(left, own[0], others, right) for root in roots(name, own[0], value)]


def _undone(term: Term, part: Term, others: list[Term], value: Term) -> list[Term]:
    """The values of the part with which the term has this value."""
    match term.op:
        case "add":
            return [collected(value - add(*others))]
        case "mul":
            return [value / mul(*others)]
        case "abs":
            return [value, -value]
        case "exp":
            return [ZERO if value is ONE else ln(value)]
        case "ln" | "log":
            return [ONE if value is ZERO else exp(value)]
        case "pow" if part is term.args[0]:
            exponent = others[0]
            root = value if value in (ZERO, ONE) else value ** (ONE / exponent)
            return [root, -root] if is_whole(exponent) and exponent.value.p % 2 == 0 else [root]
        case "pow":
            return [ln(value) / ln(others[0])]
    return []


def _of_powers(name: Term, gap: Term) -> list[Term]:
    """Where it is linear or quadratic in a power of the variable."""
    powers = {e: c for e, c in sorted((_powers(name, gap) or {}).items()) if collected(c) is not ZERO}
    exponents, amounts = list(powers), list(map(collected, powers.values()))
    if len(powers) == 2:
        values = [-amounts[0] / amounts[1]]
    elif len(powers) == 3 and 2 * exponents[1] == exponents[0] + exponents[2]:
        c, b, a = amounts
        spread = (b * b - number(4) * a * c) ** HALF
        values = [(side * spread - b) / (TWO * a) for side in (ONE, -ONE)]
    else:
        return []
    return [
        root for value in values for root in roots(name, name ** number(exponents[1] - exponents[0]), value)
    ]


def _powers(name: Term, term: Term) -> Powers | None:
    if term is name or name not in term.free:
        return {fmpq(1): ONE} if term is name else {fmpq(0): term}
    parts = [own for arg in term.args if (own := _powers(name, arg))]
    if len(parts) < len(term.args) or not parts:
        return None
    if term.op == "add":
        return _summed([pair for part in parts for pair in part.items()])
    if term.op == "mul":
        return reduce(_times, parts)
    exponent = term.args[-1]
    if term.op != "pow" or exponent.op != "number":
        return None
    if len(parts[0]) == 1:
        return {e * exponent.value: c if c is ONE else c**exponent for e, c in parts[0].items()}
    return _times(parts[0], parts[0]) if exponent.value == _MAX_POWER else None


def _times(one: Powers, other: Powers) -> Powers:
    return _summed([(e + f, c * d) for (e, c), (f, d) in product(one.items(), other.items())])


def _summed(pairs: list[tuple[fmpq, Term]]) -> Powers:
    total: Powers = {}
    for exponent, amount in pairs:
        total[exponent] = total.get(exponent, ZERO) + amount
    return total
