"""Fourier-Motzkin elimination on logarithms: what a system needs of the free scales, and values
that meet it.
"""

from __future__ import annotations

from dataclasses import dataclass

from bnd.analysis.order import difference, undominated
from bnd.analysis.scalars import TermWriter
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NONNEGATIVE, plus, times
from bnd.kernel.terms import ONE, Term, ln, maximum, minimum
from bnd.search.budget import Budget, Undecided
from bnd.search.parameters.samples import Sample

_MAX_ROWS = 1500


@dataclass(frozen=True, slots=True)
class Constraint:
    form: Form  # at most zero
    sources: frozenset[int]


class _WriterNearSample(TermWriter):
    """A value is written before its case is narrowed to the signs that the sample has."""

    def __init__(self, context: Context, sample: Sample) -> None:
        super().__init__(context)
        self._sample = sample

    def magnitude(self, term: Term) -> Term:
        return -self.defined(term) if self._sample(self.forms.scalar(term)) < 0 else self.defined(term)


class ScaleElimination:
    """Right wherever the scalars in `trace` have the signs that they have at the sample."""

    def __init__(
        self, forms: list[Form], unknowns: list[Term], context: Context, sample: Sample, budget: Budget
    ) -> None:
        self.context, self.sample = context, sample
        self.trace: list[Scalar] = []
        self.pivots: list[Scalar] = []  # those that the values divide by
        self._stages: list[tuple[Term, list[Form], list[Form]]] = []
        ranges = [{ln(x): UNIT if x.op == "small" else -UNIT} for x in unknowns if x.op != "positive"]
        rows = [Constraint(form, frozenset([i])) for i, form in enumerate([*forms, *ranges])]
        waiting = list(unknowns)
        while waiting:
            budget.spend()
            scale = min(waiting, key=lambda name: self._cost(rows, ln(name)))
            waiting.remove(scale)
            rows = self._eliminated(rows, scale)
        self.left_over = [row.form for row in rows]

    def _cost(self, rows: list[Constraint], atom: Term) -> int:
        signs = [self.sample(row.form[atom]) > 0 for row in rows if atom in row.form]
        return signs.count(True) * signs.count(False) - len(signs)

    def _eliminated(self, rows: list[Constraint], scale: Term) -> list[Constraint]:
        atom = ln(scale)
        uppers: list[Constraint] = []
        lowers: list[Constraint] = []
        kept: list[Constraint] = []
        for row in rows:
            amount = row.form.get(atom, NOUGHT)
            if type(amount) is Ratio:
                self.trace.append(amount)
            value = self.sample(amount)
            if value:
                (uppers if value > 0 else lowers).append(row)
            else:
                kept.append(Constraint({a: c for a, c in row.form.items() if a is not atom}, row.sources))
        self._stages.append((scale, [row.form for row in uppers], [row.form for row in lowers]))
        if len(kept) + len(uppers) * len(lowers) > _MAX_ROWS:
            raise Undecided("there are too many ways to trade the open scales against each other")
        for upper in uppers:
            for lower in lowers:
                sources = upper.sources | lower.sources
                # Chernikov: a row from more sources than this follows from the others.
                if len(sources) <= len(self._stages) + 1 and not any(row.sources <= sources for row in kept):
                    form = combined([(upper.form, -lower.form[atom]), (lower.form, upper.form[atom])])
                    kept = [row for row in kept if not sources < row.sources] + [Constraint(form, sources)]
        return kept

    def values(self, known: dict[Term, Form], constants: bool, other_end: bool = False) -> dict[Term, Term]:
        """Each scale goes no further from 1 than it must. `known` gives logarithms that were not eliminated.

        A positive scale goes as high as it may. With `other_end`, each goes the other way where it can.
        """
        known, found = dict(known), {}
        for scale, uppers, lowers in reversed(self._stages):
            upper = scale.op == "small" or (scale.op == "positive" and bool(uppers))
            upper ^= other_end and bool(lowers if upper else uppers)
            bounds, pivots = [], []
            for form in uppers if upper else lowers:
                rest = {a: c for a, c in form.items() if a is not ln(scale) and (constants or a.varies)}
                parts = [(known.get(a, {a: UNIT}), -c / form[ln(scale)]) for a, c in rest.items()]
                bounds.append(combined(parts))
                pivots.append(form[ln(scale)])
            kept = self.undominated(bounds, least=upper)
            self.pivots += [pivot for bound, pivot in zip(bounds, pivots, strict=True) if bound in kept]
            if len(kept) == 1 and not (constants and scale.integer):
                known[ln(scale)] = kept[0]
            terms = [self.product(bound) for bound in kept if bound or scale.op == "positive"] or [ONE]
            found[scale] = (minimum if upper else maximum)(*terms)
        return found

    def undominated(self, forms: list[Form], least: bool) -> list[Form]:
        return undominated(forms, lambda a, b: self._at_most(b, a) if least else self._at_most(a, b))

    def _at_most(self, left: Form, right: Form) -> bool:
        gap = difference(right, left).items()
        region, signs = self.context.region, self.context.signs
        return not plus(times(region.sign(amount), signs.sign(atom)) for atom, amount in gap) & ~NONNEGATIVE

    def product(self, form: Form) -> Term:
        return _WriterNearSample(self.context, self.sample).monomial(form)
