"""What holds near an end of a variable's range."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.asymptotics.germs import Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.field import UNIT
from bnd.kernel.quantifiers import PLACEHOLDERS, threshold
from bnd.kernel.region import NONNEGATIVE, POSITIVE
from bnd.kernel.rules import Clause, require, rule
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, exp, hole

if TYPE_CHECKING:
    from bnd.kernel.context import Context

VARIABLE = hole(1)
FROM_ABOVE, FROM_BELOW, TO_INFINITY = "from above", "from below", "to infinity"


def distance(value: Term, approach: str, point: Term) -> Term:
    return {FROM_ABOVE: value - point, FROM_BELOW: point - value, TO_INFINITY: ONE / value}[approach]


def approaching(limits: Limits, approach: str, point: Term) -> Germ:
    """The value whose `distance` is 1/X."""
    require(not point.varies, "the point moves")
    if approach == TO_INFINITY:
        return limits.variable
    step = limits.scaled(
        limits.power(limits.variable, -UNIT), {FROM_ABOVE: UNIT, FROM_BELOW: -UNIT}[approach]
    )
    return limits.add(limits.of_term(point, {}), step)


@rule("its asymptotic expansion", takes_formulas=True)
def eventually(
    context: Context, left: Term, op: str, right: Term, value: Term, approach: str, point: Term
) -> Clause:
    """The value is not near enough to the point, or the claim holds with it for `VARIABLE`."""
    require(VARIABLE not in value.free, "the value has a hole")
    context.need_sign(gap := distance(value, approach, point), POSITIVE)
    require(
        all(name is VARIABLE or not name.varies for name in (right - left).free), "more than one variable"
    )
    require((right - left + point).free.isdisjoint(PLACEHOLDERS), "a line's own constant stands in a proof")
    limits = Limits(context.signs)
    sign = limits.sign(limits.of_term(right - left, {VARIABLE: approaching(limits, approach, point)}))
    require(not sign & ~{"<": POSITIVE, "<=": NONNEGATIVE}[op], "the claim fails near the point")
    return Claim(ONE, "<", exp(threshold(left, right, point)) * gap), Claim(left, op, right).substituted(
        {VARIABLE: value}
    )
