"""Bounds the series and integrals of formulas in a goal and its givens, and hands the rest to the prover."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice, product

from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import bounded
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Goal, sides
from bnd.kernel.terms import Term, replaced, subterms, variables
from bnd.search.analytic.zeros import by_powers
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.integrals.concluding import Conclusion, FallsShort
from bnd.search.integrals.estimates import estimate_of, estimated_by
from bnd.search.integrals.exact import Bounder, ExactBound
from bnd.search.integrals.formulas import tidy
from bnd.search.integrals.majorants import settle
from bnd.search.integrals.wanted import STAND_IN, Wanted, wanted_bounds
from bnd.search.integrals.writing import OpenSign, SampledOracle, Undetermined
from bnd.search.parameters.regions import fork
from bnd.search.sequences.argument import Argument, gap
from bnd.search.strategies.ends import by_cases

_MOST_SPLITS = 6  # on the scales, one within the other
_MOST_BOUNDS, _MOST_TRIALS = 40, 4  # that are put into the goal, and that then seem to do
_FEW_BOUNDS = 5  # for each of several
Way = Callable[[Argument, Wanted], Proof]


def prove(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    goal, wanted = context.goal, wanted_bounds(context)
    if budget.depth:  # the strategy that is waiting came after this one
        return None
    for way in _ways(goal, wanted) if wanted else ():
        with giving_way():
            try:
                return _in_cases(way, wanted, budget, _MOST_SPLITS, context)
            except FallsShort:
                if way is _by_estimates and not _may_cancel(wanted, *sides(goal.claim)):
                    break  # the estimates are sharp, so the goal is most likely false
    return None


def _may_cancel(wanted: Wanted, *terms: Term) -> bool:
    outlines = [replaced(term, dict.fromkeys(wanted, STAND_IN)) for term in terms]
    return any(part.op in ("add", "ln") and shape_sign(part) & NEGATIVE for part in subterms(*outlines))


def _ways(goal: Goal, wanted: Wanted) -> list[Way]:
    if goal.claim.op != "<~":
        has_room = any(not PLACEHOLDERS.isdisjoint(claim.free) for claim in goal.claims)
        return [_exactly, *[_by_estimates] * has_room]
    powers = [part for part in subterms(*wanted) if part.op == "pow" and part.args[1].varies]
    bound = {whole.args[0] for whole in wanted}
    if goal.claim.depends is not None or any(bound.isdisjoint(own.args[1].free) for own in powers):
        return [_exactly, _by_estimates]  # an estimate hides how its constant grows with an exponent
    values = partial(_exactly, only_values=not _may_cancel(wanted, goal.claim.left))
    is_geometric = any(own.args[0].varies for own in powers)  # then an estimate has the log of the ratio
    return [values, _by_estimates] if is_geometric else [_by_estimates, values]


def _in_cases(way: Way, wanted: Wanted, budget: Budget, splits: int, context: Context) -> Proof:
    def attempt(case: Context) -> Proof:
        argument = Argument(case, budget)
        for whole in wanted:
            settle(argument, whole, estimate_of)
        for scale in (name for name in variables(*wanted) if name.op == "large"):
            argument.keep(
                Axiom("in_range", (scale,)), 0, lambda _: ()
            )  # the rule would turn round where it is 1
        try:
            return argument.then(way(argument.branch(), wanted))
        except OpenSign as needed:
            raise Unsettled(needed.term, POSITIVE) from None
        except Undetermined as needed:
            if not splits:
                raise Undecided("there are too many cases") from None
            argument.define(needed.right - needed.left)
            each = partial(_in_cases, way, wanted, budget, splits - 1)
            return argument.then(fork(argument.context, Axiom("split", (needed.left, needed.right)), each))

    return by_cases(context, budget, attempt)


def _by_estimates(argument: Argument, wanted: Wanted) -> Proof:
    found = {}
    for whole, side in [(whole, side) for whole, own in wanted.items() for side in own]:
        with giving_way():
            found[whole, side] = estimated_by(argument, whole, side)
    if not found:
        raise Undecided("no series or integral has a known size")
    conclusion = Conclusion(argument)
    for (whole, side), estimate in found.items():
        conclusion.promise(whole, side, estimate.value, estimate.claims)
    return conclusion.by_the_claims() or conclusion.by_the_values()


def _exactly(argument: Argument, wanted: Wanted, only_values: bool = False) -> Proof:
    pairs = [(whole, side) for whole, own in wanted.items() for side in own]
    options = [
        Bounder(argument, SampledOracle(argument, whole), side, not only_values).bounds(
            whole, _claimed(argument, whole)
        )
        for whole, side in pairs
    ]
    first: list[ExactBound | None] = [None] * len(options)
    for place, own in enumerate(options):
        with giving_way():
            first[place] = next(own, None)
    if not any(bound and (bound.is_exact or not only_values) for bound in first):
        raise Undecided("there is no closed form")
    rough = [place for place, bound in enumerate(first) if bound and not bound.is_final]
    trials = 0
    for bounds in islice(_varied(first, rough, options), _MOST_BOUNDS):
        conclusion = Conclusion(argument.branch())
        for (whole, side), bound in zip(pairs, bounds, strict=True):
            if bound:
                conclusion.promise(
                    whole, side, bound.value, [(bounded(whole, side, bound.value), bound.prove)]
                )
        with giving_way():
            if not rough or conclusion.seems_enough():
                trials += 1
                return argument.then(conclusion.by_the_values())
        if trials == _MOST_TRIALS:
            break
    raise Undecided("no bound on a series or an integral gives the goal")


def _varied(
    first: list[ExactBound | None], places: list[int], options: list[Iterator[ExactBound]]
) -> Iterator[Sequence[ExactBound | None]]:
    """The bounds at these places run through their options. One alone is not worked out before its turn."""
    yield first
    if len(places) == 1:
        yield from ([*first[: places[0]], bound, *first[places[0] + 1 :]] for bound in options[places[0]])
    else:
        each = [[own, *islice(options[i], _FEW_BOUNDS * (i in places))] for i, own in enumerate(first)]
        yield from islice(product(*each), 1, None)


def _claimed(argument: Argument, whole: Term) -> Term | None:
    """The value of the whole at which the goal is tight."""
    algebra = argument.algebra()
    with giving_way():
        groups = by_powers(algebra.terms_of(algebra.normal(gap(argument.goal.claim))), whole)
        if groups.keys() == {0, 1} and argument.goal.claim.free.isdisjoint(PLACEHOLDERS):
            return tidy(-groups[0] / groups[1])
    return None
