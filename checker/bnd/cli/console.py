"""What the subcommands share: exit statuses, the standard streams, colour and progress."""

from __future__ import annotations

import io
import os
import sys
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, TextIO

from bnd.render.terminal.style import Palette, harmless

if TYPE_CHECKING:
    from bnd.derivation.results import Report

AS_STATED, NOT_AS_STATED, BAD_INPUT, INTERNAL_ERROR = range(4)
BROKEN_PIPE = 141  # what a shell reports for SIGPIPE
_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.2
_ERASE_LINE = "\r\x1b[K"


def exit_status(report: Report) -> int:
    return BAD_INPUT if report.errors else AS_STATED if report.ok else NOT_AS_STATED


def use_utf8() -> None:
    """Source files are UTF-8, and so is output, whatever the locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def is_terminal(stream: TextIO) -> bool:
    """Whether `stream` understands escape codes. The older Windows console does not."""
    capable = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    return capable and stream.isatty() and os.environ.get("TERM") != "dumb"


def style_for(stream: TextIO) -> Palette:
    return Palette(colour=is_terminal(stream) and not os.environ.get("NO_COLOR"))


def complain(message: str, hint: str = "") -> None:
    """Reports a fault that has no place in a source file."""
    print(f"{style_for(sys.stderr).bad('error')}: {harmless(message)}", file=sys.stderr)
    if hint:
        print(f"  = hint: {harmless(hint)}", file=sys.stderr)


class _ProgressLine:
    """Drawn from a thread, because the block that makes a run long may be its first."""

    def __init__(self) -> None:
        self.words = "checking"
        self.started = time.monotonic()
        self.finished = threading.Event()

    def update(self, done: int, total: int) -> None:
        self.words = f"checked {done} of {total}"

    def draw(self) -> None:
        if self.finished.wait(_QUIET_SECONDS):
            return
        # os.write takes no lock that a forked worker could inherit.
        while not self.finished.is_set():
            seconds = time.monotonic() - self.started
            os.write(sys.stderr.fileno(), f"{_ERASE_LINE}{self.words} ({seconds:.0f} s)".encode())
            self.finished.wait(_REDRAW_SECONDS)
        os.write(sys.stderr.fileno(), _ERASE_LINE.encode())


def checked_with_progress(paths: Sequence[str], seconds: float) -> Report:
    """Checks `paths`; on a terminal, a run that takes a while says how far it has got."""
    from bnd.derivation.checking import check

    if not is_terminal(sys.stderr):
        return check(paths, seconds=seconds)
    line = _ProgressLine()
    drawer = threading.Thread(target=line.draw, daemon=True)
    drawer.start()
    try:
        return check(paths, seconds=seconds, progress=line.update)
    finally:
        line.finished.set()
        drawer.join()
