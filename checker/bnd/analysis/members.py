"""The members of unknown functions that a line mentions, and the indices at which it mentions a given one."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.kernel.terms import ZERO, Term, collected, linear, number, substitute, variables


def members(*terms: Term) -> list[Term]:
    """Not those whose index a sum binds."""
    return [name for name in variables(*[term for term in terms if term.has_unknown]) if name.function]


def values_matching(indices: Sequence[Term], pattern: Term, member: Term) -> tuple[Term, ...] | None:
    """The only values of the indices that make the pattern this member, if each is linear in some place."""
    values: dict[Term, Term] = {}
    for own, wanted in zip(pattern.indices, member.indices, strict=False):
        own = substitute(own, values) if wanted.free.isdisjoint(indices) else own
        present = [index for index in indices if index in own.free and index not in values]
        parts = linear(own)
        if len(present) == 1 and [atom for atom in parts if present[0] in atom.free] == present:
            rest = substitute(own, {present[0]: ZERO})
            values[present[0]] = collected((wanted - rest) / number(parts[present[0]]))
    return tuple(values[index] for index in indices) if len(values) == len(indices) else None
