"""The SVG of `drawing.py` as PDF. That has few kinds of element, and a general converter weighs 80 MB."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from math import ceil
from xml.etree.ElementTree import Element, fromstring, tostring

from pydyf import PDF, Array, Dictionary, Stream

from bnd.render.graph.raster import rastered

_HREF = "{http://www.w3.org/1999/xlink}href"
_NUMBER = r"-?[\d.]+(?:e[-+]?\d+)?"
_ARITY = {"M": 2, "L": 2, "Q": 4, "C": 6, "h": 1}
_PAINTS = {(True, True): "B", (True, False): "f", (False, True): "S", (False, False): "n"}
_CODES = 100  # of one font: a block of its map to Unicode may have no more
_EVERYWHERE = Array([-(10**5), -(10**5), 10**5, 10**5])
Paint = tuple[bool, bool]  # whether shapes are filled, and whether they are stroked


def _numbers(written: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, written)]


def _op(name: str, *numbers: float) -> str:
    return " ".join([*(f"{number:.4f}".rstrip("0").rstrip(".") for number in numbers), name])


def _path(steps: str) -> Iterator[str]:
    x = y = 0.0
    for letter, written in re.findall(r"([MLQChZz])([^MLQChZz]*)", steps):
        if letter in "Zz":
            yield "h"
            continue
        numbers, count = _numbers(written), _ARITY[letter]
        for start in range(0, len(numbers), count):
            own = numbers[start : start + count]
            if letter == "h":
                own = [x + own[0], y]
            elif letter == "Q":  # PDF has only cubic curves
                a, b, u, v = own
                own = [(x + 2 * a) / 3, (y + 2 * b) / 3, (u + 2 * a) / 3, (v + 2 * b) / 3, u, v]
            yield _op("c" if own[2:] else "m" if letter == "M" else "l", *own)
            x, y = own[-2:]


def _rectangle(element: Element) -> str:
    x, y, width, height, r = (float(element.get(name, 0)) for name in ("x", "y", "width", "height", "rx"))
    u, v = x + width, y + height
    return (
        f"M{x + r},{y}L{u - r},{y}Q{u},{y} {u},{y + r}L{u},{v - r}Q{u},{v} {u - r},{v}"
        f"L{x + r},{v}Q{x},{v} {x},{v - r}L{x},{y + r}Q{x},{y} {x + r},{y}z"
    )


def _colour(written: str) -> list[float]:
    """Black, if it has a name."""
    digits = re.sub(r"^#(\w)(\w)(\w)$", r"#\1\1\2\2\3\3", written)
    is_hex = re.fullmatch("#[0-9a-fA-F]{6}", digits)
    return [byte / 255 for byte in (bytes.fromhex(digits[1:]) if is_hex else bytes(3))]


def _settings(element: Element) -> Iterator[str]:
    for name, written in re.findall(r"(translate|scale)\((.*?)\)", element.get("transform", "")):
        x, *rest = _numbers(written)
        yield _op("cm", x, 0, 0, x, 0, 0) if name == "scale" else _op("cm", 1, 0, 0, 1, x, sum(rest))
    for name, value in element.items():
        if name in ("fill", "stroke"):
            yield _op("rg" if name == "fill" else "RG", *_colour(value))
        elif name == "stroke-width":
            yield _op("w", float(value))
        elif name == "stroke-dasharray":
            yield f"[{value}] 0 d"


class _Sheet:
    def __init__(self, root: Element) -> None:
        self.file, self.objects, self._codes = PDF(), Dictionary(), dict[str, int]()
        self.resources = Dictionary({"XObject": self.objects, "ExtGState": "<</Ink <</BM /Multiply>>>>"})
        self.added(self.resources)
        self._defined = {f"#{own.get('id')}": own for own in root.iter() if own.get("id")}

    def added(self, part: Dictionary | Stream) -> bytes:
        self.file.add_object(part)
        return bytes(part.reference)

    def drawn(self, element: Element, paint: Paint) -> Iterator[str]:
        tag = element.tag.rpartition("}")[2]
        fills, strokes = (
            element.get(name) not in ("none", "transparent") if element.get(name) else inherited
            for name, inherited in zip(("fill", "stroke"), paint, strict=True)
        )
        yield from ("q", *_settings(element))
        if tag in ("svg", "g"):
            yield from (line for child in element for line in self.drawn(child, (fills, strokes)))
        elif tag in ("path", "rect"):
            yield from (
                *_path(element.get("d", "") if tag == "path" else _rectangle(element)),
                _PAINTS[fills, strokes],
            )
        elif tag == "use":
            yield self._form(element.attrib[_HREF], (fills, strokes))
        elif tag == "text":
            yield from map(self._unseen, element) if len(element) else [self._foreign(element)]
        yield "Q"

    def _form(self, address: str, paint: Paint) -> str:
        name = address[1:] + _PAINTS[paint]
        if name not in self.objects:
            lines = list(self.drawn(self._defined[address], paint))
            about = {"Subtype": "/Form", "BBox": _EVERYWHERE, "Resources": self.resources.reference}
            self.objects[name] = self.added(Stream(lines, about, compress=True))
        return f"/{name} Do"

    def _unseen(self, span: Element) -> str:
        """Letters without ink, one unit wide, by which the outlines can be searched and copied."""
        codes = [self._codes.setdefault(char, len(self._codes)) for char in span.text or ""]
        x, y, length = (float(span.attrib[name]) for name in ("x", "y", "textLength"))
        runs = (
            f"/F{font} 1 Tf <{bytes(code % _CODES for code in run).hex()}> Tj"
            for font, run in groupby(codes, lambda code: code // _CODES)
        )
        place = _op("Tm", 2 * max(length, 1) / max(len(codes), 1), 0, 0, -11, x, y)
        return f"BT {place} {' '.join(runs)} ET"

    def _foreign(self, text: Element) -> str:
        """A script that our font lacks, as an image. Its `x` is its middle."""
        size = float(text.attrib["font-size"])
        width, height = ceil(2 * float(text.attrib["x"]) + 2 * size), ceil(2 * size)
        png = rastered(
            f'<svg xmlns="http://www.w3.org/2000/svg" font-family="serif" width="{width}" height="{height}">'
            f'<rect width="{width}" height="{height}" fill="#fff"/>'
            f'<g transform="translate({size} {1.25 * size})">{tostring(text, "unicode")}</g></svg>',
            zoom=1,
        )
        # PDF reads the data of a PNG. Its four channels pass for inverted CMYK, with the alpha left out.
        about = {"Subtype": "/Image", "Width": width, "Height": height, "BitsPerComponent": 8}
        about |= {"ColorSpace": "/DeviceCMYK", "Decode": "[1 0 1 0 1 0 0 0]", "Filter": "/FlateDecode"}
        about["DecodeParms"] = f"<</Predictor 15 /Colors 4 /Columns {width}>>"
        name = f"image{len(self.objects)}"
        self.objects[name] = self.added(Stream([b"".join(_pixels(png))], about))
        return f"/Ink gs {_op('cm', width, 0, 0, -height, -size, 0.75 * size)} /{name} Do"

    def fonts(self) -> Iterator[Dictionary]:
        chars, blank = list(self._codes), self.added(Stream(["500 0 d0"]))
        for start in range(0, len(chars), _CODES):
            own = chars[start : start + _CODES]
            pairs = (f"<{code:02x}> <{char.encode('utf-16-be').hex()}>" for code, char in enumerate(own))
            meanings = [
                "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Unseen def",
                f"/CMapType 2 def 1 begincodespacerange <00> <ff> endcodespacerange {len(own)} beginbfchar",
                *pairs,
                "endbfchar endcmap CMapName currentdict /CMap defineresource pop end end",
            ]
            yield Dictionary(
                {"Type": "/Font", "Subtype": "/Type3", "FirstChar": 0, "LastChar": len(own) - 1}
                | {"FontBBox": "[0 -200 500 800]", "FontMatrix": "[.001 0 0 .001 0 0]"}
                | {"Widths": Array([500] * len(own)), "CharProcs": Dictionary({"blank": blank})}
                | {"Encoding": f"<</Differences [0{' /blank' * len(own)}]>>"}
                | {"ToUnicode": self.added(Stream(meanings, compress=True))}
            )


def _pixels(png: bytes) -> Iterator[bytes]:
    at = len(b"\x89PNG\r\n\x1a\n")
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        yield png[at + 8 : at + 8 + length] * (kind == b"IDAT")
        at += length + 12


def converted(svg: str) -> bytes:
    root = fromstring(svg)
    sheet, (width, height) = _Sheet(root), (int(root.attrib[side]) for side in ("width", "height"))
    content = Stream([_op("cm", 1, 0, 0, -1, 0, height), *sheet.drawn(root, (True, False))], compress=True)
    sheet.resources["Font"] = Dictionary({f"F{n}": sheet.added(font) for n, font in enumerate(sheet.fonts())})
    page = {"Type": "/Page", "Parent": sheet.file.pages.reference, "MediaBox": Array([0, 0, width, height])}
    sheet.file.add_page(
        Dictionary(page | {"Resources": sheet.resources.reference, "Contents": sheet.added(content)})
    )
    sheet.file.write(output := BytesIO(), version=b"1.4")
    return output.getvalue()
