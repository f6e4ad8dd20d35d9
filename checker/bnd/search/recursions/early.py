"""Up to an index that is a constant, a linear recursion changes its subject by no more than a constant."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from flint import ctx

from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.rules import UPPER, bounded
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, add, collected, is_whole, minimum, mul, number
from bnd.search.analytic.ranges import BITS
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap, hypothesis
from bnd.search.sequences.elimination import settled
from bnd.search.sequences.linearity import summands
from bnd.search.sequences.small_cases import MOST_CASES, beyond_small_cases, unfold_short_sums


class Separated(NamedTuple):
    """A product, as the factors with a scale or an unknown, and those with only the index and constants."""

    amplitude: Term
    shape: Term


def separated(term: Term, index: Term) -> Separated:
    factors = term.args if term.op == "mul" else (term,)
    own = [factor for factor in factors if index in factor.free or not factor.varies]
    return Separated(mul(*[factor for factor in factors if factor not in own]), mul(*own))


def _at_least(argument: Argument, term: Term) -> Term:
    """The least integer that it seems to be."""
    with ctx.workprec(BITS):
        values = argument.range_of(term).spread(term) if term.op != "number" else []
    return number(int(values[0].floor())) if values else term


class Beginning:
    """The values that a step starts from, and the sources that it adds."""

    def __init__(self, argument: Argument, step: RecursionStep) -> None:
        self.step, self.probe, span = step, step.span.probe(argument), step.span
        parts = [part for part in summands(step.source) if not self.probe.seems(Claim(part, "<=", ZERO))]
        self.sources = [separated(part, span.index) for part in parts]
        lows = [collected(span.at(place, span.first)) for place, _ in step.earlier]
        lows = [_at_least(argument, low) if is_whole(span.first) else low for low in lows]
        least = (low for low in lows if all(argument.seems(Claim(low, "<=", own)) for own in lows))
        is_fed = bool(self.sources) and step.side != UPPER  # then it needs no base case
        self.span = replace(span, first=span.first if is_fed else next(least, minimum(*lows)))
        self.starts = self._starts(argument)

    def _starts(self, argument: Argument) -> list[Term]:
        """The values before the first step or, if there are many, the amplitudes of their bounds."""
        step, count = self.step, collected(self.step.span.first - self.span.first)
        if is_whole(count) and count.value <= MOST_CASES:
            values = [
                step.span.at(step.subject, self.span.first + number(n)) for n in range(int(count.value))
            ]
            return list(map(argument.size, values)) if step.side == UPPER else values
        found = []
        for line in map(argument.line, argument.lines):
            own, other = (line.claim.left, line.claim.right)[:: 1 if step.side == UPPER else -1]
            if own.function is step.subject.function and not other.has_unknown:
                found += [separated(part, line.indices[0]).amplitude for part in summands(other)]
        return found or [ONE]

    def bounded_up_to(self, argument: Argument, end: Term, line: int, amplitude: Term) -> tuple[int, Term]:
        """The line that compares the subject with the amplitude, and its constant. `line` says the step."""
        step, index = self.step, self.span.index
        measure, most = index - self.span.first, end - self.span.first
        claim = replace(bounded(step.subject, step.side, amplitude), op="<~")
        goal = Goal(claim, (), (index,), (*self.span.within, Claim(measure, "<=", most)))
        [position] = argument.induct([goal], measure, partial(self._one_step, line, amplitude), most)
        argument.lines.remove(position)
        return position, argument.name_constant(position, is_general=True)[0]

    def _from_the_givens(self, argument: Argument) -> Proof:
        term = gap(argument.goal.claim)
        argument.gather(term, [line for line in argument.lines if line not in self.step.row.lines])
        return argument.finished([*unfold_short_sums(argument, term), *argument.facts])

    def _before_the_first(self, argument: Argument) -> Proof:
        if any(start.has_unknown for start in self.starts):
            needs = [Claim(self.step.span.first, "<=", self.span.index)]
            beyond_small_cases(argument, self.span.index, needs, self._from_the_givens)
        return self._from_the_givens(argument)

    def _one_step(self, line: int, amplitude: Term, argument: Argument, earlier: list[int]) -> Proof:
        step, index, size = self.step, self.span.index, self.probe.size
        has_a_base = self.span.first is not step.span.first
        if has_a_base:
            argument.split(Axiom("gap", (index, step.span.first - ONE)), 1, self._before_the_first)
        facts = [argument.state(line, index)]
        parts = [source.amplitude * size(source.shape) for source in self.sources]
        for place, weight in step.earlier if has_a_base else ():
            facts.append(argument.state(earlier[0], place))
            known, value = argument.fact(facts[-1]), step.span.at(step.subject, place)
            bound = known.right if step.side == UPPER else known.left * value / known.right
            parts.append(self._plainer(size(weight)) * argument.algebra().normal(bound).term)
        exact = Goal(bounded(step.subject, step.side, add(*parts)))
        stated = argument.claim(exact, partial(settled, facts=facts))
        rough = argument.follows(replace(bounded(add(*parts), step.side, amplitude), op="<~"))
        chained = argument.attempt(partial(_chained, stated, rough)) if step.side == UPPER else None
        return argument.finished([stated, rough] if chained is None else [chained])

    def _plainer(self, weight: Term) -> Term:
        """As 1 for 1 - b/k. Constants do not count here, and the linear search is slow over a difference."""
        parts = weight.args if weight.op == "add" and self.step.side == UPPER else (weight,)
        return add(*[part for part in parts if not (parts[1:] and self.probe.seems(Claim(part, "<=", ZERO)))])


def _chained(exact: int, rough: int, argument: Argument) -> int:
    """x <= C*z from x <= y and y <~ z. The prover would look into the differences and roundings of y."""
    argument.name_constant(rough, is_general=False)
    claim = Claim(argument.fact(exact).left, "<=", argument.fact(rough).right)
    for own in (claim, argument.fact(exact), argument.fact(rough)):
        argument.define(gap(own))
    proof = adding(DENIAL, hypothesis(exact), hypothesis(rough))
    return argument.claim(Goal(claim), lambda inner: inner.then(proof))
