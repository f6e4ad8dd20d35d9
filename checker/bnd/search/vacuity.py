"""Finds hypotheses from which everything would follow."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Rejected, Scalar, total
from bnd.kernel.forms import Forms, is_scalar
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ZERO, Term, variable
from bnd.search.budget import Budget, Undecided
from bnd.search.decide import decide
from bnd.search.outcome import PROVED, REFUTED, Outcome, Vacuity
from bnd.search.parameters.domain import SECONDS, begin

_SLACK = variable("slack", "param")


def _quantities(given: Hypothesis) -> list[Term]:
    return sorted((name for name in given.claim.free if name.op == "quantity"), key=repr)


def vacuity(statement: Statement) -> Vacuity | None:
    names = [_quantities(given) for given in statement.hypotheses]
    conditions = [i for i, own in enumerate(names) if not own and not statement.hypotheses[i].provided]
    try:
        if conditions:
            from bnd.search.ranges import collapsed_range

            if found := collapsed_range(statement, conditions):
                return found
        return _Givens(statement, names, conditions).fault()
    except Rejected as fault:
        raise Undecided(str(fault)) from None


def _without_lists(problem: Statement) -> Statement:
    goals = tuple(replace(goal, claim=replace(goal.claim, depends=None)) for goal in problem.goals)
    return replace(problem, goals=goals)


def _lists_can_be_kept(problem: Statement) -> bool:
    """An open choice takes no heed of constants, so a quantity is also tried at each of its bounds."""
    claims = [goal.claim for goal in problem.goals]
    if all(claim.depends is None for claim in claims):
        return True
    unknowns = {choice.scale for choice in problem.choices if choice.value is None}
    trials = [problem.choices] + [
        tuple(Choice(own, bound) if choice.scale is own else choice for choice in problem.choices)
        for claim in claims
        for own, bound in ((claim.left, claim.right), (claim.right, claim.left))
        if own in unknowns and unknowns.isdisjoint(bound.free)
    ]
    return any(decide(replace(problem, choices=c), seconds=SECONDS).verdict == PROVED for c in trials)


class _Givens:
    def __init__(self, statement: Statement, names: list[list[Term]], conditions: list[int]) -> None:
        self._statement, self._names, self._conditions = statement, names, conditions
        self._context: Context | None = None

    @property
    def context(self) -> Context:
        if self._context is None:
            self._context = begin(self._statement, Forms(), Budget(SECONDS)).context
        return self._context

    def fault(self) -> Vacuity | None:
        left = self._not_plainly_satisfiable()
        hypotheses = self._statement.hypotheses
        provisos = list(dict.fromkeys(hypotheses[i].provided for i in left if hypotheses[i].provided))
        if not left or (provisos and self._decided(left, ()).verdict == PROVED):
            return None
        if len(provisos) > 4:
            raise Undecided("there are too many provisos to tell whether the givens can all hold")
        for size in range(len(provisos) + 1):
            for active in combinations(provisos, size):
                members = [i for i in left if hypotheses[i].provided in ((), *active)]
                outcome = self._decided(members, tuple(claim for proviso in active for claim in proviso))
                if outcome.verdict == REFUTED:
                    return self._blamed(members, outcome)
                if outcome.verdict != PROVED:
                    raise Undecided("the givens could not be shown to hold together")
        return None

    def _not_plainly_satisfiable(self) -> list[int]:
        """Peels off the givens of each quantity that meets them all by being tiny, or all by being huge,
        or by taking one value.
        """
        where: dict[Term, dict[int, None]] = {}
        for position, names in enumerate(self._names):
            for name in names:
                where.setdefault(name, {})[position] = None
        waiting = list(where)
        while waiting:
            name = waiting.pop()
            own = list(where[name])
            if own and (
                self._is_defined(own, name)
                or any(all(self._is_met(i, name, side) for i in own) for side in (UNIT, -UNIT))
            ):
                for position in own:
                    for other in self._names[position]:
                        del where[other][position]
                        waiting.append(other)
        return sorted({position for positions in where.values() for position in positions})

    def _is_defined(self, own: list[int], name: Term) -> bool:
        """By `name ~ value`, and by nothing else."""
        claims = [self._statement.hypotheses[position].claim for position in own]
        values = {claim.right if claim.left is name else claim.left for claim in claims}
        comparable = all(claim.op == "<~" and name in (claim.left, claim.right) for claim in claims)
        return comparable and len(values) == 1 and name not in values.pop().free

    def _is_met(self, position: int, name: Term, side: Scalar) -> bool:
        claim = self._statement.hypotheses[position].claim
        for own, other, tiny in ((claim.left, claim.right, True), (claim.right, claim.left, False)):
            if claim.op == "<~" and own is name and name not in other.free:
                return tiny == bool(side > 0)
        if claim.op != "<~" and not self._is_positive(claim.right):
            return False
        left, right = self._order(claim.left, name, side), self._order(claim.right, name, side)
        return left is not None and right is not None and self.context.region.sign(left - right) == POSITIVE

    def _is_positive(self, term: Term) -> bool:
        try:
            self.context.signs.need(term, POSITIVE)
        except Rejected:
            return False
        return True

    def _order(self, term: Term, name: Term, side: Scalar) -> Scalar | None:
        """The term behaves like u^order, up to logs, as u = name^side goes to zero."""
        if name not in term.free or term is name:
            return side if term is name else NOUGHT
        if term.op == "pow" and is_scalar(term.args[1]):
            base = self._order(term.args[0], name, side)
            return base and base * self.context.forms.scalar(term.args[1])
        orders = [order for arg in term.args if (order := self._order(arg, name, side)) is not None]
        if len(orders) < len(term.args) or (term.op == "sum" and any(orders[:3])):
            return None
        sign = self.context.region.sign
        if term.op in ("mul", "sum"):
            return total(orders)
        if term.op in ("log", "ln"):
            return NOUGHT
        if term.op in ("exp", "pow"):
            bounded = not sign(orders[-1]) & NEGATIVE and (term.op == "exp" or not orders[0])
            return NOUGHT if bounded else None
        orders += [NOUGHT] * (term.op == "ceil")
        direction = -UNIT if term.op == "min" else UNIT
        return next(
            (o for o in orders if all(not sign((other - o) * direction) & NEGATIVE for other in orders)), None
        )

    def _decided(self, members: list[int], provisos: tuple[Claim, ...]) -> Outcome:
        """Givens that hold with no slack hold with any. Others are tried for each slack."""
        problem = self._problem(ZERO, members, provisos)
        outcome = decide(_without_lists(problem), seconds=SECONDS)
        has_slack = any(n.op == "slack" for i in members for n in self._statement.hypotheses[i].claim.free)
        if has_slack and outcome.verdict != PROVED:
            problem = self._problem(_SLACK, members, provisos)
            outcome = decide(_without_lists(problem), seconds=SECONDS)
        if outcome.verdict == PROVED and not _lists_can_be_kept(problem):
            raise Undecided("the givens could not be shown to hold together with the listed constants")
        return outcome

    def _problem(self, slack: Term, members: list[int], provisos: tuple[Claim, ...]) -> Statement:
        """That the givens can hold is a theorem, with the quantities as open choices."""
        statement = self._statement
        renamed = {name: variable(repr(name), "positive") for i in members for name in self._names[i]}
        claims = [statement.hypotheses[i].claim for i in members]
        tight = renamed | {name: slack for claim in claims for name in claim.free if name.op == "slack"}
        goals = [
            Goal(c.substituted(tight), statement.hypotheses[i].when)
            for c, i in zip(claims, members, strict=True)
        ]
        conditions = [statement.hypotheses[i] for i in self._conditions]
        conditions += [Hypothesis(c) for c in provisos if all(name.op != "quantity" for name in c.free)]
        choices = [choice for choice in statement.choices if choice.value]
        choices += [Choice(name, None) for name in renamed.values()]
        assumptions = (*statement.assumptions, *[Claim(ZERO, "<", name) for name in slack.free])
        return Statement(assumptions, tuple(conditions), tuple(choices), tuple(goals))

    def _blamed(self, members: list[int], outcome: Outcome) -> Vacuity:
        found = next(goal.counterexample for goal in outcome.goals if goal.counterexample)
        return Vacuity("givens", tuple(members[i] for i in found.conflict), found.params)
