"""The axioms. Each rule checks its premises and returns a clause: claims of which at least one is true.

A hidden constant is exp(c) for a "hidden" variable c >= 0. A bound that the proof sets is exp(T) for a "tier"
variable T, which is taken large enough for all constants of lower tiers; the goal's own is the highest.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from bnd.kernel.field import UNIT, Rejected, total
from bnd.kernel.forms import is_scalar
from bnd.kernel.region import NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE
from bnd.kernel.signs import index_of, is_integer, summand
from bnd.kernel.statement import Claim, Goal, clamped
from bnd.kernel.terms import (
    MINUS_ONE,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    exp,
    floored_log,
    ln,
    make,
    maximum,
    minimum,
    mul,
    number,
    variable,
)

if TYPE_CHECKING:
    from bnd.kernel.context import Context

Clause = tuple[Claim, ...]
GOAL_TIER = 10**9
RULES: dict[str, Callable[..., Clause]] = {}


def rule(function: Callable[..., Clause]) -> Callable[..., Clause]:
    RULES[function.__name__] = function
    return function


def tier(level: int) -> Term:
    return variable(str(level), "tier")


def hidden(owner: str, level: int = 0) -> Term:
    return variable(f"{owner}@{level}", "hidden")


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


def _at_most(left: Term, right: Term) -> Claim:
    return Claim(left, "<=", right)


def _stated(context: Context, claim: Claim, constant: Term) -> Claim:
    """A claim of the statement, with its constant written out."""
    if claim.op != "<~":
        return claim
    context.signs.need(claim.right, POSITIVE)
    return _at_most(claim.left, exp(constant) * claim.right)


@rule
def assumption(context: Context, position: int) -> Clause:
    return (_stated(context, context.statement.assumptions[position], ZERO),)


@rule
def hypothesis(context: Context, position: int, level: int) -> Clause:
    """A proviso fails, with the bound of this tier, or the claim holds with a constant that depends on it."""
    given = context.statement.hypotheses[position]
    require(context.goal is not None, "a hypothesis is used outside a goal")
    require(all(goal in context.proved for goal in range(given.after)), "a lemma's premises are not proved")
    require(level < GOAL_TIER, "the goal's tier is its own")
    for claim in given.when:
        context.need(claim)
    failures = [_stated(context, proviso, tier(level)).negated() for proviso in given.provided]
    return (*failures, _stated(context, given.claim, hidden(f"given {position}", level)))


@rule
def proved(context: Context, position: int) -> Clause:
    require(position in context.proved, "that goal is not proved")
    goal = context.statement.goals[position]
    for claim in goal.when:
        context.need(claim)
    return (_stated(context, goal.claim, hidden(f"goal {position}")),)


@rule
def denial(context: Context) -> Clause:
    if context.goal is None:
        raise Rejected("there is no goal to deny")
    return (_stated(context, context.goal.claim, tier(GOAL_TIER)).negated(),)


@rule
def chosen(context: Context, scale: Term, upper: int) -> Clause:
    value = clamped(scale, context.values[scale])
    context.signs.need(value, POSITIVE)
    return (_at_most(scale, value) if upper else _at_most(value, scale),)


def range_claim(scale: Term, value: Term) -> Claim:
    return Claim(value, "<~", ONE) if scale.op == "small" else Claim(ONE, "<~", value)


@rule
def unclamped(context: Context, scale: Term, position: int, upper: int) -> Clause:
    """Once a choice is proved to be in range, clamping and rounding cost a constant, and on one
    side nothing.
    """
    value = context.values[scale]
    require(scale.op == "large" or (scale.op == "small" and not scale.integer), "not a scale that is clamped")
    in_its_range = context.statement.goals[position] == Goal(range_claim(scale, value))
    require(position in context.proved and in_its_range, "the choice is not proved to be in range")
    context.signs.need(value, POSITIVE)
    left, right = (scale, value) if upper else (value, scale)
    costly = bool(upper) == (scale.op == "large")
    return (_at_most(left, exp(hidden(f"goal {position}")) * right if costly else right),)


@rule
def in_range(context: Context, term: Term) -> Clause:
    """A scale is on one side of 1. So are a positive index, and some products of powers of scales."""
    context.signs.need(term, POSITIVE)
    at_least_one = term.op in ("large", "index")
    sign = (
        NONNEGATIVE if at_least_one else NONPOSITIVE if term.op == "small" else context.signs.sign(ln(term))
    )
    require(sign & NONZERO != NONZERO, "not on one side of 1")
    return (_at_most(ONE, term) if sign & POSITIVE else _at_most(term, ONE),)


@rule
def split(context: Context, left: Term, right: Term) -> Clause:
    return _at_most(left, right), Claim(right, "<", left)


@rule
def nonzero(context: Context, term: Term) -> Clause:
    require(term.plain, "not a constant")
    return Claim(ZERO, "!=", term), Claim(ZERO, "=", term)


@rule
def gap(context: Context, left: Term, right: Term) -> Clause:
    require(is_integer(left) and is_integer(right), "only integers leave a gap")
    return _at_most(left, right), _at_most(right + ONE, left)


@rule
def evident(context: Context, term: Term, strict: int) -> Clause:
    context.signs.need(term, POSITIVE if strict else NONNEGATIVE)
    return (Claim(ZERO, "<" if strict else "<=", term),)


@rule
def summand_below(context: Context, whole: Term, position: int) -> Clause:
    require(whole.op == "add", "not a sum")
    for other, part in enumerate(whole.args):
        if other != position:
            context.signs.need(part, NONNEGATIVE)
    return (_at_most(whole.args[position], whole),)


@rule
def largest_summand(context: Context, whole: Term, *positions: int) -> Clause:
    """A sum of n terms is at most n times one of them. Terms that are not positive need not count."""
    require(whole.op == "add" and positions, "not a sum")
    for other, part in enumerate(whole.args):
        if other not in positions:
            context.signs.need(part, NONPOSITIVE)
    require(len(set(positions)) == len(positions), "a term is counted twice")
    return tuple(_at_most(whole, number(len(positions)) * whole.args[position]) for position in positions)


def candidates(extreme: Term) -> tuple[Term, ...]:
    require(extreme.op in ("min", "max", "log"), "not a minimum or a maximum")
    return (ONE, ln(extreme.args[0])) if extreme.op == "log" else extreme.args


@rule
def extreme_bounds(context: Context, extreme: Term, position: int) -> Clause:
    part = candidates(extreme)[position]
    return (_at_most(extreme, part) if extreme.op == "min" else _at_most(part, extreme),)


@rule
def extreme_attained(context: Context, extreme: Term) -> Clause:
    return tuple(
        _at_most(p, extreme) if extreme.op == "min" else _at_most(extreme, p) for p in candidates(extreme)
    )


@rule
def rounding(context: Context, rounded: Term, way: int) -> Clause:
    require(rounded.op == "ceil", "not rounded")
    exact = rounded.args[0]
    return (
        (_at_most(exact, rounded),),
        (Claim(rounded, "<", exact + ONE),),
        (_at_most(rounded, TWO * exact), _at_most(rounded, ONE)),
        (_at_most(ONE, rounded),) if context.signs.sign(exact) == POSITIVE else (_at_most(exact, rounded),),
    )[way]


@rule
def tangent(context: Context, term: Term) -> Clause:
    context.signs.need(term, POSITIVE)
    return (_at_most(ln(term), term - ONE),)


@rule
def log_below_power(context: Context, log: Term, rate: Term) -> Clause:
    require(log.op == "log" and is_scalar(rate), "not a log and a constant")
    context.signs.need(rate, POSITIVE)
    growth = log.args[0] ** rate
    if log.args[0].op in ("large", "log") or log.args[0] in [ONE / x for x in log.free if x.op == "small"]:
        return (_at_most(log, (ONE + ONE / rate) * growth),)
    return _at_most(log, growth / rate), _at_most(log, ONE)


@rule
def monotone(context: Context, left: Term, right: Term, strict: int) -> Clause:
    """Logarithms keep order. For terms with scales, a fact in logs does this without a rule."""
    context.signs.need(left, POSITIVE)
    context.signs.need(right, POSITIVE)
    op = "<" if strict else "<="
    return Claim(left, op, right).negated(), Claim(ln(left), op, ln(right))


@rule
def root(context: Context, base: Term, order: int) -> Clause:
    context.signs.need(base, NONNEGATIVE)
    require(order > 1, "not a root")
    # A sum of one term keeps the normal form from undoing the root.
    return (Claim(make("add", (base ** (ONE / number(order)),)) ** number(order), "=", base),)


@rule
def weighted_mean(context: Context, *weights_then_terms: Term) -> Clause:
    count = len(weights_then_terms) // 2
    pairs = list(zip(weights_then_terms[:count], weights_then_terms[count:], strict=True))
    for weight, term in pairs:
        context.signs.need(weight, NONNEGATIVE)
        context.signs.need(term, POSITIVE)
    excess = total([-UNIT, *[context.forms.scalar(weight) for weight, _ in pairs]])
    require(context.region.sign(excess) == NIL, "the weights must add up to 1")
    return (_at_most(mul(*[term**weight for weight, term in pairs]), add(*[w * term for w, term in pairs])),)


def _distances(whole: Term, index: Term) -> tuple[Term, Term, Term]:
    """The length of a sum's range, and how far an index is from each end. All count from 1."""
    require(whole.op == "sum", "not a sum over levels")
    _, low, high, _ = whole.args
    return high - low + ONE, index - low + ONE, high - index + ONE


