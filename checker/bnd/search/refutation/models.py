"""Proposes values for the unknowns that a witness leaves out, so that all the givens are met.

What these functions return has been confirmed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import networkx as nx

from bnd.analysis.members import members, values_matching
from bnd.analysis.order import outwards
from bnd.kernel.binders import has_range
from bnd.kernel.entanglement import unknowns
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import TOLERANCE, approach
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    SCALES,
    TWO,
    UNKNOWNS,
    ZERO,
    Term,
    add,
    collected,
    exp,
    hole,
    linear,
    make,
    maximum,
    member,
    minimum,
    mul,
    number,
    substitute,
    subterms,
    variables,
)
from bnd.search.budget import Undecided, giving_way
from bnd.search.refutation.confirming import (
    UNBOUNDED,
    are_met,
    breaks_the_goal,
    equations,
    forcing_goals,
    is_one_point,
    meets_givens,
    obligations,
    refutes,
)
from bnd.search.refutation.extremes import bound_on, linear_bound
from bnd.search.refutation.instances import Values, simplified, without_slack
from bnd.search.refutation.roots import roots
from bnd.search.refutation.sites import Site, is_open

_DEAD_ENDS = 40  # each may cost an attempt at a proof, of some tens of milliseconds


def refuting_values(site: Site, worst: Values, excess: Term = UNBOUNDED[0]) -> Values | None:
    # The goal has to fail whatever the open sequences are, and it is soon seen not to if they vanish.
    names = variables(*[part for part in subterms(*worst.values()) if has_range(part)])
    zeros = {n: ZERO for n in names if n.op == "function" and n.sign & NIL and n not in worst}
    if zeros and not any(name.function in zeros for name in worst):
        at_zero = {name: substitute(value, zeros) for name, value in worst.items()}
        if not breaks_the_goal(site, at_zero | zeros, excess):
            return None
    quantities = completed(site, worst) if breaks_the_goal(site, worst, excess) else None
    is_confirmed = quantities is worst or (quantities is not None and refutes(site, quantities, excess))
    return _shown(quantities) if quantities is not None and is_confirmed else None


def forcing_values(site: Site, worst: Values, claim: Claim | None = None) -> tuple[Values, list[int]] | None:
    """With the goals that force the claim at these values or, without one, that contradict each other."""
    for values in _tables_or_formulas(site, worst):
        goals = forcing_goals(site, values, claim)
        if goals is not None and (goals or claim) and (quantities := completed(site, values)) is not None:
            return _shown(quantities), goals
    return None


def _tables_or_formulas(site: Site, worst: Values) -> Iterator[Values]:
    """Members that coincide for some parameters cannot go in a table, but one formula may give them all."""
    yield worst
    if site.is_general and any(name.function for name in worst):
        general = [line for line in site.givens if line.indices]
        formulas: Values = {}
        for function in dict.fromkeys(name.function for name in worst if name.function):
            if bounds := _Bounds(site, general, function).above:
                formulas[function] = minimum(*bounds)
        yield {name: value for name, value in worst.items() if name.function not in formulas} | formulas


def _shown(quantities: Values) -> Values:
    return {name: value for name, value in quantities.items() if name.op == "quantity"}


def completed(site: Site, quantities: Values) -> Values | None:
    if meets_givens(site, quantities):
        return quantities
    with giving_way():
        lines = obligations(site, site.givens, quantities)
        more = _Completion(site, lines, is_one_point(site, quantities)).extended(lines)
        return quantities | more if more and meets_givens(site, quantities | more) else None
    return None


class _Completion:
    """Gives one unknown a value at a time, and goes back where a line that it settles is not proved."""

    def __init__(self, site: Site, lines: list[Line], at_one_point: bool) -> None:
        self._site, self._at_one_point, self._dead_ends = site, at_one_point, 0
        # Only these may go in a table: each entry brings up further members, and so on without end.
        self._single = {
            m for line in lines for m in members(*sides(*line.claims)) if m.free.isdisjoint(site.indices)
        }

    def extended(self, lines: list[Line]) -> Values | None:
        if not are_met(self._site, [line for line in lines if not is_open(line)], self._at_one_point):
            return None
        found: Values = {}
        for group in independent([line for line in lines if is_open(line)]):
            if (values := self._solved(group)) is None:
                return None
            found |= values
        return found

    def _solved(self, lines: list[Line]) -> Values | None:
        tried = []
        for move in self._moves(lines):
            if move and move not in tried and self._dead_ends < _DEAD_ENDS:
                tried.append(move)
                with giving_way():
                    if (rest := self.extended(obligations(self._site, lines, move))) is not None:
                        return move | rest
                self._dead_ends += 1
        return None

    def _moves(self, lines: list[Line]) -> Iterator[Values]:
        names = variables(*sides(*[claim for line in lines for claim in line.claims]))
        whole = [name for name in names if name.op in UNKNOWNS and not name.function]
        yield _definitions(lines)
        yield from _solutions(lines)
        yield _centre(lines)
        yield _beside_a_schedule(lines, whole)
        if self._at_one_point:
            yield dict.fromkeys(whole, ONE)
        single = [name for name in names if name in self._single]
        bounds = (_Bounds(self._site, lines, name) for name in (*whole, *single))
        first = next((own for own in bounds if own.values()), None) or _Bounds(self._site, lines, whole[0])
        name = first.name
        plain = (ONE,) if name.sign == POSITIVE else (ZERO, ONE)
        yield from ({name: value} for value in chain(first.values(), plain, first.progressions()))
        yield from _uniform(name, lines)
        size = mul(*[outwards(scale) for scale in names if scale.op in SCALES])
        for start in first.values()[:1] if first.holes and size is not ONE else ():
            yield {name: start * size ** (add(*first.holes) if first.below else -add(*first.holes))}
        for entry in [entry for entry in single if entry.function is name][:1]:
            yield from ({entry: value} for value in _Bounds(self._site, lines, entry).values())
        # Last come values beyond all powers of the scales: for a function, more or less so with each index.
        steps = ONE + add(*first.holes)
        beyond = [side * size * rate for rate in (ONE, steps, ONE / steps) for side in (ONE, -ONE)]
        yield from (
            {name: value}
            for value in (TWO, HALF, size, ONE / size, *map(exp, beyond), *first.below, *first.above)
            if name not in value.free
        )


def independent(lines: list[Line]) -> list[list[Line]]:
    """In groups that share no unknown."""
    graph = nx.Graph((position, name) for position, line in enumerate(lines) for name in unknowns(line.free))
    groups = [sorted(node for node in group if type(node) is int) for group in nx.connected_components(graph)]
    return [[lines[position] for position in group] for group in sorted(groups)]


def _uniform(name: Term, lines: list[Line]) -> Iterator[Values]:
    """A sequence under a sum becomes constant, or under a series geometric. Its level is still open."""
    parts = [part for part in subterms(*sides(*[line.claim for line in lines])) if name in part.free]
    if any(map(has_range, parts)):
        level = make("quantity", (), f"level of {name.name}", sign=name.sign)
        yield {name: level * HALF ** hole(1) if any(part.op == "series" for part in parts) else level}


def _definitions(lines: list[Line]) -> Values:
    """The quantities that are bounded both ways by one term."""
    pairs = {(line.claim.left, line.claim.right): None for line in lines if len(line.claims) == 1}
    found: Values = {}
    used: set[Term] = set()
    for name, value in pairs:
        is_new = name.op == "quantity" and not name.function and name not in found and name not in value.free
        may_loop = name in used and not value.free.isdisjoint(found)
        if is_new and (value, name) in pairs and not may_loop and not value.has_limit:
            found[name] = value
            used |= value.free
    return found


def _beside_a_schedule(lines: list[Line], names: list[Term]) -> Values:
    """Where a recursion of its own fixes a sequence, such as the weights of a method: zero for the rest."""
    pairs = {(line.claim.left, line.claim.right) for line in lines if line.indices}
    equal = [{*unknowns(left.free | right.free)} for left, right in pairs if (right, left) in pairs]
    fixed = {name for own in equal if len(own) == 1 for name in own}
    return {name: ZERO for name in names if fixed and name not in fixed and name.sign != POSITIVE}


def _centre(lines: list[Line]) -> Values:
    """A value at which a bounded distance such as |q - p| is zero."""
    for left in (line.claim.left for line in lines):
        parts = linear(left.args[0]) if left.op == "abs" else {}
        for name in (name for name in parts if name.op == "quantity" and not name.function and parts[name]):
            rest = add(
                *[number(-amount / parts[name]) * part for part, amount in parts.items() if part is not name]
            )
            if len(parts) > 1 and name not in rest.free:
                return {name: rest}
    return {}


def _solutions(lines: list[Line]) -> Iterator[Values]:
    """Of the first equation that has some, for one of its quantities."""
    for one, _ in equations(lines):
        for name in (name for name in variables(*sides(one.claim)) if name.op == "quantity"):
            if not name.function and (found := roots(name, *sides(one.claim))):
                yield from ({name: simplified(root)} for root in found)
                return


class _Bounds:
    """What the lines suggest for a quantity, for one member, or in `holes` for all members of a function."""

    def __init__(self, site: Site, lines: list[Line], name: Term) -> None:
        self.name, self._site = name, site
        self.below: list[Term] = []
        self.above: list[Term] = []
        self.holes: tuple[Term, ...] = ()
        self._starts: dict[tuple[Term, Term], None] = {}  # an index, and a bound on that member
        for line in (line for line in lines if name in line.free):
            for claim in (line.claim, *[p.negated() for p in line.provided if p.op != "<~"]):
                own = [m for m in members(*sides(claim)) if m.function is name] or [name] * (
                    name in claim.free
                )
                for quantity in (quantity for quantity in own if quantity.op == "quantity"):
                    with suppress(Undecided, Rejected):
                        self._note(line, claim, quantity)

    def _sign(self, constant: Term) -> int:
        sign = self._site.assumed.sign(without_slack(constant))
        return 1 if sign & POSITIVE else -1 if sign & NEGATIVE else 0

    def _note(self, line: Line, claim: Claim, quantity: Term) -> None:
        """An index that the member does not fix is put at zero, and so is each slack and each degree."""
        values = {n: ZERO for n in claim.free if n in line.indices or n.op in ("slack", "degree")}
        sizes = [substitute(own.right, values) for own in line.provided if approach(own)]
        values[TOLERANCE] = ZERO if quantity is not self.name or not sizes else ONE / minimum(*sizes)
        if quantity is not self.name:
            self.holes = tuple(hole(position) for position, _ in enumerate(quantity.indices, 1))
            indices = [index for index in line.indices if index in quantity.free]
            values |= zip(
                indices,
                values_matching(indices, quantity, member(self.name, *self.holes)) or (),
                strict=False,
            )
        for bounds, upper in ((self.below, False), (self.above, True)):
            bound = linear_bound(quantity, claim, upper, self._sign) if claim.op != "<~" else None
            bound = bound or bound_on(quantity, claim, upper, Forms(), self._sign)
            if bound and (bound := substitute(bound, values)) not in bounds:
                bounds.append(bound)
            if (
                bound
                and not bound.has_unknown
                and quantity.function
                and quantity.free.isdisjoint(line.indices)
            ):
                self._starts[quantity.indices[0], bound] = None

    def values(self) -> list[Term]:
        """From the bounds that hold no unknown: the bounds themselves, and then strictly inside them."""
        below, above = ([b for b in bounds if not b.has_unknown] for bounds in (self.below, self.above))
        ends = [*([maximum(*below)] if below else ()), *([minimum(*above)] if above else ())]
        if below and above:
            return [*ends, HALF * add(*ends)]
        return [
            *ends,
            *[own for end in ends for own in ((TWO * end, end + ONE) if below else (HALF * end, end - ONE))],
        ]

    def progressions(self) -> Iterator[Term]:
        """Geometric and arithmetic ones, where a bound on a member has only the one before it."""
        for index in self.holes if len(self.holes) == 1 else ():
            previous = member(self.name, index - ONE)
            for bound in (bound for bound in (*self.below, *self.above) if previous in bound.free):
                step, ratio = (collected(substitute(bound, {previous: value})) for value in (ZERO, ONE))
                for first, start in (*self._starts, (ZERO, ONE)) if not ratio.has_unknown else ():
                    steps = collected(index - first)
                    yield start * ratio**steps if step is ZERO else start + step * steps
