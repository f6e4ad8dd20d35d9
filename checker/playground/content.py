"""What the site shows before Python has started: the gallery, the first verdict, and the paper."""

from __future__ import annotations

import asyncio
import json
import re
import textwrap
import tomllib
from pathlib import Path

from tools import HERE, BuildError

from bnd.derivation.checking import check
from bnd.derivation.repairs.advising import advised
from bnd.playground.cards import Cards
from bnd.playground.session import SLOWER, Session
from bnd.playground.turns import Message
from bnd.render.page import REPAIR_SECONDS, page
from bnd.resources import THEOREMS

FIRST = HERE / "examples" / "first.bnd"
PAPER = THEOREMS / "generic_bounds"
SECONDS = 10 * SLOWER  # for a goal: what the command's limit comes to
_COLUMNS = 76  # that the editor has on a laptop
_LIBRARIES = {
    "Lemmas to cite": ("standard", "gronwall.bnd", "Gronwall's lemma, recursions and step sizes"),
    "Neural networks for PDEs": (PAPER.name, "general.bnd", "De Ryck and Mishra's paper, file by file"),
}


def _narrow(path: Path) -> str:
    """With its paragraphs of comment filled anew, if they are too wide."""

    def filled(found: re.Match[str]) -> str:
        lines = found[0].splitlines()
        if max(map(len, lines)) <= _COLUMNS:
            return found[0]
        words = " ".join(line[2:] for line in lines)
        rows = textwrap.wrap(words, _COLUMNS - 2, break_long_words=False, break_on_hyphens=False)
        return "".join(f"# {row}\n" for row in rows)

    return re.sub(r"(?m)(?:^# (?!title:)\S.*\n)+", filled, path.read_text("utf-8"))


def _document(title: str, file: str, paths: list[Path]) -> Message:
    return {"title": title, "file": file, "files": {path.name: _narrow(path) for path in paths}}


def _example(path: Path) -> Message:
    opening = re.match(r"(?:[#%] .*\n)*", path.read_text("utf-8"))
    words = " ".join(line[2:] for line in opening[0].splitlines()) if opening else ""
    title, *rest = re.split(r"(?<=[.?])(?:\s+|$)", words, maxsplit=1)
    return _document(title.removesuffix(".") or path.stem, path.name, [path]) | {"about": "".join(rest)}


def first_document() -> Message:
    return _document("Monte Carlo with Euler's scheme", FIRST.name, [FIRST])


def gallery() -> dict[str, list[Message]]:
    paths = [*sorted(FIRST.parent.iterdir()), *sorted((THEOREMS / "examples").glob("*.bnd"))]
    unlisted = {path.stem: path for path in paths if path != FIRST}
    fields = {
        field: [_example(unlisted.pop(name)) for name in names if name in unlisted]
        for field, names in tomllib.loads((HERE / "gallery.toml").read_text("utf-8")).items()
    }
    next(iter(fields.values())).insert(0, first_document() | {"about": "The page opens with this one."})
    for field, (name, file, title) in _LIBRARIES.items():
        library = _document(title, file, sorted((THEOREMS / name).glob("*.bnd")))
        fields.setdefault(field, []).append(library | {"about": f"What `import {name}` gives you."})
    fields["More"] = [_example(path) for path in unlisted.values()]
    return {field: examples for field, examples in fields.items() if examples}


class _Recorder:
    def __init__(self) -> None:
        self.last: asyncio.Future[Message] = asyncio.Future()

    def send(self, message: Message) -> None:
        if message["kind"] == "fault" or message.get("phase") == "done":
            self.last.set_result(message)

    def is_calling(self) -> bool:
        return False


async def view_of(document: Message) -> Message:
    """What the worker would send."""
    recorder, text = _Recorder(), document["files"][document["file"]]
    opening = {"kind": "open", "revision": 0, "text": text, "seconds": SECONDS, "fatal": {}}
    Session(recorder).receive(document | opening)
    if (view := await recorder.last)["kind"] == "fault":
        raise BuildError(view["message"])
    return view


def write_paper(target: Path) -> None:
    """Its report, and its map."""
    report = advised(check([str(PAPER)]), REPAIR_SECONDS, expected=True)
    target.write_text(json.dumps({"report": page(report), "map": Cards(report).map()}), "utf-8")
