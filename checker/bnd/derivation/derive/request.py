"""`derive`: the cheapest way from an estimate to error <~ eps, as theorems that were checked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction

import networkx as nx

from bnd.derivation.derive.bench import Bench
from bnd.derivation.derive.ranking import ranked
from bnd.derivation.derive.results import Closed, Derivation, Derived, DeriveError
from bnd.derivation.derive.routes import Path, kind_graph, paths_to, public_names, visible_blocks
from bnd.derivation.derive.solving import solve
from bnd.diagnostics import InputError
from bnd.elaborate.model import Block, Kind
from bnd.elaborate.scope import listed, suggestion
from bnd.kernel.terms import Term, number
from bnd.syntax.parser import parse_expression
from bnd.syntax.tree import Name
from bnd.syntax.walk import mentions

_USUAL_COSTS = ("cost", "work", "width", "size")
_NUMBER = re.compile(r"[-+]?(\d{1,30}(/0{0,30}[1-9]\d{0,30})?|\d{0,30}\.\d{1,30})")


def derive(
    file: str,
    start: str,
    target: str | None = None,
    field: str | None = None,
    at: Mapping[str, int | float | Fraction | str] | None = None,
    texts: Mapping[str, str] = {},
    seconds: float = 10,
) -> Derivation:
    """With no `target`, to every kind that `start` leads to. `field` may be a formula in the target's fields.

    `at` fixes parameters, and `seconds` is the limit for each route and each goal. Raises `DeriveError`.
    """
    bench = Bench(file, texts, seconds, _spelling(start))
    if errors := bench.project.errors:
        raise DeriveError(errors[0].message, errors[0].hint, bench.project)
    blocks = visible_blocks(bench.project)
    first, graph = _start(blocks, start), kind_graph(blocks.values())
    graph.add_nodes_from(bench.project.kinds)
    paths = {
        kind: paths_to(graph, first, kind) for kind in _targets(graph, first, bench.project.kinds, target)
    }
    field = _field(field, paths) if field is not None else None
    values = _values(at or {}, [path for many in paths.values() for path in many])
    routes: list[Derived] = []
    closed: list[Closed] = []
    for kind, many in paths.items():
        cost = field or _usual_cost(kind)
        if reason := _obstacle(graph, first, kind, cost):
            closed.append(Closed((), kind, reason))
            continue
        results = [result for path in many for result in solve(bench, path, cost, values)]
        routes += ranked([result for result in results if isinstance(result, Derived)], bench)
        closed += [result for result in results if isinstance(result, Closed)]
    return Derivation(first, values, bench.imports, tuple(routes), tuple(closed))


def assignments(*typed: str) -> dict[str, str]:
    """Reads lists such as `r=4,s=2`. Raises `DeriveError`."""
    values: dict[str, str] = {}
    for listing in typed:
        pairs = [
            [word.strip() for word in item.partition("=")] for item in listing.split(",") if item.strip()
        ]
        if not pairs or not all(name and value for name, _, value in pairs):
            raise DeriveError(f"{listing!r} is not of the form r=4,s=2")
        for name, _, value in pairs:
            if values.setdefault(name, value) != value:
                raise DeriveError(f"`{name}` is given two values")
    return values


def _choices(name: str, known: Iterable[str], otherwise: str) -> str:
    known = list(dict.fromkeys(known))
    return suggestion(name, known) or (f"choose from {listed(known)}" if known else otherwise)


def _start(blocks: dict[str, Block], typed: str) -> Block:
    starts = {name: block for name, block in blocks.items() if block.target and not block.source}
    name = _spelling(typed)
    if name in starts:
        return starts[name]
    message = f"there is no estimate named `{typed}`"
    if name in blocks:
        what = "is an arrow" if blocks[name].source else "bounds the fields of no kind"
        message = f"`{name}` {what}, and a route starts with an estimate or a theorem that has a path"
    raise DeriveError(message, _choices(name, starts, "write one: `estimate name: kind { ... }`"))


def _spelling(typed: str) -> str:
    """`α` is `alpha`."""
    try:
        read = parse_expression(typed)
    except InputError:
        return typed
    return read.name if isinstance(read, Name) and not read.owner else typed


def _targets(graph: nx.MultiDiGraph, start: Block, kinds: list[Kind], typed: str | None) -> list[Kind]:
    further = nx.descendants(graph, start.target)
    if typed is None:
        comes_back = any(kind == start.target or kind in further for kind in graph.pred[start.target])
        return [
            kind
            for kind in kinds
            if kind in further or (kind == start.target and (comes_back or not further))
        ]
    named = [kind for kind in kinds if kind.name == _spelling(typed)]
    if not named:
        raise DeriveError(f"there is no kind named `{typed}`", _choices(typed, [k.name for k in kinds], ""))
    return [kind for kind in named if kind in further or kind == start.target][:1] or named[:1]


def _mentioned(field: str) -> list[str]:
    return [name.name for name in mentions(parse_expression(field)) if not name.owner]


def _field(typed: str, kinds: Iterable[Kind]) -> str:
    try:
        names = _mentioned(typed)
    except InputError as fault:
        raise DeriveError(f"cannot read the field `{typed}`: {fault.diagnostic.message}") from None
    kinds = list(kinds)
    known = [name for kind in kinds for name in kind.fields if name != "error"]
    if names == ["error"] or not names or "#" in typed:
        raise DeriveError(f"`{typed}` is not a cost that can be minimized", _choices("", known, ""))
    for name in (name for name in names if name not in known):
        whose = f"`{kinds[0].name}` has no" if len(kinds) == 1 else "no target has a"
        raise DeriveError(f"{whose} field `{name}`", _choices(name, known, "it has only its `error`"))
    return " ".join(typed.split())


def _usual_cost(kind: Kind) -> str:
    plain = [name for name in kind.fields if name not in ("error", *kind.families, *dict(kind.sequences))]
    return next((name for name in (*_USUAL_COSTS, *plain) if name in plain), "")


def _obstacle(graph: nx.MultiDiGraph, start: Block, kind: Kind, field: str) -> str:
    if not nx.has_path(graph, start.target, kind):
        reached = nx.descendants(graph, start.target)
        ends = listed(other.name for other in graph if other in reached)
        return f"no route leads there from `{start.name}`" + (f", only to {ends}" if ends else "")
    if not field:
        return "it has no field to minimize"
    missing = [name for name in _mentioned(field) if name not in kind.fields]
    return f"it has no field {listed(missing)}" if missing else ""


def _values(at: Mapping[str, int | float | Fraction | str], paths: list[Path]) -> dict[str, Term]:
    steps = dict.fromkeys(step for path in paths for step in path)
    known = [n for step in steps for n in public_names(step) if n.op == "param" or n in step.inputs]
    values = {}
    for typed, value in at.items():
        name, digits = _spelling(typed), "".join(str(value).split())
        if steps and all(parameter.name != name for parameter in known):
            hint = _choices(name, [parameter.name for parameter in known], "they have none")
            raise DeriveError(f"no step of these routes has a parameter `{typed}`", hint)
        if not _NUMBER.fullmatch(digits):
            raise DeriveError(
                f"`{value}` is not a value for `{name}`", "write a number such as 4, 0.5 or 1/3"
            )
        if Fraction(digits).denominator > 1 and all(p.integer for p in known if p.name == name) and steps:
            raise DeriveError(f"`{name}` is an integer, so it cannot be {value}")
        values[name] = number(Fraction(digits))
    return values
