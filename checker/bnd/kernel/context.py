"""What is known within one case of a proof."""

from __future__ import annotations

from bnd.kernel.certificate import Axiom, Fact
from bnd.kernel.field import LIMITS, Scalar
from bnd.kernel.forms import Form, Forms
from bnd.kernel.region import NIL, NONNEGATIVE, NONZERO, POSITIVE, Limits, Region, flipped
from bnd.kernel.rules import RULES, Clause, require
from bnd.kernel.signs import Signs, Unsettled
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, subterms, variable, variables

MARGIN, TINY = variable("margin", "tiny"), variable("tiny", "tiny")  # before a given's slack, and last of all
SIGN_OF_GAP = {"<": POSITIVE, "<=": NONNEGATIVE, "=": NIL, "!=": NONZERO}  # of right - left


def limit_order(statement: Statement, chosen_degrees: tuple[Term, ...]) -> Limits:
    """A degree in a given is not ours to pick, and may depend on that given's slack.

    Where a higher degree only weakens the given, the given also holds for all that are large enough.
    """
    early: list[Term] = []
    slacks: list[Term] = []
    late: list[Term] = []
    rigid: set[Term] = set()
    for given in statement.hypotheses:
        sides = [side for claim in (given.claim, *given.provided) for side in (claim.left, claim.right)]
        if any(name.op in ("slack", "degree") for side in sides for name in side.free):
            names = variables(*sides)
            own = [name for name in names if name.op == "slack"]
            slacks += own
            (late if own else early).extend(name for name in names if name.op == "degree")
            rigid.update(*[side.free for side in (sides[0], *sides[2:])], _not_weakening(sides[1]))
    written = [choice.value for choice in statement.choices if choice.value]
    written += [side for goal in statement.goals for side in (goal.claim.left, goal.claim.right)]
    ours = [*chosen_degrees, *variables(*[t for t in written if any(n.op == "degree" for n in t.free)])]
    rigid.update(*[term.free & {*early, *late} for term in written if early or late])
    margin = [MARGIN] if any(choice.value is None for choice in statement.choices) else []
    limits: Limits = {}
    for name in (*[name for name in early if name not in late], *margin, *slacks, *late, *ours, TINY):
        if name.op in LIMITS:
            kind = "small" if name.op != "degree" else "any" if name in rigid else "large"
            limits.setdefault(name, (len(limits), kind))
    return limits


def _not_weakening(bound: Term) -> frozenset[Term]:
    """All variables but the degrees that the bound plainly rises with."""
    if bound.op == "pow" and bound.args[1].op == "degree" and _is_plainly_large(bound.args[0]):
        return bound.args[0].free
    if bound.op in ("add", "min", "max") or (
        bound.op == "mul" and all(map(_is_plainly_positive, bound.args))
    ):
        return frozenset().union(*map(_not_weakening, bound.args))
    return bound.free


def _is_plainly_large(term: Term) -> bool:
    """At least 1."""
    if term.op == "pow" and term.args[1].op == "number":
        return _is_plainly_large(term.args[0]) if term.args[1].value > 0 else term.args[0].op == "small"
    return (
        all(map(_is_plainly_large, term.args)) if term.op in ("add", "mul") else term.op in ("large", "log")
    )


def _is_plainly_positive(term: Term) -> bool:
    if term.op in ("add", "mul", "min", "max", "pow"):
        return all(map(_is_plainly_positive, term.args[:1] if term.op == "pow" else term.args))
    return term.op in (*SCALES, "quantity", "log", "exp") or (term.op == "number" and term.value > 0)


