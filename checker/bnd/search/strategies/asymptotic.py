"""Cancellation and limits. A goal in one variable is expanded, or else each part that is in one."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bnd.analysis.scalars import TermWriter
from bnd.kernel.asymptotics.germs import Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.binders import binds
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT, Rejected
from bnd.kernel.forms import is_negation, is_scalar
from bnd.kernel.quantifiers import PLACEHOLDERS, approach
from bnd.kernel.region import NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, clamped, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    SCALES,
    TWO,
    ZERO,
    Term,
    exp,
    floored_log,
    is_whole,
    make,
    maximum,
    mul,
    rebuilt,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.kernel.theories.limits import VARIABLE
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.parameters.regions import Walk
from bnd.search.strategies.ends import (
    INFINITE_END,
    ZERO_END,
    End,
    Near,
    by_cases,
    ends_of,
    everywhere,
    finished,
    have_equal,
    have_near,
    know,
    threshold_end,
)

_MAX_PARTS = 4  # each costs two claims, with two expansions each


def _moving(*terms: Term) -> list[Term]:
    return [name for name in variables(*terms) if name.varies]


def _can_be_expanded(term: Term) -> bool:
    return all(
        not part.varies or part.op in SCALES or (part.args and OPERATORS[part.op].is_continuous)
        for part in subterms(term)
    )


def prove(context: Context, budget: Budget) -> Proof | None:
    """Where terms cancel, the linear search is slow, and fails as a rule."""
    return by_expansion(context, budget.deeper()) if not budget.depth else None


def if_eventual(context: Context, budget: Budget) -> Proof | None:
    """Beyond a threshold, an expansion is quick and decides, where the other strategies may take long."""
    return by_expansion(context, budget) if _is_eventual(context) else None


def otherwise(context: Context, budget: Budget) -> Proof | None:
    return None if _is_eventual(context) else by_expansion(context, budget)


def _is_eventual(context: Context) -> bool:
    return bool(context.goal and any(map(approach, context.goal.within)))


def by_expansion(context: Context, budget: Budget) -> Proof | None:
    """For a goal that is in one free scale, once its choices and the bounds on its left side are put in."""
    assert context.goal
    goal = context.goal
    for claim in (goal.claim, *_through_a_given(context, goal.claim)):
        values = {scale: clamped(scale, value) for scale, value in context.values.items()}
        final = claim
        for scale in reversed(values):
            final = final.substituted({scale: values[scale]})
        names = _moving(final.left, final.right)
        is_simple = len(names) == 1 and all(map(_can_be_expanded, sides(final)))
        if is_simple and (claim.op == "<~" or threshold_end(context, names[0])):
            with giving_way():
                return by_cases(context, budget, partial(_expanded, budget, claim, names[0]))
    return None


def in_an_index(context: Context, budget: Budget) -> Proof | None:
    """For a "<~" in one integer index, which is a large scale once it is counted from 1."""
    assert context.goal
    claim, names = context.goal.claim, _moving(*sides(context.goal.claim))
    ranges = [*context.goal.within, *context.assumed.values()]
    starts = [own.left for own in ranges if [own.right] == names and own.op == "<="]
    lows = [ONE if own.op == "large" else own for own in starts if own.op == "large" or is_whole(own)]
    if claim.op != "<~" or not lows or names[0].op != "index" or not names[0].integer:
        return None
    first = max(lows, key=lambda low: low.value)
    formula, count = claim.substituted({names[0]: VARIABLE + first - ONE}), names[0] - first + ONE
    if formula.substituted({VARIABLE: count}) != claim or not _can_be_expanded(
        substitute(claim.right - claim.left, {names[0]: variable("n", "large")})
    ):
        return None
    walk = Walk(context, budget)
    know(walk, count, POSITIVE)
    return walk.then(by_cases(walk.context, budget, lambda case: everywhere(case, budget, formula, count)))


def _through_a_given(context: Context, claim: Claim) -> Iterator[Claim]:
    """The claim with a bound in place of the quantity that is its left side."""
    for given in context.statement.hypotheses if claim.left.has_unknown else ():
        left, right = sides(given.claim)
        if left is claim.left and (given.claim.op != "<~" or claim.op == "<~"):
            yield replace(claim, left=right, depends=None)
        elif left is claim.left**TWO and claim.op == "<~":
            yield Claim(right, "<~", claim.right**TWO)


def _expanded(budget: Budget, claim: Claim, scale: Term, context: Context) -> Proof:
    assert context.goal
    walk, end = Walk(context, budget), threshold_end(context, scale)
    is_the_goal = claim is context.goal.claim and claim.free.isdisjoint(context.values)
    for chosen in reversed(context.values):
        claim = have_equal(walk, claim, chosen, clamped(chosen, context.values[chosen]))
    formula = replace(claim.substituted({scale: VARIABLE}), depends=None)
    if is_the_goal:
        return Near(walk, scale, end).proof(formula) if end else everywhere(context, budget, formula, scale)
    _have(walk, formula, scale, end)
    return finished(walk)


def _have(walk: Walk, formula: Claim, value: Term, end: End | None) -> None:
    if end:
        have_near(walk, formula, value, end)
    else:
        walk.have(
            Goal(formula.substituted({VARIABLE: value})), lambda c: everywhere(c, walk.budget, formula, value)
        )


def by_a_driven_value(context: Context, budget: Budget) -> Proof | None:
    """For a formula in one quantity, or in one product of scales, which tends to 0 or to infinity."""
    assert context.goal
    claim = context.goal.claim
    if not _is_eventual(context) or not claim.varies:
        return None
    found = _in_one_value(make("max", (claim.left, claim.right)))
    if not found or found[1].op in SCALES or found[0].op != "max":
        return None
    (left, right), value = found[0].args, found[1]

    def attempt(end: End, case: Context) -> Proof:
        walk = Walk(case, budget)
        if case.signs.sign(value) != POSITIVE:
            walk.keep(Axiom("split", (value, ZERO)), 1, lambda other: finished(Walk(other, budget)))
        return Near(walk, value, end).proof(Claim(left, claim.op, right))

    for end in (INFINITE_END, ZERO_END):
        with giving_way():
            return by_cases(context, budget, partial(attempt, end))
    return None


def _is_one_expansion(context: Context) -> bool:
    """Whether the goal is a limit of a formula in one scale, which `by_expansion` decides as a whole."""
    assert context.goal
    terms = sides(context.goal.claim)
    is_alone = _is_eventual(context) and not (context.statement.hypotheses or context.values)
    return is_alone and len(_moving(*terms)) == 1 and all(map(_can_be_expanded, terms))


def by_leading_terms(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    if _is_one_expansion(context):
        return None
    claim = context.goal.claim
    if claim.op != "<~" and not any(own.free & PLACEHOLDERS for own in context.goal.claims):
        return None
    terms = sides(claim, *[given.claim for given in context.statement.hypotheses])
    parts = dict(found for term in terms for found in _parts(context, term))
    if not 0 < len(parts) <= _MAX_PARTS:
        return None

    def attempt(case: Context) -> Proof:
        walk = Walk(case, budget)
        for formula, value in parts.values():
            _have_leading_term(walk, formula, value)
        if not walk.steps:
            raise Undecided("no part has a leading term")
        return finished(walk)

    return by_cases(context, budget, attempt)


def _is_irregular(term: Term) -> bool:
    """Whether its size is not to be read off its shape."""
    return any(
        part.op == "ln"
        or (part.op == "add" and any(is_negation(a) or (a.op == "number" and a.value < 0) for a in part.args))
        or (part.op == "pow" and part.args[0].varies and part.args[1].varies)
        for part in subterms(term)
        if part.varies
    )


def _parts(context: Context, term: Term) -> Iterator[tuple[Term, tuple[Term, Term]]]:
    """The largest irregular parts, but for products, that are a formula in one value: each with both."""
    if not term.varies or not term.args or binds(term) or not _is_irregular(term):
        return
    is_product = term.op == "mul" or (term.op == "pow" and is_scalar(term.args[1]))
    if not is_product and _can_be_expanded(term) and (found := _in_one_value(term)):
        yield term, found
    else:
        for arg in term.args:
            yield from _parts(context, arg)


def _in_one_value(term: Term) -> tuple[Term, Term] | None:
    """A formula and a value: one scale, or a product of scales such as k/n."""
    scales = _moving(term)
    if len(scales) == 1:
        return substitute(term, {scales[0]: VARIABLE}), scales[0]
    products = [part for part in subterms(term) if part.op == "mul" and len(_moving(part)) == len(scales)]
    value = (
        mul(*[factor for factor in min(products, key=lambda p: p.size).args if factor.varies])
        if products
        else ONE
    )

    def replaced(part: Term) -> Term:
        if part.op == "mul" and mul(*[factor for factor in part.args if factor.varies]) is value:
            return mul(*[factor for factor in part.args if not factor.varies], VARIABLE)
        return rebuilt(part.op, tuple(map(replaced, part.args))) if part.args and part.varies else part

    formula = replaced(term)
    is_it = _moving(formula) == [VARIABLE] and substitute(formula, {VARIABLE: value}) is term
    return (formula, value) if is_it else None


def _have_leading_term(walk: Walk, formula: Term, value: Term) -> None:
    """States as much as is true of: the formula is positive, and at most and at least its leading term."""
    context = walk.context
    if context.signs.sign(value) != POSITIVE:
        return
    limits, end = Limits(context.signs), threshold_end(context, value)
    ends = [end] if end else [own for own in ends_of(context, value) if own.is_far]
    sizes = [leading_term(context, limits, own.germ(limits, formula), own, len(ends) > 1) for own in ends]
    size = mul(*filter(None, sizes))
    if not all(sizes):
        return
    term = substitute(formula, {VARIABLE: value})
    attempts: list[Callable[[Walk], None]] = [
        lambda trial: know(trial, term, POSITIVE),
        lambda trial: know(trial, term, NONNEGATIVE),
        lambda trial: _have(trial, Claim(formula, "<~", size), value, end),
        lambda trial: _have(trial, Claim(size, "<~", formula), value, end),
    ]
    for attempt in attempts:
        trial = Walk(walk.context, walk.budget)
        try:
            attempt(trial)
        except (Undecided, Rejected):
            continue
        walk.steps += trial.steps
        walk.context = trial.context


def leading_term(context: Context, limits: Limits, germ: Germ, end: End, clamps: bool) -> Term | None:
    """Made of powers, logs and their exponentials. With `clamps` it is constant towards the other end."""
    size, writer = limits.size(germ), TermWriter(context)
    if size is None or limits.sign(germ) == NIL:
        return None
    outwards = VARIABLE if end == INFINITE_END else ONE / VARIABLE
    logs = [maximum(ONE, outwards) if clamps else outwards, floored_log(outwards)]
    factors = []
    for power, rate in size.powers:
        (monomial, amount), *others = rate.parts.items()
        if others or monomial.exponent or any(base.kind != "log" for base, _ in monomial.powers):
            return None
        while len(logs) <= monomial.powers[-1][0].of:
            logs.append(floored_log(logs[-1]))
        [(base, times), *more] = monomial.powers
        if base.of and times == UNIT and not more:
            factors.append(logs[base.of - 1] ** writer.term(-power * amount))
        else:
            powers = [logs[base.of] ** writer.term(times) for base, times in monomial.powers]
            factors.append(exp(mul(writer.term(-power * amount), *powers)))
    return mul(*factors)
