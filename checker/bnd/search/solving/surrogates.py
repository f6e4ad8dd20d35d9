"""A statement without its recursions: a closed bound stands for each term that rests on them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from bnd.kernel.entanglement import unknowns
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, ZERO, Term, make, quantity, substitute, variables
from bnd.notation import text
from bnd.search.budget import Budget
from bnd.search.recursions.rows import span_of
from bnd.search.refutation.sites import is_open, without_instances
from bnd.search.solving.bounds import ClosedBounds, Form
from bnd.search.solving.kinds import recurring
from bnd.search.solving.regimes import by_regime

_TRUE = Goal(Claim(ONE, "<~", ONE))  # keeps the place of a goal that is left out


class RegimeBounds(NamedTuple):
    """Where `when` holds and the scales meet the provisos of the `solver`, these bounds seem to hold."""

    when: tuple[Claim, ...]
    bounds: dict[Term, Term]
    solver: ClosedBounds


def stand_in(term: Term) -> Term:
    return quantity(text(term), NONNEGATIVE)


class Surrogates:
    """`terms` are the target and the left sides of the goals, as far as they rest on a recursion."""

    def __init__(self, statement: Statement, target: Term | None = None) -> None:
        self.statement, self._target = without_instances(statement), target
        self._linked = recurring(statement)
        self._sides = [self._side(goal) for goal in statement.goals]
        asked = [*self._sides, target if target and self._is_linked(target) else None]
        self.terms = list(dict.fromkeys(filter(None, asked)))
        chosen = {choice.scale for choice in statement.choices}
        self.demands = [  # the positions of the goals that only limit the choices
            position
            for position, goal in enumerate(statement.goals)
            if len(goal.claims) == 1 and not goal.claim.has_unknown and not chosen.isdisjoint(goal.claim.free)
        ]

    def _is_linked(self, term: Term) -> bool:
        return not self._linked.isdisjoint(term.free)

    def _side(self, goal: Goal) -> Term | None:
        """A bound for all indices of a range is one on the largest member."""
        left = goal.claim.left
        if not self._is_linked(left) or not goal.claim.right.free.isdisjoint(goal.indices):
            return None
        span = span_of(goal, goal.indices[0]) if len(goal.indices) == 1 else None
        if span and span.last and len(goal.within) == 2:
            return make("greatest", (span.index, span.first, span.last, left))
        return None if goal.indices or goal.within else left

    @cached_property
    def free(self) -> Statement:
        """With nothing chosen. Each choice that meets the goals also meets its conditions."""
        statement = self.statement
        known = [statement.goals[position].claim for position in self.demands]
        for scale, value in ((own.scale, own.value) for own in statement.choices):
            if value and not value.has_limit:
                known += Claim(scale, "<~", value), Claim(value, "<~", scale)
        conditions = [Hypothesis(replace(claim, depends=None)) for claim in known if claim.varies]
        return replace(statement, hypotheses=(*statement.hypotheses, *conditions), choices=(), goals=())

    def estimates(self, budget: Budget, form: Form = Form.ROUGH) -> Iterator[RegimeBounds]:
        def work(solver: ClosedBounds) -> tuple[dict[Term, Term], ClosedBounds]:
            return {term: solver.on(term) for term in self.terms}, solver

        goal = Goal(Claim(self.terms[0], "<~", ONE))
        return (RegimeBounds(when, *found) for when, found in by_regime(self.free, goal, work, budget, form))

    def target(self) -> Term:
        assert self._target
        return stand_in(self._target) if self._target in self.terms else self._target

    def with_bounds(self, when: Sequence[Claim], bounds: Mapping[Term, Term], is_exact: bool) -> Statement:
        """Its goals keep their places, and ask only for rates unless it `is_exact`. A free start is 1."""
        statement = self.statement
        read = variables(*bounds.values(), *[goal.claim.right for goal in statement.goals])
        names = {name: ONE for name in read if name.op == "quantity" and self._is_linked(name)}
        givens = [
            given
            for given in statement.hypotheses
            if not is_open(given) or all(self._linked.isdisjoint(unknowns(c.free)) for c in given.claims)
        ]
        op = "<=" if is_exact else "<~"
        givens += [Hypothesis(Claim(stand_in(t), op, substitute(own, names))) for t, own in bounds.items()]
        goals = []
        for goal, side in zip(statement.goals, self._sides, strict=True):
            claim = goal.claim
            if side:
                right = substitute(claim.right, names)
                goal = Goal(Claim(stand_in(side), claim.op if is_exact else "<~", right), goal.when)
            elif self._is_linked(claim.left + claim.right):
                goal = _TRUE
            goals.append(goal)
        assumptions = (*statement.assumptions, *when)
        general = tuple(line for line in statement.general if self._linked.isdisjoint(line.free))
        return replace(
            statement, assumptions=assumptions, hypotheses=tuple(givens), general=general, goals=tuple(goals)
        )

    def with_floors(self, when: Sequence[Claim], floors: Mapping[Term, Term]) -> Statement:
        """If the givens let each term reach its floor, a choice that meets the goals meets these too."""
        statement = self.with_bounds(when, {term: floors.get(term, ZERO) for term in self.terms}, False)
        goals = [
            _TRUE if side and (old.claim.right.has_unknown or side not in floors) else new
            for old, new, side in zip(self.statement.goals, statement.goals, self._sides, strict=True)
        ]
        return replace(statement, goals=tuple(goals))