class Context:
    def __init__(self, statement: Statement, forms: Forms, chosen_degrees: tuple[Term, ...] = ()) -> None:
        self.statement, self.forms = statement, forms
        self.signs = Signs(forms, forms.everywhere(limit_order(statement, chosen_degrees)), {}, set())
        self.values: dict[Term, Term] = {}
        self.goal: Goal | None = None
        self.proved: frozenset[int] = frozenset()
        self._clauses: dict[Axiom, Clause] = {}  # shared for as long as the rules see the same things
        self.absurd = False  # a claim was supposed that is evidently false
        self.assumed: dict[tuple[Axiom, int], Claim] = {}

    @property
    def region(self) -> Region:
        return self.signs.region

    def _copy(self) -> Context:
        other = object.__new__(Context)
        other.__dict__.update(self.__dict__)
        return other

    def _admit(self, term: Term) -> None:
        known = all(name in self.region.limits for name in term.free if name.op in LIMITS)
        require(known, "a limit variable is not the statement's")
        self.signs.check(term)

    def clause(self, axiom: Axiom) -> Clause:
        if axiom not in self._clauses:
            self._clauses[axiom] = self._instance(axiom)
        return self._clauses[axiom]

    def _instance(self, axiom: Axiom) -> Clause:
        for arg in axiom.args:
            if isinstance(arg, Term):
                self._admit(arg)
            else:
                require(type(arg) is int and arg >= 0, "not a position")
        clause = RULES[axiom.rule](self, *axiom.args)
        for claim in clause:
            self.signs.check(claim.left)
            self.signs.check(claim.right)
        return clause

    def claim(self, fact: Fact) -> Claim:
        if (fact.axiom, fact.case) in self.assumed:
            return self.assumed[fact.axiom, fact.case]
        clause = self.clause(fact.axiom)
        require(len(clause) == 1 and fact.case == 0, "a case is used where it is not assumed")
        return clause[0]

    def form(self, claim: Claim, logs: bool, times: Term = ONE) -> Form:
        """left - right, or ln(left) - ln(right): at most zero by the claim."""
        require(claim.op in ("<", "<="), "not an inequality")
        if logs and self.signs.sign(claim.left) != POSITIVE:
            raise Unsettled(claim.left, POSITIVE)
        form = self.forms.difference(claim.left, claim.right, logs)
        if times is ONE:
            return form
        self._admit(times)
        self.signs.need(times, POSITIVE)
        return self.forms.times(form, self.forms.value(times))

    def gap(self, claim: Claim) -> Scalar:
        return self.forms.scalar(claim.right) - self.forms.scalar(claim.left)

    def need(self, claim: Claim) -> None:
        self.signs.need(claim.right - claim.left, SIGN_OF_GAP[claim.op])

    def rules_out(self, claim: Claim) -> bool:
        """Whether a claim is false by the signs of its sides or, between numbers, of their difference."""
        sign = self.signs.sign
        if not claim.free and not (claim.left.varies or claim.right.varies):
            return not sign(claim.right - claim.left) & SIGN_OF_GAP[claim.op]
        return claim.op in ("<", "<=") and sign(claim.left) == POSITIVE and not sign(claim.right) & POSITIVE

    def supposing(self, claim: Claim) -> Context:
        """This context with one more claim, whose sides are defined."""
        context = self._copy()
        region, known = self.region, self.signs.known
        if claim.left.plain and claim.right.plain:
            gap = self.gap(claim)
            context.absurd |= not region.sign(gap) & SIGN_OF_GAP[claim.op]
            region = region.assuming(gap, SIGN_OF_GAP[claim.op])
        if ZERO in (claim.left, claim.right):
            sign = SIGN_OF_GAP[claim.op]
            term, sign = (claim.right, sign) if claim.left is ZERO else (claim.left, flipped(sign))
            context.absurd |= not self.signs.sign(term) & sign
            # An index without a tag stands for all those of its sum, so no case may say more of it.
            if not any(part.op == "index" and len(part.args) == 1 for part in subterms(term)):
                known = known | {term: sign & known.get(term, sign) or sign}
        if region is not self.region or known is not self.signs.known:
            context.signs = Signs(self.forms, region, known, set(self.signs.defined))
            context._clauses = dict(self._clauses)
        return context

    def in_case(self, axiom: Axiom, case: int, claim: Claim) -> Context:
        context = self.supposing(claim)
        context.assumed = self.assumed | {(axiom, case): claim}
        return context

    def choosing(self, open_values: tuple[Term, ...]) -> Context:
        context = self._copy()
        context._clauses, supplied = {}, iter(open_values)
        context.values = {
            choice.scale: choice.value or next(supplied, ZERO) for choice in self.statement.choices
        }
        require(len(context.values) == len(self.statement.choices), "a scale is chosen twice")
        waiting = dict(context.values)
        for scale, value in waiting.items():
            require(scale.op in SCALES, "only a scale can be chosen")
            shared = (name for name in value.free if name.op not in (*SCALES, "param"))
            require(
                all(n in self.region.limits and (n.op == "degree" or n is MARGIN) for n in shared),
                "a choice sees too much",
            )
        while waiting:
            ready = [scale for scale, value in waiting.items() if value.free.isdisjoint(waiting)]
            require(ready, "the choices form a cycle")
            for scale in ready:
                del waiting[scale]
        return context

    def proving(self, position: int, proved: frozenset[int]) -> Context:
        context = self._copy()
        context.goal, context.proved, context._clauses = self.statement.goals[position], proved, {}
        for claim in context.goal.when:
            context.signs.check(claim.right - claim.left)
            context = context.supposing(claim)
        return context
