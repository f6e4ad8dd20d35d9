"""Maxima, minima and last members: the best iterate is at most any mean of the iterates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from bnd.analysis.exchanging import exchanged
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import at_most, bounded
from bnd.kernel.terms import ONE, ZERO, Term, add, collected, hole, is_integer, member, number
from bnd.kernel.theories.ranged_extremes import BOUND_BY_A_MEMBER, attained_at
from bnd.kernel.theories.summing import one_step
from bnd.search.sequences.argument import gap, hypothesis
from bnd.search.sequences.lines import matches
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, over
from bnd.search.sums.atoms import (
    Need,
    atoms,
    is_over_unknowns,
    needs,
    opposite,
    recursive_functions,
)
from bnd.search.sums.links import SIDES
from bnd.search.sums.products import handles, with_factor
from bnd.search.sums.setting import SummedInstance, SumMove, SumSetting, Target
from bnd.search.sums.telescoping import bounded_terms


def state_ranges(argument: SumArgument, written: Sequence[Term]) -> None:
    """That an extreme bounds each value in its range becomes a line, like those that are given."""
    for whole in [whole for whole in written if whole.op in BOUND_BY_A_MEMBER]:
        index = argument.new_index(whole.args[0], whole)
        claim = bounded(whole, BOUND_BY_A_MEMBER[whole.op], body_at(whole, index))
        lemma = by_rules(claim, Axiom("range_member", (whole, index)))
        argument.claim(over(claim, index, whole.args[1], whole.args[2]), lemma.prove)


def by_a_line_with_sums(setting: SumSetting, need: Need, used: frozenset[int]) -> Iterator[SumMove]:
    argument = setting.argument
    for position in [position for position in setting.lines if position not in used]:
        line = argument.line(position)
        if any(map(is_over_unknowns, atoms(gap(line.claim)))) and need[0].function not in recursive_functions(
            line
        ):
            for pattern, values in matches(line, need[0]):
                instance = setting.instance(position, values)
                helps = opposite((pattern, need[1])) in needs(argument.context, gap(line.claim))
                if helps and all(map(argument.seems, instance.within)):
                    claim = line.claim.substituted(dict(zip(line.indices, values, strict=True)))
                    yield SumMove((Lemma(claim, partial(_stated, instance)),), position)


def _stated(instance: SummedInstance, argument: SumArgument) -> Proof:
    return argument.by_adding(hypothesis(argument.state(instance.position, *instance.values)))


def where_attained(need: Need) -> SumMove:
    whole, side = need[0], SIDES[need[1]]
    claim = bounded(whole, side, body_at(whole, attained_at(whole)))
    return SumMove((by_rules(claim, Axiom("range_attains", (whole, side))),), absorbs=True)


def _below_a_mean(
    setting: SumSetting,
    floor: Term,
    body: Term,
    ends: tuple[Term, Term],
    held: Sequence[Term],
    reason: Sequence[Lemma] = (),
) -> Iterator[SumMove]:
    """The floor is at most the body all over the range. `reason` has lemmas for that."""
    summands, index = setting.summands, setting.index
    own = summands.split(body)
    sums = [(body_at(whole, index), whole.args[1:3]) for whole in held if whole.op == "sum"]
    for term, span in dict.fromkeys([*sums, *bounded_terms(setting, frozenset())]):
        for steps in summands.alignments(term, body):
            part = summands.split(summands.shifted(term, steps))._replace(constant=ONE)
            ratios = {
                part.powers[base] / n if base in part.powers else None for base, n in own.powers.items()
            }
            ratio = ratios.pop() if len(ratios) == 1 else None
            if ratio is None or setting.argument.context.region.sign(ratio) != POSITIVE:
                continue
            low, high = (_inner(setting, ends[i], span[i], steps, i) for i in (0, 1))
            if not is_integer(low) or not setting.argument.seems(at_most(low - ONE, high)):
                continue
            weight = summands.tidy(summands.term(part) / summands.raised(body, ratio))
            if setting.probe(low, high).sign_of(weight) != POSITIVE:
                continue
            power, (constant, mass) = floor ** summands.scalar(ratio), setting.summed_term(low, high, weight)
            pairs = [setting.sum_of(low, high, part), (-power * constant, mass)]
            yield SumMove((setting.summed(low, high, pairs, (), lambda inner: inner.locally(reason)),))


def _inner(setting: SumSetting, end: Term, other: Term | None, steps: int, is_high: int) -> Term:
    if other is None:
        return end
    other -= number(steps)
    return end if setting.argument.seems(at_most(*((end, other) if is_high else (other, end)))) else other


def least_below_a_mean(setting: SumSetting, whole: Term, held: Sequence[Term]) -> Iterator[SumMove]:
    ends = whole.args[1], whole.args[2]
    return _below_a_mean(setting, whole, body_at(whole, setting.index), ends, held)


def floors_below_a_mean(setting: SumSetting, held: Sequence[Term]) -> Iterator[SumMove]:
    """A line keeps the terms above a bound that does not move, as while an algorithm has not stopped."""
    summands = setting.summands
    for instance in setting.single_lines():
        parts, (low, high) = summands.parts(instance.gap), setting.ends(instance)
        moving = [part for part in parts if part.powers or part.explicit is not ONE]
        if len(moving) == 1 and moving[0].powers and low and high and parts[1:]:
            body = summands.term(moving[0])
            floor = add(*[-summands.term(part) for part in parts if part is not moving[0]])
            if setting.probe(low, high).sign_of(moving[0].constant) == POSITIVE:
                yield from _below_a_mean(setting, floor, body, (low, high), held)


def _falling(earlier: Term, later: Term, index: Term) -> Lemma:
    """Of two members of a sequence that decreases."""

    def prove(argument: SumArgument) -> Proof:
        assert later.function
        [start], [end] = earlier.indices, later.indices
        step, formula = argument.new_index(index, start, end), -member(later.function, hole(1))
        claim = at_most(ZERO, one_step(formula, (), step))
        line = argument.claim(over(claim, step, start + ONE, end), SumArgument.locally)
        return argument.by_adding(argument.apply(Axiom("summed", (formula, line))))

    return Lemma(at_most(later, earlier), prove)


def _starts_of_a_fall(setting: SumSetting, body: Term, end: Term) -> Iterator[Term]:
    """The indices from which on the member seems to decrease, up to the end."""
    summands, starts = setting.summands, []
    falls = at_most(summands.shifted(body, 1), body)
    for instance in setting.instances(body):
        low, _ = setting.ends(instance)
        others = [
            part for part in summands.parts(instance.gap) if body.function not in summands.term(part).free
        ]
        may_fall = not any(setting.argument.context.holds(at_most(ZERO, part.constant)) for part in others)
        if low and may_fall and {body, falls.left} <= set(atoms(instance.gap)):
            starts.append(collected(low))
    return (low for low in dict.fromkeys(starts) if setting.probe(low, end - ONE).seems(falls))


def last_below_a_mean(setting: SumSetting, last: Term, held: Sequence[Term]) -> Iterator[SumMove]:
    """Of a sequence that decreases."""
    if not last.function or last.indices[1:] or not last.indices[0].varies:
        return
    body, end = member(last.function, setting.index), last.indices[0]
    reason = [_falling(body, last, setting.index)]
    for low in _starts_of_a_fall(setting, body, end):
        yield from _below_a_mean(setting, last, body, (low, end), held, reason)


def by_a_falling_factor(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """In a tail, a member of a decreasing sequence is at most the one before the tail (Stechkin's lemma)."""
    summands, index, sign = setting.summands, setting.index, setting.argument.context.region.sign
    falling = [base for base in target.part.powers if base.indices == (index,) and target.sign is ONE]
    for base in falling:
        for start in _starts_of_a_fall(setting, base, target.high):
            is_a_tail = setting.argument.seems(at_most(start, target.low - ONE))
            first = summands.at(base, collected(target.low - ONE) if is_a_tail else target.low)
            for term in handles(setting, target):
                rest = summands.split(target.body / term)
                if (
                    list(rest.powers) != [base]
                    or rest.explicit is not ONE
                    or sign(rest.powers[base]) != POSITIVE
                ):
                    continue
                factor = summands.term(rest)
                below = partial(SumArgument.locally, given=[_falling(first, base, index)])
                claim = at_most(factor, exchanged(factor, {base: first}))
                [lemma] = with_factor(setting, target, Lemma(claim, below), term).lemmas
                means = [move.lemmas for move in last_below_a_mean(setting, first, target.held)]
                yield SumMove((lemma, *(means[0] if means else ())))
