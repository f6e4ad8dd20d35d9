"""A claim in one variable: near each end of its range by an expansion, and between by compactness."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bnd.analysis.scalars import TermWriter
from bnd.kernel import lemmas
from bnd.kernel.asymptotics.germs import Germ
from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.certificate import Axiom, Combination, Compact, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.field import Scalar
from bnd.kernel.forms import is_scalar
from bnd.kernel.quantifiers import SMALL, THRESHOLD, TINY, TOLERANCE
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, sign_of
from bnd.kernel.rules import LOWER, UPPER, bounded
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import (
    ONE,
    TWO,
    ZERO,
    Term,
    exp,
    is_integer,
    is_whole,
    ln,
    make,
    replaced,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.kernel.theories.limits import (
    FROM_ABOVE,
    FROM_BELOW,
    TO_INFINITY,
    VARIABLE,
    approaching,
    distance,
    expanding,
)
from bnd.kernel.theories.logic import asked
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.parameters.regions import Walk, explore
from bnd.search.parameters.samples import Sample
from bnd.search.proofs.proving import certificate_of, proof_of

DENIAL = Axiom("denial", ())
_STEPS_FOR_AN_IDENTITY = 60  # aims, of some milliseconds each
_SIGN_CLAIMS = {POSITIVE: ("<", 1), NONNEGATIVE: ("<=", 1), NEGATIVE: ("<", -1), NONPOSITIVE: ("<=", -1)}


class End(NamedTuple):
    approach: str
    point: Term = ZERO
    is_reached: bool = False  # the point belongs to the range

    @property
    def is_far(self) -> bool:
        return self.point is ZERO

    def nearness(self, value: Term) -> Claim:
        gap = distance(value, self.approach, self.point)
        return Claim(THRESHOLD, "<=", value if self.approach == TO_INFINITY else ONE / gap)

    def germ(self, limits: Limits, formula: Term) -> Germ:
        return limits.of_term(formula, {VARIABLE: approaching(limits, self.approach, self.point)})


ZERO_END, INFINITE_END = End(FROM_ABOVE), End(TO_INFINITY)


def ends_of(context: Context, value: Term) -> tuple[End, End]:
    """Of a positive value, by its shape and by the conditions that compare it with a constant."""
    side = context.signs.sign(ln(value))
    low = ZERO_END if side & NEGATIVE else End(FROM_ABOVE, ONE, True)
    high = INFINITE_END if side & POSITIVE else End(FROM_BELOW, ONE, True)
    for given in context.statement.hypotheses:
        claim = given.claim
        if claim.op in ("<", "<=") and not (
            given.provided or given.when or given.after > len(context.proved)
        ):
            if (
                claim.right is value
                and claim.left.plain
                and context.holds(Claim(low.point, "<=", claim.left))
            ):
                is_stepped = claim.op == "<" and is_integer(value) and is_whole(claim.left)
                low = (
                    End(FROM_ABOVE, claim.left + ONE, True)
                    if is_stepped
                    else End(FROM_ABOVE, claim.left, claim.op == "<=")
                )
            elif (
                claim.left is value
                and claim.right.plain
                and (high.is_far or context.holds(Claim(claim.right, "<=", high.point)))
            ):
                high = End(FROM_BELOW, claim.right, claim.op == "<=")
    return low, high


def threshold_end(context: Context, value: Term) -> End | None:
    """The end near which the goal is claimed."""
    within = context.goal.within if context.goal else ()
    return next((end for end in (INFINITE_END, ZERO_END) if end.nearness(value) in within), None)


def by_cases(context: Context, budget: Budget, attempt: Callable[[Context], Proof]) -> Proof:
    """Splits the parameters wherever the sign of a coefficient, or the order of two powers, decides."""

    def solve(case: Context, sample: Sample) -> Proof:
        walk = Walk(case, budget)
        while True:
            budget.spend()
            try:
                return walk.then(attempt(walk.context))
            except Unsettled as needed:
                before = walk.context
                if needed.term.plain:
                    scalar = before.forms.scalar(needed.term)
                    _learn_if_constant(walk, needed.term, sign_of(sample(scalar)))
                    walk.settle(scalar, sign_of(sample(scalar)), sample, solve)
                if walk.context is before:
                    raise

    return explore(context, budget, solve)


def _learn_if_constant(walk: Walk, term: Term, sign: int) -> None:
    """A case split is blind to logs of roots, which may cancel as ln(sqrt(2) - 1) and ln(sqrt(2) + 1) do."""
    roots = [part for part in subterms(term) if part.op == "pow" and not is_whole(part.args[1])]
    if roots and any(part.op == "ln" for part in subterms(term)):
        from bnd.search.strategies.analytic import exactly  # which imports this

        term = TermWriter(walk.context).defined(term)
        for own in (NONNEGATIVE, NONPOSITIVE) if sign == NIL else (sign,):
            walk.know(term, own, lambda inner: exactly(inner, walk.budget, _STEPS_FOR_AN_IDENTITY))


def combining(*facts: Fact) -> Proof:
    return (Combination(tuple((fact, ONE) for fact in facts)),)


class _Generic(Limits):
    """Takes a coefficient whose sign is open for positive."""

    def exact_sign(self, scalar: Scalar) -> int:
        try:
            return super().exact_sign(scalar)
        except Unsettled:
            return POSITIVE


class Near:
    """Proves the goal, which is `claim` at `value`, and is claimed near this end."""

    def __init__(self, walk: Walk, value: Term, end: End) -> None:
        context = walk.context
        assert context.goal
        self._walk, self._value, self._end = walk, value, end
        self._limits = context.goal.within

    def proof(self, claim: Claim) -> Proof:
        claim = asked(self._walk.context, claim)
        if claim.op != "<~":
            return self._walk.then(combining(self.eventually(claim), Fact(DENIAL)))
        factor = self.factor(claim)
        self._know(claim.right, NONNEGATIVE)
        bound = self.eventually(Claim(claim.left, "<=", factor * claim.right))
        return self._walk.then(combining(bound._replace(logs=True), Fact(DENIAL, logs=True)))

    def factor(self, claim: Claim) -> Term:
        """With which a "<~" holds near the end."""
        limits, both = expanding(self._walk.context, make("max", (claim.left, claim.right)))
        left, right = (self._end.germ(limits, side) for side in both.args)
        ratio = limits.ratio(left, right) if limits.sign(left) == POSITIVE else 0
        if ratio is None:
            raise Undecided("the ratio of the sides is unbounded")
        factor = TWO * self._written(ratio) if ratio else ONE
        return substitute(factor, {TOLERANCE: SMALL if SMALL in claim.free else TINY})

    def limit_of_ratio(self, claim: Claim) -> Term:
        """Only a proposal, for which the left side needs no sign."""
        limits = _Generic(self._walk.context.signs)
        ratio = limits.ratio(*[self._end.germ(limits, side) for side in (claim.left, claim.right)])
        if ratio is None:
            raise Undecided("the ratio of the sides is unbounded")
        return self._written(ratio)

    def _written(self, ratio: Scalar) -> Term:
        term = self._walk.context.forms.field.term(ratio)
        return TermWriter(self._walk.context).term(ratio) if is_scalar(term) else term

    def eventually(self, claim: Claim) -> Fact:
        self._define(claim.left)
        self._define(claim.right)
        axiom = Axiom("eventually", (claim.left, claim.op, claim.right, self._value, *self._end[:2]))
        self._walk.keep(axiom, 1, partial(self._is_near, axiom))
        return Fact(axiom, 1)

    def _is_near(self, axiom: Axiom, case: Context) -> Proof:
        """By the goal's own threshold, or because the value is driven to the end."""
        if (nearness := self._end.nearness(self._value)) not in self._limits:
            return finished(Walk(case, self._walk.budget))
        return combining(
            Fact(axiom, logs=True), Fact(Axiom("goal_range", (self._limits.index(nearness),)), logs=True)
        )

    def _define(self, formula: Term) -> None:
        for _ in range(formula.size):
            try:
                return self._walk.context.signs.check(substitute(formula, {VARIABLE: self._value}))
            except Unsettled as needed:
                inner = substitute(needed.term, {self._value: VARIABLE})
                if VARIABLE not in inner.free:
                    raise
                self._know(inner, needed.sign)
        raise Undecided("a term is not seen to be defined")

    def _know(self, formula: Term, sign: int) -> None:
        self._define(formula)
        if self._walk.context.signs.sign(substitute(formula, {VARIABLE: self._value})) & ~sign:
            if sign == NONZERO:
                limits = Limits(self._walk.context.signs)
                sign = NEGATIVE if limits.sign(self._end.germ(limits, formula)) == NEGATIVE else POSITIVE
            op, side = _SIGN_CLAIMS[sign]
            self.eventually(Claim(ZERO, op, formula) if side > 0 else Claim(formula, op, ZERO))


