"""What is known of the variables, with points that meet it. The points say which claims are worth a try."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import product
from operator import add, mul
from random import Random
from typing import NamedTuple

from flint import arb, ctx, fmpq

from bnd.kernel.binders import has_range
from bnd.kernel.factored import Algebra
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.terms import ONE, ZERO, Term, is_whole, subterms, variables
from bnd.kernel.theories.gamma import SPECIAL_FUNCTIONS
from bnd.kernel.theories.products import PRODUCTS
from bnd.kernel.values import enclosure
from bnd.search.analytic.zeros import zeros
from bnd.search.special.closed_forms import product_value

Point = dict[Term, arb]  # it also remembers the values of terms
BITS = 256  # enough for a remainder of order ten, very near its zero
_NOISE = arb(2) ** -(BITS // 2)
_POINTS, _DRAWS = 27, 80
_WORK_OF_A_NAME = 4
_LONGEST_SUM = 40  # summands that are worth adding up at each point


class _Mix(NamedTuple):
    """How a variable is drawn."""

    on_an_edge: float  # the chance
    decades: tuple[tuple[int, int], ...]  # of the distance from an edge


_USUAL = ((-1, 1), (-1, 1), (-1, 1), (0, 2), (-3, 0), (2, 6))
_MIXES = (
    _Mix(0.7, ((-4, -1), (-1, 1))),
    _Mix(0.1, _USUAL),
    _Mix(0.1, _USUAL),
)  # claims are tightest in corners
_EXTREMES = (_Mix(0, ((25, 45),)), _Mix(0, ((-25, -12),)))  # where a log outgrows the constants


class KnownSign(NamedTuple):
    """That a term is >= 0, or > 0."""

    term: Term
    strict: bool


def value(term: Term, point: Point) -> arb:
    """As the kernel's enclosure, but it adds up short sums, and is quicker for not minding infinities."""
    found = point.get(term)
    if found is None:
        if term.op == "mul" or term.op == "add":
            parts = [point[arg] if arg in point else value(arg, point) for arg in term.args]
            found = reduce(mul if term.op == "mul" else add, parts)
        elif term.op == "sum":
            found = _added_up(term, point)
        elif term.op == "series" and not term.free:
            found = _constant_series(term)
        elif term.op in PRODUCTS:
            found = product_value(term, point, value)
        else:
            for arg in term.args:
                if arg not in point:
                    value(arg, point)
            found = enclosure(term, point)
        point[term] = found
    return found


@lru_cache(64)
def _constant_series(whole: Term) -> arb:
    from bnd.search.integrals.numerics import value_of  # few goals have one

    return value_of(whole, lambda term: value(term, {}), rough=False)


def _added_up(whole: Term, point: Point) -> arb:
    index, low, high, body = whole.args
    first, last = value(low, point), value(high, point).floor()
    if not (first.is_exact() and last.is_exact() and last - first < _LONGEST_SUM):
        return arb.nan()
    fixed = {name: point[name] for name in whole.free if name in point}
    places = [first + n for n in range(_LONGEST_SUM) if first + n <= last]
    return sum((value(body, fixed | {index: place}) for place in places), arb(0))


def sign_at(term: Term, point: Point) -> int:
    """NIL if it seems to vanish, and no sign at all if the enclosure is too wide to tell."""
    ball = value(term, point)
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else NIL if ball.rad() < _NOISE else 0


