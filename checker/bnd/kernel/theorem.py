"""Says that a proposition is proved, with all that it uses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from bnd.kernel.certificate import Certificate
from bnd.kernel.check import Theorem, check
from bnd.kernel.composition import compose
from bnd.kernel.grounding import Grounding, ground
from bnd.kernel.proposition import Proposition
from bnd.kernel.rules import require
from bnd.kernel.statement import Statement


@dataclass(frozen=True, eq=False)
class Established:
    """Made by `establish` alone. A proposition without goals has no `theorem`: it only trusts."""

    proposition: Proposition
    grounding: Grounding
    theorem: Theorem | None
    steps: tuple[Established, ...]  # one for each use
    solver_trusted: bool  # here, or in a step


def proved_in_full(statement: Statement, certificate: Certificate) -> Theorem:
    theorem = check(statement, certificate)
    for position, ledger in enumerate(theorem.ledgers, 1):
        require(ledger.complete, f"goal {position} is not proved as stated")
    return theorem


def establish(
    proposition: Proposition,
    grounding: Grounding,
    certificate: Certificate | None,
    steps: Sequence[Established],
) -> Established:
    """Raises `Rejected` unless every goal is proved, and `steps` are the very propositions that it uses."""
    used = [use.proposition for use in proposition.uses]
    require(used == [step.proposition for step in steps], "a proposition that it uses is not established")
    statement = ground(compose(proposition), grounding).statement
    require(certificate or not statement.goals, f"`{proposition.name}` has goals, and no proof")
    theorem = proved_in_full(statement, certificate) if certificate else None
    ledgers = theorem.ledgers if theorem else ()
    solver_trusted = any(own.solver_trusted for own in ledgers) or any(s.solver_trusted for s in steps)
    return Established(proposition, grounding, theorem, tuple(steps), solver_trusted)
