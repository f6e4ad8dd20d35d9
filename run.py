#!/usr/bin/env python3
"""Runs bnd from this checkout, and sets up .venv when that is needed.

python3 run.py check theorems/generic_bounds    any bnd command
python3 run.py test                             the tests; further arguments go to pytest
python3 run.py bench                            the benchmark, beside z3; see its --help
python3 run.py playground                       builds the site for browsers and serves it; needs Node.js
"""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SET_UP_FAILED = 3  # bnd itself exits with 1 for a refuted theorem and 2 for faulty input


def step(*command: object) -> None:
    import subprocess

    words = [str(word) for word in command]
    # Standard output is kept for the command that was asked for, which may print JSON.
    if subprocess.call(words, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr):
        print("run.py: set-up failed at:", *words, file=sys.stderr)
        sys.exit(SET_UP_FAILED)


def set_up(extra: str = "") -> None:
    stamp = VENV / f"installed-{extra or 'base'}"
    # An editable install holds the checkout's path, so a moved checkout needs a new one.
    wanted = os.fsencode(ROOT) + b"\n" + (ROOT / "pyproject.toml").read_bytes()
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"run.py: setting up {VENV}", file=sys.stderr)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        step(sys.executable, "-m", "venv", "--clear", VENV)
    requirement = f".[{extra}]" if extra else "."
    step(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    stamp.write_bytes(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        print("run.py: bnd needs Python 3.11 or later, not", sys.version.split()[0], file=sys.stderr)
        return SET_UP_FAILED
    # Without bytecode, compiling bnd would take longer than most checks.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] == ["test"]:
        set_up("dev")
        os.chdir(ROOT)
        # The tests of one file share what they have checked, so each file stays on one core.
        command = [str(PYTHON), "-m", "pytest", "-n", "auto", "--dist", "loadfile", "-m", "not thorough"]
        command += arguments[1:]  # a later -m replaces this one
    elif arguments[:1] == ["bench"]:
        set_up("dev" if "playground" in arguments else "lsp")
        command = [str(PYTHON), str(ROOT / "tests/benchmark/run.py"), *arguments[1:]]
    elif arguments[:1] == ["playground"]:
        set_up()
        command = [str(PYTHON), str(ROOT / "checker/playground/build.py"), *arguments[1:]]
    else:
        set_up()
        command = [str(PYTHON), "-P", "-m", "bnd", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    import subprocess

    return subprocess.call(command)  # on Windows, exec would return to the shell at once


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
