"""Repairs, hints, and what a proof has to spare, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bnd.derivation.results import Advice, Checked
from bnd.notation import prose
from bnd.render.messages import counted, values
from bnd.render.statement import goal_text

if TYPE_CHECKING:
    from bnd.search.interface import Evidence

_SENTENCES = {
    "condition": "it holds if `{}`",
    "rate": "what does follow is `{}`",
    "threshold": "it holds `{}`",
    "given": "the goal follows with `{}`",
    "hint": "the goal follows from the line `{}`",
    "choice": "all goals hold with `choose {}`",
    "sharper": "not sharp, since `{}` follows",
    "unused": "the proof does not need `{}`",
}
_COMMANDS = {
    "condition": "Require {}",
    "rate": "Claim {}",
    "threshold": "Claim it {}",
    "choice": "Choose {}",
    "given": "Write {}",
    "hint": "Add {}",
}


def sentence(advice: Advice) -> str:
    if advice.cause and not advice.edits:
        return f"{advice.cause}; `{advice.source}` would mend that, but the goal was not proved with it"
    return f"{advice.cause}; " * bool(advice.cause) + _SENTENCES[advice.kind].format(advice.source)


def command(repair: Advice) -> str:
    """What applying it does, for a menu."""
    return _COMMANDS[repair.kind].format(repair.source)


def repairs(checked: Checked, goal: int) -> list[str]:
    return [
        f"{'cause' if advice.cause else 'repair'}: {sentence(advice)}"
        for advice in checked.advice
        if advice.goal == goal and not advice.obstacle
    ]


def what_to_try(checked: Checked, goal: int) -> list[str]:
    """Where the search for a proof of an unknown goal stuck, what sampling says, and the line to add."""
    hint = checked.hint(goal)
    if not hint or not (found := hint.obstacle):
        return []
    is_the_goal = found.goal == checked.block.statement.goals[goal]
    if found.is_proved and hint.edits:
        return [f"the search did not think of a step that it can prove: add `{hint.source}` before it"]
    lines = [
        "the search stuck at the goal itself"
        if is_the_goal
        else f"the search stuck at `{goal_text(found.goal, prose)}`",
        _sampled(found.evidence),
    ]
    if hint.edits:
        lines.append(f"if you can prove it by hand, add `{hint.source}`: the goal is then proved")
    elif found.evidence.seems_true is not False:
        aim = "it" if is_the_goal else f"`show {goal_text(found.goal)}`"
        lines.append(f"try to reach {aim} by smaller steps, each a `show` before the goal")
    return lines


def _sampled(found: Evidence) -> str:
    at, one = ("at", "point") if found.places == "points" else ("along", "curve")
    if found.failure is not None:
        where = values({name: value for name, value in found.failure.items() if name.op != "placeholder"})
        return (
            f"sampling suggests that it is false{f' {at} {where}' * bool(where)}, but that was not confirmed"
        )
    if found.seems_true:
        return f"sampling suggests that it is true: it held {at} all of {counted(found.tried, one)}"
    return "sampling does not tell whether it is true"


def spare(checked: Checked) -> list[str]:
    found = sorted((a for a in checked.advice if a.kind not in _COMMANDS), key=lambda advice: advice.span)
    return [f"line {advice.span.line}: {sentence(advice)}" for advice in found]
