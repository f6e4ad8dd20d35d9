"""Derivatives and integrals of the formulas that a witness puts for functions, and that those are regular.

A refutation or a model is only as right as this file.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bnd.kernel.binders import body_at, ends, has_range
from bnd.kernel.calculus import derivative
from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import PLACEHOLDERS, approach
from bnd.kernel.regularity import integrated_functions, is_integral, regular_functions
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, ZERO, Term, hole, make, rebuilt, substitute, subterms, variable
from bnd.search.continuous import has_calculus
from bnd.search.continuous.formulas import antiderivative
from bnd.search.refutation.instances import Values
from bnd.search.refutation.sites import Site
from bnd.search.refutation.stretches import placed_members, unused


def slope(formula: Term, time: Term) -> Term:
    """Where it is defined, so is the derivative. That includes the kink of max(0, x)^q, for q > 1."""
    known: Values = {}
    for part in sorted(subterms(formula), key=lambda own: own.size):
        base, exponent = part.args if part.op == "pow" else (part, ONE)
        if base.op == "max" and base.args[:-1] == (ZERO,) and exponent.op == "number" and exponent.value > 1:
            known[part] = exponent * base ** (exponent - ONE) * derivative(base.args[1], time, known)
    return derivative(formula, time, known)


def _is_defined(term: Term, line: Line) -> Line:
    """All over the line's range, whatever its provisos say."""
    within = tuple(claim for claim in line.within if not approach(claim))
    return Line(Claim(term, "<=", term), when=line.when, indices=line.indices, within=within, role="sign")


def _moves(term: Term, index: Term) -> bool:
    return any(name.function and index in name.free for name in term.free)


class _Calculation:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.needs: list[Line] = []

    def term(self, term: Term, line: Line) -> Term:
        if not term.args or term.name or (OPERATORS[term.op].binds and not OPERATORS[term.op].has_real_index):
            return term
        if not OPERATORS[term.op].binds:
            return rebuilt(term.op, tuple(self.term(arg, line) for arg in term.args))
        index = unused(term.args[0], term, line.indices, line.within)
        if _moves(body := body_at(term, index), index):
            return term
        if term.op == "derivative":
            point = term.args[1]
            self.needs.append(_is_defined(self.term(body_at(term, point), line), line))
            formula = slope(self._inside(body, index, point, line), index)
            self.needs.append(_is_defined(value := substitute(formula, {index: point}), line))
            return value
        return self._integral(term, index, line)

    def _inside(self, body: Term, index: Term, point: Term, line: Line) -> Term:
        """The body of a derivative may hold only further derivatives, which are defined at its point."""
        inner = [
            part for part in subterms(body) if part.args and OPERATORS[part.op].binds and index in part.free
        ]
        require(all(part.op == "derivative" for part in inner), "an integral is differentiated")
        return _Calculation(self._site).term(body, line) if inner else body

    def _integral(self, whole: Term, index: Term, line: Line) -> Term:
        low, high = (end and self.term(end, line) for end in ends(whole))
        assert low
        span = (Claim(low, "<=", index), *([Claim(index, "<=", high)] if high else ()))
        inside = replace(line, indices=(*line.indices, index), within=(*line.within, *span))
        body = self.term(body_at(whole, index), inside)
        self.needs += [_is_defined(body, inside)] * (body is not body_at(whole, index))
        with suppress(Rejected, ZeroDivisionError):
            primitive = antiderivative(body, index, lambda term: term is ZERO)
            if primitive and (high or primitive is ZERO):
                rest = slope(primitive, index) - body
                between = replace(inside, within=(*line.within, *[replace(own, op="<") for own in span]))
                if not algebra(self._site, between).normal(rest).amount:
                    # Such a formula keeps one sign near an end, so it converges absolutely there.
                    self.needs += [_is_defined(rest, between), _is_defined(primitive, inside)]
                    self.needs.append(replace(_is_defined(ZERO, line), claim=Claim(low, "<=", high or low)))
                    return substitute(primitive, {index: high or low}) - substitute(primitive, {index: low})
        return make(whole.op, (index, low, *([high] if high else ()), body))


