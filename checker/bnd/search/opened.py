"""Decides a statement that leaves some choices open."""

from __future__ import annotations

from dataclasses import replace

from bnd.kernel.certificate import Certificate
from bnd.kernel.check import check
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Statement
from bnd.kernel.terms import UNKNOWNS, quantity, variables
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


def decide_opened(statement: Statement) -> Outcome:
    budget = Budget()
    # The strategies are slow to give up on a choice. So the other choices and a witness come first.
    is_rough = all(goal.claim.op == "<~" or goal.claim.plain for goal in statement.goals)
    for with_strategies in (False, True) if is_rough else (True,):
        try:
            return chosen(statement, Chooser(budget, with_strategies=with_strategies))
        except NoChoice as failure:
            if found := _refutation(statement, failure, budget):
                return refuted_jointly(statement, found)
            reason = failure.reason
    try:
        return chosen(statement, Chooser(budget, towers=True))
    except NoChoice:
        found = _with_other_quantities(statement, budget)
        return refuted_jointly(statement, found) if found else all_unknown(statement, reason)


def _with_other_quantities(statement: Statement, budget: Budget) -> Counterexample | None:
    """One choice has to serve all quantities that meet the givens, so each goal may be broken by its own."""
    asked = [position for position, goal in enumerate(statement.goals) if goal.claim.has_unknown]
    names = [name for name in variables(*statement.terms()) if name.op in UNKNOWNS]
    taken = {name.name for name in variables(*statement.terms())}
    if len(asked) < 2 or statement.general or any(given.after for given in statement.hypotheses):
        return None
    if any(name.op == "function" or name.function or f"{name.name}'" in taken for name in names):
        return None
    other = statement.substituted({name: quantity(f"{name.name}'", name.sign) for name in names})
    givens = [given for given in other.hypotheses if given not in statement.hypotheses]
    for position in asked[1:]:
        goals = (*statement.goals[:position], other.goals[position], *statement.goals[position + 1 :])
        doubled = replace(statement, hypotheses=(*statement.hypotheses, *givens), goals=goals)
        try:
            chosen(doubled, Chooser(budget))
        except NoChoice as failure:
            if found := no_choice_works(doubled, failure, budget):
                return found
    return None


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
