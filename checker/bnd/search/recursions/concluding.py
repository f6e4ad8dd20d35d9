"""From a bound on the subject of a recursion, at every index, to the goal."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import filterfalse

from bnd.analysis.members import members, values_matching
from bnd.kernel.binders import body_at, has_range
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.entanglement import unknowns
from bnd.kernel.factored import Algebra
from bnd.kernel.forms import is_negation
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    exp,
    is_integer,
    is_whole,
    substitute,
    subterms,
    summation,
    variables,
)
from bnd.search.budget import Undecided
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import Argument, gap
from bnd.search.sequences.elimination import bound_by, by_substitution, settled
from bnd.search.sequences.linearity import summands, unknown_atoms
from bnd.search.sequences.lines import is_recursive
from bnd.search.sequences.small_cases import beyond_small_cases, by_rule, unfold_short_sums


def places_of(step: RecursionStep, term: Term) -> Iterator[Term]:
    """The values of the index at which the subject has a member or a sum of the term."""
    index = step.span.index
    patterns = [step.history] if step.history else [m for m in members(step.subject) if index in m.free]
    newest = {pattern.function: pattern for pattern in reversed(patterns)}.values()
    for part in [p for p in subterms(term) if p.has_unknown and p.free <= term.free]:
        guesses = [part.args[2]] if part.op == "sum" else []
        for pattern in newest if part.function else ():
            guesses += values_matching([index], pattern, part) or ()
            guesses += [name for name in variables(*part.indices) if name.integer]
        for guess in dict.fromkeys(guesses):
            if is_integer(guess) and any(step.span.at(pattern, guess) is part for pattern in newest):
                yield guess


def concluded(argument: Argument, step: RecursionStep, line: int) -> Proof:
    own, stated = argument.line(line), list[int]()
    others = [p for p in argument.lines if p != line and not is_recursive(argument.line(p))]
    subject = unknowns(step.subject.free) if not step.history else set()
    term, before = gap(argument.goal.claim), len(argument.facts)
    names = [n for n in variables(*[i for m in members(term) for i in m.indices]) if n.integer and n.varies]

    def small(case: Argument) -> Proof:
        known = len(case.facts)
        case.gather(gap(case.goal.claim), [p for p in case.lines if p != line], is_forward=True)
        return _finished(case, case.facts[known:], [])

    def needs(terms: list[Term]) -> list[Claim]:
        places = dict.fromkeys(place for part in terms for place in places_of(step, part) if place.varies)
        return [claim.substituted({own.indices[0]: place}) for place in places for claim in own.within]

    if names:
        beyond_small_cases(argument, names[0], needs([term]), small)
    for member in [member for member in members(term) if member.function not in subject]:
        argument.gather(
            member if member in argument.goal.claim.right.free else -member,
            [p for p in argument.lines if p != line],
            2,
            is_forward=True,
            but=subject,
        )
    for position, value in list(_lines_on_sums(argument, term)):
        argument.attempt(lambda trial: trial.state(position, value))  # noqa: B023
    linked = _linked(argument, term)
    for part in [term, *[gap(argument.fact(position)) for position in linked]]:
        for place in places_of(step, part):
            ranges = [claim.substituted({own.indices[0]: place}) for claim in own.within]
            if collected(gap(ranges[0])) is not ZERO and all(map(argument.seems, ranges)):
                stated.append(argument.state(line, place))
    is_under_a_binder = any(
        has_range(p) and not subject.isdisjoint(p.free)
        for part in (term, *[gap(argument.fact(q)) for q in linked])
        for p in subterms(part)
    )
    if not stated and not is_under_a_binder:
        raise Undecided("the goal is not about the recursion")
    for position in stated if len(subject) > 1 else ():  # its other members may have bounds of their own
        argument.gather(-gap(argument.fact(position)), others, 1, but=members(term))
    bound = gap(own.claim)
    for start in [m for m in members(bound) if own.indices[0] not in m.free]:
        argument.gather(
            -start if step.side == UPPER else start,
            [p for p in argument.lines if p != line],
            2,
            is_forward=True,
        )
    fresh = argument.facts[before:]
    for position in fresh[:]:
        fresh += unfold_short_sums(argument, gap(argument.fact(position)))
    for position in stated if step.side == UPPER else ():
        for hint in _hints(argument, argument.fact(position).right):
            found = argument.attempt(hint)
            fresh += [] if found is None else [found]
    return _finished(
        argument,
        fresh,
        [*others, *[line] * is_under_a_binder],
        [atom for position in stated for atom in unknown_atoms(gap(argument.fact(position)))],
    )


def _lines_on_sums(argument: Argument, term: Term) -> Iterator[tuple[int, Term]]:
    """Each line that has one of the term's sums at some value of its index, and that value."""
    for whole in [atom for atom in unknown_atoms(term) if atom.op == "sum"]:
        for position in argument.lines:
            [index, *others], claim = argument.line(position).indices, argument.line(position).claim
            for own in [atom for atom in unknown_atoms(gap(claim)) if atom.op == "sum" and not others]:
                value = collected(whole.args[2] - own.args[2] + index)
                if is_integer(value) and index not in value.free and substitute(own, {index: value}) is whole:
                    yield position, value


