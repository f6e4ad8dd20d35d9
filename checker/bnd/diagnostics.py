"""Places in source files, and the one kind of message that the terminal, JSON and the editor all show."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, Self


class Span(NamedTuple):
    """Lines and columns count characters from 1, in the file as the user saved it. The end is exclusive."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Edit(NamedTuple):
    span: Span
    text: str


class Fix(NamedTuple):
    """One way to mend an error."""

    title: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True)
class Diagnostic:
    span: Span
    message: str
    hint: str = ""
    related: tuple[tuple[Span, str], ...] = ()
    fixes: tuple[Fix, ...] = ()


class InputError(Exception):
    """A fault in the user's input."""

    def __init__(self, span: Span, message: str, hint: str = "", *related: tuple[Span, str]) -> None:
        super().__init__(message)
        self.diagnostic = Diagnostic(span, message, hint, related)

    def offering(self, *fixes: Fix) -> Self:
        self.diagnostic = replace(self.diagnostic, fixes=fixes)
        return self
