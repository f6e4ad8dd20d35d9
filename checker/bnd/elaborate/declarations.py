"""The first pass over a block: every name gets its meaning, wherever in the block it is declared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bnd.diagnostics import InputError, Span
from bnd.elaborate.draft import Draft
from bnd.elaborate.first_members import first_members
from bnd.elaborate.model import Kind
from bnd.elaborate.omitted_arguments import require_arguments
from bnd.elaborate.resolution import Resolution
from bnd.elaborate.scope import CONSTANT_ROLES, Scope, Symbol, listed, sequence, suggestion
from bnd.elaborate.summary import Summary
from bnd.elaborate.thresholds import settle_limits
from bnd.elaborate.unknowns import Unknowns
from bnd.kernel.region import ANY
from bnd.kernel.terms import SCALES
from bnd.syntax import tree
from bnd.syntax.tree import Expression, Name, NamedTerm
from bnd.syntax.walk import descendants, mentions


@dataclass(eq=False, slots=True)
class Application:
    """One step of the path, or one `use`."""

    step: tree.StepSource
    summary: Summary
    on_path: bool
    alias: str = ""
    values: dict[str, Expression] = field(default_factory=dict)  # as bound in its brackets
    links: dict[str, Symbol] = field(default_factory=dict)  # its names that are just a name of the host
    imposed: set[str] = field(default_factory=set)  # its scales that were given a value, not just a new name
    introduced: set[str] = field(default_factory=set)  # its quantities that only got a new name
    own: dict[str, Symbol] = field(default_factory=dict)  # what the host calls `alias.name`
    sources: dict[str, Symbol] = field(default_factory=dict)  # the fields that an arrow starts from


def declare(draft: Draft, applications: Sequence[Application]) -> None:
    scope = draft.scope
    if draft.start:
        scope.owners["source"] = _fields(draft.start, "source.")
    _name_steps(scope, applications)
    _follow_path(draft, [application for application in applications if application.on_path])
    scope.names.update(draft.fields)
    for line in draft.source.lines:
        for symbol in _declared(line):
            with draft.attempt():
                scope.declare(symbol.name, symbol)
                if symbol.role == "small" and symbol.integer:
                    message = f"the only integer in (0, 1] is 1, so `{symbol.name}` would be a constant"
                    raise InputError(symbol.span, message, "leave out `: int`, or declare it `large`")
    for application in applications:
        with draft.attempt():
            _read_bindings(scope, application)
    draft.stop_at_errors()
    for application in applications:
        with draft.attempt():
            _share_scales(scope, application)
    known = set(scope.names)
    for application in applications:
        with draft.attempt():
            _bind_scales(scope, application, known)
    settle_limits(draft)
    draft.stop_at_errors()
    unknowns = Unknowns(draft, {name for application in applications for name in application.imposed})
    unknowns.declare()
    # What a lemma says of a new name is trusted, so a theorem that uses the name has to prove its premises.
    for application in sorted(applications, key=lambda application: application.summary.is_theorem):
        with draft.attempt():
            _bind_quantities(unknowns, application)
    _reveal_bound_scales(scope, applications)
    draft.stop_at_errors()
    resolution = Resolution(unknowns)
    draft.source = replace(draft.source, lines=tuple(resolution.lines()))
    for application in applications:
        with draft.attempt():
            application.values = {name: resolution.formula(v) for name, v in application.values.items()}
    draft.stop_at_errors()
    resolution.finish()
    require_arguments(draft, resolution.terms.declared)
    draft.source = replace(draft.source, lines=(*draft.source.lines, *first_members(unknowns)))
    draft.stop_at_errors()


def _declared(line: tree.Line) -> list[Symbol]:
    if isinstance(line, tree.Let) and not line.indices:
        return [Symbol(line.name.name, "let", line.name.span, let=line)]
    if isinstance(line, tree.Declare) and line.role == "real":
        return [Symbol(name.name, "quantity", name.span, sign=ANY) for name in line.names]
    if isinstance(line, tree.Declare):
        role = "large" if line.role == "positive" and line.integer else line.role
        return [Symbol(name.name, role, name.span, line.integer, line.is_input) for name in line.names]
    return []


def _fields(kind: Kind, prefix: str) -> dict[str, Symbol]:
    roles = {name: "family" if name in kind.families else "quantity" for name in kind.fields}
    fields = {name: Symbol(prefix + name, role, kind.span) for name, role in roles.items()}
    return fields | {name: sequence(prefix + name, arity, kind.span) for name, arity in kind.sequences}


def _name_steps(scope: Scope, applications: Sequence[Application]) -> None:
    totals = Counter(application.step.name.name for application in applications)
    seen: Counter[str] = Counter()
    for application in applications:
        name = alias = application.step.name.name
        if totals[name] > 1:
            scope.repeated.add(name)
        while (totals[name] > 1 and alias in totals) or alias in scope.owners:
            seen[name] += 1
            alias = f"{name}_{seen[name]}"
        application.alias = alias
        scope.owners[alias] = application.own
        for own, symbol in application.summary.private.items():
            application.own[own] = symbol.renamed(f"{alias}.{own}", symbol.span)
            application.own[own].is_input = False


def _follow_path(draft: Draft, path: Sequence[Application]) -> None:
    kind, fields = draft.start, draft.scope.owners["source"] if draft.start else {}
    for application in path:
        block, span = application.summary.block, application.step.span
        if not block.target:
            hint = f"it bounds the fields of no kind: bring it in with `use {block.name}`"
            raise InputError(span, f"`{block.name}` cannot be a step of a path", hint)
        if block.source != kind:
            raise _mismatch(block.name, block.source, kind, span)
        application.sources = fields
        kind = block.target
        fields = {name: application.own[name] for name in kind.fields}
    if path and draft.target and kind and kind != draft.target:
        message = f"this path ends at `{kind.name}`, but `{draft.name}` bounds `{draft.target.name}`"
        raise InputError(path[-1].step.span, message)
    if path:
        draft.target, draft.fields = kind, fields
    elif draft.target:
        draft.fields = _fields(draft.target, "")


def _mismatch(name: str, needed: Kind | None, reached: Kind | None, span: Span) -> InputError:
    if needed and reached:
        message = f"`{name}` starts at the kind `{needed.name}`, but the path is at `{reached.name}`"
        hint = "these are two kinds of one name, from two files" if needed.name == reached.name else ""
        return InputError(span, message, hint)
    if needed:
        hint = f"put an estimate of `{needed.name}` before it"
        return InputError(span, f"`{name}` is an arrow, and a path starts with an estimate", hint)
    return InputError(span, f"`{name}` is not an arrow, so it can only start a path")


def _read_bindings(scope: Scope, application: Application) -> None:
    summary, block = application.summary, application.summary.block.name
    if summary.block.source and not application.on_path:
        raise InputError(application.step.span, f"`{block}` is an arrow", "apply it in a `path`")
    bindable = summary.public if application.on_path else summary.public | summary.quantities
    for binding in application.step.bindings:
        name, span = binding.name.name, binding.name.span
        if name in application.values:
            raise InputError(span, f"`{name}` is bound twice")
        if name in summary.chosen_names:
            raise InputError(span, f"`{block}` chooses `{name}` itself")
        if name not in bindable:
            hint = suggestion(name, bindable) or f"it has {listed(bindable) or 'none'}"
            raise InputError(span, f"`{block}` has no parameter or free scale `{name}`", hint)
        scope.references.append((span, bindable[name].span))
        application.values[name] = binding.value or binding.name


def _share_scales(scope: Scope, application: Application) -> None:
    for name, scale in application.summary.public.items():
        if scale.role in SCALES and name not in application.values:
            _merge(scope, application, scale, name, scale.span)


def _merge(scope: Scope, application: Application, scale: Symbol, name: str, span: Span) -> None:
    """Makes a step's scale the host's scale or parameter of this name."""
    host = scope.names.setdefault(name, Symbol(name, scale.role, span))
    if host.role == scale.role or (scale.role == "positive" and host.role in SCALES):
        host.integer |= scale.integer
        host.is_input |= scale.is_input
    elif host.role not in CONSTANT_ROLES:
        step = application.step
        message = f"`{name}` is {scale.noun} in `{step.name.name}`, but {host.noun} here"
        hint = f"bind it or rename it: `{step.name.name}({scale.name} = ...)`"
        raise InputError(step.span, message, hint, (host.span, f"`{name}` is declared here"))
    application.links[scale.name] = host


def _bind_scales(scope: Scope, application: Application, known: set[str]) -> None:
    for name, value in application.values.items():
        scale = application.summary.public.get(name)
        if not scale or scale.role not in SCALES:
            continue
        bare = value.name if isinstance(value, Name) and not value.owner else ""
        if bare not in known:
            _require_no_product(scope, bare, value.span)
        host = scope.names.get(bare)
        is_same_range = bool(host and host.role == scale.role)
        if bare and (bare not in known or (scale.is_input and is_same_range)):
            _merge(scope, application, scale, bare, value.span)
            continue
        application.imposed.add(name)
        if host and is_same_range and host.integer >= scale.integer:
            application.links[name] = host
        elif not is_constant(scope, value):
            application.own[name] = Symbol(
                f"{application.alias}.{name}", scale.role, value.span, scale.integer
            )


def _require_no_product(scope: Scope, name: str, span: Span) -> None:
    if len(name) > 1 and name not in scope.names and all(letter in scope.names for letter in name):
        message = f"this has two readings: a new name, or the product `{'*'.join(name)}`"
        raise InputError(span, message, "write the product with `*`, or pick another name")


def is_constant(scope: Scope, node: Expression) -> bool:
    """Whether it names only parameters and slack."""
    symbols = (None if name.owner else scope.names.get(name.name) for name in mentions(node))
    has_term = any(isinstance(part, NamedTerm) for part in descendants(node))
    return not has_term and all(symbol and symbol.role in CONSTANT_ROLES for symbol in symbols)


def _reveal_bound_scales(scope: Scope, applications: Sequence[Application]) -> None:
    """After `step(h = E)`, the host may call that scale `h`, if nothing else has the name."""
    bound = [
        (name, a.own[name]) for a in applications for name in a.values if name in a.imposed & a.own.keys()
    ]
    counts = Counter(name for name, _ in bound)
    for name, symbol in bound:
        if counts[name] == 1 and name not in scope.names:
            symbol.name = name
            scope.names[name] = symbol


def _bind_quantities(unknowns: Unknowns, application: Application) -> None:
    scope, summary = unknowns.scope, application.summary
    uses = Counter(name.name for value in application.values.values() for name in mentions(value))
    for name, value in application.values.items():
        member = unknowns.member(value, ()) if isinstance(value, Name) else None
        if name in summary.public:
            if member and name in application.links and application.links[name].span == value.span:
                message = f"this has two readings: a new name for `{name}`, or a member of `{member.stem}`"
                raise InputError(
                    value.span, message, "pick another name, or write the index in square brackets"
                )
            continue
        del application.own[name]
        if isinstance(value, Name) and not value.owner and value.name not in scope.names and not member:
            _require_no_product(scope, value.name, value.span)
            scope.names[value.name] = summary.quantities[name].renamed(value.name, value.span)
            if uses[value.name] == 1:
                application.introduced.add(name)
