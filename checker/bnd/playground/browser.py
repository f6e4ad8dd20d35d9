"""Joins a session to the worker that Pyodide runs in."""

from __future__ import annotations

import gc
import json
import signal
import sys
from collections.abc import Callable
from importlib import invalidate_caches
from time import monotonic
from typing import Any

from bnd import clock
from bnd.playground.session import Session
from bnd.playground.turns import Message
from bnd.render.graph import layout


class _Worker:
    """Also an import finder, which finds nothing itself but has the pack of a module unpacked in time."""

    def __init__(self, javascript: Any) -> None:
        self._javascript = javascript

    def send(self, message: Message) -> None:
        self._javascript.send(json.dumps(message))

    def is_calling(self) -> bool:
        return bool(self._javascript.isCalling())

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        started = monotonic()
        if path is None and self._javascript.provide(name):
            invalidate_caches()
            clock.extend(monotonic() - started)


def connect(javascript: Any) -> Callable[[str], None]:
    """Returns what takes the page's messages. The worker raises SIGINT many times a second."""
    worker = _Worker(javascript)
    session = Session(worker)
    sys.meta_path.insert(0, worker)
    layout.graphviz = javascript.graphviz
    signal.signal(signal.SIGINT, lambda _, frame: session.turns.tick(frame))
    gc.freeze()  # collections then pass over the imports
    gc.set_threshold(200_000)
    return lambda message: session.receive(json.loads(message))
