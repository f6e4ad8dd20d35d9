"""The map: kinds as boxes, with the estimates that enter them and the arrows between them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import groupby
from operator import attrgetter

from bnd.derivation.results import Checked, Report
from bnd.elaborate.model import Block, Kind
from bnd.kernel.terms import variables
from bnd.render.graph.model import (
    DECIDING,
    INK,
    LOOKS,
    PLAIN,
    TRUSTED,
    USED,
    Edge,
    Line,
    Node,
    Picture,
    Run,
    joined,
    note,
    signed,
    status_of,
    title,
)
from bnd.render.messages import counted
from bnd.render.trust import assumed, how_many, trusted_givens
from bnd.search.interface import PROVED

_STEPS = ("estimate", "arrow")
_MOST_PARALLEL = 4
_ASSUMED = "counts the inequalities that a proved step assumes. They are not checked."


def _is_theorem(block: Block) -> bool:
    return block.keyword not in _STEPS and bool(block.path)


def route(block: Block) -> list[Block]:
    """The estimate and the arrows of a path, through any theorems that start it."""
    arrows: list[Block] = []
    while _is_theorem(block):
        block, arrows[:0] = block.path[0], block.path[1:]
    return [block, *arrows] if block.keyword in _STEPS else []


def reached(block: Block) -> Kind | None:
    """Its target, unless it goes on from the end of its path to bound something else."""
    if not _is_theorem(block):
        return block.target
    on_path = {step.name for step in block.path}
    aliases = {use.alias for use in block.proposition.uses if use.proposition.name in on_path}
    goals = zip(block.statement.goals, block.goals, strict=True)
    bounded = variables(*[goal.claim.left for goal, origin in goals if origin.role == "show"])
    owners = {name.name.partition(".")[0] for name in bounded if name.op == "quantity"}
    return block.target if owners <= aliases else None


def kinds_in(report: Report) -> list[Kind]:
    """Those of the files that were asked for, and the imported ones that they use."""
    used = {kind for block in report.checked for kind in (block.source, block.target)}
    files = set(report.project.files)
    return [kind for kind in report.project.kinds if kind in used or kind.span.file in files]


def _mention(checked: Checked, chosen: Block | None = None) -> Line:
    block = checked.block
    sign, name = signed(status_of(checked), block.name)
    return sign, name._replace(marked=block is chosen), *[note(f" ({block.title})")] * bool(block.title)


def _box(kind: Kind, ending: list[Checked], chosen: Block | None) -> Node:
    """`ending` has the estimates, arrows and theorems that end here. Only surprises are named."""
    lines: list[Line] = [(Run(title(kind), size=15, bold=True),)]
    if kind.loss:
        lines.append((Run(kind.loss, kind.loss, size=14),))
    if cites := dict.fromkeys(c.block.cite for c in ending if c.block.source and c.block.cite):
        lines.append((note(", ".join(cites)),))
    theorems = [checked for checked in ending if _is_theorem(checked.block)]
    if count := sum(status_of(checked) == PROVED for checked in theorems):
        lines.append(signed(PROVED, counted(count, "theorem")))
    lines += (_mention(checked, chosen) for checked in theorems if not checked.ok or checked.block is chosen)
    return Node(kind.name, PLAIN, lines, kind)


def _letters(arrows: Sequence[Block], name: Callable[[Block], str]) -> Line:
    """Spells out the arrows whose label is not their name."""
    lettered = sorted((arrow for arrow in arrows if arrow.title), key=title)
    entries = [
        (
            Run(letter + "\u00a0\u00a0", size=11, bold=True),
            note(", ".join(map(name, group))),
        )
        for letter, group in groupby(lettered, title)
    ]
    return joined(entries, note("     "))


def _bundled(edges: list[Edge]) -> list[Edge]:
    """Many like arrows between the same two boxes become one, with all their labels."""
    alike: dict[tuple[Node, Node, str, str], list[Edge]] = {}
    for edge in edges:
        alike.setdefault((edge.tail, edge.head, edge.status, edge.band), []).append(edge)
    bundled = []
    for (tail, head, status, band), group in alike.items():
        label = joined([edge.label for edge in group], Run(", "))
        bundled += group if len(group) <= _MOST_PARALLEL else [Edge(tail, head, status, label, band=band)]
    return bundled


def map_picture(
    report: Report, chosen: Block | None = None, arrow_name: Callable[[Block], str] = attrgetter("name")
) -> Picture:
    theorems = [c for c in report.checked.values() if _is_theorem(c.block)]
    ending: dict[Kind | None, list[Checked]] = {}
    for checked in report.checked.values():
        block = checked.block  # one that is named is named where its path ends
        kind = reached(block) if checked.ok and block is not chosen else block.target
        ending.setdefault(kind, []).append(checked)
    boxes = {kind: _box(kind, ending.get(kind, []), chosen) for kind in kinds_in(report)}
    picture = Picture("map", "Map of kinds and arrows", list(boxes.values()))
    banded = [chosen] if chosen else [checked.block for checked in theorems if status_of(checked) == PROVED]
    on_path = {step for block in banded for step in route(block)}
    band, meaning = (DECIDING, f"path of {title(chosen)}") if chosen else (USED, "used by a proved theorem")
    picture.bands = {band: meaning} if on_path else {}
    givens = trusted_givens(report.project)
    for block, checked in report.checked.items():
        if block.keyword not in _STEPS or block.target is None:
            continue
        status = status_of(checked)
        count = len(assumed(givens[block])) if status == PROVED else 0
        label: Line = ()
        if block.source:
            tail = boxes[block.source]
            sign, letter = signed(status, title(block), 13, bold=True)
            label = (letter._replace(colour=INK),) if status in (TRUSTED, PROVED) else (sign, letter)
            label += (note(f"\u00a0\u00a0{LOOKS[TRUSTED].sign}\u00a0{count}"),) * bool(count)
        else:
            lines = [signed(status, title(block), 12)]
            if block.cite and block.cite != block.title:
                lines.append((note(block.cite),))
            lines += [signed(TRUSTED, f"assumes {how_many(count)}")] * bool(count)
            tail = Node(block.name, status, lines, block)
            picture.nodes.append(tail)
        picture.edges.append(Edge(tail, boxes[block.target], status, label, block, band * (block in on_path)))
    picture.edges = _bundled(picture.edges)
    picture.caption = [_letters([block for block in report.checked if block.source], arrow_name)]
    if any(edge.label[1:] and edge.status == PROVED for edge in picture.edges):
        picture.caption.append(signed(TRUSTED, _ASSUMED))
    return picture
