"""For a `poly` in a choice whose degree cannot simply be large."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Statement
from bnd.kernel.terms import ZERO, Term, ln, number, rebuilt, subterms, variable, variables
from bnd.search.budget import Budget
from bnd.search.choices.choosing import NoChoice
from bnd.search.choices.duals import no_choice_works
from bnd.search.choices.systems import ChoiceSystem, Logs
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import start


def _opened(statement: Statement, degrees: list[Term]) -> tuple[Statement, dict[Term, Term]]:
    """Each such poly becomes a large scale whose choice is open. Also gives the polys that these replace."""
    polys = [part for part in subterms(*statement.terms()) if part.op == "pow" and part.args[1] in degrees]
    scales = {poly: variable(f"poly {i}", "large") for i, poly in enumerate(polys)}

    def replaced(term: Term) -> Term:
        return scales.get(term) or (rebuilt(term.op, tuple(map(replaced, term.args))) if term.args else term)

    choices = [Choice(c.scale, c.value and replaced(c.value)) for c in statement.choices]
    goals = [
        replace(g, claim=replace(g.claim, left=replaced(g.claim.left), right=replaced(g.claim.right)))
        for g in statement.goals
    ]
    choices += [Choice(scale, None) for scale in scales.values()]
    return replace(statement, choices=tuple(choices), goals=tuple(goals)), scales


def exact_degrees(
    statement: Statement, degrees: list[Term], budget: Budget
) -> Iterator[tuple[tuple[Term, Term], ...]]:
    opened, scales = _opened(statement, degrees)
    context = start(opened, Forms(), budget).context
    for sample in islice(generic_samples(context), 1):
        system = ChoiceSystem(opened, [], context, sample, budget)
        values = system.solved(system.options[0], Logs.IGNORED, lossless=True).values({}, False)
        fixed = []
        for poly, scale in scales.items():
            base, degree = poly.args
            exponent = context.forms.log(values[scale]).get(ln(variables(base)[0]))
            value = (
                context.forms.field.term(exponent / context.forms.log(base).get(ln(variables(base)[0]), 1))
                if exponent
                else ZERO
            )
            fixed.append((degree, value if value.plain else ZERO))
        yield tuple(fixed)
    for whole in (0, 1, 2):
        yield tuple((degree, number(whole)) for degree in degrees)


def no_degree_works(statement: Statement, degrees: list[Term], budget: Budget) -> Counterexample | None:
    """If no large scale at all can stand for the poly, no degree can."""
    opened, _ = _opened(statement, degrees)
    context = start(opened, Forms(), budget).context
    for sample in islice(generic_samples(context), 1):
        return no_choice_works(opened, NoChoice(context, sample, ""), budget)
    return None
