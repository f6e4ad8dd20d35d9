"""Find the cheapest way from an estimate to error <~ eps, and print it as checked theorems."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from bnd.cli.console import AS_STATED, BAD_INPUT, NOT_AS_STATED, complain, style_for
from bnd.cli.options import add_time_limit

if TYPE_CHECKING:
    from bnd.derivation.derive.results import DeriveError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="a file or folder that holds or imports the estimate and arrows"
    )
    parser.add_argument(
        "--from",
        dest="start",
        required=True,
        metavar="ESTIMATE",
        help="an estimate, or a theorem with a path",
    )
    parser.add_argument(
        "--to", metavar="KIND", help="the kind to reach (default: each one that can be reached)"
    )
    parser.add_argument(
        "--minimize",
        metavar="FIELD",
        help="the field to keep small (default: cost, work, width, size, or the first)",
    )
    parser.add_argument("--at", action="append", default=[], metavar="r=4,s=2", help="values of parameters")
    parser.add_argument("--json", action="store_true", help="print every route as one JSON object")
    add_time_limit(parser)


def _refuse(fault: DeriveError, as_json: bool) -> int:
    if as_json:
        import json

        from bnd.render.json_report import error_json

        own = [{"message": fault.message, "hint": fault.hint or None}]
        errors = [error_json(error) for error in fault.project.errors] if fault.project else own
        print(json.dumps({"routes": [], "errors": errors}, indent=2))
    if fault.project:
        from bnd.render.terminal.report import error_text

        print(error_text(fault.project, fault.project.errors, style_for(sys.stderr)), file=sys.stderr)
    else:
        complain(fault.message, fault.hint)
    return BAD_INPUT


def run(options: argparse.Namespace) -> int:
    import json

    from bnd.derivation.derive.request import assignments, derive
    from bnd.derivation.derive.results import DeriveError
    from bnd.render.derived import closure, derivation_json, derivation_text

    try:
        at = assignments(*options.at)
        found = derive(
            options.file, options.start, options.to, options.minimize, at, seconds=options.time_limit
        )
    except DeriveError as fault:
        return _refuse(fault, options.json)
    if options.json:
        print(json.dumps(derivation_json(found), indent=2))
    elif found.routes:
        print(derivation_text(found), end="")
    for closed in () if found.routes else found.closed:
        complain(f"no theorem for {closure(closed)}")
    return AS_STATED if found.routes else NOT_AS_STATED
