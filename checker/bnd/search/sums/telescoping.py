"""Adds a line up over a range, with a weight. What it says of neighbouring members cancels, or nearly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from bnd.kernel.certificate import Proof
from bnd.kernel.factored import Algebra
from bnd.kernel.field import UNIT, Rejected
from bnd.kernel.region import ANY, NEGATIVE, POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.terms import ONE, ZERO, Term, add, is_integer, mul, number, summation
from bnd.kernel.theories.summing import Weighted
from bnd.search.sequences.argument import hypothesis, product
from bnd.search.sums.argument import Lemma, SumArgument
from bnd.search.sums.atoms import Need, recursive_functions, sign_if_defined
from bnd.search.sums.links import SIDES, peeling
from bnd.search.sums.setting import Pointwise, SummedInstance, SumMove, SumSetting, Target, arranged, sign_for
from bnd.search.sums.summands import SummandPart, Summands

Aim = tuple[SummandPart, Target]  # a part of a line, and the sum whose terms the weight makes of it
_FARTHEST = 3  # members of one sequence that are further apart than this are not made to cancel


class Telescoped(NamedTuple):
    """A term as the rest, plus the potential at the index, minus the potential one step before."""

    rest: list[SummandPart]
    potential: list[Term]
    is_by_parts: bool  # the potential has an unknown factor that the term does not have one step before


def telescoped(summands: Summands, term: Term, anchor: SummandPart | None = None) -> Telescoped:
    """Each part moves down to the lowest that is like it, or to the anchor if that is like it."""
    parts = summands.parts(term)
    rest: list[Term] = []
    potential: list[Term] = []
    crossed: dict[Term, list[Term]] = {}
    for part in parts:
        whole = summands.term(part)
        if not part.powers and part.explicit is ONE:
            potential.append(whole * summands.index)
            continue
        steps = _steps_to(summands, part, [anchor]) if anchor and part.powers else None
        steps = _steps_to(summands, part, parts) if steps is None else steps
        if not steps and (shared := _shared_factor(summands, part, parts)):
            steps, own = 1, crossed.setdefault(shared, [])
        else:
            steps, own = steps or 0, rest
        own.append(summands.shifted(whole, -steps))
        potential += [summands.shifted(whole, -back) for back in range(steps)]
        potential += [-summands.shifted(whole, ahead) for ahead in range(1, 1 - steps)]
    kept = []
    for shared, own in crossed.items():
        alike = [
            other for other in rest if summands.factors(shared).items() <= summands.factors(other).items()
        ]
        rest = [other for other in rest if other not in alike]
        kept.append(summands.split(add(*[summands.tidy(other / shared) for other in alike + own]) * shared))
    return Telescoped([*summands.parts(add(*rest)), *kept], potential, bool(crossed))


def _steps_to(summands: Summands, part: SummandPart, others: Sequence[SummandPart]) -> int | None:
    """How far it is above the lowest of the others that is a shift of it."""
    shape = summands.product(part.powers) if part.powers else part.explicit
    shapes = [other.powers or summands.factors(other.explicit) for other in others]
    for steps in range(_FARTHEST, -_FARTHEST - 1, -1):
        moved = summands.split(summands.shifted(shape, -steps))
        if (moved.powers or summands.factors(moved.explicit)) in shapes and (
            part.powers or moved.constant is ONE
        ):
            return steps
    return None


def _shared_factor(summands: Summands, part: SummandPart, parts: Sequence[SummandPart]) -> Term | None:
    """As r[k] for r[k + 1]/h[k] beside r[k]/h[k]."""
    for base, times in part.powers.items():
        lower = summands.shifted(base, -1)
        for other in parts:
            is_alone = _steps_to(summands, other, [part]) is None and base not in other.powers
            if other.powers.get(lower) == times and lower not in part.powers and is_alone:
                return summands.product({lower: times})
    return None


def added_up(
    setting: SumSetting, low: Term, high: Term, found: Telescoped, pointwise: Pointwise, more: Weighted = ()
) -> Lemma:
    """Parts that seem to be negative, but not evidently so, are left out."""
    probe, summands = setting.probe(low, high), setting.summands
    sums = {whole: [weight] for weight, whole in more}
    for part in found.rest:
        if part.powers and sign_if_defined(probe.context, part.explicit) == ANY:
            is_unsigned = not sign_if_defined(probe.context, summands.product(part.powers)) & NEGATIVE
            if is_unsigned and probe.sign_of(part.constant * part.explicit) == NEGATIVE:
                continue
            if probe.sign_of(part.explicit) == NEGATIVE:
                part = part._replace(constant=-part.constant, explicit=summands.negated(part.explicit))
        weight, whole = setting.sum_of(low, high, part)
        sums.setdefault(whole, []).append(weight)
    weighted = [(summands.total(own), whole) for whole, own in sums.items()]
    return setting.summed(low, high, [w for w in weighted if w[0] is not ZERO], found.potential, pointwise)


def starts_well(setting: SumSetting, found: Telescoped, low: Term) -> bool:
    start = setting.summands.at(add(*found.potential), low - ONE)
    return not found.is_by_parts and setting.argument.is_defined(start)


def _by_the_line(instance: SummedInstance, weight: Term) -> Pointwise:
    def prove(argument: SumArgument) -> Proof:
        stated = argument.make_evident(hypothesis(argument.state(instance.position, *instance.values)))
        argument.show(at_most(ZERO, weight))
        return argument.closed_as(product(weight, stated))

    return prove


def _first_line(setting: SumSetting, instance: SummedInstance, weight: Term, low: Term) -> Lemma:
    summands = setting.summands
    first = setting.instance(instance.position, tuple(summands.at(value, low) for value in instance.values))
    terms = [summands.at(term, low) for term in summands.spread(weight * instance.gap)]
    return Lemma(arranged(terms), _by_the_line(first, summands.at(weight, low)))


def line_added_up(
    setting: SumSetting, instance: SummedInstance, weight: Term, low: Term, high: Term, aim: Aim | None = None
) -> tuple[Lemma, ...]:
    """Two lemmas if the first line has to stand alone, and none if the line does not cover the range."""
    summands, prove = setting.summands, _by_the_line(instance, weight)
    if not all(map(setting.probe(low, high).seems, instance.within)):
        return ()
    others = [summands.term(part) for part in summands.parts(instance.gap) if not aim or part != aim[0]]
    found = telescoped(summands, add(*[weight * term for term in others]), aim and aim[1].part)
    start = low if starts_well(setting, found, low) else low + ONE
    if start is not low and not setting.is_inhabited(low, high):
        return ()
    more = [(-aim[1].sign, setting.sum_of(start, high, aim[1].part)[1])] if aim else []
    first = [] if start is low else [_first_line(setting, instance, weight, low)]
    return added_up(setting, start, high, found, prove, more), *first


def by_a_line(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """With the weight that turns a part of the line into the summand."""
    summands, argument = setting.summands, setting.argument
    probe, way = setting.probe(target.low, target.high), POSITIVE if target.sign is ONE else NEGATIVE
    is_bonus = way == NEGATIVE and not sign_if_defined(argument.context, target.whole) & NEGATIVE
    for instance in setting.instances(target.body, target.used):
        recursive = recursive_functions(argument.line(instance.position))
        if is_bonus and not target.body.free.isdisjoint(recursive):
            continue
        first, last = setting.overhang(instance, target)
        for part in summands.parts(instance.gap) if first + last <= _FARTHEST else ():
            weight = summands.split(-target.sign * target.body / summands.term(part))
            if not _is_a_weight(weight, part, target, recursive):
                continue
            ends = target.low + number(first), target.high - number(last)
            if (setting.probe(*ends) if first + last else probe).sign_of(summands.term(weight)) != POSITIVE:
                continue
            if found := line_added_up(setting, instance, summands.term(weight), *ends, (part, target)):
                cut = first + len(found) - 1
                peeled = (peeling(target.whole, cut, last, SIDES[way]),) if cut + last else ()
                yield SumMove((*found, *peeled, *tied(setting, target, cut, last)), instance.position, True)


def tied(setting: SumSetting, target: Target, first: int, last: int) -> tuple[Lemma, ...]:
    """Ties what is left of the sum to the setting's term for it."""
    index, low, high, body = target.whole.args
    low, high = low + number(first), high - number(last)
    own = target.whole if not first + last else summation(index, low, high, body)
    weight, whole = setting.sum_of(low, high, target.part)
    return () if whole is own else (setting.linear([(-target.sign, own), (target.sign * weight, whole)]),)


