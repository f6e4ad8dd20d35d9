"""Proves a goal about sums or extremes of unknown sequences, or one that follows by adding up a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.sequences.argument import Argument, gap
from bnd.search.sequences.elimination import term_by_term
from bnd.search.sums import (
    convexity,
    distances,
    extremes,
    gronwall,
    nested,
    potentials,
    products,
    ranges,
    telescoping,
    termwise,
)
from bnd.search.sums.argument import Lemma, SumArgument, Unfinished, Unproved
from bnd.search.sums.atoms import Need, atoms_of, is_over_unknowns
from bnd.search.sums.explicit import estimates
from bnd.search.sums.planning import Moves, SumPlanner
from bnd.search.sums.series import series_in, through_partial_sums
from bnd.search.sums.setting import SumMove, SumSetting
from bnd.search.sums.typical import at_a_typical_index

_PLAIN_MOVES: tuple[Moves, ...] = (
    ranges.by_another_range,
    telescoping.by_a_line,
    gronwall.by_what_it_spends,
    products.by_holder,
    ranges.by_rearranging,
    termwise.by_substituting,
    potentials.by_an_antiderivative,
    extremes.by_a_falling_factor,
    products.by_the_largest_factor,
    termwise.by_opening,
    ranges.by_moving_the_index,
    nested.by_an_inner_line,
    nested.by_inner_holder,
    distances.by_distances,
    nested.by_swapping,
    ranges.by_peeling,
)
# These guess, and ask sample points whether they are right.
_FURTHER_MOVES: tuple[Moves, ...] = (
    convexity.by_jensen,
    termwise.by_comparing,
    products.by_holder_with_a_rest,
)
_MOST_LONG_TRIES = 2
_WIDTH = 4
_MOST_PLANS = 7  # in each round


def _begun(context: Context, budget: Budget) -> SumArgument:
    argument = SumArgument(context, budget)
    argument.recall_goals()
    argument.name_constants()
    argument.take_in_signs()
    return argument


def prove(context: Context, budget: Budget) -> Proof | None:
    if context.goal and context.goal.claim.op == "<=" and context.goal.claim.right.has_unknown:
        with giving_way():  # before a recursion on the same members can mislead the search
            return term_by_term(Argument(context, budget))
    argument = _begun(context, budget)
    if series_in(_claims(argument)):
        return through_partial_sums(argument, by_lemmas)
    return by_lemmas(argument)


def first_lemmas(context: Context, budget: Budget) -> list[Claim]:
    """With the facts. They are not proved."""
    argument = _begun(context, budget)
    _prepare(argument)
    plan = next(_first_try(SumSetting(argument, _written(argument))), [])
    return argument.claims_with(plan)


def _claims(argument: SumArgument) -> list[Claim]:
    return [argument.goal.claim, *map(argument.fact, argument.facts)]


def _written(argument: SumArgument) -> list[Term]:
    return [atom for atom in atoms_of(_claims(argument)) if is_over_unknowns(atom)]


def by_lemmas(argument: SumArgument) -> Proof:
    _prepare(argument)
    return _by_some_plan(argument, may_split=True)


def _prepare(argument: SumArgument) -> None:
    """Adds the lines that extremes, differences and products of unknowns stand for."""
    argument.define(gap(argument.goal.claim))
    argument.define_facts()
    argument.state_lines(argument.wanted())
    extremes.state_ranges(argument, _written(argument))
    for whole in [whole for whole in _written(argument) if whole.op in ("sum", "series")]:
        argument.has_no_negative_term(whole)
    setting = SumSetting(argument, _written(argument))
    potentials.state_differences(setting)
    potentials.state_products(setting)
    potentials.state_means(setting)


class _Trials:
    """Each set of lemmas gets a quick try, and the first few that seemed to be enough get a longer one."""

    def __init__(self, argument: SumArgument) -> None:
        self._argument = argument
        self._tried: list[set[Claim]] = []
        self._unproved: set[Claim] = set()
        self._unfinished: list[list[Lemma]] = []

    def first_of(self, plans: Iterable[list[Lemma]]) -> Proof | None:
        for plan in plans:
            while (claims := {lemma.claim for lemma in plan} - self._unproved) not in self._tried:
                self._tried.append(claims)
                kept = [lemma for lemma in plan if lemma.claim in claims]
                if (proof := self._from(kept, is_quick=True)) is not None:
                    return proof
        return None

    def with_patience(self) -> Proof | None:
        plans = sorted(self._unfinished, key=lambda plan: not plan)[:_MOST_LONG_TRIES]
        return next(
            (proof for plan in plans if (proof := self._from(plan, is_quick=False)) is not None), None
        )

    def _from(self, plan: list[Lemma], is_quick: bool) -> Proof | None:
        with giving_way():
            more, settled = estimates(self._argument, plan, is_quick)
            more = [lemma for lemma in more if lemma.claim not in self._unproved]
            try:
                proof = self._argument.branch().concluded([*plan, *more], False, is_quick, settled)
                return self._argument.then(proof)
            except Unproved as failure:
                self._unproved.add(failure.claim)
            except Unfinished:
                self._unfinished.append(plan)
        return None


def _by_some_plan(argument: SumArgument, may_split: bool) -> Proof:
    setting = SumSetting(argument, _written(argument))
    trials = _Trials(argument)
    for plans in _rounds(setting):
        if (proof := trials.first_of(plans)) is not None:
            return proof
    if (proof := trials.with_patience()) is not None:
        return proof
    for low, high in setting.doubtful[:may_split]:
        argument.split(Axiom("split", (low, high)), 0, lambda case: _by_some_plan(case, may_split=False))
        return _by_some_plan(argument, may_split=False)
    raise Undecided("no lemmas on the sums were found that give the goal")


def _rounds(setting: SumSetting) -> Iterator[Iterator[list[Lemma]]]:
    argument = setting.argument
    yield _first_try(setting)
    yield _round(setting, _PLAIN_MOVES, ())
    guessed: list[SumMove] = []
    with giving_way():
        guessed += potentials.from_the_goal(setting)
    yield _round(setting, (*_FURTHER_MOVES, *_PLAIN_MOVES), guessed)
    if argument.goal.claim.op == "<~":
        yield _round(setting, (at_a_typical_index, ranges.by_another_range), ())


def _roots(setting: SumSetting) -> list[Need]:
    return [need for need in setting.argument.wanted() if is_over_unknowns(need[0]) or need[0].function]


def _first_try(setting: SumSetting) -> Iterator[list[Lemma]]:
    """Most goals need no more than the first way to bound each atom that has no bound."""
    planner = SumPlanner(setting, _PLAIN_MOVES, 1)
    urgent = list(filter(planner.is_urgent, _roots(setting)))
    sums = [need for need in urgent if not need[0].function]
    found = [planner.explore(need, planner.start) for need in sums or urgent]
    return islice(planner.plans(urgent), int(any(found) or not found))


def _round(setting: SumSetting, moves: Sequence[Moves], guessed: Sequence[SumMove]) -> Iterator[list[Lemma]]:
    planner, roots = SumPlanner(setting, moves, _WIDTH), _roots(setting)
    for need in roots:
        planner.explore(need, planner.start)
    held = planner.held(planner.start)
    more = [*guessed]
    with giving_way():
        more += extremes.floors_below_a_mean(setting, held)
        more += products.on_the_count(setting, held)
    options = [option for move in more if (option := planner.option(move, None, planner.start))]
    return islice(planner.plans(roots, options), _MOST_PLANS)
