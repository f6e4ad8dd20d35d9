"""Words and formulas as outlines of one font, so that a picture looks the same wherever it is opened."""

from __future__ import annotations

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html import escape
from itertools import dropwhile
from typing import Any, NamedTuple
from zlib import crc32

from ziamath.drawable import Glyph
from ziamath.escapes import unescape
from ziamath.nodes.mrow import Mrow
from ziamath.tex import tex2mml
from ziamath.zmath import Math, denamespace, loadedfonts

from bnd.kernel.symbols import OPERATORS
from bnd.render.graph.model import DECIDING, INK, Definitions, Line, Run, legible
from bnd.render.terminal.style import width as cells

_FONT: Any = loadedfonts["default"]
_EM = 100  # the size at which ink is set; it is scaled where it is placed
_OUTLINE_EM = 12  # the size of the font's own outlines
_DEEPEST, _LONGEST = 9, 1500  # ziamath's time doubles with each level of large brackets
_NOT_A_FORMULA = re.compile(r"(?<!\\)[%$#]|</")
_FUNCTIONS = [operator.word for operator in OPERATORS.values() if operator.word]
_MARK_PADDING, _GAP, _INDENT = 3, 5, 14


class Ink(NamedTuple):
    markup: str
    glyphs: Definitions
    width: float
    above: float = 0.74 * _EM
    below: float = 0.24 * _EM


class _QuickRow(Mrow, tag="quickrow"):
    """A row in which nothing stretches, so that ziamath need not set it twice."""

    def _get_height_nostretch(self, line: list[ET.Element], **_: Any) -> tuple[float, float]:
        return 0, 0


_QuickRow.mtag = Mrow.mtag


@cache
def _outline(glyph: Any) -> tuple[str, str]:
    path = glyph.svgpath()
    steps = "" if path is None else "".join(part.get("d") for part in path.iter("path"))
    name = f"g{crc32(steps.encode()):x}"
    return name, f'<path id="{name}" d="{steps}"/>'


def _use(glyph: Any, x: float, y: float, size: float, glyphs: Definitions) -> str:
    name, glyphs[name] = _outline(glyph)
    scale = size / _OUTLINE_EM
    return f'<use xlink:href="#{name}" transform="translate({x:.0f} {y:.0f}) scale({scale:.3g})"/>'


@lru_cache(4096)
def _words(words: str) -> Ink:
    if not all(map(_FONT.glyphindex, words)):  # a script that is left to the viewer's fonts
        span = 0.56 * _EM * cells(words)
        place = f'x="{span / 2:.0f}" text-anchor="middle" font-size="{_EM}"'
        return Ink(f"<text {place}>{escape(words)}</text>", {}, span)
    x, markup, glyphs = 0.0, "", Definitions()
    for char in words:
        glyph = _FONT.glyph(char)
        markup += "" if char.isspace() else _use(glyph, x, 0, _EM, glyphs)
        x += glyph.advance() * _EM / _FONT.info.layout.unitsperem
    return Ink(markup, glyphs, x)


def _tidied(element: ET.Element) -> int:
    """Mends ziamath's spacing, and returns the depth of the brackets that stretch."""
    depth = max(map(_tidied, element), default=0)
    for before, child in zip([None, *element], element, strict=False):
        opens = before is None or (before.tag == "mo" and (before.text or "") not in ")]⌉‖|")
        if child.tag == "mo" and (child.text in ("/", ".", "‖", "|") or (child.text == "−" and opens)):
            child.attrib |= {"lspace": "0", "rspace": "0"}
        elif child.tag == "munderover":  # long limits would run into their neighbours
            child.tag = "msubsup"
        elif child.text in _FUNCTIONS:
            child.tag, child.text = (
                "mtext",
                "\u2009" * (before is not None and not opens and before.tag != "mspace") + child.text,
            )
        elif child.tag == "mtext" and child.text:
            child.text = child.text.replace("\\_", "_")
    if any(child.get("stretchy") == "true" or child.get("fence") == "true" for child in element):
        return depth + 1
    if element.tag in ("math", "mrow"):
        element.tag = "quickrow"
    return depth


def _strokes(node: Any, x: float, y: float, glyphs: Definitions) -> Iterator[str]:
    if isinstance(node, Glyph):
        if not node.glyph.index:
            raise LookupError(node.char)
        yield "" if node.phantom else _use(node.glyph, x, y, node.size, glyphs)
    elif hasattr(node, "nodexy"):
        for (dx, dy), child in zip(node.nodexy, node.nodes, strict=False):
            yield from _strokes(child, x + dx, y + dy, glyphs)
    else:  # a rule or a frame
        node.draw(x, y, holder := ET.Element("g"))
        yield ET.tostring(holder, encoding="unicode")


