"""Sequences, named terms, signs and logs are read as a mathematician reads them, or refused."""

import pytest

from bnd.kernel.region import ANY
from bnd.notation import text

NAMES = "large N; large n: int; small h; positive x; param a, b; assume a > 0"


def block_of(read, body):
    return read.block(f"lemma t {{ {NAMES}; {body}\n}}")


def said(read, body):
    """The last line, with its ranges."""
    proposition = block_of(read, body).proposition
    line = [*proposition.hypotheses, *proposition.goals][-1]
    kinds = [f"{text(index)}: {'int' if index.integer else 'real'}" for index in line.indices]
    return "; ".join([text(line.claim), *kinds, *map(text, line.within)])


def rows(table):
    return [[cell.strip() for cell in row.split("==>")] for row in table.strip().splitlines()]


READINGS = r"""
given u[k] <~ h for k = 0..n - 1              ==> u[k] <~ h; k: int; k >= 0; k <= n - 1
given u_k <~ h for k = 0, \dots, n-1          ==> u[k] <~ h; k: int; k >= 0; k <= n - 1
given u_{k+1} <~ h, \quad \forall k \ge 1     ==> u[k + 1] <~ h; k: int; k >= 1
given u_t <~ h \text{ for all } t > 0         ==> u[t] <~ h; t: real; t > 0
given u_k <~ h for k = 1, 2, \ldots           ==> u[k] <~ h; k: int; k >= 1
given u_k <~ h for k \in \{1, \dots, n\}      ==> u[k] <~ h; k: int; k >= 1; k <= n
given u_k <~ h for 0 <= k < n                 ==> u[k] <~ h; k: int; k >= 0; k < n
given w(t) <~ h for t in (0, N]               ==> w(t) <~ h; t: real; t > 0; t <= N
given w(t) <~ h for t \in [1, \infty)         ==> w(t) <~ h; t: real; t >= 1
given d_{ij} <~ h for i, j >= 1               ==> d[i, j] <~ h; i: int; j: int; i >= 1; j >= 1
given u_{2k} <~ u_{2^k} for k >= 1            ==> u[2 * k] <~ u[2^k]; k: int; k >= 1
given u_{k+1}^* <~ u^*_k for k >= 1           ==> u_star[k + 1] <~ u_star[k]; k: int; k >= 1
given u^2_{k+1} <~ 1 for k >= 1               ==> u[k + 1]^2 <~ 1; k: int; k >= 1
let c = n; given T(n) <~ c for n = 1..n       ==> T(n') <~ n; n': int; n' >= 1; n' <= n
given f(j + 1) <= f(j); given f(n) <~ f(0)    ==> f(n) <~ f(0)
given \sum_{i=1}^n M_i^2 <~ M_1 + M(n)        ==> sum(i = 1..n, M[i]^2) <~ M[1] + M[n]
quantity M_i; given \sum_{i=1}^n M_i <= M_n   ==> sum(i = 1..n, M[i]) <= M[n]
given \sum_{k=1}^n u_{ky} + u_{\max} <~ 1     ==> sum(k = 1..n, u_y[k]) + u_max <~ 1
real u_k; show |\sum_{k=1}^n u_k| <= 1        ==> abs(sum(k = 1..n, u[k])) <= 1
given I_n + C_k <~ 1                          ==> I_n + C_k <~ 1
param C_sk; given q <~ sum(k = 1..n, C_sk^2)  ==> q <~ sum(k = 1..n, C_sk^2)
let h_k = h/k; given q <~ h_n + h_2 + h       ==> q <~ h/n + h/2 + h
let s[i, j] = i*j; given q <~ s_{n,2}         ==> q <~ 2 * n
given u <~ 1; given u[n] <~ u                 ==> u[n] <~ u
real y; given \left|y\right| + \lvert y - 1\rvert <= 9  ==> abs(y) + abs(y - 1) <= 9
real y; given ||y| - |h|| + |2|y| - 1| <= 9   ==> abs(abs(y) - abs(h)) + abs(2 * abs(y) - 1) <= 9
given q <~ \lfloor N \rfloor + floor(2 N)     ==> q <~ floor(N) + floor(2 * N)
real y; given y - h = O(h^2)                  ==> abs(y - h) <~ h^2
given y = O(h)                                ==> y <~ h
real y; given y <= O(h)                       ==> y <~ h
large floor, abs; given q <~ floor*h + abs*N ==> q <~ floor * h + abs * N
large for, real, pi; given Gamma <~ for*real*pi ==> Gamma <~ for * real * pi
given q <~ log(2 N/h) + log(N^a) + log(2^n)   ==> q <~ log(2 * N / h) + log(N^a) + log(2^n)
given q <~ log(h)^2 + abs(log(h))             ==> q <~ log(1/h)^2 + log(1/h)
given q <~ log(1 + h) + log(x)^2              ==> q <~ ln(h + 1) + ln(x)^2
given q <~ log(1 + N/n)                       ==> q <~ ln(N/n + 1)
real y; given log(N) - y <~ log(N) + log(n)   ==> ln(N) - y <~ ln(N) + log(n)
given q <~ N^(1 - 1/log(N))                   ==> q <~ N^(1 - 1/log(N))
given \|u\|^2_{L^2} <~ \| u \|_{L^{2}}        ==> \|u\|_{L^2}^2 <~ \|u\|_{L^2}
given ||u|| + ‖u‖ <~ \left\lVert u\right\rVert ==> ||u|| + ||u|| <~ ||u||
given \mathbb{E}(X^2) <~ \mathbb{E}[X^{2}]    ==> \mathbb{E}(X^2) <~ \mathbb{E}(X^2)
given (\mathbb{E}|X|)^2 <= \mathbb{E}|X|^2    ==> (\mathbb{E}|X|)^2 <= \mathbb{E}|X|^2
given Q(X > h) <= Q( X>h ) + KL(p \| q)       ==> Q(X > h) <= Q(X > h) + KL(p \| q)
given |u|_{H^1} + |\nabla u| <~ abs(v) + |v|  ==> |u|_{H^1} + |\nabla u| <~ |v| + |v|
given |f(y)| <= 1; given f(y) <= 2*|f(y)|     ==> f(y) <= 2 * abs(f(y))
"""


