"""Terms as they were written. Equal terms are one object, so `is` compares them.

The constructors flatten and fold numbers but cancel nothing: `x/x` keeps its side condition.
Terms hash by address. Iterate over tuples and dicts of them, never over sets, or output will vary.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

from bnd.kernel.symbols import OPERATORS, SORTS

SCALES = ("small", "large", "positive")
UNKNOWNS = ("quantity", "function")
_FOLDED_BITS = 4096  # a power of a number that is longer than this stays as it is written


class Term:
    """A number, a variable of the sort `op`, or the operator `op` applied to `args`.

    A member of an unknown function, such as a[k + 1], counts as a variable: it has no `args`, and is among
    its own `free`, beside its `function` and the variables of its `indices`.
    """

    __slots__ = (
        *("__weakref__", "args", "free", "function", "has_limit", "has_unknown", "indices", "integer"),
        *("name", "op", "plain", "sign", "size", "value", "varies"),
    )
    op: str
    args: tuple[Term, ...]
    name: str  # of a variable, or the digits of a number. A function's has holes: `a[#1]`
    integer: bool  # of a variable
    sign: int  # of a variable
    function: Term | None
    indices: tuple[Term, ...]
    value: fmpq  # of a number
    free: frozenset[Term]
    varies: bool  # whether it moves with the scales
    plain: bool  # whether it depends on parameters alone
    has_limit: bool
    has_unknown: bool  # a quantity or a function
    size: int  # nodes, with shared subterms counted each time

    def __reduce__(self) -> tuple[Any, ...]:
        return make, (self.op, self.args, self.name, self.integer, self.sign, self.indices)

    def __repr__(self) -> str:
        parts = self.args or self.indices
        return (self.name or self.op) + (f"({', '.join(map(repr, parts))})" if parts else "")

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
_size, _op = attrgetter("size"), attrgetter("op")
_Builder = TypeVar("_Builder", bound=Callable[..., Term])


def _remembered(builder: _Builder) -> _Builder:
    """A search builds the same terms again and again, and drops them in between."""
    return cast(_Builder, lru_cache(8192)(builder))


def make(
    op: str,
    args: tuple[Term, ...] = (),
    name: str = "",
    integer: bool = False,
    sign: int = 0,
    indices: tuple[Term, ...] = (),
) -> Term:
    """Raises KeyError for an `op` without a record, and ValueError for a term that its record forbids."""
    if not args and op != "number" and not (sign and op in UNKNOWNS):
        sign = SORTS[op].sign
    key = (op, args, name, integer, sign, indices)
    term = _interned.get(key)
    if term is None:
        term = Term()
        term.op, term.args, term.name, term.integer, term.sign, term.indices = key
        term.function = make("function", (), name, sign=sign) if indices and op == "quantity" else None
        if not _is_well_made(term):
            raise ValueError(f"a malformed {op}")
        _summarise(term)
        _interned[key] = term
    return term


def _is_well_made(term: Term) -> bool:
    if "function" in map(_op, term.args + term.indices):
        return False
    if not term.args:
        has_indices = term.op in ("quantity", "hidden", "tier")
        return (has_indices or not term.indices) and not (term.integer and term.op in ("number", *UNKNOWNS))
    operator, first = OPERATORS[term.op], term.args[0]
    binds = not operator.binds or (
        first.op == "index" and first.integer != operator.has_real_index and not first.args
    )
    return (
        binds
        and operator.arity[0] <= len(term.args) <= operator.arity[1]
        and not (term.integer or term.sign or term.indices)
    )


def _summarise(term: Term) -> None:
    parts: Iterable[Term] = term.args or term.indices
    term.size = 1 + sum(map(_size, parts))
    if term.op == "number":
        term.value = fmpq(term.name)
    elif term.args and OPERATORS[term.op].binds:
        index, *ends, body = term.args
        picked = [part for part in subterms(body) if part.op == "index" and part.args]
        parts = (*ends, *picked, *[name for name in body.free if index not in name.free])
    sort = None if term.args or term.op == "number" else SORTS[term.op]
    free = frozenset((term, term.function or term)) if sort else _NO_VARIABLES
    varies, has_limit = (sort.varies, sort.is_limit) if sort else (term.op == "index", False)
    varies |= bool(term.args) and OPERATORS[term.op].is_opaque
    plain, has_unknown = not varies and (not sort or term.op == "param"), term.op in UNKNOWNS
    for part in parts:
        if not part.free <= free:
            free = part.free if free <= part.free else free | part.free
        varies |= part.varies
        plain &= part.plain
        has_limit |= part.has_limit
        has_unknown |= part.has_unknown
    term.free, term.varies, term.plain = free, varies, plain
    term.has_limit, term.has_unknown = has_limit, has_unknown


def number(value: int | Fraction | fmpq) -> Term:
    return _number(value.numerator, value.denominator)


@_remembered
def _number(numerator: int | fmpz, denominator: int | fmpz) -> Term:
    return make("number", (), str(fmpq(numerator, denominator)))


def variable(name: str, sort: str, integer: bool = False) -> Term:
    return make(sort, (), name, integer)


def quantity(name: str, sign: int) -> Term:
    """An unknown function of the scales."""
    return make("quantity", (), name, sign=sign)


def function(name: str, sign: int) -> Term:
    """An unknown function of its indices and of the scales. It is no number: only its members are."""
    return make("function", (), name, sign=sign)


@_remembered
def member(unknown: Term, *indices: Term) -> Term:
    """`a[l + 1]` and `a[1 + l]` are one term."""
    return make("quantity", (), unknown.name, sign=unknown.sign, indices=tuple(map(collected, indices)))


def hole(position: int) -> Term:
    """Stands for an index, counted from 1, in the formula that `substitute` puts for a function."""
    return variable(f"#{position}", "index")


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


@_remembered
def add(*terms: Term) -> Term:
    numbers, parts = _flat("add", terms)
    if len(numbers) > 1:
        numbers = [number(sum((n.value for n in numbers), fmpq(0)))]
    return _joined("add", parts + [n for n in numbers if n is not ZERO], ZERO)


@_remembered
def mul(*terms: Term) -> Term:
    numbers, parts = _flat("mul", terms)
    while len(numbers) > 1:
        numbers.append(number(numbers.pop().value * numbers.pop().value))
    return _joined("mul", [n for n in numbers if n is not ONE] + parts, ONE)


@_remembered
def power(base: Term, exponent: Term) -> Term:
    if exponent is ONE:
        return base
    if is_whole(exponent) and base.op == "number" and base is not ZERO:
        times = int(exponent.value.p)
        if base.value.height_bits() * abs(times) <= _FOLDED_BITS:
            return number(base.value**times)
    return make("pow", (base, exponent))


def rebuilt(op: str, args: tuple[Term, ...]) -> Term:
    """The operator applied to these arguments, with numbers folded."""
    operator = OPERATORS[op]
    if operator.build:
        return operator.build(*args)
    if operator.rational and all(arg.op == "number" for arg in args):
        value = operator.rational(*[arg.value for arg in args])
        if value is not None:
            return number(value)
    return make(op, args)


def minimum(*terms: Term) -> Term:
    return rebuilt("min", terms) if len(terms) > 1 else terms[0]


def maximum(*terms: Term) -> Term:
    return rebuilt("max", terms) if len(terms) > 1 else terms[0]


@_remembered
def ln(term: Term) -> Term:
    return make("ln", (term,))


def floored_log(term: Term) -> Term:
    """max(1, ln term)."""
    return make("log", (term,))


@_remembered
def exp(term: Term) -> Term:
    return make("exp", (term,))


def ceil(term: Term) -> Term:
    return rebuilt("ceil", (term,))


def summation(index: Term, low: Term, high: Term, body: Term) -> Term:
    """The sum of `body` over the integers `index` with low <= index <= high."""
    return make("sum", (index, low, high, body))


def is_whole(term: Term) -> bool:
    """Whether it is a number, and an integer."""
    return term.op == "number" and term.value.q == 1


def is_integer(term: Term) -> bool:
    """Whether its shape makes it one."""
    if not term.args:
        return term.integer or is_whole(term)
    test = OPERATORS[term.op].is_integer
    return bool(test and test(term))


def linear(term: Term) -> dict[Term, fmpq]:
    """The term as a sum of multiples of its atoms."""
    if term.op == "number":
        return {ONE: term.value}
    if term.op == "add":
        total: dict[Term, fmpq] = {}
        for arg in term.args:
            for atom, amount in linear(arg).items():
                total[atom] = total.get(atom, fmpq(0)) + amount
        return total
    if term.op != "mul":
        return {term: fmpq(1)}
    if term.args[0].op == "number":
        return {atom: term.args[0].value * amount for atom, amount in linear(mul(*term.args[1:])).items()}
    return {mul(*sorted(map(collected, term.args), key=repr)): fmpq(1)}


@_remembered
def collected(term: Term) -> Term:
    """With like terms collected, in one order."""
    if not term.args:
        return term
    parts = sorted(linear(term).items(), key=lambda part: repr(part[0]))
    return add(*(number(amount) * atom for atom, amount in parts if amount))


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces free variables, all at once. An index that would capture a variable is renamed.

    The value of a function is a function, or a formula in `hole`s.
    """
    if values.keys().isdisjoint(term.free) and term not in values:
        return term
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if not part.args and (part in values or not part.function):
            return values.get(part, part)
        if part not in done:
            done[part] = changed(part) if any(name in values for name in part.free) else part
        return done[part]

    def changed(part: Term) -> Term:
        if part.function:
            indices, value = [visit(index) for index in part.indices], visit(part.function)
            if value.op == "function":
                return member(value, *indices)
            return substitute(value, {hole(position): i for position, i in enumerate(indices, 1)})
        if not OPERATORS[part.op].binds:
            args = tuple(map(visit, part.args))
            return make(part.op, args, part.name) if part.name else rebuilt(part.op, args)
        index, *ends, body = part.args
        inner = {name: values[name] for name in body.free if name in values and index not in name.free}
        taken = (body.free - {index}).union(*[value.free for value in inner.values()])
        fresh = index
        while fresh in taken:
            fresh = variable(fresh.name + "'", "index", index.integer)
        return make(part.op, (fresh, *map(visit, ends), substitute(body, {**inner, index: fresh})))

    return visit(term)


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replaces whole subterms, the outermost first. Under a sum or in a subscript, only variables."""
    known = dict(values)

    def visit(part: Term) -> Term:
        if part not in known:
            is_opaque = not part.args or part.name or OPERATORS[part.op].binds
            known[part] = (
                substitute(part, values) if is_opaque else rebuilt(part.op, tuple(map(visit, part.args)))
            )
        return known[part]

    return visit(term)


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost and leftmost first."""
    return iter(_subterms(terms))


@lru_cache(2048)
def _subterms(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    seen: dict[Term, None] = {}
    stack = list(terms[::-1])
    while stack:
        part = stack.pop()
        if part not in seen:
            seen[part] = None
            if part.args:
                stack += part.args[::-1]
            elif part.function:
                stack += (*part.indices[::-1], part.function)
    return tuple(seen)


def variables(*terms: Term) -> list[Term]:
    """The free variables, in order of appearance."""
    return list(_variables(terms))


@lru_cache(2048)
def _variables(terms: tuple[Term, ...]) -> tuple[Term, ...]:
    free = _NO_VARIABLES.union(*[term.free for term in terms])
    return tuple(filter(free.__contains__, _subterms(terms)))
