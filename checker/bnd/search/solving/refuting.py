"""Refutes a rate by what a recursion is confirmed to reach. It is trusted."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import replace

from bnd import clock
from bnd.analysis.order import outwards
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.statement import Claim, Hypothesis, Statement
from bnd.kernel.terms import Term, floored_log, mul
from bnd.search.budget import Budget
from bnd.search.outcome import Counterexample, Members
from bnd.search.refutation.sites import is_open
from bnd.search.solving.shapes import floors_of
from bnd.search.solving.surrogates import Surrogates, stand_in
from bnd.search.written import decide_written


def reaching(found: Counterexample, floors: Mapping[Term, Term]) -> Counterexample:
    """A witness for the stand-ins, as one for the terms."""
    names = set(map(stand_in, floors))
    return replace(
        found,
        quantities={name: value for name, value in found.quantities.items() if name not in names},
        sequences=tuple(Members(term, ">~", floor) for term, floor in floors.items()),
    )


def may_wait_for_a_goal(statement: Statement) -> bool:
    """Then the floors would take a condition on the scales for granted."""
    return any(given.after and not is_open(given) for given in statement.hypotheses)


def below_its_floor(
    statement: Statement, position: int, proved: Container[int], budget: Budget
) -> Counterexample | None:
    """For a "<~" in a block whose choices are all written."""
    goal = statement.goals[position]
    if not all(PLACEHOLDERS.isdisjoint(claim.free) for claim in goal.claims) or may_wait_for_a_goal(
        statement
    ):
        return None
    demands = Surrogates(statement).demands
    alone = replace(statement, goals=(*[statement.goals[own] for own in demands], goal))
    surrogates = Surrogates(replace(alone, hypotheses=tuple(replace(h, after=0) for h in alone.hypotheses)))
    if not surrogates.terms or not all(own in proved for own in demands):
        return None
    for estimate in surrogates.estimates(budget):
        bounded = surrogates.with_bounds(estimate.when, estimate.bounds, is_exact=False)
        if _witness(bounded) and (floors := floors_of(surrogates, estimate, budget)):
            counts = {n for term in floors for n in term.free if n.op == "large" and n.integer}
            if found := _with_growing(counts, surrogates.with_floors(estimate.when, floors)):
                return reaching(found, floors)
    return None


def _with_growing(counts: Container[Term], statement: Statement) -> Counterexample | None:
    """A floor is not claimed for the first few values of a free index, where the plainest curve may rest."""

    def resting(found: Counterexample) -> list[Term]:
        return [n for n, value in found.scales.items() if n in counts and not value.varies]

    found = _witness(statement)
    if found and resting(found):
        size = floored_log(mul(*map(outwards, found.scales)))
        driven = [Hypothesis(Claim(size, "<~", n, ())) for n in resting(found)]
        found = _witness(replace(statement, hypotheses=(*statement.hypotheses, *driven)))
    return found if found and not resting(found) else None


def _witness(statement: Statement) -> Counterexample | None:
    found = decide_written(statement, clock.left()).goals[-1].counterexample
    return found if found and found.along else None
