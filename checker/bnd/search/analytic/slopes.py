"""Moves by the sign of a derivative: the term grows away from a point at which it is not negative."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from bnd.kernel.calculus import derivative, is_positive_on
from bnd.kernel.certificate import Axiom
from bnd.kernel.factored import Factored
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, NIL, NONZERO, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, exp, hole, mul, number, replaced, substitute
from bnd.kernel.theories.analysis import MOST_BITS, at
from bnd.search.analytic.aims import Aim, Move, Planner, plus, times
from bnd.search.analytic.bounds import by_either, edges, simple
from bnd.search.analytic.cases import by_sign
from bnd.search.analytic.ranges import Bounds, sign_at, value
from bnd.search.analytic.writing import Script, known
from bnd.search.analytic.zeros import atoms_of, by_powers, zeros

_X = hole(1)
_FAR = 1000  # a variable that gets beyond this may well be unbounded
_MOST_EDGES = 4  # of a variable, after which only a turning point is worth a cut
_SIMPLE_POINTS = [*map(number, map(fmpq, ("0", "1", "1/2", "2", "-1", "1/3", "1/4", "3", "4"))), exp(ONE)]
_BOX_BITS = 64
_MOST_BOXED = 3  # variables; the pieces multiply with each


def _divisors(within: Bounds, summands: list[Factored], part: Term) -> list[Term]:
    """Positive terms, by which to divide so that a log or an exponential drops out of the derivative."""

    def moves(term: Term) -> bool:
        return replaced(term, {part: _X}) is not term

    logs = [by_powers(summands, atom) for atom in atoms_of(summands) if atom.op == "ln" and moves(atom)]
    products = [mul(*[base ** number(n) for base, n in own.factors if moves(base)]) for own in summands]
    found = [rates[max(rates)] for rates in logs]
    found = [ONE if not moves(term) else term if within.allows(term) else -term for term in found]
    return [term for term in dict.fromkeys([*found, ONE, *products]) if within.is_clear_of_zero(term)]


class Reduced(NamedTuple):
    """The aim's term over a positive divisor, as a formula in one of its parts."""

    part: Term
    divisor: Term
    formula: Term
    slope: Term  # its derivative, at the part


def quotients(aim: Aim, summands: list[Factored], part: Term) -> Iterator[Reduced]:
    for divisor in _divisors(aim.within, summands, part):
        with suppress(Rejected):
            quotient = aim.term if divisor is ONE else aim.within.algebra.normal(aim.term / divisor).term
            formula = replaced(quotient, {part: _X})
            yield Reduced(part, divisor, formula, at(derivative(formula, _X), part))


def _from_anchor(
    planner: Planner, aim: Aim, divisor: Term, formula: Term, place: Term, anchor: Term, rises: bool
) -> Iterator[Move]:
    """The aim's term is the divisor times the formula at the place."""
    within, start = aim.within, at(formula, anchor)
    low, high, rising = (anchor, place, formula) if rises else (place, anchor, -formula)
    if not within.allows(start) or not within.signs(high - low) & POSITIVE:
        return
    start, index = within.algebra.normal(start).term, planner.new_index(within)
    ends = Claim(low, "<", index), Claim(index, "<", high)
    between = planner.over(within, index, [*map(known, ends)])
    is_steep = aim.strict and bool(within.signs(start) & NIL)
    slope = Aim(between, derivative(at(rising, index), index), is_steep)

    def write(script: Script) -> None:
        script.apply(Axiom("mean_value", (rising, script.for_all(slope, ends), slope.op)))

    if between.defines(slope.term):
        needs = [
            aim.at(divisor, True),
            aim.at(high - low, is_steep),
            aim.at(start, aim.strict and not is_steep),
        ]
        yield Move([*needs, slope], times(divisor, plus(at(rising, high) - at(rising, low), start)), write)


def by_slope(planner: Planner, aim: Aim, quotient: Reduced) -> Iterator[Move]:
    """From an edge of a variable or of a rough atom, from 0 or 1, or from infinity."""
    within, (part, divisor, formula, slope) = aim.within, quotient
    if within.signs(slope) & NONZERO == NONZERO:
        return
    rises, starts = within.allows(slope), {}
    for anchor in dict.fromkeys([*edges(planner, within, part), ONE, ZERO]):
        if within.allows(part - anchor if rises else anchor - part) and within.defines(at(formula, anchor)):
            starts[anchor] = at(formula, anchor)
            yield from _from_anchor(planner, aim, divisor, formula, part, anchor, rises)
    if not rises and within.is_clear_of_zero(part) and not within.allows(number(_FAR) - part):
        turned = _turned(planner, within, formula, part)
        if within.defines(at(turned, ZERO)):
            yield from _from_anchor(planner, aim, divisor, turned, ONE / part, ZERO, True)
    yield from by_either(planner, aim, starts)


