"""The map: kinds as boxes, with the estimates that enter them and the arrows between them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from bnd.derivation.results import Checked, Report
from bnd.elaborate.model import Block, Kind
from bnd.render.graph.model import (
    DECIDING,
    INK,
    PLAIN,
    TRUSTED,
    VERIFIED,
    Edge,
    Line,
    Node,
    Picture,
    Run,
    joined,
    note,
    signed,
    title,
)
from bnd.search.outcome import PROVED

_STEPS = ("estimate", "arrow")
_LONGEST_ROUTE = 7


def route(block: Block) -> list[Block]:
    """The estimate and the arrows of a path, through any theorems that start it."""
    arrows: list[Block] = []
    while block.keyword not in _STEPS and block.path:
        block, arrows[:0] = block.path[0], block.path[1:]
    return [block, *arrows] if block.keyword in _STEPS else []


def kinds_in(report: Report) -> list[Kind]:
    """Those of the files that were asked for, and the imported ones that they use."""
    used = {kind for block in report.checked for kind in (block.source, block.target)}
    files = set(report.project.files)
    return [kind for kind in report.project.kinds if kind in used or kind.span.file in files]


def _route_words(steps: Sequence[Block]) -> str:
    words = [title(step) for step in steps]
    if len(words) > _LONGEST_ROUTE:
        words[2:-2] = [f"({len(words) - 4} more)"]
    return " → ".join(words)


def _box(kind: Kind, theorems: list[Checked], chosen: Block | None) -> Node:
    lines: list[Line] = [(Run(title(kind), size=15, bold=True),)]
    if kind.loss:
        lines.append((Run(kind.loss, kind.loss, size=14),))
    routes: dict[tuple[Block, ...], list[Line]] = {}
    for checked in theorems:
        sign, name = signed(checked.verdict, title(checked.block).replace(" ", "\u00a0"))
        name = name._replace(marked=checked.block is chosen)
        routes.setdefault(tuple(route(checked.block)), []).append((sign, name))
    for steps, names in routes.items():
        lines += [(), (note(_route_words(steps)),), joined(names, note("   "))]
    return Node(kind.name, PLAIN, lines, kind)


def _caption(arrows: Sequence[Block]) -> list[Line]:
    """Spells out the arrows whose label is not their name."""
    lettered = sorted((arrow for arrow in arrows if arrow.title), key=title)
    return [
        (
            Run(letter + "  ", size=11, bold=True),
            note(", ".join(arrow.name + (f" ({arrow.cite})" if arrow.cite else "") for arrow in group)),
        )
        for letter, group in groupby(lettered, title)
    ]


def map_picture(report: Report, chosen: Block | None = None) -> Picture:
    theorems = [c for c in report.checked.values() if c.block.keyword not in _STEPS and c.block.path]
    ending: dict[Kind | None, list[Checked]] = {}
    for checked in theorems:
        ending.setdefault(checked.block.target, []).append(checked)
    boxes = {kind: _box(kind, ending.get(kind, []), chosen) for kind in kinds_in(report)}
    picture = Picture("map", "Map of kinds and arrows", list(boxes.values()))
    banded = [chosen] if chosen else [checked.block for checked in theorems if checked.verdict == PROVED]
    on_path = {step for block in banded for step in route(block)}
    band, meaning = (DECIDING, f"path of {title(chosen)}") if chosen else (VERIFIED, "on a verified path")
    picture.bands = {band: meaning} if on_path else {}
    for block, checked in report.checked.items():
        if block.keyword not in _STEPS or block.target is None:
            continue
        status = checked.verdict
        label: Line = ()
        if block.source:
            tail = boxes[block.source]
            sign, letter = signed(status, title(block), 13, bold=True)
            label = (letter._replace(colour=INK),) if status == TRUSTED else (sign, letter)
        else:
            lines = [signed(status, title(block), 12)]
            if block.cite and block.cite != block.title:
                lines.append((note(block.cite),))
            tail = Node(block.name, status, lines, block)
            picture.nodes.append(tail)
        picture.edges.append(Edge(tail, boxes[block.target], status, label, block, band * (block in on_path)))
    picture.caption = _caption([block for block in report.checked if block.source])
    return picture
