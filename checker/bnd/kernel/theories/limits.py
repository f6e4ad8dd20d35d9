"""What holds near an end of a variable's range."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.asymptotics.germs import Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.field import UNIT
from bnd.kernel.quantifiers import PLACEHOLDERS, SMALL, TINY, TOLERANCE, hidden, threshold
from bnd.kernel.region import EXACT, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import Clause, require, rule
from bnd.kernel.signs import Signs
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ONE, ZERO, Term, exp, hole, substitute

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


class _SmallEnough(Signs):
    """Of constants in which `TOLERANCE` stands for a number that is small enough, given all the others."""

    def __init__(self, outer: Signs) -> None:
        known = {term: sign for term, sign in outer.known.items() if TOLERANCE not in term.free}
        super().__init__(outer.forms, outer.region, known, set())
        self._limits = Limits(outer)

    def sign(self, term: Term) -> int:
        sign = super().sign(term)
        if sign in EXACT or term.varies or TOLERANCE not in term.free:
            return sign
        limits, formula = self._limits, substitute(term, {TOLERANCE: VARIABLE})
        return limits.sign(limits.of_term(formula, {VARIABLE: approaching(limits, FROM_ABOVE, ZERO)}))


def expanding(context: Context, formula: Term) -> tuple[Limits, Term]:
    """The formula, ready to be expanded. Its one small limit variable may then stand under any function."""
    names = [name for name in formula.free if name.has_limit]
    constants = [name for name in formula.free if name.op in ("hidden", "tier")]
    if len(names) != 1 or names[0] not in (SMALL, TINY) or not all(_is_stated(context, c) for c in constants):
        return Limits(context.signs), formula
    return Limits(_SmallEnough(context.signs)), substitute(formula, {names[0]: TOLERANCE})


def _is_stated(context: Context, constant: Term) -> bool:
    """Whether it is a given's, and depends on the parameters alone."""
    return any(
        constant is hidden("given", position)
        and not any(side.has_limit for side in sides(*given.claims))
        and all(proviso.op != "<~" for proviso in given.provided)
        for position, given in enumerate(context.prefix.statement.hypotheses)
    )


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
    limits, room = expanding(context, right - left)
    sign = limits.sign(limits.of_term(room, {VARIABLE: approaching(limits, approach, point)}))
    require(not sign & ~{"<": POSITIVE, "<=": NONNEGATIVE}[op], "the claim fails near the point")
    return Claim(ONE, "<", exp(threshold(left, right, point)) * gap), Claim(left, op, right).substituted(
        {VARIABLE: value}
    )
