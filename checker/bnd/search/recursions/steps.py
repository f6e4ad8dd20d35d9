"""Finds the linear recursions that the lines imply: each bounds a subject by its own earlier values."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from flint import arb, ctx, fmpq, fmpq_mat

from bnd.analysis.members import members
from bnd.kernel.entanglement import unknowns
from bnd.kernel.monotonicity import shape_sign, trend
from bnd.kernel.region import NEGATIVE, NIL, NONZERO, POSITIVE, flipped
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    is_whole,
    maximum,
    minimum,
    mul,
    number,
    replaced,
    subterms,
)
from bnd.search.analytic.ranges import BITS
from bnd.search.analytic.ranges import value as value_at
from bnd.search.recursions.rows import IndexSpan, RecursionRow, lag, line_at, place
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.elimination import settled
from bnd.search.sequences.linearity import (
    constant_part,
    holds_part,
    linear_in,
    summands,
    times,
    unknown_atoms,
)

_MOST_ELIMINATIONS = 8
_MOST_COUPLED = 4
_FAR = 10**9  # an index at which the places of a recursion are in their final order


@dataclass(frozen=True)
class RecursionStep:
    """The subject is bounded, on this side, by the source and multiples of its earlier values."""

    row: RecursionRow  # from which that follows
    subject: Term
    side: str
    earlier: tuple[tuple[Term, Term], ...]  # a formula in the index, and its coefficient
    source: Term

    @property
    def span(self) -> IndexSpan:
        return self.row.span

    @property
    def claim(self) -> Claim:
        parts = [times(weight, self.span.at(self.subject, value)) for value, weight in self.earlier]
        return bounded(self.subject, self.side, add(*parts, self.source))

    @property
    def lags(self) -> list[int] | None:
        """Unless it divides and conquers."""
        found = [collected(self.span.index - value) for value, _ in self.earlier]
        return [int(own.value.p) for own in found] if all(map(is_whole, found)) else None

    @property
    def history(self) -> Term | None:
        """The sum of all members so far, if the subject has that."""
        return next((part for part in subterms(self.subject) if part.op == "sum"), None)

    def proved(self, argument: Argument) -> int:
        """The position of its line, which is not in view."""
        line = argument.claim(
            self.span.goal(self.claim), lambda inner: settled(inner, self.row.stated(inner))
        )
        argument.lines.remove(line)
        return line

    def as_row(self, position: int) -> RecursionRow:
        uses = ((partial(line_at, position), self.span.index),)
        return RecursionRow(self.claim.right - self.claim.left, self.span, uses, self.row.lines)


def steps_of(argument: Argument, rows: Sequence[RecursionRow], side: str) -> Iterator[RecursionStep]:
    """An unknown that some fact sums up is first kept, and then bounded term by term like the others."""
    binders = [p for p in subterms(*sides(*map(argument.fact, argument.facts))) if p.op in ("sum", "series")]
    summed = frozenset().union(*[unknowns(whole.free) for whole in binders])
    found: list[Claim] = []
    for kept in dict.fromkeys((summed, frozenset())):
        finder = _Finder(argument, rows, side, kept)
        for step in chain.from_iterable(map(finder.steps, rows)):
            if step.claim not in found:
                found.append(step.claim)
                yield step


def solved_rows(
    argument: Argument, rows: Sequence[RecursionRow], side: str, is_hopeful: bool = False
) -> Iterator[tuple[RecursionRow, Term]]:
    """Each with the atom that it bounds, and without its auxiliary sequences."""
    return chain.from_iterable(map(_Finder(argument, rows, side, frozenset(), is_hopeful).solved, rows))


class _Finder:
    def __init__(
        self,
        argument: Argument,
        rows: Sequence[RecursionRow],
        side: str,
        kept: frozenset[Term],
        is_hopeful: bool = False,
    ) -> None:
        """If it `is_hopeful`, a coefficient whose sign is open is taken to have that of its constant part."""
        self._is_hopeful = is_hopeful
        self._argument, self._rows, self._side, self._kept = argument, rows, side, kept
        self._way = NEGATIVE if side == UPPER else POSITIVE  # of a bounded atom in a row
        self._probes: dict[IndexSpan, Argument] = {}

    def _probe(self, span: IndexSpan) -> Argument:
        if span not in self._probes:
            self._probes[span] = span.probe(self._argument)
        return self._probes[span]

    def _sign(self, row: RecursionRow, atom: Term) -> int:
        """Of its coefficient."""
        own = linear_in(row.room, atom)
        sign = self._probe(row.span).likely_sign(own[0]) & NONZERO if own else NONZERO
        if own and sign == NONZERO and (self._is_hopeful or own[0].has_unknown):
            return self._argument.likely_sign(constant_part(own[0])) & NONZERO or sign
        return sign

    def solved(self, row: RecursionRow) -> Iterator[tuple[RecursionRow, Term]]:
        for turned in filter(None, (row, row.reversed())):
            yield from (self._solved_for(*_aligned(turned, top)) for top in self._tops(turned))

    def steps(self, row: RecursionRow) -> Iterator[RecursionStep]:
        for solved, top in self.solved(row):
            if step := self._of_one_sequence(solved, top) or self._of_products(solved, top):
                yield step
            else:
                yield from filter(None, map(self._of_a_potential, self._weighted(solved, top)))

    def _tops(self, row: RecursionRow) -> list[Term]:
        """The bounded atoms that none is ahead of."""
        index = row.span.index
        places = {atom: own for atom in row.atoms if (own := place(atom, index))}
        direction = -ONE if any(trend(own, index) == NEGATIVE | NIL for own in places.values()) else ONE
        if (direction is ONE) != (row in self._rows):
            return []
        with ctx.workprec(BITS):
            points = self._probe(row.span).range_of(add(*places.values())).points
            point = {name: own for point in points[:1] for name, own in point.items() if not name.args}
            point[index] = arb(_FAR)
            sizes = {atom: value_at(direction * own, point).mid() for atom, own in places.items()}
        newest = [atom for atom in places if sizes[atom] == max(sizes.values())]
        return sorted((a for a in newest if self._sign(row, a) == self._way), key=lambda atom: atom.size)[:2]

    def _solved_for(self, row: RecursionRow, top: Term) -> tuple[RecursionRow, Term]:
        """With each auxiliary sequence at the bound that another line gives it."""
        for _ in range(_MOST_ELIMINATIONS + len(row.atoms)):
            states = self._states(row, top)
            others = [
                atom for atom in row.atoms if not any(lag(s, atom, row.span) is not None for s in states)
            ]
            if top.op != "sum":
                others = [a for a in others if unknowns(a.free).isdisjoint(unknowns(top.free) | self._kept)]
            fewer = next((own for atom in others for own in self._without(row, atom, top)), None)
            if fewer is None:
                break
            row = fewer
        return self._by_young(row, top), top

    def _by_young(self, row: RecursionRow, top: Term) -> RecursionRow:
        """Where a square is bounded, a term in the member itself goes into the square and the source."""
        before, probe = row.span.at(top, row.span.index - ONE), self._probe(row.span)
        is_a_square = top.op == "pow" and top.args[1] is TWO and self._side == UPPER and before in row.atoms
        pairs = [linear_in(row.room, square) for square in (top, before)] if is_a_square else []
        for square in (top, before) if pairs and all(pairs) else ():
            lead, factor = (pair[0] for pair in pairs if pair)
            root = next(
                (
                    a
                    for a in row.atoms
                    if a is square.args[0] or (a.op == "abs" and a.args[0] is square.args[0])
                ),
                None,
            )
            own = root and linear_in(row.room, root)
            if own and probe.seems(Claim(ZERO, "<=", own[0])):
                share = self._share(row, probe.algebra().normal(factor / -lead - ONE).term) * -lead
                row = replace(row, room=own[1] + share * square + own[0] ** TWO / (number(4) * share))
        return row

    def _share(self, row: RecursionRow, excess: Term) -> Term:
        """By so much the factor may rise: it then grows or decays at the same order as before."""
        probe = self._probe(row.span)
        if probe.seems(Claim(excess, "<", ZERO)):
            return -excess / number(4)
        if probe.seems(Claim(ZERO, "<", excess)):
            return probe.algebra().normal(excess / (number(4) * (ONE + excess))).term
        return (
            ONE / (number(4) * (row.span.last + ONE))
            if row.span.last
            else ONE / (row.span.index + ONE) ** TWO
        )

    def _states(self, row: RecursionRow, top: Term) -> list[Term]:
        """The top, and the other bounded atoms whose previous values are in the row too."""
        before = row.span.index - ONE
        recurring = [a for a in row.atoms if row.span.at(a, before) in row.atoms and a is not top]
        beside = [a for a in recurring if place(a, row.span.index) is place(top, row.span.index)]
        return [top, *[atom for atom in beside if self._sign(row, atom) == self._way]]

    def _without(self, row: RecursionRow, atom: Term, top: Term) -> Iterator[RecursionRow]:
        probe, index = self._probe(row.span), row.span.index
        for part in dict.fromkeys((atom, *[m for m in members(atom) if index in m.free])):
            way = (
                self._sign(row, atom) if part is atom else trend(row.room, part, probe.likely_sign) & NONZERO
            )
            for other, value in self._bounds(part, way) if way != NONZERO else ():
                is_own_step = any(lag(part, own, row.span) for own in other.atoms)
                is_level = place(part, index) is place(top, index) and not other.lines <= row.lines
                room = replaced(row.room, {part: value})
                lead = linear_in(room, top)
                is_lost = lead and not probe.algebra().normal(lead[0]).amount
                if (is_level or not is_own_step) and not is_lost:
                    yield row.joined(other, room, self._argument)

    def _bounds(self, part: Term, way: int) -> Iterator[tuple[RecursionRow, Term]]:
        """The rows that bound it from above, if the way is up, and else from below."""
        for row in sorted((row for row in self._rows if row.lines), key=lambda row: len(row.atoms)):
            for atom in row.atoms:
                inner = atom.args[0] if atom.op in ("abs", "pow") and atom.args[0].function else atom
                by = next((by for own in (atom, inner) if (by := lag(own, part, row.span)) is not None), None)
                if by is None:
                    continue
                moved = row.shifted(number(-by))
                atom = row.span.at(atom, row.span.index - number(by))
                own, sign = linear_in(moved.room, atom), self._sign(moved, atom)
                if (
                    not own
                    or holds_part(own[1], part)
                    or any(lag(a, atom, row.span) for a in moved.atoms if (lag(a, atom, row.span) or 0) > 0)
                ):
                    continue
                value = times(-own[1], ONE / own[0]) if own[0] is not -ONE else own[1]
                if atom is not part and atom.op == "abs" and sign == NEGATIVE:
                    yield moved, value if way == POSITIVE else -value
                elif sign == flipped(way) and (
                    atom is part or (atom.op == "pow" and not part.sign & NEGATIVE)
                ):
                    yield moved, value if atom is part else value ** (ONE / atom.args[1])

    def _split(self, row: RecursionRow, atoms: Sequence[Term]) -> tuple[list[Term], Term] | None:
        """Their coefficients, and the rest without the unknowns that only help."""
        weights, rest = [], row.room
        for atom in atoms:
            own = linear_in(rest, atom)
            if own is None:
                return None
            weights.append(own[0])
            rest = own[1]
        for atom in replace(row, room=rest).atoms:
            own = linear_in(rest, atom)
            if (
                own
                and self._sign(replace(row, room=rest), atom) == NEGATIVE
                and not shape_sign(atom) & NEGATIVE
            ):
                rest = own[1]
        moving = [part for part in subterms(rest, *weights) if row.span.index in part.free]
        is_linear = not any(part.function in unknowns(a.free) or part is a for a in atoms for part in moving)
        return (weights, rest) if is_linear else None

    def _of_one_sequence(self, row: RecursionRow, top: Term) -> RecursionStep | None:
        index = row.span.index
        values = {atom: index - number(by) for atom in row.atoms if (by := lag(top, atom, row.span))}
        if top.function and place(top, index) is index:
            values |= {
                a: own
                for a in row.atoms
                if a.function is top.function
                and a is not top
                and (own := place(a, index))
                and a not in values
            }
        split = self._split(row, [top, *values])
        if not values or not split or self._states(row, top)[1:] or self._partners(row, [top]):
            return None
        (lead, *weights), rest = split
        earlier = [
            (value, _over(weight, -lead)) for value, weight in zip(values.values(), weights, strict=True)
        ]
        return RecursionStep(row, top, self._side, tuple(earlier), _over(rest, -lead))

    def _of_products(self, row: RecursionRow, top: Term) -> RecursionStep | None:
        """A potential in which unknowns are multiplied, as theta[k]^2*gap[k] + r[k] is."""
        span, newest = row.span, place(top, row.span.index)
        parts = [part for part in summands(row.room) if part.has_unknown and span.index in part.free]
        own = [part for part in parts if place(part, span.index) is newest]
        if not any(len(unknown_atoms(part)) > 1 for part in own):
            return None
        sign, normal = -ONE if self._side == UPPER else ONE, self._probe(span).algebra().normal
        subject = add(*[times(sign, part) for part in own])
        before = span.at(subject, span.index - ONE)
        for part in [part for part in parts if part not in own]:
            factor = normal(-sign * part / summands(before)[0]).term
            source = normal(-sign * (row.room - sign * subject) - factor * before).term
            if not factor.has_unknown and unknowns(source.free).isdisjoint(subject.free):
                return RecursionStep(row, subject, self._side, ((span.index - ONE, factor),), source)
        return None

    def _partners(self, row: RecursionRow, known: Sequence[Term]) -> list[tuple[RecursionRow, Term]]:
        """The recursions of the other sequences whose previous values it has."""
        found = []
        for atom in row.atoms:
            if self._sign(row, atom) != self._way and all(lag(own, atom, row.span) is None for own in known):
                pairs = [
                    _aligned(other, top) for other in self._rows if other.lines for top in self._tops(other)
                ]
                pairs = [(r, top) for r, top in pairs if len({place(a, r.span.index) for a in r.atoms}) > 1]
                found += [pair for pair in pairs if lag(pair[1], atom, row.span) == 1][:1]
        return found

    def _weighted(self, row: RecursionRow, top: Term) -> Iterator[RecursionRow]:
        """The row itself or, if it is one of a coupled system, sums of that system's rows."""
        system = {top: row}
        for _ in range(_MOST_COUPLED):
            known = [state for own, r in system.items() for state in self._states(r, own)]
            for other, own in [pair for r in system.values() for pair in self._partners(r, known)]:
                system.setdefault(own, self._solved_for(other, own)[0])
        if len(system) == 1:
            yield row
            return
        before = [row.span.at(own, row.span.index - ONE) for own in system]
        splits = [self._split(r, [own, *before]) for own, r in system.items()]
        table = [[_over(w, -split[0][0]) for w in split[0][1:]] for split in splits if split]
        for weights in _left_vectors(self._probe(row.span), table) if all(splits) else ():
            total = RecursionRow(ZERO, row.span, (), frozenset())
            for weight, r, split in zip(weights, system.values(), splits, strict=True):
                assert split
                lead = split[0][0] if self._side == LOWER else -split[0][0]
                total = total.joined(r, total.room + times(_over(weight, lead), r.room), self._argument)
            yield total

    def _of_a_potential(self, row: RecursionRow) -> RecursionStep | None:
        """A weighted sum of several atoms, which changes by the worst of their factors."""
        span, probe = row.span, self._probe(row.span)
        tops = [
            a
            for a in row.atoms
            if self._sign(row, a) == self._way and span.at(a, span.index - ONE) in row.atoms
        ]
        split = self._split(row, [*tops, *[span.at(top, span.index - ONE) for top in tops]])
        if len(tops) < 2 or not split:
            return None
        sign = -ONE if self._side == UPPER else ONE
        weights = [probe.algebra().normal(sign * own).term for own in split[0][: len(tops)]]
        factors = [
            probe.algebra().normal(-sign * own / span.at(weight, span.index - ONE)).term
            for own, weight in zip(split[0][len(tops) :], weights, strict=True)
        ]
        subject = add(*map(times, weights, tops))
        worst = _worst(probe, factors, self._side)
        return RecursionStep(row, subject, self._side, ((span.index - ONE, worst),), times(-sign, split[1]))


