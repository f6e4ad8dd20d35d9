"""Guesses at the largest value of a ratio over the scales."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from bnd.kernel.calculus import derivative
from bnd.kernel.field import Rejected
from bnd.kernel.terms import ONE, TWO, Term, add, number, substitute, subterms
from bnd.search.analytic.aims import Planner
from bnd.search.analytic.bounds import edges
from bnd.search.analytic.ranges import Bounds, value
from bnd.search.analytic.zeros import zeros

_LARGEST = 10**4  # a ratio beyond this is more likely unbounded
_MOST_PEAKS = 4
_ROOM = 4  # a loose constant makes for a short proof


def constants(planner: Planner, within: Bounds, left: Term, right: Term) -> Iterator[Term]:
    """With parameters, the values at the ends and at the turning points of the scales. Then a number."""
    ratio, guesses = left / right, []

    if any(name.op == "param" for name in ratio.free):
        with suppress(Rejected):
            peaks = _peaks(planner, within, ratio)
            guesses += [TWO * peak for peak in (*peaks, add(ONE, *peaks))]
        # x^p*exp(-x), which is at the heart of many such bounds, peaks below p^p.
        powers = [part.args[1] for part in subterms(left) if part.op == "pow" and part.args[0].varies]
        guesses += [p**p for p in powers if p.free and p.plain]
    balls = [value(ratio, point) for point in within.points]
    is_seen = not left.has_unknown or all(ball.is_finite() for ball in balls)  # not so below a long sum
    if is_seen and not any(ball > _LARGEST for ball in balls):
        most = max([1, *[int(own.ceil()) for own in within.spread(ratio)]])
        guesses.append(number(_ROOM * most))
    yield from (
        guess
        for guess in guesses
        if guess.plain and within.defines(guess) and within.allows(guess * right - left)
    )


def _peaks(planner: Planner, within: Bounds, ratio: Term) -> list[Term]:
    peaks = [ratio]
    for name in [name for name in reversed(within.names) if name.varies]:
        found = []
        for peak in peaks:
            places = edges(planner, within, name)
            with suppress(Rejected):
                places += zeros(within.algebra, derivative(peak, name), name)
            found += [substitute(peak, {name: place}) for place in places] if name in peak.free else [peak]
        found = [within.algebra.normal(peak).term for peak in found if within.defines(peak)]
        peaks = [peak for peak in dict.fromkeys(found) if within.allows(peak)][:_MOST_PEAKS]
    return peaks
