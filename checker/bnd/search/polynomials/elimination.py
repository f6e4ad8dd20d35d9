"""The search: eliminates the cheapest variable, makes cases where a sign is in doubt, and else weakens."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bnd.kernel.certificate import Axiom
from bnd.kernel.field import UNIT
from bnd.kernel.region import ANY, NEGATIVE, NIL
from bnd.search.budget import Budget
from bnd.search.polynomials import curves
from bnd.search.polynomials.means import by_means
from bnd.search.polynomials.projection import Coefficients, Projection
from bnd.search.polynomials.refutations import Refutation
from bnd.search.polynomials.signed import (
    Oversized,
    Poly,
    Signed,
    Variables,
    coefficients,
    constant,
    is_oversized,
)
from bnd.search.polynomials.system import STRICT, Contradiction, Doubt, System, is_tier, positions

STEPS = 300  # of about two milliseconds each
_WORK_OF_A_STEP = 5  # and one more for each variable
_WEIGHT_OF_A_STEP = 80  # a larger system counts as several steps
_MOST_FACTS = 60  # that one step may add
# What a step costs, in the terms that it adds: a linear step is the safest, and cases double what is left.
_CURVED, _CASES, _FACTORS = 30, 40, 25
Refute = Callable[[System, int], Refutation | None]  # given how many cases enclose the system
Clause = tuple[Axiom, Callable[[int], list[Signed]]]  # its cases, given their bit


class Consistent(Exception):
    """The facts can hold together, unless their variables are related in ways that they do not say."""


class EliminationMove(NamedTuple):
    cost: float
    removed: Sequence[Signed] = ()
    added: Sequence[Signed] = ()
    doubt: Poly | None = None
    is_exact: bool = True  # it loses nothing or, for a doubt, leads to a step that does not


def _weight(facts: Sequence[Signed]) -> float:
    return sum(len(fact.poly) * (1 + int(fact.poly.total_degree()) / 4) for fact in facts)


class Elimination:
    """`steps` bounds the systems that it looks at."""

    is_detailed = True  # whether it needs the ranges of scales, and what their extremes are

    def __init__(self, budget: Budget, steps: int) -> None:
        self.budget, self.steps = budget, steps

    def refutation(
        self, variables: Variables, facts: Sequence[Signed], clauses: Sequence[Clause]
    ) -> Refutation | None:
        try:
            return self.after(System(variables), (), facts, partial(self.with_clauses, clauses=clauses))
        except Consistent:
            return None

    def with_clauses(self, system: System, clauses: Sequence[Clause], depth: int = 0) -> Refutation | None:
        if not clauses:
            return self.refuted(system, depth)
        (axiom, cases), *others = clauses
        return self._by_cases(
            system, axiom, cases(1 << depth), depth, lambda s, d: self.with_clauses(s, others, d)
        )

    def _by_cases(
        self,
        system: System,
        axiom: Axiom,
        cases: list[Signed],
        depth: int,
        refute: Refute,
    ) -> Refutation | None:
        branches, used = [], 0
        for case in reversed(cases):
            found = self.after(system, (), [case], partial(_at_depth, refute, depth + 1))
            if found is None or not found.cases >> depth & 1:
                return found
            branches.append(found)
            used |= found.cases
        return Refutation((), used & ~(1 << depth), (), axiom, branches[::-1])

    def after(
        self,
        system: System,
        removed: Sequence[Signed],
        added: Sequence[Signed],
        refute: Callable[[System], Refutation | None],
    ) -> Refutation | None:
        steps = 1 + int(_weight([*system.constraints(), *added])) // _WEIGHT_OF_A_STEP
        self.budget.spend(0, work=(_WORK_OF_A_STEP + len(system.variables.atoms)) * steps)
        self.steps -= steps
        if self.steps < 0:
            return None
        try:
            return refute(system.changed(removed, added))
        except Contradiction as found:
            return Refutation([found.claim], found.claim.cases)

    def made(self, system: System, move: EliminationMove, depth: int) -> Refutation | None:
        if move.doubt is not None and not system.unsettled(move.doubt):  # by facts that came after it
            stale = [fact for fact in system.constraints() if fact.poly == move.doubt]
            return self.made(system, EliminationMove(0, stale, stale), depth) if stale else None
        if move.doubt is not None:
            return self._by_cases(system, *system.cases_on(move.doubt, 1 << depth), depth, self.refuted)
        return self.after(system, move.removed, move.added, lambda inner: self.refuted(inner, depth))

    def measured_from(
        self, system: System, position: int, lower: Coefficients, depth: int, refute: Refute
    ) -> Refutation | None:
        """Its distance from the lower bound takes the variable's place."""
        distance, atoms = system.variables.multiplied_out(lower.fact), list(system.variables.atoms)
        atoms[position] = distance.term
        variables, images = Variables(atoms, system.variables.unlisted), list(system.variables.ring.gens())
        images[position] = (images[position] + lower.end.poly) / lower.size.poly
        moved = [fact for fact in system.facts.values() if fact.poly.degrees()[position] > 0]
        added = [variables.expanded(variables.ring.gen(position), distance.sign, [distance])]
        added += [variables.quotient(fact, constant(UNIT), fact.poly.compose(*images)) for fact in moved]
        kept = System(variables, [fact for fact in system.facts.values() if fact not in moved])
        return self.after(kept, (), added, lambda inner: refute(inner, depth))

    def refuted(self, system: System, depth: int) -> Refutation | None:
        exact, lossy = self.moves(system)
        if exact:
            move = min(exact, key=lambda move: move.cost)
            if move.cost > _CURVED and self.is_detailed and curves.has_a_solution(system):
                raise Consistent
            return self.made(system, move, depth)
        return self.at_a_standstill(system, sorted(lossy, key=lambda move: move.cost), depth)

    def movable(self, system: System) -> list[int]:
        """A tier is large beside the constants before it, so they stay while it does. Numbers go last."""
        atoms, facts = system.variables.atoms, system.constraints()
        used = sorted({position for fact in facts for position in positions(fact.poly)})
        if not any(is_tier(atoms[position]) for position in used):
            return [position for position in used if atoms[position].free] or used
        highest = max(system.variables.ranks[position] for position in used)
        solved = [self._highest(system, fact.poly) for fact in facts if fact.sign == NIL]
        return [
            p for p in used if system.variables.ranks[p] == highest or any(p in group for group in solved)
        ]

    @staticmethod
    def _highest(system: System, poly: Poly) -> list[int]:
        """The variables of the highest rank that an equation gives the value of."""
        ranks = {position: system.variables.ranks[position] for position in positions(poly)}
        return [p for p in ranks if ranks[p] == max(ranks.values()) and poly.degrees()[p] == 1]

    def moves(self, system: System) -> tuple[list[EliminationMove], list[EliminationMove]]:
        """Those that lose nothing, and the others."""
        moves = []
        for fact in system.constraints():
            _, factors = system.variables.factors(fact.poly)
            if len(factors) > 1 or factors[0][1] > 1:
                moves.append(EliminationMove(_FACTORS, doubt=fact.poly))
        sizes = [(fact.poly.degrees(), len(fact.poly)) for fact in system.constraints()]
        for position in sorted(self.movable(system), key=lambda p: sum(n for used, n in sizes if used[p])):
            move = self.eliminating(system, position)
            if move and move.is_exact and move.cost < 0 and len(move.added) < 2:
                return [move], []
            moves += [move] if move else []
        return [move for move in moves if move.is_exact], [move for move in moves if not move.is_exact]

    def eliminating(self, system: System, position: int) -> EliminationMove | None:
        projection = Projection(system, position)
        cost: float = _CURVED * (projection.degree > 1) + min(projection.degree, 10)
        try:
            if position in system.tiers:
                added = self._past_a_tier(system, position, projection.removed)
            else:
                added = projection.consequences()
        except Doubt as doubt:
            return EliminationMove(
                2 * cost + _CASES + len(doubt.poly), doubt=doubt.poly, is_exact=projection.is_promising
            )
        except Oversized:
            return None
        if len(added) > _MOST_FACTS or any(is_oversized(fact.poly) for fact in added):
            return None
        cost += _weight(added) - _weight(projection.removed)
        return EliminationMove(cost, projection.removed, added, None, projection.is_exact)

    @staticmethod
    def _past_a_tier(system: System, position: int, facts: Sequence[Signed]) -> list[Signed]:
        """Each fact on it holds or fails by the sign of its leading coefficient."""
        constraints = [fact for fact in system.constraints() if fact in facts]
        for fact in system.changed(constraints, constraints).constraints():
            if (leading := system.sign(coefficients(fact.poly, position)[-1])).sign not in STRICT:
                raise Doubt(leading.poly)
        return []

    def at_a_standstill(self, system: System, lossy: list[EliminationMove], depth: int) -> Refutation | None:
        if not system.constraints() or curves.has_a_solution(system):
            raise Consistent
        for attempt in self._attempts(system, lossy, depth):
            kept, self.steps = self.steps // 2, self.steps - self.steps // 2  # for the attempts after it
            try:
                if found := attempt():
                    return found
            except Consistent:
                continue
            finally:
                self.steps = max(self.steps, 0) + kept
            if self.steps <= 1:
                return None
        middle = curves.middle(system, self.movable(system))
        return None if middle is None else self.made(system, EliminationMove(0, doubt=middle), depth)

    def _attempts(
        self, system: System, lossy: list[EliminationMove], depth: int
    ) -> Iterator[Callable[[], Refutation | None]]:
        def made(move: EliminationMove) -> Callable[[], Refutation | None]:
            return lambda: self.made(system, move, depth)

        for part in curves.parts(system):
            yield partial(self.after, part, (), (), lambda inner: self.refuted(inner, depth))
        yield lambda: self.after(system, (), (), lambda inner: by_means(inner, self.budget))
        try:
            if line := curves.on_a_line(system):
                yield lambda: self.after(System(line[0]), (), line[1], lambda s: self.refuted(s, depth))
        except Doubt as doubt:
            yield made(EliminationMove(0, doubt=doubt.poly))
        movable = self.movable(system)
        if len(movable) > 2 and curves.is_homogeneous(system):
            yield partial(self._in_order, system, movable, depth)
        if len(movable) > 1:
            reductions: list[tuple[Signed, Signed]] = []
            for position in movable:
                try:
                    reductions += Projection(system, position).reductions()
                except (Doubt, Oversized):
                    continue
            moves = [
                EliminationMove(_weight([new]) - _weight([old]), [old], [new]) for old, new in reductions
            ]
            yield from map(made, sorted(moves + lossy, key=lambda move: move.cost))
        else:
            yield from map(made, lossy)

    def _in_order(self, system: System, movable: list[int], depth: int) -> Refutation | None:
        """Orders the variables, and measures each from the one below, until coefficients show the sign."""
        if any(system.variable(position).sign & NEGATIVE for position in movable):
            return None
        for position in movable:
            for row in Projection(system, position).linear_rows():
                if row.is_lower and len(row.fact.poly) > 1 and not row.end.sign & NEGATIVE:
                    return self.measured_from(system, position, row, depth, self._ordered)
        first, second, *_ = sorted(movable, key=lambda position: system.variables.atoms[position].size)
        gap = system.variables.ring.gen(first) - system.variables.ring.gen(second)
        if system.sign(gap).sign != ANY:
            return None
        return self._by_cases(system, *system.cases_on(gap, 1 << depth), depth, self._ordered)

    def _ordered(self, system: System, depth: int) -> Refutation | None:
        movable = self.movable(system)
        is_unfinished = len(movable) > 2 and any(
            fact.poly.total_degree() == 1 for fact in system.constraints()
        )
        return self._in_order(system, movable, depth) if is_unfinished else self.refuted(system, depth)


def _at_depth(refute: Refute, depth: int, system: System) -> Refutation | None:
    return refute(system, depth)
