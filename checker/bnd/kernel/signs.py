"""Whether a term is defined, and its sign, within one case of a proof."""

from __future__ import annotations

from contextlib import suppress

from bnd.kernel.balls import enclosure
from bnd.kernel.field import Rejected, is_whole, total
from bnd.kernel.forms import Forms, is_negation, is_scalar
from bnd.kernel.region import (
    ANY,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Region,
    flipped,
    plus,
    times,
)
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, make, substitute, subterms, variable

_ALWAYS = dict.fromkeys((*SCALES, "quantity", "slack", "tiny", "tier", "log", "exp"), POSITIVE)
_ALWAYS |= dict.fromkeys(("degree", "hidden", "offset"), NONNEGATIVE)
_OFFSET = make("index", (variable("offset", "offset"),))


class Unsettled(Rejected):
    """A step needs `term` to have a sign within `sign`, and that is not evident."""

    def __init__(self, term: Term, sign: int) -> None:
        super().__init__("a sign that the step needs is not evident")
        self.term, self.sign = term, sign


def index_of(whole: Term, *tag: Term) -> Term:
    """Some index in the range of the sum `whole`. The rule that uses a tag says which."""
    return make("index", (whole, *tag))


def summand(whole: Term, index: Term) -> Term:
    return substitute(whole.args[3], {whole.args[0]: index})


def is_integer(term: Term) -> bool:
    if term.op in ("add", "mul", "min", "max"):
        return all(map(is_integer, term.args))
    return term.integer or term.op in ("ceil", "index") or is_whole(term)


class Signs:
    def __init__(self, forms: Forms, region: Region, known: dict[Term, int], defined: set[Term]) -> None:
        self.forms, self.region, self.known, self.defined = forms, region, known, defined
        self._signs: dict[Term, int] = {}

    def need(self, term: Term, sign: int) -> None:
        self.check(term)
        if self.sign(term) & ~sign:
            raise Unsettled(term, sign)

    def check(self, term: Term) -> None:
        """Raises unless the term is defined, and its normal forms are right."""
        if not term.args or term in self.defined:
            return
        if term.op == "sum":
            self._check_range(term)
            self.need(summand(term, index_of(term)), NONNEGATIVE)
        elif term.op == "index":
            self._check_range(term.args[0])
            if len(term.args) > 1:
                self.check(term.args[0])
        else:
            for arg in term.args:
                self.check(arg)
            if term.op in ("ln", "log"):
                self.need(term.args[0], POSITIVE)
            elif term.op == "pow":
                self._check_power(*term.args)
        self.defined.add(term)

    def _check_range(self, whole: Term) -> None:
        if whole.op != "sum" or not is_integer(whole.args[1]):
            raise Rejected("not a sum that starts at an integer")
        self.check(whole.args[1])
        self.need(whole.args[2] - whole.args[1], NONNEGATIVE)

    def _check_power(self, base: Term, exponent: Term) -> None:
        if is_whole(exponent):
            if exponent.value <= 0:
                self.need(base, NONZERO)
        elif base.op in ("mul", "pow") and not is_negation(base):
            # (x*y)^e becomes x^e * y^e, and (x^a)^e becomes x^(a*e).
            for factor in base.args if base.op == "mul" else base.args[:1]:
                self._check_power(factor, exponent)
        elif self.sign(base) != POSITIVE:
            may_vanish = is_scalar(exponent) and (base.varies or exponent.op == "number")
            self.need(base, NONNEGATIVE if may_vanish and self.sign(exponent) == POSITIVE else POSITIVE)

    def sign(self, term: Term) -> int:
        """Of a term that has been checked."""
        if term.op in _ALWAYS:
            return _ALWAYS[term.op]
        if term not in self._signs:
            self._signs[term] = sign = self.known.get(term, ANY)  # also ends a recursion through forms
            for source in (self._by_shape, self._by_value):
                if sign not in (POSITIVE, NEGATIVE, NIL):
                    sign = sign & source(term) or sign
            self._signs[term] = sign
        return self._signs[term]

    def _by_shape(self, term: Term) -> int:
        if term.op == "index":
            return NONNEGATIVE if term is _OFFSET else self._by_range(term) if term.args else ANY
        if term.op == "sum":
            _, low, high, _ = term.args
            for index in (index_of(term), low, *[low + ONE] * (not self.sign(high - low - ONE) & NEGATIVE)):
                with suppress(Rejected):
                    self.need(summand(term, index), POSITIVE)
                    return POSITIVE
            return NONNEGATIVE
        signs = [self.sign(arg) for arg in (term.args[:1] if term.op == "pow" else term.args)]
        match term.op:
            case "add":
                return plus(signs)
            case "mul":
                result = POSITIVE
                for sign in signs:
                    result = times(result, sign)
                return result
            case "pow":
                even = is_whole(term.args[1]) and term.args[1].value.p % 2 == 0
                return times(signs[0], signs[0]) & NONNEGATIVE if even else signs[0]
            case "max":
                return _greatest(signs)
            case "min":
                return flipped(_greatest([flipped(sign) for sign in signs]))
            case "ceil":
                return signs[0] | (NIL if signs[0] & NEGATIVE else 0)
            case "ln" if signs[0] == POSITIVE:
                arg = term.args[0]
                bounded = {"small": NONPOSITIVE, "large": NONNEGATIVE, "log": NONNEGATIVE}
                return bounded.get(arg.op, ANY) if arg.varies else self.sign(arg - ONE)
        return ANY

    def _by_value(self, term: Term) -> int:
        if term.args and not term.free and not term.varies:
            ball = enclosure(term, {})
            if ball > 0 or ball < 0:
                return POSITIVE if ball > 0 else NEGATIVE
        if is_scalar(term):
            return self.region.sign(self.forms.scalar(term))
        if term.op not in ("add", "ln"):
            return ANY
        parts = [(atom, amount, self.region.sign(amount)) for atom, amount in self.forms.value(term).items()]
        sign = plus(times(own, self.sign(atom)) for atom, _, own in parts)
        # Again with each atom that is at least 1 written as 1 + rest.
        least = total([amount for atom, amount, _ in parts if atom is ONE or atom.op in ("large", "log")])
        rests = [
            times(own, NONNEGATIVE if a.op in ("large", "log") else self.sign(a))
            for a, _, own in parts
            if a is not ONE
        ]
        return sign & plus([self.region.sign(least), *rests]) & self._by_range(term) or sign

    def _by_range(self, term: Term) -> int:
        """Writes an index as low + offset, and as high - offset."""
        parts = [term] if term.op == "index" else list(self.forms.value(term))
        sign = ANY
        if _OFFSET not in subterms(term):
            for index in [part for part in parts if part.op == "index" and part.args]:
                _, low, high, _ = index.args[0].args
                amount = self.forms.field.term(self.forms.value(term)[index])
                for end in (low + _OFFSET, high - _OFFSET):
                    sign &= self.sign(make("add", (term, amount * (end - index), ZERO)))
        return sign or ANY


def _greatest(signs: list[int]) -> int:
    floor = max(sign & -sign for sign in signs)
    union = 0
    for sign in signs:
        union |= sign
    return union & -floor
