from fractions import Fraction

import pytest

from bnd.derivation.checking import check
from bnd.derivation.derive.request import derive


@pytest.fixture
def derived(tmp_path):
    """Derives from a text, and checks each source afresh, saved beside it."""

    def run(source, *arguments, **options):
        file = tmp_path / "own.bnd"
        file.write_text(source, encoding="utf-8")
        found = derive(str(file), *arguments, **options)
        for route in found.routes:
            saved = tmp_path / "saved.bnd"
            saved.write_text(route.source, encoding="utf-8")
            report = check([str(saved)])
            assert report.ok and len(report.theorems) == 1, route.source
        return found

    return run


@pytest.fixture
def evaluate():
    """Python reads these formulas too."""
    return lambda formula, **point: eval(
        formula.replace("^", "**"), {k: Fraction(v) for k, v in point.items()}
    )
