"""What a variable or an atom lies above or below, and the move that puts a bound in its place."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations
from math import lcm

from flint import fmpq

from bnd.kernel.certificate import Axiom
from bnd.kernel.factored import Factored
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import MINUS_ONE, ONE, Term, add, is_integer, linear, number
from bnd.kernel.theories.extremes import candidates
from bnd.search.analytic.aims import Aim, Move, Planner, plus, times
from bnd.search.analytic.cases import by_sign
from bnd.search.analytic.ranges import Bounds, KnownSign, sign_at
from bnd.search.analytic.writing import Script, known
from bnd.search.analytic.zeros import atoms_of, by_powers

_SIMPLE = 12  # the largest denominator of a number that is guessed
_SHARES = (2, 3, 4, 6, 10, 24, 100)  # denominators of the parts into which a budget is split
_HIGHEST = 64  # power of an atom that is exchanged: each lower one makes a summand
_SMALL_INTEGER = 100  # an extreme value beyond this is an accident of the points


def simple(value: fmpq, denominator: int = _SIMPLE) -> fmpq:
    near = Fraction(int(value.p), int(value.q)).limit_denominator(denominator)
    return fmpq(near.numerator, near.denominator)


def by_rule(planner: Planner, axiom: Axiom, claim: Claim) -> KnownSign:
    """Enters the one claim of an axiom as a hint."""
    planner.hints[known(claim)] = lambda _: Move(write=lambda script: script.apply(axiom))
    return known(claim)


def _attained(extreme: Term, bound: Term, aim: Aim) -> Move:
    """A bound on each candidate is one on the extreme."""
    is_least, axiom = OPERATORS[extreme.op].is_least, Axiom("extreme_attained", (extreme,))
    gaps = [
        (extreme - part, part - bound) if is_least else (part - extreme, bound - part)
        for part in candidates(extreme)
    ]

    def show(first: Term, second: Term, script: Script) -> None:
        script.apply(Axiom("rewritten", (aim.term, plus(first, second), aim.op)))

    cases = [(aim.within, partial(show, *pair)) for pair in gaps]
    needs = [aim.at(second, aim.strict) for _, second in gaps]
    return Move(needs, None, lambda script: script.by_cases(aim, axiom, cases))


def _of_extreme(planner: Planner, within: Bounds, extreme: Term) -> Iterator[Term]:
    is_least, parts = OPERATORS[extreme.op].is_least, candidates(extreme)
    for position, part in enumerate(parts):
        claim = Claim(extreme, "<=", part) if is_least else Claim(part, "<=", extreme)
        by_rule(planner, Axiom("extreme_bounds", (extreme, position)), claim)
    outer = [part for part in parts if within.signs(part - extreme) == NIL]
    outer += [add(*parts)] * (not is_least and all(map(within.allows, parts)))
    for bound in outer:
        gap = extreme - bound if is_least else bound - extreme
        planner.hints[KnownSign(gap, False)] = partial(_attained, extreme, bound)
    yield from (*outer[:1], *sorted(parts, key=lambda part: not part.free), *outer[1:])


def _of_rounded(planner: Planner, rounded: Term) -> list[Term]:
    [exact] = rounded.args
    denominator = number(lcm(*[int(amount.q) for amount in linear(exact).values()]))
    is_fraction = all(map(is_integer, linear(exact)))  # then its steps are 1/denominator
    rests = [*[ONE - ONE / denominator] * is_fraction, ONE]
    if rounded.op == "ceil":
        by_rule(planner, Axiom("ceiling_above", (rounded,)), Claim(exact, "<=", rounded))
        by_rule(planner, Axiom("ceiling_within_one", (rounded,)), Claim(rounded, "<", exact + ONE))
        return [exact, *[exact + rest for rest in rests]]
    by_rule(planner, Axiom("floor_below", (rounded,)), Claim(rounded, "<=", exact))
    gap = by_rule(planner, Axiom("floor_within_one", (rounded,)), Claim(exact, "<", rounded + ONE))
    planner.hints[KnownSign(rounded - (exact - ONE), True)] = lambda aim: Move([aim.at(*gap)], gap.term)
    return [exact, *[exact - rest for rest in rests]]


def is_rough(term: Term) -> bool:
    return term.op in ("ceil", "floor") or bool(candidates(term))


def edges(planner: Planner, within: Bounds, part: Term) -> list[Term]:
    """Of a variable or a rough atom: terms that it may lie above or below."""
    if part in within.chosen:
        found = [within.chosen[part]]
    elif not part.args:
        found = sorted(within.edges.get(part, ()), key=lambda edge: not edge.free)
    else:
        found = [*_of_extreme(planner, within, part)] if candidates(part) else _of_rounded(planner, part)
    inner = []
    for own in [own for own in found if is_rough(own) or (part.op == "index" and own in within.edges)]:
        for edge in edges(planner, within, own):
            for high, low in ((part, edge), (edge, part)):
                if within.allows(high - own) and within.allows(own - low) and edge not in found:
                    planner.hints.setdefault(
                        KnownSign(high - low, False), partial(_in_two_steps, high, own, low)
                    )
                    inner.append(edge)
    found = [*inner, *found]
    if is_integer(part):
        values = within.spread(part)
        whole = [number(v) for v in (*values[:1], *values[-1:]) if v.q == 1 and abs(v) < _SMALL_INTEGER]
        steps = [e + step for e in found if e.free and is_integer(e) for step in (ONE, MINUS_ONE)]
        found += [
            edge
            for edge in (*whole, *steps)
            if within.signs(part - edge) in (NIL | POSITIVE, NIL | NEGATIVE, NIL)
        ]
    return [edge for edge in dict.fromkeys(found) if within.defines(edge)]


def _in_two_steps(high: Term, middle: Term, low: Term, aim: Aim) -> Move:
    return Move([aim.at(high - middle), aim.at(middle - low)], plus(high - middle, middle - low))


def by_gap(aim: Aim, rest: Term, gap: Term, rate: Term) -> Iterator[Move]:
    """The aim's term is rest + gap*rate."""
    within = aim.within
    if not within.allows(rest) or not within.allows(rate) or not within.defines(rest):
        return
    rest, rate = (within.algebra.normal(term).term for term in (rest, rate))
    other = plus(rest, times(gap, rate))
    if not aim.strict or not within.signs(rest) & NIL:
        yield Move([aim.at(gap), aim.at(rate), aim.at(rest, aim.strict)], other)
    elif within.is_clear_of_zero(gap * rate):
        yield Move([aim.at(gap, True), aim.at(rate, True), aim.at(rest)], other)


