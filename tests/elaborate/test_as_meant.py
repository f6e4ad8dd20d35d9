"""Ranges, scripts, signs and limits mean what was meant, or are an error that offers each reading."""

import pytest

from bnd.cli import main


def rows(table):
    return [tuple(cell.strip() for cell in row.split("==>")) for row in table.strip().splitlines()]


def edited(source, fix):
    for edit in sorted(fix.edits, reverse=True):
        source = source[: edit.span.column - 1] + edit.text + source[edit.span.end_column - 1 :]
    return source


# Lines, and what the last index of the last of them is.
KINDS = r"""
given \|u - u_h\| <= h for 0 < h <= 1                                         ==> real
given \|u_\varepsilon\| <= 1 for \varepsilon > 0                              ==> real
given \|\partial_t u(t)\| <= 1 for t >= 1                                     ==> real
given \int_{B_r} |u|^2 dx <= r for r > 0                                      ==> real
given \mathbb{E}[\sup_{s \le t} |X(s)|] <= t for 0 <= t <= 1                  ==> real
param T; given X_t <= 1 for 0 <= t <= T                                       ==> real
given a_p <= 1 for p >= 3/2                                                   ==> real
small h; given a_s <= 1 for 0 <= s <= h                                       ==> real
given \sup_{0 \le t \le 1} \|\partial_t u(t)\| <= 1                           ==> real
given \sup_{0 \le s \le t} X_s <= 1 for t in [0, 2]                           ==> real
given a_0 <= integral(t = 0..1, t); given a_{t+1} <= a_t for t >= 0           ==> integer
given a_{t+1} <= a_t for t >= 0; given a_s <= 1 for s >= 0                    ==> integer
given w(t) <= 1 for t in [0, 9]; given a_{t+1} <= a_t + w(t) for t >= 0       ==> integer
given \|x_{t+1}\| <= \|x_t\| for t >= 2; given \|x_t\| <= 1 for 0 <= t <= 1   ==> integer
given a_t <= 1 for t >= 1                                                     ==> integer
given a[p] <= 1 for p >= 0                                                    ==> integer
given \|u - u_N\| <= 1 for N > 0                                              ==> integer
large H: int; given V_h <= 1 for 1 <= h <= H                                  ==> integer
large T: int; given a_T <= 2; given a_t <= 1 for t >= 0                       ==> integer
"""


@pytest.mark.parametrize(("lines", "kind"), rows(KINDS))
def test_a_range_that_does_not_say(read, lines, kind):
    line = read.block(f"lemma t {{ {lines} }}").proposition.hypotheses[-1]
    assert line.indices[-1].integer == (kind == "integer")


