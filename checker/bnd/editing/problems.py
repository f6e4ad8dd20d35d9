"""What is underlined in a file, and the edits that are offered there."""

from __future__ import annotations

import os

from bnd.derivation.results import Report
from bnd.diagnostics import Diagnostic, Fix, Span
from bnd.render.advice import command
from bnd.render.failures import Failure, failures
from bnd.syntax.files import start_of


def problems(report: Report, file: str) -> list[Failure]:
    """One in another file is shown at the line that imports or reads that."""
    found = [failure for checked in report.theorems for failure in failures(checked)]
    found += (Failure("error", error) for error in report.errors)
    doors = {to.file: use for use, to in reversed(report.project.references) if to == start_of(to.file)}
    for position, failure in enumerate(found):
        level, error = failure[:2]
        span = error.span
        for _ in doors:  # they may form a cycle
            span = span if span.file == file else doors.get(span.file, span)
        if error.span.file != file:
            message = f"in {os.path.basename(error.span.file)}: {error.message}"
            related = ((error.span, "the error" if level == "error" else "the goal"),)
            shown = Diagnostic(span if span.file == file else start_of(file), message, error.hint, related)
            found[position] = failure._replace(diagnostic=shown)
    return found


def fixes_at(report: Report, place: Span) -> list[Fix]:
    """Those of the errors and goals that share a line with the place."""
    offers = [(error.span, fix) for error in report.errors for fix in error.fixes]
    offers += [(r.span, Fix(command(r), r.edits)) for checked in report.theorems for r in checked.edits]
    return [
        fix
        for span, fix in offers
        if span.file == place.file and span.line <= place.end_line and place.line <= span.end_line
    ]
