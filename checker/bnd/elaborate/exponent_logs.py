"""The floor of a log stands for N >= 2, so it may cost a constant factor and no more.

It acts only where the log's own names are bounded. Where another name can magnify it, as n does in
`exp(n*log(d))`, the log is ln, with a floor at ln 2 if it must not vanish. Both are ln from 2 on.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import cached_property
from typing import TypeGuard

from bnd.elaborate.draft import Draft, named
from bnd.elaborate.index_logs import written_out
from bnd.kernel.binders import has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import POSITIVE
from bnd.kernel.terms import ONE, SCALES, TWO, Term, is_whole, ln, make, maximum, minimum, rebuilt, subterms
from bnd.kernel.theories.landau import ORDERS
from bnd.notation.logs import FACTORIALS, growth
from bnd.syntax.tree import Assert, Binder, Choose, Expression, Indexed, Name, Operation
from bnd.syntax.walk import children, formulas, mentions

_VARYING = (*SCALES, "index", "quantity")


def without_floors(term: Term, is_harmful: Callable[[Term], bool], kept: Container[Term]) -> Term:
    """With ln for these logs. One in a member's index stays, as it is the same in the whole block."""
    if not _logs(term) or term.op == "quantity":
        return term
    args = tuple(without_floors(arg, is_harmful, kept) for arg in term.args)
    if term.op == "log" and term not in kept and is_harmful(term):
        return ln(args[0])
    return _with_args(term, args)


