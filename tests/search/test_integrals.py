"""Series and integrals of formulas: verdicts, regimes at random, divergence, and a proof in words."""

import random
import re
from fractions import Fraction

import pytest
from checked_once import STEPS

from bnd.cli import main
from bnd.derivation.checking import check
from bnd.elaborate.project import load
from bnd.kernel.terms import ONE
from bnd.search.decide import decide

TEXT = (STEPS / "integrals.bnd").read_text("utf-8")
SOURCES = re.split(r"(?m)^(?=theorem |refute )", TEXT)[1:]


def outcome(source):
    project = load(["t.bnd"], {"t.bnd": source})
    assert not project.errors
    return decide(project.blocks[-1].statement)


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.split()[1])
def test_a_block_comes_out_as_stated(source):
    assert outcome(source).verdict == ("proved" if source.startswith("theorem") else "refuted")


@pytest.mark.parametrize("seed", range(10))
def test_an_integral_near_a_pole_has_its_rate_and_no_better(seed):
    dice = random.Random(seed)
    a, b = (Fraction(dice.randint(low, 6), 2) for low in (-1, 1))
    a = b - 1 if seed % 3 == 0 else a
    rate = "log(1/h)" if b - a == 1 else f"h^({min(0, 1 + a - b)})"
    whole, loss = f"integral(x = 0..1, x^({a})/(x + h)^({b}))", dice.choice(["1", "log(1/h)"])
    claim = dice.choice([f"{whole} <~ {rate}/{loss}", f"{rate}*{loss} <~ {whole}"])
    assert outcome(f"theorem t {{ small h; show {claim} }}").verdict == (
        "proved" if loss == "1" else "refuted"
    )


def test_a_divergent_series_is_shown_as_infinite():
    [goal] = outcome("theorem t { param p; assume p >= 1; show sum(k = 1..inf, k^-p) <= 9 + p }").goals
    assert [*goal.counterexample.params.values()] == [ONE]
    assert goal.counterexample.sides == ("inf", "10.00")


@pytest.mark.parametrize("left", ["min(1, S)", "1/(1 + S)", "0*S"])
def test_a_side_that_stays_finite_is_not_refuted_by_its_series(left):
    claim = left.replace("S", "sum(k = 1..inf, 1/k)")
    project = load(["t.bnd"], {"t.bnd": f"theorem t {{ small h; show {claim} <= 1 + h }}"})
    assert project.errors or decide(project.blocks[-1].statement, seconds=0.2).verdict == "unknown"


def test_the_best_rate_goes_through_a_tail():
    given = "given risk <~ K/n + sum(k = K..inf, k^-3)"
    source = f"theorem t {{ large n; large K: int; {given}; choose K; minimize risk }}"
    [regime] = check(["t.bnd"], texts={"t.bnd": source}).theorems[0].outcome.regimes
    assert regime.certified and Fraction(regime.exponent.name) == Fraction(-2, 3)


def test_the_proof_names_the_cut_and_the_antiderivatives(tmp_path, capsys):
    path = tmp_path / "t.bnd"
    path.write_text("theorem t { small h; show integral(t = 0..inf, t*exp(-h*t)) <~ h^-2 }", "utf-8")
    assert main(["explain", str(path)]) == 0
    words = " ".join(capsys.readouterr().out.split())
    assert "at 1/h." in words and "An antiderivative of 2 * t is t^2." in words
