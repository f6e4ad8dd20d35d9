"""Blocks that a careless reading would prove, or refute."""

import pytest
from checked_once import FOLDER

from bnd.derivation.checking import check

LEMMA = "lemma L { small h; given err <= h }; "
HALF = "theorem T { quantity data; given out <= data/2; show out <= data/2 }; "
CHOSEN = "large n, M; quantity a[k]; choose M"
SUMMED = "large n: int; let h_i = 2^-i; given"
POLY = "large N, M; given err <~ poly(N)/M provided"
NORMS = r"given \|x_k - y_0\| <= 5 for k >= 0; given \|x_0 - y_k\| <= 1 for k >= 0"
AT_LOG = "a[ceil(log(n))]"
FED = """theorem T { quantity x, q; small h; given q <= x; show q <= 2*x }
theorem t { small h; quantity y; given y <= h; use T(x = y); """
MOMENTS = r"given \mathbb{E}[X^k] <= 1 for k >= 1"


@pytest.mark.parametrize(
    ("source", "verdict"),
    [
        ("theorem t { param a; assume a < 0; small h; show abs(a*log(h)) <~ 1 }", "refuted"),
        ("theorem t { small h; show abs(2*log(h)) ~ log(1/h) }", "proved"),
        (f"theorem t {{ {POLY} log(M) <~ log(N); choose M = poly(N); show err <~ 1 }}", "unknown"),
        (f"theorem t {{ {POLY} log(M) <~ log(N); choose M; show err <~ 1 }}", "unknown"),
        (f"theorem t {{ {POLY} N <~ M; choose M = poly(N); show err <~ 1 }}", "proved"),
        (
            "lemma L { large N, M; assume log(M) <~ log(N); given err <~ poly(N)/M }\n"
            "theorem t { large N, M; use L(err = x); choose M = poly(N); show x <~ 1 }",
            "unknown",
        ),
        (LEMMA + "theorem t { use L(h = 5, err = x); show x <= 1 }", "refuted"),
        (LEMMA + "theorem t { use L(h = 5, err = x); show x <= 5 }", "proved"),
        (LEMMA + "theorem t { param a; assume a > 0; use L(h = a, err = x); show x <= 1 }", "refuted"),
        (LEMMA + "theorem t { param a; assume a > 0; use L(h = a, err = x); show x <= a }", "proved"),
        ("theorem t { param c; assume c > 0; choose c; show x^2 <= x/4 for x in (0, c) }", "proved"),
        (
            "theorem t { slack s; large n, m; given y <~ poly(m) provided log(n) <~ log(m)\n"
            "given w <~ n^s/m; choose m; show w <~ 1; show y <~ sqrt(n) }",
            "not proved",
        ),
        (
            r"theorem t { given \|A_{ijkl}\| <= k for k >= 0; show \|A_{ijkl}\| <= 0 for k >= 0 }",
            "not proved",
        ),
        (f"theorem t {{ large n: int; given {AT_LOG} <= 1/n; show {AT_LOG} <~ 1/n }}", "proved"),
        (
            "theorem t { large n: int; let L = ceil(log(n)); given a[k] <= 1 for k = 0..L; show a[L] <~ 1 }",
            "proved",
        ),
        (f"theorem t {{ large n: int; given a[k] <~ 1 for k >= 1; show {AT_LOG} <~ 1 }}", "proved"),
        (FED + "given T.q >= h/2; show 1/T.q <= 2/h }", "proved"),
        (
            "theorem t { given |a_{ij}| <= 1 for i >= 1, j >= 1\n"
            "show |a_{ij}| <= |a_{ji}| for i >= 1, j >= 1 }",
            "not proved",
        ),
        (
            "theorem t { given |a_{ij}| <= 1 for i >= 1, j >= 1; show |a_{ji}| <= 1 for i >= 1, j >= 1 }",
            "proved",
        ),
        (
            "theorem t { large n, m; given y*z <= 1; given y <~ poly(n)/m provided z <~ 1\n"
            "choose m = poly(n); show y -> 0 as n -> inf }",
            "not proved",
        ),
        (
            "theorem t { large n, m; given y*z <= m; given y <~ poly(n) provided z <~ 1\n"
            "show y <= o(m + poly(n)) as n -> inf }",
            "not proved",
        ),
        (
            r"theorem t { large n: int; given \mathbb{E}[Y_n^j] <= 1 for n = 1..n, j = 1..3; "
            r"show \mathbb{E}[Y_n^2] >= 0 for n = 1..n }",
            "proved",
        ),
        (
            r"theorem t { given \mathbb{E}[Y_t^j] <= 1 for t in [0, 1], j = 1..3; "
            r"show \mathbb{E}[Y_t^2] >= 0 for t in [0, 1] }",
            "proved",
        ),
        (rf"theorem t {{ {NORMS}; show \|x_0 - y_0\| <= 1 }}", "proved"),
        (rf"theorem t {{ {NORMS}; show \|x_1 - y_0\| <= 1 }}", "refuted"),
        (rf"theorem t {{ {MOMENTS}; show \mathbb{{E}}[X^2] >= 0 }}", "proved"),
        (rf"theorem t {{ {MOMENTS}; show \mathbb{{E}}[X^3] >= 0 }}", "refuted"),
        (
            "lemma P { param p; assume p > 0; small h; given q <~ h }\n"
            "theorem t { param k: int; small h; use P(p = -(-1)^(2*k^2 + 2), q = x); show x <~ h }",
            "not proved",
        ),
        (
            "lemma M { large N; small h; assume 1/N <~ h; given q <~ h }\n"
            "theorem t { large N; small h; use M(h = g); assume g <~ h; show 1/N <~ h }",
            "refuted",
        ),
    ],
)
def test_the_verdict(read, source, verdict):
    found = read.verdict(source)
    assert found != "proved" if verdict == "not proved" else found == verdict


