"""Finds the .bnd source in Markdown and LaTeX. Markup is blanked, so that columns stay the file's."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bnd.diagnostics import Diagnostic, Span
from bnd.syntax.names import pattern

_FENCE = r"([ \t>]*(?:[-*+] +|[0-9]+[.)] +)?)(`{3,}+(?!.*`)|~{3,})(.*)"
_BEGIN = r"\\verb\*?(.).*?\1|\\begin\s*\{(?P<name>bnd|lstlisting|minted|[vV]erbatim)\}"
_OPTIONS = r"(?:[ \t]*\[(?:\{[^{}]*\}|[^\]])*+\])?(?:(?<=\])\{\w+\}|\{bnd\})?"
_OPTION_LINES = 10  # how far a list of options is followed


@dataclass(slots=True)
class Excerpt:
    first_line: int
    lines: list[str] = field(default_factory=list)


def regions(lines: Sequence[str], file: str) -> Iterator[Excerpt | Diagnostic]:
    extension = os.path.splitext(file)[1].lower()
    if extension in (".md", ".markdown"):
        return _fenced(lines)
    if extension == ".tex":
        return _environments(lines, file)
    return iter([Excerpt(1, list(lines))])


def _blank(line: str, prefix: str) -> str:
    match = pattern(prefix).match(line)
    return " " * match.end() + line[match.end() :] if match else line


def _fenced(lines: Sequence[str]) -> Iterator[Excerpt]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if not (opening := pattern(_FENCE).match(line)):
            continue
        prefix, fence, language = opening.groups()
        region = Excerpt(number + 1)
        for _, inner in numbered:
            inner = _blank(inner, r"[ \t>]*") if ">" in prefix else inner
            if inner.strip().startswith(fence) and not inner.strip().strip(fence[0]):
                break
            region.lines.append(inner)
        if pattern(r"(?i)\s*\{?\.?bnd(?![\w-])").match(language):
            yield region


def _environments(lines: Sequence[str], file: str) -> Iterator[Excerpt | Diagnostic]:
    number, column = 0, 0
    while number < len(lines):
        begin = pattern(_BEGIN).search(lines[number], column)
        if not begin:
            number, column = number + 1, 0
            continue
        column = begin.end()
        if not (name := begin["name"]):
            continue
        in_comment = pattern(r"(?<!\\)%").search(lines[number], 0, begin.start()) is not None
        span = Span(file, number + 1, begin.start() + 1, number + 1, column + 1)
        options = _options(lines, number, column)
        if "\n" in options:
            number, column = number + options.count("\n"), 0
        column += len(options.rpartition("\n")[2])
        region, end = _body(lines, number, column, name, in_comment)
        is_ours = name == "bnd" or pattern(r"(?i)language\s*=\s*\{?bnd\b|\{bnd\}$").search(options)
        if is_ours and end:
            yield region
        elif is_ours:
            hint = f"add `\\end{{{name}}}`" + (
                ", and start each line up to it with `%`" if in_comment else ""
            )
            yield Diagnostic(span, f"this `\\begin{{{name}}}` is never ended", hint)
        if end:
            number, column = end
        elif not in_comment:
            return
        else:
            number, column = number + len(region.lines), 0


def _options(lines: Sequence[str], number: int, column: int) -> str:
    options = pattern(_OPTIONS).match("\n".join(lines[number : number + _OPTION_LINES]), column)
    return options[0] if options else ""


def _body(
    lines: Sequence[str], first: int, column: int, name: str, in_comment: bool
) -> tuple[Excerpt, tuple[int, int] | None]:
    """An environment's lines, and the position after its `\\end`."""
    region = Excerpt(first + 1)
    for number in range(first, len(lines)):
        line = lines[number]
        if number == first:
            line = " " * column + line[column:]
        elif in_comment:
            if line.strip()[:1] not in ("%", ""):
                break
            line = _blank(line, r"\s*%+")
        end = pattern(rf"\\end\s*\{{{name}\}}").search(line)
        region.lines.append(_without_comment(line[: end.start()] if end else line))
        if end:
            return region, (number, end.end())
    return region, None


def _without_comment(line: str) -> str:
    code = pattern(r'(?:"[^"]*"|“[^”]*”|\\.|[^%])*+').match(line)
    return code[0] if code else line
