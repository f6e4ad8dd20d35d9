"""Proves a goal about a recursion: by induction on the goal, or on a stronger claim that gives it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bnd.analysis.members import members
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.entanglement import unknowns
from bnd.kernel.monotonicity import trend
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.terms import ONE, Term, replaced, substitute, subterms, variable, variables
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.recursions import (
    autonomous,
    direct,
    eventual,
    first_order,
    lemmas,
    nonlinear,
    parts,
    smallness,
)
from bnd.search.recursions.concluding import concluded
from bnd.search.recursions.early import separated
from bnd.search.recursions.last_node import at_the_node, last_nodes
from bnd.search.recursions.rows import rows_of
from bnd.search.recursions.steps import RecursionStep, companions, levelled, steps_of
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap, hypothesis
from bnd.search.sequences.elimination import by_substitution, settled
from bnd.search.sequences.linearity import summands
from bnd.search.sequences.lines import is_recursive

Way = Callable[[Argument], Proof]


def prove(context: Context, budget: Budget) -> Proof | None:
    argument = Argument(context, budget)
    argument.recall_goals()
    argument.name_constants()
    index = argument.new_index(variable("k", "index", True), *context.statement.terms())
    for way in _ways(argument, index):
        with giving_way():
            return argument.then(way(argument.branch()))
    return None


def _ways(argument: Argument, index: Term) -> Iterator[Way]:
    claim = argument.goal.claim
    is_exact = claim.op != "<~" and claim.free.isdisjoint(PLACEHOLDERS)
    for name, node in dict.fromkeys(last_nodes(argument)):
        yield partial(at_the_node, name, node)
    lemmas.cancel_common_factors(argument)
    smallness.suppose_small_steps(argument, rows_of(argument, index))
    if parts.has_parts(claim):
        yield parts.part_by_part
    lines = [argument.line(position).claim for position in argument.lines]
    has_history = any(part.op == "sum" and part.has_unknown for part in subterms(*sides(*lines)))
    if is_exact and not has_history:
        yield from _direct_ways(argument, index, by_substitution)
    if not is_exact:
        lemmas.pass_a_forgotten_start(argument, index)
    lemmas.bound_auxiliaries(argument, index)
    lemmas.bound_growth(argument, index)
    rows = rows_of(argument, index)
    if nonlinear.keep_small(argument, rows):
        rows = rows_of(argument, index)
        yield _from_the_lines
    is_linear = False
    for side in _sides(argument):
        if claim.op == "<~":
            yield from nonlinear.ways(argument, rows, side, partial(_claimed, argument))
        for step in steps_of(argument, rows, side):
            if _bears_on_the_goal(argument, step):
                is_linear = True
                yield from _by_a_step(argument, step)
    if is_exact:
        yield from _direct_ways(argument, index, settled)
    for iteration in autonomous.iterations(argument, rows):
        if is_exact:
            yield partial(_within_a_range, iteration, index)
        yield from (partial(_by_a_clock, iteration, side) for side in _sides(argument))
    if not is_exact and not is_linear:
        yield from nonlinear.with_a_guessed_constant(argument, index)


def _direct_ways(argument: Argument, index: Term, ending: direct.Ending) -> Iterator[Way]:
    claim = argument.goal.claim
    is_an_equation = any(goal.claim == _reversed(claim) for goal in argument.context.statement.goals)
    for goal, measure in direct.for_all_indices(argument, claim, index):
        yield partial(_directly, [goal], measure, ending)
        if is_an_equation:
            yield partial(_directly, [goal, replace(goal, claim=_reversed(goal.claim))], measure, ending)


def _reversed(claim: Claim) -> Claim:
    return Claim(claim.right, claim.op, claim.left)


def _directly(goals: list[Goal], measure: Term, ending: direct.Ending, argument: Argument) -> Proof:
    own, goal = argument.goal, goals[0]
    [line, *_] = direct.by_induction(argument, goals, measure, ending)
    values = own.indices or (goal.within[-1].right,)
    fact = argument.state(line, *values)
    if argument.fact(fact) == own.claim:
        argument.define(gap(own.claim))
        return argument.then(adding(DENIAL, hypothesis(fact)))
    return argument.finished([fact, *argument.conditions])


def _sides(argument: Argument) -> list[str]:
    """The goal's members are wanted from above if they stand on its left, and their weights from below."""
    claim, lines = argument.goal.claim, list(map(argument.line, argument.lines))
    recurring = unknowns(frozenset().union(*[line.claim.free for line in lines if is_recursive(line)]))
    links = [*map(argument.fact, argument.facts), *[line.claim for line in lines if not is_recursive(line)]]
    is_weighted = recurring.isdisjoint(claim.free) and any(
        member.function in recurring and trend(gap(link), member) & NEGATIVE
        for link in links
        if not unknowns(link.free).isdisjoint(claim.left.free)
        for member in members(*sides(link))
    )
    return [UPPER] * claim.left.has_unknown + [LOWER] * (claim.right.has_unknown or is_weighted)


