"""Commands, each in a new process whose bytecode is compiled."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from drawn import drawn
from measuring import LIBRARY, LONG, Target, duration, megabytes, print_table

BND = ("-P", "-m", "bnd")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
ESTIMATE = """\
import generic_bounds

estimate own: fixed_time {
  param gamma; assume gamma > 0; small delta
  given error <~ delta; given width <~ delta^-gamma
  given depth <~ 1; given norm(j) <~ 1; given stability <~ 1
}
"""


class Run(NamedTuple):
    seconds: float
    memory: int
    cores: float  # processor time over wall time
    status: int

    @property
    def ok(self):
        return self.status == 0


def launched(options, *arguments):
    command = [sys.executable, Path(__file__).with_name("launch.py"), sys.executable, *arguments]
    figures = json.loads(subprocess.check_output(command, env=ENVIRONMENT))
    return Run(figures[options.clock], figures["memory"], figures["cpu"] / figures["wall"], figures["status"])


def saved(options, name, source):
    path = options.folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(source, encoding="utf-8")
    return path


def commands(options):
    one = saved(options, "one.bnd", drawn("paper_like", options.seed, 1))
    own = saved(options, "own.bnd", ESTIMATE)
    wrong = drawn("paper_like", options.seed, 1, start=3).replace("refute", "theorem")
    library = one if options.quick else LIBRARY
    found = {
        "import": ("-c", "import lark, networkx, sympy"),
        "check one": (*BND, "check", one),
        "check library": (*BND, "check", library),
    }
    if not options.quick:
        derive = (*BND, "derive", own, "--from", "own", "--minimize", "width")
        found |= {
            "check one false theorem, with repairs": (*BND, "check", saved(options, "wrong.bnd", wrong)),
            "check library --json": (*BND, "check", library, "--json"),
            "derive a PINN": (*derive, "--to", "pinn"),
            "derive all targets": derive,
            "graph library as SVG": (*BND, "graph", library, "-o", options.folder / "map.svg"),
            "graph library as HTML": (*BND, "graph", library, "-o", options.folder / "map.html"),
            "API: check one": ("-c", "import bnd, sys; sys.exit(not bnd.check(sys.argv[1]).ok)", one),
            "API: graph library": ("-c", "import bnd, sys; bnd.graph(sys.argv[1])", library),
        }
    return found


def cold(options):
    named = commands(options)
    runs = {name: [] for name in named}
    # In rounds, so that a slow spell of the machine hits all alike. The first round compiles the bytecode.
    for _ in range(options.repeats + 1):
        for name, arguments in named.items():
            if len(runs[name]) < 3 or min(runs[name]).seconds < 2 * LONG:
                runs[name].append(launched(options, *arguments))
    # One failed run is enough to be reported.
    least = {name: min(found, key=lambda run: (run.ok, run.seconds)) for name, found in runs.items()}
    floor = least["import"].seconds
    rows = [
        [
            name,
            duration(run.seconds),
            f"{run.seconds / floor:.2f}",
            megabytes(run.memory),
            run.status,
        ]
        for name, run in least.items()
    ]
    print_table("Cold starts", ["Command", "Time", "Times the import", "Peak memory", "Exit status"], rows)
    print(
        '\nThe import is `python -c "import lark, networkx, sympy"`. One theorem is the first of paper_like.'
    )
    for name, measure, limit in (
        ("check one", "Cold `bnd check` of one theorem", 1.25),
        ("check library", "Cold `bnd check theorems/generic_bounds`", 3),
    ):
        run = least[name]
        measured = f"{run.seconds / floor:.2f} times ({duration(run.seconds)})"
        yield Target(measure, measured, f"{limit} times the import", run.ok and run.seconds <= limit * floor)
    for name, measure in (
        ("derive all targets", "`bnd derive`, all targets"),
        ("graph library as SVG", "`bnd graph` of the library"),
    ):
        if run := least.get(name):
            yield Target(f"Cold {measure}", duration(run.seconds), "under 3 s", run.ok and run.seconds < 3)
