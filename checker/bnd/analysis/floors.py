"""The floors of logs that may cost more than a constant factor, however large the scales are."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.binders import has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.terms import SCALES, TWO, Term, is_whole, ln, subterms


def unfloored(floor: Term) -> Term:
    return ln(floor.args[0]) if floor.op == "log" else floor.args[-1]


def lasting_floors(terms: list[Term], listed: frozenset[Term] | None) -> list[Term]:
    """Those at ln 2, those at the start of a range, and those that a parameter outside `listed` can reach."""
    found = []
    for part in subterms(*terms):
        if part.op == "max" and part.args[:-1] == (ln(TWO),) and part.args[-1].op == "ln":
            found += [part] * (not _keeps_up(part.args[-1].args[0]))
        elif part.op == "log" and listed is not None:
            found += [part] * any(name.op == "param" and name not in listed for name in part.free)
        elif has_range(part) and part.args[0].integer and _may_magnify_a_term(part, terms):
            found += _at_the_start(part)
    return list(dict.fromkeys(found))


def _keeps_up(argument: Term) -> bool:
    """Of what grows: whether it is at least 3 once its scales are, as d/eps is and d/2 is not."""
    return all(part.op in (*SCALES, "add", "mul", "pow") or is_whole(part) for part in subterms(argument))


def _may_magnify_a_term(whole: Term, terms: list[Term]) -> bool:
    """Otherwise its first terms are constants, and so are comparable with the next."""
    index, body = whole.args[0], whole.args[-1]
    factors = [factor for factor in (body.args if body.op == "mul" else (body,)) if index in factor.free]
    if "prod" in whole.op or any(name.varies for own in factors for name in own.free - {index}):
        return True
    steep = (p for p in subterms(*terms) if p.op == "exp" or (p.op == "pow" and p.args[1].varies))
    return any(whole in subterms(part) for part in steep)


def _at_the_start(whole: Term) -> Iterator[Term]:
    """A divisor has to keep its floor, and so does a log that has a scale beside the index."""
    parts = list(subterms(whole.args[-1]))
    bases = [part.args[0] for part in parts if part.op == "pow" and shape_sign(part.args[1]) == NEGATIVE]
    divisors = {own for base in bases for own in _factors(base)}
    indices = {own.args[0] for own in (whole, *parts) if has_range(own)}
    for log in (part for part in parts if part.op == "log" and not part.free.isdisjoint(indices)):
        if log not in divisors and all(name.op == "index" or name.plain for name in log.free):
            yield log


def _factors(term: Term) -> list[Term]:
    is_product = term.op == "mul" or (term.op == "pow" and shape_sign(term.args[1]) & POSITIVE)
    parts = term.args if term.op == "mul" else term.args[:1]
    return [own for part in parts for own in _factors(part)] if is_product else [term]
