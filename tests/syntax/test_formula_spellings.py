"""Each spelling says what the plain one says, or is refused with both readings."""

import pytest
from shapes import in_theorem, lines_of, shape

from bnd.diagnostics import InputError
from bnd.syntax.parser import parse_expression


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("eps^-2*N", "(* (^ eps (neg 2)) N)"),
        ("a^b^c", "(^ a (^ b c))"),
        ("a^-b^c", "(^ a (neg (^ b c)))"),
        ("-a^2", "(neg (^ a 2))"),
        ("a - b + c - d", "(- (+ (- a b) c) d)"),
        ("a + b*c + d", "(+ a (* b c) d)"),
        ("a/b*c/d", "(/ (* (/ a b) c) d)"),
        ("a*-b", "(* a (neg b))"),
        ("0.1 + .5 + 1e-3 + 2E2", "(+ 1/10 1/2 1/1000 200)"),
        ("x^12", "(^ x 12)"),
        ("M(a+b)^2", "(^ M<(+ a b)> 2)"),
        ("source.norm(r) * sampler.width", "(* source.norm<r> sampler.width)"),
        ("sum(l = 0..L, N[l])", "(sum l 0 L N[l])"),
        ("ln(x) + log2(x)", "(+ (log x) (log2 x))"),
        ("CM + max_width + log_factor + sum_error", "(+ CM max_width log_factor sum_error)"),
    ],
)
def test_plain_formula(text, expected):
    assert shape(parse_expression(text)) == expected


SAME = r"""
h**(2*s)                                  | h^(2*s)
2x + 3 eps                                | 2*x + 3*eps
x^2 y                                     | x^2*y
h^2\tau                                   | h^2*tau
N^d(N+1)                                  | N^d*(N + 1)
N 2^{-l}                                  | N*2^-l
[a + b]^2                                 | (a + b)^2
\frac{a}{b}c                              | a/b*c
\tfrac12 x + \frac1n + \frac{a}2x         | 1/2*x + 1/n + a/2*x
\frac\alpha{\frac12}                      | alpha/(1/2)
x^\frac12                                 | x^(1/2)
\sqrt[3]{x}                               | x^(1/3)
\sqrt n h                                 | sqrt(n)*h
\sqrt\frac{a}{b}                          | sqrt(a/b)
\ln^k(M) + \ln^{2} M \ln N                | log(M)^k + log(M)^2*log(N)
\log\log n                                | log(log(n))
\log n^2                                  | log(n^2)
\log n/n + \log n/\log\log n              | log(n)/n + log(n)/log(log(n))
\ln M \cdot N                             | log(M)*N
\log\frac{1}{\varepsilon}                 | log(1/eps)
\log_2 n + log_2(n) + log₂ n + \log_{2}n  | log2(n) + log2(n) + log2(n) + log2(n)
\log_{10}^2(n)                            | (log(n)/log(10))^2
\log{\left(x \right)}^2                   | log(x)^2
\operatorname{polylog}(n) {\rm poly}(d)   | poly(log(n))*poly(d)
\max\left\{a,b\right\}                    | max(a, b)
\left\lceil x\right\rceil + ⌈y⌉           | ceil(x) + ceil(y)
\sum_{l=0}^{L} a 2^{l} + 1                | sum(l = 0..L, a*2^l) + 1
\sum\limits^L_{l=0} x + sum_{l=1}^L y     | sum(l = 0..L, x) + sum(l = 1..L, y)
$e^{-cN}\,\Big(a\;+\!b\Big)$              | e^-cN*(a + b)
C_{1} + C₁ + C_{\mathrm{stab}} + \rho_d   | C_1 + C_1 + C_stab + rho_d
C_{\varepsilon,\ell} + e_{L^2} + x_\max   | C_eps_ell + e_L2 + x_max
h^2_l + h^{2}_{l}                         | h_l^2 + h_l^2
N_{l+1}                                   | N[l + 1]
k' + k^{\prime} + p^* + p^{*}             | k_prime + k_prime + p_star + p_star
\hat u + {\widehat{u}}_{0} + \mathfrak{L} | u_hat + u_hat_0 + L_frak
\text{total cost}                         | total_cost
ε + ϵ + \epsilon + \varepsilon + epsilon  | eps + eps + eps + eps + eps
ε_1 + epsilon_1 + ℓ + \ell + 𝑁^𝛼          | eps_1 + eps_1 + ell + ell + N^alpha
εh⁻² − a·b×c + h²k                        | eps*h^-2 - a*b*c + h^2*k
N⁻¹ᐟ² + N^½                               | N^(-1/2) + N^0.5
1/√N + √N/2 + √(a+b)                      | 1/sqrt(N) + sqrt(N)/2 + sqrt(a + b)
"""

