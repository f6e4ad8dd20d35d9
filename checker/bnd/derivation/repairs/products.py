"""A claim at its worst: the givens and choices put in, and multiplied out. This only guesses."""

from __future__ import annotations

from dataclasses import replace

from bnd.derivation.repairs.trials import Trials
from bnd.kernel.field import UNIT, Scalar
from bnd.kernel.forms import Form, Forms, combined
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, rebuilt, substitute, subterms, variables
from bnd.search.budget import Undecided
from bnd.search.choices.systems import outwards
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import start
from bnd.search.refutation.expansion import Alternatives, all_bounded
from bnd.search.refutation.extremes import Extremes, in_order, inlined, no_bound
from bnd.search.refutation.instances import is_true

_MAX_PRODUCTS = 40


class Products:
    """Where the sign of an exponent matters, it is taken at one sample of the goal's parameters."""

    def __init__(self, trials: Trials, goal: int) -> None:
        statement = trials.block.statement
        self.assumptions = (*statement.assumptions, *statement.goals[goal].when)
        self.forms, self._statement = Forms(), replace(statement, assumptions=self.assumptions)
        self.context = start(self._statement, self.forms, trials.budget).context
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
        return combined(
            (self.form(atom.args[0]) if atom.op == "log" else {_plain_logs(atom): UNIT}, amount)
            for atom, amount in self.forms.log(product).items()
            if atom.varies
        )

    def at_zero(self, amount: Scalar, *roles: str) -> Scalar:
        term = self.forms.field.term(amount)
        return self.forms.scalar(substitute(term, {name: ZERO for name in term.free if name.op in roles}))


def _plain_logs(atom: Term) -> Term:
    """Under `ln`, the log of any power of eps is as good as log(1/eps)."""

    def plain(term: Term) -> Term:
        if term.op != "log":
            return rebuilt(term.op, tuple(map(plain, term.args))) if term.args and term.op != "exp" else term
        inner = term.args[0]
        scales = [name for name in variables(inner) if name.varies]
        parts = list(subterms(inner))
        is_power = all(p.op != "exp" and not (p.op == "pow" and p.args[1].varies) for p in parts)
        if len(scales) == 1 and scales[0].op != "positive" and is_power and inner.op != "log":
            return floored_log(outwards(scales[0]))
        return floored_log(plain(inner)) if scales else ONE

    return plain(atom) if atom.op == "ln" else atom
