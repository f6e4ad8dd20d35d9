"""Bounds on series and integrals of formulas. The proofs of pointwise claims are left to the certificate."""

from __future__ import annotations

from collections.abc import Mapping

from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Combination, Fact, Have
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import Term, make
from bnd.kernel.theories.analysis import at
from bnd.render.explanation.citing import neat, neat_term
from bnd.render.explanation.prose import Part, endings, joined, say

_LONGEST_BODY = 24  # in nodes
_TACIT = ("denial", "evident", "rewritten")
_CITED = ("integral_reversed", "integral_empty", "series_first", "moved_range", "tabulated", "quadrature")
_RULES = (*_CITED, "integral_split", "termwise", "integrated", "series_summed", "constant_size")


def told_bound(visit: Visit) -> Part:
    """Nothing, unless this claim on the way is such a bound."""
    assert isinstance(visit.step, Have)
    *_, last = visit.branches[0] or [visit]
    if not isinstance(last.step, Combination) or visit.step.goal.indices:
        return ""
    facts = [fact for fact, _ in last.step.parts if fact.axiom.rule not in _TACIT]
    has_function = any(name.op == "function" for name in visit.step.goal.claim.free)
    if has_function or not facts or any(fact.axiom.rule not in _RULES for fact in facts):
        return ""
    context = last.context
    primitives = dict(_antiderivative(fact) for fact in facts if fact.axiom.rule == "integrated")
    sentences = [_told(context, fact, primitives) for fact in sorted(facts, key=_line)]
    return joined([*sentences, say("So {}.", neat(context, visit.step.goal.claim))])


def _antiderivative(fact: Fact) -> tuple[Term, Term]:
    """The integral or the series that a formula is put for, and that formula."""
    first, weight, whole = [own for own in fact.axiom.args if isinstance(own, Term)][:3]
    return whole, -weight * at(first, whole.args[0])


def _is_long(whole: Term) -> bool:
    """Whether the search has made up its body as the derivative of a shorter formula."""
    return whole.args[-1].size > _LONGEST_BODY


def _line(fact: Fact) -> int:
    """The position of the one that it rests on. The ranges are taken apart before any."""
    has_line = fact.axiom.rule in ("termwise", "integrated", "series_summed")
    return next(arg for arg in fact.axiom.args if isinstance(arg, int)) if has_line else -1


def _told(context: Context, fact: Fact, primitives: Mapping[Term, Term]) -> Part:
    rule, (first, *others) = fact.axiom
    if rule == "termwise":
        assert isinstance(first, int)
        line = context.statement.general[first]
        claim, index = line.claim, line.indices[-1]
        slopes = {
            body_at(whole, index): make("derivative", (whole.args[0], index, neat_term(context, formula)))
            for whole, formula in primitives.items()
            if _is_long(whole)
        }
        claim = Claim(slopes.get(claim.left, claim.left), claim.op, slopes.get(claim.right, claim.right))
        return "" if claim.left is claim.right else say("We have {}.", joined([claim, *endings(line)]))
    if rule in _CITED:
        return say("We have {} ({}).", context.claim(fact), RULES[rule].words)
    assert isinstance(first, Term)
    if rule == "constant_size":
        return say("{} converges, and holds no scale.", first)
    if rule == "integral_split":
        return say("Split {} at {}.", first, *[own for own in others if isinstance(own, Term)])
    whole, formula = _antiderivative(fact)
    if rule == "series_summed":
        return say("The terms of {} are the steps of {}.", whole, formula)
    is_said = _is_long(whole) and any(
        body_at(whole, line.indices[-1]) in sides(line.claim)
        for line in context.statement.general
        if line.claim.op == "<~"
    )
    return (
        "" if is_said else say("An antiderivative of {} is {}.", whole.args[-1], neat_term(context, formula))
    )
