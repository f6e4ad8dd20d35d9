"""Choices under which all goals hold as they stand: one changed if that is enough, and otherwise all."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bnd.derivation.repairs.rates import joined
from bnd.derivation.repairs.trials import Trials, without_goals
from bnd.derivation.results import Advice
from bnd.kernel.statement import Choice, Claim
from bnd.kernel.terms import ONE, Term, maximum, minimum
from bnd.notation import text
from bnd.search.interface import PROVED, Piece, WorstCase, follows, tidy

_MAX_SINGLES = 4  # each costs a search


def choices(trials: Trials, goal: int) -> Iterator[Advice]:
    block, statement = trials.block, trials.block.statement
    own = [
        i
        for i, origin in enumerate(block.choices)
        if origin.owner == block.name and statement.choices[i].value
    ]
    worst = WorstCase(statement, goal, trials.budget)
    involved = worst.involved(statement.goals[goal].claim)
    singles = [[i] for i in reversed(own) if statement.choices[i].scale in involved][:_MAX_SINGLES]
    # If no choice of them all works, none of one does.
    together = _found(trials, own) if own else ()
    for opened in [*singles, own] if together and len(own) > 1 else [own]:
        if pieces := together if opened is own else _found(trials, opened):
            yield from _written(trials, worst, goal, opened, pieces)


def _found(trials: Trials, opened: list[int]) -> tuple[Piece, ...]:
    block = trials.block
    spans = {block.choices[i].span for i in opened}
    ranges = [i for i, origin in enumerate(block.goals) if origin.role == "range" and origin.span in spans]
    reopened = [Choice(c.scale, None) if i in opened else c for i, c in enumerate(block.statement.choices)]
    outcome = trials.decide(replace(without_goals(block, ranges), choices=tuple(reopened)))
    return outcome.pieces if outcome.verdict == PROVED else ()


def _written(
    trials: Trials, worst: WorstCase, goal: int, opened: list[int], pieces: tuple[Piece, ...]
) -> Iterator[Advice]:
    """As one formula for each scale if one is found, and otherwise left to the search."""
    block = trials.block
    origins = {block.statement.choices[i].scale: block.choices[i] for i in opened}
    span, values = block.goals[goal].span, {}
    for scale in origins:
        options = [c.value for piece in pieces for c in piece.choices if c.scale is scale and c.value]
        value = (maximum if scale.op == "large" else minimum)(*dict.fromkeys(options))
        if value.varies:  # a constant meets the goals only by not approximating at all
            values[scale] = _in_range(trials, scale, value)
    if not values:
        return
    written = {scale: _plain(worst, scale, value) for scale, value in values.items()}
    bindings = {scale: f"{text(scale)} = {text(value)}" for scale, value in written.items()}
    edits = tuple(
        trials.rewritten(
            origins[scale].span, bindings[scale] if origins[scale].role == "choose" else text(value)
        )
        for scale, value in written.items()
    )
    piece = Piece((), tuple(Choice(*item) for item in written.items()))
    yield Advice("choice", span, ", ".join(bindings.values()), edits, goal, pieces=(piece,))
    if all(origin.role == "choose" for origin in origins.values()):
        edits = tuple(trials.rewritten(origin.span, text(scale)) for scale, origin in origins.items())
        yield Advice("choice", span, ", ".join(map(text, origins)), edits, goal, pieces=pieces)


def _plain(worst: WorstCase, scale: Term, value: Term) -> Term:
    """As one product, where constant factors do not count."""
    if worst.counts_constants() or value.op not in ("mul", "pow"):
        return tidy(value, worst.assumptions)
    return joined(worst, [value if scale.op == "large" else ONE / value], scale.op == "large")


def _in_range(trials: Trials, scale: Term, value: Term) -> Term:
    """The search counts on clamping, but a written choice has to be in its range."""
    statement = trials.block.statement
    claim = Claim(value, "<~", ONE) if scale.op == "small" else Claim(ONE, "<~", value)
    if scale.op == "positive" or follows(claim, statement.assumptions):
        return value
    return (minimum if scale.op == "small" else maximum)(ONE, value)
