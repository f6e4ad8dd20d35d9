"""Have the kernel alone check certificate files, and print what they prove."""

from __future__ import annotations

import argparse
import os
import sys
from collections import deque
from collections.abc import Sequence
from glob import escape, glob
from typing import TYPE_CHECKING, Any

from bnd import host
from bnd.cli.console import AS_STATED, BAD_INPUT, INTERNAL_ERROR, NOT_AS_STATED, complain
from bnd.cli.options import add_time_limit
from bnd.render.terminal.style import harmless

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from bnd.render.certificates.rechecking import Rechecker

_LONGEST_WAIT = 10**6  # seconds; the system counts milliseconds in 32 bits


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="PATH", help="a file or folder that `bnd certify` wrote")
    add_time_limit(parser)
    parser.epilog = "Here the time limit is for each file, and one that takes longer is refused."


def _rechecked(rechecker: Rechecker, file: str) -> tuple[int, list[str]]:
    """The exit status, and the lines to print."""
    finding = rechecker.finding(file)
    if finding.is_unreadable:
        return BAD_INPUT, [finding.fault]
    if finding.fault:
        return NOT_AS_STATED, [f"rejected {finding.name} ({file}): {finding.fault}"]
    on_trust = ", with a sign condition on z3's word" * finding.solver_trusted
    lines = [f"         {line}" for line in rechecker.report(finding)]
    return AS_STATED, [f"proved   {finding.name} ({file}){on_trust}", *lines]


def _serve(files: Sequence[str], seconds: float, parent: Connection) -> None:
    """Sends the path of each file that it turns to, and the result of each of `files`."""
    from bnd.render.certificates.fields import STACK_FRAMES
    from bnd.render.certificates.rechecking import Rechecker

    host.serve_parent()
    sys.setrecursionlimit(STACK_FRAMES)
    rechecker = Rechecker(seconds, parent.send)
    for file in files:
        try:
            result = _rechecked(rechecker, file)
        except Exception as fault:  # the other files are still checked
            result = INTERNAL_ERROR, [f"bnd itself failed, with {fault!r}"]
        parent.send(result)


def _awaited(worker: Connection, seconds: float) -> tuple[int, list[str]]:
    """Raises TimeoutError, or EOFError if the worker has died."""
    paths: list[str] = []
    while worker.poll(min(seconds, _LONGEST_WAIT)):
        message: str | tuple[int, list[str]] = worker.recv()
        if not isinstance(message, str):
            return message
        paths.append(message)
    below = f" of {paths[-1]}, on which it rests," if paths[-1:] != paths[:1] else ""
    raise TimeoutError(f"the check{below} took more than {seconds:g} s")


def _certificates(path: str) -> list[str]:
    """A folder stands for all its JSON files, so that a damaged one is not passed over."""
    return sorted(glob(os.path.join(escape(path), "*.json"))) if os.path.isdir(path) else [path]


def run(options: argparse.Namespace) -> int:
    import multiprocessing

    import bnd.render.certificates.rechecking  # noqa: F401  (here, so that loading it is not timed)

    # Only a process can be stopped in the middle of a computation that a hostile file has made endless.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    worst, waiting = AS_STATED, deque[str]()
    for path in options.files:
        waiting += (files := _certificates(path))
        if not files:
            complain(f"{path}: there is no certificate in this folder", "write some with `bnd certify`")
            worst = BAD_INPUT
    while waiting:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = context.Process(target=_serve, args=(list(waiting), options.time_limit, theirs), daemon=True)
        worker.start()
        theirs.close()
        try:
            while waiting:
                file = waiting.popleft()
                status, lines = _awaited(ours, options.time_limit)
                worst = max(worst, status)
                if status in (AS_STATED, NOT_AS_STATED):
                    print(*map(harmless, lines), sep="\n", flush=True)
                else:
                    complain(f"{file}: {lines[0]}")
        except TimeoutError as fault:
            complain(f"{file}: {fault}", "raise --time-limit")
            worst = max(worst, BAD_INPUT)
        except EOFError:
            complain(f"{file}: it is too large to check")
            worst = max(worst, BAD_INPUT)
        finally:
            worker.kill()
            worker.join()
            ours.close()
    return worst