@pytest.mark.parametrize(("body", "expected"), rows(READINGS))
def test_reading(read, body, expected):
    assert said(read, body) == expected


def unknowns(read, body):
    proposition = block_of(read, body).proposition
    names = [name for line in proposition.hypotheses for name in line.named("quantity")]
    return list(dict.fromkeys(name.function or name for name in names))


@pytest.mark.parametrize(
    ("general", "member", "index"),
    [
        (r"\|y_{k+1} - y^*\|", r"\|y_n - y^{*}\|", "n"),
        (r"\|y_{k+1} - y_k\|", r"\|y_1 - y_0\|", "0"),
        (r"\|y_k - y_{k-1}\|", r"\|y_{n+1} - y_n\|", "n"),
        (r"\|y^{(k)}\|_2", r"\|y^{(3)}\|_2", "3"),
        (r"\|e^{iky}\|", r"\|e^{i n y}\|", "n"),
        (r"\mathbb{E}[f(y_k)]", r"\mathbb{E}[f(y_{2n})]", "2 * n"),
        (r"f(y_k)", r"f(y_0)", "0"),
        (r"‖yₖ‖", r"\|y_2\|", "2"),
    ],
)
def test_a_named_term_with_an_index_is_a_sequence(read, general, member, index):
    body = f"given {general} <= 1 for k >= 1; given {member} <= 2"
    assert len(unknowns(read, body)) == 1
    [value] = block_of(read, body).proposition.hypotheses[-1].claim.left.indices
    assert text(value) == index


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\|u - v\|", r"\|v - u\|"),
        (r"\|u\|_1", r"\|u\|_2"),
        (r"\|\nu\|", r"\|n u\|"),
        (r"\|u\|", r"|u|"),
        (r"\|\frac{12}{3} u\|", r"\|\frac{1}{23} u\|"),
        (r"\mathbb{E}[X]", r"\mathbb{E}[Y]"),
        (r"P(A)", r"P(B)"),
    ],
)
def test_named_terms_that_differ(read, one, other):
    assert len(unknowns(read, f"given {one} <= 1; given {other} <= 1")) == 2


