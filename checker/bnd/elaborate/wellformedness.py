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
from bnd.elaborate.domains import Need, is_idle, needs
from bnd.elaborate.draft import has
from bnd.elaborate.hidden_factors import require_content
from bnd.elaborate.known import Known, having
from bnd.elaborate.lines import Lines
from bnd.elaborate.loosening import check_directions, check_polys
from bnd.elaborate.places import Places
from bnd.kernel.composition import Composition
from bnd.kernel.proposition import Line
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Choice, Claim, Statement, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import SCALES, UNKNOWNS, ZERO, Term, add, linear, mul, subterms
from bnd.notation import text
from bnd.search.budget import Undecided

_FAULTS = {NONZERO: "is zero", POSITIVE: "is not positive", NONNEGATIVE: "is negative"}


class _Demand(NamedTuple):
    need: Need
    consequence: str  # where it is not met
    known: Known
    places: Places
    line: Line | None = None

    def error(self, offers_to_narrow: bool = True) -> InputError | None:
        """Raises Undecided."""
        need, known = self.need, self.known
        if known.is_evident(need.claim) or is_idle(need, known):
            return None
        factors = need.part.args if need.part.op == "mul" else (need.part,)
        part = mul(*[f for f in factors if f.op == "number" or known.sign(f) != POSITIVE])
        where = known.narrowed(need.where).failure(having(part, need.sign))
        if where is None:
            return None
        if part is ZERO and need.sign == NONZERO:
            return self.places.error((need.whole,), "division by zero")
        message = f"`{text(part)}` {_FAULTS.get(need.sign, 'is out of range')}{where}, {self.consequence}"
        can_be_said = part.free and not (part.has_limit or known.choices or has(part.free, "index"))
        is_offered = (
            can_be_said and (offers_to_narrow or part.plain) and known.sign(part) & need.sign & NONZERO
        )
        return self.places.error(
            (need.whole, need.part), message, _narrowing(part, need.sign) * bool(is_offered)
        )


def _narrowing(part: Term, sign: int) -> str:
    terms = part.args if part.op == "add" else (part,)
    subtracted = [term for term in terms if max(linear(term).values()) < 0]
    kept, moved = add(*[t for t in terms if t not in subtracted]), add(*[-t for t in subtracted])
    op = {POSITIVE: ">", NONNEGATIVE: ">="}.get(sign, ">" if part.varies else "!=")
    claim = (
        f"{text(kept)} {op} {text(moved)}"
        if kept.free
        else f"{text(moved)} {op.replace('>', '<')} {text(kept)}"
    )
    return f"if that case is not meant, say so, as in `{'given' if part.has_unknown else 'assume'} {claim}`"


def _defined(known: Known, places: Places, terms: Sequence[Term], line: Line | None = None) -> list[_Demand]:
    return [
        _Demand(need, f"so `{text(need.whole)}` is not defined", known, places, line)
        for need in needs(*terms)
    ]


def check_assumptions(lines: Lines) -> Known | None:
    """What is known of the parameters, or None if that has an error."""
    draft = lines.draft
    slacks = [symbol.term for symbol in draft.scope.names.values() if symbol.role == "slack"]
    known = Known(tuple(Claim(ZERO, "<", slack) for slack in slacks))
    errors = len(draft.errors)
    if lines.lacks_assumption:
        return None
    with draft.attempt():
        _assume_nonzero_divisors(lines, known)
        admitted = _admit(known, lines.assumptions)
        if not _is_plainly_met(admitted.assumptions) and admitted.domain.find() is None:
            raise _contradiction(dict(lines.assumptions), known, admitted.assumptions[len(slacks) :])
        return admitted
    return None if len(draft.errors) > errors else known.narrowed([claim for claim, _ in lines.assumptions])


def _assume_nonzero_divisors(lines: Lines, known: Known) -> None:
    known = known.narrowed(claim for claim, _ in lines.assumptions if not needs(*sides(claim)))
    written = {line.claim: line for line in lines.draft.assumptions}
    conditions = [(line, places) for line, places in lines.bounds if line.role == "assume" and not line.when]
    for line, places in (*[(written[claim], places) for claim, places in lines.assumptions], *conditions):
        for need in needs(*sides(line.claim)):
            is_on_parameters = need.part.plain and need.part.free and not need.where
            if need.sign == NONZERO and is_on_parameters and not known.holds(need.claim):
                claim = Claim(need.part, "!=", ZERO)
                lines.draft.assumptions.append(Line(claim, role="assume", origin=line.origin))
                lines.assumptions.append((claim, places))
                known = known.narrowed([claim] if not needs(need.part) else [])


