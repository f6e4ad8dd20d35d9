"""Random terms, and their values at a point by the definitions alone. Rational values stay exact."""

import math
from fractions import Fraction

from kernel_kit import L, N, a, b, c, claim, h, i, j, k, n, q, u, x, y
from mpmath import MPContext

from bnd.kernel.field import Ratio
from bnd.kernel.polynomials import power_in
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ceil, rebuilt, summation

mp = MPContext()
mp.dps = 60
NOISE = mp.mpf(10) ** -35
# One parameter of each sign, one that may vanish, and one of which nothing is known.
ASSUMED = (claim(0, "<", a), claim(b, "<", 0), claim(0, "<=", k))
LEAVES = (a, b, c, k, h, N, L, x, q, y, u, *map(n, (0, 1, 2, 3, -1, "1/2", "-3/2")))
EXPONENTS = (*map(n, (2, 3, -1, -2, 0, "1/2", "1/2", "1/3", "-1/2", "3/2")), a, b, k, h, L, k * L, a + b)
UNARY = [name for name, operator in OPERATORS.items() if operator.arity == (1, 1) and name != "pi"]


class Undefined(Exception):
    pass


class Unclear(Exception):
    """Too large to evaluate, or too near a jump to tell the side."""


def real(value):
    return mp.mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def alike(values):
    return values if all(isinstance(v, Fraction) for v in values) else [real(v) for v in values]


def _settled(number):
    if not isinstance(number, Fraction) and abs(number) < NOISE:
        raise Unclear
    return number


def _ceiling(number):
    if isinstance(number, Fraction):
        return math.ceil(number)
    _settled(number - mp.nint(number))
    return int(mp.ceil(number))


def _power(base, exponent):
    if abs(exponent) > 40:
        raise Unclear
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if (_settled(base) == 0 and _settled(exponent) < 0) or (base < 0 and not whole):
        raise Undefined
    return base ** int(exponent) if whole else base if base in (0, 1) else real(base) ** real(exponent)


def _gamma(number):
    if _settled(number) <= 0:
        raise Undefined
    if number > 200:
        raise Unclear
    is_whole = isinstance(number, Fraction) and number.denominator == 1
    return Fraction(math.factorial(int(number) - 1)) if is_whole else mp.gamma(real(number))


def _binom(top, bottom):
    if _settled(top) < 0 or _settled(bottom) < 0:
        raise Undefined
    if all(isinstance(own, Fraction) for own in (top, bottom)) and bottom.denominator == 1 and bottom < 200:
        return math.prod((top - step for step in range(int(bottom))), start=Fraction(1)) / _gamma(bottom + 1)
    return mp.binomial(real(top), real(bottom))


SPECIAL = {"Gamma": _gamma, "factorial": lambda own: _gamma(own + 1), "binom": _binom, "pi": lambda _: +mp.pi}


def indices(whole, point):
    low, high = (value(end, point) for end in whole.args[1:3])
    if abs(low) > 200 or abs(high) > 200:
        raise Unclear
    found = [Fraction(index) for index in range(_ceiling(low), 1 - _ceiling(-high))]
    return found


