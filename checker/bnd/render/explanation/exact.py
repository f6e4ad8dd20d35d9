"""An exact goal as one chain: the hypotheses and the choices are put in, and arithmetic is left.

The checker confirms each link.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from bnd.kernel.check import check
from bnd.kernel.context import Context
from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Choice, Claim, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, add, quantity, replaced, variables
from bnd.render.explanation import shapes, steps
from bnd.render.explanation.citing import Reasons
from bnd.render.explanation.exact_bounds import ExactBounds, Row, atoms
from bnd.render.explanation.means import exact_young
from bnd.render.explanation.prose import Chain, Paragraph, Part, joined, optional, say
from bnd.render.explanation.sizes import Exponents, is_nonnegative
from bnd.render.explanation.substitution import CitedFact
from bnd.search.interface import PROVED, Budget, decide, is_soon_proved

_MOST_CHAINS = 6  # that are put to the checker
_MOST_ROWS = 4  # of a longer chain, the first only repeat the hypotheses


def exact_chain(exponents: Exponents, facts: Sequence[CitedFact], is_one_sum: bool) -> tuple[Paragraph, ...]:
    """Nothing, if the last link would hide more than arithmetic or Young's inequality.

    A certificate that `is_one_sum` is a chain as it stands, and only the latter improves on it.
    """
    context = exponents.context
    assert context.goal
    claim = context.goal.claim
    if any(term.has_limit for term in (claim.left, claim.right, *context.values.values())):
        return ()
    exact = [
        fact
        for fact in facts
        if fact.claim.op != "<~" and not fact.provided and not any(s.has_limit for s in sides(fact.claim))
    ]
    is_chosen = not claim.left.free.isdisjoint(context.values)
    for rows in islice(ExactBounds(context, exact, claim).chains(), _MOST_CHAINS):
        last = Claim(rows[-1].term if rows else claim.left, claim.op, claim.right)
        if is_one_sum and not exact_young(exponents, last):
            continue
        if (rows or is_chosen) and (told := _told(exponents, exact, claim, rows)):
            return (Paragraph(joined([told])),)
    return ()


def _told(exponents: Exponents, facts: list[CitedFact], claim: Claim, rows: list[Row]) -> Part:
    context, last = exponents.context, rows[-1].term if rows else claim.left
    kept = set(atoms(claim.right))
    left_over = [fact for fact in facts if {*atoms(fact.claim.left), *atoms(fact.claim.right)} <= kept]
    circular = [atom for atom in atoms(last) if atom not in kept]
    ending: list[Part] | None
    if circular:
        ending = _confirmed(context, [CitedFact(Claim(claim.left, "<=", last), ()), *left_over], claim, True)
    elif last is claim.right and claim.op == "<=":
        ending = []
    elif young := exact_young(exponents, Claim(last, claim.op, claim.right)):
        ending = [young]
    else:
        ending = _confirmed(context, left_over, Claim(last, claim.op, claim.right), True)
    if ending is None:
        return ""
    sources, aids = [part for row in rows for fact in row.facts for part in fact.cited], list[Part]()
    terms = [claim.left, *[row.term for row in rows]]
    for before, row in zip(terms, rows, strict=False):
        if (needed := _confirmed(context, [*row.facts, *left_over], Claim(before, "<=", row.term))) is None:
            return ""
        aids += [*row.aids, *needed]
    terms = [claim.left, *terms[-2:]] if len(rows) > _MOST_ROWS else terms
    if circular:
        if (root := _shared_root(terms[1:])) and is_nonnegative(context, claim.left):
            terms = [claim.left ** (ONE / root), *[term.args[0] for term in terms[1:]]]
        chain = Chain(terms[0], tuple(("<=", term) for term in terms[1:]))
        end = say(" Solving this for {} gives the claim{}.", circular[0], optional(", by {}", ending))
        aids = [own for own in aids if own not in sources]
    else:
        is_met = bool(rows) and not ending and _are_equal(context, last, claim.right)
        steps = [("<=", term) for term in terms[1 : len(terms) - is_met]]
        chain, end = Chain(claim.left, (*steps, (claim.op, claim.right))), say("")
        aids = [own for own in (*aids, *ending) if own not in sources]
    return say(
        "{} {}{}.{}", optional("By {},", sources) or "We have", chain, optional(", using {}", aids), end
    )


def _shared_root(terms: Sequence[Term]) -> Term | None:
    """The exponent that all of them have, if it is a root: then their bases are not negative."""
    exponent, *others = {term.args[1] if term.op == "pow" else ZERO for term in terms}
    return exponent if not others and exponent.op == "number" and 0 < exponent.value < 1 else None


def _are_equal(context: Context, one: Term, other: Term) -> bool:
    return not context.forms.difference(one, other, False)


def _confirmed(
    context: Context, facts: Sequence[CitedFact], link: Claim, is_last: bool = False
) -> list[Part] | None:
    """What the checker's proof of the link cites. None without one. Each sum is a mere quantity to it."""
    assert context.goal
    if link.op == "<=" and _shared_root(sides(link)):
        link = Claim(link.left.args[0], "<=", link.right.args[0])
    opaque = {
        atom: quantity(f"atom {place}", _sign(context, atom))
        for place, atom in enumerate(atoms(add(*sides(link, *[fact.claim for fact in facts]))))
    }

    def plain(claim: Claim) -> Claim:
        return Claim(replaced(claim.left, opaque), claim.op, replaced(claim.right, opaque))

    statement = Statement(
        (*context.prefix.statement.assumptions, *[own for own in context.assumed.values() if own.plain]),
        tuple(Hypothesis(plain(fact.claim)) for fact in facts),
        tuple(Choice(*choice) for choice in context.values.items()),
        (replace(context.goal, claim=plain(link), written=None),),
    )
    if (proof := _proof(statement, is_last)) is None:
        return None
    used, tools = proof
    chosen = [name for name in variables(link.left) if name in context.values and name not in link.right.free]
    chosen += [
        name for name in variables(link.right) if name in context.values and name not in link.left.free
    ]
    choices = [say("the choice of {}", name) for name in chosen]
    return [
        *choices * (link is not context.goal.claim),
        *[part for position in used for part in facts[position].cited],
        *tools,
    ]


def _sign(context: Context, atom: Term) -> int:
    is_positive, is_a_size = (is_nonnegative(context, atom, strictly) for strictly in (True, False))
    return POSITIVE if is_positive else NONNEGATIVE if is_a_size else ANY


@lru_cache(256)
def _proof(statement: Statement, is_last: bool) -> tuple[list[int], Reasons] | None:
    """The hypotheses that it uses. The last link has to be arithmetic, and names its tools."""
    if not is_soon_proved(statement, Budget(), []):
        return None
    outcome = decide(statement, refuting=False)
    if outcome.verdict != PROVED or not outcome.certificate:
        return None
    visits = check(statement, outcome.certificate).trace if is_last else []
    return (sorted(outcome.goals[0].used), steps.tools(visits)) if shapes.is_arithmetic(visits) else None
