"""Names the term that is too large along a curve, and by how much."""

from __future__ import annotations

from flint import arb

from bnd.analysis.order import alternatives, without_numbers
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import ONE, ZERO, Term, substitute, variables
from bnd.search.budget import Undecided
from bnd.search.outcome import Counterexample
from bnd.search.refutation.extremes import Extremes, in_order, inlined
from bnd.search.refutation.growth import ALONG, NOISE
from bnd.search.refutation.instances import Values, is_true, sign_of_constant
from bnd.search.refutation.witnesses import FoundCurve

_MAX_TERMS = 200  # each is evaluated, only to word a message


def described(statement: Statement, position: int, values: Values, witness: FoundCurve) -> Counterexample:
    growth, claim = witness.growth, witness.claim
    moving = {scale: value for scale, value in witness.scales.items() if value is not ONE}
    name, inverse = ALONG, False
    if len(moving) == 1 and next(iter(moving.values())) in (ALONG, ONE / ALONG):
        name = next(iter(moving))
        inverse = moving[name] is not ALONG
    dominant = _dominant(statement, position, values, witness)
    on_the_curve = dominant[1] if dominant else claim.left
    return Counterexample(
        "curve",
        values,
        witness.scales,
        witness.quantities,
        ALONG,
        dominant[0] if dominant else statement.goals[position].claim.left,
        growth.order(on_the_curve, name, inverse),
        growth.order(claim.right, name, inverse),
        growth.order(on_the_curve / claim.right, name, inverse),
        ratios=growth.plotted(claim.left / claim.right),
    )


def _dominant(
    statement: Statement, position: int, values: Values, witness: FoundCurve
) -> tuple[Term, Term] | None:
    """The fastest term of the left side with its givens put in: as it was written, and as it is on
    the curve.
    """

    def sign(exponent: Term) -> int:
        return sign_of_constant(substitute(exponent, values))

    def left_alone(quantity_is_large: bool) -> Term:
        raise Undecided("the quantity itself is too large")

    givens = [g for g in statement.hypotheses if all(is_true(claim, values) for claim in g.when)]
    left = statement.goals[position].claim.left
    try:
        bounds = Extremes(givens, Forms(), sign, lambda _, bound, upper: bound, left_alone).against(
            [Claim(left, "<~", ONE)]
        )
        options = alternatives(substitute(left, inlined(in_order(bounds))), lambda part: part.varies, sign)
    except Undecided:
        return None
    numbers = values | {name: witness.degree for name in variables(*bounds.values()) if name.op == "degree"}
    numbers |= {name: ZERO for name in variables(*bounds.values()) if name.op == "slack"}
    worst = [_fastest(pieces[:_MAX_TERMS], numbers, witness) for pieces in options]
    rise, dominant = min(worst, key=lambda item: item[0])
    return (without_numbers(dominant), substitute(dominant, numbers)) if rise > NOISE else None


def _fastest(pieces: list[Term], numbers: Values, witness: FoundCurve) -> tuple[arb, Term]:
    rises = [witness.growth.rise(substitute(piece, numbers) / witness.claim.right) for piece in pieces]
    return max(zip([(rise or arb(0)).mid() for rise in rises], pieces, strict=True), key=lambda item: item[0])
