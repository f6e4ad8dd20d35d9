"""Counterexamples to "<~". Far-out values pick a curve; the kernel then confirms, as a theorem in t, that the
givens hold along it and that the goal's ratio is unbounded.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product

from flint import fmpq

from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, clamped, range_claim, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    ceil,
    exp,
    floored_log,
    number,
    substitute,
    variable,
    variables,
)
from bnd.kernel.values import rational_value
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.parameters.domain import begin
from bnd.search.proofs.goals import GoalProver
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import certified, needed_effort
from bnd.search.proofs.styles import Effort, Style
from bnd.search.refutation.curves import LOG, Curve, patterns, rays
from bnd.search.refutation.extremes import Extremes, in_order, inlined
from bnd.search.refutation.growth import ALONG, Growth
from bnd.search.refutation.instances import Values, bearing_on, free_scales, sign_of_constant

_SLOW = floored_log(floored_log(LOG))
_FAR = ALONG ** number(1000)
_SHALLOW = ONE / number(10**5)
_CONFIRMATIONS = 6


@dataclass(frozen=True)
class Witness:
    claim: Claim
    degree: Term  # of each poly in the givens
    scales: Curve
    quantities: Values
    growth: Growth


def given_degrees(givens: list[Hypothesis]) -> list[Term]:
    return [
        name
        for given in givens
        for name in variables(*sides(given.claim, *given.provided))
        if name.op == "degree"
    ]


def with_degree(givens: list[Hypothesis], degree: int) -> list[Hypothesis]:
    """A counterexample may take any degree in a given."""
    values = dict.fromkeys(given_degrees(givens), number(degree))
    return [
        replace(
            g, claim=g.claim.substituted(values), provided=tuple(c.substituted(values) for c in g.provided)
        )
        for g in givens
    ]


def without_slack(term: Term) -> Term:
    return substitute(term, {name: ZERO for name in term.free if name.op == "slack"})


class CurveSearch:
    """For one goal of a statement without parameters. `factor` is the hidden constant of each given."""

    def __init__(
        self, statement: Statement, position: int, budget: Budget, thorough: bool = True, factor: Term = ONE
    ) -> None:
        self._statement, self._budget, self._factor = statement, budget, factor
        self._claim = replace(statement.goals[position].claim, depends=None)
        usable = tuple(given for given in statement.hypotheses if given.after <= position)
        self._givens = bearing_on(replace(statement, hypotheses=usable), [self._claim])
        self._chosen = in_order({choice.scale: choice.value for choice in statement.choices if choice.value})
        written = [self._claim, *[c for given in self._givens for c in (given.claim, *given.provided)]]
        self._terms = sides(*written)
        self.scales = free_scales(statement, *self._terms)
        needed = variables(*self._terms)
        for name in needed:
            needed += [other for other in variables(self._chosen.get(name, ONE)) if other not in needed]
        self._chosen = {name: value for name, value in self._chosen.items() if name in needed}
        self._quantities = [name for name in needed if name.op == "quantity"]
        self._forms, self._thorough = Forms(), thorough
        self._effort = needed_effort([*self._terms, *self._chosen.values()])

    def find(self, curves: list[Curve] | None = None, hint: dict[Term, fmpq] | None = None) -> Witness | None:
        """`hint` is a model at which a proof of this very statement got stuck."""
        for degree in (1, 10, 1000) if given_degrees(self._givens) else (0,):
            givens = with_degree(self._givens, degree)
            models = self._worst_cases(givens)
            candidates = self._candidates(givens, models, hint) if curves is None else product(curves, models)
            for curve, quantities, growth, goals in islice(
                self._promising(givens, candidates), _CONFIRMATIONS
            ):
                if holds_along(curve | self._chosen, quantities, goals, (), self._budget):
                    return Witness(self._claim, number(degree), curve, quantities, growth)
        return None

    def _promising(
        self, givens: list[Hypothesis], candidates: Iterable[tuple[Curve, Values]]
    ) -> Iterator[tuple[Curve, Values, Growth, list[Claim]]]:
        """Each with the claims that confirm it. Those that are too large to evaluate come last."""
        limits = [n for n in variables(*self._terms, *self._chosen.values()) if n.op in ("slack", "degree")]
        sizes = {name: number(3) if name.op == "degree" else ONE / number(1000) for name in limits}
        cautious = any(name.op == "degree" for name in limits if name not in given_degrees(self._givens))
        doubtful = []
        for curve, quantities in candidates:
            self._budget.spend()
            choices, known = placed(curve | self._chosen, {})
            known |= {choice.scale: clamped(choice.scale, choice.value) for choice in choices if choice.value}
            growth = Growth(sizes | known | quantities)
            grows = growth.is_unbounded(self._claim.left / self._claim.right)
            met = [] if grows is False else [_how_it_is_met(given, growth, cautious) for given in givens]
            if grows is not False and all(met):
                found = (
                    curve,
                    quantities,
                    growth,
                    [*filter(None, met), unbounded(self._claim, growth, cautious)],
                )
                if grows:
                    yield found
                else:
                    doubtful.append(found)
        yield from doubtful

    def _worst_cases(self, givens: list[Hypothesis]) -> list[Values]:
        """A slack leaves room for any power of a log. A given whose proviso fails says nothing. Under
        `exp`, hidden constants count.
        """
        found: list[Values] = []
        variants = [
            (self._factor, ZERO, False),
            (self._factor, ZERO, True),
            (ONE, ONE, False),
            (ONE, number(40), False),
            (ONE, HALF, False),
        ]
        if self._effort == Effort.EXACT:
            variants += [(TWO, ZERO, False), (number(1000), ZERO, False)]
        for variant in variants:
            extremes = Extremes(givens, self._forms, sign_of_constant, partial(_loosened, *variant), _far)
            try:
                extremes.against([self._claim])
                values = in_order(extremes.complete())
            except Undecided:
                continue
            if values not in found and all(name in values for name in self._quantities):
                found.append(values)
        return found

    def _candidates(
        self, givens: list[Hypothesis], models: list[Values], hint: dict[Term, fmpq] | None
    ) -> Iterator[tuple[Curve, Values]]:
        simple = patterns(self.scales, plain=True, limit=16 if len(self.scales) <= 8 else 0)
        yield from product(chain(simple, islice(rays(self.scales, hint or {}), 2)), models)
        if not self._thorough:
            return
        model = self._model(givens)
        if model is None:
            return
        for ray in rays([*self.scales, *self._quantities], model):
            curve = {name: ray[name] for name in self.scales}
            yield from (
                (curve, values) for values in (*models, {name: ray[name] for name in self._quantities})
            )
        if self._effort:
            for curve in islice(patterns(self.scales, plain=False, limit=250), 1, None):
                yield from ((curve, model) for model in models)

    def _model(self, givens: list[Hypothesis]) -> dict[Term, fmpq] | None:
        """Where the prover gets stuck, now with every given in force. None if it does not."""
        choices = tuple(Choice(name, value) for name, value in self._chosen.items())
        statement = Statement((), tuple(replace(g, after=0) for g in givens), choices, (Goal(self._claim),))
        context = begin(statement, self._forms, self._budget).context.choosing(()).proving(0, frozenset())
        effort = min(Effort.VALUES, needed_effort(statement.terms()))
        try:
            GoalProver(context, self._budget).prove(context, Style(effort, whole=True))
        except Stuck as stuck:
            return stuck.model
        except OutOfTime:
            raise
        except Undecided:
            return {}
        return None


def _how_it_is_met(given: Hypothesis, growth: Growth, cautious: bool) -> Claim | None:
    """Its claim, or the failure of one of its provisos."""
    if not _fails(growth, given.claim):
        return replace(given.claim, depends=None)
    for proviso in given.provided:
        if _fails(growth, proviso):
            return unbounded(proviso, growth, cautious) if proviso.op == "<~" else proviso.negated()
    return None


def _loosened(
    constant: Term, logs: Term, unprovided: bool, given: Hypothesis, bound: Term, upper: bool
) -> Term | None:
    if unprovided and given.provided:
        return None
    return loosened(bound, upper, logs, constant if given.claim.op == "<~" else ONE)


def loosened(bound: Term, upper: bool, logs: Term, factor: Term) -> Term:
    """The bound with its slack spent on a power of a log, and moved outwards by the factor.

    The power 1/2 stands for exp(sqrt(log)), which is beyond all powers of the log.
    """
    tight = without_slack(bound)
    if tight is not bound and logs is not ZERO:
        wide = substitute(bound, {name: ONE for name in bound.free if name.op == "slack"})
        room = floored_log(wide / tight if upper else tight / wide) ** logs
        factor *= exp(room) if logs is HALF else room
    return tight * factor if upper else tight / factor


def _far(upper: bool) -> Term:
    return _FAR if upper else ONE / _FAR


def _fails(growth: Growth, claim: Claim) -> bool:
    ratio = claim.left / claim.right
    return bool(growth.is_unbounded(ratio)) or (claim.op != "<~" and growth.exceeds_one(ratio))


def unbounded(claim: Claim, growth: Growth, cautious: bool) -> Claim:
    """That the ratio outgrows a function of t: the one that is easiest to compare it with."""
    rise = None if cautious else growth.rise(claim.left / claim.right)
    slow = _SLOW if rise is None or rise < 6 else LOG**_SHALLOW if rise < 1e170 else ALONG**_SHALLOW
    return Claim(claim.right * slow, "<~", claim.left)


def _on_the_range(scale: Term, value: Term) -> Term | None:
    """The value that a choice gives its scale, written without `min` and `max`, where that is plain
    to see.
    """
    if not value.free and (exact := rational_value(clamped(scale, value), {})) is not None:
        return number(exact)
    if value is ceil(ALONG) + HALF and scale.op != "small":
        return ceil(ALONG) + ONE if scale.integer else value
    for factor in value.args if value.op == "mul" else (value,):
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        outwards = exponent.op == "number" and (
            scale.op == "positive" or (exponent.value > 0) == (scale.op == "large")
        )
        if base not in (ALONG, LOG) or not outwards:
            return None
    return ceil(value) if scale.integer else value


def placed(scales: Values, quantities: Values) -> tuple[tuple[Choice, ...], Values]:
    """Choices for the scales that may need clamping, and a substitution for all else."""
    values: Values = {}
    choices = []
    for scale, value in in_order(scales).items():
        value = substitute(value, values)
        if known := _on_the_range(scale, value):
            values[scale] = known
        else:
            choices.append(Choice(scale, value))
    return tuple(choices), values | {
        name: substitute(value, values) for name, value in inlined(quantities).items()
    }


def holds_along(
    scales: Values,
    quantities: Values,
    claims: list[Claim],
    assumptions: tuple[Claim, ...],
    budget: Budget,
    provided: tuple[Claim, ...] = (),
) -> bool:
    """For every slack, and for every degree that was the theorem's to pick.

    An exact claim need only hold far out, so t starts at 2^64.
    """
    names = variables(*sides(*claims), *scales.values(), *quantities.values())
    free = {name: variable(f"{name.name}*", "param") for name in names if name.op in ("slack", "degree")}
    assumed = [Claim(ZERO, "<" if name.op == "slack" else "<=", param) for name, param in free.items()]
    choices, values = placed(
        *({n: substitute(v, free) for n, v in part.items()} for part in (scales, quantities))
    )
    ranges = [Goal(range_claim(c.scale, c.value)) for c in choices if c.value and c.scale.op != "positive"]
    goals = [Goal(claim.substituted(free | values)) for claim in claims]
    goals = [goal for goal in goals if goal.claim.left is not goal.claim.right or goal.claim.op == "<"]
    start = [Claim(TWO ** number(64), "<=", ALONG)] if any(goal.claim.op != "<~" for goal in goals) else []
    start += [claim.substituted(free | values) for claim in provided]
    statement = Statement((*assumptions, *assumed), tuple(map(Hypothesis, start)), choices, (*ranges, *goals))
    return certified(statement, budget, optional=len(ranges), patient=False) is not None
