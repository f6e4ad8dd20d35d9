"""A goal at the time T, where the recursion runs over the times k*h and ends at N*h = T."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bnd.analysis.members import members, on_a_grid
from bnd.kernel.certificate import Proof
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.terms import Term, collected, substitute
from bnd.search.recursions.rows import span_of
from bnd.search.sequences.argument import DENIAL, Argument, adding, hypothesis
from bnd.search.sequences.lines import is_recursive
from bnd.search.sequences.small_cases import equal


def last_nodes(argument: Argument) -> Iterator[tuple[Term, Term]]:
    """Each name that is an argument in the goal, with the node of a grid that it seems to equal."""
    wanted = members(argument.goal.claim.left)
    for line in filter(is_recursive, map(argument.line, argument.lines)):
        span = span_of(line, line.indices[0])
        for pattern in members(*sides(line.claim)) if span and span.last else ():
            for member in (own for own in wanted if own.function is pattern.function):
                for place, name in zip(pattern.indices, member.indices, strict=True):
                    if span and span.last and name.free and not name.args and on_a_grid(place, span.index):
                        node = collected(span.at(place, span.last))
                        if all(
                            argument.seems(Claim(*pair)) for pair in ((name, "<=", node), (node, "<=", name))
                        ):
                            yield name, node


def at_the_node(name: Term, node: Term, argument: Argument) -> Proof:
    claim = argument.goal.claim
    same = equal(argument, claim.left, name, node, UPPER)
    moved = Goal(replace(claim, left=substitute(claim.left, {name: node}), depends=None))
    there = argument.claim(moved, lambda inner: inner.finished(None, inner.lines))
    if claim.op == "<~":
        return argument.finished([same, there])
    return argument.then(adding(DENIAL, hypothesis(same), hypothesis(there)))