def _over(term: Term, divisor: Term) -> Term:
    return times(term, ONE / (times(-ONE, -divisor) if divisor.op == "mul" else divisor))


def _aligned(row: RecursionRow, top: Term) -> tuple[RecursionRow, Term]:
    """Shifted so that the top stands at the index itself, if it stands near it."""
    index = row.span.index
    ahead = collected((place(top, index) or ZERO) - index)
    return (row.shifted(-ahead), row.span.at(top, index - ahead)) if is_whole(ahead) else (row, top)


def _worst(probe: Argument, factors: Sequence[Term], side: str) -> Term:
    left = list(dict.fromkeys(factors))
    for factor in left[:]:
        if any(probe.seems(bounded(factor, side, other)) for other in left if other is not factor):
            left.remove(factor)
    if side == UPPER and left[1:] and all(probe.seems(Claim(ONE, "<=", factor)) for factor in left):
        return add(ONE, *[probe.algebra().normal(factor - ONE).term for factor in left])
    return (maximum if side == UPPER else minimum)(*left)


def _left_vectors(probe: Argument, table: Sequence[Sequence[Term]]) -> Iterator[list[Term]]:
    """Weights for the rows. For two, Perron's vector gives the best factor that there is."""
    normal = probe.algebra().normal
    even = [ONE] * len(table)
    is_fixed = not any(entry.varies for row in table for entry in row)
    yield from [even] * (not is_fixed)
    if len(table) == 2 and ZERO not in (table[0][1], table[1][0]):
        (a, b), (c, d) = table
        if is_fixed:
            root = normal((a - d) ** TWO + number(4) * b * c).term ** HALF
            yield [ONE, normal((d - a + root) / (TWO * c)).term]
        yield [ONE, normal((b / c) ** HALF).term]
    elif len(table) == 2:  # one does not feel the other, and can outweigh it
        (a, b), (c, d) = table
        feeling, felt, coupling = (a, d, b) if c is ZERO else (d, a, c)
        if probe.seems(Claim(felt, "<", feeling)):
            weight = normal(coupling / (feeling - felt)).term
            yield [ONE, weight] if c is ZERO else [weight, ONE]
        elif probe.seems(Claim(felt, "<", ONE)):
            weight = normal(TWO * coupling / (ONE - felt)).term
            yield [ONE, weight] if c is ZERO else [weight, ONE]
    elif all(entry.op == "number" for row in table for entry in row):
        yield _damping_weights([[entry.value for entry in row] for row in table]) or even
    yield from [even] * is_fixed


