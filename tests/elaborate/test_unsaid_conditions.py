"""What a line takes for granted is asked for, and a witness refutes only what the line is taken to say."""

import pytest

import bnd

BOUNDED_BY_S = {
    "b": ("a[k], s; given sum(k = 0..inf, a[k]) <= s", "b[k]; given b[k] <= 1 for k >= 0"),
    "w": ("a(t), s; given integral(t = 0..inf, a(t)) <= s", "w(t); given w(t) <= 1 for t in [0, inf)"),
}


@pytest.mark.parametrize("name", BOUNDED_BY_S)
def test_a_trusted_given_makes_nothing_of_the_host_converge(read, name):
    step, host = BOUNDED_BY_S[name]
    [error] = read.errors(
        f"theorem step {{ quantity {step}; show 0 <= s }}\n"
        f"theorem host {{ quantity {host}; use step(a = {name}); show 0 <= step.s }}"
    )
    assert error.message == "a given of `step` ties `a` to quantities that are not bound"


def test_a_mean_of_an_integral_has_its_sign_only_if_the_integral_runs_upwards(read):
    mean = r"\mathbb{E}[\int_0^T |f(t)| dt]"
    lines = f"given {mean} <= 1; show {mean} >= 0"
    assert read.verdict(f"theorem t {{ param T; assume T > 0; {lines} }}") == "proved"
    [error] = read.errors(f"theorem t {{ param T; assume T < 1; {lines} }}")
    assert "runs backwards where `T` is negative" in error.message


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("given a[k + 1] <= a[k]/2 for k >= 0", "unknown"),
        ("given sum(k = 0..inf, a[k]) <= 1", "unknown"),
        ("given a[k + 1] <= a[k]/2 for k >= 0; given a[0] <= 1", "proved"),
        ("given a[k + 1] <= a[k] for k >= 0", "refuted"),
    ],
)
def test_a_limit_is_refuted_only_by_one_sequence(read, lines, verdict):
    assert read.verdict(f"theorem t {{ quantity a[k]; {lines}; show a[k] -> 0 as k -> inf }}") == verdict


def test_decay_from_any_start_is_not_refuted(read):
    lines = "given w'(t) <= -w(t) for t in [0, inf); show w(t) -> 0 as t -> inf"
    assert read.verdict(f"theorem t {{ quantity w(t); {lines} }}") == "unknown"


def test_a_side_is_shown_exactly_at_a_jump(tmp_path):
    path = tmp_path / "jump.bnd"
    path.write_text("theorem t { small h; show floor(1/h) <= 8 }", "utf-8")
    assert "the left side is 10.00 and the right side is 8.000 at h = 1/10" in str(bnd.check(path))


