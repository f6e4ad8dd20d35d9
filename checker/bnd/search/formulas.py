"""Writes exponents and conditions as a person would: signs turned the right way, and sums split where shorter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Factor, Ratio, Scalar, total
from bnd.kernel.forms import Forms, is_negation, is_plain, is_scalar
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import MINUS_ONE, ONE, ZERO, Term, add, make, mul, number, rebuilt
from bnd.search.budget import Budget
from bnd.search.domain import SECONDS, begin

_LONGEST_SPLIT = 60  # monomials in a numerator; a longer one is left as it is
_OPPOSITE = {"min": "max", "max": "min"}


def is_negative(term: Term) -> bool:
    """Whether it is written with a minus sign."""
    return is_negation(term) or (term.op == "number" and term.value < 0)


def length(term: Term) -> float:
    """How hard it is to read: its names and numbers, with a surcharge for brackets and for nesting."""
    if not term.args:
        return 1 + (term.op == "number" and term.value.q > 1)
    if term.op == "add":
        return sum(length(arg) + 0.6 + 0.5 * (is_negative(arg) and _is_nested(arg)) for arg in term.args) - 1
    if term.op == "pow" and term.args[1] is MINUS_ONE:
        return length(term.args[0])
    if term.op != "mul":
        return sum(map(length, term.args))
    factors = [arg for arg in term.args if arg is not MINUS_ONE]
    nested = sum(arg.op == "add" and any(map(_is_nested, arg.args)) for arg in factors)
    return sum(map(length, factors)) + 3 * nested + all(map(_is_divisor, factors))


def _is_divisor(term: Term) -> bool:
    return term.op == "pow" and term.args[1] is MINUS_ONE


def _is_nested(term: Term) -> bool:
    return any(part.op == "add" or _is_divisor(part) for part in (term.args if term.op == "mul" else (term,)))


def _powers(scalar: Scalar) -> dict[Factor, int]:
    return dict(scalar.powers) if type(scalar) is Ratio else {}


def _raised(factor: Factor, times: int) -> Scalar:
    return Ratio(UNIT, ((factor, times),))


class Formulas:
    """What it writes equals what it was given, all over the context's parameters."""

    def __init__(self, context: Context) -> None:
        self._forms, self._field, self._region = context.forms, context.forms.field, context.region
        self._polynomials: dict[tuple[Factor, bool], Term] = {}
        self._splits: dict[Scalar, list[Scalar]] = {}

    def tidy(self, term: Term) -> Term:
        if not term.args:
            return term
        if term.op in _OPPOSITE and is_plain(term):
            return self.extreme(term.op, [self._forms.scalar(arg) for arg in term.args])
        if is_scalar(term):
            return self.constant(self._forms.scalar(term))
        if term.op in _OPPOSITE and (joined := self._as_one_power(term)):
            return joined
        if term.op == "pow" and term.args[1].op == "number":
            return self.tidy(term.args[0]) ** term.args[1]
        return rebuilt(term.op, tuple(map(self.tidy, term.args)))

    def _as_one_power(self, term: Term) -> Term | None:
        """min(eps^a, eps^b) is eps^max(a, b)."""
        monomials = [self._forms.monomial(arg) for arg in term.args if arg is not ONE]
        bases = list(dict.fromkeys(base for monomial in monomials for base in monomial))
        if len(bases) != 1 or bases[0].op not in ("small", "large"):
            return None
        exponents = [monomial.get(bases[0], NOUGHT) for monomial in monomials] + [NOUGHT] * (ONE in term.args)
        op = _OPPOSITE[term.op] if bases[0].op == "small" else term.op
        return power_of(bases[0], self.extreme(op, exponents))

    def constant(self, scalar: Scalar) -> Term:
        if self._is_below_zero(scalar):
            return -self.constant(-scalar)
        return add(*map(self._product, self._summands(scalar)))

    def _is_below_zero(self, scalar: Scalar) -> bool:
        return self._region.sign(scalar) in (NEGATIVE, NONPOSITIVE)

    def extreme(self, op: str, scalars: Sequence[Scalar]) -> Term:
        """The min or max, with what its arguments share taken out where that is shorter."""
        beaten = NONPOSITIVE if op == "max" else NONNEGATIVE
        kept: list[Scalar] = []
        for scalar in scalars:
            if all(self._region.sign(scalar - other) & ~beaten for other in kept):
                kept = [*[other for other in kept if self._region.sign(other - scalar) & ~beaten], scalar]
        if len(kept) == 1:
            return self.constant(kept[0])
        if all(not scalar or self._is_below_zero(scalar) for scalar in kept):
            return -self.extreme(_OPPOSITE[op], [-scalar for scalar in kept])
        first, *others = map(self._summands, kept)
        shared = total(part for part in first if all(part in summands for summands in others))
        options = [
            add(self.constant(base), self._product(factor) * self._listed(op, [s / factor for s in rests]))
            for base in dict.fromkeys((NOUGHT, shared))
            for rests in [[scalar - base for scalar in kept]]
            for factor in dict.fromkeys((UNIT, self._shared_factor(rests)))
        ]
        return min(options, key=length)

    def _listed(self, op: str, scalars: list[Scalar]) -> Term:
        return make(op, tuple(sorted(map(self.constant, scalars), key=length)))

    def _shared_factor(self, scalars: list[Scalar]) -> Scalar:
        """A positive one."""
        tables = [_powers(scalar) for scalar in scalars if scalar]
        shared: Scalar = UNIT
        for factor, times in tables[0].items():
            counts = [table.get(factor, 0) for table in tables]
            if self._region.factor_sign(factor) in (POSITIVE, NEGATIVE) and all(
                c * times > 0 for c in counts
            ):
                shared *= _raised(factor, min(counts, key=abs))
        return -shared if self._is_below_zero(shared) else shared

    def _summands(self, scalar: Scalar) -> list[Scalar]:
        """The shortest way that was found to write it as a sum of products."""
        if scalar not in self._splits:
            self._splits[scalar] = [scalar]
            halves = sorted(self._halves(scalar), key=self._rough_length)[:2]
            options = [
                [scalar],
                *[[part for half in pair for part in self._summands(half)] for pair in halves],
            ]
            best = min(options, key=lambda parts: length(add(*map(self._product, parts))))
            self._splits[scalar] = sorted(best, key=lambda part: length(self._product(part)))
        return self._splits[scalar]

    def _rough_length(self, scalars: Sequence[Scalar]) -> int:
        return sum(self._size(factor) for scalar in scalars for factor in _powers(scalar))

    @staticmethod
    def _size(factor: Factor) -> int:
        return sum(max(1, sum(map(bool, monomial))) for monomial in factor.poly)

    def _halves(self, scalar: Scalar) -> Iterator[tuple[Scalar, Scalar]]:
        """Divides the longest factor above the line by a parameter, or by a factor below the line."""
        powers = _powers(scalar)
        sums = [factor for factor, times in powers.items() if times == 1 and len(factor.poly) > 1]
        if not sums or len((longest := max(sums, key=self._size)).poly) > _LONGEST_SPLIT:
            return
        rest = scalar / _raised(longest, 1)
        divisors = [factor.poly for factor, times in powers.items() if times < 0 and len(factor.poly) > 1]
        for divisor in (*[self._field.ring.gens[i] for i in longest.symbols], *divisors):
            remainder = longest.poly.rem(divisor)
            if remainder and remainder != longest.poly and len(remainder) <= len(longest.poly):
                yield (
                    rest * self._field.factored(longest.poly - remainder),
                    rest * self._field.factored(remainder),
                )

    def _product(self, scalar: Scalar) -> Term:
        if type(scalar) is not Ratio:
            return number(scalar)
        turned = {factor: self._is_below_zero(_raised(factor, 1)) for factor, _ in scalar.powers}
        amount = scalar.coefficient * (-1) ** sum(times % 2 for f, times in scalar.powers if turned[f])
        for factor, times in scalar.powers:
            is_free = self._region.factor_sign(factor) | NIL == NEGATIVE | NIL | POSITIVE
            if amount < 0 and times % 2 and is_free and min(factor.poly.values()) < 0:
                turned[factor], amount = True, -amount
        over: list[Term] = []
        under: list[Term] = []
        for factor, times in sorted(scalar.powers, key=lambda item: (len(item[0].poly) > 1, item[0].symbols)):
            written = self._polynomial(factor, turned[factor]) ** number(abs(times))
            (over if times > 0 else under).append(written)
        return mul(number(amount), *over, *[term**MINUS_ONE for term in under])

    def _polynomial(self, factor: Factor, turned: bool) -> Term:
        if (factor, turned) not in self._polynomials:
            symbols = self._field.symbols
            monomials = [
                mul(
                    number(-amount if turned else amount),
                    *[self._symbol(symbols[i]) ** number(counts[i]) for i in factor.symbols if counts[i]],
                )
                for counts, amount in sorted(factor.poly.items(), reverse=True)
            ]
            flat = self._polynomials[factor, turned] = add(*sorted(monomials, key=is_negative))
            if len(monomials) > 2:
                whole = _raised(factor, 1)
                collected = add(*map(self._product, self._summands(-whole if turned else whole)))
                self._polynomials[factor, turned] = min(flat, collected, key=length)
        return self._polynomials[factor, turned]

    def _symbol(self, symbol: Term) -> Term:
        return self.tidy(symbol) if symbol.op in _OPPOSITE else symbol

    def condition(self, claim: Claim) -> Claim:
        """`0 < (s - 2*r + 1)/s` becomes `2*r < s + 1`."""
        gap = self._forms.scalar(claim.right) - self._forms.scalar(claim.left)
        if type(gap) is not Ratio:
            return claim
        sign, rest = self._region.unsettled(gap)
        if not rest or any(_powers(gap)[factor] < 0 for factor, _ in rest):
            return claim
        gap = Ratio(-UNIT if sign == NEGATIVE else UNIT, rest)
        poly = self._field.expanded(rest).mul_ground(gap.coefficient)
        above = poly.ring.from_dict({counts: amount for counts, amount in poly.items() if amount > 0})
        parts = self._summands(gap)
        right = total(part for part in parts if not is_negative(self._product(part)))
        options = [(side - gap, side) for side in (self._field.factored(above), right)]
        sides = min(
            ([self.constant(side) for side in pair] for pair in options), key=lambda p: sum(map(length, p))
        )
        return Claim(sides[0], claim.op, sides[1])


def formulas_under(assumptions: Sequence[Claim]) -> Formulas:
    return Formulas(begin(Statement(tuple(assumptions), (), (), ()), Forms(), Budget(SECONDS)).context)


def tidy(term: Term, assumptions: Sequence[Claim] = ()) -> Term:
    """The same term, wherever the assumptions hold."""
    return formulas_under(assumptions).tidy(term)


def power_of(base: Term, exponent: Term) -> Term:
    return ONE if exponent is ZERO else base**exponent
