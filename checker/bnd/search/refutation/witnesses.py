"""Proposes counterexamples to "<~": values far out pick a curve, and the worst quantities along it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, product

from flint import fmpq

from bnd.kernel.forms import Forms
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import ANY, NIL, POSITIVE
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    exp,
    floored_log,
    number,
    replaced,
    substitute,
    subterms,
    variables,
)
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.parameters.domain import begin
from bnd.search.proofs.goals import GoalProver
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.proving import needed_effort
from bnd.search.proofs.styles import Effort, Style
from bnd.search.refutation.confirming import UNBOUNDED
from bnd.search.refutation.curves import Curve, patterns, rays
from bnd.search.refutation.extremes import Extremes, in_order
from bnd.search.refutation.growth import ALONG, NOISE, Growth
from bnd.search.refutation.instances import (
    Values,
    bearing_on,
    free_scales,
    instance,
    sign_of_constant,
    without_slack,
)
from bnd.search.refutation.models import refuting_values
from bnd.search.refutation.sites import Site, is_adaptable, placed

STEEP = number(1000)  # an exponent above those that people write
MANY_LOGS = number(40)  # likewise for a power of a log
FAR = ALONG**STEEP
_SMALL_NUMBERS = (1, 2, 3, 4, 5, 10, 20)
DEGREES = (1, 10, 1000)  # of a given's poly: the least that does harm reads best
_SIMPLE_CURVES, _CURVES_WITH_LOGS = 16, 250  # all that there are for four scales, and for two
_CONFIRMATIONS = 6  # for each degree; each takes the kernel some milliseconds
# What a logarithm has to gain between the far stations to pass for a power of log t, and for one of t.
_RISES = (6, 1e170)


@dataclass(frozen=True)
class FoundCurve:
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


class CurveSearch:
    """For one goal, at `values` of the parameters and of its indices. `factor` is each given's constant."""

    def __init__(
        self,
        statement: Statement,
        position: int,
        values: Values,
        budget: Budget,
        thorough: bool = True,
        factor: Term = ONE,
    ) -> None:
        self._site = partial(Site, statement, position=position, budget=budget)
        self._values, self._budget, self._factor = values, budget, factor
        drifting = {name for name, value in values.items() if name.op == "param" and value.varies}
        usable = tuple(
            given
            for given in statement.hypotheses
            if given.after <= position
            and not (is_adaptable(given, drifting) or any(c.free & drifting for c in given.when))
        )
        here = instance(
            replace(statement, hypotheses=usable, goals=(Goal(statement.goals[position].claim),)), values
        )
        self._claim = replace(here.goals[0].claim, depends=None)
        self._givens = bearing_on(here, [self._claim])
        self._chosen = in_order({choice.scale: choice.value for choice in here.choices if choice.value})
        written = [self._claim, *[c for given in self._givens for c in (given.claim, *given.provided)]]
        self._terms = sides(*written)
        ranges = sides(*[claim.substituted(values) for claim in statement.goals[position].within])
        self.scales = free_scales(here, *self._terms, *ranges)
        needed = variables(*self._terms)
        for name in needed:
            needed += [other for other in variables(self._chosen.get(name, ONE)) if other not in needed]
        self._chosen = {name: value for name, value in self._chosen.items() if name in needed}
        self._quantities = [name for name in needed if name.op == "quantity"]
        self._forms, self._thorough = Forms(), thorough
        self._effort = needed_effort([*self._terms, *self._chosen.values()])

    def find(
        self, curves: list[Curve] | None = None, hint: dict[Term, fmpq] | None = None
    ) -> FoundCurve | None:
        """`hint` is a model at which a proof of this very statement got stuck."""
        for degree in DEGREES if given_degrees(self._givens) else (0,):
            givens = with_degree(self._givens, degree)
            models = self._worst_cases(givens)
            candidates = self._candidates(givens, models, hint) if curves is None else product(curves, models)
            for curve, worst, growth, excess in islice(self._promising(givens, candidates), _CONFIRMATIONS):
                with giving_way():
                    site = self._site(self._values | curve, degree=number(degree))
                    if (quantities := refuting_values(site, worst, excess)) is not None:
                        found = FoundCurve(self._claim, number(degree), curve, quantities, growth)
                        return self._plainer(givens, site, curve, worst, number(degree)) or found
        return None

    def _plainer(
        self, givens: list[Hypothesis], site: Site, curve: Curve, worst: Values, degree: Term
    ) -> FoundCurve | None:
        """The same witness with the least small number that does in place of a large one."""
        large = [part for part in subterms(*worst.values()) if part in (STEEP, MANY_LOGS)]
        models = [
            {name: replaced(value, dict.fromkeys(large, number(small))) for name, value in worst.items()}
            for small in _SMALL_NUMBERS * bool(large)
        ]
        for _, values, growth, excess in islice(self._promising(givens, product([curve], models)), 2):
            with giving_way():
                if (quantities := refuting_values(site, values, excess)) is not None:
                    return FoundCurve(self._claim, degree, curve, quantities, growth)
        return None

    def _promising(
        self, givens: list[Hypothesis], candidates: Iterable[tuple[Curve, Values]]
    ) -> Iterator[tuple[Curve, Values, Growth, Term]]:
        """Each with what the ratio seems to outgrow. Those that are too large to evaluate come last."""
        limits = [n for n in variables(*self._terms, *self._chosen.values()) if n.op in ("slack", "degree")]
        sizes = {name: number(3) if name.op == "degree" else ONE / STEEP for name in limits}  # any will do
        cautious = any(name.op == "degree" for name in limits if name not in given_degrees(self._givens))
        doubtful = []
        for curve, quantities in candidates:
            self._budget.spend()
            scales, choices = placed(curve | self._chosen)
            scales |= {scale: clamped(scale, value) for scale, value in choices.items()}
            growth = Growth(sizes | scales | quantities)
            rise = growth.rise(self._claim.left / self._claim.right)
            if (rise is None or rise > NOISE) and all(_seems_met(given, growth) for given in givens):
                steps = 0 if cautious or rise is None else sum(bool(rise > least) for least in _RISES)
                if rise is None:
                    doubtful.append((curve, quantities, growth, UNBOUNDED[steps]))
                else:
                    yield curve, quantities, growth, UNBOUNDED[steps]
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
            (ONE, MANY_LOGS, False),
            (ONE, HALF, False),
        ]
        if self._effort == Effort.EXACT:
            variants += [(TWO, ZERO, False), (STEEP, ZERO, False)]
        has_reals = any(name.sign == ANY for name in self._quantities)
        trials: list[tuple[tuple[Term, Term, bool], bool, Values]] = [
            (variant, lowest, {}) for variant in variants for lowest in (False, True)[: 1 + has_reals]
        ]
        trials += [(variants[0], False, {name: ZERO}) for name in _cofactors(givens)]
        for variant, lowest, zeros in trials:
            claims = [_iterated(given.claim.substituted(zeros)) for given in givens]
            kept = [
                replace(g, claim=c) for g, c in zip(givens, claims, strict=True) if shape_sign(c.left) != NIL
            ]
            extremes = Extremes(
                kept, self._forms, sign_of_constant, partial(_loosened, *variant), _far, lowest
            )
            with giving_way():
                extremes.against([self._claim.substituted(zeros)])
                values = in_order(extremes.complete() | zeros)
                # One that only such givens bound is as good at zero.
                values |= {name: ZERO for name in self._quantities if zeros and name not in values}
                if values not in found and all(name in values for name in self._quantities):
                    found.append(values)
        return found

    def _candidates(
        self, givens: list[Hypothesis], models: list[Values], hint: dict[Term, fmpq] | None
    ) -> Iterator[tuple[Curve, Values]]:
        simple = patterns(
            self.scales, plain=True, limit=_SIMPLE_CURVES if len(self.scales) <= _SIMPLE_CURVES // 2 else 0
        )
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
            for curve in islice(patterns(self.scales, plain=False, limit=_CURVES_WITH_LOGS), 1, None):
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
        except Undecided:
            return {}
        return None


