"""Lines that look like errors and are not."""

import pytest

WEIGHT = "param t; assume 0 <= t <= 1; large x, y"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (f"{WEIGHT}; show min(x, y) <~ t*x + (1 - t)*y", "proved"),
        (f"{WEIGHT}; show 1 <~ max(t*x, (1 - t)*y)", "proved"),
        (f"{WEIGHT}; show 1/(t*x + (1 - t)*y) <~ 1", "proved"),
        (f"{WEIGHT}; given q <~ t*x + (1 - t)*y; show q <~ x", "refuted"),
        ("large L: int; show sum(l = 0..L, (L - l + 1)^-2) <~ 1", "proved"),
        ("large L: int; show sum(l = 0..L, (L - l) * 2^l) <~ 2^L", "proved"),
        ("large n: int; show sum(k = 0..n - 1, 1/(n - k)) <~ log(n)", "proved"),
        ("large n: int; show sum(k = 0..n - 1, n - 1 - k) <~ n^2", "proved"),
        ("param a, b; assume a >= 0, b >= 0; show sqrt(a*b) <= (a + b)/2", "proved"),
        ("param a; assume a >= 0; small h; show h <~ sqrt(a) + h", "proved"),
        ("slack s; large N; given q <~ (1 + s)^N; show q <~ 2^N", "proved"),
        ("param a; small h; given q <~ h provided a > 1; show q <~ h when a > 2", "proved"),
        ("param a; small h; given q <~ h provided a > 1; show q <~ h", "refuted"),
        ("positive n: int; show 1 <~ n", "proved"),
        ("param r; assume r > 2; small eps; large N; choose N = log(1/eps); show 1 <~ N, r > 1", "proved"),
    ],
)
def test_it_gets_a_verdict(read, lines, verdict):
    assert read.verdict(f"theorem t {{ {lines} }}") == verdict


@pytest.mark.parametrize("relation", ["<=", "<~"])
def test_logs_in_a_bound_quantity_follow_the_goals(read, relation):
    source = f"""lemma l {{ quantity t; given gap <= t }}
    theorem a {{ large X; use l(t = ln(2*X)); show l.gap {relation} ln(2*X) }}"""
    assert read.verdict(source) == "proved"


def test_a_quantity_may_be_bound_to_a_log_that_vanishes_unless_the_step_divides_by_it(read):
    host = "theorem a { large X; use l(t = ln(X)); show l.gap <= X }"
    assert read.verdict("lemma l { quantity t; given gap <= t }; " + host) == "proved"
    assert read.verdict("lemma l { quantity t; given gap/t <= 1 }; " + host) == "refuted"
