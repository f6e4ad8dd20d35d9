"""The floor of a log changes no verdict from 2 on, and a term that may move with time has to say so."""

import pytest

import bnd

D = "large n, d; assume d >= 2;"
K = "large n: int; large d; assume d >= 2;"
A = "param a; assume a > 0; large N;"
TRUE = [
    f"{D} show exp(n*log(d)/log(n)) <~ d^(n/log(n))",
    f"{D} show 2^(n*log2(d) + log2(log2(n))) <~ d^n*log2(n)",
    f"{D} large L; given c <~ exp(L); choose L = n*log(d); show c <~ d^n",
    f"{D} show integral(t = 0..n*log(d), exp(t)) <~ d^n",
    f"{K} show sum(k = 0..n*log2(d), 2^k) <~ d^n",
    f"{A} show exp(a*log(N)) <~[] N^a",
    "large n, d; show exp(n*log(log(d))) <~ log(d)^n",
    "large n, d; show log(d)^n <~ exp(n*log(log(d)))",
    "large n, d; show exp(log(d))^n <~ d^n",
    f"{D} show log(d^n) ~ n*log(d)",
    "large n, d; show log(d^n) <~ d^n",
    f"{D} given cost = O(n); show cost = O(log(d^n))",
    "large n, d; show (1 + log(d))^n <~ d^n",
    "large n, d; given cost <= 2^O(n); show cost <= 2^O(n*log(d))",
    "large n, d; given cost <= n^O(1); show cost <= n^O(log(d))",
    "large n; small eps; given p <= exp(-Omega(n*log(1/eps))); show p <= exp(-Omega(n))",
    "large n, d, m; given x <~ exp(n*log(d)); choose m = log(d); show x <~ d^n",
    "large K, L; small eps; given x <~ exp(-L/K); choose L = K*log(1/eps); show x <~ eps, L <~ K*log(1/eps)",
    "large n, d, L; given c <~ 2^L; choose L = n*log2(d); show c <~ d^n",
    "large L; small eps; given x <~ exp(-L); choose L = log(1/eps); show x <~ eps, 1/L <~ 1/log(1/eps)",
    "large d, L; small eps; given c <~ d^L; choose L = log2(1/eps); show c <~ d^log2(1/eps)",
]
FALSE = [
    f"{D} given x <~ exp(-n*log(d)/log(n)); show x <~ exp(-n/log(n))",
    f"{D} large L; given x <~ exp(-L); choose L = n*log(d); show x <~ exp(-n)",
    f"{D} large m; given x <~ exp(-n*log(d)); choose m = log(d); show x <~ exp(-n)",
    f"{D} show integral(t = n*log(d)..inf, exp(-t)) <~ exp(-n)",
    f"{D} show Gamma(1 + n*log(d)) >~ Gamma(1 + n)",
    f"{D} quantity a[k]; given a[k] <= 2^-k for k >= 0; show a[ceil(n*log(d))] <~ 2^-n",
    f"{K} show sum(k = 0..n*log(d), 2^k) >~ 2^n",
    f"{A} assume N >= 2; given x <~[] exp(-a*log(N)); show x <~[] exp(-a)",
    f"{A} show log(N)^a >~[] 1",
    f"{A} assume N >= 2; show N^a*log(N)^a >~[] N^a",
]


@pytest.mark.parametrize("lines", TRUE)
def test_what_is_true_from_two_on_is_proved(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}", 3) == "proved"


@pytest.mark.parametrize("lines", FALSE)
def test_what_is_false_at_two_is_not_proved(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}", 1) in ("refuted", "unknown")


DISPUTED = [
    "large n, d; show (d*log(d))^n >~ 1",
    "large n, d; show log(d)^n <~ (d/2)^n",
    "large n, d; show log(d)^n >~ 1",
    "large n, d; show n <~ log(d^n)",
    "large n, d; show n*log(d) <~ exp(n*log(d))",
    f"{D} show n <~ log((d/2)^n)",
    "large n, d, L; given c <~ 2^L; choose L = n*log(d); show c <~ 2^(n*log(d))",
    f"{A} show log(N^a) ~[] a*log(N)",
    f"{A} show a <~[] log(N^a)",
    f"{A} assume N >= 3; show log((1 + a)^N) >~[] 1",
    f"{A} assume N >= 3; show log(a*N) <~[] a*N",
    "large n, d; assume d >= 3; show log(log(d))^n >~ 2^-n",
    "large n; given T = n*log(n); show T ~ n*log(n)",
    "large n: int; show prod(k = 1..n, log(k)) -> inf",
    "large n: int; show sum(k = 0..n, log(k + 1)/(k + 1/n)) >~ n",
    "large n: int; show 1 <~ sum(k = 1..2, log(k))^n",
    "large n: int; quantity a[k]; given sum(k = 1..n, a[k]*log(k)/log(k + 1)) <~ 1; show a[1] <~ 1",
    "large n: int; quantity a[k]; given sum(k = 1..n, a[k]*sum(j = 1..k, log(j))) <~ 1; show a[1] <~ 1",
    "quantity a[k]; given a[k]*log(k) <= 1 for k >= 1; show a[k]*log(k) <~ 1 for k >= 1",
]