@pytest.mark.parametrize(
    ("inside", "verdict"),
    [
        ("X (Y/Z)^2", "refuted"),
        ("a(X)^2", "refuted"),
        ("X (Y Z)^2", "refuted"),
        (r"\xi \langle g, x \rangle^2", "refuted"),
        ("f'(x)^2", "proved"),
        (r"\mathbb{E}[X + Y]^2", "proved"),
        (r"(\|x\|)", "proved"),
        ("xyz^2", "refuted"),
        ("abcd^2", "unknown"),
        ("f(x+y)^2", "unknown"),
        ("Y(X - 1)^2", "unknown"),
        (r"\mathrm{loss}^2", "proved"),
        ("||x|-|y||", "proved"),
        (r"\sup_t |X_t|^2 + 2\|Y\| \|Z\|", "proved"),
        (r"|x| - |y|", "refuted"),
        (r"\nabla^2 |x|", "refuted"),
        ("f(X_1, Y)^2", "proved"),
        ("f(g(X))^2", "proved"),
        ("(X/Y)^2", "proved"),
    ],
)
def test_only_the_mean_of_a_square_is_unsigned(read, inside, verdict):
    mean = rf"\mathbb{{E}}[{inside}]"
    assert read.verdict(f"theorem t {{ param a; given {mean} <= 1; show {mean} >= 0 }}") == verdict


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("theorem t { quantity a[k]; show a[k] <= -1 for k = 3..1 }", "no index"),
        ("theorem t { quantity a[k]; large n: int; show a[k] <= -1 for k = n + 1..n }", "no index"),
        ("theorem t { quantity f(t); show f(t) <= -1 for t in (0, 0) }", "no index"),
        ("theorem t { quantity a[k]; show a[k] <= -1 for 0 < k < 1 }", "or each real"),
        ("theorem t { quantity a[k]; show a[k] <= -1 for k = 1/3..1/2 }", "no index"),
        ("theorem t { param p; quantity a[k]; show a[k] <= -1 for k = p..0 when p > 1 }", "no index"),
        (
            "theorem t { large n; quantity a[k]; show a[k] <= -1 for k in [n, 5] as n -> inf }",
            "nothing meets",
        ),
        (
            "theorem t { param c; choose c; quantity a[k]; show a[k] <= -1 for k = c..5 }",
            "chosen to be empty",
        ),
        ("theorem t { quantity a[i, j]; show a[i, j] <= -1 for i = j..5, j = 6..10 }", "no index"),
        (f"theorem t {{ {CHOSEN} = 6; show a[k] <= -1 for k = M..5 }}", "no index"),
        (f"theorem t {{ {CHOSEN} = 6; show a[k] <= -1 for k = 1..M as k -> inf }}", "nothing meets"),
        (f"theorem t {{ {CHOSEN} = poly(2*n); show a[k] <= -1 for k = M..n }}", "chosen to be empty"),
        ("theorem t { small h; quantity r_1; given x <= 1 + O(h); minimize r_1 }", "nothing is known"),
        (HALF + "theorem t { use T(data = T.out); show T.out <= 0 }", "its own result"),
        (HALF + "theorem t { let w = z; use T(data = w, out = z); show z <= 0 }", "its own result"),
        (
            HALF + "theorem t { use T(data = T_2.out); use T(data = T_1.out); show T_1.out <= 0 }",
            "own result",
        ),
        *[
            (
                f"theorem t {{ {SUMMED} sum(i = 1..n, {q}) <~ 1; show {q} <~ 1/n for i = 1..n }}",
                "two readings",
            )
            for q in ("E_{h^{s_i}}", "x_{t_i}", "x_{iTS}", "x_item")
        ],
        (
            r"theorem t { slack s; large n; let p = 2 + s; given \|u\|_{L^p} <~ n^s; show n >~ 1 }",
            "slack `s`",
        ),
        ("theorem t { large n, m; choose m = 1; show n <= 0 for k in [n, m] as n -> inf }", "nothing meets"),
        ("theorem t { small h; choose h = 1; show t <= 0 for t in [h, 1] as t -> 0 }", "nothing meets"),
        ("theorem t { small h; choose h; show t <= 0 for t in [h, 1] as t -> 0 }", "chosen to fail"),
        ("theorem t { large n: int; show n <= 0 for k = n + 1/3..n + 1/2 }", "no index is in this range"),
        ("theorem t { large x; show x <= 0 for k = x + 1/3..x + 1/2 }", "shorter than 1"),
        (r"theorem t { slack s; large n; let v = \|u\|_{H^s}; given v <~ n^s; show v <~ n }", "slack `s`"),
        (r"theorem t { slack s_1; large n; given \|u\|_{H^{s_1}} <~ n^s_1; show 1 <~ n }", "slack `s_1`"),
        (r"theorem t { small h; param c; given \|u\|_{H^c} <~ h; choose c; show c*h <= h }", "is chosen"),
        ("theorem t { small h; given e_n^* <= h; show e_{n^*} <= h }", "one name, or two"),
        (FED + "given z <= 1/T.q; show y > 0 }", "is zero"),
        (FED + "show 1/T.q > 0, y > 0 }", "is zero"),
        ("theorem t { small h; given x_k^* <= h for k >= 0; show x_{k^*} <= h for k >= 0 }", ""),
        (r"theorem t { small h; given \bar{x}_k <= h for k >= 0; show x_{\bar{k}} <= h for k >= 0 }", ""),
        (r"theorem t { large n; let r = \|x_k\|; given sum(k = 1..n, r) <~ 1; show r <~ 1/n }", "index `k`"),
        *[
            (f"theorem t {{ large N; given sum({k} = 1..N, {q}) <~ 1; show {q} <~ 1/N }}", words)
            for k, q, words in (
                ("k", "A_{ijkl}", "not declared"),
                ("b", r"\|R_{abcd}\|", "two readings"),
                ("i", r"\|a_{xi}\|", "two readings"),
                ("n", "a_{in}", "not declared"),
            )
        ],
        (r"theorem t { given \|a_{1j}\| <= 1 for j >= 1; show \|a_j\| <= 1 for j >= 1 }", "nothing is known"),
        (r"theorem t { slack s1; large n; given \|u\|_{H^{s1}} <~ n^s1; show 1 <~ n }", "slack `s1`"),
        ("theorem t { small h; show k <= -1 for 0 < k <= 10*h as h -> 0 }", "nothing meets"),
        ("theorem t { large n: int; show k <= -1 for n < k < n + 10/n as n -> inf }", "nothing meets"),
        ("theorem t { show abs(t)/t -> 1 as t -> 0 }", "two readings"),
        (
            "theorem t { large n: int; let S = sum(k = 0..n, 1/k); given a[k] <= S for k >= 1; show n >= 1 }",
            "not defined",
        ),
        ("theorem t { large n; given a(j) <= O(1)*2^-j; show a(k) <~ 2^-k for k >= 0 }", "depends on j"),
        (LEMMA + "theorem t { small h; large N, M; use L(err = NM); show NM <~ h }", "two readings"),
        (LEMMA + "theorem t { large N, M; use L(h = NM); show L.err <~ 1 }", "two readings"),
    ],
)
def test_the_error(read, source, words):
    assert words in read.errors(source)[0].message


