"""A certificate that the kernel accepts, with what is known at each of its steps."""

from __future__ import annotations

from typing import NamedTuple

from bnd.kernel.certificate import Cases, Certificate, Goals, Proof, Step
from bnd.kernel.check import with_degrees
from bnd.kernel.context import Context
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Statement


class Visit(NamedTuple):
    """Without a step, the case ends because a claim that it supposes is evidently false."""

    context: Context
    step: Step | None
    claims: tuple[Claim, ...] = ()  # of `Cases`
    branches: tuple[list[Visit] | None, ...] = ()  # one for each proof of `Cases` or `Goals`


def on_parameters(claim: Claim) -> bool:
    return claim.left.plain and claim.right.plain


def replay(statement: Statement, certificate: Certificate) -> list[Visit]:
    context = Context(with_degrees(statement, certificate.fixed), Forms(), certificate.degrees)
    return _visits(context, certificate.proof)


def _visits(context: Context, proof: Proof) -> list[Visit]:
    visits: list[Visit] = []
    for step in proof:
        if isinstance(step, Goals):
            return [*visits, _goals(context.choosing(step.values), step)]
        if not isinstance(step, Cases):
            return [*visits, Visit(context, step)]
        claims = context.clause(step.axiom)
        inner = [context.in_case(step.axiom, case, claim) for case, claim in enumerate(claims)]
        branches = [None if p is None else _visits(c, p) for c, p in zip(inner, step.proofs, strict=True)]
        visits.append(Visit(context, step, claims, tuple(branches)))
        if None not in step.proofs:
            return visits
        context = inner[step.proofs.index(None)]
    return [*visits, Visit(context, None)]


def _goals(context: Context, step: Goals) -> Visit:
    branches, proved = [], frozenset[int]()
    for position, proof in enumerate(step.proofs):
        branches.append(None if proof is None else _visits(context.proving(position, proved), proof))
        if proof is not None:
            proved |= {position}
    return Visit(context, step, (), tuple(branches))
