"""Scripts, powers and fonts in a named term are read as they are typeset."""

import pytest

import bnd

TAIL = r"\mathbb{P}(|X - m| > t)"
VERDICTS = [
    (rf"given x <= {TAIL}^{{-1}}; show x <= 1", "refuted"),
    (rf"given {TAIL} <= h^2; given x <= {TAIL}^{{1/2}}; show x <= h", "proved"),
    (r"given \Pr(X - Y > t) <= h; given x <= \Pr(X - Y > t)^2; show x <= h^2", "proved"),
    (r"given \mathbb{E}(|X - Y|) <= h; given x <= \mathbb{E}(|X - Y|)^2; show x <= h^2", "proved"),
    (r"given \mathbb{E}(X - Y)^2 <= h; show \mathbb{E}(X - Y)^2 >= 0", "proved"),
    (r"given \mathbb{P}_n(f - g)^2 >= 0; given x <= \mathbb{P}_n(f - g)^2; show x <= 1", "refuted"),
    (r"given \mathbb{E}\|y\|_2^2 <= 1; show \mathbb{E}\|y\|_2^2 >= 0", "proved"),
    (r"given \mathbb{E}[\|y\|^2_A] <= 1; show \mathbb{E}[\|y\|^2_A] >= 0", "proved"),
    (r"given \mathbb{E}[|X|^pY] <= 1; show \mathbb{E}[|X|^pY] >= 0", "refuted"),
    (r"given \mathbb{E}[X_aY^2] <= 1; show \mathbb{E}[X_aY^2] >= 0", "refuted"),
    (r"given \|u - I_hu\| <= h; show \|u - I_h u\| <= h", "proved"),
    (r"given \|A^Tv\| <= h; show \|A^{T} v\| <= h", "proved"),
    (r"given \|v_opt\|_Lp <= h; show \|v_{opt}\|_{Lp} <= h", "proved"),
    (r"given \|u^{\prime\prime} - \frac12 v\| <= h; show \|u'' - \frac{1}{2} v\| <= h", "proved"),
    (r"given x <= \mathbb{P}_n(f^2 \mathbb{1}\{|f| > M\}); show x <= 1", "refuted"),
    (r"given x <= \mathbb{P}_n(\mathcal{L}(\theta)); show x <= 1", "refuted"),
    (r"given x <= \mathbb{P}_n(A^T A); show x <= 1", "refuted"),
    (r"given x <= \mathbb{P}_n(\mathcal{A} \cup B_1^c); show x <= 1", "proved"),
    (r"given x <= \mathbb{P}_n(\mathbb{1}\{f > 0\}); show x <= 1", "proved"),
    (r"given \|\mathsf{A}\| <= h; given x <= \|A\|; show x <= h", "refuted"),
    (r"given \mathbb{E}(\sum_a X_a) = 0; given x = \mathbb{E}(\sum_a X_a)^2; show x = 0", "refuted"),
    (r"given \mathbb{E}(\frac{X}{s})^2 <= 1; given x = \mathbb{E}(\frac{X}{s})^4; show x <= 1", "refuted"),
    (r"given \mathbb{E}(f(X)) = h; given x = \mathbb{E}(f(X))^2; show x = h^2", "proved"),
    (r"given \mathbb{E}^\pi[R] <= 1; show \mathbb{E}^\pi[R] > 0", "refuted"),
    (r"given \mathbb{E}^*|X|^2 <= h; show 0 <= \mathbb{E}^*|X|^2 <= 1", "proved"),
    (r"given x <= \mathbb{P}_y^\pi(A); show x <= 1", "proved"),
    (r"given x >= \mathbb{E}[X_t^2 \big|_{t=0}^{T}]; show \mathbb{E}[X_t^2 \big|_{t=0}^{T}] >= 0", "refuted"),
    (r"given \sup_{y \in D} |f(y)| <~ 1; given x <~ \sup_{y \in D} |f(y)| h^2; show x <~ h^2", "proved"),
    (r"given \sum_{K \in T} |K| <~ h; given x <~ \sum_{K \in T} |K| / h; show x <~ 1", "proved"),
    (r"given \max_j |a_j| <~ 1; given x <~ \max_j |a_j| \cdot h; show x <~ h", "proved"),
    (r"given \sup_{y \in D} |y| f(h) <= 1; given x <= \sup_{y \in D} |y| f(h); show x <= 1", "proved"),
    ("param a; assume 0 < a, a < 1; show h <~ h^a", "proved"),
]


@pytest.mark.parametrize(("lines", "verdict"), VERDICTS)
def test_the_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ small h; quantity x; {lines} }}") == verdict


def test_a_declared_name_does_not_vanish_into_a_subscript(read):
    [error] = read.errors(r"theorem t { small h; given x <= \|u\|_Vh; show x <= h }")
    assert "a subscript `Vh`, or a factor `h`" in str(error)


@pytest.mark.parametrize(
    ("term", "words"),
    [
        (r"\mathbb{E}(XY)^2", "the mean of a power"),
        (r"\mathbb{E}(g^\top y)^2", "the mean of a power"),
        (r"\mathbf{E}(X - m)^2", "the mean of a power"),
        ("E(X - m)^2", "the mean of a power"),
        (r"\mathbf{E} X", "how far"),
        (r"\operatorname{tr} A", "how far"),
        (r"\hat{\mathbb{E}} X", "how far"),
        (r"\mathbb{E}(X - m) \mathbb{1}_A", "how far"),
        (r"\mathbb{E}|X| f(X)", "how far"),
    ],
)
def test_an_operator_has_to_say_how_far_it_reaches(read, term, words):
    assert words in str(read.errors(f"theorem t {{ given {term} <= 1; show {term} <= 2 }}")[0])


def test_a_bound_of_zero_gets_its_repairs(tmp_path):
    lines = r"given \mathbb{P}(A_k) <= k for k >= 0; show \mathbb{P}(A_k) <= 0 for k >= 0"
    (tmp_path / "t.bnd").write_text(f"theorem t {{ {lines} }}")
    assert "refuted" in str(bnd.check(tmp_path / "t.bnd"))
