"""How hard a term is to read, and the order in which a person lists the parts of a sum or a product."""

from __future__ import annotations

from collections.abc import Iterable

from bnd.kernel.forms import is_negation
from bnd.kernel.terms import MINUS_ONE, Term, add, subterms


def is_negative(term: Term) -> bool:
    """Whether it is written with a minus sign."""
    return is_negation(term) or (term.op == "number" and term.value < 0)


def length(term: Term) -> float:
    """How hard it is to read: its names and numbers, with a surcharge for brackets and for nesting.

    The surcharges only rank spellings of one value, so they are a matter of taste.
    """
    if not term.args:
        return 1 + (term.op == "number" and term.value.q > 1)
    if term.op == "add":
        return sum(length(arg) + 0.6 + 0.5 * (is_negative(arg) and _divides(arg)) for arg in term.args) - 1
    if _is_divisor(term):
        return length(term.args[0]) + 1
    if term.op != "mul":
        return sum(map(length, term.args))
    parts = [arg for arg in term.args if arg is not MINUS_ONE]
    nesting = sum(max(map(_nesting, arg.args)) for arg in parts if arg.op == "add")
    if _divides(term):
        nesting += sum(0.3 for arg in parts if arg.op == "add")
        nesting += 3 * any(map(_has_fraction, parts))
    return sum(length(arg) - _is_divisor(arg) for arg in parts) + nesting + all(map(_is_divisor, parts))


def factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def _is_divisor(term: Term) -> bool:
    return term.op == "pow" and term.args[1] is MINUS_ONE


def _divides(term: Term) -> bool:
    return any(map(_is_divisor, factors(term)))


def _has_fraction(term: Term) -> bool:
    """Under a min or a max."""
    return any(part.op in ("min", "max") and any(map(_is_divisor, subterms(part))) for part in subterms(term))


def _nesting(summand: Term) -> float:
    """The surcharge for having it within brackets."""
    return 3 if _divides(summand) else 1.5 * any(factor.op == "add" for factor in factors(summand))


def in_order_of_length(terms: Iterable[Term]) -> list[Term]:
    """Those with a minus sign come last."""
    return sorted(terms, key=lambda term: (is_negative(term), length(term), repr(term)))


def sorted_sum(terms: Iterable[Term]) -> Term:
    flat = add(*terms)
    return add(*in_order_of_length(flat.args)) if flat.op == "add" else flat


def sorted_factors(terms: Iterable[Term]) -> list[Term]:
    """Names before brackets, and integers last among the names."""
    return sorted(terms, key=lambda term: (bool(term.args), term.integer, length(term), repr(term)))
