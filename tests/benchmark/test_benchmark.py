"""The benchmark runs, its inputs are as stated, and its encoding agrees with bnd. Nothing here is timed."""

import subprocess
import sys
from pathlib import Path

import pytest
from growing import SHAPES

import bnd
from bnd.derivation.checking import check, task_of
from bnd.elaborate.project import load

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmark forks")


def benchmark(*arguments):
    return subprocess.check_output(
        [sys.executable, Path(__file__).with_name("run.py"), "--quick", *arguments], text=True
    )


def test_the_families_come_out_as_stated(tmp_path):
    benchmark("--dump", tmp_path)
    report = check([str(tmp_path)])
    assert report.ok
    assert {checked.verdict for checked in report.theorems} == {"proved", "refuted"}


def test_z3_gives_the_same_verdicts():
    printed = benchmark("--only", "theorems", "--corpus", "numeric", "--corpus", "cases")
    assert "| numeric, numeric exponents, proved | 3 |" in printed
    assert "| cases, symbolic exponents, refuted | 1 |" in printed
    assert "the encoding says" not in printed
    assert "| `two_frequency_triples`" in printed


def test_a_goal_is_charged_with_all_but_the_searches_for_the_others(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    from slips import timed

    project = load(["t.bnd"], {"t.bnd": "theorem t { small h; show h^2 <~ h; show h <~ h^2 }"})
    outcome, times = timed(task_of(project, project.blocks[0], 10))
    assert [goal.verdict for goal in outcome.goals] == ["proved", "refuted"]
    assert times.searches[0] > 0 < times.searches[1]
    assert times.of_goals() == pytest.approx([times.seconds - times.searches[other] for other in (1, 0)])


@pytest.mark.parametrize("name", SHAPES["lines"])
def test_a_dozen_exact_lines_remainders_or_sources_are_proved(tmp_path, name):
    (tmp_path / "t.bnd").write_text(SHAPES["lines"][name]("t", 12, True))
    assert bnd.check(tmp_path / "t.bnd")["t"].verdict == "proved"
