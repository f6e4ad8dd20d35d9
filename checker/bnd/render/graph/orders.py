"""The order of a bound once the choices are made, as a sum of monomials of which none is below another.

No verdict rests on it. What it cannot simplify for all parameters, it leaves as it is.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod

from bnd.analysis.order import (
    alternatives,
    decays,
    difference,
    growth,
    is_log,
    order,
    power_of,
    undominated,
    why_bounded,
)
from bnd.kernel.field import UNIT, Ratio, Rejected, Scalar
from bnd.kernel.forms import Form
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    SCALES,
    ZERO,
    Term,
    add,
    ln,
    maximum,
    mul,
    rebuilt,
    substitute,
)
from bnd.notation.layout import unsigned
from bnd.search.interface import Domain, DomainSimplifier, Undecided, is_true

Order = list[Form]
_MOST_TERMS = 12  # more would not fit in a box
_LIMITS = ("slack", "degree")  # both are taken to be 0


def summands(term: Term) -> tuple[Term, ...]:
    """A constant, or a sum with a minus sign in it, stays whole."""
    return term.args if term.op == "add" and term.varies and not any(map(unsigned, term.args)) else (term,)


def multiplied_out(term: Term) -> list[Term]:
    """Its summands, with brackets opened while they are few."""
    if len(summands(term)) > 1:
        return [part for arg in term.args for part in multiplied_out(arg)]
    if term.varies and term.op == "mul":
        factors = list(map(multiplied_out, term.args))
        if prod(map(len, factors)) <= _MOST_TERMS:
            return [mul(*parts) for parts in product(*factors)]
    return [term]


def true_at(claims: Iterable[Claim], values: dict[Term, Term]) -> bool:
    with suppress(Undecided, Rejected):
        return all(claim.free <= values.keys() and is_true(claim, values) for claim in claims)
    return False


class Orders:
    """`known` holds the order of chosen scales, and upper bounds on quantities."""

    def __init__(self, assumptions: Sequence[Claim]) -> None:
        self.known: dict[Term, Order] = {}
        self._loose: set[Term] = set()
        self._domain, self._writer = Domain(assumptions), DomainSimplifier(())
        self._signs: dict[tuple[Scalar, bool], bool] = {}
        self._sample: dict[Term, Term] = {}
        with suppress(Undecided):
            self._writer = DomainSimplifier(assumptions)
            self._sample = self._domain.find() or {}

    def learn(self, name: Term, bound: Term) -> None:
        self.known[name] = self.of(bound)
        if self.is_loose(bound):
            self._loose.add(name)

    def is_loose(self, term: Term) -> bool:
        """Whether its order leaves out a `poly`, or the slack of a given."""
        return any(name.op in _LIMITS or name in self._loose for name in term.free)

    def holds(self, claim: Claim) -> bool:
        """Of a `when` or a `provided`. False also where it is not plain."""
        if claim.op != "<~":
            return not (claim.left.varies or claim.right.varies) and self._domain.holds(claim)
        if claim.right.has_unknown or self.is_loose(claim.left * claim.right):
            return False
        return self.within(self.of(claim.left), self.of(claim.right))

    def within(self, low: Order, high: Order) -> bool:
        return all(any(self.below(a, b) for b in high) for a in low)

    def below(self, low: Form, high: Form, at: dict[Term, Term] | None = None) -> bool:
        """For all parameters, or `at` these. False also where it is not plain."""
        decay = decays(difference(low, high))
        return decay is not None and why_bounded(decay, partial(self._has_sign, at=at)) is not None

    def terms(self, order: Order) -> list[Term]:
        return list(map(self._writer.monomial, order))

    def exponent(self, term: Term, scale: Term) -> Term | None:
        """How fast it grows as a small scale shrinks or a large one grows, if that is a power."""
        found = self.of(term)
        if scale.op == "positive" or not is_settled(found):
            return None
        return maximum(*(self._writer.term(growth(form, scale)) for form in found))

    def of(self, term: Term) -> Order:
        """An upper bound; for a term without quantities, also a lower one."""
        forms, grows = self._writer.forms, partial(self._has_sign, strict=True)
        with suppress(Rejected, Undecided):
            pieces = alternatives(self._put_in(term), self._is_opened, self._sign)[0]
            found = undominated((order(piece, forms, grows) for piece in pieces), self.below)
            if len(found) <= _MOST_TERMS:
                return found
        return [{ln(term): UNIT}]

    def _put_in(self, term: Term, rises: bool = True) -> Term:
        """With what is known in place of scales and, where the term `rises` with them, of quantities."""
        if term in self.known and (rises or term.op != "quantity"):
            return add(*self.terms(self.known[term]))
        if term.op == "pow" and not term.args[1].varies:
            base, exponent = term.args
            exponent = substitute(exponent, {name: ZERO for name in exponent.free if name.op in _LIMITS})
            if term.varies and not base.has_unknown:
                return power_of(add(*self.terms(self.of(base))), exponent)
            return power_of(self._put_in(base, rises and self._sign(exponent) > 0), exponent)
        if term.op == "min" and term.varies and (rises or not term.has_unknown):
            options = list(map(self.of, term.args))
            if term.has_unknown:  # any one of them is an upper bound
                options = [option for option in options if is_settled(option)] or options
            [least, *others] = undominated(options, lambda one, other: self.within(other, one))
            return term if others else add(*self.terms(least))
        if term.op in ("add", "mul", "max", "ceil", "log") and self._is_opened(term):
            return rebuilt(term.op, tuple(self._put_in(arg, rises) for arg in term.args))
        return term

    def _is_opened(self, term: Term) -> bool:
        if term.op == "pow" and not term.args[1].varies:
            return term.varies and self._sign(term.args[1]) > 0
        return term.varies and term.op != "min" and (term.op != "add" or len(summands(term)) > 1)

    def _sign(self, exponent: Term) -> int:
        return int(self._has_sign(self._writer.forms.scalar(exponent), strict=False))

    def _has_sign(self, scalar: Scalar, strict: bool, at: dict[Term, Term] | None = None) -> bool:
        """Whether it is at least zero or, if `strict`, above it."""
        if type(scalar) is not Ratio:
            return bool(scalar > 0 if strict else scalar >= 0)
        claim = Claim(ZERO, "<" if strict else "<=", self._writer.term(scalar))
        if at is not None or not claim.free:
            return true_at([claim], at or {})
        if (scalar, strict) not in self._signs:
            # One sample rejects most false claims, which are the slow ones to decide.
            plausible = not claim.free <= self._sample.keys() or true_at([claim], self._sample)
            self._signs[scalar, strict] = plausible and self._domain.holds(claim)
        return self._signs[scalar, strict]


def is_settled(order: Order) -> bool:
    """Whether it is all powers and logs of scales."""
    return all(
        atom.op == "ln" and (atom.args[0].op in SCALES or is_log(atom)) and not atom.has_unknown
        for form in order
        for atom in form
    )