def _turned(planner: Planner, within: Bounds, formula: Term, part: Term) -> Term:
    """The formula at 1/x, written so that it may have a value at 0."""
    index = planner.new_index(within)
    between = within.with_index(
        index, [*map(known, (Claim(ZERO, "<", index), Claim(index, "<", ONE / part)))]
    )
    return substitute(between.algebra.normal(at(formula, ONE / index)).term, {index: _X})


def by_turning_point(planner: Planner, aim: Aim, quotient: Reduced) -> Iterator[Move]:
    """Splits the range where the derivative changes its sign."""
    within, (name, _, formula, slope) = aim.within, quotient
    if within.signs(slope) & NONZERO == NONZERO:
        for point in dict.fromkeys([ZERO, ONE, *zeros(within.algebra, slope, name)]):
            change = within.signs(slope * (name - point)) & NONZERO
            if change in (POSITIVE, NEGATIVE) and within.defines(at(formula, point)):
                yield from by_sign(planner, aim, name - point)
                return


def by_touching_point(planner: Planner, aim: Aim, name: Term) -> Iterator[Move]:
    """In one variable: splits the range at a simple number inside it, where the term vanishes."""
    for point in _SIMPLE_POINTS:
        there, within = substitute(aim.term, {name: point}), aim.within
        if within.signs(name - point) & NONZERO == NONZERO and within.signs(there) == NIL:
            yield from by_sign(planner, aim, name - point)


def by_concavity(planner: Planner, aim: Aim, quotient: Reduced) -> Iterator[Move]:
    """A concave term rises from one end and falls to the other, wherever it turns."""
    curvature = at(derivative(derivative(quotient.formula, _X), _X), quotient.part)
    if aim.within.signs(quotient.slope) & NONZERO == NONZERO and aim.within.allows(-curvature):
        yield from by_sign(planner, aim, quotient.slope)


def by_cuts(planner: Planner, aim: Aim, options: list[Reduced], is_algebraic: bool) -> Iterator[Move]:
    """In one variable: cuts off a stretch at either end of the range on which the term is monotone."""
    within, name, cuts = aim.within, options[0].part, []
    points = sorted(within.points, key=lambda point: value(name, point).mid())
    places = within.spread(name)
    for option in options if len(places) == len(points) else ():
        signs = [(place, sign_at(option.slope, point)) for place, point in zip(places, points, strict=True)]
        signs = [(place, sign) for place, sign in signs if sign & NONZERO]
        if turns := [(a, b) for (a, one), (b, other) in pairwise(signs) if one != other]:
            first, last = turns[0][0], turns[-1][1]
            is_open = places[-1] > _FAR or not within.signs(aim.term) & NIL
            ends = [
                (last, min(places[-1], last + abs(last) + 1)),
                (max(first - abs(first) - 1, (places[0] + first) / 2), first),
            ]
            cuts += [_between(*end) for end in (ends if is_open else ends[::-1])]
    if not is_algebraic and len(within.edges[name]) <= _MOST_EDGES and len(places) > _MOST_EDGES:
        cuts.append(_between(places[len(places) // 3], places[2 * len(places) // 3]))
    for cut in dict.fromkeys(cuts):
        yield from by_sign(planner, aim, name - number(fmpq(cut.floor()) if name.integer else cut))


def _between(low: fmpq, high: fmpq) -> fmpq:
    """A number with few digits."""
    options = ((low * 2**bits).ceil() / fmpq(2**bits) for bits in range(_BOX_BITS))
    return next((option for option in options if low <= option <= high), low)


def by_enclosures(planner: Planner, aim: Aim) -> Iterator[Move]:
    """For a number, and for a term that is positive all over a compact range."""
    within, box = aim.within, {}
    names = within.last_first(aim.term)
    for name in names if len(names) <= _MOST_BOXED else ():
        spreads = [within.spread(edge) for edge in edges(planner, within, name) if not edge.free]
        ends = [_outwards(end[0]) for end in spreads if end]
        lows = [low for low, _ in ends if within.allows(name - number(low))]
        highs = [high for _, high in ends if within.allows(number(high) - name)]
        if lows and highs:
            box[name] = max(lows), min(highs)
    corners = [substitute(aim.term, {name: number(box[name][side]) for name in box}) for side in (0, 1)]
    if len(box) < len(names) or (
        box and not all(within.is_clear_of_zero(c) and within.defines(c) for c in corners)
    ):
        return
    bits = _BOX_BITS
    while not is_positive_on(aim.term, box, bits):
        bits *= 4
        if box or bits > MOST_BITS:
            return
    ranges = [(name, number(low), number(high)) for name, (low, high) in box.items()]
    axiom = Axiom("enclosed", (aim.term, bits, *[term for own in ranges for term in own]))
    needs = [aim.at(gap) for name, low, high in ranges for gap in (name - low, high - name)]
    yield Move(needs, None, lambda script: script.apply(axiom))


def _outwards(end: fmpq) -> tuple[fmpq, fmpq]:
    """Short numbers on either side of an edge, or itself if it is one."""
    near, step = simple(end, 10**6), fmpq(1, 1000)
    if abs(near - end) < step**10:
        return near, near
    return (end / step).floor() * step, (end / step).ceil() * step
