"""Which axioms bound a term from above, and which from below."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT
from bnd.kernel.forms import Forms, combined
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, range_claim
from bnd.kernel.terms import (
    ONE,
    SCALES,
    TWO,
    ZERO,
    Term,
    add,
    exp,
    floored_log,
    is_integer,
    ln,
    mul,
    substitute,
    subterms,
)
from bnd.kernel.theories.sums import TROUGHS, index_of
from bnd.search import hints

_GEOMETRIC = ("geometric from the start", "geometric from the end")


class Definitions:
    def __init__(self, context: Context, rate: Term, exact: bool, positions: dict[Claim, int]) -> None:
        self._positions = positions
        self._context, self._rate, self._exact = context, rate, exact

    def bounds(self, term: Term, upper: bool, ranges: bool, fine: bool) -> Iterator[Axiom]:
        """`ranges` adds the range of a chosen scale. `fine` describes a log by its value, not by powers."""
        if term.op in SCALES:
            yield from self._scale(term, upper, ranges)
        elif term.op == "add":
            yield from self._addition(term, upper)
        elif term.op == "log" and not fine:
            yield (
                Axiom("log_below_power", (term, self._rate)) if upper else Axiom("extreme_bounds", (term, 0))
            )
        elif term.op == "ln" and upper and self._context.goal and self._context.goal.claim.op == "<~":
            # So that a power can absorb it.
            yield Axiom("extreme_bounds", (floored_log(term.args[0]), 1))
            yield Axiom("log_below_power", (floored_log(term.args[0]), self._rate))
        elif term.op == "index" and term.args:
            yield Axiom("index_range", (term, _side(upper)))
            if not upper and self.is_past_a_zero(term):
                yield Axiom("in_range", (term,))
                yield Axiom("trough_place", (term.args[0], term.name))
            if term.name == "least between":
                yield Axiom("stretch_place", (*term.args, _side(upper)))
        elif term.op == "sum" and fine:
            yield from self._sum_above(term) if upper else self._sum_below(term)
        elif term.args:
            yield from hints.bounds(term, upper, fine)
            if self._exact and is_integer(term) and is_integer(term.args[0]) and len(term.args) == 1:
                yield Axiom("gap", (term, term.args[0]) if upper else (term.args[0], term))

    def is_past_a_zero(self, index: Term) -> bool:
        """Whether it is a late index of a sum whose first term may be zero."""
        return bool(index.args) and index.name in TROUGHS and self._may_vanish(index.args[0])

    def _may_vanish(self, whole: Term) -> bool:
        return self._context.signs.sign(body_at(whole, index_of(whole))) != POSITIVE

    def _scale(self, scale: Term, upper: bool, ranges: bool) -> Iterator[Axiom]:
        context = self._context
        if scale in context.values:
            proved_range = None if self._exact else range_goal(context, scale, self._positions)
            if proved_range is None:
                yield Axiom("chosen", (scale, _side(upper)))
            else:
                yield Axiom("unclamped", (scale, proved_range, _side(upper)))
        if scale.op == ("small" if upper else "large") and (ranges or scale not in context.values):
            yield Axiom("in_range", (scale,))

    def _addition(self, term: Term, upper: bool) -> Iterator[Axiom]:
        counted = [i for i, part in enumerate(term.args) if self._context.signs.sign(part) & POSITIVE]
        if upper:
            yield Axiom("largest_summand", (term, *counted))
        else:
            yield from (Axiom("summand_below", (term, i)) for i in counted)

    def _sum_above(self, whole: Term) -> Iterator[Axiom]:
        geometric, polynomial, mirrored = _growth(whole)
        wanted = ["even", *_GEOMETRIC * geometric]
        for end, is_wanted in (("start", polynomial), ("end", mirrored)):
            wanted += [f"{shape} from the {end}" for shape in ("steep", "shallow", "harmonic")] * is_wanted
        centre = self._centre(whole, geometric)
        if centre is ZERO and not geometric and whole.args[1].varies:
            centre = ln(whole.args[1])  # in a tail, powers of the index change only after that many terms
        wanted += [f"{'geometric' if geometric else 'power'} about the centre"] * (centre is not ZERO)
        yield from (Axiom("sum_peak", (whole, self._rate, centre, share)) for share in wanted)
        yield from self._moving_rate(whole)
        if self._exact and self._context.goal and self._context.goal.claim.op != "<~":
            yield Axiom("sum_share", (whole, TWO, "even"))
            if not self._may_vanish(whole):
                yield from self._power_shares(whole) if polynomial else self._geometric_shares(whole)

    def _moving_rate(self, whole: Term) -> Iterator[Axiom]:
        """Where the summand is exp(-h*k) with a scale h, half of that rate is spent on the sum."""
        forms, index = self._context.forms, index_of(whole)
        for atom, amount in forms.log(body_at(whole, index)).items():
            if atom.op == "mul" and index in atom.args:
                slope = mul(forms.field.term(amount / 2), *[part for part in atom.args if part is not index])
                for rate, share in zip((-slope, slope), _GEOMETRIC, strict=True):
                    yield Axiom("sum_peak", (whole, rate, ZERO, share))

    def _power_shares(self, whole: Term) -> Iterator[Axiom]:
        forms, index = self._context.forms, index_of(whole)
        if exponent := forms.log(body_at(whole, index)).get(ln(index - whole.args[1] + ONE)):
            decay = forms.field.term(-exponent)
            for ratio, shape in ((ONE / decay, "shallow"), (decay, "steep"), (TWO, "harmonic")):
                yield Axiom("sum_share", (whole, ratio, f"{shape} from the start"))

    def _centre(self, whole: Term, geometric: bool) -> Term:
        return next(crossings(self._context.forms, whole, geometric), ZERO)

    def _geometric_shares(self, whole: Term) -> Iterator[Axiom]:
        """Where one summand over the one before is a constant, the share that matches it loses nothing."""
        forms, low = self._context.forms, whole.args[1]
        quotient = forms.value(body_at(whole, low + ONE) / body_at(whole, low))
        if list(quotient) == [ONE]:
            ratio = forms.field.term(quotient[ONE])
            for step, share in zip((ONE / ratio, ratio), _GEOMETRIC, strict=True):
                yield Axiom("sum_share", (whole, step, share))

    def _sum_below(self, whole: Term) -> Iterator[Axiom]:
        geometric, polynomial, _ = _growth(whole)
        if (centre := self._centre(whole, geometric)) is not ZERO:
            place = centre if geometric else exp(centre)
            yield Axiom("sum_term", (whole, place))
            yield from (Axiom("term_place", (whole, place, side)) for side in (UPPER, LOWER))
        troughs = TROUGHS if polynomial else ("first", "last", "least")
        for which in ("last", "least of the later half") if self._may_vanish(whole) else troughs:
            yield from (Axiom(rule, (whole, which)) for rule in ("sum_trough", "trough_place"))


def range_goal(context: Context, scale: Term, positions: dict[Claim, int]) -> int | None:
    """The goal that has shown the choice to be in range, where that spares its clamping."""
    if scale.op == "positive" or (scale.op == "small" and scale.integer):
        return None
    position = positions.get(range_claim(scale, context.values[scale]))
    return position if position in context.proved else None


def is_geometric(whole: Term) -> bool:
    return _growth(whole)[0]


def crossings(forms: Forms, whole: Term, geometric: bool) -> Iterator[Term]:
    """The indices, or for powers their logs, at which one part of the summand overtakes the next."""
    index = index_of(whole)
    place = index if geometric else ln(index)
    for part in subterms(body_at(whole, index)):
        if part.op in ("add", "min", "max", "exp") and part.args and index in subterms(part):
            # An exponential takes over where its argument is near 1.
            for first, second in combinations(part.args if part.op != "exp" else (*part.args, ONE), 2):
                gap = combined([(forms.log(first), UNIT), (forms.log(second), -UNIT)])
                others = [atom for atom in gap if atom.varies and atom is not place]
                if place in gap and others and index not in subterms(*others):
                    yield add(*[forms.field.term(-gap[atom] / gap[place]) * atom for atom in others])


def _side(upper: bool) -> str:
    return UPPER if upper else LOWER


def _growth(whole: Term) -> tuple[bool, bool, bool]:
    """Whether the summand has the index in an exponent, outside one, and subtracted outside one."""
    index, _, _, body = whole.args
    geometric = polynomial = mirrored = False
    stack = [body]
    while stack:
        part = stack.pop()
        if index not in part.free:
            continue
        polynomial |= part is index
        mirrored |= part.op == "add" and -index in part.args
        if part.op == "sum":
            # An inner sum grows with its upper end as its summand does with its index.
            stack += [part.args[2], substitute(part.args[3], {part.args[0]: part.args[2]})]
            continue
        if part.op in ("exp", "pow"):
            geometric |= index in part.args[-1].free
        stack += part.args[:-1] if part.op in ("exp", "pow") else part.args
    return geometric, polynomial, mirrored
