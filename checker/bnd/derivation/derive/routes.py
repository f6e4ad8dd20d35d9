"""The ways from an estimate to a kind, and the names that the steps of one way bring into a theorem."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping
from itertools import chain, count

import networkx as nx

from bnd.derivation.derive.results import DeriveError
from bnd.elaborate.model import Block, Kind, Project
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, variable
from bnd.notation import text

MAX_ROUTES = 400
Path = tuple[Block, ...]


def visible_blocks(project: Project) -> dict[str, Block]:
    """By name. A file's own block hides an imported one."""
    own = [block for block in project.blocks if block.span.file in project.files]
    return {block.name: block for block in (*project.blocks, *own) if block.keyword != "refute"}


def kind_graph(blocks: Iterable[Block]) -> nx.MultiDiGraph:
    """The nodes are kinds, and the key of an edge is its arrow."""
    graph = nx.MultiDiGraph()
    for block in blocks:
        if block.source:
            graph.add_edge(block.source, block.target, block)
        elif block.target:
            graph.add_node(block.target)
    return graph


def paths_to(graph: nx.MultiDiGraph, start: Block, target: Kind) -> list[Path]:
    """The shorter ones first. A path may come back to a kind, but takes no arrow twice."""
    found: list[Path] = []
    paths: list[Path] = [(start,)]
    for path in paths:
        here = path[-1].target
        found += [path] if here == target else []
        unused = nx.restricted_view(graph, (), [(step.source, step.target, step) for step in path[1:]])
        arrows = list(unused.out_edges(here, keys=True))
        # Every path that is kept leads to a route, so the limit also bounds the work.
        is_forced = len(arrows) == 1 and here != target and len(path) > 1
        longer = [(*path, arrow) for _, end, arrow in arrows if is_forced or nx.has_path(unused, end, target)]
        paths += longer
        if len(found) > MAX_ROUTES or len(paths) > MAX_ROUTES * (1 + len(path)):
            message = f"more than {MAX_ROUTES} routes lead from `{start.name}` to `{target.name}`"
            raise DeriveError(f"{message}, which is the limit", "derive from a file with fewer arrows")
    return found


def fresh(name: str, taken: Container[str]) -> str:
    return next(new for new in chain([name], (f"{name}_{n}" for n in count(2))) if new not in taken)


def _indices(block: Block) -> frozenset[Term]:
    """The j of `norm(j)`: the statement holds it as a parameter that is assumed where it is used."""
    lines = {
        origin.written
        for origin in (*block.hypotheses, *block.general, *block.goals)
        if origin.role != "side"
    }
    assumed = zip(block.statement.assumptions, block.assumptions, strict=True)
    return frozenset().union(*[claim.free for claim, origin in assumed if origin.written in lines])


def public_names(block: Block) -> list[Term]:
    """The parameters and free scales that a theorem with this step has to account for."""
    hidden = _indices(block) | {choice.scale for choice in block.statement.choices}
    used = frozenset().union(*[term.free for term in block.statement.terms()])
    slacks = {name.name for name in used if name.op == "slack"}
    return [
        name
        for name in block.variables
        if name.op in ("param", *SCALES) and name not in hidden and (name in used or name.name not in slacks)
    ]


class PathPlan:
    """Steps share parameters and inputs of one name. Each keeps its other scales to itself.

    `at` fixes parameters and inputs, and `constant_inputs` makes parameters of all the other inputs.
    """

    def __init__(self, path: Path, at: Mapping[str, Term], constant_inputs: bool = False) -> None:
        assert path[-1].target
        self.path, self.target = path, path[-1].target
        names = [(step, name) for step in path for name in public_names(step)]
        self._taken = {*self.target.fields, *[name.name for _, name in names]}
        self._bindings: list[dict[str, str]] = [{} for _ in path]
        constants = [n for step, n in names if n.op == "param" or (constant_inputs and n in step.inputs)]
        shared = [name for step, name in names if name.op == "param" or name in step.inputs]
        whole = {name.name for name in shared if name.integer}
        self.parameters = {
            name.name: variable(self._outside(name.name), "param", name.name in whole)
            for name in constants
            if name.name not in at
        }
        self.slacks = [self.parameters[n.name] for step in path for n in step.slacks if n.name not in at]
        self.inputs: dict[tuple[str, str], Term] = {}
        for name in shared:
            if name.name not in self.parameters and name.name not in at:
                outside = self._outside(
                    name.name, [held.name for held in self.inputs.values() if held.op != name.op]
                )
                self.inputs.setdefault((name.name, name.op), variable(outside, name.op, name.name in whole))
        self.scales: list[str] = []  # those that are left to choose
        self.assumptions: dict[Claim, tuple[Block, Claim]] = {}  # each with the step's own wording
        for step, bindings in zip(path, self._bindings, strict=True):
            self._bring_in(step, bindings, at, [name.name for name in shared])
        self.eps = self._new("eps") if any(name.name == "eps" for name in shared) else "eps"
        self.tolerance = self._new("tol")
        self.slack = self.slacks[0].name if self.slacks else self._new("sigma")

    def new_name(self, name: str) -> str:
        return fresh(name, self._taken)

    def _new(self, name: str) -> str:
        name = self.new_name(name)
        self._taken.add(name)
        return name

    def _outside(self, name: str, held: Container[str] = ()) -> str:
        """What the theorem calls a name that the steps share."""
        return fresh(name, self._taken) if name in held or name in self.target.fields else name

    def _bring_in(
        self, step: Block, bindings: dict[str, str], at: Mapping[str, Term], shared: list[str]
    ) -> None:
        values: dict[Term, Term] = {}
        for name in public_names(step):
            is_input = (name.name, name.op) in self.inputs
            if is_input or name.op == "param" or name in step.inputs:
                value = (
                    self.inputs.get((name.name, name.op)) or at.get(name.name) or self.parameters[name.name]
                )
                values[name], outside = value, text(value)
                if name.op in SCALES and not value.varies:
                    self._assume(step, _range_of(name), values)
            else:
                is_taken = name.name in ("eps", *shared, *self.scales, *self.target.fields)
                outside = self._new(f"{name.name}_{step.name}") if is_taken else name.name
                self.scales.append(outside)
            if outside != name.name:
                bindings[name.name] = outside
        for claim, origin in zip(step.statement.assumptions, step.assumptions, strict=True):
            if origin.role == "assume" and claim.free <= values.keys():
                self._assume(step, claim, values)

    def _assume(self, step: Block, claim: Claim, values: dict[Term, Term]) -> None:
        self.assumptions.setdefault(claim.substituted(values), (step, claim))

    def path_text(self) -> str:
        return " -> ".join(
            step.name
            + (f"({', '.join(f'{name} = {value}' for name, value in bound.items())})" if bound else "")
            for step, bound in zip(self.path, self._bindings, strict=True)
        )


def _range_of(scale: Term) -> Claim:
    return Claim(ONE, "<=", scale) if scale.op == "large" else Claim(ZERO, "<", scale)
