"""Signs of rational functions as SMT-LIB formulas. No sign is worked out here: that is left to the solver."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from flint import fmpq

from bnd.kernel.field import UNIT, Powers, Ratio, Scalar
from bnd.kernel.forms import Forms
from bnd.kernel.polynomials import Polynomial, power_in, powers_in
from bnd.kernel.region import ANY, EXACT, NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Limits
from bnd.kernel.symbols import OPERATORS, SignOf
from bnd.kernel.terms import ONE, Term, is_integer
from bnd.kernel.theories.extremes import candidates
from bnd.notation import text, to_sympy
from bnd.render.terminal.style import harmless

TRUE, FALSE = "true", "false"
_DIGITS = 30  # of the bounds on a constant such as ln(2)


def applied(operator: str, args: Iterable[str], neutral: str) -> str:
    kept = [arg for arg in args if arg != neutral]
    return f"({operator} {' '.join(kept)})" if len(kept) > 1 else kept[0] if kept else neutral


def every(args: Iterable[str]) -> str:
    kept = dict.fromkeys(args)
    return FALSE if FALSE in kept else applied("and", kept, TRUE)


def some(args: Iterable[str]) -> str:
    kept = dict.fromkeys(args)
    return TRUE if TRUE in kept else applied("or", kept, FALSE)


def _truth(condition: object) -> str:
    return TRUE if condition else FALSE


def _numeral(value: fmpq) -> str:
    size = f"{abs(value.p)}.0" if value.q == 1 else f"(/ {abs(value.p)}.0 {value.q}.0)"
    return f"(- {size})" if value < 0 else size


def _factored(scalar: Scalar) -> tuple[fmpq, Powers]:
    return (scalar.coefficient, scalar.powers) if type(scalar) is Ratio else (scalar, ())


def polynomial(poly: Polynomial, name: Callable[[int], str]) -> str:
    terms = [
        [_numeral(fmpq(amount))] + [name(i) for i, n in powers_in(powers) for _ in range(n)]
        for powers, amount in poly.in_order()
    ]
    return applied("+", (applied("*", factors, "1.0") for factors in terms), "0.0")


def obligation(what: str, formula: str) -> Iterator[str]:
    if formula != TRUE:
        yield f"(push 1) (assert (not {formula})) (check-sat) (pop 1) ; {what}"


def _sign_table(
    term: Term, rule: Callable[[Term, SignOf], int], known: dict[Term, int]
) -> Iterator[tuple[dict[Term, int], int]]:
    """What an operator's record says of the sign, for each side of 0 and of 1 that it asks about."""
    asked: list[Term] = []

    def answer(part: Term) -> int:
        asked.append(part)
        return known.get(part, ANY)

    sign, sides = rule(term, answer), [side for arg in term.args for side in (arg, arg - ONE)]
    if unanswered := [part for part in asked if part in sides and part not in known]:
        for own in EXACT:
            yield from _sign_table(term, rule, known | {unanswered[0]: own})
    elif sign != ANY:
        yield known, sign


