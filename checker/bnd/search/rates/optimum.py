"""`minimize`: the best bound that the givens allow, regime by regime."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from bnd.analysis.length import length
from bnd.analysis.order import growth, rate
from bnd.analysis.scalars import TermWriter
from bnd.analysis.simplification import spread
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.terms import Term, ln, make
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.merging import Case, merged, tidy_choices
from bnd.search.outcome import BestRate
from bnd.search.parameters.domain import Domain
from bnd.search.parameters.simplifying import DomainSimplifier
from bnd.search.rates.optimality import Optimality
from bnd.search.rates.programme import Problem, Programme


def best_rates(statement: Statement, target: Term, inputs: Sequence[Term], budget: Budget) -> list[BestRate]:
    """With logs and the powers of inputs where these can be certified, and otherwise up to them."""
    found: list[BestRate] = []
    for rough in (False, True):
        programme = Programme(Problem(statement, target, inputs), budget, rough)
        stated = Regimes(programme, budget).stated()
        checked = [_certified(programme, regime, budget) for regime in stated]
        regimes = [tidied(regime, statement.assumptions) for regime in checked if regime]
        if len(regimes) == len(stated):
            if all(regime.certified for regime in regimes):
                return regimes
            found = found or regimes
        if not programme.could_be_rougher:
            break
    if not found:
        raise Undecided("the rate that its powers suggest is not proved to be reached")
    return found


def _certified(programme: Programme, regime: BestRate, budget: Budget) -> BestRate | None:
    """None if the bound is not even reached."""
    optimality = Optimality(programme, regime, budget)
    choices: tuple[Choice, ...] | None = regime.choices
    if regime.bound and not optimality.is_reached_by(regime.choices):
        domain = Domain((*programme.problem.statement.assumptions, *regime.when))
        cases = [case for case in programme.cases if case.bound and domain.may_meet(*case.when)]
        others = dict.fromkeys(case.choices for case in cases if case.choices != regime.choices)
        choices = next(filter(optimality.is_reached_by, others), None)
        if choices is None and not optimality.is_reached():
            return None
        if others or not regime.loose:
            regime = replace(regime, choices=choices or ())
    regime = replace(regime, certified=optimality.is_unbeatable(), scale=programme.main, room=optimality.room)
    proved = tuple(Choice(choice.scale, choice.value and spread(choice.value)) for choice in choices or ())
    return replace(
        regime, checked=replace(regime, bound=regime.bound and spread(regime.bound), choices=proved)
    )


class Regimes:
    """The cases of a programme, as few as they can be made. Nothing here is tidied or certified yet, and a
    regime's choices may be those of only one of its cases.
    """

    def __init__(self, programme: Programme, budget: Budget) -> None:
        self._budget = budget
        self._cases, self._main = programme.cases, programme.main
        self._assumptions = programme.problem.statement.assumptions
        context = Domain(self._assumptions).context()
        self._forms, self._writer = context.forms, TermWriter(context)

    def stated(self) -> list[BestRate]:
        apart = self._merged(self._cases)
        options = [apart]
        if joined := self._joined([regime for regime in apart if regime.bound]):
            options.append(
                self._merged([replace(joined, when=c.when) if c.bound else c for c in self._cases])
            )
        return min(options, key=self._length) if joined else apart

    def _merged(self, cases: list[BestRate]) -> list[BestRate]:
        found = merged(
            self._assumptions,
            [(c.when, replace(c, when=())) for c in cases],
            cache(self._serves),
            self._budget,
        )
        return sorted((replace(regime, when=when) for when, regime in found), key=lambda r: r.bound is None)

    def _serves(self, regime: BestRate, case: Case[BestRate]) -> bool:
        when, other = case
        if regime.bound is other.bound:
            return True
        mine, theirs = self._exponent(regime.bound), self._exponent(other.bound)
        return bool(mine and theirs and Domain((*self._assumptions, *when)).holds(Claim(mine, "=", theirs)))

    def _exponent(self, term: Term | None) -> Term | None:
        """Of a power of the main scale."""
        if not term or not self._main or not self._forms.log(term).keys() <= {ln(self._main)}:
            return None
        return self._writer.term(growth(self._forms.log(term), self._main))

    def _joined(self, regimes: list[BestRate]) -> BestRate | None:
        """One regime for them all, with a min or a max in its bound and in its choices."""
        bound = self._one_power(regimes, [regime.bound for regime in regimes]) if len(regimes) > 1 else None
        if not bound:
            return None
        values = [{choice.scale: choice.value for choice in regime.choices} for regime in regimes]
        choices = [
            Choice(name, self._one_power(regimes, [v.get(name) for v in values])) for name in values[0]
        ]
        if not all(choice.value for choice in choices):
            return None
        loose = any(regime.loose for regime in regimes)
        return BestRate((), bound, self._exponent(bound), tuple(choices), loose)

    def _one_power(self, regimes: list[BestRate], terms: list[Term | None]) -> Term | None:
        if all(term is terms[0] for term in terms):
            return terms[0]
        exponents = [exponent for term in terms if (exponent := self._exponent(term))]
        for op in ("max", "min") if len(exponents) == len(terms) else ():
            extreme = make(op, tuple(dict.fromkeys(exponents)))
            if self._main and all(
                Domain((*self._assumptions, *regime.when)).holds(Claim(extreme, "=", exponent))
                for regime, exponent in zip(regimes, exponents, strict=True)
            ):
                return rate(self._main, extreme)
        return None

    def _length(self, regimes: list[BestRate]) -> float:
        terms = [side for regime in regimes for claim in regime.when for side in (claim.left, claim.right)]
        for regime in (tidied(regime, self._assumptions) for regime in regimes):
            terms += filter(None, (regime.bound, *[choice.value for choice in regime.choices]))
        return sum(map(length, terms))


def tidied(regime: BestRate, assumptions: Sequence[Claim]) -> BestRate:
    simplifier = DomainSimplifier((*assumptions, *regime.when))
    return replace(
        regime,
        bound=regime.bound and simplifier.tidy(regime.bound),
        exponent=regime.exponent and simplifier.tidy(regime.exponent),
        choices=tidy_choices(regime.choices, simplifier),
    )
