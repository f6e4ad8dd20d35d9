"""Moves on logs, exponentials and roots: undoing them on both sides, and Taylor and Padé bounds."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations
from math import factorial, lcm
from typing import NamedTuple

from bnd.analysis.length import is_negative
from bnd.kernel.certificate import Axiom
from bnd.kernel.factored import Factored
from bnd.kernel.field import UNIT
from bnd.kernel.region import NIL
from bnd.kernel.statement import Claim
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, exp, hole, is_integer, ln, mul, number, subterms
from bnd.kernel.theories.analysis import at
from bnd.search.analytic.aims import Aim, Move, Planner, plus, times
from bnd.search.analytic.bounds import by_gap, by_rule, exchanged, simple
from bnd.search.analytic.cases import by_sign
from bnd.search.analytic.ranges import Bounds, KnownSign
from bnd.search.analytic.writing import Script, known
from bnd.search.analytic.zeros import atoms_of, by_powers

_HIGHEST_POWER = 12  # to which both sides are raised
_X = hole(1)


class Remainder(NamedTuple):
    """A bound's excess, which is not negative where the claims hold. Its proof is found when it is used."""

    excess: Term
    where: tuple[Claim, ...] = ()


def _taylor(order: int) -> Term:
    return add(ONE, *[_X ** number(n) / number(factorial(n)) for n in range(1, order + 1)])


_FOUR, _FIVE = number(4), number(5)
_ABOVE_LN = (
    Remainder(TWO * (_X - ONE) / (_X + ONE) - ln(_X), (Claim(ZERO, "<", _X), Claim(_X, "<=", ONE))),
    Remainder((_X - ONE / _X) / TWO - ln(_X), (Claim(ONE, "<=", _X),)),
    Remainder((_X - ONE) * (_X + _FIVE) / (_FOUR * _X + TWO) - ln(_X), (Claim(ZERO, "<", _X),)),
)
_BELOW_EXP = (
    Remainder(exp(_X) - _taylor(2), (Claim(ZERO, "<=", _X),)),
    Remainder(exp(_X) - (TWO + _X) / (TWO - _X), (Claim(_X, "<=", ZERO),)),
    Remainder(exp(_X) - _taylor(3)),
)
_ABOVE_EXP = (
    Remainder(_taylor(2) - exp(_X), (Claim(_X, "<=", ZERO),)),
    Remainder(ONE + _X + _X**TWO - exp(_X), (Claim(_X, "<=", ONE),)),
    Remainder(_taylor(4) - exp(_X), (Claim(_X, "<=", ZERO),)),
)


def _instance(planner: Planner, remainder: Remainder, value: Term, aim: Aim) -> Move:
    def write(script: Script) -> None:
        index = planner.new_index(script.within)
        ends = tuple(claim.substituted({_X: index}) for claim in remainder.where)
        alone = planner.over(Bounds([], [], {}).sampled(), index, [*map(known, ends)]).sampled()
        script.instantiate(script.for_all(Aim(alone, at(remainder.excess, index)), ends), value)
        script.apply(Axiom("hypothesis", (len(script.context.statement.hypotheses) - 1, 0)))

    return Move([aim.at(*known(claim.substituted({_X: value}))) for claim in remainder.where], None, write)


def _excesses(
    planner: Planner, within: Bounds, remainders: tuple[Remainder, ...], value: Term
) -> Iterator[Term]:
    for remainder in remainders:
        if all(within.allows(*known(claim.substituted({_X: value}))) for claim in remainder.where):
            excess = at(remainder.excess, value)
            planner.hints[KnownSign(excess, False)] = partial(_instance, planner, remainder, value)
            yield excess


def _tangent(planner: Planner, value: Term) -> Term:
    return by_rule(planner, Axiom("tangent", (value,)), Claim(ln(value), "<=", value - ONE)).term


def _sides(summands: list[Factored], is_left: list[bool]) -> tuple[Term, Term]:
    """The sum as left - right."""
    pairs = list(zip(summands, is_left, strict=True))
    return add(*[part.term for part, left in pairs if left]), add(
        *[-part.term for part, left in pairs if not left]
    )


def by_logs(planner: Planner, aim: Aim, summands: list[Factored], splits: bool) -> Iterator[Move]:
    """For a sum whose exponentials stand in two products. With `splits`, also where a side may vanish."""
    parts = _exponential_parts(summands)
    if len(set(parts)) != 2:
        return
    is_left = [part is parts[0] for part in parts]
    larger, smaller = _sides(summands, is_left)
    if not aim.within.allows(larger):
        larger, smaller = _sides(summands, [not left for left in is_left])
    if not aim.within.is_clear_of_zero(smaller):
        yield from by_sign(planner, aim, smaller) if splits else ()
        return
    axiom = Axiom("monotone", (larger, smaller, "<=" if aim.strict else "<"))
    needs = [aim.at(smaller, True), aim.at(larger, True), aim.at(ln(larger) - ln(smaller), aim.strict)]
    yield Move(needs, larger - smaller, lambda script: script.apply(axiom))


