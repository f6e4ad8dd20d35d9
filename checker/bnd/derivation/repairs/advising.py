"""What would mend a refuted goal: the rate that follows, a condition on the parameters, or another choice."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from itertools import chain

from bnd.derivation.repairs.choices import choices
from bnd.derivation.repairs.conditions import conditions
from bnd.derivation.repairs.rates import constants, rates
from bnd.derivation.repairs.sharpness import sharper, unused
from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice, Report
from bnd.elaborate.memory import Memory
from bnd.kernel.field import Rejected
from bnd.search.interface import PROVED, REFUTED, Undecided

MAX_BLOCKS, MAX_GOALS = 20, 4  # that get repairs in one run, and in one block


def repairs(trials: Trials) -> tuple[Advice, ...]:
    """At most one of each kind for a goal. A choice mends all goals, so it comes once."""
    refuted = [index for index, result in enumerate(trials.outcome.goals) if result.verdict == REFUTED]
    found: list[Advice | None] = []
    for goal in refuted[:MAX_GOALS]:
        for candidates in (conditions(trials, goal), chain(constants(trials, goal), rates(trials, goal))):
            with suppress(Undecided, Rejected, RecursionError):
                found.append(trials.first(candidates))
    for goal in refuted[:1]:
        with suppress(Undecided, Rejected, RecursionError):
            found.append(
                next((advice for advice in choices(trials, goal) if trials.proves(advice.edits)), None)
            )
    return tuple(filter(None, found))


def advised(report: Report, *, expected: bool = False, sharp: bool = False) -> Report:
    """With `expected`, `refute` blocks get repairs too; with `sharp`, proved blocks get advice."""
    memory, checked, theorems = Memory(), dict(report.checked), report.theorems
    refuted = [one for one in theorems if one.verdict == REFUTED and (expected or not one.ok)]
    for one in refuted if expected else refuted[:MAX_BLOCKS]:
        checked[one.block] = replace(one, advice=repairs(Trials(report.project, one, memory)))
    for one in theorems if sharp else ():
        if one.ok and one.verdict == PROVED:
            spare = [a for find in (sharper, unused) for a in find(Trials(report.project, one, memory))]
            checked[one.block] = replace(one, advice=tuple(spare))
    return replace(report, checked=checked)
