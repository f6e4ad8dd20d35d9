"""Every file in tests/cases comes out as it says."""

from functools import cache
from pathlib import Path

import pytest

from bnd.derivation.checking import check
from bnd.syntax import tree
from bnd.syntax.parser import parse

CASES = Path(__file__).parent / "cases"
BLOCKS = [
    pytest.param(path, item, id=f"{path.stem}-{item.name.name}")
    for path in sorted(CASES.glob("*.bnd"))
    for item in parse(path.read_text("utf-8"), str(path)).items
    if isinstance(item, tree.BlockSource) and item.keyword in ("theorem", "refute")
]


@cache
def report_of(path):
    return check([str(path)])


@pytest.mark.parametrize("path", sorted(CASES.glob("*.bnd")), ids=lambda path: path.stem)
def test_a_case_file_has_theorems_and_no_errors(path):
    assert report_of(path).errors == ()
    assert report_of(path).theorems


@pytest.mark.parametrize(("path", "block"), BLOCKS)
def test_a_block_comes_out_as_stated(path, block):
    verdicts = {checked.block.name: checked.verdict for checked in report_of(path).theorems}
    assert verdicts[block.name.name] == ("proved" if block.keyword == "theorem" else "refuted")


@pytest.mark.parametrize("path", sorted(CASES.glob("errors/*.bnd")), ids=lambda path: path.stem)
def test_an_error_is_at_the_marked_line(path):
    lines = path.read_text("utf-8").splitlines()
    marked = [number for number, line in enumerate(lines, 1) if line.endswith("# error")]
    report = check([str(path)])
    assert [error.span.line for error in report.errors] == marked
    assert not report.ok
    assert not report.theorems
