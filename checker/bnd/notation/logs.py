"""Where `log(X)` is max(1, ln X). The elaborator reads by this, and the printers write by it."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from bnd.kernel.terms import MINUS_ONE, ONE, Term, mul, power, subterms

GROWS, CONSTANT, SHRINKS = 1, 0, -1  # what shrinks is the inverse of something that grows
LITERAL = "literal"  # names a log in prose, where `log` is always max(1, ln) and `ln` never
FACTORIALS = ("factorial", "Gamma", "binom")
IsPositive = Callable[[Term], bool]  # asked only of constants


def growth(term: Term, is_positive: IsPositive) -> int | None:
    """By how it is written, not by its values: `N/2` grows, and `N - 1` and `N/M` do not.

    The caller sees to it that no index is negative.
    """
    op, args = term.op, term.args
    if not term.varies:
        return CONSTANT if op == "degree" or is_positive(term) else None
    if not args:
        return (
            GROWS if op == "large" or (op == "index" and term.integer) else SHRINKS if op == "small" else None
        )
    if op == "exp":
        return _as_exponent(args[0], is_positive)
    if op == "pow":
        base, exponent = args
        of_base = growth(base, is_positive)
        if of_base == CONSTANT:
            of_base = _sign(base - ONE, is_positive)
        of_exponent = (_as_exponent if exponent.varies else _sign)(exponent, is_positive)
        return of_base * of_exponent if of_base and of_exponent else None
    if op not in ("mul", "add", "max", "log", "ln", "factorial"):
        return None
    constant = [arg for arg in args if not arg.varies]
    parts = [mul(*constant), *(arg for arg in args if arg.varies)] if op == "mul" else args
    ways = {growth(part, is_positive) for part in parts} - {CONSTANT}
    return ways.pop() if ways == {GROWS} or (ways == {SHRINKS} and op == "mul") else None


def _sign(constant: Term, is_positive: IsPositive) -> int | None:
    return 1 if growth(constant, is_positive) == CONSTANT else -1 if is_positive(-constant) else None


def _as_exponent(term: Term, is_positive: IsPositive) -> int | None:
    return next(
        (way for way, part in ((GROWS, term), (SHRINKS, -term)) if growth(part, is_positive) == GROWS), None
    )


def inverse(term: Term) -> Term:
    """As a person writes it, so that `log(eps)` is `-log(1/eps)`, and `log(h^2)` is `-log(h^-2)`."""
    if term.op == "mul":
        return mul(*map(inverse, term.args))
    return power(term.args[0], -term.args[1]) if term.op == "pow" else power(term, MINUS_ONE)


def arguments(terms: Iterable[Term], *ops: str) -> frozenset[Term]:
    """Of these logarithms, with their inverses."""
    found = [part.args[0] for part in subterms(*terms) if part.op in ops and part.varies]
    return frozenset((*found, *map(inverse, found)))
