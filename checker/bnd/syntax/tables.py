"""lark's LALR tables for the grammar. Building them takes longer than a check, so each user keeps a copy."""

from __future__ import annotations

import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import lark

from bnd.resources import GRAMMAR

STARTS = ("item", "line", "expression")


@cache
def load_parser() -> lark.Lark:
    grammar = (GRAMMAR / "bnd.lark").read_text(encoding="utf-8")
    # The copy is a pickle, so it is not kept in the shared temporary folder, where lark would put it.
    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "bnd")
    key = zlib.crc32(f"{grammar}{STARTS}{lark.__version__}{sys.version_info[:2]}".encode())
    copy = folder / f"grammar-{key:08x}.pickle"
    with suppress(Exception), copy.open("rb") as stream:  # missing or damaged: build it again
        if folder.is_absolute() and _is_own(stream.fileno()):
            loaded: lark.Lark = lark.Lark.load(stream)
            return loaded
    parser = lark.Lark(grammar, parser="lalr", lexer="basic", start=list(STARTS))
    if folder.is_absolute():
        with suppress(OSError):  # a read-only home costs only time
            _save(parser, copy)
    return parser


def _is_own(descriptor: int) -> bool:
    return sys.platform == "win32" or os.fstat(descriptor).st_uid == os.getuid()


def _save(parser: lark.Lark, copy: Path) -> None:
    """Other processes see the whole file or none of it."""
    from tempfile import NamedTemporaryFile

    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=copy.parent, delete=False) as stream:
        parser.save(stream)
    os.replace(stream.name, copy)