def exchanged(summands: list[Factored], atom: Term, bound: Term) -> tuple[Term, Term] | None:
    """The sum is rest + (atom - bound)*rate, where the bound stands for the atom as a factor of a summand."""
    groups = by_powers(summands, atom)
    if any(type(power) is not int or power > _HIGHEST for power in groups) or not any(groups):
        return None
    parts = [(own, i, power - 1 - i) for power, own in groups.items() for i in range(int(power))]
    rest = add(*[own * _power(bound, power) for power, own in groups.items()])
    return rest, add(*[own * _power(atom, i) * _power(bound, j) for own, i, j in parts])


def by_bounds(
    planner: Planner, aim: Aim, summands: list[Factored], atom: Term, bounds: list[Term]
) -> Iterator[Move]:
    rests = {}
    for bound in bounds:
        if not (found := exchanged(summands, atom, bound)):
            return
        rest, rate = found
        for gap, own in ((atom - bound, rate), (bound - atom, -rate)):
            if aim.within.allows(gap) and aim.within.allows(own):
                rests[bound] = rest
                yield from by_gap(aim, rest, gap, own)
                break
    yield from by_either(planner, aim, rests)


def _power(base: Term, exponent: int | Fraction) -> Term:
    return base ** number(exponent) if exponent else ONE


def by_either(planner: Planner, aim: Aim, rests: dict[Term, Term]) -> Iterator[Move]:
    """Where neither of two bounds will do alone, the sharper of them may."""
    weak = [(bound, rest) for bound, rest in rests.items() if not aim.within.allows(rest)]
    for (one, first), (other, second) in combinations(weak, 2):
        if all(sign_at(first, p) != NEGATIVE or sign_at(second, p) != NEGATIVE for p in aim.within.points):
            yield from by_sign(planner, aim, one - other)
            return


