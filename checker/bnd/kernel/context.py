"""What is known within one case of a proof."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from bnd.kernel.certificate import Axiom, Fact
from bnd.kernel.field import Rejected, Scalar
from bnd.kernel.forms import Form, Forms
from bnd.kernel.monotonicity import shape_sign, sign_by_parts
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, SMALL, TOLERANCE, Prefix
from bnd.kernel.region import ANY, EXACT, NIL, NONNEGATIVE, NONZERO, POSITIVE, Region, flipped, plus
from bnd.kernel.rules import RULES, SETTLERS, Clause, require
from bnd.kernel.signs import Positivity, Signs, Unsettled
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.symbols import SORTS
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, hole, subterms

OFFSETS = ("offset", "inset")
_ORDINARY = frozenset(("param", "quantity", "function", *SCALES))
SIGN_OF_GAP = {"<": POSITIVE, "<=": NONNEGATIVE, "=": NIL, "!=": NONZERO}  # of right - left
_DENIAL = Axiom("denial", ())


class RuleInstance(NamedTuple):
    clause: Clause
    premises: tuple[tuple[Term, int], ...]  # the signs that the rule asked for


class Context:
    def __init__(self, statement: Statement, forms: Forms, chosen_degrees: tuple[Term, ...] = ()) -> None:
        self.statement, self.forms, self.prefix = statement, forms, Prefix(statement, chosen_degrees)
        for name in self.prefix.parameters:  # so that a region is reached in the same way in every run
            forms.field.symbol(name)
        self.signs = Signs(forms, forms.everywhere(self.prefix.limits), {}, set())
        self.values: dict[Term, Term] = {}
        self.goal: Goal | None = None
        self.tolerance: Term | None = None  # of the goal, if that can be a limit variable
        self.proved: frozenset[int] = frozenset()
        self._instances: dict[Axiom, RuleInstance] = {}  # shared for as long as rules see the same things
        self._premises: list[tuple[Term, int]] | None = None  # of the rule that is being applied
        self.absurd = False  # a claim was supposed that is evidently false
        self.assumed: dict[tuple[Axiom, int], Claim] = {}
        self.constrained: frozenset[Term] = frozenset()  # the names in all that was supposed on the way here

    @property
    def region(self) -> Region:
        return self.signs.region

    def with_signs(self, signs: Signs) -> Context:
        other = self._copy()
        other.signs, other._instances = signs, {}
        return other

    def with_statement(self, statement: Statement) -> Context:
        """The same statement, with more hypotheses."""
        other = self._copy()
        other.statement, other._instances = statement, dict(self._instances)
        return other

    def _copy(self) -> Context:
        other = object.__new__(Context)
        other.__dict__.update(self.__dict__)
        return other

    def _admit_names(self, term: Term) -> None:
        for name in term.free:
            if name.op in _ORDINARY:
                continue
            require(name.op not in OFFSETS, "an offset stands outside the question of a sign")
            require(name not in PLACEHOLDERS, "a term holds a line's own constant")
            require(
                name in self.region.limits or not SORTS[name.op].is_limit, "a limit is not the statement's"
            )
        require(term.op != "function", "a function is not a number")

    def admit(self, term: Term, is_formula: bool = False) -> None:
        self._admit_names(term)
        if not is_formula or term.free.isdisjoint((hole(1), hole(2))):
            self.signs.check(term)

    def instance(self, axiom: Axiom) -> RuleInstance:
        if axiom not in self._instances:
            for arg in axiom.args:
                if isinstance(arg, Term):
                    self.admit(arg, RULES[axiom.rule].takes_formulas)
                else:
                    require(type(arg) is str or (type(arg) is int and arg >= 0), "not a position")
            premises: list[tuple[Term, int]] = []
            self._premises = premises
            try:
                clause = RULES[axiom.rule].instance(self, *axiom.args)
            finally:
                self._premises = None
            for claim in clause:
                self.signs.check(claim.left)
                self.signs.check(claim.right)
            self._instances[axiom] = RuleInstance(clause, tuple(premises))
        return self._instances[axiom]

    def settling(self, axiom: Axiom) -> Context:
        for arg in axiom.args:
            if isinstance(arg, Term):
                self._admit_names(arg)
            else:
                require(type(arg) is str or (type(arg) is int and arg >= 0), "not a position")
        require(self.goal, "this is outside a goal")
        term, sign = SETTLERS[axiom.rule].instance(self, *axiom.args)
        known = self.signs.known
        signs = self.signs.narrowed(self.region, known | {term: sign & known.get(term, sign) or sign})
        signs.defined.add(term)
        return self.with_signs(signs)

    def clause(self, axiom: Axiom) -> Clause:
        return self.instance(axiom).clause

    def claim(self, fact: Fact) -> Claim:
        if (fact.axiom, fact.case) in self.assumed:
            return self.assumed[fact.axiom, fact.case]
        clause = self.instance(fact.axiom).clause
        require(len(clause) == 1 and fact.case == 0, "a case is used where it is not assumed")
        return clause[0]

    def forms_of(self, facts: list[Fact]) -> list[Form]:
        """A quantity may be zero, so it is the facts together that show their logarithms to be defined."""
        claims = [self.claim(fact) for fact in facts]
        logged = [claim.left for claim, fact in zip(claims, facts, strict=True) if fact.logs]
        doubtful = [term for term in logged if not self.signs.has(term, POSITIVE)]
        positivity = Positivity(self.signs, claims if doubtful else ())
        for term in doubtful:
            if not positivity.holds_for(term):
                raise Unsettled(term, POSITIVE)
        return [self.form(claim, fact.logs, fact.times) for claim, fact in zip(claims, facts, strict=True)]

    def form(self, claim: Claim, logs: bool, times: Term = ONE) -> Form:
        """left - right or, if the left is positive, ln(left) - ln(right): at most zero by the claim."""
        require(claim.op in ("<", "<="), "not an inequality")
        form = self.forms.difference(self.signs.sealed(claim.left), self.signs.sealed(claim.right), logs)
        if times is ONE:
            return form
        self.admit(times)
        self.signs.need(times, POSITIVE)
        return self.forms.times(form, self.signs.value(times))

    def gap(self, claim: Claim) -> Scalar:
        right = self.forms.scalar(claim.right)
        return right if claim.left is ZERO else right - self.forms.scalar(claim.left)

    def need_sign(self, term: Term, sign: int) -> None:
        self.signs.need(term, sign)
        if self._premises is not None:
            self._premises.append((term, sign))

    def need(self, claim: Claim) -> None:
        self.need_sign(claim.right - claim.left, SIGN_OF_GAP[claim.op])

    def holds(self, claim: Claim) -> bool:
        """Whether it is evident."""
        try:
            self.signs.need(claim.right - claim.left, SIGN_OF_GAP[claim.op])
        except Rejected:
            return False
        return True

    def rules_out(self, claim: Claim) -> bool:
        """Whether a claim is false by the signs of its sides or, between numbers, of their difference."""
        sign = self.signs.sign
        if not claim.free and not claim.varies:
            return not sign(claim.right - claim.left) & SIGN_OF_GAP[claim.op]
        if claim.op not in ("<", "<="):
            return False
        return not plus((sign(claim.right), flipped(sign(claim.left)))) & SIGN_OF_GAP[claim.op]

    def supposing(self, claim: Claim) -> Context:
        """This context with one more claim, whose sides are defined."""
        context = self._copy()
        context.constrained = self.constrained | claim.free
        region, known, gap = self.region, self.signs.known, SIGN_OF_GAP[claim.op]
        if claim.plain:
            scalar = self.gap(claim)
            context.absurd |= not region.sign(scalar) & gap
            region = region.assuming(scalar, gap)
        for term, other, side in ((claim.right, claim.left, gap), (claim.left, claim.right, flipped(gap))):
            if other is ZERO or (term.op == "index" and not term.args):
                sign = plus((self.signs.sign(other), side)) if other is not ZERO else side
                context.absurd |= not self.signs.sign(term) & sign
                # An index without a name stands for all those of its sum, so no case may say more of it.
                is_general = any(
                    part.op == "index" and part.args and not part.name for part in subterms(term)
                )
                if sign != ANY and not is_general:
                    known = known | {term: sign & known.get(term, sign) or sign}
        if region is not self.region or known is not self.signs.known:
            context.signs, context._instances = self.signs.narrowed(region, known), dict(self._instances)
        return context

    def in_case(self, axiom: Axiom, case: int, claim: Claim) -> Context:
        context = self.supposing(claim)
        context.assumed = self.assumed | {(axiom, case): claim}
        return context

    def choosing(self, open_values: tuple[Term, ...]) -> Context:
        context, supplied = self.with_signs(self.signs), iter(open_values)
        context.values = {
            choice.scale: choice.value or next(supplied, ZERO) for choice in self.statement.choices
        }
        require(len(context.values) == len(self.statement.choices), "a scale is chosen twice")
        waiting, seen = dict(context.values), set(self.prefix.seen_by_a_choice)
        for scale, value in waiting.items():
            require(scale.op in SCALES, "only a scale can be chosen")
            require(value.free <= seen, "a choice sees too much")
        while waiting:
            ready = [scale for scale, value in waiting.items() if value.free.isdisjoint(waiting)]
            require(ready, "the choices form a cycle")
            for scale in ready:
                del waiting[scale]
        return context

    def proving(self, position: int, proved: frozenset[int]) -> Context:
        self.signs.forget_limits()
        context = self.aiming_at(goal := self.statement.goals[position])
        context.proved = proved
        if goal.claim.op != "<~" and TOLERANCE in (names := goal.claim.free) and CONSTANT not in names:
            context.tolerance = SMALL  # no constant has to be fixed before it
        return context

    def aiming_at(self, goal: Goal) -> Context:
        context = self.with_signs(self.signs)
        context.goal, context.tolerance = goal, None
        own = {_DENIAL, *[Axiom("goal_range", (i,)) for i in range(len(goal.within))]}
        own.update([Axiom("goal_case", (i,)) for i in range(len(goal.when))])  # these now speak of this goal
        context.assumed = {case: claim for case, claim in self.assumed.items() if case[0] not in own}
        if not goal.when and not goal.within:
            return context
        context.constrained = self.constrained.union(*[claim.free for claim in goal.within])
        for claim in (*goal.when, *[claim for claim in goal.within if claim.free.isdisjoint(PLACEHOLDERS)]):
            context.signs.check(claim.right - claim.left)
            context = context.supposing(claim)
        return context


class Assumed:
    """The signs that are evident under some assumptions, without a proof."""

    def __init__(self, assumptions: Sequence[Claim]) -> None:
        self._assumptions = assumptions

    @staticmethod
    def within(context: Context) -> Assumed:
        """For a context that has supposed the assumptions of its statement, and what follows from them."""
        assumed = Assumed(context.statement.assumptions)
        assumed.context = context
        return assumed

    @cached_property
    def context(self) -> Context:
        """An assumption that may be undefined is left out."""
        context = Context(Statement(tuple(self._assumptions), (), (), ()), Forms())
        for claim in map(self._assumptions.__getitem__, simplest_first(self._assumptions)):
            with suppress(Rejected):
                context.signs.check(claim.right - claim.left)
                context = context.supposing(claim)
        return context

    def sign(self, term: Term) -> int:
        """Wherever the term is defined."""
        sign = shape_sign(term)
        if sign in EXACT:
            return sign
        if not term.has_limit:
            with suppress(Rejected):
                self.context.signs.check(term)
                return self.context.signs.sign(term)
        return sign_by_parts(term, self.sign)

    def holds(self, claim: Claim) -> bool:
        """False also where a side may be undefined."""
        return not (claim.left.has_limit or claim.right.has_limit) and self.context.holds(claim)


def simplest_first(claims: Sequence[Claim]) -> list[int]:
    """Their positions. Simple assumptions make the best changes of variables."""
    return sorted(
        range(len(claims)), key=lambda i: (len(claims[i].free), claims[i].left.size + claims[i].right.size)
    )
