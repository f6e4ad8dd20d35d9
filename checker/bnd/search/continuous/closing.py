"""Bounds the rate of an energy by a function of the energy itself, by trading away the other unknowns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from bnd.kernel.monotonicity import trend
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    is_whole,
    maximum,
    number,
    quantity,
    rebuilt,
    replaced,
    substitute,
    subterms,
)
from bnd.search.budget import giving_way
from bnd.search.continuous.energies import Energy, functions_of, is_never_negative
from bnd.search.continuous.formulas import (
    Expansion,
    Powers,
    SolvedPower,
    antiderivative,
    degree_in,
    expanded,
    joined,
    monomial,
    raised,
    simplified,
    solved,
    tidy,
    without,
)
from bnd.search.continuous.signs import atoms
from bnd.search.continuous.window import Law, Window
from bnd.search.sequences.argument import gap

_MOST_TRADES = 120  # that one search may try: some hundredths of a second
_CAPS = (HALF, number(3) / number(4), ONE)  # shares of a dissipation that smallness may be asked to absorb


class Trade(NamedTuple):
    """The next bound on the rate times the energy's side, and the laws from which it follows."""

    bound: Term
    laws: tuple[Law, ...] = ()
    cap: Term | None = None  # it holds while the energy is at most this
    floor: Term | None = None  # or at least this


class Closure(NamedTuple):
    level: Term  # stands for the energy
    trades: tuple[Trade, ...]

    @property
    def cap(self) -> Term | None:
        return next((trade.cap for trade in self.trades if trade.cap), None)

    @property
    def floor(self) -> Term | None:
        return next((trade.floor for trade in self.trades if trade.floor), None)

    def then(self, trade: Trade) -> Closure:
        return Closure(self.level, (*self.trades, trade))


class _Fact(NamedTuple):
    term: Term  # is not negative
    laws: tuple[Law, ...]


