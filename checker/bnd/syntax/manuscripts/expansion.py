"""Writes out the macros in an excerpt as TeX does, and knows where each character came from."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.limits import MAX_MACRO_TOKENS
from bnd.syntax.embedded import Excerpt, Macro, Parameter
from bnd.syntax.manuscripts.builtins import ARGUMENTS, PRIMITIVES, TESTS, is_known
from bnd.syntax.walk import move_spans

_COMMAND = r"\\(?:[A-Za-z@]+|.)"
_WRITTEN = re.compile(
    _COMMAND + r'|"(?:\\.|[^"\\\n])*"|“[^”\n]*”|#.*|[ \t]+|.|\n'
)  # with strings and comments
_IN_BODY = re.compile(_COMMAND + r"|#[1-9]|.")
_NEEDS_ITS_GROUP = frozenset(f"\\{word}" for word in ("rm", "bf", "it", "sf", "tt", "cal", "over", "choose"))
_JOINING_SIGNS = "<>=~!*/-.:"  # two of which may spell one operator


class _Piece(NamedTuple):
    """A token of TeX. One from a macro's body has the place of the call, and the macros that led to it."""

    text: str
    start: int
    end: int
    macros: tuple[str, ...] = ()
    is_final: bool = False  # it is not looked up


_SEAM = _Piece("", 0, 0)  # where text from two places meets


@lru_cache(maxsize=4096)
def _tokens(body: str) -> list[str]:
    return _IN_BODY.findall(body)


def _is_blank(piece: _Piece) -> bool:
    return not piece.text.strip() or (piece.text[0] == "#" and not piece.macros)


def _would_merge(before: str, after: str) -> bool:
    left, right = before[-1], after[0]
    if left.isalnum() and right.isalnum():
        return not (left.isdigit() and right.isdigit())
    return left in _JOINING_SIGNS and right in _JOINING_SIGNS and left + right != ".."


def has_macros(excerpt: Excerpt) -> bool:
    commands = re.findall(_COMMAND, "\n".join(excerpt.lines))
    return any(command in excerpt.macros or command in PRIMITIVES for command in commands)