def _iterated(claim: Claim) -> Claim:
    """`T <~ n*log(T)` bounds T by about n*log(n): what the right side is once it is put into its own log."""
    name, right = claim.left, claim.right
    logs = [part for part in subterms(right) if part.op in ("ln", "log") and part.args[0] is name]
    if name.op != "quantity" or not logs:
        return claim
    rough = substitute(right, {name: exp(ONE)})
    return replace(claim, right=substitute(right, {name: exp(ONE) + rough}))


def _cofactors(givens: list[Hypothesis]) -> list[Term]:
    """Quantities that multiply another on the left of a given: at zero, they free it of that bound."""
    products = [given.claim.left for given in givens if given.claim.left.op == "mul"]
    shared = [[name for name in variables(left) if name.op == "quantity"] for left in products]
    return list(dict.fromkeys(n for names in shared if len(names) > 1 for n in names if n.sign != POSITIVE))


def _seems_met(given: Hypothesis, growth: Growth) -> bool:
    return not _fails(growth, given.claim) or any(_fails(growth, proviso) for proviso in given.provided)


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
    return FAR if upper else ONE / FAR


def _fails(growth: Growth, claim: Claim) -> bool:
    ratio = claim.left / claim.right
    if growth.rise(ratio) is None:
        return growth.rise(claim.left) is not None and growth.vanishes(claim.right)
    return bool(growth.is_unbounded(ratio)) or (claim.op != "<~" and growth.exceeds_one(ratio))