class Closer:
    def __init__(self, window: Window, energy: Energy) -> None:
        self._window, self._energy = window, energy
        self.level = quantity("(level)", NONNEGATIVE if is_never_negative(window, energy) else ANY)
        self._value = window.abstract(energy.value)
        self._rate = window.abstract(energy.side * energy.rate)
        self._facts = [_Fact(window.abstract(gap(law.claim)), (law,)) for law in window.plain_laws]
        self._own = functions_of(energy.value)
        self._wanted = functions_of(*window.wanted_integrals)
        self._twins = {own: window.twin(own) for own in list(window.meanings) if own in self._value.free}
        self._names = {*window.meanings, self.level}
        self._tried = 0

    def closures(self, claimed: Term) -> Iterator[Closure]:
        """`claimed` is the rate of the goal's exponential."""
        seen, energy = set(), self._energy
        first = Trade(energy.side * energy.rate, cap=self._proviso())
        start = self._without_remainders(Closure(self.level, (first, Trade(self._plain(self._rate)))))
        is_an_identity = not energy.laws and any(atom.op == "derivative" for atom in atoms(energy.rate))
        as_it_is = [start] * (is_an_identity and not energy.bounded)
        for closed in chain(
            as_it_is,
            self._at_the_rate(start, claimed),
            self._as_its_own_coefficient(start),
            self._from(start, self._facts, ()),
        ):
            for closure in self._variants(self._with_plain_coefficients(closed)):
                if (key := (closure.trades[-1].bound, closure.cap, closure.floor)) not in seen:
                    seen.add(key)
                    yield closure

    def _proviso(self) -> Term | None:
        """The level up to which the laws apply."""
        window, value = self._window, self._value
        for _, law in self._energy.laws:
            line = window.argument.line(law.position)
            for claim in (
                c.substituted(dict(zip(line.indices, law.values, strict=True))) for c in line.provided
            ):
                names = [name for name in window.meanings if name in value.free]
                found = self._solved(window.abstract(gap(claim)), names[0]) if len(names) == 1 else None
                if found and found.is_upper and window.time not in window.concrete(found.value).free:
                    return simplified(
                        substitute(value, {names[0]: raised(found.value, tidy(ONE / found.degree))})
                    )
        return None

    def _at_the_rate(self, closure: Closure, rate: Term) -> Iterator[Closure]:
        """For an energy of several variables, the prover may see what no trades show."""
        window, bound = self._window, closure.trades[-1].bound
        if rate is not ZERO and len(self._value.free & self._names) > 1 and self._energy.side is ONE:
            facts = [fact for fact in self._facts if fact.laws[0] not in window.estimates]
            if window.seems_signed(rate * self._value - bound, [fact.term for fact in facts]):
                yield closure.then(Trade(rate * self.level, tuple(fact.laws[0] for fact in facts)))

    def _as_its_own_coefficient(self, closure: Closure) -> Iterator[Closure]:
        """Where the integral of y is known, y^2 is that coefficient times y, and y is that source."""
        window, bound, parts = self._window, closure.trades[-1].bound, []
        if self._energy.laws and not any(atom.args for atom in atoms(window.goal.claim.left)):
            for part in [monomial(*item) for item in expanded(bound, self._names).items()]:
                factors = (
                    [(ONE, part), (self._value, self._plain(part / self._value))]
                    if window.sign(part) & POSITIVE
                    else []
                )
                known = [
                    a * substitute(b, self._twins)
                    for a, b in factors
                    if b.free & self._twins.keys() and window.multiple(window.concrete(b))
                ]
                parts.append(known[0] if known else part)
            if not (changed := self._plain(add(*parts))).free.isdisjoint(self._twins.values()):
                yield from self._from(closure.then(Trade(changed)), self._facts, ())

    def _with_plain_coefficients(self, closure: Closure) -> Closure:
        """Up to a constant, a growth rate without an antiderivative gives way to one in powers of one sum."""
        window, time = self._window, self._window.time
        slope = expanded(closure.trades[-1].bound, self._names).get(((self.level, ONE),), ZERO)
        for powers, factor in expanded(slope, {time}).items() if window.goal.claim.op == "<~" else ():
            part = monomial(powers)
            if window.sign(factor) == POSITIVE and not antiderivative(part, time, lambda own: own is ZERO):
                logs = [own.args[0] for own in subterms(part) if own.op == "ln" and time in own.free]
                base = logs[0] if logs else simplified(ONE + time - window.start)
                sums = {
                    own: raised(base, found[1])
                    for own, _ in powers
                    if own.op == "add" and (found := self._by_degree(own, time))
                }
                with giving_way():
                    _, law = window.constant(part, simplified(replaced(part, sums), time))
                    gain = factor * gap(law.claim) * self.level
                    closure = closure.then(Trade(self._plain(closure.trades[-1].bound + gain), (law,)))
        return closure

    def _plain(self, term: Term) -> Term:
        return joined(expanded(term, self._names))

    def _without_remainders(self, closure: Closure) -> Closure:
        """Each variable of either sign whose size is bounded gives way to that bound."""
        for fact in self._facts:
            sizes = [part for part in subterms(fact.term) if part.op == "abs" and part.args[0] in self._names]
            for size in sizes[:1]:
                name, bound = size.args[0], closure.trades[-1].bound
                found = self._solved(replaced(fact.term, {size: name}), name)
                if (
                    found
                    and found.is_upper
                    and found.degree is ONE
                    and name in bound.free
                    and name not in self._value.free
                ):
                    parts = expanded(replaced(bound, {size: found.value}), self._names)
                    own = [self._at_its_size(*item, name, found.value) for item in parts.items()]
                    closure = closure.then(Trade(self._plain(add(*own)), fact.laws))
        return closure

    def _at_its_size(self, powers: Powers, coefficient: Term, name: Term, size: Term) -> Term:
        if not (degree := degree_in(powers, name)) or degree is ZERO:
            return monomial(powers, coefficient)
        rest = monomial(without(powers, name), coefficient)
        sign = self._window.sign(rest)
        return raised(size, degree) * (
            rest if not sign & NEGATIVE else rebuilt("abs", (rest,)) if sign & POSITIVE else -rest
        )

    def _from(self, closure: Closure, facts: Sequence[_Fact], done: tuple[Term, ...]) -> Iterator[Closure]:
        self._tried += 1
        if self._tried > _MOST_TRADES:
            return
        self._window.argument.budget.spend()
        bound = closure.trades[-1].bound
        left = [name for name in self._window.meanings if name in bound.free and name not in done]
        mixed = [name for name in left if self._is_mixed(bound, name)]
        if self.level not in done:
            for name in mixed:
                if sum(own in self._value.free for own in left) > 1:
                    for trade in self._absorbed(bound, name):
                        yield from self._pivoted(closure.then(trade), facts)
            yield from self._pivoted(closure, facts)
        elif not left:
            yield closure
        else:
            name = min(
                left,
                key=lambda own: (
                    not (own in self._value.free and self._window.meanings[own].args) or own in mixed,
                    own not in mixed,
                    self._is_coefficient(own),
                    own in self._value.free,
                ),
            )
            if self._is_coefficient(name):
                yield from self._from(closure, facts, (*done, name))
            for trade in self._trades(bound, name, facts, done):
                if not (trade.cap and closure.cap):
                    yield from self._from(
                        closure.then(trade), facts, done + (name,) * (name not in trade.bound.free)
                    )
            if not self._is_coefficient(name) and self._may_stay(name) and not self._is_dissipated(name):
                yield from self._from(closure, facts, (*done, name))

    def _pivoted(self, closure: Closure, facts: Sequence[_Fact]) -> Iterator[Closure]:
        """One variable of the energy gives way to its level."""
        bound, equation = closure.trades[-1].bound, self._value - self.level
        options = [name for name in self._window.meanings if name in self._value.free]
        for name in sorted(
            options, key=lambda own: (bool(self._window.meanings[own].args), own not in bound.free)
        ):
            if found := self._solved(equation, name):
                degree, value, _ = found
                if name.sign == ANY and degree is not ONE:
                    moved = [
                        self._with_power(term, name, degree, value)
                        for term in (bound, *[f.term for f in facts])
                    ]
                    more = [_Fact(value - raised(name, degree), ())]
                else:
                    value = raised(value, tidy(ONE / degree))
                    moved = [
                        substitute(term, {name: value}) for term in (bound, *[fact.term for fact in facts])
                    ]
                    more = [_Fact(found.value, ())] * (name.sign != ANY and len(options) > 1)
                rest = [_Fact(self._plain(term), f.laws) for term, f in zip(moved[1:], facts, strict=True)]
                trade = Trade(self._plain(moved[0]))
                yield from self._from(closure.then(trade), [*rest, *more], (self.level,))
                return
        # Its weight may be zero, but a law may have the whole energy.
        whole = [_Fact(self._plain(fact.term - equation), fact.laws) for fact in facts]
        if found_whole := [fact for fact in whole if options and fact.term.free.isdisjoint(options)]:
            yield from self._from(closure, [*found_whole, *facts], (self.level,))

    def _with_power(self, term: Term, name: Term, degree: Term, value: Term) -> Term:
        """For a variable of either sign, with an even degree."""
        parts, size = [], raised(value, tidy(ONE / degree))
        for powers, coefficient in expanded(
            replaced(term, {rebuilt("abs", (name,)): size}), self._names
        ).items():
            times = tidy((degree_in(powers, name) or ZERO) / degree)
            own = monomial(without(powers, name), coefficient * raised(value, times))
            parts.append(own if is_whole(times) and times is not ZERO else monomial(powers, coefficient))
        return add(*parts)

    def _solved(self, term: Term, name: Term) -> SolvedPower | None:
        return solved(term, name, self._names, self._window.sign)

    def _is_coefficient(self, name: Term) -> bool:
        meaning = self._window.meanings[name]
        is_wanted = all(own in self._wanted for own in functions_of(meaning))
        return is_wanted and self._may_stay(name) and not self._is_dissipated(name)

    def _is_dissipated(self, name: Term) -> bool:
        """Or else bounded by the energy."""
        function, own = self._window.meanings[name].function, self._value.free & self._names
        if function in self._own and any(
            name in fact.term.free and fact.term.free & own for fact in self._facts
        ):
            return True
        areas = [atom for atom in atoms(self._window.goal.claim.left) if atom.args]
        if function in functions_of(*areas) and not all(atom.args for atom in atoms(self._energy.value)):
            return True
        is_spent = function in self._own or function in self._window.goal.claim.left.free
        return is_spent and self._energy.side is ONE and bool(self._trend(self._rate, name) & NEGATIVE)

    def _may_stay(self, name: Term) -> bool:
        meaning = self._window.meanings[name]
        is_continuous = bool(meaning.args) or meaning.function in self._window.continuous
        return name not in self._value.free and is_continuous

    def _trend(self, term: Term, name: Term) -> int:
        """What stands under a root is not negative."""
        roots = [part for part in subterms(term) if part.op == "pow" and not is_whole(part.args[1])]
        known = {own for root in roots for own in (root, root.args[0])}
        return trend(
            term, name, lambda part: self._window.sign(part) & (NONNEGATIVE if part in known else ANY)
        )

    def _is_mixed(self, bound: Term, name: Term) -> bool:
        way = self._trend(bound, name)
        return bool(way & POSITIVE and way & NEGATIVE)

    def _trades(
        self, bound: Term, name: Term, facts: Sequence[_Fact], done: Sequence[Term]
    ) -> Iterator[Trade]:
        if self._is_mixed(bound, name):
            yield from self._small(bound, name, facts)
            yield from self._absorbed(bound, name)
        gone = {own for own in done if own not in bound.free and own is not self.level}
        usable = [fact for fact in facts if name in fact.term.free and fact.term.free.isdisjoint(gone)]
        parts = expanded(bound, self._names)
        ways = {powers: self._way(powers, own, name) for powers, own in parts.items()}
        for is_upper in (False, True):
            moving = [powers for powers, way in ways.items() if way & (POSITIVE if is_upper else NEGATIVE)]
            for value, laws in self._bounds(name, usable, facts, is_upper) if moving else ():
                traded = [
                    self._traded(p, c, name, value, is_upper) if p in moving else monomial(p, c)
                    for p, c in parts.items()
                ]
                if all(traded):
                    yield Trade(self._plain(add(*filter(None, traded))), laws)
            if moving:
                return

    def _way(self, powers: Powers, coefficient: Term, name: Term) -> int:
        way = self._trend(monomial(powers, coefficient), name)
        return POSITIVE if way & POSITIVE else way & NEGATIVE

    def _traded(
        self, powers: Powers, coefficient: Term, name: Term, value: Term, is_upper: bool
    ) -> Term | None:
        """A coefficient of either sign gives way to its positive part."""
        if self._trend(monomial(powers, coefficient), name) & (NEGATIVE if is_upper else POSITIVE):
            if name.sign == ANY or coefficient.has_unknown or self._window.sign(monomial(powers)) & NEGATIVE:
                return None
            coefficient = maximum(ZERO, coefficient)
        return substitute(monomial(powers, coefficient), {name: value})

    def _bounds(
        self, name: Term, usable: Sequence[_Fact], facts: Sequence[_Fact], is_upper: bool
    ) -> Iterator[tuple[Term, tuple[Law, ...]]]:
        for fact in sorted(usable, key=lambda own: self.level not in own.term.free):
            fact = fact if self._solved(fact.term, name) else self._with_constants(fact, name, facts)
            if (found := self._solved(fact.term, name)) and found.is_upper == is_upper:
                degree, value, _ = found
                if (
                    degree is ONE
                    or is_upper
                    or (name.sign != ANY and not self._window.sign(value) & NEGATIVE)
                ):
                    yield raised(value, tidy(ONE / degree)), fact.laws
        if not is_upper and name.sign != ANY:
            yield ZERO, ()

    def _with_constants(self, fact: _Fact, name: Term, facts: Sequence[_Fact]) -> _Fact:
        """Its other variables give way to bounds that do not move, as a conserved mass does."""
        for other in [own for own in self._window.meanings if own in fact.term.free and own is not name]:
            if not self._trend(fact.term, other) & NEGATIVE:
                for value, laws in self._bounds(
                    other, [f for f in facts if f.term.free & self._names == {other}], (), True
                ):
                    return self._with_constants(
                        _Fact(substitute(fact.term, {other: value}), fact.laws + laws), name, facts
                    )
        return fact

    # Young's inequality

    def _by_degree(self, bound: Term, name: Term) -> tuple[dict[Term, Term], Term] | None:
        """The coefficient of each power of the variable, and the highest degree."""
        parts = expanded(bound, {name})
        degrees = [degree for powers in parts if (degree := degree_in(powers, name))]
        sign = self._window.sign
        top = [own for own in degrees if all(not sign(tidy(own - other)) & NEGATIVE for other in degrees)]
        is_plain = len(degrees) == len(parts) and top
        return (dict(zip(degrees, parts.values(), strict=True)), top[0]) if is_plain else None

    def _absorbed(self, bound: Term, name: Term) -> Iterator[Trade]:
        """Half of the highest power takes in the lower ones, or all of it does."""
        found = self._by_degree(bound, name)
        if found and self._window.sign(found[0][found[1]]) == NEGATIVE:
            for share in (HALF, ONE):
                yield from self._young(found[0], name, found[1], -share * found[0][found[1]])

    def _young(self, parts: dict[Term, Term], name: Term, top: Term, room: Term) -> Iterator[Trade]:
        sign = self._window.sign
        lower = [
            d for d, own in parts.items() if d not in (ZERO, top) and sign(own * raised(name, d)) & POSITIVE
        ]
        total = [own * raised(name, degree) for degree, own in parts.items() if degree not in lower]
        for degree in lower:
            own, share = parts[degree], tidy(room / number(len(lower)))
            if tidy(top - TWO * degree) is ZERO:
                total.append(own**TWO / (number(4) * share))
            elif sign(own) & NEGATIVE or name.sign == ANY or sign(degree) != POSITIVE:
                return
            else:
                total.append(
                    raised(own, tidy(top / (top - degree))) / raised(share, tidy(degree / (top - degree)))
                )
        if lower:
            yield Trade(self._plain(add(*total, room * raised(name, top))))

    # Smallness

    def _small(self, bound: Term, name: Term, facts: Sequence[_Fact]) -> Iterator[Trade]:
        """Where the level multiplies the dissipation: by a bound that it has, or while it is small."""
        parts = expanded(bound, self._names)
        rising = [
            p
            for p, c in parts.items()
            if name in dict(p) and self.level in dict(p) and self._way(p, c, name) & POSITIVE
        ]
        if len(rising) != 1:
            return
        [powers] = rising
        own, rest = monomial(powers, parts[powers]), bound - monomial(powers, parts[powers])
        known = [fact for fact in facts if fact.term.free & self._names == {self.level}]
        for value, laws in self._bounds(self.level, known, (), True):
            yield Trade(self._plain(rest + substitute(own, {self.level: value})), laws)
        if (room := parts.get(without(powers, self.level))) and self._window.sign(room) == NEGATIVE:
            yield from self._capped(
                parts, powers, without(powers, self.level), [-share * room for share in _CAPS]
            )

    def _capped(self, parts: Expansion, high: Powers, low: Powers, rooms: Sequence[Term]) -> Iterator[Trade]:
        excess = tidy(dict(high)[self.level] - dict(low).get(self.level, ZERO))
        for room in rooms:
            cap = simplified(raised(room / parts[high], tidy(ONE / excess)))
            if self._window.time not in cap.free:
                rest = joined({powers: own for powers, own in parts.items() if powers != high})
                yield Trade(self._plain(rest + monomial(low, room)), cap=cap)

    def _large(self, closure: Closure, parts: dict[Term, Term], top: Term) -> Iterator[Closure]:
        """Above some level, half of a steep damping outweighs the rest."""
        window, level = self._window, self.level
        lower = [degree for degree, own in parts.items() if degree is not top and window.sign(own) & POSITIVE]
        if (
            lower
            and window.sign(parts[top]) == NEGATIVE
            and all(window.sign(parts[d]) == POSITIVE for d in lower)
        ):
            share = tidy(-parts[top] / number(2 * len(lower)))
            floor = add(*[simplified(raised(parts[d] / share, tidy(ONE / (top - d)))) for d in lower])
            if window.time not in floor.free:
                for degree in lower:
                    gain = share * raised(level, top) - parts[degree] * raised(level, degree)
                    closure = closure.then(Trade(self._plain(closure.trades[-1].bound + gain), floor=floor))
                yield closure.then(Trade(self._plain(HALF * parts[top] * raised(level, top))))

    def _variants(self, closure: Closure) -> Iterator[Closure]:
        """The closure, and linear ones that are weaker."""
        yield closure
        window, level, bound = self._window, self.level, closure.trades[-1].bound
        found = self._by_degree(bound + ZERO * level, level)
        if not found or self._energy.side is not ONE or level.sign == ANY:
            return
        parts, linear = found[0], found[0].get(ONE, ZERO)
        higher = [degree for degree in parts if window.sign(tidy(degree - ONE)) == POSITIVE]
        damping = -add(
            *[own for own in expanded(linear, self._names).values() if window.sign(own) == NEGATIVE]
        )
        if falling := [degree for degree in higher if not window.sign(parts[degree]) & ~NONPOSITIVE]:
            yield from self._large(closure, parts, found[1])
            rest = add(
                *[own * raised(level, degree) for degree, own in parts.items() if degree not in falling]
            )
            yield from self._variants(closure.then(Trade(self._plain(rest))))
        elif len(higher) == 1 and not closure.cap and not parts[higher[0]].free & self._names:
            rooms = [share * damping for share in _CAPS] if window.sign(damping) == POSITIVE else [ONE]
            for trade in self._capped(
                expanded(bound, self._names), ((level, higher[0]),), ((level, ONE),), rooms
            ):
                yield from self._variants(closure.then(trade))
        elif not higher:
            rooms = [HALF * damping, damping] if window.sign(damping) == POSITIVE else [ONE]
            for room in rooms:
                yield from (closure.then(trade) for trade in self._young(parts, level, ONE, room))
