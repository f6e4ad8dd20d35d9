"""A step never narrows its host: its own scales have to meet their conditions, whatever the host's are."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

from bnd.elaborate.steps import Steps
from bnd.kernel.composition import Composition
from bnd.kernel.proposition import Chosen, Line, Proposition
from bnd.kernel.statement import Choice, Statement, clamped
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, substitute, variable
from bnd.notation import text
from bnd.search.interface import decide


def travelling(composition: Composition) -> list[Line]:
    return [line for line in composition.hypotheses if line.role == "condition" and line.step is not None]


def notes(composition: Composition, steps: Steps) -> list[str]:
    def words(line: Line) -> str:
        when = f" when {', '.join(map(text, line.when))}" if line.when else ""
        return (
            f"it is claimed only where `{text(line.claim)}`{when}, a condition of {steps.origin(line).owner}"
        )

    return list(dict.fromkeys(map(words, travelling(composition))))


def with_room(
    proposition: Proposition, composition: Composition, declared: Container[str], steps: Steps
) -> Proposition:
    """With the goals that the travelling conditions can be met, at values that are found or left open."""
    conditions = travelling(composition)
    scales = list(dict.fromkeys(name for line in conditions for name in line.named(*SCALES)))
    own = {
        name: variable(f"{name.name}'", name.op, name.integer) for name in scales if name.name not in declared
    }
    hosts = [line for line in proposition.hypotheses if line.role == "condition"]
    joining = [line for line in hosts if not line.free.isdisjoint(own)]  # they tie the two kinds of scale
    if len(own) == len(scales) and not joining:
        return proposition
    goals = [
        # What holds with no slack holds with any.
        replace(
            line.substituted(own | dict.fromkeys(line.named("slack"), ZERO)),
            role="room",
            step=None,
            origin=steps.origin(line),
        )
        for line in (*conditions, *joining)
    ]
    goals = [
        goal.substituted({name: composition.new_degree() for name in goal.named("degree")}) for goal in goals
    ]
    if values := _values(proposition, goals, list(own.values())):
        return replace(proposition, goals=(*[goal.substituted(values) for goal in goals], *proposition.goals))
    origin = replace(goals[0].origin, role="binding")
    choices = (*proposition.choices, *[Chosen(scale, None, origin) for scale in own.values()])
    return replace(proposition, choices=choices, goals=(*goals, *proposition.goals))


def _values(proposition: Proposition, goals: list[Line], scales: list[Term]) -> dict[Term, Term]:
    """Empty unless one formula for each scale serves all parameters."""
    limits = [line for line in proposition.hypotheses if line.role == "condition" and not line.indices]
    asked = Statement(
        tuple(line.claim for line in proposition.assumptions),
        tuple(line.as_hypothesis() for line in limits),
        tuple(Choice(scale, None) for scale in scales),
        tuple(goal.substituted(dict.fromkeys(goal.named("degree"), ONE)).as_goal() for goal in goals),
    )
    pieces = decide(asked).pieces
    values: dict[Term, Term] = {}
    for choice in pieces[0].choices if len(pieces) == 1 else ():
        if not choice.value or choice.value.has_limit:
            return {}
        values[choice.scale] = clamped(choice.scale, substitute(choice.value, values))
    return values if all(value.free.isdisjoint(scales) for value in values.values()) else {}
