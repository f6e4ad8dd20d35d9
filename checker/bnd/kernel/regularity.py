"""How regular a statement says that its unknown functions are, and the derivatives that this allows.

A function that stands under an integral in some line is continuous. What a line differentiates is
continuously differentiable on that line's range. Elsewhere its derivative is just some number.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from bnd.kernel.binders import body_at, ends, has_range, range_at
from bnd.kernel.calculus import derivative
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    Term,
    add,
    collected,
    is_integer,
    linear,
    make,
    substitute,
    subterms,
    variable,
)

if TYPE_CHECKING:
    from bnd.kernel.context import Assumed, Context

TIME = variable("(time)", "index")  # no file can spell it
Points = Sequence[Term] | None  # an index runs between the least and the greatest of these, or anywhere


def rate(body: Term, index: Term, point: Term) -> Term:
    """The derivative of the body in the index, at the point. Equal derivatives are one term."""
    own = variable("s", "index")
    while own is not index and own in body.free:
        own = variable(own.name + "'", "index")
    return make("derivative", (own, point, substitute(body, {index: own})))


def is_integral(term: Term) -> bool:
    return has_range(term) and OPERATORS[term.op].has_real_index


def integrated_functions(terms: Iterable[Term]) -> list[Term]:
    """The functions that are continuous since they move with the variable of an integral."""
    found = {
        part.function: None
        for whole in filter(is_integral, subterms(*[term for term in terms if term.has_unknown]))
        for part in subterms(whole.args[-1])
        if part.function and whole.args[0] in part.free
    }
    return list(found)


def regular_functions(lines: Iterable[Hypothesis | Goal]) -> list[Term]:
    """Those that the lines say are continuous or smooth, so that they cannot be set point by point."""
    terms = [term for line in lines for term in sides(*line.claims) if term.has_unknown]
    bodies = [part for part in subterms(*terms) if part.op == "derivative"]
    return [*integrated_functions(terms), *[part for part in subterms(*bodies) if part.op == "function"]]


class Smoothness(NamedTuple):
    """At any values of the indices, the body is smooth on the interval where `TIME` meets the conditions."""

    body: Term
    indices: tuple[Term, ...]
    conditions: tuple[Claim, ...]

    def needs(self, body: Term, points: Sequence[Term]) -> Iterator[list[Claim]]:
        """Sets of claims, each of which shows that this covers the body between the points."""
        values = _matching(self.indices, self.body, body)
        if values is None:
            return
        left_over = [index for index in self.indices if index not in values]
        if len(left_over) > 1 or any(index.integer for index in left_over):
            return
        for own in [values | {index: point} for index in left_over for point in points[::-1]] or [values]:
            yield self._at(points, own)

    def _at(self, points: Sequence[Term], values: dict[Term, Term]) -> list[Claim]:
        stated = (claim.substituted(values | {TIME: point}) for claim in self.conditions for point in points)
        return list(dict.fromkeys(stated))

    def covers(self, other: Smoothness, assumed: Assumed) -> bool:
        """Whether that is evident."""
        first, last = (variable(f"({name})", "index") for name in ("first", "last"))
        known = [Claim(first, "<=", last), *other._at((first, last), {})]

        def is_at_most(left: Term, right: Term) -> bool:
            return left is right or assumed.holds(Claim(left, "<=", right))

        def follows(need: Claim) -> bool:
            alike = [c for c in known if need.op in ("<", "<=") and c.op in (need.op, "<")]
            is_wider = any(is_at_most(need.left, c.left) and is_at_most(c.right, need.right) for c in alike)
            return is_wider or need in known or assumed.holds(need)

        return any(all(map(follows, needs)) for needs in self.needs(other.body, (first, last)))


def _matching(indices: Sequence[Term], pattern: Term, body: Term) -> dict[Term, Term] | None:
    """Values for those of the indices that the pattern holds, which make it the body."""
    values: dict[Term, Term] = {}
    members = ([part for part in subterms(term) if part.function] for term in (pattern, body))
    for own, other in zip(*members, strict=False):
        for place, wanted in zip(own.indices, other.indices, strict=False):
            for index in (index for index in indices if index in linear(place) and index not in values):
                values[index] = collected(wanted - (place - index))
    fits = all(
        is_integer(value) >= index.integer and TIME not in value.free for index, value in values.items()
    )
    is_complete = all(index in values for index in indices if index in pattern.free)
    return values if fits and is_complete and substitute(pattern, values) is body else None


@lru_cache(256)
def smoothness(line: Hypothesis | Goal) -> tuple[Smoothness, ...]:
    """What the line says. An instance, or a line with a threshold, has part of its range as provisos."""
    provisos = line.provided if isinstance(line, Hypothesis) else ()
    ranges = [c for c in provisos if c.op != "<~" and not (line.indices and c.has_unknown)]
    conditions, found = (*line.when, *line.within, *ranges), []
    if any(index.op != "index" for index in line.indices) or any(c.free & PLACEHOLDERS for c in conditions):
        return ()
    for whole, term in derivatives_in(*sides(line.claim, *provisos)):
        point, body = term.args[1], body_at(term, TIME)
        if whole and point is whole.args[0] and point not in body.free:
            span = [Claim(claim.left, "<=", claim.right) for claim in range_at(whole, TIME)]
            found.append(Smoothness(body, line.indices, (*conditions, *span)))
        elif not whole and point in line.indices and point not in body.free:
            is_interval = not point.integer and all(_bounds(c, point) for c in conditions if point in c.free)
            if is_interval:
                others = tuple(index for index in line.indices if index is not point)
                found.append(
                    Smoothness(body, others, tuple(c.substituted({point: TIME}) for c in conditions))
                )
    return tuple(found)


def _bounds(claim: Claim, index: Term) -> bool:
    """Then what meets it is an interval."""
    return claim.op in ("<", "<=") and [side for side in sides(claim) if index in side.free] == [index]


def derivatives_in(*terms: Term, whole: Term | None = None) -> Iterator[tuple[Term | None, Term]]:
    """Each with the integral that it stands under, if any. Those under other binders are left out."""
    for term in (term for term in terms if term.args and term.has_unknown):
        if term.op == "derivative":
            yield whole, term
            yield from derivatives_in(body_at(term, term.args[1]), whole=whole)
        elif not OPERATORS[term.op].binds:
            yield from derivatives_in(*term.args, whole=whole)
        elif is_integral(term) and not whole:
            yield from derivatives_in(term.args[-1], whole=term)


def _stated(context: Context) -> list[Hypothesis | Goal]:
    """The statement's own lines, but for those that wait for a goal."""
    own, now = context.prefix.statement, context.statement
    named = [line for line in now.general[: len(own.general)] if line not in own.general]  # thresholds
    givens = (*own.hypotheses, *own.general, *named)
    return [*[given for given in givens if context.proved.issuperset(range(given.after))], *own.goals]


