"""A formula near an end of its variable's range: whether it is continuous, its limit, and whether it is
integrable. Every other variable is fixed here, be it a scale, a quantity or an index.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from bnd.kernel.asymptotics.germs import Base, Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.field import NOUGHT, UNIT, Field, Rejected, Scalar
from bnd.kernel.region import EXACT, NIL, NONZERO, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.signs import Signs, Unsettled
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term, mul, substitute, variable

RUNNING = variable("running", "inset")  # the formula's variable: no rule admits a term that holds it
_MOST_LOGS = 4  # in Bertrand's test, which compares with 1/(x ln x ln ln x ...)


class OpenEnd(NamedTuple):
    """From which the variable comes to a point or, without one, to infinity."""

    point: Term | None
    is_above: bool = False


INFINITY = OpenEnd(None)


def running_at(formula: Term, value: Term) -> Term:
    return substitute(formula, {RUNNING: value})


def moving_parts(formula: Term) -> Iterator[Term]:
    """Raises unless each is continuous on its domain, apart from members and from powers at 0^0."""
    if RUNNING in formula.free and formula is not RUNNING:
        yield formula
        parts = [part for part in formula.args or formula.indices if RUNNING in part.free]
        if formula.op in ("integral", "tail_integral", "derivative"):
            require(len(parts) == 1 and RUNNING not in formula.args[-1].free, "it may not be continuous")
        else:
            require(not formula.args or OPERATORS[formula.op].is_continuous, "it may not be continuous")
        for part in parts:
            yield from moving_parts(part)


def need_continuity(signs: Signs, formula: Term, point: Term) -> None:
    """At an end of an interval on which the formula is defined. Unknowns are the caller's business."""
    signs.check(running_at(formula, point))
    for part in moving_parts(formula):
        if part.op == "pow" and RUNNING in part.args[1].free:
            base, exponent = (running_at(arg, point) for arg in part.args)
            if signs.sign(base) != POSITIVE:
                signs.need(exponent, POSITIVE)


def is_continuous_at(signs: Signs, formula: Term, side: OpenEnd) -> bool:
    if side.point is None:
        return RUNNING not in formula.free
    try:
        need_continuity(signs, formula, side.point)
    except Rejected:
        return False
    return True


class Nearby(Limits):
    """Germs in X, where the variable is X itself or at the distance 1/X from the point."""

    def __init__(self, signs: Signs, side: OpenEnd) -> None:
        super().__init__(signs)
        self.field = Field()  # its symbols may be scales, which must not get among those of the region
        self._known = {RUNNING: self.variable}
        self._stretch = self.one  # of the variable against X
        if side.point is not None:
            step = self.scaled(self.power(self.variable, -UNIT), UNIT if side.is_above else -UNIT)
            self._known[RUNNING] = self.add(self.germ(side.point), step)
            self._stretch = self.power(self.variable, fmpq(-2))

    def _scalar(self, term: Term) -> Scalar:
        self.signs.check(term)
        if term.op == "number":
            return term.value
        return NOUGHT if self.signs.sign(term) == NIL else self.field.symbol(term)

    def exact_sign(self, scalar: Scalar) -> int:
        """Either sign will do, so a proof may try both."""
        if (sign := self.scalar_sign(scalar)) not in EXACT and sign & NIL:
            raise Unsettled(self.field.term(scalar), NONZERO)
        return super().exact_sign(scalar)

    def of_term(self, term: Term, known: dict[Term, Germ]) -> Germ:
        if term not in known:
            is_open = RUNNING in term.free or term.op in ("add", "mul")
            known[term] = self._applied(term, known) if is_open else self.constant(self._scalar(term))
        return known[term]

    def germ(self, formula: Term) -> Germ:
        return self.of_term(formula, self._known)

    def is_integrable(self, formula: Term) -> bool:
        """Absolutely. At infinity, its values at the integers are summable just if it is."""
        germ = self.times(self.germ(formula), self._stretch)
        for logs in range(_MOST_LOGS):
            germ = self.times(germ, self.of_base(Base("log", logs)))
            if (size := self.size(germ)) is None:
                return True
            leading = next((own for own in size.powers if self.scalar_sign(own[0]) != NIL), None)
            if leading is None:
                return False
            power, rate = leading
            if self.ratio(self.of_base(Base("log", logs + 1)), rate) is not None:
                return self.exact_sign(power) == POSITIVE
        raise Rejected("it is too near the border of convergence")


def value_at(signs: Signs, formula: Term, side: OpenEnd) -> Term:
    """The limit of a formula that is defined on this side."""
    if is_continuous_at(signs, formula, side):
        return running_at(formula, side.point) if side.point else formula
    if side.point and any(part.function for part in moving_parts(formula)):
        need_continuity(signs, formula, side.point)  # for the sign that is missing
    nearby = Nearby(signs, side)
    limit = nearby.limit(nearby.germ(formula))
    require(limit is not None, "the limit is infinite")
    return nearby.field.term(limit)


def need_integrability(signs: Signs, formula: Term, side: OpenEnd) -> None:
    """Near this end. Factors that stay bounded are first left out, since their signs may be unknown."""
    if side.point is not None and is_continuous_at(signs, formula, side):
        return
    has_member = any(name.function and RUNNING in name.free for name in formula.free)
    parts: Sequence[Term] = ()
    if formula.op == "add":
        parts = formula.args
    elif formula.op == "mul":
        wild = [factor for factor in formula.args if not is_continuous_at(signs, factor, side)]
        parts = [mul(*wild)] * (len(wild) < len(formula.args))
    try:
        for part in parts:
            need_integrability(signs, part, side)
        if parts:
            return
    except Rejected:
        if has_member:  # which has no expansion
            raise
    factors = formula.args if formula.op == "mul" else (formula,)
    moving = mul(*[factor for factor in factors if RUNNING in factor.free or factor.op == "number"])
    try:
        require(Nearby(signs, side).is_integrable(moving), "it diverges")
    except Unsettled:
        _ask_for_continuity(signs, formula, side)
        raise


def _ask_for_continuity(signs: Signs, formula: Term, side: OpenEnd) -> None:
    """Raises for a sign that would make the end a regular one, which is easier to show than a strict one."""
    try:
        if side.point is not None:
            need_continuity(signs, formula, side.point)
    except Unsettled as needed:
        if signs.sign(needed.term) & needed.sign:
            raise
