"""How the attempts of a search share its steps. Its time is the business of `clock`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from typing import TypeVar

from bnd.analysis.undecided import Undecided as Undecided
from bnd.kernel.field import Rejected

_Found = TypeVar("_Found")


class OutOfSteps(Undecided):
    pass


class Care(IntEnum):
    """How long a search for a counterexample may take.

    A true goal pays for a glance, and for a look if it is hard to prove.
    """

    GLANCE = 0
    LOOK = 1
    THOROUGH = 2


@contextmanager
def giving_way() -> Iterator[None]:
    """For one attempt among several: if it gives up, the next may be tried."""
    try:
        yield
    except (Undecided, Rejected):
        return


@dataclass(slots=True)
class _Meter:
    """What all parts of a budget have done."""

    steps: int = 0
    work: int = 0
    next_pause: float = inf
    pause: Callable[[int], None] = lambda _: None
    failed: set[Hashable] = field(default_factory=set)


class Budget:
    """Steps limit an attempt. Work also counts what takes longer than a step: 5,000 are about a second."""

    def __init__(self) -> None:
        self._steps = inf
        self._meter, self._cap, self._most_work = _Meter(), inf, inf
        self.hard_cases = True  # whether a case on the parameters may take long products, or z3
        self.depth = 0  # how many strategies are waiting for this search
        self.busy: tuple[str, ...] = ()  # the specialists that are, and that take no second goal

    def limited(self, steps: float) -> Budget:
        """For an attempt that should give way to others. Steps, unlike seconds, are the same in every run."""
        part = copy(self)
        part._steps = steps
        return part

    def capped(self, steps: float) -> Budget:
        """Like `limited`, but the steps of all attempts within count, whatever their own limits."""
        part = copy(self)
        part._cap = min(self._cap, self._meter.steps + steps)
        return part

    def for_work(self, work: float) -> Budget:
        part = copy(self)
        part._most_work = min(self._most_work, self._meter.work + work)
        return part

    def pause_after(self, work: int, pause: Callable[[int], None]) -> None:
        """Tells it the work done, from within the search: after so much, and whenever that has doubled."""
        self._meter.next_pause, self._meter.pause = work, pause

    def once(self, key: Hashable, attempt: Callable[[], _Found | None]) -> _Found | None:
        """An attempt that has failed is not made again, unless it was cut short."""
        if key in self._meter.failed:
            return None
        found = attempt()
        if found is None and not self._is_spent():
            self._meter.failed.add(key)
        return found

    def _is_spent(self) -> bool:
        return self._steps < 0 or self._meter.steps > self._cap or self._meter.work > self._most_work

    def unlimited(self) -> Budget:
        return self.limited(inf)

    def deeper(self) -> Budget:
        part = copy(self)
        part.depth += 1
        return part

    def afresh(self, steps: float) -> Budget:
        """For a claim that gets all the strategies, though one is waiting for it."""
        part = self.unlimited().capped(steps)
        part.depth = 0
        return part

    def busy_with(self, specialist: str) -> Budget:
        part = copy(self)
        part.busy = (*self.busy, specialist)
        return part

    def without_hard_cases(self) -> Budget:
        part = copy(self)
        part.hard_cases = False
        return part

    def spend(self, steps: int = 1, work: int = 0) -> None:
        meter = self._meter
        self._steps -= steps
        meter.steps += steps
        meter.work += steps + work
        if self._is_spent():
            raise OutOfSteps("there are too many cases")
        if meter.work > meter.next_pause:
            meter.next_pause *= 2
            meter.pause(meter.work)

    def note(self, work: int) -> None:
        """It counts at the next step."""
        self._meter.work += work
