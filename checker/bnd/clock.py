"""The time limit. A watcher interrupts the thread that has run past it, wherever that stands.

It is the thread's own processor time, so neither a busy machine nor a host's other threads change a verdict.
Where there are no threads, as in a browser, the host calls `interrupt_if_late` from a signal handler instead.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from threading import Event, Lock, Thread, get_ident, local
from types import FrameType
from typing import NoReturn, TypeVar

from flint import ctx

from bnd.analysis.undecided import Undecided
from bnd.kernel import solver

_Result = TypeVar("_Result")
_LONGEST_NAP, _SHORTEST_NAP = 0.1, 0.005  # seconds: the watcher sees a new deadline only when it wakes
_FOR_A_QUESTION = 5.0  # seconds, for one that is asked outside any goal, as for a picture
_MPMATH_BITS, _SYMPY_SWITCHES = 53, {"evaluate": True, "distribute": True, "exp_is_pow": False}  # on import
# An exception in these would be printed and dropped, or leave a module or a setting half made.
_DELICATE_FUNCTIONS = ("__del__", "__enter__", "__exit__")
_DELICATE_MODULES = ("importlib._bootstrap", "weakref", "_weakrefset", __name__)


class Interrupted(BaseException):
    """Not an Exception, so that no attempt takes it for its own failure."""


class Overrun(Undecided):
    pass


@dataclass(slots=True)
class _Period:
    end: float
    limit: float  # the user's, of which this may be a part or a multiple
    is_over: bool = False


class _Watcher:
    """Of the thread that makes it."""

    def __init__(self) -> None:
        self.periods: list[_Period] = []
        self.aiming, self._dismissed, self._watched = Lock(), Event(), get_ident()
        self.now: Callable[[], float] = time.process_time  # where no thread can read another's clock
        if hasattr(time, "pthread_getcpuclockid") and sys.platform != "emscripten":
            self.now = partial(time.clock_gettime, time.pthread_getcpuclockid(self._watched))
        self._thread: Thread | None = Thread(target=self._watch, name="bnd time limit", daemon=True)
        try:
            self._thread.start()
        except RuntimeError:
            self._thread = None

    @property
    def is_gone(self) -> bool:
        """As in a fork, which has no other threads."""
        return self._thread is not None and not self._thread.is_alive()

    def dismiss(self) -> None:
        self._dismissed.set()
        if self._thread:
            self._thread.join()

    def first(self) -> _Period | None:
        return min(self.periods[:], key=lambda period: period.end, default=None)

    def _watch(self) -> None:
        nap = _LONGEST_NAP
        while not self._dismissed.wait(nap):
            with self.aiming:
                first = self.first()
                left = first.end - self.now() if first else inf
                if first and left < 0:  # again and again, in case that something drops the exception
                    self._interrupt(first)
            nap = min(max(left, _SHORTEST_NAP), _LONGEST_NAP)

    def _interrupt(self, period: _Period) -> None:
        import ctypes

        frame = sys._current_frames()[self._watched]
        # The second look is for a thread that has run on during the first.
        if not _is_delicate(frame) and sys._current_frames()[self._watched] is frame:
            period.is_over = True
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._watched), ctypes.py_object(Interrupted)
            )
            solver.interrupt(self._watched)


def _is_delicate(frame: FrameType | None) -> bool:
    is_innermost = True
    while frame and (is_innermost or frame.f_code is not within.__code__):
        module, function = frame.f_globals.get("__name__", ""), frame.f_code.co_name
        only_calls_the_work = not is_innermost and frame.f_code is bounded.__code__
        if function in _DELICATE_FUNCTIONS or (module in _DELICATE_MODULES and not only_calls_the_work):
            return True
        if module == "z3.z3" and function == "__init__":  # its `__del__` would fail
            return True
        frame, is_innermost = frame.f_back, False
    return False


class _Own(local):
    watcher: _Watcher | None = None


_own = _Own()


def within(
    seconds: float, work: Callable[[], _Result], otherwise: Callable[[], _Result], limit: float | None = None
) -> _Result:
    """The result of `work`, or of `otherwise` if it was interrupted. Calls may nest.

    What the work was changing may be half changed, and must not be used again. `limit` is the one that
    messages quote, unless an outer call has set it.
    """
    watcher = _own.watcher
    if not watcher or watcher.is_gone:
        watcher = _own.watcher = _Watcher()
    periods, depth = watcher.periods, len(watcher.periods)
    if seconds <= 0:
        return otherwise()
    period = _Period(watcher.now() + seconds, periods[0].limit if periods else limit or seconds)
    settings = _settings()
    try:
        try:
            periods.append(period)
            result = work()
        finally:
            del periods[depth:]
            with watcher.aiming:
                left()  # an interruption that is on its way lands in this call
    except (Interrupted, Exception):  # a library may have wrapped it in an error of its own
        if not any(own.is_over for own in (*periods, period)):
            raise
    if any(outer.is_over for outer in periods):
        raise Interrupted
    if not period.is_over:
        return result
    _restore(*settings)
    return otherwise()


def interrupt_if_late(frame: FrameType | None) -> None:
    """Does the watcher's work in the thread itself. `frame` is the one that a signal has found running."""
    watcher = _own.watcher
    if watcher and (first := watcher.first()) and first.end < watcher.now() and not _is_delicate(frame):
        first.is_over = True
        raise Interrupted


def end_now() -> None:
    """Makes the outermost limit run out."""
    if _own.watcher and _own.watcher.periods:
        _own.watcher.periods[0].end = -inf


def extend(seconds: float) -> None:
    """Makes up for a wait that a browser's clock has counted, such as a download."""
    for period in _own.watcher.periods if _own.watcher else ():
        period.end += seconds


def _settings() -> tuple[int, int, dict[str, bool]]:
    """Those that interrupted work may leave changed. Few runs import sympy, and mpmath with it."""
    if "mpmath" not in sys.modules:
        return ctx.prec, _MPMATH_BITS, _SYMPY_SWITCHES
    from mpmath import mp
    from sympy.core.parameters import global_parameters

    return ctx.prec, mp.prec, vars(global_parameters).copy()


def _restore(arb_bits: int, mpmath_bits: int, switches: dict[str, bool]) -> None:
    ctx.prec = arb_bits
    if "mpmath" in sys.modules:
        from mpmath import mp
        from sympy.core.parameters import global_parameters

        mp.prec = mpmath_bits
        vars(global_parameters).update(switches)


def bounded(work: Callable[[], _Result]) -> _Result:
    """Under the limit that is in force. Where none is, it has one of its own, and may raise Overrun."""

    def give_up() -> NoReturn:
        raise Overrun("a question on the way took too long")

    return work() if left() < inf else within(_FOR_A_QUESTION, work, give_up)


def left() -> float:
    """The seconds until this thread is interrupted."""
    watcher = _own.watcher
    return (
        min(period.end for period in watcher.periods) - watcher.now() if watcher and watcher.periods else inf
    )


def overrun(seconds: float) -> str:
    """Why work was given up. It quotes the user's limit, and `seconds` only where none is in force."""
    periods = _own.watcher.periods if _own.watcher else ()
    return f"ran past the time limit of {periods[0].limit if periods else seconds:g} s"


def dismiss_watcher() -> None:
    """Leaves no thread behind, for a host or before a fork. The next limit starts another."""
    if _own.watcher and not _own.watcher.periods:
        _own.watcher.dismiss()
        _own.watcher = None
