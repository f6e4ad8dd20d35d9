"""Proposes witnesses that reach a closed bound: for each of its terms, a faint multiple of that term."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

from bnd.analysis.members import members, values_matching
from bnd.kernel.entanglement import unknowns
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Claim, Hypothesis, Statement, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    SCALES,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    exp,
    floored_log,
    hole,
    is_whole,
    member,
    minimum,
    mul,
    number,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.search.budget import Budget, giving_way
from bnd.search.refutation.confirming import equations
from bnd.search.refutation.folding import step
from bnd.search.refutation.instances import Values
from bnd.search.refutation.recursion import solved_for
from bnd.search.sequences.linearity import linear_in, summands
from bnd.search.solving.bounds import ClosedBounds, Solution
from bnd.search.solving.drains import Drain, base_and_power
from bnd.search.solving.floors import FAINT, Floors
from bnd.search.solving.paces import OpenOrder, factors_of
from bnd.search.solving.surrogates import RegimeBounds, Surrogates

_K = hole(1)
_HASTE = (ONE, TWO, number(4))  # by so much a witness may fade faster than an exponential bound


def floors_of(surrogates: Surrogates, estimate: RegimeBounds, budget: Budget) -> dict[Term, Term]:
    """What each term is confirmed to reach: of the parts of its bound, or of ones a little lower."""
    found: dict[Term, Term] = {}
    with giving_way():
        witnesses = _Witnesses(surrogates, estimate, budget)
        for term, bound in estimate.bounds.items():
            parts = [own for part in summands(bound) if (own := witnesses.floor(term, part))]
            found |= {term: add(*parts)} if parts else {}
    return found


def _pinned(statement: Statement, pins: Values) -> Statement:
    lines = [Hypothesis(Claim(a, "<=", b)) for pair in pins.items() for a, b in (pair, pair[::-1])]
    return replace(statement, hypotheses=(*statement.hypotheses, *lines))


def _damping(factor: Term, index: Term) -> Term | None:
    """The d of exp(-d*k), if it moves with the scales."""
    own = linear_in(factor.args[0], index) if factor.op == "exp" else None
    is_fading = own and own[0].varies and (first := factors_of(own[0])[0]).op == "number" and first.value < 0
    return -own[0] if own and is_fading else None


class _Witnesses:
    def __init__(self, surrogates: Surrogates, estimate: RegimeBounds, budget: Budget) -> None:
        self._solver: ClosedBounds = estimate.solver
        self._has_choices = bool(surrogates.statement.choices)
        self._solutions = dict(self._solver.solutions)
        free = surrogates.free
        self._parameters = {name for name in variables(*free.terms()) if name.op == "param"}
        starts = [name for name in variables(*estimate.bounds.values()) if name.op == "quantity"]
        # A value that stays in the bound may be any, so it becomes a scale.
        self._pins = {name: variable(f"value {n}", "positive") for n, name in enumerate(starts)}
        free = _pinned(replace(free, assumptions=(*free.assumptions, *estimate.when)), self._pins)
        chosen = {choice.scale for choice in surrogates.statement.choices}
        begun = [  # what holds for only the first few values of a free scale is no rate
            Claim(own.step.span.first, "<=", name.indices[0])
            for name in members(*estimate.bounds)
            if (own := self._solutions.get(name.function or name)) and is_whole(own.step.span.first)
            if name.indices[0].op == "large" and name.indices[0] not in chosen
        ]
        self._floors = Floors(free, budget, tuple(begun))
        self._lines = self._floors.givens

    def floor(self, term: Term, part: Term) -> Term | None:
        steps = [own.step for own in self._solutions.values()]
        is_first = self._has_an_equation or any(
            not own.lags and own.claim.free & self._parameters for own in steps
        )
        if is_first and self._floors.by_equality(self._fixed, term, part):
            return part
        for floor in self._lower(part):
            if any(self._floors.by_formulas(values, term, floor) for values in self._shapes):
                return floor
        return part if steps and not is_first and self._floors.by_equality(self._fixed, term, part) else None

    @cached_property
    def _has_an_equation(self) -> bool:
        """Among the steps. No faint multiple meets that."""
        pairs = equations([replace(line, indices=(), within=()) for line in self._lines])
        return any(len(members(*sides(one.claim))) > 1 for one, _ in pairs)

    def _lower(self, part: Term) -> Iterator[Term]:
        """A choice may do no better for these."""
        yield part
        if self._has_choices and any(own.op == "exp" for own in factors_of(part)):
            for haste in _HASTE[1:]:
                yield mul(*[exp(haste * f.args[0]) if f.op == "exp" else f for f in factors_of(part)])
        elif self._has_choices:
            yield minimum(ONE, part)

    # The unknowns that the witness is about

    @cached_property
    def _shapes(self) -> list[Values]:
        found = [
            values for drain, last in self._solver.drains.items() for values in self._drained(drain, last)
        ]
        for name, solution in reversed(self._solutions.items()):
            for formula in chain(*map(self._formulas, self._parts(name))) if name.op == "function" else ():
                found += ({name: own} for own in self._started(name, formula, solution))
            if solution.step.subject.function is name and solution.step.lags and _is_doubling(solution.bound):
                found.append({name: substitute(solution.bound, {self._solver.index: _K})})
        pinned = [{name: substitute(own, self._pins) for name, own in values.items()} for values in found]
        return list(map(self._completed, pinned))

    def _parts(self, name: Term) -> list[Term]:
        """Of the bound on its members."""
        solver, (own, bound) = self._solver, self._solutions[name]
        if own.subject.function is name and own.subject.indices[0] is not solver.index:  # it runs backwards
            values = [_set(own.subject, solver.paces.plain(part), solver.index) for part in summands(bound)]
            return [value[name] for value in values if value]
        with suppress(OpenOrder), giving_way():
            return summands(substitute(solver.on(member(name, solver.index)), {solver.index: _K}))
        return []

    def _formulas(self, part: Term) -> Iterator[Term]:
        """Of its size, and defined from the index 0 on."""
        fading = {own: d for own in factors_of(part) if (d := _damping(own, _K))}
        rest = [own for own in factors_of(part) if own not in fading]
        is_singular = any(
            own.op == "log" or (own.op == "pow" and own.args[0] is _K and not _is_positive(own.args[1]))
            for own in subterms(part)
            if _K in own.free
        )
        shifted = substitute(part, {_K: _K + ONE})
        if fading:  # a power is easier than an exponential, and no smaller
            for haste in _HASTE:
                yield mul(*rest, *[(ONE + haste * d) ** -_K for d in fading.values()])
        elif not is_singular:
            yield part
        elif any(own.op in SCALES for own in part.free):
            yield from (shifted, *self._levelled(part))
        else:  # the second outweighs what the first may miss its own recursion by
            yield from (shifted, shifted * (ONE + ONE / floored_log(_K + TWO)))

    def _levelled(self, part: Term) -> Iterator[Term]:
        """(h*k)^-r, from a start at 1."""
        pace = self._solver.paces.leading(substitute(part, {_K: self._solver.index}))
        if (power := pace.powers[0]) is not ZERO:
            yield (ONE + self._solver.paces.tidy(pace.weight ** (ONE / power)) * _K) ** power

    def _started(self, name: Term, formula: Term, solution: Solution) -> Iterator[Term]:
        """As it is, and with the first members at zero or where an equation has them."""
        first, known = solution.step.span.first, self._equal(name)
        if not known:
            yield FAINT * formula
        if solution.step.span.index.integer:
            spikes = [value * step(_K - at + ONE) * step(at - _K + ONE) for at, value in known.items()]
            yield add(FAINT * formula * step(_K - first + ONE), *spikes)

    def _equal(self, name: Term) -> dict[Term, Term]:
        pairs = [(one.claim.left, one.claim.right) for one, _ in equations(self._lines)]
        pairs += [pair[::-1] for pair in pairs]
        return {
            a.indices[0]: b for a, b in pairs if a.function is name and not b.has_unknown and b is not ZERO
        }

    def _drained(self, drain: Drain, last: Term) -> Iterator[Values]:
        """The sources feed the drain, or a potential does, at an even pace up to the last index."""
        span, index = drain.row.span, drain.row.span.index
        spent = {name: ZERO for own in drain.potentials for name in unknowns(own.atom.free)}
        for part in summands(self._solver.on(drain.source)):
            yield spent | _set(drain.atom, FAINT * part / drain.rate, index)
        atom, lead, _ = drain.potentials[0]
        end = collected((span.last or last + ONE) + TWO)
        cut = ONE if span.last else step(end - index)
        for start in summands(self._solver.on(span.at(atom, span.first - ONE))):
            share = FAINT * start / end
            fall = _set(drain.atom, share * lead / drain.rate, index, cut)
            yield spent | fall | _set(atom, share * (end - ONE - index), index, cut)

    # The other unknowns

    @cached_property
    def _fixed(self) -> Values:
        """Each that a line bounds by a formula is at that bound."""
        values: Values = {}
        recursive = {name for own in self._solutions.values() for name in unknowns(own.step.subject.free)}
        for line in self._lines:
            names = unknowns(line.claim.free)
            if len(names) == 1 and names.isdisjoint({*values, *recursive, *self._potentials}):
                values |= _tight(line, *names)
        return values

    @cached_property
    def _potentials(self) -> set[Term]:
        atoms = [own.atom for drain in self._solver.drains for own in drain.potentials]
        return set[Term]().union(*[unknowns(atom.free) for atom in atoms])

    def _completed(self, values: Values) -> Values:
        """A sequence that feeds the witness is less faint than it. The others make a line tight."""
        values = self._fixed | values
        for name, own in self._solutions.items():
            if name.op == "function" and name not in values and unknowns(own.step.subject.free) == {name}:
                values[name] = FAINT**HALF * add(*[next(self._formulas(part)) for part in self._parts(name)])
        lines = sorted(self._lines, key=lambda line: len(members(*sides(line.claim))))
        for line in lines * len(lines):
            if len(missing := unknowns(line.claim.free) - values.keys()) == 1:
                values |= _tight(line, *missing)
        return values


def _is_doubling(bound: Term) -> bool:
    """As in Newton's method, where a constant factor would compound."""
    exponents = [part.args[1] for part in subterms(bound) if part.op == "pow"]
    return any(part.op == "pow" and part.args[1].varies for part in subterms(*exponents))


def _is_positive(exponent: Term) -> bool:
    return exponent.op == "number" and exponent.value > 0


def _set(atom: Term, value: Term, index: Term, cut: Term = ONE) -> Values:
    """The formula with which a power of a member has this value."""
    base, power = base_and_power(atom)
    [name] = members(base)[:1]
    places = values_matching([index], name, member(name.function or name, _K))
    formula = cut * value ** (ONE / power)
    return {name.function: substitute(formula, {index: places[0]})} if places and name.function else {}


def _tight(line: Line, name: Term) -> Values:
    """If it stands in just one place, which moves with the line's index."""
    heads = [own for own in members(*sides(line.claim)) if own.function is name] or [name]
    bounds = solved_for(line, heads[0]) if len(heads) == 1 and heads[0].op == "quantity" else []
    if bounds and heads[0] is name and not line.indices:
        return {name: bounds[0].value}
    is_moving = len(line.indices) == len(heads[0].indices) == 1 and line.indices[0] in heads[0].free
    return _set(heads[0], bounds[0].value, line.indices[0]) if bounds and is_moving else {}