AMBIGUOUS = r"""
1/2x         | (1/2)*x        | 1/(2*x)
a/b c        | (a/b)*c        | a/(b*c)
1/2(a+b)     | (1/2)*(a+b)    | 1/(2*(a+b))
\ln M N      | \ln(M)*N       | \ln(M*N)
-\ln 2x      | \ln(2)*x       | \ln(2*x)
\log 1/\eta  | \log(1)/\eta   | \log(1/\eta)
\log d/\eta  | \log(d)/\eta   | \log(d/\eta)
\log{n}^2    | \log(n)^2      | \log((n)^2)
√2x          | √(2)*x         | √(2*x)
h^2k         | h^(2*k)        | h^2 * k
h^-2k        | h^(-2*k)       | h^-2 * k
h^-2(k+1)    | h^(-2*(k+1))   | h^-2 * (k+1)
N^1/2        | N^(1/2)        | (N^1)/2
exp(a*N**1/d)| N^(1/d)        | (N^1)/d
N¹/2         | N^(1/2)        | (N^1)/2
2\frac12     | 2 + \frac12    | 2 * \frac12
"""


def rows(table):
    return [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]


@pytest.mark.parametrize(("typed", "plain"), rows(SAME))
def test_spelling(typed, plain):
    assert shape(parse_expression(typed)) == shape(parse_expression(plain))


@pytest.mark.parametrize(("text", "one", "other"), rows(AMBIGUOUS))
def test_both_readings_are_shown(text, one, other):
    with pytest.raises(InputError) as caught:
        parse_expression(text)
    assert f"`{one}` or `{other}`" in str(caught.value)
    assert shape(parse_expression(one)) != shape(parse_expression(other))


def test_brackets_and_braces_are_kept():
    for text in ("h^(3)/2", "h^{3}/2", "h³/2"):
        assert parse_expression(text).args[0].args[1].op == "group"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("e = O(h)", ["e <~ h"]),
        (r"e \leq \mathcal{O}\left(h\right)", ["e <~ h"]),
        (r"e \in 𝒪(h)", ["e <~ h"]),
        ("e = O(h) + O(k)", ["e <~ (+ h k)"]),
        (r"e = O_d(h), e = \mathcal{O}_{r,s}(h)", ["e <~[d] h", "e <~[r s] h"]),
        (r"e = \Theta(h), e = Omega(h)", ["e ~ h", "e >~ h"]),
        ("a <= b = O(c)", ["a <= b", "b <~ c"]),
        ("a <~[r, s] b, a >~[] b, a ~ [r] b", ["a <~[r s] b", "a >~[] b", "a ~[r] b"]),
        (r"a \lesssim_{r,s} b, a \ll_r b", ["a <~[r s] b", "a <~[r] b"]),
        ("a <~ [b + c]", ["a <~ (+ b c)"]),
        ("a <~[r]\n b", ["a <~[r] b"]),
        ("0 < a ≤ 1 and b ≠ 2", ["0 < a", "a <= 1", "b != 2"]),
        ("r, s >= 1", ["r >= 1", "s >= 1"]),
        (r"$a$ &\lesssim b \label{eq:1}.", ["a <~ b"]),
    ],
)
def test_comparison(typed, expected):
    assert [shape(link) for link in lines_of(f"given {typed}")[0].comparisons] == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"small \Delta t, Δx; show e <~ \Delta t^2 + Δx", "e <~ (+ (^ Delta_t 2) Delta_x)"),
        (r"small \Delta, t; show e <~ \Delta t", "e <~ (* Delta t)"),
        ("param C_1; small h; show e <~ C_1h^2", "e <~ (* C_1 (^ h 2))"),
        (r"param \rho_d; large N; show e <~ \rho_dN", "e <~ (* rho_d N)"),
        ("param C_1, C_1h; small h; show e <~ C_1h", "e <~ C_1h"),
        ("param C_1; small h; given C_1h <~ 1; show C_1h^2 <~ 1", "(^ C_1h 2) <~ 1"),
        ("quantity a[k], b[k]; show a_kb_k <~ 1", "(* a_k b_k) <~ 1"),
        ("let C_h = h^2; show C_h <~ 1", "C_h <~ 1"),
        ("param O, Theta; show e <~ O(a + b) + Theta(a)", "e <~ (+ O<(+ a b)> Theta<a>)"),
    ],
)
def test_names_that_the_block_explains(body, expected):
    assert shape(lines_of(body)[-1].comparisons[0]) == expected


def test_a_split_name_is_as_ambiguous_as_any_product():
    assert (
        "`(1/C_1)*h` or `1/(C_1*h)`" in in_theorem("param C_1; small h; show 1/C_1h <~ 1").errors[0].message
    )
