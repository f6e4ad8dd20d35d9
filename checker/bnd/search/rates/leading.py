"""The terms that matter in a sum of products, and how that sum is written."""

from __future__ import annotations

from itertools import islice

from bnd.analysis.order import growth, is_log, rate
from bnd.analysis.scalars import TermWriter
from bnd.kernel.context import Context
from bnd.kernel.field import Scalar
from bnd.kernel.forms import Form
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, Term, add, ln, maximum
from bnd.search.budget import Budget
from bnd.search.choices.choosing import case_of
from bnd.search.choices.elimination import ScaleElimination
from bnd.search.parameters.samples import Sample, generic_samples
from bnd.search.proofs.proving import certified

_SAMPLES = 24


def conditions_of(statement: Statement) -> tuple[Hypothesis, ...]:
    """Those that narrow the range of the free scales."""
    return tuple(
        Hypothesis(given.claim, when=given.when)
        for given in statement.hypotheses
        if not given.provided and not given.claim.has_unknown
    )


class Leading:
    """Within one case of the parameters. `main` is the scale in which a bound has its exponent, if any."""

    def __init__(self, statement: Statement, main: Term | None, context: Context, budget: Budget) -> None:
        self._statement, self._main, self._context, self._budget = statement, main, context, budget
        self._writer = TermWriter(context)

    def terms(self, bounds: list[Form], solution: ScaleElimination, sample: Sample) -> list[Form]:
        """Without those that the others outweigh all over the case."""
        bounds = [bound for position, bound in enumerate(bounds) if bound not in bounds[:position]]
        powers = self._powers(bounds, sample)
        # One that outgrows all others at some sample stays, with no proof tried that it can go.
        tops = {row.index(max(row)) for row in powers if row.count(max(row)) == 1}
        leaders = [bounds[position] for position in sorted(tops)]
        rest = [bound for bound in bounds if bound not in leaders]
        rest = [b for b in rest if all(solution.undominated([a, b], least=False) != [a] for a in leaders)]
        kept = leaders + solution.undominated(rest, least=False)
        for bound in reversed(kept[len(leaders) :]):
            others = [other for other in kept if other is not bound]
            above = [
                o for o in others if all(row[bounds.index(bound)] <= row[bounds.index(o)] for row in powers)
            ]
            trials = [[other] for other in above[: bool(powers)] if others[1:]] + [others]
            if others and any(self.is_within([bound], high) for high in trials):
                kept = others
        return kept

    def _powers(self, bounds: list[Form], sample: Sample) -> list[list[Scalar]]:
        """Of the main scale, at each of some samples."""
        if self._main is None or len(bounds) == 1:
            return []
        points = (sample, *islice(generic_samples(self._context, 2 * _SAMPLES), _SAMPLES))
        return [[point(growth(bound, self._main)) for bound in bounds] for point in points]

    def is_within(self, low: list[Form], high: list[Form]) -> bool:
        left, right = (add(*map(self._writer.monomial, forms)) for forms in (low, high))
        assumptions = (*self._statement.assumptions, *case_of(self._context))
        asked = Statement(assumptions, conditions_of(self._statement), (), (Goal(Claim(left, "<~", right)),))
        return certified(asked, self._budget, quick=True) is not None

    def exponent(self, bounds: list[Form]) -> Term:
        assert self._main
        powers = dict.fromkeys(self._writer.term(growth(bound, self._main)) for bound in bounds)
        return maximum(*sorted(powers, key=repr))

    def sum(self, bounds: list[Form]) -> Term:
        """Terms that differ only in their power of the main scale are one, with a `max` in the exponent."""
        alike: dict[tuple[Term, Term], list[Form]] = {}
        for bound in bounds:
            atoms = sorted((atom for atom in bound if not self._main or atom is not ln(self._main)), key=repr)
            powers = self._writer.monomial({atom: bound[atom] for atom in atoms if not is_log(atom)})
            logs = self._writer.monomial({atom: bound[atom] for atom in atoms if is_log(atom)})
            alike.setdefault((powers, logs), []).append(bound)
        terms = [
            powers * (rate(self._main, self.exponent(forms)) if self._main else ONE) * logs
            for (powers, logs), forms in alike.items()
        ]
        return add(*sorted(terms, key=lambda term: (term.size, repr(term))))
