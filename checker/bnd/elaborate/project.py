"""Loads a run: resolves the names of kinds and blocks, and elaborates each block after those it rests on."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import thread_time
from typing import Generic, TypeVar

import networkx as nx

from bnd import clock
from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.elaborate.blocks import elaborate
from bnd.elaborate.declarations import Application
from bnd.elaborate.divisors import ReadAgain
from bnd.elaborate.draft import Draft
from bnd.elaborate.memory import Memory
from bnd.elaborate.model import Kind, Project
from bnd.elaborate.rereading import Original, may_print_formulas
from bnd.elaborate.scope import Abandoned, Scope, suggestion
from bnd.elaborate.sources import Source, Sources
from bnd.elaborate.summary import Summary, summarise
from bnd.resources import THEOREMS
from bnd.syntax import tree
from bnd.syntax.files import Files

_Item = TypeVar("_Item")
_LEAST_SECONDS = (
    1.0  # for reading a block, so that a low limit makes goals unknown, and not blocks unreadable
)


def load(
    paths: Sequence[str],
    texts: Mapping[str, str] = {},
    memory: Memory | None = None,
    seconds: float = 10,
    whole_library: bool = False,
    start: str | None = None,
) -> Project:
    """`paths` are files and folders, and `texts` stands in for the disk. Errors are in the project.

    A load with a `memory` is one of many, as in an editor. Only then are the uses of variables recorded.
    `seconds` is the limit for reading each block. Of an imported library that ships with bnd, only the blocks
    that others rest on are read, unless `whole_library` is set. With `start`, so are its arrows, and its
    block of that name.
    """
    project, keeps_trees, memory = Project(), memory is not None, memory or Memory()
    sources = Sources(project, Files(texts, paths), memory, keeps_trees)
    sources.load(paths)
    shipped = {file for file in project.texts if Path(file).is_relative_to(THEOREMS)}
    on_demand = set() if whole_library else shipped - {*project.files, *texts}
    _Loader(project, sources.graph, memory, keeps_trees, seconds).run(on_demand, start)
    if not project.failed:  # then a fault in another section changes nothing here
        beside = {source.module.file for source in sources.graph if not source.is_wanted}
        beside -= {source.module.file for source in sources.graph if source.is_wanted}
        project.errors[:] = [error for error in project.errors if error.span.file not in beside]
    order = {file: position for position, file in enumerate(dict.fromkeys([*paths, *project.texts]))}
    project.errors.sort(key=lambda error: (order.get(error.span.file, len(order)), error.span))
    return project


class _Names(Generic[_Item]):
    """A file sees its own names, and those of all that it imports, directly or not."""

    def __init__(self, noun: str, project: Project, imports: nx.DiGraph) -> None:
        self.noun, self.project, self.imports = noun, project, imports
        self.definitions: dict[str, dict[Source, tuple[Span, _Item]]] = {}
        self._reach: dict[Source, set[Source]] = {}

    def define(self, source: Source, name: tree.Name, item: _Item) -> bool:
        span, _ = self.definitions.setdefault(name.name, {}).setdefault(source, (name.span, item))
        if span is not name.span:
            message = f"there is already a {self.noun} named `{name.name}` in this file"
            self.project.errors.append(
                Diagnostic(name.span, message, "rename one of them", ((span, "the first"),))
            )
        return span is name.span

    def resolve(self, source: Source, name: tree.Name) -> _Item:
        definitions = self.definitions.get(name.name, {})
        homes = [source] if source in definitions else [s for s in definitions if s in self.reach(source)]
        homes = [
            home
            for home in homes
            if not any(self._shadows(other, home) for other in homes if other is not home)
        ]
        if len(homes) > 1:
            related = [(definitions[home][0], "one is here") for home in homes]
            hint = "rename one of them, or import only one of the files"
            raise InputError(
                name.span, f"more than one imported {self.noun} is named `{name.name}`", hint, *related
            )
        if not homes:
            raise self._unknown(source, name)
        span, item = definitions[homes[0]]
        self.project.references.append((name.span, span))
        return item

    def reach(self, source: Source) -> set[Source]:
        if source not in self._reach:
            self._reach[source] = nx.descendants(self.imports, source) | {source}
        return self._reach[source]

    def _shadows(self, one: Source, other: Source) -> bool:
        return other in self.reach(one) and one not in self.reach(other)

    def _unknown(self, source: Source, name: tree.Name) -> Exception:
        reach = self.reach(source)
        if not all(other.is_whole for other in reach):
            return Abandoned()
        elsewhere = [home.module.file for home in self.definitions.get(name.name, {})]
        visible = [known for known, homes in self.definitions.items() if not reach.isdisjoint(homes)]
        hint = f"import {elsewhere[0]}, which has one" if elsewhere else suggestion(name.name, visible)
        return InputError(
            name.span, f"there is no {self.noun} named `{name.name}`", hint or "define it, or `import` it"
        )


@dataclass(eq=False, slots=True)
class _Node:
    source: Source
    block: tree.BlockSource
    is_sound: bool  # so far, no error in it or in what it rests on
    start: Kind | None = None
    target: Kind | None = None
    steps: list[tuple[tree.StepSource, _Node, bool]] = field(
        default_factory=list
    )  # True for those on the path
    summary: Summary | None = None


class _Loader:
    def __init__(
        self, project: Project, imports: nx.DiGraph, memory: Memory, keeps_trees: bool, seconds: float
    ) -> None:
        self.seconds = seconds
        self.project, self.imports, self.memory, self.keeps_trees = project, imports, memory, keeps_trees
        self.lines = {file: text.split("\n") for file, text in project.texts.items()}
        self.kinds: _Names[Kind | None] = _Names("kind", project, imports)
        self.blocks: _Names[_Node] = _Names("block", project, imports)
        self.graph = nx.DiGraph()  # an edge from each block to those that it rests on

    def run(self, on_demand: Container[str], start: str | None) -> None:
        for source in self.imports:
            for item in source.module.items:
                if isinstance(item, tree.KindSource):
                    kind = self._kind(item)
                    if self.kinds.define(source, item.name, kind) and kind:
                        self.project.kinds.append(kind)
                elif isinstance(item, tree.BlockSource):
                    node = _Node(source, item, not item.broken)
                    node.is_sound &= self.blocks.define(source, item.name, node)
                    self.graph.add_node(node)
        self.project.names = set(self.blocks.definitions)
        routes = {n for n in self.graph if start and (n.block.source or n.block.name.name == start)}
        needed = [
            n
            for n in self.graph
            if n.source.is_wanted and (n in routes or n.source.module.file not in on_demand)
        ]
        self.graph.remove_nodes_from(set(self.graph) - set(needed))
        for node in needed:
            if node.is_sound:
                needed += self._link(node)
        self._report_cycles()
        for node in nx.dfs_postorder_nodes(self.graph):
            node.source.fill_in()
            before = len(self.project.blocks)
            if node.is_sound and all(step.summary for _, step, _ in node.steps):
                self._elaborate(node)
            if len(self.project.blocks) == before:
                self.project.failed[node.block.span] = node.block.name.name
            if not self.keeps_trees:  # they take more memory than all that is made from them
                node.block.lines = ()

    def _kind(self, item: tree.KindSource) -> Kind | None:
        if item.broken:
            return None
        fields: dict[str, bool] = {}
        for entry in item.fields:
            name = entry.name.name
            if name in fields or (name == "error" and (entry.index or entry.indices)):
                fault = "is listed twice" if name in fields else "is the kind's own loss, and takes no index"
                self.project.errors.append(Diagnostic(entry.name.span, f"`{name}` {fault}"))
                return None
            fields[name] = bool(entry.index)
        names = tuple(fields) if "error" in fields else ("error", *fields)
        families = tuple(name for name, is_family in fields.items() if is_family)
        sequences = tuple((entry.name.name, len(entry.indices)) for entry in item.fields if entry.indices)
        return Kind(item.name.name, item.title, item.loss, names, families, item.span, sequences)

    def _link(self, node: _Node) -> list[_Node]:
        """Returns the steps that it brings into the graph."""
        block, new = node.block, []
        paths = [line for line in block.lines if isinstance(line, tree.Path)]
        steps = [(step, True) for path in paths for step in path.steps]
        steps += [(line.step, False) for line in block.lines if isinstance(line, tree.UseSource)]
        if len(paths) > 1:
            hint = "prove a theorem for the other path, and `use` it"
            self._fail(node, InputError(paths[1].span, "a block has at most one path", hint))
        node.start, node.target = (self._kind_named(node, name) for name in (block.source, block.target))
        for step, on_path in steps:
            try:
                other = self.blocks.resolve(node.source, step.name)
                if other.block.keyword == "refute":
                    message = f"`{step.name.name}` is a `refute` block, so nothing can rest on it"
                    raise InputError(step.name.span, message)
                node.steps.append((step, other, on_path))
                new += [] if other in self.graph else [other]
                self.graph.add_edge(node, other)
            except (InputError, Abandoned) as fault:
                self._fail(node, fault)
        return new

    def _kind_named(self, node: _Node, name: tree.Name | None) -> Kind | None:
        kind = None
        try:
            kind = self.kinds.resolve(node.source, name) if name else None
        except (InputError, Abandoned) as fault:
            self._fail(node, fault)
        node.is_sound &= bool(kind or not name)
        return kind

    def _fail(self, node: _Node, fault: Exception) -> None:
        node.is_sound = False
        if isinstance(fault, InputError):
            self.project.errors.append(fault.diagnostic)

    def _report_cycles(self) -> None:
        """No block on a cycle is elaborated, since each waits for the next."""
        for tangle in nx.strongly_connected_components(self.graph):
            first = min(tangle, key=lambda node: node.block.span)
            for step, other, _ in first.steps:
                if other in tangle:
                    cycle = [first, *nx.shortest_path(self.graph, other, first)]
                    names = " -> ".join(node.block.name.name for node in cycle)
                    self._fail(
                        first, InputError(step.span, f"`{first.block.name.name}` rests on itself: {names}")
                    )
                    break

    def _elaborate(self, node: _Node) -> None:
        span, is_step = node.block.span, bool(self.graph.in_degree(node))
        steps = [other.summary.block for _, other, _ in node.steps if other.summary]
        written = self.lines[span.file][span.line - 1 : span.end_line], node.source.macros_at(span.line)
        inputs = span, written, node.start, node.target, steps
        node.summary, found = self.memory.recall(
            (span.file, node.block.name.name), (inputs, is_step), lambda: self._in_time(node, is_step)
        )
        self.project.blocks += found.blocks
        self.project.originals |= found.originals
        self.project.errors += found.errors
        self.project.references += found.references

    def _in_time(self, node: _Node, is_step: bool) -> tuple[Summary | None, Project]:
        def unread() -> tuple[None, Project]:
            name = node.block.name
            message = f"reading `{name.name}` {clock.overrun(self.seconds)}"
            hint = "split it into lemmas, or raise `--time-limit`"
            return None, Project(errors=[Diagnostic(name.span, message, hint)])

        started, seconds = thread_time(), max(self.seconds, _LEAST_SECONDS)
        summary, found = clock.within(seconds, lambda: self._elaborated(node, is_step), unread, self.seconds)
        for block in found.blocks:
            block.seconds += thread_time() - started
        return summary, found

    def _elaborated(
        self, node: _Node, is_step: bool, positive: frozenset[str] = frozenset()
    ) -> tuple[Summary | None, Project]:
        summary, found = None, Project()
        draft = Draft(
            node.block, Scope(found.references if self.keeps_trees else []), node.start, node.target, positive
        )
        applications = [
            Application(step, other.summary, on) for step, other, on in node.steps if other.summary
        ]
        try:
            with suppress(Abandoned):
                block = elaborate(draft, applications)
                summary = summarise(draft, block) if is_step else None
                found.blocks.append(block)
                if may_print_formulas(block):
                    steps = tuple((a.step, a.summary, a.on_path) for a in applications)
                    source = replace(node.block)  # the loader drops the lines of its own
                    found.originals[block] = Original(block, source, node.start, node.target, positive, steps)
            if draft.lacks:
                from bnd.elaborate.proposals import with_proposal

                draft.errors = with_proposal(
                    draft, node.block, applications, self.lines[node.block.span.file]
                )
        except ReadAgain as again:
            return self._elaborated(node, is_step, again.positive)
        except (RecursionError, MemoryError):
            message = (
                f"with its `let`s and steps written out, `{draft.name}` is too deep or too large to check"
            )
            draft.errors.append(Diagnostic(node.block.name.span, message, "split it into lemmas"))
        except Exception as fault:  # the other blocks are still checked
            message = f"a fault in bnd stopped it from reading `{draft.name}`: {fault!r}"
            draft.errors.append(
                Diagnostic(node.block.name.span, message, "please report this, with the block")
            )
        found.errors += draft.errors
        return summary, found
