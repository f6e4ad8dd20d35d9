"""Scripts on functions, listed claims, first members and floors on logs mean what a reader takes them to."""

import pytest
from test_as_meant import edited, rows

# Lines, a part of their error, and how many edits it offers.
ERRORS = r"""
real u(t); given u(t) <= 1 for t in [0, inf); show u^{(k)} <= 1 for k >= 0     ==> a derivative of ==> 1
quantity w(t); given w(t) <= 2 for t in [0, 9]; show w^k <= 2 for k >= 1       ==> a power of      ==> 1
small tau; real u(t); given u^n = u(n*tau) for n >= 0; show u(1) = u(tau)      ==> a power of      ==> 1
small h; real u(t); given u(t) <= 1 for t in [0, 1]; show u_h <= 1             ==> value `u(h)`    ==> 2
small h; given E(t) <= 1 for t in [0, 1]; show E_h <= 1                        ==> value `E(h)`    ==> 2
real u(t); given u(t) <= 1 for t in [0, inf); show u_1 <= 1                    ==> value `u(1)`    ==> 2
real u(t); given u(t) <= 1 for t in [0, inf); show u_k <= 1 for k >= 0         ==> value `u(k)`    ==> 1
real u(t); given u(t) <= 1 for t in [0, inf); show u_{k+1} <= 1 for k >= 0     ==> value `u(k+1)`  ==> 1
small h; quantity E(t); given E(0) <= 1; show E_h(n*h) <= n*h for n >= 0       ==> `E_h` is unknown ==> 0
small h; quantity E[k]; show E_k(n*h) <= n*h for n >= 0, k >= 0                ==> one more index  ==> 0
quantity E(t); given E(0) <= 1; show E_0(t + 1) <= t + 1 for t in [0, 1]       ==> one more index  ==> 0
large n, m; given err = O(\|f\| * log(n/m)); show err*(m - n) <= 0             ==> `abs(ln(n/m))`  ==> 0
real x[k]; given x[k] <= O(k - 5) for k >= 0; show x[0] <= 0                   ==> `abs(k - 5)`    ==> 0
large n, m; quantity q; given x = Otilde(q*(n - m)); show q*(m - n) <= 0       ==> `abs(n - m)`    ==> 0
param a; assume a > 0; large n, m; assume n <= m when a > 0; show n <= 0 for k = m+1..n ==> no index ==> 0
small h; show 1 <= h for k = h..2*h as h -> 0                                  ==> nothing meets   ==> 0
large N, m: int; assume N >= m; given V[m] <= 1; show V[k] <= 1 for k = N, \dots, m ==> down from  ==> 0
large N: int; param m: int; given V[k] <= 1 for k = N-1, \dots, m; show V[m] <= 1   ==> down from  ==> 0
param a_0; real a[k]; given a[1] <= a[0]; show a[1] <= a[0]; show a[1] <= a_0   ==> member `a[0]`  ==> 1
param w_0; real w(t); given w' <= -w for t in [0, 1]; show w(1) <= w_0     ==> member `w(0)`   ==> 1
small h; given |e| \le h; show e \le h                                         ==> Euler's number  ==> 1
small h; given \|e\| \le h; show e^2 \le h^2                                   ==> Euler's number  ==> 1
large T; given \int_0^T \|u\|^2 dt <= 1; show \|u\|^2 <= 1/T                   ==> depends on `t`  ==> 1
given E <= exp(-t) for t in [0, inf); show E <= 1/2                            ==> depends on `t`  ==> 1
given \|u(t)\| + \|u\| <= 1 for t in [0, 1]; show \|u(0)\| <= 1                ==> depends on `t`  ==> 1
"""


@pytest.mark.parametrize(("lines", "words", "edits"), rows(ERRORS))
def test_the_error_and_its_edits(read, lines, words, edits):
    source = f"theorem t {{ {lines} }}"
    [error] = read.errors(source)
    assert words in error.message
    assert len(error.fixes) >= int(edits)
    whole = read.texts(source)["main.bnd"]
    for fix in error.fixes[: int(edits)]:
        assert read.errors(edited(whole, fix).partition("; ")[2]) == []