def have_near(walk: Walk, claim: Claim, value: Term, end: End) -> None:
    goal = Goal(claim.substituted({VARIABLE: value}), within=(end.nearness(value),))
    walk.have(goal, lambda inner: Near(Walk(inner, walk.budget), value, end).proof(claim))


def know(walk: Walk, term: Term, sign: int) -> None:
    """Makes the term defined, with this sign, by any proof."""
    for _ in range(term.size + 1):
        try:
            return walk.context.signs.need(term, sign)
        except Unsettled as needed:
            options = (POSITIVE, NEGATIVE) if needed.sign == NONZERO else (needed.sign,)
            if not any(walk.know(needed.term, own, lambda c: proof_of(c, walk.budget)) for own in options):
                break
    raise Undecided("the sign of a term is not known")


def finished(walk: Walk) -> Proof:
    """What has been stated on the way leaves a linear argument."""
    proof = proof_of(walk.context, walk.budget, with_strategies=False)
    if proof is None:
        raise Undecided("the claims on the way do not give the goal")
    return walk.then(proof)


def have_equal(walk: Walk, claim: Claim, name: Term, value: Term) -> Claim:
    """States that the claim gets no stronger with the value for the variable, which it is known to equal."""

    def unequal(axiom: Axiom, context: Context) -> Proof:
        case, givens = int((axiom, 1) in context.assumed), context.statement.hypotheses
        denied = context.assumed[axiom, case].negated()
        for position in (
            n for n, given in enumerate(givens) if given.claims == (denied,) and not given.after
        ):
            return combining(Fact(axiom, case), Fact(Axiom("hypothesis", (position, 0))))
        return finished(Walk(context, walk.budget))

    def congruent(axiom: Axiom, context: Context) -> Proof:
        inner = Walk(context, walk.budget)
        inner.keep(axiom, 2, partial(unequal, axiom))
        return inner.then(combining(Fact(axiom, 2), Fact(DENIAL)))

    for term, side in ((claim.left, UPPER), (claim.right, LOWER)):
        if name in term.free:
            changed = substitute(term, {name: value})
            know(walk, changed, NEGATIVE | NONNEGATIVE)
            walk.have(
                Goal(bounded(term, side, changed)),
                partial(congruent, Axiom("congruent", (term, name, value, side))),
            )
    return claim.substituted({name: value})


