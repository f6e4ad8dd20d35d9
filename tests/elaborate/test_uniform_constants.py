"""A constant that keeps to its list may need the exact range of a scale."""

import pytest

A = "param a; assume a > 0;"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (f"{A} large N; assume N >= 2; show (N*log(N))^a >~[] 1", "proved"),
        (f"{A} large N; show (1 + a/N)^N <~[] exp(a)", "proved"),
        (f"{A} large N; assume N >= 2; show (N/3)^a >~[] 1", "refuted"),
        (f"{A} large N: int; assume N >= 2; show (log(N)/2)^a >~[] 1", "refuted"),
        (f"{A} small h; assume h <= 1/2; show (3*h)^a <~[] 1", "refuted"),
    ],
)
def test_the_end_of_a_range_decides(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}", 5) == verdict
