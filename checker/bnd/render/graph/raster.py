"""SVG as PNG."""

from __future__ import annotations

from importlib.resources import files

from resvg_py import svg_to_bytes


def rastered(svg: str, zoom: float) -> bytes:
    """resvg drops text unless it has the font that is named. Other scripts it takes from the system's."""
    font = files("ziamath.fonts") / "STIXTwoMath-Regular.ttf"
    return svg_to_bytes(svg, zoom=zoom, font_files=[str(font)], serif_family="STIX Two Math")
