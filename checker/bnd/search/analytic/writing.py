"""Turns the moves that were found into steps. What the kernel then asks to know is one more aim."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from bnd.kernel.certificate import Axiom, Cases, Combination, Fact, Proof
from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, NONZERO, POSITIVE, flipped
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term
from bnd.search.analytic.aims import Aim, Move, Planner
from bnd.search.analytic.ranges import Bounds, KnownSign
from bnd.search.budget import Undecided
from bnd.search.parameters.regions import Walk

Result = TypeVar("Result")
DENIAL = Axiom("denial", ())
_DEEPEST = 60  # beyond any plan: the signs that make terms defined go round in a circle
_SIDE_STEPS = 80  # for a sign that makes a term defined


def known(claim: Claim) -> KnownSign:
    return KnownSign(claim.right - claim.left, claim.op == "<")


class Script(Walk):
    """A sign, once shown, is evident to the kernel for the rest of the case."""

    def __init__(self, context: Context, planner: Planner, within: Bounds) -> None:
        super().__init__(context, planner.budget)
        self.planner, self.within = planner, within

    def show(self, term: Term, strict: bool = False) -> None:
        if self.context.absurd:
            return
        aim = Aim(self.within, term, strict)
        if aim in self.planner.unwritten or len(self.planner.unwritten) > _DEEPEST:
            raise Undecided("a sign is needed for its own proof")
        self.planner.unwritten.append(aim)
        self._supplied(partial(self._check, term))
        if self.context.signs.sign(term) & ~aim.sign:
            self.planner.meets(aim, _SIDE_STEPS)
            if not (found := self.planner.found(aim)):
                raise Undecided("a term is not seen to be defined")
            aim, move = found
            for need in move.needs:
                self._show_outside(need, aim.within.depth)
            if move.write and not self.context.absurd:
                move.write(self)
            if move.other and not self.context.absurd and self.context.signs.sign(term) & ~aim.sign:
                self._rewrite(aim, move.other)
        self.planner.unwritten.pop()

    def _show_outside(self, need: Aim, depth: int) -> None:
        """The need or, if it lies in a narrower range, what its proof takes from this one."""
        met, move = self.planner.found(need) or (need, Move())
        if met.within.depth <= depth:
            self.show(need.term, need.strict)
        else:
            for inner in move.needs:
                self._show_outside(inner, depth)

    def _check(self, term: Term) -> None:
        self.context.signs.check(term)

    def _supplied(self, attempt: Callable[[], Result]) -> Result:
        while True:
            try:
                return attempt()
            except Unsettled as needed:
                before, term, sign = self.context, needed.term, needed.sign
                is_negative = not sign & POSITIVE or (sign == NONZERO and self.within.signs(term) == NEGATIVE)
                self.show(-term if is_negative else term, sign in (NONZERO, POSITIVE, NEGATIVE))
                if is_negative:
                    op = "<" if sign in (NONZERO, NEGATIVE) else "<="
                    self._carry(Fact(Axiom("evident", (-term, op))), Claim(term, op, ZERO))
                if self.context is before:
                    raise

    def clause(self, axiom: Axiom) -> tuple[Claim, ...]:
        return self._supplied(lambda: self.context.clause(axiom))

    def apply(self, axiom: Axiom, case: int = 0) -> None:
        """Shows that the other claims of the clause fail, and makes the gap in this one evident."""
        if self.context.absurd:
            return
        clause = self.clause(axiom)
        proofs: list[Proof | None] = []
        for position, claim in enumerate(clause):
            if position != case:
                self.show(*known(claim.negated()))
        for position, claim in enumerate(clause):
            is_absurd = position != case and self.context.supposing(claim).absurd
            proofs.append(
                None
                if position == case
                else ()
                if is_absurd
                else (self._against(Fact(axiom, position), claim),)
            )
        if len(clause) > 1 or clause[0].left is ZERO:
            self.steps.append(Cases(axiom, tuple(proofs)))
            self.context = self.context.in_case(axiom, case, clause[case])
        self.note(Fact(axiom, case))

    @staticmethod
    def _against(fact: Fact, claim: Claim) -> Combination:
        gap, strict = known(claim.negated())
        return Combination(((fact, ONE), (Fact(Axiom("evident", (gap, "<" if strict else "<="))), ONE)))

    def note(self, fact: Fact) -> None:
        if fact.case and (fact.axiom, fact.case) not in self.context.assumed:
            self.apply(fact.axiom, fact.case)
            return
        claim = self._supplied(lambda: self.context.claim(fact))
        self._carry(fact, Claim(ZERO, claim.op, claim.right - claim.left))

    def _carry(self, fact: Fact, claim: Claim) -> None:
        """From a fact to the same one with a side that is zero."""
        term, sign = (
            (claim.right, SIGN_OF_GAP[claim.op])
            if claim.left is ZERO
            else (claim.left, flipped(SIGN_OF_GAP[claim.op]))
        )
        if self.context.signs.sign(term) & ~sign:
            kept = int(claim.op == "<")
            split = Axiom("split", (claim.right, claim.left) if kept else (claim.left, claim.right))
            self.keep(split, kept, lambda _: (Combination(((fact, ONE), (Fact(split, 1 - kept), ONE))),))

    def _rewrite(self, aim: Aim, other: Term) -> None:
        def is_signed(part: Term, strictly: bool) -> bool:
            if is_so := aim.within.is_signed(part, strictly):
                self.show(part, strictly)
            return is_so

        axiom = Axiom("rewritten", (aim.term, other, aim.op))
        try:
            self.clause(axiom)
        except Rejected:
            Algebra(is_signed).normal(aim.term - other)
        self.apply(axiom)

    def closed(self) -> Proof:
        """Once the gap in the goal is evident."""
        if self.context.absurd:
            return self.then(())
        [denied] = self.clause(DENIAL)
        return self.then(
            (Cases(DENIAL, ((),)) if denied.right is ZERO else self._against(Fact(DENIAL), denied),)
        )

    def state(self, claim: Claim) -> None:
        """Makes it a hypothesis."""
        self.show(*known(claim))
        self.have(Goal(claim), lambda context: Script(context, self.planner, self.within).closed())

    def by_cases(
        self, aim: Aim, axiom: Axiom, cases: Sequence[tuple[Bounds, Callable[[Script], None]]]
    ) -> None:
        """Each case has its range, and a way to show the aim there."""

        def prove(context: Context) -> Proof:
            proofs = []
            for case, (claim, (within, show)) in enumerate(zip(clause, cases, strict=True)):
                script = Script(context.in_case(axiom, case, claim), self.planner, within)
                if not script.context.absurd:
                    script.note(Fact(axiom, case))
                    show(script)
                proofs.append(script.closed())
            return (Cases(axiom, tuple(proofs)),)

        clause, position = self.clause(axiom), len(self.context.statement.hypotheses)
        self.have(Goal(Claim(ZERO, aim.op, aim.term)), prove)
        self.apply(Axiom("hypothesis", (position, 0)))

    def for_all(self, aim: Aim, ends: tuple[Claim, ...]) -> int:
        """States the aim for all values of the last variable of its range. Returns that line's position."""

        def prove(context: Context) -> Proof:
            script = Script(context, self.planner, aim.within)
            for position in range(len(ends)):
                script.note(Fact(Axiom("goal_range", (position,))))
            script.show(aim.term, aim.strict)
            return script.closed()

        for end in [side for claim in ends for side in (claim.left, claim.right)]:
            self._supplied(partial(self._check, end))
        self.have(Goal(Claim(ZERO, aim.op, aim.term), (), (aim.within.names[-1],), ends), prove)
        return len(self.context.statement.general) - 1
