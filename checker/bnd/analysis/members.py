"""The members of unknown functions that a line mentions, and the indices at which it mentions a given one."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    collected,
    is_integer,
    linear,
    mul,
    number,
    substitute,
    variables,
)


def members(*terms: Term) -> list[Term]:
    """Not those whose index a sum binds."""
    return [name for name in variables(*[term for term in terms if term.has_unknown]) if name.function]


def on_a_grid(place: Term, index: Term) -> tuple[Term, Term] | None:
    """The count and the step, if the place is like (k + 1)*tau."""
    counts = [factor for factor in place.args if index in factor.free] if place.op == "mul" else []
    if (
        len(counts) != 1
        or not index.integer
        or is_integer(place)
        or index in collected(counts[0] - index).free
    ):
        return None
    step = mul(*[factor for factor in place.args if factor is not counts[0]])
    return (counts[0], step) if step.free else None


def _in_steps(place: Term, step: Term) -> Term:
    factors = list(place.args if place.op == "mul" else (place,))
    for factor in step.args if step.op == "mul" else (step,):
        factors.remove(factor) if factor in factors else factors.append(ONE / factor)
    return mul(*factors)


def values_matching(indices: Sequence[Term], pattern: Term, member: Term) -> tuple[Term, ...] | None:
    """The only values of the indices that make the pattern this member, if each is linear in some place."""
    values: dict[Term, Term] = {}
    for own, wanted in zip(pattern.indices, member.indices, strict=False):
        own = substitute(own, values) if wanted.free.isdisjoint(indices) else own
        present = [index for index in indices if index in own.free and index not in values]
        if len(present) == 1 and (grid := on_a_grid(own, present[0])):
            own, wanted = grid[0], _in_steps(wanted, grid[1])
        parts = linear(own)
        if len(present) == 1 and [atom for atom in parts if present[0] in atom.free] == present:
            rest = substitute(own, {present[0]: ZERO})
            values[present[0]] = collected((wanted - rest) / number(parts[present[0]]))
    return tuple(values[index] for index in indices) if len(values) == len(indices) else None
