"""A bound as a sum of products of powers, and the steps that bring these down to powers of the free scales.

Each step is right up to a constant factor.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bnd.analysis.length import factors
from bnd.analysis.order import (
    Alternatives,
    alternatives,
    difference,
    outwards,
    scales_behind,
    undominated,
    varying,
)
from bnd.analysis.scalars import TermWriter, at_zero
from bnd.analysis.undecided import Undecided
from bnd.kernel.binders import any_index, body_at, with_indices
from bnd.kernel.field import UNIT, Ratio
from bnd.kernel.forms import Form, combined
from bnd.kernel.monotonicity import sign_by_parts, trend
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    ONE,
    Term,
    add,
    floored_log,
    hole,
    ln,
    make,
    minimum,
    mul,
    replaced,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.render.explanation.names import POLY
from bnd.render.explanation.prose import Part
from bnd.render.explanation.sizes import (
    Exponents,
    Sizes,
    has_degree,
    is_in_range,
    is_nonnegative,
    put_in,
    writer,
)
from bnd.render.explanation.sum_orders import SumOrder

_SUMS = ("sum", "series")
_AT_A_GLANCE = 7  # the size of an exponent whose sign a reader sees


class Remark(NamedTuple):
    claim: Claim
    why: Part = ""


class ProductSteps:
    def __init__(self, exponents: Exponents, sizes: Sizes) -> None:
        self.exponents, self.sizes = exponents, sizes
        self.context = context = exponents.context
        self._writer, self._quick = writer(context), TermWriter(context)
        self._sums: dict[tuple[object, ...], Term] = {}  # one spelling of each
        self._orders: dict[Term, Form] = {}  # of the products that were written here
        self.whole: set[Term] = set()  # sums and extremes that are not to be taken apart
        self.open_signs: list[Term] = []  # that would decide the order of a sum
        # The bound on each sum and log that has given way to its order, by whether it is an upper one.
        self.remarks: dict[tuple[Term, bool], Remark] = {}
        ours = [
            *context.values.values(),
            *[t for g in context.statement.goals for t in (g.claim.left, g.claim.right)],
        ]
        self._theirs = [  # the degrees of the hypotheses that may be raised at will, in the order of fixing
            name
            for name, (_, kind) in context.region.limits.items()
            if kind == "large" and not any(name in term.free for term in ours)
        ]

    def order(self, product: Term) -> Form:
        if product not in self._orders:
            form = varying(self.context.forms.log(self.context.signs.sealed(product)))
            for atom, amount in form.items():
                is_even = type(amount) is not Ratio and amount.q == 1 and amount.p % 2 == 0
                if atom.op == "ln" and not is_even and not is_nonnegative(self.context, atom.args[0]):
                    raise Undecided("a factor may be negative")
            self._orders[product] = self._without_zeros(form)
        return self._orders[product]

    def _without_zeros(self, form: Form) -> Form:
        return {atom: amount for atom, amount in form.items() if self.context.region.sign(amount) != NIL}

    def written(self, form: Form) -> Term:
        product = self._quick.monomial(form := self._without_zeros(form))
        self._orders.setdefault(product, form)
        return product

    def tidied(self, product: Term) -> Term:
        """With its exponents simplified. That is slow, so it waits until the product is printed."""
        return self._writer.monomial(self.order(product))

    def expanded(self, term: Term, is_upper: bool = True) -> Alternatives:
        """Lists of products. The sum of any list bounds the term, or its least member does from below."""
        sign = 1 if is_upper else -1
        found = alternatives(term if is_upper else ONE / term, self._is_opened, self._sign)
        for product in (product for option in found for product in option):
            if not all(
                is_nonnegative(self.context, part, not is_upper) for part in _constant_factors(product)
            ):
                raise Undecided("a constant factor may be negative")
        orders = [[combined([(self.order(p), sign * UNIT)]) for p in option] for option in found]
        return [list(dict.fromkeys(map(self.written, option))) for option in orders]

    def _is_opened(self, term: Term) -> bool:
        context = self.context
        if not term.varies or term in self.whole:
            return False
        if term.op == "pow":
            exponent = term.args[1]
            is_signed = is_nonnegative(context, exponent) or is_nonnegative(context, -exponent)
            return is_signed and is_nonnegative(context, term.args[0])
        return all(is_nonnegative(context, arg) for arg in term.args)

    def _sign(self, exponent: Term) -> int:
        return 1 if is_nonnegative(self.context, exponent) else -1

    def leading(self, products: list[Term]) -> list[Term]:
        """Without those that are below another at a glance."""

        sign, term = self.context.region.sign, self.context.forms.field.term

        def is_within(one: Term, other: Term) -> bool:
            gap = difference(self.order(one), self.order(other))
            rest, _ = self._apart_from_polys(difference({}, gap))
            symbolic = [amount for amount in rest.values() if type(amount) is Ratio]
            if any(
                sign(own) not in (POSITIVE, NEGATIVE) or term(own).size > _AT_A_GLANCE for own in symbolic
            ):
                return False
            reasons = self.sizes.bounded(self.exponents, gap)
            return reasons is not None and all(isinstance(why, Claim) and why.op != "<~" for why in reasons)

        return undominated(products, is_within)

    # Polynomial factors

    def _apart_from_polys(self, form: Form) -> tuple[Form, list[Term]]:
        """The rest, and the bases of the powers that grow with a degree of the hypotheses."""
        rest, bases, forms = dict(form), [], self.context.forms
        for atom, amount in form.items():
            present = [name for name in forms.field.symbols_in(amount) if name in self._theirs]
            base = atom.args[0] if present and atom.op == "ln" else None
            if base and base.op in ("small", "large", "log"):
                start = at_zero(forms, amount, present)
                if self.context.region.sign(amount - start) == (NEGATIVE if base.op == "small" else POSITIVE):
                    rest[atom] = start
                    bases.append(ONE / base if base.op == "small" else base)
        return self._without_zeros(rest), bases

    def with_one_degree(self, products: list[Term], is_shared: bool) -> list[Term]:
        """Each has one `poly`, of the last degree. If it `is_shared`, all have the same."""
        parts = [self._apart_from_polys(self.order(product)) for product in products]
        present = [name for name in self._theirs if any(name in product.free for product in products)]
        every = list(dict.fromkeys(base for _, bases in parts for base in bases))
        polys = [mul(*(every if is_shared else bases)) for _, bases in parts]
        return [
            self.written(
                combined([(rest, UNIT), (self.order(poly ** present[-1]) if poly is not ONE else {}, UNIT)])
            )
            for (rest, _), poly in zip(parts, polys, strict=True)
        ]

    def shown(self, products: list[Term]) -> Term:
        """Their sum, with `poly` for a power of any degree, and outside the bracket if all have it."""
        parts = [self._apart_from_polys(self.order(product)) for product in products]
        polys = [mul(*sorted(bases, key=repr)) ** POLY if bases else ONE for _, bases in parts]
        rests = [self._writer.monomial(rest) for rest, _ in parts]
        if len(set(polys)) == 1:
            return polys[0] * add(*rests)
        return add(*[poly * rest for poly, rest in zip(polys, rests, strict=True)])

    def as_stated(self, side: Term) -> Term:
        """A side of a claim, with `poly` as its author wrote it."""
        limits, values = self.context.region.limits, self.context.values.values()
        own = [
            name
            for name in variables(side)
            if limits.get(name, (0, ""))[1] == "large" and not any(name in value.free for value in values)
        ]
        return substitute(side, dict.fromkeys(own, POLY))

    # Sums over a range

    def with_known_sums(self, term: Term) -> Term:
        """Notes how its sums are spelled."""
        for whole in (part for part in subterms(term) if part.op in _SUMS):
            self._spelled(whole)
        return term

    def termwise(self, term: Term) -> Term:
        """Each sum as a sum of sums of one product each, with what has no index taken out."""
        return mul(*map(self._termwise, factors(term)))

    def _termwise(self, factor: Term) -> Term:
        if factor.op == "pow" and not factor.args[1].varies and is_nonnegative(self.context, factor.args[1]):
            return self._termwise(factor.args[0]) ** factor.args[1]
        if factor.op not in _SUMS or not is_nonnegative(self.context, body_at(factor, any_index(factor))):
            return factor
        if SumOrder(self.exponents, factor).order():
            return factor
        index = any_index(factor)
        options = self.expanded(body_at(factor, index))
        return minimum(*[add(*[self._summed(factor, index, p) for p in option]) for option in options])

    def _summed(self, whole: Term, index: Term, product: Term) -> Term:
        form = self.order(product)
        inner = {atom: amount for atom, amount in form.items() if index in subterms(atom)}
        body = with_indices(self._writer.monomial(inner), {index: whole.args[0]})
        own = make(whole.op, (*whole.args[:-1], body))
        outside = self.written({atom: amount for atom, amount in form.items() if atom not in inner})
        return outside * self._spelled(own)

    def _spelled(self, whole: Term) -> Term:
        """The first sum with this range and, but for a number, this summand. The two can cancel."""
        summand = self.context.forms.log(body_at(whole, hole(1)))
        return self._sums.setdefault(
            (*whole.args[1:-1], frozenset(own for own in summand.items() if own[0].free)), whole
        )

    def closed(self, product: Term, is_upper: bool = True) -> Term:
        """With the order of each sum of formulas in its place, or a bound on the side that is needed."""
        form, sizes = self.order(product), {}
        for atom, amount in form.items():
            if atom.op != "ln" or (whole := atom.args[0]).op not in _SUMS:
                continue
            rise = amount if is_upper else -amount
            sides = [side for side in (True, False) if not self.exponents.has_sign(-rise if side else rise)]
            own = SumOrder(self.exponents, whole)
            if found := own.order() or (sides == [True] and own.upper_bound()):
                sizes[atom] = self.order(found.size)
                for side in sides:
                    ends = (whole, self.tidied(found.size))[:: 1 if side else -1]
                    self.remarks[whole, side] = Remark(Claim(ends[0], "<~", ends[1]), found.why)
            elif own.open_sign and own.open_sign not in self.open_signs:
                self.open_signs.append(own.open_sign)
        return self.written(put_in(form, sizes))

    # Choices, roundings and logs

    def chosen(self, product: Term, is_upper: bool = True) -> Term:
        """With the choices that have no `poly` put in. In an exponent, rounding costs a constant factor."""
        form = self.order(product)
        exponents = {
            atom: self.context.forms.value(own)
            for atom, amount in form.items()
            if atom.op in ("mul", "pow", "positive", "small")
            and (own := self._in_an_exponent(atom, is_upper and self.exponents.has_sign(-amount))) is not atom
        }
        form = varying(put_in(form, exponents))
        for atom in (atom for atom in list(form) if atom.op == "max" and exponents and is_upper):
            moving = [arg for arg in atom.args if arg.varies]
            if len(moving) == 1 and self.exponents.has_sign(-form[atom]):
                form = varying(put_in(form, {atom: self.context.forms.value(moving[0])}))
        while exact := {atom: near for atom in form if (near := self._to_within_a_constant(atom))}:
            form = varying(
                put_in(form, {atom: self.context.forms.value(near) for atom, near in exact.items()})
            )
        return self.written(put_in(form, self.sizes.near))

    def _in_an_exponent(self, product: Term, may_fall: bool) -> Term:
        """With each choice that is taken as it stands and, if it `may_fall`, each that may be raised."""
        context, values = self.context, {}
        if not is_nonnegative(context, product, True) or product.has_unknown:
            return product
        for scale, value in context.values.items():
            if scale not in product.free or has_degree(value) or not is_nonnegative(context, value, True):
                continue
            is_kept = is_in_range(context, scale, value)
            is_raised = scale.op == "large" and may_fall and not trend(product, scale) & NEGATIVE
            if (is_kept and not scale.integer) or is_raised:
                values[scale] = value
        return self._in_an_exponent(substitute(product, values), may_fall) if values else product

    def with_floored_logs(self, product: Term) -> Term:
        """ln is at most log, in each factor that rises with it."""
        form, probe = self.order(product), variable("#ln", "index")
        raised = {}
        for atom in (
            atom for atom, amount in form.items() if atom.op == "ln" and self.exponents.has_sign(amount)
        ):
            base = atom.args[0]
            for log in [
                part for part in subterms(base) if part.op == "ln" and part.varies and not base.has_unknown
            ]:
                if (
                    probe in (shape := replaced(base, {log: probe})).free
                    and not trend(shape, probe, self._sign_of) & NEGATIVE
                ):
                    base = replaced(base, {log: floored_log(log.args[0])})
            raised[atom] = self.order(base)
        return self.written(put_in(form, raised))

    def _sign_of(self, term: Term) -> int:
        return (
            POSITIVE
            if term.plain and is_nonnegative(self.context, term, True)
            else sign_by_parts(term, self._sign_of)
        )

    def _to_within_a_constant(self, atom: Term) -> Term | None:
        if atom.op in ("ceil", "floor"):
            return atom.args[0]
        if atom.op == "log" and is_nonnegative(self.context, ln(atom.args[0])):
            return ln(atom.args[0])
        value = self.context.values.get(atom) if atom.op == "large" else None
        return value if value and not has_degree(value) and is_nonnegative(self.context, value) else None

    def with_chosen_logs(self, product: Term) -> Term:
        return self.with_plain_logs(
            product, lambda log: any(ln(name) in self.sizes.near for name in log.free)
        )

    def with_plain_logs(self, product: Term, is_wanted: Callable[[Term], bool] = bool) -> Term:
        """The log of what is at most a power of some scales is at most the sum of their logs."""
        near = {scale: value for scale, value in self.context.values.items() if ln(scale) in self.sizes.near}
        logs = {}
        for atom, amount in self.order(product).items():
            if atom.op == "ln" and atom.args[0].op == "log" and self.exponents.has_sign(amount):
                scales = dict.fromkeys(scales_behind(atom.args[0], near))
                if scales and ONE not in scales and is_wanted(atom.args[0]):
                    logs[atom.args[0]] = add(*[floored_log(outwards(scale)) for scale in scales])
        self.remarks |= {
            (log, True): Remark(Claim(log, "<~", own)) for log, own in logs.items() if own is not log
        }
        return replaced(product, logs)


def _constant_factors(product: Term) -> list[Term]:
    """Those that its order leaves out."""
    if not product.varies:
        return [product]
    if product.op == "pow" and not product.args[1].varies:
        return _constant_factors(product.args[0])
    return [own for part in product.args for own in _constant_factors(part)] if product.op == "mul" else []
