"""`exp(n*log(N))` is `N^n`. A floor on that log would be a factor e^n, so it has none beside such a power."""

from __future__ import annotations

from collections.abc import Container, Iterator

from bnd.elaborate.declarations import is_constant
from bnd.elaborate.draft import Draft, named
from bnd.kernel.terms import SCALES, Term, ln, rebuilt
from bnd.syntax.tree import Expression, Name, Operation
from bnd.syntax.walk import descendants, formulas


def raised_names(draft: Draft) -> set[str]:
    """Those in the base of a power whose exponent is no constant."""
    roots = [root for line in draft.source.lines for root, _ in formulas(line)]
    return {
        name
        for root in roots
        for node in descendants(root)
        if isinstance(node, Operation) and node.op == "^" and not is_constant(draft.scope, node.args[1])
        for name in _outside_logs(node.args[0])
    }


def _outside_logs(node: Expression) -> Iterator[str]:
    if isinstance(node, Name):
        yield node.name
    elif isinstance(node, Operation) and node.op not in ("log", "log2"):
        yield from (name for arg in node.args for name in _outside_logs(arg))


def with_exact_factors(exponent: Term, base: Term, raised: Container[str], kept: Container[Term]) -> Term:
    """With ln for each log of `raised` names that is a factor of a term, if more than those names varies."""
    varying = set(named((*SCALES, "index", "quantity"), exponent, base))

    def visit(part: Term) -> Term:
        if part.op in ("add", "mul"):
            return rebuilt(part.op, tuple(map(visit, part.args)))
        own = varying & part.free
        is_raised = own != varying and all(name.name.rstrip("'") in raised for name in own)
        return ln(part.args[0]) if part.op == "log" and is_raised and part not in kept else part

    return visit(exponent)
