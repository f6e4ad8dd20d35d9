"""The oracles against the cases, one another, and plain numbers. The checker plays no part here."""

import random
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import mpmath
import oracle_growth
import oracle_iteration
import oracle_points
import oracle_rays
import pytest
from comparison import assess
from drafting import block
from families import FAMILIES, draws, judged
from oracle_numbers import ratio, value
from reading import NoVerdict, formula, read
from solving import fixed

CASES = Path(__file__).parent.parent / "cases"
PLAIN_CASES = ["compare", "balance", "conditions", "constants", "exponentials", "literature", "search"]
COUNT = 20


def drawn(family):
    return [(read(draw.source), draw) for draw in islice(draws(family, seed="oracles"), COUNT)]


def along(theorem, curve):
    """The theorem where each free scale is the given function of t, or its inverse if the scale is small."""
    values = {s: formula(f"1/({f})" if theorem.scales[s] == "small" else f) for s, f in curve.items()}
    return replace(theorem, scales=theorem.scales | {"t": "large"}, values=theorem.values | values)


@pytest.mark.parametrize(("oracle", "least"), [(oracle_rays, 40), (oracle_growth, 30), (oracle_points, 3)])
def test_each_case_in_reach_comes_out_as_stated(oracle, least):
    decided = 0
    for name in PLAIN_CASES:
        text = (CASES / f"{name}.bnd").read_text(encoding="utf-8").replace("+\n", "+")
        for case in re.finditer(r"^(theorem|refute) .*?^}", text, re.MULTILINE | re.DOTALL):
            with suppress(NoVerdict):
                assert oracle.holds(read(case[0])) == (case[1] == "theorem"), case[0]
                decided += 1
    assert decided >= least


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.thorough
def test_a_seed_fixes_the_draws(family):
    first, second = (next(draws(family, 7)) for _ in range(2))
    assert first.source == second.source


@pytest.mark.thorough
def test_rays_and_orders_of_growth_agree_on_powers():
    rng, compared = random.Random(0), 0
    for theorem, draw in drawn("powers") + drawn("integers"):
        on_a_ray = along(theorem, {scale: f"t^{rng.randint(0, 3)}" for scale in theorem.free})
        with suppress(NoVerdict):
            verdict = oracle_growth.holds(on_a_ray)
            assert verdict == oracle_rays.holds(on_a_ray), draw.source
            assert verdict or not draw.true, draw.source
            compared += 1
    assert compared >= COUNT // 2


def test_two_scales_with_logs_fail_exactly_if_they_fail_on_a_curve():
    slower = [
        "1",
        "log(log(t))",
        "exp(sqrt(log(t)))",
        *(f"{x}^({n}/4)" for x in ("log(t)", "t") for n in range(1, 9)),
    ]
    for theorem, draw in drawn("several_logs"):
        if not theorem.conditions:
            curves = [
                dict(zip(theorem.free, pair, strict=True)) for f in slower for pair in [("t", f), (f, "t")]
            ]
            assert all(oracle_growth.holds(along(theorem, curve)) for curve in curves) == draw.true, (
                draw.source
            )


def test_a_choice_for_all_parameters_is_a_choice_for_each():
    compared = 0
    for theorem, draw in drawn("open_choices"):
        if theorem.params:
            verdicts = []
            for a in (0.501, 1, 1.5, 2, 2.999, 1000):
                with suppress(NoVerdict):
                    verdicts.append(oracle_rays.holds(fixed(theorem, {"a": a})))
            assert all(verdicts) == draw.true, draw.source
            compared += 1
    assert compared


def far_apart(family, theorem, a):
    """Two values of the large scale, far enough out for the slowest growth in the family to show."""
    if "K" in theorem.values:  # a sum of K terms, where K is a power of the scale
        [scale] = theorem.free
        at_four = value(theorem, theorem.values["K"], {"a": a, scale: 4 if scale == "n" else 1 / 4})
        return [terms ** (1 / mpmath.log(at_four, 4)) for terms in (50, 2000)]
    exponents = {"sums": (100, 400), "exponentials": (500, 2000), "logs": (10**40, 10**320)}[family]
    return [mpmath.mpf(2) ** exponent for exponent in exponents]


@pytest.mark.parametrize("family", ["logs", "exponentials", "sums"])
def test_orders_of_growth_agree_with_numbers(family):
    compared = 0
    for theorem, draw in drawn(family):
        if theorem.slack or "poly" in draw.source:
            continue
        [scale] = theorem.free
        for a, b in [(1, 1), (0.5, 0), (2, 1), (1, 2)]:
            with suppress(NoVerdict), mpmath.workdps(25 if family == "sums" else 800):
                verdict = oracle_growth.holds(fixed(theorem, {"a": a, "b": b}))
                near, far = (
                    ratio(theorem, {"a": a, "b": b, scale: t if scale == "n" else 1 / mpmath.mpf(t)})
                    for t in far_apart(family, theorem, a)
                )
                assert verdict == (far / near < 1.2), (draw.source, a, b)
                assert verdict or not draw.true, draw.source
                compared += 1
    assert compared >= COUNT // 2


