"""The time that a search may take."""

from __future__ import annotations

from time import monotonic


class Undecided(Exception):
    """The search gave up. The message says what stood in the way."""


class OutOfTime(Undecided):
    pass


class Budget:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._deadline = monotonic() + seconds

    def spend(self) -> None:
        if monotonic() > self._deadline:
            raise OutOfTime(f"it ran past the time limit of {self.seconds:g} s")
