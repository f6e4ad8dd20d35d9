"""Scripts, powers and fonts in a named term are read as they are typeset."""

import pytest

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
]


@pytest.mark.parametrize(("lines", "verdict"), VERDICTS)
def test_the_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ small h; quantity x; {lines} }}") == verdict


def test_a_declared_name_does_not_vanish_into_a_subscript(read):
    [error] = read.errors(r"theorem t { small h; given x <= \|u\|_Vh; show x <= h }")
    assert "a subscript `Vh`, or a factor `h`" in str(error)