@pytest.mark.parametrize("lines", DISPUTED)
def test_what_turns_on_a_floor_has_no_verdict(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}", 2) == "unknown"


def test_what_fails_from_three_on_is_refuted(read):
    assert read.verdict("theorem t { large n, d; show log(d)^n <~ 2^n }") == "refuted"


@pytest.mark.parametrize(
    "lines",
    [
        "given b[k] <~ a[k]*log(k) for k >= 1; show sum(k = 1..n, b[k]) <~ sum(k = 1..n, a[k]*log(k))",
        "show max(k = 1..n, a[k]*log(k)) <~ sum(k = 1..n, a[k]*log(k))",
        "given a[k] <= 1 for k >= 1; show sum(k = 1..n, a[k]/log(k)) <~ n",
    ],
)
def test_the_log_of_an_index_has_one_value_in_a_block(read, lines):
    assert read.verdict(f"theorem t {{ large n: int; quantity a[k], b[k]; {lines} }}") == "proved"


@pytest.mark.parametrize("use", ["use decay(L = n*log(d))", "large L; use decay; choose L = n*log(d)"])
def test_a_floor_does_not_reach_the_exponent_of_a_step(read, use):
    source = f"lemma decay {{ large L; given x <~ exp(-L) }} theorem t {{ {D} {use}; show decay.x <~ "
    assert read.verdict(source + "d^-n }") == "proved"
    assert read.verdict(source + "exp(-n) }", 1) != "proved"


@pytest.mark.parametrize("bound", ["exp(n * ln(d))", "exp(n * max(1, log(d)))", "n^max(1, log(d))"])
def test_a_log_in_an_exponent_prints_as_it_is_read(read, bound):
    assert read.goals(f"theorem t {{ large n, d; quantity x; show x <~ {bound} }}") == [f"show: x <~ {bound}"]


MOVING = r"\|u\|_{H_0^1} ; \|u-u_0\| ; \|u\|_{L^2(0,1)} ; \|u\|_0 ; \|A^Tu\| ; \mathbb{E}[\sup_x|u|]"
FIXED = r"\|u_0\| ; \|\nabla u_h(0)\|_{H^1} ; \|u(T)-u_0\| ; \|u\|_{L^2(0,T)} ; \mathbb{E}[\sup_s|X_s|]"


@pytest.mark.parametrize(
    "lines",
    [
        *[rf"given \int_0^1 {term} dt <= 1" for term in MOVING.split(" ; ")],
        r"let E = \|u\|^2; given \int_0^1 E dt <= 1",
        r"given \frac{d}{dt}\|u(t)\|^2 + \|\nabla u\|^2 <= 0 for t in [0, 1]",
    ],
)
def test_an_omitted_time_has_two_readings(read, lines):
    [error] = read.errors(f"lemma t {{ {lines} }}")
    assert "it depends on `t`" in error.message


@pytest.mark.parametrize("term", FIXED.split(" ; "))
def test_a_term_at_one_time_needs_no_argument(read, term):
    assert read.errors(rf"lemma t {{ given \|u(t)\| <= {term} for t in [0, 1]; given {term} <= 1 }}") == []


@pytest.mark.parametrize("line", ["show x <~ ln(abs(N))", "minimize x"])
def test_a_bound_that_vanishes_at_one_carries_over(read, line):
    assert read.verdict(f"theorem t {{ large N; given x <= ln(N); {line} }}") == "proved"


def test_a_bound_that_vanishes_at_a_point_is_said_to(tmp_path):
    (tmp_path / "t.bnd").write_text("theorem t { large N; given x <= ln(N) + 1; show x <~ ln(abs(N)) }")
    assert "ln(N) is 0 at N = 1, so no constant will do" in str(bnd.check(tmp_path / "t.bnd"))
