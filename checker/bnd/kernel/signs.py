"""Whether a term is defined, and its sign, within one case of a proof."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Self

from flint import ctx

from bnd.kernel.binders import ends
from bnd.kernel.field import Rejected, total
from bnd.kernel.forms import Form, Forms, is_scalar
from bnd.kernel.monotonicity import log_sign, shape_sign, sign_by_parts
from bnd.kernel.region import (
    ANY,
    EXACT,
    NEGATIVE,
    NIL,
    NONNEGATIVE,
    NONPOSITIVE,
    POSITIVE,
    Region,
    plus,
    times,
)
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS, SignOf
from bnd.kernel.terms import ONE, ZERO, Term, is_integer, make, replaced, variable
from bnd.kernel.values import enclosure

_OFFSET, _INSET = variable("offset", "offset"), variable("inset", "inset")
_PRECISIONS = (64, 1024)  # in bits: the first tells nearly all numbers from zero


class Unsettled(Rejected):
    """A step needs `term` to have a sign within `sign`, and that is not evident."""

    def __init__(self, term: Term, sign: int) -> None:
        super().__init__("a sign that the step needs is not evident")
        self.term, self.sign = term, sign


@lru_cache(4096)
def _moving_powers(term: Term) -> tuple[Term, ...]:
    """Those that a normal form would write with the log of a base that is not positive by its shape."""
    if not term.args or term.name or term.plain or OPERATORS[term.op].binds:
        return ()
    if term.op == "max" and len(term.args) == 1:
        return ()
    is_one = term.op == "pow" and not is_scalar(term.args[1]) and shape_sign(term.args[0]) != POSITIVE
    return (*[term] * is_one, *[inner for arg in term.args for inner in _moving_powers(arg)])


def _binds(term: Term) -> bool:
    return bool(term.args) and OPERATORS[term.op].binds


def _sealed(term: Term) -> Term:
    """The same number, as an atom that no normal form looks into."""
    return make("max", (term,))


class Signs:
    def __init__(self, forms: Forms, region: Region, known: dict[Term, int], defined: set[Term]) -> None:
        self.forms, self.region, self.known, self.defined = forms, region, known, defined
        self._signs: dict[Term, int] = {}

    def narrowed(self, region: Region, known: dict[Term, int]) -> Self:
        return type(self)(self.forms, region, known, set(self.defined))

    def forget_limits(self) -> None:
        """Forgets what it found of limit variables, so that the region sees each such question again."""
        self.defined = {term for term in self.defined if not term.has_limit}
        self._signs = {term: sign for term, sign in self._signs.items() if not term.has_limit}

    def need(self, term: Term, sign: int) -> None:
        self.check(term)
        if not self.has(term, sign):
            raise Unsettled(term, sign)

    def has(self, term: Term, sign: int) -> bool:
        """Whether a term that has been checked has a sign within this one. Its shape often tells."""
        return not (shape_sign(term) & ~sign and self.sign(term) & ~sign)

    def check(self, term: Term) -> None:
        """Raises unless the term is defined, and its normal forms are right."""
        if term in self.defined or not (term.args or term.function):
            return
        operator = OPERATORS[term.op] if term.args else None
        for part in () if operator and operator.has_own_check else term.args or term.indices:
            if (part.args or part.function) and part not in self.defined:
                self.check(part)
        if operator:
            operator.domain(term, self)
        self.defined.add(term)

    def sign(self, term: Term) -> int:
        """Of a term that has been checked."""
        if term not in self._signs:
            self._signs[term] = term.sign if term.sign in EXACT else self._found(term)
        return self._signs[term]

    def _found(self, term: Term) -> int:
        self._signs[term] = sign = self.known.get(term, ANY)  # also ends a recursion through forms
        if sign not in EXACT:
            is_bound = term.args and OPERATORS[term.op].binds
            sign = sign & sign_by_parts(term, self._if_defined if is_bound else self.sign) or sign
        if sign not in EXACT and (term.args or not term.varies):
            sign = sign & self._by_value(term) or sign
        return sign

    def sealed(self, term: Term) -> Term:
        """What to take the normal form of: x^n is not exp(n ln x) where x may be zero."""
        if not term.args or not _moving_powers(term):
            return term
        powers = [part for part in _moving_powers(term) if self.sign(part.args[0]) != POSITIVE]
        return replaced(term, {part: _sealed(part) for part in powers}) if powers else term

    def value(self, term: Term) -> Form:
        return self.forms.value(self.sealed(term))

    def _if_defined(self, term: Term) -> int:
        """For a summand at some index, whose normal form may need more than that of the sum."""
        try:
            self.check(term)
        except Rejected:
            return ANY
        return self.sign(term)

    def _by_value(self, term: Term) -> int:
        for bits in _PRECISIONS if term.args and not term.free and not term.varies else ():
            with ctx.workprec(bits):
                ball = enclosure(term, {})
            if ball > 0 or ball < 0:
                return POSITIVE if ball > 0 else NEGATIVE
        if is_scalar(term):
            return self.region.sign(self.forms.scalar(term))
        if term.op not in ("add", "ln"):
            return self._by_range(term) if term.op == "index" and term.args else ANY
        parts = [(atom, amount, self.region.sign(amount)) for atom, amount in self.value(term).items()]
        sign = plus(times(own, self.sign(atom)) for atom, _, own in parts)
        # Again with each atom that is at least 1 written as 1 + rest, and some small ones as 1 - rest.
        refined = sign
        constants = [a for a, _, _ in parts if a.op in ("exp", "pow") and not (a.varies or a.plain)]
        exponents = {a: log_sign(a, self.sign) for a in constants if self.sign(a) == POSITIVE}
        for side in (None, *dict.fromkeys(own for atom, _, own in parts if atom.op == "small")):
            sides = {ONE: NIL} | {a: NONNEGATIVE for a, _, _ in parts if a.op in ("large", "log")}
            sides |= {a: NONPOSITIVE for a, _, own in parts if a.op == "small" and own == side}
            sides |= {a: own for a, own in exponents.items() if own != ANY}
            at_one = total([amount for atom, amount, _ in parts if atom in sides])
            rests = [times(own, sides.get(atom) or self.sign(atom)) for atom, _, own in parts]
            refined &= plus([self.region.sign(at_one), *rests])
        return refined & self._by_range(term) or sign

    def _by_range(self, term: Term) -> int:
        """Writes an index as low + offset, and as high - offset."""
        parts = [term] if term.op == "index" else list(self.value(term))
        sign = ANY
        if term.free.isdisjoint((_OFFSET, _INSET)):
            for index in [part for part in parts if part.op == "index" and part.args]:
                (low, high), step = ends(index.args[0]), _OFFSET if is_integer(index) else _INSET
                amount = self.forms.field.term(self.value(term)[index])
                for end in (low + step, *([high - step] if high else ())):
                    sign &= self.sign(make("add", (term, amount * (end - index), ZERO)))
        return sign or ANY


def positive_with(term: Term, sign: SignOf) -> list[Term]:
    """The term, and those of its factors that have to be positive if it is."""
    found = [term]
    for part in found:
        if part.op == "mul":
            signed = [
                factor for factor in part.args if shape_sign(factor) & NEGATIVE and sign(factor) & NEGATIVE
            ]
            found += (
                part.args if len(signed) < 2 else [factor for factor in part.args if factor not in signed]
            )
        elif part.op == "pow" and _lifts_its_base(part, sign):
            found.append(part.args[0])
    return found


def _lifts_its_base(power: Term, sign: SignOf) -> bool:
    base, exponent = power.args
    return base.sign != POSITIVE and not sign(base) & NEGATIVE and sign(exponent) == POSITIVE


class Positivity:
    """Which terms some true claims keep above zero: 0 <= x < y*z leaves neither y nor z at zero."""

    def __init__(self, signs: Signs, claims: Sequence[Claim]) -> None:
        self._sign = signs.sign
        self._found: set[Term] = set()
        waiting = [claim for claim in claims if claim.op in ("<", "<=")]
        while True:
            left_over = [claim for claim in waiting if not self._passes_on(claim)]
            if len(left_over) == len(waiting):
                break
            waiting = left_over[::-1]  # a chain is done in two rounds, whichever way it runs

    def _passes_on(self, claim: Claim) -> bool:
        lifts = (claim.op == "<" and not self._sign(claim.left) & NEGATIVE) or self.holds_for(claim.left)
        if lifts:
            self._found.update(positive_with(claim.right, self._sign))
        return lifts

    def holds_for(self, term: Term) -> bool:
        if term in self._found or self._sign(term) == POSITIVE:
            return True
        if not term.args:
            return False

        @cache
        def sharper(part: Term) -> int:
            sign = POSITIVE if part in self._found else self._sign(part)
            return sign if sign in EXACT or _binds(part) else sign & sign_by_parts(part, sharper) or sign

        return sharper(term) == POSITIVE