def test_explicit_constants_agree_with_numbers():
    sizes = [1, 1.0001, 1.1, 1.2, 1.3, 1.42, 1.6, 2, 2.0001, 3, 1000]
    inverses = [1 / size for size in sizes]
    grids = {"large": sizes, "small": inverses, "positive": sizes + inverses}
    for theorem, draw in drawn("explicit"):
        with suppress(NoVerdict):
            axes = {name: grids[theorem.scales.get(name, "large")] for name in theorem.params + theorem.free}
            worst = max(
                ratio(theorem, dict(zip(axes, point, strict=True))) for point in product(*axes.values())
            )
            assert (worst < 1 + 1e-9) == draw.true, draw.source


def file(*blocks):
    return "".join(blocks[:-1]) + block(blocks[-1].split("; "))


OPEN = block(["small eps, h", "given error <~ h", "choose h", "show error <~ eps"], "lemma scheme")
SQUARE = block(["small h", "given data <~ h", "given loss <~ data * h", "show loss <~ h^2"], "theorem square")
MODES = block(["large N, M", "assume N <~ M", "given q <~ M/N"], "lemma modes")


@pytest.mark.parametrize(
    ("family", "verdict", "blocks"),
    [
        (
            "uses",
            "proved",
            [SQUARE, "small h; given u <~ h^2; use square(h = h^2, data = u); show square.loss <~ h^4"],
        ),
        ("uses", "refuted", [SQUARE, "small h; given u <~ h; use square(h = h^2, data = u); show h <~ 1"]),
        ("uses", "refuted", [MODES, "large N, M; use modes; show N <~ M"]),
        ("uses", "proved", [MODES, "large N; use modes; show N <~ M"]),
        ("uses", "refuted", [OPEN, "small eps; use scheme(error = 1); show 1 <~ eps"]),
        ("members", "proved", ["large N; given f(j) >~ N^j; given f(j + 1) <~ f(j); show f(0) >~ N"]),
        ("members", "error", ["large N; given f(j) <~ 1; given f(j + 1) >~ N; show f(0) <~ 1"]),
        ("zeros", "refuted", ["small h; quantity q, r; given q * r <~ q * h; show r <~ h"]),
        ("zeros", "proved", ["small h; quantity q, r; given q * r <~ q * h; show q * r / q <~ h"]),
        ("zeros", "proved", ["small h; quantity q; given x <~ h provided q >= 1; given x >~ 1; show x >~ 1"]),
        (
            "sequences",
            "refuted",
            ["large K; given sum(i = 1..K, x_i) <~ 1; show sum(i = 1..K, x_i^2) <~ 1/K"],
        ),
        ("signs", "proved", ["small h; quantity q, r; given r + q^2 <= h * q; show q <= h"]),
        ("signs", "refuted", ["small h; real q, r; given r + q^2 <= h * q; show q <= h"]),
        ("clamping", "refuted", ["small eps, h; choose h = 100*eps; show h <= 1"]),
        ("logs_near_one", "refuted", ["large d, T; given R <~ d; show R <~ d*log(1 + T/d)"]),
        ("logs_near_one", "proved", ["positive x; show log(1 + x) <~ x"]),
        ("logs_near_one", "refuted", ["positive x; show abs(log(x)) <~ log(x)^2"]),
        ("cancellation", "proved", ["large n; show (1 + 1/n)^n -> exp(1) as n -> inf"]),
        ("remainders", "refuted", ["small h; real f; given f = 1 + O(h); show f^2 = 1 + o(h) as h -> 0"]),
        ("exponents", "proved", ["large n; given q <= 2^O(n); show q^2 <~ 4^(n^(3/2))"]),
        ("exponents", "refuted", ["large n; given q <= n^3*exp(-Omega(n)); show q <= exp(-Omega(n))"]),
        ("hidden_logs", "refuted", ["large n; given q = Otilde(n); show q <~ n*log(n)^5"]),
        ("limits", "refuted", ["large n, d; given q <~ sqrt(d/n); show q -> 0 as n -> inf"]),
        ("limits", "proved", ["large n, d; assume d <= sqrt(n); given q <~ d/n; show q -> 0 as n -> inf"]),
        ("logs_near_one", "proved", ["small h; show 1 <~ log(h)^2"]),
        ("logs_near_one", "refuted", ["positive x; show 1 <~ log(x)^2"]),
    ],
)
def test_whole_files_come_out_as_the_manual_says(family, verdict, blocks):
    assert judged(file(*blocks), family).verdict == verdict


def witness(scales, quantities):
    example = {"kind": "curve", "params": {}, "scales": scales, "quantities": quantities}
    return {"goals": [{"role": "show", "verdict": "refuted", "claim": "q <~ h^2", "counterexample": example}]}


