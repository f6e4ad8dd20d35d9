"""The closed bound that a linear step suggests, from its starting values and its sources."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from fractions import Fraction
from math import ceil

from flint import fmpq_poly

from bnd.kernel.statement import Claim
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, exp, minimum, mul, number, substitute, variables
from bnd.kernel.values import enclosure
from bnd.search.budget import Undecided, giving_way
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.linearity import summands, times
from bnd.search.solving.paces import Pace, Paces, at_level, factors_of

_PLACES = 1000  # a root without a closed form is rounded up to a multiple of 1 over this
_HALVINGS = 40  # of the interval that holds it
_SIMPLE = 12  # the largest denominator of a root that is looked for
_HIGHEST = 64.0  # no power or growth factor beyond this is looked for


class Form(Enum):
    """Of a closed bound."""

    ROUGH = auto()  # up to a constant, and with exp(-h*k) for (1 - h)^k
    TIGHT = auto()  # up to a constant, and with that power
    EXPLICIT = auto()  # with its constants, as far as they are plain


class LinearSolver:
    """`provisos` are what the bounds need of the scales.

    `is_slight` tells whether an amount stays bounded when it is added up over all the steps.
    """

    def __init__(
        self,
        paces: Paces,
        probe: Argument,
        is_continuous: bool,
        form: Form,
        is_slight: Callable[[Term], bool],
    ) -> None:
        self._form, self._is_slight = form, is_slight
        self._paces, self._probe, self._is_continuous = paces, probe, is_continuous
        self._index = paces.index
        self.provisos: list[Claim] = []

    def _normal(self, term: Term) -> Term:
        return self._probe.algebra().normal(term).term

    def bound(self, step: RecursionStep, start: Term, source: Term) -> Term:
        paces, lags = self._paces, step.lags
        starts, sources = paces.parts(start), paces.parts(source)
        weights = [weight for _, weight in step.earlier]
        if not lags:
            free, level = self._dividing(step)
        elif any(self._index in weight.free for weight in weights):
            if lags[1:]:
                raise Undecided("several factors move with the index")
            return self._with_a_moving_factor(weights[0], starts, sources)
        elif any(weight.varies for weight in weights):
            return self._with_a_scale(add(*weights), max(lags), starts, sources)
        else:
            free, level = Pace(base=self._root(dict(zip(lags, weights, strict=True)))), 0
        return self._superposed(free, level, starts, sources)

    def _superposed(self, free: Pace, level: int, starts: list[Pace], sources: list[Pace]) -> Term:
        paces = self._paces
        fed = [paces.accumulated(source, free, level) for source in sources]
        is_steady = free.base is not ONE and level == 0 and any(own.base is ONE for own in sources)
        if (
            is_steady and paces.compare(free.base, ONE) < 0
        ):  # an exact goal needs the level that it settles at
            fed = [own.weighted(own.weight / (ONE - free.base)) for own in fed]
        return paces.total([*[free.weighted(own.weight) for own in starts], *fed])

    def _root(self, table: dict[int, Term]) -> Term:
        """The factor by which it grows in each step."""
        depth, near = max(table), table.get(1, ZERO)
        if self._is_continuous:
            return ONE if self._normal(near - ONE) is ZERO else exp(self._normal(near - ONE))
        if self._normal(add(*table.values()) - ONE) is ZERO:
            return ONE
        if len(table) == 1:
            return table[depth] ** (ONE / number(depth))
        if all(weight.op == "number" for weight in table.values()):
            polynomial = fmpq_poly([*[-table.get(lag, ZERO).value for lag in range(depth, 0, -1)], 1])
            for root, _ in polynomial.roots():
                if root > 0:
                    return number(root)
        if depth == 2:
            return self._normal((near + (near**TWO + number(4) * table[2]) ** HALF) / TWO)
        return _least_root([(weight, number(-lag)) for lag, weight in table.items()], is_a_power=False)

    def _dividing(self, step: RecursionStep) -> tuple[Pace, int]:
        """Akra and Bazzi's exponent: in k if the places are fractions of it, and in log(k) if roots."""
        paces = self._paces
        places = [paces.leading(place) for place, _ in step.earlier]
        weights = [paces.leading(self._normal(weight)).weight for _, weight in step.earlier]
        level = 1 if all(place.powers[0] is ONE for place in places) else 2
        shares: dict[Term, Term] = {}
        for place, weight in zip(places, weights, strict=True):
            share = paces.tidy(place.weight if level == 1 else place.powers[0])
            shares[share] = shares.get(share, ZERO) + weight
        if len(shares) == 1:
            [(share, weight)] = shares.items()
            return at_level(level - 1, paces.logarithm(weight, paces.tidy(ONE / share))), level
        for power in (ONE, ZERO, TWO):
            if self._normal(add(*[weight * share**power for share, weight in shares.items()]) - ONE) is ZERO:
                return at_level(level - 1, power), level
        for share, weight in shares.items():
            if len(shares) == 2 and (square := shares.get(paces.tidy(share * share))):
                return at_level(
                    level - 1, paces.logarithm(self._root({1: weight, 2: square}), ONE / share)
                ), level
        pairs = [(weight, share) for share, weight in shares.items()]
        if any(term.free for pair in pairs for term in pair):
            if paces.compare(add(*[mul(*pair) for pair in pairs]), ONE) <= 0:  # at most linear
                is_linear = not paces.compare(add(*[mul(*pair) for pair in pairs]), ONE)
                return at_level(level - 1, ONE if is_linear else ZERO), level
            raise Undecided("its exponent has no closed form")
        return at_level(level - 1, _least_root(pairs, is_a_power=True)), level

    def _with_a_moving_factor(self, factor: Term, starts: list[Pace], sources: list[Pace]) -> Term:
        paces = self._paces
        limit = Pace() if self._is_continuous else paces.leading(self._normal(factor))
        if paces.order(limit, Pace()) < 0 and sources:
            return paces.total(sources)
        if paces.order(limit, Pace()):
            raise Undecided("its factor has no limit")
        base, drift = paces.tidy(limit.weight), self._drift(factor)
        pace = paces.order(drift, at_level(0, -ONE))
        if pace <= 0:
            power = paces.tidy(drift.weight) if pace == 0 else ZERO
            return self._superposed(at_level(0, power)._replace(base=base), 0, starts, sources)
        if base is not ONE and paces.compare(base, ONE) < 0 and sources:
            return paces.total(sources)
        if sources and self._probe.seems(Claim(drift.weight, "<", ZERO)):
            pull = paces.raised(drift.weighted(self._normal(-drift.weight)), -ONE)
            return paces.total(paces.times(source, pull) for source in sources)
        exponent = paces.times(drift, at_level(0, weight=ONE / (drift.powers[0] + ONE)))
        size = add(*[own.weight for own in (*starts, *sources)])
        return paces.term(Pace(size, base)) * exp(paces.term(exponent.weighted(paces.tidy(exponent.weight))))

    def _drift(self, factor: Term) -> Pace:
        """By how much the log of the factor misses its limit."""
        paces = self._paces
        if factor.op == "exp":
            return paces.leading(factor.args[0])
        if factor.op == "pow" and self._index not in factor.args[1].free and factor.args[1].op != "number":
            inner = self._drift(factor.args[0])
            return inner.weighted(inner.weight * factor.args[1])
        limit = ONE if self._is_continuous else paces.leading(self._normal(factor)).weight
        rest = [part for part in summands(factor) if self._index in part.free]
        if all(paces.order(paces.leading(part), Pace()) < 0 for part in rest):
            return paces.leading(add(*rest) / limit)
        return paces.leading(self._normal(factor / limit - ONE))

    def _with_a_scale(self, factor: Term, depth: int, starts: list[Pace], sources: list[Pace]) -> Term:
        """Gronwall's bound if the factor exceeds 1, and that of a slow contraction if not."""
        paces, excess = self._paces, self._normal(factor - ONE)
        start = add(*[own.weight for own in starts])
        summed = [paces.accumulated(source, Pace()) for source in sources]
        is_tight = self._form is Form.TIGHT and depth == 1 and not self._is_continuous
        if self._form is not Form.EXPLICIT and self._is_slight(self._probe.size(paces.plain(excess))):
            return start + paces.total(summed)
        if is_tight and all(not paces.order(source, Pace()) for source in sources):
            steps = minimum(self._index, ONE / self._probe.size(excess))
            fed = add(*[source.weight * steps for source in sources])
            is_growing = self._probe.seems(Claim(ZERO, "<=", excess))
            return times(factor**self._index, start) + times(factor**self._index if is_growing else ONE, fed)
        if not self._probe.seems(Claim(excess, "<=", ZERO)) and not self._is_damped(excess):
            gains = [own for own in summands(excess) if not self._probe.seems(Claim(own, "<=", ZERO))]
            growth = exp(add(*gains) * self._index)
            return add(*[growth * own for own in summands(start + paces.total(summed))])
        damping = self._plainer(self._normal(-excess)) / number(depth)
        decay = exp(-damping * self._index)
        levels = [
            own if paces.order(source, Pace()) < 0 else source.weighted(self._normal(source.weight / damping))
            for source, own in zip(sources, summed, strict=True)
        ]
        return add(*[decay * own for own in summands(start)], paces.total(levels))

    def _is_damped(self, excess: Term) -> bool:
        """Whether the factor is below 1 once its small scales are small enough, as 1 - h + L*h^2 is."""
        small = [name for name in variables(excess) if name.op in ("small", "positive")]
        for scale in small:
            with giving_way():
                lowest = self._paces.leading(substitute(excess, {scale: ONE / self._index})).weight
                if self._probe.seems(Claim(lowest, "<", ZERO)):
                    return True
        return False

    def _plainer(self, damping: Term) -> Term:
        """One product below it: h*(a - b*h) is at least a*h/2 for small h, and h/(1 + h) at least h/2."""
        factors: list[Term] = []
        for factor in factors_of(damping):
            if factor.op == "add" and factor.varies:
                fixed, rest = (add(*[a for a in factor.args if a.varies is own]) for own in (False, True))
                if self._probe.seems(Claim(fixed, "<", ZERO)):
                    fixed, rest, factors = times(-ONE, fixed), times(-ONE, rest), [*factors, -ONE]
                if fixed is not ZERO and self._probe.seems(Claim(rest, "<=", ZERO)):
                    self.provisos.append(Claim(times(-ONE, rest), "<=", fixed / TWO))
                    factor = fixed / TWO
            elif factor.op == "pow" and factor.args[0].op == "add" and factor.args[1].plain:
                factor = self._one_product(factor.args[0]) ** factor.args[1]
            factors.append(factor)
        return self._normal(mul(*factors))

    def _one_product(self, total: Term) -> Term:
        """Above a sum of powers of one scale."""
        [scale, *others] = [name for name in total.free if name.varies] or [ONE]
        if others or scale.op not in ("small", "large"):
            return total
        size = self._paces.leading(substitute(total, {scale: self._index})).powers[0]
        return substitute(total, {scale: ONE}) * (scale**size if scale.op == "large" else ONE)


def _least_root(pairs: Sequence[tuple[Term, Term]], is_a_power: bool) -> Term:
    """Of `sum of a*b^x = 1` if it `is_a_power`, and else of `sum of a*x^b = 1`. Simple, or rounded up."""
    if any(term.free for pair in pairs for term in pair):
        raise Undecided("its rate has no closed form")
    values = [(float(enclosure(a, {})), float(enclosure(b, {}))) for a, b in pairs]
    low, high = -_HIGHEST * is_a_power, _HIGHEST
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        total = sum(a * (b**middle if is_a_power else middle**b) for a, b in values)
        low, high = (middle, high) if total > 1 else (low, middle)
    simple = Fraction(high).limit_denominator(_SIMPLE)
    return number(
        simple if abs(simple - high) <= 2 * (high - low) else Fraction(ceil(high * _PLACES), _PLACES)
    )
