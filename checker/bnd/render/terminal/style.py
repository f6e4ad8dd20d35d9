"""Colour, and text that is safe to send to a terminal."""

from __future__ import annotations

import unicodedata

_UNSAFE_CATEGORIES = ("Cc", "Cf", "Zl", "Zp")  # controls, changes of direction, line breaks


def harmless(words: str) -> str:
    """`words` with nothing in it that would move the cursor or hide text."""
    if words.isprintable():
        return words
    return "".join(
        "    " if char == "\t" else "\ufffd" if unicodedata.category(char) in _UNSAFE_CATEGORIES else char
        for char in words
    )


def width(words: str) -> int:
    """The number of cells that harmless text takes."""
    return sum(
        2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in words
        if unicodedata.category(char) not in ("Mn", "Me")
    )


class Palette:
    def __init__(self, colour: bool = False) -> None:
        self.colour = colour

    def _painted(self, code: str, words: str) -> str:
        return f"\x1b[{code}m{words}\x1b[0m" if self.colour else words

    def good(self, words: str) -> str:
        return self._painted("1;32", words)

    def bad(self, words: str) -> str:
        return self._painted("1;31", words)

    def doubtful(self, words: str) -> str:
        return self._painted("1;33", words)

    def margin(self, words: str) -> str:
        return self._painted("1;34", words)

    def strong(self, words: str) -> str:
        return self._painted("1", words)
