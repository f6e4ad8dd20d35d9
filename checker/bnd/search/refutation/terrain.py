"""One goal and the givens that bear on it, as needs on variables that get their values in turn.

Scales, quantities and parameters are alike here. Each has edges: formulas in the earlier ones at which a need
is tight, a difference vanishes, or two terms balance. All of this only proposes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from flint import arb

from bnd.kernel.binders import has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import PLACEHOLDERS, TOLERANCE, approach
from bnd.kernel.region import ANY, NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, add, number, replaced, substitute, subterms, variables
from bnd.kernel.values import enclosure
from bnd.search.refutation.extremes import in_order, inlined
from bnd.search.refutation.growth import ALONG, evaluated
from bnd.search.refutation.instances import Values, bearing_on, constant_demands
from bnd.search.refutation.roots import roots

Balls = dict[Term, arb]
_ROUNDING_ERROR = 2.0**-40  # far above that of one log, at any precision that sampling uses
GIVEN_DEGREE = number(10)  # of a poly in a given: above the powers that people write
_GOAL_DEGREE = number(20)  # one that the theorem picks has to outdo that
_MAX_EDGES = 8  # of one variable: with more, each would seldom be tried
_MAX_BALANCED = 4  # terms of a sum, each pair of which gives an edge
MANY_NAMES = 100  # beyond these, a draw costs more in proportion, and finds less
_COST_OF_SUMS = 8  # as measured: each is evaluated at some tens of its terms
_FIRST = ("param", "placeholder", *SCALES, "index", "quantity")


class Alternative(NamedTuple):
    """To meet a need: the claim holds, or it fails."""

    claim: Claim
    holds: bool = True


Need = tuple[Alternative, ...]


class Terrain:
    """The parameters and indices that are `fixed` are no variables, nor are the quantities that equations
    fix, which are `defined` in the variables. `needs` are listed by their last variable.
    """

    def __init__(self, statement: Statement, position: int, fixed: Values) -> None:
        goal = statement.goals[position]
        usable = tuple(given for given in statement.hypotheses if given.after <= position)
        givens = bearing_on(replace(statement, hypotheses=usable), [goal.claim])
        values = _placed(statement, givens, fixed)
        needs = [_need(given, values) for given in givens]
        self.defined = _definitions(needs)
        needs += [(Alternative(claim),) for name in self.defined for claim in _range(name)]
        demands = (*statement.assumptions, *constant_demands(statement), *goal.when, *goal.within)
        needs += [(_way(claim.substituted(values), True),) for claim in demands]
        needs = [
            tuple(Alternative(c.substituted(self.defined), holds) for c, holds in need) for need in needs
        ]
        self._values = values
        self.claim = replace(goal.claim, left=self.at(goal.claim.left), right=self.at(goal.claim.right))
        self.names = _in_turn(needs, self.claim, self.defined)
        needs += [(Alternative(claim),) for name in self.names for claim in _range(name)]
        self.needs: dict[Term | None, list[Need]] = {name: [] for name in (None, *self.names)}
        for need in dict.fromkeys(needs):
            self.needs[self._last(*sides(*[way.claim for way in need]))].append(need)
        self._claims = [way.claim for need in needs for way in need]
        parts = list(subterms(*sides(self.claim, *self._claims)))
        roundings = [part for part in parts if part.op in ("floor", "ceil")]
        self._rounded_logs = [own for own in roundings if any(part.op == "ln" for part in subterms(own))]
        self._has_sums = any(map(has_range, parts))
        self.bounds, self.edges = self._edges()

    def at(self, term: Term) -> Term:
        """A term of the statement, in the variables."""
        return substitute(substitute(term, self._values), self.defined)

    def with_chosen_scales(self, term: Term) -> Term:
        """By their names, where `at` has put their values."""
        chosen = {value: name for name, value in self._values.items() if name.op in SCALES and value.args}
        return replaced(term, chosen)

    def _last(self, *terms: Term) -> Term | None:
        return next((name for name in reversed(self.names) if any(name in term.free for term in terms)), None)

    def _edges(self) -> tuple[dict[Term, list[Term]], dict[Term, list[Term]]]:
        """Those at which the needs are tight; and all, with these first."""
        found: dict[Term, dict[Term, None]] = {name: {} for name in self.names}

        def note(left: Term, right: Term) -> None:
            name = self._last(left, right)
            for root in roots(name, left, right) if name else ():
                if name and len(found[name]) < _MAX_EDGES:
                    found[name][root] = None

        for claim in self._claims:
            note(claim.left, claim.right)
        bounds = {name: list(own) for name, own in found.items()}
        terms = sides(self.claim, *self._claims)
        for left, right in (sides(self.claim), *_turning_points(terms), *_balances(self.claim, terms)):
            if PLACEHOLDERS.isdisjoint(left.free | right.free):
                note(left, right)
        return bounds, {name: list(own) for name, own in found.items()}

    def affordable(self, count: int) -> int:
        """How many places can be tried in the time that this many take without a sum."""
        count = count * MANY_NAMES // max(MANY_NAMES, len(self.names))
        return count // _COST_OF_SUMS if self._has_sums else count

    def value(self, term: Term, known: Balls, rough: bool = False) -> arb:
        for rounded in self._rounded_logs if term.args else ():
            # No ball shows that log2(4) is 2, and such claims fail at the powers of 2.
            if rounded not in known and all(name in known for name in rounded.free):
                exact = enclosure(rounded.args[0], known)
                if exact.rad() < _ROUNDING_ERROR and (whole := exact.unique_fmpz()) is not None:
                    known[rounded] = arb(whole)
        return evaluated(term, known, rough) if self._has_sums else enclosure(term, known)

    def split(self, values: Values) -> tuple[Values, Values, Values]:
        """The parameters and indices, the scales, and the quantities, with the defined ones."""
        params, scales, quantities = (
            {name: value for name, value in values.items() if name.op in sorts}
            for sorts in (("param", "index"), SCALES, ("quantity",))
        )
        known = quantities | params | ({} if any(value.varies for value in values.values()) else scales)
        return params, scales, quantities | {n: substitute(v, known) for n, v in self.defined.items()}


def _placed(statement: Statement, givens: list[Hypothesis], fixed: Values) -> Values:
    theirs = {name for given in givens for name in given.free}
    values = {
        name: ZERO if name.op == "slack" else GIVEN_DEGREE if name in theirs else _GOAL_DEGREE
        for name in variables(*statement.terms())
        if name.op in ("slack", "degree")
    }
    chosen = {c.scale: clamped(c.scale, c.value) for c in statement.choices if c.value}
    return inlined(in_order(values | fixed | chosen))


def _way(claim: Claim, holds: bool) -> Alternative:
    """To be beyond each threshold is to be unbounded."""
    return (
        Alternative(Claim(claim.right, "<~", ONE), not holds)
        if approach(claim)
        else Alternative(claim, holds)
    )


def _need(given: Hypothesis, values: Values) -> Need:
    unless = [_way(claim.substituted(values), False) for claim in (*given.provided, *given.when)]
    return (Alternative(given.claim.substituted(values)), *unless)


def _range(name: Term) -> list[Claim]:
    ends = {"small": [Claim(name, "<=", ONE)], "large": [Claim(ONE, "<=", name)]}.get(name.op, [])
    is_signed = name.sign != ANY and name.op != "large" and name is not TOLERANCE
    return ends + [Claim(ZERO, "<" if name.sign == POSITIVE else "<=", name)] * is_signed


def _definitions(needs: list[Need]) -> Values:
    pairs = {
        (way.claim.left, way.claim.right): None
        for way, *others in needs
        if not others and way.claim.op == "<="
    }
    found: Values = {}
    for left, right in [pair for pair in pairs if pair[::-1] in pairs]:
        left, right = substitute(left, found), substitute(right, found)
        for name in sorted(variables(left, right), key=lambda name: name not in (left, right)):
            if name.op == "quantity" and len(own := roots(name, left, right)) == 1:
                found = {other: substitute(value, {name: own[0]}) for other, value in found.items()}
                found[name] = own[0]
                break
    return found


def _in_turn(needs: list[Need], goal: Claim, defined: Values) -> list[Term]:
    """What a given is about comes after what bounds it."""
    claims = [way.claim for need in needs for way in need]
    has_tolerance = any(TOLERANCE in claim.free for claim in claims)
    names = [
        name
        for name in variables(*sides(goal, *claims), *defined.values())
        if name.op in _FIRST and name is not ALONG
        if name not in PLACEHOLDERS or (name is TOLERANCE and has_tolerance)
    ]
    bounds = dict.fromkeys(sorted(names, key=lambda name: _FIRST.index(name.op)), ZERO)
    for way, *_ in needs:
        own = [name for name in variables(*sides(way.claim)) if name.op == "quantity"]
        for name in own[:1]:
            bounds[name] = add(bounds[name], *own[1:])
    return list(in_order(bounds))


def _turning_points(terms: list[Term]) -> Iterator[tuple[Term, Term]]:
    for part in subterms(*terms):
        if part.op == "add" and shape_sign(part) & NEGATIVE:
            yield part, ZERO
        elif part.op == "ln":
            yield part.args[0], ONE
        elif part.op in ("min", "max"):
            yield from combinations(part.args, 2)


def _balances(goal: Claim, terms: list[Term]) -> Iterator[tuple[Term, Term]]:
    def summands(term: Term) -> list[Term]:
        return [
            -part if shape_sign(part) == NEGATIVE else part
            for part in (term.args if term.op == "add" else (term,))
        ]

    sums = [
        summands(goal.left) + summands(goal.right),
        *[summands(p) for p in subterms(*terms) if p.op == "add"],
    ]
    for parts in sums:
        yield from combinations(parts[:_MAX_BALANCED], 2)
