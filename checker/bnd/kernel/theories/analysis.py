"""Signs that follow from an identity, from the sign of a derivative, or from enclosures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.kernel.calculus import derivative, is_positive_on
from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NONNEGATIVE, POSITIVE
from bnd.kernel.rules import Clause, require, rule
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.terms import ZERO, Term, hole, substitute, subterms

if TYPE_CHECKING:
    from bnd.kernel.context import Context

SIGN_ABOVE_ZERO = {"<": POSITIVE, "<=": NONNEGATIVE}
MOST_BITS = 2**16  # some 20,000 digits


def at(formula: Term, value: Term) -> Term:
    return substitute(formula, {hole(1): value})


def proved_on_a_range(context: Context, position: int, formula: Term) -> tuple[Hypothesis, Term, Term, Term]:
    """A claim on the way, with its index and the ends of its range. Unlike a given, it is defined there."""
    require(position >= len(context.prefix.statement.general), "not a claim that this proof has made")
    line = context.statement.general[position]
    [index], (above, below) = line.indices, line.within
    low, high = above.left, below.right
    require(above.right is index is below.left and not line.when, "not the two ends of a range")
    named = formula.free | low.free | high.free
    require(named.isdisjoint((index, *PLACEHOLDERS)), "the formula or an end moves with the index")
    require(hole(1) not in low.free | high.free, "an end has a hole")
    return line, index, low, high


@rule("an identity")
def rewritten(context: Context, term: Term, other: Term, op: str) -> Clause:
    def is_signed(part: Term, strictly: bool) -> bool:
        try:
            context.need_sign(part, POSITIVE if strictly else NONNEGATIVE)
        except Rejected:
            return False
        return True

    context.need_sign(other, SIGN_ABOVE_ZERO[op])
    require(not Algebra(is_signed).normal(term - other).amount, "not an identity")
    return (Claim(ZERO, op, term),)


@rule("the sign of the derivative", takes_formulas=True)
def mean_value(context: Context, formula: Term, position: int, op: str) -> Clause:
    """A formula that is defined at both ends, and whose derivative is defined between them, is continuous on
    the closed interval: no argument can leave its domain without crossing a border, where that is undefined.
    """
    line, index, low, high = proved_on_a_range(context, position, formula)
    require(not index.integer, "the range is not an interval")
    slopes = [Claim(ZERO, own, derivative(at(formula, index), index)) for own in ("<", op)]
    require(line.claim in slopes, "not the sign of this derivative")
    context.need_sign(high - low, SIGN_ABOVE_ZERO[op])
    for power in [part for part in subterms(formula) if part.op == "pow" and hole(1) in part.args[1].free]:
        for base, exponent in [[at(arg, end) for arg in power.args] for end in (low, high)]:
            if not context.holds(Claim(ZERO, "<", base)):  # x^y is not continuous at 0^0
                context.need_sign(exponent, POSITIVE)
    return (Claim(ZERO, op, at(formula, high) - at(formula, low)),)


@rule("interval arithmetic")
def enclosed(context: Context, term: Term, bits: int, *ranges: Term) -> Clause:
    """Each variable is followed by two numbers that it lies between."""
    box = {}
    for name, low, high in zip(ranges[::3], ranges[1::3], ranges[2::3], strict=True):
        require(name in name.free and low.op == high.op == "number", "not a variable between numbers")
        context.need_sign(name - low, NONNEGATIVE)
        context.need_sign(high - name, NONNEGATIVE)
        box[name] = low.value, high.value
    require(1 < bits <= MOST_BITS and is_positive_on(term, box, bits), "the enclosures do not show it")
    return (Claim(ZERO, "<", term),)
