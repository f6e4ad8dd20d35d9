"""The order of a bound once the choices are made, as a sum of monomials of which none is below another.

No verdict rests on it. What it cannot simplify for all parameters, it leaves as it is.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod

from bnd.kernel.field import NOUGHT, UNIT, Rejected, Scalar
from bnd.kernel.forms import Form, Forms, combined
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, floored_log, maximum, mul, substitute, variables
from bnd.notation.layout import unsigned
from bnd.render.scalars import as_term
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.systems import outwards
from bnd.search.parameters.domain import SECONDS, Domain, begin
from bnd.search.refutation.instances import is_true

Order = list[Form]
_MOST_TERMS = 12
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
        self._forms, self._domain = Forms(), Domain(assumptions)
        self._signs: dict[tuple[Scalar, str], bool] = {}
        self._sample: dict[Term, Term] = {}
        self._written: Callable[[Scalar], Term] = self._forms.field.term
        with suppress(Undecided):
            context = begin(Statement(tuple(assumptions), (), (), ()), self._forms, Budget(SECONDS)).context
            self._written = partial(as_term, context.region)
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
        if any(name.op == "quantity" for name in claim.right.free) or self.is_loose(claim.left * claim.right):
            return False
        return self.within(self.of(claim.left), self.of(claim.right))

    def within(self, low: Order, high: Order) -> bool:
        return all(any(self.below(a, b) for b in high) for a in low)

    def terms(self, order: Order) -> list[Term]:
        return [mul(*(base ** self._written(power) for base, power in form.items())) for form in order]

    def exponent(self, term: Term, scale: Term) -> Term | None:
        """How fast it grows as a small scale shrinks or a large one grows, if that is a power."""
        order = self.of(term)
        if scale.op == "positive" or not is_settled(order):
            return None
        return maximum(*(self._written(_growth(scale, form.get(scale, NOUGHT))) for form in order))

    def of(self, term: Term) -> Order:
        """An upper bound; for a term without quantities, also a lower one."""
        if not term.varies:
            return [{}]
        if term in self.known:
            return self.known[term]
        with suppress(Rejected):
            if 0 < len(order := self._compound(term)) <= _MOST_TERMS:
                return order
        return [{term: UNIT}]

    def _compound(self, term: Term) -> Order:
        match term.op, term.args:
            case (("add" | "max"), args) if not any(map(unsigned, args)):
                return self.largest(form for arg in args for form in self.of(arg))
            case "ceil", [inner]:
                return self.of(inner + ONE)
            case "mul", args:
                order: Order = [{}]
                for arg in args:
                    pairs = product(order, self.of(arg))
                    order = self.largest(combined([(a, UNIT), (b, UNIT)]) for a, b in pairs)
                    if len(order) > _MOST_TERMS:
                        return []
                return order
            case "pow", [base, exponent] if not exponent.varies:
                exponent = substitute(exponent, {name: ZERO for name in exponent.free if name.op in _LIMITS})
                power, inner_order = self._forms.scalar(exponent), self.of(base)
                two_sided = len(inner_order) == 1 and all(name.op != "quantity" for name in base.free)
                if two_sided or self._is(power, "<="):
                    return self.largest(combined([(form, power)]) for form in inner_order)
                return [{base: power}]
            case "min", args:
                options = [self.of(arg) for arg in args]
                if any(name.op == "quantity" for name in term.free):  # any one of them is an upper bound
                    options = [option for option in options if is_settled(option)] or options
                for option in options:
                    if all(self.within(option, other) for other in options):
                        return option
            case "log", [inner]:
                [form, *others] = self.of(inner)
                if not others and len(form) == 1:
                    [(scale, power)] = form.items()
                    if scale.op in ("small", "large") and self._is(_growth(scale, power), "<"):
                        return [{floored_log(outwards(scale)): UNIT}]
        return []

    def largest(self, forms: Iterable[Form]) -> Order:
        kept: Order = []
        for form in forms:
            if not any(self.below(form, other) for other in kept):
                kept = [*(other for other in kept if not self.below(other, form)), form]
        return kept

    def below(self, low: Form, high: Form, at: dict[Term, Term] | None = None) -> bool:
        """For all parameters, or `at` these. False also where it is not plain."""
        gap = combined([(high, UNIT), (low, -UNIT)])
        for base, power in gap.items():
            if base.op not in ("small", "large", "log"):
                return False
            if not self._is(_growth(base, power), "<=", at):
                scales = [name for name in variables(base) if name.varies]
                absorbed = base.op == "log" and all(
                    scale.op in SCALES and self._is(_growth(scale, gap.get(scale, NOUGHT)), "<", at)
                    for scale in scales
                )
                if not absorbed:
                    return False
        return True

    def _is(self, scalar: Scalar, op: str, at: dict[Term, Term] | None = None) -> bool:
        """Whether `0 op scalar`."""
        claim = Claim(ZERO, op, self._forms.field.term(scalar))
        if at is not None or not claim.free:
            return true_at([claim], at or {})
        if (scalar, op) not in self._signs:
            # One sample rejects most false claims, which are the slow ones to decide.
            plausible = not claim.free <= self._sample.keys() or true_at([claim], self._sample)
            self._signs[scalar, op] = plausible and self._domain.holds(claim)
        return self._signs[scalar, op]


def _growth(base: Term, power: Scalar) -> Scalar:
    return -power if base.op == "small" else power


def is_settled(order: Order) -> bool:
    """Whether it is all powers and logs of scales."""
    return all(
        (base.op in SCALES or base.op == "log") and all(name.op != "quantity" for name in base.free)
        for form in order
        for base in form
    )
