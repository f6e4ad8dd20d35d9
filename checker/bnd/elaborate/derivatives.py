r"""Whether `w'(t)` and `\dot w(t)` are derivatives, or members of a sequence with a name of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bnd.diagnostics import InputError
from bnd.elaborate.scope import Lack, Scope, Undeclared
from bnd.elaborate.subscripts import IMPLICIT_INDICES
from bnd.kernel.terms import SCALES
from bnd.syntax import tree
from bnd.syntax.names import pattern
from bnd.syntax.tree import Apply, Binder, Expression, Indexed, Name, Range
from bnd.syntax.walk import formulas, mentions, scoped

_MARKS = {"prime": 1, "dot": 1, "ddot": 2}
_OWN_INDEX = "(s)"  # no one can type it


class Primed(NamedTuple):
    stem: str
    order: int


def _primed(node: Expression) -> Primed | None:
    if not isinstance(node, Apply | Indexed) or not pattern("_(prime|d?dot)(_|$)").search(node.head.name):
        return None
    first, *labels = node.head.name.split("_")
    stem = "_".join((first, *[label for label in labels if label not in _MARKS]))
    return Primed(stem, sum(_MARKS.get(label, 0) for label in labels))


class Derivatives:
    """An undeclared name with a mark is a derivative throughout, if it or its stem has a real argument."""

    def __init__(self, lines: Sequence[tree.Line], nodes: Sequence[Expression], scope: Scope) -> None:
        self.scope, self.names = scope, dict[str, Primed]()
        terms = [term for line in lines if isinstance(line, tree.Declare) for term in line.terms]
        self.declared = {term.head.name: term for term in terms if isinstance(term, Apply | Indexed)}
        self.applied: dict[int, Apply] = {}  # by the identity of a name that lacks its argument
        self.functions = {name: term for name, term in self.declared.items() if isinstance(term, Apply)}
        for line in lines if self.declared else ():
            if isinstance(line, tree.Assert) and len(line.ranges) == 1 and not line.ranges[0].integer:
                self._supply_arguments(line)
            if self.functions:
                self._supply_declared_arguments(line)
        calls = [node for node in nodes if isinstance(node, Apply | Indexed) and not node.head.owner]
        calls += self.applied.values()
        marked = {node.head.name: primed for node in calls if (primed := _primed(node))}
        if not marked:
            return
        ranges = [each for line in lines if isinstance(line, tree.Assert) for each in line.ranges]
        ranges += [node.over for node in nodes if isinstance(node, Binder)]
        reals = {each.index.name for each in ranges if each.integer is False}
        reals |= {name for name, own in scope.names.items() if own.role in SCALES and not own.integer}
        unsaid = {each.index.name for each in ranges if each.integer is None} - IMPLICIT_INDICES
        places = {
            (node.head.name, arg is node.args[-1])
            for node in calls
            for arg in node.args
            for name in mentions(arg)
            if name.name in reals or (name.name in unsaid and isinstance(node, Apply))
        }
        moving = {name for name, _ in places}
        moving |= {primed.stem for name, primed in marked.items() if name in moving}
        moving |= {
            primed.stem
            for name, primed in marked.items()
            if primed.stem in self.functions and name not in self.declared
            if IMPLICIT_INDICES.isdisjoint(t.name for t in mentions(self.functions[primed.stem].args[-1]))
        }
        self._real_before_the_last = {name for name, is_last in places if not is_last}
        own = {line.name.name for line in lines if isinstance(line, tree.Let)}
        for name, primed in marked.items():
            is_declared = name in self.declared and primed.stem not in self.declared
            if not (name in scope.names or name in own or is_declared) and moving & {name, primed.stem}:
                self.names[name] = primed

    def _supply_arguments(self, line: tree.Assert) -> None:
        """In `E' <= -E for t in [0, T]`, E is the function that was declared as `E(t)`."""
        t, found, is_differential = line.ranges[0].index, {}, False
        for node, bound in (pair for root, _ in formulas(line) for pair in scoped(root, ())):
            is_differential |= differentiates_in(t.name, node)
            if isinstance(node, Name) and not node.owner and node.name not in self.scope.names:
                call = Apply(node.span, node, (Name(node.span, t.name),), f"{node.name}({t.name})")
                primed = _primed(call)
                function = self.declared.get(primed.stem if primed else node.name)
                if function and len(function.args) == 1 and set(bound) <= {t.name}:
                    found[id(node)], is_differential = call, is_differential or bool(primed)
        if is_differential and (line.ranges[0].integer is False or t.name not in IMPLICIT_INDICES):
            self.applied |= found

    def _supply_declared_arguments(self, line: tree.Line) -> None:
        """So it is wherever t is in scope, unless the line also has `E(t)`."""
        nodes = [pair for root in formulas(line) for pair in scoped(*root)]
        calls = {(node.head.name, *_letters(node)) for node, _ in nodes if isinstance(node, Apply)}
        for node, bound in nodes:
            if isinstance(node, Name) and not node.owner and node.name not in (*self.scope.names, *bound):
                own = _letters(self.functions[node.name]) if node.name in self.functions else ()
                if own and set(own) <= set(bound) and (node.name, *own) not in calls:
                    args = tuple(Name(node.span, letter) for letter in own)
                    call = Apply(node.span, node, args, f"{node.name}({', '.join(own)})")
                    self.applied.setdefault(id(node), call)

    def of(self, node: Expression) -> Primed | None:
        if self.names and isinstance(node, Apply | Indexed) and not node.head.owner:
            return self.names.get(node.head.name)
        return None

    def written_out(self, node: Apply | Indexed) -> Binder:
        """It is taken in the last index."""
        (stem, order), span = self.names[node.head.name], node.span
        if declared := self.declared.get(node.head.name):
            message = f"`{declared.text}` is a derivative of `{stem}`, and is not declared on its own"
            raise InputError(
                declared.span, message, f"for its sign, write `given {declared.text} >= 0 for ...`"
            )
        if not self.scope.sequence(stem):
            hint = f"declare it: `quantity {stem}(t)` if it is never negative, or else `real {stem}(t)`"
            message = f"this is a derivative of `{stem}`, which is unknown"
            raise Undeclared(Lack("sequence", stem, f"{stem}(t)"), node.head.span, message, hint)
        if self._real_before_the_last & {stem, node.head.name}:
            message = f"`{node.text}` has two readings: the derivative in its last argument, or in another"
            raise InputError(span, message, f"name the variable, as in `d/dt {stem}(t, x)`")
        index = Name(span, _OWN_INDEX)
        body: Expression = Indexed(span, Name(node.head.span, stem), (*node.args[:-1], index), node.text)
        for point in (*[index] * (order - 1), node.args[-1]):
            body = whole = Binder(span, "derivative", Range(span, index, point, None, False), body)
        return whole


def _letters(call: Apply) -> tuple[str, ...]:
    return tuple(arg.name if isinstance(arg, Name) else "" for arg in call.args)


def differentiates_in(index: str, node: Expression) -> bool:
    if isinstance(node, Apply) and _primed(node):
        return index not in IMPLICIT_INDICES and any(name.name == index for name in mentions(node.args[-1]))
    return isinstance(node, Binder) and node.op == "derivative" and node.index.name == index


def require_real_index(node: Binder, bound: Mapping[str, bool | None]) -> None:
    """Of `d/dt`."""
    t, point = node.index.name, node.over.low
    if node.op == "derivative" and isinstance(point, Name) and point.name == t and bound.get(t, True):
        message = f"a derivative is taken in a real index, and `{t}` is not one here"
        raise InputError(node.span, message, f"end the line with `for {t} in [0, T]`")
