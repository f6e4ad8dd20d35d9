"""Jensen's inequality, by the tangent at the mean."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.analysis.members import members
from bnd.kernel.binders import body_at
from bnd.kernel.calculus import derivative
from bnd.kernel.certificate import Proof
from bnd.kernel.field import UNIT
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, substitute, subterms, variable
from bnd.search.sequences.argument import gap, hypothesis, product
from bnd.search.sums.argument import Lemma, SumArgument
from bnd.search.sums.atoms import atoms
from bnd.search.sums.links import count
from bnd.search.sums.setting import SumMove, SumSetting, Target, arranged


def by_jensen(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """Of two sums, one has the terms w*x and the other w*f(x). Either may be the target."""
    summands = setting.summands
    others = [
        body_at(whole, setting.index) for whole in (*target.held, *setting.written) if whole.op == "sum"
    ]
    for other in dict.fromkeys(summands.term(summands.split(own)._replace(constant=ONE)) for own in others):
        for straight, curved, sign in ((other, target.body, -target.sign), (target.body, other, ONE)):
            powers = summands.factors(straight)
            for member in [own for own in members(curved) if powers.get(own) == UNIT]:
                weight = summands.tidy(straight / member)
                point = setting.argument.new_index(variable("x", "index"), curved)
                formula = substitute(summands.tidy(curved / weight), {member: point})
                if setting.index not in formula.free and _is_curved(formula, point):
                    yield from _by_the_tangent(setting, target, weight, member, point, formula, sign)


def _is_curved(formula: Term, point: Term) -> bool:
    """In a way that Hölder's inequality does not cover."""
    return any(
        part.op not in ("add", "mul", "index") and point in part.free and not _is_a_power(part, point)
        for part in subterms(formula)
    )


def _is_a_power(term: Term, point: Term) -> bool:
    return term.op == "pow" and term.args[0] is point and term.args[1].plain


def _value(argument: SumArgument, whole: Term) -> Term:
    """Its bound, if a fact has one without unknowns."""
    claims = map(argument.fact, argument.facts)
    return next((c.right for c in claims if c.left is whole and c.op == "<=" and not atoms(c.right)), whole)


def _by_the_tangent(
    setting: SumSetting, target: Target, weight: Term, member: Term, point: Term, formula: Term, sign: Term
) -> Iterator[SumMove]:
    """With the sign 1, the formula has to be convex."""
    summands, argument, low, high = setting.summands, setting.argument, target.low, target.high
    probe = setting.probe(low, high)
    if probe.sign_of(weight) != POSITIVE:
        return
    terms = weight * substitute(formula, {point: member}), weight * member, weight
    curved, straight, mass = (setting.summed_term(low, high, term)[1] for term in terms)
    size = count(low, high) if weight is ONE else _value(argument, mass)
    mean = _value(argument, straight) / size
    centre = argument.new_index(variable("m", "index"), point, formula)
    height, slope = (substitute(own, {point: centre}) for own in (formula, derivative(formula, point)))
    below = at_most(ZERO, sign * (formula - height - slope * (point - centre)))
    domain = next((op for op in ("<", "<=") if probe.seems(Claim(ZERO, op, member))), "")
    is_strict = domain == "<" or argument.seems(Claim(ZERO, "<", mean))
    within = (Claim(ZERO, domain, point), Claim(ZERO, "<" if is_strict else "<=", centre)) if domain else ()
    tangent = Goal(below, (), (point, centre), within)
    trial = argument.inside(tangent)
    if not trial.is_defined(gap(below)) or not trial.seems(below):
        return

    def pointwise(inner: SumArgument) -> Proof:
        line = inner.claim(tangent, lambda own: own.finished(own.conditions))
        room = inner.make_evident(hypothesis(inner.state(line, member, mean)))
        inner.show(at_most(ZERO, weight))
        return inner.closed_as(product(weight, room))

    rise, start = (
        substitute(sign * summands.normal(own), {centre: mean}) for own in (-slope, slope * centre - height)
    )
    sums = [(sign, curved), (rise, straight), *[(start, mass)] * (weight is not ONE)]
    lemma = setting.summed(low, high, sums, [start * setting.index] * (weight is ONE), pointwise)
    if straight not in atoms(mean) or (weight is not ONE and size is not mass):
        yield SumMove((lemma,), absorbs=True)
        return

    def simplified(inner: SumArgument) -> Proof:
        return inner.closed_as(inner.make_evident(hypothesis(inner.claim(Goal(lemma.claim), lemma.prove))))

    claim = arranged([sign * curved, -sign * size * substitute(formula, {point: mean})])
    yield SumMove((Lemma(claim, simplified),), absorbs=True)
