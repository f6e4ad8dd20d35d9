"""Closed bounds on the sums of formulas that the lemmas leave. The prover copes badly with several."""

from __future__ import annotations

from collections.abc import Sequence
from math import factorial

from bnd.analysis.exchanging import exchanged
from bnd.kernel.binders import body_at, has_range
from bnd.kernel.certificate import Axiom
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import at_most, bounded
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    collected,
    exp,
    function,
    is_integer,
    ln,
    member,
    mul,
    number,
    subterms,
    summation,
)
from bnd.search.budget import giving_way
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, without
from bnd.search.sums.atoms import atoms, is_picked, needed_for, sign_if_defined
from bnd.search.sums.distances import bound_by_distances
from bnd.search.sums.kinds import has_a_kernel
from bnd.search.sums.links import SIDES, count
from bnd.search.sums.setting import SumSetting, sign_for
from bnd.search.sums.summands import distance

_HIGHEST_DEGREE = 3


def _sums_of_formulas(term: Term) -> list[Term]:
    if atoms(term) == (term,) or not term.args:
        return []
    if has_range(term):
        return [term] * (term.op == "sum")
    return [whole for arg in term.args for whole in _sums_of_formulas(arg)]


def _wanted(argument: SumArgument, lemmas: Sequence[Lemma]) -> dict[Term, list[int]]:
    """Each sum of a formula, with the ways in which it needs a bound."""
    context = argument.context
    claims = [argument.goal.claim, *map(argument.fact, argument.facts), *[lemma.claim for lemma in lemmas]]
    wholes = dict.fromkeys(whole for side in sides(*claims) for whole in _sums_of_formulas(side))
    if not wholes:
        return {}
    names = {
        whole: member(function("#sum[#1]", sign_if_defined(context, whole)), number(place))
        for place, whole in enumerate(wholes)
    }
    goal, *facts = [Claim(exchanged(c.left, names), c.op, exchanged(c.right, names)) for c in claims]
    wanted = needed_for(context, goal, facts)
    return {
        whole: [way for way in (POSITIVE, NEGATIVE) if (own, way) in wanted] for whole, own in names.items()
    }


def estimates(
    argument: SumArgument, lemmas: Sequence[Lemma], is_rough: bool
) -> tuple[list[Lemma], list[Term]]:
    """With the sums that they make it needless to look into. Rough ones compare with an integral."""
    found, settled, wanted = list[Lemma](), list[Term](), _wanted(argument, lemmas)
    for whole in [whole for whole, ways in wanted.items() if ways == [POSITIVE] and has_a_kernel(whole)]:
        with giving_way():
            if lemma := bound_by_distances(SumSetting(argument, [whole]), whole):
                found.append(lemma)
                settled.append(whole)
    wanted = _wanted(argument, [*lemmas, *found]) if found else wanted
    wholes = [whole for whole in wanted if whole not in settled]
    if argument.goal.claim.op == "<~":  # then the prover finds their size, unless they hold a picked index
        wholes = [whole for whole in wholes if any(map(is_picked, atoms(whole)))]
    if not wholes:
        return found, settled
    setting = SumSetting(argument, wholes)
    for whole in wholes:
        with giving_way():
            own = [_bounds(setting, whole, way) for way in wanted[whole]]
            if not all(own) and is_rough and wholes[1:]:
                own = [_of_a_power(setting, whole, way) for way in wanted[whole]]
            if all(own):
                found += [lemma for group in own for lemma, _ in group]
                settled += [whole, *[part for group in own for _, part in group]]
    return found, settled


def _bounds(setting: SumSetting, whole: Term, way: int) -> list[tuple[Lemma, Term]]:
    """Each with the sum that it is about."""
    sign, (_, low, high, _) = sign_for(way), whole.args
    body, index = body_at(whole, setting.index), setting.index
    if not setting.argument.seems(at_most(low - ONE, high)):
        return []
    for size in [part for part in subterms(body) if part.op == "abs" and index in part.free][:1]:
        return _on_either_side(setting, whole, way, size)
    potential = _polynomial(setting, body) or _geometric(setting, body)
    if not potential and way == POSITIVE and setting.argument.goal.claim.op == "<~":
        potential = _steep_power(setting, low, high, body)
    elif not potential and way == POSITIVE and _tends_to_one(setting, low, high, body):
        potential = index
    if not potential:
        return []
    lemma = setting.summed(low, high, [(-sign, whole)], [sign * potential], SumArgument.locally)
    if any(map(is_picked, atoms(whole))) and way == POSITIVE:
        terms = lemma.claim.left.args if lemma.claim.left.op == "add" else ()
        is_geometric = not _polynomial(setting, body)
        idle = [
            t for t in terms if is_geometric and t is not whole and setting.argument.sign_of(t) == POSITIVE
        ]
        lemma = without(lemma, idle)
    return [(lemma, whole)]


