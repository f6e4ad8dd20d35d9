"""A claim at its worst: the givens and choices put in, and multiplied out. This only guesses."""

from __future__ import annotations

from dataclasses import replace

from bnd.analysis.order import Alternatives, all_bounded, order
from bnd.analysis.scalars import TermWriter, at_zero
from bnd.derivation.repairs.trials import Trials
from bnd.kernel.field import Scalar
from bnd.kernel.forms import Form, Forms
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term, substitute
from bnd.search.budget import Undecided
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import start
from bnd.search.refutation.extremes import Extremes, in_order, inlined, no_bound
from bnd.search.refutation.instances import is_true

_MAX_PRODUCTS = 40  # a repair that is made of more would not be read


class WorstCase:
    """Where the sign of an exponent matters, it is taken at one sample of the goal's parameters."""

    def __init__(self, trials: Trials, goal: int) -> None:
        statement = trials.block.statement
        self.assumptions = (*statement.assumptions, *statement.goals[goal].when)
        self.forms, self._statement = Forms(), replace(statement, assumptions=self.assumptions)
        self.context = start(self._statement, self.forms, trials.budget).context
        self.writer = TermWriter(self.context)
        sample = next(generic_samples(self.context), None)
        if sample is None:
            raise Undecided("no sample of the parameters")
        self.sample = sample
        self._givens = [
            given for given in statement.hypotheses if all(is_true(c, sample.as_terms()) for c in given.when)
        ]
        self.conditions = [
            given.claim
            for given, origin in zip(statement.hypotheses, trials.block.hypotheses, strict=True)
            if origin.role == "condition" and not given.when and not given.provided
        ]

    def _sign(self, exponent: Term) -> int:
        value = self.sample(self.forms.scalar(exponent))
        return (value > 0) - (value < 0)

    def of(self, claim: Claim) -> Alternatives:
        """The claim holds if all products of one alternative are bounded."""
        worst = Extremes(self._givens, self.forms, self._sign, lambda _, bound, upper: bound, no_bound)
        chosen = {choice.scale: choice.value for choice in self._statement.choices if choice.value}
        ratio = substitute(claim.left / claim.right, inlined(in_order(chosen | worst.against([claim]))))
        options = all_bounded([ratio], lambda part: part.varies, self._sign)
        if max(map(len, options)) > _MAX_PRODUCTS:
            raise Undecided("too many terms")
        return options

    def form(self, product: Term) -> Form:
        """Its logarithm, up to a constant."""
        return order(product, self.forms)

    def at_zero(self, amount: Scalar, *roles: str) -> Scalar:
        names = [name for name in self.forms.field.symbols_in(amount) if name.op in roles]
        return at_zero(self.forms, amount, names)
