"""Places boxes of known sizes, and routes the arrows between them, with Graphviz."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

Point = tuple[float, float]
_INCH, _CLEARANCE = 72, 5
_PAGE_WIDTH = 1000


class Link(NamedTuple):
    tail: int
    head: int
    label: Point | None  # its size


class Curve(NamedTuple):
    points: list[Point]  # of a cubic spline
    tip: Point
    label: Point | None  # its centre


class Placement(NamedTuple):
    width: float
    height: float
    centres: list[Point]
    curves: list[Curve]


def _by_pygraphviz(dot: str) -> str | bytes:
    from pygraphviz import AGraph

    placed: bytes = AGraph(string=dot).draw(format="json0", prog="dot")
    return placed


graphviz: Callable[[str], str | bytes] = _by_pygraphviz  # DOT to json0; a browser has its own build


def _dot(sizes: Sequence[Point], links: Sequence[Link], direction: str) -> str:
    """Graphviz gets no text, so it needs no fonts."""
    crowd = max(Counter(end for link in links for end in link[:2]).values(), default=0)
    gap = (0.3 if any(link.label for link in links) else 0.4) + min(crowd / 50, 4)
    lines = [
        f"graph [rankdir={direction}, nodesep=0.25, ranksep={gap}, nslimit=20]",
        'node [shape=box, fixedsize=true, label=""]',
    ]
    for number, (width, height) in enumerate(sizes):
        lines.append(
            f"{number} [width={(width + _CLEARANCE) / _INCH}, height={(height + _CLEARANCE) / _INCH}]"
        )
    table = ', label=<<TABLE FIXEDSIZE="TRUE" WIDTH="{:.0f}" HEIGHT="{:.0f}"><TR><TD></TD></TR></TABLE>>'
    for number, (tail, head, size) in enumerate(links):
        lines.append(f"{tail} -> {head} [id={number}{table.format(*size) if size else ''}]")
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _placed(sizes: Sequence[Point], links: Sequence[Link], direction: str) -> Placement:
    placed = json.loads(graphviz(_dot(sizes, links, direction)))
    *_, width, height = map(float, placed["bb"].split(","))

    def point(written: str) -> Point:
        x, y = written.split(",")[-2:]
        return float(x), height - float(y)

    curves = []
    for edge in sorted(placed.get("edges", ()), key=lambda edge: int(edge["id"])):
        tip, *points = map(point, edge["pos"].split())
        curves.append(Curve(points, tip, point(edge["lp"]) if "lp" in edge else None))
    return Placement(width, height, [point(node["pos"]) for node in placed.get("objects", ())], curves)


def layout(sizes: Sequence[Point], links: Sequence[Link]) -> Placement:
    """Downwards if that fits a page, and otherwise whichever way is narrower."""
    down = _placed(sizes, links, "TB")
    if down.width <= _PAGE_WIDTH:
        return down
    return min(down, _placed(sizes, links, "LR"), key=lambda way: way.width)
