"""A formula whose derivative has a given size all along a piece, so its rise has that of the integral."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from bnd.kernel.calculus import derivative
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.terms import HALF, MINUS_ONE, ONE, TWO, ZERO, Term, exp, ln, mul, number
from bnd.search.budget import Undecided
from bnd.search.integrals.formulas import factors, reduced, tidy
from bnd.search.integrals.pieces import Cut
from bnd.search.integrals.sizes import Magnitude, Sizer, Slow

_SIGNED = {POSITIVE: ONE, NEGATIVE: MINUS_ONE}


class RisingBarrier(NamedTuple):
    """`slope` is the derivative of `formula`, and evidently positive. The rise is `most` - `least`."""

    formula: Term
    slope: Term
    most: Term
    least: Term = ZERO


def barrier(sizer: Sizer, size: Magnitude, is_lower: bool, is_alone: bool) -> RisingBarrier:
    index, low, high = sizer.index, sizer.low, sizer.high
    if size.rate is not ZERO and sizer.oracle.sign(size.rate) == NIL:
        size = replace(size, rate=ZERO)
    if size.exponent is ZERO and size.rate is not ZERO:
        if size.power is ZERO and not size.slow:
            way = _SIGNED[sizer.oracle.sign(size.rate)]
            return _rising(sizer, size.at(index) / (way * size.rate), size.at(index), way)
        if sizer.is_roughly_beyond(ONE):
            size = replace(size, exponent=size.rate * index)
        size = replace(size, rate=ZERO)
    if size.exponent is not ZERO:
        return _exponential(sizer, size, is_lower)
    if high and sizer.oracle.signs(low) == POSITIVE and tidy(high / low).plain:
        return _flat(sizer, size)
    found = _power(sizer, size)
    if is_lower and high and found.least is not ZERO and is_alone:  # the rise may be small
        is_rising = sizer.seems_positive(found.formula)
        if not sizer.oracle.at_most(high, TWO * low):
            raise Cut(HALF * high if is_rising else TWO * low)
        return _flat(sizer, size)
    return found


def _flat(sizer: Sizer, size: Magnitude) -> RisingBarrier:
    level = sizer.at(size.at(sizer.index), sizer.low)
    return RisingBarrier(level * sizer.index, level, tidy(level * ((sizer.high or ZERO) - sizer.low)))


def _rising(sizer: Sizer, height: Term, slope: Term, way: Term) -> RisingBarrier:
    """The height is positive, and has `way` times the slope for its derivative."""
    values = []
    for end in (sizer.low, sizer.high):
        try:
            values.append(sizer.at(height, end) if end else ZERO)
        except Rejected:  # a singular end
            values.append(ZERO)
    most, least = values[::-1] if way is ONE else values
    if most is ZERO:
        raise Undecided("an integral seems to diverge")
    return RisingBarrier(
        way * height,
        mul(*[own for own in factors(slope) if own.op != "pow" or own.args[1] is not ZERO]),
        most,
        least,
    )


def _frozen(sizer: Sizer, size: Magnitude, way: Term) -> Term:
    """Its value at the end that counts."""
    end = sizer.high if way is ONE else sizer.low
    return size.factor if size.is_constant or not end else sizer.at(size.at(sizer.index), end)


def _offsets(shift: Term) -> tuple[Term, Term]:
    """A constant K, and K + shift, both evidently positive."""
    if shift.op == "number":
        offset = ONE + number(abs(shift.value))
        return offset, offset + shift
    return ONE + shift**TWO, (shift + HALF) ** TWO + number(3) / number(4)


def _power(sizer: Sizer, size: Magnitude) -> RisingBarrier:
    """A power of the index or, where that is the first of 1/u, of its log, and so on."""
    index, slow = sizer.index, dict(size.slow)
    key = next(iter(slow), Slow(ONE, ONE))._replace(depth=1)
    base, steepness, way, count = index, ONE, ONE, reduced(size.power + ONE)
    while (sign := sizer.oracle.sign(count)) == NIL:
        if not any(own[:2] == key[:2] for own in slow):
            if not sizer.high:
                raise Undecided("an integral seems to diverge")
            weight = _frozen(sizer, Magnitude(size.factor, slow=slow), way)
            ratio = (sizer.at(base, sizer.high) / sizer.at(base, sizer.low)) ** way
            return RisingBarrier(way * weight * ln(base), weight * steepness / base, weight * ln(tidy(ratio)))
        base, steepness, way = ONE + key.at(index), steepness / base, key.way
        count, key = reduced(slow.pop(key, ZERO) + ONE), key._replace(depth=key.depth + 1)
    logs, way = slow.pop(key, ZERO), way * _SIGNED[sign]
    weight = _frozen(sizer, Magnitude(size.factor, slow=slow), way)
    height, slope = (
        [weight, base**count],
        [weight, _SIGNED[sign] * count, steepness, base ** reduced(count - ONE)],
    )
    if count.varies:
        height.append(ONE / (_SIGNED[sign] * count))
        del slope[1]
    if logs is not ZERO:
        offset, shifted = _offsets(reduced(logs * (key.way if base is index else ONE) / count))
        height.append((offset + key.at(index)) ** logs)
        slope += [(offset + key.at(index)) ** reduced(logs - ONE), shifted + key.at(index)]
    return _rising(sizer, mul(*height), mul(*slope), way)


def _exponential(sizer: Sizer, size: Magnitude, is_lower: bool) -> RisingBarrier:
    """(K + Y)^m * exp(-Y) or the same with exp(Y), where the exponent's size Y is at least a constant."""
    index, exponent = sizer.index, size.exponent
    if size.rate is not ZERO and sizer.of(exponent).rate is ZERO:
        exponent, size = tidy(exponent + size.rate * index), replace(size, rate=ZERO)
    depth = sizer.of(exponent)
    level = tidy(_SIGNED[depth.sign] * exponent)
    change = sizer.of(steepness := sizer.simplified(derivative(level, index)))
    way, steepness = _SIGNED[depth.sign] * _SIGNED[change.sign], tidy(_SIGNED[change.sign] * steepness)
    rest = replace(size, exponent=ZERO) / change
    growth, own = (rest.rate, depth.rate) if depth.rate is not ZERO else (rest.power, depth.power)
    count = ZERO if own is ZERO else reduced(growth / own)
    rest /= depth**count
    if rest.is_exponential:
        raise Undecided("the size of an integral is not known")
    if not rest.is_constant:  # one more power of Y, or one less, outdoes what is left
        more = _SIGNED[depth.sign] * (ONE if is_lower else MINUS_ONE)
        rest, count = rest / depth**more, reduced(count + more)
    weight, height, slope = _frozen(sizer, rest, way), [exp(exponent)], [steepness, exp(exponent)]
    if count is not ZERO:
        offset, shifted = _offsets(reduced(_SIGNED[depth.sign] * count))
        height.append((offset + level) ** count)
        slope += [(offset + level) ** reduced(count - ONE), shifted + level]
    return _rising(sizer, mul(weight, *height), mul(weight, *slope), way)
