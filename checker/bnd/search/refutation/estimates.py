"""Bounds, far along a curve, on what the kernel cannot expand: roundings, and sums up to a moving end."""

from __future__ import annotations

from fractions import Fraction
from itertools import filterfalse

from bnd.kernel.asymptotics.germs import Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.binders import any_index, body_at, collected_throughout
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.signs import Signs
from bnd.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    ceil,
    floored_log,
    is_integer,
    mul,
    number,
    rebuilt,
    substitute,
    subterms,
    summation,
    variable,
)
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import is_whole_along
from bnd.search.refutation.stretches import stretch_of

TOTALS = [variable(f"total {n}", "param") for n in range(6)]  # each stands for some positive number
_ROOM = number(Fraction(1, 16))  # relative, around a sum's leading term
_LOG = floored_log(ALONG)
_WIDTHS = (ALONG, ALONG * _LOG, ALONG * _LOG * floored_log(_LOG), ONE)  # a sum, over its last term


def _is_rough(term: Term) -> bool:
    return any(part.varies and part.op in ("ceil", "floor", "sum", "series") for part in subterms(term))


def _from_the_other_end(whole: Term) -> Term:
    """If its terms move only with their distance from the upper end, as in a convolution."""
    index, low, *ends, body = whole.args
    if not ends or body.free <= {index} or not (is_integer(low) and is_whole_along(ends[0])):
        return whole
    return summation(
        index, low, ends[0], collected_throughout(substitute(body, {index: low + ends[0] - index}))
    )


class FarBounds:
    """`signs` knows that the `TOTALS` are positive. Raises Rejected where it has no bound."""

    def __init__(self, signs: Signs) -> None:
        self._signs, self.limits = signs, Limits(signs)
        self._known = {ALONG: self.limits.variable}
        self._totals: dict[tuple[Term, bool], Term] = {}

    def germ(self, term: Term) -> Germ:
        return self.limits.of_term(term, self._known)

    def _is_positive(self, term: Term) -> bool:
        return self.limits.sign(self.germ(term)) == POSITIVE

    def is_unbounded(self, term: Term) -> bool:
        return self._is_positive(term) and self.limits.limit(self.germ(term)) is None

    def bound(self, term: Term, upper: bool) -> Term:
        """At the integers from some point on."""
        if not _is_rough(term):
            return term
        if term is ceil(ALONG):
            return ALONG
        if term.op in ("sum", "series"):
            return self._sum(term, upper)
        first, last = term.args[0], term.args[-1]
        if term.op in ("ceil", "floor"):
            shift = {("ceil", True): ONE, ("floor", False): -ONE}.get((term.op, upper), ZERO)
            return self.bound(first, upper) + shift
        if term.op == "mul":
            rough, rest = (
                [arg for arg in term.args if _is_rough(arg)],
                mul(*filterfalse(_is_rough, term.args)),
            )
            self._require_positive(*rough if len(rough) > 1 else ())
            return mul(rest, *[self.bound(arg, upper == self._is_positive(rest)) for arg in rough])
        if term.op == "pow":
            require(not (_is_rough(first) and _is_rough(last)), "a base and its exponent are both uncertain")
            self._require_positive(first)
            if _is_rough(last):
                return first ** self.bound(last, upper == self._is_positive(first - ONE))
            return self.bound(first, upper == self._is_positive(last)) ** last
        require(term.op in ("add", "min", "max", "exp", "ln", "log", "abs"), "it may not rise with its parts")
        self._require_positive(*term.args if term.op in ("ln", "log", "abs") else ())
        return rebuilt(term.op, tuple(self.bound(arg, upper) for arg in term.args))

    def _require_positive(self, *terms: Term) -> None:
        require(all(self._is_positive(self.bound(term, False)) for term in terms), "a sign is not known")

    def _sum(self, whole: Term, upper: bool) -> Term:
        """By Stolz's theorem it is asymptotic to an unbounded G, if its terms are to the steps of G."""
        index, low, *ends, body = (whole := _from_the_other_end(whole)).args
        require(not low.free and body.free <= {index}, "the terms of a sum move")
        require(all(self.is_unbounded(self.bound(end, False)) for end in ends), "a sum does not grow")
        self._signs.check(whole)
        term = substitute(body, {index: ALONG})
        require(self._is_positive(term), "the terms of a sum are not positive")
        for guess in (width * term for width in _WIDTHS) if ends else ():
            rise = self.germ(guess - substitute(guess, {ALONG: ALONG - ONE}))
            ratio = self.limits.ratio(self.germ(term), rise) if self.limits.size(rise) else None
            if ratio and self.is_unbounded(guess):
                leading = (
                    self.limits.field.term(ratio) * guess
                )  # it rises, as all such formulas do in the end
                end = self.bound(stretch_of(whole).high or ZERO, upper)
                return substitute(self._around(term, leading, upper), {ALONG: end})
            if ratio and self.limits.limit(self.germ(guess)) is not None:
                break
        else:
            require(not ends, "the order of a sum is not known")
        # It converges, and so ends up between two positive numbers.
        is_signed = self._signs.sign(body_at(whole, any_index(whole))) & NEGATIVE
        require(not is_signed, "a sum may not be positive")
        require(len(self._totals) < len(TOTALS), "there are too many sums")
        return self._totals.setdefault((whole, upper and bool(ends)), TOTALS[len(self._totals)])

    def _around(self, term: Term, leading: Term, upper: bool) -> Term:
        """Within a share 2/log of it, if the steps of that differ from the terms by a divergent series."""
        side = ONE if upper else -ONE
        near = leading * (ONE + side * TWO / _LOG)
        spare = side * (near - substitute(near, {ALONG: ALONG - ONE}) - term)
        is_near = self.is_unbounded(term) and self._is_positive(spare - ONE / ALONG)
        return near if is_near else leading * (ONE + side * _ROOM)
