"""Spellings that are easy to misread: each is an error, or has the verdict that a reader expects."""

import pytest

from bnd.kernel.quantifiers import Prefix

LIMIT = "-> 0 as n -> inf"


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (r"large n: int; show \prod_{k=1}^{n} (n-k+1)/n \ge 1", "inside the product"),
        (r"large n: int; show \prod_{k=1}^{n} (n-k+1) n^{-1} \ge 1", "inside the product"),
        (r"param K, L; assume K > 0, L > 0; given err \le \mathrm{KL}; show err \le K L", "`KL` is unknown"),
        (r"quantity x, a[i]; given a_i \le \xi for i >= 0; show a_0 \le 0", "`xi` is unknown"),
        (r"quantity a[k]; given e^{n} a_n \le 1 for n >= 0; show a_0 \le 1", "an exponential"),
        (r"quantity p; given e p \le 1; show p \le 1/2", "Euler's number"),
        ("small h; given err <= e(h); show err <~ h", "as a function of"),
        (r"param C, d; assume C > 0, d > 0; small h; given err \le C(d) h; show err \le C d h", "a function"),
        (rf"large n; small h; given \|u_h^n - u_h\| {LIMIT}; show 1 <= n", "each fixed `h`"),
        (rf"large n; small h; given e_{{n,h}} {LIMIT}; show 1 <= n", "each fixed `h`"),
        ("large n; small h; given err <= nh^2 + o(1) as n -> inf; show 1 <= n", "each fixed `h`"),
        (
            "large n; small h; let r[k] = k*h; given err <= r[n] + o(1) as n -> inf; show 1 <= n",
            "each fixed `h`",
        ),
        ("quantity a[j, k]; given a[j, k] -> 0 for j >= 0 as k -> inf; show a[0, 0] >= 0", "each fixed `j`"),
        (
            r"real u(t, x); given \dot u(t, x) = 0 for t in [0, 1], x in [0, 1]; show u(0, 1) = u(0, 0)",
            "last argument",
        ),
        ("given cos(t) <= 1 for t in [0, 4]; show cos(3) >= 0", "not a function that bnd knows"),
        ("large n: int; given err <= 1/n; show err <= 1/n for n >= 1", "is the scale"),
        ("large n: int; given a[n] <= 1/n; show a[n] <= 1/n for n >= 1", "is the scale"),
        (r"small h; given \|u - u_h\| <~ h^2; show \|u - u_h\| <~ h for h in (0, 1]", "is the scale"),
        ("large n: int; quantity T(n); given cost <= T(n) for n >= 1; show cost <= T(1)", "is the scale"),
        (r"given \|u\|_{H^0} \le 1, \|u\|_{H^1} \le 1; show \|u\|_{H^s} \le 1 for 0 <= s <= 2", "each real"),
        (
            "slack s; large n; param C_s; assume C_s > 0; given x <= C_s*n^s; show x <= C_s*n^(s/2)",
            "each value of the slack",
        ),
        (r"given V^\pi(0.5) \le 1; show V^\pi(1.5) \le 1", "nothing is known"),
        (r"show \frac{2e-1}{2} <= 1", "two readings"),
        (r"quantity w(t); show \frac{dw}{dt}(2t) = 0 for t in [0, 1]", "the point at which"),
        (r"show \int_0^2 x + 1 \, dx / 2 = 2", "the whole integral"),
        *(
            (rf"small h; given a \le h \quad {remark}; show a <= h", "may limit the claim")
            for remark in (
                r"\text{by Lemma 2, if } h \le 1/2",
                r"\text{by Lemma 2 for $h \le 1/2$}",
                r"\text{by Taylor's theorem as } h \to 0",
                r"\text{by Hoeffding, with high probability}",
                r"\text{(k even)}",
                r"\text{(h small enough)}",
                r"\text{($h < 1/2$)}",
                r"\text{(up to constants)}",
            )
        ),
        (r"large n; given a \overset{n\to\infty}{\le} 1/n; show a <= 1/n", "overset"),
        (r"param p; show p \le 1/2 \\ p \le 1 when p \le 1/2", "its own row"),
        (r"large n; given err \le 1/n, \quad n \ge 10; show err <= 1/10", "a condition for"),
        (r"small h; show h \le 1/2, \qquad 0 < h < 1/2", "a condition for"),
        ("real x[k], y[k]; show 0 <= x[k], y[k] <= 1 for k >= 0", "two readings"),
        ("param T; real a, b; show 0 <= a, b <= T", "two readings"),
        ("param T; real a, b; show -T <= a, b <= T", "two readings"),
        ("param m, M; real a, b; show m <= a, b <= M", "two readings"),
        (r"large n: int; real a[k]; show a[k] <= 0 for k = n, \dots, 2", "counts up"),
        (r"param a, b; show 2\boxed{a + b} = 2*a + b", "a bracket"),
        (r"positive a, b; show 1/\underbrace{a \cdot b}_{c} = b/a", "a bracket"),
        (r"given \mathsf{R} <= 1; show R <= 1", "`R` is unknown"),
        (r"large n: int; show \sum_{k=2}^n \sum_{j<k} 1 <= n^2", "starts at 0, or at 1"),
        (r"small h; show 2*h \simeq h", "the ratio tends to 1"),
    ],
)
def test_the_error(read, lines, words):
    assert words in read.errors(f"theorem t {{ {lines} }}")[0].message