class Formulas:
    def __init__(self, forms: Forms, limits: Limits, prefix: str = "") -> None:
        """`prefix` keeps its names apart from those of an enclosing script."""
        self.forms, self.field, self.limits, self.prefix = forms, forms.field, limits, prefix
        self.header: list[str] = []
        self.nonlinear: dict[str, Polynomial] = {}  # those whose signs were asked about
        self._symbols: dict[int, str] = {}
        self._defined: dict[str, str] = {}

    def _named(self, formula: str) -> str:
        if formula.count("(") < 3:
            return formula
        if formula not in self._defined:
            self._defined[formula] = f"{self.prefix}b{len(self._defined)}"
            self.header.append(f"(define-fun {self._defined[formula]} () Bool {formula})")
        return self._defined[formula]

    def _symbol(self, position: int) -> str:
        if position not in self._symbols:
            term, name = self.field.symbols[position], f"{self.prefix}x{len(self._symbols)}"
            whole = is_integer(term)
            self._symbols[position] = f"(to_real {name})" if whole else name
            self.header.append(
                f"(declare-const {name} {'Int' if whole else 'Real'}) ; {harmless(text(term))}"
            )
            facts = list(self._meaning(term, self._symbols[position]))
            self.header += (f"(assert {fact})" for fact in facts)
        return self._symbols[position]

    def _meaning(self, term: Term, name: str) -> Iterator[str]:
        """What the solver is told about a constant that is not a polynomial in the parameters."""
        if not term.args or (operator := OPERATORS[term.op]).has_own_check:
            return
        own, scalar = self.field.symbol(term), self.forms.scalar
        if (
            not term.free
            and (value := to_sympy(term).evalf(2 * _DIGITS)).is_Float
            and 1e-99 < abs(value) < 1e99
        ):
            middle = fmpq(*Fraction(str(value.evalf(_DIGITS))).as_integer_ratio())
            radius = abs(middle) / 10 ** (_DIGITS - 3)
            yield f"(< {_numeral(middle - radius)} {name} {_numeral(middle + radius)})"
        if candidates(term):
            gaps = [
                scalar(part) - own if operator.is_least else own - scalar(part) for part in candidates(term)
            ]
            bounds = [*(self.sign(gap, ">=") for gap in gaps), some(self.sign(gap, "=") for gap in gaps)]
            yield f"(=> {every(map(self.defined, gaps))} {every(bounds)})"
        elif operator.sign:
            for known, sign in _sign_table(term, operator.sign, {}):
                case = every(self.has_sign(scalar(part), side) for part, side in known.items())
                yield from [f"(=> {case} {self.has_sign(own, sign)})"] * (case != FALSE)

    def polynomial(self, poly: Polynomial) -> str:
        return polynomial(poly, self._symbol)

    def _above_zero(self, poly: Polynomial, strict: bool) -> str:
        """A formula without limit variables that implies the sign. They go one by one, the last first."""
        present = poly.symbols()
        ranked = [
            (self.limits[self.field.symbols[i]], i) for i in present if self.field.symbols[i] in self.limits
        ]
        if not present:
            value = next(iter(poly.values()), 0)
            return _truth(value > 0 if strict else value >= 0)
        if not ranked:
            if poly.degree() > 1 and len(poly) > 2:
                self.nonlinear.setdefault(self.polynomial(poly.scaled(UNIT / poly[poly.leading()])), poly)
            return f"({'>' if strict else '>='} {self.polynomial(poly)} 0.0)"
        (_, kind), i = max(ranked)
        degrees = sorted({0, *(power_in(powers, i) for powers in poly)}, reverse=kind == "small")
        *lighter, last = (poly.coefficient(i, degree) for degree in degrees)
        if kind == "any":  # every value >= 0, even one that depends on the variables before it
            constant, *others = (*lighter, last)
            return every([self._above_zero(constant, strict), *(self._above_zero(c, False) for c in others)])
        formula = _truth(not strict)
        for coefficient in (*lighter, last):
            decides, defers = self._above_zero(coefficient, True), self._above_zero(coefficient, False)
            formula = self._named(some([decides, every([defers, formula])]))
        return formula

    def _nonzero(self, poly: Polynomial) -> str:
        return some(self._above_zero(side, True) for side in (poly, -poly))

    def defined(self, scalar: Scalar) -> str:
        return every(self._nonzero(factor.poly) for factor, times in _factored(scalar)[1] if times < 0)

    def sign(self, scalar: Scalar, op: str) -> str:
        """`scalar op 0`, by the signs of its factors, so that the solver need not multiply them out."""
        amount, powers = _factored(scalar)
        nonzero = every([_truth(amount), *(self._nonzero(factor.poly) for factor, _ in powers)])
        up, down, zero = _truth(amount >= 0), _truth(amount <= 0), _truth(not amount)
        for factor, times in powers:
            plus, minus = self._above_zero(factor.poly, False), self._above_zero(-factor.poly, False)
            zero = some([zero, every([plus, minus])])
            if times % 2:
                pairs = ((up, down), (down, up))
                up, down = (self._named(some([every([a, plus]), every([b, minus])])) for a, b in pairs)
        formula = {">": every([up, nonzero]), ">=": some([up, zero]), "=": zero, "!=": nonzero}[op]
        return self._named(every([self.defined(scalar), formula]))

    def has_sign(self, scalar: Scalar, sign: int) -> str:
        op = {POSITIVE: ">", NEGATIVE: ">", NONNEGATIVE: ">=", NONPOSITIVE: ">=", NIL: "=", NONZERO: "!="}
        return TRUE if sign == ANY else self.sign(scalar if sign & POSITIVE else -scalar, op[sign])

    def identity(self, products: list[list[Scalar]], total: Scalar) -> str:
        """That the products add up to `total`, with the denominators cleared."""
        rows = [[_factored(scalar) for scalar in row] for row in (*products, [total])]
        exponents = [
            {f: sum(n for _, p in row for g, n in p if g is f) for _, p in row for f, _ in p} for row in rows
        ]
        least = {factor: min(own.get(factor, 0) for own in exponents) for own in exponents for factor in own}
        terms = [
            [_numeral(amount) for amount, _ in row]
            + [
                self.polynomial(f.poly)
                for f, shift in least.items()
                for _ in range(own.get(f, 0) - min(shift, 0))
            ]
            for row, own in zip(rows, exponents, strict=True)
        ]
        *left, right = (applied("*", factors, "1.0") for factors in terms)
        return f"(= {applied('+', left, '0.0')} {right})"
