"""a[k + 1] = F(a[k]), where the steps get small beside the member: it runs to infinity, or creeps to zero.

The members keep a range. There some function of a member, which is its clock, gains about 1 in each step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product as pairs

from bnd.analysis.members import members
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.entanglement import unknowns
from bnd.kernel.monotonicity import trend
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, collected, replaced, substitute, subterms, variable
from bnd.kernel.theories.limits import VARIABLE
from bnd.search.budget import Undecided
from bnd.search.recursions.lemmas import given_bound
from bnd.search.recursions.rows import IndexSpan, RecursionRow, lag
from bnd.search.refutation.instances import simplified
from bnd.search.sequences.argument import Argument, gap, hypothesis, product
from bnd.search.sequences.linearity import linear_in, times
from bnd.search.sequences.small_cases import at_a_value, equal
from bnd.search.strategies.asymptotic import leading_term
from bnd.search.strategies.ends import INFINITE_END, ZERO_END, by_cases, everywhere

InductionStep = Callable[[Argument, list[int], list[int]], Proof]  # from the equation, and the earlier claims


@dataclass(frozen=True)
class Iteration:
    """The two rows of an equation, which have the member at the index and the one before."""

    rows: tuple[RecursionRow, RecursionRow]
    member: Term
    step: Term  # F at VARIABLE

    @property
    def span(self) -> IndexSpan:
        """Of all members."""
        return replace(self.rows[0].span, first=collected(self.rows[0].span.first - ONE))

    def at(self, place: Term) -> Term:
        return self.span.at(self.member, place)


def iterations(argument: Argument, rows: Sequence[RecursionRow]) -> Iterator[Iteration]:
    """Those that are not linear, and that the goal is about."""
    wanted = unknowns(argument.goal.claim.free)
    for position, row in enumerate(rows):
        read, index = members(row.room), row.span.index
        if len(read) != 2 or read[0].function not in wanted:
            continue
        twin = next((own for own in rows[position + 1 :] if collected(row.room + own.room) is ZERO), None)
        behind = lag(read[0], read[1], row.span)
        if not twin or twin.span != row.span or behind not in (1, -1):
            continue
        after, before = read if behind == 1 else read[::-1]
        weight, rest = linear_in(row.room, after) or (ZERO, ZERO)
        step = replaced(times(-weight, rest), {before: VARIABLE})
        back = collected(index - after.indices[0])
        is_linear = (own := linear_in(step, VARIABLE)) and VARIABLE not in own[1].free
        is_fixed = substitute(step, {VARIABLE: ONE}).plain and not back.free
        if weight in (ONE, -ONE) and is_fixed and not is_linear:
            shifted = row.shifted(back), twin.shifted(back)
            yield Iteration(shifted, row.span.at(after, index + back), step)


@dataclass(frozen=True)
class Drift:
    iteration: Iteration
    edge: Term  # a bound on the first member, from which the others move away
    rises: bool

    def range_of(self, value: Term) -> tuple[Claim, ...]:
        if self.rises:
            return (Claim(self.edge, "<=", value),)
        return Claim(ZERO, "<", value), Claim(value, "<=", self.edge)

    def after(self, value: Term) -> Term:
        return substitute(self.iteration.step, {VARIABLE: value})


def drift_of(argument: Argument, iteration: Iteration) -> Drift:
    first = iteration.at(iteration.span.first)
    for rises in (False, True):
        if (found := given_bound(argument, first, LOWER if rises else UPPER)) and found[0].plain:
            drift = Drift(iteration, found[0], rises)
            moved = Claim(drift.edge, "<", drift.after(drift.edge))
            if argument.seems(Claim(ZERO, "<", drift.edge)) and argument.seems(
                moved if rises else moved.negated()
            ):
                return drift
    raise Undecided("the first member has no bound from which the others move away")


def _clock(argument: Argument, drift: Drift) -> Term:
    """At VARIABLE. It has the order of the integral of 1/|F(x) - x|, and grows from member to member."""
    end, limits = INFINITE_END if drift.rises else ZERO_END, Limits(argument.context.signs)
    pace = leading_term(
        argument.context, limits, end.germ(limits, drift.iteration.step - VARIABLE), end, False
    )
    if pace is None or any(part.op == "log" for part in subterms(pace)):
        raise Undecided("the steps have no simple order")
    scale = variable("x", "positive")
    clock = ONE / pace if any(part.op == "exp" for part in subterms(pace)) else VARIABLE / pace
    clock = simplified(substitute(clock, {VARIABLE: scale}))
    if scale not in clock.free:
        raise Undecided("the members move by a fixed factor")
    return substitute(clock, {scale: VARIABLE})


def _on_the_range(argument: Argument, drift: Drift, claim: Claim) -> int:
    """States a claim on VARIABLE for all the range. The line is not in view."""
    point = argument.new_index(variable("x", "index"))
    goal = Goal(claim.substituted({VARIABLE: point}), (), (point,), drift.range_of(point))

    def prove(inner: Argument) -> Proof:
        if claim.op != "<~":
            return inner.finished(inner.conditions)
        ends = [inner.follows(end) for end in goal.within]
        expand = partial(everywhere, budget=inner.budget, claim=claim, value=point)
        return inner.then(by_cases(inner.seen(ends), inner.budget, expand))

    line = argument.claim(goal, prove)
    argument.lines.remove(line)
    return line


def _carried(
    argument: Argument, drift: Drift, claims: Sequence[Claim], step: InductionStep, known: Sequence[int] = ()
) -> list[int]:
    span = drift.iteration.span

    def base(inner: Argument) -> Proof:
        return inner.finished()

    def prove(inner: Argument, earlier: list[int]) -> Proof:
        for line, place in pairs(known, (span.first, span.index)):
            inner.room_in(line, place)
        inner.split(
            Axiom("gap", (span.index, span.first)), 1, partial(at_a_value, span.index, span.first, base)
        )
        equation = [fact for row in drift.iteration.rows for fact in row.stated(inner)]
        for line in known:
            inner.room_in(line, span.index - ONE)
        return step(inner, equation, [inner.state(line, span.index - ONE) for line in earlier])

    return argument.induct([*map(span.goal, claims)], span.index - span.first, prove)


def keep_the_range(argument: Argument, drift: Drift) -> list[int]:
    """Returns the lines that say so."""
    iteration = drift.iteration
    kept = [_on_the_range(argument, drift, claim) for claim in drift.range_of(iteration.step)]
    claims, before = drift.range_of(iteration.member), iteration.at(iteration.span.index - ONE)

    def step(inner: Argument, equation: list[int], _: list[int]) -> Proof:
        claim = inner.goal.claim
        [own] = [fact for fact in equation if _bounds(inner.fact(fact), iteration.member, claim)]
        fact = inner.state(kept[claims.index(claim)], before)
        return inner.closed_as(*[inner.make_evident(hypothesis(p)) for p in (own, fact)])

    return _carried(argument, drift, claims, step)


def _bounds(fact: Claim, member: Term, claim: Claim) -> bool:
    """Whether it bounds the member on the side that the claim does."""
    return trend(gap(fact), member) == trend(gap(claim), member)


def by_a_clock(drift: Drift, side: str, argument: Argument) -> None:
    """States a bound on the members from this side, as the only line in view."""
    iteration, clock = drift.iteration, _clock(argument, drift)
    span, side = iteration.span, side if drift.rises else LOWER if side == UPPER else UPPER
    ranges, before = keep_the_range(argument, drift), iteration.at(span.index - ONE)

    def reading(value: Term) -> Term:
        return substitute(clock, {VARIABLE: value})

    gain = _on_the_range(
        argument, drift, replace(bounded(reading(iteration.step) - clock, side, ONE), op="<~")
    )
    [constant] = argument.name_constant(gain, is_general=True)
    pace, start = (constant, iteration.at(span.first)) if side == UPPER else (ONE / constant, drift.edge)

    def step(inner: Argument, equation: list[int], earlier: list[int]) -> Proof:
        for fact in equation:
            inner.make_evident(hypothesis(fact))
        inner.make_evident(hypothesis(inner.follows(drift.range_of(drift.after(before))[0], inner.facts)))
        room = inner.room_in(gain, before)
        same = equal(inner, reading(iteration.member), iteration.member, drift.after(before), side)
        parts = [inner.make_evident(hypothesis(fact)) for fact in (same, *earlier)]
        return inner.closed_as(*parts, room if side == UPPER else product(pace, room))

    bound = reading(start) + pace * collected(span.index - span.first)
    argument.lines = [
        *_carried(argument, drift, [bounded(reading(iteration.member), side, bound)], step, ranges),
        *ranges,
    ]
