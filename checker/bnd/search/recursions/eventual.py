"""A rate for a linear recursion whose coefficients are formulas in the index: Chung's, or divide and conquer.

Beyond some threshold the rate is a barrier, by the expansions of both sides. Up to there a crude induction
bounds the subject by a constant.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from flint import arb, ctx

from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.monotonicity import trend
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    ln,
    minimum,
    mul,
    number,
    quantity,
    replaced,
    subterms,
)
from bnd.search.analytic.ranges import BITS, value
from bnd.search.recursions.early import Beginning, Separated, separated
from bnd.search.recursions.rows import IndexSpan
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import Argument, gap, product
from bnd.search.sequences.elimination import moved
from bnd.search.sequences.linearity import linear_in, summands
from bnd.search.sequences.thresholds import eventually

_FAR = (10**20, 10**40)  # indices at which a formula shows which way it moves in the end
_DELAYS = (ZERO, number(30), number(1000))  # after the first index; from one of these on, most needs are met
_GROWTH = 1.5  # from the one to the other a log doubles, and a bounded ratio hardly moves
_MOST_SHIFT = 3  # of a rate such as n*ln(n), so that it is positive from the start
_OTHER = {UPPER: LOWER, LOWER: UPPER}


class BarrierPiece(NamedTuple):
    """A part of a barrier: the amplitude, times the rate and its correction, takes up these sources."""

    amplitude: Term
    sources: tuple[Separated, ...]
    rate: Term
    correction: Term  # between 1 and 2

    @property
    def factors(self) -> tuple[Term, ...]:
        return (*(self.rate.args if self.rate.op == "mul" else [self.rate]), self.correction)

    @property
    def shape(self) -> Term:
        return mul(*self.factors)


def is_in_the_index(term: Term, index: Term) -> bool:
    return all(name is index or name.op == "param" for name in term.free)


def applies_to(step: RecursionStep) -> bool:
    index = step.span.index
    shapes = [separated(part, index).shape for part in summands(step.source)]
    terms = [*shapes, *[term for pair in step.earlier for term in pair], step.span.first]
    return all(is_in_the_index(term, index) for term in terms) and not any(
        p.op == "sum" for p in subterms(*terms)
    )


def _roundings(term: Term, index: Term, side: str) -> Iterator[tuple[Term, Term, str]]:
    """Each rounded part, the bound on it that bounds the term on this side, and that bound's side."""
    stand_in = quantity("rounded", POSITIVE)
    for part in [p for p in subterms(term) if p.op in ("ceil", "floor") and index in p.free]:
        way = _OTHER[side] if trend(replaced(term, {part: stand_in}), stand_in) == NEGATIVE | NIL else side
        yield (
            part,
            part.args[0] + {("ceil", UPPER): ONE, ("floor", LOWER): -ONE}.get((part.op, way), ZERO),
            way,
        )


def smooth(term: Term, index: Term, side: str) -> Term:
    return replaced(term, {part: bound for part, bound, _ in _roundings(term, index, side)})


