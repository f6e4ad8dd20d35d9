"""The `bnd` command.

A subcommand is a module with a docstring (its help), `configure(parser)` and `run(options) -> int`, listed in
COMMANDS. All of them are imported on every run, so each imports its heavy parts inside `run`.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence

from bnd.cli import certify, check, derive, explain, graph, lsp, recheck
from bnd.cli.console import BAD_INPUT, BROKEN_PIPE, INTERNAL_ERROR, complain, use_utf8

COMMANDS = (
    check,
    derive,
    explain,
    certify,
    recheck,
    graph,
    lsp,
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bnd", description="A type-checker for rates.")
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in COMMANDS:
        name = command.__name__.rpartition(".")[2]
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        subparser.set_defaults(run=command.run)
        command.configure(subparser)
    return parser


def _dispatch(arguments: Sequence[str] | None) -> int:
    parser = _parser()
    try:
        options = parser.parse_args(arguments)
    except SystemExit as stop:  # argparse has printed the help, or what is wrong
        return BAD_INPUT if stop.code else 0
    if options.version:
        from importlib.metadata import version

        print("bnd", version("bnd"))
        return 0
    if "run" not in options:
        parser.print_help(sys.stderr)
        return BAD_INPUT
    return int(options.run(options))


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    try:
        use_utf8()
        status = _dispatch(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        return BROKEN_PIPE
    except OSError as error:
        reason = error.strerror or str(error)
        complain(f"{error.filename}: {reason}" if error.filename else reason)
        return BAD_INPUT
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        complain(f"bnd itself failed, with {error!r}", "set PYTHONDEVMODE=1 to see where")
        return INTERNAL_ERROR
    return status
