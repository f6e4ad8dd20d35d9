"""A claim at its worst: the givens and choices put in, and multiplied out. This only guesses."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from itertools import chain

from bnd.analysis.order import Alternatives, all_bounded, difference, order
from bnd.analysis.scalars import TermWriter, at_zero
from bnd.kernel.field import UNIT, Scalar
from bnd.kernel.forms import Form, Forms
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import Term, ln, substitute, variable, variables
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.elimination import ScaleElimination
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import needed_effort, start
from bnd.search.proofs.styles import Effort
from bnd.search.rates.leading import conditions_of
from bnd.search.refutation.extremes import Extremes, in_order, inlined, no_bound
from bnd.search.refutation.instances import bearing_on, is_true

_EXCESS = variable("the excess", "large")
_MAX_PRODUCTS = 40  # a repair that is made of more would not be read


class WorstCase:
    """Where the sign of an exponent matters, it is taken at one sample of the goal's parameters."""

    def __init__(self, statement: Statement, goal: int, budget: Budget) -> None:
        self._budget = budget
        self.assumptions = (*statement.assumptions, *statement.goals[goal].when)
        self.forms, self._statement = Forms(), replace(statement, assumptions=self.assumptions)
        self.context = start(self._statement, self.forms, budget).context
        self.writer = TermWriter(self.context)
        sample = next(generic_samples(self.context), None)
        if sample is None:
            raise Undecided("no sample of the parameters")
        self.sample = sample
        self._givens = [
            given for given in statement.hypotheses if all(is_true(c, sample.as_terms()) for c in given.when)
        ]
        self.conditions = [given.claim for given in conditions_of(statement) if not given.when]

    def of(self, claim: Claim) -> Alternatives:
        """The claim holds if all products of one alternative are bounded."""
        sign = partial(self.sample.sign, self.forms)
        worst = Extremes(self._givens, self.forms, sign, lambda _, bound, upper: bound, no_bound)
        chosen = {choice.scale: choice.value for choice in self._statement.choices if choice.value}
        ratio = substitute(claim.left / claim.right, inlined(in_order(chosen | worst.against([claim]))))
        options = all_bounded([ratio], lambda part: part.varies, sign)
        if max(map(len, options)) > _MAX_PRODUCTS:
            raise Undecided("too many terms")
        return options

    def form(self, product: Term) -> Form:
        """Its logarithm, up to a constant."""
        return order(product, self.forms)

    def at_zero(self, amount: Scalar, *roles: str) -> Scalar:
        names = [name for name in self.forms.field.symbols_in(amount) if name.op in roles]
        return at_zero(self.forms, amount, names)

    def pivots(self, options: Alternatives) -> list[Scalar]:
        """Where one changes its sign, a mean of products, or a condition, may start to pay for a term."""
        ranges = [self.form(claim.left / claim.right) for claim in self.conditions]
        found = []
        for ratios in zip(*options, strict=False):
            rows = [difference({ln(_EXCESS): UNIT}, self.form(ratio)) for ratio in ratios]
            names = variables(*ratios, *chain(*ranges))
            scales = [name for name in names if name.varies and name.op != "function"]
            found += ScaleElimination(rows + ranges, scales, self.context, self.sample, self._budget).trace
        return found

    def counts_constants(self) -> bool:
        """Whether a constant factor in a choice can matter to a goal."""
        is_exact = any(goal.claim.op != "<~" and goal.claim.left.varies for goal in self._statement.goals)
        return is_exact or needed_effort(self._statement.terms()) == Effort.EXACT

    def involved(self, claim: Claim) -> frozenset[Term]:
        return claim.free.union(*(given.claim.free for given in bearing_on(self._statement, [claim])))
