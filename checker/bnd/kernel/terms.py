"""Terms as they were written. Equal terms are one object, so `is` compares them.

The constructors flatten and fold numbers but cancel nothing: `x/x` keeps its side condition.
Terms hash by address. Iterate over tuples and dicts of them, never over sets, or output will vary.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from sys import maxsize
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq

SCALES = ("small", "large", "positive")
# Roles of variables. The first row moves with the scales, the second does not.
#   index: bound by a sum.  slack: a given's own slack (a goal's slack is a "param" that is positive).
#   degree: the exponent of one `poly`.  tiny, hidden, tier: made by the kernel, see `context.py`.
VARYING = (*SCALES, "quantity", "index")
FIXED = ("param", "slack", "degree", "tiny", "hidden", "tier")
_FOLDED_BITS = 4096
_ARITIES = {
    **dict.fromkeys((*VARYING, *FIXED, "number", "offset"), (0, 0)),
    **dict.fromkeys(("ln", "log", "exp", "ceil"), (1, 1)),
    **dict.fromkeys(("add", "mul", "min", "max"), (1, maxsize)),
    "pow": (2, 2),
    "sum": (4, 4),
    "index": (0, 4),  # with arguments, an index of a sum that the kernel picks
}


class Term:
    """`op` is a role, "number", "add", "mul", "pow", "min", "max", "ln", "log", "exp", "ceil" or "sum".

    "ln" is exact and "log" is max(1, ln x). A "sum" has the arguments (index, low, high, body).
    """

    __slots__ = ("__weakref__", "args", "free", "integer", "name", "op", "plain", "size", "value", "varies")
    op: str
    args: tuple[Term, ...]
    name: str  # of a variable, or the digits of a number
    integer: bool  # of a variable
    value: fmpq  # of a number
    free: frozenset[Term]
    varies: bool  # whether it moves with the scales
    plain: bool  # whether it depends on parameters alone
    size: int  # nodes, with shared subterms counted each time

    def __reduce__(self) -> tuple[Any, ...]:
        return make, (self.op, self.args, self.name, self.integer)

    def __repr__(self) -> str:
        return self.name or f"{self.op}({', '.join(map(repr, self.args))})"

    def __add__(self, other: Term) -> Term:
        return add(self, other)

    def __neg__(self) -> Term:
        return mul(MINUS_ONE, self)

    def __sub__(self, other: Term) -> Term:
        return add(self, -other)

    def __mul__(self, other: Term) -> Term:
        return mul(self, other)

    def __truediv__(self, other: Term) -> Term:
        return mul(self, power(other, MINUS_ONE))

    def __pow__(self, other: Term) -> Term:
        return power(self, other)


_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_NO_VARIABLES: frozenset[Term] = frozenset()


def make(op: str, args: tuple[Term, ...] = (), name: str = "", integer: bool = False) -> Term:
    key = (op, args, name, integer)
    term = _interned.get(key)
    if term is None:
        least, most = _ARITIES[op]
        binds = op != "sum" or (args[0].op == "index" and not args[0].args)
        if not (least <= len(args) <= most and binds) or (integer and (args or op == "number")):
            raise ValueError(f"a malformed {op}")
        term = Term()
        term.op, term.args, term.name, term.integer = key
        free, size, varies = _NO_VARIABLES, 1, op in VARYING
        for arg in args:
            if not arg.free <= free:
                free = arg.free if free <= arg.free else free | arg.free
            size += arg.size
            varies |= arg.varies
        if op == "number":
            term.value = fmpq(name)
        elif not args:
            free = frozenset((term,))
        elif op == "sum":
            free = args[1].free | args[2].free | (args[3].free - {args[0]})
            varies = any(variable.varies for variable in free)
        term.free, term.size, term.varies = free, size, varies
        term.plain = not varies and all(name.op == "param" for name in free)
        _interned[key] = term
    return term


def number(value: int | Fraction | fmpq) -> Term:
    return make("number", (), str(value))


def variable(name: str, role: str, integer: bool = False) -> Term:
    return make(role, (), name, integer)


ZERO, ONE, TWO, MINUS_ONE, HALF = (number(n) for n in (0, 1, 2, -1, Fraction(1, 2)))


def _flat(op: str, terms: tuple[Term, ...]) -> tuple[list[Term], list[Term]]:
    """The numbers and the other arguments of a nest of `op`."""
    numbers: list[Term] = []
    others: list[Term] = []
    for term in terms:
        for part in term.args if term.op == op else (term,):
            (numbers if part.op == "number" else others).append(part)
    return numbers, others


def _joined(op: str, parts: list[Term], empty: Term) -> Term:
    return make(op, tuple(parts)) if len(parts) > 1 else parts[0] if parts else empty


def add(*terms: Term) -> Term:
    numbers, parts = _flat("add", terms)
    if len(numbers) > 1:
        numbers = [number(sum((n.value for n in numbers), fmpq(0)))]
    return _joined("add", parts + [n for n in numbers if n is not ZERO], ZERO)


def mul(*terms: Term) -> Term:
    numbers, parts = _flat("mul", terms)
    while len(numbers) > 1:
        numbers.append(number(numbers.pop().value * numbers.pop().value))
    return _joined("mul", [n for n in numbers if n is not ONE] + parts, ONE)


def power(base: Term, exponent: Term) -> Term:
    if exponent is ONE:
        return base
    whole = exponent.op == "number" and exponent.value.q == 1
    if whole and base.op == "number" and base is not ZERO:
        times = int(exponent.value.p)
        if base.value.height_bits() * abs(times) <= _FOLDED_BITS:
            return number(base.value**times)
    return make("pow", (base, exponent))


def minimum(*terms: Term) -> Term:
    return make("min", terms) if len(terms) > 1 else terms[0]


def maximum(*terms: Term) -> Term:
    return make("max", terms) if len(terms) > 1 else terms[0]


def ln(term: Term) -> Term:
    return make("ln", (term,))


def floored_log(term: Term) -> Term:
    return make("log", (term,))


def exp(term: Term) -> Term:
    return make("exp", (term,))


def ceil(term: Term) -> Term:
    return number(int(term.value.ceil())) if term.op == "number" else make("ceil", (term,))


def summation(index: Term, low: Term, high: Term, body: Term) -> Term:
    """The sum of `body` over the integers `index` with low <= index <= high."""
    return make("sum", (index, low, high, body))


def rebuilt(op: str, args: tuple[Term, ...]) -> Term:
    folding: dict[str, Any] = {"add": add, "mul": mul, "pow": power, "ceil": ceil}
    term: Term = folding[op](*args) if op in folding else make(op, args)
    return term


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces free variables, all at once. An index that would capture a variable is renamed."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if not part.args:
            return values.get(part, part)
        if part not in done:
            if not any(name in values for name in part.free):
                done[part] = part
            elif part.op == "sum":
                index, low, high, body = part.args
                inner = {name: values.get(name, name) for name in body.free if name is not index}
                fresh = index
                while any(fresh in value.free for value in inner.values()):
                    fresh = variable(fresh.name + "'", "index", True)
                done[part] = summation(
                    fresh, visit(low), visit(high), substitute(body, {**inner, index: fresh})
                )
            else:
                done[part] = rebuilt(part.op, tuple(map(visit, part.args)))
        return done[part]

    return visit(term)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost and leftmost first."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def variables(*terms: Term) -> list[Term]:
    """The free variables, in order of appearance."""
    free = _NO_VARIABLES.union(*(term.free for term in terms))
    return [part for part in subterms(*terms) if part in free]