VERDICTS = r"""
given \|u_h\| <= h for 0 < h <= 1; show \|u_h\| <= h^2 for 0 < h <= 1                          ==> refuted
large T: int; given f(t) <= 1 for t = 1..T; show \max_{1 \le t \le T} f(t) <= 1                ==> proved
quantity x, y; param p: int; assume p >= 2; show x^(p-1)*y <= x^p + y^p                        ==> proved
quantity q; large n: int; given q^n <= 1; show q^(n+1) <= 1                                    ==> proved
quantity q; large n: int; given q^n <= 1; show q^{k+1} <= q^k for k >= 0                       ==> proved
quantity x[k]; large n: int; given x_k^n <= 1 for k >= 0; show x_k^{n+1} <= 1 for k >= 0       ==> proved
large n; quantity q; given e^{-n} <= q; show exp(-n) <= q                                      ==> proved
large n; quantity q; given (n/e)^n <= q; show (n/3)^n <= q                                     ==> proved
quantity x; large n: int; given x^n <= 1; show x^(n+1) <= x^1                                  ==> proved
real x; given e^x <= 2; show x <= 1                                                            ==> proved
quantity q; given e^{-1} <= q; show 1/3 <= q                                                   ==> proved
large n; given q*log(e + n) <~ 1; show q <~ 1                                                  ==> proved
param p; assume p > 0; small h; given e^p <~ h; show e^(2*p) <~ h^2                            ==> proved
real u; given u_j <= 1 for j >= 0; show abs(u_j) <= 1 for j >= 0                               ==> refuted
real f(t); param T; given f'(T) <= 0; show f'(T) = 0                                           ==> refuted
quantity f(t); given f'(0) <= 1; show f'(0) >= 0                                               ==> refuted
small h; given x = O(h); show |x| <~ h                                                         ==> proved
small h; given 0 <= x <= h; show |x| <= h                                                      ==> proved
small h; real f; given err <= h; given f - 1 <= err; show f <= 2                               ==> proved
large n: int; let a_0 = 1; given a_{k+1} <= a_k/2 for k >= 0; show a_n <= 2^-n                 ==> proved
large n: int; param a_0; assume a_0 > 0; given a_k <= a_0/k for k >= 1; show a_n <= a_0        ==> proved
quantity w(t); given w <= t for t in [0, 1]; show w(1/2) <= 1/2                                ==> proved
quantity w(t); given w <= t for t in [0, 1]; show w <= t^2 for t in [0, 1]                     ==> refuted
quantity w(t); given integral(t = 0..1, w) <= 1; show integral(t = 0..1, w(t)) <= 1            ==> proved
quantity f(t); given f^2(t) <= 1 for t in [0, 1]; show f(1) <= 1                               ==> proved
quantity f(t); given f^2(t + 1) <= 1 for t in [0, 1]; show f(2) <= 1                           ==> proved
real f(t); given f^{(2)}(t) <= 1 for t in [0, 1]; show f''(t) <= 1 for t in [0, 1]             ==> proved
given u_k(t) <= 1 for k >= 0, t in [0, 1]; show u_k^2(t) <= 1 for k >= 0, t in [0, 1]          ==> proved
given u^0 <= 1/2; given u^1 <= 1; given u^2 <= 4; show u^2 <= 1                                ==> refuted
let t_k = 2*k; given X_j <= 1/j for j >= 1; show X_{t_k} <= 1/(2k) for k >= 1                  ==> proved
let t_k = 2*k; given X_{t_k} <= 1/k for k >= 1; show X_{t_k} <= 1/k^2 for k >= 1               ==> refuted
"""


@pytest.mark.parametrize(("lines", "verdict"), rows(VERDICTS))
def test_the_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


# Lines, and the verdict after each of the edits that their one error offers.
EDITS = r"""
show p <= p^2 for p >= 0                                                            ==> proved refuted
show k <= k^2 for 0 < k <= 1                                                        ==> proved refuted
show p <= p^2 for 0 <= p < 3                                                        ==> proved refuted
show p <= p^2 for 0 <= p                                                            ==> proved refuted
large n: int; given q^n <= 1; show q^(n+1) <= 1                                     ==> proved refuted
quantity q; given q^k <= 1 for k >= 1; show q^k >= 0 for k >= 2                     ==> proved
large n; given e <= 1; given q <= e^{-n}; show e*q <= 1                             ==> proved refuted
large n: int; given q^n <= 1; show sum(k = 1..n, q^k) <= n                          ==> proved refuted
quantity q; given 2e <~ q; show 1 <~ q                                              ==> proved refuted
quantity q; given e^2 <= q; show 7 <= q                                             ==> proved refuted
quantity q; given \pi <= q; show 3 <= q                                             ==> proved refuted
small h; given x <= h; given -h <= x; show x >= 0                                   ==> refuted proved
small h; given x <= h; given 0 <= x + h; show x >= 0                                ==> refuted proved
small h; given x <= h; show |x| <= h                                                ==> refuted proved
small h; given x <= h; show -h <= x                                                 ==> refuted proved
given x <= 0; show x = 0                                                            ==> refuted proved
given \dot x <= 1; show \dot x^2 <= 1                                               ==> refuted proved
real u; given u_h <= 1; show u_h^2 <= 1                                             ==> refuted proved
real u; given u_j <= u^2 for j >= 0; show u_0^2 <= u^4                              ==> refuted proved
real u_{i,j}; given u_{0,0} <= 1; show u_{0,0}^2 <= 1                               ==> refuted proved
param a_0; assume a_0 > 0; given a_{k+1} <= a_k for k >= 0; show a_1 <= a_0         ==> proved
let a_0 = 1; given |a_{k+1}| <= |a_k| for k >= 0; show |a_1| <= 1                   ==> proved
large n: int; given a[k] = o(1) for k >= 1 as n -> inf; show a[n] -> 0 as n -> inf  ==> proved
large n: int; given a(j) -> 0 as n -> inf; show a(n) -> 0 as n -> inf               ==> proved
real x; given x_+ <= 1; show x <= 1                                                 ==> proved
real u(t); given u_t <= 0 for t in [0, 1]; show u(1) <= 0                           ==> proved refuted
quantity u(t, x); given u^2(t, x) <= 1 for t, x in [0, 1]; show u(0, 0) <= 1        ==> proved
"""


