"""Definition by recursion: lines that values can meet one member after another, with no formula for them.

Each line bounds its latest member, its head, by earlier ones. The heads are well ordered, by their indices
and then by their functions. So there are values if at each head, whatever the earlier members are, each
lower bound is below each upper one. The constant of a "<~" is taken to be 1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import permutations, product
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    function,
    mul,
    subterms,
    variable,
    variables,
)
from bnd.search.budget import giving_way
from bnd.search.refutation.sites import Site
from bnd.search.refutation.stretches import placed_members

_MOST_COUPLED = 4  # sequences, whose orders are all tried


class MemberBound(NamedTuple):
    """The line says `head <= value` where the slope is positive, and `head >= value` where it is negative."""

    line: Line
    head: Term
    value: Term
    slope: Term


class Corridor(NamedTuple):
    """Where a recursion keeps its members. The sign narrows their own."""

    sign: int = ANY
    high: Term | None = None


CORRIDORS = (Corridor(), Corridor(NONNEGATIVE), Corridor(POSITIVE), Corridor(NONNEGATIVE, ONE))


def solved_for(line: Line, head: Term) -> list[MemberBound]:
    """If the claim is linear in the head, in a power of it, or in its size. A size gives two bounds."""
    left, right = sides(line.claim)
    if head in (left, right) and not (head in left.free and head in right.free):
        return [MemberBound(line, head, right, ONE) if head is left else MemberBound(line, head, left, -ONE)]
    outer = [part for part in subterms(left, right) if part.op in ("pow", "abs") and part.args[0] is head]
    for atom in (head, *outer[:1]):
        if not (parts := affine(left - right, atom, head)):
            continue
        slope, value = parts[0], -parts[1] / parts[0]
        if atom is head:
            return [MemberBound(line, head, value, slope)]
        if atom.op == "abs":
            is_within = slope.op == "number" and slope.value > 0
            return [MemberBound(line, head, value, ONE), MemberBound(line, head, -value, -ONE)] * is_within
        if head.sign != ANY and atom.args[1].plain:
            return [MemberBound(line, head, value ** (ONE / atom.args[1]), slope * atom.args[1])]
    return []


def at_the_larger_root(line: Line, head: Term) -> list[MemberBound]:
    """Two bounds that make the sides equal, if they differ by a quadratic in the head. That is more than the
    line asks.
    """
    squared = affine(line.claim.left - line.claim.right, head**TWO, head, others=(head,))
    linear = squared and affine(squared[1], head, head)
    if not squared or not linear or squared[0].op != "number" or squared[0] is ZERO or line.claim.op != "<=":
        return []
    middle, rest = -linear[0] / (TWO * squared[0]), linear[1] / squared[0]
    root = middle + (middle**TWO - rest) ** HALF
    return [MemberBound(line, head, root, ONE), MemberBound(line, head, root, -ONE)]


def affine(term: Term, atom: Term, head: Term, others: Sequence[Term] = ()) -> tuple[Term, Term] | None:
    """The factor of the atom, and the rest, which may have the `others`. Nothing that may be undefined is
    dropped.
    """
    if term is atom or head not in term.free or term in others:
        return (ONE, ZERO) if term is atom else (ZERO, term)
    if term.op == "add":
        parts = [part for arg in term.args if (part := affine(arg, atom, head, others))]
        slopes, rests = [slope for slope, _ in parts], [rest for _, rest in parts]
        return (add(*slopes), add(*rests)) if len(parts) == len(term.args) else None
    own = [arg for arg in term.args if head in arg.free]
    if term.op != "mul" or len(own) > 1 or not (inner := affine(own[0], atom, head, others)):
        return None
    fixed = [arg for arg in term.args if arg is not own[0]]
    slope = ZERO if inner[0] is ZERO and inner[1] is not ZERO else mul(*fixed, inner[0])
    return slope, ZERO if inner[1] is ZERO else mul(*fixed, inner[1])


def positions(line: Line, head: Term) -> dict[Term, tuple[int, Term]] | None:
    """If each index of the line stands, with a shift, in one place of the head: that place and that shift."""
    found: dict[Term, tuple[int, Term]] = {}
    for place, term in enumerate(head.indices):
        for index in (index for index in line.indices if index in term.free):
            shift = collected(term - index)
            if index in found or not shift.free.isdisjoint(line.indices):
                return None
            found[index] = place, shift
    is_fixed = not any(term.has_unknown for term in head.indices)
    return found if is_fixed and len(found) == len(line.indices) else None


def without_recursions(site: Site, lines: list[Line]) -> list[Line]:
    """Strikes out the lines of sequences that can be defined, whatever the other unknowns are."""
    names = [
        name for name in variables(*sides(*[c for g in lines for c in g.claims])) if name.op == "function"
    ]
    groups = [(name,) for name in reversed(names)] + [tuple(names)] * (len(names) > 1)
    for group in groups:
        own = [line for line in lines if any(not claim.free.isdisjoint(group) for claim in line.claims)]
        # Where no member is held from below, some formula is likely to do, and to be found sooner.
        pairs = {(line.claim.left, line.claim.right) for line in own}
        is_pinned = any(line.indices and (line.claim.right, line.claim.left) in pairs for line in own)
        is_raised = any(line.indices and line.claim.right.function in group for line in own)
        recursion = Recursion.of(site, own, group, is_pinned or is_raised)
        if recursion and recursion.stays_in_one_of(recursion.corridors()):
            return without_recursions(site, [line for line in lines if line not in own])
    return lines


class Recursion:
    """Unless `patient`, only what is evident counts."""

    def __init__(self, site: Site, group: Sequence[Term], patient: bool) -> None:
        self._site, self._group, self._patient = site, group, patient
        self.bounds: list[MemberBound] = []

    @staticmethod
    def of(site: Site, lines: Sequence[Line], group: Sequence[Term], patient: bool) -> Recursion | None:
        """If each line has a head among these functions."""
        for order in permutations(group) if len(group) <= _MOST_COUPLED else (group,):
            recursion = Recursion(site, order, patient)
            with giving_way():
                if all(map(recursion._takes, lines)):
                    return recursion if len({len(b.head.indices) for b in recursion.bounds}) <= 1 else None
        return None

    def _takes(self, line: Line) -> bool:
        if not _is_countable(line) or line.claim.op not in ("<", "<=", "<~"):
            return False
        read = [
            own
            for side in sides(line.claim)
            for own in placed_members(side, line.indices, line.within)
            if own.claim.right.function in self._group
        ]
        parts = [part for part in subterms(*sides(line.claim)) if not part.free.isdisjoint(self._group)]
        if any(part.args and OPERATORS[part.op].has_real_index for part in parts):
            return False  # what is integrated or differentiated cannot be set point by point
        for head in members(*sides(line.claim)):
            bounds = (
                (solved_for(line, head) or at_the_larger_root(line, head))
                if head.function in self._group
                else []
            )
            if bounds and positions(line, head) is not None:
                orders = [self._order(own, head) for own in read if own.claim.right is not head]
                if self._hold([order for order in orders if order], self._patient):
                    self.bounds += bounds
                    return True
        return False

    def _order(self, read: Line, head: Term) -> Line | None:
        """What it takes for the member that is read to come before the head."""
        other = read.claim.right
        if len(other.indices) != len(head.indices):
            return replace(read, claim=Claim(ZERO, "<", ZERO))
        for own, later in zip(other.indices, head.indices, strict=True):
            if own is not later:
                return replace(read, claim=Claim(own, "<", later))
        is_earlier = self._group.index(other.function) < self._group.index(head.function)
        return None if is_earlier else replace(read, claim=Claim(ZERO, "<", ZERO))

    def _hold(self, lines: list[Line], patient: bool) -> bool:
        doubtful = [line for line in lines if not self._site.is_evident(line)]
        if not doubtful or not patient:
            return not doubtful
        is_hopeless = any(self._site.holds_within(line.claim.negated(), line.within) for line in doubtful)
        return not is_hopeless and self._site.proves(doubtful)

    def beyond(self, last: Term) -> Recursion:
        """Only for the members after this index."""
        later = copy(self)
        later.bounds = [
            bound._replace(
                line=replace(bound.line, within=(*bound.line.within, Claim(last, "<", bound.head.indices[0])))
            )
            for bound in self.bounds
        ]
        return later

    def corridors(self) -> list[Corridor]:
        """The last ones end at a first member."""
        starts = [b for b in self.bounds if not (b.line.indices or b.value.has_unknown) and b.slope is ONE]
        own = [Corridor(NONNEGATIVE, bound.value) for bound in starts]
        return [*CORRIDORS, *own] if self._patient else [Corridor()]

    def stays_in_one_of(self, corridors: Sequence[Corridor]) -> bool:
        for patient, corridor in product((False, True)[: 1 + self._patient], corridors):
            with giving_way():
                if self._stays_in(corridor, patient):
                    return True
        return False

    def _stays_in(self, corridor: Corridor, patient: bool) -> bool:
        below: list[MemberBound] = []
        above: list[MemberBound] = []
        for bound in self.bounds:
            if self._site.is_evident(self._within(corridor, bound.line, Claim(ZERO, "<", bound.slope))):
                above.append(bound)
            elif self._site.is_evident(self._within(corridor, bound.line, Claim(bound.slope, "<", ZERO))):
                below.append(bound)
            else:
                return False
        needs = [self._within(corridor, *need) for need in _needs(below, above, corridor)]
        if corridor.high:  # it has room for the members that nothing bounds
            is_open = any(name.sign & corridor.sign == POSITIVE for name in self._group)
            needs.append(Line(Claim(ZERO, "<" if is_open else "<=", corridor.high), role="show"))
        return self._hold(needs, patient)

    def _within(self, corridor: Corridor, line: Line, claim: Claim) -> Line:
        """The claim where the line applies, for earlier members in the corridor."""
        values = {
            name: ZERO if corridor.high is ZERO else function(name.name, name.sign & corridor.sign)
            for name in self._group
        }
        ranges: list[Claim] = []
        if corridor.high and corridor.high is not ZERO:  # signs are most evident of parameters
            for name in (name for name in members(*sides(claim)) if name.function in self._group):
                share = variable(f"share {len(ranges)}", "param")
                ranges += [Claim(ZERO, "<=", share), Claim(share, "<=", ONE)]
                values[name] = share * corridor.high
        when = (*line.when, *ranges)
        return Line(claim.substituted(values), (), when, 0, line.indices, line.within, role="show")


def _needs(
    below: list[MemberBound], above: list[MemberBound], corridor: Corridor
) -> Iterator[tuple[Line, Claim]]:
    for bound in (*below, *above):
        yield bound.line, Claim(bound.value, "<=", bound.value)  # it is defined
        sign, is_strict = bound.head.sign & corridor.sign, bound.line.claim.op == "<"
        if bound in above and sign != ANY:
            yield bound.line, Claim(ZERO, "<" if is_strict or sign == POSITIVE else "<=", bound.value)
        if bound in below and corridor.high:
            yield bound.line, Claim(bound.value, "<" if is_strict else "<=", corridor.high)
    for low, high in product(below, above):
        if low.head.function is high.head.function:
            yield _where_they_meet(low, high)


def _where_they_meet(low: MemberBound, high: MemberBound) -> tuple[Line, Claim]:
    """At each member that is the head of both. One line's indices are written by the other's."""
    moving, fixed = (low, high) if len(low.line.indices) >= len(high.line.indices) else (high, low)
    places = positions(moving.line, moving.head) or {}
    values = {index: collected(fixed.head.indices[at] - shift) for index, (at, shift) in places.items()}
    line = replace(moving.line, claim=Claim(moving.head, "<=", moving.value)).substituted(values)
    pairs = [(a, b) for a, b in zip(line.claim.left.indices, fixed.head.indices, strict=True) if a is not b]
    same = [Claim(x, "<=", y) for a, b in pairs for x, y in ((a, b), (b, a))]
    within = tuple(dict.fromkeys((*fixed.line.within, *line.within, *same)))
    ends = (line.claim.right, fixed.value) if moving is low else (fixed.value, line.claim.right)
    op = "<" if "<" in (low.line.claim.op, high.line.claim.op) else "<="
    return replace(fixed.line, within=within, when=(*fixed.line.when, *line.when)), Claim(
        ends[0], op, ends[1]
    )


def _is_countable(line: Line) -> bool:
    """Whether it has one instance for each value of its indices, which are integers with a lower end."""
    if any(side.has_limit for side in sides(line.claim)) or not PLACEHOLDERS.isdisjoint(line.claim.free):
        return False
    if any(side.has_unknown for side in sides(*line.within)):
        return False
    lows = [
        claim.right
        for claim in line.within
        if claim.op in ("<", "<=") and claim.left.free.isdisjoint(line.indices)
    ]
    return all(index.integer and (index in lows or index.op == "param") for index in line.indices)
