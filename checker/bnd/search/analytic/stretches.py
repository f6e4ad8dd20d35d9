"""One variable under several functions, which no tangent takes apart. The range is cut up instead.

Far out, one summand pays for all costs. Near an edge where the term vanishes, each derivative does so to a
lower order. Between them, enclosures show the sign.
"""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb, fmpq

from bnd.kernel.factored import Factored
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.terms import ONE, Term, number, subterms
from bnd.search.analytic import slopes
from bnd.search.analytic.aims import Aim, Move, Planner
from bnd.search.analytic.bounds import by_shares, edges
from bnd.search.analytic.cases import by_sign
from bnd.search.analytic.ranges import sign_at, value

_CUTS = [2**n for n in range(7)]  # beyond the last, enclosures would take too many pieces
_GRID = 32  # places at which the slope is tried


def is_mixed(summands: list[Factored], name: Term) -> bool:
    """Whether it has several exponentials, logs or roots, and all its functions are of these kinds."""
    factors = [(base, power) for own in summands for base, power in own.factors if base.free]
    bent = {base for base, power in factors if base.args or type(power) is not int}
    is_smooth = all(part.op in ("add", "mul", "pow", "exp", "ln") for part in subterms(*bent) if part.args)
    rates = {(base, power) for base, power in factors if base.op == "exp"}
    return max(len(bent), len(rates)) > 1 and is_smooth and not name.integer


def by_stretches(planner: Planner, aim: Aim, summands: list[Factored], name: Term) -> Iterator[Move]:
    within = aim.within
    ends = [edge for edge in edges(planner, within, name) if edge.op == "number"]
    lows = [edge.value for edge in ends if within.allows(name - edge)]
    highs = [edge.value for edge in ends if within.allows(edge - name)]
    if lows and highs:
        yield from _between(planner, aim, summands, name, max(lows), min(highs))
    elif lows:
        yield from _far_out(planner, aim, summands, name, max(lows))


def _between(
    planner: Planner, aim: Aim, summands: list[Factored], name: Term, low: fmpq, high: fmpq
) -> Iterator[Move]:
    touching = [end for end in (low, high) if sign_at(aim.term, {name: arb(end)}) == NIL]
    if not touching:
        yield from slopes.by_enclosures(planner, aim)
    elif touching[1:]:
        yield from by_sign(planner, aim, name - number((low + high) / 2))
    for edge in touching if not touching[1:] else ():
        other, wrong = (high, NEGATIVE) if edge == low else (low, POSITIVE)
        for plain in [own for own in slopes.quotients(aim, summands, name) if own.divisor is ONE]:
            places = [edge + (other - edge) * step / _GRID for step in range(1, _GRID + 1)]
            turn = next((x for x in places if sign_at(plain.slope, {name: arb(x)}) & (wrong | NIL)), None)
            if turn is None:
                yield from slopes.by_slope(planner, aim, plain)
            else:
                yield from by_sign(planner, aim, name - number((edge + turn) / 2))


def _far_out(planner: Planner, aim: Aim, summands: list[Factored], name: Term, low: fmpq) -> Iterator[Move]:
    terms = [own.term for own in summands]
    lead = max(terms, key=lambda term: value(term, {name: arb(_CUTS[-1] ** 3)}).mid())
    costs = [term for term in terms if not aim.within.allows(term)]

    def is_paid(cut: int) -> bool:
        points = [{name: arb(cut * 2**doublings)} for doublings in range(len(_CUTS) * 2)]
        return sum(max(value(-cost / lead, point).mid() for point in points) for cost in costs) < fmpq(3, 4)

    cut = next(filter(is_paid, _CUTS), None)
    if cut is not None and cut > low:
        yield from by_sign(planner, aim, name - number(cut))
    elif cut is not None:
        yield from by_shares(aim, terms)