def everywhere(context: Context, budget: Budget, claim: Claim, value: Term) -> Proof:
    """Proves the goal, which is this "<~" at `value`, over the whole range of the value."""
    walk, ends = Walk(context, budget), ends_of(context, value)
    here, limits = claim.substituted({VARIABLE: value}), Limits(context.signs)
    delicate = [end for end in ends if not end.is_reached or not _is_tame(limits, claim, end)]
    for end in delicate:
        left, right = (end.germ(limits, side) for side in (claim.left, claim.right))
        if limits.sign(right) != POSITIVE or (
            limits.sign(left) == POSITIVE and limits.ratio(left, right) is None
        ):
            raise Undecided("the claim fails at an end")
    know(walk, here.left, NEGATIVE | NONNEGATIVE)
    know(walk, here.right, NONNEGATIVE if any(end.is_reached for end in delicate) else POSITIVE)
    for end in delicate:
        if not end.is_far:
            split = Axiom("split", (distance(value, end.approach, end.point), ZERO))
            walk.keep(split, 1, partial(_at_the_end, budget, here, value, end))
        have_near(walk, claim, value, end)
    _have_between(walk, claim, value, [end._replace(is_reached=end not in delicate) for end in ends])
    with giving_way():
        return finished(walk)
    # Only a positive side has a log.
    walk.keep(Axiom("split", (here.left, ZERO)), 1, lambda case: finished(Walk(case, budget)))
    return finished(walk)


def _is_tame(limits: Limits, claim: Claim, end: End) -> bool:
    left, right = (limits.limit(end.germ(limits, side)) for side in (claim.left, claim.right))
    return left is not None and right is not None and limits.exact_sign(right) == POSITIVE


def _at_the_end(budget: Budget, claim: Claim, value: Term, end: End, context: Context) -> Proof:
    walk = Walk(context, budget)
    if end.is_reached:
        have_equal(walk, claim, value, end.point)
    return finished(walk)


def _have_between(walk: Walk, claim: Claim, value: Term, ends: Sequence[End]) -> None:
    low, high = ends
    sort = "large" if low.point is ONE else "small" if high.point is ONE else "positive"
    scale, context = variable("z", sort), walk.context
    conditions = [
        Claim(ZERO, "<=" if end.is_reached else "<", distance(scale, end.approach, end.point))
        for end in ends
        if not end.is_far and (end.point is not ONE or not end.is_reached)
    ]
    # A hidden constant is one more scale, which stays where it is.
    constants = [exp(name) for name in variables(claim.left, claim.right) if name.op == "hidden"]
    values = {scale: value} | {variable(f"z_{n}", "positive"): own for n, own in enumerate(constants, 1)}
    names = {VARIABLE: scale} | {own: name for name, own in values.items() if name is not scale}
    claim = Claim(replaced(claim.left, names), claim.op, replaced(claim.right, names))
    known = [own for own in (*context.statement.assumptions, *context.assumed.values()) if own.plain]
    near = claim.free.union(*[condition.free for condition in conditions])
    near = near.union(*[own.free for own in known if own.free & near])
    conditions += [own for own in dict.fromkeys(known) if own.free & near and context.holds(own)]
    certificate = certificate_of(lemmas.positivity(claim, conditions), walk.budget)
    if certificate is None:
        raise Undecided("the larger side is not seen to be positive")
    step = Compact(claim, tuple(conditions), tuple(values.items()), certificate)
    walk.steps.append(step)
    walk.context = lemmas.comparing(context, step)
