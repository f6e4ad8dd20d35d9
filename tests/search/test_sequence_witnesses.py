"""Counterexamples to claims on sequences. The expectations are model-labelled."""

from fractions import Fraction

import pytest
from checked_once import STEPS

from bnd.derivation.checking import check
from bnd.derivation.repairs.causes import cause
from bnd.derivation.repairs.trials import Trials
from bnd.elaborate.memory import Memory
from bnd.elaborate.project import load
from bnd.kernel.field import Rejected
from bnd.kernel.terms import ONE, ZERO, floored_log, hole, make, number, subterms, variable
from bnd.render.messages import counterexample
from bnd.search.budget import Budget
from bnd.search.refutation.folding import Folding, step
from bnd.search.refutation.sequences.comparison import RecursionGrowth
from bnd.search.refutation.sequences.orbits import Orbit
from bnd.search.refutation.sequences.plans import Menus, Scenario
from bnd.search.refutation.sequences.roles import SIZE, Roles
from bnd.search.refutation.sequences.tables import refuting_table
from bnd.search.refutation.sequences.valuation import RIGOROUS, Prescription, Valuation
from bnd.search.refutation.sites import Site, without_instances

K = hole(1)


def checked(body):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"})
    assert report.errors == ()
    return report.theorems[0]


def told(body):
    result = checked(body)
    example = result.outcome.goals[-1].counterexample
    index = len(result.outcome.goals) - 1
    return "; ".join(counterexample(result.block, index, example))


@pytest.mark.parametrize("body", (STEPS / "false_sequences.txt").read_text().splitlines())
def test_a_false_claim_is_refuted(body):
    assert checked(body).verdict == "refuted"


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "quantity a[k]; given a[0] = 1; given a[k + 1] <= 1.01*a[k] for k >= 0;"
            "show a[k] <= (k + 1)^2 for k >= 0",
            "at k = 1466; the givens allow a[0] = 1, a[1] = 101/100",
        ),
        (
            "large n: int; quantity T(n); given T(1) <= 1; given T(n) <= 2*T(floor(n/2)) + n for n >= 2;"
            "show T(n) <~ n",
            "T(k) = 2 * T(floor(k/2)) + k for k >= 2; so far out, T(k) >~ k * log(k)",
        ),
        (
            "large n: int; quantity a[k]; given sum(k = 1..n, a[k]) <= 1; show sum(k = 1..n, a[k]^2) <~ 1/n",
            "as n -> infinity; the givens allow a[1] = 1, a[k] = 0 for k >= 2",
        ),
        ("positive x; show sqrt(1 + 2*x) - 1 <= 105/8*((1 + x)^(1/3) - 1)", "at x = 1000000"),
    ],
)
def test_the_witness_is_shown_in_small_numbers(body, words):
    assert f"{words}" in told(body)
    assert "0000000" not in told(body)


def test_a_quantity_without_a_bound_is_a_small_power():
    example = checked("small h; quantity a; given a >~ 1/h; show a <~ h^-3").outcome.goals[0].counterexample
    assert all(abs(part.value) < 5 for part in subterms(*example.quantities.values()) if part.op == "number")


@pytest.mark.parametrize(
    ("body", "words", "line"),
    [
        (
            "given a[k + 1] <~ a[k] for k >= 0; show a[n] <~ a[0]",
            "is paid again at each step",
            "given a[k + 1] <= a[k] for k >= 0",
        ),
        ("given a[k + 1] <= a[k]/2 for k >= 0; show a[n] <~ 2^-n", "no given bounds a[0]", "given a[0] <~ 1"),
        (
            "given a[0] <= 1; given a[n + 1] <= a[n]/2; show a[n] <= 2^-n",
            "has no `for`",
            "given a[n + 1] <= a[n]/2 for n >= 0",
        ),
        (
            "given a[0] <= 1; given a[k + 1] <= a[k]/2 for k = 0..n - 2; show a[n] <= 2^-n",
            "stops one short of a[n]",
            "given a[k + 1] <= a[k]/2 for k = 0..n - 1",
        ),
        ("given a[0] <= 1; given a[k + 1] <= a[k]/2 for k >= 0; show a[n] <~ 3^-n", None, None),
    ],
)
def test_the_usual_slips_are_named_and_mended(body, words, line):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ large n: int; quantity a[k]; {body} }}"})
    advice = cause(Trials(report.project, report.theorems[0], Memory()), 0)
    if words is None:
        assert advice is None
    else:
        assert words in advice.cause
        assert (advice.source, len(advice.edits)) == (line, 1)


