"""Each ui/NAME.bnd is checked, and what is printed must be ui/NAME.out. BND_BLESS=1 rewrites those files.

So that blessing cannot hide a fault, each line that a message points at is also marked in the source.
"""

import os
import re
from pathlib import Path

import pytest

from bnd.cli import main

UI = Path(__file__).parent / "ui"


@pytest.mark.parametrize("source", sorted(UI.glob("*.bnd")), ids=lambda path: path.stem)
def test_output(source, capsys, monkeypatch):
    monkeypatch.chdir(UI)
    lines = source.read_text(encoding="utf-8").split("\n")
    flags = lines[0].removeprefix("# flags:").split() if lines[0].startswith("# flags:") else []
    status = main(["check", source.name, *flags])
    printed = capsys.readouterr().out

    marks = (re.search(r"# (error|refuted|unknown)$", line) for line in lines)
    marked = {(mark[1], str(number)) for number, mark in enumerate(marks, 1) if mark}
    assert set(re.findall(r"^(\w+): .*\n *--> .*:(\d+):\d+$", printed, re.MULTILINE)) == marked
    assert bool(status) == bool(marked)

    expected = source.with_suffix(".out")
    if os.environ.get("BND_BLESS"):
        expected.write_text(printed, encoding="utf-8")
    assert printed == expected.read_text(encoding="utf-8")
