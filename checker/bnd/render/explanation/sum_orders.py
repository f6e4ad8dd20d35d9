"""The order of a sum of formulas, read from how its summand moves with the index."""

from __future__ import annotations

from typing import NamedTuple

from bnd.analysis.length import factors
from bnd.analysis.order import is_log, scales_behind, varying
from bnd.analysis.scalars import TermWriter
from bnd.kernel.binders import any_index, body_at, ends
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NIL
from bnd.kernel.terms import ONE, Term, add, exp, floored_log, is_integer, ln, replaced, substitute, variable
from bnd.render.explanation.prose import Part, optional, say
from bnd.render.explanation.sizes import Exponents, is_nonnegative, writer

_LARGE = variable("#index", "large")
_CUT_OFF = "as it grows like a power of {} until that reaches 1, and beyond that its terms fall exponentially"


class SumSize(NamedTuple):
    size: Term
    why: Part


class SumOrder:
    def __init__(self, exponents: Exponents, whole: Term) -> None:
        self._exponents, self._context, self._whole = exponents, exponents.context, whole
        self._index, (self._low, self._high) = whole.args[0], ends(whole)
        self.open_sign: Term | None = None  # that would decide its order

    def _holds(self, term: Term) -> bool:
        return is_nonnegative(self._context, term)

    def _summand(self) -> Form | None:
        """Its order, with what is not negative taken out of its bars."""
        body, anywhere = self._whole.args[-1], {self._index: any_index(self._whole)}
        sizes = [part for part in factors(body) if part.op == "abs"]
        bare = {part: part.args[0] for part in sizes if self._holds(substitute(part.args[0], anywhere))}
        is_plain = is_integer(self._low) and not body.has_unknown
        return dict(varying(self._context.forms.log(replaced(body, bare)))) if is_plain else None

    def _written(self, form: Form) -> Term:
        return TermWriter(self._context).monomial(form)

    def _term_at(self, index: Term) -> Term:
        return self._written(varying(self._context.forms.log(body_at(self._whole, index))))

    def _as_positive(self, signed: Scalar) -> Part:
        is_told = type(signed) is Ratio and self._context.region.sign(signed) != NIL
        return optional(
            "as {}", self._exponents.worded([self._exponents.said(signed, True)] if is_told else [])
        )

    def order(self, may_be_empty: bool = False) -> SumSize | None:
        """For a summand exp(rate*k) * k^degree * log(k)^logs. From both sides, unless `may_be_empty`."""
        low, high, has_sign, form = self._low, self._high, self._exponents.has_sign, self._summand()
        least = ONE if may_be_empty else low
        if form is None or low.varies or (high and (high.has_unknown or not self._holds(high - least))):
            return None
        rate = form.pop(self._index, NOUGHT)
        if not all(self._is_tame(atom, amount) for atom, amount in form.items()):
            return None
        degree, logs = (
            sum((form[atom] for atom in form if is_log(atom) == own), NOUGHT) for own in (False, True)
        )
        is_flat = has_sign(rate) and has_sign(-rate)
        signed = self._without_logs(degree + UNIT if is_flat else rate)
        if has_sign(-signed, True):
            return SumSize(ONE, self._as_positive(-signed))
        if not high:
            return None
        if has_sign(signed, True) and not is_flat:
            return None if may_be_empty else SumSize(self._term_at(high), self._as_positive(signed))
        if has_sign(signed, True) or (is_flat and has_sign(signed) and has_sign(-signed)):
            logs += NOUGHT if has_sign(signed, True) else UNIT
            count = high if self._holds(high - ONE) else high - low + ONE
            powers = (
                (varying(self._context.forms.log(count)), degree + UNIT),
                ({ln(floored_log(count)): UNIT}, logs),
            )
            return SumSize(self._written(combined(powers)), self._as_positive(signed))
        term = writer(self._context).term(signed)
        self.open_sign = term if term.plain else None
        return None

    def _is_tame(self, atom: Term, amount: Scalar) -> bool:
        """Whether it is a power of the index plus a constant, or a positive one of the log of that."""
        if atom.op != "ln" or (is_log(atom) and not self._exponents.has_sign(amount)):
            return False
        base = atom.args[0].args[0] if is_log(atom) else atom.args[0]
        if varying(self._context.forms.value(base - self._index)):
            return False
        first, last = (
            substitute(base, {self._index: end}) for end in (self._low, self._high or self._low + ONE)
        )
        may_vanish = self._exponents.has_sign(amount, True) and self._holds(last - ONE)
        return self._holds(first if may_vanish else first - ONE)

    def _without_logs(self, rate: Scalar) -> Scalar:
        """A factor such as ln 2 does not change the sign."""
        field = self._context.forms.field
        for factor, times in rate.powers if type(rate) is Ratio else ():
            if times == 1 and not (term := field.factor_term(factor)).free:
                rate = rate / field.read(term) if is_nonnegative(self._context, term, True) else rate
        return rate

    def upper_bound(self) -> SumSize | None:
        """For tails, and for sums that may be empty, have few terms, or are cut off by an exponential."""
        index, low, has_sign, form = self._index, self._low, self._exponents.has_sign, self._summand()
        if form is None or any(index not in atom.free for atom in form):
            return None
        if found := self.order(may_be_empty=True):
            return found
        if self._high and not (low.varies or self._high.varies):
            return self._by_its_ends(form, self._high)
        rate, degree, is_from_one = (
            form.pop(index, NOUGHT),
            form.pop(ln(index), NOUGHT),
            self._holds(low - ONE),
        )
        are_logs = all(self._is_a_log(atom) and has_sign(amount) for atom, amount in form.items())
        if are_logs and is_from_one and has_sign(-rate, True) and not (form and low.varies):
            return SumSize(self._term_at(low), "as its terms fall geometrically")
        if not form and not rate and is_from_one and has_sign(-degree - UNIT, True):
            why = optional(", {}", filter(None, [self._as_positive(-degree - UNIT)]))
            return SumSize(
                low ** writer(self._context).term(degree + UNIT), say("by the integral test{}", why)
            )
        return self._cut_off(form, rate, degree, is_from_one) if len(form) == 1 else None

    def _is_a_log(self, atom: Term) -> bool:
        """Whether it stands for a factor that grows no faster than the log of the index."""
        is_one = atom.op == "ln" and atom.args[0].op in ("ln", "log")
        return is_one and scales_behind(substitute(atom.args[0].args[0], {self._index: _LARGE})) == [_LARGE]

    def _by_its_ends(self, form: Form, high: Term) -> SumSize | None:
        """What moves with the scales is an exponential in the index, so it is largest at an end."""
        index = self._index
        moving = {atom: amount for atom, amount in form.items() if any(n.varies for n in atom.free - {index})}
        if any(index not in factors(atom) for atom in moving):
            return None
        if any(index in part.free for atom in moving for part in factors(atom) if part is not index):
            return None
        exponent = writer(self._context).linear(moving)
        terms = [
            self._context.forms.log(exp(substitute(exponent, {index: end}))) for end in (self._low, high)
        ]
        return SumSize(add(*map(self._written, terms)), "as it has boundedly many terms")

    def _cut_off(self, form: Form, rate: Scalar, degree: Scalar, is_from_one: bool) -> SumSize | None:
        """For exp(rate*k - c*exp(speed*k)), and for k^degree * exp(-c*k^speed) from 1 on, with any c > 0."""
        [(atom, amount)], index = form.items(), self._index
        whole = varying(self._context.forms.log(atom)) if atom.op != "ln" else {}
        order, is_geometric = dict(whole), index in whole
        speed = order.pop(index if is_geometric else ln(index), NOUGHT)
        growth, other = (rate, degree) if is_geometric else (degree + UNIT, rate)
        if other or not (is_geometric or is_from_one) or any(index in own.free for own in order):
            return None
        if not all(self._exponents.has_sign(own, True) for own in (-amount, speed, growth)):
            return None
        if not all(own.op != "ln" or is_nonnegative(self._context, own.args[0], True) for own in order):
            return None
        size = self._written(combined([(order, -growth / speed)]))
        return SumSize(size, say(_CUT_OFF, writer(self._context).monomial(whole)))