class Recursive:
    """A block whose sequence `a` is taken at its bounds."""

    def __init__(self, body):
        [block] = load(["t.bnd"], {"t.bnd": f"theorem t {{ large n: int; {body} }}"}).blocks
        self.statement = without_instances(block.statement)
        plan = Scenario(Menus(Roles(self.statement, 0), [{}], is_point=False), {})
        [self.n], [self.a] = plan.scales, plan.saturated
        self.definitions = {self.a: plan.definitions[self.a]}

    def site(self, n):
        return Site(self.statement, {self.n: n}, Budget().capped(300), ONE, 0)

    def is_refuted_at(self, n, definition=None):
        definitions = {self.a: definition} if definition else self.definitions
        try:
            return bool(refuting_table(self.site(number(n)), {}, definitions, ONE, lambda _: None))
        except Rejected:
            return False

    def is_refuted_by(self, order, method=RecursionGrowth, from_below=True):
        try:
            comparison = method(self.site(SIZE), {}, self.definitions, ONE, lambda _: None)
            if order is None:
                return comparison.range_that_breaks_the_goal() is not None
            return comparison.breaks_the_goal({self.a: order}, from_below)
        except Rejected:
            return False


DOUBLING = "quantity a[k]; given a[0] <= 1; given a[k + 1] <= 2*a[k] for k >= 0; "


def test_a_table_has_to_meet_each_given_and_break_the_goal():
    block = Recursive(DOUBLING + "show a[n] <= 5")
    assert block.is_refuted_at(3)
    assert not block.is_refuted_at(2)
    assert not block.is_refuted_at(2, Prescription(number(3) ** K))
    assert not block.is_refuted_at(2, Prescription(number(6)))


def test_a_table_has_to_go_on():
    """The members can fall to zero only if they are not held up."""
    givens = (
        "quantity a[k]; given a[0] <= 1; given a[k + 1] <= 2*a[k] for k >= 0; given a[k] <= 9 for k >= 0;"
    )
    assert Recursive(givens + "show a[n] <= 5").is_refuted_at(3)
    rising = "quantity a[k]; given a[k] <= 9 for k >= 0; given a[k + 1] >= a[k]*(2 - a[k]) for k >= 0;"
    rising += "given a[k + 1] >= 2*a[k] for k >= 0; show a[n] <= 1"
    assert not Recursive(rising).is_refuted_at(1, Prescription(number(2) ** K))


@pytest.mark.parametrize(
    ("body", "order", "is_refuted"),
    [
        (DOUBLING + "show a[n] <~ n", number(2) ** K, True),
        (DOUBLING + "show a[n] <~ 2^n", K * number(2) ** K, False),
        (DOUBLING + "show a[n] <~ 2^n", number(2) ** K, False),
        (DOUBLING.replace("<= 1", "<= 0") + "show a[n] <~ n", number(2) ** K, False),
        (DOUBLING.replace("2*a[k]", "a[k]^2") + "show a[n] <~ 1", number(2) ** K, False),
        (DOUBLING.replace("2*a[k]", "2*a[k] - 1") + "show a[n] <~ 1", number(Fraction(3, 2)) ** K, False),
        (DOUBLING.replace("2*a[k]", "abs(k - 20)*a[k]") + "show a[n] <~ 1", number(2) ** K, False),
        (DOUBLING + "given a[k] <= 10^9 for k >= 0; show a[n] <~ 1", number(2) ** K, False),
        (DOUBLING.replace("2*a[k]", "a[k] + 1/(k + 1)^2") + "show a[n] <~ 1", floored_log(K), False),
    ],
)
def test_only_a_subsolution_of_a_positive_concave_recursion_refutes(body, order, is_refuted):
    assert Recursive(body).is_refuted_by(order) == is_refuted


