"""Buttons, and what they carry."""

from __future__ import annotations

import json
from html import escape

from bnd.diagnostics import Span
from bnd.render.page.setting import sentence


def button(words: str, action: str, argument: object, style: str = "") -> str:
    """The page calls its `action` with the argument."""
    data = escape(json.dumps(argument))
    return f'<button class="{style}" data-action={action} data-argument="{data}">{sentence(words)}</button>'


def place(span: Span, open_file: str) -> str:
    """Leads to the source."""
    words = f"line {span.line}" if span.file == open_file else f"{span.file}, line {span.line}"
    return button(words, "reveal", span, "line")