@lru_cache(4096)
def typeset(tex: str) -> Ink | None:
    """None if it cannot be typeset."""
    tex = tex.strip("$")
    if len(tex) > _LONGEST or _NOT_A_FORMULA.search(tex):
        return None
    glyphs = Definitions()
    try:
        root = denamespace(ET.fromstring(unescape(tex2mml(tex))))
        if _tidied(root) > _DEEPEST:
            return None
        node = Math(root, size=_EM).node
        markup = "".join(_strokes(node, 0, 0, glyphs))
    except Exception:  # a loss may be any string, and neither library has one type of error
        return None
    span = max(node.bbox.xmax, node.xadvance())
    return Ink(markup, glyphs, span, max(node.bbox.ymax, 0.74 * _EM), max(-node.bbox.ymin, 0.24 * _EM))


class _SetPiece(NamedTuple):
    run: Run
    ink: Ink

    @property
    def scale(self) -> float:
        return self.run.size / _EM

    @property
    def width(self) -> float:
        return self.ink.width * self.scale + 2 * _MARK_PADDING * self.run.marked

    def markup(self, x: float, y: float, definitions: Definitions) -> str:
        run, ink, scale = self.run, self.ink, self.scale
        name = f"i{crc32(ink.markup.encode()):x}{len(ink.markup):x}"
        definitions |= ink.glyphs
        definitions[name] = f'<g id="{name}">{ink.markup}</g>'
        mark = ""
        if run.marked:
            top, height = y - ink.above * scale - 1.5, (ink.above + ink.below) * scale + 3
            mark = (
                f'<rect class="mark" x="{x:.1f}" y="{top:.1f}" width="{self.width:.1f}" '
                f'height="{height:.1f}" rx="2" fill="{DECIDING}" stroke="{INK}" stroke-width="0.6"/>'
            )
            x += _MARK_PADDING
        weight = f' stroke="{run.colour}" stroke-width="0.4"' if run.bold else ""
        place = f"translate({x:.1f} {y:.1f}) scale({scale:g})"
        return f'{mark}<use xlink:href="#{name}" transform="{place}" fill="{run.colour}"{weight}/>'


def _pieces(run: Run) -> list[_SetPiece]:
    if run.tex and (ink := typeset(run.tex)):
        return [_SetPiece(run, ink)]
    words = legible(run.text)
    whole = run.marked or not all(map(_FONT.glyphindex, words))  # which may run from right to left
    parts = [words] if whole and len(words) < 60 else re.findall(r"[^ ]{1,60} *| +", words)
    return [_SetPiece(run._replace(text=part), _words(part)) for part in parts]


def _rows(line: Line, limit: float) -> list[list[_SetPiece]]:
    """A sign stays with what follows it, and a comma with what comes before it."""
    groups: list[list[_SetPiece]] = []
    sticky = False
    for piece in (piece for run in line for piece in _pieces(run)):
        word = piece.run.text.strip()
        if groups and (sticky or word in ("", ",", ")", "*")):
            groups[-1].append(piece)
        else:
            groups.append([piece])
        if word:
            sticky = (
                word in ("(", "+", "=", "<=") or word.startswith("<~") or piece.run.text.endswith("\u00a0")
            )
    rows: list[list[_SetPiece]] = [[]]
    for group in groups:
        if rows[-1] and sum(piece.width for piece in rows[-1] + group) > limit:
            rows.append([])
        rows[-1] += group
    return rows


class _Row(NamedTuple):
    pieces: list[_SetPiece]
    indent: float
    baseline: float
    width: float


class TextBlock:
    """Lines, wrapped at `limit`. An empty line is a small gap."""

    def __init__(self, lines: Sequence[Line], limit: float, centred: bool = False) -> None:
        self.centred, self.width, self.height = centred, 0.0, 0.0
        self._lines: list[list[_Row]] = []
        for line in lines:
            if line:
                rows = enumerate(_rows(line, limit))
                self._lines.append(
                    [self._added(row, _INDENT * (n and not centred)) for n, row in rows if row]
                )
            else:
                self.height += _GAP

    def _added(self, pieces: list[_SetPiece], indent: float) -> _Row:
        baseline = self.height + max(piece.ink.above * piece.scale for piece in pieces) + 2
        width = sum(piece.width for piece in dropwhile(lambda piece: piece.run.text.isspace(), pieces[::-1]))
        self.width = max(self.width, indent + width)
        self.height = baseline + max(piece.ink.below * piece.scale for piece in pieces) + 2
        return _Row(pieces, indent, baseline, width)

    def markup(self, left: float, top: float, definitions: Definitions) -> str:
        """The outlines, under unseen text that can be searched, copied and read aloud."""
        parts = []
        for rows in self._lines:
            unseen = ""
            for pieces, indent, baseline, width in rows:
                x, y = left + ((self.width - width) / 2 if self.centred else indent), top + baseline
                words = legible("".join(piece.run.text for piece in pieces)).replace("\u00a0", " ")
                unseen += (
                    f'<tspan x="{x:.1f}" y="{y:.1f}" textLength="{width:.0f}" '
                    f'lengthAdjust="spacingAndGlyphs">{escape(words, quote=False)}</tspan>'
                )
                for piece in pieces:
                    parts.append(piece.markup(x, y, definitions) if piece.ink.markup else "")
                    x += piece.width
            parts.append(f'<text font-size="11" fill-opacity="0">{unseen}</text>')
        return "".join(parts)
