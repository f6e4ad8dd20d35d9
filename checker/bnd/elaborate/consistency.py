"""Refuses a block from whose hypotheses everything would follow."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bnd.diagnostics import InputError
from bnd.elaborate.known import at
from bnd.elaborate.model import Origin
from bnd.kernel.composition import Composition
from bnd.kernel.entanglement import entangled
from bnd.kernel.grounding import index_assumptions
from bnd.kernel.proposition import Line
from bnd.kernel.regularity import regular_functions
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.terms import variables
from bnd.notation import text
from bnd.search.interface import Domain, Vacuity


def check_consistency(composition: Composition, origin: Callable[[Line], Origin]) -> None:
    """Judges the block before its own choices, so with every condition as a limit on the range."""
    lines = [line for line in (*composition.hypotheses, *composition.conditions) if not line.derived]
    lines = [line for line in lines if line.free.isdisjoint(composition.constants)]
    left = entangled(lines, composition.assumed.sign, goals=composition.shows)
    suspects = sorted(left, key=lambda line: bool(line.indices))
    if all(line in composition.conditions for line in suspects):
        return
    # Outside the steps' own assumptions their bounds claim nothing, and a side goal fails.
    assumptions = [line.claim for line in composition.assumptions]
    sides = [
        line.claim
        for line in (*composition.sides, *index_assumptions(composition.conditions))
        if not line.when
    ]
    if composition.sides and Domain(assumptions).find(*sides) is None:
        return
    while found := _vacuity(composition, suspects, (*assumptions, *sides)):
        blamed = [suspects[position] for position in found.hypotheses] or suspects
        goals = [line for line in blamed if line in composition.conditions]
        if not goals or (found.kind == "givens" and any(line.role != "condition" for line in blamed)):
            raise _explained(found, [replace(line, origin=origin(line)) for line in blamed])
        suspects = [line for line in suspects if line not in goals]  # whether they are met is a goal


def _vacuity(composition: Composition, lines: Sequence[Line], assumptions: Sequence[Claim]) -> Vacuity | None:
    from bnd.search.interface import vacuity

    behind = composition.behind(name for line in lines for name in line.free)
    bindings = [chosen for chosen in behind if chosen.step is not None or chosen.origin.role == "binding"]
    choices = tuple(Choice(chosen.scale, chosen.value) for chosen in bindings)
    ground, general = (
        tuple(replace(line.as_hypothesis(), after=0) for line in lines if bool(line.indices) == has_indices)
        for has_indices in (False, True)
    )
    mentioned = {name for line in lines for name in line.free}
    # A goal too says that what it differentiates or integrates is regular.
    goals = tuple(g.as_goal() for g in composition.shows if not mentioned.isdisjoint(regular_functions([g])))
    return vacuity(Statement(tuple(assumptions), ground, choices, goals, general, composition.parameters))


def _site(found: Vacuity, blamed: Sequence[Line], parameters: str) -> str:
    """` at a = 2, N = 1 as h -> 0`."""
    own = {name: value for name, value in found.scales if any(name in line.free for line in blamed)}
    moving = {name: value for name, value in own.items() if value.varies}
    fixed = at(own, [name for name in own if name not in moving])
    point = parameters + (fixed.replace(" at", ",", 1) if parameters else fixed)
    if not moving:
        return point
    (name, value), *others = moving.items()
    if not others and name.op != "positive":
        return f"{point} as {text(name)} -> {'0' if name.op == 'small' else 'inf'}"
    curve = ", ".join(f"{text(name)} = {text(value)}" for name, value in moving.items())
    return f"{point} along {curve} as {text(variables(value)[0])} -> inf"


def _explained(found: Vacuity, blamed: Sequence[Line]) -> InputError:
    *others, last = blamed
    names = dict.fromkeys(name for bound in blamed for name in (*bound.named("param"), *bound.indices))
    where = at({name: value for name, value in found.params.items() if not value.varies}, list(names))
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
    message = f"{subject} hold{_site(found, blamed, where)}, so everything would follow"
    hint = "check each bound there; if the proof does not cover that case, say so with `assume`"
    if moving := ", ".join(f"`{name.name.strip()}`" for name, value in found.params.items() if value.varies):
        message = f"{subject} hold with constants that are free of {moving}, so everything would follow"
        hint = f"let a constant depend on {moving}, or narrow the parameters with `assume`"
    return InputError(last.origin.span, message, hint, *related)
