"""What is printed beside a verdict works when it is pasted, and what does not work is not printed."""

from dataclasses import replace

import pytest

from bnd.analysis.simplification import Simplifier
from bnd.derivation import reading_back
from bnd.derivation.checking import check
from bnd.derivation.derive import solving
from bnd.derivation.derive.request import derive
from bnd.kernel.terms import HALF, ONE
from bnd.notation import text
from bnd.render.json_report import report_json
from bnd.search import verdicts
from bnd.search.rates import optimum


def reported(lines):
    report = report_json(check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {lines} }}"}))
    assert not report["errors"], report["errors"]
    return report["theorems"][0]


def pasted(values):
    return "; ".join(f"choose {scale} = {value}" for scale, value in values.items())


@pytest.mark.parametrize(
    ("lines", "constant"),
    [
        ("param r; assume r^2 < 1; given q*(1 - r^2) <= h", "1/(1 - r^2)"),
        ("param r; assume r^2 > 4; given q*sqrt(r^2 - 4) <= h", "(r^2 - 4)^(-1/2)"),
        ("param r; assume r^2 < 1; given q*(1 - r^2) <= (2 - r)*h", "(2 - r)/(1 - r^2)"),
        ("param a, b; assume a*b > 0; given q*a*b <= h", "1/(a*b)"),
        ("param r; assume r != 0; given q*r^2 <= h", "r^-2"),
        ("param a, b; assume a > 0, b >= 1, a*b < 1; given q*(1 - a) <= h", "1/(1 - a)"),
        ("given q <= h/3", "1/3"),
    ],
)
def test_a_constant_is_positive_and_serves(lines, constant):
    [goal] = reported(f"small h; {lines}; show q <~ h")["goals"]
    assert goal["constant"] == constant
    assert reported(f"small h; {lines}; show q <= ({constant})*h")["verdict"] == "proved"


def test_a_constant_may_mention_the_index_of_a_family():
    assert reported("small h; given f(j) <= 2^j*h; show f(j) <~ h")["goals"][-1]["constant"] == "2^j"


@pytest.mark.parametrize(
    ("assumptions", "error", "bound"),
    [
        ("param a, b; assume a > 0, b >= 1, a*b < 1", "(1 - a)^n", "eps^(ln(2)/ln(1 - a))"),
        ("param r; assume r^2 > 4", "(r^2 - 1)^-n", "eps^(-ln(2)/ln(r^2 - 1))"),
        ("param r; assume r^2 < 1, r != 0", "(1 - r^2)^n", "eps^(-ln(2)/(-ln(1 - r) - ln(r + 1)))"),
    ],
)
def test_a_best_rate_is_defined(assumptions, error, bound):
    lines = f"{assumptions}; small eps; large n; given error <~ {error}; given cost <~ 2^n; show error <~ eps"
    [regime] = reported(f"{lines}; choose n; minimize cost")["regimes"]
    assert (regime["bound"], regime["certified"]) == (bound, True) and regime["exponent"]
    assert reported(f"{lines}; {pasted(regime['values'])}; show cost <~ {bound}")["verdict"] == "proved"


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("small x; given error <~ x; show error <~ eps^2", "eps^2"),
        ("param a; small x; given error <~ x; show error <~ eps^a", "min(1, eps^a)"),
        ("large n; small x; given error <~ x/n; show error <~ eps", "min(1, n * eps)"),
        ("large n, x: int; given error <~ 1/(n*x); show error <~ eps", "max(1, 1/(n * eps))"),
        ("large x: int; given error <= 2^-x; show error <= eps", "max(1, ln(1/eps))/ln(2)"),
        ("input large d; small x; given error <~ poly(d)*x; show error <~ eps", "eps/poly(d)"),
        (
            "slack s; small x; given error <~ x^(1 - s); show error <~ eps; show 1/x <~ eps^-(1 + s)",
            "eps^((s + 2)/2)",
        ),
        (
            "slack s; small x; given error <~ x^(1 - s); show error <~ eps; show 1/x <~ eps^-1.01",
            "eps^(201/200)",
        ),
    ],
)
def test_a_choice_works_as_it_is_written(lines, value):
    [piece] = reported(f"small eps; {lines}; choose x")["choices"]
    assert piece["values"] == {"x": value}
    assert reported(f"small eps; {lines}; choose x = {value}")["verdict"] == "proved"


