"""What a single block means."""

import pytest

from bnd.kernel.terms import ONE, exp, floored_log, ln, number, subterms, variable, variables

N, eps = variable("N", "large"), variable("eps", "small")


def right_side(read, lines):
    return read.block(f"theorem t {{ {lines} }}").statement.goals[-1].claim.right


def test_a_log_is_floored_for_scales_and_exact_for_constants(read):
    assert right_side(read, "large N; show 1 <~ log(N) * log(3)") is floored_log(N) * ln(number(3))


def test_one_let_has_exact_logs_in_one_line_and_floored_in_another(read):
    block = read.block("theorem t { large N; let L = log(N); show L <= N; show L <~ N }")
    assert [goal.claim.left for goal in block.statement.goals] == [ln(N), floored_log(N)]


@pytest.mark.parametrize(("relation", "logarithm"), [("<=", ln), ("<~", floored_log)])
def test_logs_in_choices_follow_the_goals(read, relation, logarithm):
    block = read.block(f"theorem t {{ small eps; large N; choose N = 1 + log(1/eps); show 1 {relation} N }}")
    assert block.statement.choices[0].value is logarithm(ONE / eps) + ONE


def test_e_is_eulers_number_unless_declared_or_bounded(read):
    assert right_side(read, "large N; show 1 <~ e^N") is exp(N)
    assert right_side(read, "large e; show 1 <~ e") is variable("e", "large")
    assert right_side(read, "large N; given e <~ N; show e <~ e").op == "quantity"


@pytest.mark.parametrize(
    ("written", "meant"),
    [("hM", "h*M"), ("hM^2", "h*M^2"), ("M(h + 1)^2", "M*(h + 1)^2"), ("hM(h + 1)", "h*M*(h + 1)")],
)
def test_products_without_a_sign(read, written, meant):
    start = "small h; large M; show 1 <~ "
    assert right_side(read, start + written) is right_side(read, start + meant)


def test_relations_are_flipped_and_split(read):
    goals = read.goals("theorem t { large N, M; param a; show N >~ M; show N ~ M; show N = M; show a = 1 }")
    assert goals[:3] == ["show: M <~ N", "show: N <~ M", "show: M <~ N"]
    assert goals[3:] == ["show: N <= M", "show: M <= N", "show: a = 1"]


def test_each_use_of_a_poly_has_its_own_degree(read):
    source = "theorem t { large d, m; let P = poly(d); given q <~ P; choose m = P; show q <~ P * P }"
    statement = read.block(source).statement
    assert len([name for name in variables(*statement.terms()) if name.op == "degree"]) == 4


def test_slack_is_a_parameter_only_outside_givens(read):
    block = read.block("theorem t { slack s; large N; given q <~ N^s; show q <~ N^s }")
    assert block.statement.hypotheses[0].claim.right is N ** variable("s", "slack")
    assert block.statement.goals[0].claim.right is N ** variable("s", "param")
    assert block.slacks == (variable("s", "param"),)
    assert [origin.role for origin in block.assumptions] == ["slack"]


def test_goals_come_in_order_and_choices_after_what_they_mention(read):
    source = """theorem t {
      small eps, h, dt; positive x
      show dt <~ eps
      let limit = h^2
      given dt <~ limit
      choose dt = h^3, x = 2*h, h = eps
    }"""
    assert read.goals(source) == [
        "range: eps <~ 1",
        "range: h^3 <~ 1",
        "condition: dt <~ h^2",
        "show: dt <~ eps",
    ]
    assert read.hypotheses(source) == []


def test_a_condition_on_an_open_choice_is_a_goal(read):
    assert (
        read.goals("theorem t { small eps, h; assume h <~ eps; choose h; show h <~ 1 }")[0]
        == "condition: h <~ eps"
    )


def test_a_given_on_parameters_is_an_assumption(read):
    assert read.verdict("theorem t { param a; given a >= 2; small h; show h^a <~ h^2 }") == "proved"


def test_lines_may_come_in_any_order(read):
    source = "theorem t { show size <~ N^2; given size <~ N * depth; given depth <~ x; let x = N; large N }"
    assert read.verdict(source) == "proved"


def test_an_index_is_not_captured_by_a_sum_in_a_let(read):
    term = right_side(read, "large L; let F[k] = sum(l = 0..L, 2^(k - l)); show 1 <~ sum(l = 0..L, F[l])")
    outer, inner = (part.args[0] for part in subterms(term) if part.op == "sum")
    assert outer is not inner


