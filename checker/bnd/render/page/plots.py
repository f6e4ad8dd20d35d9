"""Plots for the page: a ratio that grows, and the best exponent against a parameter."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from html import escape
from itertools import pairwise
from math import ceil, floor, isfinite, log10
from typing import NamedTuple

from bnd.elaborate.model import Block
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, Term, number, rebuilt, substitute, variables
from bnd.kernel.theories.extremes import candidates
from bnd.kernel.values import enclosure
from bnd.notation import text
from bnd.render import messages
from bnd.render.graph.orders import Orders, true_at
from bnd.render.statement import listed
from bnd.search.interface import BestRate, Counterexample, Domain, Undecided

_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 408, 22, 190
_COLOURS = ("#0b5cad", "#b45309", "#17693a", "#7b3fa0", "#a8224f")
_STEPS, _MOST_PLOTS = 120, 4
Values = dict[Term, Term]


class _Series(NamedTuple):
    name: str  # of its regime
    xs: list[float]
    points: list[tuple[float, float]]  # at those of `xs` where there is a value


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** floor(log10((high - low) / 6))
    step = next(unit * times for times in (1, 2, 5, 10, 20) if (high - low) / (unit * times) <= 6)
    return [step * count for count in range(ceil(low / step), floor(high / step) + 1)]


def _numbers(series: Sequence[_Series]) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(part.name for part in series), 1)}


def _plot(series: Sequence[_Series], x_name: str, y_name: str, *, dots: bool, regimes: bool) -> str:
    xs, ys = [x for part in series for x in part.xs], sorted(y for part in series for _, y in part.points)
    # Near a pole the exponent would flatten all the rest.
    top = (
        min(ys[-1], ys[0] + max(4 * (ys[len(ys) * 3 // 4] - ys[0]), 2 * abs(ys[0]), 1)) if regimes else ys[-1]
    )
    room = (top - ys[0]) / 12 or max(1, abs(top) / 12)
    x_low, x_high, y_low, y_high = min(xs) - dots / 2, max(xs) + dots / 2, ys[0] - room, top + room

    def across(x: float) -> float:
        return round(_LEFT + (x - x_low) / (x_high - x_low) * (_RIGHT - _LEFT), 1)

    def up(y: float) -> float:
        return round(_BOTTOM - (y - y_low) / (y_high - y_low) * (_BOTTOM - _TOP), 1)

    parts, numbers = [], _numbers(series)
    ends = [x_low, *((a.xs[-1] + b.xs[0]) / 2 for a, b in pairwise(series)), x_high]
    for part, start, end in zip(series, map(across, ends), map(across, ends[1:]), strict=False):
        colour = _COLOURS[(numbers[part.name] - 1) % len(_COLOURS)] if part.points else "#59626c"
        if regimes:
            parts.append(
                f'<rect class="regime" x="{start}" y="{_TOP}" width="{end - start:.1f}" '
                f'height="{_BOTTOM - _TOP}" fill="{colour}"/>'
                f'<text x="{(start + end) / 2:.1f}" y="{_TOP - 6}">{numbers[part.name]}</text>'
            )
        points = [(across(x), up(y)) for x, y in part.points if y <= y_high]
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
    series = _Series("", [x for x, _ in points], points)
    plot = _plot([series], f"log₁₀ {along}", "log₁₀ (left / right)", dots=False, regimes=False)
    curve = messages.values(example.scales | example.params)
    return f'<figure class="ratio">{plot}<figcaption>Along {escape(curve)}</figcaption></figure>'


def _value(term: Term, values: Values) -> float:
    return float(enclosure(substitute(term, values), {}).mid())


def _branch(term: Term, values: Values) -> Term:
    """With each min and max replaced by the argument that decides it."""
    if parts := [_branch(part, values) for part in candidates(term)]:
        return (min if OPERATORS[term.op].is_least else max)(parts, key=lambda part: _value(part, values))
    return rebuilt(term.op, tuple(_branch(arg, values) for arg in term.args)) if term.args else term


def _sweep(
    param: Term,
    grid: list[Fraction],
    others: Values,
    assumptions: Sequence[Claim],
    regimes: Sequence[BestRate],
) -> list[_Series]:
    series: list[_Series] = []
    relevant = [claim for claim in assumptions if param in claim.free]
    for x in grid:
        values = others | {param: number(x)}
        holding = (regime for regime in regimes if true_at(regime.when, values))
        if not (true_at(relevant, values) and (regime := next(holding, None))):
            continue
        exponent = regime.exponent and _branch(regime.exponent, values)
        rate = text(exponent or regime.bound) if regime.bound else "out of reach"
        name = rate + (f" when {listed(regime.when)}" if regime.when else "")
        if not series or series[-1].name != name:
            series.append(_Series(name, [], []))
        series[-1].xs.append(float(x))
        if exponent and isfinite(y := _value(exponent, values)):
            series[-1].points.append((float(x), y))
    return series


def _grid(
    param: Term, samples: Sequence[Values], steps: int, reach: tuple[float, float] | None = None
) -> list[Fraction]:
    """Around the samples, which lie in every regime; or over `reach`."""
    seen = [_value(param, sample) for sample in samples]
    room = max(3 + 3 * param.integer, max(seen) - min(seen))
    low, high = map(Fraction, reach or (floor(min(seen) - room), ceil(max(seen) + room)))
    grid = [low + (high - low) * step / steps for step in range(steps + 1)]
    return list(dict.fromkeys(Fraction(round(x)) for x in grid)) if param.integer else grid


def regime_plots(block: Block, target: Term, regimes: Sequence[BestRate]) -> str:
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
        if sum(len(part.points) for part in series) > 1:
            fixed = messages.values({name: sample[name] for name in params if name is not param})
            key = [f"{number}: {name}" for name, number in _numbers(series).items()]
            caption = "<br>".join(map(escape, [f"At {fixed}", *key] if fixed else key))
            plot = _plot(
                series,
                text(param),
                f"exponent of {text(target).rpartition('.')[2]}",
                dots=param.integer,
                regimes=True,
            )
            figures.append(f'<figure class="regimes">{plot}<figcaption>{caption}</figcaption></figure>')
    return "".join(figures)


def goal_plots(block: Block) -> str:
    """The rates that the goals state, which is where `bnd derive` puts the best ones."""
    orders, rates = Orders(block.statement.assumptions), dict[Term, list[BestRate]]()
    fixed = {*block.inputs, *(choice.scale for choice in block.statement.choices)}
    for goal in block.statement.goals:
        left, right = goal.claim.left, goal.claim.right
        scales = [name for name in right.free if name.varies and name not in fixed]
        if left.op == "quantity" and len(scales) == 1 and (exponent := orders.exponent(right, scales[0])):
            rates.setdefault(left, []).append(BestRate(goal.when, right, exponent))
    return "".join(regime_plots(block, target, regimes) for target, regimes in rates.items())
