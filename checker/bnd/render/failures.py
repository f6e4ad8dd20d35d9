"""Why a block did not come out as stated, as diagnostics that point into its source."""

from __future__ import annotations

from typing import NamedTuple

from bnd.derivation.results import Checked
from bnd.diagnostics import Diagnostic, Span
from bnd.elaborate.model import Block
from bnd.kernel.statement import range_claim
from bnd.kernel.terms import Term
from bnd.notation import text
from bnd.render import advice, messages
from bnd.search.interface import PROVED, REFUTED, RULES, UNKNOWN, Counterexample, GoalOutcome

_HINTS = {
    "show": "weaken the goal, or change the choices or the assumptions",
    "range": "a small scale must be chosen <~ 1, and a large one >~ 1",
    "condition": "a condition on a chosen scale is a goal: the choice has to meet it",
    "side": "add an `assume` that implies it, or give the step other values",
    "premise": "a theorem can be used only where its givens follow",
}


class Failure(NamedTuple):
    level: str  # "refuted", "unknown" or "error"
    diagnostic: Diagnostic
    notes: tuple[str, ...] = ()


def heading(block: Block) -> Span:
    """The keyword that opens a block."""
    span = block.span
    return span._replace(end_line=span.line, end_column=span.column + len(block.keyword))


def counterexamples(checked: Checked) -> list[tuple[int, Counterexample]]:
    """By goal. Goals that no one choice meets together share a counterexample, which is listed once."""
    found: list[tuple[int, Counterexample]] = []
    for index, result in enumerate(checked.outcome.goals if checked.outcome else ()):
        example = result.counterexample
        if example and not (example.conflict and any(example.conflict == e.conflict for _, e in found)):
            found.append((index, example))
    return found


def scale_kept_in_range(block: Block, index: int) -> Term | None:
    """The chosen scale whose declaration asks for this goal."""
    claim = block.statement.goals[index].claim
    scales = (c.scale for c in block.statement.choices if c.value and range_claim(c.scale, c.value) == claim)
    return next(scales, None) if block.goals[index].role == "range" else None


def causes(block: Block, index: int, example: Counterexample) -> list[str]:
    """The declarations that a counterexample may owe itself to, each with its way out."""
    found = []
    if scale := scale_kept_in_range(block, index):
        name, bound = text(scale), "at most" if scale.op == "small" else "at least"
        way_out = f"; if it may have any size, declare `positive {name}`" * (not scale.integer)
        found.append(f"`{scale.op} {name}` says that `{name}` is {bound} 1{way_out}")
    givens = (*block.statement.hypotheses, *block.statement.general)
    loose = [given.claim for given in givens if given.claim.op == "<~"]
    moving = [
        text(name)
        for name, value in example.params.items()
        if value.varies and any(claim.depends is None or name in claim.depends for claim in loose)
    ]
    if moving:
        names = ", ".join(moving)
        found.append(
            f"this counterexample varies `{names}`, and the constant of a given may grow with a parameter; "
            f"if it does not, declare `positive {names}`, or write `<~[]` in the givens too"
        )
    return found


def _about_goal(
    block: Block, index: int, predicate: str, hint: str, *related: tuple[Span, str]
) -> Diagnostic:
    origin = block.goals[index]
    if origin.owner != block.name:
        related = ((origin.written, "stated here"), *related)
    return Diagnostic(
        origin.span, f"in {block.name}, {messages.goal(block, index)} {predicate}", hint, related
    )


def _refuted(checked: Checked, index: int, example: Counterexample) -> Failure:
    block = checked.block
    rivals = [(block.goals[other].span, "together with this") for other in example.conflict if other != index]
    hint = _HINTS[block.goals[index].role]
    if example.kind == "dual":
        hint = "weaken a goal; `minimize` finds the best rate that the givens allow"
    notes = messages.counterexample(block, index, example)
    if messages.shows_quantities(example) and not example.sequences:
        notes += messages.quantities(block, index, example)
    notes += causes(block, index, example)
    if scale_kept_in_range(block, index):
        hint = ""
    if repairs := advice.repairs(checked, index):
        notes, hint = notes + repairs, ""
    return Failure(REFUTED, _about_goal(block, index, "does not follow", hint, *rivals), tuple(notes))


def _unknown(checked: Checked, index: int, result: GoalOutcome) -> Failure:
    diagnostic = _about_goal(checked.block, index, "was neither proved nor refuted", "")
    hints = advice.what_to_try(checked, index)
    reasons = [result.reason] if result.reason and not (hints and result.stopped_by == RULES) else []
    return Failure(UNKNOWN, diagnostic, (*reasons, *hints))


def failures(checked: Checked) -> list[Failure]:
    block, outcome = checked.block, checked.outcome
    if outcome is None or checked.ok:
        return []
    if outcome.verdict == PROVED:
        message = f"{block.name} is expected to be refuted, but it is proved"
        return [
            Failure("error", Diagnostic(heading(block), message, "if that is right, make it a `theorem`"))
        ]
    if outcome.verdict == REFUTED:
        return [_refuted(checked, index, example) for index, example in counterexamples(checked)]
    if outcome.reason:
        message = f"{block.name} was neither proved nor refuted"
        return [Failure(UNKNOWN, Diagnostic(heading(block), message), (outcome.reason,))]
    return [
        _unknown(checked, index, result)
        for index, result in enumerate(outcome.goals)
        if result.verdict == UNKNOWN
    ]
