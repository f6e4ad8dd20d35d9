"""Has the kernel check a regime of `minimize`: that its bound is reached, and that the givens allow no better."""

from __future__ import annotations

from dataclasses import replace

from bnd.kernel.certificate import Certificate
from bnd.kernel.check import check
from bnd.kernel.field import UNIT, Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, mul, variable
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.choosing import Chooser, NoChoice
from bnd.search.duals import forced, meets_givens, worst_quantities
from bnd.search.instances import bearing_on, free_scales, sides
from bnd.search.outcome import Regime
from bnd.search.programme import Programme
from bnd.search.proving import certified, start
from bnd.search.regions import explore
from bnd.search.samples import generic_samples
from bnd.search.systems import DEGREE, outwards
from bnd.search.witnesses import with_degree

_ROOM = variable("room to spare", "param")
_SPARE_DEGREE = variable("degree of the bound", "degree")


class Optimality:
    def __init__(self, programme: Programme, regime: Regime, budget: Budget) -> None:
        self._programme, self._regime, self._budget = programme, regime, budget
        statement, self._target = programme.problem.statement, programme.problem.target
        assumptions = (*statement.assumptions, *regime.when)
        self._room = ONE  # what a loose bound may be off by
        if programme.needs_room:
            assumptions += (Claim(ZERO, "<", _ROOM),)
            self._room *= mul(*map(outwards, programme.scales)) ** _ROOM
        if programme.spared:
            self._room *= mul(*map(outwards, programme.spared)) ** _SPARE_DEGREE
        self._statement = replace(statement, assumptions=assumptions)

    def _with_bound(self) -> Statement:
        assert self._regime.bound
        goal = Goal(Claim(self._target, "<~", self._regime.bound * self._room))
        return replace(self._statement, goals=(*self._statement.goals, goal))

    def is_reached_by(self, choices: tuple[Choice, ...]) -> bool:
        statement, made = self._with_bound(), {choice.scale: choice for choice in choices}
        written = tuple(made.get(choice.scale, choice) for choice in statement.choices)
        return all(choice.value for choice in written) and bool(
            certified(replace(statement, choices=written), self._budget, quick=True)
        )

    def is_reached(self) -> bool:
        statement, forms = self._with_bound(), Forms()
        try:
            walk = start(statement, forms, self._budget, (DEGREE,))
            proof = walk.then(explore(walk.context, self._budget, Chooser(self._budget).solve))
            theorem = check(statement, Certificate(proof, (DEGREE,)), forms)
        except OutOfTime:
            raise
        except (Undecided, Rejected, NoChoice):
            return False
        return all(ledger.complete for ledger in theorem.ledgers)

    def is_unbeatable(self) -> bool:
        """Or, for a regime without a bound, that the goals cannot be met."""
        try:
            if self._regime.bound:
                return self._is_forced(Claim(self._regime.bound, "<~", self._target * self._room), None)
            # The goals would keep one scale bounded, even with the others at 1.
            return any(
                self._is_forced(Claim(size(outwards(scale)), "<~", ONE), scale)
                for size in (mul, floored_log)
                for scale in self._programme.scales
            )
        except OutOfTime:
            raise
        except (Undecided, Rejected):
            return False

    def _is_forced(self, floor: Claim, alone: Term | None) -> bool:
        """For some quantities that meet the givens, the goals imply `floor`, whatever is chosen."""
        statement = self._statement
        claims = [*[goal.claim for goal in statement.goals], Claim(self._target, "<~", ONE)]
        givens = [
            given
            for given in with_degree(bearing_on(statement, claims), 0)
            if any(name.op == "quantity" for name in given.claim.free)
        ]
        context = start(statement, Forms(), self._budget).context
        sample = next(generic_samples(context), None)

        def sign(exponent: Term) -> int:
            value = sample(context.forms.scalar(exponent)) if sample else UNIT
            return (value > 0) - (value < 0)

        quantities = worst_quantities(givens, claims, sign, ONE)
        scales = {choice.scale: choice.value for choice in statement.choices if choice.value}
        if alone:
            others = free_scales(statement, *sides(*claims, *[given.claim for given in givens]))
            scales |= {name: ONE for name in others if name is not alone}
        return forced(statement, scales, quantities, floor, self._budget) is not None and meets_givens(
            statement, givens, scales, quantities, self._budget
        )
