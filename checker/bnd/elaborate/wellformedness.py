"""Refuses lines that are undefined somewhere, or that would not mean what they seem to.

An error names a point. Where there is neither a point nor a proof, the block is unknown.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bnd.diagnostics import InputError
from bnd.elaborate.divisors import on_its_range
from bnd.elaborate.domains import Need, improper_parts, is_idle, needs
from bnd.elaborate.draft import has
from bnd.elaborate.empty_ranges import require_an_index
from bnd.elaborate.hidden_factors import require_content
from bnd.elaborate.instances import grounding
from bnd.elaborate.known import Known, at, having
from bnd.elaborate.lines import Lines
from bnd.elaborate.loosening import check_directions, check_polys
from bnd.elaborate.model import Origin
from bnd.elaborate.places import Places
from bnd.kernel.binders import has_range, range_at
from bnd.kernel.composition import Composition
from bnd.kernel.grounding import ground
from bnd.kernel.monotonicity import trend
from bnd.kernel.orders import has_orders
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import approach
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Choice, Claim, sides
from bnd.kernel.terms import (
    ONE,
    SCALES,
    UNKNOWNS,
    ZERO,
    Term,
    add,
    linear,
    make,
    mul,
    quantity,
    subterms,
    variables,
)
from bnd.kernel.theories.landau import UNNAMED
from bnd.notation import text
from bnd.notation.logs import inverse
from bnd.search.interface import Undecided

_FAULTS = {NONZERO: "is zero", POSITIVE: "is not positive", NONNEGATIVE: "is negative"}


class Surroundings(NamedTuple):
    """Where a formula stands. A given holds before any choice is made."""

    known: Known
    places: Places
    composition: Composition | None = None
    is_given: bool = False
    smaller_sides: tuple[Term, ...] = ()  # of the goals that its line states
    without: Origin | None = None  # a given that is not to be relied on

    def require_defined(self, *terms: Term) -> None:
        check_polys(self.known, self.places, *terms)
        for need in needs(*terms):
            self.require(need, "so `{}` " + ("has no terms" if has_range(need.whole) else "is not defined"))
        for term in terms:
            for whole, where in improper_parts(term):
                self._require_convergence(whole, where)

    def _require_convergence(self, whole: Term, where: tuple[Claim, ...]) -> None:
        """A given says that one with a quantity converges, and a goal has to prove that."""
        chosen = self.composition.choices if self.composition and not self.is_given else ()
        if whole.has_unknown or UNNAMED in whole.free or not whole.free.isdisjoint(chosen):
            return
        known = self.known.narrowed(where)
        if any(_rises_with(side, whole, known) for side in self.smaller_sides):
            return  # where it is infinite, the goal is refuted
        from bnd.search.interface import where_divergent

        claims = [c for c in (*known.assumptions, *known.conditions) if c.op != "<~" and not approach(c)]
        series = (
            make("series", (*whole.args[:2], whole.args[2] - ONE))
            if whole.op == "infinite_product"
            else whole
        )
        if (values := where_divergent(series, claims)) is not None:
            how = "does not converge absolutely" if _has_either_sign(series, known) else "diverges"
            hint = "narrow the range with `assume`" if values else ""
            raise self.places.error((whole,), f"`{text(whole)}` {how}{at(values, variables(whole))}", hint)

    def require(self, need: Need, consequence: str, narrows_scales: bool = True) -> None:
        """Raises Undecided, too. `consequence` has a hole for the whole."""
        if is_idle(need, self.known) or self.known.is_evident(need.claim):
            return
        known = self.informed(need).narrowed(need.where)
        factors = need.part.args if need.part.op == "mul" else (need.part,)
        part = mul(*[factor for factor in factors if not factor.free or known.sign(factor) != POSITIVE])
        part = part if part.free else need.part
        if (where := known.failure(having(part, need.sign))) is None:
            return
        if part is ZERO and need.sign == NONZERO:
            raise self.places.error((need.whole,), "division by zero")
        fault = f"`{text(part)}` {_FAULTS.get(need.sign, 'is out of range')}{where}"
        can_narrow = part.free and (part.plain or narrows_scales) and not known.choices
        hint = _narrowing(part, need.sign) if can_narrow and known.sign(part) & need.sign & NONZERO else ""
        if need.sign == NONNEGATIVE and (small := self._under_a_negative_log(part)):
            fault = fault if part.op == "add" else f"`log({text(small)})` is negative"
            hint = f"for the size of `log({text(small)})`, write `log({text(inverse(small))})`"
        raise self.places.error(
            (need.whole, need.part), f"{fault}, {consequence.format(text(need.whole))}", hint
        )

    def require_a_size(self, size: Term, line: Line) -> None:
        """By the other lines: a given with `Theta(y)` must not be what says that y >= 0."""
        consequence = "so an `Omega` or a `Theta` of it has two readings: of `{0}`, or of `abs({0})`"
        self._replace(without=line.origin).require(Need(size, size, NONNEGATIVE), consequence)

    def _under_a_negative_log(self, term: Term) -> Term | None:
        """In a factor of one of its terms. `log(eps)` is read as `-log(1/eps)`, which has no place."""
        for summand in term.args if term.op == "add" else (term,):
            for factor in summand.args if summand.op == "mul" else (summand,):
                if factor.op == "log" and factor not in (*self.places.own, *self.places.of_lets):
                    return inverse(factor.args[0])
                if factor.op == "ln" and not self.known.sign(factor) & POSITIVE:
                    return factor.args[0]
        return None

    def informed(self, need: Need) -> Known:
        """With the choices and the givens. A given that is undefined at a point cannot rule it out."""
        composition, known = self.composition, self.known
        if not composition:
            return known
        names = need.part.free
        if need.part.has_unknown:
            grounded = ground(composition, grounding(composition, None))
            stated = [*grounded.hypotheses, *[line for line in composition.hypotheses if line.indices]]
            givens = [
                replace(given.as_hypothesis(), after=0)
                for given in stated
                if given.claim.has_unknown and not (self.without and given.origin == self.without)
                if need.whole is need.part or need.whole not in subterms(*sides(*given.claims))
            ]
            known, names = known.given(givens), names.union(*[given.free for given in givens])
        written = [c for c in composition.behind(names) if c.scale in composition.written_choices]
        return known if self.is_given else replace(known, choices=tuple(Choice(*c[:2]) for c in written))


def _has_either_sign(whole: Term, known: Known) -> bool:
    sign = known.narrowed(range_at(whole, whole.args[0])).sign(whole.args[-1])
    return bool(sign & NEGATIVE and sign & POSITIVE)


def _rises_with(side: Term, whole: Term, known: Known) -> bool:
    """Whether its terms are >= 0, and the side grows with it."""
    if whole not in subterms(side):
        return False
    name = quantity("#whole", NONNEGATIVE)
    is_rising = not trend(_with_part(side, whole, name), name, known.sign) & NEGATIVE
    inside = known.narrowed(range_at(whole, whole.args[0]))
    return is_rising and inside.holds(Claim(ZERO, "<=", whole.args[-1]))


def _with_part(term: Term, part: Term, value: Term) -> Term:
    if term is part or not term.args:
        return value if term is part else term
    return make(term.op, tuple(_with_part(arg, part, value) for arg in term.args))


def _narrowing(part: Term, sign: int) -> str:
    if part.has_limit or has(part.free, "index"):
        return ""
    terms = part.args if part.op == "add" else (part,)
    subtracted = [term for term in terms if max(linear(term).values()) < 0]
    kept, moved = add(*[t for t in terms if t not in subtracted]), add(*[-t for t in subtracted])
    op = {POSITIVE: ">", NONNEGATIVE: ">="}.get(sign, ">" if part.varies else "!=")
    words = (text(kept), op, text(moved)) if kept.free else (text(moved), op.replace(">", "<"), text(kept))
    keyword = "given" if part.has_unknown else "assume"
    return f"if that case is not meant, say so, as in `{keyword} {' '.join(words)}`"


def admit(known: Known, claims: Sequence[tuple[Claim, Places]]) -> Known:
    """Adds claims on parameters, each only once the others show that it is defined."""
    waiting = {claim: places for claim, places in claims if needs(*sides(claim))}
    known = known.narrowed(claim for claim, _ in claims if claim not in waiting)
    while waiting:
        ready = (claim for claim in waiting if all(known.holds(need.claim) for need in needs(*sides(claim))))
        claim = next(ready, next(iter(waiting)))
        Surroundings(known, waiting.pop(claim)).require_defined(*sides(claim))
        known = known.narrowed([claim])
    return known


def check_lines(lines: Lines, known: Known, composition: Composition | None) -> None:
    """Conditions come first, so that the other lines are judged on the range that they leave."""
    draft = lines.draft
    brought = (*composition.hypotheses, *composition.conditions) if composition else ()
    known = known.narrowed(line.claim for line in brought if line.step is not None and _narrows(line))
    has_scale = not composition or bool(composition.choices)
    stated = [*(composition.hypotheses if composition else ()), *[line for line, _ in lines.bounds]]
    uses_scale = has_scale or any(has(line.free, *SCALES) for line in stated)
    has_scale |= any(symbol.role in SCALES for symbol in draft.scope.names.values())
    conditions = [bound for bound in lines.bounds if _narrows(bound[0])]
    conditions.sort(key=lambda bound: len(needs(*sides(bound[0].claim))))
    for line, places in (*conditions, *[bound for bound in lines.bounds if not _narrows(bound[0])]):
        if line.role == "show" and any(error.span.line == places.line.line for error in draft.errors):
            continue  # the other half of a `~`
        with draft.attempt():
            smaller = [o.claim.left for o, own in lines.bounds if own is places and o.role == "show"]
            _check_line(line, Surroundings(known, places, composition, line.role == "given", tuple(smaller)))
            known = known.narrowed([line.claim] if _narrows(line) else [])
            require_content(line, has_scale, uses_scale, known.sign, draft.source)
    scales = {chosen.value for chosen in draft.choices.values() if chosen.scale.op != "large"}
    for value in lines.values:
        term, site = value.term, Surroundings(known, value.places, composition)
        with draft.attempt():
            site.require_defined(term)
            if term in scales:  # a large scale is clamped at 1, and its range is a goal
                site.require(Need(term, term, POSITIVE), "so it cannot be the value of a scale")
            elif draft.minimize and term is draft.minimize[0] and not has(term.free, "function"):
                site.require(Need(term, term, NONNEGATIVE), "so it has no rate")


def _narrows(line: Line) -> bool:
    is_conditional = (
        line.when or line.provided or line.indices or line.within or line.role in ("proved", "show")
    )
    return not is_conditional and not has(line.claim.free, *UNKNOWNS, "slack", "degree")


def _require_defined_ends(within: Sequence[Claim], site: Surroundings) -> None:
    """Each on the ranges that are defined as they stand, and on those before it."""
    waiting = [claim for claim in within if needs(*sides(claim))]
    for position, claim in enumerate(waiting):
        others = [own for own in within if own not in waiting[position:]]
        site._replace(known=site.known.narrowed(others)).require_defined(*sides(claim))


def _check_line(line: Line, site: Surroundings) -> None:
    within = [claim for claim in line.within if not approach(claim)]
    _require_defined_ends(within, site)
    outside, whole = site.known, on_its_range(line, site.known)
    site = site._replace(known=admit(whole, [(claim, site.places) for claim in line.when]))
    if line.when and whole.domain.find(*line.when) is None:
        raise InputError(site.places.line, "no value of the parameters meets this `when` and the assumptions")
    stated = site.composition.hypotheses if site.composition and line.role == "show" else ()
    by_cases = [
        replace(own.as_hypothesis(), after=0)
        for own in stated
        if own.when and _narrows(replace(own, when=()))
    ]
    around = outside.narrowed(line.when).given(by_cases)
    require_an_index(line, around, site.places.line, site.composition)
    for proviso in line.provided:
        site.require_defined(*sides(proviso))
        site = site._replace(known=site.known.narrowed([proviso]))
    left, right = sides(line.claim)
    site.require_defined(left, right)
    for size in site.places.sizes:
        site.require_a_size(size, line)
    room = Need(right, right, NONNEGATIVE)
    is_plain = not has_orders(line.claim)
    is_a_formula = not any(term.has_unknown for term in (right, *sides(*line.provided)))
    if is_plain and line.role == "show" and line.claim.op == "<~":
        site.require(room, "and the larger side of a goal has to be >= 0")
    elif is_plain and line.role == "given" and is_a_formula:
        with suppress(Undecided):  # then so is the search for a model of the givens
            if not site.known.is_evident(room.claim) and not site.known.sign(left) & NEGATIVE:
                site.require(room, "so this given cannot hold: its smaller side is never negative", False)
    for signed in site.places.signed if line.role in ("given", "show") else ():
        consequence = "so an O term has two readings: it is of `abs({0})`, or `{0}` is meant to be >= 0"
        site._replace(without=line.origin).require(Need(signed, signed, NONNEGATIVE), consequence)
    check_directions(line, site.known, site.places)
