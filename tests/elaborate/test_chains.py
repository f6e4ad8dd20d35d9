"""A chain steps over a side with an O term, and a `for` may be a chain too."""

import pytest

X = "large n; real x; given x = n + O(1);"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (f"{X} show x = n + O(1) = O(n)", "proved"),
        (f"{X} show x = n + O(1) = n*(1 + O(1/n)) = O(n) = O(n^2)", "proved"),
        (f"{X} show x <= n + O(1) <~ n", "proved"),
        (f"{X} show x = n + O(1) = O(sqrt(n))", "refuted"),
        (f"{X} show x = n + O(1/n) = O(n)", "refuted"),
        (f"{X} show x = n + O(1) <= 2*n", "refuted"),
        ("large n; real x; given x <= n + O(1) = O(n); show x <~ n", "proved"),
        ("large n; real x; given x <= n + O(1) = O(n); show x = O(n)", "refuted"),
        ("large n; real x; given x <~ O(n) <= n; show x <= n", "refuted"),
        ("large n: int; given d[i, j] <= 1 for 1 <= i < j <= n; show d[1, j] <= 1 for j = 2..n", "proved"),
        ("large n: int; given d[i, j] <= 1 for 1 <= i < j <= n; show d[n, n] <= 1", "refuted"),
    ],
)
def test_the_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


def test_a_chain_cannot_turn_round_after_an_order(read):
    [error] = read.errors(f"theorem t {{ {X} show x <= n + O(1) >= 0 }}")
    assert "turns round" in str(error)