class LogFloors:
    """Those of one block. `value` reads a choice with all its floors, or gives None."""

    def __init__(
        self,
        draft: Draft,
        kept: Container[Term],
        value: Callable[[Expression], Term | None],
        reaches_two: Callable[[Term], bool],
    ) -> None:
        self._draft, self._kept, self._value, self._reaches_two = draft, kept, value, reaches_two
        lines = (line for line in draft.source.lines if isinstance(line, Choose))
        self._in_steps: list[set[str]] = []
        self._choices = {own.name.name: own.value for line in lines for own in line.bindings if own.value}

    def in_exponent(self, exponent: Term, base: Iterable[Term], listed: Container[str] | None) -> Term:
        """Each term of it makes a factor of its own."""
        parts = exponent.args if exponent.op == "add" else (exponent,)
        lowered = tuple(self.lowered(part, base, listed, may_vanish=True) for part in parts)
        return _with_args(exponent, lowered) if exponent.op == "add" else lowered[0]

    def lowered(
        self, part: Term, others: Iterable[Term], listed: Container[str] | None, may_vanish: bool = False
    ) -> Term:
        """A constant factor in `part` is not one in the line. `listed` are the constant's parameters."""
        if part in self._kept or not _logs(part):
            return part
        moving = _names(part, *others)
        for name in named(("param",), part, *others) if listed is not None else ():
            symbol = self._draft.scope.names.get(name.name)
            if listed is not None and symbol and symbol.role == "param" and name.name not in listed:
                moving.add(name.name)
        return self._lowered(part, moving, may_vanish)

    def in_choice(self, scale: str, value: Term) -> Term:
        """As if it were written where the scale stands."""
        places = self._places(scale) if _logs(value) else []
        if not places:
            return value
        moving = _names(value).union(*places) - {scale}
        positive = self._lowered(value, moving, False)
        if positive is value or _names(*_logs(value)).isdisjoint(self._raised):
            return positive
        exact = self._lowered(value, moving, True)  # so that 2^L is d^n, also at d = 1
        return positive if exact is positive else maximum(exact, minimum(ONE, positive))

    def add_step(self, terms: Iterable[Term], names: Mapping[str, str]) -> None:
        """The terms of a step, whose scales have these `names` here."""
        for part in subterms(*terms):
            if _is_steep(part) or part.indices:
                self._in_steps.append({names.get(own, own) for own in _names(*part.indices or (part,))})

    def in_ends(self, whole: Term, listed: Container[str] | None) -> Term:
        """Of a range. The sum of a power of k from a constant start is itself only a power of its end."""
        if not has_range(whole):
            return whole
        index, *ends, body = whole.args
        steep = [part for part in subterms(body) if index in part.free and _is_steep(part)]
        steep += [body] * ("prod" in whole.op)
        has_member = any(part.op == "quantity" and index in part.free for part in subterms(body))
        if not (steep or has_member or ends[0].varies):
            return whole
        others = [name for name in named((*_VARYING, "param"), *steep) if name is not index]
        may_vanish = bool(steep) and not has_member
        return _with_args(
            whole, (index, *[self.lowered(end, others, listed, may_vanish) for end in ends], body)
        )

    def weigh_members(self, body: Term, index: Term) -> bool:
        """Whether `a[1]*log(1)` is 0 in a sum: nothing divides by that log, and no other line floors it."""
        parts = [part for part in subterms(body) if index in part.free]
        divides = any(p.op == "pow" and _logs(p.args[0]) and shape_sign(p.args[1]) != POSITIVE for p in parts)
        return any(part.op == "quantity" for part in parts) and not (divides or self._floors_an_index)

    @cached_property
    def _floors_an_index(self) -> bool:
        """Outside a sum. A step may do so too."""
        lines = self._draft.source.lines
        scopes = [(root, own.ranges) for own in lines if isinstance(own, Assert) for root, _ in formulas(own)]
        scopes += [(n.body, (n.over,)) for n in self._nodes if isinstance(n, Binder) and n.op != "sum"]
        return bool(self._in_steps) or any(
            name.name == each.index.name
            for root, ranges in scopes
            for log in (written_out(self._draft, [root]) if ranges else ())
            if _is_a(log, "log", "log2")
            for name in mentions(log)
            for each in ranges
        )

    def is_outweighed(self, base: Term, exponent: Term) -> bool:
        """In `log(M)^k * M^k`, a factor ln(2)^k would count at M = 1, where M^k cannot make up for it."""
        if all(self._reaches_two(log.args[0]) for log in _logs(base)):
            return False
        params = {name.name for name in exponent.free}
        return any(
            isinstance(node.args[0], Name)
            and {node.args[0].name} == _names(base)
            and any(name.name in params for name in mentions(node.args[1]))
            for node in self._nodes
            if _is_a(node, "^")
        )

    def _lowered(self, term: Term, moving: set[str], may_vanish: bool, in_root: bool = False) -> Term:
        """An O term has a constant of its own, and a member has settled its index."""
        if term.op in (*ORDERS, "quantity") or term in self._kept or not _logs(term):
            return term
        if term.op == "log":
            if self._is_bounded(moving, term) or self._clamped.get(term):
                return term
            argument = self._lowered(term.args[0], moving, False)
            may_be_negative = in_root and _logs(term.args[0])
            is_free = may_vanish and not may_be_negative and term not in self._clamped
            return ln(argument) if is_free or self._reaches_two(argument) else maximum(ln(TWO), ln(argument))
        if term.op == "pow":
            base, exponent = term.args
            is_root = in_root or not is_whole(exponent)
            is_free = may_vanish and exponent.plain and shape_sign(exponent) == POSITIVE
            args = (self._lowered(base, moving, is_free, is_root), self._lowered(exponent, moving, True))
            return _with_args(term, args)
        if term.op == "add" and not may_vanish and all(shape_sign(arg) == POSITIVE for arg in term.args):
            may_vanish = in_root = not all(map(_logs, term.args))  # as in `1 + log(d)`
        is_free = term.op == "exp" or (may_vanish and term.op != "ln")
        return _with_args(term, tuple(self._lowered(arg, moving, is_free, in_root) for arg in term.args))

    def _is_bounded(self, moving: set[str], log: Term) -> bool:
        """Whether these are, wherever the floor acts. A chosen scale moves with the names in its value."""
        bounded = _names(log)
        for _ in self._values:
            for scale, value in self._values.items():
                if scale in bounded and growth(value, lambda constant: shape_sign(constant) == POSITIVE):
                    bounded |= _names(value)
                elif _names(value) <= bounded:
                    bounded.add(scale)
        return moving <= bounded

    @cached_property
    def _values(self) -> dict[str, Term]:
        return {scale: value for scale, node in self._choices.items() if (value := self._value(node))}

    @cached_property
    def _clamped(self) -> dict[Term, bool]:
        """After `choose L = log(n)`, `d^log(n)` is `d^L`, and L >= 1. False for a multiple of the log."""
        found: dict[Term, bool] = {}
        for scale, value in self._values.items():
            logs = [part for part in (value.args if value.op == "mul" else (value,)) if part.varies]
            if len(logs) == 1 and logs[0].op == "log":
                moving = {name for names in self._places(scale) for name in names}
                if not self._is_bounded(moving, logs[0]):
                    found[logs[0]] = found.get(logs[0], False) or value is logs[0]
        return found

    @cached_property
    def _nodes(self) -> list[Expression]:
        roots = (root for line in self._draft.source.lines for root, _ in formulas(line))
        return list(written_out(self._draft, roots))

    @cached_property
    def _raised(self) -> set[str]:
        """The names in the bases of the powers whose exponents vary."""
        powers = (node.args for node in self._nodes if isinstance(node, Operation) and node.op == "^")
        return self._mentioned(args[0] for args in powers if self._mentioned(args[1:]))

    def _places(self, scale: str) -> list[set[str]]:
        """The names beside it wherever a constant factor in it matters."""
        carriers = {scale}
        for _ in self._choices:
            carriers |= {name for name, node in self._choices.items() if carriers & self._mentioned([node])}
        return [names - carriers for names in self._in_steps if names & carriers] + [
            self._mentioned(beside) - carriers
            for node in self._nodes
            for parts, beside in self._magnified(node)
            if carriers & self._mentioned(parts)
        ]

    def _magnified(self, node: Expression) -> Iterator[tuple[Iterable[Expression], Iterable[Expression]]]:
        parts = children(node)
        if isinstance(node, Operation) and node.op in ("^", "exp"):
            yield parts[-1:], parts
            if self._mentioned(parts[1:]):
                yield parts[:1], parts
        elif isinstance(node, Indexed) or (isinstance(node, Operation) and node.op in ("!", *FACTORIALS)):
            yield node.args, node.args
        elif isinstance(node, Binder):
            inner = [own for part in written_out(self._draft, [node.body]) for own in self._magnified(part)]
            for magnified, beside in inner:
                names = written_out(self._draft, magnified)
                if any(isinstance(name, Name) and name.name == node.index.name for name in names):
                    yield parts[:-1], (*parts[:-1], *beside)

    def _mentioned(self, nodes: Iterable[Expression]) -> set[str]:
        """The scales and quantities, also those in a run of letters."""
        symbols = self._draft.scope.names
        names = [node.name for node in written_out(self._draft, nodes) if isinstance(node, Name)]
        own = (part for name in names for part in ([name] if name in symbols else name))
        return {name for name in own if name in symbols and symbols[name].role in _VARYING}


def _is_a(node: Expression, *ops: str) -> TypeGuard[Operation]:
    return isinstance(node, Operation) and node.op in ops


def _logs(term: Term) -> list[Term]:
    return [part for part in subterms(term) if part.op == "log"]


def _names(*terms: Term) -> set[str]:
    return {name.name for name in named(_VARYING, *terms)}


def _with_args(term: Term, args: tuple[Term, ...]) -> Term:
    return term if args == term.args else (make if has_range(term) else rebuilt)(term.op, args)


def _is_steep(term: Term) -> bool:
    return term.op in ("exp", *FACTORIALS) or (term.op == "pow" and term.args[1].varies)


def has_a_leading_term(body: Term, index: Term, is_fixed: Callable[[Term], bool]) -> bool:
    """Whether one term of a sum may outweigh the next by more than a constant, as in that of `k^-n`."""
    for part in subterms(body):
        if index in part.free and (part.op == "exp" or (part.op == "pow" and part.args[1].free)):
            others = named(_VARYING, part) if part.args[-1].varies else []
            if any(name is not index for name in others) or not is_fixed(part.args[-1]):
                return True
    return False
