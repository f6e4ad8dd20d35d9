"""Decides a statement that leaves some choices open."""

from __future__ import annotations

from dataclasses import replace

from bnd.kernel.certificate import Certificate
from bnd.kernel.check import check
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Statement
from bnd.search.budget import Budget
from bnd.search.choices.choosing import Chooser, NoChoice
from bnd.search.choices.duals import no_choice_works
from bnd.search.choices.merging import merged_pieces
from bnd.search.choices.systems import DEGREE
from bnd.search.outcome import Counterexample, Outcome
from bnd.search.parameters.regions import explore
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import start
from bnd.search.refutation.refuting import refute
from bnd.search.verdicts import TOO_DEPENDENT, all_unknown, proved, refuted_jointly, summed_up


def decide_opened(statement: Statement, seconds: float) -> Outcome:
    budget = Budget(seconds * max(1, len(statement.goals)))
    try:
        return chosen(statement, Chooser(budget))
    except NoChoice as failure:
        if found := _refutation(statement, failure, budget):
            return refuted_jointly(statement, found)
        reason = failure.reason
    try:
        return chosen(statement, Chooser(budget, towers=True))
    except NoChoice:
        return all_unknown(statement, reason)


def chosen(statement: Statement, chooser: Chooser) -> Outcome:
    forms = Forms()
    walk = start(statement, forms, chooser.budget, (DEGREE,))
    certificate = Certificate(walk.then(explore(walk.context, chooser.budget, chooser.solve)), (DEGREE,))
    theorem = check(statement, certificate)
    assumed = theorem.trace[len(walk.steps)].context
    goals = [
        proved(goal, ledger, assumed) if ledger.complete else TOO_DEPENDENT
        for goal, ledger in zip(statement.goals, theorem.ledgers, strict=True)
    ]
    return replace(summed_up(goals, theorem, certificate), pieces=merged_pieces(statement, chooser.pieces))


def _refutation(statement: Statement, failure: NoChoice, budget: Budget) -> Counterexample | None:
    """A goal on the parameters fails whatever is chosen."""
    if (position := failure.position) is not None:
        claim, stuck = statement.goals[position].claim, Stuck(failure.context, failure.sample, {})
        if claim.left.plain and claim.right.plain and (point := refute(position, stuck, budget)):
            return replace(point, conflict=(position,))
    return no_choice_works(statement, failure, budget)
