"""Within one case of a linear programme: which way to meet the goals is cheapest where, and its choices."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from bnd.analysis.order import growth, is_log, outwards
from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT, Scalar
from bnd.kernel.forms import Form
from bnd.kernel.region import NONNEGATIVE, POSITIVE, sign_of
from bnd.kernel.statement import Statement
from bnd.kernel.terms import Term, floored_log, ln, minimum, substitute, variable
from bnd.search.budget import Budget
from bnd.search.choices.elimination import ScaleElimination
from bnd.search.parameters.regions import Solve, Walk
from bnd.search.parameters.samples import Sample
from bnd.search.rates.leading import Leading

BEST = variable("the best bound", "positive")


class Way(NamedTuple):
    """Where a quantity has several bounds, a way relies on one."""

    solution: ScaleElimination
    rows: list[Form]  # the left-over rows that decide its cost, or the one that it cannot meet
    bounds: list[Form]  # the terms of its best bound; none if it cannot meet the goals


class Winner(NamedTuple):
    context: Context
    bound: Term
    exponent: Term | None
    values: dict[Term, Term]


class Contest(NamedTuple):
    """`solve` splits the parameters further, and tells `record` of the winner in each part."""

    statement: Statement
    main: Term | None
    ways: list[Way]
    constants: bool  # whether constant factors count in a choice
    guess: Form  # what the log of the best bound is like
    budget: Budget
    record: Callable[[Winner], None]
    start_again: Solve

    def solve(self, context: Context, sample: Sample) -> Proof:
        walk = Walk(context, self.budget)
        [way, *others] = [self._cheapest(walk, sample)] if self.main else self._unbeaten(walk)
        values = {} if others else self._values(walk, way, {ln(BEST): UNIT})
        if any(BEST in value.free for value in values.values()):
            # A choice that is worked out from a maximum reads better regime by regime.
            if self.main and all(atom.free == {self.main} for bound in way.bounds for atom in bound):
                self._keep_below(walk, sample, way.bounds, top := self._top(sample, way))
                way = way._replace(bounds=[top])
            bound = self._leading(walk).sum(way.bounds)
            values = self._values(walk, way, walk.context.forms.log(bound))
            values = {scale: substitute(value, {BEST: bound}) for scale, value in values.items()}
        pivots = [] if others else list(way.solution.pivots)
        if not all(map(sample, pivots)):
            return self.start_again(walk.context, sample)
        for pivot in pivots:
            walk.settle(pivot, sign_of(sample(pivot)), sample, self.solve)
        way.solution.context, leading = walk.context, self._leading(walk)
        bounds = way.solution.undominated(way.bounds, least=False)
        bound = minimum(leading.sum(bounds), *[leading.sum(other.bounds) for other in others])
        self.record(Winner(walk.context, bound, self.main and leading.exponent(bounds), values))
        return ()

    def _leading(self, walk: Walk) -> Leading:
        return Leading(self.statement, self.main, walk.context, self.budget)

    def _values(self, walk: Walk, way: Way, best: Form) -> dict[Term, Term]:
        way.solution.context, way.solution.pivots = walk.context, []
        known = {ln(BEST): best, ln(floored_log(outwards(BEST))): self.guess}
        return way.solution.values(known, self.constants)

    def _size(self, sample: Sample, form: Form) -> tuple[Scalar, Scalar]:
        assert self.main
        return sample(growth(form, self.main)), sum(sample(form[atom]) for atom in form if is_log(atom))

    def _top(self, sample: Sample, way: Way) -> Form:
        return max(way.bounds, key=lambda bound: self._size(sample, bound))

    def _keep_below(self, walk: Walk, sample: Sample, bounds: list[Form], top: Form) -> None:
        assert self.main
        for bound in bounds:
            loses_a_tie = self._size(sample, bound)[1] > self._size(sample, top)[1]
            gap = growth(top, self.main) - growth(bound, self.main)
            walk.settle(gap, POSITIVE if loses_a_tie else NONNEGATIVE, sample, self.solve)

    def _cheapest(self, walk: Walk, sample: Sample) -> Way:
        """Narrows the case to where the way that is cheapest at the sample stays so."""
        best = min(self.ways, key=lambda way: self._size(sample, self._top(sample, way)))
        for way in (way for way in self.ways if way is not best):
            self._keep_below(walk, sample, best.bounds, self._top(sample, way))
        return best

    def _unbeaten(self, walk: Walk) -> list[Way]:
        ways = self.ways
        for way in reversed(ways):
            others = [other for other in ways if other is not way]
            if any(self._leading(walk).is_within(other.bounds, way.bounds) for other in others):
                ways = others
        return ways
