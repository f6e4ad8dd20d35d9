"""Proves the goals of a statement in turn, with more effort where less does not do."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import fmpq

from bnd.kernel.certificate import Certificate, Goals, Proof
from bnd.kernel.check import Theorem, check
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import Term, number, subterms
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.domain import begin, define
from bnd.search.goals import GoalProver
from bnd.search.pool import Effort, Style
from bnd.search.prover import Stuck
from bnd.search.regions import Walk
from bnd.search.samples import Sample, generic_samples

_FIXED_RATES = [number(fmpq(1, n)) for n in (2, 20, 1000)]
Failure = Stuck | Undecided


def needed_effort(terms: list[Term]) -> Effort:
    """The most effort that can help with a "<~" between these terms."""
    effort = Effort.POWERS
    for part in subterms(*terms):
        if part.varies:
            if part.op in ("exp", "ln", "sum") or (part.op == "pow" and part.args[1].varies):
                return Effort.EXACT
            if part.op == "mul" and part.args[0].op == "number" and part.args[0].value < 0:
                return Effort.EXACT
            if part.op == "log":
                effort = Effort.VALUES
    return effort


def start(statement: Statement, forms: Forms, budget: Budget, degrees: tuple[Term, ...] = ()) -> Walk:
    """What all goals share: the assumptions, and the signs that make their terms defined."""
    walk = begin(statement, forms, budget, degrees)
    for term in statement.terms():
        try:
            define(walk, term)
        except Rejected:
            continue
    return walk


class Attempts:
    """The goals of one statement, in one case of its parameters, with all choices made."""

    def __init__(self, context: Context, sample: Sample | None = None) -> None:
        self.context = context
        self.proofs: list[Proof | None] = []
        self.proved: frozenset[int] = frozenset()
        self._sample = sample or next(generic_samples(context, 12), None)
        self._effort: Effort | None = None
        self._prover = GoalProver(context, Budget(0))
        self._explicit = bool(context.statement.hypotheses) and all(
            given.claim.op != "<~" for given in context.statement.hypotheses
        )

    def styles(self, claim: Claim) -> Iterator[Style]:
        if claim.op != "<~":
            yield Style(Effort.EXACT)
            return
        tracked = self._explicit or claim.depends is not None
        if tracked:
            # A fixed rate leaves a constant that can be written down.
            yield from (
                Style(Effort.POWERS, rate, True) for rate in _FIXED_RATES[: 1 + 2 * bool(self.effort())]
            )
            yield from (Style(Effort.VALUES, rate, True) for rate in _FIXED_RATES[1:] if self.effort())
        yield Style(Effort.POWERS, keep_constants=tracked)
        yield from (Style(effort, keep_constants=tracked) for effort in Effort if 0 < effort <= self.effort())

    def effort(self) -> Effort:
        if self._effort is None:
            self._effort = needed_effort([*self.context.statement.terms(), *self.context.values.values()])
        return self._effort

    def next_goal(self, budget: Budget, give_up: Callable[[Stuck], bool] = lambda _: False) -> Failure | None:
        """Tries the next goal. `give_up` is asked before the costliest style, and may know better."""
        position = len(self.proofs)
        self.proofs.append(None)
        self._prover.budget = budget
        failure: Failure = Undecided("no proof was found")
        try:
            context, goal = self.entered(position)
            for style in () if context.absurd else self.styles(goal.claim):
                if style.effort == Effort.EXACT and isinstance(failure, Stuck) and give_up(failure):
                    return failure
                try:
                    proof = self._prover.prove(context, style, None if goal.when else self._sample)
                    break
                except OutOfTime:
                    raise
                except (Stuck, Undecided, Rejected) as found:
                    if isinstance(found, Stuck) or not isinstance(failure, Stuck):
                        failure = Undecided(str(found)) if isinstance(found, Rejected) else found
            else:
                if not context.absurd:
                    return failure
                proof = ()
        except (OutOfTime, Rejected) as fault:
            return fault if isinstance(fault, OutOfTime) else Undecided(str(fault))
        self.proofs[position] = proof
        self.proved |= {position}
        return None

    def entered(self, position: int) -> tuple[Context, Goal]:
        return self.context.proving(position, self.proved), self.context.statement.goals[position]


def certified(statement: Statement, budget: Budget, optional: int = 0, quick: bool = False) -> Theorem | None:
    """The kernel's theorem, if all goals but perhaps the first `optional` are proved. No choice may be open."""
    forms = Forms()
    try:
        walk = start(statement, forms, budget)
        attempts = Attempts(walk.context.choosing(()))
        for position in range(len(statement.goals)):
            failure = attempts.next_goal(budget, lambda _: quick)
            if isinstance(failure, OutOfTime):
                raise failure
            if failure and position >= optional:
                return None
        theorem = check(statement, Certificate(walk.then((Goals((), tuple(attempts.proofs)),))), forms)
    except OutOfTime:
        raise
    except (Undecided, Rejected):
        return None
    return theorem if all(ledger.complete for ledger in theorem.ledgers[optional:]) else None
