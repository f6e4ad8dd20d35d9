"""A term as a product of powers of atoms and of irreducible sums. Equal normal forms mean equal values.

`forms.py` multiplies out and leaves denominators alone. This form brings a sum over one denominator, factors
it, and splits logs and roots over its factors, for all sorts of variables alike.

Wherever the term is defined, so is each base; one with a negative power is not zero, and one with a
fractional power is not negative.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import floor, gcd, lcm
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from bnd.kernel.field import NOUGHT, UNIT, Rejected, raised
from bnd.kernel.forms import primes
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.polynomials import factored
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    Term,
    add,
    collected,
    exp,
    is_integer,
    is_whole,
    linear,
    ln,
    mul,
    number,
    power,
    rebuilt,
)

Exponent = int | Fraction
Monomial = frozenset[tuple[Term, Exponent]]
Summands = dict[Monomial, fmpq]
IsSigned = Callable[[Term, bool], bool]  # whether a term is >= 0 or, with the flag, > 0
_MOST_SUMMANDS = 3000  # that one multiplication may make
_HIGHEST_FACTORED = 48  # a degree beyond which factoring is slow, and finds only roots of unity
_MOST_STEPS = 12  # of a factorial's recurrence: each raises the degree
_EMPTY: Monomial = frozenset()


class Factored(NamedTuple):
    """Never changed. Zero has no powers."""

    amount: fmpq
    powers: Mapping[Term, Exponent]

    @property
    def term(self) -> Term:
        return mul(number(self.amount), *[power(base, number(times)) for base, times in self.factors])

    @property
    def factors(self) -> list[tuple[Term, Exponent]]:
        return sorted(self.powers.items(), key=lambda factor: _place(factor[0]))


@lru_cache(8192)
def _place(term: Term) -> tuple[int, str]:
    return term.size, repr(term)


def _ordered(summands: Summands) -> list[Factored]:
    """The constant comes last."""
    parts = [Factored(amount, dict(monomial)) for monomial, amount in summands.items()]
    return sorted(parts, key=lambda part: [(_place(base), n) for base, n in part.factors], reverse=True)


def _rational(value: Exponent) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _exponent(value: fmpq) -> Exponent:
    return _quotient(int(value.p), int(value.q))


def _quotient(top: int, bottom: int) -> Exponent:
    """Most are whole, and a Fraction is slow."""
    return Fraction(top, bottom) if top % bottom else top // bottom


def _gathered(amount: fmpq, factors: Iterable[tuple[Term, Exponent]]) -> Factored:
    """The whole powers of numbers go into the amount."""
    powers: dict[Term, Exponent] = {}
    for base, times in factors if amount else ():
        powers[base] = powers.get(base, 0) + times
    for base in [base for base in powers if base.op == "number"]:
        amount, powers[base] = amount * raised(base.value, floor(powers[base])), powers[base] % 1
    return Factored(amount, {b: int(n) if n.denominator == 1 else n for b, n in powers.items() if n})


def multiplied(*parts: Factored) -> Factored:
    amount = UNIT
    for part in parts:
        amount = amount * part.amount
    return _gathered(amount, [factor for part in parts for factor in part.powers.items()])


@lru_cache(2048)
def _irreducible(
    key: frozenset[tuple[Monomial, fmpz, fmpz]],
) -> tuple[fmpq, list[tuple[Term, int, Summands]]]:
    """The content of a sum and its factors, as a polynomial in roots of the bases."""
    items = [(monomial, fmpq(top, bottom)) for monomial, top, bottom in key]  # an fmpq is slow to hash
    orders: dict[Term, int] = {}
    for base, times in (factor for monomial, _ in items for factor in monomial):
        orders[base] = lcm(orders.get(base, 1), times.denominator)
    bases = sorted(orders, key=_place)
    tables = [(dict(monomial), amount) for monomial, amount in items]
    rows = {tuple([int(table.get(b, 0) * orders[b]) for b in bases]): amount for table, amount in tables}
    whole = fmpq_mpoly_ctx.get(("x", len(bases)), "lex").from_dict(rows)
    content, found = (UNIT, [(whole, 1)]) if max(map(max, rows)) > _HIGHEST_FACTORED else factored(whole)
    factors, product = [], whole.context().constant(content)
    for part, count in found:
        product *= part**count
        summands = {
            frozenset(
                _gathered(
                    UNIT, [(b, _quotient(int(n), orders[b])) for b, n in zip(bases, row, strict=True) if n]
                ).powers.items()
            ): amount
            for row, amount in part.terms()
        }
        amounts = list(summands.values())
        scale = fmpq(gcd(*[int(a.p) for a in amounts]), lcm(*[int(a.q) for a in amounts]))
        scale = scale if _ordered(summands)[0].amount > 0 else -scale
        summands = {monomial: amount / scale for monomial, amount in summands.items()}
        content *= scale ** int(count)
        factors.append((_sum_term(summands), int(count), summands))
    if product != whole:
        raise Rejected("a factorisation did not multiply back")
    return content, factors


def _sum_term(summands: Summands) -> Term:
    return add(*[part.term for part in sorted(_ordered(summands), key=lambda part: part.amount < 0)])


class Algebra:
    """`is_signed` is asked about the factors under a root or a log, and about a varying power's base."""

    def __init__(self, is_signed: IsSigned) -> None:
        self._is_signed = is_signed
        self._sums: dict[Term, Summands] = {}
        self._normal: dict[Term, Factored] = {}

    def normal(self, term: Term) -> Factored:
        """Of a term that is defined."""
        if term not in self._normal:
            self._normal[term] = self._normalised(term)
        return self._normal[term]

    def summands(self, base: Term) -> list[Factored]:
        """Of a base of some normal form. An atom is its own."""
        return _ordered(self._sums[base]) if base in self._sums else [Factored(UNIT, {base: 1})]

    def negated(self, base: Term) -> Term:
        """Minus a base, as a base."""
        summands = {frozenset(part.powers.items()): -part.amount for part in self.summands(base)}
        term = _sum_term(summands)
        if term.op in ("add", "mul"):
            self._sums[term] = summands
        return term

    def _normalised(self, term: Term) -> Factored:
        if term.op == "number":
            return Factored(term.value, {})
        if not term.args or term.op == "index" or OPERATORS[term.op].binds:
            return Factored(UNIT, {term: 1})
        args = [self.normal(arg) for arg in term.args]
        found = None
        if term.op in ("add", "mul"):
            found = self.total(args) if term.op == "add" else multiplied(*args)
        elif term.op in ("exp", "ln"):
            found = self._exponential(args[0]) if term.op == "exp" else self._logarithm(args[0])
        elif term.op == "pow" and not args[1].powers:
            found = self._raised(args[0], _exponent(args[1].amount))
        elif term.op == "pow" and not args[0].amount:
            found = args[0] if self._is_signed(args[1].term, True) else None
        elif term.op == "pow" and (log := self._logarithm(args[0], is_nonzero=False)):
            found = self._exponential(multiplied(log, args[1]))
        elif term.op in ("ceil", "floor") and (is_integer(term.args[0]) or is_integer(args[0].term)):
            found = args[0]
        elif term.op in ("factorial", "Gamma"):
            found = self._factorial(args[0].term if term.op == "factorial" else args[0].term - ONE)
        elif term.op == "binom":
            found = self._binomial(*args)
        if found:
            return found
        atom = rebuilt(term.op, tuple(arg.term for arg in args))
        return Factored(atom.value, {}) if atom.op == "number" else Factored(UNIT, {atom: 1})

    def _spread(self, term: Term) -> Term:
        """Multiplied out, so that an integer stays one by its shape."""
        return collected(add(*[part.term for part in self.terms_of(self.normal(term))]))

    def _factorial(self, arg: Term) -> Factored:
        """By its recurrence, the argument's constant goes into [0, 1), as far as its domain allows."""
        arg = self._spread(arg)
        steps, parts = int(linear(arg).get(ONE, NOUGHT).floor()), []
        for _ in range(abs(steps) if abs(steps) <= _MOST_STEPS else 0):
            if steps < 0:
                arg = collected(arg + ONE)
                parts.append(ONE / arg)
            elif shape_sign(arg) == POSITIVE or self._is_signed(arg, True):
                parts.append(arg)
                arg = collected(arg - ONE)
        atom = rebuilt("factorial", (arg,))
        own = Factored(UNIT, {atom: 1}) if atom.op == "factorial" else self.normal(atom)
        return multiplied(own, *map(self.normal, parts))

    def _binomial(self, top: Factored, bottom: Factored) -> Factored:
        """It is a polynomial if k or n - k is a whole number."""
        n, k = (self._spread(arg.term) for arg in (top, bottom))
        for count in (k, collected(n - k)):
            if is_whole(count) and 0 <= count.value <= _MOST_STEPS:
                steps = [(n - number(step)) / number(step + 1) for step in range(int(count.value.p))]
                return multiplied(*map(self.normal, steps))
        atom = rebuilt("binom", (n, k))
        return Factored(atom.value, {}) if atom.op == "number" else Factored(UNIT, {atom: 1})

    def total(self, parts: Iterable[Factored]) -> Factored:
        """What the parts share stays factored."""
        parts = [part for part in parts if part.amount]
        if len(parts) < 2:
            return parts[0] if parts else Factored(NOUGHT, {})
        summands: Summands = {}
        divisor = self._shared([part.powers for part in parts])
        for part in parts:
            self._add_expansion(summands, _gathered(part.amount, [*part.powers.items(), *divisor]))
        summands = {monomial: amount for monomial, amount in summands.items() if amount}
        more = self._shared([dict(monomial) for monomial in summands])
        shared = _gathered(UNIT, [(base, -times) for base, times in (*divisor, *more)])
        summands = {frozenset(_gathered(UNIT, [*m, *more]).powers.items()): a for m, a in summands.items()}
        if len(summands) < 2:
            return multiplied(shared, Factored(summands.get(_EMPTY, NOUGHT), {}))
        content, factors = _irreducible(frozenset([(m, a.p, a.q) for m, a in summands.items()]))
        self._sums.update({base: own for base, _, own in factors})
        return multiplied(shared, Factored(content, {base: count for base, count, _ in factors}))

    @staticmethod
    def _shared(tables: list[Mapping[Term, Exponent]]) -> list[tuple[Term, Exponent]]:
        """The inverse of the least power of each base."""
        bases = dict.fromkeys(base for table in tables for base in table)
        return [(base, -least) for base in bases if (least := min([t.get(base, 0) for t in tables]))]

    def _add_expansion(self, summands: Summands, product: Factored) -> None:
        waiting = {frozenset(product.powers.items()): product.amount}
        while waiting:
            if len(waiting) + len(summands) > _MOST_SUMMANDS:
                raise Rejected("a sum grew too long")
            current, waiting = waiting, {}
            for monomial, amount in current.items():
                sums = [base for base, times in monomial if times >= 1 and base in self._sums]
                if not sums:
                    summands[monomial] = summands.get(monomial, NOUGHT) + amount
                    continue
                base = max(sums, key=_place)
                for own, share in self._sums[base].items():
                    part = _gathered(amount * share, [*monomial, *own, (base, -1)])
                    key = frozenset(part.powers.items())
                    waiting[key] = waiting.get(key, NOUGHT) + part.amount

    def _oriented(self, product: Factored, strictly: bool) -> list[tuple[Term, Exponent]] | None:
        """Bases that are not negative, if the signs of all are known."""
        amount, found = product.amount, []
        for base, times in product.factors:
            is_plain = shape_sign(base) == POSITIVE or not (strictly or shape_sign(base) & NEGATIVE)
            if is_plain or (times.denominator > 1 and not strictly) or self._is_signed(base, strictly):
                found.append((base, times))
            elif times.denominator == 1 and self._is_signed(self.negated(base), strictly):
                found.append((self.negated(base), times))
                amount = -amount if times % 2 else amount
            else:
                return None
        return [*found, *[(prime, int(n.p)) for prime, n in primes(amount).items()]] if amount > 0 else None

    def _raised(self, product: Factored, times: Exponent) -> Factored | None:
        if times.denominator == 1:
            powers = [(base, own * times) for base, own in product.powers.items()]
            return _gathered(raised(product.amount, int(times)), powers)
        if not product.amount:
            return product
        bases = self._oriented(product, strictly=False)
        return None if bases is None else _gathered(UNIT, [(base, own * times) for base, own in bases])

    def _logarithm(self, product: Factored, is_nonzero: bool = True) -> Factored | None:
        bases = self._oriented(product, strictly=not is_nonzero)
        if bases is None:
            return None
        logs = [self.normal(b.args[0]) if b.op == "exp" else Factored(UNIT, {ln(b): 1}) for b, _ in bases]
        amounts = [Factored(_rational(times), {}) for _, times in bases]
        return self.total(map(multiplied, logs, amounts))

    def terms_of(self, product: Factored) -> list[Factored]:
        """Multiplied out above the line."""
        summands: Summands = {}
        self._add_expansion(summands, product)
        return _ordered({monomial: amount for monomial, amount in summands.items() if amount})

    def _exponential(self, product: Factored) -> Factored:
        parts = []
        for amount, powers in self.terms_of(product):
            inner, times = Factored(UNIT, powers).term, _exponent(amount)
            undone = self._raised(self.normal(inner.args[0]), times) if inner.op == "ln" else None
            parts.append(undone or _gathered(UNIT, [(exp(inner), times)]))
        return multiplied(*parts)
