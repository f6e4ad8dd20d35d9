"""The one way from the kernel's scalars and normal forms back to terms.

The kernel's atom ln(x) means ln|x|, and it keeps ln(1 - q) as ln(q - 1). A term has to be defined as it
stands, so the way back depends on the signs that hold in the region.
"""

from __future__ import annotations

from collections.abc import Iterable

from bnd.analysis.length import is_negative, sorted_factors, sorted_sum
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT, Factor, Ratio, Scalar, product
from bnd.kernel.forms import Form, Forms
from bnd.kernel.polynomials import Polynomial, powers_in
from bnd.kernel.region import NEGATIVE, NONPOSITIVE, NONZERO
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    HALF,
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    exp,
    ln,
    mul,
    number,
    rebuilt,
    substitute,
    subterms,
)


def factor_power(factor: Factor, times: int) -> Scalar:
    return Ratio(UNIT, ((factor, times),))


def at_zero(forms: Forms, scalar: Scalar, names: Iterable[Term]) -> Scalar:
    """The value where these variables vanish. It is `Rejected` if a denominator does too."""
    values = dict.fromkeys(names, ZERO)
    return forms.scalar(substitute(forms.field.term(scalar), values)) if values else scalar


class TermWriter:
    """What it writes is defined, and equals what it was given, all over the context's parameters."""

    def __init__(self, context: Context) -> None:
        self.context, self._region = context, context.region
        self.forms, self._field = context.forms, context.forms.field

    def term(self, scalar: Scalar) -> Term:
        return self._product(scalar)

    def linear(self, form: Form) -> Term:
        return add(*[self.term(amount) * self.defined(atom) for atom, amount in form.items()])

    def monomial(self, form: Form) -> Term:
        """The term whose logarithm is `form`."""
        powers: list[Term] = []
        unsigned: dict[Scalar, list[Term]] = {}  # the bases whose sign is not known, by their exponent
        exponents: dict[Term | None, Form] = {}  # by the log of their base; None is e
        for atom, amount in form.items():
            if atom.op != "ln":
                # exp(ln(2)*n) is 2^n.
                single = [self._field.factor_term(f) for f, n in getattr(amount, "powers", ()) if n == 1]
                log = next((log for log in single if log.op == "ln" and self._positive(log.args[0])), None)
                exponents.setdefault(log, {})[atom] = amount / self._field.read(log or ONE)
            elif base := self._positive(atom.args[0]):
                powers.append(base ** self.term(amount))
            else:
                unsigned.setdefault(amount, []).append(atom.args[0])
        for amount, bases in unsigned.items():
            base, exponent = self._multiplied_out(bases), self.term(amount)
            is_even = exponent.op == "number" and exponent.value.q == 1 and exponent.value.p % 2 == 0
            powers.append((self._positive(base) or base if is_even else self.magnitude(base)) ** exponent)
        for log, inner in exponents.items():
            base = log and self._positive(log.args[0])
            powers.append(base ** self.linear(inner) if base else exp(self.linear(inner)))
        return mul(*powers)

    def defined(self, term: Term) -> Term:
        """An atom of the kernel's, or a term that holds some, with each log taken of what is positive."""
        if not term.args or term.op == "index" or OPERATORS[term.op].binds:
            return term
        if term.op == "ln" and term.plain:
            inner = self._positive(term.args[0])
            return ln(inner) if inner else HALF * ln(self.defined(term.args[0]) ** TWO)
        if term.op == "abs" and term.plain:
            return self.magnitude(term.args[0])
        if term.op == "add" and term.plain and any(map(self._is_unsigned_log, subterms(term))):
            return self._product(self.forms.scalar(term))
        args = tuple(map(self.defined, term.args))
        return term if args == term.args else rebuilt(term.op, args)

    def _positive(self, term: Term) -> Term | None:
        """The term or its negative, whichever is positive, if that is known. The term does not vanish."""
        term = self.defined(term)
        sign = self._sign(term) & NONZERO
        if sign == NEGATIVE:
            return add(*[-part for part in reversed(term.args)]) if term.op == "add" else -term
        return None if sign == NONZERO and term.plain else term

    def _is_unsigned_log(self, term: Term) -> bool:
        return term.op == "ln" and not self._positive(term.args[0])

    def magnitude(self, term: Term) -> Term:
        return self._positive(term) or rebuilt("abs", (self.defined(term),))

    def _multiplied_out(self, bases: list[Term]) -> Term:
        """The sign of a product may be known where those of its factors are not, as for (r - 1)*(r + 1)."""
        whole = product([self._field.read(base) for base in bases])
        return self._flat(self._field.expanded(whole.powers).scaled(whole.coefficient))

    def _sign(self, term: Term) -> int:
        return self.context.signs.sign(term)

    def _likely_sign(self, factor: Factor) -> int:
        """Only for looks: a factor is turned so that it is positive."""
        return self._region.factor_sign(factor) & NONZERO

    def _is_below_zero(self, scalar: Scalar) -> bool:
        return self._region.sign(scalar) in (NEGATIVE, NONPOSITIVE)

    def _product(self, scalar: Scalar) -> Term:
        if type(scalar) is not Ratio:
            return number(scalar)
        signs = {factor: self._likely_sign(factor) for factor, _ in scalar.powers}
        turned = {factor: sign == NEGATIVE and len(factor.poly) > 1 for factor, sign in signs.items()}
        amount = scalar.coefficient * (-1) ** sum(times % 2 for f, times in scalar.powers if turned[f])
        for factor, times in scalar.powers:
            if amount < 0 and times % 2 and signs[factor] == NONZERO and min(factor.poly.values()) < 0:
                turned[factor], amount = True, -amount
        over: list[Term] = []
        under: list[Term] = []
        for factor, times in scalar.powers:
            written = self._polynomial(factor, turned[factor]) ** number(abs(times))
            (over if times > 0 else under).append(written)
        return mul(number(amount), *sorted_factors(over), *[t**MINUS_ONE for t in sorted_factors(under)])

    def _polynomial(self, factor: Factor, turned: bool) -> Term:
        flat = self._flat(-factor.poly if turned else factor.poly)
        if flat.op == "add" and len(flat.args) == 2 and not is_negative(flat.args[1]):
            first, *rest = map(self.forms.scalar, flat.args)
            if self._is_below_zero(first - rest[0]):  # s + k, to go with s - k
                return add(*reversed(flat.args))
        return flat

    def _flat(self, poly: Polynomial) -> Term:
        monomials = []
        unsigned: dict[Term, list[Term]] = {}  # the arguments of logs that have no known sign, by cofactor
        for counts, amount in poly.items():
            powers = {self._field.symbols[i]: n for i, n in powers_in(counts)}
            log = next((s for s, n in powers.items() if n == 1 and self._is_unsigned_log(s)), None)
            factors = [self._symbol(s) ** number(n) for s, n in powers.items() if s is not log]
            written = mul(number(amount), *sorted_factors(factors))
            if log:
                unsigned.setdefault(written, []).append(log.args[0])
            else:
                monomials.append(written)
        monomials += [
            times * self.defined(ln(self._multiplied_out(bases))) for times, bases in unsigned.items()
        ]
        return sorted_sum(monomials)

    def _symbol(self, symbol: Term) -> Term:
        return self.defined(symbol)
