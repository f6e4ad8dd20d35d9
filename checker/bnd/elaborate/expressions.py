"""Expressions to terms: names are resolved, `let`s written out, and `log` and slack given their meaning."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.elaborate.draft import Draft, has
from bnd.elaborate.scope import Symbol
from bnd.elaborate.sizes import Expansions, check_digits, check_operands
from bnd.kernel import terms
from bnd.kernel.terms import HALF, MINUS_ONE, ONE, SCALES, TWO, Term, mul, power, variable
from bnd.limits import MAX_LET_EXPANSIONS
from bnd.notation import text
from bnd.syntax.tree import Apply, Expression, Indexed, Let, Name, Number, Operation, Sum

EULER = terms.exp(ONE)
_PLAIN_OPERATIONS: dict[str, Callable[..., Term]] = {
    "+": terms.add,
    "*": mul,
    "-": Term.__sub__,
    "neg": Term.__neg__,
    "sqrt": lambda term: power(term, HALF),
}


class Mode(NamedTuple):
    exact_logs: bool = False
    in_given: bool = False  # where a slack stands for every positive value
    hides_factors: bool = True  # where `h^3/2` as a half of h^3 would be pointless, so may be a slip


Locals = Mapping[str, Term]


class Evaluator:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.scope = draft, draft.scope
        self.spans: dict[Term, Span] = {}  # where the current line's terms were written
        self.let_spans: dict[Term, Span] = {}
        self.poly_arguments: dict[Term, list[tuple[Term, Span]]] = {}  # by degree
        self.used_lets: set[str] = set()
        self._expanded: dict[tuple[str, Mode, Term | None], Term] = {}
        self._open_lets: list[str] = []
        self._expansions_left = MAX_LET_EXPANSIONS
        self._polynomials = Expansions()

    def term(self, node: Expression, mode: Mode, local: Locals) -> Term:
        if isinstance(node, Operation):
            if node.op == "group":
                return self.term(node.args[0], mode, local)
            term = self._operation(node, mode, local)
        elif isinstance(node, Name):
            factors = self._named(node, mode, local)
            term = factors[0] if len(factors) == 1 else mul(*factors)
        elif isinstance(node, Number):
            term = _number(node.value.as_integer_ratio())
        elif isinstance(node, Sum):
            term = self._sum(node, mode, local)
        else:
            term = mul(*self._applied(node, mode, local))
        if term.args and not term.varies:
            self._polynomials.measure(term, node.span)
        return self._placed(term, node.span)

    def expand(self, let: Let, mode: Mode, argument: Term | None, span: Span) -> Term:
        name = let.name.name
        key = (name, mode, argument)
        if key in self._expanded:
            return self._expanded[key]
        if name in self._open_lets:
            cycle = " -> ".join([*self._open_lets[self._open_lets.index(name) :], name])
            raise InputError(span, f"`{name}` is defined in terms of itself: {cycle}")
        self._expansions_left -= 1
        if self._expansions_left < 0:
            message = (
                f"this block expands its `let`s more than {MAX_LET_EXPANSIONS:,} times, which is the limit"
            )
            raise InputError(self.draft.source.name.span, message)
        self.used_lets.add(name)
        self._open_lets.append(name)
        try:
            term = self.term(let.value, mode, {let.index.name: argument} if let.index and argument else {})
        finally:
            self._open_lets.pop()
        if not has(term.free, "degree"):  # each use of a `poly` has a degree of its own
            self._expanded[key] = term
        return term

    def _placed(self, term: Term, span: Span) -> Term:
        (self.let_spans if self._open_lets else self.spans)[term] = span
        return term

    def _named(self, node: Name, mode: Mode, local: Locals) -> list[Term]:
        """One factor, or one for each letter of a run such as `CM`."""
        if not node.owner and node.name in local:
            return [local[node.name]]
        if symbol := self.scope.find(node):
            return [self._value(symbol, node, mode)]
        if node.name == "e":
            return [EULER]
        if node.name.isalpha() and all(letter in self.scope.names or letter in local for letter in node.name):
            return [self.term(Name(node.span, letter), mode, local) for letter in node.name]
        raise self.scope.unknown(node)

    def _value(self, symbol: Symbol, node: Name, mode: Mode) -> Term:
        if _is_family(symbol):
            example = f"{node.name}[0]" if symbol.let else f"{node.name}(0)"
            raise InputError(node.span, f"`{node.name}` is a family", f"give it an index, as in `{example}`")
        if symbol.let:
            return self.expand(symbol.let, mode, None, node.span)
        return variable(symbol.name, "slack") if symbol.role == "slack" and mode.in_given else symbol.term

    def _applied(self, node: Apply | Indexed, mode: Mode, local: Locals) -> list[Term]:
        """A member of a family, or the factors of a product without a sign."""
        head = node.head
        symbol = None if head.name in local and not head.owner else self.scope.find(head)
        args = node.args if isinstance(node, Apply) else (node.index,)
        if symbol and _is_family(symbol):
            if len(args) != 1:
                raise InputError(node.span, f"`{head.name}` takes one index, not {len(args)}")
            argument = self.term(args[0], mode._replace(hides_factors=False), local)
            if symbol.let:
                return [self.expand(symbol.let, mode, argument, node.span)]
            return [self._member(symbol, argument, node)]
        factors = self._named(head, mode, local)
        if isinstance(node, Indexed) or len(args) != 1:
            hint = "for a product, write `*` and round brackets"
            raise InputError(node.span, f"`{head.name}` is neither a function nor a family", hint)
        factor = self.term(args[0], mode, local)
        if symbol and symbol.role == "quantity" and isinstance(args[0], Name | Number):
            x, y = head.name, text(factor)
            raise _two_readings(node.span, f"`{x}` as a function of `{y}`, which is just `{x}`", f"`{x}*{y}`")
        return [*factors, factor]

    def _member(self, family: Symbol, argument: Term, node: Apply | Indexed) -> Term:
        name = node.head.name
        for culprit in terms.variables(argument):
            if culprit.op != "param":
                noun = {"index": "the index of a sum", "quantity": "a quantity", "slack": "slack"}
                message = (
                    f"the constant of `{name}(j)` depends on j, so its argument cannot hold "
                    f"`{text(culprit)}`, which is {noun.get(culprit.op, 'a scale')}"
                )
                hint = f"every quantity is already a function of the scales; a plain one is written `{name}`"
                raise InputError(node.span, message, hint if "." not in family.name else "")
        return terms.member(family.term, argument)

    def _sum(self, node: Sum, mode: Mode, local: Locals) -> Term:
        low, high = (
            self.term(end, mode._replace(hides_factors=False), local) for end in (node.low, node.high)
        )
        taken = {name.name for value in local.values() for name in value.free}
        name = node.index.name
        while name in taken or name in self.scope.names:
            name += "'"
        index = variable(name, "index", True)
        body = self.term(node.body, mode, {**local, node.index.name: index})
        check_operands((low, high, body), node.span)
        return terms.summation(index, low, high, body)

    def _operation(self, node: Operation, mode: Mode, local: Locals) -> Term:
        op = node.op
        if op == "^":
            return self._power(node, mode, local)
        if op == "exp":
            return self._exp(node.args[0], mode, local)
        args = [self.term(arg, mode, local) for arg in node.args]
        check_operands(args, node.span)
        if op in ("+", "-", "*", "/") and (
            len(args) > 2 or not (args[0].free or args[1].free) or self._open_lets
        ):
            check_digits(args, node.span)
        if op in _PLAIN_OPERATIONS:
            return _PLAIN_OPERATIONS[op](*args)
        if op == "/":
            self._check_quotient(node, args[1], mode, local)
            return mul(args[0], self._placed(power(args[1], MINUS_ONE), node.args[1].span))
        if op == "poly":
            degree = self.draft.new_degree()
            self.poly_arguments[degree] = [
                (arg, part.span) for arg, part in zip(args, node.args, strict=True)
            ]
            return power(mul(*args), degree)
        if op not in ("log", "log2"):
            return terms.rebuilt(op, tuple(args))
        logarithm = terms.floored_log if args[0].varies and not mode.exact_logs else terms.ln
        natural = self._placed(logarithm(args[0]), node.span)
        return natural / terms.ln(TWO) if op == "log2" else natural

    def _exp(self, node: Expression, mode: Mode, local: Locals) -> Term:
        exponent = self.term(node, mode._replace(hides_factors=False), local)
        self._polynomials.measure(exponent, node.span)
        return terms.exp(exponent)

    def _power(self, node: Operation, mode: Mode, local: Locals) -> Term:
        """In `CM^2` and in `M(a + b)^2`, the power is of the last factor."""
        *before, base = self._factors(node.args[0], mode, local)
        if base is EULER:
            return mul(*before, self._exp(node.args[1], mode, local))
        exponent = self.term(node.args[1], mode, local)
        self._polynomials.measure(exponent, node.args[1].span)
        check_operands((base, exponent), node.span)
        if run := self._unsigned_product(node.args[1], mode, local):
            x, first, rest = _bracketed(base), text(run[0]), _bracketed(mul(*run[1:]))
            raise _two_readings(node.span, f"`{x}^({text(exponent)})`", f"`{x}^{first} * {rest}`")
        raised = self._placed(power(base, exponent), node.span)
        return mul(*before, raised) if before else raised

    def _factors(self, node: Expression, mode: Mode, local: Locals) -> list[Term]:
        if isinstance(node, Name):
            factors = self._named(node, mode, local)
        elif isinstance(node, Apply):
            factors = self._applied(node, mode, local)
        else:
            return [self.term(node, mode, local)]
        self._placed(factors[-1], node.span)
        return factors

    def _unsigned_product(self, node: Expression, mode: Mode, local: Locals) -> list[Term]:
        """The factors, if this starts with a product that has neither a sign nor brackets around it."""
        while isinstance(node, Operation) and node.op in ("neg", "^"):
            node = node.args[0]
        if isinstance(node, Apply) or (isinstance(node, Name) and node.name not in self.scope.names):
            factors = self._factors(node, mode, local)
            return factors if len(factors) > 1 else []
        return []

    def _check_quotient(self, node: Operation, divisor: Term, mode: Mode, local: Locals) -> None:
        if run := self._unsigned_product(node.args[1], mode, local):
            x, first = _bracketed(self.term(node.args[0], mode, local)), text(run[0])
            rest = _bracketed(mul(*divisor.args[1:]) if divisor.op == "mul" else run[1])
            raise _two_readings(node.span, f"`{x}/({text(divisor)})`", f"`({x}/{first})*{rest}`")
        last = node.args[0]
        while isinstance(last, Operation) and last.op in ("*", "/", "neg"):
            last = last.args[-1]
        if not mode.hides_factors or divisor.varies or not isinstance(last, Operation) or last.op != "^":
            return
        bare = last.args[1]
        while isinstance(bare, Operation) and bare.op == "neg":
            bare = bare.args[0]
        if isinstance(bare, Number | Name):
            base = self._factors(last.args[0], mode, local)[-1]
            if has(base.free, *SCALES):
                x, y, z = _bracketed(base), text(self.term(last.args[1], mode, local)), _bracketed(divisor)
                span = last.span._replace(end_line=node.span.end_line, end_column=node.span.end_column)
                raise _two_readings(span, f"`{x}^({y}/{z})`", f"`({x}^{y})/{z}`")


@lru_cache(256)
def _number(ratio: tuple[int, int]) -> Term:
    return terms.number(Fraction(*ratio))


def _is_family(symbol: Symbol) -> bool:
    return symbol.role == "family" or bool(symbol.let and symbol.let.index)


def _bracketed(term: Term) -> str:
    is_compound = term.op in ("add", "mul", "pow") or "/" in term.name
    return f"({text(term)})" if is_compound else text(term)


def _two_readings(span: Span, one: str, other: str) -> InputError:
    return InputError(span, f"this has two readings: {one} or {other}", "write the one that you mean")
