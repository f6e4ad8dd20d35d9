"""Puts the bounds of the hypotheses in place of the quantities that they bound."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from bnd.analysis.length import factors
from bnd.analysis.order import alternatives, varying
from bnd.analysis.tidying import compacted, summands
from bnd.analysis.undecided import Undecided
from bnd.kernel.binders import any_index, body_at, ends, has_range, with_indices
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Rejected
from bnd.kernel.forms import Form, combined
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import approach
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.terms import ONE, Term, add, floored_log, ln, make, maximum, minimum, mul, rebuilt, subterms
from bnd.render.explanation.citing import as_a_product, neat_term
from bnd.render.explanation.prose import Part, listed, say
from bnd.render.explanation.sizes import is_nonnegative, writer


class CitedFact(NamedTuple):
    """A claim that a proof has used, and how it is cited."""

    claim: Claim
    cited: tuple[Part, ...]
    provided: tuple[Claim, ...] = ()
    line: Hypothesis | None = None  # if it holds for each value of an index


class PuttingIn:
    """It goes only where a constant factor inside costs a constant factor outside."""

    def __init__(
        self, context: Context, facts: Iterable[CitedFact], other_side: Term, with_scales: bool = False
    ) -> None:
        """`with_scales`, the conditions on scales and the ranges of indices are put in too."""
        self._context, self._kept, self._with_scales = context, set(subterms(other_side)), with_scales
        self._bounds: dict[tuple[Term, bool], list[tuple[Term, CitedFact]]] = {}
        self._done: dict[tuple[Term, bool], tuple[Term, dict[CitedFact, None]]] = {}
        self.used: dict[CitedFact, None] = {}
        self._facts = list(facts)
        for fact in (fact for fact in self._facts if not fact.line):
            self._solve(fact, fact.claim.left, fact.claim.right, True)
            self._solve(fact, fact.claim.right, fact.claim.left, False)

    def _solve(self, fact: CitedFact, side: Term, other: Term, is_upper: bool) -> None:
        """For the one factor of this side that is unknown."""
        is_a_scale = self._with_scales and side.varies and not side.args and side not in self._context.values
        is_a_factor = side.op == "exp" or (side.op == "pow" and side.args[0].op == "add")
        if not fact.claim.has_unknown and (
            is_a_scale or has_range(side) or (is_a_factor and not other.varies)
        ):
            is_strict = not (is_upper and has_range(side))
            if is_nonnegative(self._context, other, is_strict) and side not in self._kept:
                self._bounds.setdefault((side, is_upper), []).append((other, fact))
        elif is_upper and fact.claim.op != "<~" and side.has_unknown and _holds(other, side):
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
        while base.op == "pow" and is_nonnegative(self._context, base.args[0]):
            base, exponent = base.args[0], compacted(base.args[1] * exponent)
        is_solved = not exponent.varies and is_nonnegative(self._context, mul(exponent, *rest), True)
        if not is_solved or not is_nonnegative(self._context, exponent, True):
            return
        if exponent is not ONE and not is_nonnegative(self._context, base):
            return
        if not _holds(other, base):
            self._bounds.setdefault((base, is_upper), []).append(
                ((other / mul(*rest)) ** (ONE / exponent), fact)
            )
        elif is_upper and self._is_loose:
            with suppress(Rejected, Undecided):
                bound = self._without_lower_powers(base, exponent, other / mul(*rest))
                words = (
                    "Young's inequality absorbs the lower powers of" if bound.op == "add" else "we solve for"
                )
                words = "in the limit the left side absorbs the terms with" if self._is_a_limit else words
                cited = _with(fact, say(words + " {}", base))
                self._bounds.setdefault((base, True), []).append((bound, fact._replace(cited=cited)))

    @property
    def _is_a_limit(self) -> bool:
        return self._context.goal is not None and any(map(approach, self._context.goal.within))

    @property
    def _is_loose(self) -> bool:
        """Whether the constant of the goal may depend on anything."""
        goal = self._context.goal
        return goal is not None and goal.claim.op == "<~" and goal.claim.depends is None

    def _out_of_the_circle(self, term: Term, bound: Term) -> Term:
        """Where several hypotheses lead back to the term."""
        if bound is term or not _holds(bound, term) or not self._is_loose:
            return bound
        with suppress(Rejected, Undecided):
            solved, circle = self._without_lower_powers(term, ONE, bound), Claim(term, "<~", bound)
            what = (
                "absorbing, in the limit, the powers"
                if self._is_a_limit
                else "Young's inequality, which absorbs the lower powers"
            )
            words = say(what + " of {} in {}", term, circle)
            self.used[CitedFact(circle, (words,))] = None
            self._done = {
                key: own for key, own in self._done.items() if key[0] is own[0] or not _holds(own[0], term)
            }
            return solved
        return bound

    def _termwise(self, whole: Term) -> Term:
        """A sum, with the bounds that hold all over its range in place of its members."""
        index, context = any_index(whole), self._context
        facts = [
            CitedFact(fact.claim.substituted(values), fact.cited)
            for fact in self._facts
            if fact.line and (values := {fact.line.indices[0]: index}) and fact.line.indices[0].integer
            if all(_covers(context, claim, fact.line.indices[0], whole) for claim in fact.line.within)
        ]
        if not facts or not is_nonnegative(context, body := body_at(whole, index)):
            return whole
        inner = PuttingIn(context, facts, ONE)
        if (bound := inner.bound(body, True)).has_unknown and not self._is_kept(
            with_indices(bound, {index: ONE})
        ):
            return whole
        self.used |= inner.used
        body = with_indices(neat_term(context, bound), {index: whole.args[0]})
        return as_a_product(context, make(whole.op, (*whole.args[:-1], body)))

    def _is_bounded(self, exponent: Term) -> bool:
        """Whether a condition on the scales says that it is, up to a constant factor."""
        context = self._context
        for fact in self._facts if self._is_loose and is_nonnegative(context, exponent, True) else ():
            left, right = fact.claim.left, fact.claim.right
            is_a_condition = not (left.has_unknown or right.varies or fact.provided or fact.line)
            is_alike = is_a_condition and is_nonnegative(context, left, True)
            if is_alike and not varying(context.forms.log(exponent / left)):
                self.used[fact] = None
                return True
        return False

    def _without_lower_powers(self, base: Term, exponent: Term, other: Term) -> Term:
        """From x^p <~ a*x^q + b with q < p comes x <~ a^(1/(p - q)) + b^(1/p).

        With q = p, that term goes where a tends to 0.
        """
        context, parts = self._context, []

        def is_opened(part: Term) -> bool:
            return base in subterms(part) and all(is_nonnegative(context, arg) for arg in part.args)

        for part in alternatives(other, is_opened, lambda _: 1)[0]:
            order = dict(varying(context.forms.log(part)))
            room = context.forms.scalar(exponent) - order.pop(ln(base), NOUGHT)
            if not room and self._tends_to_zero(order) and is_nonnegative(context, part):
                continue
            is_lower = context.region.sign(room) == POSITIVE and base not in subterms(*order)
            has_signs = all(is_nonnegative(context, atom.args[0]) for atom in order if atom.op == "ln")
            require(
                is_lower and has_signs and is_nonnegative(context, base) and is_nonnegative(context, part),
                "not absorbed",
            )
            parts.append(writer(context).monomial(combined([(order, UNIT / room)])))
        require(parts, "nothing is left")
        return add(*parts)

    def _tends_to_zero(self, order: Form) -> bool:
        """Whether it is that of a power of one scale, which vanishes in the limit that the goal is about."""
        assert self._context.goal
        ends = filter(None, map(approach, self._context.goal.within))
        return any(
            {*order} == {ln(scale)}
            and self._context.region.sign(order[ln(scale)]) == (NEGATIVE if is_rising else POSITIVE)
            for scale, is_rising in ends
        )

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
        found, used = self._tried(term, is_upper)
        self.used |= used
        return found

    def _tried(self, term: Term, is_upper: bool) -> tuple[Term, dict[CitedFact, None]]:
        """With the facts that it takes, which count as used only if the bound is."""
        if (term, is_upper) not in self._done:
            self._done[term, is_upper] = term, {}  # where the hypotheses run in a circle
            outer, self.used = self.used, {}
            found = self._new(term, is_upper)
            self._done[term, is_upper], self.used = (found, self.used), outer
        return self._done[term, is_upper]

    def _best(self, term: Term, bounds: list[tuple[Term, CitedFact]], is_upper: bool) -> Term:
        """Bounds with unknowns that the other side lacks are a last resort."""
        options: dict[Term, dict[CitedFact, None]] = {}
        for bound, fact in bounds:
            found, used = self._tried(bound, is_upper)
            options[found] = min(options.get(found, {fact: None} | used), {fact: None} | used, key=len)
        kept = list(filter(self._is_kept, options)) or list(options)
        self.used |= {fact: None for found in kept for fact in options[found]}
        return minimum(*[self._out_of_the_circle(term, own) for own in kept]) if is_upper else maximum(*kept)

    def _is_kept(self, term: Term) -> bool:
        """Whether the other side has all its unknowns."""
        return all(name in self._kept for name in term.free if name.has_unknown)

    def _new(self, term: Term, is_upper: bool) -> Term:
        context = self._context
        stays = term.has_unknown and (term in self._kept if has_range(term) else self._is_kept(term))
        if (bounds := self._bounds.get((term, is_upper))) and not stays:
            return self._best(term, bounds, is_upper)
        if not term.varies or not term.args:
            return term
        if term.op == "sum" and (counted := as_a_product(context, term)) is not term:
            return self.bound(counted, is_upper)
        if term.op in ("sum", "series") and is_upper and term.has_unknown and not self._is_kept(term):
            return self._termwise(term)
        if term.op == "exp" and is_upper and self._is_bounded(neat_term(context, term.args[0])):
            return ONE
        if term.op == "pow" and not term.args[1].varies and _is_a_size(context, term.args[0]):
            base, exponent = term.args
            if is_nonnegative(context, exponent) or is_nonnegative(context, -exponent):
                return self.bound(base, is_upper == is_nonnegative(context, exponent)) ** exponent
        if term.op == "ln" and is_upper and term not in self._kept and is_nonnegative(context, term):
            return floored_log(self.bound(term.args[0], True))
        parts = term.args
        if term.op == "add" and is_upper and (term.has_unknown or term not in self._kept):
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


def _is_a_size(context: Context, term: Term) -> bool:
    """A series that a hypothesis mentions converges, though that may not be evident yet."""
    return is_nonnegative(context, term) or (term.op == "series" and not shape_sign(term) & NEGATIVE)


def _holds(term: Term, part: Term) -> bool:
    """The sum in which an index was picked is no part of what mentions that index."""
    return term is part or (term.op != "index" and any(_holds(own, part) for own in term.args))


def _covers(context: Context, claim: Claim, index: Term, whole: Term) -> bool:
    """Whether one end of the range of a line lies outside that of a sum."""
    low, high = ends(whole)
    end = low if claim.right is index else high if claim.left is index else None
    return end is not None and context.holds(claim.substituted({index: end}))


def _with(fact: CitedFact, remark: Part) -> tuple[Part, ...]:
    return (say("{} (where {})", listed(fact.cited or ["a hypothesis"]), remark),)
