"""Counterexamples to `<~[...]`: the parameters that are not listed move, and the constant has to grow."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice

from bnd.kernel.context import Context
from bnd.kernel.monotonicity import trend
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, ceil, number, substitute, subterms
from bnd.search.budget import Budget, giving_way
from bnd.search.outcome import Counterexample
from bnd.search.parameters.samples import Sample
from bnd.search.refutation.curves import LOG, Curve, patterns
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values, is_true, located, points_near, simplified, with_indices
from bnd.search.refutation.roots import roots
from bnd.search.refutation.witnesses import CurveSearch, FoundCurve

_BASES = 3  # values of the parameters that stay
_CURVES, _FEW_CURVES = 24, 3  # for the scales, which seldom have to move
_PROBE = number(10**9)  # a value of t at which a move is tried against the assumptions


def refute_dependence(
    position: int, context: Context, sample: Sample, budget: Budget, thorough: bool = True
) -> Counterexample | None:
    statement = context.statement
    goal, bases = statement.goals[position], _BASES if thorough else 1
    for base in islice(points_near(statement, context, sample, bases), bases):
        unlisted = [name for name in base if name not in (goal.claim.depends or ())]
        for moved in moves(unlisted, base, [*statement.assumptions, *goal.when]):
            for values in with_indices(goal, base | moved):
                with giving_way():
                    if found := _along_parameters(statement, position, values, budget, thorough):
                        ratio = found.claim.left / found.claim.right
                        return located(
                            Counterexample(
                                "curve",
                                values,
                                found.scales,
                                found.quantities,
                                ALONG,
                                goal.claim.left,
                                excess=found.growth.order(ratio, ALONG, False),
                                ratios=found.growth.plotted(ratio),
                            )
                        )
    return None


def moves(unlisted: list[Term], base: Values, conditions: list[Claim]) -> Iterator[Values]:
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
            steps = [HALF / ALONG, HALF / LOG]
            options[name] = [ALONG + base[name], base[name] - ALONG]
            options[name] += [
                edge + side * step for edge in dict.fromkeys(edges) for side in (ONE, -ONE) for step in steps
            ]
    singles = [{name: value} for name in unlisted for value in options[name]]
    pairs = [
        {a: options[a][i], b: options[b][i]}
        for a, b in combinations(unlisted, 2)
        for i in (0, 2)  # both up to infinity, or both down to zero
        if i < min(len(options[a]), len(options[b]))
    ]
    for moved in (*singles, *pairs, {name: options[name][0] for name in unlisted}):
        probe = {name: substitute(value, {ALONG: _PROBE}) for name, value in (base | moved).items()}
        if moved and all(is_true(claim, probe) for claim in conditions):
            yield moved


def _along_parameters(
    statement: Statement, position: int, values: Values, budget: Budget, thorough: bool
) -> FoundCurve | None:
    """The goal's degree may grow with the parameters, which does not help it where its poly is 1."""
    search = CurveSearch(statement, position, values, budget, factor=TWO)
    right = statement.goals[position].claim.right
    bases = [part.args[0] for part in subterms(right) if part.op == "pow" and part.args[1].op == "degree"]
    plain = list(patterns(search.scales, plain=False, limit=_CURVES if thorough else _FEW_CURVES))
    tight = _tight(statement, values, search.scales, plain[:_FEW_CURVES])
    curves = [*plain[:1], *tight, *plain[1:]]
    return search.find([curve for curve in curves if all(substitute(base, curve) is ONE for base in bases)])


def _tight(statement: Statement, values: Values, scales: list[Term], curves: list[Curve]) -> Iterator[Curve]:
    """These curves, with each scale that a condition ties to a number or a parameter just within it."""
    conditions = [given.claim for given in statement.hypotheses if not given.claim.has_unknown]
    seen = []
    for curve in curves:
        tied = dict(curve)
        for claim in [own.substituted(values) for own in conditions]:
            own = [scale for scale in scales if scale in claim.free]
            for scale in sorted(own, key=lambda scale: tied[scale] is not curve[scale])[:1]:
                there = claim.substituted({other: tied[other] for other in own if other is not scale})
                every = list(roots(scale, there.left, there.right))
                if ends := [end for end in every if ALONG in end.free]:
                    is_low = trend(there.right - there.left, scale) & POSITIVE
                    inside = simplified(ends[0] * (ONE if claim.op == "=" else TWO if is_low else HALF))
                    tied[scale] = ceil(inside) if scale.integer else inside
                elif every and claim.op == "<=":
                    tied[scale] = simplified(ceil(every[0]) if scale.integer else every[0])
        if tied != curve and tied not in seen:
            seen.append(tied)
            yield tied