def _bears_on_the_goal(argument: Argument, step: RecursionStep) -> bool:
    reached = unknowns(argument.goal.claim.free)
    lines = [line for line in map(argument.line, argument.lines) if not is_recursive(line)]
    claims = [*map(argument.fact, argument.facts), *[line.claim for line in lines]]
    for _ in claims:
        reached = reached.union(*[unknowns(c.free) for c in claims if not reached.isdisjoint(c.free)])
    return not reached.isdisjoint(step.subject.free)


def _by_a_step(argument: Argument, step: RecursionStep) -> Iterator[Way]:
    index = step.span.index
    is_plain = step.lags and all(
        index not in term.free for term in (step.source, *[w for _, w in step.earlier])
    )
    if not is_plain and eventual.applies_to(step) and argument.goal.claim.op == "<~":
        rates = eventual.EventualBarrier(argument, step)
        for pieces in rates.barriers(list(_rates(argument, step))):
            yield partial(_by_a_rate, step, rates, pieces)
    if step.lags == [1] and step.history and (level := levelled(argument, step)):
        for barrier in first_order.barriers(argument, level):
            yield partial(_by_a_barrier, level, barrier)
    if step.lags == [1]:
        for barrier in first_order.barriers(argument, step):
            yield partial(_by_a_barrier, step, barrier)
    elif step.lags:
        yield partial(_by_a_companion, step)


def _from_the_lines(argument: Argument) -> Proof:
    lines = [line for line in argument.lines if not is_recursive(argument.line(line))]
    before = len(argument.facts)
    argument.gather(gap(argument.goal.claim), lines)
    if len(argument.facts) == before and members(gap(argument.goal.claim)):
        raise Undecided("no line bounds the members of the goal")
    return argument.finished(lines=lines)


def _within_a_range(iteration: autonomous.Iteration, index: Term, argument: Argument) -> Proof:
    """The step may keep the order of two values only there."""
    autonomous.keep_the_range(argument, autonomous.drift_of(argument, iteration))
    for way in _direct_ways(argument, index, settled):
        with giving_way():
            return argument.then(way(argument.branch()))
    return _from_the_lines(argument)


def _by_a_clock(iteration: autonomous.Iteration, side: str, argument: Argument) -> Proof:
    autonomous.by_a_clock(autonomous.drift_of(argument, iteration), side, argument)
    return _from_the_lines(argument)


def _claimed(argument: Argument, step: RecursionStep) -> Iterator[Term]:
    """What the goal claims for the members of the subject, as a formula in the index."""
    claim = argument.goal.claim
    own, bound = (claim.left, claim.right) if step.side == UPPER else (claim.right, claim.left)
    for name in [name for name in variables(*[i for m in members(own) for i in m.indices]) if name.integer][
        :1
    ]:
        power = step.subject.args[1] if step.subject.op == "pow" else ONE
        power = power / own.args[1] if own.op == "pow" and own.args[1].plain else power
        yield substitute(bound, {name: step.span.index}) ** power


def _rates(argument: Argument, step: RecursionStep) -> Iterator[Term]:
    """The parts of that, without their amplitudes."""
    index = step.span.index
    shapes = [separated(part, index).shape for own in _claimed(argument, step) for part in summands(own)]
    for shape in dict.fromkeys(shapes):
        options = [shape]
        if step.subject.op == "sum":  # of members that grow like a power, or faster
            body = body_at(step.subject, index)
            options = [own * replaced(body, dict.fromkeys(members(body), shape)) for own in (index, ONE)]
        yield from (own for own in options if eventual.is_in_the_index(own, index))


def _by_a_rate(
    step: RecursionStep,
    rates: eventual.EventualBarrier,
    pieces: list[eventual.BarrierPiece],
    argument: Argument,
) -> Proof:
    return concluded(argument, step, rates.proved(argument, pieces))


def _by_a_barrier(step: RecursionStep, barrier: first_order.Barrier, argument: Argument) -> Proof:
    return concluded(argument, step, first_order.prove_barrier(argument, step, barrier))


def _by_a_companion(step: RecursionStep, argument: Argument) -> Proof:
    position = step.proved(argument)
    for companion in companions(argument, step, position):
        for barrier in first_order.barriers(argument, companion):
            with giving_way():
                return argument.then(_by_a_barrier(companion, barrier, argument.branch()))
    raise Undecided("no sum of the last values is seen to grow slowly enough")
