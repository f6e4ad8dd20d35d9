"""Tidies the formulas that the search has found, before they are read back and printed."""

from __future__ import annotations

from dataclasses import replace

from bnd.analysis.tidying import with_parts, without_neutrals
from bnd.kernel.context import Assumed
from bnd.kernel.statement import Choice, Claim, Goal, Statement
from bnd.kernel.terms import HALF, ONE, ZERO, Term, floored_log, rebuilt
from bnd.notation.logs import GROWS, growth
from bnd.search.interface import BestRate, Counterexample, Outcome, is_proved


def with_tidy_formulas(statement: Statement, outcome: Outcome) -> Outcome:
    goals = [replace(goal, counterexample=_witness(statement, goal.counterexample)) for goal in outcome.goals]
    pieces = [replace(piece, choices=_choices(piece.choices)) for piece in outcome.pieces]
    regimes = [_regime(statement, regime) for regime in outcome.regimes]
    return replace(outcome, goals=tuple(goals), pieces=tuple(pieces), regimes=tuple(regimes))


def _tidied(term: Term | None) -> Term | None:
    return term and without_neutrals(term)


def _choices(choices: tuple[Choice, ...]) -> tuple[Choice, ...]:
    return tuple(Choice(choice.scale, _tidied(choice.value)) for choice in choices)


def _witness(statement: Statement, example: Counterexample | None) -> Counterexample | None:
    """It is not read back, so a part changes only where the kernel proves that its value stays."""

    def tidied(term: Term, within: tuple[Claim, ...] = ()) -> Term:
        whole = with_parts(term, lambda part: tidied(part, within))
        if (short := without_neutrals(whole)) is whole:
            return whole
        goals = tuple(Goal(Claim(a, "<=", b), within=within) for a, b in ((short, whole), (whole, short)))
        return short if is_proved(Statement(statement.assumptions, (), (), goals)) else whole

    return example and replace(
        example,
        quantities={name: tidied(value) for name, value in example.quantities.items()},
        dominant_term=example.dominant_term and tidied(example.dominant_term),
        dominant_size=example.dominant_size and tidied(example.dominant_size),
        allowed_size=example.allowed_size and tidied(example.allowed_size),
        excess=example.excess and tidied(example.excess),
        sequences=tuple(run._replace(value=tidied(run.value, run.within)) for run in example.sequences),
    )


def _regime(statement: Statement, regime: BestRate) -> BestRate:
    assumed = Assumed((*statement.assumptions, *regime.when))
    bound = regime.bound and _with_floored_logs(without_neutrals(regime.bound), assumed)
    return replace(regime, bound=bound, exponent=_tidied(regime.exponent), choices=_choices(regime.choices))


def _with_floored_logs(bound: Term, assumed: Assumed) -> Term:
    """Where X stays away from 1, ln X is of the order of `log(X)`, which a `<~` line has a word for."""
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
