"""Orders of magnitude once the choices are put in, and the signs that keep one bounded."""

from __future__ import annotations

from itertools import permutations

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Rejected, Scalar
from bnd.kernel.forms import Form, combined, is_negation
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, clamped, range_claim
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    exp,
    floored_log,
    ln,
    mul,
    subterms,
    variables,
)
from bnd.render.explanation.prose import Part, listed, say
from bnd.render.scalars import LONG, as_term, at_zero
from bnd.search.choices.systems import outwards
from bnd.search.parameters.symbols import with_positive_logs

ABSORBED = "a power outweighs any logarithm"


def linear(context: Context, form: Form) -> Term:
    return add(*[as_term(context.region, amount) * atom for atom, amount in form.items()])


def monomial(context: Context, form: Form) -> Term:
    """The term whose logarithm is `form`."""
    powers: list[Term] = []
    exponents: dict[Term | None, Form] = {}  # by base; None is e
    for atom, amount in form.items():
        if atom.op == "ln":
            powers.append(with_positive_logs(context.region, atom).args[0] ** as_term(context.region, amount))
            continue
        factors = [context.forms.field.factor_term(f) for f, n in getattr(amount, "powers", ()) if n == 1]
        log = next((factor for factor in factors if factor.op == "ln"), None)
        base = log and with_positive_logs(context.region, log).args[0]
        exponents.setdefault(base, {})[atom] = amount / context.forms.field.read(log or ONE)
    powers += [
        base ** linear(context, e) if base else exp(linear(context, e)) for base, e in exponents.items()
    ]
    return mul(*powers)


def varying(form: Form) -> Form:
    return {atom: amount for atom, amount in form.items() if atom.varies}


def difference(left: Form, right: Form) -> Form:
    return combined([(left, UNIT), (right, -UNIT)])


def _decays(form: Form) -> dict[Term, Scalar]:
    """The exponents of a monomial, each with the sign that is positive where its power is bounded."""
    return {a.args[0]: c if a.args[0].op == "small" else -c for a, c in form.items() if a.op == "ln"}


def _sign_condition(context: Context, base: Term, rate: Scalar, strict: bool) -> Part:
    """Says that `rate` is not negative, without the detail that a limit variable makes irrelevant."""
    limits, written = context.region.limits, as_term(context.region, rate)
    present = sorted((s for s in context.forms.field.symbols_in(rate) if s in limits), key=limits.__getitem__)
    if present and limits[present[-1]][1] == "large" and written.size > LONG // 2:
        return say("{} is large enough for the power of {}", present[-1], base)
    tiny = [name for name in present if limits[name][1] == "small"]
    if tiny and context.region.sign(start := at_zero(context.forms.field, rate, tiny)) == POSITIVE:
        vanishing = listed(Claim(name, "=", ZERO) for name in tiny)
        return say("{} for {}", Claim(ZERO, "<", as_term(context.region, start)), vanishing)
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
            monomial(self.context, self.context.forms.log(value)), value, key=lambda t: t.size // 2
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
        if not all(atom.op == "ln" and atom.args[0].op in ("small", "large", "log") for atom in form):
            return None
        decay = _decays(form)
        reasons = self._compare_logs(context, decay)
        logs = [base for base, c in decay.items() if base.op == "log" and context.region.sign(c) & NEGATIVE]
        strict = [scale for log in logs for scale in self._behind(log)]
        if any(context.region.sign(decay.get(scale, NOUGHT)) != POSITIVE for scale in strict):
            return None
        for base, rate in decay.items():
            if base not in logs:
                if context.region.sign(rate) & ~NONNEGATIVE:
                    return None
                if type(rate) is Ratio:
                    reasons.append(_sign_condition(context, base, rate, base in strict))
                elif rate and base not in strict:
                    reasons.append(Claim(base, "<=", ONE) if base.op == "small" else Claim(ONE, "<=", base))
        return reasons + [ABSORBED] * bool(logs)

    def _compare_logs(self, context: Context, decay: dict[Term, Scalar]) -> list[Part]:
        """Cancels log(X) against log(Y) where X is at most a power of Y and of scales that decay anyway."""
        sign, reasons = context.region.sign, list[Part]()
        for upper, lower in permutations([base for base in decay if base.op == "log"], 2):
            excess, scales = decay[upper], list(dict.fromkeys(self._behind(upper)))
            absorbed = [scale for scale in scales if sign(decay.get(scale, NOUGHT)) == POSITIVE]
            if (
                not excess
                or absorbed == scales
                or sign(excess) & POSITIVE
                or sign(decay[lower] + excess) & NEGATIVE
            ):
                continue
            inverse = difference({}, self._size(lower.args[0]))
            falling = [sign(_decays(inverse).get(s, NOUGHT)) == POSITIVE for s in scales if s not in absorbed]
            if all(falling) and self.bounded(context, inverse) is not None:
                logs = [floored_log(outwards(scale)) for scale in absorbed]
                decay[upper] = NOUGHT
                for log in (lower, *logs):
                    decay[log] = excess + decay.get(log, NOUGHT)
                reasons.append(Claim(upper, "<~", mul(lower, *logs)))
        return reasons

    def _behind(self, term: Term) -> list[Term]:
        """The free scales, a power of which bounds `term`. If none does, then a term that has no decay."""
        for part in subterms(term):
            wild = part.op in ("quantity", "positive", "sum", "exp", "ln") or is_negation(part)
            if part.varies and (wild or (part.op == "pow" and part.args[1].varies)):
                return [ONE]
        values = self.context.values
        scales = [name for name in variables(term) if name.varies]
        return [
            free for scale in scales for free in (self._behind(values[scale]) if scale in values else [scale])
        ]
