"""Proves the goals of a statement in turn, with more effort where less does not do."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import chain, islice

from flint import fmpq

from bnd.kernel.binders import binds
from bnd.kernel.certificate import Certificate, Goals, Proof
from bnd.kernel.check import Ledger, Theorem, check, prove_goal, resolve, run
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, TINY
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import Term, number, subterms
from bnd.kernel.theories.gamma import SPECIAL_FUNCTIONS
from bnd.search.budget import Budget, OutOfSteps, Undecided, giving_way
from bnd.search.parameters.domain import begin, define
from bnd.search.parameters.regions import Walk
from bnd.search.parameters.samples import Sample, generic_samples, parameters
from bnd.search.proofs.evident import by_signs
from bnd.search.proofs.goals import GoalProver
from bnd.search.proofs.prover import Stuck
from bnd.search.proofs.styles import Effort, Style
from bnd.search.specialists import by_a_specialist

_FIXED_RATES = [number(fmpq(1, n)) for n in (2, 1000)]
_RESTARTS = 3
_SHORT, _VERY_SHORT = 1000, 300  # steps
Failure = Stuck | Undecided
GiveUp = Callable[[Stuck, bool], bool]  # the flag says that the attempt ahead is a long one


def needed_effort(terms: list[Term]) -> Effort:
    """The most effort that can help with a "<~" between these terms."""
    effort = Effort.POWERS
    for part in subterms(*terms):
        if part.varies:
            if (
                part.op in ("exp", "ln", *SPECIAL_FUNCTIONS)
                or binds(part)
                or (part.op == "pow" and part.args[1].varies)
            ):
                return Effort.EXACT
            if part.op == "mul" and part.args[0].op == "number" and part.args[0].value < 0:
                return Effort.EXACT
            if part.op == "log":
                effort = Effort.VALUES
    return effort


def _needs_exact_constants(given: Hypothesis) -> bool:
    """As in q <= h + q/2, or in a proviso h <= 1/2."""
    claim = given.claim
    absorbs = claim.op != "<~" and any(name.op == "quantity" for name in claim.left.free & claim.right.free)
    return absorbs or any(proviso.op != "<~" for proviso in given.provided)


def start(statement: Statement, forms: Forms, budget: Budget, degrees: tuple[Term, ...] = ()) -> Walk:
    """What all goals share: the assumptions, and the signs that make their terms defined."""
    walk = begin(statement, forms, budget, degrees)
    for term in statement.terms():
        try:
            define(walk, term)
        except Rejected:
            continue
    return walk


def _by_a_strategy(context: Context, budget: Budget, early: bool | None = None) -> Proof | None:
    from bnd.search.strategies import by_a_strategy  # few goals get this far

    return by_a_strategy(context, budget, early)


class Attempts:
    """The goals of one statement, in one case of its parameters, with all choices made."""

    def __init__(self, context: Context, sample: Sample | None = None, with_strategies: bool = True) -> None:
        self.context, self._with_strategies = context, with_strategies
        self.on_trust = False  # that zeros need no cases, until the kernel checks the whole certificate
        self.proofs: list[Proof | None] = []
        self.proved: frozenset[int] = frozenset()
        self._ledgers = [Ledger() for _ in context.statement.goals]
        self._given_sample = sample
        self._effort: Effort | None = None
        self._favours_the_simplex = False  # it proved an exact goal after the early strategies had failed
        self._prover = GoalProver(context, Budget(), _by_a_strategy if with_strategies else None)
        self._explicit = bool(context.statement.hypotheses) and all(
            given.claim.op != "<~" for given in context.statement.hypotheses
        )

    @cached_property
    def _sample(self) -> Sample | None:
        return self._given_sample or next(generic_samples(self.context, 12), None)

    def moved_to(self, context: Context, goals: int) -> Attempts:
        """With the proofs of so many goals, and nothing that an interrupted attempt may have half changed."""
        moved = Attempts(context, None, self._with_strategies)
        moved.proofs, moved._ledgers[:goals] = self.proofs[:goals], self._ledgers[:goals]
        moved.proved, moved.on_trust = self.proved - {goals}, self.on_trust
        return moved

    def styles(self, claim: Claim, has_room: bool = False) -> Iterator[Style]:
        """With `has_room`, a threshold or an O term may outweigh the constants of an exact claim."""
        if claim.op != "<~":
            yield from (Style(effort) for effort in (Effort.POWERS, Effort.VALUES) if has_room)
            yield Style(Effort.EXACT)
            return
        listed = claim.depends
        if listed is not None and not self._parameters() <= set(listed):
            yield Style(listed=listed)
            yield from (Style(effort, listed=listed) for effort in self._further_efforts())
            yield from self._with_fixed_rates(claim, listed)
            yield Style(Effort.EXACT, TINY, True, listed, tight=True)
        elif self._explicit:
            yield from self._with_fixed_rates(claim, None)
        yield Style()
        yield from (Style(effort) for effort in self._further_efforts())
        if any(map(_needs_exact_constants, self.context.statement.hypotheses)):
            yield Style(Effort.EXACT, tight=True)

    def _further_efforts(self) -> list[Effort]:
        return [effort for effort in Effort if 0 < effort <= self.effort()]

    def _parameters(self) -> set[Term]:
        return set(parameters(self.context))

    def _with_fixed_rates(self, claim: Claim, listed: tuple[Term, ...] | None) -> Iterator[Style]:
        """These leave a constant that can be written down."""
        rates = [*_FIXED_RATES, *self._exponents(claim)] if self.effort() else _FIXED_RATES[:1]
        for effort in (Effort.POWERS, *self._further_efforts()[:1]):
            yield from (Style(effort, rate, True, listed) for rate in rates)

    def _exponents(self, claim: Claim) -> list[Term]:
        """Those of the goal are the likeliest to absorb its logs."""
        powers = [part.args[1] for part in subterms(claim.right) if part.op == "pow" and part.args[0].varies]
        plain = [exponent for exponent in powers if exponent.free and exponent.plain][:2]
        return [rate for e in plain for rate in (e, -e) if self.context.signs.sign(rate) == POSITIVE]

    def effort(self) -> Effort:
        if self._effort is None:
            aim = sides(*self.context.goal.claims) if self.context.goal else []
            self._effort = needed_effort(
                [*self.context.statement.terms(), *self.context.values.values(), *aim]
            )
        return self._effort

    def next_goal(self, budget: Budget, give_up: GiveUp = lambda *_: False) -> Failure | None:
        """Tries the next goal. `give_up` is asked before each costly attempt, and may know better."""
        position = len(self.proofs)
        self.proofs.append(None)
        try:
            context, _ = self.entered(position)
        except Rejected as fault:
            return Undecided(str(fault))
        found = () if context.absurd else self.escalated(context, budget, give_up)
        if not isinstance(found, tuple):
            return found
        self.proofs[position] = found
        self.proved |= {position}
        return None

    def escalated(
        self, context: Context, budget: Budget, give_up: GiveUp = lambda *_: False
    ) -> Proof | Failure:
        """Short attempts in each style, then the strategies, and last the attempts that ran out of steps."""
        goal = context.goal
        assert goal
        if (evident := by_signs(context, self._prover.index.goals)) is not None:
            return evident
        if self._with_strategies and (special := by_a_specialist(context, budget)) is not None:
            return special
        found: Proof | Failure = Undecided("no proof was found")
        stuck, long = None, []
        stages = [True, False] * self._with_strategies  # the early strategies, and the others
        has_room = any(not PLACEHOLDERS.isdisjoint(claim.free) for claim in goal.claims)
        if goal.claim.op != "<~" and not has_room and self._sample and not goal.when and goal.claim.varies:
            stuck = Stuck(context, self._sample, {})  # a few points are quicker to try than an exact proof
        expands = has_room and not goal.claim.has_unknown  # samples mislead where its terms cancel
        is_evident = goal.claim.plain and goal.claim.op != "<~" and context.holds(goal.claim)
        if stuck and self._favours_the_simplex:
            found = self._attempt(
                context, Style(Effort.EXACT), budget.limited(_VERY_SHORT).without_hard_cases()
            )
            if isinstance(found, tuple):
                return found
            self._favours_the_simplex = False
        for place, style in enumerate(self.styles(goal.claim, has_room)):
            main = style.listed is None
            is_doubted = not main and place == 1 and not goal.when  # many more styles keep to the list
            if is_doubted and self._sample and give_up(doubt := Stuck(context, self._sample, {}), False):
                return doubt
            if place and style == Style() and (uniform := self._with_a_number(context, budget)) is not None:
                return uniform
            is_a_rate = goal.claim.op == "<~" and style.effort and self.effort() < Effort.EXACT
            is_costly = style.effort == Effort.EXACT or is_a_rate
            if main and is_costly and stuck and not expands and give_up(stuck, False):
                return stuck
            if main and style.effort == Effort.EXACT and True in stages and not is_evident:
                stages.remove(True)
                if (result := self._by_an_early_strategy(context, budget, give_up)) is not None:
                    return result
            if style.effort:
                found = self._attempt(context, style, budget.limited(_SHORT))
            else:
                found = self._restarted(context, style, budget)
            if isinstance(found, tuple):
                self._favours_the_simplex |= goal.claim.op != "<~" and stages == [False]
                return found
            long += [style] * (main and isinstance(found, OutOfSteps))
            stuck = found if main and isinstance(found, Stuck) else stuck
        for early in stages:
            if stuck and give_up(stuck, self._is_about_powers(goal.claim)):
                return stuck
            if (result := _by_a_strategy(context, budget, early)) is not None:
                return result
        for style in long if not budget.depth else ():  # a strategy gives way instead
            if stuck and give_up(stuck, True):
                return stuck
            found = self._attempt(context, style, budget)
            if isinstance(found, tuple):
                return found
            stuck = found if isinstance(found, Stuck) else stuck
        return stuck or found

    def _with_a_number(self, context: Context, budget: Budget) -> Proof | None:
        """The last attempt to keep a constant to its list."""
        assert context.goal
        if context.goal.claim.depends is None or not self.proofs or budget.depth:
            return None
        from bnd.search.strategies.uniform import with_a_number

        proof = with_a_number(context, budget)
        return proof if proof is not None and self._is_within_its_list(proof) else None

    def _by_an_early_strategy(
        self, context: Context, budget: Budget, give_up: GiveUp
    ) -> Proof | Stuck | None:
        """A glance tries few values of the parameters. At a sign that the goal is false, more are tried."""
        from bnd.search.strategies import analytic, polynomial

        assert context.goal
        claim = context.goal.claim
        is_open = (
            claim.op != "<~" and any(name.op == "param" for name in claim.free) and not context.goal.when
        )
        if not (is_open and self.proofs and self._sample) or budget.depth:
            return _by_a_strategy(context, budget, True)
        stuck = Stuck(context, self._sample, {})
        if analytic.fails_at_a_point(context, budget) and give_up(stuck, True):
            return stuck
        proof = _by_a_strategy(context, budget, True)
        return stuck if proof is None and polynomial.is_algebraic(context) and give_up(stuck, True) else proof

    def _is_about_powers(self, goal: Claim) -> bool:
        """Then the linear search misses little, and a counterexample is likelier than another proof."""
        claims = (goal, *[given.claim for given in self.context.statement.hypotheses])
        return all(claim.op == "<~" for claim in claims) and self.effort() < Effort.EXACT

    def _restarted(self, context: Context, style: Style, budget: Budget) -> Proof | Failure:
        """Another sample may split the parameters where the cases are easier."""
        for sample in chain([None], islice(generic_samples(context), 4, 4 + _RESTARTS)):
            found = self._attempt(context, style, budget.without_hard_cases(), sample)
            if not isinstance(found, OutOfSteps):
                return found
        return self._attempt(context, style, budget)

    def _attempt(
        self, context: Context, style: Style, budget: Budget, sample: Sample | None = None
    ) -> Proof | Failure:
        self._prover.budget = budget

        def sampled() -> Sample | None:
            return sample or (None if context.goal and context.goal.when else self._sample)

        try:
            if style.listed is not None and self.proofs:
                return self._within_its_list(partial(self._prover.prove, context, style, sampled))
            proof = self._prover.prove(
                context, style, sampled, self.on_trust and style.is_plainest and style.listed is None
            )
            if context.goal and CONSTANT in context.goal.claim.free:
                run(context, proof, Ledger())  # the simplex may misjudge the size of a formula in it
        except (Stuck, Undecided) as failure:
            return failure
        except Rejected as fault:
            return Undecided(str(fault))
        return proof

    def _within_its_list(self, prove: Callable[[bool], Proof]) -> Proof | Undecided:
        """The kernel is asked anyway, so it may as well see whether zeros need cases."""
        for on_trust in (True, False)[not self.on_trust :]:
            if (is_within := self._is_within_its_list(proof := prove(on_trust))) is not None:
                break
        return proof if is_within else Undecided("the constant depends on further parameters")

    def _is_within_its_list(self, proof: Proof) -> bool | None:
        """Only the kernel knows all that a constant depends on. None if it rejects the proof."""
        position = len(self.proofs) - 1
        ledger = self._ledgers[position] = Ledger()
        try:
            prove_goal(self.context, position, self.proved, proof, ledger)
        except Rejected:
            return None
        resolve(self.context, self._ledgers, position)
        return ledger.complete

    def entered(self, position: int) -> tuple[Context, Goal]:
        return self.context.proving(position, self.proved), self.context.statement.goals[position]


def proof_of(
    context: Context, budget: Budget, with_strategies: bool = True, quick: bool = False
) -> Proof | None:
    """Of the goal that the context has entered. With `quick`, constants never count in a "<~"."""
    if context.absurd:
        return ()
    attempts = Attempts(context, None, with_strategies)
    found = attempts.escalated(context, budget, lambda stuck, _: quick and bool(stuck.model))
    return found if isinstance(found, tuple) else None


def certificate_of(
    statement: Statement,
    budget: Budget,
    optional: int = 0,
    quick: bool = False,
    patient: bool = True,
    with_strategies: bool = True,
) -> Certificate | None:
    """If all goals but perhaps the first `optional` are proved. No choice may be open.

    With `quick`, constants never count in a "<~". Unless `patient`, no long attempt is made.
    """
    with giving_way():
        walk = start(statement, Forms(), budget)
        attempts = Attempts(walk.context.choosing(()), None, with_strategies)
        for position in range(len(statement.goals)):
            failure = attempts.next_goal(
                budget, lambda stuck, long: (quick and bool(stuck.model)) or (long and not patient)
            )
            if failure and position >= optional:
                return None
        return Certificate(walk.then((Goals((), tuple(attempts.proofs)),)))
    return None


def certified(
    statement: Statement,
    budget: Budget,
    optional: int = 0,
    quick: bool = False,
    patient: bool = True,
    with_strategies: bool = False,
) -> Theorem | None:
    """The kernel's theorem, if it accepts `certificate_of`."""
    certificate = certificate_of(statement, budget, optional, quick, patient, with_strategies)
    with giving_way():
        theorem = check(statement, certificate) if certificate else None
        return theorem if theorem and all(ledger.complete for ledger in theorem.ledgers[optional:]) else None
    return None
