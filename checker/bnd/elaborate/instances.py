"""Proposes the instances of lines with indices that a proof may need. The kernel makes them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import combinations

from bnd.analysis.members import members, values_matching
from bnd.kernel.composition import Composition
from bnd.kernel.context import Assumed
from bnd.kernel.grounding import Grounding, Instance, index_assumptions, instance
from bnd.kernel.monotonicity import trend
from bnd.kernel.proposition import Line
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, integer_claim, sides
from bnd.kernel.terms import ZERO, Term, collected, is_integer
from bnd.limits import MAX_INSTANCES

_MOVING_STEPS = 3  # from n to n - 1 and n - 2, say: a longer chain calls for an induction


def grounding(composition: Composition, target: Line | None) -> Grounding:
    """`target` is what the block minimizes, as the left side of a claim."""
    goals = [*composition.premises, *composition.conditions, *composition.shows, *filter(None, [target])]
    givens = [line for line in composition.hypotheses if not line.indices]
    if not goals or not any(map(_members, (*goals, *composition.hypotheses))):
        return Grounding()
    assumed = Assumed([line.claim for line in (*composition.assumptions, *index_assumptions(goals))])
    grounder = _Grounder(composition.hypotheses, assumed)
    for line in (*givens, *goals):
        grounder.want(_members(line), POSITIVE)
    for goal in goals:
        grounder.want_from(goal.claim.left - goal.claim.right)
    for given in givens:
        grounder.follow(given, only_upwards=not given.claim.right.has_unknown)
    grounder.run()
    stated = [*givens, *grounder.stated.values()]
    return Grounding(
        tuple(grounder.stated),
        tuple(_ties(givens, stated, goals, assumed)),
        tuple(side for line in (*givens, *goals) for side in grounder.sides(line)),
    )


def _members(line: Line) -> list[Term]:
    return members(*sides(*line.claims))


class _Grounder:
    """A member is wanted as POSITIVE if an upper bound on it would help, and as NEGATIVE for a lower."""

    def __init__(self, lines: list[Line], assumed: Assumed) -> None:
        self._lines, self._assumed = lines, assumed
        self.stated: dict[Instance, Line] = {}
        # By function: a line, a member in it, and the ways in which the line bounds that member.
        self._patterns: dict[Term | None, list[tuple[int, Term, int]]] = {}
        self._wanted: set[tuple[Term, int]] = set()
        self._waiting: deque[tuple[Term, int, int]] = deque()
        self._steps = 0  # the instances that led to the member at hand, with its own
        for position, line in enumerate(lines):
            patterns = [m for m in _members(line) if not m.free.isdisjoint(line.indices)]
            bounds_another = any(name.free.isdisjoint(line.indices) for name in line.named("quantity"))
            for pattern in patterns:
                ways = trend(line.claim.left - line.claim.right, pattern, assumed.sign)
                ways |= (POSITIVE | NEGATIVE) * bounds_another
                self._patterns.setdefault(pattern.function, []).append((position, pattern, ways))

    def want(self, wanted: Iterable[Term], ways: int) -> None:
        for member in wanted:
            for way in (POSITIVE, NEGATIVE):
                if ways & way and (member, way) not in self._wanted:
                    self._wanted.add((member, way))
                    self._waiting.append((member, way, self._steps + 1))

    def want_from(self, term: Term, ways: int = POSITIVE | NEGATIVE, but: Term | None = None) -> None:
        """What it takes to bound the term from above."""
        for member in members(term):
            self.want([member] * (member is not but), trend(term, member, self._assumed.sign) & ways)

    def follow(self, given: Line, only_upwards: bool, but: Term | None = None) -> None:
        self.want_from(given.claim.right - given.claim.left, POSITIVE | NEGATIVE * (not only_upwards), but)
        for proviso in given.provided:
            self.want_from(proviso.left - proviso.right)

    def run(self) -> None:
        while self._waiting:
            member, way, self._steps = self._waiting.popleft()
            for position, pattern, ways in self._patterns.get(member.function, ()):
                if ways & way and (line := self._state(position, pattern, member)):
                    self.follow(line, only_upwards=False, but=member)

    def _state(self, position: int, pattern: Term, member: Term) -> Line | None:
        line = self._lines[position]
        values = values_matching(line.indices, pattern, member)
        if values is None or any(value.has_limit or value.has_unknown for value in values):
            return None
        for index, value in zip(line.indices, values, strict=True):
            if value.varies and (index.op == "param" or (index.integer and not is_integer(value))):
                return None
        key, is_moving = Instance(position, values), any(value.varies for value in values)
        if key not in self.stated:
            others = [own for own in self.stated if own.line == position]
            stated = instance(line, values, self._assumed, "")
            is_void = any(
                self._assumed.holds(c.negated()) for c in (*stated.when, *stated.provided) if c.op != "<~"
            )
            if is_void or len(others) >= MAX_INSTANCES or (is_moving and self._steps > _MOVING_STEPS):
                return None
            self.stated[key] = stated
        return self.stated[key]

    def sides(self, line: Line) -> Iterator[Line]:
        """The argument of a family has to be an integer >= 0."""
        for member in _members(line):
            patterns = self._patterns.get(member.function, ())
            if any(
                index.op == "param" for position, _, _ in patterns for index in self._lines[position].indices
            ):
                for argument in filter(lambda index: index.plain, member.indices):
                    claims = [integer_claim(argument)] * (not is_integer(argument)) + [
                        Claim(ZERO, "<=", argument)
                    ]
                    for claim in claims:
                        if not self._assumed.holds(claim):
                            yield Line(claim, when=line.when, role="side", origin=line.origin, step=line.step)


def _ties(
    givens: list[Line], stated: list[Line], goals: list[Line], assumed: Assumed
) -> Iterator[tuple[Term, Term]]:
    """`norm(a)` and `norm(b)` are equal when a = b.

    That matters only if a line without indices holds one of them down, since any other treats both alike.
    """
    below = [given.claim.left for given in givens] + [goal.claim.right for goal in goals]
    below += sides(*[claim for given in givens for claim in given.provided])
    above = [given.claim.right for given in stated] + [goal.claim.left for goal in goals]
    held = {
        *members(*below),
        *[m for t in above for m in members(t) if trend(t, m, assumed.sign) & NEGATIVE],
    }
    by_function: dict[Term | None, dict[Term, None]] = {}
    for member in (member for line in (*stated, *goals) for member in _members(line) if not member.has_limit):
        by_function.setdefault(member.function, {})[member] = None
    for own in by_function.values():
        for one, other in combinations(own, 2) if not held.isdisjoint(own) else ():
            gaps = [collected(a - b) for a, b in zip(one.indices, other.indices, strict=True)]
            if not held.isdisjoint((one, other)) and not any(
                assumed.holds(Claim(ZERO, "!=", gap)) for gap in gaps
            ):
                yield one, other
