"""Pictures of a report: the map of its kinds, and the derivations of its theorems."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt
from xml.etree.ElementTree import fromstring

from bnd.derivation.results import Checked, Report
from bnd.elaborate.scope import suggestion
from bnd.render.graph.kinds import kinds_in, map_picture, route
from bnd.render.graph.model import CannotDraw, Picture
from bnd.render.graph.sources import dot_of, mermaid_of
from bnd.render.graph.steps import derivation_picture

__all__ = ["CannotDraw", "dot_of", "mermaid_of", "pdf_of", "pictures", "png_of", "svg", "svg_of"]

VIEWS = ("map", "derivation")
MAX_PARTS = 3000
_PNG_SCALE, _PNG_PIXELS = 3, 60_000_000


def _named(report: Report, name: str) -> Checked:
    found = [checked for checked in report.checked.values() if checked.block.name == name]
    found = [checked for checked in found if checked.block.span.file in report.project.files] or found
    if not found:
        raise CannotDraw(f"there is no theorem `{name}`", suggestion(name, (b.name for b in report.checked)))
    if len(found) > 1:
        places = " and ".join(checked.block.span.file for checked in found)
        raise CannotDraw(f"`{name}` is in {places}", "name only one of these files")
    return found[0]


def selection(report: Report, theorem: str | None, view: str | None) -> tuple[str, Checked | None]:
    """The view and the theorem. By default the map, unless there are no kinds or the theorem has no path."""
    if view not in (None, *VIEWS):
        raise CannotDraw(f"there is no view `{view}`", f"the views are {' and '.join(VIEWS)}")
    chosen = None if theorem is None else _named(report, theorem)
    kinds = kinds_in(report)
    on_map = bool(route(chosen.block) if chosen else kinds)
    if view == "map" and not on_map:
        raise CannotDraw(
            f"`{theorem}` has no path" if chosen else "there are no kinds", "use --view derivation"
        )
    if on_map and view != "derivation":
        view, count = "map", len(kinds) + sum(block.target is not None for block in report.checked)
    elif theorems := [chosen] if chosen else report.theorems:
        view, count = "derivation", sum(map(size, theorems))
    else:
        raise CannotDraw("there are no theorems to draw")
    if count > MAX_PARTS:
        message = f"the picture would have {count} parts, and the limit is {MAX_PARTS}"
        raise CannotDraw(message, "draw fewer files, or the derivation of one theorem")
    return view, chosen


def pictures(report: Report, theorem: str | None = None, view: str | None = None) -> list[Picture]:
    view, chosen = selection(report, theorem, view)
    if view == "map":
        return [map_picture(report, chosen.block if chosen else None)]
    return [derivation_picture(checked, report) for checked in ([chosen] if chosen else report.theorems)]


def size(checked: Checked) -> int:
    return len(checked.block.hypotheses) + len(checked.block.goals)


def svg(report: Report, theorem: str | None = None, view: str | None = None) -> str:
    """One self-contained SVG image. Raises CannotDraw."""
    return svg_of(pictures(report, theorem, view))


def svg_of(figure: Sequence[Picture]) -> str:
    from bnd.render.graph import drawing

    return drawing.svg_of(figure)


def pdf_of(figure: Sequence[Picture]) -> bytes:
    from bnd.render.graph.pdf import converted

    return converted(svg_of(figure))


def png_of(figure: Sequence[Picture]) -> bytes:
    from bnd.render.graph.raster import rastered

    image = svg_of(figure)
    width, height = (float(fromstring(image).attrib[side]) for side in ("width", "height"))
    if width * height > _PNG_PIXELS:
        raise CannotDraw("the picture is too large for PNG", "write SVG or PDF, or draw one theorem")
    return rastered(image, min(_PNG_SCALE, sqrt(_PNG_PIXELS / (width * height))))
