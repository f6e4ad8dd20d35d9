"""Moves that keep the terms: linearity, and taking a range apart."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER, at_most, bounded
from bnd.kernel.terms import ONE, Term, collected, is_integer, number, summation
from bnd.kernel.theories.summing import reflected
from bnd.search.sums.argument import Lemma, SumArgument, by_rules
from bnd.search.sums.links import peeled, peeling
from bnd.search.sums.setting import SumMove, SumSetting, Target
from bnd.search.sums.summands import distance
from bnd.search.sums.telescoping import added_up, starts_well, telescoped

_MOST_PEELED = 3


def side_of(sign: Term) -> str:
    return UPPER if sign is ONE else LOWER


def in_normal_form(setting: SumSetting, whole: Term, sign: Term) -> tuple[Lemma, ...]:
    """Bounds `sign` times the sum by a multiple of the setting's term for it, unless it is that term."""
    weight, own = setting.summed_term(whole.args[1], whole.args[2], body_at(whole, setting.index))
    return () if own is whole else (setting.linear([(-sign, whole), (sign * weight, own)]),)


def rearrangements(setting: SumSetting, whole: Term, sign: Term) -> Iterator[Lemma]:
    """Each is an identity, stated as a bound on `sign` times the sum."""
    summands, (_, low, high, _) = setting.summands, whole.args
    body = body_at(whole, setting.index)
    if len(summands.spread(body)) > 1:
        found = telescoped(summands, sign * body)
        is_short = any(term.has_unknown for term in found.potential)
        if is_short and starts_well(setting, found, low):
            yield added_up(setting, low, high, found, SumArgument.locally, [(-sign, whole)])
        parts = [setting.sum_of(low, high, part) for part in summands.parts(sign * body)]
        yield setting.linear([(-sign, whole), *parts])
    yield from in_normal_form(setting, whole, sign)


def by_rearranging(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    return (SumMove((lemma,)) for lemma in rearrangements(setting, target.whole, target.sign))


def by_moving_the_index(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """Where the members run backwards, or from a start that is no number, as in a convolution."""
    index, whole, side = setting.index, target.whole, side_of(target.sign)
    for place in [place for base in target.part.powers for place in base.indices][:1]:
        centre, start = collected(place + index), collected(place - index)
        if index not in centre.free and is_integer(target.high):
            claim = bounded(whole, side, reflected(whole, centre))
            yield SumMove((by_rules(claim, Axiom("sum_reflected", (whole, centre, side))),))
        elif index not in start.free and start.op != "number":
            ends = collected(target.low + start), collected(target.high + start)
            moved = summation(index, *ends, setting.summands.at(target.body, index - start))
            yield SumMove((setting.linear([(-target.sign, whole), (target.sign, moved)]),))


def by_another_range(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """Towards the range of a written or a bounded sum of the same terms, or that of a line about them."""
    summands, ranges = setting.summands, []
    for other in dict.fromkeys(whole for whole in (*target.held, *setting.written) if whole.op == "sum"):
        body = body_at(other, setting.index)
        for steps in summands.alignments(body, target.body):
            part = summands.split(summands.shifted(body, steps))
            if part.powers == target.part.powers and (other in target.held) == (target.sign is ONE):
                ranges.append((other.args[1] - number(steps), other.args[2] - number(steps), part))
    for low, high, part in ranges:
        is_alike = summands.factors(part.explicit) == summands.factors(target.part.explicit)
        if is_alike:
            yield from _towards(setting, target, low, high)
    cuts = [end for low, high, _ in ranges for end in (high, low - ONE)]
    for instance in setting.instances(target.body, target.used):
        start, stop = setting.ends(instance)
        cuts += [end for end in (stop, start and start - ONE) if end]
    for cut in dict.fromkeys(map(collected, cuts)):
        is_far = None is distance(cut, target.low) is distance(cut, target.high)
        if is_far and is_integer(cut) and _is_ordered(setting, target.low - ONE, cut, target.high):
            yield SumMove((_split(target.whole, cut, side_of(target.sign)),))


def by_peeling(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """The few terms at the ends that a line does not reach, where they are not linear in its members."""
    for instance in setting.instances(target.body, target.used):
        first, last = setting.overhang(instance, target)
        is_linear = any(part.powers == target.part.powers for part in setting.summands.parts(instance.gap))
        may_help = 0 < first + last <= _MOST_PEELED and not is_linear and is_integer(target.high)
        if may_help and _is_ordered(setting, target.low + number(first + last - 1), target.high):
            yield SumMove((peeling(target.whole, first, last, side_of(target.sign)),))


def _is_ordered(setting: SumSetting, *ends: Term) -> bool:
    return all(setting.argument.seems(at_most(*pair)) for pair in pairwise(ends))


def _split(whole: Term, cut: Term, side: str) -> Lemma:
    index, low, high, body = whole.args
    both = summation(index, low, cut, body) + summation(index, cut + ONE, high, body)
    return by_rules(bounded(whole, side, both), Axiom("sum_split", (whole, cut, side)))


def _towards(setting: SumSetting, target: Target, low: Term, high: Term) -> Iterator[SumMove]:
    whole, sign = target.whole, target.sign
    index, body = whole.args[0], whole.args[3]
    before, after = distance(target.low, low), distance(high, target.high)
    if before == after == 0:
        return
    if before is not None and after is not None and abs(before) + abs(after) <= _MOST_PEELED:
        first, last = max(-before, 0), max(-after, 0)
        core = peeled(whole, first, last)[0]
        if is_integer(target.high) and _is_ordered(setting, core.args[1] - ONE, core.args[2]):
            more = max(before, 0), max(after, 0)
            wide = summation(index, core.args[1] - number(more[0]), core.args[2] + number(more[1]), body)
            lemmas = [peeling(whole, first, last, side_of(sign))] * bool(first + last)
            lemmas += [peeling(wide, *more, side_of(-sign))] * any(more)
            yield SumMove((*lemmas, *in_normal_form(setting, wide, sign)))
            return
    other = summation(index, low, high, body)
    outer, inner = (other, whole) if sign is ONE else (whole, other)
    if _is_ordered(setting, outer.args[1], inner.args[1]) and _is_ordered(
        setting, inner.args[2], outer.args[2]
    ):
        for cut in _complements(setting, outer, inner):
            pieces = [summation(index, low, cut, body), summation(index, cut + ONE, high, body)]
            ties = [lemma for piece in pieces for lemma in in_normal_form(setting, piece, -sign)]
            yield SumMove((_split(other, cut, LOWER), *ties, *in_normal_form(setting, other, sign)))
        if setting.probe(*outer.args[1:3]).sign_of(target.body) == POSITIVE:
            part = by_rules(at_most(inner, outer), Axiom("sum_part", (outer, *inner.args[1:3])))
            yield SumMove((part, *in_normal_form(setting, other, sign)))


def _complements(setting: SumSetting, outer: Term, inner: Term) -> list[Term]:
    """The cut, if the inner range is at one end of the outer, and the rest of that is written too."""
    (_, low, high, _), (_, start, stop, _) = outer.args, inner.args
    if inner not in setting.written or not is_integer(stop):
        return []
    cuts = [(stop, stop + ONE, high)] * (distance(low, start) == 0)
    cuts += [(start - ONE, low, start - ONE)] * (distance(high, stop) == 0)
    ranges = [tuple(map(collected, whole.args[1:3])) for whole in setting.written]
    return [cut for cut, *ends in cuts if tuple(map(collected, ends)) in ranges]
