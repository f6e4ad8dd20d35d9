"""The report as one self-contained HTML page: pictures to click, and a panel for what was clicked."""

from __future__ import annotations

from importlib.resources import files
from string import Template

from bnd.derivation.results import Report
from bnd.elaborate.model import Block
from bnd.render.graph import MAX_NODES, named, pictures, size
from bnd.render.graph.drawing import drawn, svg_element
from bnd.render.graph.kinds import kinds_in, map_picture
from bnd.render.graph.model import LOOKS, Edge, Node, Picture, plain
from bnd.render.graph.steps import derivation_picture
from bnd.render.graph.typeset import Definitions
from bnd.render.page.panels import Panels, badge, safe


def page(report: Report, theorem: str | None = None, view: str | None = None) -> str:
    """It holds both views, and opens on the one asked for. Raises CannotDraw."""
    asked = pictures(report, theorem, view)
    chosen = named(report, theorem) if theorem else None
    theorems = [chosen] if chosen and chosen not in report.theorems else []
    theorems += report.theorems
    if asked[0].view == "derivation":
        derivations = dict(zip([c.block for c in ([chosen] if chosen else theorems)], asked, strict=True))
    else:
        derivations = {}
    others = theorems if sum(map(size, theorems)) <= MAX_NODES else [chosen] if chosen else []
    derivations |= {c.block: derivation_picture(c) for c in others if c.block not in derivations}
    definitions, kinds = Definitions(), kinds_in(report)
    panels = Panels(report, definitions)
    bodies = {panels.ids[kind]: panels.kind(kind) for kind in kinds}
    bodies |= {panels.ids[block]: panels.block(checked) for block, checked in report.checked.items()}

    def figure(picture: Picture, block: Block | None = None) -> str:
        def attributes(item: Node | Edge) -> str:
            if item.subject is None:
                return ""
            shown = panels.ids[item.subject]
            if block and isinstance(item, Node):
                bodies[own := f"n{len(bodies)}"] = panels.node(item, block)
                shown = f"{own} {shown}"
            words = item.subject.name if isinstance(item, Edge) else " ".join(map(plain, item.lines[:2]))
            return f' data-panel="{shown}" tabindex="0" role="button" aria-label="{safe(words)}"'

        image = svg_element(drawn([picture], definitions, attributes), picture.title)
        return f'<template id="figure-{panels.ids[block] if block else "map"}">{image}</template>'

    figures = [figure(map_picture(report))] if kinds else []
    figures += (figure(picture, block) for block, picture in derivations.items())
    verdicts = [checked.verdict for checked in theorems]
    start = chosen or (theorems[0] if asked[0].view == "derivation" else None)
    return Template((files(__name__) / "page.html").read_text("utf-8")).substitute(
        title=safe(", ".join(report.project.files) if len(report.project.files) == 1 else "Derivations"),
        summary=" ".join(badge(s, f"{verdicts.count(s)} {s}") for s in LOOKS if s in verdicts),
        colours="".join(f".badge.{status}{{color:{look.colour}}}" for status, look in LOOKS.items()),
        view=asked[0].view,
        start=panels.ids[start.block] if start else "",
        links="\n".join(panels.link(checked.block) for checked in theorems),
        panels="\n".join(f'<section id="{name}" hidden>{body}</section>' for name, body in bodies.items()),
        figures="\n".join(figures),
        definitions="".join(definitions.values()),
    )