def _admit(known: Known, claims: Sequence[tuple[Claim, Places]]) -> Known:
    """Adds claims on parameters, each only once the others show that it is defined."""
    known = known.narrowed(claim for claim, _ in claims if not needs(*sides(claim)))
    waiting = {claim: places for claim, places in claims if needs(*sides(claim))}
    while waiting:
        faults = []
        for claim, places in list(waiting.items()):
            errors = (demand.error() for demand in _defined(known, places, sides(claim)))
            if fault := next(filter(None, errors), None):
                faults.append(fault)
            else:
                known = known.narrowed([claim])
                del waiting[claim]
                break
        else:
            raise faults[0]
    return known


def _is_plainly_met(claims: Sequence[Claim]) -> bool:
    """Whether each claim just puts a parameter above a number, or above parameters that come no higher."""
    waiting = list(claims)
    while waiting:
        if not all(claim.op in ("<", "<=") and claim.right.op == "param" for claim in waiting):
            return False
        lower = frozenset().union(*(claim.left.free for claim in waiting))
        left_over = [claim for claim in waiting if claim.right in lower]
        if len(left_over) == len(waiting):
            return False
        waiting = left_over
    return True


def _contradiction(places: dict[Claim, Places], known: Known, claims: Sequence[Claim]) -> InputError:
    count = next(n for n in range(1, len(claims) + 1) if known.domain.find(*claims[:n]) is None)
    last = claims[count - 1]
    noun = "integer" if last.free and all(name.integer for name in last.free) else "value of the parameters"
    earlier = dict.fromkeys(places[c].line for c in claims[: count - 1] if not c.free.isdisjoint(last.free))
    related = [(span, "assumed here") for span in earlier if span.line != places[last].line.line]
    message = f"no {noun} meets these assumptions, so everything would follow"
    return InputError(places[last].line, message, "", *related)


