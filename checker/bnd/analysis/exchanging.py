"""One term for another, wherever it stands."""

from __future__ import annotations

from bnd.kernel.terms import Term, make


def exchanged(term: Term, values: dict[Term, Term]) -> Term:
    """Replaces whole subterms, under binders too, and keeps the shape of the rest."""
    if term in values or not term.args:
        return values.get(term, term)
    return make(term.op, tuple(exchanged(arg, values) for arg in term.args), term.name)
