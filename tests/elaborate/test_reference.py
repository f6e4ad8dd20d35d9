"""docs/language.md says what the checker does."""

from pathlib import Path

import pytest

from bnd import limits
from bnd.derivation.checking import check

REFERENCE = Path(__file__).parents[2] / "docs" / "language.md"


def test_its_examples_come_out_as_stated():
    report = check([str(REFERENCE)])
    assert report.errors == ()
    assert len(report.theorems) >= 10
    assert [checked.block.name for checked in report.theorems if not checked.ok] == []


@pytest.mark.parametrize(
    "name",
    ["STATEMENT_CHARACTERS", "NESTING", "DEPTH", "DIGITS", "TERM_SIZE", "DEGREE", "MONOMIALS", "INSTANCES"],
)
def test_it_states_the_limits(name):
    section = REFERENCE.read_text("utf-8").partition("## Limits")[2]
    assert f" {getattr(limits, f'MAX_{name}'):,} " in section
