"""An exact goal that is one inequality between formulas, once its hypotheses are put in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bnd.kernel.statement import Choice, Claim, Hypothesis, Statement
from bnd.kernel.terms import variables
from bnd.render.explanation.means import exact_young
from bnd.render.explanation.prose import Chain, Paragraph, optional, say
from bnd.render.explanation.sizes import Exponents
from bnd.render.explanation.substitution import CitedFact, PuttingIn
from bnd.search.interface import is_proved


def exact_chain(exponents: Exponents, facts: Sequence[CitedFact], is_termwise: bool) -> tuple[Paragraph, ...]:
    """That one is Young's or, if the proof `is_termwise`, arithmetic that the checker confirms."""
    context = exponents.context
    assert context.goal
    left, op, right = context.goal.claim.left, context.goal.claim.op, context.goal.claim.right
    exact = [fact for fact in facts if fact.claim.op != "<~" and not fact.provided]
    above = PuttingIn(context, exact, right)
    upper = above.bound(left, True)
    conditions = [fact for fact in exact if not fact.claim.has_unknown and fact not in above.used]
    if any(fact not in (*above.used, *conditions) for fact in facts) or upper.has_limit or right.has_limit:
        return ()
    if young := exact_young(exponents, Claim(upper, op, right)):
        reasons = [young]
    elif is_termwise and is_proved(
        Statement(
            (*context.prefix.statement.assumptions, *[own for own in context.assumed.values() if own.plain]),
            tuple(Hypothesis(fact.claim) for fact in conditions),
            tuple(Choice(*choice) for choice in context.values.items()),
            (replace(context.goal, claim=Claim(upper, op, right)),),
        )
    ):
        reasons = [
            say("the choice of {}", name) for name in variables(upper, right) if name in context.values
        ]
        reasons += [part for fact in conditions for part in fact.cited]
    else:
        return ()
    chain = Chain(left, (*[("<=", upper)] * (upper not in (left, right)), (op, right)))
    opening = optional("By {},", [part for fact in above.used for part in fact.cited]) or "We have"
    return (Paragraph(say("{} {}{}.", opening, chain, optional(", by {}", reasons))),)
