"""What sums, products, integrals and extremes over a range have in common.

Their arguments are the index, its low end, its high end unless that is infinite, and the body. An integer
index runs over the closed range, which may be empty, and a real one over the open interval.
"""

from __future__ import annotations

from collections.abc import Mapping

from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term, collected, make, member, rebuilt, substitute, subterms, variable

# No rule admits a term that holds this, so nothing follows from a range that turns out to be empty.
FINITE_BINDERS = ("sum", "prod", "greatest", "least")  # defined and continuous wherever their terms are
IF_ANY = variable("if any", "offset")


def binds(term: Term) -> bool:
    return bool(term.args) and OPERATORS[term.op].binds


def has_range(term: Term) -> bool:
    return bool(term.args) and OPERATORS[term.op].has_range


def ends(whole: Term) -> tuple[Term, Term | None]:
    return whole.args[1], whole.args[2] if whole.args[3:] else None


def body_at(whole: Term, index: Term) -> Term:
    return substitute(whole.args[-1], {whole.args[0]: index})


def range_at(whole: Term, index: Term) -> tuple[Claim, ...]:
    (low, high), op = ends(whole), "<=" if whole.args[0].integer else "<"
    return (Claim(low, op, index), *([Claim(index, op, high)] if high else ()))


def any_index(whole: Term) -> Term:
    """Stands for each index in the range, when one asks whether the body is defined, or for its sign."""
    return make("index", (whole, IF_ANY))


def is_any_index(term: Term) -> bool:
    return term.op == "index" and term.args[1:] == (IF_ANY,) and not term.name


def any_indices(term: Term) -> list[Term]:
    """Each after those that its range or its body mentions."""
    return sorted(filter(is_any_index, subterms(term)), key=lambda index: index.size)


def with_indices(term: Term, values: Mapping[Term, Term]) -> Term:
    """With a value for each of its `any_indices`, in subscripts and under binders too."""
    if term in values or IF_ANY not in term.free:
        return values.get(term, term)
    parts = tuple(with_indices(part, values) for part in term.args or term.indices)
    return member(term.function, *parts) if term.function else rebuilt(term.op, parts)


def with_numbered_indices(term: Term) -> Term:
    """Terms that differ only in the names of their bound indices become one. It is for comparing them."""
    if not term.args or term.op == "index":
        return term
    args = tuple(map(with_numbered_indices, term.args))
    if OPERATORS[term.op].binds:
        index = variable(f"#bound {args[-1].size}", "index", args[0].integer)  # no inner body is as large
        if index not in args[-1].free:
            args = (index, *args[1:-1], substitute(args[-1], {args[0]: index}))
    return make(term.op, args, term.name)


def collected_throughout(term: Term) -> Term:
    """With all that stands under a function collected, so that equal shifts look the same."""
    if term.op == "index" or not term.args or OPERATORS[term.op].binds:
        return term
    return collected(rebuilt(term.op, tuple(map(collected_throughout, term.args))))
