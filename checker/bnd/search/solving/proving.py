"""Proves a goal by way of a closed bound: where a step is chosen, or the goal names no member."""

from __future__ import annotations

from functools import partial

from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE
from bnd.search.budget import Budget, Undecided
from bnd.search.recursions import proving
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.lines import without_choices
from bnd.search.solving.bounds import ClosedBounds, Form
from bnd.search.solving.paces import OpenOrder


def prove(context: Context, budget: Budget) -> Proof | None:
    argument = Argument(context, budget)
    goal, goals = argument.goal, context.statement.goals
    is_rough = goal.claim.op == "<~"
    if goal.indices or goal.within or goal.claim.depends is not None:
        return None
    for own in (goals[position] for position in sorted(context.proved)):
        if (
            len(own.claims) == 1
            and not own.claim.has_unknown
            and not own.claim.free.isdisjoint(context.values)
        ):
            argument.follows(own.claim)
    for scale, value in context.values.items() if is_rough else ():
        if scale.op == "positive" and any(own.claim == Claim(value, "<~", ONE) for own in goals):
            argument.attempt(partial(Argument.follows, claim=Claim(scale, "<~", ONE)))
    try:
        solver = ClosedBounds(_unchosen(argument), Form.ROUGH if is_rough else Form.EXPLICIT)
        bound = solver.on(goal.claim.left)
    except OpenOrder:
        return None
    enough = Goal(Claim(bound, goal.claim.op, goal.claim.right))
    if not is_rough and not argument.seems(enough.claim):
        return None
    suffices = argument.claim(enough, lambda inner: inner.finished())
    argument.facts.remove(suffices)
    for proviso in solver.provisos:
        argument.follows(proviso)
    for position in [position for position in argument.lines if argument.line(position).provided]:
        argument.attempt(partial(_without_provisos, position))
    op = "<~" if is_rough else "<="
    if any(name.op == "function" for name in goal.claim.left.free):
        fact = argument.claim(Goal(Claim(goal.claim.left, op, bound)), partial(_for_all_steps, budget))
        return argument.finished([fact, suffices])
    for name in dict.fromkeys(solver.read):
        argument.claim(Goal(Claim(name, op, solver.on(name))), partial(_for_all_steps, budget))
    return argument.finished([argument.follows(Claim(goal.claim.left, op, bound), argument.facts), suffices])


def _without_provisos(position: int, argument: Argument) -> int:
    line = argument.line(position)
    fresh = {index: argument.new_index(index, *line.indices) for index in line.indices}
    within = tuple(claim.substituted(fresh) for claim in line.within)
    goal = Goal(line.claim.substituted(fresh), (), tuple(fresh.values()), within)
    stated = argument.claim(
        goal, lambda inner: inner.finished([inner.state(position, *goal.indices), *inner.conditions])
    )
    argument.lines.remove(position)
    return stated


def _unchosen(argument: Argument) -> Argument:
    return argument.branch(without_choices(argument.context))


def _for_all_steps(budget: Budget, argument: Argument) -> Proof:
    free = _unchosen(argument)
    proof = proving.prove(free.seen(free.facts, free.lines), budget)
    if proof is None:
        raise Undecided("the closed bound was not proved")
    return argument.then(proof)
