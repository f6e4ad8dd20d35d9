"""What .bnd text and LaTeX share: signs, the order of terms, fractions, and where brackets are needed."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

from bnd.kernel.binders import ends, has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import CONSTANT, TOLERANCE, approach
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import HALF, MINUS_ONE, ONE, ZERO, Term, add, ln, mul, number, substitute, variable
from bnd.kernel.theories.gamma import PI
from bnd.kernel.theories.landau import INFINITY, ORDERS, UNNAMED
from bnd.notation import logs

# How tightly a formula binds. OPERATOR is a summation sign, which reaches over the product to its right.
SUM, SIGNED, OPERATOR, PRODUCT, POWER, FACTORIAL, ATOM = range(7)
_HOLE = re.compile(
    r"(?:(?<=[{(\[,<>=])|(?<=[,<>=] ))#(?P<whole>[0-9]+)(?P<shift>[-+][0-9]+)?(?=[})\],])"
    r"|#(?P<part>[0-9]+)"
)
# The word of each binder with a range.
RANGED = {"sum": "sum", "prod": "prod", "greatest": "max", "least": "min", "integral": "integral"}
RANGED |= {"series": "sum", "infinite_product": "prod", "tail_integral": "integral"}
_REVERSED = {"<": ">", "<=": ">=", "=": "=", "!=": "!="}
_ORDER_OF = {CONSTANT: "O", ONE / CONSTANT: "Omega", TOLERANCE: "o"}  # of a product with this factor


class Formula(NamedTuple):
    text: str
    binding: int = ATOM


def unsigned(term: Term) -> Term | None:
    """x if `term` is written -x."""
    first, *rest = term.args if term.op == "mul" else (term,)
    return mul(number(-first.value), *rest) if first.op == "number" and first.value < 0 else None


def _binding(name: str) -> int:
    r"""The square of `\mathbb{E}|X|` needs brackets, or it would be the mean of the square.

    So does that of `E^n`, and a product with a term that has no bracket at its end to stop it.
    """
    if name.isidentifier():
        return ATOM
    outline = name
    while (shorter := re.sub(r"[({[][^(){}[\]]*[)}\]]", "@", outline)) != outline:
        outline = shorter
    mean = re.match(
        r"(?:\\(?:mathbb|operatorname|mathop)@|\\Pr|[𝔼ℙ])(?:_@|_\w+)?\s*(?:\\left|\\[bB]igg?l?|\\)?", outline
    )
    if re.match(r"\\(sup|inf|max|min|sum|int)(?![A-Za-z])", outline) or (
        mean and re.match(r"\\?[A-Za-z]", outline[mean.end() :])
    ):
        return SUM
    is_open = (mean or re.match(r"(E|\\mathbf@)\\?\|", outline)) and name[-1] not in ")]"
    return POWER if is_open or re.search(r"\^(@|\w+)$|\^(@|\\top|T)\s*[^|]+$", outline) else ATOM


def _has_order(term: Term) -> bool:
    return not term.free.isdisjoint((UNNAMED, CONSTANT, TOLERANCE))


def _subtracted(term: Term) -> Iterator[Term]:
    """Its differences outside exponents."""
    if term.op == "add" and any(map(unsigned, term.args)):
        yield term
    elif term.varies and term.op != "exp":
        for part in term.args[:1] if term.op == "pow" else term.args or term.indices:
            yield from _subtracted(part)


def _free_in_body(whole: Term) -> frozenset[Term]:
    return whole.args[-1].free - {whole.args[0]}


def _looks_positive(constant: Term) -> bool:
    """A printer has no assumptions, so a constant that may be positive is, unless it is written `-c`."""
    return unsigned(constant) is None and bool(shape_sign(constant) & POSITIVE)


def _with_powers(factors: tuple[Term, ...]) -> list[Term]:
    """`C*C` is written `C^2`."""
    written: list[Term] = []
    for factor, run in groupby(factors):
        copies = list(run)
        written += [factor ** number(len(copies))] if factor.op == "param" else copies
    return written


def _over_and_under(term: Term) -> tuple[list[Term], list[Term]]:
    over: list[Term] = []
    under: list[Term] = []
    for factor in _with_powers(term.args) if term.op == "mul" else (term,):
        if factor.op == "number":
            over.append(number(int(factor.value.p)))
            under.append(number(int(factor.value.q)))
        elif factor.op == "pow" and factor.args[1] is MINUS_ONE:
            under.append(factor.args[0])
        else:
            over.append(factor)
    return [factor for factor in over if factor is not ONE], [factor for factor in under if factor is not ONE]


class Layout(ABC):
    """Walks a term; a subclass supplies the spelling."""

    infinity: str
    is_source = False  # it has to read back. Elsewhere `ln` is exact as it stands.

    def __init__(self, subject: Term | Claim, exact_logs: bool | None) -> None:
        """`exact_logs` is whether a term will stand in an exact line, or None if that is not known."""
        self.terms = sides(subject) if isinstance(subject, Claim) else [subject]
        self.exact_logs = subject.op not in ("<~", "->") if isinstance(subject, Claim) else exact_logs
        self._magnifiers: frozenset[Term] = frozenset()  # the names in the powers around what is written
        self._in_exponent = False
        self._listed = subject.depends if isinstance(subject, Claim) else None

    @cached_property
    def _in_differences(self) -> frozenset[Term]:
        return logs.arguments([part for term in self.terms for part in _subtracted(term)], "ln", "log")

    @cached_property
    def _exact(self) -> frozenset[Term]:
        return logs.arguments(self.terms if self.is_source else (), "ln")

    def _logarithm(self, term: Term) -> Formula:
        """`log` and `ln` are one function to the language, which floors it only in some places."""
        argument = term.args[0]
        if term.name == logs.LITERAL:
            return Formula(self.call(term.op, [self.write(argument)]))
        is_read_exactly = self.exact_logs or not argument.varies or argument in self._in_differences
        way = None if is_read_exactly else logs.growth(argument, _looks_positive)
        if term.op == "ln":
            is_marked = self.is_source and way and self.exact_logs is not None and not self._in_exponent
            written = self.write(argument)
            return Formula(self.call("ln", [self.call("abs", [written]) if is_marked else written]))
        inner = self.write(ln(argument)) if way == logs.SHRINKS else self.call("log", [self.write(argument)])
        is_floored = way == logs.GROWS and self._magnifiers <= argument.free
        if is_floored and (self.exact_logs is None or argument not in self._exact):
            return Formula(inner)
        return Formula(self.call("max", ["1", inner]))

    def filled(self, template: str, indices: tuple[Term, ...]) -> str:
        """Puts indices in the holes `#1` and `#1+1`. One that is not all of a bracket may need its own."""

        def fill(hole: re.Match[str]) -> str:
            if hole["whole"]:
                return self.write(add(indices[int(hole["whole"]) - 1], number(int(hole["shift"] or 0))))
            before, after = (
                template[place : place + 1].isalpha() for place in (hole.start() - 1, hole.end())
            )
            return " " * before + self.operand(indices[int(hole["part"]) - 1], ATOM) + " " * after

        return _HOLE.sub(fill, template)

    def write(self, subject: Term | Claim) -> str:
        return self.claim(subject) if isinstance(subject, Claim) else self.formula(subject).text

    def claim(self, claim: Claim) -> str:
        left, op, right = claim.left, claim.op, claim.right
        if end := approach(claim):
            return self.claim(Claim(end[0], "->", INFINITY if end[1] else ZERO))
        if (left, op) == (ONE / TOLERANCE, "<="):
            return self.claim(Claim(right, "->", INFINITY))
        if (op, right) == ("<=", -(ONE / TOLERANCE)):
            return self.claim(Claim(left, "->", -INFINITY))
        if op == "=" and left.op == "ceil" and left.args[0] is right:
            return self.is_integer(self.write(right))
        if op in _REVERSED and left.op == "number" and right.op != "number" and not _has_order(right):
            left, op, right = right, _REVERSED[op], left
        elif _has_order(left) and not _has_order(right):
            left, op, right = right, _REVERSED.get(op, ">~"), left
        depends = self._list() if "~" in op else None
        return f"{self.write(left)} {self.relation(op, depends)} {self.write(right)}"

    def _list(self) -> list[str] | None:
        return None if self._listed is None else [self.write(param) for param in self._listed]

    def _order(self, name: str, size: Term) -> Formula:
        """Its logs are as in a `<~` line."""
        outer = self.exact_logs, self._magnifiers, self._in_exponent
        self.exact_logs, self._magnifiers, self._in_exponent = None, frozenset(), False
        inner = self.write(size)
        self.exact_logs, self._magnifiers, self._in_exponent = outer
        return Formula(self.order(name, None if name == "o" else self._list()) + self.bracketed(inner))

    @contextmanager
    def _magnified(self, whole: Term, in_exponent: bool = False) -> Iterator[None]:
        """Here a floor that other names magnify is not read, so it has to be written out."""
        outer = self._magnifiers, self._in_exponent
        if self.exact_logs is not None:
            self._magnifiers |= {name for name in whole.free if name.varies or self._is_unlisted(name)}
        self._in_exponent |= in_exponent
        yield
        self._magnifiers, self._in_exponent = outer

    def _is_unlisted(self, name: Term) -> bool:
        return self._listed is not None and name.op == "param" and name not in self._listed

    def formula(self, term: Term) -> Formula:
        if term.op in ORDERS:
            return self._order(term.op, term.args[0])
        if term is INFINITY:
            return Formula(self.infinity)
        if (magnitude := unsigned(term)) is not None:
            return Formula("-" + self.operand(magnitude, OPERATOR), SIGNED)
        factors = term.args if term.op == "mul" else (term,)
        for factor in (factor for factor in factors if factor in _ORDER_OF):
            return self._order(_ORDER_OF[factor], mul(*[other for other in factors if other is not factor]))
        if term.op == "number" and term.value.q == 1:
            return Formula(term.name)
        if term.op in ("number", "mul") or (term.op == "pow" and term.args[1] is MINUS_ONE):
            over, under = _over_and_under(term)
            return self.fraction(over, under) if under else self.factors(over)
        if term.function:
            with self._magnified(add(*term.indices)):
                return Formula(self.member(term.name, term.indices), _binding(term.name))
        if not term.args:
            return Formula(self.name(term.name), _binding(term.name))
        if term.op == "add":
            return self._terms(term.args)
        if term is PI:
            return Formula(self.name("pi"))
        if term.op == "derivative":
            return self._derivative(term)
        if has_range(term):
            low, high = ends(term)
            return self.ranged(RANGED[term.op], term.args[0], low, high or INFINITY, term.args[-1])
        if term.op == "factorial":
            with self._magnified(term):
                return Formula(self.operand(term.args[0], ATOM) + "!", FACTORIAL)
        if term.op in ("ln", "log"):
            return self._logarithm(term)
        if term.op != "pow":
            with self._magnified(term if term.op in ("exp", *logs.FACTORIALS) else ONE, term.op == "exp"):
                return Formula(self.call(term.op, [self.write(arg) for arg in term.args]))
        base, exponent = term.args
        if exponent is HALF or exponent.op == "degree":
            return Formula(self.call("sqrt" if exponent is HALF else "poly", [self.write(base)]))
        with self._magnified(term if exponent.varies else ONE):
            written = self.operand(base, ATOM)
            with self._magnified(term, in_exponent=True):
                return Formula(f"{written}^{self.exponent(exponent)}", POWER)

    def _derivative(self, term: Term) -> Formula:
        index, point, body = term.args
        inner, own, primes = body, index, "'"
        while inner.op == "derivative" and inner.args[1] is own and own not in _free_in_body(inner):
            own, inner, primes = inner.args[0], inner.args[2], primes + "'"
        name = re.fullmatch(r"([^\W_]+)([(\[](?:#[0-9](?:, )?)+[)\]])", inner.name)
        if name and inner.indices[-1] is own and not any(own in other.free for other in inner.indices[:-1]):
            return Formula(self.member(name[1] + primes + name[2], (*inner.indices[:-1], point)))
        is_letter = point.op == "index" and not point.integer and re.fullmatch("[A-Za-z]", point.name)
        if is_letter and point not in _free_in_body(term):
            return self.derivative(point, None, substitute(body, {index: point}))
        taken = {name.name for name in _free_in_body(term)}
        own = variable(next(s for n in count() if (s := "s" + "'" * n) not in taken), "index")
        return self.derivative(own, point, substitute(body, {index: own}))

    def operand(self, term: Term, binding: int) -> str:
        return self.at_least(self.formula(term), binding)

    def at_least(self, formula: Formula, binding: int) -> str:
        return formula.text if formula.binding >= binding else self.bracketed(formula.text)

    def factors(self, factors: list[Term]) -> Formula:
        if len(factors) < 2:
            return self.formula(factors[0] if factors else ONE)
        written = [self.operand(factor, PRODUCT) for factor in factors]
        return Formula(self.product(written, any(factor.varies for factor in factors)), PRODUCT)

    def _terms(self, terms: tuple[Term, ...]) -> Formula:
        rest = sorted(terms, key=_has_order)
        # A person writes 1 - a, not -a + 1.
        first = rest.pop(
            next((i for i, term in enumerate(rest) if unsigned(term) is None and not _has_order(term)), 0)
        )
        parts = [self.write(first)]
        for term in rest:
            magnitude = unsigned(term)
            parts += ("-" if magnitude else "+", self.operand(magnitude or term, OPERATOR))
        return Formula(" ".join(parts), SUM)

    @abstractmethod
    def member(self, template: str, indices: tuple[Term, ...]) -> str: ...

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def bracketed(self, inner: str) -> str: ...

    @abstractmethod
    def call(self, function: str, args: list[str]) -> str: ...

    @abstractmethod
    def product(self, factors: list[str], varies: bool) -> str: ...

    @abstractmethod
    def fraction(self, over: list[Term], under: list[Term]) -> Formula: ...

    @abstractmethod
    def exponent(self, exponent: Term) -> str: ...

    @abstractmethod
    def ranged(self, word: str, index: Term, low: Term, high: Term, body: Term) -> Formula: ...

    @abstractmethod
    def derivative(self, index: Term, point: Term | None, body: Term) -> Formula:
        """Without a `point`, it is taken at the index itself."""

    @abstractmethod
    def relation(self, op: str, depends: list[str] | None) -> str: ...

    @abstractmethod
    def order(self, name: str, depends: list[str] | None) -> str: ...

    @abstractmethod
    def is_integer(self, value: str) -> str: ...
