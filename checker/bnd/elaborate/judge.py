"""Refuses formulas that are undefined somewhere, or that would not mean what they seem to."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.draft import has, named
from bnd.elaborate.growth import is_at_least_a_constant, is_bounded, loosening
from bnd.elaborate.places import Places
from bnd.elaborate.signs import Signs, is_coefficient
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, is_whole, rebuilt, subterms
from bnd.notation import text

_ASSUME = "rule this out with `assume`"


class Judge:
    def __init__(self, signs: Signs, places: Places) -> None:
        self.signs, self.places = signs, places
        self._defined: set[Term] = set()
        self._zeros: dict[Term, Term | None] = {}

    def claim(self, claim: Claim) -> None:
        if claim.op == "<~":
            self._rate(claim.left)
            self.rate(claim.right)
        else:
            self.defined(claim.left)
            self.defined(claim.right)

    def rate(self, term: Term) -> None:
        """A positive term, in which nothing that moves is subtracted."""
        if zero := self._rate(term):
            where = self._example(zero, "<=")
            message = f"`{text(zero)}` is zero{where}, and then no constant makes up for it"
            raise self.places.error((zero, term), message, f"{_ASSUME}, or add a positive term beside it")

    def positive(self, term: Term, purpose: str, *around: Term) -> None:
        """`purpose` says what goes wrong otherwise."""
        if self.signs.positive(term):
            return
        if is_coefficient(term):
            where = self.signs.example(Claim(term, "<=", ZERO))
            if where is not None:
                message = f"`{text(term)}` is not positive{where}, so {purpose}"
                raise self.places.error((*around, term), message, _ASSUME if term.free else "")
        elif not self.signs.follows(Claim(ZERO, "<", term)):
            message = f"`{text(term)}` may not be positive everywhere in the range, and then {purpose}"
            raise self.places.error((*around, term), message, f"{_ASSUME}, or write `max(1, ...)`")

    def defined(self, term: Term) -> None:
        """A term in which constant factors and signs count."""
        if not term.args or term in self._defined:
            return
        if term.op == "sum":
            self._inside(term).defined(term.args[3])
        else:
            for arg in term.args:
                self.defined(arg)
        if term.op == "pow":
            self._power(term)
        elif term.op in ("ln", "log"):
            self.positive(term.args[0], "it has no logarithm", term)
            self._floored_log(term)
        self._defined.add(term)

    def _power(self, term: Term) -> None:
        base, exponent = term.args
        self._poly(exponent)
        if is_whole(exponent):
            if base is ZERO and exponent is ZERO:
                raise self.places.error((term,), "`0^0` has no value")
            if exponent.value < 0:
                self._nonzero(base, term)
            return
        may_vanish = (exponent.op == "number" or not is_coefficient(base)) and self.signs.positive(exponent)
        if not (may_vanish and self.signs.at_most(ZERO, base)):
            self.positive(base, f"`{text(term)}` is not defined as a power", term)

    def _nonzero(self, term: Term, whole: Term) -> None:
        if self.signs.positive(term):
            return
        if term.op in ("mul", "pow"):
            for factor in term.args if term.op == "mul" else term.args[:1]:
                self._nonzero(factor, whole)
        elif is_coefficient(term):
            self._refuse_vanishing(term, whole)
        elif not any(self.signs.follows(Claim(ZERO, "<", side)) for side in (term, -term)):
            message = f"the denominator `{text(term)}` may vanish somewhere in the range"
            raise self.places.error((whole, term), message, f"{_ASSUME}, or write `max(1, ...)`")

    def _refuse_vanishing(self, zero: Term, whole: Term) -> None:
        where = self.signs.example(Claim(zero, "=", ZERO))
        if where is not None:
            message = (
                f"a denominator can vanish: `{text(zero)}` is zero{where}" if where else "division by zero"
            )
            raise self.places.error((whole, zero), message, _ASSUME if where else "")

    def _rate(self, term: Term) -> Term | None:
        """Judges one side of a `<~`. Returns a part that can make it zero, if there is one."""
        if not term.args and not is_coefficient(term):
            return None
        if term not in self._zeros:
            self._zeros[term] = self._coefficient(term) if is_coefficient(term) else self._moving(term)
        return self._zeros[term]

    def _coefficient(self, term: Term, *around: Term) -> Term | None:
        self.defined(term)
        if self.signs.positive(term):
            return None
        if not self.signs.above_zero(term, False):
            where = self.signs.example(Claim(term, "<", ZERO))
            if where is not None:
                message = f"the coefficient `{text(term)}` is negative{where}"
                hint = (
                    f"{_ASSUME}, or drop the term"
                    if where
                    else "both sides of `<~` are sums of positive terms"
                )
                raise self.places.error((term, *around), message, hint)
        return term if self.signs.example(Claim(term, "<=", ZERO)) is not None else None

    def _moving(self, term: Term) -> Term | None:
        op, args = term.op, term.args
        if op in ("add", "mul"):
            return self._terms_or_factors(term)
        if op in ("min", "max", "ceil"):
            return self._joint_zero(op, list(map(self._rate, args)))
        if op == "sum":
            zero = self._inside(term)._rate(args[3])
            if self.signs.positive(term) or (not zero and self.signs.at_most(args[1], args[2])):
                return None
            return zero if zero and not has(zero.free, "index") else term
        if op == "pow" and not is_coefficient(args[0]):
            self.defined(args[1])
            self._poly(args[1])
            zero = self._rate(args[0])
            if zero and not self.signs.positive(args[1]):
                message = f"a denominator can vanish: `{text(zero)}` is zero{self._example(zero, '<=')}"
                raise self.places.error((term, zero), message, _ASSUME)
            return zero
        if op == "log":
            self.rate(args[0])
            self._floored_log(term)
        else:
            self.defined(term)
        return None

    def _terms_or_factors(self, term: Term) -> Term | None:
        fixed = tuple(arg for arg in term.args if is_coefficient(arg))
        moving = [arg for arg in term.args if not is_coefficient(arg)]
        if term.op == "add" and (self._is_subtracted(fixed, "add") or any(map(self._is_negated, moving))):
            if has(term.free, "index") and self.signs.above_zero(term, False):
                self.defined(term)
                return None if self.signs.positive(term) else term
            message = f"`{text(term)}` has no rate: a difference can vanish or be negative"
            hint = "bound it by a sum, or move the subtracted term to the other side"
            raise self.places.error((term,), message, hint)
        zeros = list(map(self._rate, moving))
        if fixed:
            zeros.append(self._coefficient(rebuilt(term.op, fixed), term))
        return self._joint_zero(term.op, zeros)

    def _joint_zero(self, op: str, zeros: Sequence[Term | None]) -> Term | None:
        """A product vanishes with any of its parts, and a sum such as `t*x + (1 - t)*y` only with all."""
        is_sum = op in ("add", "max")
        found = tuple(dict.fromkeys(filter(None, zeros)))
        if not found or (is_sum and None in zeros):
            return None
        if len(found) == 1 or any(zero.varies for zero in found):
            return max(found, key=lambda zero: zero.varies)
        joint = rebuilt("add" if is_sum else "mul", found)
        return None if self.signs.positive(joint) else joint

    def _is_negated(self, term: Term) -> bool:
        return term.op == "mul" and self._is_subtracted(tuple(filter(is_coefficient, term.args)), "mul")

    def _is_subtracted(self, coefficients: tuple[Term, ...], op: str) -> bool:
        """Whether they have a minus sign that nothing makes up for, as it does in `-1/log(1/2)`."""
        if not any(map(_has_minus, coefficients)):
            return False
        whole = rebuilt(op, coefficients)
        self.defined(whole)
        return not self.signs.above_zero(whole, False)

    def _example(self, zero: Term, op: str) -> str:
        if zero.op == "sum":
            return " where its range holds no positive term"
        if not is_coefficient(zero):
            return " at an end of the sum"
        return self.signs.example(Claim(zero, op, ZERO)) or ""

    def _inside(self, whole: Term) -> Judge:
        _, low, high, _ = whole.args
        self.defined(low)
        self.defined(high)
        is_plain = is_coefficient(low) and is_coefficient(high)
        shows = self.signs.holds if is_plain else self.signs.follows
        if not self.signs.at_most(low, high) and shows(Claim(high, "<", low)):
            message = f"this sum has no terms: `{text(high)}` is below `{text(low)}`"
            raise self.places.error((whole,), message, "write the lower end first")
        return Judge(self.signs.within(whole), self.places)

    def _floored_log(self, term: Term) -> None:
        if term.op == "log" and is_bounded(term.args[0], self.signs):
            x = term.args[0]
            message = f"`{text(x)}` is bounded, so `{text(term)}`, which is max(1, ln {text(x)}), has no rate"
            hint = f"ln is negative for a small argument: write `log({text(ONE / x)})`"
            raise self.places.error(
                (term,), message, hint if not is_at_least_a_constant(x, self.signs) else ""
            )

    def _poly(self, exponent: Term) -> None:
        for argument, span in self.places.poly_arguments.get(exponent, ()):
            parts = argument.args if argument.op in ("mul", "add", "max") else (argument,)
            for name in named(("param", "slack"), *(part for part in parts if not part.varies)):
                message = f"`{name.name}` is a parameter, so every function of it is a constant"
                raise InputError(span, message, f"declare it as a scale: `large {name.name}`")
            if not argument.varies:
                raise InputError(span, "`poly` of a constant is a constant", "leave it out")
            self.rate(argument)
            if not is_at_least_a_constant(argument, self.signs):
                message = f"`{text(argument)}` can be small, and `poly` needs at least a constant"
                hint = f"write `poly({text(ONE / argument)})`, or `poly(1 + {text(argument)})`"
                raise InputError(span, message, hint)

    def directions(self, bound: Line) -> None:
        """A higher degree and a larger slack each have to weaken the line."""
        for name in bound.named("degree", "slack"):
            in_claim = name in bound.claim.free
            claim = bound.claim if in_claim else next((c for c in bound.provided if name in c.free), None)
            if claim is None:
                continue
            trend = loosening(claim, name, self.signs)
            if trend == (1 if in_claim else -1) or (trend == 0 and name.op == "degree"):
                continue
            if name.op == "slack":
                message = (
                    f"a smaller `{name.name}` would not tighten this given, though it holds for every one"
                )
                hint = f"put slack in an exponent, as in `N^(1 + {name.name})`, or declare it with `param`"
                raise self.places.error((name,), message, hint)
            polys = [part for part in subterms(claim.left, claim.right) if name in part.args]
            hint = "`poly` belongs on the larger side; for a known degree, write a power with a parameter"
            raise self.places.error(polys, "a higher degree of this `poly` would strengthen the line", hint)


def _has_minus(term: Term) -> bool:
    lead = term.args[0] if term.op == "mul" else term
    return lead.op == "number" and bool(lead.value < 0)


def _is_total(claim: Claim) -> bool:
    return all(part.op not in ("pow", "ln", "sum") for part in subterms(claim.left, claim.right))


def admit(signs: Signs, claims: Sequence[tuple[Claim, Places]]) -> Signs:
    """Adds claims on parameters, each only once the others show that it is defined."""
    waiting = [(claim, places) for claim, places in claims if not _is_total(claim)]
    signs = signs.narrowed([claim for claim, _ in claims if _is_total(claim)])
    while waiting:
        faults, ready, left_over = [], [], []
        for claim, places in waiting:
            try:
                Judge(signs, places).claim(claim)
                ready.append(claim)
            except InputError as fault:
                faults.append(fault)
                left_over.append((claim, places))
        if not ready:
            raise faults[0]
        signs, waiting = signs.narrowed(ready), left_over
    return signs
