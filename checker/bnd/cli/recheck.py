"""Have the kernel alone check certificate files, and print what they prove."""

from __future__ import annotations

import argparse
import sys

from bnd.cli.console import AS_STATED, BAD_INPUT, NOT_AS_STATED, complain
from bnd.cli.options import add_time_limit
from bnd.render.terminal.style import harmless

_STACK_FRAMES = 20_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a file that `bnd certify` wrote")
    add_time_limit(parser)
    parser.epilog = "Here the time limit is for each file, and one that takes longer is refused."


def _rechecked(file: str) -> tuple[int, list[str]]:
    """The exit status, and the lines to print."""
    from bnd.kernel.check import check
    from bnd.kernel.field import Rejected
    from bnd.render.certificate_file import MAX_BYTES, Malformed, loads
    from bnd.render.statement import statement_lines

    sys.setrecursionlimit(_STACK_FRAMES)
    try:
        with open(file, "rb") as stream:
            certified = loads(stream.read(MAX_BYTES + 1))
        theorem = check(certified.statement, certified.certificate)
    except OSError as error:
        return BAD_INPUT, [str(error.strerror)]
    except Malformed as fault:
        return BAD_INPUT, [str(fault)]
    except (RecursionError, MemoryError):
        return BAD_INPUT, ["it is too large to check"]
    except Rejected as fault:
        return NOT_AS_STATED, [f"rejected {certified.name} ({file}): {fault}"]
    if missing := [str(n) for n, ledger in enumerate(theorem.ledgers, 1) if not ledger.complete]:
        return NOT_AS_STATED, [
            f"rejected {certified.name} ({file}): goal {missing[0]} is not proved as stated"
        ]
    on_trust = ", with a sign condition on z3's word" * any(
        ledger.solver_trusted for ledger in theorem.ledgers
    )
    lines = [f"         {line}" for line in statement_lines(theorem.statement)]
    return AS_STATED, [f"proved   {certified.name} ({file}){on_trust}", *lines]


def run(options: argparse.Namespace) -> int:
    import multiprocessing

    # Only a process can be stopped in the middle of a computation that a hostile file has made endless.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    worst, waiting = AS_STATED, list(reversed(options.files))
    while waiting:
        with context.Pool(1) as pool:
            try:
                while waiting:
                    file = waiting.pop()
                    status, lines = pool.apply_async(_rechecked, (file,)).get(options.time_limit)
                    worst = max(worst, status)
                    if status == BAD_INPUT:
                        complain(f"{file}: {lines[0]}")
                    else:
                        print(*map(harmless, lines), sep="\n", flush=True)
            except multiprocessing.TimeoutError:
                complain(f"{file}: the check took more than {options.time_limit:g} s", "raise --time-limit")
                worst = BAD_INPUT
    return worst
