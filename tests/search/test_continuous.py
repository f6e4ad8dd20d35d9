"""Functions of time: verdicts, the regularity of witnesses and bound functions, and a proof in words."""

import random
import re

import pytest
from checked_once import STEPS
from test_forged_witnesses import Block, J, n

from bnd.cli import main
from bnd.derivation.checking import check
from bnd.elaborate.project import load
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, ceil, maximum, rebuilt
from bnd.search.decide import decide

SOURCES = re.split(r"(?m)^(?=theorem |refute )", (STEPS / "in_time.bnd").read_text("utf-8"))[1:]


def verdict(source):
    project = load(["t.bnd"], {"t.bnd": source})
    assert not project.errors
    return decide(project.blocks[-1].statement).verdict


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.split()[1])
def test_a_block_comes_out_as_stated(source):
    assert verdict(source) == ("proved" if source.startswith("theorem") else "refuted")


@pytest.mark.parametrize("seed", range(8))
def test_a_linear_inequality_gives_its_solution_and_nothing_less(seed):
    dice = random.Random(seed)
    a, b, c = dice.choice([-3, -1, 2]), dice.randint(1, 4), dice.randint(0, 3)
    law = dice.choice(
        [
            f"given w(0) <= {c}; given w'(t) <= {a}*w(t) + {b}",
            *[f"given w(t) <= {c} + integral(s = 0..t, {a}*w(s) + {b})"] * (a > 0),
        ]
    )
    factor = dice.choice(["1", "9/10"])
    solution = f"({c} + {b}/({a}))*exp({a}*t) - {b}/({a})"
    always = "for t in [0, inf)"
    block = f"theorem t {{ quantity w(t); {law} {always}; show w(t) <= {factor}*({solution}) {always} }}"
    assert verdict(block) == ("proved" if factor == "1" else "refuted")


def test_a_witness_has_to_be_smooth_all_over_the_range():
    block = Block("quantity w(t); given w(0) = 0; given w(t)*w'(t) <= 1 for t in [0, 1]; show w(1) <= 1/2")
    assert block.is_refuted_by({}, {"w": J})
    for rough in (J**HALF, ceil(J), rebuilt("abs", (J - HALF,)) + J - HALF):
        assert not block.is_refuted_by({}, {"w": rough})
    assert not block.is_refuted_by({}, {("w", 1): 1, "w": 0})


def test_only_a_power_above_one_smooths_a_kink():
    block = Block("quantity w(t); given w(0) = 0; given w'(t) <= 4 for t in [0, 2]; show w(2) <= 1/2")
    assert block.is_refuted_by({}, {"w": maximum(ZERO, J - ONE) ** TWO})
    assert not block.is_refuted_by({}, {"w": maximum(ZERO, J - ONE)})


def test_a_witness_under_an_integral_has_to_be_continuous():
    block = Block("quantity f(t); given integral(t = 0..1, f(t)) <= 2; show f(1) <= 1/2")
    assert block.is_refuted_by({}, {"f": J})
    for rough in (ceil(J), J ** n(-0.5)):
        assert not block.is_refuted_by({}, {"f": rough})
    assert not block.is_refuted_by({}, {("f", 1): 1, "f": 0})


USED = """
theorem decay {
  positive T; quantity w(t)
  given w'(t) <= -w(t) for t in [0, T]
  show w(T) <= w(0)*exp(-T)
}
theorem area {
  positive T; quantity w(t)
  given w(t) <= 1 for t in [0, T]
  show integral(t = 0..T, w(t)) <= T
}
"""


@pytest.mark.parametrize(
    ("givens", "step", "lacks"),
    [
        (["u'(t) <= -2*u(t) for t in [0, inf)"], "decay", ""),
        (["u'(t) <= -u(t) for t in [0, 1]", "u'(t) <= -u(t) for t in (1, inf)"], "decay", "continuously"),
        (["u'(t) <= -u(t) for t in [0, T)"], "decay", "continuously"),
        (["u(t) <= 1 for t in [0, T]"], "area", "continuous,"),
    ],
)
def test_a_host_has_to_say_that_a_bound_function_is_regular(givens, step, lacks):
    lines = "; ".join(f"given {given}" for given in givens)
    host = f"theorem host {{ positive T; quantity u(t); {lines}; use {step}(w = u); show u(T) <= u(0) }}"
    report = check(["t.bnd"], texts={"t.bnd": USED + host})
    assert [f"takes `u` to be {lacks}" in error.message for error in report.errors] == [True] * bool(lacks)
    assert report.ok == (not lacks)


def test_a_proof_is_told_by_its_comparison(tmp_path, capsys):
    (path := tmp_path / "t.bnd").write_text(USED, encoding="utf-8")
    main(["explain", str(path)])
    told = " ".join(capsys.readouterr().out.split())
    assert re.search(
        r"excess of w\(\w\) over w\(0\) \* exp\(-\w\)\. .* at most -1 times itself, by \(H1\)", told
    )
