"""Checks certificate files, each once and after those that it rests on."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from bnd.kernel.field import Rejected
from bnd.kernel.theorem import Established
from bnd.render.certificates import format_1, format_2
from bnd.render.certificates.fields import MAX_BYTES, Entry, Malformed, opened
from bnd.render.certificates.names import plain_or_quoted
from bnd.render.certificates.printing import established_lines, legible_lines
from bnd.render.certificates.writing import rested_on

_SEARCH_SHARE = 5  # one goal may use this part of a file's time, so that the search ends before it is stopped
_FORMAT_1 = "# format 1: its quantities are positive, and what its steps show is among its givens, on trust"


@dataclass(eq=False)
class Finding:
    """What became of one file. Without a `fault`, it is proved."""

    name: str = ""
    fault: str = ""
    is_unreadable: bool = False
    root_fault: str = ""  # that of a file below it, to be passed on without the files in between
    solver_trusted: bool = False
    lines: list[str] = field(default_factory=list)
    established: Established | None = None  # format 1 holds no proposition


class Rechecker:
    """`starting` is told of each file as the work turns to it."""

    def __init__(self, seconds: float, starting: Callable[[str], None]) -> None:
        self._seconds, self._starting = seconds, starting
        self._findings: dict[str, Finding] = {}  # by real path
        self._files: dict[Established, tuple[str, Finding]] = {}
        self._printed: set[Established] = set()

    def finding(self, file: str) -> Finding:
        # A chain of files may be longer than the interpreter's stack.
        first = os.path.realpath(file)
        stack = {} if first in self._findings else {first: self._work(first, file)}
        while stack:
            path = next(reversed(stack))
            self._starting(path)
            needed = next(stack[path], None)
            if needed is None:
                del stack[path]
            elif needed not in self._findings and needed not in stack:
                stack[needed] = self._work(needed, needed)
        return self._findings[first]

    def _work(self, path: str, file: str) -> Iterator[str]:
        """Yields the paths whose findings it needs. One that still has none is waiting for this one."""
        finding = Finding()
        try:
            with open(file, "rb") as stream:
                version, whole = opened(stream.read(MAX_BYTES + 1))
            finding.name = plain_or_quoted((whole if version == 1 else whole["proposition"])["name"].text())
            if version == 1:
                self._migrate(whole, finding)
            else:
                yield from self._follow(path, whole, finding)
        except Rejected as fault:
            finding.fault = str(fault)
        except (OSError, Malformed) as fault:
            finding.fault, finding.is_unreadable = str(getattr(fault, "strerror", fault)), True
        except (RecursionError, MemoryError):
            finding.fault, finding.is_unreadable = "it is too large to check", True
        self._findings[path] = finding

    def _migrate(self, whole: Entry, finding: Finding) -> None:
        theorem, is_searched = format_1.proved(whole, self._seconds / _SEARCH_SHARE)
        finding.solver_trusted = any(ledger.solver_trusted for ledger in theorem.ledgers)
        anew = ["# the kernel did not accept the proof in the file, but one that the search found"]
        finding.lines = [_FORMAT_1, *anew * is_searched, *legible_lines(theorem.statement)]

    def _follow(self, path: str, whole: Entry, finding: Finding) -> Iterator[str]:
        folder, steps = os.path.dirname(path), {}
        for reference in format_2.references(whole):
            needed = os.path.realpath(os.path.join(folder, reference.file))
            if os.path.dirname(needed) != folder:
                raise Rejected(f"it rests on {reference}, a link that leaves the folder")
            yield needed
            step = self._findings.get(needed)
            if step is None:
                raise Rejected(f"it rests on {reference}, which in turn rests on it")
            if not step.established:
                fault = step.fault or "a file in format 1 cannot be rested on"
                finding.root_fault = step.root_fault or f"{reference}, which is not proved: {fault}"
                through = f"{reference}, and through that on " * bool(step.root_fault)
                raise Rejected(f"it rests on {through}{finding.root_fault}")
            steps[reference.file] = step.established
        established = format_2.established(whole, steps)
        finding.lines, finding.solver_trusted = established_lines(established), established.solver_trusted
        finding.established = established
        self._files[established] = os.path.basename(path), finding

    def report(self, finding: Finding) -> Iterator[str]:
        """Its statement, then that of each proved block below it: once in a run, since chains are long."""
        yield from finding.lines
        if not finding.established:
            return
        self._printed.add(finding.established)
        for step in reversed(rested_on(finding.established, through_proofs=True)):
            if step.theorem:
                (file, own), is_new = self._files[step], step not in self._printed
                yield f"rests on {own.name} ({file}), proved" + (":" if is_new else " as above")
                yield from (f"  {line}" for line in own.lines if is_new)
                self._printed.add(step)
