"""How fast a term grows along a curve, read off its values far out. This only guides and describes."""

from __future__ import annotations

from fractions import Fraction
from functools import cache, partial, reduce
from math import log
from operator import sub

from flint import arb, ctx

from bnd.kernel.terms import ONE, Term, floored_log, mul, number, subterms, variable
from bnd.kernel.theories.products import PRODUCTS
from bnd.kernel.theories.tails import MAY_DIVERGE
from bnd.kernel.values import enclosure
from bnd.search.special.closed_forms import product_value

ALONG = variable("along a curve", "large")
WHOLE_ALONG = variable(ALONG.name, "large", integer=True)  # a sequence of points will do for a curve
LONGEST_SUM = 3000  # terms that are added one by one: it takes milliseconds
_SHORT_SUM = 40  # likewise, where that is done many times over
_EXTREMES = {"greatest": arb.max, "least": arb.min}
_BITS = 700  # enough to hold ln t at the farthest station, e^400, with digits to spare
NOISE = 0.01  # a logarithm that gains less between two stations counts as level
_BEYOND_POWERS = 1e9  # an exponent this large stands for an exponential
_DECADES, _STRETCHES = (0, 1, 2, 3, 4, 6, 8, 10, 12, 14, 16), [10**power for power in range(7)]
_LEVELS = ((10**6, 1e-13), (24, 0.03), (4, 0.1))  # the largest denominator and error, for t and each log


@cache
def stations() -> list[tuple[arb, arb]]:
    """Pairs of values of t. The first is far enough out to show logs of logs; exponentials need the later
    ones.
    """
    with ctx.workprec(_BITS):
        far = (arb(148).exp().exp().mid(), arb(400).exp().exp().mid())
        return [far, (arb(2) ** 70, arb(2) ** 200), (arb(64), arb(256))]


def evaluated(term: Term, known: dict[Term, arb], rough: bool = True) -> arb:
    """With `rough`, long sums are estimated, and rounding is ignored so that it does not pass for growth."""
    for part in subterms(term):
        if (
            part.op in ("sum", "ceil", "floor", *_EXTREMES, *PRODUCTS, *MAY_DIVERGE)
            and part not in known
            and all(name in known for name in part.free)
        ):
            if part.op == "sum":
                known[part] = _summed(part, known, rough)
            elif part.op in _EXTREMES:
                known[part] = _extreme(part, known, rough)
            elif part.op in MAY_DIVERGE:
                from bnd.search.integrals.numerics import value_of  # few goals have one

                known[part] = value_of(part, partial(evaluated, known=known, rough=rough), rough)
            elif part.op in PRODUCTS:
                known[part] = product_value(part, known, partial(evaluated, rough=rough))
            elif rough and (exact := evaluated(part.args[0], known)) > 20:  # rounding then changes at most 5%
                known[part] = exact
    return enclosure(term, known)


def _extreme(whole: Term, known: dict[Term, arb], rough: bool) -> arb:
    """Only over a short range."""
    index, low, high, body = whole.args
    first, last = evaluated(low, known, rough), evaluated(high, known, rough).floor()
    if not (first.is_exact() and last.is_exact() and 0 <= last - first < _SHORT_SUM):
        return arb.nan()
    names = {name: known[name] for name in body.free if name is not index}
    places = range(int((last - first).unique_fmpz() or 0) + 1)
    return reduce(_EXTREMES[whole.op], (evaluated(body, names | {index: first + i}, rough) for i in places))


def _summed(whole: Term, known: dict[Term, arb], rough: bool) -> arb:
    """Term by term if it is short. If not, and `rough`, in blocks that double from each end."""
    index, low, high, body = whole.args
    first, last = evaluated(low, known, rough), evaluated(high, known, rough)
    names = {name: known[name] for name in body.free if name is not index}
    names |= {
        part: evaluated(part, known, rough)
        for part in subterms(body)
        if part.op == "sum" and index not in part.free and part.free <= names.keys()
    }
    length = last.floor() - first + 1
    nested = any(part.op == "sum" and part not in names for part in subterms(body))

    def at(place: arb) -> arb:
        return evaluated(body, names | {index: place}, rough)

    if length.is_exact() and length <= (_SHORT_SUM if rough or nested else LONGEST_SUM):
        return sum((at(first + i) for i in range(int(length.unique_fmpz() or 0))), arb(0))
    if not (rough and not nested and length > 2 and length < arb(2) ** (_BITS - 100)):  # its ends would blur
        return arb.nan()
    count = int(float((length / 2).log()) / log(2))
    orders = [k for k in range(count + 1) if k < 6 or k % 16 == 0 or k > count - 4]
    share = (length / 2 + 1) / 2**count - 1  # of the last block, which ends in the middle

    def half(end: arb, way: int) -> arb:
        blocks = [at(end + way * (2**k - 1)) * 2**k for k in orders]
        return sum(map(_from_one_block, blocks, blocks[1:], map(sub, orders[1:], orders)), blocks[-1] * share)

    return half(first, 1) + half(last, -1)


