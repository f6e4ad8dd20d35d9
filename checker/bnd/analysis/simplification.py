"""Writes exponents and conditions as a person would: positive factors, and sums split where shorter."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from bnd.analysis.length import in_order_of_length, is_negative, length, sorted_sum
from bnd.analysis.order import power_of, undominated
from bnd.analysis.scalars import TermWriter, factor_power
from bnd.analysis.tidying import without_neutrals
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Factor, Ratio, Scalar, total
from bnd.kernel.forms import is_negation, is_scalar
from bnd.kernel.polynomials import Polynomial, generator, powers_in
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import MINUS_ONE, ONE, Term, add, make, rebuilt

_LONGEST_SPLIT = 60  # monomials in a numerator; a longer one is left as it is
_DEEPEST_GATHERING = 4  # brackets within brackets, beyond which nothing reads better
_MOST_PAIRED = 6  # arguments of a min or max; trying all pairs of more is slow
_OPPOSITE = {"min": "max", "max": "min"}


def _powers(scalar: Scalar) -> dict[Factor, int]:
    return dict(scalar.powers) if type(scalar) is Ratio else {}


def _amount(scalar: Scalar) -> Scalar:
    return scalar.coefficient if type(scalar) is Ratio else scalar


class Simplifier(TermWriter):
    """What it writes equals what it was given, all over the context's parameters."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._polynomials: dict[tuple[Factor, bool], Term] = {}
        self._extremes: dict[tuple[str, tuple[Scalar, ...]], Term] = {}
        self._splits: dict[Scalar, list[Scalar]] = {}

    def tidy(self, term: Term, join: bool = True) -> Term:
        """With `join`, a min or max of powers of one scale becomes one power."""
        return without_neutrals(self._tidied(term, join))

    def _tidied(self, term: Term, join: bool) -> Term:
        if not term.args:
            return term
        if term.op in _OPPOSITE and term.plain:
            return self.extreme(term.op, [self.forms.scalar(arg) for arg in term.args])
        if is_scalar(term):
            return self.term(self.forms.scalar(term))
        if join and term.op in _OPPOSITE and (joined := self._as_one_power(term)):
            return joined
        if term.op == "pow" and term.args[1].op == "number":
            return self._tidied(term.args[0], join) ** term.args[1]
        return rebuilt(term.op, tuple(self._tidied(arg, join) for arg in term.args))

    def _as_one_power(self, term: Term) -> Term | None:
        """min(eps^a, eps^b) is eps^max(a, b)."""
        monomials = [self.forms.monomial(arg) for arg in term.args if arg is not ONE]
        bases = list(dict.fromkeys(base for monomial in monomials for base in monomial))
        if len(bases) != 1 or bases[0].op not in ("small", "large"):
            return None
        exponents = [monomial.get(bases[0], NOUGHT) for monomial in monomials] + [NOUGHT] * (ONE in term.args)
        op = _OPPOSITE[term.op] if bases[0].op == "small" else term.op
        return power_of(bases[0], self.extreme(op, exponents))

    def term(self, scalar: Scalar) -> Term:
        if self._is_below_zero(scalar):
            return -self.term(-scalar)
        return sorted_sum(map(self._product, self._summands(scalar)))

    def extreme(self, op: str, scalars: Sequence[Scalar]) -> Term:
        """The min or max, with what its arguments share taken out where that is shorter."""
        beaten = NONPOSITIVE if op == "max" else NONNEGATIVE
        kept = undominated(scalars, lambda one, other: not self._region.sign(one - other) & ~beaten)
        if len(kept) == 1:
            return self.term(kept[0])
        if all(not scalar or self._is_below_zero(scalar) for scalar in kept):
            return -self.extreme(_OPPOSITE[op], [-scalar for scalar in kept])
        return self._gathered(op, tuple(kept), _DEEPEST_GATHERING)

    def _gathered(self, op: str, scalars: tuple[Scalar, ...], depth: int) -> Term:
        if (op, scalars) not in self._extremes:
            options = [make(op, tuple(in_order_of_length(map(self.term, scalars))))]
            if depth and (factor := self._shared_factor(scalars)) != UNIT:
                inner = self._gathered(op, tuple(scalar / factor for scalar in scalars), depth - 1)
                options.append(self._product(factor) * inner)
            if depth and (base := self._shared_summand(scalars)):
                inner = self._gathered(op, tuple(scalar - base for scalar in scalars), depth - 1)
                options.append(self.term(base) + inner)
            if depth and 2 < len(scalars) <= _MOST_PAIRED:
                options.append(make(op, tuple(in_order_of_length(self._paired(op, scalars)))))
            self._extremes[op, scalars] = min(reversed(options), key=length)
        return self._extremes[op, scalars]

    def _paired(self, op: str, scalars: tuple[Scalar, ...]) -> list[Term]:
        """The arguments, with those that have most in common taken two at a time."""
        single = {scalar: self.term(scalar) for scalar in scalars}
        pairs = {pair: self._gathered(op, pair, _DEEPEST_GATHERING) for pair in combinations(scalars, 2)}
        gains = {pair: sum(length(single[one]) for one in pair) - length(pairs[pair]) for pair in pairs}
        found = []
        for pair in sorted(pairs, key=lambda pair: -gains[pair]):
            if gains[pair] > 1 and all(one in single for one in pair):
                found.append(pairs[pair])
                del single[pair[0]], single[pair[1]]
        return [*found, *single.values()]

    def _shared_summand(self, scalars: Sequence[Scalar]) -> Scalar:
        tables = [{part / _amount(part): _amount(part) for part in self._parts(s) if part} for s in scalars]
        shared = [(unit, [table.get(unit, NOUGHT) for table in tables]) for unit in tables[0]]
        return total(unit * min(many, key=abs) for unit, many in shared if min(many) * max(many) > 0)

    def _parts(self, scalar: Scalar) -> Iterator[Scalar]:
        """Its summands, with those that are plain polynomials taken apart."""
        for part in self._summands(scalar):
            if list(_powers(part).values()) == [1]:
                poly = part.powers[0][0].poly.scaled(part.coefficient)
                yield from (self._field.factored(Polynomial([item])) for item in poly.items())
            else:
                yield part

    def _shared_factor(self, scalars: Sequence[Scalar]) -> Scalar:
        """A positive one."""
        tables = [_powers(scalar) for scalar in scalars if scalar]
        shared: Scalar = UNIT
        for factor, times in tables[0].items():
            counts = [table.get(factor, 0) for table in tables]
            if self._region.factor_sign(factor) in (POSITIVE, NEGATIVE) and all(
                c * times > 0 for c in counts
            ):
                shared *= factor_power(factor, min(counts, key=abs))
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
            self._splits[scalar] = min(options, key=lambda parts: length(add(*map(self._product, parts))))
        return self._splits[scalar]

    def _rough_length(self, scalars: Sequence[Scalar]) -> int:
        return sum(self._size(factor) for scalar in scalars for factor in _powers(scalar))

    @staticmethod
    def _size(factor: Factor) -> int:
        return sum(max(1, len(powers_in(monomial))) for monomial in factor.poly)

    def _halves(self, scalar: Scalar) -> Iterator[tuple[Scalar, Scalar]]:
        """Divides the longest factor above the line by a parameter, or by a factor below the line."""
        powers = _powers(scalar)
        sums = [factor for factor, times in powers.items() if times == 1 and len(factor.poly) > 1]
        if not sums or len((longest := max(sums, key=self._size)).poly) > _LONGEST_SPLIT:
            return
        rest = scalar / factor_power(longest, 1)
        divisors = [factor.poly for factor, times in powers.items() if times < 0 and len(factor.poly) > 1]
        for divisor in (*map(generator, longest.symbols), *divisors):
            _, remainder = divmod(longest.poly, divisor)
            if remainder and remainder != longest.poly and len(remainder) <= len(longest.poly):
                yield (
                    rest * self._field.factored(longest.poly - remainder),
                    rest * self._field.factored(remainder),
                )

    def _polynomial(self, factor: Factor, turned: bool) -> Term:
        if (factor, turned) not in self._polynomials:
            flat = self._polynomials[factor, turned] = super()._polynomial(factor, turned)
            if len(factor.poly) > 2:
                whole = factor_power(factor, 1)
                collected = sorted_sum(map(self._product, self._summands(-whole if turned else whole)))
                self._polynomials[factor, turned] = min(flat, collected, key=length)
        return self._polynomials[factor, turned]

    def _symbol(self, symbol: Term) -> Term:
        return self.tidy(symbol) if symbol.op in _OPPOSITE else self.defined(symbol)

    def condition(self, claim: Claim) -> Claim:
        """`0 < (s - 2*r + 1)/s` becomes `2*r < s + 1`."""
        gap = self.forms.scalar(claim.right) - self.forms.scalar(claim.left)
        if type(gap) is not Ratio:
            return claim
        sign, rest = self._region.unsettled(gap)
        if not rest or any(_powers(gap)[factor] < 0 for factor, _ in rest):
            return claim
        gap = Ratio(-UNIT if sign == NEGATIVE else UNIT, rest)
        poly = self._field.expanded(rest).scaled(gap.coefficient)
        above = Polynomial({counts: amount for counts, amount in poly.items() if amount > 0})
        parts = self._summands(gap)
        right = total(part for part in parts if not is_negative(self._product(part)))
        options = [(side - gap, side) for side in (self._field.factored(above), right)]
        sides = min(
            ([self.term(side) for side in pair] for pair in options), key=lambda p: sum(map(length, p))
        )
        return Claim(sides[0], claim.op, sides[1])


def spread(term: Term) -> Term:
    """eps^-max(a, b) as max(eps^-a, eps^-b), in which a proof need not split the parameters."""
    if not term.args or not term.varies:
        return term
    if term.op == "pow" and term.args[0].op in ("small", "large"):
        base, exponent = term.args
        sign = MINUS_ONE if is_negation(exponent) else ONE
        if (extreme := sign * exponent).op in _OPPOSITE:
            op = extreme.op if (sign is ONE) == (base.op == "large") else _OPPOSITE[extreme.op]
            return make(op, tuple(spread(power_of(base, sign * arg)) for arg in extreme.args))
    return rebuilt(term.op, tuple(map(spread, term.args)))
