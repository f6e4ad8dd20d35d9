"""Bounds that need no goal to guide them. Each stands in for its recursion in the others that feel it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from bnd.analysis.members import members
from bnd.kernel.certificate import Proof
from bnd.kernel.entanglement import unknowns
from bnd.kernel.region import NEGATIVE
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    is_whole,
    member,
    mul,
    replaced,
    subterms,
)
from bnd.search.budget import Undecided
from bnd.search.recursions import direct, eventual, first_order
from bnd.search.recursions.early import separated
from bnd.search.recursions.rows import IndexSpan, rows_of, span_of
from bnd.search.recursions.steps import RecursionStep, steps_of
from bnd.search.sequences.argument import Argument, gap
from bnd.search.sequences.elimination import settled
from bnd.search.sequences.linearity import linear_in, summands, times, unknown_atoms
from bnd.search.sequences.lines import is_recursive

_RISES = (ONE, HALF, HALF * HALF)


def given_bound(argument: Argument, unknown: Term, side: str = UPPER) -> tuple[Term, int] | None:
    """A formula that an exact fact puts on this side of it, and that fact."""
    for position in argument.facts:
        fact = argument.fact(position)
        own = linear_in(gap(fact), unknown) if fact.op in ("<", "<=") else None
        is_alone = own and not any(part.has_unknown for part in own) and own[0] is not ZERO
        if own and is_alone and argument.seems(replace(bounded(own[0], side, ZERO), op="<")):
            return times(own[1], ONE / -own[0]), position
    return None


def bound_auxiliaries(argument: Argument, index: Term) -> None:
    """A sequence that follows a recursion of its own, and that another recursion mentions, gets its bound."""
    lines = {
        p: unknowns(argument.line(p).claim.free) for p in argument.lines if is_recursive(argument.line(p))
    }
    for step in list(steps_of(argument, rows_of(argument, index), UPPER)) if len(lines) > 1 else ():
        function, used = step.subject.function, step.row.lines
        others = [position for position, names in lines.items() if function in names and position not in used]
        is_autonomous = step.lags == [1] and not (step.source.has_unknown or step.earlier[0][1].has_unknown)
        if (
            others
            and is_autonomous
            and function not in argument.goal.claim.free
            and used <= set(argument.lines)
        ):
            is_slow = index in step.earlier[0][1].free and argument.goal.claim.op == "<~"
            way = _by_a_rate if is_slow and step.source is not ZERO else _in_closed_form
            if way is _in_closed_form or eventual.applies_to(step):
                argument.attempt(partial(way, step))


def pass_a_forgotten_start(argument: Argument, index: Term) -> None:
    """A first step whose factor is 0, as 1 - 2/(k + 2) is at k = 0, is the base case of the others."""
    for row in [row for row in rows_of(argument, index) if len(row.lines) == len(row.uses) == 1]:
        [position], first = row.lines, row.span.first
        line = argument.line(position)
        if position in argument.lines and is_recursive(line) and is_whole(first) and len(row.atoms) == 2:
            starts = [row.span.at(atom, first) for atom in row.atoms]
            weights = [linear_in(row.room, atom) for atom in row.atoms]
            known = sides(*map(argument.fact, argument.facts))
            if any(
                weight
                and not argument.algebra().normal(row.span.at(weight[0], first)).amount
                and not any(start.free <= side.free for side in known)
                for start, weight in zip(starts, weights, strict=True)
            ):
                argument.attempt(partial(_from_the_second_step, position, row.span))


def _from_the_second_step(position: int, span: IndexSpan, argument: Argument) -> None:
    line = argument.line(position)
    argument.state(position, span.first)
    later = replace(span, first=span.first + ONE).goal(line.claim.substituted({line.indices[0]: span.index}))
    argument.claim(later, lambda inner: inner.closed_as(inner.room_in(position, span.index)))
    argument.lines.remove(position)


def bound_growth(argument: Argument, index: Term) -> None:
    """A sequence with a nonlinear recursion of its own may rise by a fixed amount, as Nesterov's does."""
    lines = [line for line in map(argument.line, argument.lines) if is_recursive(line)]
    alone = {names.pop(): line for line in lines if len(names := unknowns(line.claim.free)) == 1}
    for function, line in alone.items():
        span, curved = (
            span_of(line, line.indices[0]),
            any(not a.function for a in unknown_atoms(gap(line.claim))),
        )
        is_felt = any(function in other.claim.free and len(unknowns(other.claim.free)) > 1 for other in lines)
        places = [
            collected(m.indices[0] - line.indices[0]) for m in members(gap(line.claim)) if not m.indices[1:]
        ]
        if span and curved and is_felt and places and all(map(is_whole, places)):
            first = collected(span.first + min(places, key=lambda place: place.value))
            whole, start, probe = IndexSpan(index, first, None), member(function, first), argument.branch()
            probe.gather(start, [own for own in probe.lines if not is_recursive(probe.line(own))], depth=1)
            start, _ = given_bound(probe, start, LOWER) or (start, None)
            for rise in _RISES:
                claim = Claim(collected(start + rise * (index - first)), "<=", member(function, index))
                if argument.attempt(
                    partial(direct.by_induction, goals=[whole.goal(claim)], measure=index - first)
                ):
                    break


