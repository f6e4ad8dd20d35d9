"""Repairs, and what a proof has to spare, in words."""

from __future__ import annotations

from bnd.derivation.results import Advice, Checked

_SENTENCES = {
    "condition": "it holds if `{}`",
    "rate": "what does follow is `{}`",
    "choice": "all goals hold with `choose {}`",
    "sharper": "not sharp, since `{}` follows",
    "unused": "the proof does not need `{}`",
}
_COMMANDS = {
    "condition": "Require {}",
    "rate": "Claim {}",
    "choice": "Choose {}",
}


def sentence(advice: Advice) -> str:
    return _SENTENCES[advice.kind].format(advice.source)


def command(repair: Advice) -> str:
    """What applying it does, for a menu."""
    return _COMMANDS[repair.kind].format(repair.source)


def repairs(checked: Checked, goal: int) -> list[str]:
    return [f"repair: {sentence(advice)}" for advice in checked.advice if advice.goal == goal]


def spare(checked: Checked) -> list[str]:
    found = sorted((a for a in checked.advice if a.kind not in _COMMANDS), key=lambda advice: advice.span)
    return [f"line {advice.span.line}: {sentence(advice)}" for advice in found]
