"""Orders of magnitude once the choices are put in, and the signs that keep one bounded."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from bnd.analysis.order import (
    Decays,
    decays,
    difference,
    growth,
    outwards,
    scales_behind,
    varying,
    why_bounded,
)
from bnd.analysis.scalars import at_zero
from bnd.analysis.simplification import Simplifier
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Rejected, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, clamped, range_claim
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    floored_log,
    ln,
    mul,
)
from bnd.render.explanation.prose import Part, listed, say

ABSORBED = "a power outweighs any logarithm"
_LONG = 15  # the size of an exponent that is hard to take in


@lru_cache(64)  # a proof comes back to a case many times, and a simplifier remembers its work
def writer(context: Context) -> Simplifier:
    return Simplifier(context)


def _sign_condition(context: Context, base: Term, rate: Scalar, strict: bool) -> Part:
    """Says that `rate` is not negative, without the detail that a limit variable makes irrelevant."""
    limits, written = context.region.limits, writer(context).term(rate)
    present = sorted((s for s in context.forms.field.symbols_in(rate) if s in limits), key=limits.__getitem__)
    if present and limits[present[-1]][1] == "large" and written.size > _LONG:
        return say("{} is large enough for the power of {}", present[-1], base)
    tiny = [name for name in present if limits[name][1] == "small"]
    with suppress(Rejected):
        if tiny and context.region.sign(start := at_zero(context.forms, rate, tiny)) == POSITIVE:
            vanishing = listed(Claim(name, "=", ZERO) for name in tiny)
            return say("{} for {}", Claim(ZERO, "<", writer(context).term(start)), vanishing)
    return Claim(ZERO, "<" if strict else "<=", written)


def clamps(scale: Term, value: Term) -> list[Term]:
    """The roundings and extremes that are wrapped around a chosen value."""
    whole = clamped(scale, value)
    return [term for term in (whole, *whole.args[:1] * (whole.op == "ceil")) if term is not value]


class Sizes:
    """For the choices that lie in their range, where clamping and rounding cost only a constant."""

    def __init__(self, context: Context, proved: list[Goal]) -> None:
        self.context = context
        self.known: dict[Term, Form] = {}  # by the logarithm of a scale, or of its clamped value
        self.tidied: dict[Term, Term] = {}  # the chosen values, with their signs put in order
        waiting = dict(context.values)
        while ready := [scale for scale, value in waiting.items() if value.free.isdisjoint(waiting)]:
            for scale in ready:
                value = waiting.pop(scale)
                try:
                    self._learn(scale, value, Goal(range_claim(scale, value)) in proved)
                except Rejected:  # no goal has used this value, so it need not be defined
                    continue

    def _learn(self, scale: Term, value: Term, in_range: bool) -> None:
        self.context.signs.need(value, POSITIVE)
        size = self._size(value)
        self.tidied[scale] = min(
            writer(self.context).monomial(self.context.forms.log(value)), value, key=lambda t: t.size // 2
        )
        in_range = in_range or scale.op == "positive" or self._in_range(value, scale.op == "small")
        if in_range and (scale.op == "large" or not scale.integer):
            self.known |= {ln(term): size for term in (scale, *clamps(scale, value))}

    def _size(self, term: Term) -> Form:
        return self.after_choices(varying(self.context.forms.log(term)))

    def _in_range(self, value: Term, small: bool) -> bool:
        if value.op in ("min", "max") and all(self.context.signs.sign(a) == POSITIVE for a in value.args):
            parts = [self._in_range(arg, small) for arg in value.args]
            return any(parts) if small == (value.op == "min") else all(parts)
        size = self._size(value)
        return self.bounded(self.context, size if small else difference({}, size)) is not None

    def after_choices(self, form: Form) -> Form:
        return combined((self.known.get(atom, {atom: UNIT}), amount) for atom, amount in form.items())

    def bounded(self, context: Context, form: Form) -> list[Part] | None:
        """Why a product of powers of scales and of their logarithms is bounded, if its exponents show it."""
        if (decay := decays(form)) is None:
            return None
        reasons = self._compare_logs(context, decay)

        def has_sign(rate: Scalar, strict: bool) -> bool:
            return not context.region.sign(rate) & ~(POSITIVE if strict else NONNEGATIVE)

        if (needs := why_bounded(decay, has_sign, self.context.values)) is None:
            return None
        for base, strict in needs.items():
            if type(decay[base]) is Ratio:
                reasons.append(_sign_condition(context, base, decay[base], strict))
            elif decay[base] and not strict:
                reasons.append(Claim(base, "<=", ONE) if base.op == "small" else Claim(ONE, "<=", base))
        return reasons + [ABSORBED] * (len(needs) < len(decay))

    def _compare_logs(self, context: Context, decay: Decays) -> list[Part]:
        """Cancels log(X) against log(Y) where X is at most a power of Y and of scales that decay anyway."""
        sign, reasons = context.region.sign, list[Part]()
        for upper, lower in permutations([base for base in decay if base.op == "log"], 2):
            excess, scales = decay[upper], list(dict.fromkeys(scales_behind(upper, self.context.values)))
            absorbed = [scale for scale in scales if sign(decay.get(scale, NOUGHT)) == POSITIVE]
            if (
                not excess
                or absorbed == scales
                or sign(excess) & POSITIVE
                or sign(decay[lower] + excess) & NEGATIVE
            ):
                continue
            inverse = difference({}, self._size(lower.args[0]))
            falling = [sign(growth(inverse, s)) == NEGATIVE for s in scales if s not in absorbed]
            if all(falling) and self.bounded(context, inverse) is not None:
                logs = [floored_log(outwards(scale)) for scale in absorbed]
                decay[upper] = NOUGHT
                for log in (lower, *logs):
                    decay[log] = excess + decay.get(log, NOUGHT)
                reasons.append(Claim(upper, "<~", mul(lower, *logs)))
        return reasons