def _damping_weights(table: list[list[fmpq]]) -> list[Term] | None:
    """The w with w*(1 - A) = (1, ..., 1), which is positive just if the system contracts."""
    size = len(table)
    matrix = fmpq_mat([[int(i == j) - table[j][i] for j in range(size)] for i in range(size)])
    weights = matrix.solve(fmpq_mat([[1]] * size)).entries() if matrix.det() else [0]
    return [number(weight) for weight in weights] if min(weights) > 0 else None


def levelled(argument: Argument, step: RecursionStep) -> RecursionStep | None:
    """Without its source, where a constant added to a multiple of the subject takes that up."""
    [(before, factor)], algebra = step.earlier, argument.algebra()
    excess = algebra.normal(factor - ONE)
    if step.side != UPPER or step.source is ZERO or not excess.amount:
        return None
    level = algebra.normal(step.source / excess.term)
    divisor = mul(*[base ** number(-power) for base, power in level.factors if power < 0])
    constant = algebra.normal(level.term * divisor).term
    subject = times(divisor, step.subject) + constant
    probe = step.span.probe(argument)
    if step.span.index in level.term.free or not all(
        probe.seems(Claim(ZERO, "<=", own)) for own in (excess.term, constant, divisor)
    ):
        return None
    return RecursionStep(step.row, subject, UPPER, ((before, factor),), ZERO)


