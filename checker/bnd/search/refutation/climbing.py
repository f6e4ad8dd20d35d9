"""Climbs, by seeded random steps, to the points where a goal does worst. It is sampling: it only proposes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from math import copysign, inf
from random import Random
from typing import NamedTuple

from flint import arb, ctx, fmpq

from bnd.kernel.context import SIGN_OF_GAP
from bnd.kernel.quantifiers import CONSTANT, TOLERANCE
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, number, substitute
from bnd.search.budget import Budget
from bnd.search.parameters.samples import TooLarge, as_rational
from bnd.search.refutation.instances import Values
from bnd.search.refutation.terrain import Alternative, Balls, Terrain

_BITS = 256
_TIE = arb(2) ** -(_BITS // 2)  # sides that differ by less than this part count as equal
_ANY_CONSTANT = 10**6  # for the one that a goal's O term hides
_RETRIES = 12  # for one variable, before the point is given up
_ROUND = 40  # steps of one climb, after which another starts from the best of some fresh points
_DECADES = (0.3, 0.3, 1, 1, 3, 8)  # the spreads of a fresh offset
_MAX_DECADES = 30
_DIGITS = (1, 2, 3, 4, 6, 9, 15, 30)


class Spot(NamedTuple):
    """A value: an edge, moved by a multiple of its own size, or by a number if it is zero."""

    edge: Term
    offset: float = 0


Point = dict[Term, Spot]
Height = Callable[[Balls], float | None]  # None where the point does not count


class Climber:
    """`count` is that of the points so far which met the givens and had a height."""

    def __init__(self, terrain: Terrain, budget: Budget) -> None:
        self._terrain, self._budget, self._dice = terrain, budget, Random(0)
        self._names = [name for name in terrain.names if name is not TOLERANCE]
        self.count = 0

    def _sign(self, claim: Claim, known: Balls) -> int | None:
        left, right = self._terrain.value(claim.left, known), self._terrain.value(claim.right, known)
        gap = right - left
        if gap > 0 or gap < 0:
            return POSITIVE if gap > 0 else NEGATIVE
        return NIL if gap.is_finite() and gap.rad() <= _TIE * (abs(left) + abs(right) + 1) else None

    def holds(self, claim: Claim, known: Balls) -> bool | None:
        """At one point, a hidden constant can be as large as need be."""
        if claim.op == "<~":
            left, right = (self._sign(Claim(ZERO, "<", side), known) for side in (claim.left, claim.right))
            return None if left is None or right is None else right == POSITIVE or left != POSITIVE
        sign = self._sign(claim, known)
        return None if sign is None else bool(sign & SIGN_OF_GAP[claim.op])

    def _is_met(self, name: Term | None, known: Balls) -> bool:
        def goes(way: Alternative) -> bool:
            return self.holds(way.claim, known) == way.holds

        return all(any(map(goes, need)) for need in self._terrain.needs[name])

    def _ball(self, name: Term, spot: Spot, known: Balls) -> arb:
        edge = self._terrain.value(spot.edge, known)
        value = edge + (1 if edge.is_zero() else abs(edge)) * spot.offset if spot.offset else edge
        if name.integer:
            return (value.mid() + 0.5).floor()
        return value.mid() if spot.offset else value

    def _fresh(self, name: Term) -> Spot:
        dice, terrain = self._dice, self._terrain
        edges = dice.choice([terrain.bounds[name], terrain.edges[name], [ZERO]]) or [ZERO]
        edge = dice.choice(edges)
        if dice.random() < (0.1 if edge is ZERO else 0.5):
            return Spot(edge)
        return Spot(edge, dice.choice((1, -1)) * 10 ** dice.gauss(0, dice.choice(_DECADES)))

    def _moved(self, name: Term, spot: Spot) -> Spot:
        dice = self._dice
        if not spot.offset or dice.random() < 0.15:
            return self._fresh(name)
        offset = spot.offset * 10 ** dice.gauss(0, dice.choice((0.003, 0.03, 0.1, 0.3, 1, 3)))
        return Spot(spot.edge, offset) if 10**-_MAX_DECADES < abs(offset) < 10**_MAX_DECADES else spot

    def _placed(self, point: Point, retries: int = _RETRIES) -> tuple[Point, Balls] | None:
        """With fresh spots for the variables that have none, or whose own breaks a need."""
        self._budget.spend()
        known, point = {CONSTANT: arb(_ANY_CONSTANT), TOLERANCE: arb(1)}, dict(point)
        for name in self._names:
            for attempt in range(1 + retries):
                if attempt or name not in point:
                    point[name] = self._fresh(name)
                trial = known | {name: self._ball(name, point[name], known)}
                if trial[name].is_finite() and self._is_met(name, trial):
                    known = trial
                    break
            else:
                return None
        return (point, known) if self._is_met(None, known) else None

    def ascent(self, height: Height, steps: int) -> Iterator[tuple[float, Point]]:
        """Each point that is the highest of its climb so far. Half of the steps are fresh points."""
        best: Point = {}
        top = -inf
        for step in range(self._terrain.affordable(steps) if self._names else 1):
            if step % (2 * _ROUND) == 0:
                best, top = {}, -inf
            start = best if step % (2 * _ROUND) >= _ROUND else {}
            if found := self._higher(height, start, top):
                top, best = found
                yield found

    def _higher(self, height: Height, start: Point, top: float) -> tuple[float, Point] | None:
        dice = self._dice
        moving = dice.sample(list(start), min(len(start), dice.choice((1, 1, 2))))
        with ctx.workprec(_BITS):
            placed = self._placed(start | {name: self._moved(name, start[name]) for name in moving})
            value = placed and height(placed[1])
        if not placed or not isinstance(value, float):
            return None
        self.count += 1
        return (value, placed[0]) if value > top else None

    def summit(self, height: Height, steps: int) -> float | None:
        """The greatest height that is found."""
        found = max(self.ascent(height, steps), key=lambda pair: pair[0], default=None)
        for _ in range(self._terrain.affordable(steps) // 2):
            found = found and (self._higher(height, found[1], found[0]) or found)
        return found and found[0]

    def failure(self, known: Balls) -> float | None:
        """How far the goal is from failing, and infinite where it fails."""
        claim = self._terrain.claim
        holds = self.holds(claim, known)
        if not holds:
            return None if holds is None else inf
        left, right = known.get(claim.left, arb(0)), known.get(claim.right, arb(0))
        if left > 0 and right > 0:
            return float((left / right).log())
        return float(left - right) - _MAX_DECADES

    def failures(self, steps: int) -> Iterator[Values]:
        """Points at which the goal seems to fail, in numbers that are as short as may be."""
        seen = []
        for value, point in self.ascent(self.failure, steps):
            with suppress(TooLarge):
                if value == inf and (values := self._shortened(point)) not in seen:
                    seen.append(values)
                    yield values

    def _fails(self, point: Point) -> bool:
        placed = self._placed(point, 0)
        return bool(placed and self.failure(placed[1]) == inf)

    def _shortened(self, point: Point) -> Values:
        values: Values = {}
        with ctx.workprec(_BITS):
            point = next(filter(self._fails, _drawn_in(point)), point)
            for name in self._names:
                placed = self._placed(point, 0)
                assert placed, "it was placed before"
                ball = placed[1][name]
                is_formula = not (point[name].offset or name.integer)
                values[name] = (
                    substitute(point[name].edge, values) if is_formula else number(as_rational(ball))
                )
                for short in _near(ball):
                    if (short.value.q == 1 or not name.integer) and self._fails(point | {name: Spot(short)}):
                        point, values[name] = point | {name: Spot(short)}, short
                        break
        return values


def _drawn_in(point: Point) -> Iterator[Point]:
    """With all offsets nearer to 1 together, the nearest first."""
    for sixteenths in range(1, 16):
        yield {
            name: Spot(edge, offset and copysign(abs(offset) ** (sixteenths / 16), offset))
            for name, (edge, offset) in point.items()
        }


def _near(ball: arb) -> Iterator[Term]:
    """Numbers ever nearer to it, and ever longer."""
    yield from (ONE, ZERO, -ONE)
    if not ball.is_zero():
        exact = as_rational(ball)
        decade = int((abs(ball.mid()).log() / arb(10).log()).mid().floor().unique_fmpz() or 0)
        units = [fmpq(10) ** (decade + 1 - digits) for digits in _DIGITS]
        yield from (number(fmpq(10) ** (decade + step)) for step in (0, 1))
        for unit in units:
            yield from (number(count * unit) for count in ((exact / unit).floor(), (exact / unit).ceil()))
