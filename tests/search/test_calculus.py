"""exp, ln, rounding and sums, where constants count. The expectations are model-labelled."""

import pytest
from checked_once import STEPS

from bnd.derivation.checking import check
from bnd.kernel.context import Context
from bnd.kernel.forms import Forms
from bnd.search.budget import Budget
from bnd.search.strategies import analytic

TRUE, FALSE = ((STEPS / f"{kind}_calculus.txt").read_text("utf-8").splitlines() for kind in ("true", "false"))


def checked(body, seconds=10):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"}, seconds=seconds)
    assert report.errors == ()
    return report.theorems[0]


@pytest.mark.parametrize("body", TRUE)
def test_a_true_claim_is_proved(body):
    assert checked(body).verdict == "proved"


@pytest.mark.parametrize("body", FALSE)
def test_a_near_miss_is_not_proved(body):
    assert checked(body, seconds=0.5).verdict != "proved"


@pytest.mark.parametrize("body", FALSE)
def test_the_kernel_stops_a_near_miss_that_the_points_let_through(body, monkeypatch):
    monkeypatch.setattr(analytic.Bounds, "allows", lambda *_, **__: True)
    assert checked(body, seconds=0.5).verdict != "proved"


@pytest.mark.parametrize(
    "body",
    [
        "small h; show exp(h) <= 1 + h",
        "large N, M; show N*M <= N^2 + M^2",
        "positive x, y; show ln(x + y) <= ln(x) + ln(y) + 1",
    ],
)
def test_a_goal_that_is_false_or_algebraic_is_declined_without_a_step(body):
    context = Context(checked(body).block.statement, Forms()).choosing(()).proving(0, frozenset())
    assert analytic.otherwise(context, Budget().limited(0)) is None


def test_the_same_goal_gets_the_same_proof():
    body = "small p, q; assume p < 1, q < 1; show p*ln(p/q) + (1 - p)*ln((1 - p)/(1 - q)) >= 2*(p - q)^2"
    first, second = (checked(body).outcome.certificate for _ in range(2))
    assert first is not None and first == second
