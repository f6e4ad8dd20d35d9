"""Pictures as SVG."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from html import escape
from math import hypot
from typing import NamedTuple

from bnd.render.graph.layout import Curve, Link, Point, layout
from bnd.render.graph.model import (
    INK,
    LOOKS,
    PLAIN,
    Definitions,
    Edge,
    Line,
    Node,
    Picture,
    captions,
    legible,
    note,
    signed,
)
from bnd.render.graph.typeset import TextBlock

Attributes = Callable[[Node | Edge], str]
_MARGIN, _PADDING_X, _PADDING_Y, _GAP = 16, 11, 7, 14
_LABEL_WIDTH, _KIND_WIDTH, _CLAIM_WIDTH, _LEAST_WIDTH, _SAMPLE = 130, 215, 330, 460, 26


class Drawn(NamedTuple):
    markup: str
    width: float
    height: float


def _stroke(status: str) -> str:
    look = LOOKS[status]
    dashes = f' stroke-dasharray="{look.dashes}"' if look.dashes else ""
    return f'stroke="{look.colour}" stroke-width="{look.width}"{dashes}'


def _band(path: str, colour: str) -> str:
    return f'<path class="band" d="{path}" fill="none" stroke="{colour or "none"}" stroke-width="8"/>'


def _arrow(edge: Edge, curve: Curve) -> str:
    start, *rest = (f"{x:.1f},{y:.1f}" for x, y in curve.points)
    path = f"M{start}C{' '.join(rest)}"
    (x, y), (tip_x, tip_y) = curve.points[-1], curve.tip
    half = 3.6 / (hypot(tip_x - x, tip_y - y) or 1)
    dx, dy = (tip_y - y) * half, (x - tip_x) * half
    head = f"M{tip_x:.1f},{tip_y:.1f}L{x + dx:.1f},{y + dy:.1f} {x - dx:.1f},{y - dy:.1f}z"
    return (
        f'{_band(path, edge.band)}<path d="{path}" fill="none" {_stroke(edge.status)}/>'
        f'<path d="{head}" fill="{LOOKS[edge.status].colour}"/>'
    )


def _centred(words: TextBlock, centre: Point, definitions: Definitions) -> str:
    return words.markup(centre[0] - words.width / 2, centre[1] - words.height / 2, definitions)


def _graph(picture: Picture, definitions: Definitions, attributes: Attributes) -> Drawn:
    is_map = picture.view == "map"
    limits = [
        (_KIND_WIDTH if n.status == PLAIN else _LABEL_WIDTH) if is_map else _CLAIM_WIDTH
        for n in picture.nodes
    ]
    texts = [TextBlock(node.lines, limit, is_map) for node, limit in zip(picture.nodes, limits, strict=True)]
    sizes = [(words.width + 2 * _PADDING_X, words.height + 2 * _PADDING_Y) for words in texts]
    labels = [TextBlock([edge.label], _LABEL_WIDTH, centred=True) for edge in picture.edges]
    numbers = {node: number for number, node in enumerate(picture.nodes)}
    links = [
        Link(
            numbers[edge.tail],
            numbers[edge.head],
            (label.width + 16, label.height + 6) if edge.label else None,
        )
        for edge, label in zip(picture.edges, labels, strict=True)
    ]
    placed = layout(sizes, links)
    parts = []
    for edge, label, curve in zip(picture.edges, labels, placed.curves, strict=True):
        name = f"<title>{escape(legible(edge.subject.name))}</title>" if edge.subject else ""
        words = _centred(label, curve.label, definitions) if curve.label else ""
        parts.append(
            f'<g class="edge {edge.status}"{attributes(edge)}>{name}{_arrow(edge, curve)}{words}</g>'
        )
    for node, text, (width, height), (x, y) in zip(picture.nodes, texts, sizes, placed.centres, strict=True):
        parts.append(
            f'<g class="node {node.status}"{attributes(node)}><title>{escape(legible(node.name))}</title>'
            f'<rect class="box" x="{x - width / 2:.1f}" y="{y - height / 2:.1f}" width="{width:.1f}" '
            f'height="{height:.1f}" rx="{3 if node.status == PLAIN else 8}" fill="{LOOKS[node.status].fill}" '
            f"{_stroke(node.status)}/>{_centred(text, (x, y), definitions)}</g>"
        )
    return Drawn("\n".join(parts), placed.width, placed.height)


def _legend(pictures: Sequence[Picture], definitions: Definitions) -> Drawn:
    drawn = {item.status for p in pictures for items in (p.nodes, p.edges) for item in items}
    written = {run.text.strip() for p in pictures for line in p.lines() for run in line}
    sample = f"M0,8h{_SAMPLE}"
    entries: list[tuple[str, Line]] = [
        (f'<path d="{sample}" {_stroke(status)}/>', signed(status, status))
        for status, look in LOOKS.items()
        if status != PLAIN and (status in drawn or look.sign in written)
    ]
    bands = {colour: meaning for picture in pictures for colour, meaning in picture.bands.items()}
    entries += ((_band(sample, colour), (note(meaning),)) for colour, meaning in bands.items())
    x, markup = 0.0, ""
    for line, words in entries:
        label = TextBlock([words], float("inf"))
        markup += f'<g transform="translate({x:.1f})">{line}{label.markup(_SAMPLE + 5, 0, definitions)}</g>'
        x += _SAMPLE + 5 + label.width + 18
    return Drawn(markup, x - 18, 16 if entries else 0)


def paragraph(lines: Sequence[Line], limit: float, definitions: Definitions) -> Drawn:
    words = TextBlock(lines, limit)
    return Drawn(words.markup(0, 0, definitions), words.width, words.height)


def drawn(
    pictures: Sequence[Picture], definitions: Definitions, attributes: Attributes = lambda _: ""
) -> Drawn:
    """One under another, with one legend."""
    stack: list[tuple[Drawn, float]] = []
    for picture in pictures:
        graph = _graph(picture, definitions, attributes)
        stack.append((paragraph(picture.heading, max(graph.width, _LEAST_WIDTH), definitions), _GAP))
        stack.append((graph, 3 * _GAP if picture is not pictures[-1] else 1.5 * _GAP))
    stack.append((_legend(pictures, definitions), 4))
    width = max(_LEAST_WIDTH, *(part.width for part, _ in stack))
    stack.append((paragraph(captions(pictures), width, definitions), 0))
    y, parts = float(_MARGIN), []
    for part, gap in stack:
        if part.height:
            parts.append(f'<g transform="translate({_MARGIN} {y:.1f})">{part.markup}</g>')
            y += part.height + gap
    return Drawn("\n".join(parts), max(part.width for part, _ in stack) + 2 * _MARGIN, y + _MARGIN)


def svg_element(part: Drawn, name: str, definitions: Definitions | None = None) -> str:
    """Without `definitions`, it relies on those of the page that it is put in."""
    width, height = round(part.width + 1), round(part.height + 1)
    shapes = "<defs>\n" + "\n".join(definitions.values()) + "\n</defs>\n" if definitions else ""
    paper = f'<rect width="{width}" height="{height}" fill="#fff"/>\n' if definitions else ""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="serif" fill="{INK}" '
        f'aria-label="{escape(legible(name))}">\n{shapes}{paper}{part.markup}\n</svg>\n'
    )


def svg_of(pictures: Sequence[Picture]) -> str:
    definitions = Definitions()
    name = pictures[0].title if len(pictures) == 1 else "Derivations"
    return svg_element(drawn(pictures, definitions), name, definitions)
