"""A proof that a strategy writes out. It hands the prover only small claims, with the facts for them.

Whatever fails raises `Undecided`. To try something, work on a `branch`, and `adopt` it if that went well.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import count
from typing import Self, TypeVar

from flint import ctx

from bnd.analysis.members import members
from bnd.kernel import induction
from bnd.kernel.binders import IF_ANY, has_range
from bnd.kernel.certificate import Axiom, Combination, Explicit, Fact, Induction, Proof, Recall
from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.forms import is_negation
from bnd.kernel.monotonicity import shape_sign, trend
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, THRESHOLD
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.terms import ONE, ZERO, Term, add, is_integer, make, mul, rebuilt, subterms, variable
from bnd.search.analytic.ranges import BITS, Bounds
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.parameters.regions import Walk
from bnd.search.proofs.proving import proof_of
from bnd.search.sequences.lines import (
    general_lines,
    is_recursive,
    is_solved_for,
    matches,
    own_hypotheses,
    showing,
)
from bnd.search.strategies.analytic import sampled_range

Result = TypeVar("Result")
DENIAL = Fact(Axiom("denial", ()))
STEPS = 1500  # for one small claim: about half a second
_WORK_OF_A_CLAIM = 30  # beside its steps
_MOST_SIGNS = 24  # that one term may need in order to be defined


def gap(claim: Claim) -> Term:
    return claim.right if claim.left is ZERO else claim.right - claim.left


def adding(*facts: Fact) -> Proof:
    return (Combination(tuple((fact, ONE) for fact in facts)),)


def hypothesis(position: int) -> Fact:
    return Fact(Axiom("hypothesis", (position, 0)))


class Argument(Walk):
    """`facts` and `lines` are the positions of the hypotheses, and of the general ones, that are in view."""

    def __init__(self, context: Context, budget: Budget) -> None:
        super().__init__(context, budget)
        self.facts, self.lines = own_hypotheses(context), list(general_lines(context))
        self._signs: frozenset[tuple[Axiom, int]] = frozenset()  # cases that only make a sign evident
        self._stated: dict[tuple[int, tuple[Term, ...]], int] = {}
        self._ranges: dict[tuple[object, ...], Bounds] = {}
        self._take_in_ranges()

    def _take_in_ranges(self) -> None:
        """A claim on the way has its own ranges, so those of this goal, and its `when`, become cases."""
        for position in range(len(self.context.goal.when if self.context.goal else ())):
            self.keep(Axiom("goal_case", (position,)), 0, lambda _: ())
        for position, claim in enumerate(self.context.goal.within if self.context.goal else ()):
            if claim.free.isdisjoint(PLACEHOLDERS):
                fact, kept = Fact(Axiom("goal_range", (position,))), int(claim.op == "<")
                split = Axiom("split", (claim.right, claim.left) if kept else (claim.left, claim.right))
                self.keep(split, kept, lambda _: adding(fact, Fact(split, 1 - kept)))  # noqa: B023
                self.make_evident(Fact(split, kept))

    @property
    def goal(self) -> Goal:
        assert self.context.goal
        return self.context.goal

    def fact(self, position: int) -> Claim:
        return self.context.statement.hypotheses[position].claim

    def line(self, position: int) -> Hypothesis:
        return self.context.statement.general[position]

    @property
    def conditions(self) -> list[int]:
        """The facts without unknowns."""
        return [position for position in self.facts if not self.fact(position).has_unknown]

    def branch(self, context: Context | None = None) -> Self:
        """Goes on from here, or in a case that lies within, with steps of its own."""
        other = copy(self)
        other.steps, other.context = [], context or self.context
        other.facts, other.lines, other._stated = [*self.facts], [*self.lines], dict(self._stated)
        if other.context.goal is not self.context.goal:
            other._take_in_ranges()
        return other

    def adopt(self, other: Self) -> None:
        steps = [*self.steps, *other.steps]
        self.__dict__.update(other.__dict__, steps=steps)

    def attempt(self, action: Callable[[Self], Result]) -> Result | None:
        """Leaves no trace if it fails."""
        with giving_way():
            result = action(trial := self.branch())
            self.adopt(trial)
            return result
        return None

    # The lines

    def recall_goals(self) -> None:
        """The earlier goals with unknowns come into view."""
        for position in sorted(self.context.proved):
            goal = self.context.statement.goals[position]
            if goal.claim.has_unknown and all(map(self.context.holds, goal.when)):
                with suppress(Rejected):
                    self.prepare(Recall(position))
                    self._note(goal)

    def name_constants(self) -> None:
        """Each line in view that hides a constant or a threshold becomes exact, if the kernel allows it."""
        for is_general, positions in ((False, self.facts), (True, self.lines)):
            for position in positions:
                if (self.line(position).claim if is_general else self.fact(position)).has_unknown:
                    with suppress(Rejected):
                        self.name_constant(position, is_general)

    def name_constant(self, position: int, is_general: bool) -> tuple[Term, ...]:
        """The new parameters: that for the constant and that for the threshold, as far as it has them."""
        statement = self.context.statement
        line = (statement.general if is_general else statement.hypotheses)[position]
        names = frozenset().union(*[claim.free for claim in line.claims])
        letters = "C" * (line.claim.op == "<~" or CONSTANT in names) + "K" * (THRESHOLD in names)
        fresh = tuple(map(self._new_name, letters))
        if fresh:
            self.prepare(Explicit(position, is_general, fresh))
        for name in fresh:
            self._take_in_constant(name)
        return fresh

    def _take_in_constant(self, name: Term) -> None:
        """Not every strategy asks the region for its sign."""
        is_large = self.context.holds(Claim(ONE, "<=", name))
        self.keep(Axiom("evident", (name - ONE, "<=") if is_large else (name, "<")), 0, lambda _: ())

    def _new_name(self, letter: str, *avoided: Term) -> Term:
        statement = self.context.statement
        around = [*statement.terms(), *self.context.constrained, *avoided]
        around += sides(*[claim for own in statement.general for claim in own.claims])
        around += self.context.prefix.statement.terms()
        taken = {part.name.partition("[")[0] for part in subterms(*around)}
        return variable(next(f"{letter}_{n}" for n in count(1) if f"{letter}_{n}" not in taken), "param")

    def state(self, position: int, *values: Term) -> int:
        """A general line at values that are shown to be in its range. Returns its place among the facts."""
        if (position, values) not in self._stated:
            line = self.line(position)
            given = dict(zip(line.indices, values, strict=True))
            for value in values:
                self.define(value)
            for claim in line.within:
                self.show(claim.substituted(given))
            self.instantiate(position, *values)
            self._stated[position, values] = self._note(Goal(line.claim))
        return self._stated[position, values]

    def room_in(self, position: int, *values: Term) -> Term:
        """States an exact line, and returns its `right - left`, whose sign is then evident."""
        return self.make_evident(hypothesis(self.state(position, *values)))

    def gather(
        self,
        term: Term,
        lines: Iterable[int],
        depth: int = 3,
        is_forward: bool = False,
        but: Collection[Term] = (),
    ) -> None:
        """States these lines where they bound the members of the term from below, and so on for theirs.

        If it `is_forward`, a recursion bounds only its last member. `but` has unknowns to pass over.
        """
        lines = list(lines)
        for member in [m for m in members(term) if m not in but and m.function not in but] if depth else ():
            for position, values in list(self.instances(member, trend(term, member), lines, is_forward)):
                if (position, values) not in self._stated:
                    stated = self.attempt(lambda trial: trial.state(position, *values))  # noqa: B023
                    if stated is not None:
                        self.gather(-gap(self.fact(stated)), lines, depth - 1, is_forward, {member, *but})

    def instances(
        self, member: Term, way: int, lines: Iterable[int], is_forward: bool
    ) -> Iterator[tuple[int, tuple[Term, ...]]]:
        """Those that seem to be in range, and bound the member from below if the way is up."""
        for position in lines:
            line = self.line(position)
            for pattern, values in matches(line, member):
                given = dict(zip(line.indices, values, strict=True))
                is_whole = all(is_integer(value) >= index.integer for index, value in given.items())
                helps = trend(gap(line.claim), pattern) & way & NONZERO
                is_apt = is_whole and helps and (not is_forward or is_solved_for(line, pattern))
                if is_apt and all(self.seems(claim.substituted(given)) for claim in line.within):
                    yield position, values

    def _note(self, goal: Goal) -> int:
        statement = self.context.statement
        own, whole = (self.lines, statement.general) if goal.indices else (self.facts, statement.hypotheses)
        own.append(len(whole) - 1)
        return own[-1]

    # Claims on the way

    def claim(self, goal: Goal, prove: Callable[[Self], Proof]) -> int:
        """Returns its position among the facts or, if it has indices, among the lines."""
        for end in sides(*goal.within):
            self.define(end) if end.free.isdisjoint((*goal.indices, *PLACEHOLDERS)) else None
        self.have(goal, lambda inner: prove(self.branch(inner)))
        return self._note(goal)

    def follows(self, claim: Claim, facts: Iterable[int] = ()) -> int:
        """By the whole prover, from these facts and the conditions."""
        return self.claim(Goal(claim), lambda inner: inner.finished([*facts, *self.conditions]))

    def induct(
        self,
        goals: Sequence[Goal],
        measure: Term,
        prove: Callable[[Self, list[int]], Proof],
        most: Term | None = None,
    ) -> list[int]:
        """`prove` gets the positions of the goals at a lower measure: lines that are not in view.

        Claims with "<~" need `measure <= most` in their range, where `most` is a constant.
        """
        finite = (
            None
            if most is None
            else (
                most,
                self._new_name("C", *[term for goal in goals for term in sides(*goal.claims)]),
            )
        )
        step, first = Induction(tuple(goals), measure, (), finite), len(self.context.statement.general)
        positions = list(range(first, first + len(goals)))
        cases = [induction.in_the_step(self.context, step, goal) for goal in goals]
        inner = [self.branch(case) for case in cases]
        for case in inner if finite else ():
            assert finite
            case._take_in_constant(finite[1])
        proofs = tuple(case.then(()) if case.context.absurd else prove(case, positions) for case in inner)
        self.steps.append(step._replace(proofs=proofs))
        self.context = induction.after_induction(self.context, step)
        self.lines += positions
        return positions

    def split(self, axiom: Axiom, kept: int, otherwise: Callable[[Self], Proof]) -> None:
        """Goes on in one case of a clause. The claim of each case becomes evident there."""

        def prove(context: Context) -> Proof:
            case = self.branch(context)
            case.make_evident(Fact(*next(reversed(context.assumed))))
            return otherwise(case)

        self.supplied(lambda: self.context.clause(axiom))
        self.keep(axiom, kept, prove)
        self.make_evident(Fact(axiom, kept))

    # Signs

    def supplied(self, action: Callable[[], Result]) -> Result:
        """Proves each sign that the kernel asks for."""
        for _ in range(_MOST_SIGNS):
            try:
                return action()
            except Unsettled as needed:
                before, term, sign = self.context, needed.term, needed.sign
                if sign == NONZERO:
                    sign = POSITIVE if IF_ANY in term.free or self.seems(Claim(ZERO, "<", term)) else NEGATIVE
                self._know(term, sign)
                if self.context is before:
                    break
        raise Undecided("a term is not seen to be defined")

    def define(self, term: Term) -> None:
        self.supplied(lambda: self.context.signs.check(term))

    def show(self, claim: Claim) -> None:
        """Makes `right - left` evidently positive, or not negative. So `context.holds` it."""
        self._know(claim.right - claim.left, SIGN_OF_GAP[claim.op])

    def _know(self, term: Term, sign: int) -> None:
        if self.context.absurd:
            return
        if IF_ANY not in term.free:
            self.define(term)
            if not self.context.signs.sign(term) & ~sign:
                return
            claim = Claim(*((ZERO, "<=", term) if sign & POSITIVE else (term, "<=", ZERO)))
            claim = Claim(claim.left, "<=" if sign in (NONNEGATIVE, NONPOSITIVE) else "<", claim.right)
            if self._by_one_fact(claim) or self._by_factors(claim) or self._by_its_range(claim):
                return
            if not self.seems(claim):
                raise Undecided("a sign that the proof needs seems to be wrong")
            if claim.left is ZERO and self.attempt(partial(Argument._factor_by_factor, claim=claim)):
                return
        self.know(term, sign, lambda inner: self.branch(inner)._sign_proof())
        self._signs |= {next(reversed(self.context.assumed))} if IF_ANY not in term.free else set()

    def _factor_by_factor(self, claim: Claim) -> bool:
        """Where all factors but one are evident, that one is a smaller claim."""
        algebra = self.algebra()
        normal = algebra.normal(claim.right)
        doubtful = [base for base, _ in normal.factors if not self.context.holds(Claim(ZERO, claim.op, base))]
        if len(doubtful) != 1 or normal.powers[doubtful[0]] != 1 or len(normal.powers) == 1:
            return False
        base = doubtful[0] if normal.amount > 0 else algebra.negated(doubtful[0])
        self.show(Claim(ZERO, claim.op, base))
        self.rewrite(claim.right, product(algebra.normal(claim.right / base).term, base), claim.op)
        return True

    def _sign_proof(self) -> Proof:
        claim = self.goal.claim
        if not claim.has_unknown:
            parts = claim.right.args if claim.right.op == "add" and claim.left is ZERO else ()
            costs = [part for part in parts if not shape_sign(part) & POSITIVE or is_negation(part)]
            if not costs or len(costs) == len(parts):
                return self.finished(self.conditions)
            # With a positive term on each side, the prover can take logs.
            sided = Claim(
                add(*[-part for part in costs]), claim.op, add(*[p for p in parts if p not in costs])
            )
            fact = hypothesis(self.follows(sided))
            return self.then(adding(DENIAL, fact))
        self.gather(gap(claim), self.lines, depth=1)
        lines = [line for line in self.lines if not is_recursive(self.line(line))]
        return self.finished(self.facts, lines if _has_binder(claim) else ())

    def _known_facts(self, claim: Claim) -> Iterator[tuple[Fact, Claim]]:
        yield from ((Fact(*case), claim) for case, claim in reversed(self.context.assumed.items()))
        for position in reversed(self.facts):
            if self.context.statement.hypotheses[position].claims == (self.fact(position),):
                yield hypothesis(position), self.fact(position)
        for part in [part for part in gap(claim).args if part.op == "exp"]:
            yield Fact(Axiom("tangent", (part,))), Claim(part.args[0], "<=", part - ONE)

    def _by_one_fact(self, claim: Claim) -> bool:
        """As k >= 0 follows from k >= 1."""
        signs = self.context.signs
        atoms = signs.value(gap(claim)).keys() - {ONE}
        for fact, known in self._known_facts(claim):
            if known.op in ("<", "<=") and known.free == claim.free and not known.plain:
                with suppress(Rejected):
                    rest = gap(claim) - gap(self.context.claim(fact))
                    if signs.value(gap(known)).keys() - {ONE} == atoms and signs.value(rest).keys() <= {ONE}:
                        constant = self.context.forms.constant(signs.value(rest))
                        enough = POSITIVE if claim.op == "<" and known.op != "<" else NONNEGATIVE
                        if not self.context.region.sign(constant) & ~enough:
                            self._by_adding(claim, fact)
                            return True
        return False

    def _by_factors(self, claim: Claim) -> bool:
        """For an identity, or a term that is evidently of this sign once it is factored."""
        if claim.left is ZERO:
            with suppress(Rejected):
                self.rewrite(claim.right, self.algebra().normal(claim.right).term, claim.op)
                return True
        return False

    def _by_its_range(self, claim: Claim) -> bool:
        """For the distance from 1 of a product whose factors all lie on one side of it."""
        parts = gap(claim).args
        if claim.op == "<=" and gap(claim).op == "add" and len(parts) == 2 and parts[1] in (ONE, -ONE):
            fact = Fact(Axiom("in_range", (-parts[0] * parts[1],)))
            with suppress(Rejected):
                if (self.context.claim(fact).right is ONE) == (parts[1] is ONE):
                    self.keep(fact.axiom, 0, lambda _: ())  # where it is denied, the rule may see no sign
                    self.hide_case(fact.axiom, 0)
                    self._by_adding(claim, fact)
                    return True
        return False

    def algebra(self) -> Algebra:
        context = self.context
        return Algebra(lambda part, strictly: context.holds(Claim(ZERO, "<" if strictly else "<=", part)))

    def rewrite(self, term: Term, other: Term, op: str = "<=") -> None:
        """Makes the sign of the term evident, where it equals one whose sign is."""
        axiom = Axiom("rewritten", (term, other, op))
        self.context.clause(axiom)
        self.keep(axiom, 0, lambda _: ())
        self._signs |= {(axiom, 0)}

    def make_evident(self, fact: Fact, is_cited: bool = True) -> Term:
        """Returns `right - left` of its claim. Unless it `is_cited`, the prover does not see the case."""
        self._signs |= set() if is_cited else {(fact.axiom, fact.case)}
        claim = self.supplied(lambda: self.context.claim(fact))
        term = claim.right - claim.left
        if claim.op in ("<", "<=") and not self.context.absurd and not self.context.holds(claim):
            self._by_adding(Claim(ZERO, claim.op, term), fact)
        return term

    def _by_adding(self, claim: Claim, fact: Fact) -> None:
        kept = int(claim.op == "<")
        split = Axiom("split", (claim.right, claim.left) if kept else (claim.left, claim.right))
        self.keep(split, kept, lambda _: adding(fact, Fact(split, 1 - kept)))
        self._signs |= {(split, kept)}

    def seems(self, claim: Claim, facts: Iterable[int] = ()) -> bool:
        """Whether no sample point that meets the conditions and these facts breaks it. It decides nothing."""
        with ctx.workprec(BITS):
            within = self.range_of(gap(claim), facts)
            return within.defines(gap(claim)) and within.allows(gap(claim), claim.op == "<")

    def size(self, term: Term) -> Term:
        """Its absolute value, with `abs` only around the factors that seem to need it."""
        if term.op == "mul":
            return mul(*map(self.size, term.args))
        sign = self.likely_sign(term)
        return term if not sign & NEGATIVE else rebuilt("abs", (term,)) if sign & POSITIVE else -term

    def likely_sign(self, term: Term) -> int:
        """The signs that it has at the sample points."""
        sign = shape_sign(term)
        with suppress(Rejected):
            self.context.signs.check(term)
            sign &= self.context.signs.sign(term)
        if sign & NONZERO != NONZERO:
            return sign
        with ctx.workprec(BITS):
            return self.range_of(term).signs(term) or sign

    def range_of(self, term: Term, facts: Iterable[int] = ()) -> Bounds:
        """To be used at a working precision of `BITS`."""
        context = self.seen([*facts, *self.conditions])
        shown = [
            line.claim for line in context.statement.hypotheses if line.after <= len(context.statement.goals)
        ]
        key = (term.free, context.goal, *shown, *context.assumed.values())
        if key not in self._ranges:
            self._ranges[key] = sampled_range(context, self.budget, term)
        return self._ranges[key]

    # The end

    def seen(self, facts: Iterable[int], lines: Iterable[int] = ()) -> Context:
        """What the prover gets."""
        context = showing(self.context, set(facts), set(lines))
        context.assumed = {case: c for case, c in context.assumed.items() if case not in self._signs}
        return context

    def visible_cases(self) -> list[Claim]:
        return [claim for case, claim in self.context.assumed.items() if case not in self._signs]

    def hide_case(self, axiom: Axiom, case: int) -> None:
        self._signs |= {(axiom, case)}

    def finished(
        self, facts: Iterable[int] | None = None, lines: Iterable[int] = (), steps: int = STEPS
    ) -> Proof:
        """Ends the proof by the whole prover, from these facts, or from all that are in view."""
        claim = self.goal.claim
        if self.context.absurd:
            return self.then(())
        if claim.op != "<~" and claim.free.isdisjoint(PLACEHOLDERS):
            self.define(gap(claim))
            if self.context.holds(claim):
                return self.closed()
        context = self.seen(self.facts if facts is None else facts, lines)
        self.budget.note(_WORK_OF_A_CLAIM)
        proof = proof_of(context, self.budget.afresh(steps))
        if proof is None:
            raise Undecided("a claim on the way was not proved")
        return self.then(proof)

    def closed(self) -> Proof:
        """Ends the proof of an exact goal whose `right - left` is evident."""
        claim = self.goal.claim
        if self.context.absurd:
            return self.then(())
        term = claim.right - claim.left
        self.define(term)
        if claim.right is ZERO and claim.plain:  # in -2/2^a the number stays apart, and in 2/2^a it does not
            unfolded = product(-ONE, claim.left)
            term = unfolded if self.context.holds(Claim(ZERO, claim.op, unfolded)) else term
        return self.then(adding(DENIAL, Fact(Axiom("evident", (term, claim.op)))))

    def closed_as(self, *parts: Term) -> Proof:
        """Ends it where `right - left` is the sum of these parts, whose signs are evident, and of a rest that
        can be shown not to be negative. Build a product with `product`, so that its factors stay whole.
        """
        claim = self.goal.claim
        term = claim.right - claim.left
        for part in (term, *parts):
            self.define(part)
        if self.context.absurd:
            return self.then(())
        rest = self.algebra().normal(term - make("add", (*parts, ZERO))).term
        is_strict = claim.op == "<" and not any(self.context.signs.sign(part) == POSITIVE for part in parts)
        self.show(Claim(ZERO, "<" if is_strict else "<=", rest))
        self.rewrite(term, make("add", (*parts, rest - ZERO, ZERO)), claim.op)
        return self.closed()


def product(*factors: Term) -> Term:
    return make("mul", (*factors, ONE))


def _has_binder(claim: Claim) -> bool:
    return any(has_range(part) for part in subterms(*sides(claim)))
