"""Double sums: the order of summation, and Hölder's inequality for the inner sum, as in Schur's test."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bnd.analysis.exchanging import exchanged
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom
from bnd.kernel.field import UNIT
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import at_most, bounded
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, is_integer, summation
from bnd.kernel.theories.summing import swapped
from bnd.search.sums.argument import Lemma, SumArgument, by_rules
from bnd.search.sums.atoms import is_count, needs, sign_if_defined
from bnd.search.sums.links import count
from bnd.search.sums.products import holder_move, sized, sizes
from bnd.search.sums.ranges import side_of
from bnd.search.sums.setting import SumMove, SumSetting, Target
from bnd.search.sums.summands import Summands
from bnd.search.sums.termwise import substituted

_SWAP = -1  # stands among the lines that are used up, so that the order is changed only once


def _inner_sums(target: Target) -> list[Term]:
    bases = [base.args[0] if base.op == "abs" else base for base in target.part.powers]
    return [base for base in bases if base.op == "sum"]


def _replaced(setting: SumSetting, target: Target, body: Term, given: Sequence[Lemma]) -> Lemma:
    constant, whole = setting.summed_term(target.low, target.high, body)
    sums = [(target.sign * constant, whole), (-target.sign, target.whole)]
    return setting.summed(target.low, target.high, sums, (), lambda inner: inner.locally(given))


def _equal(setting: SumSetting, one: tuple[Term, Term], other: tuple[Term, Term]) -> list[Lemma]:
    return [
        setting.linear([first, (-second[0], second[1])]) for first, second in ((one, other), (other, one))
    ]


def _fixed_factor(setting: SumSetting, inner: Term) -> tuple[Term, Term]:
    index, low, high, body = inner.args
    summands = Summands(setting.argument.context, index)
    part = summands.split(body)
    return part.constant, summation(index, low, high, summands.term(part._replace(constant=ONE)))


def has_a_fixed_factor(setting: SumSetting, target: Target) -> bool:
    return any(_fixed_factor(setting, inner)[0] is not ONE for inner in _inner_sums(target))


def by_pulling_out(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """The factors that do not move with the inner index."""
    values, given = {}, []
    for inner in _inner_sums(target):
        factor, rest = _fixed_factor(setting, inner)
        given += _equal(setting, (ONE, inner), (factor, rest))
        is_plain = is_count(rest) and setting.probe(target.low, target.high).seems(
            at_most(rest.args[1] - ONE, rest.args[2])
        )
        values[inner] = factor * (count(*rest.args[1:3]) if is_plain else rest)
    yield SumMove((_replaced(setting, target, exchanged(target.body, values), given),))


def by_an_inner_line(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """A line with both indices bounds the terms of the inner sum."""
    probe = setting.probe(target.low, target.high)
    doubles = [position for position in setting.lines if setting.argument.line(position).indices[1:]]
    for inner, way in needs(probe.context, target.sign * target.body) if doubles else ():
        if inner.op == "sum":
            within = SumSetting(probe.branch(), [inner])
            own = within.target((inner, way), (), target.used.union(set(within.lines).difference(doubles)))
            for term, position in substituted(within, own, with_whole_terms=True):
                factor, other = within.summed_term(own.low, own.high, term)
                sums = [(own.sign * factor, other), (-own.sign, inner)]
                given = [within.summed(own.low, own.high, sums, (), SumArgument.locally)]
                body = exchanged(target.body, {inner: factor * other})
                yield SumMove((_replaced(setting, target, body, given),), position)


def by_swapping(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    summands, argument, side = setting.summands, setting.argument, side_of(target.sign)
    inners = _inner_sums(target)
    if len(inners) != 1 or target.part.powers.get(inners[0]) != UNIT or _SWAP in target.used:
        return
    [inner], rest = inners, summands.tidy(target.body / inners[0])
    index = inner.args[0]
    if index in rest.free | target.whole.free or index is setting.index:
        index = argument.new_index(index, setting.index, rest)
    pushed = summation(index, inner.args[1], inner.args[2], rest * body_at(inner, index))
    double = summation(setting.index, target.low, target.high, pushed)
    given = _equal(setting, (rest, inner), (ONE, pushed))
    sums = [(target.sign, double), (-target.sign, target.whole)]
    first = setting.summed(target.low, target.high, sums, (), lambda own: own.locally(given))
    if is_integer(target.high):
        claim = bounded(double, side, swapped(argument.context, double))
        second = by_rules(claim, Axiom("sum_swapped", (double, side)))
        yield SumMove((second,) if double is target.whole else (first, second), _SWAP)


def _value(probe: SumArgument, whole: Term) -> Term | None:
    """Of a sum of ones, or a bound on one of a power of its index that lies between -1 and 0."""
    index, low, high, body = whole.args
    if not probe.seems(at_most(low - ONE, high)):
        return None
    rise = ONE + body.args[1] if body.op == "pow" and body.args[0] is index else ONE
    if probe.context.holds(Claim(ZERO, "<", rise)) and probe.context.holds(Claim(rise, "<", ONE)):
        return high**rise / rise if probe.seems(at_most(whole, high**rise / rise)) else None
    return count(low, high) if body is ONE else None


def by_inner_holder(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """(sum of K*b)^p <= (sum of K)^(p - 1) * (sum of K*b^p), where K is what moves with both indices."""
    summands, probe = setting.summands, setting.probe(target.low, target.high)
    for base, times in target.part.powers.items() if target.sign is ONE else ():
        inner = base.args[0] if base.op == "abs" else base
        if inner.op != "sum" or probe.context.region.sign(times - UNIT) != POSITIVE:
            continue
        within = SumSetting(probe.branch(), [inner])
        own = within.target((inner, POSITIVE), (), frozenset())
        powers = sizes(within.summands, own.body)
        kernel = {factor: n for factor, n in powers.items() if setting.index in factor.free}
        if not any(factor.has_unknown for factor in powers if factor not in kernel):
            kernel = {factor: n for factor, n in kernel.items() if not factor.has_unknown}
        raised = {factor: n if factor in kernel else n * times for factor, n in powers.items()}
        terms = [sized(within, within.probe(own.low, own.high), raised)]
        if not kernel and probe.context.holds(at_most(ONE, own.low)) and setting.index in own.high.free:
            terms.append(terms[0] * within.index ** summands.scalar(UNIT - UNIT / times))  # Hardy's weights
        signs = [ONE, -ONE] if sign_if_defined(probe.context, inner) & NEGATIVE else [ONE]
        for term in terms:
            moves = [holder_move(within, own._replace(sign=sign), [term], [UNIT / times]) for sign in signs]
            bound = moves[0].lemmas[0].claim.right
            given = [own for move in moves for own in move.lemmas]
            for other in [part.args[0] for part in bound.args if part.op == "pow"]:
                if (value := _value(probe, other)) is not None:
                    bound = exchanged(bound, {other: value})
                    given += [Lemma(at_most(other, value), SumArgument.locally)] * (not is_count(other))
            body = summands.tidy(target.body / base ** summands.scalar(times) * summands.raised(bound, times))
            yield SumMove((_replaced(setting, target, body, given),))