@pytest.mark.parametrize(
    ("term", "is_real"),
    [
        (r"\|u\|_X", False),
        (r"|u|", False),
        (r"\mathbb{E}\|u\|^2", False),
        (r"\mathbb{E}[(X - Y)^2]", False),
        (r"\mathbb{E}[X_i^2 \mid F]", False),
        (r"\mathbb{E}[X]", True),
        (r"\mathbb{E}[X^3]", True),
        (r"\mathbb{E}[Y X^2]", True),
        (r"\mathbb{E}[Y(X - 1)^2]", True),
        (r"\mathbb{E}[X - Y^2]", True),
        (r"\mathbb{E}[\|u\| - \|v\|]", True),
        (r"\mathbb{E}[-|X|]", True),
        (r"\langle u, v \rangle", True),
        (r"f(y)", True),
    ],
)
def test_the_sign_of_a_named_term(read, term, is_real):
    assert (unknowns(read, f"given {term} <= 1")[0].sign == ANY) == is_real
    assert unknowns(read, f"quantity {term}; given {term} <= 1")[0].sign != ANY


@pytest.mark.parametrize(
    "source",
    [
        r"theorem t { small h; given q <= h*\Pr[X > h]; show q <= h }",
        "kind k { gap[k] }\nestimate s: k { small h; given gap_k <= h for k >= 0 }\n"
        "arrow r: k -> k { given gap[k] <= source.gap[k + 1] for k >= 0 }\n"
        "theorem t { large m: int; path s -> r; show gap_m + s.gap[0] <= 2*h }",
        "lemma l { given u[k] <= 1 for k >= 0 }\ntheorem t { large n: int; use l(u = v); show v_n <= 1 }",
    ],
)
def test_what_is_read_can_be_used(read, source):
    assert read.verdict(source) == "proved"


REFUSALS = r"""
given u[k + 1] <= u[k]/2                       ==> add `for k >= 0`
quantity u[k]; given u_k <= 1                  ==> add `for k >= 0`
given \|y_k\| <= 1 for k >= 0; given \|y_j\| <= 2 ==> add `for j >= 0`
given T(k) <= T(k/2) for k >= 2                ==> `floor(k/2)`
given u[k] <= 1 for k >= 0; given u[N] <= 2    ==> declare `N: int`
given f(j) <~ 1; given f(n) <= 1               ==> `for j >= 0`
given f(r) <~ h^-r                             ==> one of i, j, k, l, m, n
given u[n] <= 1; given u[n, n] <= 1            ==> takes one index
given q <= 1; given u[q] <= 1                  ==> numbers, indices, parameters and scales
given w(t) <= 1 for t >= 0                     ==> each integer `t` in this range, or each real
given u_k <= 1 for k <= n                      ==> where `k` starts
given u_k <= 1 for k = 1, 3, \dots, n          ==> steps of one
given u_k <= 1 for k = n, \dots, 1             ==> steps of one
given u_k <= 1 for k \in \mathbb{N}            ==> `k >= 0` or `k >= 1`
given u_k <= 1 when a > 1 for k >= 0           ==> in the order
given u_k(t) <= u_k for k >= 0, t in [0, 1]    ==> `u[k, t]`
given u_k <~[k] 1 for k >= 0                   ==> serves all indices
given y + h <= 1                               ==> `real y`
given y <= h - 1                               ==> `real y`
given -h <= y <= h                             ==> `real y`
given u[k + 1] <= (1 - a)*u[k] for k >= 0      ==> `real u[k]`
given \|u - v\| <= h; show \|v - u\| <= h      ==> did you mean `\|u - v\|`?
quantity f(y_0); given f(y_k) <= 1 for k >= 0  ==> only some of the members
slack s; given \|u\|_{H^{1-s}} <~ h^-s         ==> each value of the slack
given \|u <= 1                                 ==> never closed
given |1/2x| <= 1                              ==> `(1/2)*x` or `1/(2*x)`
given |a|x| - 1| <= 1                          ==> two readings
given \mathbb{E} X Y <= 1                      ==> `\mathbb{E}[X ...]`
assume 0 < a, b < 1                            ==> `0 < a < 1, 0 < b < 1` or `0 < a and b < 1`
assume b!=1                                    ==> factorial
show h \sim h                                  ==> the ratio tends to 1
show h ∼ h                                     ==> the ratio tends to 1
given q <= h + o(1) as n -> inf                ==> for each fixed `h`, or uniformly
"""