@pytest.mark.parametrize(
    ("lines", "verdicts"),
    [
        (r"large n; quantity u, \nu; given \nu u \le 1; show u \le 1", "refuted"),
        ("small h; given err <= h*|e|; show err <~ h", "refuted"),
        ("real x, y; given x = O(y); show y >= 0", "refuted"),
        ("real x, y; given x = 1 + O(y); show y >= 0", "refuted"),
        ("real x, y; given x = O(y); show x^2 = O(y^2)", "proved"),
        (r"given \mathbf{1}^\top x \le 1; show \mathbf{1}^\top x \ge 0", "refuted"),
        (r"param p; show 0 \le p when p \ge 1 \\ 0 \le p", "refuted"),
        (r"small h; given a \le h \quad \text{by Young's inequality for products}; show a <= h", "proved"),
        (r"small h; given a \le h \quad \text{since } h \le 1; show a <= h", "proved"),
        (r"small h; given a \le h \quad \text{(by Lemma 2 with $p = 2$)}; show a <= h", "proved"),
        (r"small h; quantity a, b; given a \le h, \quad b \le h^2; show a + b <= 2h", "proved"),
        (r"large n: int; param p, i; show \pi \le 4n", "proved"),
        (r"quantity e^n, a[k]; given e^n a_n \le 1 for n >= 0; show e^0 a_0 \le 1", "proved"),
        (
            r"large n: int; quantity x; given y <= \prod_{k=1}^n (1 + 1/k) x; show y <= (n + 1) x",
            "proved",
        ),
        (
            r"small h; quantity a[k]; given \sup_{k \ge 1} a_k \le \tilde{O}(h); show a[k] <~ 1 for k >= 1",
            "proved",
        ),
        (
            r"small h; given a[k] = h*log(k) for k >= 1; show \sup_{k \ge 1} a_k \le \tilde{O}(h)",
            "refuted unknown",
        ),
        (
            r"given \mathbb{E}[X^{n+1}] \le \mathbb{E}[X^n] for n >= 0; show \mathbb{E}[X^2] \ge 0",
            "unknown",
        ),
        (r"given \mathbb{P}_n(f) \le 5; show \mathbb{P}_n(f) \le 1", "refuted"),
        (r"given \mathbb{P}_n(A) \le 5; show \mathbb{P}_n(A) \le 1", "proved"),
        (
            "quantity a[j, k]; given a[j, k] -> 0 for j >= 0 as k -> inf uniformly\n"
            "show a[k, k] -> 0 as k -> inf",
            "proved",
        ),
        ("slack s; param p; assume p > 0; large n; given x <= O[](1)*n^s; show x <~ n^p", "proved"),
        (
            "slack s; large n, m; given x <= O(poly(m))*n^s; given y <= O(1)*m/n; choose n = poly(m)\n"
            "show y <~ 1; show x <= O(poly(m))*n^s",
            "proved",
        ),
    ],
)
def test_the_verdict(read, lines, verdicts):
    assert read.verdict(f"theorem t {{ {lines} }}") in verdicts.split()


def test_the_constant_of_an_o_term_may_depend_on_the_slack_beside_it(read):
    statement = read.block("theorem t { slack s; large n; given x <= O[](1)*n^s; show x <~ n }").statement
    [bound] = [given for given in statement.hypotheses if given.claim.op == "<~"]
    assert [name.name for name in Prefix(statement).seen_by_a_given(bound)] == ["s"]
