"""Proposes curves that run to any edge of the range, along which a goal seems to fail."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from random import Random

from flint import arb, ctx

from bnd.kernel.context import SIGN_OF_GAP
from bnd.kernel.quantifiers import CONSTANT, TOLERANCE
from bnd.kernel.region import ANY, NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, exp, floored_log, number, subterms
from bnd.search.budget import Budget
from bnd.search.parameters.samples import by_weight
from bnd.search.refutation.curves import LOG
from bnd.search.refutation.growth import ALONG, stations
from bnd.search.refutation.instances import Values
from bnd.search.refutation.terrain import Alternative, Balls, Terrain

_BITS = 1024  # at the second station, the tenth order of an expansion still shows
_NEAR = (arb(2) ** 30, arb(2) ** 90)  # values of t
_RISE = 1.1  # between them, ln ln t gains a third, and 1 - 1/ln t a thirtieth
_TIE = arb(2) ** -100  # a gap that is this small beside the sides may be none
_HALVINGS, _OCTAVES = 10, 20  # to find the tolerance or the constant at which a goal just fails, to 1.4%
_RETRIES = 6  # for one variable, before the curve is given up
_TEN, _THOUSAND = number(10), number(1000)
_PACES = (ALONG, ALONG**TWO, LOG, ALONG**HALF, ALONG ** number(3), exp(ALONG), ALONG * LOG, ALONG**_TEN)
_RARE_PACES = (
    exp(ALONG**TWO),
    LOG**HALF,
    floored_log(LOG),
    ALONG / LOG,
    exp(LOG**HALF),
    floored_log(LOG) ** HALF,
)
_TOLERANCES = (ONE / LOG, ONE / ALONG**HALF, ONE / LOG**HALF, ONE / floored_log(LOG))
Pair = tuple[Balls, Balls]  # at two stations
Picks = list[int]  # for each variable, a position in its menu


class Approaches:
    """`count` is that of the curves so far which met the givens, and along which the goal had a value.

    The parameters that are `held` have these values in the numbers, and stay as they are in the formulas.
    If it `is_brisk`, nothing moves as slowly as a log: that is not far out at the stations, and may mislead.
    """

    def __init__(self, terrain: Terrain, held: Values, budget: Budget, is_brisk: bool = False) -> None:
        self._terrain, self._held, self._budget, self._dice = terrain, held, budget, Random(0)
        self._names = [name for name in terrain.names if name not in held]
        self._menus = [
            [
                value
                for value in self._menu(name)
                if not is_brisk or name is TOLERANCE or LOG not in subterms(value)
            ]
            for name in self._names
        ]
        self.count = 0

    def _menu(self, name: Term) -> list[Term]:
        """The likeliest first."""
        if name is TOLERANCE:
            return list(_TOLERANCES)
        bounds = [bound for bound in self._terrain.bounds[name] if bound is not ZERO]
        edges = [edge for edge in self._terrain.edges[name] if edge is not ZERO]
        ways = {"small": (-ONE,), "large": (ONE,)}.get(name.op, (ONE, -ONE))

        def paced(paces: tuple[Term, ...]) -> list[Term]:
            sizes = [pace**way for pace in paces for way in ways]
            return [value for size in sizes for value in (size, -size)[: 1 + (name.sign == ANY)]]

        def beside(edge: Term) -> list[Term]:
            step = ONE if name.integer else edge / ALONG
            return [edge - step, edge + step, edge / TWO, TWO * edge]

        far = [
            value
            for edge in edges
            for value in (
                edge / ALONG,
                edge * ALONG,
                _THOUSAND * edge,
                edge / _THOUSAND,
                edge**HALF,
                edge**TWO,
            )
        ]
        plain = [
            ONE,
            *paced(_PACES[:1]),
            *[ZERO] * bool(name.sign & NIL),
            *[-ONE] * bool(name.sign & NEGATIVE),
        ]
        first = [*bounds, *plain] if name.op == "quantity" else [*plain, *bounds]
        near = [value for edge in edges for value in (edge, *beside(edge))]
        return list(dict.fromkeys([*first, *near, *paced(_PACES), *far, *paced(_RARE_PACES)]))

    def _holds(self, claim: Claim, pair: Pair) -> bool | None:
        """From the second station on, as it seems. None if the balls do not tell."""
        (left, right), (later_left, later_right) = (
            [self._terrain.value(side, known, rough=True) for side in sides(claim)] for known in pair
        )
        if claim.op != "<~":
            gap = later_right - later_left
            is_tie = gap.is_finite() and gap.rad() <= _TIE * (abs(later_left) + abs(later_right))
            is_tie |= pair[0][ALONG] is _NEAR[0] and bool(abs(gap) < arb(2) ** (100 - _BITS))
            sign = POSITIVE if gap > 0 else NEGATIVE if gap < 0 else NIL if is_tie else None
            return None if sign is None else bool(sign & SIGN_OF_GAP[claim.op])
        if later_left <= 0 and later_right >= 0:
            return True
        if later_left > 0 and later_right <= 0:
            return False
        rise = later_left / later_right / (left / right)
        return True if rise < _RISE else False if rise > _RISE else None

    def _is_met(self, name: Term | None, pair: Pair) -> bool:
        def goes(way: Alternative) -> bool:
            return self._holds(way.claim, pair) == way.holds

        return all(any(map(goes, need)) for need in self._terrain.needs[name])

    def _start(self, places: tuple[arb, arb]) -> Pair:
        held = {name: self._terrain.value(value, {}) for name, value in self._held.items()}
        return held | {ALONG: places[0]}, held | {ALONG: places[1]}

    def _with(self, pair: Pair, name: Term, value: Term) -> Pair:
        balls = [self._terrain.value(value, known, rough=True) for known in pair]
        if name.integer:
            balls = [
                ball.mid().ceil() if ball < _THOUSAND.value and not ball.contains_integer() else ball
                for ball in balls
            ]
        return pair[0] | {name: balls[0]}, pair[1] | {name: balls[1]}

    def _placed(self, picks: Picks, retries: int = 0) -> Pair | None:
        """A pick that breaks a need is drawn again."""
        self._budget.spend()
        pair = self._start(_NEAR)
        for position, (name, menu) in enumerate(zip(self._names, self._menus, strict=True)):
            for attempt in range(1 + retries):
                picks[position] = self._drawn(menu) if attempt else picks[position]
                trial = self._with(pair, name, menu[picks[position]])
                if trial[1][name].is_finite() and self._is_met(name, trial):
                    pair = trial
                    break
            else:
                return None
        return pair if self._is_met(None, pair) else None

    def _drawn(self, menu: list[Term]) -> int:
        return int(len(menu) * self._dice.random() ** 2.5)  # half of the draws fall in the first sixth

    @cached_property
    def _is_slow(self) -> bool:
        """Whether a log may meet a power, so that what counts shows only very far out."""
        return any(part.op in ("log", "ln") for part in subterms(*sides(self._terrain.claim)))

    def _fails(self, picks: Picks, retries: int = 0) -> bool:
        near = self._placed(picks, retries)
        verdict = None
        if near and self._is_slow:
            far = self._start(stations()[0])
            for name, menu, pick in zip(self._names, self._menus, picks, strict=True):
                far = self._with(far, name, menu[pick])
            verdict = self._goal_holds(far) if self._is_sharp(far) else None
        verdict = self._goal_holds(near) if near and verdict is None else verdict
        self.count += verdict is not None
        return verdict is False

    def _is_sharp(self, pair: Pair) -> bool:
        """Whether no difference has been lost in rounding."""
        claim, known = self._terrain.claim, pair[1] | {TOLERANCE: arb(1), CONSTANT: arb(1)}
        gap = self._terrain.value(claim.right - claim.left, known, rough=True)
        return bool(gap > 0 or gap < 0)

    def _goal_holds(self, pair: Pair) -> bool | None:
        """It fails only if the tolerance that it needs does not fall, or the constant does not stay."""
        claim = self._terrain.claim
        clean = [
            {n: ball for n, ball in known.items() if not n.args and n is not TOLERANCE} for known in pair
        ]

        def holds(station: int, octaves: float) -> bool | None:
            """With more octaves it is easier to meet."""
            extra = {
                TOLERANCE: arb(2) ** (octaves - _OCTAVES),
                CONSTANT: arb(2) ** (_OCTAVES if TOLERANCE in claim.free else octaves),
            }
            return self._holds(claim, (clean[0] | extra, clean[station if claim.op != "<~" else 1] | extra))

        if claim.free.isdisjoint((TOLERANCE, CONSTANT)):
            return self._holds(claim, pair)
        if (hardest := holds(1, 0)) is not False:
            return hardest
        low, high = 0.0, float(_OCTAVES)
        for _ in range(_HALVINGS):
            low, high = (low, (low + high) / 2) if holds(0, (low + high) / 2) else ((low + high) / 2, high)
        step = float(arb(_RISE).log() / arb(2).log())
        return holds(1, low - step if TOLERANCE in claim.free else high + step)

    def failures(self, count: int) -> Iterator[Values]:
        """The simplest curves, and then as many again that are drawn, each simplified while it fails."""
        count = self._terrain.affordable(count)
        simple = (
            (list(picks), 0) for picks in islice(by_weight([len(menu) for menu in self._menus]), count // 2)
        )
        is_few = len(self._menus) < 2
        drawn = ((list(map(self._drawn, self._menus)), _RETRIES) for _ in range(0 if is_few else count // 2))
        seen = []
        for picks, retries in chain(simple, drawn):
            with ctx.workprec(_BITS):
                found = self._fails(picks, retries) and (self._simplified(picks) if retries else picks)
            if found is not False and found not in seen:
                seen.append(found)
                yield {
                    name: menu[pick] for name, menu, pick in zip(self._names, self._menus, found, strict=True)
                }

    def _simplified(self, picks: Picks) -> Picks:
        for position, own in enumerate(picks):
            simpler = (
                [*picks[:position], pick, *picks[position + 1 :]] for pick in range(min(own, _RETRIES))
            )
            picks = next(filter(self._fails, simpler), picks)
        return picks
