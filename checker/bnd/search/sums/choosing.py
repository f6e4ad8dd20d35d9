"""A statement without sums, whose givens are the lemmas on them, so that open choices can be sought in it."""

from __future__ import annotations

from dataclasses import replace

from bnd.analysis.exchanging import exchanged
from bnd.kernel.forms import Forms
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, quantity, variables
from bnd.search.budget import Budget, giving_way
from bnd.search.proofs.proving import start
from bnd.search.sums.atoms import atoms_of, is_picked
from bnd.search.sums.strategy import first_lemmas


def without_sums(statement: Statement, budget: Budget) -> Statement | None:
    """It only proposes: the hidden constants are taken to be 1, and the sums not to be negative."""
    claims: dict[Claim, None] = {}
    with giving_way():
        context = start(replace(statement, choices=()), Forms(), budget).context.choosing(())
        for position, goal in enumerate(statement.goals):
            if goal.claim.has_unknown:
                claims |= dict.fromkeys(first_lemmas(context.proving(position, frozenset()), budget))
        found = atoms_of([*claims, *[goal.claim for goal in statement.goals]])
        if any(map(is_picked, found)) or any(goal.indices for goal in statement.goals):
            return None
        names = {atom: quantity(f"#atom {place}", NONNEGATIVE) for place, atom in enumerate(found)}
        stated = set(variables(*statement.terms()))
        names |= {own: ONE for own in variables(*sides(*claims)) if own.op == "param" and own not in stated}

        def plain(claim: Claim) -> Claim:
            return replace(claim, left=exchanged(claim.left, names), right=exchanged(claim.right, names))

        givens = tuple(Hypothesis(plain(claim)) for claim in claims)
        goals = tuple(Goal(plain(goal.claim), goal.when) for goal in statement.goals)
        return replace(statement, hypotheses=givens, goals=goals, general=())
    return None
