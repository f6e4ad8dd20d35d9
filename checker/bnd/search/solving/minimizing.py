"""`minimize` through a recursion: its closed bound is proved, and is the best if a witness reaches it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bnd import clock
from bnd.analysis.order import growth
from bnd.analysis.scalars import TermWriter
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, variables
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.outcome import PROVED, BestRate, Outcome
from bnd.search.parameters.domain import Domain
from bnd.search.parameters.simplifying import tidy
from bnd.search.proofs.proving import certified
from bnd.search.rates.leading import conditions_of
from bnd.search.rates.optimum import best_rates
from bnd.search.sequences.linearity import summands
from bnd.search.solving.bounds import Form
from bnd.search.solving.choosing import without_caps
from bnd.search.solving.shapes import floors_of
from bnd.search.solving.surrogates import RegimeBounds, Surrogates

Prove = Callable[[Statement], Outcome]
_FOR_WITNESSES = 0.8  # of the time that is left, so that the bounds are not lost with it


def rates_through_recursions(
    statement: Statement, target: Term, inputs: Sequence[Term], prove: Prove
) -> list[BestRate]:
    """All bounds are proved before any witness is sought."""
    surrogates = Surrogates(statement, target)
    if not surrogates.terms:
        raise Undecided("no goal bounds the recursion from above")
    search = _Search(surrogates, statement, target, inputs, prove)
    found = [(own, search.reached(own)) for own in surrogates.estimates(Budget())]
    regimes: list[BestRate] = []
    for position, (estimate, own) in enumerate(found):
        seconds = clock.left() * _FOR_WITNESSES / (len(found) - position)
        regimes += clock.within(seconds, lambda: search.sharpest(estimate, own), lambda: own)  # noqa: B023
    return [replace(regime, checked=regime.checked or regime) for regime in regimes]


def proposed_rates(
    statement: Statement, goal: Goal, inputs: Sequence[Term]
) -> Iterator[tuple[str, list[BestRate]]]:
    """Bounds for the left side of a goal, each with its relation and by regime. Nothing is checked."""
    others = tuple(own for own in statement.goals if not own.claim.has_unknown)
    statement = replace(statement, assumptions=(*statement.assumptions, *goal.when), goals=others)
    surrogates = Surrogates(statement, goal.claim.left)
    hides_a_constant = any(
        own.claim.op == "<~" and own.claim.has_unknown for own in (*statement.hypotheses, *statement.general)
    )
    is_exact = goal.claim.op != "<~" and not statement.choices and not hides_a_constant
    for op, form in [("<=", Form.EXPLICIT)] * is_exact + [("<~", Form.ROUGH)]:
        with giving_way():
            estimates = surrogates.estimates(Budget(), form)
            yield (
                op,
                [rate for own in estimates for rate in _proposed(surrogates, own, goal.claim.left, inputs)],
            )


def _proposed(
    surrogates: Surrogates, estimate: RegimeBounds, target: Term, inputs: Sequence[Term]
) -> list[BestRate]:
    """`certified` says only that no choice does better for the closed bounds."""
    if not surrogates.statement.choices and target in estimate.bounds:
        bound = estimate.bounds[target]
        return [_with_exponent(BestRate(estimate.when, bound), surrogates.statement, inputs)]
    plain = surrogates.with_bounds(estimate.when, estimate.bounds, is_exact=False)
    regimes = best_rates(
        without_caps(plain, estimate.solver.provisos)[0], surrogates.target(), inputs, Budget()
    )
    return [replace(regime, when=(*estimate.when, *regime.when)) for regime in regimes]


def _with_exponent(regime: BestRate, statement: Statement, inputs: Sequence[Term]) -> BestRate:
    """If it is a power of the one free scale, times logs."""
    assert regime.bound
    scales = [name for name in variables(*statement.terms(), regime.bound) if name.op in ("small", "large")]
    own = [name for name in scales if name not in inputs] or scales
    assumptions = (*statement.assumptions, *regime.when)
    with giving_way():
        context = Domain(assumptions).context()
        form = context.forms.log(regime.bound)
        is_a_power = all(atom.op == "ln" and atom.args[0].op in ("small", "large", "log") for atom in form)
        if len(own) == 1 and is_a_power:
            exponent = tidy(TermWriter(context).term(growth(form, own[0])), assumptions)
            return replace(regime, exponent=exponent, scale=own[0])
    return regime


class _Search:
    def __init__(
        self, surrogates: Surrogates, statement: Statement, target: Term, inputs: Sequence[Term], prove: Prove
    ) -> None:
        self._surrogates, self._statement, self._target = surrogates, statement, target
        self._inputs, self._prove = inputs, prove

    def reached(self, estimate: RegimeBounds) -> list[BestRate]:
        regimes = _proposed(self._surrogates, estimate, self._target, self._inputs)
        lemmas = estimate.solver.termwise
        return [
            self._reached(replace(regime, certified=False, choices=(), checked=None), lemmas)
            for regime in regimes
        ]

    def _reached(self, regime: BestRate, lemmas: list[Goal]) -> BestRate:
        statement = self._statement
        if not regime.bound:
            return regime
        positive = [Claim(ZERO, "<", name) for name in variables(regime.room) if name.op == "param"]
        goals = (*statement.goals, *lemmas, Goal(Claim(self._target, "<~", regime.bound * regime.room)))
        assumptions = (*statement.assumptions, *regime.when, *positive)
        outcome = self._prove(replace(statement, assumptions=assumptions, goals=goals))
        if outcome.verdict != PROVED or outcome.solver_trusted:
            raise Undecided("the closed bound that the recursion suggests was not proved")
        if len(outcome.pieces) != 1 or regime.room is not ONE:
            return regime
        [piece] = outcome.pieces
        return replace(regime, choices=piece.choices, checked=replace(regime, choices=piece.checked))

    def sharpest(self, estimate: RegimeBounds, regimes: list[BestRate]) -> list[BestRate]:
        """An exponential may only bound the power that the recursion reaches."""
        with giving_way():
            regimes = self._judged(estimate, regimes)
            if not self._statement.choices and not all(regime.certified for regime in regimes):
                for own in self._surrogates.estimates(Budget(), Form.TIGHT):
                    if own.when == estimate.when and own.bounds != estimate.bounds:
                        return self._judged(own, self.reached(own))
        return regimes

    def _judged(self, estimate: RegimeBounds, regimes: list[BestRate]) -> list[BestRate]:
        surrogates, target = self._surrogates, self._target
        floors = floors_of(surrogates, estimate, Budget())
        if not self._statement.choices and target in estimate.bounds:
            is_best = set(summands(floors.get(target, ZERO))) == set(summands(estimate.bounds[target]))
            return [replace(regime, certified=is_best) for regime in regimes]
        plain = without_caps(surrogates.with_floors(estimate.when, floors), ())[0]
        lowest = best_rates(plain, surrogates.target(), self._inputs, Budget())
        return [replace(regime, certified=self._is_lowest(regime, lowest)) for regime in regimes]

    def _is_lowest(self, regime: BestRate, lowest: list[BestRate]) -> bool:
        """`lowest` covers the regime, and says how well any choice can do against the witnesses."""
        assumptions = (*self._statement.assumptions, *regime.when)
        conditions = tuple(own for own in conditions_of(self._statement) if own.free.isdisjoint(self._chosen))
        for low in (low for low in lowest if Domain(assumptions).may_meet(*low.when)):
            if not low.certified or low.loose > regime.loose or (low.bound and not regime.bound):
                return False
            if low.bound and regime.bound and low.bound is not regime.bound:
                goal = Goal(Claim(regime.bound, "<~", low.bound))
                if not certified(Statement((*assumptions, *low.when), conditions, (), (goal,)), Budget()):
                    return False
        return True

    @property
    def _chosen(self) -> set[Term]:
        return {choice.scale for choice in self._statement.choices}
