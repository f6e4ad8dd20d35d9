"""Sums of a kernel in the distance of two indices. Each row is at most the sum over all distances."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.kernel.binders import binds, body_at
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.field import UNIT
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER, at_most, bounded
from bnd.kernel.statement import Goal
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    is_integer,
    member,
    rebuilt,
    substitute,
    summation,
    variable,
)
from bnd.kernel.theories.summing import reflected
from bnd.search.budget import Undecided
from bnd.search.sequences.argument import gap, hypothesis, product
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, over
from bnd.search.sums.kinds import centre_of
from bnd.search.sums.setting import SumMove, SumSetting, Target
from bnd.search.sums.summands import Summands
from bnd.search.sums.termwise import replacing


class Centre(NamedTuple):
    """The other index, and its range."""

    place: Term
    low: Term
    high: Term


def _extreme(probe: SumArgument, end: Term, centre: Centre, is_high: bool) -> Term:
    """A bound on the end, wherever the centre is."""
    for value in (centre.low, centre.high):
        own = collected(substitute(end, {centre.place: value}))
        if probe.seems(at_most(end, own) if is_high else at_most(own, end)):
            return own
    raise Undecided("the distances have no plain range")


def _halves(probe: SumArgument, row: Term, centre: Term) -> tuple[list[tuple[Term, bool]], list[Lemma]]:
    """The parts of the row, each with whether it lies before the centre."""
    index, low, high, body = row.args
    for is_before, claim in ((True, at_most(high, centre)), (False, at_most(centre, low))):
        if probe.seems(claim):
            return [(row, is_before)], []
    before, after = summation(index, low, centre, body), summation(index, centre + ONE, high, body)
    split = by_rules(at_most(row, before + after), Axiom("sum_split", (row, centre, UPPER)))
    return [(before, True), (after, False)], [split]


def _at_a_distance(term: Term, distance: Term) -> Term:
    """With like terms collected, and no bars around the distance."""
    if term.function:
        return member(term.function, *[_at_a_distance(place, distance) for place in term.indices])
    if not term.args or distance not in term.free or binds(term):
        return term
    args = tuple(_at_a_distance(arg, distance) for arg in term.args)
    if term.op == "abs" and distance in (args[0], collected(-args[0])):
        return distance
    return collected(add(*args)) if term.op == "add" else rebuilt(term.op, args)


def _without_bars(distance: Term, argument: SumArgument) -> Proof:
    """A term of a row is at most the kernel at its distance. Bars in a subscript take a step of their own."""
    pairs = [(own, _at_a_distance(own, distance)) for own in members(gap(argument.goal.claim))]
    return argument.locally(
        [
            Lemma(bounded(own, side, plain), partial(_by_equal_places, own, plain, side))
            for own, plain in pairs
            for side in (UPPER, LOWER)
            if own is not plain and len(own.indices) == 1
        ]
    )


def _by_equal_places(one: Term, other: Term, side: str, argument: SumArgument) -> Proof:
    """The kernel exchanges only a variable in a subscript, so the claim is first made for one."""
    assert one.function
    [place], index = other.indices, argument.new_index(variable("m", "index", True), one, other)
    general = member(one.function, index)
    lemma = by_rules(bounded(general, side, other), Axiom("congruent", (general, index, place, side)))
    line = argument.claim(over(lemma.claim, index, place, place), lemma.prove)
    return argument.by_adding(hypothesis(argument.state(line, *one.indices)))


def row_bound(probe: SumArgument, row: Term, centre: Centre, is_rough: bool) -> Lemma:
    """Only the factors that do not move along the row still hold the centre.

    A rough bound has one sum that is never empty, since the prover finds the size of that more easily.
    """
    index, place, summands = row.args[0], centre.place, Summands(probe.context, row.args[0])
    part = summands.split(row.args[-1])
    kernel = summands.term(part._replace(constant=ONE))
    bodies = [
        _at_a_distance(substitute(kernel, {index: own}), index) for own in (place + index, place - index)
    ]
    if any(place in body.free for body in bodies):
        raise Undecided("not a kernel in the distance")
    within, (halves, links) = SumSetting(probe.branch(), [row]), _halves(probe, row, place)
    steps, totals = [(ONE, lemma) for lemma in links], list[Term]()
    for half, is_before in halves:
        start, stop = (collected(end - place) for end in half.args[1:3])
        if is_before:
            mirrored, rule = reflected(half, place), Axiom("sum_reflected", (half, place, UPPER))
            steps.append((ONE, by_rules(at_most(half, mirrored), rule)))
            half, start, stop = mirrored, mirrored.args[1], mirrored.args[2]
        body = bodies[is_before]
        low, high = _extreme(probe, start, centre, False), _extreme(probe, stop, centre, True)
        if is_rough and not body.has_unknown:
            is_shared = totals and totals[0].args[2:] == (high, body)
            low = totals[0].args[1] if is_shared else low
            high = high if is_shared or probe.seems(at_most(low, high)) else collected(high + ONE)
        plain, whole = summation(index, start, stop, body), summation(index, low, high, body)
        if within.probe(low, high).sign_of(body_at(whole, within.index)) != POSITIVE:
            raise Undecided("a kernel may be negative")
        sums = [(part.constant, plain), (-ONE, half)]
        steps.append((ONE, within.summed(start, stop, sums, (), partial(_without_bars, within.index))))
        wider = by_rules(at_most(plain, whole), Axiom("sum_part", (whole, start, stop)))
        steps += [(part.constant, wider)] * (plain is not whole)
        totals.append(whole)
    return Lemma(at_most(row, part.constant * collected(add(*totals))), partial(_in_a_chain, steps))


def _in_a_chain(steps: list[tuple[Term, Lemma]], argument: SumArgument) -> Proof:
    """The goal is the sum of these lemmas, with their weights."""
    parts = []
    for weight, lemma in steps:
        room = argument.make_evident(hypothesis(argument.claim(Goal(lemma.claim), lemma.prove)))
        argument.show(at_most(ZERO, weight))
        parts.append(product(weight, room))
    return argument.closed_as(*parts)


def _is_rough(setting: SumSetting) -> bool:
    return setting.argument.goal.claim.op == "<~"


def by_distances(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """For a double sum."""
    summands, index = setting.summands, setting.index
    factors = summands.factors(target.body)
    for row in [base for base, times in factors.items() if base.op == "sum" and times == UNIT]:
        if target.sign is ONE and centre_of(row) is index and is_integer(row.args[2]):
            weight = summands.product({base: times for base, times in factors.items() if base is not row})
            probe = setting.probe(target.low, target.high)
            lemma = row_bound(probe, row, Centre(index, target.low, target.high), _is_rough(setting))
            yield replacing(
                setting, target, weight * lemma.claim.right, partial(_in_a_chain, [(weight, lemma)])
            )


def bound_by_distances(setting: SumSetting, whole: Term) -> Lemma | None:
    """On a double sum, or on a row whose centre is an index of the goal."""
    argument, place = setting.argument, centre_of(whole)
    lows = [claim.left for claim in argument.goal.within if claim.right is place]
    highs = [claim.right for claim in argument.goal.within if claim.left is place]
    if place and lows and highs:
        return row_bound(argument, whole, Centre(place, lows[0], highs[0]), _is_rough(setting))
    moves = by_distances(setting, setting.target((whole, POSITIVE), (), frozenset()))
    return next((move.lemmas[0] for move in moves), None)