def _is_a_weight(weight: SummandPart, part: SummandPart, target: Target, recursive: Sequence[Term]) -> bool:
    """It cancels a factor of the summand entirely, and has none of the members that are to telescope."""
    cancels = any(base in target.part.powers and base not in weight.powers for base in part.powers)
    is_partial = any(base in weight.powers and base in target.part.powers for base in part.powers)
    return cancels and not is_partial and all(base.free.isdisjoint(recursive) for base in weight.powers)


def at_a_member(setting: SumSetting, need: Need, used: frozenset[int]) -> Iterator[SumMove]:
    """Adds a recursion up to the member, or from it on."""
    member, summands = need[0], setting.summands
    for instance in setting.single_lines() if member.indices[1:] == () and member.indices[0].varies else ():
        offsets = [steps for name, steps in summands.offsets(instance.gap) if name is member.function]
        low, high = setting.ends(instance)
        if instance.position in used or not offsets[1:] or not low or not is_integer(low):
            continue
        probe = setting.probe(low, high or low + number(_FARTHEST))
        for part in summands.parts(instance.gap):
            own = summands.offsets(summands.product(part.powers))
            if probe.sign_of(-sign_for(need[1]) * part.constant * part.explicit) != POSITIVE:
                continue
            if (member.function, max(offsets)) in own:
                ends = low, member.indices[0] - number(max(offsets))
            elif (member.function, min(offsets)) in own and high:
                ends = member.indices[0] - number(min(offsets)), high
            else:
                continue
            for weight in weights(setting, instance):
                if found := line_added_up(setting, instance, weight, *ends):
                    yield SumMove(found, instance.position, True)