def companions(argument: Argument, step: RecursionStep, position: int) -> Iterator[RecursionStep]:
    """First-order steps for a weighted sum of the last few values, where the coefficients are fixed."""
    index, lags = step.span.index, step.lags
    if not lags or step.side == LOWER or any(index in weight.free for _, weight in step.earlier):
        return
    probe, normal = step.span.probe(argument), argument.algebra().normal
    table = dict(zip(lags, [weight for _, weight in step.earlier], strict=True))
    total, depth = add(*table.values()), max(lags)
    powers = [p for p in subterms(argument.goal.claim.right) if p.op == "pow" and p.args[1].varies]
    rates = [power.args[0] for power in powers]
    if depth == 2 and not total.varies:
        near = table.get(1, ZERO)
        rates.append(normal((near + (near**TWO + number(4) * table[2]) ** HALF) / TWO).term)
    rates.append(total if probe.seems(Claim(ONE, "<=", total)) else total ** (ONE / number(depth)))
    for rate in dict.fromkeys(rates):
        if probe.seems(Claim(add(*[w / rate ** number(by) for by, w in table.items()]), "<=", ONE)):
            weights = [
                add(*[w / rate ** number(by - i) for by, w in table.items() if by > i])
                for i in range(1, depth)
            ]
            values = [step.span.at(step.subject, index - number(i)) for i in range(1, depth)]
            subject = add(step.subject, *map(times, weights, values))
            yield RecursionStep(step.as_row(position), subject, UPPER, ((index - ONE, rate),), step.source)
