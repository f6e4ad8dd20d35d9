"""Finds conditions that hold a scale between two constants, or that no values of the scales meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

from flint import arb, ctx

from bnd.analysis.order import outwards
from bnd.kernel.context import Assumed
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, clamped, sides
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, ceil, minimum, number, substitute, variables
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.choices.choosing import Chooser, NoChoice
from bnd.search.opened import chosen
from bnd.search.outcome import PROVED, Vacuity
from bnd.search.parameters.samples import generic_samples
from bnd.search.proofs.proving import certified, start
from bnd.search.refutation.confirming import absurdity, meets_givens
from bnd.search.refutation.curves import patterns
from bnd.search.refutation.edges import along_a_curve, at_a_point
from bnd.search.refutation.estimates import FarBounds
from bnd.search.refutation.extremes import in_order, inlined
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values, free_scales, instance, is_true, points_near, without_slack
from bnd.search.refutation.points import BITS, candidate_points, may_hold_at
from bnd.search.refutation.roots import roots
from bnd.search.refutation.sites import Site, is_open
from bnd.search.refutation.witnesses import CurveSearch

_SAMPLES = 4  # simple values of the parameters; each costs an attempt at a proof for each scale
_CURVES = 40  # likewise
_STEPS = 2000  # of one attempt among several: about half a second
_AHEAD = number(10)  # a power of t above those that conditions hold
_POINTS = 400  # each costs only some balls


def collapsed_range(statement: Statement) -> Vacuity | None:
    """Raises Undecided where it sees neither a collapse nor room for the scales."""
    stated = (*statement.hypotheses, *statement.general)
    positions = [position for position, given in enumerate(stated) if not is_open(given)]
    positions = _binding(statement, positions)
    if not positions:
        return None
    ground, general = (
        tuple(replace(stated[own], after=0) for own in positions if (own < len(statement.hypotheses)) is side)
        for side in (True, False)
    )
    choices = tuple(choice for choice in statement.choices if choice.value)
    found = _ScaleRange(Statement(statement.assumptions, ground, choices, (), general), Budget()).collapse()
    return found and replace(found, hypotheses=tuple(positions[own] for own in found.hypotheses))


def _binding(statement: Statement, positions: list[int]) -> list[int]:
    """Without the conditions that one scale meets by running out, whatever the others are."""
    stated, assumed = (*statement.hypotheses, *statement.general), Assumed(statement.assumptions)
    chosen = [term for choice in statement.choices if choice.value for term in (choice.scale, choice.value)]

    def is_met_far_out(given: Hypothesis, scale: Term, is_rising: bool) -> bool:
        other, own = sides(given.claim) if is_rising else sides(given.claim)[::-1]
        is_plain = not (given.provided or given.indices or other.has_limit or scale in other.free)
        is_lone = own is scale and is_plain and scale.op != ("small" if is_rising else "large")
        return is_lone and (is_rising or (not scale.integer and assumed.holds(Claim(ZERO, "<", other))))

    places, left = defaultdict[Term, list[int]](list), set(positions)
    for position in positions:
        for name in variables(*sides(*stated[position].claims)):
            places[name].append(position)
    fixed = frozenset().union(*[term.free for term in chosen])
    waiting = [name for name in reversed(places) if name.op in SCALES and name not in fixed]
    while waiting:
        scale = waiting.pop()
        own = [n for n in places[scale] if n in left]
        if any(all(is_met_far_out(stated[n], scale, way) for n in own) for way in (True, False)):
            left.difference_update(own)
            freed = variables(*[side for n in own for side in sides(*stated[n].claims)])
            waiting += [name for name in freed if name.op in SCALES and name not in fixed]
    return [position for position in positions if position in left]


class _ScaleRange:
    """Of a statement that has only conditions."""

    def __init__(self, statement: Statement, budget: Budget) -> None:
        self._statement, self._budget = statement, budget
        claims = [claim for given in (*statement.hypotheses, *statement.general) for claim in given.claims]
        self._scales = free_scales(statement, *sides(*claims))
        self._exact = [Goal(h.claim, h.when) for h in statement.hypotheses if h.claim.op != "<~"]
        self._failures: list[NoChoice] = []

    def collapse(self) -> Vacuity | None:
        statement = self._statement
        if self._all_run_out():
            return None
        doubtful = [scale for scale in self._scales if statement.general or not self._can_be_followed(scale)]
        is_inhabited = not self._exact or self._can_be_met(self._exact, dict.fromkeys(self._scales))
        for values in self._suspect_parameters() if doubtful or self._exact else ():
            for scale in self._scales if self._exact else doubtful:
                if used := self._implying(values, Claim(outwards(scale), "<~", ONE)):
                    return Vacuity("range", used, values, scale)
            if not is_inhabited and not self._has_a_point(values):
                if used := self._implying(values, absurdity(along_a_curve=False)):
                    return Vacuity("range", used, values, next(iter(self._scales), None))
                raise Undecided("no values of the scales were found that meet the conditions")
        if not all(map(self._runs_out, self._scales if self._exact else doubtful)):
            raise Undecided("the conditions could not be shown to leave each scale unbounded")
        if not (self._scales or is_inhabited):
            raise Undecided("the conditions could not be shown to hold for all parameters")
        return None

    def _all_run_out(self) -> bool:
        """Along one curve: at one pace, or with one scale far ahead, or along one that sampling finds."""
        even = {scale: ONE / ALONG if scale.op == "small" else ALONG for scale in self._scales}
        if not even or any(map(self._is_curve, (*self._tight(even), even))):
            return bool(even)
        slowest = minimum(*[ONE / scale if scale.op == "small" else scale for scale in even])
        bounded = replace(self._statement, goals=(Goal(Claim(slowest, "<~", ONE)),))
        if all(name.op != "param" for name in variables(*bounded.terms())):
            with giving_way():
                return along_a_curve(bounded, 0, {}, self._budget.capped(_STEPS), _POINTS) is not None
        ahead = [even | {scale: pace**_AHEAD} for scale, pace in even.items() if len(even) > 1]
        return bool(self._exact) and any(map(self._is_curve, ahead))

    def _tight(self, curve: Values) -> Iterator[Values]:
        """With one scale where an exact condition on others too is tight, if it then runs out."""
        for goal, scale in product(self._exact, reversed(self._scales)):
            for root in (
                roots(scale, *sides(goal.claim))[:1] if scale in goal.claim.free and not scale.integer else ()
            ):
                whole = {name: ceil(pace) if name.integer else pace for name, pace in curve.items()}
                with giving_way():
                    estimates = FarBounds(Assumed(self._statement.assumptions).context.signs)
                    value = substitute(root, whole)
                    sizes = (
                        (value, ONE / value)
                        if scale.op == "positive"
                        else (value if scale.op == "large" else ONE / value,)
                    )
                    if root.varies and any(
                        estimates.is_unbounded(estimates.bound(size, False)) for size in sizes
                    ):
                        yield whole | {scale: value}

    def _is_curve(self, scales: Values) -> bool:
        """Whether it meets the conditions, for all parameters."""
        with giving_way():
            return bool(scales) and meets_givens(
                Site(self._statement, scales, self._budget.capped(_STEPS), general=True), {}
            )
        return False

    def _runs_out(self, scale: Term) -> bool:
        bounded = replace(self._statement, goals=(Goal(Claim(outwards(scale), "<~", ONE)),))
        if all(name.op != "param" for name in variables(*bounded.terms())):
            if CurveSearch(bounded, 0, {}, self._budget).find():
                return True
            with giving_way():
                if along_a_curve(bounded, 0, {}, self._budget.capped(_STEPS), _POINTS):
                    return True
        if self._exact and not self._statement.general:
            goals = [Goal(h.claim, h.when) for h in self._statement.hypotheses]
            ways = [scale, ONE / scale] if scale.op == "positive" else [outwards(scale)]
            scales = dict.fromkeys(self._scales)
            if any(self._can_be_met([*goals, Goal(Claim(ALONG, "<~", way))], scales) for way in ways):
                return True
        curves = patterns(self._scales, plain=False, limit=_CURVES)
        return any(curve[scale].varies and self._is_curve(curve) for curve in curves)

    def _can_be_followed(self, scale: Term) -> bool:
        """By the others, for all parameters, up to constants and with no slack."""
        goals = [
            Goal(Claim(without_slack(h.claim.left), "<~", without_slack(h.claim.right)), h.when)
            for h in self._statement.hypotheses
        ]
        others: dict[Term, Term | None] = {other: None for other in self._scales if other is not scale}
        if scale.op != "positive":
            return self._can_be_met(goals, others)
        return any(self._can_be_met(goals, others | {scale: value}) for value in (ALONG, ONE / ALONG))

    def _can_be_met(self, goals: list[Goal], values: dict[Term, Term | None]) -> bool:
        choices = (*self._statement.choices, *[Choice(scale, value) for scale, value in values.items()])
        problem = Statement(self._statement.assumptions, (), choices, tuple(goals))
        with giving_way():
            try:
                return chosen(problem, Chooser(self._budget.without_hard_cases())).verdict == PROVED
            except NoChoice as failure:
                self._failures.append(failure)
        return False

    def _suspect_parameters(self) -> Iterator[Values]:
        """Some simple values, some at which no choice was found, and some at which a condition can fail."""
        statement, seen = self._statement, []
        context = start(statement, Forms(), self._budget).context
        cases = [(context, sample) for sample in islice(generic_samples(context), 1)]
        for case, sample in (*cases, *[(failure.context, failure.sample) for failure in self._failures]):
            for values in points_near(statement, case, sample, _SAMPLES):
                if values not in seen:
                    seen.append(values)
                    yield values
        for condition in self._exact if seen and seen[0] and self._failures else ():
            asked = Statement(statement.assumptions, (), statement.choices, (condition,))
            with giving_way():
                if found := at_a_point(asked, 0, seen[0], self._budget, _POINTS):
                    yield found.params

    def _implying(self, values: Values, claim: Claim) -> tuple[int, ...]:
        """The conditions from which the kernel derives the claim, at these parameters."""
        hypotheses = self._statement.hypotheses
        in_force = [n for n, given in enumerate(hypotheses) if all(is_true(c, values) for c in given.when)]
        theorem = certified(replace(instance(self._statement, values), goals=(Goal(claim),)), self._budget)
        return tuple(in_force[n] for n in sorted(theorem.ledgers[0].hypotheses)) if theorem else ()

    def _has_a_point(self, values: Values) -> bool:
        here = instance(self._statement, values)
        chosen = inlined(in_order({c.scale: clamped(c.scale, c.value) for c in here.choices if c.value}))
        claims = [h.claim.substituted(chosen) for h in here.hypotheses if h.claim.op != "<~"]
        claims = [Claim(without_slack(c.left), c.op, without_slack(c.right)) for c in claims]
        with ctx.workprec(BITS):
            for point in candidate_points(self._scales, _POINTS):
                known = {scale: arb(value) for scale, value in point.items()}
                if all(may_hold_at(claim, point, known) for claim in claims):
                    with giving_way():
                        numbers = {scale: number(value) for scale, value in point.items()}
                        if meets_givens(Site(self._statement, values | numbers, self._budget, ONE), {}):
                            return True
        return False
