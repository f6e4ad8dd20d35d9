"""How hard, and in what way, one attempt at a goal tries."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from bnd.kernel.quantifiers import TINY
from bnd.kernel.terms import Term


class Effort(IntEnum):
    POWERS = 0  # logarithms of terms, up to constants
    VALUES = 1  # also their values, as under `exp`, up to constants
    EXACT = 2  # constants count


@dataclass(frozen=True, slots=True)
class Style:
    effort: Effort = Effort.POWERS
    rate: Term = TINY  # the power that absorbs a log
    keep_constants: bool = False  # use no shortcut that hides a constant
    listed: tuple[Term, ...] | None = None  # accept only a constant that depends on these
    tight: bool = False  # work as for "<=", and with `listed` try for a constant of 1
    whole: bool = False  # include what only a counterexample has to satisfy

    @property
    def is_plainest(self) -> bool:
        return not (self.effort or self.keep_constants or self.tight or self.whole) and self.rate is TINY
