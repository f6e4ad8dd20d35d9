"""A sum is bounded by a barrier: a formula whose steps bound the summands."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any

from flint import fmpq

from bnd.kernel.binders import body_at
from bnd.kernel.calculus import derivative
from bnd.kernel.certificate import Axiom
from bnd.kernel.factored import Factored
from bnd.kernel.field import Rejected
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    collected,
    exp,
    hole,
    ln,
    mul,
    number,
    rebuilt,
    replaced,
    substitute,
    subterms,
)
from bnd.kernel.theories.analysis import at
from bnd.kernel.theories.sums import barrier_bound, barrier_slack
from bnd.search.analytic.aims import Aim, Move, Planner, plus, times
from bnd.search.analytic.cases import by_equality, by_sign
from bnd.search.analytic.ranges import Bounds
from bnd.search.analytic.writing import Script, known
from bnd.search.analytic.zeros import by_powers

_X = hole(1)
_HEADS = (0, 1, 2, 4, 12, 36)  # more summands, taken as they are, make a sharper bound
_LONGEST_SUMMAND = 30  # nodes; sympy takes long to give up on more


def by_barrier(planner: Planner, aim: Aim, summands: list[Factored], whole: Term) -> Iterator[Move]:
    within, groups = aim.within, by_powers(summands, whole)
    if not groups.keys() <= {0, 1}:
        return
    if not within.allows(whole.args[2] - whole.args[1]):
        yield from _where_it_is_empty(planner, aim, whole)
        return
    side, rate = (LOWER, groups[1]) if within.allows(groups[1]) else (UPPER, -groups[1])
    index, (_, low, high, _) = planner.new_index(within, integer=True), whole.args
    ends = {head: (Claim(low + number(head), "<=", index), Claim(index, "<=", high)) for head in _HEADS}
    ranges: dict[int, Bounds] = {}

    def beyond(head: int) -> Bounds:
        if head not in ranges:
            ranges[head] = planner.over(within, index, [*map(known, ends[head])])
        return ranges[head]

    def write(formula: Term, head: int, slack: Aim, script: Script) -> None:
        script.apply(Axiom("barrier", (whole, formula, head, script.for_all(slack, ends[head]), side)))

    body = substitute(beyond(1).algebra.normal(body_at(whole, index)).term, {index: _X})
    for formula in _barriers(within, body, low, high, -groups.get(0, ZERO) / groups[1]):
        for head in _HEADS if side == UPPER else _HEADS[:2]:
            bound = barrier_bound(whole, formula, head)
            rest = groups.get(0, ZERO) + groups[1] * bound
            if within.defines(rest) and within.allows(rest, aim.strict):
                slack = Aim(beyond(head), barrier_slack(whole, formula, index, side))
                if slack.within.defines(slack.term):
                    other = plus(rest, times(known(bounded(whole, side, bound)).term, rate))
                    needs = [aim.at(rate), aim.at(rest, aim.strict), slack]
                    yield Move(needs, other, partial(write, formula, head, slack))


def _where_it_is_empty(planner: Planner, aim: Aim, whole: Term) -> Iterator[Move]:
    _, low, high, _ = whole.args
    yield from by_sign(planner, aim, low - high)

    def empty(side: str, own: Aim) -> Move:
        axiom = Axiom("sum_empty", (whole, side))
        return Move([own.at(low - high, True)], None, lambda script: script.apply(axiom, 1))

    if aim.within.is_clear_of_zero(low - high):
        planner.hints |= {known(bounded(whole, s, ZERO)): partial(empty, s) for s in (UPPER, LOWER)}
        if aim.term in (whole, -whole) and not aim.strict:
            yield empty(LOWER if aim.term is whole else UPPER, aim)
        yield from by_equality(aim, whole, ZERO)


def _barriers(within: Bounds, body: Term, low: Term, high: Term, claimed: Term) -> Iterator[Term]:
    """The claimed bound as an induction would use it, the ratio test, an exact sum, integrals, and multiples
    of a summand.
    """
    is_smooth = not any(part.op in ("ceil", "floor", "sum") for part in subterms(claimed))
    for name in [name for name in subterms(high) if name in claimed.free and name.integer and is_smooth]:
        yield substitute(claimed, {name: _X - collected(high - name)})
    if any(part.op == "exp" and _X in part.free for part in subterms(body)):
        ratio = at(body, low + ONE) / at(body, low)
        if within.defines(ratio) and within.is_clear_of_zero(ONE - ratio):
            yield -at(body, _X + ONE) / (ONE - within.algebra.normal(ratio).term)
    smooth = replaced(
        body, {log: ln(log.args[0]) for log in subterms(body) if log.op == "log" and _X in log.free}
    )
    if smooth.size <= _LONGEST_SUMMAND:
        yield from by_sympy(smooth, is_discrete=True)
        for integral in by_sympy(smooth, is_discrete=False):
            yield from (at(integral, _X + shift) for shift in (ZERO, ONE, HALF))
    yield from (-body, TWO * body, -_X * body, _X * body, _X * at(body, high))


@lru_cache(64)
def by_sympy(body: Term, is_discrete: bool) -> list[Term]:
    """A sum up to the hole, or an antiderivative."""
    import sympy
    from sympy.concrete.gosper import gosper_term

    names: dict[Term, Any] = {}

    def there(term: Term) -> Any:
        if term.op == "number":
            return sympy.Rational(int(term.value.p), int(term.value.q))
        if term.op not in ("add", "mul") and (term is _X or _X not in term.free):
            return names.setdefault(term, sympy.Symbol(f"x{len(names)}", positive=True))
        factors = term.args[0].args if term.op == "exp" and term.args[0].op == "mul" else ()
        for log in [factor for factor in factors if factor.op == "ln"][:1]:  # sympy knows more of powers
            return there(log.args[0]) ** there(mul(*[factor for factor in factors if factor is not log]))
        return getattr(sympy, OPERATORS[term.op].sympy)(*map(there, term.args))

    def back(value: Any) -> Term:
        if value.is_Rational:
            return number(fmpq(value.p, value.q))
        if value.is_Symbol or value is sympy.E:
            return next((term for term, own in names.items() if own == value), exp(ONE))
        if isinstance(value, sympy.Piecewise):
            return back(value.args[0].expr)
        op = {own.sympy: name for name, own in OPERATORS.items()}[type(value).__name__]
        return rebuilt(op, tuple(map(back, value.args)))

    with suppress(Rejected, LookupError, NotImplementedError, sympy.PolynomialError):  # no closed form
        derivative(body, _X)
        index, value = there(_X), there(body)
        if not is_discrete:
            return [back(sympy.integrate(sympy.powsimp(value), index, manual=True))]
        if (ratio := gosper_term(value, index)) is not None:
            return [back(sympy.factor(ratio + 1)) * body]
    return []
