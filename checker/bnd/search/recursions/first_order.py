"""Y(k) <= a(k)*Y(k - 1) + g(k): bounds in closed form, or with sums, by variation of constants."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    exp,
    is_whole,
    ln,
    mul,
    number,
    subterms,
    summation,
)
from bnd.search.recursions.rows import IndexSpan
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import Argument, product
from bnd.search.sequences.elimination import settled
from bnd.search.sequences.linearity import linear_in, summands, times
from bnd.search.sequences.small_cases import at_a_value, by_rule, unfold_short_sums

_MOST_FACTORS = 4


class Barrier(NamedTuple):
    """It bounds the subject from one index before the step's first, by the step with this factor."""

    factor: Term
    bound: Term


def start_of(step: RecursionStep) -> Term:
    return collected(step.span.first - ONE)


def barriers(argument: Argument, step: RecursionStep) -> Iterator[Barrier]:
    """The simplest first."""
    for own in (*_as_claimed(argument, step), step):
        maker = _Barriers(argument, own)
        is_moving = step.span.index in maker.factor.free
        yield from maker.with_a_moving_factor() if is_moving else maker.with_a_fixed_factor()


def _as_claimed(argument: Argument, step: RecursionStep) -> Iterator[RecursionStep]:
    """With the factor 1 - d, where the goal has exp(-d*n) and the step's own factor is longer and smaller."""
    [(before, factor)], claim = step.earlier, argument.goal.claim
    for count in [own.indices[0] for own in members(claim.left)][: step.side == UPPER and factor.varies]:
        for power in (part for part in subterms(claim.right) if part.op == "exp"):
            slope = (linear_in(power.args[0], count) or (ZERO,))[0]
            plainer, probe = ONE + slope, step.span.probe(argument)
            is_other = slope is not ZERO and bool(probe.algebra().normal(plainer - factor).amount)
            if is_other and all(map(probe.seems, (Claim(factor, "<=", plainer), Claim(slope, "<", ZERO)))):
                yield replace(step, earlier=((before, plainer),))


class _Barriers:
    def __init__(self, argument: Argument, step: RecursionStep) -> None:
        self._step, self._probe, self._index = step, step.span.probe(argument), step.span.index
        self._bound = next(
            (
                p.args[0]
                for p in subterms(*argument.context.statement.terms())
                if p.op in ("sum", "series") and p.args[0] not in step.claim.free
            ),
            argument.new_index(self._index, self._index, step.claim.left, step.claim.right),
        )  # so that a sum that a given has is the same term
        [(_, self.factor)] = step.earlier
        self._start, self._count = (
            step.span.at(step.subject, start_of(step)),
            collected(self._index - start_of(step)),
        )
        self._excess = self._simplified(self.factor - ONE)
        parts = summands(step.source)
        self._fixed = add(*[part for part in parts if self._index not in part.free])
        self._moving = add(*[part for part in parts if self._index in part.free])
        claim, self._is_upper = argument.goal.claim, step.side == UPPER
        self._has_exp = any(part.op == "exp" for part in subterms(claim.left, claim.right))
        self._is_exact = claim.op != "<~" and not self._has_exp

    def _simplified(self, term: Term) -> Term:
        return min(collected(term), self._probe.algebra().normal(term).term, key=lambda own: own.size)

    def _seems(self, left: Term, op: str, right: Term) -> bool:
        return self._probe.seems(Claim(left, op, right))

    def _sum(self, body: Term) -> Term:
        """Up to the index. It is shifted back if its body then has fewer differences."""
        span = self._step.span
        if body is ZERO or self._index not in body.free:
            return times(self._count, body)
        by = min((ZERO, ONE), key=lambda own: _differences(span.at(body, self._bound + own)))
        return summation(
            self._bound, collected(span.first - by), self._index - by, span.at(body, self._bound + by)
        )

    def _sums(self, body: Term) -> Term:
        return add(*map(self._sum, summands(body)))

    def with_a_fixed_factor(self) -> Iterator[Barrier]:
        factor, start, count, source = self.factor, self._start, self._count, self._step.source
        if self._excess is ZERO:
            yield Barrier(ONE, start + self._sums(source))
            return
        is_a_gain = self._is_upper and self._seems(ZERO, "<=", source)
        if not self._seems(ZERO, "<=", factor):
            factor = exp(self._excess)
            if not self._is_upper:
                return
        shortfall = self._simplified(ONE - factor)
        weighted = ZERO
        if self._moving is not ZERO and self._seems(ZERO, "<", factor):
            weighted = times(
                factor**self._index,
                add(*[self._sum(part * factor**-self._index) for part in summands(self._moving)]),
            )
        is_whole = self._moving is ZERO or weighted is not ZERO
        found = []
        if is_a_gain and self._seems(ZERO, "<=", self._excess) and (factor.varies or self._has_exp):
            found.append(Barrier(exp(self._excess), exp(self._excess * count) * (start + self._sums(source))))
        if is_a_gain and is_whole and self._seems(ZERO, "<", shortfall):
            found.append(
                Barrier(factor, factor**count * start + times(self._fixed, ONE / shortfall) + weighted)
            )
        if is_whole and (
            self._fixed is ZERO or self._seems(ZERO, "<", shortfall) or self._seems(shortfall, "<", ZERO)
        ):
            is_damped = self._seems(ZERO, "<=", shortfall)
            ratio = (
                (ONE - factor**count) / shortfall
                if is_damped
                else (factor**count - ONE) / self._simplified(-shortfall)
            )
            exact = Barrier(factor, factor**count * start + times(self._fixed, ratio) + weighted)
            found.insert(0 if self._is_exact else len(found), exact)
        if is_a_gain and self._seems(ZERO, "<=", shortfall):
            found.append(Barrier(factor, factor**count * start + self._sums(source)))
        elif is_a_gain and not found and self._seems(ZERO, "<=", gains := self._gains()):
            found.append(Barrier(exp(gains), exp(gains * count) * (start + self._sums(source))))
        elif not found and self._seems(ZERO, "<", factor):
            found.append(
                Barrier(
                    factor,
                    factor**count * start + factor**self._index * self._sum(source * factor**-self._index),
                )
            )
        yield from dict.fromkeys(found)

    def with_a_moving_factor(self) -> Iterator[Barrier]:
        span, start, source, excess = self._step.span, self._start, self._step.source, self._excess
        for solution in self._homogeneous_solutions():
            ratio = self._simplified(solution / span.at(solution, self._index - ONE))
            is_positive = self._seems(ZERO, "<", solution * span.at(solution, self._index - ONE))
            if is_positive and self._probe.seems(bounded(self.factor, self._step.side, ratio)):
                added = add(*[self._sum(self._simplified(part / solution)) for part in summands(source)])
                yield Barrier(ratio, solution * (start / span.at(solution, start_of(self._step)) + added))
        if source is ZERO and self._seems(ZERO, "<", self.factor) and self.factor.op != "add":
            yield Barrier(
                self.factor, exp(self._sums(self._probe.algebra().normal(ln(self.factor)).term)) * start
            )
        if not self._is_upper or not self._seems(ZERO, "<=", source):
            return
        growth = exp(self._sums(excess))
        if source is ZERO or self._seems(ZERO, "<=", excess):
            yield Barrier(exp(excess), growth * (start + self._sums(source)))
        elif self._seems(excess, "<=", ZERO):
            level = self._simplified(-source / excess)
            if self._index not in level.free and self._seems(ZERO, "<=", self.factor):
                yield Barrier(self.factor, growth * start + level)
            yield Barrier(exp(excess), growth * start + self._sums(source))
        else:
            gains = self._gains()
            if self._seems(ZERO, "<=", gains):
                yield Barrier(exp(gains), exp(self._sums(gains)) * (start + self._sums(source)))

    def _gains(self) -> Term:
        """A bound on the factor's excess over 1 that leaves out what it loses."""
        if self.factor.op == "abs":
            return add(*map(self._probe.size, summands(collected(self.factor.args[0] - ONE))))
        return add(*[part for part in summands(self._excess) if not self._seems(part, "<=", ZERO)])

    def _homogeneous_solutions(self) -> Iterator[Term]:
        """For a factor 1 + c/x, where x is the index and a constant: polynomials, and powers of x."""
        index = self._index
        for x in [
            p
            for p in subterms(self._excess)
            if (own := linear_in(p, index)) and own[0] is ONE and index not in own[1].free
        ]:
            rate = self._simplified(self._excess * x)
            if index not in rate.free and not rate.has_unknown:
                if is_whole(rate) and abs(rate.value) <= _MOST_FACTORS:
                    shifts = (
                        range(1, int(rate.value) + 1) if rate.value > 0 else range(int(rate.value) + 1, 1)
                    )
                    yield mul(*[collected(x + number(by)) for by in shifts]) ** (
                        ONE if rate.value > 0 else -ONE
                    )
                yield from (collected(x + by) ** rate for by in (ONE, ZERO))
                return