def shares(whole: Term, index: Term, rate: Term, centre: Term) -> list[Term]:
    """Functions of the index that each add up to at most 1 over the range, for any rate > 0 and any
    centre.
    """
    length, *distances = _distances(whole, index)
    found = [ONE / length]
    for distance in distances:
        found += [
            rate * exp(-rate * distance),
            rate / (ONE + rate) * distance ** (MINUS_ONE - rate),
            rate / (ONE + rate) * distance ** (rate - ONE) / length**rate,
            ONE / (TWO * distance * floored_log(length)),
        ]
    for place, width in ((index, ONE), (ln(distances[0]), distances[0])):
        found.append(
            rate / (TWO * (ONE + rate) * width) * exp(-rate * maximum(place - centre, centre - place))
        )
    return found


@rule
def index_range(context: Context, index: Term, upper: int) -> Clause:
    require(index.op == "index" and index.args, "not the index of a sum")
    _, low, high, _ = index.args[0].args
    return (_at_most(index, high) if upper else _at_most(low, index),)


@rule
def sum_peak(context: Context, whole: Term, rate: Term, centre: Term, position: int) -> Clause:
    """Pigeonhole: at some index the summand has its share of the sum, for the mean of all the `shares`."""
    context.signs.need(rate, POSITIVE)
    peak = index_of(whole, ZERO, rate, centre)
    found = shares(whole, peak, rate, centre)
    return (_at_most(whole * found[position], number(len(found)) * summand(whole, peak)),)


