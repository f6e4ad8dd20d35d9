r"""An extreme keeps its own index, a mere name refutes nothing, and a divisor may start at zero."""

import pytest


@pytest.mark.parametrize(
    "lines",
    [
        r"real w(t); given w(t) <= 1 for t in [0, 1]; show \sup_{t \in [0,2]} w(t) <= 1 for t in [0, 1]",
        r"real w(t); given w(t) <= 1 for t in [0, 1]; show \sup_{t \in [0,1]} \sup_{t \in [0,2]} w(t) <= 1",
        "given a[k] <= 1/k for k >= 1; show max(k = 1..inf, a[k]) <= 1/2 for k >= 2",
        r"quantity a[k]; given \sup_{k \ge 1} a_k <= 1 for k >= 5; show a[1] <= 1",
    ],
)
def test_an_extreme_does_not_share_the_index_of_its_line(read, lines):
    [error] = read.errors(f"theorem t {{ {lines} }}")
    assert "that the line has nowhere else" in str(error)


SUP = r"\sup_{t \in [0,1]}"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        (rf"given x \le {SUP} \|u(t)\|; given {SUP} \|u(t)\|^2 \le h^2; show x \le h", "unknown"),
        (rf"given x \le {SUP} \|u(t)\|; given {SUP} \|u(t)\| \le h; show x \le h", "proved"),
        (rf"given x \le {SUP} \|u(t)\|; given {SUP} \|u(t)\| \le 2 h; show x \le h", "refuted"),
        (r"quantity f(t); given \int_{[0,1]} f(t) dt \le h; show \int_0^1 f(t) dt \le h", "unknown"),
        (r"quantity f(t); given \sup_{t} f(t) \le h; show f(0) \le h", "unknown"),
        (
            r"given x \le \mathbb{E} \sup_t \|u(t)\|; given \|u(t)\| \le h for t in [0, 1]; show x \le h",
            "unknown",
        ),
        (r"given x \le \max_j \|y_j\|; given \|y_j\| \le h for j >= 0; show x \le h", "unknown"),
        (r"quantity f(t), x; given x \le \int_\Omega |u|^2 dy; show x \le h", "refuted"),
    ],
)
def test_a_name_for_what_the_block_says_more_of_refutes_nothing(read, lines, verdict):
    assert read.verdict(f"theorem t {{ small h; {lines} }}") == verdict


WEIGHTS = "large n: int; quantity A[k], g[k]; given A[0] = 0; given A[k + 1] >= A[k] + 1 for k >= 0;"


def test_a_divisor_may_be_zero_outside_its_range(read):
    lines = f"{WEIGHTS} given g[k] <= 1/A[k] for k >= 1; show g[n] <= 1/n"
    assert read.verdict(f"theorem t {{ {lines} }}") == "proved"


def test_a_divisor_is_not_zero_within_its_range(read):
    assert read.errors(f"theorem t {{ {WEIGHTS} given g[k] <= 1/A[k] for k >= 0; show g[n] <= 1 }}")
    assert read.verdict(f"theorem t {{ {WEIGHTS} show 0 <= 1/A[n - 1] }}", 1) == "unknown"


@pytest.mark.parametrize("size", ["w(t)", r"\|u(t)\|^2", "(w(t) + abs(v(t)))"])
def test_the_order_of_a_supremum_of_sizes_bounds_each(read, size):
    head = f"small h; quantity w(t); real v(t); given {size} <= h for t in [0, 1];"
    assert read.verdict(f"theorem t {{ {head} show {SUP} {size} = O(h) }}") == "proved"
    assert read.verdict(f"theorem t {{ {head} show {SUP} {size} = O(h^2) }}") == "refuted"


def test_the_order_of_a_supremum_of_either_sign_does_not(read):
    assert read.errors(f"theorem t {{ small h; real v(t); given {SUP} v(t) = O(h); show v(0) = O(h) }}")