class Bounds:
    """Each fact bounds the last of the `names` that it can be solved for."""

    def __init__(
        self,
        names: Sequence[Term],
        facts: Sequence[KnownSign],
        chosen: Mapping[Term, Term],
        parent: Bounds | None = None,
    ) -> None:
        self.names, self.facts, self.chosen, self.parent = names, facts, chosen, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.denials: int = parent.denials if parent else 0  # of the facts, so many are denied aims
        self.points: list[Point] = []
        self.algebra = Algebra(self.is_signed)
        self.edges: dict[Term, list[Term]] = {name: [] for name in names}
        self._tested: dict[Term, list[KnownSign]] = {name: [] for name in names}
        self._signs: dict[Term, int] = {}
        self._ready: dict[Term, list[Term]] = {}  # of the edges, those that the earlier names settle
        for fact in facts:
            if own := self.last_first(fact.term):
                self._tested[own[0]].append(fact)
            self.add_edges(fact.term)

    @staticmethod
    def of(names: Sequence[Term], facts: Sequence[KnownSign], chosen: Mapping[Term, Term]) -> Bounds:
        """With its points. A proof asks for the same few ranges again and again, and gets a copy."""
        drawn = _drawn(tuple(names), tuple(facts), tuple(chosen.items()))
        own = Bounds(names, facts, chosen)
        own.points = list(map(dict, drawn.points))
        own.edges = {name: [*edges] for name, edges in drawn.edges.items()}
        return own

    @property
    def work(self) -> int:
        """Of drawing its points, as a `Budget` counts it."""
        return _WORK_OF_A_NAME * len(self.names) + sum(fact.term.size for fact in self.facts) // 2

    def last_first(self, term: Term) -> list[Term]:
        return [name for name in reversed(self.names) if name in term.free]

    def add_edges(self, term: Term) -> None:
        for name in self.last_first(term):
            if found := solutions(term, name):
                self.edges[name] += [edge for edge in found if edge not in self.edges[name]]
                self._ready.pop(name, None)
                break

    def implicit(self, name: Term) -> list[KnownSign]:
        """The facts that mention the variable other than linearly."""
        return [
            fact
            for fact in self.facts
            if any(
                name in part.free and part.op not in ("add", "mul") and part is not name
                for part in subterms(fact.term)
            )
        ]

    def spans(self) -> Iterator[tuple[Term, Term, Term]]:
        """Each variable with an edge below it and one above it, which are not both numbers."""
        for name in reversed(self.names):
            lows = [edge for edge in self.edges[name] if self.is_signed(name - edge, False)]
            highs = [edge for edge in self.edges[name] if self.is_signed(edge - name, False)]
            yield from (
                (name, low, high) for low in lows for high in highs if low is not high and (high - low).free
            )

    def with_case(self, fact: KnownSign, without: KnownSign | None = None) -> Bounds:
        case = Bounds(self.names, [*[own for own in self.facts if own != without], fact], self.chosen, self)
        case.points = [point for point in self.points if _meets(fact, point)]
        return case.sampled()

    def with_index(self, index: Term, facts: Sequence[KnownSign]) -> Bounds:
        wider = Bounds([*self.names, index], [*self.facts, *facts], self.chosen, self)
        wider.edges |= {name: [*edges] for name, edges in self.edges.items()}
        dice = Random(len(wider.facts))
        wider.points = [p for p in map(dict, self.points) if wider._extends(p, index, dice, _MIXES[1])]
        return wider

    def sampled(self) -> Bounds:
        dice, free = Random(len(self.facts)), [name for name in self.names if name not in self.chosen]
        for draw in range(_DRAWS if self.names else 1):
            if len(self.points) >= _POINTS * (2 if len(free) == 1 else 1) or (
                not self.points and 2 * draw > _DRAWS
            ):
                break
            self._draw(dice, dict.fromkeys(self.names, _MIXES[draw % len(_MIXES)]))
        for name in [name for name in free if not name.has_unknown] if self.points else ():
            for own, others in product(_EXTREMES, _MIXES[: 1 + (len(free) > 1)]):
                self._draw(dice, dict.fromkeys(self.names, others) | {name: own})
        for name, low, high in self.spans():
            if name not in self.chosen:
                self.add_edges(high - low)
        return self

    def _draw(self, dice: Random, mixes: dict[Term, _Mix]) -> None:
        point: Point = {}
        if all(self._extends(point, name, dice, mixes[name]) for name in self.names):
            self.points.append(point)

    def _extends(self, point: Point, name: Term, dice: Random, mix: _Mix) -> bool:
        """Gives the variable a value that meets the facts, if it finds one."""
        if name in self.chosen:
            options: Iterator[arb] = iter([value(self.chosen[name], point)])
        else:
            ready = self._ready_edges(name)
            vague = [edge for edge in ready if not value(edge, point).is_finite()] if name.has_unknown else ()
            if vague and any(
                has_range(p) or (p in point and not p.args and point[p].is_nan()) for p in subterms(*vague)
            ):
                point[name] = arb.nan()  # as below a long sum: the point still serves claims without it
                return True
            options = _near(
                [value(edge, point) for edge in ready],
                name.integer,
                dice,
                _MIXES[0] if name.has_unknown else mix,
            )
        for option in filter(arb.is_finite, options):
            trial = {**point, name: option}
            for fact in self._tested[name]:
                if not _meets(fact, trial):
                    break
            else:
                point.update(trial)
                return True
        return False

    def _ready_edges(self, name: Term) -> list[Term]:
        if name not in self._ready:
            unset = self.names[self.names.index(name) :]
            ready = [edge for edge in self.edges[name] if edge.free.isdisjoint(unset)]
            ready += [ZERO, ONE] * (len(ready) < 2 and ONE not in ready)  # much changes there
            self._ready[name] = list(dict.fromkeys(ready))
        return self._ready[name]

    def signs(self, term: Term) -> int:
        """Those that it has at some point."""
        if term not in self._signs:
            found = 0
            for point in self.points:
                found |= sign_at(term, point)
            self._signs[term] = found
        return self._signs[term]

    def is_signed(self, term: Term, strictly: bool) -> bool:
        return bool(self.signs(term)) and self.allows(term, strictly)

    def allows(self, term: Term, strictly: bool = False) -> bool:
        """Whether no point says that it is negative or, with `strictly`, plainly zero."""
        if term in self._signs and not (strictly and self._signs[term] & NIL):
            return not self._signs[term] & NEGATIVE
        for position, point in enumerate(self.points):
            ball = value(term, point)
            if ball < 0 or (strictly and ball.is_zero()):
                self.points.insert(0, self.points.pop(position))  # it is likely to break the next claim too
                return False
        return True

    def is_clear_of_zero(self, term: Term) -> bool:
        return self.signs(term) == POSITIVE

    def defines(self, term: Term) -> bool:
        for part in subterms(term):
            if part.op in ("ln", "log") and self.signs(part.args[0]) & (NEGATIVE | NIL):
                return False
            if part.op in SPECIAL_FUNCTIONS:
                least = part.args[-1] + ONE if part.op == "factorial" else part.args[-1]
                if not self.allows(least, part.op != "binom") or not self.allows(part.args[0] + ONE, True):
                    return False
            if part.op == "pow":
                base, exponent = part.args
                barred = NEGATIVE * (not is_whole(exponent)) | NIL * bool(self.signs(exponent) & NEGATIVE)
                if barred and self.signs(base) & barred:
                    return False
        return True

    def spread(self, term: Term) -> list[fmpq]:
        """Its values, roughly and in order. Those that are vast or minute are left out."""
        balls = [value(term, point) for point in self.points]
        found = (ball.mid().man_exp() for ball in balls if ball.is_finite() and ball.rad() < 1)
        return sorted(
            fmpq(digits) * fmpq(2) ** int(shift) for digits, shift in found if abs(shift) < 4 * BITS
        )