class MacroExpansion:
    """`lines` are as many as the excerpt's: a call over several lines is written out on its first."""

    def __init__(self, excerpt: Excerpt, file: str) -> None:
        """Raises InputError."""
        self._file, self._first_line, self._macros = file, excerpt.first_line, excerpt.macros
        self._line_starts = [0, *accumulate(len(line) + 1 for line in excerpt.lines)]
        self._calls: dict[int, int] = {}  # where each call that the author wrote starts and ends
        self._budget, self._lines_owed = MAX_MACRO_TOKENS, 0
        self._rows: list[list[_Piece]] = [[]]  # for each character, its piece
        self._texts: list[list[str]] = [[]]
        written = _WRITTEN.finditer("\n".join(excerpt.lines) + "\n")
        self._waiting = [_Piece(match[0], *match.span()) for match in written][::-1]
        self._run()
        self.lines = ["".join(texts) for texts in self._texts[:-1]]
        self._call_starts = sorted(self._calls)

    def _run(self) -> None:
        at_seam = False
        while self._waiting:
            piece = self._waiting.pop()
            text = piece.text
            if not text:
                at_seam = True
            elif text == "\n":
                self._end_line(piece)
            elif text[0] != "\\" or not self._expand(piece):
                if at_seam and self._texts[-1] and _would_merge(self._texts[-1][-1], text):
                    self._emit(piece._replace(text=" "))
                self._emit(piece)
                at_seam = False

    def _emit(self, piece: _Piece) -> None:
        self._texts[-1].append(piece.text)
        self._rows[-1] += [piece] * len(piece.text)

    def _end_line(self, newline: _Piece) -> None:
        for _ in range(1 + self._lines_owed):
            self._rows[-1].append(newline._replace(end=newline.start))
            self._rows.append([])
            self._texts.append([])
        self._lines_owed = 0

    def _macro(self, name: str) -> Macro | None:
        return self._macros.get(name) or PRIMITIVES.get(name) or TESTS.get(name)

    def _expand(self, call: _Piece) -> bool:
        """False if the command stays."""
        name, macro = call.text, None if call.is_final else self._macro(call.text)
        if macro and macro.parameters and self._peek() == "(" and is_known(name):  # `\ceil(x)`
            macro = None
        if not macro:
            return name in ARGUMENTS and self._prepare_arguments(call)
        if name in call.macros:
            cycle = " -> ".join((*call.macros[call.macros.index(name) :], name))
            raise self._error(call, f"`{name}` is defined in terms of itself: {cycle}", "write it out here")
        if macro.fault:
            raise self._error(call, f"`{name}` {macro.fault}", "write it out here")
        self._end = call.end  # and later, that of its last argument
        read = [(self._argument(parameter, call), parameter) for parameter in macro.parameters]
        arguments = [argument for argument, parameter in read if parameter.is_numbered]
        start, end, chain = call.start, self._end, (*call.macros, name)
        self._calls[start] = max(end, self._calls.get(start, end))
        body = macro.body
        if name in TESTS:
            body = "#3" if all(map(_is_blank, arguments[0])) else "#2"
        pieces: list[_Piece] = []
        for text in _tokens(body):
            if text[0] == "#" and text[1:] and int(text[1]) <= len(arguments):
                pieces += (_SEAM, *arguments[int(text[1]) - 1], _SEAM)
            else:
                pieces.append(_Piece(text, start, end, chain, macro.is_final))
        self._spend(len(pieces) + len(chain), call)
        self._waiting += (_SEAM, *self._as_printed(pieces)[::-1], _SEAM)
        return True

    def _spend(self, tokens: int, call: _Piece) -> None:
        self._budget -= tokens
        if self._budget < 0:
            message = f"macros give more than {MAX_MACRO_TOKENS:,} tokens here, which is the limit"
            raise self._error(call, message, "one of them may call itself without end")

    def _as_printed(self, pieces: list[_Piece]) -> list[_Piece]:
        """Braces around all of a macro do not print, and so are no brackets."""
        texts = [piece.text for piece in pieces]
        if texts[:1] != ["{"] or "".join(self._texts[-1][-2:]).strip()[-1:] in ("^", "_"):
            return pieces
        depths = list(accumulate((text == "{") - (text == "}") for text in texts))
        outermost = {text for text, depth in zip(texts, depths, strict=True) if depth == 1}
        is_one_group = texts[-1] == "}" and all(depths[:-1]) and not depths[-1]
        if not is_one_group or outermost & _NEEDS_ITS_GROUP or self._peek() in outermost & {"^", "_"}:
            return pieces
        return self._as_printed(pieces[1:-1])

    def _prepare_arguments(self, command: _Piece) -> bool:
        r"""Braces the macros in `\frac\a\b`. True if the command goes, as in `\operatorname{\mathbb{E}}`."""
        name = command.text
        if name == r"\operatorname":
            return self._operator_name(command)
        seen: list[_Piece] = []
        for _ in range(ARGUMENTS[name]):
            if name == r"\sqrt" and self._peek() == "[":
                seen += self._next_group("]")
            group = self._next_group("}" if self._peek() == "{" else "")
            if group and group[-1].text in self._macros:
                group[-1:] = group[-1]._replace(text="{"), group[-1], group[-1]._replace(text="}")
            seen += group
        self._spend(len(seen), command)
        self._waiting += seen[::-1]
        return False

    def _operator_name(self, command: _Piece) -> bool:
        star = self._next_group("") if self._peek() == "*" else []
        group = self._next_group("}") if self._peek() == "{" else []
        solid = [piece for piece in group if not _is_blank(piece) and piece.text not in (r"\,", r"\!", r"\;")]
        if solid and not re.fullmatch(r"\{(?:\w|\\_)+\}", "".join(piece.text for piece in solid)):
            self._waiting += (_SEAM, *self._as_printed(self._on_one_line(group))[::-1], _SEAM)
            return True
        self._lines_owed += sum(piece.text == "\n" for piece in group)
        self._waiting += (star + solid)[::-1]
        return False

    def _peek(self) -> str:
        return next((piece.text for piece in reversed(self._waiting) if not _is_blank(piece)), "")

    def _next_group(self, closer: str) -> list[_Piece]:
        """Up to the `closer` outside braces, or else one token or group; with the blanks before it."""
        depth, wanted, solid = 0, _tokens(closer), []
        for position in range(len(self._waiting) - 1, -1, -1):
            piece = self._waiting[position]
            if _is_blank(piece):
                continue
            depth += (piece.text == "{") - (piece.text == "}")
            solid.append(piece.text)
            if depth < 0:
                break
            if not depth and (not wanted or solid[-len(wanted) :] == wanted):
                group = self._waiting[position:][::-1]
                del self._waiting[position:]
                return group
        return []

    def _on_one_line(self, group: list[_Piece]) -> list[_Piece]:
        """Without blanks in front, line breaks and comments."""
        self._lines_owed += sum(piece.text == "\n" for piece in group)
        first = next((at for at, piece in enumerate(group) if not _is_blank(piece)), 0)
        return [p._replace(text=" ") if p.text and _is_blank(p) else p for p in group[first:]]

    def _argument(self, parameter: Parameter, call: _Piece) -> list[_Piece]:
        form, text, _ = parameter
        following = self._peek()
        if form == "flag" and following != text:
            return []
        if form == "optional" and following != "[":
            return [_Piece(token, call.start, call.end, (*call.macros, call.text)) for token in _tokens(text)]
        closer = {"flag": "", "optional": "]", "delimited": text.replace(" ", "")}.get(form, "")
        group = self._on_one_line(self._next_group(closer))
        self._spend(len(group), call)
        if not group:
            what = f"the `{closer}` that ends its argument" if closer else "an argument"
            fault = (
                "has an argument that is never closed" if following == "{" and not closer else f"lacks {what}"
            )
            raise self._error(call, f"`{call.text}` {fault}", "")
        self._end = max(self._end, group[-1].end)
        if form == "delimited":
            for _ in _tokens(closer):
                while _is_blank(group.pop()):
                    pass
            return group
        return group[1:-1] if form == "optional" or following == "{" else group

    def _span(self, start: int, end: int) -> Span:
        first, last = (bisect_right(self._line_starts, offset) - 1 for offset in (start, end))
        columns = start - self._line_starts[first] + 1, end - self._line_starts[last] + 1
        return Span(self._file, self._first_line + first, columns[0], self._first_line + last, columns[1])

    def _definitions(self, names: tuple[str, ...]) -> tuple[tuple[Span, str], ...]:
        """That of the innermost macro which is the author's."""
        macros = ((name, self._macros.get(name)) for name in reversed(names))
        return tuple(
            (macro.span, f"`{name}` is defined here") for name, macro in macros if macro and macro.span
        )[:1]

    def _error(self, call: _Piece, message: str, hint: str) -> InputError:
        related = self._definitions((*call.macros, call.text))
        return InputError(self._span(call.start, call.end), message, hint, *related)

    def _pieces(self, span: Span) -> list[_Piece]:
        rows = self._rows[span.line - self._first_line : span.end_line - self._first_line + 1]
        first = min(span.column, len(rows[0])) - 1
        if len(rows) == 1:
            return rows[0][first : max(span.end_column - 1, first + 1)]
        return [*rows[0][first:], *rows[-1][: span.end_column - 1]]

    def written(self, span: Span) -> Span:
        """The least text of the author's that gives this span of the `lines`."""
        pieces = self._pieces(span)
        start, end = min(piece.start for piece in pieces), max(piece.end for piece in pieces)
        if span[1:3] == span[3:]:
            return self._span(start, start)
        starts, line_start = self._call_starts, self._line_starts[span.line - self._first_line]
        for first in starts[
            bisect_left(starts, line_start) : bisect_left(starts, end)
        ]:  # a call is not cut in two
            last = self._calls[first]
            if first < start < last < end or start < first < end < last:
                start, end = min(start, first), max(end, last)
        return self._span(start, end)

    def explained(self, error: Diagnostic) -> Diagnostic:
        """An error in the body of a macro also shows its definition."""
        related = self._definitions(self._pieces(error.span)[0].macros)
        self.move([error])
        return replace(error, related=error.related + related)

    def move(self, nodes: list[Any]) -> None:
        """Puts the author's places in these trees and messages, which were made from the `lines`."""
        move_spans(nodes, cache(self.written))