def by_exponentials(aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    """For logs with numbers as their coefficients, beside what has none of their variables or is k*ln(2)."""
    logs: list[tuple[Term, Term]] = []
    others = []
    for part in summands:
        log = next((base for base, n in part.factors if base.op == "ln" and n == 1), None)
        rate = part._replace(powers={b: n for b, n in part.powers.items() if b is not log}).term
        if log and (rate.op == "number" or (log.args[0].op == "number" and is_integer(rate))):
            logs.append((log.args[0], rate))
        else:
            others.append(part.term)
    moving = [(base, rate) for base, rate in logs if base.free or not aim.term.free]
    inner = subterms(*others, *[base for base, _ in moving if len(moving) > 1])
    if not moving or any(part.op == "ln" and part.free for part in inner):
        return
    if any(
        base.free & add(*others).free or abs(rate.value) > _HIGHEST_POWER
        for base, rate in moving
        if not rate.free
    ):
        return
    if any(rate.free for _, rate in logs) and not any(
        part.op in ("ceil", "floor") for part in subterms(aim.term)
    ):
        return  # that 2^k is an integer matters only to rounding
    larger = mul(*[base**rate for base, rate in logs if not is_negative(rate)])
    smaller = mul(
        *[base**-rate for base, rate in logs if is_negative(rate)], *[exp(-add(*others))] * bool(others)
    )
    axiom = Axiom("monotone", (smaller, larger, aim.op))
    yield Move([aim.at(larger - smaller, aim.strict)], ln(larger) - ln(smaller), lambda s: s.apply(axiom, 1))


def by_cancelling_logs(aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    """For an identity: the logs that have the same coefficient, but for a number, add up to zero."""
    groups: dict[Term, list[Term]] = {}
    for amount, powers in summands:
        logs = {base: n for base, n in powers.items() if base.op == "ln"}
        rate = Factored(UNIT, {base: n for base, n in powers.items() if base not in logs}).term
        groups.setdefault(rate, []).append(Factored(amount, logs).term)
    sums = {rate: add(*parts) for rate, parts in groups.items()}
    if len(sums) > 1 and not aim.strict and all(aim.within.signs(own) == NIL for own in sums.values()):
        needs = [aim.at(term) for pair in sums.items() for term in pair]
        yield Move(needs, plus(*[times(*pair) for pair in sums.items()]))


def by_powers_of_both_sides(
    planner: Planner, aim: Aim, summands: list[Factored], highest: int = _HIGHEST_POWER
) -> Iterator[Move]:
    """Clears a root that has one value throughout the summands that have it."""
    for base in reversed(atoms_of(summands)):
        roots = [part.powers.get(base, 0) % 1 for part in summands]
        if base.op == "exp" or (aim.term.free and not base.free) or len(set(roots)) != 2 or 0 not in roots:
            continue
        order = lcm(*[root.denominator for root in roots])
        for is_left in ([bool(root) for root in roots], [not root for root in roots]):
            larger, smaller = _sides(summands, is_left)
            if order > highest or not aim.within.allows(larger):
                continue
            if not aim.within.allows(smaller) or aim.within.signs(larger) & NIL:
                yield from by_sign(planner, aim, smaller)
                break
            gap = larger ** number(order) - smaller ** number(order)
            mean = plus(*[times(*[larger] * (order - 1 - i), *[smaller] * i) for i in range(order)])
            needs = [aim.at(smaller), aim.at(larger, True), aim.at(gap, aim.strict)]
            yield Move(needs, times(gap, ONE / mean))
        return


def _exponential_parts(summands: list[Factored]) -> list[Term]:
    """Of each summand. Those in parameters alone count only if there are no others."""
    atoms = [atom for atom in atoms_of(summands) if atom.op == "exp" and atom.free]
    atoms = [atom for atom in atoms if atom.varies] or atoms
    return [mul(*[base ** number(n) for base, n in part.factors if base in atoms]) for part in summands]


def _ratios(within: Bounds, value: Term) -> Iterator[Term]:
    """The value and its inverse, and these scaled to be near 1 at an end of its range."""
    values = within.spread(value)
    ends = [simple(end) for end in (*values[:1], *values[-1:]) if abs(simple(end) - end) < end / 50 < 1]
    for centre in dict.fromkeys([ONE, *map(number, ends)]):
        yield from (value / centre, centre / value)


def _log_arguments(
    aim: Aim, summands: list[Factored], log: Term, logs: list[Term]
) -> Iterator[tuple[Term, Term]]:
    """Products that may be near 1, each with the power of the log's own argument in it."""
    within, [own] = aim.within, log.args
    rate = by_powers(summands, log).get(1)
    ratios = {o: within.algebra.normal(by_powers(summands, o).get(1, ZERO) / rate) for o in logs if rate}
    group = {
        other.args[0]: ratio.term for other, ratio in ratios.items() if ratio.amount and not ratio.powers
    }
    products = [mul(*[base**power for base, power in group.items()])] * (len(group) > 1)
    products += [own / other.args[0] for other in logs if other is not log and other.free & log.free]
    for product in dict.fromkeys([*products, own]):
        yield from zip(_ratios(within, product), [ONE, -ONE] * 3, strict=False)
    for part in summands if rate and not rate.free & own.free else ():
        if rate and own in part.powers and log not in part.powers:  # half of this summand pays for the log
            power = number(part.powers[own])
            yield within.algebra.normal(-part.term * power / (TWO * rate)).term, power
    for power in (HALF, -HALF, number(Fraction(1, 8)), number(Fraction(-1, 8))):
        yield own**power, power


def by_bounds_on_logs(planner: Planner, aim: Aim, summands: list[Factored], sharp: bool) -> Iterator[Move]:
    within = aim.within
    logs = [atom for atom in atoms_of(summands) if atom.op == "ln" and atom.free]
    for log in reversed(logs):
        rate = by_powers(summands, log).get(1) if max(by_powers(summands, log)) == 1 else None
        for value, power in _log_arguments(aim, summands, log, logs):
            if (sharp and abs(power.value) != 1) or (
                rate and not within.allows(rate if power.value < 0 else -rate)
            ):
                continue
            if within.is_clear_of_zero(value):
                for excess in (
                    _excesses(planner, within, _ABOVE_LN, value) if sharp else [_tangent(planner, value)]
                ):
                    if found := exchanged(summands, log, log + excess / power):
                        yield from by_gap(aim, found[0], excess, -found[1] / power)


def by_half_of_a_power(planner: Planner, aim: Aim, summands: list[Factored], name: Term) -> Iterator[Move]:
    """For a*x^p - b*ln(x) + c, where the edge of x has a log too: half of the power pays for the log."""
    within, log = aim.within, ln(name)
    has_a_log = any(part.op == "ln" and part.free for part in subterms(*within.edges[name]))
    if not has_a_log or {atom for atom in atoms_of(summands) if name in atom.free} != {name, log}:
        return
    gains, costs = by_powers(summands, name), by_powers(summands, log)
    top = max(gains)
    if len(gains) == 2 and top > 0 and costs.keys() == {0, 1} and name not in (gains[top] * costs[1]).free:
        power = number(top)
        ratio = within.algebra.normal(gains[top] * power * name**power / (-TWO * costs[1])).term
        if within.is_clear_of_zero(ratio):
            excess, rate = _tangent(planner, ratio), -costs[1] / power
            yield from by_gap(aim, aim.term - rate * excess, excess, rate)


def _above_a_part(whole: Term, part: Term, aim: Aim) -> Move:
    axiom = Axiom("monotone", (part, whole, "<="))
    return Move([aim.at(part, True), aim.at(whole - part)], aim.term, lambda script: script.apply(axiom, 1))


def by_parts_under_logs(planner: Planner, aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    """In one summand, the log of a sum gives way to that of a part, which cancels another summand."""
    within, algebra = aim.within, aim.within.algebra
    costs = {(-own.term) for own in summands}
    for own in summands:
        for log in [
            base for base, n in own.factors if base.op == "ln" and n == 1 and base.args[0].op == "add"
        ]:
            rate = own._replace(powers={b: n for b, n in own.powers.items() if b is not log}).term
            for part in [part for part in log.args[0].args if part.free and within.is_clear_of_zero(part)]:
                gap = log - ln(part)
                pieces = algebra.terms_of(algebra.normal(rate * ln(part)))
                if any(piece.term in costs for piece in pieces) and within.allows(gap):
                    planner.hints[KnownSign(gap, False)] = partial(_above_a_part, log.args[0], part)
                    yield from by_gap(aim, aim.term - rate * gap, gap, rate)


def by_bounds_on_exponentials(
    planner: Planner, aim: Aim, summands: list[Factored], sharp: bool
) -> Iterator[Move]:
    """The ratio of two exponentials gives way to a polynomial in its log."""
    within, parts = aim.within, _exponential_parts(summands)
    for part, unit in permutations(dict.fromkeys(parts), 2):
        rate = _sides(summands, [own is part for own in parts])[0] * unit / part
        rate, value = (within.algebra.normal(term).term for term in (rate, ln(part / unit)))
        if not within.allows(rate):
            rate, excesses = -rate, _excesses(planner, within, _ABOVE_EXP * sharp, value)
        else:
            excesses = (
                _excesses(planner, within, _BELOW_EXP, value)
                if sharp
                else iter([_tangent(planner, exp(value))])
            )
        for excess in excesses:
            yield from by_gap(aim, aim.term - rate * excess, excess, rate)
