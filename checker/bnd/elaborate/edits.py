"""The edits that an error with two readings offers."""

from __future__ import annotations

from bnd.diagnostics import Edit, Fix, Span


def before(span: Span, text: str) -> Edit:
    return Edit(span._replace(end_line=span.line, end_column=span.column), text)


def after(span: Span, text: str) -> Edit:
    return Edit(span._replace(line=span.end_line, column=span.end_column), text)


def gap(first: Span, second: Span) -> Span:
    return Span(first.file, first.end_line, first.end_column, second.line, second.column)


def written(span: Span, text: str) -> Fix:
    return Fix(f"Write `{text}`", (Edit(span, text),))


def added(line: Span, text: str) -> Fix:
    """A new line, before this one."""
    return Fix(f"Add `{text}`", (before(line, f"{text}; "),))