@pytest.mark.parametrize(("body", "says"), rows(REFUSALS))
def test_refusal(read, body, says):
    [error] = read.errors(f"lemma t {{ {NAMES}\n{body}\n}}")
    assert error.span.line == 2
    assert says in f"{error.message} {error.hint}"


@pytest.mark.parametrize(
    "body", ["assume 0 < a and b < 1", "assume b != 1", r"given q \sim h", "assume 0 < a, b > 1"]
)
def test_near_misses_of_two_readings_are_read(read, body):
    assert read.errors(f"lemma t {{ {NAMES}; {body} }}") == []


@pytest.mark.parametrize("choice", [r"h \asymp eps", "h ~ eps", r"h \propto eps", r"h = \Theta(eps)"])
def test_a_choice_up_to_a_constant(read, choice):
    block = f"theorem t {{ small h, eps; given err <~ h; choose {choice}; show %s }}"
    assert read.verdict(block % "err <~ eps") == "proved"
    for goal in ("err <= eps", "exp(-1/h) <~ exp(-1/eps)"):
        [error] = read.errors(block % goal)
        assert "the constant may matter" in error.message


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        ("choose h ~ 1/n; show n*h -> 1 as n -> inf", "a limit"),
        ("choose L ~ log(n); show sum(k = 0..L, 2^k) <~ n", "a sum"),
        ("choose L ~ log(n); show L! <~ n^log(n)", "a factorial"),
        ("choose L ~ log(n), M = L; show 2^M <~ n", "an exponent"),
        ("choose h ~ 1/n; show abs(h - 1/n) <~ n^-2", "a difference"),
        ("choose h ~ 1/n; show (n*h)^n <~ 1", "the base of a power"),
        ("given err <~ h provided n*h <= 1; choose h ~ 1/n; show err <~ 1/n", "an exact condition"),
        ("use tail(N = L); choose L ~ log(n); show tail.err <~ 1/n", "an exponent"),
    ],
)
def test_a_constant_that_matters_at_a_distance(read, lines, place):
    tail = "lemma tail { large N; given err <~ exp(-N) }"
    [error] = read.errors(f"{tail}\ntheorem t {{ small h; large n; large L, M: int; {lines} }}")
    assert f"the constant may matter in {place}" in error.message


@pytest.mark.parametrize(
    "lines",
    [
        "given err <~ sum(k = 1..L, k)/n^3; choose L ~ n; show err <~ 1/n",
        "given err <~ h*log(1/h) + 1/(L + 1); choose h ~ 1/n^2, L ~ n; show err <~ 1/n",
        "given err <~ h provided h <~ 1/n; choose h ~ 1/n; show err -> 0 as n -> inf",
    ],
)
def test_a_constant_that_does_not_matter(read, lines):
    assert read.verdict(f"theorem t {{ small h; large n; large L: int; {lines} }}") == "proved"


def test_each_link_of_an_aligned_show_is_a_goal(read):
    chain = "\\begin{align} h^3 &\\le h^2 \\\\\n &\\lesssim h \\\\\n &\\le 1. \\end{align}"
    assert read.goals(f"theorem t {{ small h\n show {chain}\n}}") == [
        "show: h^3 <= h^2",
        "show: h^2 <~ h",
        "show: h <= 1",
    ]
