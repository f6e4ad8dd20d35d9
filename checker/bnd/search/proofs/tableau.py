"""A pool at one sample of the parameters: its rows as numbers, in a simplex."""

from __future__ import annotations

from collections.abc import Callable

from flint import fmpq

from bnd.kernel.field import NOUGHT, UNIT
from bnd.kernel.forms import Form
from bnd.kernel.quantifiers import level
from bnd.kernel.terms import ONE, Term
from bnd.search.budget import Budget
from bnd.search.parameters.samples import Sample, TooLarge
from bnd.search.proofs.pool import BOUNDED_TIER, Literal, Pool, Row
from bnd.search.proofs.styles import Effort
from bnd.search.simplex import Simplex

Numeric = tuple[dict[Term, fmpq], fmpq]  # coefficients and bound


class Tableau:
    """Constants of each tier dwarf those below. Unless the effort is exact, the lowest count as zero."""

    def __init__(
        self, pool: Pool, sample: Sample, budget: Budget, top: Term | None, rows: list[Row] | None = None
    ) -> None:
        """`rows` are the unconditional ones to use, if not all of the pool's."""
        self.rows = pool.rows if rows is None else rows
        self.pool, self.sample, self.budget, self.top = pool, sample, budget, top
        self.simplex = Simplex(budget)
        self.active: dict[Literal, None] = {}
        self.exact = pool.style.effort == Effort.EXACT
        provisos = pool.provisos
        self._ranks = {level: rank for rank, level in enumerate([BOUNDED_TIER, *sorted(provisos)], start=1)}
        self._flat = not (provisos or pool.style.effort)
        self._numeric: dict[Row, Numeric] = {}
        self._numbers: dict[Row, int] = {}
        self._rows: dict[int, Row] = {}
        self._synced = 0
        self.strictly = 1 / sample.vast**2  # what "<" has over "<="
        self.margin = self.strictly / 10**9  # between that and the rounding of a sample

    def magnitude(self, atom: Term) -> fmpq:
        """The value of an atom without scales."""
        vast = self.sample.vast
        if self.pool.style.tight and self.pool.style.listed is not None and level(atom):
            return NOUGHT
        if atom is self.top:
            return UNIT if self._flat else vast ** (2 * len(self._ranks) + 3)
        if self._flat:
            return NOUGHT
        tier = (level(atom) - 1) // 2
        if tier in self._ranks:
            return vast ** (2 * self._ranks[tier] + (atom.op != "tier"))
        if not self.exact:
            return NOUGHT
        if atom.plain:
            return UNIT if atom is ONE else self.sample.of_term(atom)
        return vast if tier >= 0 or self.sample.of_term(atom) > 0 else -vast

    def numeric(self, form: Form) -> Numeric:
        coefficients, bound = {}, NOUGHT
        for atom, amount in form.items():
            if atom.varies:
                if value := self.sample(amount):
                    coefficients[atom] = value
            elif size := self.magnitude(atom):
                bound -= self.sample(amount) * size
        return coefficients, bound

    def _of_row(self, row: Row) -> Numeric:
        if row not in self._numeric:
            try:
                coefficients, bound = self.numeric(row.form)
            except TooLarge:
                coefficients, bound = {}, UNIT
            if self.exact:
                # Rounding in the sample must not turn an equality into a conflict.
                bound += -self.strictly if row.literal.claim.op == "<" else self.strictly / self.sample.vast
            self._numeric[row] = coefficients, bound
        return self._numeric[row]

    def value(self, form: Form) -> fmpq:
        return self._excess(self.numeric(form))

    def _excess(self, numeric: Numeric) -> fmpq:
        excess = -numeric[1]
        for atom, amount in numeric[0].items():
            excess += amount * self.simplex.value(atom)
        return excess

    def holds(self, literal: Literal) -> bool:
        if literal.is_false:
            return False
        return literal in self.active or all(self._excess(self._of_row(row)) <= 0 for row in literal.rows)

    def _switch_on(self, row: Row) -> None:
        coefficients, bound = self._of_row(row)
        if row not in self._numbers:
            self._numbers[row] = self.simplex.add(coefficients)
            self._rows[self._numbers[row]] = row
        self.simplex.switch_on(self._numbers[row], bound)

    def assume(self, literal: Literal) -> None:
        self.active[literal] = None
        for row in literal.rows:
            self._switch_on(row)

    def retract(self, literal: Literal) -> None:
        del self.active[literal]
        for row in literal.rows:
            if row in self._numbers:
                self.simplex.switch_off(self._numbers[row])

    def conflict(self) -> dict[Row, fmpq] | None:
        for row in self.rows[self._synced :]:
            if row.literal in self.active or self.pool.is_unconditional(row):
                self._switch_on(row)
        self._synced = len(self.rows)
        found = self.simplex.conflict()
        return {self._rows[number]: weight for number, weight in found.items()} if found else None

    def conflict_without(self, row: Row) -> dict[Row, fmpq] | None:
        self.simplex.switch_off(self._numbers[row])
        found = self.conflict()
        self._switch_on(row)
        return found

    def restricted(self, keep: Callable[[Row], bool]) -> Tableau:
        """The present case, with only some of its rows."""
        part = Tableau(self.pool, self.sample, self.budget, self.top, list(filter(keep, self.rows)))
        part.active, part._numeric = self.active, self._numeric
        part.conflict()
        return part

    def bound_of(self, weights: dict[Row, fmpq]) -> fmpq:
        return sum((self._of_row(row)[1] * weight for row, weight in weights.items()), NOUGHT)

    def admits(self, literal: Literal) -> bool:
        if literal.is_false:
            return False
        self.assume(literal)
        found = self.simplex.conflict()
        self.retract(literal)
        return found is None

    def probe(self, coefficients: dict[Term, fmpq], bound: fmpq) -> tuple[fmpq, dict[Row, fmpq]] | None:
        """If one more row would make a conflict: its weight, and those of the others."""
        extra = self.simplex.add(coefficients)
        self.simplex.switch_on(extra, bound)
        found = self.simplex.conflict()
        self.simplex.switch_off(extra)
        self.simplex.forget(extra)
        self.simplex.conflict()
        if not found or extra not in found:
            return None
        return found.pop(extra), {self._rows[number]: weight for number, weight in found.items()}