def value(term, point, loosely=False):
    """`loosely` reads ln(x) as ln|x|, as the atoms of a normal form do."""
    if term in point:
        return point[term]
    if term.op == "number":
        return Fraction(term.name)
    if term.op == "sum":
        places = [point | {term.args[0]: index} for index in indices(term, point)]
        return sum(alike([Fraction(0), *[value(term.args[3], place, loosely) for place in places]]))
    if term.op == "prod":
        places = [point | {term.args[0]: index} for index in indices(term, point)]
        return math.prod(alike([Fraction(1), *[value(term.args[3], place, loosely) for place in places]]))
    if term.op in ("greatest", "least"):
        found = [
            value(term.args[3], point | {term.args[0]: index}, loosely) for index in indices(term, point)
        ]
        return (max if term.op == "greatest" else min)(alike(found))
    args = [value(arg, point, loosely) for arg in term.args]
    if any(abs(arg) > 10**12 for arg in args) or (term.op == "exp" and abs(args[0]) > 60):
        raise Unclear
    if term.op in ("ln", "log"):
        inner = _settled(abs(args[0]) if loosely else args[0])
        if loosely and inner == 0:  # as in the log of 0^0, where any value has to do
            return Fraction(7)
        if inner <= 0:
            raise Undefined
        log = Fraction(0) if inner == 1 else mp.log(real(inner))
        return Fraction(1) if term.op == "log" and log < 1 else log
    if term.op == "pow":
        return _power(*args)
    if term.op in SPECIAL:
        return SPECIAL[term.op](*args)
    if term.op == "floor":
        return Fraction(-_ceiling(-args[0]))
    if term.op == "abs":
        return abs(args[0])
    if term.op in ("exp", "ceil"):
        return mp.exp(real(args[0])) if term.op == "exp" else Fraction(_ceiling(args[0]))
    return {"add": sum, "mul": math.prod, "min": min, "max": max}[term.op](alike(args))


def signs_of(number):
    """The signs that it may have, given the noise."""
    if not isinstance(number, Fraction) and abs(number) < NOISE:
        return NEGATIVE | NIL | POSITIVE
    return POSITIVE if number > 0 else NEGATIVE if number < 0 else NIL


def holds(stated, point):
    left, right = alike([value(stated.left, point), value(stated.right, point)])
    allowed = {"<": POSITIVE, "<=": POSITIVE | NIL, "=": NIL, "!=": POSITIVE | NEGATIVE}[stated.op]
    return bool(signs_of((right - left) / max(1, abs(left))) & allowed)


def scalar_value(scalar, point):
    if type(scalar) is not Ratio:
        return Fraction(str(scalar))
    parts = [Fraction(str(scalar.coefficient))]
    for factor, times in scalar.powers:
        symbols = {s: value(factor.field.symbols[s], point, True) for s in factor.symbols}
        monomials = [
            math.prod(alike([Fraction(str(amount)), *[v ** power_in(powers, s) for s, v in symbols.items()]]))
            for powers, amount in factor.poly.items()
        ]
        parts.append(_power(sum(alike(monomials)), Fraction(times)))
    return math.prod(alike(parts))


def draw_point(rng):
    def size():
        return Fraction(rng.choice((1, 1, 2, 3, 7, 12)), rng.choice((1, 1, 2, 3, 10)))

    return {
        a: size(),
        b: -size(),
        c: size() * rng.choice((-1, 0, 1)),
        k: Fraction(rng.randrange(4)),
        h: min(Fraction(1), size()),
        N: max(Fraction(1), size()),
        L: Fraction(rng.randint(1, 6)),
        x: size(),
        q: size(),
        y: size() * rng.randrange(2),
        u: size() * rng.choice((-1, 0, 1)),
    }


def draw_term(rng, depth, leaves=LEAVES):
    if not depth or rng.random() < 0.15:
        return rng.choice(leaves)
    one, other = draw_term(rng, depth - 1, leaves), draw_term(rng, depth - 1, leaves)
    match rng.randrange(14):
        case 0 | 1:
            return one + other
        case 2:
            return one - other
        case 3 | 4:
            return one * other
        case 5:
            return one / other
        case 6 | 7:
            return one ** rng.choice(EXPONENTS)
        case 8:
            return one * one
        case 9 | 10:
            return rebuilt(rng.choice(UNARY), (one,))
        case 11 | 12:
            return rebuilt(rng.choice(("min", "max", "min", "max", "binom")), (one, other))
    return draw_sum(rng, depth - 1, leaves)


def draw_sum(rng, depth, leaves=LEAVES):
    index = rng.choice((i, j))
    low = rng.choice(
        (n(0), n(1), n(1), n(-2), k, k * k, ceil(b) * ceil(b), *[t for t in leaves if t.integer])
    )
    high = low + rng.choice((n(0), n("1/2"), n(4), a, k, N, L - n(1), N - n(1)))
    return summation(index, low, high, draw_term(rng, depth, (*leaves, *[index] * 8)))