def unsaid(line: Hypothesis, lines: Sequence[Hypothesis], function: Term, assumed: Assumed) -> str:
    """What the line takes the function to be, if the other lines do not say so."""
    continuous = integrated_functions(sides(*[claim for other in lines for claim in other.claims]))
    if function not in continuous and function in integrated_functions(sides(*line.claims)):
        return "continuous"
    everywhere = tuple(claim for claim in line.within if claim.free.isdisjoint(PLACEHOLDERS))
    for wanted in smoothness(replace(line, within=everywhere, provided=())):
        said = (own for other in lines for own in smoothness(other))
        if function in wanted.body.free and not any(own.covers(wanted, assumed) for own in said):
            return "continuously differentiable on its range"
    return ""


def whole_body(body: Term) -> Term:
    """The same number, which no sum or product around it absorbs, so that it is seen to be differentiated."""
    return make("pow", (body, ONE)) if body.op in ("add", "mul") else body


class _Motion:
    """Checks that terms are continuous in an index where they are defined, and notes their smooth parts."""

    def __init__(self, context: Context, index: Term, points: Points) -> None:
        self._context, self._index, self._points = context, index, points
        self.rates: dict[Term, Term] = {}

    def visit(self, term: Term, is_differentiated: bool) -> None:
        index = self._index
        if term is index or index not in term.free:
            return
        body = term.args[0] if term.op == "pow" and term.args[1] is ONE else term
        is_known = not is_differentiated and term.function and self._is_integrated(term.function)
        if not is_known and term.has_unknown and self._is_smooth(substitute(body, {index: TIME})):
            self.rates[term] = rate(body, index, index)
        elif term.function:
            require(self._is_integrated(term.function), "a function is not said to be continuous")
            self._visit_all(term.indices, is_differentiated)
        elif term.op == "derivative":
            inner = body_at(term, TIME)
            is_plain = term.args[1] is index and index not in inner.free
            require(is_plain and self._is_smooth(inner), "a derivative is not said to be continuous")
        elif is_integral(term):
            self._integral(term, is_differentiated)
        else:
            is_continuous = OPERATORS[term.op].is_continuous and not OPERATORS[term.op].binds
            require(is_continuous, "a term may jump")
            if term.op == "pow" and index in term.args[1].free and shape_sign(term.args[0]) != POSITIVE:
                require(index not in term.args[0].free, "a power may jump at 0^0")
                self._context.need_sign(term.args[0], POSITIVE)
            self._visit_all(term.args, is_differentiated)

    def _visit_all(self, terms: Iterable[Term], is_differentiated: bool) -> None:
        for term in terms:
            self.visit(term, is_differentiated)

    def _is_integrated(self, function: Term) -> bool:
        claims = [claim for line in _stated(self._context) for claim in line.claims]
        return function in integrated_functions(sides(*claims))

    def _is_smooth(self, body: Term) -> bool:
        """Raises where some line differentiates it, and its range is not seen to cover the points."""
        context, points = self._context, self._points
        said = [own for line in _stated(context) for own in smoothness(line)] if points else []
        ways = [needs for own in said for needs in own.needs(body, points or ())]
        ways.sort(key=lambda needs: sum(not context.holds(claim) for claim in needs))
        possible = [needs for needs in ways if not any(context.holds(claim.negated()) for claim in needs)]
        for claim in possible[0] if possible else ():
            context.need(claim)
        return bool(possible)

    def _integral(self, whole: Term, is_differentiated: bool) -> None:
        index, (low, high) = self._index, ends(whole)
        inner = variable(f"({index.name})", "index")
        body, limits = body_at(whole, inner), [low, *([high] if high else ())]
        require(inner not in whole.free and index not in body.free, "an integrand moves with the index")
        self._visit_all(limits, is_differentiated)
        is_affine = all(atom is index or index not in atom.free for end in limits for atom in linear(end))
        points = [substitute(end, {index: point}) for end in limits for point in self._points or ()]
        _Motion(self._context, inner, points if is_affine and high else None).visit(body, False)
        if is_differentiated:
            moving = [
                (end, side) for end, side in zip(limits, (-ONE, ONE), strict=False) if index in end.free
            ]
            self.rates[whole] = add(
                *[side * body_at(whole, end) * derivative(end, index, self.rates) for end, side in moving]
            )


def require_continuous(context: Context, term: Term, index: Term, points: Points) -> None:
    """Between the points, wherever the term is defined."""
    _Motion(context, index, points).visit(term, False)


def total_derivative(context: Context, term: Term, index: Term, points: Points) -> Term:
    """Checks that the term is continuous. Strictly between the points, it is smooth where this is defined."""
    motion = _Motion(context, index, points)
    motion.visit(term, True)
    return derivative(term, index, motion.rates)
