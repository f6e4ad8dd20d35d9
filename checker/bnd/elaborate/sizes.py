"""Refuses formulas that are past the stated limits, before anything tries to multiply them out."""

from __future__ import annotations

from collections.abc import Sequence
from math import comb, prod
from operator import attrgetter

from bnd.diagnostics import InputError, Span
from bnd.kernel.terms import Term
from bnd.limits import MAX_DEGREE, MAX_DIGITS, MAX_MONOMIALS, MAX_TERM_SIZE

_size = attrgetter("size")
_TOO_MANY_DIGITS = f"this number has more than {MAX_DIGITS:,} digits, which is the limit"
_NAME_IT = "stand a parameter in for it, and `assume` what the argument needs"


def check_operands(terms: Sequence[Term], span: Span) -> None:
    if sum(map(_size, terms)) > MAX_TERM_SIZE:
        message = f"written out, this formula has more than {MAX_TERM_SIZE:,} symbols, which is the limit"
        raise InputError(span, message, "make a part of it a quantity, and bound that with `given`")


def check_digits(terms: Sequence[Term], span: Span) -> None:
    """The numbers that a product or a sum of these terms would fold into one."""
    parts = [part for term in terms for part in ((term.args[0], term.args[-1]) if term.args else (term,))]
    # A numerator and a denominator may each reach the limit, in each of two operands.
    if sum(len(part.name) for part in parts if part.op == "number") > 5 * MAX_DIGITS:
        raise InputError(span, _TOO_MANY_DIGITS, _NAME_IT)


class Expansions:
    """Bounds what a term becomes as a polynomial in its variables and functions."""

    def __init__(self) -> None:
        self.known: dict[Term, tuple[int, int]] = {}

    def measure(self, term: Term, span: Span) -> tuple[int, int]:
        """Its degree and its number of monomials. Raises InputError past the limits."""
        if term.op not in ("add", "mul", "pow"):
            return int(term.op != "number"), 1
        if term not in self.known:
            degree, count = self._compound(term, span)
            if degree > MAX_DEGREE:
                raise InputError(span, f"this has a degree above {MAX_DEGREE}, which is the limit", _NAME_IT)
            if count > MAX_MONOMIALS and comb(len(term.free) + degree, degree) > MAX_MONOMIALS:
                message = f"multiplied out, this has more than {MAX_MONOMIALS:,} terms, which is the limit"
                raise InputError(span, message, _NAME_IT)
            self.known[term] = degree, count
        return self.known[term]

    def _compound(self, term: Term, span: Span) -> tuple[int, int]:
        degrees, counts = zip(*[self.measure(arg, span) for arg in term.args], strict=True)
        if term.op != "pow":
            return (max(degrees), sum(counts)) if term.op == "add" else (sum(degrees), prod(counts))
        base, exponent = term.args
        if exponent.op != "number":
            return 1, 1
        times = int(abs(exponent.value).ceil())
        if base.op == "number":
            if times * (base.value.height_bits() - 1) > 4 * MAX_DIGITS:
                raise InputError(span, _TOO_MANY_DIGITS, _NAME_IT)
            return 1, 1
        return times * max(degrees[0], 1), comb(counts[0] + times - 1, times) if times <= MAX_DEGREE else 1
