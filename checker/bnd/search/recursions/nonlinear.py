"""Rates for recursions with powers of the previous member: roots that feed it, and higher powers that drain
it or that a small start keeps down.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bnd.analysis.members import members
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.rules import UPPER, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    maximum,
    number,
    replaced,
    variable,
)
from bnd.search.budget import Undecided, giving_way
from bnd.search.recursions import direct, first_order
from bnd.search.recursions.concluding import concluded
from bnd.search.recursions.lemmas import given_bound
from bnd.search.recursions.rows import IndexSpan, RecursionRow
from bnd.search.recursions.smallness import suppose
from bnd.search.recursions.steps import RecursionStep, solved_rows
from bnd.search.sequences.argument import Argument, gap, hypothesis, product
from bnd.search.sequences.elimination import by_substitution, settled
from bnd.search.sequences.linearity import linear_in, times
from bnd.search.sequences.lines import is_recursive
from bnd.search.sequences.small_cases import MOST_CASES
from bnd.search.sequences.thresholds import eventually

Way = Callable[[Argument], Proof]
_GUESSES = (1, 2, 8, 100)  # times the constant of the base case


@dataclass(frozen=True)
class StepWithPowers:
    """The member is bounded by a linear step, and by multiples of powers of it or of its predecessor."""

    step: RecursionStep
    powers: tuple[tuple[Term, Term], ...]  # each with its weight

    @property
    def claim(self) -> Claim:
        step = self.step
        linear = step.claim.right if step.side == UPPER else step.claim.left
        return bounded(
            step.subject, step.side, add(linear, *[times(weight, own) for own, weight in self.powers])
        )

    def alone(self, argument: Argument) -> int:
        """States it, as the only recursion in view."""
        goal = self.step.span.goal(self.claim)
        line = argument.claim(goal, lambda inner: settled(inner, self.step.row.stated(inner)))
        argument.lines = [
            own for own in argument.lines if own == line or not is_recursive(argument.line(own))
        ]
        return line


def powers_of(row: RecursionRow, top: Term, side: str) -> StepWithPowers | None:
    index = row.span.index
    before = row.span.at(top, index - ONE)
    atoms = [a for a in row.atoms if a.op == "pow" and a.args[0] in (top, before) and a.args[1].plain]
    weights, rest = [], row.room
    for atom in (*atoms, top, before):
        weight, rest = linear_in(rest, atom) or (row.room, rest)
        weights.append(weight)
    *own, lead, factor = weights
    if not atoms or not top.function or lead is ZERO or any(part.has_unknown for part in (*weights, rest)):
        return None
    step = RecursionStep(
        row, top, side, ((index - ONE, times(factor, ONE / -lead)),), times(rest, ONE / -lead)
    )
    return StepWithPowers(
        step, tuple((atom, times(weight, ONE / -lead)) for atom, weight in zip(atoms, own, strict=True))
    )


def ways(
    argument: Argument,
    rows: Sequence[RecursionRow],
    side: str,
    rates: Callable[[RecursionStep], Iterator[Term]],
) -> Iterator[Way]:
    for row, top in solved_rows(argument, rows, side):
        found = powers_of(row, top, side)
        if not found:
            continue
        probe, before = row.span.probe(argument), row.span.at(top, row.span.index - ONE)
        are_gains = all(probe.seems(Claim(ZERO, "<=", weight)) for _, weight in found.powers)
        are_roots = all(probe.seems(Claim(own.args[1], "<", ONE)) for own, _ in found.powers)
        is_explicit = all(own.args[0] is before for own, _ in found.powers)
        if not all(probe.seems(Claim(ZERO, "<", own.args[1])) for own, _ in found.powers):
            continue
        if are_gains and are_roots and is_explicit:
            yield from (partial(_fed_by_roots, found, rate) for rate in rates(found.step))
        elif side == UPPER and are_gains and is_explicit and not found.powers[1:] and not are_roots:
            yield from (partial(_bootstrapped, found, rate) for rate in rates(found.step))
        elif side == UPPER and not are_gains and not are_roots and not found.powers[1:]:
            yield from (partial(_drained, found, rate) for rate in rates(found.step))


def _positive(argument: Argument, span: IndexSpan, rate: Term) -> Term:
    probe = span.probe(argument)
    for by in range(MOST_CASES):
        if probe.seems(Claim(ZERO, "<", shifted := span.at(rate, span.index + number(by)))):
            return shifted
    raise Undecided("the rate is not positive")


def _named(argument: Argument, goal: Goal, prove: Way | None = None) -> tuple[int, Term]:
    position = argument.claim(goal, prove or (lambda inner: inner.finished(inner.conditions)))
    if goal.indices:
        argument.lines.remove(position)
    return position, argument.name_constant(position, bool(goal.indices))[0]


def _at_the_start(argument: Argument, step: RecursionStep, start: Term, rate: Term) -> Term:
    """The constant with which the rate holds there."""

    def prove(inner: Argument) -> Proof:
        inner.gather(gap(inner.goal.claim), inner.lines, is_forward=True)
        return inner.finished()

    claim = bounded(step.span.at(step.subject, start), step.side, step.span.at(rate, start))
    return _named(argument, Goal(replace(claim, op="<~")), prove)[1]


def _carried(
    argument: Argument, found: StepWithPowers, span: IndexSpan, barrier: Term, ending: direct.Ending
) -> Proof:
    goal = span.goal(bounded(found.step.subject, found.step.side, barrier))
    [line] = direct.by_induction(argument, [goal], span.index - span.first, ending)
    return concluded(argument, found.step, line)


def _fed_by_roots(found: StepWithPowers, rate: Term, argument: Argument) -> Proof:
    """A multiple M of the rate feels the roots only with a lower power of M."""
    step, index = found.step, found.step.span.index
    span = replace(step.span, first=collected(step.span.first - ONE))
    rate = _positive(argument, span, rate)
    before = span.at(rate, index - ONE)
    slack = rate - times(step.earlier[0][1], before)
    push = add(*[weight * before ** own.args[1] for own, weight in found.powers], step.source)
    found.alone(argument)
    line, constant = _named(argument, step.span.goal(replace(bounded(push, step.side, slack), op="<~")))
    highest = next(
        (
            a.args[1]
            for a, _ in found.powers
            if all(argument.seems(Claim(b.args[1], "<=", a.args[1])) for b, _ in found.powers)
        ),
        maximum(*[own.args[1] for own, _ in found.powers]),
    )
    total = add(ONE, constant, _at_the_start(argument, step, span.first, rate))
    scale = total ** ((ONE if step.side == UPPER else -ONE) / (ONE - highest))
    share = scale / total if step.side == UPPER else scale * total

    def ending(inner: Argument, facts: list[int]) -> Proof:
        fact = inner.state(line, index)
        for own, _ in found.powers:
            root = bounded(own, step.side, share * before ** own.args[1])
            facts.insert(1, inner.follows(root, facts[-1:] if not facts[1:] else facts[1:]))
        inner.show(Claim(ZERO, "<=", push))
        inner.show(Claim(ZERO, "<=", step.source))
        return by_substitution(
            inner, facts, partial(_with_the_slack, step, fact, scale, share, constant, push)
        )

    return _carried(argument, found, span, scale * rate, ending)


def _with_the_slack(
    step: RecursionStep, fact: int, scale: Term, share: Term, constant: Term, push: Term, argument: Argument
) -> list[Term]:
    room = argument.make_evident(hypothesis(fact))
    if step.side == UPPER:
        weights = scale / constant, scale / constant - share, share - ONE
    else:
        weights = scale, share - scale * constant, ONE - share
    for weight in weights:
        argument.show(Claim(ZERO, "<=", weight))
    return [
        product(w - ZERO, own)
        for w, own in zip(weights, (room, push - ZERO, step.source - ZERO), strict=True)
    ]


def _bootstrapped(found: StepWithPowers, rate: Term, argument: Argument) -> Proof:
    """While the member is so small that its power at most doubles the growth, a linear recursion bounds it.
    That bound has the claimed rate, which is small enough.
    """
    step, index, [(power, weight)] = found.step, found.step.span.index, found.powers
    [(place, factor)], (before, exponent) = step.earlier, power.args
    excess = argument.algebra().normal(factor - ONE).term
    if index in excess.free | weight.free or not argument.seems(Claim(ZERO, "<", excess)):
        raise Undecided("the recursion does not grow at a steady rate")
    linear = replace(step, earlier=((place, ONE + TWO * excess),))
    bound = next(first_order.barriers(argument, linear), first_order.Barrier(ONE, ZERO)).bound
    span, edge = first_order.span_of_barrier(step), (excess / weight) ** (ONE / (exponent - ONE))
    start = given_bound(argument, span.at(step.subject, span.first))
    bound = replaced(bound, {span.at(step.subject, span.first): start[0]}) if start else bound
    size = span.at(rate, span.last or ONE)
    found.alone(argument)
    small, constant = _named(argument, span.goal(Claim(bound, "<~", size)))
    suppose(argument, Claim(constant * size, "<=", edge))

    def ending(inner: Argument, facts: list[int]) -> Proof:
        low = inner.follows(Claim(before, "<=", edge), [*facts[1:2], inner.state(small, index - ONE)])
        tame = inner.follows(Claim(power, "<=", excess / weight * before), [low])
        return settled(inner, [facts[0], tame, *facts[1:]])

    return _carried(argument, found, span, bound, ending)


def _drained(found: StepWithPowers, rate: Term, argument: Argument) -> Proof:
    """Either the member under the power is below the barrier already, or the power takes away enough."""
    step, index, [(power, weight)] = found.step, found.step.span.index, found.powers
    (under, exponent), span = power.args, step.span
    rate = _positive(argument, span, rate)
    later = replace(span, first=collected(span.first + ONE))
    excess = times(step.earlier[0][1], span.at(rate, index - ONE)) - rate
    pull = times(-ONE, weight) * rate**exponent
    line = found.alone(argument)
    needs = [Claim(excess, "<~", pull)]
    needs += [Claim(step.source, "<~", own) for own in (pull, rate)] * (step.source is not ZERO)
    named = [_named(argument, later.goal(need)) for need in needs]
    if under is not step.subject and given_bound(argument, first := span.at(under, span.first)) is None:
        _cap(argument, line, span, span.at(-weight * power, span.first), first)
    level = add(ONE, _at_the_start(argument, step, span.first, rate), *[constant for _, constant in named])
    size = argument.new_index(variable("s", "index"))
    strength, (threshold,) = eventually(argument, Claim(TWO * level * size, "<=", size**exponent), size)
    near = threshold + level
    strong_enough = argument.state(strength, near)
    scale, edge = TWO * near, near * rate

    def ending(inner: Argument, facts: list[int]) -> Proof:
        formulas = [inner.state(position, index) for position, _ in named]
        below = partial(_below, formulas[2:], facts)
        inner.split(Axiom("split", (under, edge)), 1, below)
        inner.show(Claim(ZERO, "<", rate))
        raised = inner.follows(Claim(edge**exponent, "<=", power))
        parts = [
            inner.make_evident(hypothesis(raised)),
            product(rate**exponent, inner.make_evident(hypothesis(strong_enough))),
        ]
        strong = inner.claim(
            Goal(Claim(scale * level * rate**exponent, "<=", power)), lambda own: own.closed_as(*parts)
        )
        factors = (ONE, step.earlier[0][1], -weight, scale, ONE)
        pairs = list(zip((*facts[:2], strong, *formulas[:2]), factors, strict=False))
        for own in (pull, *factors):
            inner.show(Claim(ZERO, "<=", own))
        return inner.closed_as(
            *[product(w - ZERO, inner.make_evident(hypothesis(fact))) for fact, w in pairs]
        )

    return _carried(argument, found, span, scale * rate, ending)


def _below(formulas: list[int], facts: list[int], argument: Argument) -> Proof:
    return argument.finished([*facts[:1], *formulas])


def _cap(argument: Argument, line: int, span: IndexSpan, drain: Term, member: Term) -> None:
    """Without a base case: the first step cannot take away more than there is."""
    with giving_way():
        fact = argument.state(line, span.first)
        small = argument.follows(Claim(drain, "<~", member + ONE), [fact])
        argument.name_constant(argument.follows(Claim(member, "<~", ONE), [small]), is_general=False)


def keep_small(argument: Argument, rows: Sequence[RecursionRow]) -> bool:
    """From a small start, higher powers only help the member to shrink. That bound then takes their place."""
    for row, top in solved_rows(argument, rows, UPPER):
        found = powers_of(row, top, UPPER)
        if found and found.step.source is ZERO and argument.attempt(partial(_shrinking, found)):
            return True
    return False


def _shrinking(found: StepWithPowers, argument: Argument) -> bool:
    step, index, factor = found.step, found.step.span.index, found.step.earlier[0][1]
    span, before = (
        replace(step.span, first=collected(step.span.first - ONE)),
        step.span.at(step.subject, step.span.index - ONE),
    )
    start = given_bound(argument, span.at(step.subject, span.first))
    is_superlinear = all(
        own.args[0] is before
        and argument.seems(Claim(ONE, "<", own.args[1]))
        and index not in weight.free
        and argument.seems(Claim(ZERO, "<=", weight))
        for own, weight in found.powers
    )
    if not start or not is_superlinear or index in factor.free:
        raise Undecided("it is not a recursion that a small start keeps down")

    def ratio(size: Term) -> Term:
        return add(factor, *[weight * size ** (own.args[1] - ONE) for own, weight in found.powers])

    rate, count = argument.algebra().normal(ratio(start[0])).term, collected(index - span.first)
    [(power, _), *others] = found.powers
    is_pure = factor is ZERO and not others
    steps = (power.args[1] ** count - ONE) / (power.args[1] - ONE) if is_pure else count
    if not is_pure and not argument.seems(Claim(rate, "<=", ONE)):
        raise Undecided("the start is not small enough")
    line, bound = found.alone(argument), start[0] * rate**steps
    [small] = direct.by_induction(argument, [span.goal(Claim(step.subject, "<=", bound))], count)
    argument.lines.remove(line)
    if not is_pure:
        earlier = span.at(bound, index - ONE)

        def prove(inner: Argument) -> Proof:
            facts, known = [inner.state(line, index)], inner.state(small, index - ONE)
            for own, _ in found.powers:
                facts.append(
                    inner.follows(Claim(own, "<=", earlier ** (own.args[1] - ONE) * before), [known])
                )
            return settled(inner, facts)

        argument.claim(step.span.goal(Claim(step.subject, "<=", ratio(earlier) * before)), prove)
        argument.lines.remove(small)
    return True


def with_a_guessed_constant(argument: Argument, index: Term) -> Iterator[Way]:
    """Induction on the claim, with a multiple of the constant that its first few cases need."""
    claim = argument.goal.claim
    if claim.op == "<~" and claim.left.has_unknown != claim.right.has_unknown:
        for goal, measure in list(direct.for_all_indices(argument, claim, index))[:1]:
            yield partial(_guessed, goal, measure)


def _guessed(goal: Goal, measure: Term, argument: Argument) -> Proof:
    [index, *others] = goal.indices
    start, constants = collected(index - measure), [ONE]
    if others or index in start.free:
        raise Undecided("it is not an induction on one index")

    def prove(inner: Argument) -> Proof:
        inner.gather(gap(inner.goal.claim), inner.lines, is_forward=True)
        return inner.finished()

    lags = [
        len({m.indices for m in members(gap(line.claim))}) - 1 for line in map(argument.line, argument.lines)
    ]
    for by in range(max(lags)):
        constants.append(
            _named(argument, Goal(goal.claim.substituted({index: start + number(by)})), prove)[1]
        )
    for guess in _GUESSES:
        exact = Claim(goal.claim.left, "<=", number(guess) * add(*constants) * goal.claim.right)
        with giving_way():
            trial = argument.branch()
            [line] = direct.by_induction(trial, [replace(goal, claim=exact)], measure)
            fact = trial.state(line, *(argument.goal.indices or [goal.within[-1].right]))
            return argument.then(trial.finished([fact, *trial.conditions]))
    raise Undecided("no multiple of the claim carries itself")
