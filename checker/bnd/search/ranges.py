"""Finds conditions that hold a scale between two constants, or that no values of the scales meet."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from flint import arb, ctx

from bnd.analysis.order import outwards
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, Term, minimum
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.choosing import Chooser, NoChoice
from bnd.search.choices.systems import DEGREE
from bnd.search.outcome import Vacuity
from bnd.search.parameters.domain import SECONDS
from bnd.search.parameters.regions import explore
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.goals import GoalProver
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import certified, needed_effort, start
from bnd.search.proofs.styles import Style
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values, free_scales, instance, points_near
from bnd.search.refutation.points import candidate_points, holds_at


def collapsed_range(statement: Statement, conditions: list[int]) -> Vacuity | None:
    budget = Budget(SECONDS)
    choices = tuple(choice for choice in statement.choices if choice.value)
    hypotheses = tuple(replace(statement.hypotheses[i], after=0) for i in conditions)
    narrowed = Statement(statement.assumptions, hypotheses, choices, ())
    scales = free_scales(narrowed, *sides(*[given.claim for given in hypotheses]))
    for values in _suspect_parameters(narrowed, scales, budget):
        here = instance(narrowed, values)
        moving: set[Term] = set()
        if len(scales) > 1:
            _pinning(here, minimum(*map(outwards, scales)), moving, budget, quickly=True)
        for scale in scales:
            if scale not in moving and (used := _pinning(here, outwards(scale), moving, budget)):
                at_fault = [i for i in conditions if _is_among(statement.hypotheses[i], values, here, used)]
                return Vacuity("range", tuple(at_fault), values, scale)
        exact = [given.claim for given in here.hypotheses if given.claim.op != "<~"]
        if exact and not choices and not _has_a_point(exact, scales) and _nowhere(here, scales, budget):
            if certified(replace(here, goals=(Goal(Claim(ALONG, "<", ONE)),)), budget):
                return Vacuity("range", tuple(conditions), values, scales[0])
            raise Undecided("no values of the scales were found that meet the conditions")
    return None


def _is_among(given: Hypothesis, values: Values, here: Statement, used: set[int]) -> bool:
    return given.claim.substituted(values) in [here.hypotheses[i].claim for i in used]


def _suspect_parameters(narrowed: Statement, scales: list[Term], budget: Budget) -> Iterator[Values]:
    """Some values, and any at which a scale cannot be followed outwards by the others."""
    claims = [c for given in narrowed.hypotheses for c in (given.claim, *given.when)]
    terms = [*sides(*claims), *[choice.value for choice in narrowed.choices if choice.value]]
    if all(name.op != "param" for term in terms for name in term.free):
        yield {}
        return
    context = start(narrowed, Forms(), budget).context
    for sample in islice(generic_samples(context), 1):
        yield from points_near(narrowed, context, sample, 3 if all(c.op == "<~" for c in claims) else 8)
    goals = tuple(
        Goal(replace(given.claim, op="<~", depends=None), given.when) for given in narrowed.hypotheses
    )
    if any(name.op == "slack" for term in terms for name in term.free):
        return
    if failure := _nowhere(narrowed, scales, budget):
        yield from points_near(narrowed, failure.context, failure.sample, 3)
    for scale in scales:
        failures = []
        for value in (ALONG, ONE / ALONG) if scale.op == "positive" else (None,):
            own = (Choice(scale, value),) if value else ()
            others = tuple(Choice(other, None) for other in scales if other is not scale)
            followed = Statement(narrowed.assumptions, (), (*narrowed.choices, *own, *others), goals)
            if not (failure := _no_choice(followed, budget)):
                break
            failures.append(failure)
        else:
            for failure in failures:
                yield from points_near(narrowed, failure.context, failure.sample, 2)


def _nowhere(narrowed: Statement, scales: list[Term], budget: Budget) -> NoChoice | None:
    """None if values of the scales are found that meet the exact conditions."""
    exact = tuple(Goal(given.claim, given.when) for given in narrowed.hypotheses if given.claim.op != "<~")
    choices = (*narrowed.choices, *[Choice(scale, None) for scale in scales])
    return _no_choice(Statement(narrowed.assumptions, (), choices, exact), budget) if exact else None


def _no_choice(statement: Statement, budget: Budget) -> NoChoice | None:
    try:
        explore(start(statement, Forms(), budget, (DEGREE,)).context, budget, Chooser(budget).solve)
    except NoChoice as failure:
        return failure
    return None


def _pinning(
    here: Statement, size: Term, moving: set[Term], budget: Budget, quickly: bool = False
) -> set[int] | None:
    """The conditions that bound the size. `moving` gains the scales that are seen to be unbounded."""
    bounded = replace(here, goals=(Goal(Claim(size, "<~", ONE)),))
    if not needed_effort(bounded.terms()):
        context = start(bounded, Forms(), budget).context.choosing(()).proving(0, frozenset())
        try:
            GoalProver(context, budget).prove(context, Style(whole=True))
        except Stuck as stuck:
            moving.update(atom.args[0] for atom, value in stuck.model.items() if value and atom.op == "ln")
            return None
    theorem = None if quickly else certified(bounded, budget)
    return theorem.ledgers[0].hypotheses if theorem else None


def _has_a_point(claims: list[Claim], scales: list[Term]) -> bool:
    with ctx.workprec(256):
        for point in candidate_points(scales, 400):
            known = {scale: arb(value) for scale, value in point.items()}
            if all(holds_at(claim, point, known) for claim in claims):
                return True
    return False
