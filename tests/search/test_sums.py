"""Sums of unknown sequences: proofs, slips that get none, exponents at random, choices, and the words."""

import random
import re
from fractions import Fraction

import pytest
from checked_once import STEPS

from bnd.cli import main
from bnd.elaborate.project import load
from bnd.kernel.check import Ledger, run
from bnd.kernel.forms import Forms
from bnd.search.budget import Budget, giving_way
from bnd.search.decide import decide
from bnd.search.proofs.proving import start
from bnd.search.sums.strategy import prove

TEXT = (STEPS / "sums.bnd").read_text("utf-8")
SOURCES = {source.split()[1]: source for source in re.split(r"(?m)^(?=theorem )", TEXT)[1:]}


def statement_of(source):
    project = load(["t.bnd"], {"t.bnd": source})
    assert not project.errors
    return project.blocks[-1].statement


def is_proved(source):
    """Each goal alone, by this strategy alone."""
    statement = statement_of(source)
    context = start(statement, Forms(), Budget()).context.choosing(())
    with giving_way():
        for position in range(len(statement.goals)):
            inner = context.proving(position, frozenset())
            run(inner, prove(inner, Budget().busy_with("sums.strategy")), Ledger())
        return True
    return False


@pytest.mark.parametrize("name", SOURCES)
def test_a_block_is_proved(name):
    assert is_proved(SOURCES[name])


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("written_telescope", "a[n] - a[0]", "a[n] - a[1]"),
        ("one_term_and_a_shift", "show a[n]", "show a[n + 1]"),
        ("harmonic_mean", "n^2", "2*n^2"),
        ("two_halves", "k = m + 1..n", "k = m + 2..n"),
        ("stationary", "2*n*", "n*"),
        ("series_tail", "N + 1..inf", "1..inf"),
    ],
)
def test_a_slip_is_not_proved(name, right, wrong):
    assert right in SOURCES[name]
    assert not is_proved(SOURCES[name].replace(right, wrong))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.thorough
def test_holder_has_its_power_of_the_length_and_no_lower_one(seed):
    dice = random.Random(seed)
    p, q = dice.randint(2, 5), dice.randint(3, 6)
    power = 1 - Fraction(1, p) - Fraction(1, q) - Fraction(seed % 2, 10)
    norms = f"sum(i = 1..n, a[i]^{p})^(1/{p})*sum(j = 0..n - 1, b[j + 1]^{q})^(1/{q})"
    goal = f"sum(k = 1..n, a[k]*b[k]) {dice.choice(['<=', '<~'])} n^({power})*{norms}"
    statement = statement_of(f"theorem t {{ large n: int; quantity a[k], b[k]; show {goal} }}")
    assert decide(statement).verdict == ("refuted" if seed % 2 else "proved")


def test_a_step_size_is_found():
    source = """theorem t {
      large n: int; small h; quantity f[k], g[k]
      given f[0] <~ 1
      given f[k + 1] <= f[k] - h*g[k] + O(h^2) for k = 0..n - 1
      choose h
      show min(k = 0..n - 1, g[k]) <~ 1/sqrt(n)
    }"""
    assert decide(statement_of(source)).verdict == "proved"


def test_the_proof_is_told_and_its_certificate_is_checked(tmp_path, capsys):
    path = tmp_path / "t.bnd"
    path.write_text(SOURCES["heat_energy"] + SOURCES["cauchy_schwarz"], "utf-8")
    assert main(["explain", str(path)]) == 0
    words = " ".join(capsys.readouterr().out.split())
    assert "by (H1). These telescope to" in words
    assert "The Cauchy-Schwarz inequality gives" in words
    assert main(["certify", "-o", str(tmp_path), str(path)]) == 0
    assert main(["recheck", *map(str, tmp_path.glob("*.json"))]) == 0
