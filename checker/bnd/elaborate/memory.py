"""What one load leaves for the next, so that an edit costs only what it changed."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

_Result = TypeVar("_Result")


class Memory:
    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[object, Any]] = {}

    def latest(self, name: Hashable) -> Any:
        """The last result under this name, whatever its inputs, or None."""
        return self._latest.get(name, (None, None))[1]

    def recall(self, name: Hashable, inputs: object, work: Callable[[], _Result]) -> _Result:
        """The last result under this name if it came from equal inputs, and otherwise that of `work`."""
        if name not in self._latest or self._latest[name][0] != inputs:
            self._latest[name] = inputs, work()
        result: _Result = self._latest[name][1]
        return result
