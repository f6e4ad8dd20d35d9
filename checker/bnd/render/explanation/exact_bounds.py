"""Proposes chains for an exact claim: each unknown gives way to a bound that some hypothesis is solved for.

A sign that is not evident is guessed, so each link has to be confirmed.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from bnd.analysis.length import factors, is_negative
from bnd.analysis.tidying import compacted, summands
from bnd.kernel.binders import has_range
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import sign_by_parts, trend
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    ONE,
    SCALES,
    TWO,
    ZERO,
    Term,
    add,
    mul,
    rebuilt,
    replaced,
    substitute,
    subterms,
    variable,
)
from bnd.render.explanation.prose import Part, say
from bnd.render.explanation.sizes import is_nonnegative, writer
from bnd.render.explanation.substitution import CitedFact

_PROBE = variable("#probe", "positive")
_LARGEST = 150  # the size of a row


class Row(NamedTuple):
    """At least the row before it."""

    term: Term
    facts: tuple[CitedFact, ...] = ()
    aids: tuple[Part, ...] = ()


def atoms(term: Term) -> list[Term]:
    """The parts that only a hypothesis can bound."""
    if term.op == "quantity" or has_range(term) or (term.op == "abs" and term.has_unknown):
        return [term]
    return list(dict.fromkeys(atom for arg in term.args for atom in atoms(arg)))


def _opened(term: Term, atom: Term) -> list[Term]:
    """Its summands, with the brackets around the atom multiplied out."""
    if term.op == "add":
        return [own for part in term.args for own in _opened(part, atom)]
    for place, factor in enumerate(parts := factors(term)):
        if factor.op == "add" and atom in atoms(factor):
            return [
                o for p in factor.args for o in _opened(mul(*parts[:place], p, *parts[place + 1 :]), atom)
            ]
    return [term]


class ExactBounds:
    def __init__(self, context: Context, facts: Sequence[CitedFact], claim: Claim) -> None:
        self._context, self._facts, self._claim = context, facts, claim
        self._kept = set(subterms(claim.right))

    def chains(self) -> Iterator[list[Row]]:
        """From the left side to a term with no unknowns but those of the claim."""
        for rows in self._put_in(self._claim.left, ()):
            last = rows[-1].term if rows else self._claim.left
            simpler = _elementary(last)
            for start in [rows, [*rows, simpler]][: 1 + bool(simpler.aids)]:
                whole = [*start, *self._chosen(start[-1].term if start else last)]
                if any(row.term.size > _LARGEST for row in whole):
                    continue
                yield whole
                if whole and (conditioned := self._conditioned(whole[-1].term)).facts:
                    yield [*whole, conditioned]

    def _conditioned(self, term: Term) -> Row:
        """With the scales that the right side lacks at the ends that their conditions give them."""
        facts: list[CitedFact] = []
        for fact in self._facts:
            sides = fact.claim.left, fact.claim.right
            for (scale, end), way in ((sides, NONNEGATIVE), (sides[::-1], NONPOSITIVE)):
                is_free = scale.op in SCALES and scale in term.free and scale not in self._kept
                if is_free and not end.varies and trend(term, scale, self._sign) == way:
                    term, facts = compacted(substitute(term, {scale: end})), [*facts, fact]
        return Row(term, tuple(facts))

    def _put_in(self, term: Term, spent: tuple[CitedFact, ...]) -> Iterator[list[Row]]:
        waiting = [atom for atom in atoms(term) if atom not in self._kept]
        options = {atom: own for atom in waiting if (own := self._options(term, atom, spent))}
        if not options and all(
            spent and atom.op == "quantity" and atom in atoms(self._claim.left) for atom in waiting
        ):
            yield []
        for row in self._moves(term, options) if options and term.size <= _LARGEST else ():
            for rest in self._put_in(row.term, (*spent, *row.facts)):
                is_passed = rest and not rest[0].facts  # what is dropped next need not be written
                yield [row._replace(term=rest[0].term), *rest[1:]] if is_passed else [row, *rest]

    def _moves(self, term: Term, options: dict[Term, list[Row]]) -> Iterator[Row]:
        """All that have one bound give way together. One with several may get another in each summand."""
        single = {atom: own[0] for atom, own in options.items() if len(own) == 1}
        if single:
            whole = replaced(term, {atom: row.term for atom, row in single.items()})
            yield Row(self._gathered(whole), tuple(fact for row in single.values() for fact in row.facts))
            return
        atom, rows = next(iter(options.items()))
        brackets = [own for part in factors(term) if part.op == "add" for own in atoms(part)]
        pieces = _opened(term, brackets[0] if brackets else atom)
        for picked in product(*[rows if atom in atoms(piece) else [Row(atom)] for piece in pieces]):
            whole = add(*[replaced(p, {atom: row.term}) for p, row in zip(pieces, picked, strict=True)])
            yield Row(self._gathered(whole), tuple(fact for row in picked for fact in row.facts))

    def _sign(self, term: Term) -> int:
        """A sum whose sign is open is taken to be positive."""
        with suppress(Rejected):
            if _PROBE not in term.free and (sign := self._context.signs.sign(term)) in (POSITIVE, NEGATIVE):
                return sign
        sign = sign_by_parts(term, self._sign)
        return sign if sign in (NEGATIVE, NIL) else NEGATIVE if sign == NONPOSITIVE else POSITIVE

    def _options(self, term: Term, atom: Term, spent: tuple[CitedFact, ...]) -> list[Row]:
        """The bounds on the atom from the side on which the term needs one."""
        way = trend(replaced(term, {atom: _PROBE}), _PROBE, self._sign)
        found = [
            Row(solved[0], (fact,))
            for fact in self._facts
            if fact not in spent and (solved := self._solved(fact.claim, atom)) and solved[1] == way
        ]
        if way == NONPOSITIVE and not found and is_nonnegative(self._context, atom):
            is_divisor = any(
                p.op == "pow" and atom in atoms(p) and is_negative(p.args[1]) for p in subterms(term)
            )
            return [] if is_divisor else [Row(ZERO)]
        # A hypothesis that is about the atom comes before one that only mentions it.
        side = [row.facts[0].claim.left if way == NONNEGATIVE else row.facts[0].claim.right for row in found]
        own = [row for row, one in zip(found, side, strict=True) if atoms(one) == [atom]]
        return own or found

    def _solved(self, claim: Claim, atom: Term) -> tuple[Term, int] | None:
        """From a*atom^p <= b*atom^q: the bound, and the trend of a term that it can be put into."""
        powers: dict[Term, list[Term]] = {}
        for part in (*_opened(claim.left, atom), *[-own for own in _opened(claim.right, atom)]):
            own = [f for f in factors(part) if atom in atoms(f)]
            if any(f is not atom and not (f.op == "pow" and f.args[0] is atom) for f in own):
                return None
            exponent = add(*[ONE if f is atom else f.args[1] for f in own])
            powers.setdefault(exponent, []).append(mul(*[f for f in factors(part) if f not in own]))
        powers = {ZERO: [], **powers} if len(powers) == 1 else powers
        if len(powers) != 2 or any(exponent.op != "number" for exponent in powers):
            return None
        low, high = sorted(powers, key=lambda exponent: exponent.value)
        lead, rest = compacted(add(*powers[high])), powers[low]
        is_upper = self._sign(lead) == POSITIVE
        ratio = add(*[-part for part in rest]) / lead if is_upper else add(*rest) / -lead
        return self._in_chosen_scales(compacted(ratio)) ** (ONE / (high - low)), (
            NONNEGATIVE if is_upper else NONPOSITIVE
        )

    def _monomial(self, term: Term) -> Term:
        """Or the term itself, if that is shorter or may be negative."""
        size = -term if is_negative(term) else term
        with suppress(Rejected):
            if all(self._sign(part) == POSITIVE and part.op != "add" for part in factors(size)):
                written = writer(self._context).monomial(self._context.forms.log(size))
                return min(term, -written if is_negative(term) else written, key=lambda own: own.size)
        return term

    def _in_chosen_scales(self, bound: Term) -> Term:
        """A bound that is a multiple of the value of a scale in the claim is written so."""
        values = self._context.values
        options = [
            self._monomial(bound * scale / values[scale])
            for scale in values
            if scale in self._kept and scale.op == "positive"
        ]
        return min(bound, *options, key=lambda own: own.size) if options else bound

    def _gathered(self, term: Term) -> Term:
        """Brackets are multiplied out where an unknown stands in several summands."""
        if term.op in ("mul", "pow", "add"):
            term = compacted(rebuilt(term.op, tuple(map(self._gathered, term.args))))
        for atom in atoms(term) if term.op == "add" else ():
            if sum(atom in atoms(part) for part in summands(term)) > 1:
                opened = compacted(add(*map(compacted, _opened(term, atom))))
                term = opened if len(summands(opened)) < len(_opened(term, atom)) else term
        return term

    def _chosen(self, term: Term) -> list[Row]:
        """With the values in place of the chosen scales that the right side lacks."""
        values = {
            scale: value
            for scale, value in self._context.values.items()
            if scale not in self._kept and value.op not in ("min", "max")
        }
        aids: list[Part] = []
        while scales := [scale for scale in values if scale in term.free]:
            term = substitute(term, values)
            aids += [say("the choice of {}", scale) for scale in scales]
        return [Row(compacted(add(*map(self._monomial, summands(term)))), (), tuple(aids))] if aids else []


def _elementary(term: Term) -> Row:
    """With linear bounds in place of exp(x) - 1, 1 - exp(-x) and ln(1 + x)."""
    x, bounds, aids = variable("x", "positive"), {}, list[Part]()
    for part in subterms(term):
        ends = [own for own in summands(part) if own.op != "number"]
        inner = (-ends[0] if is_negative(ends[0]) else ends[0]) if len(ends) == 1 else ONE
        if part.op == "ln" and ONE in summands(part.args[0]) and part.varies:
            bounds[part], bound = part.args[0] - ONE, Claim(rebuilt("ln", (x + ONE,)), "<=", x)
            aids.append(bound)
        elif inner.op == "exp" and part is inner - ONE:
            bounds[part], bound = TWO * inner.args[0], Claim(rebuilt("exp", (x,)) - ONE, "<=", TWO * x)
            aids.append(say("{} on [0, 1]", bound))
        elif inner.op == "exp" and part is ONE - inner:
            bounds[part] = -inner.args[0]
            aids.append(Claim(ONE - rebuilt("exp", (-x,)), "<=", x))
    return Row(compacted(replaced(term, bounds)), (), tuple(aids))
