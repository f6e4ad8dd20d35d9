"""Bounds up to a constant: an integral by barriers on its pieces, and a series by an integral."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from bnd.kernel.binders import body_at, ends
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.quantifiers import GOAL_TIER, tier
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ONE, ZERO, Term, add, exp, make, replaced
from bnd.kernel.theories.integrals import over
from bnd.search.integrals.barriers import RisingBarrier
from bnd.search.integrals.defining import know_sign
from bnd.search.integrals.factorwise import by_counterparts, by_sizes, on_a_cell
from bnd.search.integrals.formulas import tidy
from bnd.search.integrals.majorants import leading_terms, majorant, with_inner_bounds
from bnd.search.integrals.pieces import Oracle
from bnd.search.integrals.plans import Plan, as_an_integral, estimated
from bnd.search.integrals.sizes import Sizer
from bnd.search.integrals.writing import (
    Prove,
    SampledOracle,
    by_barrier,
    by_identity,
    granted,
    identity,
    sided,
    term_by_term,
)
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap

_LARGE = exp(tier(GOAL_TIER))  # the constant of the claim that is being proved


class SizeEstimate(NamedTuple):
    value: Term | None  # the bound that the claims give together, if it is one formula
    claims: list[tuple[Claim, Prove]]


def estimated_by(argument: Argument, whole: Term, side: str) -> SizeEstimate:
    is_signed = side == UPPER or argument.context.signs.sign(whole) == POSITIVE
    if is_signed and all(name.op == "param" for name in whole.free):
        return SizeEstimate(
            ONE, [(_up_to_a_constant(whole, side, ONE), partial(_as_a_constant, whole, side))]
        )
    if (other := majorant(argument, whole, side, estimate_of)) is not whole:
        return _through(argument, whole, other, side, with_inner_bounds)
    if sizes := leading_terms(argument, whole):
        other = make(whole.op, (*whole.args[:-1], tidy(replaced(whole.args[-1], sizes))))
        return _through(argument, whole, other, side, partial(by_counterparts, whole.args[0], sizes))
    oracle, (low, high) = SampledOracle(argument, whole), ends(whole)
    if whole.op == "series":
        return _of_a_series(argument, oracle, whole, side)
    if high and not oracle.at_most(low, high):
        return SizeEstimate(None, [])
    plan = estimated(oracle, whole, side == LOWER)
    barriers = [(piece, own) for piece, own in plan.pieces if own]
    if side == UPPER:
        value = add(*[own.most for _, own in barriers])
        return SizeEstimate(value, [(Claim(whole, "<~", value), partial(_from_above, oracle, plan))])
    claims = list[tuple[Claim, Prove]]()
    for piece, own in barriers:
        prove = partial(_from_below, oracle, plan, piece, own)
        claims.append((Claim(own.most, "<~", whole + own.least), prove))
        claims += [(Claim(own.most - own.least, "<~", whole), prove)] * (
            own.least is not ZERO and not plan.links
        )
    return SizeEstimate(
        add(*[own.most - own.least for _, own in barriers if not plan.links or own.least is ZERO]), claims
    )


def estimate_of(argument: Argument, whole: Term, side: str) -> Term | None:
    return estimated_by(argument, whole, side).value


def _through(argument: Argument, whole: Term, other: Term, side: str, pointwise: Prove) -> SizeEstimate:
    """The other has the same range, and a plainer body."""
    argument.define(other)
    plain, claim = estimated_by(argument, other, side), _up_to_a_constant(whole, side, other)
    return SizeEstimate(plain.value, [*plain.claims, (claim, partial(_by_the_bodies, pointwise))])


def _by_the_bodies(pointwise: Prove, argument: Argument) -> Proof:
    one, other = sides(argument.goal.claim)
    comparison = term_by_term(argument, one, "<~", other, pointwise)
    know_sign(argument, other)
    return _closed(argument, [comparison], [])


def _up_to_a_constant(whole: Term, side: str, bound: Term) -> Claim:
    claim = bounded(whole, side, bound)
    return Claim(claim.left, "<~", claim.right)


def _as_a_constant(whole: Term, side: str, argument: Argument) -> Proof:
    fact = Fact(Axiom("constant_size", (whole, side)), logs=True)
    return adding(fact, DENIAL._replace(logs=True))


def _model(piece: Term, barrier: RisingBarrier) -> Term:
    return make(piece.op, (*piece.args[:-1], barrier.slope))


def _rise(argument: Argument, piece: Term, barrier: RisingBarrier, side: str) -> list[Fact]:
    """They add up to model <= most, or to most - least <= model."""
    model = _model(piece, barrier)
    fact = by_barrier(argument, model, barrier.formula, side, by_identity)
    aim = barrier.most - model if side == UPPER else model - barrier.most + barrier.least
    rest = aim - gap(argument.context.claim(fact))
    return [fact, identity(argument, rest, barrier.least if side == UPPER else ZERO)]


def _scaled(facts: list[Fact]) -> list[Fact]:
    return [fact._replace(times=_LARGE) for fact in facts]


def _closed(argument: Argument, comparisons: list[Axiom], facts: list[Fact]) -> Proof:
    """The goal's constant comes in only here, since no claim on the way can follow it."""
    for comparison in comparisons:
        for whole in (own for own in comparison.args if isinstance(own, Term) and own.op == "integral"):
            argument.show(Claim(whole.args[1], "<=", whole.args[2]))
    argument.supplied(lambda: argument.context.clause(DENIAL.axiom))
    facts += [granted(argument, comparison) for comparison in comparisons]
    return argument.then(adding(*facts, DENIAL))


