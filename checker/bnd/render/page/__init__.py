"""The report as one self-contained HTML page: pictures to click, and a panel for what was clicked."""

from __future__ import annotations

from importlib.resources import files
from os.path import abspath, basename, commonpath
from string import Template

from bnd.derivation.results import Report
from bnd.elaborate.model import Block
from bnd.render.graph import selection, size
from bnd.render.graph.drawing import drawn, svg_element
from bnd.render.graph.kinds import kinds_in, map_picture
from bnd.render.graph.model import LOOKS, Edge, Node, Picture, plain
from bnd.render.graph.steps import derivation_picture
from bnd.render.graph.typeset import Definitions
from bnd.render.page.panels import Panels, badge, safe

_SMALL_REPORT = 400  # givens and goals, up to which all derivations are drawn without being asked for


def page(report: Report, theorem: str | None = None, view: str | None = None) -> str:
    """It opens on the view that was asked for. Raises CannotDraw."""
    view, chosen = selection(report, theorem, view)
    theorems = [chosen] if chosen and chosen not in report.theorems else []
    theorems += report.theorems
    wanted = [chosen] if chosen else theorems if view == "derivation" else []
    if sum(map(size, theorems)) <= _SMALL_REPORT:
        wanted = theorems
    definitions, kinds = Definitions(), kinds_in(report)
    panels = Panels(report, definitions)
    bodies = {panels.ids[kind]: panels.kind(kind) for kind in kinds}
    in_full = {checked.block for checked in wanted}
    bodies |= {panels.ids[b]: panels.block(checked, b in in_full) for b, checked in report.checked.items()}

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
    figures += (figure(derivation_picture(checked), checked.block) for checked in wanted)
    verdicts = [checked.verdict for checked in theorems]
    start = chosen or (theorems[0] if view == "derivation" else None)
    return Template((files(__name__) / "page.html").read_text("utf-8")).substitute(
        title=safe(basename(commonpath([abspath(file) for file in report.project.files]))),
        summary=" ".join(badge(s, f"{verdicts.count(s)} {s}") for s in LOOKS if s in verdicts),
        colours="".join(f".badge.{status}{{color:{look.colour}}}" for status, look in LOOKS.items()),
        view=view,
        more="For every derivation, draw the page with --view derivation." * (len(wanted) < len(theorems)),
        start=panels.ids[start.block] if start else "",
        links="\n".join(panels.link(checked.block) for checked in theorems),
        panels="\n".join(
            f'<template id="{key}"><section>{bodies[key]}</section></template>' for key in bodies
        ),
        figures="\n".join(figures),
        definitions="".join(definitions.values()),
    )
