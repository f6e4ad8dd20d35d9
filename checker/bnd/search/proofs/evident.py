"""Goals that need only signs: a side condition on parameters, and a "<~" between products of powers of
scales, as the range of a choice is.
"""

from __future__ import annotations

from bnd.kernel.certificate import Axiom, Cases, Combination, Fact, Proof
from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term
from bnd.search.proofs.definitions import range_goal

_DENIAL = Fact(Axiom("denial", ()), logs=True)
_CONSTANTS = ("param", "degree")


def by_signs(context: Context, goals: dict[Claim, int]) -> Proof | None:
    assert context.goal
    claim = context.goal.claim
    if claim.depends is not None or context.goal.within:
        return None
    try:
        return _by_ranges(context, claim, goals) if claim.op == "<~" else _by_assumptions(context, claim)
    except Rejected:
        return None


def _by_assumptions(context: Context, claim: Claim) -> Proof | None:
    if not claim.plain:
        return None
    denial = context.claim(_DENIAL)
    if not context.region.sign(context.gap(denial)) & SIGN_OF_GAP[denial.op]:
        return (Cases(_DENIAL.axiom, (None,)),)
    return (Cases(_DENIAL.axiom, ((),)),) if context.rules_out(denial) else None


def _is_in_its_range(context: Context, scale: Term, goals: dict[Claim, int]) -> bool:
    """As it was written, if it is chosen: no proof should rest on clamping."""
    if scale.op not in ("small", "large") or scale not in context.values:
        return scale.op in ("small", "large")
    return range_goal(context, scale, goals) is not None


def _by_ranges(context: Context, claim: Claim, goals: dict[Claim, int]) -> Proof | None:
    """The range of each scale cancels its log in the denial, if the exponent plainly has the right sign."""
    if not all(name.op in _CONSTANTS or _is_in_its_range(context, name, goals) for name in claim.free):
        return None
    parts = [(_DENIAL, ONE)]
    [form] = context.forms_of([_DENIAL])
    if not context.signs.has(claim.left, POSITIVE):
        return None
    for atom, amount in form.items():
        if atom.varies:
            scale = atom.args[0] if atom.op == "ln" else atom
            weight = amount if scale.op == "large" else -amount
            if scale.args or scale is atom or context.region.sign(weight) & NEGATIVE:
                return None
            parts.append((Fact(Axiom("in_range", (scale,)), logs=True), context.forms.field.term(weight)))
    return (Combination(tuple(parts)),)
