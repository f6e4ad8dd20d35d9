"""The oracles against the cases, one another, and plain numbers. The checker plays no part here."""

import random
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from pathlib import Path

import mpmath
import oracle_growth
import oracle_points
import oracle_rays
import pytest
from brute_force import ratio, value
from families import FAMILIES, draws
from reading import NoVerdict, formula, read

CASES = Path(__file__).parent.parent / "cases"
PLAIN_CASES = ["compare", "balance", "conditions", "constants", "exponentials", "literature", "search"]
COUNT = 20


def drawn(family):
    return [(read(draw.source), draw) for draw in islice(draws(family, seed="oracles"), COUNT)]


def fixed(theorem, params):
    return replace(
        theorem, params=[], values=theorem.values | {p: formula(str(v)) for p, v in params.items()}
    )


def along(theorem, curve):
    """The theorem where each free scale is the given function of t, or its inverse if the scale is small."""
    values = {s: formula(f"1/({f})" if theorem.scales[s] == "small" else f) for s, f in curve.items()}
    return replace(theorem, scales=theorem.scales | {"t": "large"}, values=theorem.values | values)


@pytest.mark.parametrize(("oracle", "least"), [(oracle_rays, 40), (oracle_growth, 30), (oracle_points, 3)])
def test_each_case_in_reach_comes_out_as_stated(oracle, least):
    decided = 0
    for name in PLAIN_CASES:
        text = (CASES / f"{name}.bnd").read_text(encoding="utf-8").replace("+\n", "+")
        for block in re.finditer(r"^(theorem|refute) .*?^}", text, re.MULTILINE | re.DOTALL):
            with suppress(NoVerdict):
                assert oracle.holds(read(block[0])) == (block[1] == "theorem"), block[0]
                decided += 1
    assert decided >= least


@pytest.mark.parametrize("family", FAMILIES)
def test_a_seed_fixes_the_draws(family):
    assert list(islice(draws(family, 7), 2)) == list(islice(draws(family, 7), 2))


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
