"""Refutes a claim by cases: the simplex finds a conflict at a sample, or a clause that its model breaks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from flint import fmpq

from bnd.kernel.certificate import Cases, Combination, Proof
from bnd.kernel.context import Context
from bnd.kernel.field import Ratio, Scalar, total
from bnd.kernel.forms import combined
from bnd.kernel.quantifiers import level
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.terms import ONE, Term
from bnd.search.budget import OutOfSteps, Undecided
from bnd.search.parameters.regions import Walk
from bnd.search.parameters.samples import Sample
from bnd.search.proofs.bridges import add_bridge
from bnd.search.proofs.dependence import free_of_unlisted
from bnd.search.proofs.lifting import lifted
from bnd.search.proofs.pool import Literal, Row
from bnd.search.proofs.styles import Effort
from bnd.search.proofs.tableau import Tableau

Used = set[Literal]
_LOOKAHEAD, _ALTERNATIVES = 10, 3


@dataclass
class Stuck(Exception):
    """At this sample, the model meets every axiom in the pool."""

    context: Context
    sample: Sample
    model: dict[Term, fmpq]


class Lifted(NamedTuple):
    bound: Term  # the highest constant, or 1
    rows: list[Row]
    weights: list[Scalar]
    vanishing: list[Scalar]


class Prover:
    def __init__(
        self, context: Context, tableau: Tableau, only: list[Literal] | None = None, leaves: float = inf
    ) -> None:
        """`only` is the one clause to split on, if not all."""
        self.context, self.tableau, self.only, self._leaves = context, tableau, only, leaves
        self.pool, self.sample, self.budget = tableau.pool, tableau.sample, tableau.budget
        self._cursor = 0

    def refute(self, root: Literal) -> Proof:
        self.tableau.assume(root)
        return self._search()[0]

    def _search(self) -> tuple[Proof, Used]:
        while True:
            self.budget.spend()
            if conflict := self.tableau.conflict():
                self._leaves -= 1
                if self._leaves < 0:
                    raise OutOfSteps("there are too many cases")
                return self._leaf(conflict)
            if clause := self._broken_clause():
                return self._split(clause)
            if self.only is None and self.pool.style.effort and add_bridge(self.tableau):
                continue
            if clause := self._unasserted_clause():
                return self._split(clause)
            raise Stuck(self.context, self.sample, self.tableau.simplex.model())

    def _broken_clause(self) -> list[Literal] | None:
        clauses = self.pool.branching if self.only is None else [self.only]
        if self.pool.style.effort:
            return self._narrowest([clause for clause in clauses if not any(map(self.tableau.holds, clause))])
        # Going on from the last one keeps a long chain linear.
        start = self._cursor if len(clauses) > 16 else 0
        for offset in range(len(clauses)):
            position = (start + offset) % len(clauses)
            if not any(map(self.tableau.holds, clauses[position])):
                self._cursor = position
                return clauses[position]
        return None

    def _narrowest(self, clauses: list[list[Literal]]) -> list[Literal] | None:
        """The clause with the fewest cases that do not conflict at once, with those cases first."""
        best: list[Literal] | None = None
        fewest = 0
        for clause in clauses[:_LOOKAHEAD]:
            alive = [literal for literal in clause if len(clauses) == 1 or self.tableau.admits(literal)]
            if best is None or len(alive) < fewest:
                best, fewest = alive + [literal for literal in clause if literal not in alive], len(alive)
            if fewest <= 1:
                break
        return best

    def _unasserted_clause(self) -> list[Literal] | None:
        """A bridge rests on what is assumed, not on what the model happens to meet."""
        if self.pool.style.effort == Effort.EXACT and self.only is None:
            for clause in self.pool.branching:
                if clause[0].axiom.rule in ("extreme_attained", "hypothesis") and all(
                    literal.rows and literal not in self.tableau.active for literal in clause
                ):
                    return clause
        return None

    def _split(self, clause: list[Literal]) -> tuple[Proof, Used]:
        proofs: dict[int, Proof] = {}
        used: Used = set()
        for literal in clause:
            if literal.is_false:
                proofs[literal.case] = ()
                continue
            self.tableau.assume(literal)
            try:
                proof, needs = self._search()
            finally:
                self.tableau.retract(literal)
            if literal not in needs:
                return proof, needs
            proofs[literal.case] = proof
            used |= needs
        return (Cases(clause[0].axiom, tuple(proofs[case] for case in range(len(clause)))),), used - set(
            clause
        )

    def _elsewhere(self, used: Used) -> Callable[[Context, Sample], Proof]:
        """Takes up the present case in another part of the parameter range."""

        def solve(context: Context, sample: Sample) -> Proof:
            tableau = Tableau(self.pool, sample, self.budget, self.tableau.top, self.tableau.rows)
            prover = Prover(context, tableau, self.only)
            for literal in self.tableau.active:
                prover.tableau.assume(literal)
            proof, needs = prover._search()
            used.update(needs)
            return proof

        return solve

    def _lifted(self, conflict: dict[Row, fmpq]) -> Lifted:
        # The row with the highest constant gets the weight 1; without one, a strict row does.
        bound = max([ONE, *[atom for row in conflict for atom in row.form if not atom.varies]], key=level)
        leading = [
            row for row in conflict if (row.literal.claim.op == "<" if bound is ONE else bound in row.form)
        ]
        anchor = leading[0] if leading else next(iter(conflict))
        rows = [anchor, *[row for row in conflict if row is not anchor]]
        return Lifted(
            bound, rows, *lifted([row.form for row in rows], [conflict[row] for row in rows], self.sample)
        )

    def _doubtful(self, found: Lifted) -> list[Row]:
        sign = self.context.region.sign
        return [row for row, weight in zip(found.rows, found.weights, strict=True) if sign(weight) & NEGATIVE]

    def _plainest(self, conflict: dict[Row, fmpq]) -> Lifted:
        """A conflict that holds for all parameters, if one is near, spares a split on them."""
        first = self._lifted(conflict)
        for row in self._doubtful(first)[:_ALTERNATIVES] if not self.pool.style.effort else ():
            if other := self.tableau.conflict_without(row):
                found = self._lifted(other)
                if not self._doubtful(found) and not any(found.vanishing):
                    return found
        return first

    def _leaf(self, conflict: dict[Row, fmpq]) -> tuple[Proof, Used]:
        bound, rows, weights, vanishing = self._plainest(conflict)
        used = {row.literal for row in rows}
        walk, solve = Walk(self.context, self.budget), self._elsewhere(used)
        for scalar in vanishing:
            walk.settle(scalar, NIL, self.sample, solve)
        for weight in weights:
            if type(weight) is Ratio:
                walk.settle(weight, NONNEGATIVE, self.sample, solve)
        parts = [(row.fact, weight) for row, weight in zip(rows, weights, strict=True)]
        if bound is not ONE:
            lead = total(
                [row.form[bound] * w for row, w in zip(rows, weights, strict=True) if bound in row.form]
            )
            walk.settle(lead, POSITIVE, self.sample, solve)
            if (listed := self.pool.style.listed) is not None:
                rest = combined((row.form, w / lead) for row, w in zip(rows, weights, strict=True))
                parts += [(fact, w * lead) for fact, w in free_of_unlisted(walk, rest, listed)]
        else:
            self._settle_constant(walk, rows, weights, solve)
        term = self.context.forms.field.term
        return walk.then((Combination(tuple((fact, term(weight)) for fact, weight in parts)),)), used

    def _settle_constant(
        self, walk: Walk, rows: list[Row], weights: list[Scalar], solve: Callable[[Context, Sample], Proof]
    ) -> None:
        rest = combined((row.form, weight) for row, weight in zip(rows, weights, strict=True))
        constant = self.context.forms.constant({atom: c for atom, c in rest.items() if not atom.varies})
        strict = rows[0].literal.claim.op == "<"
        if self.sample(constant) < 0 or not (strict or self.sample(constant)):
            walk.learn_symbols(self.context.forms.field.symbols_in(constant))
            if not strict or walk.context.region.sign(constant) & ~NONNEGATIVE:
                raise Undecided("two constants are too close to tell apart")
        walk.settle(constant, NONNEGATIVE if strict else POSITIVE, self.sample, solve)