def _from_one_block(first: arb, other: arb, distance: int) -> arb:
    """The sum of the blocks up to the other, if they change by a fixed factor, as they do for a power."""
    factor = (other / first) ** (1 / arb(distance)) if distance > 1 and first * other > 0 else arb(1)
    return (other - first) / (factor - 1) if abs(factor - 1) > NOISE else first * distance


class Growth:
    """`values` defines each variable in terms of `ALONG` and of earlier ones."""

    def __init__(self, values: dict[Term, Term]) -> None:
        self._values = values
        self._known: dict[tuple[int, int], dict[Term, arb]] = {}

    def _at(self, t: arb) -> dict[Term, arb]:
        known = {ALONG: t}
        for name, value in self._values.items():
            known[name] = evaluated(value, known)
        return known

    def _logs(self, term: Term) -> tuple[int, arb, arb] | None:
        for station, pair in enumerate(stations()):
            found = []
            for side, t in enumerate(pair):
                if (station, side) not in self._known:
                    self._known[station, side] = self._at(t)
                value = evaluated(term, self._known[station, side])
                if not (value > 0 and value.rad() < value.mid() * 0.6):  # a rounded 1 is still good enough
                    break
                found.append(value.mid().log())
            else:
                return station, found[0], found[1]
        return None

    def rise(self, term: Term) -> arb | None:
        """How much the term's logarithm gains between two stations, if it can be evaluated."""
        with ctx.workprec(_BITS):
            found = self._logs(term)
            return found and found[2] - found[1]

    def vanishes(self, term: Term) -> bool:
        with ctx.workprec(_BITS):
            return bool(evaluated(term, self._at(stations()[-1][1])).is_zero())

    def exceeds_one(self, term: Term) -> bool:
        with ctx.workprec(_BITS):
            found = self._logs(term)
            return bool(found and found[2] > NOISE)

    def is_unbounded(self, term: Term) -> bool | None:
        rise = self.rise(term)
        return None if rise is None else bool(rise > NOISE)

    def order(self, term: Term, t: Term, inverse: bool) -> Term | None:
        """The term as powers of t and of its logs; with `inverse`, of 1/t."""
        with ctx.workprec(_BITS):
            found = self._logs(term)
            if not found or found[0]:
                return None
            rise, (near, far) = found[2] - found[1], stations()[0]
            # An estimated sum is right only up to a constant, which would pass for a log of a log.
            rough = any(part.op in ("sum", *MAY_DIVERGE) for part in subterms(term, *self._values.values()))
            factors, base = [], ONE / t if inverse else t
            for depth, (denominator, tolerance) in enumerate(_LEVELS[: 2 if rough else 3]):
                near, far = near.log(), far.log()
                estimate = float(rise / (far - near))
                if not abs(estimate) < _BEYOND_POWERS:
                    return None
                exponent = Fraction(estimate).limit_denominator(denominator)
                if abs(exponent - Fraction(estimate)) > tolerance * max(1, abs(estimate)):
                    return None
                if exponent:
                    factors.append(
                        t ** number(-exponent) if inverse and not depth else base ** number(exponent)
                    )
                rise -= (far - near) * exponent.numerator / exponent.denominator
                base = floored_log(base)
            return mul(*factors)

    def plotted(self, term: Term) -> tuple[tuple[float, float], ...]:
        """So far out that it is seen to grow: a small power needs long to outweigh a log."""
        for stretch in _STRETCHES:
            points = []
            with ctx.workprec(_BITS):
                for decade in (stretch * own for own in _DECADES):
                    value = evaluated(term, self._at(arb(10) ** decade))
                    if value > 0 and abs(value.log()) < _BEYOND_POWERS:
                        points.append((float(decade), round(float(value.log() / arb(10).log()), 6)))
            if not points[1:] or points[-1][1] > max(height for _, height in points[:-1]):
                return tuple(points)
        return ()