def _of_a_power(setting: SumSetting, whole: Term, way: int) -> list[tuple[Lemma, Term]]:
    """Of x^p, where x is the index plus a constant, and -1 <= p < 0."""
    summands, holds, (_, low, high, _) = setting.summands, setting.argument.context.holds, whole.args
    factor, body, _ = summands.split(body_at(whole, setting.index))
    base, exponent = body.args if body.op == "pow" else (body, ONE)
    first, last, rise = summands.at(base, low), summands.at(base, high), exponent + ONE
    if distance(summands.shifted(base, 1), base) != 1 or not holds(at_most(ONE, first)) or whole.has_unknown:
        return []
    if not holds(Claim(exponent, "<", ZERO)) or not (rise is ZERO or holds(Claim(ZERO, "<", rise))):
        return []

    def area(end: Term) -> Term:
        return ln(end / first) if rise is ZERO else (end**rise - first**rise) / rise

    if way == POSITIVE:
        bounds = [first**exponent + area(last)]
    else:
        bounds = [summands.tidy(count(low, high) * last**exponent), area(last + ONE)]
    return [
        (Lemma(bounded(whole, SIDES[way], factor * own), SumArgument.locally), whole)
        for own in bounds
        if holds(at_most(ZERO, factor))
    ]


def _polynomial(setting: SumSetting, body: Term) -> Term | None:
    """Its sum up to the index, by Newton's differences."""
    summands, terms = setting.summands, []
    if any(part.op == "pow" and setting.index in part.args[1].free for part in subterms(body)):
        return None
    for degree in range(_HIGHEST_DEGREE + 1):
        falling = mul(*[setting.index + number(1 - own) for own in range(degree + 1)])
        terms.append(summands.at(body, ZERO) * falling / number(factorial(degree + 1)))
        body = summands.normal(summands.shifted(body, 1) - body)
        if body is ZERO:
            return summands.normal(add(*terms))
    return None


def _geometric(setting: SumSetting, body: Term) -> Term | None:
    summands = setting.summands
    if setting.index in summands.normal(summands.shifted(body, 1) / body).free:
        return None
    ratio = ONE
    for base, times in summands.factors(body).items():
        if setting.index in base.free:
            exponent = base.args[-1]
            step = summands.normal((summands.shifted(exponent, 1) - exponent) * summands.scalar(times))
            ratio *= base.args[0] ** step if base.op == "pow" else exp(step)
    if setting.argument.seems(Claim(ratio, "<", ONE)):
        return -summands.shifted(body, 1) / (ONE - ratio)
    return body / (ONE - ONE / ratio) if setting.argument.seems(Claim(ONE, "<", ratio)) else None


def _steep_power(setting: SumSetting, low: Term, high: Term, body: Term) -> Term | None:
    """For x^p with p < -1, where x >= 1 moves by 1 in each step, so that (x + 1)^p >= 2^p*x^p."""
    base, exponent = body.args if body.op == "pow" else (body, ONE)
    slope, excess = distance(setting.summands.shifted(base, 1), base), -exponent - ONE
    is_steep = exponent.plain and setting.argument.context.holds(Claim(ZERO, "<", excess))
    if slope not in (1, -1) or not is_steep or not setting.probe(low, high).seems(at_most(ONE, base)):
        return None
    factor = TWO**-exponent / excess
    return -factor * (base + ONE) ** -excess if slope == 1 else factor * base**-excess


def _tends_to_one(setting: SumSetting, low: Term, high: Term, body: Term) -> bool:
    """From below, as k/(k + 1) does."""
    probe = setting.probe(low, high)
    return probe.seems(at_most(body, ONE)) and probe.seems(at_most(body, setting.summands.shifted(body, 1)))


def _on_either_side(setting: SumSetting, whole: Term, way: int, size: Term) -> list[tuple[Lemma, Term]]:
    """Of the index at which the argument of an absolute value changes its sign."""
    index, inner, sign, (own, low, high, body) = setting.index, size.args[0], sign_for(way), whole.args
    for rising in (inner, -inner):
        cut = collected(index - rising)
        if index not in cut.free and is_integer(cut) and setting.argument.seems(at_most(low - ONE, cut)):
            halves = summation(own, low, cut, body), summation(own, cut + ONE, high, body)
            split = by_rules(
                bounded(whole, SIDES[way], add(*halves)), Axiom("sum_split", (whole, cut, SIDES[way]))
            )
            found = [(split, whole)]
            for half, value in zip(halves, (cut - index, index - cut), strict=True):
                ends = half.args[1], half.args[2]
                plain = summation(index, *ends, exchanged(body_at(whole, index), {size: value}))
                sums = [(sign, plain), (-sign, half)]
                found += [
                    (setting.summed(*ends, sums, (), SumArgument.locally), half),
                    *_bounds(setting, plain, way),
                ]
            return found
    return []