def _is_signed(argument: Argument, whole: Term) -> Fact:
    return granted(argument, Axiom("evident", (whole, "<=")))


def _from_above(oracle: Oracle, plan: Plan[RisingBarrier | None], argument: Argument) -> Proof:
    facts, comparisons = [granted(argument, sided(link, UPPER)) for link in plan.links], []
    for piece, barrier in plan.pieces:
        assert barrier
        comparisons.append(
            term_by_term(
                argument, piece, "<~", _model(piece, barrier), partial(by_sizes, Sizer(oracle, piece, False))
            )
        )
        facts += _scaled(_rise(argument, piece, barrier, UPPER))
        know_sign(argument, _model(piece, barrier))
    return _closed(argument, comparisons, facts)


def _from_below(
    oracle: Oracle, plan: Plan[RisingBarrier | None], piece: Term, barrier: RisingBarrier, argument: Argument
) -> Proof:
    whole = plan.links[0].args[0] if plan.links else piece
    assert isinstance(whole, Term)
    facts = [granted(argument, sided(link, LOWER)) for link in plan.links]
    signs = {own: know_sign(argument, own) for own in (whole, *[other for other, _ in plan.pieces])}
    facts = _scaled(facts + [signs[other] for other, _ in plan.pieces if other is not piece])
    comparison = term_by_term(
        argument, _model(piece, barrier), "<~", piece, partial(by_sizes, Sizer(oracle, piece, True))
    )
    facts += _rise(argument, piece, barrier, LOWER)
    if barrier.least is not ZERO and argument.goal.claim.left is barrier.most:
        facts.append(granted(argument, Axiom("evident", ((_LARGE - ONE) * barrier.least, "<="))))
    return _closed(argument, [comparison], facts)


def _of_a_series(argument: Argument, oracle: Oracle, whole: Term, side: str) -> SizeEstimate:
    starts, integral = as_an_integral(oracle, whole)
    heads = add(*[tidy(body_at(whole, start)) for start in starts])
    argument.define(heads + integral)
    value, claims = estimated_by(argument, integral, side)
    prove = partial(_by_the_integral, whole, integral, len(starts) - (side == LOWER), side)
    if side == UPPER:
        claims.append((Claim(whole, "<~", heads + integral), prove))
    else:
        claims.append((Claim(integral, "<~", whole), prove))
        claims.append((Claim(heads, "<=", whole), partial(_by_the_heads, whole, len(starts))))
    return SizeEstimate(value and heads + value, claims)


def peeled(argument: Argument, whole: Term, count: int, side: str) -> tuple[list[Fact], Term, Term]:
    """Facts that bound the series by the sum of its first terms and the rest, and these two."""
    facts, heads = [], []
    for _ in range(count):
        facts.append(granted(argument, Axiom("series_first", (whole, side))))
        heads.append(body_at(whole, whole.args[1]))
        whole = over(whole, whole.args[1] + ONE, None)
    return facts, add(*heads), whole


def _by_the_heads(whole: Term, count: int, argument: Argument) -> Proof:
    facts, heads, rest = peeled(argument, whole, count, LOWER)
    facts += [know_sign(argument, rest), identity(argument, heads - argument.goal.claim.left)]
    return argument.then(adding(*facts, DENIAL))


def _by_the_integral(whole: Term, integral: Term, count: int, side: str, argument: Argument) -> Proof:
    facts, heads, rest = peeled(argument, whole, count, side)
    for own in (whole, rest, integral):
        know_sign(argument, own)
    if side == LOWER:
        facts = _scaled([*facts, _is_signed(argument, heads)])
        return _closed(argument, [term_by_term(argument, integral, "<~", rest, on_a_cell)], facts)
    comparison = term_by_term(argument, rest, "<~", integral, on_a_cell)
    written = add(*[part for part in _parts(argument.goal.claim.right) if part is not integral])
    argument.show(Claim(ZERO, "<=", written))
    facts += [identity(argument, written - heads), _is_signed(argument, (_LARGE - ONE) * written)]
    return _closed(argument, [comparison], facts)


def _parts(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "add" else (term,)
