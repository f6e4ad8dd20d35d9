"""Draw the map of kinds and arrows, or the derivations of theorems."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from bnd.cli.console import AS_STATED, BAD_INPUT, checked_with_progress, complain, style_for
from bnd.cli.options import add_paths, add_time_limit

if TYPE_CHECKING:
    from bnd.derivation.results import Report

_FORMATS = (".svg", ".pdf", ".png", ".html", ".dot", ".gv", ".mmd", ".mermaid")


def _output(typed: str) -> Path:
    if Path(typed).suffix.lower() not in _FORMATS:
        raise argparse.ArgumentTypeError(f"{typed!r} does not end in one of {', '.join(_FORMATS)}")
    return Path(typed)


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    formats = f"the file to write; its extension picks the format: {', '.join(_FORMATS)}"
    parser.add_argument("-o", "--output", required=True, type=_output, metavar="OUT", help=formats)
    parser.add_argument("--theorem", metavar="NAME", help="highlight its path, or draw only its derivation")
    parser.add_argument(
        "--view", choices=("map", "derivation"), help="default: the map, if there are kinds and paths to draw"
    )
    add_time_limit(parser)


def _content(report: Report, options: argparse.Namespace) -> str | bytes:
    from bnd.render import graph

    suffix = options.output.suffix.lower()
    if suffix == ".html":
        from bnd.derivation.repairs.advising import advised
        from bnd.render.page import REPAIR_SECONDS, page

        repaired = advised(report, min(options.time_limit, REPAIR_SECONDS), expected=True)
        return page(repaired, options.theorem, options.view)
    figure = graph.pictures(report, options.theorem, options.view)
    if suffix in (".pdf", ".png"):
        return (graph.pdf_of if suffix == ".pdf" else graph.png_of)(figure)
    writers = {".svg": graph.svg_of, ".dot": graph.dot_of, ".gv": graph.dot_of}
    return writers.get(suffix, graph.mermaid_of)(figure)


def run(options: argparse.Namespace) -> int:
    from bnd.cli.outputs import protect
    from bnd.output import write_file
    from bnd.render.graph import CannotDraw
    from bnd.render.terminal.report import error_text

    report = checked_with_progress(options.paths, options.time_limit)
    if report.errors:
        print(error_text(report.project, report.errors, style_for(sys.stderr)), file=sys.stderr)
        return BAD_INPUT
    protect(options.output, report.project)
    try:
        write_file(options.output, _content(report, options))
    except CannotDraw as refusal:
        complain(str(refusal), refusal.hint)
        return BAD_INPUT
    if surprises := [f"{c.block.name} is {c.verdict}" for c in report.theorems if not c.ok]:
        print(f"note: {', '.join(surprises)}; `bnd check` says why", file=sys.stderr)
    return AS_STATED
