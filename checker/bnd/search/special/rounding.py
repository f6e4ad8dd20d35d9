"""A product of factorials and powers in floor(u) or ceil(u), bounded by one in u itself."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from flint import fmpq

from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Axiom, Combination, Fact, Proof
from bnd.kernel.rules import UPPER, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, collected, exp, linear, mul, number, replaced, subterms
from bnd.kernel.theories.gamma import as_factorials
from bnd.kernel.theories.stirling import from_nearby
from bnd.search.sequences.argument import DENIAL, Argument, hypothesis
from bnd.search.special.exchanges import Exchange, by_axiom, show_positive
from bnd.search.special.kinds import powers_in, rounded_in
from bnd.search.special.offers import OTHER_SIDE


class WeightedAxiom(NamedTuple):
    """An axiom, whose logs count with this weight."""

    axiom: Axiom
    weight: fmpq


def unrounded(argument: Argument, product: Term, side: str) -> Iterator[Exchange]:
    """Each factor gives its value at u, and a power of some base with the exponent floor(u) - u."""
    rounded = rounded_in(product)[0]
    [exact] = rounded.args
    bounds, bases, uses = [], [], list[WeightedAxiom]()
    for factor, times in powers_in(product):
        way = side if times > 0 else OTHER_SIDE[side]
        if factor.op in ("binom", "Gamma") and rounded in subterms(factor):
            after = replaced(product, {factor: as_factorials(factor)})
            yield Exchange(
                after,
                partial(
                    _by_logs,
                    product,
                    after,
                    [WeightedAxiom(Axiom("in_factorials", (factor, way)), abs(times))],
                ),
            )
            return
        smooth = replaced(factor, {rounded: exact})
        if smooth is not factor:
            slope = linear(factor.args[-1]).get(rounded, 0) if factor.op in ("factorial", "pow", "exp") else 0
            fixed = (
                [*factor.args[:-1], collected(factor.args[-1] - number(slope) * rounded)]
                if slope
                else [factor]
            )
            if rounded in subterms(*fixed):
                return
            base = (
                smooth.args[0] + ONE
                if factor.op == "factorial"
                else factor.args[0]
                if factor.op == "pow"
                else exp(ONE)
            )
            bases.append(base ** number(slope * times))
            if factor.op == "factorial":
                _learn_signs(argument, smooth.args[0])
                distance = number(abs(fmpq(slope)))
                uses.append(
                    WeightedAxiom(
                        Axiom("factorial_nearby", (factor.args[0], smooth.args[0], distance, way)), abs(times)
                    )
                )
                bounds.append(from_nearby(distance, way) ** number(times))
        bounds.append(smooth ** number(times))
    is_up, base = rounded.op == "ceil", mul(*bases)
    base = base if is_up == (side == UPPER) else ONE / base
    uses.append(
        WeightedAxiom(Axiom("small_power", (base, rounded - exact if is_up else exact - rounded)), fmpq(1))
    )
    bound = mul(*bounds, ONE + base if side == UPPER else ONE / (ONE + base))
    yield Exchange(bound, partial(_by_logs, product, bound, uses))


def _learn_signs(argument: Argument, term: Term) -> None:
    """Of its coefficients, once and for all. That of 1 - 1/sqrt(1 + a^2) is too hard for a case split."""
    for amount in argument.context.signs.value(term).values():
        claim = Claim(ZERO, "<", TermWriter(argument.context).term(amount))
        argument.attempt(partial(Argument.show, claim=claim))


def _by_logs(product: Term, bound: Term, uses: list[WeightedAxiom], argument: Argument, side: str) -> Fact:
    def prove(inner: Argument) -> Proof:
        parts = [(by_axiom(inner, axiom)._replace(logs=True), number(weight)) for axiom, weight in uses]
        for term in (product, bound):
            show_positive(term, inner)
        return inner.then((Combination((*parts, (DENIAL._replace(logs=True), ONE))),))

    return hypothesis(argument.claim(Goal(bounded(product, side, bound)), prove))
