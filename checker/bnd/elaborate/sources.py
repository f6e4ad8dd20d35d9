"""Finds and parses the files of a run: those asked for, those in folders, and those that they import."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import networkx as nx

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Project
from bnd.elaborate.scope import listed, suggestion
from bnd.resources import THEOREMS
from bnd.syntax.parser import parse, read
from bnd.syntax.tree import BlockSource, Import, Module, Path, UseSource

_MANUSCRIPTS = (".md", ".tex")
_CHARACTERS_HELD = 1_500_000  # their syntax trees take about a hundred times as many bytes


@dataclass(eq=False, slots=True)
class Source:
    module: Module
    imports: dict[Source, Import] = field(default_factory=dict)
    is_whole: bool = True  # otherwise a name that is not found may be in what could not be read
    is_outlined: bool = False  # its blocks hold only the lines that name other blocks

    def outline(self) -> None:
        self.is_outlined = True
        for block in _blocks(self.module):
            block.lines = tuple(line for line in block.lines if isinstance(line, Path | UseSource))

    def fill_in(self) -> None:
        if self.is_outlined:
            self.is_outlined = False
            whole = parse(self.module.text, self.module.file)
            for block, again in zip(_blocks(self.module), _blocks(whole), strict=True):
                block.lines = again.lines


def _blocks(module: Module) -> list[BlockSource]:
    return [item for item in module.items if isinstance(item, BlockSource)]


class Sources:
    def __init__(self, project: Project, texts: Mapping[str, str], memory: Memory, keeps_trees: bool) -> None:
        self.keeps_trees, self.characters = keeps_trees, 0
        self.project, self.memory = project, memory
        self.texts = {_identity(path): text for path, text in texts.items()}
        self.loaded: dict[str, Source] = {}
        self.graph = nx.DiGraph()  # an edge for each import

    def load(self, paths: Sequence[str]) -> None:
        asked: dict[Source, None] = {}
        for path in paths:
            asked |= dict.fromkeys(self._folder(path) if os.path.isdir(path) else self._file(path))
        self.project.files += [source.module.file for source in asked]
        waiting = list(asked)
        self.graph.add_nodes_from(waiting)
        for source in waiting:
            self.project.texts[source.module.file] = source.module.text
            self.project.errors += source.module.errors
            for item in source.module.items:
                if isinstance(item, Import):
                    self._import(source, item)
            waiting += [target for target in source.imports if target not in self.graph]
            self.graph.add_edges_from((source, target) for target in source.imports)
        self._report_cycles()

    def _open(self, path: str) -> Source:
        key = _identity(path)
        if key not in self.loaded:
            text = self.texts[key] if key in self.texts else read(path)
            module = self.memory.recall(path, text, lambda: parse(text, path, self.memory.latest(path)))
            self.loaded[key] = Source(module, is_whole=not module.errors)
            if self.characters > _CHARACTERS_HELD and not self.keeps_trees:
                self.loaded[key].outline()
            self.characters += len(text)
        return self.loaded[key]

    def _file(self, path: str) -> list[Source]:
        try:
            return [self._open(path)]
        except InputError as error:
            if error.diagnostic not in self.project.errors:
                self.project.errors.append(error.diagnostic)
            return []

    def _folder(self, folder: str) -> list[Source]:
        errors, found = len(self.project.errors), []
        for path in self._walk(folder):
            if path.lower().endswith(".bnd"):
                found += self._file(path)
            elif path.lower().endswith(_MANUSCRIPTS) and self._may_hold_blocks(path):
                found += [
                    source for source in self._file(path) if source.module.items or source.module.errors
                ]
        if not found and len(self.project.errors) == errors:
            self.project.errors.append(
                Diagnostic(Span(folder, 1, 1, 1, 1), f"there is no .bnd file in {folder}")
            )
        return found

    def _walk(self, folder: str) -> Iterator[str]:
        def report(error: OSError) -> None:
            message = f"cannot read {error.filename}: {error.strerror}"
            self.project.errors.append(Diagnostic(Span(error.filename, 1, 1, 1, 1), message))

        for parent, folders, files in os.walk(folder, onerror=report):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            yield from (os.path.join(parent, name) for name in sorted(files) if not name.startswith("."))

    def _may_hold_blocks(self, path: str) -> bool:
        """A manuscript that never says "bnd" is none of our business, whatever its encoding."""
        if _identity(path) in self.texts:
            return True
        try:
            with open(path, "rb") as stream:
                return any(b"bnd" in line for line in stream)
        except OSError:
            return False

    def _import(self, source: Source, item: Import) -> None:
        try:
            for path in self._targets(source.module.file, item):
                target = self._open(path)
                if target is not source or not item.is_library:
                    source.imports.setdefault(target, item)
                    self.project.references.append((item.span, Span(target.module.file, 1, 1, 1, 1)))
        except InputError as error:
            source.is_whole = False
            self.project.errors.append(Diagnostic(item.span, error.diagnostic.message, error.diagnostic.hint))

    def _targets(self, importer: str, item: Import) -> list[str]:
        folder = os.path.dirname(importer)
        if not item.is_library:
            path = os.path.join(folder, os.fsdecode(item.target.encode()))  # whatever the locale
            tidy = os.path.normpath(path)
            return [tidy if _identity(tidy) == _identity(path) else path]
        library, *inner = item.target.split(".")
        # A copy of a library is checked against itself, not against the one that ships.
        is_copy = os.path.basename(os.path.abspath(folder)) == library and importer.endswith(".bnd")
        place = os.path.join(folder if is_copy and _is_copy(folder, library) else THEOREMS / library, *inner)
        if inner and os.path.isfile(f"{place}.bnd"):
            return [f"{place}.bnd"]
        paths = (
            [path for path in self._walk(place or ".") if path.endswith(".bnd")]
            if os.path.isdir(place or ".")
            else []
        )
        if not paths:
            known = sorted(path.name for path in THEOREMS.glob("*") if path.is_dir())
            hint = suggestion(item.target, known) or f"there are {listed(known)}"
            hint += f'; a file of your own is imported in quotes: `import "{item.target}.bnd"`'
            raise InputError(item.span, f"there is no library `{item.target}`", hint)
        return paths

    def _report_cycles(self) -> None:
        """The files of a library may all import that library, so only imports by path count."""
        by_path = nx.DiGraph(
            (source, target) for source, target in self.graph.edges if not source.imports[target].is_library
        )
        order = {source: position for position, source in enumerate(self.graph)}
        for tangle in nx.strongly_connected_components(by_path):
            first = min(tangle, key=order.__getitem__)
            if len(tangle) > 1 or by_path.has_edge(first, first):
                inside = nx.DiGraph(
                    (s, t) for s in sorted(tangle, key=order.__getitem__) for t in by_path[s] if t in tangle
                )
                cycle = nx.find_cycle(inside, first)
                last, start = cycle[-1]
                names = " -> ".join(source.module.file for source in (*(edge[0] for edge in cycle), start))
                hint = "move what they share to a file of its own"
                self.project.errors.append(
                    Diagnostic(last.imports[start].span, f"these imports form a cycle: {names}", hint)
                )


def _identity(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)


def _is_copy(folder: str, library: str) -> bool:
    """A folder may share a library's name by chance; a copy also shares the name of a file."""
    return any(os.path.exists(os.path.join(folder, path.name)) for path in (THEOREMS / library).glob("*.bnd"))