def test_a_constant_too_large_to_compare_keeps_the_verdict(read):
    lines = "given q <= M*(1 + 1/mu)/sqrt(n) + (1/mu)^3/n^2; show q <~[M] (1/mu)^3/sqrt(n)"
    assert (
        read.verdict(f"theorem t {{ param mu, M; assume 0 < mu <= 1, M >= 1; large n; {lines} }}") == "proved"
    )


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("real w(t); given w''(t) = 0 for t in [0, 1]; given w'(0) <= 1; show w'(0) >= 0", "refuted"),
        (
            r"given \mathbb{E}|X_t|^2 <= t*(1 - t) for t in [0, 1]"
            r"; show \sup_{0 \le t \le 1} \mathbb{E}|X_t|^2 <= 0",
            "refuted",
        ),
        (
            r"given \mathbb{E}|X_t|^2 <= t for t in [0, 1]; show \sup_{0 \le s \le 1} \mathbb{E}|X_s|^2 <= 1",
            "proved",
        ),
        ("quantity w[t]; given w_t <= t*(1 - t) for t in [0, 1]; show w_s <= 0 for 0 <= s <= 1", "refuted"),
        (
            r"small h; given \sup_{t \in [0, 1]} \|u(t)\| <= 1; given err <= h*\sup_{s \in [0, 1]} \|u(s)\|"
            "; show err <= h",
            "proved",
        ),
        (
            r"small h; given \sup_{t \in [0, 1]} \|u_t\| <= 1; given err <= h*\sup_{s \in [0, 1]} \|u_s\|"
            "; show err <= h",
            "proved",
        ),
        (
            r"small h; given \sup_{t \in [0, 1]} \|u_h(t)\| <= 1; given \|u_0\| <= 1"
            r"; given err <= h*\sup_{s \in [0, 1]} \|u_h(s)\|; show err <= h",
            "proved",
        ),
        ("param a, c; assume a > 0; small h; choose c = a; show c*h <~[c] h", "unknown"),
        ("param a, b, c; assume a > 0, b > 0; small h; choose c = a; show b*h <~[c] h", "refuted"),
    ],
)
def test_one_thing_is_read_alike_in_each_line(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


@pytest.mark.parametrize("member", ["x_0", "x_n", "x_{n+1}", "x[0]"])
@pytest.mark.parametrize("relation", ["<=", "<~"])
def test_a_member_of_a_real_sequence_is_not_taken_for_a_quantity(read, member, relation):
    block = "theorem t {{ large n: int; real {}; given {m} {r} 1; show {m} >= 0 }}"
    [error] = read.errors(block.format("x_k", m=member, r=relation))
    assert "`x_k` has two readings" in error.message
    assert read.verdict(block.format("x[k]", m=member, r="<=")) == "refuted"


def test_a_name_with_another_label_is_no_member(read):
    assert read.verdict(r"theorem t { real x_k; given x_{\max} <= 1; show x_{\max} >= 0 }") == "proved"


@pytest.mark.parametrize(
    ("real", "member"),
    [("u_{i,j}", "u_{0,0}"), ("u_{ij}", "u_{00}"), (r"x_\ell", "x_0"), ("x_n", "x_0"), ("x_k", "x_j")],
)
def test_each_spelling_of_a_real_sequence_is_asked_about(read, real, member):
    lines = f"large n: int; real {real}; given {member} <= 1; show {member} >= 0"
    [error] = read.errors(f"theorem t {{ {lines} }}")
    assert "has two readings: one name, or a sequence" in error.message


def test_numbered_terms_have_signs_of_their_own(read):
    assert read.verdict("theorem t { real T_1; given T_2 <= 1; show T_2 >= 0 }") == "proved"


def test_a_series_in_a_private_sequence_ties_the_one_below_it(read):
    [error] = read.errors(
        "theorem step { quantity a[k], b[k], q; given a[k] <= b[k] for k >= 0\n"
        "  given sum(k = 0..inf, b[k]) <= q; show sum(k = 0..inf, a[k]) <= q }\n"
        "theorem host { quantity x[k]; given x[k] = 2^k for k >= 0; use step(a = x); show x[0] <= 0 }"
    )
    assert error.message == "a given of `step` ties `a` to quantities that are not bound"


SAYING_MORE = {
    "a series that diverges": "quantity q, a[k]; given a[k + 1] >= a[k] + 1 for k >= 0"
    "; given sum(k = 0..inf, a[k]) <= q; show a[k] <= q for k >= 0",
    "a series that always diverges": "quantity q, a[k]; given sum(k = 0..inf, a[k] + 1) <= q; show a[0] <= q",
    "an integral with a pole": "quantity q, f(t); given integral(t = 0..1, (1 + f(t))/t) <= q; show q >= 0",
    "a step that is smooth": "quantity w(t), g(t); given w(t) = floor(t) for t in [0, 2]"
    "; given w'(t) <= g(t) for t in [0, 2]; show w(2) <= w(0) + integral(t = 0..2, g(t))",
    "a step that a goal integrates": "quantity w(t); given w(t) = floor(t) for t in [0, 2]"
    "; show integral(t = 0..2, w(t)) >= 0",
    "a pole that a goal integrates": "quantity g(t); given g(t) >= 1/t for t in (0, 1]"
    "; show integral(t = 0..1, g(t)) >= 0",
}


@pytest.mark.parametrize("lines", SAYING_MORE.values(), ids=SAYING_MORE)
def test_no_size_of_a_quantity_makes_a_series_converge_or_a_function_regular(lines):
    report = bnd.check_source(f"theorem t {{ {lines} }}", seconds=3)
    assert [theorem.verdict for theorem in report.theorems] in ([], ["unknown"])


def test_a_witness_has_to_make_the_series_of_a_given_converge(read):
    lines = "quantity a[k], c, q; given c <= a[k] for k >= 0; given sum(k = 0..inf, a[k]) <= q; show c <= 0"
    assert read.verdict(f"theorem t {{ {lines} }}") != "refuted"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("show log(n) <~ n - 1", "unknown"),
        ("given q <~ log(n); show q <~ n - 1", "unknown"),
        ("show 1 + log(n) <~ n - 1 as n -> inf", "proved"),
        ("given q <~ n; show q <~ n - 1", "refuted"),
    ],
)
def test_the_floor_of_a_log_refutes_nothing_where_a_difference_vanishes(read, lines, verdict):
    assert read.verdict(f"theorem t {{ large n; {lines} }}") == verdict
