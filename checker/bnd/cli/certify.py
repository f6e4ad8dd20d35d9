"""Write each proved theorem's certificate to a file that `bnd recheck` can check."""

from __future__ import annotations

import argparse
import re
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from bnd.cli.console import AS_STATED, BAD_INPUT, NOT_AS_STATED, checked_with_progress, complain, style_for
from bnd.cli.options import add_paths, add_time_limit
from bnd.render.terminal.style import harmless

if TYPE_CHECKING:
    from bnd.elaborate.model import Block

_LONGEST_STEM = 60  # characters; file systems allow 255 bytes


def configure(parser: argparse.ArgumentParser) -> None:
    add_paths(parser)
    parser.add_argument("-o", "--output", required=True, metavar="DIR", help="the folder to write to")
    parser.add_argument("--smtlib", action="store_true", help="also write the arithmetic as SMT-LIB")
    add_time_limit(parser)


def _stem(block: Block, taken: set[str]) -> str:
    """`file.theorem`, with a number if a file system could take it for an earlier one."""
    parts = (re.sub(r"[^\w-]", "_", part) for part in (Path(block.span.file).stem, block.name))
    first = ".".join(parts)[-_LONGEST_STEM:].lstrip(".")
    stem = next(s for n in count(1) if (s := f"{first}.{n}" if n > 1 else first).casefold() not in taken)
    taken.add(stem.casefold())
    return stem


def run(options: argparse.Namespace) -> int:
    from bnd.output import write_file
    from bnd.render.certificate_file import Certified, Malformed, dumps, loads
    from bnd.render.smtlib import smtlib
    from bnd.render.terminal.report import error_text
    from bnd.search.interface import PROVED

    report = checked_with_progress(options.paths, options.time_limit)
    if report.errors:
        print(error_text(report.project, report.errors, style_for(sys.stderr)), file=sys.stderr)
        return BAD_INPUT
    status, taken = AS_STATED if report.ok else NOT_AS_STATED, set[str]()
    for checked in report.theorems:
        block, certificate = checked.block, checked.outcome and checked.outcome.certificate
        if checked.verdict != PROVED or not certificate or not block.statement.goals:
            why = "it has no goal" if checked.verdict == PROVED else f"it is {checked.verdict}"
            print(harmless(f"no certificate for {block.name}: {why}"))
            continue
        contents = {"json": dumps(Certified(block.name, block.statement, certificate))}
        try:
            loads(contents["json"].encode())
        except Malformed as fault:
            complain(f"the certificate of {block.name} is past the limits of a file: {fault}")
            status = NOT_AS_STATED
            continue
        if options.smtlib:
            contents["smt2"] = smtlib(block.statement, certificate)
        Path(options.output).mkdir(parents=True, exist_ok=True)
        stem = _stem(block, taken)
        for suffix, content in contents.items():
            write_file(path := Path(options.output, f"{stem}.{suffix}"), content)
            print(harmless(f"wrote {path}"))
    if not report.theorems:
        complain("there is no theorem to certify")
        return BAD_INPUT
    return status
