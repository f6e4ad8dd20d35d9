"""Puts the bounds of the hypotheses in place of the quantities that they bound."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from bnd.analysis.length import factors
from bnd.analysis.order import alternatives, varying
from bnd.analysis.tidying import compacted, summands
from bnd.analysis.undecided import Undecided
from bnd.kernel.binders import has_range
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Rejected
from bnd.kernel.forms import combined
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, add, floored_log, ln, maximum, minimum, mul, rebuilt, subterms
from bnd.render.explanation.prose import Part, listed, say
from bnd.render.explanation.sizes import is_nonnegative, writer


class CitedFact(NamedTuple):
    """A claim that a proof has used, and how it is cited."""

    claim: Claim
    cited: tuple[Part, ...]
    provided: tuple[Claim, ...] = ()


class PuttingIn:
    """It goes only where a constant factor inside costs a constant factor outside."""

    def __init__(
        self, context: Context, facts: Iterable[CitedFact], other_side: Term, with_scales: bool = False
    ) -> None:
        """`with_scales`, the conditions on scales and the ranges of indices are put in too."""
        self._context, self._kept, self._with_scales = context, set(subterms(other_side)), with_scales
        self._bounds: dict[tuple[Term, bool], list[tuple[Term, CitedFact]]] = {}
        self._done: dict[tuple[Term, bool], Term] = {}
        self.used: dict[CitedFact, None] = {}
        for fact in facts:
            self._solve(fact, fact.claim.left, fact.claim.right, True)
            self._solve(fact, fact.claim.right, fact.claim.left, False)

    def _solve(self, fact: CitedFact, side: Term, other: Term, is_upper: bool) -> None:
        """For the one factor of this side that is unknown."""
        is_a_scale = self._with_scales and side.varies and not side.args and side not in self._context.values
        is_a_factor = side.op == "exp" or (side.op == "pow" and side.args[0].op == "add")
        if not fact.claim.has_unknown and (
            is_a_scale or has_range(side) or (is_a_factor and not other.varies)
        ):
            if is_nonnegative(self._context, other, True) and side not in self._kept:
                self._bounds.setdefault((side, is_upper), []).append((other, fact))
        elif is_upper and fact.claim.op != "<~" and side.has_unknown and side in subterms(other):
            other, fact = (
                self._absorbed(side, other),
                fact._replace(cited=_with(fact, say("the left side absorbs the multiple of {}", side))),
            )
        other = self._without_negatives(other) if is_upper else other
        unknown, rest = ([f for f in factors(side) if f.has_unknown == own] for own in (True, False))
        is_exact = is_upper and fact.claim.op != "<~"
        if len(unknown) != 1 or not (is_exact or is_nonnegative(self._context, other)):
            return
        base, exponent = unknown[0].args if unknown[0].op == "pow" else (unknown[0], ONE)
        is_solved = not exponent.varies and is_nonnegative(self._context, mul(exponent, *rest), True)
        if not is_solved or not is_nonnegative(self._context, exponent, True):
            return
        if exponent is not ONE and not is_nonnegative(self._context, base):
            return
        if base not in subterms(other):
            self._bounds.setdefault((base, is_upper), []).append(
                ((other / mul(*rest)) ** (ONE / exponent), fact)
            )
        elif (
            is_upper
            and self._context.goal
            and self._context.goal.claim.op == "<~"
            and self._context.goal.claim.depends is None
        ):
            with suppress(Rejected, Undecided):
                cited = _with(fact, say("Young's inequality absorbs the lower powers of {}", base))
                bound = self._without_lower_powers(base, exponent, other / mul(*rest))
                self._bounds.setdefault((base, True), []).append((bound, fact._replace(cited=cited)))

    def _without_lower_powers(self, base: Term, exponent: Term, other: Term) -> Term:
        """From x^p <~ a*x^q + b with q < p comes x <~ a^(1/(p - q)) + b^(1/p)."""
        context, parts = self._context, []

        def is_opened(part: Term) -> bool:
            return base in subterms(part) and all(is_nonnegative(context, arg) for arg in part.args)

        for part in alternatives(other, is_opened, lambda _: 1)[0]:
            order = dict(varying(context.forms.log(part)))
            room = context.forms.scalar(exponent) - order.pop(ln(base), NOUGHT)
            is_lower = context.region.sign(room) == POSITIVE and base not in subterms(*order)
            has_signs = all(is_nonnegative(context, atom.args[0]) for atom in order if atom.op == "ln")
            require(
                is_lower and has_signs and is_nonnegative(context, base) and is_nonnegative(context, part),
                "not absorbed",
            )
            parts.append(writer(context).monomial(combined([(order, UNIT / room)])))
        return add(*parts)

    def _without_negatives(self, term: Term) -> Term:
        """At least the term."""
        context = self._context
        if term.op == "add" and not all(is_nonnegative(context, part) for part in term.args):
            return add(
                *[self._without_negatives(part) for part in term.args if not is_nonnegative(context, -part)]
            )
        sums = [part for part in factors(term) if part.op == "add" and part.varies]
        rest = mul(*[part for part in factors(term) if part not in sums])
        if (
            term.op == "mul"
            and len(sums) == 1
            and not is_nonnegative(context, term)
            and is_nonnegative(context, rest)
        ):
            return rest * self._without_negatives(sums[0])
        return term

    def _absorbed(self, side: Term, other: Term) -> Term:
        """What is left of `other` once a small multiple of `side` has gone to the left."""
        own = [part for part in summands(other) if side in factors(part)]
        shares = [compacted(part / side) for part in own]
        room = ONE - add(*shares)
        is_small = room.plain and is_nonnegative(self._context, room, True)
        return add(*[part for part in summands(other) if part not in own]) / room if is_small else other

    def bound(self, term: Term, is_upper: bool) -> Term:
        if (term, is_upper) not in self._done:
            self._done[term, is_upper] = term  # where the hypotheses run in a circle
            self._done[term, is_upper] = self._new(term, is_upper)
        return self._done[term, is_upper]

    def _is_kept(self, term: Term) -> bool:
        """Whether the other side has all its unknowns."""
        return all(name in self._kept for name in term.free if name.has_unknown)

    def _new(self, term: Term, is_upper: bool) -> Term:
        context = self._context
        if (bounds := self._bounds.get((term, is_upper))) and not (term.has_unknown and self._is_kept(term)):
            self.used |= dict.fromkeys(fact for _, fact in bounds)
            found = dict.fromkeys(self.bound(bound, is_upper) for bound, _ in bounds)
            return (minimum if is_upper else maximum)(*found)
        if not term.varies or not term.args:
            return term
        if term.op == "pow" and not term.args[1].varies and is_nonnegative(context, term.args[0]):
            base, exponent = term.args
            if is_nonnegative(context, exponent) or is_nonnegative(context, -exponent):
                return self.bound(base, is_upper == is_nonnegative(context, exponent)) ** exponent
        if term.op == "ln" and is_upper and term not in self._kept and is_nonnegative(context, term):
            return floored_log(self.bound(term.args[0], True))
        parts = term.args
        if term.op == "add" and is_upper:
            parts = tuple(p for p in parts if not is_nonnegative(context, -p)) or parts
        is_rising = term.op in ("add", "mul", "min", "max", "log") or (term.op == "ceil" and is_upper)
        signed = [part for part in parts if not is_nonnegative(context, part)]
        if not is_rising or (signed and not is_upper) or (term.op == "mul" and signed[1:]):
            return term
        parts = tuple(self.bound(part, is_upper) for part in parts)
        if signed and not all(is_nonnegative(context, part) for part in parts):
            return term
        if term.op == ("min" if is_upper else "max"):
            parts = tuple(filter(self._is_kept, parts)) or parts
        return rebuilt(term.op, parts) if parts[1:] or term.op in ("log", "ceil") else add(*parts)


def _with(fact: CitedFact, remark: Part) -> tuple[Part, ...]:
    return (say("{} (where {})", listed(fact.cited or ["a hypothesis"]), remark),)
