"""The discrete Gronwall lemma where the rates are unknown too, as on an uneven mesh."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.field import UNIT
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import LOWER, UPPER, at_most, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, add, exp, member, number, summation
from bnd.search.sequences.argument import DENIAL, adding, hypothesis, product
from bnd.search.sums.argument import Lemma, SumArgument, by_rules
from bnd.search.sums.atoms import Need, atoms, recursive_functions
from bnd.search.sums.links import peeling
from bnd.search.sums.setting import SummedInstance, SumMove, SumSetting, Target


class _Growth(NamedTuple):
    """The line times the weight gives x[k] <= (1 + rate)*x[k - 1] + source. None of them is negative."""

    instance: SummedInstance
    later: Term  # x[k]
    weight: Term
    rate: Term
    source: Term


def _growth(
    setting: SumSetting, instance: SummedInstance, later: Term, low: Term, high: Term
) -> _Growth | None:
    summands, earlier = setting.summands, setting.summands.shifted(later, -1)
    parts = summands.parts(instance.gap)
    own = [part for part in parts if later.function in summands.term(part).free]
    leading = [-summands.term(part) / later for part in own if part.powers == {later: UNIT}]
    carried = [summands.term(part) / earlier for part in own if part.powers.get(earlier) == UNIT]
    if len(leading) != 1 or len(carried) + 1 != len(own):
        return None
    probe, weight = setting.probe(low, high), summands.tidy(ONE / leading[0])
    terms = [summands.term(part) for part in summands.parts(weight * add(*carried) - ONE)]
    others = [summands.tidy(weight * summands.term(part)) for part in parts if part not in own]
    rate, source = (add(*[t for t in group if probe.sign_of(t) != NEGATIVE]) for group in (terms, others))
    is_apt = rate is not ZERO and all(map(probe.seems, instance.within))
    if is_apt and all(probe.sign_of(term) == POSITIVE for term in (weight, rate, source, later, earlier)):
        return _Growth(instance, later, weight, rate, source)
    return None


def by_gronwall(setting: SumSetting, need: Need) -> Iterator[SumMove]:
    """On the last member."""
    last = need[0]
    if not last.function or last.indices[1:] or not last.indices[0].varies or need[1] != POSITIVE:
        return
    later = member(last.function, setting.index)
    for instance in setting.instances(later):
        low, high = setting.ends(instance)[0], last.indices[0]
        growth = low and _growth(setting, instance, later, low, high)
        if low and growth and setting.summands.is_moving(growth.rate):
            yield SumMove((_lemma(setting, growth, low, high, ZERO),), instance.position)


def by_what_it_spends(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """On the sum of what each step takes away, as in the lemma of Robbins and Siegmund."""
    summands, low, high = setting.summands, target.low, target.high
    for instance in setting.instances(target.body, target.used) if target.sign is ONE else ():
        costs = [part for part in summands.parts(instance.gap) if part.powers == target.part.powers]
        for name in recursive_functions(setting.argument.line(instance.position)) if costs else ():
            offsets = [steps for own, steps in summands.offsets(instance.gap) if own is name]
            later = member(name, setting.index + number(max(offsets, default=0)))
            if name not in target.body.free and (growth := _growth(setting, instance, later, low, high)):
                share = summands.tidy(-growth.weight * summands.term(costs[0]) / target.body)
                is_signed = setting.probe(low, high).sign_of(share * target.body) == POSITIVE
                if setting.index not in share.free and is_signed:
                    index, _, _, body = target.whole.args
                    fresh = setting.argument.new_index(index, setting.index, body)
                    spent = share * summation(fresh, low, setting.index, body_at(target.whole, fresh))
                    yield SumMove(
                        (_lemma(setting, growth, low, high, spent, share * target.whole),), instance.position
                    )


def _lemma(
    setting: SumSetting, growth: _Growth, low: Term, high: Term, spent: Term, whole: Term = ZERO
) -> Lemma:
    """The potential is (x[k] + spent)*exp(-Y[k]), for the sum Y of the rates so far.

    The `whole` is what has been spent at the end.
    """
    summands, (instance, later, weight, rate, source) = setting.summands, growth
    inner = setting.argument.new_index(setting.index, setting.index, rate)
    total = summation(inner, low, setting.index, summands.at(rate, inner))
    now, before, earlier = exp(-total), exp(-summands.shifted(total, -1)), summands.shifted(later, -1)
    saved = summands.shifted(spent, -1)

    def pointwise(argument: SumArgument) -> Proof:
        for term in (weight, source, earlier, rate):
            argument.show(at_most(ZERO, term))
        argument.has_no_negative_term(total)
        stated = argument.room_in(instance.position, *instance.values)
        gain = _room(argument, Lemma(at_most(ONE + rate, exp(rate)), SumArgument.locally))
        decay = _by_logs(argument, at_most(now * exp(rate), before), peeling(total, 0, 1, LOWER))
        small = _by_logs(argument, at_most(now, ONE), Lemma(at_most(ZERO, total), SumArgument.closed))
        parts = [product(now, weight, stated), product(source, small)]
        for held in (earlier, *[saved] * (spent is not ZERO)):
            argument.show(at_most(ZERO, held))
            parts += [product(now, held, gain), product(held, decay)]
        for own in atoms(spent):
            parts.append(product(now, summands.tidy(spent / own), _room(argument, peeling(own, 0, 1, UPPER))))
        return argument.closed_as(*parts)

    sources = summation(setting.index, low, high, source)
    raw = setting.summed(low, high, [(ONE, sources)], [-(later + spent) * now], pointwise)
    gained, first, last = exp(summands.at(total, high)), summands.at(earlier, low), summands.at(later, high)

    def prove(argument: SumArgument) -> Proof:
        empty = summands.at(total, low - ONE)
        small = _by_logs(argument, at_most(exp(-empty), ONE), _emptied(empty, LOWER))
        parts = [product(gained, _room(argument, raw)), product(gained, first, small)]
        for own, written in zip(atoms(spent), atoms(whole), strict=True):
            share, final = summands.tidy(spent / own), summands.at(own, high)
            nothing = _room(argument, _emptied(summands.at(own, low - ONE), UPPER))
            same = _room(
                argument, by_rules(at_most(written, final), Axiom("index_renamed", (written, final)))
            )
            argument.show(at_most(ZERO, last))
            parts += [product(gained, exp(-empty), share, nothing), product(share, same), last]
        argument.show(at_most(ZERO, first))
        return argument.closed_as(*parts)

    return Lemma(at_most(last if whole is ZERO else whole, gained * (first + sources)), prove)


def _emptied(whole: Term, side: str) -> Lemma:
    return by_rules(bounded(whole, side, ZERO), Axiom("sum_empty", (whole, side)))


def _room(argument: SumArgument, lemma: Lemma) -> Term:
    """Its `right - left`, whose sign is then evident."""
    return argument.make_evident(hypothesis(argument.claim(Goal(lemma.claim), lemma.prove)))


def _by_logs(argument: SumArgument, claim: Claim, lemma: Lemma) -> Term:
    """Makes the claim evident, where the lemma is what it says of the logs of its sides."""
    fact = hypothesis(argument.claim(Goal(lemma.claim), lemma.prove))
    proof = adding(fact, DENIAL._replace(logs=True))
    return _room(argument, Lemma(claim, lambda inner: inner.then(proof)))
