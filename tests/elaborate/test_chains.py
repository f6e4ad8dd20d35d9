"""A given's chain steps over a side with an O term, and a `for` may be a chain too."""

import pytest

X = "large n; real x; given x = n + O(1);"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("large n; real x; given x = O(n^2) = n + O(1) = O(n); show x = n + O(1)", "proved"),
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


@pytest.mark.parametrize(
    "chain", ["x = O(n^2) = O(n)", "x <= n^2 + O(1) <~ n", "x = n + O(1) = O(n)", "x = n + O(1) <= 2*n"]
)
def test_a_goal_does_not_pass_over_a_link(read, chain):
    [error] = read.errors(f"theorem t {{ {X} show {chain} }}")
    assert "would not be checked" in str(error)