@pytest.mark.parametrize(
    "lines",
    [
        "small h, eps; given err -> 0 as h -> 0; choose h; show err <= eps",
        "large n; small eps; given err = o(1) as n -> inf; choose n; show err <~ eps",
        "large n; small eps; slack s; given err <~ n^(s - 1); choose n; show err <= eps",
        "large n; small eps; given err <~ 1/n; choose n = poly(2/eps); show err <= eps",
        "param p; assume p > 0; large n; show p + n <~[] n as n -> inf",
    ],
)
def test_what_is_picked_after_the_constants_of_the_givens_is_not_refuted(read, lines):
    assert read.verdict(f"theorem t {{ {lines} }}") != "refuted"


def test_a_power_of_minus_one_has_no_sign(read):
    source = "theorem t { large n: int; given q <= -(-1)^n; given r <~ 1; show r <~ n }"
    assert read.errors(source) or read.verdict(source) != "proved"


def test_no_line_that_is_easy_to_misread_gets_the_wrong_verdict():
    report = check([str(FOLDER / "hard" / "misread.bnd")], seconds=1)
    assert report.errors == ()
    verdicts = {checked.block.name: checked for checked in report.theorems}
    undecided = {name for name, checked in verdicts.items() if checked.verdict == "unknown"}
    assert undecided <= {"squares_of_counts", "average_to_weighted"}  # their witnesses are sequences in a sum
    assert all(checked.ok for name, checked in verdicts.items() if name not in undecided)