@lru_cache(128)
def _drawn(
    names: tuple[Term, ...], facts: tuple[KnownSign, ...], chosen: tuple[tuple[Term, Term], ...]
) -> Bounds:
    with ctx.workprec(BITS):
        return Bounds(names, facts, dict(chosen)).sampled()


@lru_cache(2048)
def solutions(term: Term, name: Term) -> tuple[Term, ...]:
    """The range has no points yet, so no sign is taken for known."""
    if any(name is not other and name in other.free for other in variables(term)):
        return ()
    return tuple(zeros(Algebra(lambda *_: False), term, name))


def _meets(fact: KnownSign, point: Point) -> bool:
    return bool(sign_at(fact.term, point) & (POSITIVE if fact.strict else POSITIVE | NIL))


def _near(edges: list[arb], integer: bool, dice: Random, mix: _Mix) -> Iterator[arb]:
    """Values on the edges, close to them, between them and far beyond, in a random order."""
    edges = sorted((edge for edge in edges if edge.is_finite()), key=arb.mid) or [arb(0)]
    cells = list(zip([None, *edges], [*edges, None], strict=True))
    if dice.random() < mix.on_an_edge:
        nearest = [edge.floor() + n for edge in edges for n in (0, 1, -1)] if integer else edges
        yield from sorted(nearest, key=lambda _: dice.random())
    for low, high in [cell for _ in range(3) for cell in dice.sample(cells, len(cells))]:
        step = arb(10 ** dice.uniform(*dice.choice(mix.decades)))
        if low is None or high is None:
            edge = edges[0] if low is None else low
            step *= abs(edge) if edge != 0 and dice.random() < 0.5 else 1
            found = edge - step if low is None else edge + step
        else:
            step = (
                step
                if step < high - low and dice.random() < 0.3
                else (high - low) * min(step, 1 / step) / 1.5
            )
            found = low + step if dice.random() < 0.5 else high - step
        yield found.mid().floor() if integer else found.mid()
    yield from edges * (not integer)
