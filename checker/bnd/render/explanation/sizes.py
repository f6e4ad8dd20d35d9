"""Orders of magnitude once the choices are put in, and the signs that keep one bounded."""

from __future__ import annotations

from itertools import permutations

from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Rejected, Scalar
from bnd.kernel.forms import Form, combined, is_negation
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import range_claim
from bnd.kernel.statement import Claim, Goal, clamped
from bnd.kernel.terms import ONE, ZERO, Term, add, exp, ln, mul, number, subterms, variables
from bnd.render.explanation.prose import Part

ABSORBED = "a power outweighs any logarithm"


def tidy(context: Context, scalar: Scalar) -> Term:
    """With each factor turned so that it is positive, where its sign is known."""
    if type(scalar) is not Ratio:
        return number(scalar)
    amount, factors = scalar.coefficient, []
    for factor, times in scalar.powers:
        term = context.forms.field.factor_term(factor)
        if term.op == "add" and not context.region.factor_sign(factor) & POSITIVE:
            term, amount = add(*[-part for part in term.args]), amount * (-1) ** abs(times)
        factors += [term ** number(abs(times))] if times > 0 else [ONE / term ** number(-times)]
    return mul(number(amount), *factors)


def linear(context: Context, form: Form) -> Term:
    return add(*[tidy(context, amount) * atom for atom, amount in form.items()])


def monomial(context: Context, form: Form) -> Term:
    """The term whose logarithm is `form`."""
    powers = [atom.args[0] ** tidy(context, amount) for atom, amount in form.items() if atom.op == "ln"]
    rest = {atom: amount for atom, amount in form.items() if atom.op != "ln"}
    return mul(*powers, exp(linear(context, rest)) if rest else ONE)


def varying(form: Form) -> Form:
    return {atom: amount for atom, amount in form.items() if atom.varies}


def difference(left: Form, right: Form) -> Form:
    return combined([(left, UNIT), (right, -UNIT)])


class Sizes:
    """For the choices that lie in their range, where clamping and rounding cost only a constant."""

    def __init__(self, context: Context, proved: list[Goal]) -> None:
        self.context = context
        self.known: dict[Term, Form] = {}  # by the logarithm of a scale, or of its clamped value
        self.evident: dict[Term, list[Part]] = {}  # by scale: the signs that put it in its range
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
        size = self.after_choices(varying(self.context.forms.log(value)))
        reasons: list[Part] | None = []
        if scale.op != "positive":
            reasons = self.bounded(self.context, size if scale.op == "small" else difference({}, size))
        if (in_range or reasons is not None) and (scale.op == "large" or not scale.integer):
            whole = clamped(scale, value)
            self.known[ln(scale)] = size
            if scale.op != "positive":
                self.known |= {ln(whole): size, ln(whole.args[0] if scale.integer else whole): size}
            if reasons is not None:
                self.evident[scale] = reasons

    def after_choices(self, form: Form) -> Form:
        return combined((self.known.get(atom, {atom: UNIT}), amount) for atom, amount in form.items())

    def bounded(self, context: Context, form: Form) -> list[Part] | None:
        """Why a product of powers of scales and of their logarithms is bounded, if its exponents show it."""
        if not all(atom.op == "ln" and atom.args[0].op in ("small", "large", "log") for atom in form):
            return None
        decay = {atom.args[0]: c if atom.args[0].op == "small" else -c for atom, c in form.items()}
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
                    reasons.append(Claim(ZERO, "<" if base in strict else "<=", tidy(context, rate)))
                elif rate and base not in strict:
                    reasons.append(Claim(base, "<=", ONE) if base.op == "small" else Claim(ONE, "<=", base))
        return reasons + [ABSORBED] * bool(logs)

    def _compare_logs(self, context: Context, decay: dict[Term, Scalar]) -> list[Part]:
        """Cancels the logarithm of what grows like a power of a scale against that of such a power."""
        reasons: list[Part] = []
        for upper, lower in permutations([base for base in decay if base.op == "log"], 2):
            size = self.after_choices(varying(context.forms.log(lower.args[0])))
            scale, *others = dict.fromkeys(self._behind(upper) or [ONE])
            if others or list(size) != [ln(scale)] or scale.op not in ("small", "large"):
                continue
            grows = context.region.sign(size[ln(scale)]) == (NEGATIVE if scale.op == "small" else POSITIVE)
            opposed = (
                context.region.sign(decay[upper]) == NEGATIVE
                and context.region.sign(decay[lower]) == POSITIVE
            )
            if grows and opposed and context.region.sign(decay.get(scale, NOUGHT)) != POSITIVE:
                decay[lower], decay[upper] = decay[lower] + decay[upper], NOUGHT
                reasons.append(Claim(upper, "<~", lower))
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