@pytest.mark.parametrize(
    ("start", "step", "goal", "order", "is_refuted"),
    [
        ("1/2", "a[k] - a[k]^2", "a[n] <~ 1/n^2", ONE / K, True),
        ("1/2", "a[k] - a[k]^2", "a[n] <~ 1/n", K ** number(Fraction(-1, 2)), False),
        ("1/2", "a[k] - a[k]^2", "1/n <~ a[n]", K ** number(-2), False),
        ("1/2", "a[k]^2", "a[n] <~ 3^-n", number(Fraction(1, 2)) ** K, False),
        ("1", "a[k] + 1/a[k]", "n <~ a[n]", K ** number(Fraction(1, 2)), True),
        ("1", "a[k] + 1/a[k]", "sqrt(n) <~ a[n]", ONE, False),
        ("1", "a[k] + 1/a[k]", "a[n] <~ sqrt(n)", K, False),
        ("1", "a[k] + max(0, 1 - a[k]/10^30)", "a[n] <~ 1", floored_log(K), False),
        ("1", "a[k] + 1/(a[k]*(k + 1)^2)", "a[n] <~ 1", floored_log(K), False),
        ("1", "sqrt(2 + a[k])", "a[n] -> 3 as n -> inf", None, True),
        ("1", "sqrt(2 + a[k])", "a[n] -> 2 as n -> inf", None, False),
        ("1", "a[k] - a[k]^2/10^6", "a[n] -> 0 as n -> inf", None, False),
    ],
)
def test_an_orbit_gets_only_the_bounds_that_it_keeps(start, step, goal, order, is_refuted):
    block = Recursive(f"quantity a[k]; given a[0] = {start}; given a[k + 1] = {step} for k >= 0; show {goal}")
    assert block.is_refuted_by(order, Orbit, from_below=goal.startswith("a[n]")) == is_refuted


def test_a_line_that_does_not_apply_is_no_rule():
    lines = "param b; given a[k + 1] <= 2*a[k] for k >= 0 when b > 0; given a[k + 1] <= a[k] for k >= 0;"
    block = Recursive(f"quantity a[k]; given a[0] <= 1; {lines} show a[n] <~ 1")
    [b] = block.statement.parameters
    site = Site(block.statement, {block.n: SIZE, b: ZERO}, Budget().capped(100), ONE, 0)
    comparison = RecursionGrowth(site, {}, {block.a: Prescription(ONE)}, ONE, lambda _: None)
    assert not comparison.breaks_the_goal({block.a: number(2) ** K}, from_below=True)


J, L = (variable(name, "index", integer=True) for name in "jl")
HALF = number(Fraction(1, 2))


@pytest.mark.parametrize(
    "body",
    [
        number(3),
        (J + number(2)) ** number(2),
        number(3) * HALF ** (number(2) * J) - J,
        ONE / (J + ONE) - ONE / (J + number(2)),
        step(J - number(4)) * J + step(SIZE - J) * HALF**J,
        make("sum", (L, number(2), SIZE, ONE / (make("abs", (J - L,)) + ONE))),
        make("sum", (L, ZERO, J, step(number(2) - L) * J)),
    ],
)
def test_folding_keeps_the_value_of_a_sum(body):
    whole = make("sum", (J, number(2), SIZE, body))
    folded = Folding(Recursive(DOUBLING + "show a[n] <~ 1").site(SIZE)).term(whole)
    assert folded is not whole
    values = [
        Valuation(RIGOROUS, {SIZE.args[0]: number(20).value}, {}, lambda _: None).of(t)
        for t in (whole, folded)
    ]
    assert values[0] == values[1]


@pytest.mark.parametrize(
    "lines",
    [
        "param a; assume 0 < a <= 101; large x; assume a*x <= 100*x + 1; show x <~ 1 when a > 100",
        "positive x, y; quantity a[k]; show a[k] <= 0 for k = 2..floor(2/(x^y + y^x))",
    ],
)
def test_what_may_be_said_of_nothing_is_not_proved(lines):
    project = load(["t.bnd"], {"t.bnd": f"theorem t {{ {lines} }}"})
    assert project.errors or project.blocks[0].doubt


DESCENT = (
    "small eps, h; large n: int; quantity f[k], g[k]; given f[0] <~ 1"
    "; given f[k + 1] <= f[k] - h*g[k]^2 + O(h^2) for k >= 0"
)
BEST = "min(k = 0..n - 1, g[k])"


@pytest.mark.parametrize("choices", ["h = eps^2, n = eps^-3", "h = eps, n = eps^-4"])
def test_a_rate_below_what_a_descent_reaches_is_refuted(choices):
    message = told(f"{DESCENT}; choose {choices}; show {BEST} <~ eps")
    assert message.startswith(f"the givens allow {BEST} >~ ")
    assert message.endswith("too large by the factor eps^(-1/2) as eps -> 0")


def test_a_rate_that_a_descent_just_reaches_is_not_refuted():
    assert checked(f"{DESCENT}; choose h = eps^2, n = eps^-4; show {BEST} <~ eps").verdict == "proved"
