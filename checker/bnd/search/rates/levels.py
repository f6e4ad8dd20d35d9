"""Restates a cost such as `2^L` or a sum over levels in powers, for the linear programme.

This only guides the search: what comes of it is certified on the statement as it was written.
"""

from __future__ import annotations

from dataclasses import replace

from bnd.analysis.order import growth, outwards
from bnd.analysis.scalars import TermWriter
from bnd.kernel.context import Context
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.terms import ONE, Term, floored_log, ln, rebuilt, substitute, subterms
from bnd.search.refutation.extremes import inlined


def behind(statement: Statement, *terms: Term) -> list[Term]:
    """The terms, and all that the givens bound them by."""
    found, waiting = list(terms), list(statement.hypotheses)
    for term in found:
        for given in [g for g in waiting if any(n.op == "quantity" for n in g.claim.left.free & term.free)]:
            waiting.remove(given)
            found += [side for claim in (given.claim, *given.provided) for side in (claim.right, claim.left)]
    return found


def _exponents(*terms: Term) -> list[Term]:
    return [part.args[-1] for part in subterms(*terms) if part.op in ("pow", "exp") and part.args[-1].varies]


def _by_its_ends(term: Term) -> Term:
    """A geometric sum is as large as its end terms, and a sum of powers is that times its length."""
    if not term.args or not term.varies:
        return term
    if term.op != "sum":
        return rebuilt(term.op, tuple(map(_by_its_ends, term.args)))
    index, low, high, body = term.args
    first, last = (substitute(_by_its_ends(body), {index: end}) for end in (low, high))
    return first + last * (ONE if any(index in power.free for power in _exponents(body)) else high)


class Levels:
    """A level is an open scale in an exponent of the target. In `statement` it stands for its exponential."""

    def __init__(self, statement: Statement, target: Term) -> None:
        parts = behind(statement, target)
        asked = behind(statement, target, *[goal.claim.left for goal in statement.goals])
        self.has_sums = any(part.op == "sum" and part.varies for part in subterms(*asked))
        raised = _exponents(*map(_by_its_ends, parts) if self.has_sums else parts)
        opened = [choice.scale for choice in statement.choices if choice.value is None]
        self._levels = [x for x in opened if x.op == "large" and self._is_linear(x, raised)]
        self.are_used = self.has_sums or bool(self._levels)
        self.statement, self.target = statement, target
        if self.are_used:
            self.target = self._in_powers(_by_its_ends(target))
            self.statement = replace(
                statement,
                hypotheses=tuple(replace(h, claim=self._restated(h.claim)) for h in statement.hypotheses),
                goals=tuple(replace(goal, claim=self._restated(goal.claim)) for goal in statement.goals),
            )

    @staticmethod
    def _is_linear(scale: Term, exponents: list[Term]) -> bool:
        atoms = [atom for power in exponents for atom in Forms().value(power) if scale in atom.free]
        return bool(atoms) and all(atom is scale for atom in atoms)

    def _restated(self, claim: Claim) -> Claim:
        left, right = (self._in_powers(_by_its_ends(side)) for side in (claim.left, claim.right))
        return replace(claim, left=left, right=right)

    def _in_powers(self, term: Term) -> Term:
        if term.free.isdisjoint(self._levels):
            return term
        if not term.args:
            return floored_log(term)
        args = list(map(self._in_powers, term.args))
        if term.op in ("pow", "exp"):
            args[-1] = substitute(term.args[-1], {level: ln(level) for level in self._levels})
        return rebuilt(term.op, tuple(args))

    def choices(self, values: dict[Term, Term], context: Context) -> tuple[Choice, ...]:
        """For the statement as it was written."""
        if self._levels and values:
            values = inlined(values)
            values |= {level: _logarithm(values[level], context) for level in self._levels}
        return tuple(Choice(scale, value) for scale, value in values.items())


def _logarithm(value: Term, context: Context) -> Term:
    """log(eps^-a) is a * log(1/eps)."""
    form, scales = context.forms.log(value), [name for name in value.free if name.varies]
    if len(scales) == 1 and list(form) == [ln(scales[0])] and scales[0].op != "positive":
        return TermWriter(context).term(growth(form, scales[0])) * floored_log(outwards(scales[0]))
    return floored_log(value) if scales else ONE
