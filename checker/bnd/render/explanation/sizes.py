"""Orders of magnitude once the choices are put in, and the signs that keep one bounded."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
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
from bnd.analysis.tidying import compacted
from bnd.kernel.context import Assumed, Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Rejected, Scalar
from bnd.kernel.forms import Form, combined, is_scalar
from bnd.kernel.monotonicity import log_sign
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, clamped, range_claim
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, is_whole, ln, mul, subterms
from bnd.render.explanation.prose import Part, listed, mapped, say
from bnd.search.interface import Domain

ABSORBED = "a power outweighs any logarithm"
OUTWEIGHED = "an exponential outweighs any power"
_SHORT = 4  # the size of -ln(q)


@lru_cache(64)  # a proof comes back to a case many times, and a simplifier remembers its work
def writer(context: Context) -> Simplifier:
    return Simplifier(context)


def is_nonnegative(context: Context, term: Term, strictly: bool = False) -> bool:
    """Whether it is evident, with the term defined."""
    return context.holds(Claim(ZERO, "<" if strictly else "<=", term))


def has_degree(term: Term) -> bool:
    return term.has_limit and any(name.op == "degree" for name in term.free)


def is_in_range(context: Context, scale: Term, value: Term) -> bool:
    """Whether a chosen value evidently needs no clamping."""
    return scale.op == "positive" or not log_sign(value, Assumed.within(context).sign) & (
        POSITIVE if scale.op == "small" else NEGATIVE
    )


def clamps(scale: Term, value: Term) -> list[Term]:
    """The roundings and extremes that are wrapped around a chosen value."""
    whole = clamped(scale, value)
    return [term for term in (whole, *whole.args[:1] * (whole.op == "ceil")) if term is not value]


class Exponents:
    """Their signs in one case of a proof, where these may take more than a look at the assumptions."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._known: dict[tuple[Scalar, bool], bool] = {}

    @cached_property
    def _domain(self) -> Domain:
        context = self.context
        claims = (*context.statement.assumptions, *(context.goal.when if context.goal else ()))
        return Domain(list(dict.fromkeys((*claims, *[c for c in context.assumed.values() if c.plain]))))

    def has_sign(self, rate: Scalar, strict: bool = False) -> bool:
        """Whether it is at least zero or, if `strict`, above it."""
        sign = self.context.region.sign(rate)
        is_evident = not sign & ~(POSITIVE if strict else NONNEGATIVE)
        if is_evident or not sign & POSITIVE:
            return is_evident
        if (rate, strict) not in self._known:
            term = self.context.forms.field.term(self._at_the_limit(rate))
            op = "<" if strict or self._limits(rate) else "<="
            is_rational = all(_is_rational(part) or not part.free for part in subterms(term))  # or it is slow
            is_quick = is_rational or term.size <= _SHORT
            self._known[rate, strict] = term.plain and is_quick and self._domain.holds(Claim(ZERO, op, term))
        return self._known[rate, strict]

    def rules_out(self, claim: Claim) -> bool:
        """For a claim on the parameters."""
        with suppress(Rejected):
            if claim.op == "=":
                return self._domain.holds(claim.negated())
            return claim.op in ("<", "<=") and self.has_sign(-self.context.gap(claim), claim.op == "<=")
        return False

    def _limits(self, rate: Scalar) -> list[Term]:
        """In the order in which they are fixed."""
        limits = self.context.region.limits
        present = [name for name in self.context.forms.field.symbols_in(rate) if name in limits]
        return sorted(present, key=limits.__getitem__)

    def _small(self, rate: Scalar) -> list[Term]:
        return [name for name in self._limits(rate) if self.context.region.limits[name][1] == "small"]

    def _at_the_limit(self, rate: Scalar) -> Scalar:
        with suppress(Rejected):
            return at_zero(self.context.forms, rate, self._small(rate))
        return rate

    def said(self, rate: Scalar, strict: bool) -> Part:
        """That it has its sign, without the detail that a limit variable makes irrelevant."""
        context, large = self.context, [n for n in self._limits(rate) if n not in self._small(rate)]
        if large and context.region.limits[large[-1]][1] == "large" and (place := self._place(large[-1])):
            return say("the degree {} is large enough", place)
        if not large and self._small(rate) and self.has_sign(start := self._at_the_limit(rate), True):
            return say("{} (with {} small)", _compared(context, start, True), listed(self._small(rate)))
        return _compared(context, rate, strict)

    def worded(self, signs: Iterable[Part]) -> list[Part]:
        """With their exponents simplified. That is slow, so it waits until they are printed."""

        def simplified(term: Term) -> Term:
            for _ in range(
                2 * is_scalar(term)
            ):  # the first round settles the maxima, and then more may cancel
                term = writer(self.context).term(self.context.forms.scalar(term))
            return term

        worded = dict.fromkeys(mapped(sign, simplified) for sign in signs)
        return [sign for sign in worded if not isinstance(sign, Claim) or sign.free]

    def _place(self, degree: Term) -> Part:
        """Of a degree that is ours to pick."""
        chosen = [scale for scale, value in self.context.values.items() if degree in value.free]
        if any(degree in given.free for given in self.context.prefix.statement.hypotheses):
            return ""
        return say("in the choice of {}", listed(chosen)) if chosen else "on the right"


