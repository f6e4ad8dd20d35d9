"""Lines that would be proved or refuted for a reason that their reader does not see."""

import pytest

from bnd.kernel.terms import subterms

A = "quantity a[i, j]; show a[i, j] <= 0"
B = "quantity b[k]; show b[k] <= 0"
ROUGH = "small h, eps; choose h ~ eps"
MEAN = r"\mathbb{E}[\int_0^t \|X_s\|^2 ds]"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (f"param c: int; assume c >= 1; choose c; {A} for i = 1..c, j = 1..i-1", "chosen to be empty"),
        (f"param c; assume c > 0; choose c; {B} for 0 < k <= c", "chosen to be empty"),
        (f"param c; assume c > 0; choose c; {B} for 0 < k < c", "chosen to be empty"),
        (f"param c; assume c > 0; choose c; {B} for k = c..2*c", "chosen to be empty"),
        (f"large N: int; choose N; {A} for i = 1..N, j = 2..i", "chosen to be empty"),
        (f"large N, n: int; param c; assume c > 0; choose c, N = c*n; {B} for k = n..N", "to be empty"),
        (f"param c: int; choose c = 0; {B} for k = 1..c", "no index"),
        (f"large N: int; choose N = 1; {A} for i = 1..N, j = 1..i-1", "no index"),
        (f"large n: int; {A} for i = j+1..n, j = i+1..n", "no index"),
        (f"{A} for i > j, j > i", "no index"),
        (f"param p: int; {A} for i = 1..p, j = p..0", "no index"),
        ("quantity x; real y; given x = Theta(y); show y >= 0", "two readings"),
        ("real x, y; given x = Omega(y); show x >= y/2", "two readings"),
        (
            "small eps; large N: int; given a[k] <= 2^-k for k >= 0; choose N ~ log(1/eps); show a[N] <~ eps",
            "index",
        ),
        (f"{ROUGH}; assume h <= 1/2; given err <~ h; show err <~ eps", "an exact condition"),
        (f"{ROUGH}; given err <~ abs(1 - h/eps) + eps^2; show err <~ eps^2", "a difference"),
        (f"{ROUGH}; given err <~ h*err/eps + eps; show err <~ eps", "may matter in the givens"),
        ("large d, N: int; given cost <~ binom(2*N, N); choose N ~ d; show cost <~ 4^d", "binomial"),
        ("given T(n) = O(2^n); show T(n) = O(1)", "may depend on `n`"),
        ("large N; given T(n) = O(2^n); show T(n) <~[] 1", "may depend on `n`"),
        ("given T(n) <= 3^(n^2); show T(n) <= 2^O(n)", "may depend on `n`"),
        ("param N; assume N > 0; given err <~ 1; show N^2*err <~ 1", "no more than `err <~ 1`"),
        ("param N; assume N > 0; given err <~ 1; show err = 1 + O(1/N)", "may depend on `N`"),
        (f"param a; let t = a - 1; given {MEAN} <= 1; show {MEAN} >= 0", "runs backwards"),
    ],
)
def test_it_is_refused(read, lines, words):
    [error] = read.errors(f"theorem t {{ {lines} }}")
    assert words in error.message


@pytest.mark.parametrize(
    "lines",
    [
        "param c: int; assume c >= 2; choose c; show j < c for i = 1..c, j = 1..i-1",
        "param c; assume c >= 1; choose c; show k >= 1 for k = c..2*c",
        "param c; assume c > 0; choose c; show t <= 1/2 for t in (0, c)",
        "param c: int; choose c = 5; show k <= 5 for k = 1..c",
        "large N, n: int; param c; assume c >= 1; choose c, N = c*n; show k >= n for k = n..N",
        "large n: int; show j <= n for i = 1..n, j = 1..sqrt(i)",
        "real x, y; small h; show x - y = O(x) + O(y)",
        "quantity a, b; real z; given a >= b; given z = O(a - b); show z <~ a - b",
        "quantity x; real y; given y >= 1; given x = Theta(y); show x >~ 1",
        "small h; real z; given z = 1 + O(h*log(h)); show z = 1 + O(sqrt(h))",
        "param a; small h; real z; given z = O(a*h); show z = O(h)",
        "small eps; large N: int; given a[k] <~ 1/k for k >= 1; choose N ~ eps^-2; show a[N] <~ eps^2",
        f"{ROUGH}; given err <= h; show err <~ eps; minimize err",
        "show log(1 + 2^j) <~ 2^j for j = -inf..0",
        "large n: int; show 1 <~ log(j) for i = 0..n, j = i+1..n",
        "large N; show N + 1 <= poly(N)",
        "param a; assume a > 0; large N; assume N >= 3; show log(N^a) ~[] a*log(N)",
        r"param a; small h; real x; given x \ll_a h; show abs(x) <~ h",
        "large n, N; show exp(n*log(N)) <~ N^n",
        "large n, N; show n^log(N) ~ N^log(n)",
        "large d, L; small eps; given cost <~ d^L; choose L = log(1/eps); show cost <~ d^log(1/eps)",
        "param a; assume a >= 1; large N; show 1 <~[] log(1 + a*N)",
        f"given {MEAN} <= 1 for t in [0, 1]; show {MEAN} >= 0 for t in [0, 1]",
    ],
)
def test_it_is_proved(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}") == "proved"


@pytest.mark.parametrize(
    "lines",
    [
        "real x, y, z; given z = O(x) + O(y); given x + y = 0; show z = 0",
        "quantity a, b; real z; given z = O(a - b); show a >= b",
        "real y; given x <= O(y); show y >= 0",
        r"param a; small h; show -1/h \ll_a 1",
        "real x, y; small h; given x = Otilde(y); show y >= 0",
        f"{ROUGH}; given err <= h; show err <~ eps^2",
        "large N; given q <= poly(N); given q >= 2; show q <= 1",
        "param a; assume a > 0; large N; show 1 <~[] log(1 + a*N)",
        f"given {MEAN} <= 1 for t in [-1, 0]; show {MEAN} >= 0 for t in [-1, 0]",
        f"param t; real {MEAN}; show {MEAN} >= 0",
    ],
)
def test_it_is_refuted(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}") == "refuted"


@pytest.mark.parametrize(("start", "log"), [("-n", "ln"), ("0", "log")])
def test_an_index_grows_only_if_it_is_never_negative(read, start, log):
    block = read.block(f"theorem t {{ large n: int; show sum(j = {start}..n, log(1 + 2^j)) <~ n^2 }}")
    assert block.statement.goals[0].claim.left.args[-1].op == log


def test_the_terms_of_a_sum_with_a_finite_limit_are_exact(read):
    block = read.block("theorem t { large n: int; show sum(k = 1..n, log(k)/2^k) -> 1 }")
    ops = {part.op for part in subterms(block.statement.goals[0].claim.left)}
    assert "ln" in ops and "log" not in ops


def test_a_choice_that_cannot_empty_a_range_is_accepted(read):
    for ranges in ("i = 1..N, j = i+1..n", "i = 2..n, j = 1..N", "i >= N, j = 1..i-1", "i >= N, j >= i"):
        assert read.errors(f"theorem t {{ large N, n: int; choose N; {A} for {ranges} }}") == []
