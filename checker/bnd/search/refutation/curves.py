"""Curves of scales along which a "<~" may fail, the simplest first."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from flint import fmpq

from bnd.kernel.field import NOUGHT
from bnd.kernel.terms import HALF, MINUS_ONE, ONE, TWO, Term, ceil, floored_log, ln, mul, number
from bnd.search.parameters.samples import by_weight
from bnd.search.refutation.growth import ALONG

Curve = dict[Term, Term]
LOG = floored_log(ALONG)
_GROWTHS = [
    ONE,
    ALONG,
    LOG,
    ALONG**TWO,
    ALONG / LOG,
    ALONG**HALF,
    ALONG * LOG,
    LOG**TWO,
    TWO * ALONG,
    ONE + HALF,
    ceil(ALONG) + HALF,
    ALONG / LOG**HALF,
    LOG**HALF,
    floored_log(LOG),
    ALONG ** number(10),
    LOG ** number(10),
]


def _oriented(scale: Term, growth: Term, down: bool = False) -> Term:
    return growth**MINUS_ONE if (scale.op == "small" or down) and growth is not ONE else growth


def patterns(scales: list[Term], plain: bool, limit: int) -> Iterator[Curve]:
    """With `plain`, each scale is constant or moves like t."""
    growths = _GROWTHS[:2] if plain else _GROWTHS
    menus = [
        [
            _oriented(scale, growth, down)
            for growth in growths
            for down in (False, True)[: 1 + (scale.op == "positive" and growth is not ONE)]
        ]
        for scale in scales
    ]
    for picks in islice(by_weight([len(menu) for menu in menus]), limit):
        yield {scale: menu[pick] for scale, menu, pick in zip(scales, menus, picks, strict=True)}


def _nearly(value: fmpq, denominator: int) -> Fraction:
    return Fraction(int(value.p), int(value.q)).limit_denominator(denominator)


def _power(base: Term, exponent: Fraction) -> Term:
    return base ** number(exponent) if exponent else ONE


def rays(names: list[Term], model: dict[Term, fmpq]) -> Iterator[Curve]:
    """Reads a model of the logarithms as powers of t, and what is left over as powers of log t."""
    logs = {name: model.get(ln(name), NOUGHT) for name in names}
    scales = [abs(value) for name, value in logs.items() if name.op != "quantity" and value]
    top = max(scales or [abs(value) for value in logs.values()], default=NOUGHT)
    if not top:
        return
    exact = {name: Fraction(int((value / top).p), int((value / top).q)) for name, value in logs.items()}
    leading = {name: _nearly(value / top, 3000) for name, value in logs.items()}
    if leading != exact and all(value.denominator < 10**7 for value in exact.values()):
        yield {name: _power(ALONG, exponent) for name, exponent in exact.items()}
    ray = {name: _power(ALONG, exponent) for name, exponent in leading.items()}
    yield ray
    rests = {name: logs[name] - top * fmpq(a.numerator, a.denominator) for name, a in leading.items()}
    units = [
        value for atom, value in model.items() if atom.op == "ln" and atom.args[0].op == "log" and value > 0
    ]
    for unit in dict.fromkeys([*sorted(units, reverse=True)[:2], max(map(abs, rests.values()))]):
        if unit and any(rests.values()) and max(map(abs, rests.values())) < 1000 * unit:
            yield {name: mul(ray[name], _power(LOG, _nearly(rests[name] / unit, 60))) for name in names}
    for exponent in (1, -1, 2, -2, 20, -20) if len(names) < 8 else ():
        for name in names:
            if name.op != "quantity":
                yield ray | {name: ray[name] * LOG ** number(exponent)}