def constant(text):
    goal = {"role": "show", "verdict": "proved", "claim": "q <~ h", "counterexample": None}
    return {"goals": [goal | {"constant": text}]}


def rate(bound, choice):
    return {"regimes": [{"when": [], "bound": bound, "values": {"h": choice}}]}


WRONG_WITNESSES = [
    ({"h": "1/t"}, {"q": "1"}),
    ({"h": "1/t"}, {"q": "h^2"}),
    ({"h": "1"}, {"q": "h"}),
    ({"h": "t"}, {}),
]


@pytest.mark.parametrize(
    ("family", "lines", "right", "wrong"),
    [
        *(
            (
                family,
                f"given q {relation} h; show q <~ h^2",
                witness({"h": "1/t"}, {"q": "h"}),
                [witness(*w) for w in WRONG_WITNESSES],
            )
            for family, relation in [
                ("zeros", "<~"),
                ("logs", "<~"),
                ("signs", "<="),
                ("logs_near_one", "<~"),
            ]
        ),
        ("signs", "given q <= 3*h; show q <~ h", constant("3"), [constant("2"), constant("-3")]),
        (
            "best_rates",
            "small eps; given cost <~ 1/h; choose h; show h <~ eps; minimize cost",
            rate("1/eps", "eps"),
            [rate("eps^-2", "eps^2"), rate("1/eps", "eps^2"), rate("1", "1")],
        ),
    ],
)
def test_a_wrong_answer_beside_the_right_verdict_is_noticed(family, lines, right, wrong):
    draw = judged(file(f"small h; {lines}"), family)
    plain = {"verdict": draw.verdict, "goals": [], "depends_on": [], "choices": [], "regimes": []}
    results = [assess(draw, {"errors": [], "theorems": [plain | said]}, None)[0] for said in [right, *wrong]]
    assert results == ["agree"] + ["misprint"] * len(wrong)


CHUNG = "quantity a[k]; given a[1] <= 1; given a[k + 1] <= (1 - {}/k)*a[k] + 1/k^2 for k >= 1"
MERGE_SORT = "quantity T(n); given T(1) <= 1; given T(n) <= 2*T(floor(n/2)) + n for n >= 2"
EULER = "small h; assume n*h <= 1; quantity a[k]; given a[0] <= 0"
EULER += "; given a[k + 1] <= (1 + h)*a[k] + h^2 for k = 0..n - 1"
DESCENT = "quantity a[k], g[k]; given a[0] <= 1; given a[k + 1] <= a[k] - g[k] for k = 0..n - 1"


@pytest.mark.parametrize(
    ("lines", "true", "false"),
    [
        (CHUNG.format(1), "a[n] <~ log(n)/n", "a[n] <~ 1/n"),
        (CHUNG.format(2), "a[n] <~ 1/n", "a[n] <~ log(n)/n^(3/2)"),
        (MERGE_SORT, "T(n) <~ n*log(n)", "T(n) <~ n"),
        (EULER, "a[n] <~ h", "a[n] <~ h^(3/2)"),
        (DESCENT, "min(k = 0..n - 1, g[k]) <~ 1/n", "g[n - 1] <~ 1/sqrt(n)"),
        ("quantity a[k]; given a[k + 1] <= a[k]/2 for k >= 0", "a[n] <~ (a[0] + 1)*(1/2)^n", "a[n] <~ 2^n"),
        ("quantity a[k]; given a[k + 1] <= a[k] - a[k]^2 for k >= 0", "a[n] <= 1/n", "a[n] <= 3/(4*n)"),
    ],
)
def test_iteration_tells_a_textbook_rate_from_a_better_one(lines, true, false):
    sources = [block(["large n: int", *lines.split("; "), f"show {goal}"]) for goal in (true, false)]
    assert [*map(oracle_iteration.holds, sources)] == [True, False]


@pytest.mark.parametrize(
    ("family", "lines", "is_true"),
    [
        (
            "towers",
            "large n; show abs(exp(n + 2*log(1 + exp(-n))) - exp(n) - 2) <= exp(-n) as n -> inf",
            True,
        ),
        (
            "chosen_constants",
            "large n, d; quantity q; given q <= 2*d*exp(-(sqrt(log(2*n*d))^2)); show q <= 1/n",
            True,
        ),
        ("symbolic_limits", "large n, d; assume d <= n; given q <~ d/n; show q <= n as n -> inf", True),
        (
            "recursions",
            "quantity a[k], g[k]; given a[0] <= 1; given a[k + 1] <= a[k] - g[k] + 1/(k + 1)"
            " for k = 0..n - 1; show min(k = 0..n - 1, g[k]) <~ 1/n",
            False,
        ),
    ],
)
def test_ties_edges_and_even_spending_are_judged(family, lines, is_true):
    assert judged(block(lines.split("; ")), family).true == is_true
