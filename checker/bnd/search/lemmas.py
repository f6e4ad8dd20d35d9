"""Bounds each sum or maximum once, on its own, so that k of them take k splits and not 2^k."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.certificate import Axiom, Cases, Step
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import GOAL_TIER, tier
from bnd.kernel.terms import Term, exp, ln, mul, substitute
from bnd.search.budget import OutOfTime, Undecided
from bnd.search.pool import Literal, Pool
from bnd.search.prover import Prover, Stuck


class Lemmas:
    def __init__(self, prover: Prover, root: Literal) -> None:
        self._prover, self._pool = prover, prover.pool
        self._root = root.rows[0].form if root.rows else {}
        self._root_atoms: dict[Term, list[Term]] = {}
        for atom in self._root:
            for name in atom.free if atom.op == "ln" else ():
                self._root_atoms.setdefault(name, []).append(atom)
        self._position = {atom: position for position, atom in enumerate(self._root)}
        self._bounds: dict[Term, Term] = {}
        self._givens = _bounds_of_quantities(self._pool)
        self._count = 0

    def prove(self) -> list[Step]:
        """Innermost first, since a lemma may need those inside it."""
        steps = []
        for clause in reversed(list(self._pool.branching)):
            if clause[0].axiom.rule in ("largest_summand", "extreme_attained", "rounding"):
                subject = clause[0].axiom.args[0]
                assert isinstance(subject, Term)
                for bound in dict.fromkeys(self._candidates(subject)):
                    if step := self._attempt(clause, subject, bound):
                        self._bounds[subject] = bound
                        steps.append(step)
                        break
        self._prover.tableau.top, self._prover.only = tier(GOAL_TIER), None
        return steps

    def _candidates(self, subject: Term) -> Iterator[Term]:
        if subject.op == "log":
            return
        parts = [part for part in subject.args if self._pool.context.signs.sign(part) == POSITIVE]
        if len(parts) <= 8:
            yield from reversed(parts)
            if subject.op != "min":
                yield from (self._widened(part) for part in parts)
        atom = ln(subject)
        if atom in self._root:
            # The part of the goal that speaks of the same scales.
            term = self._pool.context.forms.field.term
            near = {
                a for name in subject.free if len(self._root_atoms[name]) <= 8 for a in self._root_atoms[name]
            }
            others = sorted(
                (a for a in near if a is not atom and a.free <= subject.free), key=self._position.get
            )
            yield mul(*[a.args[0] ** term(-self._root[a] / self._root[atom]) for a in others])

    def _widened(self, part: Term) -> Term:
        """With each quantity replaced by what bounds it."""
        values = {name: self._givens[name] for name in part.free if name in self._givens}
        return substitute(part, {name: self._bounds.get(value, value) for name, value in values.items()})

    def _attempt(self, clause: list[Literal], subject: Term, bound: Term) -> Step | None:
        self._count += 1
        constant = tier(self._count)
        left, right = (bound, subject) if subject.op == "min" else (subject, bound)
        literals = self._pool.open_clause(Axiom("split", (left, exp(constant) * right)))
        if not literals:
            return None
        self._pool.branching.pop()
        lemma, denial = literals
        self._prover.tableau.top, self._prover.only = constant, [clause]
        try:
            if not self._pool.add_row(denial, logs=True) or not self._closes(denial, clause):
                return None
            proof = self._prover.refute(denial)
        except OutOfTime:
            raise
        except (Stuck, Undecided):
            return None
        self._prover.tableau.top = None
        self._pool.add_row(lemma, logs=True)
        self._prover.tableau.assume(lemma)
        return Cases(lemma.axiom, (None, proof))

    def _closes(self, denial: Literal, clause: list[Literal]) -> bool:
        """At the sample, which is far cheaper to tell."""
        tableau = self._prover.tableau
        tableau.assume(denial)
        closes = bool(tableau.conflict()) or not any(map(tableau.admits, clause))
        tableau.retract(denial, for_good=not closes)
        return closes


def _bounds_of_quantities(pool: Pool) -> dict[Term, Term]:
    claims = [given.claim for given in pool.context.statement.hypotheses]
    return {claim.left: claim.right for claim in reversed(claims) if claim.left.op == "quantity"}
