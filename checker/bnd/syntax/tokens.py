"""The token that the lexer hands to lark's parser."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from bnd.diagnostics import Span


@dataclass(slots=True)
class Token:
    """`type` is a terminal of the grammar, or "ERROR" with a message and a hint as its value."""

    type: str
    value: Any  # the same for all spellings
    text: str
    span: Span


def between(first: Span, last: Span) -> Span:
    # Called for every node, and twice as fast as Span(...).
    return tuple.__new__(Span, (first[0], first[1], first[2], last[3], last[4]))


def touches(left: Span, right: Span) -> bool:
    return left.end_column == right.column and left.end_line == right.line


def clip(text: str) -> str:
    """Shortens a piece of source for a message."""
    return text if len(text) <= 60 else f"{text[:28]}...{text[-28:]}"
