"""Arguments whose verdicts were worked out before they were run. The expectations are model-labelled."""

from functools import cache

import pytest
from checked_once import FOLDER, STEPS

from bnd.derivation.checking import check


def steps(name):
    """One theorem's body on each line."""
    return (STEPS / name).read_text("utf-8").splitlines()


def verdict(body):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"})
    assert report.errors == ()
    return report.theorems[0].verdict


@cache
def report_of(path, seconds=10):
    return check([str(path)], seconds=seconds)


@pytest.mark.parametrize("body", steps("true_steps.txt"))
def test_a_true_step_is_proved(body):
    assert verdict(body) == "proved"


@pytest.mark.parametrize("body", steps("false_steps.txt"))
def test_a_false_step_is_refuted(body):
    assert verdict(body) == "refuted"


@pytest.mark.parametrize("path", sorted(FOLDER.glob("arguments/*.bnd")), ids=lambda path: path.stem)
@pytest.mark.thorough
def test_arguments_come_out_as_stated(path):
    report = report_of(path)
    assert report.errors == ()
    assert report.theorems
    assert [checked.block.name for checked in report.theorems if not checked.ok] == []


def test_what_is_beyond_reach_is_never_decided_wrongly():
    report = report_of(FOLDER / "hard" / "beyond_reach.bnd", 1)
    assert report.errors == ()
    assert report.theorems
    assert [c.block.name for c in report.theorems if not c.ok and c.verdict != "unknown"] == []
