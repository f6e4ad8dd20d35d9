"""The lines that a case of a proof can use. A search may hide some: the kernel sees more, and no less."""

from __future__ import annotations

from collections.abc import Container, Iterator
from copy import copy
from dataclasses import replace
from functools import lru_cache

from bnd.analysis.members import members, values_matching
from bnd.kernel.binders import has_range, with_numbered_indices
from bnd.kernel.context import Context
from bnd.kernel.entanglement import unknowns
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.terms import ZERO, Term, collected, is_whole, subterms

_NOTHING = Claim(ZERO, "<=", ZERO)


def is_usable(context: Context, line: Hypothesis) -> bool:
    is_due = all(goal in context.proved for goal in range(line.after))
    return (
        is_due and all(index.op == "index" for index in line.indices) and all(map(context.holds, line.when))
    )


def general_lines(context: Context) -> dict[int, Hypothesis]:
    return {i: line for i, line in enumerate(context.statement.general) if is_usable(context, line)}


def own_hypotheses(context: Context) -> list[int]:
    """The positions of those that are neither an instance of a line with `for`, nor a tie between members."""
    general = [line for line in context.statement.general if line.indices[0].op == "index"]
    return [
        position
        for position, given in enumerate(context.statement.hypotheses)
        if given.claim is not _NOTHING
        and not _is_a_tie(given)
        and not any(_is_an_instance(given, line) for line in general)
    ]


def _is_a_tie(given: Hypothesis) -> bool:
    left, right = sides(given.claim)
    return bool(left.function and left.function is right.function and (given.provided or given.when))


def _is_an_instance(given: Hypothesis, line: Hypothesis) -> bool:
    return given.claim.op == line.claim.op and any(
        line.claim.substituted(dict(zip(line.indices, values, strict=True))) == given.claim
        for member in members(*sides(given.claim))
        for _, values in matches(line, member)
    )


def matches(line: Hypothesis, member: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each member of the line that becomes this one, and the values of the indices at which it does."""
    for pattern in members(*sides(line.claim)) if member.function in line.claim.free else ():
        if pattern.function is member.function and not pattern.free.isdisjoint(line.indices):
            values = values_matching(line.indices, pattern, member)
            if values is not None:
                yield pattern, values


@lru_cache(256)
def _never_due(after: int, indices: tuple[Term, ...]) -> Hypothesis:
    return Hypothesis(_NOTHING, after=after, indices=indices)


def without_choices(context: Context, scales: Container[Term] | None = None) -> Context:
    """For where the values of these scales, or of all, would lead the search astray. The kernel sees them."""
    free = copy(context)
    free.values = {own: v for own, v in context.values.items() if scales is not None and own not in scales}
    return free


def showing(context: Context, facts: Container[int], lines: Container[int] = ()) -> Context:
    """With only these hypotheses and these general ones. The others keep their places, but never fall due."""
    statement, never = context.statement, len(context.statement.goals) + 1
    hypotheses, general = (
        tuple(
            line if position in shown else _never_due(never, line.indices)
            for position, line in enumerate(own)
        )
        for own, shown in ((statement.hypotheses, facts), (statement.general, lines))
    )
    hidden = context.with_statement(replace(statement, hypotheses=hypotheses, general=general))
    return hidden.with_signs(hidden.signs)


def is_recursive(line: Hypothesis) -> bool:
    """Whether it links members at two places, or a member and a sum, that move with an integer index."""
    places = {
        part.indices
        for part in (subterms(*sides(line.claim)) if line.claim.has_unknown else ())
        if part.function and any(name.op == "index" and name.integer for name in part.free)
    }
    return len(places) > 1 and any(index.integer for index in line.indices)


def repeated_line(context: Context) -> int | None:
    """The position of the fact that is this exact goal, or of the general line if the goal has indices."""
    goal, statement = context.goal, context.statement
    if not goal or goal.claim.op not in ("<", "<=") or not goal.claim.free.isdisjoint(PLACEHOLDERS):
        return None
    for position, line in enumerate(statement.general if goal.indices else statement.hypotheses):
        if len(line.indices) == len(goal.indices) and not line.provided and is_usable(context, line):
            names = dict(zip(line.indices, goal.indices, strict=True))
            if [own.substituted(names) for own in (line.claim, *line.within)] == [goal.claim, *goal.within]:
                return position
    return None


def is_repeated(context: Context) -> bool:
    """Word for word, and where lines with indices would send the search elsewhere."""
    has_lines = any(line.indices[0].op == "index" for line in context.statement.general)
    return has_lines and repeated_line(context) is not None


def is_restated(context: Context) -> bool:
    """Whether there are lines with indices, and one fact has the same members as the goal."""
    has_lines = any(line.indices[0].op == "index" for line in context.statement.general)
    wanted = set(members(*sides(context.goal.claim))) if context.goal and has_lines else set()
    functions = {member.function for member in wanted}
    return bool(wanted) and any(
        {member for member in members(*sides(given.claim)) if member.function in functions} == wanted
        and (len(wanted) > 1 or len(unknowns(given.claim.free)) == 1)
        for given in context.statement.hypotheses
        if is_usable(context, given)
    )


def bounds_a_member(context: Context) -> bool:
    """Whether there is a recursion, and the goal bounds a largest member, or no sum of members."""
    left = context.goal.claim.left if context.goal else ZERO
    wholes = [part for part in subterms(left) if has_range(part) and part.has_unknown]
    is_summed = wholes and not any(whole.op == "greatest" for whole in wholes)
    return left.has_unknown and not is_summed and has_recursion(context)


def continues_a_proof(context: Context) -> bool:
    """Whether an exact goal follows a bound for a range of indices, or is one on a sum that a line has."""
    goal, statement = context.goal, context.statement
    if not statement.general or not goal or not _is_an_exact_bound(goal) or goal not in statement.goals:
        return False
    if any(statement.goals[p].indices and _is_an_exact_bound(statement.goals[p]) for p in context.proved):
        return bool(goal.indices) or has_recursion(context)
    left, right = map(_sums, sides(goal.claim))
    written = _sums(*[line.claim.right for line in statement.general])
    return bool(goal.indices) and not (left and right) and not written.isdisjoint(left | right)


def _is_an_exact_bound(goal: Goal) -> bool:
    return goal.claim.op == "<=" and goal.claim.free.isdisjoint(PLACEHOLDERS) and goal.claim.left.has_unknown


def _sums(*terms: Term) -> set[Term]:
    return {with_numbered_indices(part) for part in subterms(*terms) if part.op == "sum" and part.has_unknown}


def has_another_goal(context: Context) -> bool:
    """On a recursion."""
    return has_recursion(context) and not bounds_a_member(context)


def has_recursion(context: Context) -> bool:
    is_about_one = context.statement.general and context.goal and context.goal.claim.has_unknown
    return bool(is_about_one) and any(map(is_recursive, general_lines(context).values()))


def is_solved_for(line: Hypothesis, pattern: Term) -> bool:
    """It stands alone on one side, or no other member of its sequence is ahead of it."""
    if pattern in sides(line.claim):
        return True
    others = [m for m in members(*sides(line.claim)) if m.function is pattern.function and m is not pattern]
    ahead = [collected(a - b) for m in others for a, b in zip(m.indices, pattern.indices, strict=True)]
    return not any(is_whole(lead) and lead.value > 0 for lead in ahead)
