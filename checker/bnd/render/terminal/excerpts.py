"""A diagnostic in a terminal: its place, the source line with carets, and notes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from bnd.diagnostics import Diagnostic, Span
from bnd.render.terminal.style import Palette, harmless, width

_LONGEST_LINE = 140
_CONTEXT = 30
_CUT = "..."


def _cut(before: str, marked: str, after: str) -> tuple[str, str, str]:
    """Shortens a long line to the marked part and what stands beside it."""
    if len(before + marked + after) > _LONGEST_LINE:
        if len(before) > _CONTEXT + len(_CUT):
            before = _CUT + before[-_CONTEXT:]
        if len(marked) > 2 * _CONTEXT + len(_CUT):
            marked = marked[:_CONTEXT] + _CUT + marked[-_CONTEXT:]
        if len(after) > _CONTEXT + len(_CUT):
            after = after[:_CONTEXT] + _CUT
    return before, marked, after


class Excerpts:
    def __init__(self, texts: Mapping[str, str], style: Palette) -> None:
        self._texts = texts
        self._style = style
        self._lines: dict[str, list[str]] = {}

    def diagnostic(
        self, diagnostic: Diagnostic, level: str = "error", notes: Sequence[str] = ()
    ) -> list[str]:
        style, span = self._style, diagnostic.span
        paint = style.doubtful if level == "unknown" else style.bad
        digits = len(str(max([span.line, *(other.line for other, _ in diagnostic.related)])))
        lines = [f"{paint(level)}: {style.strong(harmless(diagnostic.message))}"]
        lines += self._excerpt(span, digits, "-->", lambda cells: paint("^" * cells))
        for other, label in diagnostic.related:
            lines += self._related(other, label, digits)
        hints = [f"hint: {diagnostic.hint}"] if diagnostic.hint else []
        return lines + [f"{' ' * digits} {style.margin('=')} {harmless(note)}" for note in (*notes, *hints)]

    def _related(self, span: Span, label: str, digits: int) -> list[str]:
        label = harmless(label)
        lines = self._excerpt(span, digits, ":::", lambda cells: self._style.margin(f"{'-' * cells} {label}"))
        return lines if len(lines) > 1 else [f"{lines[0]}: {label}"]

    def _excerpt(self, span: Span, digits: int, arrow: str, underline: Callable[[int], str]) -> list[str]:
        margin, pad = self._style.margin, " " * digits
        place = f"{pad}{margin(arrow)} {harmless(span.file)}:{span.line}:{span.column}"
        line = self._source_line(span)
        if line is None:
            return [place]
        start = max(span.column - 1, 0)
        end = max(span.end_column - 1, start) if span.end_line == span.line else len(line)
        before, marked, after = map(harmless, _cut(line[:start], line[start:end], line[end:]))
        return [
            place,
            margin(f"{pad} |"),
            f"{margin(f'{span.line:>{digits}} |')} {before}{marked}{after}".rstrip(),
            f"{margin(f'{pad} |')} {' ' * width(before)}{underline(max(width(marked), 1))}",
        ]

    def _source_line(self, span: Span) -> str | None:
        if span.file not in self._texts:
            return None
        if span.file not in self._lines:
            # Not splitlines(), which also breaks at form feeds: editors and the parser do not.
            self._lines[span.file] = self._texts[span.file].split("\n")
        lines = self._lines[span.file]
        return lines[span.line - 1].rstrip() if 1 <= span.line <= len(lines) else None
