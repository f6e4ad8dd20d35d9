"""Expressions to terms: names are resolved, `let`s written out, and `log` and slack given their meaning."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.elaborate.binders import Reader, bound_term, with_its_reach
from bnd.elaborate.draft import Draft, has, named
from bnd.elaborate.exponent_logs import LogFloors, has_a_leading_term, without_floors
from bnd.elaborate.index_logs import has_exact_index_log, indices_of
from bnd.elaborate.known import Known
from bnd.elaborate.scope import CONSTANT_ROLES, Symbol
from bnd.elaborate.sizes import Expansions, check_digits, check_operands
from bnd.kernel import terms
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import log_sign, shape_sign
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import HALF, MINUS_ONE, ONE, SCALES, TWO, ZERO, Term, mul, power, variable
from bnd.kernel.theories.gamma import PI
from bnd.kernel.theories.landau import ORDERS, order
from bnd.limits import MAX_LET_EXPANSIONS
from bnd.notation import logs, text
from bnd.notation.layout import unsigned
from bnd.syntax.tree import (
    Apply,
    Assert,
    Binder,
    Choose,
    Expression,
    Indexed,
    Let,
    Name,
    NamedTerm,
    Number,
    Operation,
)
from bnd.syntax.walk import descendants, mentions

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
    in_exponent: bool = False  # where a difference leaves its logs as they are
    subtracted: frozenset[Term] = frozenset()  # the arguments of the line's logs that stand in a difference
    when: tuple[Claim, ...] = ()
    takes_orders: bool = False  # where an O term may stand
    indices: tuple[Term, ...] = ()  # of the line
    in_exact_claim: bool = False  # outside its O terms
    has_finite_limit: bool = False  # other than 0, so that the first terms of a sum count
    ranges: tuple[Claim, ...] = ()  # of the indices that are in scope
    summed: tuple[Term, ...] = ()  # the indices of the sums and integrals around it
    listed: frozenset[str] | None = None  # the parameters on which the constant may depend

    def unlisted(self, term: Term) -> bool:
        """Whether it has a parameter on which the constant may not depend."""
        return self.listed is not None and any(n.name not in self.listed for n in named(("param",), term))

    def listing(self, depends: Sequence[Name] | None) -> Mode:
        return self if depends is None else self._replace(listed=frozenset(name.name for name in depends))


Locals = Mapping[str, Term]
EXACT = Mode(exact_logs=True, hides_factors=False)
_FLIPPED = {">": "<", ">=": "<=", ">~": "<~"}


def ordered(left: Term, op: str, right: Term, depends: tuple[Term, ...] | None = None) -> Claim:
    """With the smaller side first."""
    return Claim(right, _FLIPPED[op], left, depends) if op in _FLIPPED else Claim(left, op, right, depends)


def let_name(let: Let) -> str:
    return let.name.name + "[]" * bool(let.indices)


class _EveryTerm:
    def __contains__(self, term: object) -> bool:
        return True


class Evaluator:
    def __init__(self, draft: Draft, keeps_floors: bool = False) -> None:
        self.draft, self.scope = draft, draft.scope
        self.spans: dict[Term, Span] = {}  # where the current line's terms were written
        self.let_spans: dict[Term, Span] = {}
        self.poly_arguments: dict[Term, list[tuple[Term, Span]]] = {}  # by degree
        self.orders: list[Operation] = []  # of the current claim
        self.signed: list[Term] = []  # what the current line's O terms need to be >= 0
        self.used_lets: set[str] = set()
        self._expanded: dict[tuple[str, Mode, tuple[Term, ...]], Term] = {}
        self.has_subtracted_log = False
        self._floored_by_hand: set[Term] = set()
        kept: Container[Term] = _EveryTerm() if keeps_floors else self._floored_by_hand
        self.floors = LogFloors(draft, kept, self._with_all_floors, self._reaches_two)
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
        elif isinstance(node, Binder):
            term = self._binder(node, mode, local)
        else:
            assert not isinstance(node, NamedTerm)
            term = mul(*self._applied(node, mode, local))
        if term.args and not term.varies:
            self._polynomials.measure(term, node.span)
        return self._placed(term, node.span)

    def expand(self, let: Let, mode: Mode, arguments: tuple[Term, ...], span: Span, around: Locals) -> Term:
        """The indices that are `around` it are out of its sight, but its sums must not take their names."""
        name, mode = let_name(let), mode._replace(takes_orders=False)
        hidden = {f" {own}": index for own, index in around.items()} if self._has_a_binder else {}
        key = (name, mode, (*arguments, *hidden.values()))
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
            term = self.term(
                let.value, mode, hidden | {i.name: a for i, a in zip(let.indices, arguments, strict=True)}
            )
        finally:
            self._open_lets.pop()
        if not has(term.free, "degree"):  # each use of a `poly` has a degree of its own
            self._expanded[key] = term
            self.draft.abbreviations[let.name.name, arguments, term] = None
        return term

    @cached_property
    def _has_a_binder(self) -> bool:
        """In a `let`."""
        lets = [line.value for line in self.draft.source.lines if isinstance(line, Let)]
        return any(isinstance(node, Binder) for value in lets for node in descendants(value))

    def _placed(self, term: Term, span: Span) -> Term:
        (self.let_spans if self._open_lets else self.spans)[term] = span
        return term

    def _named(self, node: Name, mode: Mode, local: Locals) -> list[Term]:
        """One factor, or one for each letter of a run such as `CM`."""
        if not node.owner and node.name in local:
            return [local[node.name]]
        if symbol := self.scope.find(node):
            return [self._value(symbol, node, mode, local)]
        if node.name == "e":
            return [EULER]
        if node.name == "pi":
            return [PI]
        if node.name.isalpha() and all(letter in self.scope.names or letter in local for letter in node.name):
            return [self.term(Name(node.span, letter), mode, local) for letter in node.name]
        raise self.scope.unknown(node)

    def _value(self, symbol: Symbol, node: Name, mode: Mode, local: Locals) -> Term:
        if symbol.arity:
            example = f"{node.name}(0)" if symbol.role == "family" else f"{node.name}[0]"
            noun = "a family" if symbol.role == "family" else "a sequence"
            raise InputError(node.span, f"`{node.name}` is {noun}", f"give it an index, as in `{example}`")
        if symbol.let:
            return self.expand(symbol.let, mode, (), node.span, local)
        return variable(symbol.name, "slack") if symbol.role == "slack" and mode.in_given else symbol.term

    def _applied(self, node: Apply | Indexed, mode: Mode, local: Locals) -> list[Term]:
        """A member, a named term, or the factors of a product without a sign."""
        head, args = node.head, node.args
        symbol = None if head.name in local and not head.owner else self.scope.find(head)
        if symbol and not args:
            return [symbol.term]
        if symbol and symbol.arity:
            if len(args) != symbol.arity:
                count = "one index" if symbol.arity == 1 else f"{symbol.arity} indices"
                raise InputError(node.span, f"`{symbol.name}` takes {count}, not {len(args)}")
            arguments = tuple(self.term(arg, self._in_index(node, mode), local) for arg in args)
            if symbol.let:
                return [self.expand(symbol.let, mode, arguments, node.span, local)]
            arguments = tuple(self.floors.lowered(arg, (), None) for arg in arguments)
            (_check_argument if symbol.role == "family" else _check_indices)(symbol, arguments, node)
            return [terms.member(symbol.term, *arguments)]
        if isinstance(node, Indexed):
            a = head.name
            hint = f"declare it with `quantity {a}[k]` or `real {a}[k]`; for a product, write `*`"
            raise InputError(
                node.span, f"`{a}` has an index here, but is neither a sequence nor a family", hint
            )
        factors = self._named(head, mode, local)
        if len(args) != 1:
            hint = "for a product, write `*` and round brackets"
            raise InputError(node.span, f"`{head.name}` is neither a function nor a family", hint)
        factor = self.term(args[0], mode, local)
        if symbol and symbol.role == "quantity" and isinstance(args[0], Name | Number):
            x, y = head.name, text(factor)
            raise _two_readings(node.span, f"`{x}` as a function of `{y}`, which is just `{x}`", f"`{x}*{y}`")
        if isinstance(args[0], Name) and len(factors) == 1 and not factor.args:
            x, y = head.name, text(factor)
            raise _two_readings(node.span, f"`{x}` as a function of `{y}`", f"`{x}*{y}`")
        return [*factors, factor]

    def _in_index(self, node: Expression, mode: Mode) -> Mode:
        is_exact = mode.exact_logs or (bool(indices_of(self.draft, node)) and self._has_exact_index_log)
        return mode._replace(exact_logs=is_exact, hides_factors=False, takes_orders=False)

    @cached_property
    def _has_exact_index_log(self) -> bool:
        return has_exact_index_log(self.draft)

    def index(self, name: str, integer: bool, local: Locals) -> Term:
        """It gets a name that nothing else has, since a `let` may bring in the scale that it hides."""
        taken = {other.name for value in local.values() for other in value.free}
        while name in taken or name in self.scope.names:
            name += "'"
        return variable(name, "index", integer)

    def _binder(self, node: Binder, mode: Mode, local: Locals) -> Term:
        if node.is_open:
            return self.term(with_its_reach(node, self.scope), mode, local)
        name, of_ends = node.index.name, self._in_index(node, mode)
        of_body = mode._replace(takes_orders=False) if node.op == "derivative" else mode
        index = self.index(name, bool(node.over.integer), local)

        def body(formula: Expression, value: Term, start: Term | None) -> Term:
            ranges = (*mode.ranges, Claim(start, "<=", index)) if start and index.integer else mode.ranges
            inner = of_body._replace(ranges=ranges, summed=(*mode.summed, index))
            term = self.term(formula, inner, {**local, name: value})
            return self._with_harmless_floors(node.op, term, index, start, mode)

        read = Reader(index, lambda end: self.term(end, of_ends, local), body)
        whole = bound_term(node, read, self.scope)
        if whole.op in ("add", "mul"):
            whole = terms.rebuilt(
                whole.op, tuple(self.floors.in_ends(half, mode.listed) for half in whole.args)
            )
        whole = self.floors.in_ends(whole, mode.listed)
        check_operands((whole,), node.span)
        for half in whole.args if whole.op in ("add", "mul") else ():
            self._placed(half, node.span)
        return whole

    def _with_harmless_floors(self, op: str, body: Term, index: Term, start: Term | None, mode: Mode) -> Term:
        """A floor would give the term `log(1)` a size, and would be raised to a power by a product."""
        if op == "prod":
            factors = body.args if body.op == "mul" else (body,)
            lowered = [self.floors.lowered(factor, (index,), mode.listed) for factor in factors]
            return body if tuple(lowered) == factors else mul(*lowered)
        if op != "sum" or not start:
            return body
        is_weighted = self.floors.weigh_members(body, index)
        if not (is_weighted or has_a_leading_term(body, index, lambda c: not mode.unlisted(c))):
            return body

        def may_vanish(log: Term) -> bool:
            first = terms.substitute(log.args[0], {index: start})
            return (
                index in log.free
                and not first.varies
                and not self.is_above_zero(first - ONE, True, mode.when)
            )

        return without_floors(body, may_vanish, self._floored_by_hand)

    def _counted(self, op: str, args: list[Term], span: Span) -> Term:
        """A factorial or a binomial coefficient. `binom(x, 2)` is a polynomial in any x."""
        for arg in args[-1:] if terms.is_whole(args[-1]) else args:
            if not _is_integer_index(arg):
                typed = text(arg).replace("'", "")
                hint = f"write `Gamma({text(arg + ONE)})`" if op == "factorial" else f"write `floor({typed})`"
                if reals := [
                    name
                    for name in terms.variables(arg)
                    if name.op in (*SCALES, "param") and not name.integer
                ]:
                    hint = f"declare `{reals[0].name}: int`, or {hint}"
                raise InputError(span, f"`{op}` is for integers, and `{typed}` need not be one", hint)
        return terms.rebuilt(op, tuple(args))

    def _operation(self, node: Operation, mode: Mode, local: Locals) -> Term:
        op = node.op
        if op == "^":
            return self._power(node, mode, local)
        if op == "exp":
            return self._exp(node.args[0], mode, local)
        if op == "!":  # in `k(n + 1)!`, it is of the last factor
            *before, last = self._factors(node.args[0], mode._replace(hides_factors=False), local)
            last = self.floors.lowered(last, (), mode.listed)
            return mul(*before, self._placed(self._counted("factorial", [last], node.span), node.span))
        if op in ORDERS:
            return self._order(node, mode, local)
        if op == "with_logs":
            return self.term(node.args[0], mode, local) * self._hidden_logs(mode)
        if not (mode.exact_logs or mode.in_exponent) and _is_difference(node):
            mode = mode._replace(exact_logs=True)
            term = self._operation(node, mode, local)
            self.has_subtracted_log = self.has_subtracted_log or bool(logs.arguments([term], "ln"))
            return term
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
        if op in logs.FACTORIALS:
            args = [self.floors.lowered(arg, args, mode.listed) for arg in args]
        if op in ("factorial", "binom"):
            return self._counted(op, args, node.span)
        if op == "poly":
            degree = self.draft.new_degree()
            self.poly_arguments[degree] = [
                (arg, part.span) for arg, part in zip(args, node.args, strict=True)
            ]
            return power(
                _with_room(mul(*args)) if mode.in_exact_claim or mode.in_exponent else mul(*args), degree
            )
        magnitude = unsigned(args[0]) if op == "abs" else None
        if magnitude and _is_log(magnitude) and not shape_sign(magnitude) & NEGATIVE:
            return magnitude
        if op == "max" and not mode.exact_logs and len(args) == 2 and ONE in args:
            other = args[args[0] is ONE]
            if other.op in ("ln", "log") and other.varies:  # the kernel has rules for max(1, ln x) as a whole
                self._floored_by_hand.add(floored := terms.floored_log(other.args[0]))
                return floored
        if op not in ("log", "log2"):
            return terms.rebuilt(op, tuple(args))
        natural = self._placed(self._log(args[0], mode), node.span)
        return natural / terms.ln(TWO) if op == "log2" else natural

    def _order(self, node: Operation, mode: Mode, local: Locals) -> Term:
        if not mode.takes_orders:
            message = f"`{node.op}(...)` is some number that makes a claim true, and cannot stand here"
            hint = "write it on the right of a `given` or a `show`, outside indices, `let`s and O terms"
            raise InputError(node.span, message, hint)
        self.orders.append(node)
        inner = mode._replace(exact_logs=False, hides_factors=True, in_exponent=False, takes_orders=False)
        inner = inner._replace(in_exact_claim=False).listing(node.depends)
        bound = self.term(node.args[0], inner, local)
        return order(node.op, self.as_a_size(bound, mode) if node.op in ("O", "o") else bound)

    def as_a_size(self, bound: Term, mode: Mode) -> Term:
        """O(y) is O(|y|). Otherwise a given with it would say that y >= 0.

        A formula in the scales that may change its sign is left as it is, and has to be >= 0 on their range.
        """
        if self.is_above_zero(bound, False, mode.when):
            return bound
        factors = bound.args if bound.op == "mul" else (bound,)
        unsure = [factor for factor in factors if not self.is_above_zero(factor, False, mode.when)]
        signed = mul(*unsure)
        is_formula = not (signed.has_unknown or signed.plain) and signed.free.isdisjoint(mode.summed)
        if is_formula and shape_sign(signed) & POSITIVE:
            self.signed.append(signed)
            return bound
        size = terms.rebuilt("abs", (signed,)) if shape_sign(signed) & POSITIVE else mul(MINUS_ONE, signed)
        return mul(*[factor for factor in factors if factor not in unsure], size)

    def _hidden_logs(self, mode: Mode) -> Term:
        """Some power of max(1, |ln x|), for each index and each scale but those chosen for a goal."""
        lines = [line for line in self.draft.source.lines if isinstance(line, Choose)]
        chosen = {binding.name.name for line in lines for binding in line.bindings}
        chosen.update(own.name for names in self.scope.owners.values() for own in names.values())
        scales = [s for s in self.scope.names.values() if s.role in SCALES]
        factors = []
        for name in (*[s.term for s in scales if mode.in_given or s.name not in chosen], *mode.indices):
            if name.op == "index" and name.integer:
                factors.append(terms.floored_log(terms.maximum(ONE, terms.rebuilt("abs", (name,)))))
            else:
                sizes = [name] * (name.op != "small") + [ONE / name] * (name.op != "large")
                factors += map(terms.floored_log, sizes)
        if not factors:
            return ONE
        self.draft.hidden_logs.append(power(mul(*factors), self.draft.new_degree()))
        return self.draft.hidden_logs[-1]

    def _log(self, argument: Term, mode: Mode) -> Term:
        if argument.op == "abs" and self.is_above_zero(argument.args[0], True, mode.when):
            return terms.ln(argument.args[0])  # it does not grow as written
        if not mode.exact_logs and argument not in mode.subtracted:
            way = logs.growth(argument, lambda constant: self.is_above_zero(constant, True, mode.when))
            if way and (self._has_an_exact_index(argument, mode) or self._may_near_one(argument, mode)):
                return terms.ln(argument)
            if way == logs.GROWS:
                return terms.floored_log(argument)
            if way == logs.SHRINKS:
                return -terms.floored_log(logs.inverse(argument))
        return terms.ln(argument)

    def _has_an_exact_index(self, argument: Term, mode: Mode) -> bool:
        """One that may be negative does not grow, and a floor would change the value of a series."""
        indices = named(("index",), argument)
        if mode.has_finite_limit and not set(indices) <= set(mode.indices):
            return True
        with suppress(Rejected):
            known = self._assumed.narrowed((*mode.when, *mode.ranges)) if indices else Known()
            return not all(known.holds(Claim(ZERO, "<=", index)) for index in indices)
        return True

    def _may_near_one(self, argument: Term, mode: Mode) -> bool:
        """In `log(1 + a*N)`, the floor is a factor 1/a, which a constant that is free of a cannot hide."""
        if not mode.unlisted(argument) or argument.op != "add" or ONE not in argument.args:
            return argument.op in ("exp", "pow") and mode.unlisted(argument.args[-1])
        rest = terms.add(*[arg for arg in argument.args if arg is not ONE])
        return not self.is_above_zero(terms.ln(rest), False, mode.when)

    def is_above_zero(self, term: Term, strictly: bool, when: tuple[Claim, ...]) -> bool:
        """Under the assumptions, wherever in the block they stand."""
        sign = shape_sign(term)
        if sign == POSITIVE or not (strictly or sign & NEGATIVE):
            return True
        with suppress(Rejected):  # an assumption is undefined, which is reported later
            known, claim = self._assumed.narrowed(when), Claim(ZERO, "<" if strictly else "<=", term)
            return term.op != "number" and (known.is_evident(claim) if term.varies else known.holds(claim))
        return False

    def _with_all_floors(self, node: Expression) -> Term | None:
        with suppress(InputError):  # it is reported where the line is read
            scratch = replace(self.draft, abbreviations={}, hidden_logs=[])
            return Evaluator(scratch, keeps_floors=True).term(node, Mode(), {})
        return None

    def _reaches_two(self, term: Term) -> bool:
        with suppress(Rejected):
            return self._assumed_of_scales.at_most(terms.TWO, term)
        return False

    @cached_property
    def _assumed(self) -> Known:
        return Known(tuple(claim for claim in self._stated(CONSTANT_ROLES) if claim.plain))

    @cached_property
    def _assumed_of_scales(self) -> Known:
        claims = self._stated((*CONSTANT_ROLES, *SCALES))
        return Known().narrowed(claim for claim in claims if not claim.has_unknown)

    def _stated(self, roles: tuple[str, ...]) -> list[Claim]:
        """The exact conditions on names with these roles."""
        constants = {name: s for name, s in self.scope.names.items() if s.role in (*roles, "let")}
        claims = [Claim(ZERO, "<", symbol.term) for symbol in constants.values() if symbol.role == "slack"]
        other = Evaluator(self.draft)
        for line in self.draft.source.lines:
            if isinstance(line, Assert) and line.keyword != "show" and not (line.when or line.ranges):
                for link in line.comparisons:
                    names = (name.name for side in (link.left, link.right) for name in mentions(side))
                    if (
                        "~" not in link.op
                        and link.op != "->"
                        and all(name in constants or name not in self.scope.names for name in names)
                    ):
                        with suppress(InputError):
                            left, right = (other.term(side, EXACT, {}) for side in (link.left, link.right))
                            claims.append(ordered(left, link.op, right))
        return claims

    def _exp(self, node: Expression, mode: Mode, local: Locals) -> Term:
        exponent = self.term(node, mode._replace(hides_factors=False, in_exponent=True), local)
        self._polynomials.measure(exponent, node.span)
        return terms.exp(self.floors.in_exponent(exponent, (), mode.listed))

    def _power(self, node: Operation, mode: Mode, local: Locals) -> Term:
        """In `CM^2` and in `M(a + b)^2`, the power is of the last factor."""
        *before, base = self._factors(node.args[0], mode, local)
        if base is EULER:
            return mul(*before, self._exp(node.args[1], mode, local))
        exponent = self.term(node.args[1], mode._replace(in_exponent=True), local)
        if terms.is_whole(exponent) and (magnitude := unsigned(base)) and _is_log(magnitude):
            before, base = [*before, power(MINUS_ONE, exponent)], magnitude  # as in `log(eps)^2`
        self._polynomials.measure(exponent, node.args[1].span)
        check_operands((base, exponent), node.span)
        if run := self._unsigned_product(node.args[1], mode, local):
            x, first, rest = _bracketed(base), text(run[0]), _bracketed(mul(*run[1:]))
            raise _two_readings(node.span, f"`{x}^({text(exponent)})`", f"`{x}^{first} * {rest}`")
        if exponent.varies or (mode.unlisted(exponent) and not self.floors.is_outweighed(base, exponent)):
            base = self.floors.lowered(base, (exponent,), mode.listed)
        exponent = self.floors.in_exponent(exponent, (base,), mode.listed)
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


def _with_room(base: Term) -> Term:
    """Where no constant is hidden, a `poly` has to bring its own: N^k is 1 at N = 1, whatever k is."""
    if not base.varies or shape_sign(base) != POSITIVE or log_sign(base) == POSITIVE:
        return base
    return base + ONE if log_sign(base) & NEGATIVE else TWO * base


def _is_log(term: Term) -> bool:
    return term.op == "log" or (term.op == "mul" and any(arg.op == "log" for arg in term.args))


def _is_difference(node: Operation) -> bool:
    """`a - b`, or `-b + a`."""
    for first in node.args if node.op == "+" else ():
        while isinstance(first, Operation) and first.op in ("*", "/", "group"):
            first = first.args[0]
        if isinstance(first, Operation) and first.op == "neg":
            return True
    return node.op == "-"


def _check_argument(family: Symbol, arguments: tuple[Term, ...], node: Apply | Indexed) -> None:
    name = node.head.name
    for culprit in terms.variables(*arguments):
        if culprit.op != "param":
            noun = {"index": "the index of a sum or a `for`", "quantity": "a quantity", "slack": "slack"}.get(
                culprit.op, "a scale"
            )
            message = (
                f"the constant of `{name}(j)` depends on j, so its argument cannot hold "
                f"`{text(culprit)}`, which is {noun}"
            )
            hint = f"for one constant, make it a sequence: write `{name}[j]` and `for j >= 0`"
            raise InputError(node.span, message, hint)


def _check_indices(sequence: Symbol, indices: tuple[Term, ...], node: Apply | Indexed) -> None:
    for place, (index, written) in enumerate(zip(indices, node.args, strict=True)):
        if index.has_unknown or index.has_limit:
            message = "an index is made of numbers, indices, parameters and scales"
            raise InputError(written.span, message, f"`{text(index)}` has a quantity, slack or `poly` in it")
        if place in sequence.integer_places and not _is_integer_index(index):
            typed = text(index).replace("'", "")  # an index that hides a scale has a prime
            message = f"the indices of this sequence are integers, and `{typed}` need not be one"
            hint = f"write `ceil({typed})` or `floor({typed})`"
            if reals := [name for name in terms.variables(index) if not name.integer]:
                hint = f"declare `{reals[0].name}: int`, or {hint}"
            raise InputError(node.span, message, hint)


def _is_integer_index(term: Term) -> bool:
    """`2^k` passes too. Only the kernel's own test can admit an instance, so this one may be lenient."""
    if term.op in ("add", "mul", "min", "max") or (term.op == "pow" and not unsigned(term.args[1])):
        return all(map(_is_integer_index, term.args))
    return terms.is_integer(term)


def _bracketed(term: Term) -> str:
    is_compound = term.op in ("add", "mul", "pow") or "/" in term.name
    return f"({text(term)})" if is_compound else text(term)


def _two_readings(span: Span, one: str, other: str) -> InputError:
    return InputError(span, f"this has two readings: {one} or {other}", "write the one that you mean")