class Wellformedness:
    """What rests on givens or on choices waits until the kernel has composed the block."""

    def __init__(self, lines: Lines, composition: Composition | None) -> None:
        self._lines, self._draft, self._composition = lines, lines.draft, composition
        self._waiting: list[list[_Demand]] = []  # for each line

    def check_lines(self, known: Known) -> None:
        """Conditions come first, so that the other lines are judged on the range that they leave."""
        draft, composition = self._draft, self._composition
        brought = (*composition.hypotheses, *composition.conditions) if composition else ()
        known = known.narrowed(line.claim for line in brought if line.step is not None and _narrows(line))
        for line, places in sorted(self._lines.bounds, key=lambda b: (not _narrows(b[0]), _divides(b[0]))):
            with draft.attempt():
                self._check_line(line, places, known)
                known = known.narrowed([line.claim] if _narrows(line) else [])
        scales = {chosen.value for chosen in draft.choices.values() if chosen.scale.op != "large"}
        for term, _, places in self._lines.values:
            demands = _defined(known, places, [term])
            if term in scales:  # a large scale is clamped at 1, and its range is a goal
                demands.append(_Demand(Need(term, term, POSITIVE), "so it cannot be a scale", known, places))
            elif draft.minimize and term is draft.minimize[0]:
                demands.append(_Demand(Need(term, term, NONNEGATIVE), "so it has no rate", known, places))
            with draft.attempt():
                check_polys(known, places, term)
                self._meet(demands)
        has_scale = any(symbol.role in SCALES for symbol in draft.scope.names.values())
        has_scale |= not composition or bool(composition.choices)
        for goal in draft.shows:
            if all(error.span.line != goal.origin.span.line for error in draft.errors):
                with draft.attempt():
                    require_content(goal, has_scale, known.sign)

    def _check_line(self, line: Line, places: Places, known: Known) -> None:
        demands = _defined(known, places, sides(*line.within), line)
        known = on_its_range(line, known)
        if line.when:
            whole, known = known, _admit(known, [(claim, places) for claim in line.when])
            if whole.domain.find(*line.when) is None:
                raise InputError(
                    places.line, "no value of the parameters meets this `when` and the assumptions"
                )
        for proviso in line.provided:
            demands += _defined(known, places, sides(proviso), line)
            known = known.narrowed([proviso])
        claim = line.claim
        demands += _defined(known, places, sides(claim), line)
        if line.role == "show" and claim.op == "<~":
            need = Need(claim.right, claim.right, NONNEGATIVE)
            demands.append(_Demand(need, "and the larger side of a goal has to be >= 0", known, places, line))
        check_polys(known, places, *sides(*line.claims))
        _check_ranges(known, places, sides(*line.claims))
        self._meet(demands)
        if line.role == "given":
            _check_room(line, known, places)
        check_directions(line, known, places)

    def _meet(self, demands: Sequence[_Demand]) -> None:
        for position, demand in enumerate(demands):
            if self._has_to_wait(demand):
                return self._waiting.append(list(demands[position:]))
            if error := demand.error():
                raise error
        return None

    def _has_to_wait(self, demand: _Demand) -> bool:
        part = demand.need.part
        return (part.has_unknown or bool(self._choices(demand, part.free))) and not (
            demand.known.narrowed(demand.need.where).holds(demand.need.claim)
        )

    def _choices(self, demand: _Demand, names: frozenset[Term]) -> tuple[Choice, ...]:
        """A given holds before any choice is made."""
        if not self._composition or (demand.line and demand.line.role == "given"):
            return ()
        behind = self._composition.behind(names)
        return tuple(Choice(c.scale, c.value) for c in behind if c.scale in self._composition.written_choices)

    def check_against_givens(self, statement: Statement) -> None:
        for demands in self._waiting:
            with self._draft.attempt():
                for demand in demands:
                    if error := demand._replace(known=self._informed(demand, statement)).error():
                        raise error

    def _informed(self, demand: _Demand, statement: Statement) -> Known:
        """A given that is undefined at the point cannot rule it out."""
        part, whole = demand.need.part, demand.need.whole
        givens, general = (
            [
                replace(given, after=0)
                for given in lines
                if part.has_unknown and given.claim.has_unknown
                if whole is part or whole not in subterms(*sides(*given.claims))
            ]
            for lines in (statement.hypotheses, statement.general)
        )
        choices = self._choices(demand, part.free.union(*[given.free for given in givens]))
        simple = [g for g in givens if len(g.claims) == 1 and not has(g.free, "slack", "degree")]
        known = demand.known.narrowed(given.claim for given in simple)
        others = tuple(given for given in givens if given not in simple)
        return replace(known, givens=others, general=tuple(general), choices=choices)


def _narrows(line: Line) -> bool:
    is_unconditional = not (line.when or line.provided or line.indices) and line.role not in (
        "proved",
        "show",
    )
    return is_unconditional and not has(line.claim.free, *UNKNOWNS, "slack", "degree")


def _divides(line: Line) -> bool:
    """Whether it is a condition that may be defined only under another."""
    return _narrows(line) and bool(needs(*sides(line.claim)))


def _check_ranges(known: Known, places: Places, terms: Sequence[Term]) -> None:
    for part in subterms(*terms):
        if part.args and OPERATORS[part.op].binds:
            _, low, high, _ = part.args
            if not known.is_evident(Claim(low, "<=", high)) and known.holds(Claim(high, "<", low)):
                message = f"this sum has no terms: `{text(high)}` is below `{text(low)}`"
                raise places.error((part,), message, "write the lower end first")


def _check_room(given: Line, known: Known, places: Places) -> None:
    """Where this is undecided, so is the search for a model of the givens."""
    left, right = given.claim.left, given.claim.right
    if right.has_unknown or has(frozenset().union(*[c.free for c in given.provided]), *UNKNOWNS):
        return
    if known.sign(left) & NEGATIVE:
        return
    consequence = f"so this given cannot hold: `{text(left)}` is never negative"
    with suppress(Undecided):
        if error := _Demand(Need(right, right, NONNEGATIVE), consequence, known, places).error(False):
            raise error
