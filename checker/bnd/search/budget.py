"""The time that a search may take."""

from __future__ import annotations

from copy import copy
from math import inf
from time import monotonic


class Undecided(Exception):
    """The search gave up. The message says what stood in the way."""


class OutOfTime(Undecided):
    pass


class OutOfSteps(Undecided):
    pass


class Budget:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadline = monotonic() + seconds
        self._steps = inf

    def limited(self, steps: int) -> Budget:
        """For an attempt that should give way to others. Steps, unlike seconds, are the same in every run."""
        part = copy(self)
        part._steps = steps
        return part

    def spend(self) -> None:
        self._steps -= 1
        if self._steps < 0:
            raise OutOfSteps("there are too many cases")
        if monotonic() > self._deadline:
            raise OutOfTime(f"it ran past the time limit of {self.seconds:g} s")