class EventualBarrier:
    """Proves that the subject is within a constant of a sum of pieces, on the step's side."""

    def __init__(self, argument: Argument, step: RecursionStep) -> None:
        self._step, self._index, self._is_upper = step, step.span.index, step.side == UPPER
        self._beginning = Beginning(argument, step)
        self._span, self._whole = self._beginning.span, self._beginning.span.probe(argument)
        with ctx.workprec(BITS):
            points = self._beginning.probe.range_of(step.claim.right + argument.goal.claim.right).points
        self._points = [{name: own for name, own in point.items() if name.op == "param"} for point in points]

    def barriers(self, rates: Sequence[Term]) -> Iterator[list[BarrierPiece]]:
        """With several rates, each amplitude gets the lowest that it allows."""
        sources = self._beginning.sources
        amplitudes = list(dict.fromkeys([*[source.amplitude for source in sources], *self._beginning.starts]))
        if self._is_upper and rates[1:] and amplitudes[1:]:
            ordered = sorted(rates, key=lambda rate: sum(self._is_falling(other / rate) for other in rates))
            options = [
                next(
                    (
                        p
                        for r in ordered
                        for p in self._pieces(own, [s for s in sources if s.amplitude is own], r)
                    ),
                    None,
                )
                for own in amplitudes
            ]
            yield from [[piece for piece in options if piece]] * all(options)
            return
        amplitude = add(*amplitudes) if self._is_upper else minimum(*amplitudes)
        for rate in rates:
            yield from ([piece] for piece in self._pieces(amplitude, sources, rate))

    def _pieces(self, amplitude: Term, sources: Sequence[Separated], rate: Term) -> Iterator[BarrierPiece]:
        """The correction vanishes so slowly that it outweighs the errors of rounding and of lower order."""
        shifted = (self._span.at(rate, self._index + number(by)) for by in range(_MOST_SHIFT + 1))
        for positive in islice((own for own in shifted if self._whole.seems(Claim(ZERO, "<", own))), 1):
            slight = ONE / ln(collected(self._index - self._span.first + number(3)))  # less than 1
            for correction in (ONE, TWO - slight if self._is_upper else ONE + slight):
                if self._is_promising(piece := BarrierPiece(amplitude, tuple(sources), positive, correction)):
                    yield piece

    def _far_values(self, term: Term) -> Iterator[list[arb]]:
        with ctx.workprec(4 * BITS):
            found = [[value(term, point | {self._index: arb(far)}) for far in _FAR] for point in self._points]
        return iter(found)

    def _is_promising(self, piece: BarrierPiece) -> bool:
        """Whether most values of the parameters, far out, suggest that it is a barrier."""
        claim = self._wanted(piece)
        rooms = [far for _, far in self._far_values(claim.right if claim.op == "<~" else gap(claim))]
        if claim.op == "<=":
            votes = [not room < 0 for room in rooms]
        else:
            ratios = zip(self._far_values(claim.left / claim.right), rooms, strict=True)
            votes = [not (room <= 0 or (far > 0 and far > near * _GROWTH)) for (near, far), room in ratios]
        return 3 * sum(votes) >= 2 * len(votes)

    def _is_falling(self, term: Term) -> bool:
        votes = [far < near for near, far in self._far_values(term)]
        return 2 * sum(votes) > len(votes)

    def _way(self, factor: Term) -> str:
        """The side on which a bound on the index gives one on the factor, on the step's side."""
        return _OTHER[self._step.side] if self._is_falling(factor) else self._step.side

    def _push(self, source: Separated) -> Term:
        return smooth(self._beginning.probe.size(source.shape), self._index, self._step.side)

    def _wanted(self, piece: BarrierPiece) -> Claim:
        """The slack is by how much the shape exceeds what its earlier values allow, without the sources."""
        earlier = [
            mul(weight, *[self._span.at(f, smooth(place, self._index, self._way(f))) for f in piece.factors])
            for place, weight in self._step.earlier
        ]
        slack, push = piece.shape - add(*earlier), add(*map(self._push, piece.sources))
        op = "<=" if push is ZERO else "<~"
        return Claim(push, op, slack) if self._is_upper else Claim(slack, op, push)

    def _threshold(self, argument: Argument) -> tuple[Term, list[int]]:
        """Beyond it no coefficient is negative, and the earlier indices are in range, by these lines."""
        step, index, first = self._step, self._index, self._step.span.first
        needs = [Claim(ZERO, "<=", weight) for _, weight in step.earlier]
        for place, _ in step.earlier:
            needs.append(Claim(self._span.first, "<=", smooth(place, index, LOWER)))
            needs.append(Claim(smooth(place, index, UPPER), "<=", index - ONE))
        probes = {delay: IndexSpan(index, first + delay, None).probe(argument) for delay in _DELAYS}
        names, lines, longest = list[Term](), list[int](), ZERO
        for need in needs:
            delay = next((delay for delay, probe in probes.items() if probe.seems(need)), None)
            if delay is None:
                line, (name,) = eventually(argument, need, index)
                names, lines = [*names, name], [*lines, line]
            else:
                longest = max(longest, delay, key=lambda term: term.value)
        return add(*names, argument.size(first), longest), lines

    def _flat(self, argument: Argument, piece: BarrierPiece, end: Term) -> tuple[int, Term]:
        """The line that compares the shape with 1 up to the end, and its constant."""

        def prove(inner: Argument) -> Proof:
            if piece.correction is not ONE:
                inner.follows(bounded(ONE if self._is_upper else TWO, self._step.side, piece.correction))
                inner.show(Claim(ZERO, "<", piece.correction))
            return inner.finished(inner.conditions)

        claim = replace(bounded(ONE, self._step.side, piece.shape), op="<~")
        position = argument.claim(replace(self._span, last=end).goal(claim), prove)
        argument.lines.remove(position)
        return position, argument.name_constant(position, is_general=True)[0]

    def _state_balance(self, argument: Argument, piece: BarrierPiece) -> None:
        """That a*(1/2)^p is 1 for p = log2(a), say, is an identity that the expansions cannot see."""
        powers = [f.args[1] for f in piece.factors if f.op == "pow" and f.args[1].plain and f.args[1].free]
        lines = [linear_in(smooth(place, self._index, UPPER), self._index) for place, _ in self._step.earlier]
        for power in powers if all(lines) and not self._step.lags else ():
            weights = [weight for _, weight in self._step.earlier]
            total = add(
                *[weight * line[0] ** power for weight, line in zip(weights, lines, strict=True) if line]
            )
            if total.plain and not argument.algebra().normal(total - ONE).amount:
                argument.show(Claim(total, "<=", ONE))
                argument.show(Claim(ONE, "<=", total))

    def proved(self, argument: Argument, pieces: Sequence[BarrierPiece]) -> int:
        """Returns the position of the line that bounds the subject."""
        step, index = self._step, self._index
        for piece in pieces:
            self._state_balance(argument, piece)
        far = [eventually(argument, self._wanted(piece), index) for piece in pieces]
        end, needed = self._threshold(argument)
        end = add(*[names[-1] for _, names in far], end)
        line = step.proved(argument)
        amplitude = add(*[piece.amplitude for piece in pieces])
        early, bound = self._beginning.bounded_up_to(argument, end, line, amplitude)
        flat = [self._flat(argument, piece, end) for piece in pieces]
        total = add(*[own for _, names in far for own in names[:-1]], *[bound * own for _, own in flat])
        scale = total if self._is_upper else ONE / total

        def early_on(case: Argument) -> Proof:
            room = case.room_in(early, index)
            parts = [room if self._is_upper else product(room, ONE / bound)]
            for piece, (level, height) in zip(pieces, flat, strict=True):
                case.show(Claim(ZERO, "<", piece.shape))
                weight = bound if self._is_upper else ONE / (bound * height)
                spare = total - bound * height if self._is_upper else weight - scale
                case.show(Claim(ZERO, "<=", spare))
                parts.append(product(piece.amplitude, weight, case.room_in(level, index)))
                parts.append(product(piece.amplitude, spare - ZERO, piece.shape - ZERO))
            return case.closed_as(*parts)

        def prove(inner: Argument, earlier: list[int]) -> Proof:
            inner.split(Axiom("split", (index, end)), 1, early_on)
            for position in needed:
                inner.room_in(position, index)
            parts = [inner.room_in(line, index)]
            for place, weight in step.earlier:
                inner.show(Claim(ZERO, "<=", weight))
                parts.append(product(weight - ZERO, inner.room_in(earlier[0], place)))
                for piece in pieces:
                    gaps = self._smoothing(inner, piece, place)
                    parts += [product(weight - ZERO, piece.amplitude, scale, own) for own in gaps]
            for piece, (position, names) in zip(pieces, far, strict=True):
                parts += self._absorbing(
                    inner, piece, scale, inner.room_in(position, index), mul(*names[:-1])
                )
            return inner.closed_as(*parts)

        barrier = scale * add(*[piece.amplitude * piece.shape for piece in pieces])
        goal = self._span.goal(bounded(step.subject, step.side, barrier))
        return argument.induct([goal], index - self._span.first, prove)[0]

    def _absorbing(
        self, argument: Argument, piece: BarrierPiece, scale: Term, room: Term, constant: Term
    ) -> Iterator[Term]:
        """Parts of evident sign that add up to the gap between the piece's slack and its sources."""
        share = piece.amplitude * scale / (constant if self._is_upper else ONE)
        yield product(share, room)
        for source in piece.sources:
            push = self._push(source)
            spare = share - source.amplitude if self._is_upper else source.amplitude - share * constant
            rounding = bounded(source.shape, self._step.side, push)
            for claim in (Claim(ZERO, "<=", push), rounding, Claim(ZERO, "<=", spare)):
                argument.show(claim)
            yield product(source.amplitude, rounding.right - rounding.left)
            yield product(spare - ZERO, push - ZERO)

    def _smoothing(self, argument: Argument, piece: BarrierPiece, place: Term) -> Iterator[Term]:
        """Likewise for the gap between the shape at the place and its bound without rounding."""
        rough = [self._span.at(factor, place) for factor in piece.factors]
        for position, factor in enumerate(piece.factors):
            for part, bound, way in _roundings(place, self._index, self._way(factor)):
                if self._index in factor.free:
                    others = [*rough[:position], *rough[position + 1 :]]
                    for other in others:
                        argument.show(Claim(ZERO, "<=", other))
                    yield product(
                        *others, moved(argument, rough[position], part, bound, way, self._step.side)
                    )
                    rough[position] = replaced(rough[position], {part: bound})
