"""Points in a region of the parameters, and the values that scalars take there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from random import Random

from flint import arb, ctx, fmpq

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Factor, Ratio, Scalar
from bnd.kernel.forms import Forms
from bnd.kernel.polynomials import Polynomial, power_in, powers_in
from bnd.kernel.region import ANY, NIL, NONNEGATIVE, POSITIVE, Region, sign_of
from bnd.kernel.terms import Term, number
from bnd.kernel.values import enclosure, rational_value
from bnd.search.budget import Undecided

Point = dict[Term, fmpq]
_DECADE = fmpq(10)
_TAME = _DECADE**18  # beyond this, a constant's rounding would outweigh what "<" has over "<="


class TooLarge(Undecided):
    pass


def as_rational(ball: arb) -> fmpq:
    if not ball.is_finite() or abs(int(ball.mid().man_exp()[1])) > 100_000:
        raise TooLarge("a constant is too large to evaluate, or is a sum")
    mantissa, exponent = ball.mid().man_exp()
    return fmpq(mantissa) * fmpq(2) ** int(exponent)


def value_at(term: Term, point: Point, bits: int = 128) -> fmpq:
    """Exact where it is rational, and otherwise to that many bits."""
    exact = rational_value(term, point)
    if exact is not None:
        return exact
    with ctx.workprec(bits):
        return as_rational(enclosure(term, {name: arb(point[name]) for name in term.free if name in point}))


class Sample:
    """Values of the parameters. Limit variables get values so far apart that they act as their limits do."""

    def __init__(self, region: Region, params: Point, inexact: bool = False) -> None:
        self._inexact = inexact  # the parameters stand for algebraic numbers
        self.params, self._region = params, region
        self._point = dict(params)
        self._factors: dict[Factor, fmpq] = {}
        digits, last_kind = 0, ""
        for name, (rank, kind) in region.limits.items():
            # A product of several degrees is rare, so they need not be as far apart as the kinds are.
            digits += digits + 7 if (kind == "small") != (last_kind == "small") or kind == "small" else 6
            size = _DECADE**digits
            self._point[name] = 1 / size if kind == "small" else size + rank
            last_kind = kind
        self.vast = _DECADE ** (3 * digits)  # beyond all that the limit variables can make
        self.bits = 34 * digits + 64  # so that rounding stays below 1/vast^3

    def of_term(self, term: Term) -> fmpq:
        if term not in self._point:
            for name in term.free:
                self._point.setdefault(name, UNIT)
            value = value_at(term, self._point, self.bits)
            if term.op in ("exp", "pow") and value and not _TAME**-1 < abs(value) < _TAME:
                raise TooLarge("a constant is too large to compute with")
            self._point[term] = value
        return self._point[term]

    def __call__(self, scalar: Scalar) -> fmpq:
        if type(scalar) is not Ratio:
            return scalar  # type: ignore[no-any-return]
        value = scalar.coefficient
        for factor, times in scalar.powers:
            if factor not in self._factors:
                symbols = {i: factor.field.symbols[i] for i in factor.symbols}
                found = evaluated(factor.poly, {i: self.of_term(symbol) for i, symbol in symbols.items()})
                rounded = (self._inexact or any(s.args for s in symbols.values())) and abs(found) * 2 ** (
                    self.bits - 30
                ) < 1
                self._factors[factor] = NOUGHT if rounded else found
            if times < 0 and not self._factors[factor]:
                raise Undecided("a denominator vanishes")
            value = value * self._factors[factor] ** times
        return value

    def sign(self, forms: Forms, constant: Term) -> int:
        """As -1, 0 or 1."""
        value = self(forms.scalar(constant))
        return (value > 0) - (value < 0)

    def fits(self) -> bool:
        for powers, sign in self._region.facts.items():
            try:
                if not sign_of(self(Ratio(UNIT, powers))) & sign:
                    return False
            except TooLarge:
                if len(powers) > 1 or len(powers[0][0].poly) > 1:  # the sign of one symbol needs no check
                    return False
        return True

    def as_terms(self) -> dict[Term, Term]:
        return {name: number(value) for name, value in self.params.items() if name.op == "param"}


def evaluated(poly: Polynomial, values: dict[int, fmpq]) -> fmpq:
    result = NOUGHT
    for monomial, amount in poly.items():
        for i, exponent in powers_in(monomial):
            amount = values.get(i, UNIT) ** exponent * amount
        result += amount
    return result


def parameters(context: Context) -> list[Term]:
    return [symbol for symbol in context.forms.field.symbols if symbol.op == "param"]


def _from_offsets(context: Context, offsets: list[fmpq]) -> Sample:
    """The offsets are the region's shifted variables, so most of its facts hold by construction."""
    region, symbols = context.region, context.forms.field.symbols
    shifted = dict(enumerate(offsets))
    point: Point = {}
    for i, symbol in enumerate(symbols):
        if symbol.op == "param":
            value = evaluated(region.images[i], shifted) if i in region.images else shifted[i]
            point[symbol] = fmpq(value.ceil()) if symbol.integer else value
    return Sample(region, point)


