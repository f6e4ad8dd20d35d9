"""Writes exponents as a person would."""

from __future__ import annotations

from bnd.kernel.terms import Term


def tidy(term: Term) -> Term:
    return term
