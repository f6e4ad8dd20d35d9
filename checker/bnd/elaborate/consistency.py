"""Refuses a block from whose hypotheses everything would follow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bnd.diagnostics import InputError
from bnd.elaborate.known import Known, at
from bnd.elaborate.model import Block, Origin
from bnd.kernel.composition import Composition
from bnd.kernel.entanglement import entangled
from bnd.kernel.grounding import ground, index_assumptions
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Choice, Hypothesis, Statement
from bnd.search.interface import Vacuity


def check_consistency(
    composition: Composition, block: Block, origin: Callable[[Line], Origin], signs: Known
) -> None:
    """Judges the block before its own choices, so with every condition as a limit on the range."""
    general = [line for line in composition.hypotheses if line.indices]
    lines = (
        [*ground(composition, block.grounding).hypotheses, *general] if general else composition.hypotheses
    )
    suspects = entangled(
        [line for line in (*lines, *composition.conditions) if not line.derived], composition.assumed.sign
    )
    if all(line in composition.conditions for line in suspects):
        return
    # Outside the steps' own assumptions their bounds claim nothing, and a side goal fails.
    extra = [
        line.claim
        for line in (
            *composition.sides,
            *index_assumptions([*suspects, *composition.shows, *composition.premises]),
        )
        if not line.when
    ]
    if composition.sides and signs.domain.find(*extra) is None:
        return
    while found := _vacuity(composition, suspects, signs.narrowed(extra)):
        blamed = [suspects[position] for position in found.hypotheses] or suspects
        goals = [line for line in blamed if line in composition.conditions]
        if not goals or (found.kind == "givens" and any(line.role != "condition" for line in blamed)):
            raise _explained(found, [replace(line, origin=origin(line)) for line in blamed])
        suspects = [line for line in suspects if line not in goals]  # whether they are met is a goal


def _vacuity(composition: Composition, lines: Sequence[Line], signs: Known) -> Vacuity | None:
    from bnd.search.interface import vacuity

    behind = composition.behind(name for line in lines for name in line.free)
    bindings = [chosen for chosen in behind if chosen.step is not None or chosen.origin.role == "binding"]
    hypotheses = tuple(Hypothesis(line.claim, line.provided, line.when) for line in lines)
    choices = tuple(Choice(chosen.scale, chosen.value) for chosen in bindings)
    return vacuity(Statement(signs.assumptions, hypotheses, choices, ()))


def _explained(found: Vacuity, blamed: Sequence[Line]) -> InputError:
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
