"""What the search reports beside a verdict: witnesses, constants, choices and vacuity."""

from fractions import Fraction

import pytest

from bnd.derivation.checking import check
from bnd.kernel.check import check as kernel_check
from bnd.notation import text, to_sympy


def run(body, seconds=10):
    return check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"}, seconds=seconds)


def last_goal(body):
    [checked] = run(body).theorems
    return checked.outcome.goals[-1]


def named(values):
    return {name.name: text(value) for name, value in values.items()}


def test_a_witness_names_the_dominant_term_and_its_excess():
    found = last_goal(
        "param a; assume a >= 2; small eps, h; given e <~ h^2 + h^a/eps; choose h = sqrt(eps); show e <~ eps"
    ).counterexample
    assert named(found.params) == {"a": "2"}
    assert [text(term) for term in (found.dominant_term, found.dominant_size, found.excess)] == [
        "h^a/eps",
        "1",
        "1/eps",
    ]


def test_the_curve_has_its_own_name_when_a_scale_is_called_t():
    found = last_goal("large t, N; show t <~ N").counterexample
    assert named(found.scales) == {"t": "u", "N": "1"}


def test_an_estimated_sum_adds_no_log_of_a_log_to_the_excess():
    found = last_goal("small h; show sum(l = 0..ceil(log(1/h)), 1 + 2^-l) <~ 1").counterexample
    assert text(found.excess) == "log(1/h)"


def test_a_witness_on_an_irrational_border_is_exact():
    body = "param b; assume 2*b >= log(3); large K: int; show sum(k = 1..K, 3^k * exp(-2*b*k)) <~ 1"
    [value] = last_goal(body).counterexample.params.values()
    assert str(to_sympy(value)) == "log(3)/2"


def test_a_point_breaks_an_exact_goal():
    found = last_goal("small eps; large N: int; choose N = 1/eps; show N <= 1/eps").counterexample
    [eps] = [Fraction(str(value.value)) for value in found.scales.values()]
    assert (1 / eps).denominator > 1


def test_a_dual_blames_the_goals_that_conflict():
    body = "small eps; large N, M; choose N, M; show 1/N <~ eps; show 1/M <~ eps; show N <~ eps^(-1/2)"
    assert last_goal(body).counterexample.conflict == (0, 2)


def test_an_explicit_constant_works():
    constant = last_goal("small h; given e <= 3*h^2 + 5*h; show e <~ h").constant
    assert 8 <= to_sympy(constant) <= 10


@pytest.mark.parametrize(
    ("body", "depends"),
    [
        ("param r, d; assume r > 1; small h; given e <~[r, d] h^r; show e <~ h", ["d", "r"]),
        ("param r, d; assume r > 1; small h; given e <~[] h^r; show e <~ h", []),
        ("param a, b; assume a > 0; large N; show log(N) <~ N^a", ["a"]),
        ("param d; assume d > 0; small h; given e <~[] h; show e^d <~ h^d", ["d"]),
    ],
)
def test_a_constant_depends_on_what_went_into_it(body, depends):
    assert sorted(name.name for name in last_goal(body).depends) == depends


def test_a_degree_that_may_follow_the_parameters_is_not_held_against_a_goal():
    assert (
        last_goal("param a; assume a > 1; large d; given q <~ d; show q <~[] poly(2*d)").verdict != "refuted"
    )


@pytest.mark.parametrize(
    "body",
    [
        "param a; assume a > 0; large N; assume a*N <= 1000*N; show N <= 1 when a > 1000",
        "param a, b; assume a > 0, b > 0; large N, M; assume N <~ M^a, M <~ N^b; show N <~ 1",
        "positive x, y; assume x < y, y < x; show x <~ 1",
        "large d; given q <~ poly(d); given q >~ 2^d; show q <~ 1",
        "small h; given q <= h; given q >= 2*h; show q <~ h^2",
    ],
)
def test_hypotheses_from_which_everything_follows_are_an_error(body):
    report = run(body)
    assert (len(report.errors), report.theorems) == (1, [])


def test_the_kernel_accepts_a_certificate_without_the_search_s_memory():
    body = (
        "param a, b: int; assume 2*b = a, 1/2 < a < 3; small h; large N; show h^min(a, 1) <~ h^b * N^(a - b)"
    )
    [checked] = run(body).theorems
    theorem = kernel_check(checked.block.statement, checked.outcome.certificate)
    assert [ledger.complete for ledger in theorem.ledgers] == [True]


def test_a_goal_that_runs_out_of_time_is_unknown():
    [checked] = run("large x, y; show x * log(y) <~ x * log(x) + y", seconds=1e-9).theorems
    assert checked.verdict == "unknown"
    assert "time limit" in checked.outcome.goals[0].reason + checked.outcome.reason


@pytest.mark.parametrize("true", [True, False])
def test_forty_sums_take_no_two_to_the_forty_cases(true):
    count = 40
    body = [f"large z, {', '.join(f'x{i}, y{i}' for i in range(count))}"]
    body += [f"assume x{i} <~ z, y{i} <~ z" for i in range(count)]
    body += [f"show {' * '.join(f'(x{i} + y{i})' for i in range(count))} <~ z^{count - (not true)}"]
    assert last_goal("; ".join(body)).verdict == ("proved" if true else "refuted")