def cancel_common_factors(argument: Argument) -> None:
    """`a^2 <= a*b` says `a <= b`, if neither is negative. That line then takes its place."""
    for position in [own for own in argument.lines if is_recursive(argument.line(own))]:
        line = argument.line(position)
        room, parts = gap(line.claim), summands(gap(line.claim))
        squared = [a.args[0] for a in unknown_atoms(room) if a.op == "pow" and a.args[1] is TWO]
        for own in squared if line.claim.op == "<=" and not line.provided else ():
            lowered = [_without_a_factor(part, own) for part in parts]
            if own.function and not own.sign & NEGATIVE and all(lowered):
                goal = Goal(Claim(ZERO, "<=", add(*filter(None, lowered))), (), line.indices, line.within)
                if argument.attempt(partial(_restated, position, goal)) is not None:
                    argument.lines.remove(position)
                    break


def _without_a_factor(term: Term, factor: Term) -> Term | None:
    factors = list(term.args if term.op == "mul" else [term])
    for position, own in enumerate(factors):
        if own in (factor, factor**TWO):
            return mul(*factors[:position], *[factor] * (own is not factor), *factors[position + 1 :])
    return None


def _restated(position: int, goal: Goal, argument: Argument) -> int:
    def prove(inner: Argument) -> Proof:
        return inner.finished([inner.state(position, *goal.indices), *inner.conditions])

    return argument.claim(goal, prove)


def _by_a_rate(step: RecursionStep, argument: Argument) -> None:
    """At the level where its source and its damping balance."""
    [(_, factor)], index = step.earlier, step.span.index
    damping, normal = collected(ONE - factor), step.span.probe(argument).algebra().normal
    rates = eventual.EventualBarrier(argument, step)
    shapes = [separated(part, index).shape for part in summands(step.source)]
    shapes = [own.args[0] if own.op == "abs" else own for own in shapes]
    for pieces in rates.barriers([separated(normal(own / damping).term, index).shape for own in shapes]):
        rates.proved(argument, pieces)
        argument.lines = [own for own in argument.lines if own not in step.row.lines]
        return
    raise Undecided("the recursion has no such rate")


def _in_closed_form(step: RecursionStep, argument: Argument) -> None:
    for barrier in first_order.barriers(argument, step):
        if not any(part.op == "sum" for part in subterms(barrier.bound)):
            line = first_order.prove_barrier(argument, step, barrier)
            known = {m: own for m in members(barrier.bound) if (own := given_bound(argument, m))}
            bound = replaced(barrier.bound, {own: value for own, (value, _) in known.items()})
            span, facts = first_order.span_of_barrier(step), [position for _, position in known.values()]
            goal = span.goal(replace(argument.line(line).claim, right=bound))
            argument.claim(goal, lambda inner: settled(inner, [inner.state(line, span.index), *facts]))  # noqa: B023
            argument.lines = [own for own in argument.lines if own != line and own not in step.row.lines]
            return
    raise Undecided("the recursion has no bound in closed form")
