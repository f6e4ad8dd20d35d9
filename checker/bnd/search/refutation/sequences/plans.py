"""One way to break a goal: values of the parameters and the scales, and a definition of each unknown.

A plan is a list of decisions. Where none is made, the first on the menu is taken: each unknown is then at the
bound that does the goal most harm, so a recursion is taken with equality.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import cache
from itertools import count
from typing import TypeVar

from bnd.kernel.binders import has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import CONSTANT, TOLERANCE, approach
from bnd.kernel.region import ANY, NEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Claim, clamped, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    floored_log,
    hole,
    is_integer,
    is_whole,
    member,
    mul,
    number,
    rebuilt,
    substitute,
    subterms,
    variables,
)
from bnd.search.refutation.extremes import in_order
from bnd.search.refutation.folding import step
from bnd.search.refutation.instances import Values, free_scales
from bnd.search.refutation.recursion import affine, solved_for
from bnd.search.refutation.sequences.roles import SIZE, Roles, graded, level_of, lone, shape_of, unknowns_in
from bnd.search.refutation.sequences.valuation import Limiter, Prescription, holds_a_sum
from bnd.search.refutation.stretches import IndexRange

Decisions = dict[Hashable, int]
_Option = TypeVar("_Option")


def _numbers(text: str) -> list[Term]:
    return [number(Fraction(word)) for word in text.split()]


_PARAMETERS = _numbers("1 2 1/2 3 1/4 4 3/4 3/2 0 -1")
_EXTREMES = _numbers("10 1/10 9/10 100 1/100")  # on a curve, these would pass for moving
_CONSTANTS = _numbers("1 2 4 100")
_MEMBERS = _numbers("1 0 2 1/2 4 10 -1 -2")
_LEVELS = _numbers("1 2 0 10 1/2 1/10 100 -1 1/100")
_POINTS = (2, 1, 3, 4, 8, 16, 64, 256)
_CURVES = ((8, 32, 128, 512), (2, 4, 8, 16), (256, 1024, 4096))  # the second is for towers of exponentials
_SHORT_CURVE = (4, 16, 64)  # for double sums
_LONG_CURVE = (10**3, 10**6, 10**9, 10**12)  # where a size costs nothing
LATE = 2  # the curve for a growth that starts late, which is slow to try
_ORDER_PARTS = (3, 8, 50)  # denominators, for an order of convergence
_VISIBLE_ROOT, _FASTEST = 8, 50  # the 8th root of the size rises enough; its 50th power still fits a float
_TABLE = 4  # first members that each get a value of their own
_K = hole(1)


def _spike(index: Term, at: Term) -> Term:
    return step(index - at + ONE) * step(at - index + ONE)


def _above_the_order(bound: Term, name: Term) -> list[Term]:
    """Ever nearer to the root of r^k = sum of p*r^j, where the bound is a product of several a[j]^p."""
    powers: dict[int, float] = {}
    for factor in (own for own in bound.args if name in own.free and bound.op == "mul"):
        base, power = factor.args if factor.op == "pow" else (factor, ONE)
        lag = collected(_K - base.indices[0]) if base.function is name else HALF
        if not is_whole(lag) or lag.value < 1 or power.op != "number" or power.value < 0:
            return []
        powers[int(lag.value.p)] = float(power.value)
    if len(powers) < 2 or sum(powers.values()) <= 1:
        return []

    def is_above(order: float) -> bool:
        return sum(power / order**lag for lag, power in powers.items()) <= 1

    return [number(Fraction(next(n for n in count(q) if is_above(n / q)), q)) for q in _ORDER_PARTS]


class Menus:
    """The options for one goal, from the plainest. `is_point` says that one point can refute it."""

    def __init__(self, roles: Roles, samples: list[Values], is_point: bool) -> None:
        self.roles, self.samples, self.is_point = roles, samples, is_point
        statement = roles.statement
        lines = (*[given.line for given in roles.givens], *roles.conditions)
        terms = sides(*roles.goal.claims, *[claim for line in lines for claim in line.claims])
        self.scales = sorted(free_scales(statement, *terms), key=lambda scale: not scale.integer)
        self.choices = in_order({c.scale: clamped(c.scale, c.value) for c in statement.choices if c.value})
        sizes = {"slack": 0.0, "degree": 1.0}
        self.limits = {
            name: sizes[name.op] for name in variables(*terms, *self.choices.values()) if name.op in sizes
        }
        self.limits |= {CONSTANT: 1.0, TOLERANCE: 0.0}
        self.is_square = any(holds_a_sum(part.args[-1]) for part in subterms(*terms) if has_range(part))
        self.curves: Sequence[tuple[int, ...]] = (_SHORT_CURVE, *_CURVES[1:]) if self.is_square else _CURVES
        if not any(name.function for name in subterms(*terms)) and not any(map(has_range, subterms(*terms))):
            self.curves = (_LONG_CURVE,)
        self.has_series = any(part.op == "series" and part.has_unknown for part in subterms(*terms))
        ends = [
            end
            for part in subterms(*terms)
            if part.op in ("sum", "greatest", "least", "prod")
            for end in part.args[1:-1]
        ]
        ends += [end for given in roles.givens for end in sides(*given.line.within)]
        ends += [index for name in variables(*terms) for index in name.indices]
        self.counting = free_scales(statement, *ends)
        self._claimed_scales = [] if is_point else free_scales(statement, *sides(roles.goal.claim))
        self.shapes, self.values_of, self.near = (
            cache(self._shapes),
            cache(self._values_of),
            cache(self._near),
        )

    def _near(self, param: Term, usual: Term) -> list[Term]:
        """One that the goal's constant may not depend on can run to an edge."""
        listed = self.roles.goal.claim.depends
        edges = [SIZE, *[ONE / SIZE, ONE - ONE / SIZE, ONE + ONE / SIZE] * (not param.integer)]
        is_moving = not self.is_point and listed is not None and param not in listed
        others = [
            value for value in _PARAMETERS + _EXTREMES * self.is_point if is_whole(value) or not param.integer
        ]
        return list(dict.fromkeys((usual, *edges * is_moving, *others)))

    def _values_of(self, scale: Term) -> list[Term]:
        """Those that count run out first. One that a condition bounds may be at that bound."""
        limits = [own[1] for own in map(approach, self.roles.goal.within) if own and own[0] is scale]
        if scale.op == "large":
            menu = [
                SIZE,
                ONE,
                *[SIZE**TWO] * (len(self.scales) > 1),
                TWO,
                number(10),
                *[SIZE**HALF] * (not scale.integer),
            ]
        else:
            menu = [
                ONE / SIZE,
                ONE,
                HALF,
                SIZE**-TWO,
                SIZE**-HALF,
                *_numbers("1/10 1/100 9/10" if self.is_point else "1/4"),
            ]
        if scale.op == "positive":
            menu = [SIZE, *menu, TWO, number(10), SIZE**TWO, SIZE**HALF]
        if limits:
            return [SIZE if limits[0] else ONE / SIZE, *[value for value in menu if value.varies]]
        earlier = self.scales[: self.scales.index(scale)]
        tight = [
            bound.value
            for line in self.roles.conditions
            for bound in solved_for(line, scale)
            if not scale.integer and all(name.op == "param" or name in earlier for name in bound.value.free)
        ]
        is_moving = scale in self.counting or (scale in self._claimed_scales and scale.op != "positive")
        moving = menu[0] if scale in self.counting else menu[0] ** self._pace(scale)
        usual = [*[value for value in tight if value.varies][:1], moving if is_moving else ONE]
        return list(dict.fromkeys((*usual, *menu, *tight)))

    def _pace(self, scale: Term) -> Term:
        """A goal that is off by h^(1/100) fails visibly only if h moves by a high power of the size."""
        powers = [part for part in subterms(*sides(self.roles.goal.claim)) if part.op == "pow"]
        exponents = [power.args[1] for power in powers if power.args[0] is scale]
        finest = max((int(n.value.q) for n in subterms(*exponents) if n.op == "number"), default=1)
        return number(min(finest // 2, _FASTEST)) if finest > _VISIBLE_ROOT else ONE

    def _shapes(self, name: Term, place: int) -> list[Term]:
        marks = self.roles.landmarks(name, place)
        whole = [mark for mark in marks if is_whole(mark)]
        first = min(whole, key=lambda mark: mark.value, default=ZERO)
        marks = [mark if is_integer(mark) else rebuilt("floor", (mark,)) for mark in marks if mark.free]
        last = marks[0] if marks else SIZE
        x = collected(_K - first + ONE) if first.value <= 0 else _K
        since, log = collected(_K - first), floored_log(x)
        spots = list(dict.fromkeys((first, *marks, last, *whole, first + ONE)))
        shapes = [
            ONE,
            *[_spike(_K, spot) for spot in spots],
            x**-HALF,
            ONE / x,
            HALF**since,
            since,
            TWO**since,
        ]
        shapes += [own for weight in self.roles.weights(name) for own in (weight, ONE / weight, weight**TWO)]
        shapes += [step(spot - _K) for spot in spots if spot is not first] + [
            step(last + ONE - _K),
            step(_K - first),
        ]
        shapes += [
            own
            for ratio in self._all_ratios(name)
            for own in (
                ratio**since,
                ONE - ratio**since,
                since * ratio**since,
                ratio**since - ONE,
                step(since) * ratio**since,
            )
        ]
        shapes += [
            collected(last - _K),
            x**-TWO,
            x**HALF,
            x**TWO,
            ONE / (x * log),
            x**-HALF / log,
            log / x,
            log,
            ONE / log,
        ]
        shapes += [x ** number(Fraction(-1, 4)), x * log, step(rebuilt("floor", (HALF * last,)) + ONE - _K)]
        shapes += [
            substitute(own, {_K: x}) * factor
            for own in self.claimed(name)
            for factor in (log, x ** (HALF * HALF))
        ]
        shapes += [HALF ** (degree**since) for degree in self._degrees(name)]
        shapes += [(-ONE) ** since, ONE - TWO * step(_K - first), collected(TWO * _K - first - last)] * (
            name.sign == ANY
        )
        if name.sign == POSITIVE:  # then it is small where it would be zero
            shapes = [
                own + SIZE**-TWO
                if own is since or own.op == "min" or own in shapes[1 : 1 + len(spots)]
                else own
                for own in shapes
            ]
        return list(dict.fromkeys(shapes))

    def _bounds(self, name: Term) -> list[Term]:
        roles = [
            self.roles.role(n, name) for n, given in enumerate(self.roles.givens) if name in given.unknowns
        ]
        return [piece.value for role in roles for piece in role.on_members]

    def _degrees(self, name: Term) -> list[Term]:
        """Of a recursion such as Newton's, and a little above that of one such as the secant method's."""
        parts = [own for bound in self._bounds(name) if len(own := graded(bound, name) or {}) == 1]
        orders = [order for bound in self._bounds(name) for order in _above_the_order(bound, name)]
        return [*orders, *[degree for own in parts for degree in own if degree not in (ZERO, ONE)]]

    def _all_ratios(self, name: Term) -> list[Term]:
        """Its own, and then those of the sequences that may drive it."""
        others = [other for other in self.roles.unknowns if other.op == "function" and other is not name]
        return list(dict.fromkeys(ratio for own in (name, *others) for ratio in self._ratios(own)))[:2]

    def _ratios(self, name: Term) -> list[Term]:
        """The constant factors of a member in the bound on the next."""
        before = member(name, _K - ONE)
        parts = [affine(bound, before, before) for bound in self._bounds(name)]
        factors = [part[0] for part in parts if part and part[0] not in (ZERO, ONE)]
        return [factor for factor in factors if not factor.has_unknown and _K not in factor.free]

    def claimed(self, name: Term) -> list[Term]:
        """The goal's bound on a member, as a formula in its index."""
        left, right = sides(self.roles.goal.claim)
        index = left.indices[0] if left.function is name else None
        is_formula = (
            index
            and not index.args
            and index.free
            and not right.has_unknown
            and self.roles.goal.claim.op == "<~"
        )
        return [substitute(right, {index: _K})] if index and is_formula else []


class Scenario:
    def __init__(self, menus: Menus, decisions: Decisions, size: int = 0) -> None:
        self._menus, self._roles, self._decisions = menus, menus.roles, decisions
        self.options: dict[Hashable, int] = {}  # how many each decision that counts has
        self.sizes = (
            (size or self._pick("size", _POINTS),) if menus.is_point else self._pick("size", menus.curves)
        )
        is_hidden = any(given.is_hidden for given in self._roles.givens)
        self.constant = self._pick("constant", _CONSTANTS if is_hidden else [ONE])
        sample = self._pick("sample", menus.samples)
        self.params = {name: self._pick(name, menus.near(name, value)) for name, value in sample.items()}
        self.scales = {scale: self._pick(scale, menus.values_of(scale)) for scale in menus.scales}
        self.indices = (
            {}
            if menus.is_point
            else {s.name: self._pick(s.name, self._places(s)) for s in self._roles.stretches}
        )
        self._moving: dict[Hashable, list[Term]] = {scale: menus.values_of(scale) for scale in menus.scales}
        self._is_high: dict[Term, bool] = {}
        self._torn: set[Term] = set()  # those that do harm both ways
        self.owned: dict[Term, list[int]] = {}
        self._owners: dict[int, Term] = {}
        self._share_out()
        self.definitions: dict[Term, Prescription] = {}
        self.saturated: list[Term] = []  # the functions whose members are at their bounds
        for name in self._is_high:
            self._define(name)

    def _pick(self, key: Hashable, menu: Sequence[_Option]) -> _Option:
        if len(menu) > 1:
            self.options[key] = len(menu)
        return menu[self._decisions.get(key, 0) % len(menu)]

    def from_a_large_start(self) -> list[Decisions]:
        """Along a curve on which the free members grow, and the goal stays at its first or second index."""
        menus = self._menus
        levels: Decisions = {("level", name): 1 for name in self.saturated if self._is_high[name]}
        found: list[Decisions] = []
        for place, size in enumerate(() if menus.is_point else (ONE, TWO), 1):
            counting = [scale for scale in menus.scales if scale.integer and size in menus.values_of(scale)]
            found.append(levels | {scale: menus.values_of(scale).index(size) for scale in counting})
            found[-1] |= dict.fromkeys(self.indices, place)
        return found

    def with_short_sums(self) -> list[Decisions]:
        """Along a curve on which the counts stay at 1, and a level or another scale moves."""
        menus = self._menus
        counts = [scale for scale in menus.counting if scale.integer and ONE in menus.values_of(scale)]
        short: Decisions = {scale: menus.values_of(scale).index(ONE) for scale in counts}
        changes: list[Decisions] = [
            {key: choice}
            for key, menu in self._moving.items()
            for choice, value in enumerate(menu)
            if key not in short and value in (SIZE, ONE / SIZE)
        ]
        return [short | change for change in ({}, *changes)] if short and not menus.is_point else []

    def with_spikes(self) -> list[Decisions]:
        """Each sequence that has a shape, at its first and at its last index alone."""
        keys = [key for key in self.options if isinstance(key, tuple) and key[0] == "shape"]
        return [dict.fromkeys(keys, spot) for spot in (1, 2) if keys]

    def _places(self, stretch: IndexRange) -> list[Term]:
        _, low, high = stretch
        if any(own and own[0] is stretch.name for own in map(approach, self._roles.goal.within)):
            return [high or SIZE]
        return [high or SIZE, low, low + ONE, *([high - ONE] if high else [])]

    def _share_out(self) -> None:
        """Each given sets one of its unknowns: the nearest to the goal that it bounds on the harmful side."""
        roles = self._roles
        for name in unknowns_in(roles.goal.claim):
            is_high = roles.way(Claim(roles.goal.claim.right, "<=", roles.goal.claim.left), name)
            self._want(name, is_high)
        done = 0
        while done < len(self._is_high):
            name, done = list(self._is_high)[done], done + 1
            self._take(
                name,
                [
                    n
                    for n, given in enumerate(roles.givens)
                    if name in given.unknowns and n not in self._owners
                ],
            )

    def _want(self, name: Term, is_high: bool) -> None:
        if name in self._is_high:
            self._torn |= {name} if is_high != self._is_high[name] else set()
            return
        is_high = self._is_high[name] = self._pick(("way", name), (is_high, not is_high))
        way, self.owned[name], bounding = POSITIVE if is_high else NEGATIVE, [], []
        for position, given in enumerate(self._roles.givens):
            if name in given.unknowns and position not in self._owners:
                ways = self._roles.role(position, name).ways & NONZERO
                is_clear = ways == way or (ways & way and lone(given.line.claim.left) in (name, None))
                bounding += [position] * bool(given.subject is name or (is_clear and not given.subject))
        self._take(name, bounding)

    def _take(self, name: Term, positions: list[int]) -> None:
        for position in positions:
            given = self._roles.givens[position]
            usual = given.subject or name
            others = [other for other in given.unknowns if other is not usual]
            self._owners[position] = self._pick(
                ("owner", frozenset(sides(given.line.claim))), [usual, *others]
            )
        for position in positions:
            claim, owner = self._roles.givens[position].line.claim, self._owners[position]
            for other in self._roles.givens[position].unknowns:
                is_helped = self._roles.way(claim, other)
                is_alike = (
                    self._roles.givens[position].subject is not name
                    or (name in claim.left.free) == self._is_high[name]
                )
                self._want(other, is_helped == is_alike)
            self.owned[owner].append(position)

    def _level(self, name: Term) -> Term:
        """Where no bound is reached."""
        menu = (
            _LEVELS
            if self._menus.is_point
            else [ONE, SIZE, ZERO, SIZE**HALF, ONE / SIZE, SIZE**TWO, -ONE, -SIZE, TWO]
        )
        menu = [value for value in menu if self._can_be(name, value)]
        if not self._is_high[name] and name not in self._torn:
            menu = list(dict.fromkeys([ZERO if name.sign != POSITIVE else ONE / SIZE, *menu]))
        self._moving["level", name] = menu
        return self._pick(("level", name), menu)

    @staticmethod
    def _can_be(name: Term, value: Term) -> bool:
        return bool(shape_sign(value) & name.sign)

    def _shape(self, name: Term) -> Term:
        factors = []
        for place in range(self._roles.arity(name)):
            menu = self._menus.shapes(name, place)
            shape = self._pick(("shape", name, place), [*menu, *[None] * self._menus.is_point])
            factors.append(substitute(shape or self._table(name, place), {_K: hole(place + 1)}))
        if len(factors) == 2:
            factors.append(self._pick(("diagonal", name), (ONE, _spike(_K, hole(2)))))
        if self._menus.has_series and name.sign != POSITIVE:
            factors.append(self._pick(("support", name), (step(SIZE + ONE - _K), ONE)))
        return mul(*factors)

    def _table(self, name: Term, place: int) -> Term:
        marks = [mark for mark in self._roles.landmarks(name, place) if is_whole(mark)]
        first = min(marks, key=lambda mark: mark.value, default=ZERO)
        menu = [value for value in _MEMBERS if self._can_be(name, value)]
        values = [self._pick(("member", name, place, n), menu) for n in range(_TABLE)]
        starts = [value * _spike(_K, first + number(n)) for n, value in enumerate(values[:-1])]
        return add(*starts, values[-1] * step(_K - first - number(_TABLE - 2)))

    def _shrunk(self, name: Term, pieces: list[Limiter]) -> tuple[Limiter, ...]:
        """A start, a level or a quantity may do more harm short of its bound."""
        share = (
            self._pick(("share", name), (ONE, HALF, ZERO, ONE / SIZE, number(Fraction(1, 10))))
            if pieces
            else ONE
        )
        return tuple(
            piece if share is ONE else piece._replace(value=share * piece.value, rule=None)
            for piece in pieces
        )

    def _define(self, name: Term) -> None:
        is_high, positions = self._is_high[name], self.owned[name]
        roles = [self._roles.role(position, name) for position in positions]
        if name.op == "quantity":
            pieces = self._shrunk(name, [piece for role in roles for piece in role.on_members])
            self.definitions[name] = Prescription(self._level(name), pieces, is_high)
            return
        indexed = [role for n, role in zip(positions, roles, strict=True) if self._roles.givens[n].stretches]
        way = POSITIVE if is_high else NEGATIVE
        is_usual = any(role.on_members for role in indexed) and all(
            r.on_members or not r.ways & way for r in roles
        )
        if any(role.on_members for role in roles) and self._pick(
            ("saturated", name), (is_usual, not is_usual)
        ):
            steps = [role for role in indexed if role.is_recursive]
            others = [piece for role in roles if role not in steps for piece in role.on_members]
            pieces = (*self._shrunk(name, others), *[piece for role in steps for piece in role.on_members])
            is_stepwise = any(role.is_stepwise for role in roles)
            free = self._level(name) * (self._shape(name) if self._menus.is_point else ONE)
            self.definitions[name] = Prescription(free, pieces, is_high, is_stepwise)
            self.saturated.append(name)
            return
        level, shape = level_of(name), shape_of(name)
        pieces = self._shrunk(name, [piece for role in roles for piece in role.on_the_level])
        self.definitions[level] = Prescription(self._level(name), pieces, is_high)
        self.definitions[shape] = Prescription(self._shape(name))
        holes = [hole(place + 1) for place in range(self._roles.arity(name))]
        self.definitions[name] = Prescription(level * member(shape, *holes))
