"""Counterexamples at edges, in limits and against chosen constants. The expectations are model-labelled."""

import pytest
from checked_once import STEPS

from bnd.derivation.checking import check
from bnd.elaborate.project import load
from bnd.kernel.terms import ONE, TWO, ZERO, exp, number, substitute, variable
from bnd.kernel.values import enclosure
from bnd.render.messages import counterexample, quantities
from bnd.search.budget import Budget
from bnd.search.refutation.edges import along_a_curve, at_a_point
from bnd.search.refutation.roots import roots


def checked(body):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"})
    assert report.errors == ()
    return report.theorems[0]


@pytest.mark.parametrize("body", (STEPS / "false_at_edges.txt").read_text().splitlines())
def test_a_false_claim_is_refuted(body):
    assert checked(body).verdict == "refuted"


@pytest.mark.parametrize(
    "body",
    [
        "large n; show 10^12/n -> 0 as n -> inf",
        "large n; show 1/log(log(log(n))) -> 0 as n -> inf",
        "large n; show log(n)^50 <= n as n -> inf",
        "large n; show 10^100*n <= n^2 as n -> inf",
        "large n; quantity a; given a -> 0 as n -> inf; show a^(1/1000) -> 0 as n -> inf",
        "large n; quantity c; given c <= 2^(10^9*n); show c <= 2^O(n)",
        "large n: int; show 0 < 1/2 + n - ceil(n) as n -> inf",
        "param c; assume c > 0; small h; given x <~ h; choose c; show x <= c*h",
        "param c; assume c > 0; small h, eps; given err <~ h; choose c, h = c*eps; show err <= eps",
        "param c; assume c > 0; large n; given x <= 1 as n -> inf; choose c; show x <= c as n -> inf",
        "small x; assume x < 1; show 1 - x^2 <~ 1 - x",
    ],
)
def test_sampling_alone_refutes_nothing_that_is_true(body):
    [block] = load(["t.bnd"], {"t.bnd": f"theorem t {{ {body} }}"}).blocks
    statement = block.statement
    values = {choice.scale: ONE for choice in statement.constants}
    last = len(statement.goals) - 1
    assert along_a_curve(statement, last, values, Budget(), 200) is None
    assert at_a_point(statement, last, values, Budget(), 100) is None


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "small gamma; assume gamma < 1; given loss <~ 1/(1 - gamma); show loss <~ 1",
            "loss is of the order t, not 1, along gamma = 1 - 1/t, as t -> infinity",
        ),
        ("large n; quantity a; given a -> 0; show n*a -> 0", "the givens allow a = 1/log(n)"),
        ("param a; assume a^2 = 2; large N; show N^a <~ N^1.414", "at a = sqrt(2)"),
        ("param c; assume c > 0; large n; choose c; show c*n <= sqrt(n)", "whatever is chosen for c"),
        ("real x, y; given x^2 + y^2 <= 1; show 3*x + 4*y <= 4.99", "x = 3/5, y = 4/5"),
    ],
)
def test_the_witness_is_told(body, words):
    result = checked(body)
    last = len(result.outcome.goals) - 1
    arguments = result.block, last, result.outcome.goals[last].counterexample
    assert words in "; ".join([*counterexample(*arguments), *quantities(*arguments)])


X = variable("x", "positive")


@pytest.mark.parametrize(
    ("left", "right", "count"),
    [(X * X + X, ONE, 2), (exp(TWO * X), TWO, 1), ((X - ONE) * (X - TWO), ZERO, 2), (TWO**X, number(7), 1)],
)
def test_roots_make_the_sides_equal(left, right, count):
    found = roots(X, left, right)
    assert len(found) == count
    assert all(enclosure(substitute(left - right, {X: root}), {}).contains(0) for root in found)


@pytest.mark.parametrize(
    "body",
    [
        "large t; quantity s; given s^2 = s + t^2; show t + 1/2 <= s",
        "real x; given x^5 + x = 3; show x <= 2",
        "param r: int; assume r >= 0; large N; given g(max(r, 1)) >~ N^3; given g(j + 2) >~ g(j)*N; "
        "show 1 <~ N",
        "large n; quantity w; given w*exp(w) = n; show w <= n",
        "large n; quantity a; given a >= n as n -> inf; given a <= n^2 - 100*n as n -> inf; show a -> inf",
        "large n, d, s; small t; assume s <= d, n*t^2 >= 8*s*ln(14*d/s); given q <= 1/n; show q <= 1",
    ],
)
def test_a_true_block_gets_its_model(body):
    assert checked(body).verdict == "proved"


@pytest.mark.parametrize(
    "givens",
    [
        "real x; given x^4 + 1 = x",
        "real x; given 2*floor(x) = 1",
        "real x; given 1/x = 0",
        "real x; given x^5 + x = 3, x <= 0",
        "quantity a; given a -> 0; given a >= 1 as n -> inf",
    ],
)
def test_givens_that_nothing_meets_prove_nothing(givens):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ large n; {givens}; show 1 <= n }}"})
    assert not report.ok


def test_a_claim_that_holds_at_the_root_alone_is_not_refuted():
    assert checked("param a; assume a^5 = a + 1; large N; show N^(a^5) <~ N^(a + 1)").verdict != "refuted"