def test_each_range_of_the_parameters_has_its_choice():
    goals = "show error <~ eps, 1/h <~ 1/eps when b > 1; show error <~ eps^2 when b <= 1"
    assert reported(f"param b; small eps, h; given error <~ h; choose h; {goals}")["choices"] == [
        {"when": ["b <= 1"], "values": {"h": "eps^2"}},
        {"when": ["b > 1"], "values": {"h": "eps"}},
    ]


def test_the_best_choice_stays_in_its_range():
    lines = "large n, q, B; given cost <~ q*B + n/B"
    [regime] = reported(f"{lines}; choose B; minimize cost")["regimes"]
    assert reported(f"{lines}; {pasted(regime['values'])}; show cost <~ {regime['bound']}")["ok"]


SCHEME = (
    "param a; assume a > 0; small eps, h; given error <~ h^a; given cost <~ 1/h; show error <~ eps; choose h"
)


def test_a_wrong_choice_is_withheld(monkeypatch):
    monkeypatch.setattr(Simplifier, "tidy", lambda self, term, join=True: term**HALF)
    found = reported(SCHEME)
    assert (found["verdict"], found["choices"]) == ("proved", []) and found["withheld"]


@pytest.mark.parametrize("spoil", [lambda bound: bound**HALF, lambda bound: bound * bound])
def test_a_wrong_best_rate_is_unknown(monkeypatch, spoil):
    monkeypatch.setattr(optimum, "tidied", lambda regime, _: replace(regime, bound=spoil(regime.bound)))
    found = reported(f"{SCHEME}; minimize cost")
    assert (found["verdict"], found["regimes"]) == ("unknown", [])


def test_it_is_never_guessed_that_the_goals_cannot_be_met():
    found = reported("small eps; large N; given error <~ 1/floor(N); choose N; show error <~ eps; minimize N")
    assert found["verdict"] != "refuted" and all(regime["bound"] for regime in found["regimes"])


def test_a_wrong_exponent_is_withheld(monkeypatch):
    monkeypatch.setattr(optimum, "tidied", lambda regime, _: replace(regime, exponent=regime.exponent + ONE))
    [regime] = reported(f"{SCHEME}; minimize cost")["regimes"]
    assert regime["bound"] and regime["exponent"] is None


def test_it_is_the_text_that_is_checked(monkeypatch):
    monkeypatch.setattr(reading_back, "text", lambda subject: text(subject).replace("(1/a)", "a"))
    assert reported(SCHEME)["choices"] == []


@pytest.mark.parametrize(
    "spoil", [lambda constant: -constant, lambda constant: constant * HALF * HALF * HALF]
)
def test_a_wrong_constant_is_withheld(monkeypatch, spoil):
    explicit = verdicts._explicit_constant
    monkeypatch.setattr(verdicts, "_explicit_constant", lambda *arguments: spoil(explicit(*arguments)))
    [goal] = reported("param r; assume r^2 < 1; small h; given q*(1 - r^2) <= h; show q <~ h")["goals"]
    assert (goal["verdict"], goal["constant"]) == ("proved", None)


def test_derive_prints_no_wrong_exponent(monkeypatch):
    source = """kind net { error, cost }
    estimate mine: net { param a; assume a > 0; small h; given error <~ h^a; given cost <~ 1/h }"""
    assert [text(route.exponent) for route in derive("t.bnd", "mine", texts={"t.bnd": source}).routes] == [
        "1/a"
    ]
    monkeypatch.setattr(solving, "tidy", lambda term, _: term * HALF)
    found = derive("t.bnd", "mine", texts={"t.bnd": source})
    assert not found.routes and found.closed
