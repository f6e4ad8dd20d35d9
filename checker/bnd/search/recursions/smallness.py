"""What a goal with `as` may take for granted: that the step is small against the recursion's constants."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from bnd.kernel.certificate import Axiom
from bnd.kernel.quantifiers import approach
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim
from bnd.kernel.terms import TWO, ZERO, add
from bnd.search.recursions.rows import RecursionRow
from bnd.search.recursions.steps import solved_rows
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.linearity import constant_part, linear_in, summands


def has_a_threshold(argument: Argument) -> bool:
    return any(map(approach, argument.goal.within))


def suppose(argument: Argument, claim: Claim) -> None:
    """Goes on where an exact claim on the scales holds, as it has to beyond the goal's threshold."""
    if has_a_threshold(argument) and not argument.seems(claim):
        axiom = Axiom("split", (claim.left, claim.right))
        argument.split(axiom, 0, lambda case: case.finished(case.conditions))
    argument.show(claim)


def suppose_small_steps(argument: Argument, rows: Sequence[RecursionRow]) -> None:
    """Each coefficient, such as 1 - L*h, then has the sign of its constant part, and half of its size."""
    solved = list(solved_rows(argument, rows, UPPER, is_hopeful=True)) if has_a_threshold(argument) else []
    for row, _ in solved:
        for own in filter(None, [linear_in(row.room, atom) for atom in row.atoms]):
            constant = constant_part(own[0])
            against = [
                part
                for part in summands(own[0])
                if part.varies and not argument.seems(Claim(ZERO, "<=", part * constant))
            ]
            if (
                constant is not ZERO
                and against
                and not own[0].has_unknown
                and row.span.index not in own[0].free
            ):
                sizes = add(*map(argument.size, against))
                argument.attempt(partial(suppose, claim=Claim(sizes, "<=", argument.size(constant) / TWO)))
