"""Checks that an exponent, as it was read back, is that of a bound."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, product
from math import prod

from bnd.analysis.order import growth, is_log, rate, scales_behind, varying
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT, Rejected, Scalar, total
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, ln, substitute, variable
from bnd.search.interface import PROVED, Domain, decide

_ROOM = variable("room in the exponent", "param")


def is_exponent(
    exponent: Term, bound: Term, scale: Term, assumptions: Sequence[Claim], seconds: float
) -> bool:
    """Of the bound in this scale: up to logs, and with the other scales held fixed."""
    bound = substitute(bound, {name: ONE for name in bound.free if name.varies and name is not scale})
    with suppress(Rejected):
        context = Domain(assumptions).context()
        context.signs.check(exponent)
        if _have_one_maximum(context, _maximands(context, exponent), _growths(context, bound, scale)):
            return True
    claims = [
        Claim(rate(scale, exponent - _ROOM), "<~", bound),
        Claim(bound, "<~", rate(scale, exponent + _ROOM)),
    ]
    return all_follow((*assumptions, Claim(ZERO, "<", _ROOM)), claims, seconds)


def _growths(context: Context, bound: Term, scale: Term) -> list[Scalar]:
    """Its power of the scale is the largest of these. `Rejected` unless it is powers and logs."""
    if bound.op in ("add", "max") and bound.varies:
        for part in bound.args:
            context.signs.need(part, POSITIVE)
        return [power for part in bound.args for power in _growths(context, part, scale)]
    if bound.op == "mul":
        return list(map(total, product(*[_growths(context, part, scale) for part in bound.args])))
    form = varying(context.forms.log(bound))
    if not all(
        atom is ln(scale) or (is_log(atom) and scales_behind(atom.args[0]) == [scale]) for atom in form
    ):
        raise Rejected("not a power")
    return _maximands(context, context.forms.field.term(growth(form, scale)))


def _maximands(context: Context, term: Term) -> list[Scalar]:
    """The term is the largest of these. With them, a comparison needs no cases on the parameters."""
    parts = [_maximands(context, arg) for arg in term.args] if term.op in ("max", "add", "mul") else []
    if term.op == "max":
        return list(chain(*parts))
    if term.op == "add":
        return list(map(total, product(*parts)))
    if len(several := [part for part in parts if part[1:]]) == 1:
        factor = prod((part[0] for part in parts if not part[1:]), start=UNIT)
        if context.region.sign(factor) == POSITIVE:
            return [factor * scalar for scalar in several[0]]
    return [context.forms.scalar(term)]


def _have_one_maximum(context: Context, some: list[Scalar], others: list[Scalar]) -> bool:
    pairs = (some, others), (others, some)
    return all(
        any(not context.region.sign(b - a) & NEGATIVE for b in high) for low, high in pairs for a in low
    )


def all_follow(assumptions: Sequence[Claim], claims: Sequence[Claim], seconds: float) -> bool:
    return (
        decide(Statement(tuple(assumptions), (), (), tuple(map(Goal, claims))), seconds=seconds).verdict
        == PROVED
    )
