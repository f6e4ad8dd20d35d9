"""Exponents and weights as terms. A proof has hundreds, which is too many for the search's `Formulas`."""

from __future__ import annotations

from functools import lru_cache

from bnd.kernel.field import NOUGHT, Field, Ratio, Rejected, Scalar
from bnd.kernel.region import POSITIVE, Region
from bnd.kernel.terms import ONE, ZERO, Term, add, mul, number, substitute, variables
from bnd.search.parameters.symbols import with_positive_logs

LONG = 30  # the size of an exponent that is hard to take in


@lru_cache(256)
def as_term(region: Region, scalar: Scalar) -> Term:
    """Splits a long fraction into its value where one parameter is zero and the rest, if that is shorter."""
    whole = _factored(region, scalar)
    if whole.size <= LONG:
        return whole
    splits = [split for name in variables(whole) if (split := _split(region.field, scalar, name))]
    # Each part has to be shorter than the whole, or two splits could undo each other for ever.
    splits = [split for split in splits if all(_factored(region, part).size < whole.size for part in split)]
    if not splits:
        return whole
    best = min(splits, key=lambda split: sum(_factored(region, part).size for part in split))
    return min(whole, add(*[as_term(region, part) for part in best]), key=lambda term: term.size)


@lru_cache(1024)
def _split(field: Field, scalar: Scalar, name: Term) -> tuple[Scalar, Scalar] | None:
    start = at_zero(field, scalar, [name])
    return (start, scalar - start) if start and start != scalar else None


def at_zero(field: Field, scalar: Scalar, names: list[Term]) -> Scalar:
    """The value where these variables vanish, or zero if there is no such value."""
    if any(symbol.args and not symbol.free.isdisjoint(names) for symbol in field.symbols_in(scalar)):
        return NOUGHT
    try:
        start = field.read(substitute(field.term(scalar), dict.fromkeys(names, ZERO)))
    except Rejected:
        return NOUGHT
    return start


def _factored(region: Region, scalar: Scalar) -> Term:
    """With each factor turned so that it is positive, where its sign is known."""
    if type(scalar) is not Ratio:
        return number(scalar)
    amount, factors = scalar.coefficient, []
    for factor, times in scalar.powers:
        term = region.field.factor_term(factor)
        if term.op == "add" and not region.factor_sign(factor) & POSITIVE:
            term, amount = add(*[-part for part in term.args]), amount * (-1) ** abs(times)
        factors += [term ** number(abs(times))] if times > 0 else [ONE / term ** number(-times)]
    return with_positive_logs(region, mul(number(amount), *factors))
