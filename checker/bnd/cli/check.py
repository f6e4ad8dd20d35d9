"""Prove or refute the theorems in files and folders."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from bnd.cli.console import checked_with_progress, exit_status, style_for
from bnd.cli.options import add_paths, add_time_limit

if TYPE_CHECKING:
    from bnd.derivation.results import Report


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("--json", action="store_true", help="print the report as one JSON object")
    parser.add_argument("--trust", action="store_true", help="list the givens that each theorem rests on")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="print each statement as the kernel got it"
    )
    parser.add_argument("--repairs", action="store_true", help="find repairs for `refute` blocks too")
    parser.add_argument(
        "--sharp", action="store_true", help="report better rates, and lines that a proof does not need"
    )
    parser.add_argument("-w", "--watch", action="store_true", help="check again whenever a file is saved")
    add_time_limit(parser)


def _check_and_print(options: argparse.Namespace) -> Report:
    from bnd.derivation.checking import requiring_a_block

    report = requiring_a_block(checked_with_progress(options.paths, options.time_limit))
    if options.repairs or options.sharp or not report.ok:
        from bnd.derivation.repairs.advising import advised

        report = advised(report, expected=options.repairs, sharp=options.sharp)
    if options.json:
        import json

        from bnd.render.json_report import report_json

        # A program that follows --watch reads one report a line.
        printed = json.dumps(
            report_json(report, verbose=options.verbose), indent=None if options.watch else 2
        )
    else:
        from bnd.render.terminal.report import report_text

        printed = report_text(report, style_for(sys.stdout), trust=options.trust, verbose=options.verbose)
    print(printed, flush=True)
    return report


def run(options: argparse.Namespace) -> int:
    if options.watch:
        from bnd.cli.watch import watch

        watch(options.paths, lambda: _check_and_print(options).project)
    return exit_status(_check_and_print(options))
