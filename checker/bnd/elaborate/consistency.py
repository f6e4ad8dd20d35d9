"""Refuses a block from whose hypotheses everything would follow."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.draft import Bound, Draft, has
from bnd.elaborate.entangled import entangled
from bnd.elaborate.families import index_assumptions
from bnd.elaborate.signs import Signs, at
from bnd.kernel.statement import Choice, Hypothesis, Statement
from bnd.search.outcome import Vacuity


def check_consistency(draft: Draft, hypotheses: Sequence[Bound], signs: Signs) -> None:
    """Judges the block before its own choices, so with every condition as a limit on the range."""
    stated = [
        bound
        for bound in hypotheses
        if not bound.derived and (bound.origin.role != "proved" or has(bound.free, "quantity"))
    ]
    suspects = entangled(stated, signs)
    if all(draft.is_goal(bound) for bound in suspects):
        return
    # Outside the steps' own assumptions their bounds claim nothing, and a side goal fails.
    extra = [bound.claim for bound in (*draft.sides, *index_assumptions(suspects)) if not bound.when]
    if draft.sides and signs.domain.find(*extra) is None:
        return
    while found := _vacuity(draft, suspects, signs.narrowed(extra)):
        blamed = [suspects[position] for position in found.hypotheses] or suspects
        goals = [bound for bound in blamed if draft.is_goal(bound)]
        if not goals or (found.kind == "givens" and any(b.origin.role != "condition" for b in blamed)):
            raise _explained(found, blamed)
        suspects = [bound for bound in suspects if bound not in goals]  # whether they are met is a goal


def _vacuity(draft: Draft, bounds: Sequence[Bound], signs: Signs) -> Vacuity | None:
    from bnd.search.vacuity import vacuity

    behind = draft.choices_behind(name for bound in bounds for name in bound.free)
    bindings = [scale for scale in behind if draft.choices[scale].origin.role == "binding"]
    hypotheses = tuple(Hypothesis(bound.claim, bound.provided, bound.when) for bound in bounds)
    choices = tuple(Choice(scale, draft.choices[scale].value) for scale in bindings)
    return vacuity(Statement(signs.assumptions, hypotheses, choices, ()))


def _explained(found: Vacuity, blamed: Sequence[Bound]) -> InputError:
    *others, last = blamed
    where = at(found.params, list(dict.fromkeys(name for bound in blamed for name in bound.named("param"))))
    spans = dict.fromkeys(bound.origin.written for bound in blamed)
    related = [(span, "stated here") for span in spans if span != last.origin.span]
    if found.kind == "range" and found.scale:
        subject = "these conditions hold" if others else "this condition holds"
        message = f"{subject} `{found.scale.name}` between two constants{where}"
        message += ", if it has a value at all, so everything would follow"
        return InputError(
            last.origin.span, message, "if it is meant to be fixed, make it a `param`", *related
        )
    if all(bound.origin.role == "condition" for bound in blamed):
        subject = "these conditions" if others else "this condition"
        return InputError(
            last.origin.span, f"no scales meet {subject}{where}, so everything would follow", "", *related
        )
    subject = "these givens cannot all" if others else "this given cannot"
    message = (
        f"{subject} hold over the whole range{where}: no quantity meets them, so everything would follow"
    )
    hint = "check the direction of each bound, or narrow the range with `assume`"
    return InputError(last.origin.span, message, hint, *related)
