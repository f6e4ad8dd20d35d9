"""Sums whose terms are bounded by the steps of a potential that no line shows: it has to be guessed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product

from bnd.analysis.members import members
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.field import NOUGHT, UNIT
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import LOWER, UPPER, at_most, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    exp,
    is_integer,
    ln,
    mul,
    rebuilt,
    substitute,
    subterms,
    summation,
)
from bnd.kernel.theories.summing import Weighted, is_as_long
from bnd.search.budget import giving_way
from bnd.search.sequences.argument import gap
from bnd.search.sums.argument import Lemma, SumArgument
from bnd.search.sums.atoms import atoms, is_over_unknowns, recursive_functions, sign_if_defined
from bnd.search.sums.links import peeled, peeling
from bnd.search.sums.setting import SumMove, SumSetting, Target
from bnd.search.sums.summands import Summands
from bnd.search.sums.termwise import MULTIPLES


def _with_potential(setting: SumSetting, sums: Weighted, potential: Sequence[Term]) -> Iterator[SumMove]:
    """Over the whole range or, where the potential starts badly, after the first term."""
    argument, summands, (_, low, high, _) = setting.argument, setting.summands, sums[0][1].args
    for skipped in range(2 if potential else 1):
        start = low + ONE if skipped else low
        tails = [(weight, peeled(whole, skipped, 0)[0]) for weight, whole in sums]
        if skipped and not setting.is_inhabited(low, high):
            return
        is_defined = argument.is_defined(summands.at(add(*potential), start - ONE))
        if is_defined and setting.probe(start, high).survives(setting.step(start, tails, potential)):
            sides = [LOWER if argument.sign_of(weight) == POSITIVE else UPPER for weight, _ in sums]
            firsts = [peeling(s, 1, 0, side) for (_, s), side in zip(sums, sides, strict=True) if skipped]
            yield SumMove((setting.summed(start, high, tails, potential, SumArgument.locally), *firsts))
            return


def by_an_antiderivative(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """For an increment times a power of the running total, as in AdaGrad."""
    summands, argument = setting.summands, setting.argument
    recursive = {name for position in setting.lines for name in recursive_functions(argument.line(position))}
    for base, times in target.part.powers.items() if target.sign is ONE and target.part.powers else ():
        ends = [end for own in atoms(base) if own.op == "sum" for end in own.args[1:3]]
        is_running = any(summands.index in end.free for end in ends)
        is_running |= any(own.function in recursive for own in atoms(base))
        if not is_running or len(target.part.powers) == 1:
            continue
        for multiple, steps in product(MULTIPLES, (0, 1)):
            total, raised = summands.shifted(base, steps), times + UNIT
            rise = summands.scalar(UNIT / raised) * total ** summands.scalar(raised) if raised else ln(total)
            if found := list(_with_potential(setting, [(-ONE, target.whole)], [multiple * rise])):
                yield from found
                break


def from_the_goal(setting: SumSetting) -> Iterator[SumMove]:
    """The goal is linear in its sums, and it may hold term by term, or by induction on where they end."""
    claim, context = setting.argument.goal.claim, setting.argument.context
    wholes = [
        own for own in atoms(claim.left) + atoms(claim.right) if own.op == "sum" and is_over_unknowns(own)
    ]
    if not wholes:
        return
    _, low, high, _ = wholes[0].args
    for multiple in MULTIPLES if claim.op == "<~" else (ONE,):
        sums, rest = [], []
        for term in _terms(multiple * claim.right - claim.left):
            factors = Summands(context, setting.index).factors(term)
            inside = [own for own in atoms(term) if own in wholes]
            if len(inside) == 1 and factors.get(inside[0]) == UNIT and is_as_long(inside[0], low, high):
                sums.append((setting.summands.tidy(term / inside[0]), inside[0]))
            else:
                rest.append(term)
        ends = [name for name in high.free if sums and not collected(sums[0][1].args[2] - name).free]
        if sums[1:]:
            yield from _with_potential(setting, sums, [])
        for name in [name for name in ends if name.integer and any(name in term.free for term in rest)]:
            value = setting.index - collected(sums[0][1].args[2] - name)
            yield from _with_potential(
                setting, sums, [substitute(t, {name: value}) for t in rest if name in t.free]
            )


def _terms(term: Term) -> list[Term]:
    """Multiplied out as far as that sets sums free."""
    if term.op == "add":
        return [own for arg in term.args for own in _terms(arg)]
    for place, factor in enumerate(term.args if term.op == "mul" else ()):
        if factor.op == "add" and atoms(factor):
            others = mul(*term.args[:place], *term.args[place + 1 :])
            return [own for arg in factor.args for own in _terms(others * arg)]
    return [term]


def state_products(setting: SumSetting) -> None:
    """A line that multiplies a member by an unknown factor bounds the sum of the logs of those factors."""
    argument, summands = setting.argument, setting.summands
    for instance in setting.single_lines():
        (low, high), claim = setting.ends(instance), argument.line(instance.position).claim
        claim = claim.substituted({argument.line(instance.position).indices[0]: setting.index})
        for later, other, sign in ((claim.left, claim.right, -ONE), (claim.right, claim.left, ONE)):
            earlier = summands.shifted(later, -1)
            if not later.function or summands.factors(other).get(earlier) != UNIT or not low:
                continue
            factor = summands.tidy(other / earlier)
            ends = [high] if high else [whole.args[2] for whole in setting.written[:1]]
            is_unsigned = not sign_if_defined(argument.context, later) & NEGATIVE
            if not (summands.is_moving(factor) and is_unsigned and ends and is_integer(ends[0])):
                continue
            way = NEGATIVE if sign is ONE else POSITIVE
            if (summands.at(later, ends[0]), way) not in (*argument.wanted(), *argument.offered()):
                continue
            rate = factor.args[0] if factor.op == "exp" else ln(factor) if sign is ONE else factor - ONE
            index = argument.new_index(setting.index, setting.index, rate)
            total = summation(index, low, setting.index, summands.at(rate, index))
            lemma = setting.summed(low, ends[0], (), [sign * later * exp(-total)], SumArgument.locally)
            first, last, whole = summands.at(earlier, low), *[summands.at(t, ends[0]) for t in (later, total)]
            claim = bounded(last, LOWER if sign is ONE else UPPER, first * exp(whole))
            with giving_way():
                _state_logs(argument, Lemma(claim, partial(_from, lemma)), [first, last])


def _from(lemma: Lemma, argument: SumArgument) -> Proof:
    return argument.locally([lemma])


def _state_logs(argument: SumArgument, lemma: Lemma, ends: Sequence[Term]) -> None:
    """The lemma and, where the members are positive, the logs of all that is said of them."""
    argument.claim(Goal(lemma.claim), lemma.prove)
    for end in ends:
        argument.show(Claim(ZERO, "<", end))
    for position in [*argument.facts]:
        claim = argument.fact(position)
        if claim.op == "<=" and (claim.left in ends or claim.right in ends):
            logs = at_most(_log(claim.left), _log(claim.right))
            if argument.try_to_define(gap(logs)):
                fact = Fact(Axiom("hypothesis", (position, 0)), logs=True)
                argument.claim(Goal(logs), partial(_by_logs, fact))
                argument.facts.remove(position)


def _by_logs(fact: Fact, argument: SumArgument) -> Proof:
    return argument.by_adding(fact)


def _log(term: Term) -> Term:
    if term.op == "mul":
        return add(*map(_log, term.args))
    return term.args[0] if term.op == "exp" else ln(term)


def state_differences(setting: SumSetting) -> None:
    """Lines that bound a member by the sum of its differences, where a written sum holds these."""
    argument, summands = setting.argument, setting.summands
    end = argument.new_index(setting.index, setting.index, *setting.written)

    def state(lemma: Lemma, claim: Claim, low: Term, high: Term | None) -> None:
        within = at_most(low, end), *([at_most(end, high)] if high else [])
        argument.attempt(lambda trial: trial.claim(Goal(claim, (), (end,), within), lemma.prove))

    bodies = [(whole, body_at(whole, setting.index)) for whole in setting.written]
    for (whole, body), sign in product(bodies, (ONE, -ONE)):
        for later in members(body):
            step, low = later - summands.shifted(later, -1), whole.args[1]
            if any(
                own.op == "add" and collected(own - step) is ZERO for own in subterms(*_inner_parts(body))
            ):
                total = summation(setting.index, low, end, rebuilt("abs", (step,)))
                lemma = setting.summed(low, end, [(ONE, total)], [-sign * later], SumArgument.locally)
                value = summands.at(later, low - ONE) + sign * total
                claim = bounded(summands.at(later, end), UPPER if sign is ONE else LOWER, value)
                state(lemma, claim, low - ONE, whole.args[2])


def _inner_parts(body: Term) -> list[Term]:
    """Those under a power or between bars: a plain sum of differences telescopes."""
    return [part for part in subterms(body) if part.op in ("pow", "abs")]


def state_means(setting: SumSetting) -> None:
    """By Young's inequality x[k + 1]^p <= x[k]^r*y becomes linear in x, and so can be added up."""
    argument, summands, sign = setting.argument, setting.summands, setting.argument.context.region.sign
    for instance in setting.single_lines():
        line = argument.line(instance.position)
        claim = line.claim.substituted({line.indices[0]: setting.index})
        powers = summands.factors(claim.right / claim.left) if ZERO not in (claim.left, claim.right) else {}
        for later in [base for base in powers if base.function and sign(powers[base]) == NEGATIVE]:
            earlier = summands.shifted(later, -1)
            share = powers.get(earlier, NOUGHT) / -powers[later]
            rest = {base: times for base, times in powers.items() if base not in (later, earlier)}
            other = summands.raised(summands.product(rest), UNIT / (-powers[later] * (UNIT - share) or UNIT))
            if sign(share) == sign(UNIT - share) == POSITIVE and later.function not in other.free:
                mean = summands.scalar(share) * earlier + summands.scalar(UNIT - share) * other
                goal = Goal(at_most(later, mean), (), (setting.index,), instance.within)
                argument.attempt(partial(SumArgument.claim, goal=goal, prove=SumArgument.locally))