def _shifted_signs(context: Context) -> list[tuple[bool, int]]:
    """A symbol that does not move the parameters counts as fixed."""
    region = context.region
    moving = {i for image in region.images.values() for i in image.symbols()}
    return [
        (symbol.integer, region.shifted_signs.get(i, ANY) if symbol.op == "param" or i in moving else NIL)
        for i, symbol in enumerate(context.forms.field.symbols)
    ]


@cache
def _offset(attempt: int, position: int, integer: bool, signed: bool) -> fmpq:
    dice = Random(attempt * 1009 + position)
    spread = 1 if attempt < 4 else dice.choice((1, 1, 6, 40))
    if integer:
        value = fmpq(dice.randint(0 if attempt > 3 else 1, 7 * spread))
    else:
        value = fmpq(dice.randint(2, 29), dice.choice((11, 13, 17, 19))) * fmpq(spread) ** dice.choice(
            (1, -1)
        )
    return -value if signed and attempt > 1 and dice.random() < 0.5 else value


def generic_samples(context: Context, attempts: int = 40) -> Iterator[Sample]:
    """Points at which few polynomials vanish by accident."""
    kinds = _shifted_signs(context)
    for attempt in range(attempts if parameters(context) else 1):
        offsets = [_offset(attempt, i, integer, sign == ANY) for i, (integer, sign) in enumerate(kinds)]
        sample = _from_offsets(context, offsets)
        if sample.fits() or (
            attempt in (2, 3, 5) and (sample := _repaired(context.region, sample, attempt)).fits()
        ):
            yield sample


def _repaired(region: Region, sample: Sample, turn: int) -> Sample:
    """Mends one broken fact after another, each by moving a parameter in which it is linear."""
    symbols = region.field.symbols
    for step in range(turn, turn + 8):
        try:
            broken = [(Ratio(UNIT, powers), sign) for powers, sign in region.facts.items()]
            fact, sign = next((f, sign) for f, sign in broken if not sign_of(sample(f)) & sign)
        except (StopIteration, Undecided):
            break
        factor = fact.powers[step % len(fact.powers)][0]
        movable = [
            i
            for i in factor.symbols
            if symbols[i].op == "param" and all(power_in(m, i) < 2 for m in factor.poly)
        ]
        if not movable:
            break
        i, values = movable[step % len(movable)], {i: sample.of_term(symbols[i]) for i in factor.symbols}
        at_zero, at_one = (evaluated(factor.poly, values | {i: x}) for x in (NOUGHT, UNIT))
        if at_zero != at_one:
            root = at_zero / (at_zero - at_one)
            past = (
                NOUGHT
                if sign == NIL
                else min(abs(root - values[i]), abs(root) or UNIT, UNIT) / (7 + step) or UNIT / 7
            )
            value = root + past if root >= values[i] else root - past
            if symbols[i].integer:
                value = fmpq(value.ceil() if root >= values[i] else value.floor())
            sample = Sample(region, sample.params | {symbols[i]: value})
    return sample


_SMALL_INTEGERS = [fmpq(n) for n in (0, 1, 2, 3, 5, 8)]
_SMALL_REALS = [fmpq(n) for n in ("0", "1", "1/2", "2", "1/4", "3", "1/10", "10")]


def simple_samples(context: Context, attempts: int = 200) -> Iterator[Sample]:
    """Points with small numerators and denominators, the simplest first."""
    menus = []
    for integer, sign in _shifted_signs(context):
        menu = _SMALL_INTEGERS if integer else _SMALL_REALS
        if sign == ANY:
            menu = [menu[1], menu[0], *menu[2:4], -menu[1], *menu[4:], -menu[3]]
        menus.append({POSITIVE: menu[1:], NIL: menu[:1], NONNEGATIVE: menu}.get(sign, menu))
    seen = []
    for picks in islice(by_weight([len(menu) for menu in menus]), attempts):
        sample = _from_offsets(context, [menu[pick] for menu, pick in zip(menus, picks, strict=True)])
        if sample.params not in seen and sample.fits():
            seen.append(sample.params)
            yield sample


def by_weight(sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """The members of a product of ranges, in order of their sum."""

    def summing_to(weight: int, start: int) -> Iterator[tuple[int, ...]]:
        if weight == 0:
            yield (0,) * (len(sizes) - start)
            return
        for position, pick in product(range(start, len(sizes)), range(1, weight + 1)):
            if pick < sizes[position]:
                for rest in summing_to(weight - pick, position + 1):
                    yield (0,) * (position - start) + (pick, *rest)

    for weight in range(sum(sizes) - len(sizes) + 1):
        yield from summing_to(weight, 0)
