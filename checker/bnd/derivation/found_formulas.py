"""Tidies the formulas that the search has found, before they are read back and printed."""

from __future__ import annotations

from dataclasses import replace

from bnd.analysis.tidying import without_neutrals
from bnd.kernel.context import Assumed
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.terms import HALF, ONE, ZERO, Term, floored_log, rebuilt
from bnd.notation.logs import GROWS, growth
from bnd.search.interface import BestRate, Counterexample, Outcome


def with_tidy_formulas(statement: Statement, outcome: Outcome) -> Outcome:
    goals = [replace(goal, counterexample=_witness(goal.counterexample)) for goal in outcome.goals]
    pieces = [replace(piece, choices=_choices(piece.choices)) for piece in outcome.pieces]
    regimes = [_regime(statement, regime) for regime in outcome.regimes]
    return replace(outcome, goals=tuple(goals), pieces=tuple(pieces), regimes=tuple(regimes))


def _tidied(term: Term | None) -> Term | None:
    return term and without_neutrals(term)


def _choices(choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
    return tuple(Choice(choice.scale, _tidied(choice.value)) for choice in choices)


def _witness(example: Counterexample | None) -> Counterexample | None:
    return example and replace(
        example,
        quantities={name: without_neutrals(value) for name, value in example.quantities.items()},
        dominant_term=_tidied(example.dominant_term),
        dominant_size=_tidied(example.dominant_size),
        allowed_size=_tidied(example.allowed_size),
        excess=_tidied(example.excess),
        sequences=tuple(run._replace(value=without_neutrals(run.value)) for run in example.sequences),
    )


def _regime(statement: Statement, regime: BestRate) -> BestRate:
    assumed = Assumed((*statement.assumptions, *regime.when))
    bound = regime.bound and _with_floored_logs(without_neutrals(regime.bound), assumed)
    return replace(regime, bound=bound, exponent=_tidied(regime.exponent), choices=_choices(regime.choices))


def _with_floored_logs(bound: Term, assumed: Assumed) -> Term:
    """A `<~` line spells ln X as `ln(X) - 0`. Where X stays away from 1, `log(X)` is of the same order."""
    if bound.op == "ln":
        [argument] = bound.args
        grows = growth(argument, lambda constant: assumed.holds(Claim(ZERO, "<", constant))) == GROWS
        return floored_log(argument) if grows and assumed.holds(Claim(ONE + HALF, "<=", argument)) else bound
    if bound.op == "pow" and not bound.args[1].varies:
        return _with_floored_logs(bound.args[0], assumed) ** bound.args[1]
    is_rising = bound.op in ("mul", "add", "min", "max")
    if is_rising and all(assumed.holds(Claim(ZERO, "<=", arg)) for arg in bound.args):
        return rebuilt(bound.op, tuple(_with_floored_logs(arg, assumed) for arg in bound.args))
    return bound
