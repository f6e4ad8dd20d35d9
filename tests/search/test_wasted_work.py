"""What the search spares itself. Work is counted, since times depend on the machine."""

import pytest
from flint import ctx

from bnd.derivation.checking import check
from bnd.elaborate.project import load
from bnd.kernel.forms import Forms
from bnd.kernel.terms import ONE, variable
from bnd.search import strategies
from bnd.search.analytic.ranges import BITS, Bounds, KnownSign
from bnd.search.budget import Budget, OutOfSteps, giving_way
from bnd.search.proofs import proving


def verdict(body):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"})
    assert report.errors == ()
    return report.theorems[0].verdict


def test_a_search_pauses_whenever_its_work_has_doubled():
    budget, pauses = Budget(), []
    budget.pause_after(10, pauses.append)
    for _ in range(100):
        budget.deeper().limited(5).spend()
    assert pauses == [11, 21, 41, 81]


def test_work_counts_against_no_limit_on_steps():
    budget = Budget()
    budget.capped(1).spend(work=1000)
    with pytest.raises(OutOfSteps):
        budget.for_work(100).spend(work=1000)


@pytest.mark.parametrize(("steps", "attempts"), [(10, 1), (2, 3)])
def test_a_failed_attempt_is_made_again_only_if_it_was_cut_short(steps, attempts):
    whole, made = Budget(), []

    def attempt():
        made.append(None)
        with giving_way():
            part.spend(5)

    for _ in range(3):
        part = whole.capped(steps)
        assert part.once("the claim", attempt) is None
    assert len(made) == attempts


@pytest.mark.parametrize(("goal", "expected"), [("h <~ h^2", "refuted"), ("h^2 <~ h", "proved")])
def test_a_long_search_for_a_proof_is_overtaken_only_by_a_counterexample(monkeypatch, goal, expected):
    long, taken = 30_000, []

    def in_vain(context, budget):
        while len(taken) < long:
            taken.append(None)
            budget.spend()

    monkeypatch.setattr(proving, "by_signs", lambda *_: None)
    monkeypatch.setattr(proving, "by_a_specialist", in_vain)
    assert verdict(f"small h; show {goal}") == expected
    assert (len(taken) < long) == (expected == "refuted")


@pytest.mark.parametrize(
    ("body", "is_tried"),
    [
        ("large n: int; show 1 < n", False),
        ("large n: int; quantity e; given e <= 2*n; show e <= n", False),
        ("large n: int; given n >= 2; show 1 < n", True),
        ("large n: int; quantity e; given e <~ n; show e <= n", True),
        ("large n: int; quantity a[k]; given a[k + 1] <= a[k] for k >= 0; show a[n] <= a[0]", True),
    ],
)
def test_no_strategy_is_tried_on_a_claim_that_fails_where_all_its_lines_hold(monkeypatch, body, is_tried):
    asked = []
    monkeypatch.setattr(strategies, "STRATEGIES", (strategies.Strategy(lambda *_: asked.append(None), 0),))
    [block] = load(["t.bnd"], {"t.bnd": f"theorem t {{ {body} }}"}).blocks
    context = proving.start(block.statement, Forms(), Budget()).context.choosing(()).proving(0, frozenset())
    assert strategies.by_a_strategy(context, Budget()) is None
    assert bool(asked) == is_tried


def test_a_range_that_is_drawn_again_is_not_changed_by_its_first_user():
    x = variable("x", "large")
    asked = [x], [KnownSign(x - ONE, False)], {}
    with ctx.workprec(BITS):
        first = Bounds.of(*asked)
        values = first.spread(x)
        first.points.pop()
        first.points[0].clear()
        first.edges[x].clear()
        again = Bounds.of(*asked)
        assert again.spread(x) == values
    assert again.edges[x] == [ONE]