def _is_rational(term: Term) -> bool:
    return term.op in ("param", "add", "mul", "min", "max") or (term.op == "pow" and is_whole(term.args[1]))


def _compared(context: Context, rate: Scalar, strict: bool) -> Claim:
    return Claim(ZERO, "<" if strict else "<=", context.forms.field.term(rate))


class Sizes:
    """For the choices that lie in their range, where clamping and rounding cost only a constant."""

    def __init__(self, context: Context, proved: list[Goal]) -> None:
        self.context = context
        self.known: dict[Term, Form] = {}  # by the logarithm of a scale, or of its clamped value
        self.near: dict[Term, Form] = {}  # the same, down to the scales whose choice has a `poly`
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
        form = self.context.forms.log(value)
        in_range = in_range or scale.op == "positive" or self._in_range(value, scale.op == "small")
        if in_range and (scale.op == "large" or not scale.integer):
            logs = [ln(term) for term in (scale, *clamps(scale, value))]
            self.known |= dict.fromkeys(logs, self._size(value))
            if not has_degree(value):
                self.near |= dict.fromkeys(logs, put_in(varying(form), self.near))

    def tidied(self, value: Term) -> Term:
        """A chosen value, with its signs put in order."""
        with suppress(Rejected):
            self.context.signs.need(value, POSITIVE)
            written = writer(self.context).monomial(self.context.forms.log(value))
            value = min(written, value, key=lambda term: term.size // 2)
        return compacted(value)

    def _size(self, term: Term) -> Form:
        return put_in(varying(self.context.forms.log(term)), self.known)

    def _in_range(self, value: Term, small: bool) -> bool:
        if value.op in ("min", "max") and all(self.context.signs.sign(a) == POSITIVE for a in value.args):
            parts = [self._in_range(arg, small) for arg in value.args]
            return any(parts) if small == (value.op == "min") else all(parts)
        size = self._size(value)
        return self.bounded(Exponents(self.context), size if small else difference({}, size)) is not None

    def bounded(self, exponents: Exponents, form: Form) -> list[Part] | None:
        """Why a product of powers and exponentials is bounded, if its exponents show it."""
        context, form = exponents.context, dict(form)
        reasons: list[Part] = []
        crushed: list[Term] = []  # the scales in which an exponential decays
        for atom, amount in list(form.items()):
            if context.region.sign(amount) == NIL:
                del form[atom]
            elif decays({atom: amount}) is None:
                if (own := _at_most_one(exponents, atom, amount)) is None:
                    return None
                scales = self._growing_in(exponents, atom) if exponents.has_sign(-amount, True) else []
                reasons += [exponents.said(-amount, True)] if scales and type(amount) is Ratio else own
                crushed += scales
                del form[atom]
        decay = decays(form) or {}
        if crushed and why_bounded(decay, exponents.has_sign, self.context.values) is None:
            rest = {
                ln(base): form[ln(base)]
                for base in decay
                if {*scales_behind(base, self.context.values)} - {*crushed}
            }
            others = self.bounded(exponents, rest)
            return None if others is None else [*reasons, *others, OUTWEIGHED]
        reasons += self._compare_logs(exponents, decay)
        if (needs := why_bounded(decay, exponents.has_sign, self.context.values)) is None:
            return None
        for base, strict in needs.items():
            if type(decay[base]) is Ratio:
                reasons.append(exponents.said(decay[base], strict))
            elif decay[base] and not strict and base.op != "log":
                reasons.append(Claim(base, "<=", ONE) if base.op == "small" else Claim(ONE, "<=", base))
        return list(dict.fromkeys(reasons)) + [ABSORBED] * (len(needs) < len(decay))

    def _growing_in(self, exponents: Exponents, term: Term) -> list[Term]:
        """The scales, a positive power of which is at most a constant times the term."""
        if term.op == "ln" or not is_nonnegative(exponents.context, term, True):
            return []
        size = self._size(term)
        halves = {
            atom.args[0]: {atom: amount / (UNIT + UNIT)} for atom, amount in size.items() if atom.op == "ln"
        }
        return [
            scale
            for scale, half in halves.items()
            if scale.op in ("small", "large") and exponents.has_sign(growth(size, scale), True)
            if self.bounded(exponents, difference(half, size)) is not None
        ]

    def _compare_logs(self, exponents: Exponents, decay: Decays) -> list[Part]:
        """Cancels log(X) against log(Y) where X is at most a power of Y and of scales that decay anyway."""
        sign, reasons = exponents.context.region.sign, list[Part]()
        for upper, lower in permutations([base for base in decay if base.op == "log"], 2):
            excess, scales = decay[upper], list(dict.fromkeys(scales_behind(upper, self.context.values)))
            absorbed = [scale for scale in scales if sign(decay.get(scale, NOUGHT)) == POSITIVE]
            if not excess or absorbed == scales or sign(excess) & POSITIVE or not decay[lower]:
                continue
            if sign(decay[lower] + excess) & NEGATIVE:
                continue
            inverse = difference({}, self._size(lower.args[0]))
            falling = [sign(growth(inverse, s)) == NEGATIVE for s in scales if s not in absorbed]
            if all(falling) and self.bounded(exponents, inverse) is not None:
                logs = [floored_log(outwards(scale)) for scale in absorbed]
                decay[upper] = NOUGHT
                for log in (lower, *logs):
                    decay[log] = excess + decay.get(log, NOUGHT)
                reasons.append(Claim(upper, "<~", mul(lower, *logs)))
        return reasons


def _at_most_one(exponents: Exponents, atom: Term, amount: Scalar) -> list[Part] | None:
    """Why exp(amount*atom) is, for a factor that is no power of a scale or of a log."""
    context, base = exponents.context, atom.args[0] if atom.op == "ln" else None
    for side, rate in ((ONE, -amount), (-ONE, amount)):
        is_on_that_side = is_nonnegative(context, side * atom) or (
            base is not None
            and is_nonnegative(context, base, True)
            and is_nonnegative(context, side * (base - ONE))
        )
        if is_on_that_side and exponents.has_sign(rate):
            if type(rate) is Ratio:
                return [exponents.said(rate, False)]
            return [Claim(ONE, "<=", base) if side is ONE else Claim(base, "<=", ONE)] if base else []
    return None


def put_in(form: Form, sizes: dict[Term, Form]) -> Form:
    return combined((sizes.get(atom, {atom: UNIT}), amount) for atom, amount in form.items())