def _linked(argument: Argument, term: Term) -> list[int]:
    """The facts with unknowns that lead from the goal's."""
    reached, found = {name for name in term.free if name.op == "quantity"}, list[int]()
    while more := [
        p for p in argument.facts if p not in found and not reached.isdisjoint(argument.fact(p).free)
    ]:
        found += more
        reached |= {name for p in more for name in argument.fact(p).free if name.op == "quantity"}
    return found


def _hints(argument: Argument, bound: Term) -> Iterator[Callable[[Argument], int]]:
    """Simpler bounds on the parts of the bound, which the linear search would not think of."""
    is_rough = argument.goal.claim.op == "<~"
    factors = [own for part in summands(bound) for own in (part.args if part.op == "mul" else [part])]
    for part in [part for part in subterms(bound) if part.varies and part.args and part.free <= bound.free]:
        first, last = part.args[0], part.args[-1]
        has_a_sum = any(own.op == "add" and own.varies for own in subterms(first))
        if part.has_unknown:
            continue
        if part.op == "pow" and first.op == "add" and first.varies and last.varies:
            if is_rough or any(own.op == "exp" for own in subterms(*sides(argument.goal.claim))):
                yield partial(Argument.follows, claim=Claim(part, "<=", exp(collected(first - ONE) * last)))
        elif not is_rough:
            continue
        elif part.op == "add" and any(
            is_negation(a) and any(p.op == "ln" for p in subterms(a)) for a in part.args
        ):
            yield partial(
                Argument.follows, claim=Claim(part, "<=", add(*filterfalse(is_negation, part.args)))
            )
        elif part.op == "pow" and last is -ONE and first.op == "add" and any(map(is_negation, first.args)):
            yield partial(_by_a_constant, part, part)
        elif part.op == "exp" and any(map(_geometric_total, summands(first))):
            yield partial(_sum_by_sum, part)
        elif part.op == "exp" and has_a_sum:
            yield partial(_by_a_constant, part, first)
        elif (
            part.op == "sum"
            and part in factors
            and not argument.context.holds(Claim(part.args[1], "<=", part.args[2]))
        ):
            yield partial(_lengthened, part)


def _by_a_constant(part: Term, inner: Term, argument: Argument) -> int:
    """The part is `inner`, or its exponential."""
    argument.show(Claim(ZERO, "<=", inner))
    fact = argument.follows(Claim(inner, "<~", ONE))
    [constant] = argument.name_constant(fact, is_general=False)
    return fact if part is inner else argument.follows(Claim(part, "<=", exp(constant)), [fact])


def _geometric_total(whole: Term) -> Term | None:
    """Of a geometric sum whose size moves with a scale, were it endless."""
    if whole.op != "sum" or not any(name.varies for name in whole.args[3].free - {whole.args[0]}):
        return None
    index, low, _, body = whole.args
    ratio = Algebra(lambda part, _: shape_sign(part) == POSITIVE).normal(body_at(whole, index + ONE) / body)
    return None if index in ratio.term.free else body_at(whole, low) / (ONE - ratio.term)


def _sum_by_sum(power: Term, argument: Argument) -> int:
    """In an exponent, only the sums that stay bounded can be rough."""
    facts, bounds = [], []
    for part in summands(power.args[0]):
        bound = ZERO if argument.seems(Claim(part, "<=", ZERO)) else _geometric_total(part)
        facts.append(argument.follows(Claim(part, "<=", bound) if bound else Claim(part, "<~", ONE)))
        bounds.append(bound or argument.name_constant(facts[-1], is_general=False)[0])
    claim = Claim(power, "<=", exp(add(*bounds)))
    return argument.claim(Goal(claim), partial(settled, facts=facts))


def _lengthened(whole: Term, argument: Argument) -> int:
    """A sum up to n - 1 is at most that up to n, whose range is not empty."""
    index, low, high, body = whole.args
    longer = summation(index, low, high + ONE, body)
    fact = by_rule(argument, Axiom("sum_last", (longer, LOWER)))
    return argument.claim(Goal(Claim(whole, "<=", longer)), partial(by_substitution, facts=[fact]))


def _finished(argument: Argument, fresh: list[int], lines: list[int], solved: Container[Term] = ()) -> Proof:
    claim = argument.goal.claim
    facts = [*fresh, *[position for position in argument.facts if position not in fresh]]
    wholes = [p for own in (claim, *map(argument.fact, facts)) for p in subterms(*sides(own)) if has_range(p)]
    has_binder = any(
        whole.has_unknown and not is_whole(collected(whole.args[2] - whole.args[1])) and whole not in solved
        for whole in wholes
    )
    if claim.op != "<~" and claim.free.isdisjoint(PLACEHOLDERS) and not (has_binder and lines):
        return settled(argument, facts)
    if not (has_binder and lines):
        side = UPPER if claim.left.has_unknown else LOWER
        fact = argument.attempt(
            lambda trial: bound_by(trial, claim.left if side == UPPER else claim.right, side, facts)
        )
        if fact is not None and argument.fact(fact).left is not argument.fact(fact).right:
            bound = argument.fact(fact).right if side == UPPER else argument.fact(fact).left
            rest = _linked(argument, bound + (claim.right if side == UPPER else claim.left))
            facts = [
                fact,
                *[p for p in argument.conditions if p not in fresh],
                *[
                    p
                    for p in rest
                    if p not in fresh or not bound.free.isdisjoint(members(gap(argument.fact(p))))
                ],
            ]
    return argument.finished(facts, lines if has_binder else ())
