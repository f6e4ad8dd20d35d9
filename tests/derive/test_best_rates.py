"""What `minimize` says, and how."""

from fractions import Fraction
from random import Random

import pytest

from bnd.derivation.checking import check
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ZERO, maximum, minimum, number, variable
from bnd.kernel.values import rational_value
from bnd.notation import text
from bnd.search.parameters.simplifying import tidy

COST = "show error <~ eps; minimize cost"


def outcome(lines):
    report = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {lines} }}"}, seconds=60)
    assert not report.errors
    return report.theorems[0].outcome


def stated(regime):
    when = f" when {', '.join(map(text, regime.when))}" if regime.when else ""
    return (text(regime.bound) if regime.bound else "never") + when + " loosely" * regime.loose


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            f"""param r, s, k, l: int; param w; assume k >= 1, s > k, l >= 1, r > l, w > 0
            small eps, delta, h; large M; choose delta, h, M; {COST}
            given error <~ M^(k - s) + M^(2*k) * (delta * h^-l + h^(r - l)), cost <~ M * delta^-w""",
            ["eps^-(1/(s - k) + w*r*(s + k)/((r - l)*(s - k)))"],
        ),
        (
            f"""param p, q; assume p > 0, q > 0; small eps, h, dt; assume dt <~ h^2
            given error <~ h^p + dt^q, cost <~ 1/(h*dt); choose h, dt; {COST}""",
            ["eps^-(1/p + max(2/p, 1/q))"],
        ),
        (
            f"""param a, b; assume a > 0, b > 0; small eps, h, delta; choose h, delta; {COST}
            given error <~ delta/h + h^a * delta^-b, cost <~ 1/delta""",
            ["eps^(-(a + 1)/(a - b)) when b < a", "never when a <= b"],
        ),
        (
            f"""param a, b; assume a > 0, b > 0; small eps, h; choose h; {COST}
            given error <~ h^a, error <~ h^b, cost <~ 1/h""",
            ["eps^-min(1/a, 1/b)"],
        ),
        (
            f"""param a; assume a > 0; small eps, h; large N; choose h, N; {COST}
            given error <~ min(h^a, 1/sqrt(N)), cost <~ N/h""",
            ["eps^-2 when 2*a < 1", "eps^(-1/a) when 2*a >= 1"],
        ),
        (
            f"""param b; small eps, h; choose h; {COST}; given error <~ h; given cost <~ eps^-2 when b > 1
            given cost <~ eps^-2 * log(1/h)^2 when b = 1; given cost <~ eps^-2 * h^(b - 1) when b < 1""",
            ["eps^-(3 - b) when b < 1", "eps^-2 * log(1/eps)^2 when b = 1", "eps^-2 when b > 1"],
        ),
        (
            """param p, d; assume p > 0, d > 0; large B, N; small h; choose h, N
            given error <~ h^p + N^(-1/2), cost <~ N * h^-d; show cost <~ B; minimize error""",
            ["B^(-p/(d + 2*p))"],
        ),
        (
            "large n; small h; given risk <~ h^2 + log(1/h)/(n*h); choose h; minimize risk",
            ["n^(-2/3) * log(n)^(2/3)"],
        ),
        (
            f"""param a; assume a > 0; small eps, h; large N; choose h, N; {COST}
            given error <~ h^a + log(N)/(N*h), cost <~ N * log(N)""",
            ["eps^-(1/a + 1) * log(1/eps)^2"],
        ),
        ("large n, q, B; given moves <~ q*B + n^2/B; choose B; minimize moves", ["q + n * sqrt(q)"]),
        ("large n, m; given moves <~ min(n*m, n^2 + m); minimize moves", ["min(n * m, n^2 + m)"]),
        (
            f"""input large d; small eps, h; large N; choose h, N; {COST}
            given error <~ d*h + sqrt(d/N), cost <~ N + d/h""",
            ["d * eps^-2 + d^2/eps"],
        ),
        (
            f"""param w; assume w > 0; slack sigma; input large d; small eps, delta, h
            choose h, delta; {COST}
            given error <~ poly(d) * (delta^(1 - sigma)/h + h), cost <~ poly(d) * delta^-(w + sigma)""",
            ["eps^(-2*w) loosely"],
        ),
        (
            f"""param c, a; assume c > 0, a > 0; small eps; large N, M: int; choose N, M; {COST}
            given error <~ exp(-c*N^a) + M^(-1/2), cost <~ N^2 * M""",
            ["eps^-2 * log(1/eps)^(2/a)"],
        ),
        (
            f"""param a, g; assume a > 0, g > 0; small eps; large L: int; large N; choose L, N; {COST}
            given error <~ 2^(-a*L) + N^(-1/2), cost <~ L * N * 2^(g*L)""",
            ["eps^-(g/a + 2) * log(1/eps)"],
        ),
        (
            f"""param b; assume b > 0; small eps; large L: int; choose L; {COST}
            given error <~ 2^-L, cost <~ sum(l = 0..L, 2^(b*l))""",
            ["eps^-b"],
        ),
        (f"small eps, h; given error <~ h + 1, cost <~ 1/h; choose h; {COST}", ["never"]),
    ],
)
def test_best_rate(lines, expected):
    regimes = outcome(lines).regimes
    assert sorted(map(stated, regimes)) == sorted(expected)
    assert all(regime.certified for regime in regimes)


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("small h; given error <~ h; choose h; minimize error", "as small as one likes"),
        (f"small eps, h; given error <~ h, cost <~ poly(1/h); choose h; {COST}", "not proved to be reached"),
    ],
)
def test_no_rate_is_claimed_where_there_is_none(lines, reason):
    found = outcome(lines)
    assert (found.verdict, found.regimes) == ("unknown", ()) and reason in found.reason


@pytest.mark.parametrize("seed", range(60))
def test_tidying_keeps_the_value(seed):
    dice = Random(seed)
    names = [variable(name, "param") for name in "abcd"]

    def drawn(depth):
        if not depth:
            return dice.choice([*names, number(dice.randint(1, 3))])
        left, right, third = drawn(depth - 1), drawn(dice.randrange(depth)), drawn(0)
        extreme = dice.choice((maximum, minimum))
        return dice.choice(
            [
                left + right,
                left - right,
                left * right,
                left / (third + drawn(0)),
                extreme(left + third, right + third, third),
            ]
        )

    term = drawn(3)
    written = tidy(term, [Claim(ZERO, "<", name) for name in names])
    for _ in range(5):
        point = {name: number(Fraction(dice.randint(1, 30), 7)).value for name in names}
        assert rational_value(written, point) == rational_value(term, point), text(term)
