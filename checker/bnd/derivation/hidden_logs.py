"""Which logs, to which powers, suffice for the `Otilde` of a goal. The kernel proves each answer."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction

from bnd.kernel.statement import Claim, Statement, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, Term, make, mul, number, rebuilt, subterms
from bnd.search.interface import PROVED, Outcome, decide

# Those that bounds are stated with. A log that needs another, or an unknown one, stays under its `poly`.
_POWERS = [number(Fraction(n, 2)) for n in (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 20, 24, 32)]
_SHARE = 10  # one trial may take this part of a goal's time


def with_hidden_logs(
    statement: Statement, outcome: Outcome, factors: tuple[Term, ...], seconds: float
) -> Outcome:
    """`factors` are what each `Otilde` stands for. The answers hold together, with one choice."""
    goals = list(outcome.goals)
    for position, goal in enumerate(statement.goals):
        for factor in (own for own in factors if own in subterms(*sides(goal.claim))):
            least = _least(statement, factor, seconds / _SHARE)
            statement = _with(statement, factor, least)
            goals[position] = replace(goals[position], logs=(*goals[position].logs, least))
    return replace(outcome, goals=tuple(goals))


def _least(statement: Statement, factor: Term, seconds: float) -> Term:
    base, degree = factor.args
    logs = list(base.args if base.op == "mul" else (base,))
    settled, best = ONE, factor
    for log in logs[:]:
        others = [own for own in logs if own is not log]
        fixed = [settled * log**power if power.value else settled for power in _POWERS]
        trials = [own * mul(*others) ** degree if others else own for own in fixed]
        proved: dict[Term, bool] = {}

        def suffices(trial: Term, proved: dict[Term, bool] = proved) -> bool:
            proved[trial] = (
                decide(_with(statement, factor, trial), seconds=seconds, refuting=False).verdict == PROVED
            )
            return proved[trial]

        least = bisect_left(trials, True, key=suffices)
        if least < len(trials) and proved.get(trials[least]):
            logs, settled, best = others, fixed[least], trials[least]
    return best


def _with(statement: Statement, factor: Term, value: Term) -> Statement:
    def changed(term: Term) -> Term:
        if term is factor or not term.has_limit or not term.args:
            return value if term is factor else term
        args = tuple(map(changed, term.args))
        return make(term.op, args) if OPERATORS[term.op].binds else rebuilt(term.op, args)

    claims = [
        Claim(changed(g.claim.left), g.claim.op, changed(g.claim.right), g.claim.depends)
        for g in statement.goals
    ]
    return replace(
        statement, goals=tuple(replace(g, claim=c) for g, c in zip(statement.goals, claims, strict=True))
    )