def weights(setting: SumSetting, instance: SummedInstance) -> list[Term]:
    """Those with which a pair of neighbouring members cancels exactly, and 1."""
    summands, found = setting.summands, []
    parts = summands.parts(instance.gap)
    for upper in [part for part in parts if part.powers]:
        shape = summands.split(summands.shifted(summands.product(upper.powers), -1)).powers
        for lower in [part for part in parts if part.powers == shape]:
            ratio = -upper.constant * upper.explicit / summands.shifted(lower.constant * lower.explicit, 1)
            with suppress(Rejected):
                found += _with_quotient(summands, ratio)
    return list(dict.fromkeys([*found, ONE]))


def _with_quotient(summands: Summands, ratio: Term) -> list[Term]:
    """w with w(k + 1) = ratio*w(k), where the factors of the ratio are shifts of one another."""
    algebra = Algebra(lambda *_: True)
    normal = algebra.normal(ratio)
    moving = {base: times for base, times in normal.factors if summands.index in base.free}
    fixed = [base ** number(times) for base, times in normal.factors if base not in moving]
    constant = summands.tidy(mul(number(normal.amount), *fixed))
    factors = [constant**summands.index] * (constant is not ONE)
    for base in list(moving):
        for steps in range(1, 2 * _FARTHEST):
            above = algebra.normal(summands.shifted(base, steps)).term
            if moving.get(above) and moving[base]:
                times = moving[base]
                factors += [summands.shifted(base, own) ** number(-times) for own in range(steps)]
                moving[base], moving[above] = 0, moving[above] + times
    is_positive = constant is ONE or sign_if_defined(summands.context, constant) != NEGATIVE
    return [summands.tidy(mul(*factors))] if is_positive and not any(moving.values()) else []


def bounded_terms(
    setting: SumSetting, used: frozenset[int]
) -> Iterator[tuple[Term, tuple[Term | None, ...]]]:
    """Summands on the smaller side of a line, whose sums that line may bound. Each has its range."""
    summands = setting.summands
    for instance in setting.single_lines():
        low, high = setting.ends(instance)
        if instance.position in used or not low:
            continue
        recursive = recursive_functions(setting.argument.line(instance.position))
        probe, parts = setting.probe(low, high or low + number(_FARTHEST)), summands.parts(instance.gap)
        divisors = {base: -n for part in parts for base, n in part.powers.items() if _is_below_zero(n)}
        cleared = [summands.product(divisors)] * bool(divisors)
        for part in [part for part in parts if part.powers]:
            if recursive and all(not base.free.isdisjoint(recursive) for base in part.powers):
                continue
            if probe.sign_of(part.constant * part.explicit) == NEGATIVE:
                for weight in (*weights(setting, instance), *cleared):
                    own = summands.split(weight * summands.term(part))
                    yield summands.term(own._replace(constant=ONE)), (low, high)


def _is_below_zero(exponent: object) -> bool:
    return isinstance(exponent, type(UNIT)) and exponent < 0
