"""Finite sums of formulas in which terms cancel: within a summand, or between sums of one length."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from bnd.kernel.binders import collected_throughout
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.lemmas import entering
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE
from bnd.kernel.rules import LOWER, UPPER, at_most, bounded
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    hole,
    linear,
    number,
    replaced,
    substitute,
    subterms,
    summation,
)
from bnd.kernel.theories.summing import Weighted, all_steps, is_as_long, one_step
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.integrals.majorants import leading_terms
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap, hypothesis
from bnd.search.sequences.small_cases import by_rule

_SHIFTS = (1, 2, 3, 4)  # between two summands that cancel


@dataclass(frozen=True)
class Merged:
    """A term as `rest`, plus one sum of `body` over the range of its first sum."""

    sums: Weighted
    rest: Term
    index: Term

    @property
    def ends(self) -> tuple[Term, Term]:
        _, low, high, _ = self.sums[0][1].args
        return low, high

    @property
    def body(self) -> Term:
        return one_step(ZERO, self.sums, self.index, self.ends[0])

    def over(self, claim: Claim) -> Goal:
        low, high = self.ends
        return Goal(claim, (), (self.index,), (at_most(low, self.index), at_most(self.index, high)))


def _merged(argument: Argument, term: Term) -> Merged | None:
    parts = linear(term)
    sums = [(number(amount), atom) for atom, amount in parts.items() if atom.op == "sum" and amount]
    if not sums or not all(is_as_long(whole, *sums[0][1].args[1:3]) for _, whole in sums):
        return None
    rest = add(*[number(amount) * atom for atom, amount in parts.items() if atom.op != "sum"])
    return Merged(sums, rest, argument.new_index(sums[0][1].args[0], term))


def prove(context: Context, budget: Budget) -> Proof | None:
    argument = Argument(context, budget)
    for way in (_by_telescoping, _term_by_term):
        with giving_way():
            return argument.then(way(argument.branch()))
    return None


def _summed(
    argument: Argument,
    merged: Merged,
    sums: Weighted,
    potential: Term,
    claim: Claim,
    known: int | None = None,
) -> int:
    """States the claim: these sums and the rise of the potential are not negative. At each index, that is
    plain, or the line `known` says it.
    """

    def pointwise(inner: Argument) -> Proof:
        if known is not None:
            return inner.closed_as(inner.room_in(known, merged.index))
        inner.show(inner.goal.claim)
        return inner.closed()

    step = at_most(ZERO, one_step(potential, sums, merged.index, merged.ends[0]))
    line = argument.claim(merged.over(step), pointwise)
    argument.lines.remove(line)
    return by_rule(
        argument, Axiom("summed", (potential, line, *[own for pair in sums for own in pair])), claim
    )


def _potential(merged: Merged) -> Term:
    """At the hole. Its steps are the body, whose summands cancel in pairs once they are shifted."""
    index, found = merged.index, list[Term]()
    left = {collected_throughout(atom): amount for atom, amount in linear(merged.body).items() if amount}
    for (later, earlier), shift in [(pair, by) for by in _SHIFTS for pair in permutations(left, 2)]:
        amount = left[later]
        if (
            amount == -left[earlier] != 0
            and collected_throughout(substitute(earlier, {index: index + number(shift)})) is later
        ):
            found += [
                number(amount) * substitute(later, {index: hole(1) - number(by)}) for by in range(shift)
            ]
            left[later] = left[earlier] = amount - amount
    if any(left.values()):
        raise Undecided("the summands do not cancel in pairs")
    return add(*found)


def _holders(term: Term) -> Iterator[Term]:
    """The largest parts that are linear in a sum."""
    if any(atom.op == "sum" for atom in linear(term)):
        yield term
    elif term.args and not OPERATORS[term.op].binds:
        yield from (part for arg in term.args for part in _holders(arg))


def _by_telescoping(argument: Argument) -> Proof:
    claim, facts = argument.goal.claim, list[int]()
    if claim.op != "<~" and all(any(_holders(side)) for side in sides(claim)):
        claim = Claim(ZERO, claim.op, gap(claim))
    changed = []
    for term, side in ((claim.left, UPPER), (claim.right, LOWER)):
        for part in dict.fromkeys(_holders(term)):
            if not (merged := _merged(argument, part)):
                raise Undecided("the sums differ in length")
            potential = _potential(merged)
            value = collected_throughout(merged.rest + all_steps(potential, [], *merged.ends))
            opposite = [(-weight, whole) for weight, whole in merged.sums]
            for own in (
                _summed(argument, merged, opposite, potential, at_most(part, value)),
                _summed(argument, merged, merged.sums, -potential, at_most(value, part)),
            ):
                argument.make_evident(hypothesis(own))
            before, term = term, replaced(term, {part: value})
            axiom = Axiom("congruent", (before, part, value, side))
            facts.append(by_rule(argument, axiom, bounded(before, side, term)))
        changed.append(term)
    argument.facts = [own for own in argument.facts if not _has_a_sum(argument.fact(own))]
    facts.append(argument.follows(replace(claim, left=changed[0], right=changed[1])))
    return _chained(argument, facts)


def _has_a_sum(claim: Claim) -> bool:
    return any(part.op == "sum" for part in subterms(*sides(claim)))


def _chained(argument: Argument, facts: list[int]) -> Proof:
    if argument.goal.claim.op == "<~":
        return argument.finished(facts)
    argument.define(gap(argument.goal.claim))
    return argument.then(adding(DENIAL, *map(hypothesis, facts)))


def _term_by_term(argument: Argument) -> Proof:
    """The body has a sign, or the size of a product."""
    claim = argument.goal.claim
    if claim.op != "<~":
        merged = _merged(argument, gap(claim))
        if not merged or merged.rest is not ZERO or claim.op != "<=":
            raise Undecided("the goal has more than sums")
        return _chained(argument, [_summed(argument, merged, merged.sums, ZERO, claim)])
    term, side = (claim.left, UPPER) if any(_holders(claim.left)) else (claim.right, LOWER)
    merged = _merged(argument, term)
    if not merged or merged.rest is not ZERO:
        raise Undecided("a side has more than sums")
    probe = argument.branch(entering(argument.context, merged.over(at_most(ZERO, ZERO))))
    whole = summation(merged.index, *merged.ends, merged.body)
    size = leading_terms(probe, whole).get(merged.body) or probe.algebra().normal(merged.body).term
    if shape_sign(size) & NEGATIVE and not probe.context.holds(at_most(ZERO, size)):
        raise Undecided("the summand has no simpler form")
    index = merged.sums[0][1].args[0]
    other = summation(index, *merged.ends, substitute(size, {merged.index: index}))
    enough = argument.follows(
        Claim(other, "<~", claim.right) if side == UPPER else Claim(claim.left, "<~", other)
    )
    each = merged.over(replace(bounded(merged.body, side, size), op="<~"))
    line = argument.claim(each, lambda inner: inner.finished(inner.conditions))
    argument.lines.remove(line)
    [constant] = argument.name_constant(line, is_general=True)
    if side == UPPER:
        sums, bound = (
            [*[(-w, own) for w, own in merged.sums], (constant, other)],
            at_most(term, constant * other),
        )
    else:
        sums, bound = (
            [*[(constant * w, own) for w, own in merged.sums], (-ONE, other)],
            at_most(other, constant * term),
        )
    return _chained(argument, [_summed(argument, merged, sums, ZERO, bound, line), enough])
