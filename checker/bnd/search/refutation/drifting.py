"""Counterexamples to `<~[...]`: the parameters that are not listed move, and the constant has to grow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice

from bnd.kernel.context import Context
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, TWO, ZERO, Term, ceil, number, substitute, subterms
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import Sample
from bnd.search.refutation.curves import LOG, patterns
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values, instance, is_true, points_near
from bnd.search.refutation.witnesses import CurveSearch, Witness, holds_along


def refute_dependence(
    position: int, context: Context, sample: Sample, budget: Budget
) -> Counterexample | None:
    statement = context.statement
    goal = statement.goals[position]
    for base in islice(points_near(statement, context, sample, 3), 3):
        unlisted = [name for name in base if name not in (goal.claim.depends or ())]
        for moves in _moves(statement, unlisted, base, [*statement.assumptions, *goal.when]):
            values = base | moves
            witness = None
            with giving_way():
                witness = _along_parameters(statement, position, values, set(moves), budget)
            if witness:
                ratio = witness.claim.left / witness.claim.right
                return Counterexample(
                    "curve",
                    values,
                    witness.scales,
                    witness.quantities,
                    ALONG,
                    goal.claim.left,
                    excess=witness.growth.order(ratio, ALONG, False),
                    ratios=witness.growth.plotted(ratio),
                )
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