@pytest.mark.parametrize(("lines", "verdicts"), rows(EDITS))
def test_each_edit_gives_its_reading(read, lines, verdicts):
    source = f"theorem t {{ {lines} }}"
    [error] = read.errors(source)
    whole = read.texts(source)["main.bnd"]
    mended = [edited(whole, fix).removeprefix(whole.removesuffix(source)) for fix in error.fixes]
    assert [read.verdict(each) for each in mended] == verdicts.split()


REFUSALS = r"""
given X_t <= t for t >= 0                                                     ==> or each real
given \mathbb{E}[|X|^{p+1}] <= p for p >= 1                                   ==> or each real
given |B_{r+1}| <= 2|B_r| for r > 0                                           ==> or each real
large T; given \sup_{0 \le t \le T} X_t <= 1                                  ==> or each real
large N: int; given e^N <= N                                                  ==> Euler's number
param T; given f'(T) <= 1                                                     ==> as a derivative
quantity x_{n_k}; given sum(k = 1..9, x_{n_k}) <= 1                           ==> one for each `k`
real x_{\pi(i)}; given x_{\pi(i)} <= 1 for i >= 1                             ==> one for each `i`
large n_1, n_2; given \|x_{n_1,n_2}\| -> 0 as n_1 -> inf                      ==> each fixed `n_2`
large n_1, n_2; given x_{n_1,n_2} -> 0 as n_1 -> inf                          ==> each fixed `n_2`
small h, \Delta t; given \|u_{h,\Delta t}\| -> 0 as h -> 0                    ==> each fixed `Delta_t`
let a_0 = 5; let a_k = 2^-k; given q <= sum(k = 0..9, a_k)                    ==> the member `a[0]`
quantity w(t); given w <= 1                                                   ==> the function `w(t)`
param s; small h; given err <~ h^s for s in [0, 2]                            ==> is the parameter
param L; given a[k + 1] <= L*a[k] for k >= 0, L in (0, 1)                     ==> is the parameter
real u_{i,j}; given u_{0,0} <= 1                                              ==> `u_{i,j}` has
given \|u(t)\| + \|u_t(t)\| <= t for t >= 1                                   ==> or each real
given \|x_t\| <= t for 1 <= t <= 2                                            ==> or each real
given w(k) <= 1 for k in [0, 2]; given w(k) <= k for k > 0                    ==> or each real
real f(t), g(t); given (f + g)(t) <= 1 for t in [0, 1]                        ==> a value at `t`
given \Delta u <= 1                                                           ==> an operator on `u`
given \|u\|(t) <= 1 for t in [1, 2]                                           ==> a value at `t`
large n; param c_{kn}; given q <= sum(k = 1..9, c_{kn}^2)                     ==> one for each `k`
param c_{k_1}; given q <= sum(k_1 = 1..9, c_{k_1}^2)                          ==> one for each `k_1`
quantity a_k; let b = a_k; given q <= sum(k = 1..9, b)                        ==> one for each `k`
given q <= x_{n_k} for k >= 1                                                 ==> one for each `k`
"""


@pytest.mark.parametrize(("lines", "says"), rows(REFUSALS))
def test_the_error(read, lines, says):
    [error] = read.errors(f"lemma t {{ {lines} }}")
    assert says in error.message


def test_a_start_that_a_let_gives_is_not_missed(write, capsys):
    lines = "large n: int; let a_0 = 1; given a_{k+1} <= a_k/2 for k >= 0; show a_n <= 4^-n"
    write({"t.bnd": f"theorem t {{ {lines} }}"})
    main(["check", "t.bnd"])
    printed = capsys.readouterr().out
    assert "a[0] = 1," in printed
    assert "no given bounds" not in printed