@rule
def sum_share(context: Context, whole: Term, ratio: Term, way: int) -> Clause:
    """The same for one share, with nothing lost: even, geometric from either end, a power that decays
    slowly or quickly, or harmonic.
    """
    require(ratio.plain, "the ratio is a constant")
    context.signs.need(ratio - ONE, POSITIVE)
    peak = index_of(whole, ONE, ratio, number(way))
    length, first, last = _distances(whole, peak)
    share = (
        ONE / length,
        (ratio - ONE) / ratio**first,
        (ratio - ONE) / ratio**last,
        (ONE - ONE / ratio) * (length / first) ** (ONE / ratio) / length,
        (ONE - ONE / ratio) / first**ratio,
        ONE / (first * (ONE + ln(length))),
    )[way]
    return (_at_most(whole * share, summand(whole, peak)),)


def trough(whole: Term, way: int) -> Term:
    return index_of(whole, TWO, number(way))


@rule
def sum_trough(context: Context, whole: Term, way: int, locate: int) -> Clause:
    """Lower bounds, each with where its index lies: the first term, the last, the least of the later half,
    the least of all, and the least against the harmonic series.
    """
    index = trough(whole, way)
    length, first, last = _distances(whole, index)
    weight, place = (
        (ONE, _at_most(first, ONE)),
        (ONE, Claim(last, "<", TWO)),
        (length / number(4), Claim(length, "<", TWO * first)),
        (length if is_integer(length) else length / TWO, _at_most(ONE, first)),
        (first * floored_log(length), _at_most(ONE, first)),
    )[way]
    return (place if locate else _at_most(weight * summand(whole, index), whole),)


@rule
def sum_term(context: Context, whole: Term, centre: Term, way: int) -> Clause:
    """A sum is at least its term at the last index up to the centre, or at the first if there is none."""
    _distances(whole, centre)
    index, (_, low, high, _) = index_of(whole, number(3), centre), whole.args
    claims = (
        _at_most(summand(whole, index), whole),
        _at_most(index, maximum(low, centre)),
        Claim(minimum(centre, high), "<", index + ONE),
    )
    return (claims[way],)
