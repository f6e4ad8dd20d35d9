"""Every file in tests/cases and in theorems comes out as it says."""

import pytest
from checked_once import CASES, FOLDER, SHIPPED, report_of

from bnd.derivation.checking import check
from bnd.syntax import tree
from bnd.syntax.parser import parse

BLOCKS = [
    pytest.param(path, item, id=f"{path.stem}-{item.name.name}")
    for path in CASES
    for item in parse(path.read_text("utf-8"), str(path)).items
    if isinstance(item, tree.BlockSource) and item.keyword in ("theorem", "refute")
]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_case_file_has_theorems_and_no_errors(path):
    assert report_of(path).errors == ()
    assert report_of(path).theorems


@pytest.mark.parametrize(("path", "block"), BLOCKS)
def test_a_block_comes_out_as_stated(path, block):
    verdicts = {checked.block.name: checked.verdict for checked in report_of(path).theorems}
    assert verdicts[block.name.name] == ("proved" if block.keyword == "theorem" else "refuted")


@pytest.mark.parametrize("folder", SHIPPED, ids=lambda folder: folder.name)
def test_the_shipped_theorems_come_out_as_stated(folder):
    report = report_of(folder)
    assert report.errors == ()
    assert report.theorems
    assert [checked.block.name for checked in report.theorems if not checked.ok] == []


@pytest.mark.parametrize("path", ["manuscript", "manuscript/main.tex"])
def test_the_manuscript_is_checked_with_its_section_and_without_its_draft(path):
    report = check([str(FOLDER / path)])
    assert report.errors == ()
    assert sorted((checked.block.name, checked.verdict) for checked in report.theorems) == [
        ("cost_of_exact_sampling", "refuted"),
        ("inner_iteration", "proved"),
        ("sampling_cost", "proved"),
        ("strong_error", "proved"),
    ]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("errors/*.bnd")), ids=lambda path: path.stem)
def test_an_error_is_at_the_marked_line(path):
    lines = path.read_text("utf-8").splitlines()
    marked = [number for number, line in enumerate(lines, 1) if line.endswith("# error")]
    report = check([str(path)])
    assert [error.span.line for error in report.errors] == marked
    assert not report.ok
    assert not report.theorems