def _differences(term: Term) -> int:
    return sum(
        part.op == "number" and part.value < 0
        for own in subterms(term)
        if own.op == "add"
        for part in own.args
    )


def span_of_barrier(step: RecursionStep) -> IndexSpan:
    return replace(step.span, first=start_of(step))


def _with_the_factor(argument: Argument, step: RecursionStep, factor: Term) -> int:
    """The line of the step, with a bound in place of its own factor."""
    line, [(before, own)] = step.proved(argument), step.earlier
    if factor is own:
        return line

    def prove(inner: Argument) -> Proof:
        value, near, gaps = step.span.at(step.subject, before), factor, []
        if factor.op == "exp":
            near = ONE + factor.args[0]
            gaps.append(inner.make_evident(Fact(Axiom("tangent", (factor,)))))
        for claim in (bounded(own, step.side, near), Claim(ZERO, "<=", value)):
            inner.show(claim)
        gaps.append(near - own if step.side == UPPER else own - near)
        return inner.closed_as(
            inner.room_in(line, step.span.index), *[product(value - ZERO, gap) for gap in gaps]
        )

    position = argument.claim(step.span.goal(replace(step, earlier=((before, factor),)).claim), prove)
    argument.lines.remove(position)
    return position


def prove_barrier(argument: Argument, step: RecursionStep, barrier: Barrier) -> int:
    """Returns the position of its line."""
    span, start, index = span_of_barrier(step), start_of(step), step.span.index
    line = _with_the_factor(argument, step, barrier.factor)
    sums = [p for p in subterms(barrier.bound) if p.op == "sum" and index in p.args[2].free]

    def base(inner: Argument) -> Proof:
        return settled(inner, unfold_short_sums(inner, inner.goal.claim.right - inner.goal.claim.left))

    def prove(inner: Argument, earlier: list[int]) -> Proof:
        inner.split(Axiom("gap", (index, start)), 1, partial(at_a_value, index, start, base))
        facts = [inner.state(line, index), inner.state(earlier[0], index - ONE)]
        facts += [
            by_rule(inner, Axiom("sum_last", (whole, side))) for whole in sums for side in (LOWER, UPPER)
        ]
        return settled(inner, facts)

    [position] = argument.induct(
        [span.goal(bounded(step.subject, step.side, barrier.bound))], index - start, prove
    )
    return position
