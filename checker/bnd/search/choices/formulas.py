"""Writes exponents and conditions as a person would: positive factors, and sums split where shorter."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Factor, Ratio, Scalar, total
from bnd.kernel.forms import Forms, is_negation, is_scalar
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, plus, sign_of
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import MINUS_ONE, ONE, ZERO, Term, add, make, mul, number, rebuilt, subterms
from bnd.search.budget import Budget
from bnd.search.parameters.domain import SECONDS, begin
from bnd.search.parameters.samples import Sample, generic_samples
from bnd.search.parameters.symbols import with_positive_logs

_LONGEST_SPLIT = 60  # monomials in a numerator; a longer one is left as it is
_DEEPEST_GATHERING = 4
_MOST_PAIRED = 6
_OPPOSITE = {"min": "max", "max": "min"}


def is_negative(term: Term) -> bool:
    """Whether it is written with a minus sign."""
    return is_negation(term) or (term.op == "number" and term.value < 0)


def length(term: Term) -> float:
    """How hard it is to read: its names and numbers, with a surcharge for brackets and for nesting."""
    if not term.args:
        return 1 + (term.op == "number" and term.value.q > 1)
    if term.op == "add":
        return sum(length(arg) + 0.6 + 0.5 * (is_negative(arg) and _divides(arg)) for arg in term.args) - 1
    if _is_divisor(term):
        return length(term.args[0]) + 1
    if term.op != "mul":
        return sum(map(length, term.args))
    factors = [arg for arg in term.args if arg is not MINUS_ONE]
    nesting = sum(max(map(_nesting, arg.args)) for arg in factors if arg.op == "add")
    if _divides(term):
        nesting += sum(0.3 for arg in factors if arg.op == "add")
        nesting += 3 * any(map(_has_fraction, factors))
    return sum(length(arg) - _is_divisor(arg) for arg in factors) + nesting + all(map(_is_divisor, factors))


def _factors(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "mul" else (term,)


def _is_divisor(term: Term) -> bool:
    return term.op == "pow" and term.args[1] is MINUS_ONE


def _divides(term: Term) -> bool:
    return any(map(_is_divisor, _factors(term)))


def _has_fraction(term: Term) -> bool:
    """Under a min or a max."""
    return any(part.op in _OPPOSITE and any(map(_is_divisor, subterms(part))) for part in subterms(term))


def _nesting(summand: Term) -> float:
    """The surcharge for having it within brackets."""
    return 3 if _divides(summand) else 1.5 * any(factor.op == "add" for factor in _factors(summand))


def _in_sum(term: Term) -> tuple[bool, float, str]:
    return is_negative(term), length(term), repr(term)


def _in_product(term: Term) -> tuple[bool, bool, float, str]:
    return bool(term.args), term.integer, length(term), repr(term)


def _powers(scalar: Scalar) -> dict[Factor, int]:
    return dict(scalar.powers) if type(scalar) is Ratio else {}


def _amount(scalar: Scalar) -> Scalar:
    return scalar.coefficient if type(scalar) is Ratio else scalar


def _sum(terms: Iterable[Term]) -> Term:
    flat = add(*terms)
    return add(*sorted(flat.args, key=_in_sum)) if flat.op == "add" else flat


def _listed(op: str, terms: Iterable[Term]) -> Term:
    return make(op, tuple(sorted(terms, key=_in_sum)))


def _raised(factor: Factor, times: int) -> Scalar:
    return Ratio(UNIT, ((factor, times),))


class Formulas:
    """What it writes equals what it was given, all over the context's parameters."""

    def __init__(self, context: Context) -> None:
        self._forms, self._field, self._region = context.forms, context.forms.field, context.region
        self._context = context
        self._polynomials: dict[tuple[Factor, bool], Term] = {}
        self._extremes: dict[tuple[str, tuple[Scalar, ...]], Term] = {}
        self._splits: dict[Scalar, list[Scalar]] = {}

    def tidy(self, term: Term, join: bool = True) -> Term:
        """With `join`, a min or max of powers of one scale becomes one power."""
        if not term.args:
            return term
        if term.op in _OPPOSITE and term.plain:
            return self.extreme(term.op, [self._forms.scalar(arg) for arg in term.args])
        if is_scalar(term):
            return self.constant(self._forms.scalar(term))
        if join and term.op in _OPPOSITE and (joined := self._as_one_power(term)):
            return joined
        if term.op == "pow" and term.args[1].op == "number":
            return self.tidy(term.args[0], join) ** term.args[1]
        return rebuilt(term.op, tuple(self.tidy(arg, join) for arg in term.args))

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
        return _sum(map(self._product, self._summands(scalar)))

    def _is_below_zero(self, scalar: Scalar) -> bool:
        return self._region.sign(scalar) in (NEGATIVE, NONPOSITIVE)

    @cached_property
    def _samples(self) -> list[Sample]:
        return list(generic_samples(self._context, 12))

    def _likely_sign(self, factor: Factor) -> int:
        """Only for looks, so samples may settle it."""
        sign = self._region.factor_sign(factor) & NONZERO
        if sign == NONZERO and len(factor.poly) > 1:
            sign = plus(sign_of(sample(_raised(factor, 1))) for sample in self._samples) & NONZERO or sign
        return sign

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
        return self._gathered(op, tuple(kept), _DEEPEST_GATHERING)

    def _gathered(self, op: str, scalars: tuple[Scalar, ...], depth: int) -> Term:
        if (op, scalars) not in self._extremes:
            options = [_listed(op, map(self.constant, scalars))]
            if depth and (factor := self._shared_factor(scalars)) != UNIT:
                inner = self._gathered(op, tuple(scalar / factor for scalar in scalars), depth - 1)
                options.append(self._product(factor) * inner)
            if depth and (base := self._shared_summand(scalars)):
                inner = self._gathered(op, tuple(scalar - base for scalar in scalars), depth - 1)
                options.append(self.constant(base) + inner)
            if depth and 2 < len(scalars) <= _MOST_PAIRED:
                options.append(_listed(op, self._paired(op, scalars)))
            self._extremes[op, scalars] = min(reversed(options), key=length)
        return self._extremes[op, scalars]

    def _paired(self, op: str, scalars: tuple[Scalar, ...]) -> list[Term]:
        """The arguments, with those that have most in common taken two at a time."""
        single = {scalar: self.constant(scalar) for scalar in scalars}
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
                poly = part.powers[0][0].poly.mul_ground(part.coefficient)
                yield from (self._field.factored(poly.ring.from_dict(dict([item]))) for item in poly.items())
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
            self._splits[scalar] = min(options, key=lambda parts: length(add(*map(self._product, parts))))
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
        signs = {factor: self._likely_sign(factor) for factor, _ in scalar.powers}
        turned = {factor: sign == NEGATIVE for factor, sign in signs.items()}
        amount = scalar.coefficient * (-1) ** sum(times % 2 for f, times in scalar.powers if turned[f])
        for factor, times in scalar.powers:
            if amount < 0 and times % 2 and signs[factor] == NONZERO and min(factor.poly.values()) < 0:
                turned[factor], amount = True, -amount
        over: list[Term] = []
        under: list[Term] = []
        for factor, times in scalar.powers:
            written = self._polynomial(factor, turned[factor]) ** number(abs(times))
            (over if times > 0 else under).append(written)
        divisors = [term**MINUS_ONE for term in sorted(under, key=_in_product)]
        return mul(number(amount), *sorted(over, key=_in_product), *divisors)

    def _polynomial(self, factor: Factor, turned: bool) -> Term:
        if (factor, turned) not in self._polynomials:
            symbols, read = self._field.symbols, self._forms.scalar
            monomials = []
            for counts, amount in factor.poly.items():
                powers = [self._symbol(symbols[i]) ** number(counts[i]) for i in factor.symbols if counts[i]]
                monomials.append(mul(number(-amount if turned else amount), *sorted(powers, key=_in_product)))
            flat = _sum(monomials)
            # s + k, to go with s - k.
            if (
                len(flat.args) == 2
                and flat.op == "add"
                and self._is_below_zero(read(flat.args[0] - flat.args[1]))
            ):
                flat = flat if is_negative(flat.args[1]) else add(*reversed(flat.args))
            self._polynomials[factor, turned] = flat
            if len(monomials) > 2:
                whole = _raised(factor, 1)
                collected = _sum(map(self._product, self._summands(-whole if turned else whole)))
                self._polynomials[factor, turned] = min(flat, collected, key=length)
        return self._polynomials[factor, turned]

    def _symbol(self, symbol: Term) -> Term:
        return self.tidy(symbol) if symbol.op in _OPPOSITE else with_positive_logs(self._region, symbol)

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


def power_of(base: Term, exponent: Term) -> Term:
    return ONE if exponent is ZERO else base**exponent
