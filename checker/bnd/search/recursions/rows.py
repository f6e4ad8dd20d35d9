"""The lines with one integer index, as inequalities that can be shifted and put into one another."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from bnd.analysis.members import members, on_a_grid
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom
from bnd.kernel.entanglement import unknowns
from bnd.kernel.lemmas import entering
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, Hypothesis
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    ceil,
    collected,
    is_integer,
    is_whole,
    mul,
    number,
    rebuilt,
    substitute,
    summation,
)
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.linearity import linear_in, unknown_atoms
from bnd.search.sequences.small_cases import by_rule

_LAGS = (0, 1, -1, 2, -2, 3, -3, 4, -4)
Use = Callable[[Argument, Term], int]  # states a fact, at a value of the index


@dataclass(frozen=True)
class IndexSpan:
    """The integers `index` from `first`, up to `last` if there is one."""

    index: Term
    first: Term
    last: Term | None

    @property
    def within(self) -> tuple[Claim, ...]:
        return Claim(self.first, "<=", self.index), *(
            [Claim(self.index, "<=", self.last)] if self.last else ()
        )

    def goal(self, claim: Claim) -> Goal:
        return Goal(claim, (), (self.index,), self.within)

    def at(self, term: Term, value: Term) -> Term:
        return substitute(term, {self.index: value})

    def probe(self, argument: Argument) -> Argument:
        """For questions about an index in the range. Its steps are thrown away."""
        return argument.branch(entering(argument.context, self.goal(Claim(ZERO, "<=", ONE))))

    def meeting(self, other: IndexSpan, argument: Argument) -> IndexSpan:
        first = other.first if argument.seems(Claim(self.first, "<", other.first)) else self.first
        is_shorter = other.last and (not self.last or argument.seems(Claim(other.last, "<", self.last)))
        return IndexSpan(self.index, first, other.last if is_shorter else self.last)


@dataclass(frozen=True)
class RecursionRow:
    """`room` is not negative, by the facts that `uses` state at these formulas in the index."""

    room: Term
    span: IndexSpan
    uses: tuple[tuple[Use, Term], ...]
    lines: frozenset[int]

    def at(self, value: Term, span: IndexSpan) -> RecursionRow:
        uses = tuple((use, collected(self.span.at(place, value))) for use, place in self.uses)
        return RecursionRow(self.span.at(self.room, value), span, uses, self.lines)

    def shifted(self, by: Term) -> RecursionRow:
        index, first, last = self.span.index, self.span.first, self.span.last
        return self.at(index + by, IndexSpan(index, collected(first - by), last and collected(last - by)))

    def reversed(self) -> RecursionRow | None:
        """Counted down from its last index, which becomes 1."""
        index, first, last = self.span.index, self.span.first, self.span.last
        if not last or not is_integer(last):
            return None
        return self.at(last + ONE - index, IndexSpan(index, ONE, collected(last + ONE - first)))

    def joined(self, other: RecursionRow, room: Term, argument: Argument) -> RecursionRow:
        span = self.span.meeting(other.span, argument)
        return RecursionRow(room, span, (*self.uses, *other.uses), self.lines | other.lines)

    def stated(self, argument: Argument) -> list[int]:
        return [use(argument, place) for use, place in self.uses]

    @property
    def atoms(self) -> list[Term]:
        return [atom for atom in unknown_atoms(self.room) if self.span.index in atom.free]


def span_of(line: Hypothesis | Goal, index: Term) -> IndexSpan | None:
    """The range of one index of a line, where that starts somewhere."""
    lows = [claim for claim in line.within if claim.right is index and claim.free.isdisjoint(PLACEHOLDERS)]
    highs = [claim for claim in line.within if claim.left is index]
    if len(lows) != 1 or highs[1:] or not index.integer:
        return None
    low = lows[0].left
    first = rebuilt("floor", (low,)) + ONE if lows[0].op == "<" and not is_integer(low) else low
    first = first + ONE if lows[0].op == "<" and is_integer(low) else first
    last = highs[0].right if highs else None
    if last and highs[0].op == "<":
        last = (last if is_integer(last) else ceil(last)) - ONE
    return IndexSpan(index, first if is_integer(first) else ceil(first), last)


def rows_of(argument: Argument, index: Term) -> list[RecursionRow]:
    rows = []
    for position in argument.lines:
        line = argument.line(position)
        span = span_of(line, line.indices[0])
        is_exact = line.claim.op in ("<", "<=") and line.claim.free.isdisjoint(PLACEHOLDERS)
        if span and is_exact and not line.provided and not line.indices[1:]:
            room = span.at(line.claim.right - line.claim.left, index)
            use: Use = partial(line_at, position)
            rows.append(
                RecursionRow(room, replace(span, index=index), ((use, index),), frozenset([position]))
            )
    return [*rows, *[own for row in rows for own in _of_histories(row)], *_of_sizes(argument, rows)]


def line_at(position: int, argument: Argument, value: Term) -> int:
    return argument.state(position, value)


def _of_histories(row: RecursionRow) -> Iterator[RecursionRow]:
    """A sum up to the index grows by one term in each step."""
    index = row.span.index
    for whole in [atom for atom in row.atoms if atom.op == "sum"]:
        bound, low, high, body = whole.args
        if is_whole(collected(high - index)) and index not in low.free | (body.free - {bound}):
            longer, shorter = (summation(bound, low, end, body) for end in (index, index - ONE))
            for side, sign in ((UPPER, ONE), (LOWER, -ONE)):
                use: Use = partial(_last_term, longer, index, side)
                room = sign * (shorter + body_at(longer, index) - longer)
                yield RecursionRow(room, IndexSpan(index, low, None), ((use, index),), frozenset())


def _last_term(whole: Term, index: Term, side: str, argument: Argument, value: Term) -> int:
    return by_rule(argument, Axiom("sum_last", (substitute(whole, {index: value}), side)))


def _of_sizes(argument: Argument, rows: list[RecursionRow]) -> Iterator[RecursionRow]:
    """A linear equation between members of any sign bounds the size of each by those of the others."""
    for position, row in enumerate(rows):
        signed = [atom for atom in row.atoms if atom.function and atom.sign & NEGATIVE]
        twins = [
            other for other in rows[position + 1 :] if signed and collected(row.room + other.room) is ZERO
        ]
        rest, sizes = row.room, []
        size = (row.span.probe(argument) if twins else argument).size
        for atom in row.atoms if twins else ():
            weight, rest = linear_in(rest, atom) or (ZERO, rest)
            sizes.append(mul(size(weight), size(atom)))
        if sizes and twins[0].span == row.span:
            newest = max(
                range(len(sizes)),
                key=lambda i: max(lag(row.atoms[i], own, row.span) or 0 for own in row.atoms),
            )
            others = [own for i, own in enumerate(sizes) if i != newest]
            room = add(*others, size(rest)) - sizes[newest]
            yield RecursionRow(room, row.span, (*row.uses, *twins[0].uses), row.lines | twins[0].lines)


def place(atom: Term, index: Term) -> Term | None:
    """The one subscript or upper end by which it moves with the index."""
    moving = (own for m in members(atom) for own in m.indices if index in own.free)
    found = {grid[0] if (grid := on_a_grid(own, index)) else own for own in moving}
    found |= {collected(atom.args[2])} if atom.op == "sum" else set()
    if len(found) > 1 and all(is_whole(collected(own - index)) for own in found):
        return max(found, key=lambda own: collected(own - index).value)
    return found.pop() if len(found) == 1 else None


def lag(atom: Term, other: Term, span: IndexSpan) -> int | None:
    """By how many steps the other is behind the atom, if they are one formula at two indices."""
    if atom.op != other.op or unknowns(atom.free) != unknowns(other.free):
        return None
    return next((by for by in _LAGS if span.at(atom, span.index - number(by)) is other), None)
