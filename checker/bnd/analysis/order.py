"""Orders of magnitude: a term as products of powers, and when such a product is bounded.

The order of a product is the form of its logarithm, without constants. A caller says how the sign of an
exponent is told: for all parameters, or at one sample of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import product
from math import prod
from typing import TypeVar

from bnd.analysis.undecided import Undecided
from bnd.kernel.field import NOUGHT, UNIT, Scalar
from bnd.kernel.forms import Form, Forms, combined, is_negation
from bnd.kernel.terms import ONE, TWO, ZERO, Term, floored_log, ln, maximum, mul, number, subterms, variables

_Item = TypeVar("_Item")
Alternatives = list[list[Term]]
Decays = dict[Term, Scalar]  # base -> its exponent, with the sign that is positive where the power vanishes
_MAX_ALTERNATIVES, _MAX_PRODUCTS = 64, 3000  # each becomes a linear programme, and a row in one


def outwards(scale: Term) -> Term:
    """The scale, turned so that it is at least 1."""
    return {"small": ONE / scale, "large": scale}.get(scale.op) or maximum(scale, ONE / scale)


def power_of(base: Term, exponent: Term) -> Term:
    return ONE if exponent is ZERO else base**exponent


def rate(scale: Term, exponent: Term) -> Term:
    """eps^-exponent, or n^exponent."""
    return power_of(scale, -exponent if scale.op == "small" else exponent)


def maximands(exponent: Term) -> tuple[Term, ...]:
    return exponent.args if exponent.op == "max" else (exponent,)


def growth(form: Form, scale: Term) -> Scalar:
    """Its power of the scale, turned so that the scale grows."""
    amount = form.get(ln(scale), NOUGHT)
    return -amount if scale.op == "small" else amount


def is_log(atom: Term) -> bool:
    """Whether it stands for a factor log(X)."""
    return atom.op == "ln" and atom.args[0].op == "log"


def varying(form: Form) -> Form:
    return {atom: amount for atom, amount in form.items() if atom.varies}


def difference(left: Form, right: Form) -> Form:
    return combined([(left, UNIT), (right, -UNIT)])


def order(term: Term, forms: Forms, grows: Callable[[Scalar], bool] = lambda _: True) -> Form:
    """Of a product. The log of a power of eps is as good as log(1/eps), if that power `grows`."""
    parts = []
    for atom, amount in varying(forms.log(term)).items():
        if atom.op == "log":  # exp(c*log(X)) is X^c
            parts.append((order(atom.args[0], forms, grows), amount))
        else:
            parts.append(
                ({ln(plain_log(atom.args[0], forms, grows)) if is_log(atom) else atom: UNIT}, amount)
            )
    return combined(parts)


def plain_log(log: Term, forms: Forms, grows: Callable[[Scalar], bool] = lambda _: True) -> Term:
    """One spelling for all logs of the same order, where they are of one scale."""
    inner = without_numbers(log.args[0])
    log = floored_log(inner)
    [scale, *others] = scales_behind(inner) or [ONE]
    if others or scale.op not in ("small", "large"):
        return log
    if inner.op == "log":
        return floored_log(plain_log(inner, forms, grows))
    parts = inner.args if inner.op in ("add", "max") else (inner,)
    powers = [growth(forms.log(part), scale) for part in parts]
    return floored_log(outwards(scale)) if any(power and grows(power) for power in powers) else log


def scales_behind(term: Term, chosen: Mapping[Term, Term] = {}) -> list[Term]:
    """The free scales, a power of which bounds `term`. If none does, then a term that has no decay."""
    for part in subterms(term):
        tame = part.op in ("small", "large", "add", "mul", "min", "max", "log", "ceil", "pow")
        if part.varies and (not tame or is_negation(part) or (part.op == "pow" and part.args[1].varies)):
            return [ONE]
    scales = [name for name in variables(term) if name.varies]
    return [free for x in scales for free in (scales_behind(chosen[x], chosen) if x in chosen else [x])]


def decays(form: Form) -> Decays | None:
    """None unless it is the order of a product of powers of small scales, large scales and logs."""
    if not all(atom.op == "ln" and atom.args[0].op in ("small", "large", "log") for atom in form):
        return None
    return {atom.args[0]: -growth(form, atom.args[0]) for atom in form}


def why_bounded(
    decay: Decays, has_sign: Callable[[Scalar, bool], bool], chosen: Mapping[Term, Term] = {}
) -> dict[Term, bool] | None:
    """The bases whose powers keep the product bounded, and for each whether it has to absorb a log.

    None if its exponents do not show that it is bounded. `has_sign` says whether a scalar is at least zero
    or, if told to be strict, above it.
    """
    logs = [base for base, amount in decay.items() if base.op == "log" and not has_sign(amount, False)]
    absorbing = [scale for log in logs for scale in scales_behind(log, chosen)]
    needs = {base: base in absorbing for base in (*decay, *absorbing) if base not in logs}
    return needs if all(has_sign(decay.get(base, NOUGHT), strict) for base, strict in needs.items()) else None


def undominated(items: Iterable[_Item], is_within: Callable[[_Item, _Item], bool]) -> list[_Item]:
    """Without each that is within another. Of two that are equal, the first stays."""
    kept: list[_Item] = []
    for item in items:
        if not any(is_within(item, other) for other in kept):
            kept = [*[other for other in kept if not is_within(other, item)], item]
    return kept


def alternatives(term: Term, opened: Callable[[Term], bool], sign: Callable[[Term], int]) -> Alternatives:
    """Lists of products: where all those of one list are at most 1, so is the term.

    Only parts that `opened` accepts are taken apart. `sign` gives that of an exponent, as -1, 0 or 1.
    """

    def spread(part: Term, above: bool) -> Alternatives:
        """Products that bound the part from above, or from below."""
        if not part.args or not opened(part):
            return [[part]]
        if part.op == "mul":
            return _paired([spread(arg, above) for arg in part.args], _multiplied)
        if part.op == "pow" and not part.args[1].varies:
            base, exponent = part.args
            inner = spread(base, above == (sign(exponent) >= 0))
            return [[piece**exponent for piece in pieces] for pieces in inner]
        if part.op == "ceil":
            return (
                spread(part.args[0], False)
                if not above
                else _every([[[TWO]], spread(TWO * part.args[0], True)])
            )
        if part.op not in ("add", "min", "max"):
            return [[part]]
        if part.op == "add" and above:
            return _every([spread(number(len(part.args)) * arg, True) for arg in part.args])
        options = [spread(arg, above) for arg in part.args]
        return (
            _every(options) if above != (part.op == "min") else [one for option in options for one in option]
        )

    return spread(term, True)


def _multiplied(lists: tuple[list[Term], ...]) -> list[Term]:
    if prod(map(len, lists)) > _MAX_PRODUCTS:
        raise Undecided("a product of sums is too large to multiply out")
    return [mul(*factors) for factors in product(*lists)]


def _paired(
    options: list[Alternatives], join: Callable[[tuple[list[Term], ...]], list[Term]]
) -> Alternatives:
    if prod(map(len, options)) > _MAX_ALTERNATIVES:
        raise Undecided("there are too many ways to meet the goals")
    return [join(lists) for lists in product(*options)]


def _every(options: list[Alternatives]) -> Alternatives:
    return _paired(options, lambda lists: list(dict.fromkeys(piece for pieces in lists for piece in pieces)))


def all_bounded(
    terms: list[Term], opened: Callable[[Term], bool], sign: Callable[[Term], int]
) -> Alternatives:
    return _every([alternatives(term, opened, sign) for term in terms])


def without_numbers(term: Term) -> Term:
    """Drops the numerical factors that `alternatives` brings in."""
    if term.op == "mul":
        return mul(*map(without_numbers, term.args))
    if term.op == "pow" and not term.args[1].varies:
        base = without_numbers(term.args[0])
        return ONE if base is ONE else base ** term.args[1]
    return ONE if term.op == "number" else term