def test_givens_that_imply_a_condition_do_not_prove_it(read):
    source = """theorem t {
      small h, dt
      assume dt <~ h^2
      given dt <~ q, q <~ h^2
      given q <~ 1
      choose dt = h
      show h <~ h^2
    }"""
    assert read.verdict(source) != "proved"


def test_the_constant_of_a_condition_is_no_parameter(read):
    assert read.verdict("theorem t { param d; large N, M; assume N <~ M; show N <~[] M }") == "proved"


@pytest.mark.parametrize(("listed", "is_proved"), [("", False), ("r", False), ("r, d", True)])
def test_a_given_may_depend_on_a_parameter_that_no_formula_mentions(read, listed, is_proved):
    verdict = read.verdict(f"theorem t {{ param r, d; small h; given e <~ h; show e <~[{listed}] h }}")
    assert (verdict == "proved") == is_proved


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("assume a = b; given norm(a) <~ h; show norm(b) <~ h", "proved"),
        ("given norm(2) <~ h; given norm(a) <~ 1; show norm(a) <~ h when a = 2", "proved"),
        ("given norm(a*(a + 1)) <~ h; show norm(a^2 + a) <~ h", "proved"),
        ("given norm(j) <~ 1; show norm(a) <~ norm(b) when a = b", "proved"),
        ("given norm(j) <~ 1; given q <~ norm(a)/norm(b); show q <~ 1 when a = b", "proved"),
        ("assume a <= 1; given norm(0) <~ h; given norm(1) <~ h; show norm(a) <~ h", "proved"),
        ("given norm(0) <~ h; show norm(j) <~ h", "refuted"),
        ("assume a < b; given norm(a) <~ h; show norm(b) <~ h", "refuted"),
        ("given norm(a) <~ h; show norm(a + 1) <~ h", "refuted"),
        ("given norm(j) <~ 1; given q <~ norm(a) * norm(b); show q <~ h", "refuted"),
    ],
)
def test_members_with_equal_arguments_are_equal(read, lines, verdict):
    assert (
        read.verdict(f"theorem t {{ param a, b: int; assume a >= 0, b >= 0; small h; {lines} }}") == verdict
    )


def test_a_constant_may_always_depend_on_slack(read):
    assert read.verdict("theorem t { slack s; large N; show log(N) <~[] N^s }") == "proved"


@pytest.mark.parametrize(
    "lines",
    [
        "param a; assume a >= 0; small h; given q <~ a*h + h^2; show a*q <~ h",
        "param rho; assume 0 < rho < 1; large N; show 1 <~ 1 - log(N)/log(rho)",
        "param a, b; assume a > b; large N; show N <~ N + a - b",
        "param a, b; assume a > 1/b, b > 0; show a > 0",
        "param a, b; large N; show N <~ N^(1/(a - b)) + N when a > b",
        "param r; let x = 1/(r - 2); small h; show h <~ h^x + h when r > 2",
        "param rho; assume rho > 1; large N, L; show rho^-N <~ 2^L * N^N",
        "large N; given depth <~ log(N); show 1 <~ exp(depth - N)",
        "small eps; show sqrt(ln(1/eps)) <= 1/eps",
        "small eps; assume eps <= 1/2; show 1/ln(1/eps) <= 2",
        "small h; large N; show h^3/N <~ (h^3)/2 + exp(-N^2/2)",
        "small h; show h^3/2 <= h",
        "large L; show sum(l = 1..L, 1/l) <~ sum(l = 1..L, (2*l - 1) * log(l))",
        "large L: int; show 1 <~ sum(l = 0..L, l * 2^-l)",
        "large d, N; given q <~ exp(-N/poly(d)); show q <~ 1",
        "large d, N; given q <~ 1 provided N >~ poly(d); show 1 <~ N",
        "large d; small eps; given q <~ poly(d/eps, log(d)); show q/poly(d) <~ poly(1/eps)",
        "slack s; large N; given q <~ N^(1 + s) / s; show q <~ N^2",
        "slack s; large N, M; given q <~ (N*M)^s / M^(s/2); show q <~ N*M",
        "slack s; small h; given q <= (1 + s) * h; show q <= 2*h",
        "small eps, h; assume h ~ 1; choose h = 1; show eps <~ h",
        "small h; given error <~ h; choose h; minimize error",
    ],
)
def test_what_is_legal(read, lines):
    assert read.block(f"theorem t {{ {lines} }}").doubt == ""