def by_facts(aim: Aim) -> Iterator[Move]:
    """The term is a factor of a fact."""
    algebra = aim.within.algebra
    own = algebra.normal(aim.term).powers
    for fact in aim.within.facts:
        if aim.term.free <= fact.term.free and (fact.strict or not aim.strict):
            powers = algebra.normal(fact.term).powers
            if all(powers.get(base, 0) % 2 == 1 for base in own):
                rest = algebra.normal(fact.term / aim.term).term
                yield Move([aim.at(*fact), aim.at(rest, True)], times(fact.term, rest**MINUS_ONE))
            elif aim.strict and aim.term.plain and own.keys() <= powers.keys():
                yield Move([aim.at(*fact), aim.at(aim.term)])  # the kernel sees that it is not zero


def by_two_facts(planner: Planner, aim: Aim) -> Iterator[Move]:
    """The term is a factor of the distance between two edges of some other variable."""
    within = aim.within
    own = within.algebra.normal(aim.term).powers
    for name, low, high in within.spans():
        if name not in aim.term.free and aim.term.free <= (high - low).free:
            powers = within.algebra.normal(high - low).powers
            if all(powers.get(base, 0) % 2 == 1 for base in own):
                rest = within.algebra.normal((high - low) / aim.term).term
                other = times(plus(high - name, name - low), rest**MINUS_ONE)
                for first in dict.fromkeys((aim.strict, False)):
                    gaps = aim.at(high - name, first), aim.at(name - low, aim.strict and not first)
                    yield Move([*gaps, aim.at(rest, True)], other)


def by_whole_steps(aim: Aim) -> Iterator[Move]:
    """An integer above -1 is not negative."""
    if not aim.strict and is_integer(aim.term):
        axiom = Axiom("gap", (aim.term, MINUS_ONE))
        yield Move([aim.at(aim.term + ONE, True)], None, lambda script: script.apply(axiom, 1))


def by_facts_on_atoms(planner: Planner, aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    """A fact that is linear in a log or an exponential bounds it."""
    algebra, atoms = aim.within.algebra, [atom for atom in atoms_of(summands) if atom.args and atom.free]
    for fact in [fact.term for fact in aim.within.facts if atoms and fact.term.free <= aim.term.free]:
        for own in map(algebra.summands, algebra.normal(fact).powers):
            for atom in [atom for atom in atoms_of(own) if atom in atoms][:1]:
                if (groups := by_powers(own, atom)).keys() == {0, 1}:
                    yield from by_bounds(planner, aim, summands, atom, [-groups[0] / groups[1]])


def by_shares(aim: Aim, summands: list[Term]) -> Iterator[Move]:
    """Each negative summand is covered by its share of one other or of all, as in an argument with eps/3."""
    within = aim.within
    costs, gains = [-part for part in summands if not within.allows(part)], [*filter(within.allows, summands)]
    for paying in [*[[gain] for gain in gains if gains[1:]], gains] if len(summands) > 2 and costs else ():
        budget, spare = add(*paying), [gain for gain in gains if gain not in paying]
        if (
            (spare or costs[1:])
            and within.is_clear_of_zero(budget)
            and (shares := _shares(within, budget, costs))
        ):
            gaps = [number(share) * budget - cost for share, cost in zip(shares, costs, strict=True)]
            if all(map(within.allows, gaps)):
                yield Move(
                    [*map(aim.at, spare), *[aim.at(gap, aim.strict) for gap in gaps]], plus(*gaps, *spare)
                )
                return


def _shares(within: Bounds, budget: Term, costs: list[Term]) -> list[fmpq]:
    most = [max(within.spread(cost / budget), default=fmpq(0)) for cost in costs]
    for count in _SHARES:
        shares = [max(1, int((own * count - fmpq(1, 10**9)).ceil())) for own in most]
        if sum(shares) <= count:
            return [fmpq(share, sum(shares)) for share in shares]
    return []
