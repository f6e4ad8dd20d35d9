"""From a proof that got stuck to a counterexample that a person can use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

from flint import fmpq

from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms, is_plain
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, TWO, ZERO, Term, ceil, number, substitute, subterms, variables
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.curves import LOG, patterns
from bnd.search.expansion import alternatives, without_numbers
from bnd.search.extremes import Extremes, in_order, inlined
from bnd.search.growth import ALONG
from bnd.search.instances import Values, instance, is_true, points_near, sign_of_constant
from bnd.search.outcome import Counterexample
from bnd.search.points import confirmed, point_against
from bnd.search.proving import certified
from bnd.search.samples import Sample, generic_samples
from bnd.search.witnesses import CurveSearch, Witness, holds_along


def refute(
    statement: Statement,
    position: int,
    context: Context,
    sample: Sample,
    budget: Budget,
    thorough: bool = True,
    hint: dict[Term, fmpq] | None = None,
) -> Counterexample | None:
    goal = statement.goals[position]
    exact = goal.claim.op != "<~"
    points = list(points_near(statement, context, sample, 1 if not thorough else 40 if exact else 12))
    if exact and thorough:
        more = islice(generic_samples(context, 60), 40)
        points += [values for other in more for values in points_near(statement, context, other, 0)]
    searched = 0
    for values in points:
        try:
            if not all(is_true(claim, values) for claim in goal.when):
                continue
            here = instance(statement, values)
            if exact:
                searched += 1
                found = _at_a_point(here, position, budget, 150 if searched < 4 and thorough else 25)
            elif searched < 3 or values is points[-1]:
                if len(points) > 2 and _holds(here, position, budget):
                    continue
                searched += 1
                witness = CurveSearch(here, position, budget, thorough).find(
                    hint=hint if values is points[-1] else None
                )
                found = witness and _described(statement, position, values, witness)
            else:
                continue
        except OutOfTime:
            raise
        except (Undecided, Rejected):
            continue
        if found:
            return replace(found, params=values)
    return None


def _holds(here: Statement, position: int, budget: Budget) -> bool:
    """Spares the search for a curve at parameter values where the goal is true."""
    kept = tuple(
        g for g in here.goals[:position] if ONE in (g.claim.left, g.claim.right) and g.claim.op == "<~"
    )
    givens = tuple(replace(given, after=0) for given in here.hypotheses if given.after <= position)
    goal = Goal(replace(here.goals[position].claim, depends=None))
    return (
        certified(replace(here, hypotheses=givens, goals=(*kept, goal)), budget, len(kept), quick=True)
        is not None
    )


def _at_a_point(here: Statement, position: int, budget: Budget, count: int) -> Counterexample | None:
    claim = here.goals[position].claim
    if is_plain(claim.left) and is_plain(claim.right):
        return Counterexample("point", {}, {}, {}) if confirmed(claim.negated()) else None
    return point_against(here, position, budget, count)


def _described(statement: Statement, position: int, values: Values, witness: Witness) -> Counterexample:
    growth, claim = witness.growth, witness.claim
    moving = {scale: value for scale, value in witness.scales.items() if value is not ONE}
    name, inverse = ALONG, False
    if len(moving) == 1 and next(iter(moving.values())) in (ALONG, ONE / ALONG):
        name = next(iter(moving))
        inverse = moving[name] is not ALONG
    guilty = _guilty(statement, position, values, witness)
    culprit = guilty[1] if guilty else claim.left
    return Counterexample(
        "curve",
        values,
        witness.scales,
        witness.quantities,
        ALONG,
        guilty[0] if guilty else statement.goals[position].claim.left,
        growth.order(culprit, name, inverse),
        growth.order(claim.right, name, inverse),
        growth.order(culprit / claim.right, name, inverse),
        ratios=growth.plotted(claim.left / claim.right),
    )


def _guilty(
    statement: Statement, position: int, values: Values, witness: Witness
) -> tuple[Term, Term] | None:
    """The fastest term of the left side with its givens put in: as it was written, and as it is on the curve."""

    def sign(exponent: Term) -> int:
        return sign_of_constant(substitute(exponent, values))

    def left_alone(quantity_is_large: bool) -> Term:
        raise Undecided("the quantity itself is guilty")

    givens = [g for g in statement.hypotheses if all(is_true(claim, values) for claim in g.when)]
    left = statement.goals[position].claim.left
    try:
        bounds = Extremes(givens, Forms(), sign, lambda _, bound, upper: bound, left_alone).against(
            [Claim(left, "<~", ONE)]
        )
        options = alternatives(substitute(left, inlined(in_order(bounds))), lambda part: part.varies, sign)
    except Undecided:
        return None
    numbers = values | {name: witness.degree for name in variables(*bounds.values()) if name.op == "degree"}
    numbers |= {name: ZERO for name in variables(*bounds.values()) if name.op == "slack"}
    best = None
    for pieces in options:
        rises = [
            (witness.growth.rise(substitute(piece, numbers) / witness.claim.right), piece)
            for piece in pieces[:200]
        ]
        worst = max(
            (item for item in rises if item[0] is not None), key=lambda item: item[0].mid(), default=None
        )
        if worst is None or not worst[0] > 0.01:
            return None
        best = worst if best is None or worst[0] < best[0] else best
    return best and (without_numbers(best[1]), substitute(best[1], numbers))


def refute_dependence(
    statement: Statement, position: int, context: Context, sample: Sample, budget: Budget
) -> Counterexample | None:
    """Lets the parameters that are not listed move, so that the constant would have to grow."""
    goal = statement.goals[position]
    for base in islice(points_near(statement, context, sample, 3), 3):
        unlisted = [name for name in base if name not in (goal.claim.depends or ())]
        for moves in _moves(statement, unlisted, base, [*statement.assumptions, *goal.when]):
            values = base | moves
            try:
                witness = _along_parameters(statement, position, values, set(moves), budget)
            except OutOfTime:
                raise
            except (Undecided, Rejected):
                continue
            if witness:
                ratio = witness.claim.left / witness.claim.right
                return Counterexample(
                    "curve", values, witness.scales, witness.quantities, ALONG, goal.claim.left,
                    excess=witness.growth.order(ratio, ALONG, False), ratios=witness.growth.plotted(ratio),
                )  # fmt: skip
    return None


def _moves(
    statement: Statement, unlisted: list[Term], base: Values, conditions: list[Claim]
) -> Iterator[Values]:
    """Towards infinity, or towards a value at which an assumption is tight."""
    options: dict[Term, list[Term]] = {}
    for name in unlisted:
        options[name] = [ceil(ALONG) + base[name], base[name] - ceil(ALONG)]
        if not name.integer:
            edges = [ZERO, ONE]
            for claim in conditions:
                for own, other in ((claim.left, claim.right), (claim.right, claim.left)):
                    if own is name and name not in other.free:
                        edges.append(substitute(other, base))
            steps = [ONE / (TWO * ALONG), ONE / (TWO * LOG)]
            options[name] = [ALONG + base[name], base[name] - ALONG]
            options[name] += [
                edge + side * step for edge in dict.fromkeys(edges) for side in (ONE, -ONE) for step in steps
            ]
    singles = [{name: value} for name in unlisted for value in options[name]]
    pairs = [
        {a: options[a][i], b: options[b][i]}
        for a, b in combinations(unlisted, 2)
        for i in (0, 2)
        if i < min(len(options[a]), len(options[b]))
    ]
    for moves in (*singles, *pairs, {name: options[name][0] for name in unlisted}):
        probe = {name: substitute(value, {ALONG: number(10**9)}) for name, value in (base | moves).items()}
        if moves and all(is_true(claim, probe) for claim in conditions):
            yield moves


def _along_parameters(
    statement: Statement, position: int, values: Values, moving: set[Term], budget: Budget
) -> Witness | None:
    """A given whose constant may depend on a moving parameter says nothing along the curve."""
    goal = statement.goals[position]
    if any(given.when for given in statement.hypotheses):
        return None
    binding = [
        given
        for given in statement.hypotheses
        if given.claim.op != "<~"
        or all(name.op != "quantity" for name in given.claim.free)
        or (given.claim.depends is not None and moving.isdisjoint(given.claim.depends))
    ]
    bare = Statement((), tuple(binding), statement.choices, (Goal(goal.claim),))
    here = instance(bare, values)
    conditions = [claim.substituted(values) for claim in (*statement.assumptions, *goal.when)]
    if not holds_along(
        {}, {}, [claim for claim in conditions if claim.left.varies or claim.right.varies], (), budget
    ):
        return None
    search = CurveSearch(here, 0, budget, factor=TWO)
    # The goal's degree may grow with the parameters, which does not help it where its poly is 1.
    bases = [
        part.args[0]
        for part in subterms(goal.claim.right)
        if part.op == "pow" and part.args[1].op == "degree"
    ]
    if any(name.op == "degree" for choice in statement.choices if choice.value for name in choice.value.free):
        return None
    curves = patterns(search.scales, plain=False, limit=24)
    return search.find([curve for curve in curves if all(substitute(base, curve) is ONE for base in bases)])