VERDICTS = r"""
small h; real u(t), u^n; given u^n = u(n*h) for n >= 0; given u(0) = 1; show u^0 = 1               ==> proved
small h; real u(t), u_h; given u(t) <= 1 for t in [0, 1]; show u_h <= 1                            ==> refuted
small h; quantity E(t); given E(1) <= 1; given E_h(t) <= E(t) + h for t in [0, 1]; show E_h(1) <= 2 ==> proved
real u(t); given u(t) <= 1 for t in [0, inf); show u_0 <= 1                                        ==> proved
large N: int; real u(n); given u(n) <= 1 for n >= 0; show u_N <= 1                                 ==> proved
large n, m; assume n >= m; given err = O(\|f\| * log(n/m)); show err <~ \|f\|*n                    ==> proved
large n: int; given a[k] <= 1 for k >= 2; show a[n] <= 1, a[k] <= 1 for k = 2..n                   ==> refuted
large n: int; given a_1 \le 1, \quad a_{k+1} \le a_k, \quad k = 1, \dots, n-1; show a_n \le 1      ==> proved
large n: int; given a_i <= 1, b_{ij} <= 1 for i = 1..n, j = 1..i-1; show a_1 <= 1                  ==> proved
large n: int; quantity a[k], b; given a[k] <= b <= 1 for k = 2..n; show b <= 1                     ==> refuted
given \mathbb{E}[f(g(X))^2] <= 1; show \mathbb{E}[f(g(X))^2] >= 0                                  ==> proved
given \mathbb{E}[\epsilon (g(X))^2] <= 1; show \mathbb{E}[\epsilon (g(X))^2] >= 0                  ==> unknown
given \mathbb{E}[\sigma_i(f(x_i))^2] <= 1; show \mathbb{E}[\sigma_i(f(x_i))^2] >= 0                ==> unknown
let T_1 = 1; given T[n] <= T[floor(n/2)] + 1 for n >= 2; show T[2] <= 2                            ==> proved
let a_0 = 1; given a[k+1] <= a[k]/2 for k >= 0; show a[1] <= a[0]; show a[1] <= 1/2                ==> proved
large n: int; quantity T(n); let T_1 = 1; given T(n) <= T(n-1) + 1 for n >= 2; show T(n) <= n      ==> proved
small h; param T; given \|e\| \le e^{T} h; show \|e\| <~ h                                         ==> proved
large T; quantity \|u\|; given \int_0^T \|u\|^2 dt <= 1; show \|u\|^2 <= 1/T                       ==> proved
large n, d; assume d >= 2; show exp(-n*log(d)) <~ exp(-n)                                          ==> unknown
large n, d; assume d >= 3; show exp(-n*log(d)) <~ exp(-n)                                          ==> proved
large n, d; assume d >= 2; show exp(n/log(d)) <~ exp(n)                                            ==> unknown
large n, d; assume d >= 2; show log(d)^n >~ 1                                                      ==> unknown
large n: int; quantity a[k]; given sum(k = 1..n, a[k]*log(k)) <~ 1; show a[1] <~ 1                 ==> refuted
large n: int; show sum(k = 1..n, log(k)) ~ n*log(n)                                                ==> proved
large n: int; show log(n!) ~ n*log(n)                                                              ==> proved
"""


@pytest.mark.parametrize(("lines", "verdict"), rows(VERDICTS))
def test_the_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


def test_a_leading_term_has_no_floor(read):
    lines = "large n; assume n >= 3; show n*sum(k = 1..inf, log(k)/k^n) -> inf as n -> inf"
    [goal] = read.goals(f"theorem t {{ {lines} }}")
    assert "ln(k)" in goal
    assert "log(k)" not in goal