def algebra(site: Site, line: Line) -> Algebra:
    return Algebra(
        lambda part, strictly: site.holds_within(Claim(ZERO, "<" if strictly else "<=", part), line.within)
    )


def is_in_time(line: Line) -> bool:
    return any(not index.integer and index.op == "index" for index in line.indices) or has_calculus(
        *line.claims
    )


def calculated(site: Site, line: Line) -> Iterator[Line]:
    """Lines that imply it. An exact one is factored, since a solution meets it with equality."""
    claim, calculation = line.claim, _Calculation(site)
    left, right = (calculation.term(side, line) for side in sides(claim))
    provided = [
        replace(c, left=calculation.term(c.left, line), right=calculation.term(c.right, line))
        for c in line.provided
    ]
    line = replace(line, claim=replace(claim, left=left, right=right), provided=tuple(provided))
    if (line.indices or calculation.needs) and not provided and _holds_once_factored(site, line):
        line = replace(line, claim=Claim(right - left, "<=", right - left))
    yield line
    yield from calculation.needs


def _holds_once_factored(site: Site, line: Line) -> bool:
    """Wherever it is defined."""
    claim, term = line.claim, line.claim.right - line.claim.left
    is_exact = claim.op in ("<", "<=") and claim.free.isdisjoint(PLACEHOLDERS) and not term.has_limit
    if (
        is_exact
        and claim.left is not claim.right
        and not (term.has_unknown or any(map(has_range, subterms(term))))
    ):
        with suppress(Rejected, ZeroDivisionError):
            return site.holds_within(
                Claim(ZERO, claim.op, algebra(site, line).normal(term).term), line.within
            )
    return False


def stated_lines(statement: Statement) -> list[Line]:
    lines: tuple[Hypothesis | Goal, ...] = (*statement.hypotheses, *statement.general, *statement.goals)
    return [
        Line(own.claim, when=own.when, indices=own.indices, within=own.within, role="show") for own in lines
    ]


def regular_in(statement: Statement) -> list[Term]:
    return regular_functions((*statement.hypotheses, *statement.general, *statement.goals))


def regularity(site: Site, values: Values) -> list[Line]:
    """Lines that hold only if the goals' derivatives exist all over their ranges, and what is integrated has
    a continuous extension from where it is read. The givens' derivatives are seen to with the givens.
    """
    statement, found = site.statement, []
    regular = regular_in(statement)
    require(all(name.function not in regular for name in values), "a regular function has a table")
    lines = [_renamed(site, line) for line in stated_lines(statement)] if regular else []
    for body in [
        part for part in subterms(*sides(*[line.claim for line in lines])) if part.op == "derivative"
    ]:
        require(
            len({name in values for name in body.free if name.op == "function"}) < 2, "it has half a value"
        )
    for line in lines[len(lines) - len(statement.goals) :]:
        if any(part.op == "derivative" for part in subterms(*sides(line.claim))):
            found += [_is_defined(side, line) for side in sides(line.claim)]
    continuous = integrated_functions(sides(*[line.claim for line in lines]))
    for function in [function for function in continuous if function in values]:
        moving = [p for p in subterms(values[function]) if p.args and not p.free.isdisjoint(_HOLES)]
        require(all(map(_is_continuous, moving)), "a formula may jump")
    for line in lines:
        for read in (
            own for side in sides(line.claim) for own in placed_members(side, line.indices, line.within)
        ):
            if (
                read.indices
                and read.claim.right.function in continuous
                and read.claim.right.function in values
            ):
                closed = tuple(
                    c if any(i.integer for i in c.free) else replace(c, op="<=") for c in read.within
                )
                found.append(_is_defined(read.claim.right, replace(read, when=line.when, within=closed)))
    return found


_HOLES = [hole(position) for position in (1, 2, 3)]


def _is_continuous(part: Term) -> bool:
    return OPERATORS[part.op].is_continuous and not is_integral(part)


def _renamed(site: Site, line: Line) -> Line:
    """At the site, with indices that are not the goal's own."""
    own = {index: variable(f"each {index.name}", index.op, index.integer) for index in line.indices}
    line = line.substituted(own)
    return line.substituted(
        {name: site.at(name) for claim in line.claims for name in claim.free if not name.has_unknown}
    )
