"""Plots for the page: a ratio that grows, and the best exponent against a parameter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from html import escape
from itertools import groupby, pairwise
from math import ceil, floor, isfinite, log10
from typing import NamedTuple

from bnd.elaborate.model import Block
from bnd.kernel.balls import enclosure
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, number, substitute, variables
from bnd.notation import text
from bnd.render import messages
from bnd.render.statement import listed
from bnd.search.budget import Undecided
from bnd.search.domain import Domain
from bnd.search.instances import is_true
from bnd.search.outcome import Counterexample, Regime

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 408, 22, 190
_COLOURS = ("#0b5cad", "#b45309", "#17693a", "#7b3fa0", "#a8224f")
_STEPS, _MOST_PLOTS = 120, 4
Values = dict[Term, Term]


class _Series(NamedTuple):
    number: int  # of its regime
    xs: list[float]
    ys: list[float]  # empty where there is nothing to plot


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** floor(log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if (high - low) / (unit * times) <= 6)
    return [step * count for count in range(ceil(low / step), floor(high / step) + 1)]


def _plot(series: Sequence[_Series], x_name: str, y_name: str, *, dots: bool, regimes: bool) -> str:
    xs, ys = [x for part in series for x in part.xs], sorted(y for part in series for y in part.ys)
    # Near a pole the exponent would flatten all the rest.
    top = min(ys[-1], ys[0] + 4 * (ys[len(ys) * 3 // 4] - ys[0])) if regimes else ys[-1]
    room = (top - ys[0]) / 12 or max(1, abs(top) / 12)
    x_low, x_high, y_low, y_high = min(xs) - dots / 2, max(xs) + dots / 2, ys[0] - room, top + room

    def across(x: float) -> float:
        return round(_LEFT + (x - x_low) / (x_high - x_low) * (_RIGHT - _LEFT), 1)

    def up(y: float) -> float:
        return round(_BOTTOM - (y - y_low) / (y_high - y_low) * (_BOTTOM - _TOP), 1)

    parts = []
    ends = [x_low, *((a.xs[-1] + b.xs[0]) / 2 for a, b in pairwise(series)), x_high]
    for part, start, end in zip(series, map(across, ends), map(across, ends[1:]), strict=False):
        colour = _COLOURS[part.number % len(_COLOURS)] if part.ys else "#59626c"
        if regimes:
            parts.append(
                f'<rect class="regime" x="{start}" y="{_TOP}" width="{end - start:.1f}" '
                f'height="{_BOTTOM - _TOP}" fill="{colour}"/>'
                f'<text x="{(start + end) / 2:.1f}" y="{_TOP - 6}">{part.number + 1}</text>'
            )
        points = [(across(x), up(y)) for x, y in zip(part.xs, part.ys, strict=False) if y <= y_high]
        if dots or len(points) == 1:
            parts += (f'<circle cx="{x}" cy="{y}" r="3" fill="{colour}"/>' for x, y in points)
        else:
            parts.append(f'<polyline points="{" ".join(f"{x},{y}" for x, y in points)}" stroke="{colour}"/>')
    for x in _ticks(x_low, x_high):
        parts.append(
            f'<path d="M{across(x)} {_BOTTOM}v4"/><text x="{across(x)}" y="{_BOTTOM + 17}">{x:g}</text>'
        )
    for y in _ticks(y_low, y_high):
        parts.append(
            f'<path d="M{_LEFT} {up(y)}h-4"/><text class="y" x="{_LEFT - 7}" y="{up(y) + 4}">{y:g}</text>'
        )
    x_name, y_name = escape(x_name), escape(y_name)
    return (
        f'<svg class="plot" viewBox="0 0 420 230" role="img" aria-label="{y_name} against {x_name}">'
        f'{"".join(parts)}<path d="M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}"/>'
        f'<text x="{(_LEFT + _RIGHT) / 2}" y="225">{x_name}</text>'
        f'<text transform="translate(12 {(_TOP + _BOTTOM) / 2}) rotate(-90)">{y_name}</text></svg>'
    )


def ratio_plot(example: Counterexample) -> str:
    points = [point for point in example.ratios if all(map(isfinite, point))]
    if len({x for x, _ in points}) < 2:
        return ""
    along = text(example.along) if example.along else "t"
    series = _Series(0, [x for x, _ in points], [y for _, y in points])
    plot = _plot([series], f"log₁₀ {along}", "log₁₀ (left / right)", dots=False, regimes=False)
    curve = messages.values(example.scales | example.params)
    return f'<figure class="ratio">{plot}<figcaption>Along {escape(curve)}</figcaption></figure>'


def _value(term: Term, values: Values) -> float:
    return float(enclosure(substitute(term, values), {}).mid())


def _all_true(claims: Sequence[Claim], values: Values) -> bool:
    with suppress(Undecided):
        return all(is_true(claim, values) for claim in claims)
    return False


def _sweep(
    param: Term,
    grid: Sequence[Fraction],
    others: Values,
    assumptions: Sequence[Claim],
    regimes: Sequence[Regime],
) -> list[_Series]:
    found: list[tuple[int, float, float | None]] = []
    relevant = [claim for claim in assumptions if param in claim.free]
    for x in grid:
        values = others | {param: number(x)}
        holding = (index for index, regime in enumerate(regimes) if _all_true(regime.when, values))
        if _all_true(relevant, values) and (index := next(holding, None)) is not None:
            exponent = regimes[index].exponent
            y = _value(exponent, values) if exponent else None
            found += [(index, float(x), y)] if y is None or isfinite(y) else []
    runs = [(index, list(run)) for index, run in groupby(found, lambda point: point[0])]
    return [_Series(i, [x for _, x, _ in run], [y for *_, y in run if y is not None]) for i, run in runs]


def _grid(
    param: Term, samples: Sequence[Values], steps: int, reach: tuple[float, float] | None = None
) -> list[Fraction]:
    """Around the samples, which lie in every regime; or over `reach`."""
    seen = [_value(param, sample) for sample in samples]
    room = max(3 + 3 * param.integer, max(seen) - min(seen))
    low, high = map(Fraction, reach or (floor(min(seen) - room), ceil(max(seen) + room)))
    grid = [low + (high - low) * step / steps for step in range(steps + 1)]
    return list(dict.fromkeys(Fraction(round(x)) for x in grid)) if param.integer else grid


def regime_plots(block: Block, regimes: Sequence[Regime]) -> str:
    """One for each parameter that matters, with the others where it crosses the most regimes."""
    assumptions = block.statement.assumptions
    sides = [side for regime in regimes for claim in regime.when for side in (claim.left, claim.right)]
    params = variables(*sides, *(regime.exponent for regime in regimes if regime.exponent))
    samples, domain = [], Domain(assumptions)
    for regime in regimes:
        with suppress(Undecided):
            if (sample := domain.find(*regime.when)) is not None:
                samples.append(dict.fromkeys(params, ONE) | sample)
    figures = []
    for param in params[:_MOST_PLOTS] if samples else ():
        coarse = _grid(param, samples, _STEPS // 3)
        sweeps = [(_sweep(param, coarse, sample, assumptions, regimes), sample) for sample in samples]
        series, sample = max(sweeps, key=lambda sweep: len(sweep[0]))
        if not series:
            continue
        spacing = float(coarse[1] - coarse[0])
        fine = _grid(param, samples, _STEPS, (series[0].xs[0] - spacing, series[-1].xs[-1] + spacing))
        series = _sweep(param, fine, sample, assumptions, regimes)
        if sum(len(part.ys) for part in series) > 1:
            fixed = messages.values({name: sample[name] for name in params if name is not param})
            key = [
                f"{n + 1}: {listed(regimes[n].when) or 'always'}" + " (out of reach)" * (not regimes[n].bound)
                for n in sorted({part.number for part in series})
            ]
            caption = "<br>".join(map(escape, [f"At {fixed}", *key] if fixed else key))
            plot = _plot(series, text(param), "exponent", dots=param.integer, regimes=True)
            figures.append(f'<figure class="regimes">{plot}<figcaption>{caption}</figcaption></figure>')
    return "".join(figures)
