"""Proofs from lemmas on sums, and of the claims on single terms behind those lemmas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self

from flint import ctx

from bnd.kernel import lemmas as kernel_lemmas
from bnd.kernel.binders import any_index, body_at
from bnd.kernel.certificate import Axiom, Certificate, Combination, Explicit, Fact, Proof, Settle
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, add, is_integer, number
from bnd.search.analytic.ranges import BITS, Bounds, KnownSign, Point
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap, hypothesis
from bnd.search.sequences.lines import matches
from bnd.search.strategies.analytic import sampled_range
from bnd.search.sums.atoms import (
    Disguise,
    Need,
    atoms,
    atoms_of,
    is_picked,
    mapped,
    needed_for,
    needs,
    opposite,
    recursive_functions,
    sign_if_defined,
    sum_matches,
)
from bnd.search.sums.ending import plain_proof
from bnd.search.sums.places import is_on_places, reasons_for

_ENOUGH = 5  # points, for a guess to be worth a try
_WORK_OF_A_LINE = 8
_ROUNDS = 3  # of stating lines for the members that the lines before brought in


class Lemma(NamedTuple):
    claim: Claim
    prove: Callable[[SumArgument], Proof]
    origin: Claim | None = None  # the stronger claim that it was taken from


class Unfinished(Undecided):
    """The goal seems to follow, but the prover did not get there."""


class Unproved(Undecided):
    def __init__(self, lemma: Lemma) -> None:
        super().__init__("a lemma on the sums was not proved")
        self.lemma, self.claim = lemma, lemma.origin or lemma.claim


def by_rules(claim: Claim, *axioms: Axiom) -> Lemma:
    """The last claims of their clauses add up to it."""
    return Lemma(claim, lambda argument: argument.by_adding(*map(argument.apply, axioms)))


def without(lemma: Lemma, idle: Sequence[Term]) -> Lemma:
    """With these terms >= 0 left out of its smaller side."""
    if not idle or lemma.claim.left.op != "add":
        return lemma

    def prove(argument: SumArgument) -> Proof:
        whole = hypothesis(argument.claim(Goal(lemma.claim), lemma.prove))
        for term in idle:
            argument.show(at_most(ZERO, term))
        return argument.by_adding(whole, *[Fact(Axiom("evident", (term, "<="))) for term in idle])

    kept = add(*[term for term in lemma.claim.left.args if term not in idle])
    return Lemma(at_most(kept, lemma.claim.right), prove, lemma.origin or lemma.claim)


def is_exact(claim: Claim) -> bool:
    return claim.op in ("<", "<=") and claim.free.isdisjoint(PLACEHOLDERS)


def over(claim: Claim, index: Term, low: Term, high: Term) -> Goal:
    return Goal(claim, (), (index,), (at_most(low, index), at_most(index, high)))


class SumArgument(Argument):
    def __init__(self, context: Context, budget: Budget) -> None:
        self._impressions: dict[object, bool] = {}
        self._asking: tuple[Claim, ...] = ()  # the claims whose `seems` is waiting
        super().__init__(context, budget)

    def apply(self, axiom: Axiom) -> Fact:
        """The last claim of its clause, once the others are shown to be false."""
        *others, _ = self.supplied(lambda: self.context.clause(axiom))
        for claim in others:
            self.show(claim.negated())
        if others and not self.context.absurd:

            def refuted(context: Context) -> Proof:
                (_, case), claim = next(
                    item for item in reversed(context.assumed.items()) if item[0][0] == axiom
                )
                denied = claim.negated()
                return adding(Fact(axiom, case), Fact(Axiom("evident", (gap(denied), denied.op))))

            self.keep(axiom, len(others), refuted)
        return Fact(axiom, len(others))

    def define(self, term: Term) -> None:
        """A series converges if a given holds it."""
        for whole in [
            own for own in atoms(term) if own.op == "series" and own not in self.context.signs.defined
        ]:
            for position in [own for own in self.facts if whole in atoms(gap(self.fact(own)))][:1]:
                step = Settle(Axiom("said_to_converge", (position, whole)))
                self.supplied(partial(self.prepare, step))
        super().define(term)

    def by_adding(self, *facts: Fact) -> Proof:
        self.define(gap(self.goal.claim))
        return self.then(adding(*facts, DENIAL))

    def inside(self, goal: Goal) -> Self:
        """Where the goal would be proved."""
        return self.branch(kernel_lemmas.entering(self.context, goal))

    def take_in_signs(self) -> None:
        """What a fact says of the sign of one unknown becomes evident."""
        for position in self.facts:
            claim, given = self.fact(position), self.context.statement.hypotheses[position]
            is_simple = (
                is_exact(claim) and not given.provided and not given.when and not claim.left.has_unknown
            )
            if is_simple and claim.right.op == "quantity" and self.context.holds(at_most(ZERO, claim.left)):
                is_strict = claim.op == "<" or self.context.holds(Claim(ZERO, "<", claim.left))
                sign, op = (
                    (POSITIVE if is_strict else NONNEGATIVE),
                    "<" if is_strict and claim.op != "<" else "<=",
                )
                proof = adding(hypothesis(position), Fact(Axiom("evident", (claim.left, op))), DENIAL)
                if self.try_to_define(gap(claim)) and self.context.signs.sign(claim.right) & ~sign:
                    self.know(claim.right, sign, lambda _: proof)  # noqa: B023

    def define_facts(self) -> None:
        """Those that are not seen to be defined go out of view."""
        undefined = [own for own in [*self.facts] if not self.try_to_define(gap(self.fact(own)))]
        self.facts = [own for own in self.facts if own not in undefined]

    def try_to_define(self, term: Term) -> bool:
        with giving_way():
            (trial := self.branch()).define(term)
            self.adopt(trial)
            return True
        return False

    def is_defined(self, term: Term) -> bool:
        return self.branch().try_to_define(term)

    def has_no_negative_term(self, whole: Term) -> bool:
        """Makes that evident, if it can be proved."""
        term = body_at(whole, any_index(whole))
        with giving_way():
            self.define(whole)
            if sign_if_defined(self.context, term) & NEGATIVE:
                self.attempt(lambda trial: trial._know(term, NONNEGATIVE))
            return not self.context.signs.sign(term) & NEGATIVE
        return False

    def seems(self, claim: Claim, facts: Iterable[int] = ()) -> bool:
        if self.context.holds(claim):
            return True
        known = self._places(claim)
        if reasons_for(self.context, claim, known) is not None:
            return True
        if is_on_places(self.context, claim, known):
            return False
        if not self._has_atoms(claim) or claim in self._asking:
            return super().seems(claim, facts)
        key = claim, self.context, len(self.facts)
        if key not in self._impressions:
            self._impressions[key] = False
            with giving_way():
                inner = self.inside(Goal(claim))
                inner._asking += (claim,)
                self._impressions[key] = inner.seems_to_follow()
        return self._impressions[key]

    def _places(self, claim: Claim) -> list[tuple[Fact, Claim]]:
        known = self._known_facts(claim)
        return [(fact, own) for fact, own in known if (fact.axiom, fact.case) not in self._signs]

    def show(self, claim: Claim) -> None:
        reasons = None if self.context.holds(claim) else reasons_for(self.context, claim, self._places(claim))
        if reasons is None or self.context.absurd:
            return super().show(claim)
        split = Axiom("split", (ZERO, claim.right - claim.left))
        parts = (*[(fact, number(weight)) for fact, weight in reasons], (Fact(split, 1), ONE))
        self.keep(split, 0, lambda _: (Combination(parts),))
        return self.hide_case(split, 0)

    def _has_atoms(self, claim: Claim) -> bool:
        """It has, or the range of one of its indices has."""
        indices = [name for name in claim.free if name.op == "index"]
        ranges = [own for own in self.context.assumed.values() if not own.free.isdisjoint(indices)]
        return any(own.has_unknown for own in (claim, *ranges))

    def seems_to_follow(self, is_a_guess: bool = False) -> bool:
        """Whether the goal holds at points that meet the lines there and, if need be, the links too."""
        with giving_way():
            stated = self._prepared((), True)
            if self._is_plausible(_ENOUGH * is_a_guess, is_a_guess):
                return True
            return bool(stated) and self._supposing(stated)._is_plausible(_ENOUGH, is_a_guess)
        return False

    def survives(self, guess: Claim) -> bool:
        """Like `seems`, but it looks harder for a point that breaks the claim."""
        with giving_way():
            return self.context.holds(guess) or self.inside(Goal(guess)).seems_to_follow(is_a_guess=True)
        return False

    def _know(self, term: Term, sign: int) -> None:
        """A product is shown positive by its factors, whose signs are then at hand too."""
        if sign == POSITIVE and term.op in ("mul", "pow") and term.has_unknown:
            factors = term.args if term.op == "mul" else term.args[:1]
            for factor in [own for own in factors if sign_if_defined(self.context, own) == NONNEGATIVE]:
                self._know(factor, sign)
            if sign_if_defined(self.context, term) == POSITIVE:
                return
        super()._know(term, sign)

    def _sign_proof(self) -> Proof:
        return self.locally() if self._has_atoms(self.goal.claim) else super()._sign_proof()

    def locally(self, given: Sequence[Lemma] = ()) -> Proof:
        """From the lines at the members that the goal mentions."""
        claim = self.goal.claim
        self.define(gap(claim))
        if self.context.absurd or self.context.holds(claim):
            return self.closed()
        if (trial := self.branch())._by_factors(Claim(ZERO, claim.op, gap(claim))):
            return self.then(trial.closed())
        return self.concluded(given, is_local=True)

    def concluded(
        self,
        given: Sequence[Lemma],
        is_local: bool = False,
        is_quick: bool = False,
        settled: Sequence[Term] = (),
    ) -> Proof:
        """The prover gets the lemmas on trust, and then those that it has used are proved."""
        self.budget.note(_WORK_OF_A_LINE * (len(given) + len(self.facts)))
        stated = self._trimmed(self._prepared(given, is_local))
        trial = self._supposing(stated)
        if self.context.absurd:
            return self.then(())
        if not trial._is_plausible(0, not is_local):
            raise Undecided("the goal does not seem to follow from these lemmas")
        disguise = Disguise(trial.seen(trial.facts), settled)
        found = plain_proof(disguise.context(), self.budget, is_quick)
        if found is None:
            raise Unfinished("the goal was not proved from these lemmas")
        proof, first = disguise.removed(found), len(self.context.statement.hypotheses)
        places, facts = dict[int, int](), [*self.facts]
        for position in [own for own in _cited(proof) if 0 <= own - first < len(stated)]:
            lemma = stated[position - first]
            with giving_way():
                places[position] = self.claim(Goal(lemma.claim), lemma.prove)
            if position not in places:
                raise Unproved(lemma)
            self.facts = [*facts]
        later, dropped = first + len(stated), len(stated) - len(places)
        proof = _renumbered(proof, lambda own: places.get(own, own - dropped * (own >= later)))
        run(self.context, proof, Ledger())
        return self.then(proof)

    def claims_with(self, given: Sequence[Lemma]) -> list[Claim]:
        """All that the prover would get, apart from givens with conditions."""
        stated, givens = self._trimmed(self._prepared(given, False)), self.context.statement.hypotheses
        facts = [self.fact(position) for position in self.facts if len(givens[position].claims) == 1]
        return [*facts, *[lemma.claim for lemma in stated]]

    def _trimmed(self, stated: Sequence[Lemma]) -> list[Lemma]:
        """Without the terms >= 0 on a smaller side that nothing asks about."""
        wanted = self.wanted(lemma.claim for lemma in stated)

        def is_idle(term: Term) -> bool:
            is_asked = any((atom, POSITIVE) in wanted for atom in atoms(term))
            return bool(atoms(term)) and not is_asked and self.context.holds(at_most(ZERO, term))

        return [without(own, [t for t in own.claim.left.args if is_idle(t)]) for own in stated]

    def _supposing(self, stated: Sequence[Lemma]) -> Self:
        trial = self.branch()
        for lemma in stated:
            trial.context = kernel_lemmas.having(trial.context, Goal(lemma.claim))
            trial._note(Goal(lemma.claim))
        return trial

    def _is_plausible(self, least: int, is_wary: bool) -> bool:
        claim = self.goal.claim
        if not is_exact(claim) or not all(map(is_exact, [*self.goal.within, *map(self.fact, self.facts)])):
            return True
        disguise = Disguise(self.seen(self.facts))
        with ctx.workprec(BITS):
            context, term = disguise.context(), disguise.of(gap(claim))
            within = sampled_range(context, self.budget, term)
            if len(_whole_points(within)) < least or not within.allows(term, claim.op == "<"):
                return False
            # Few points are at the worst for all facts at once, unless they are sought there.
            return not is_wary or not _whole_points(within.with_case(KnownSign(-term, strict=True)))

    def _prepared(self, given: Sequence[Lemma], is_local: bool) -> list[Lemma]:
        """States the lines that bear on the goal, and adds the lemmas that link its atoms."""
        from bnd.search.sums.links import links  # it is written in terms of this class

        self.define(gap(self.goal.claim))
        stated: dict[Claim, Lemma] = {}
        fresh = list(given)
        for turn in range(_ROUNDS + 1):
            for lemma in fresh:
                if self.try_to_define(gap(lemma.claim)):
                    stated.setdefault(lemma.claim, lemma)
                elif not turn:
                    raise Unproved(lemma)
            if turn < _ROUNDS:
                wanted, known = self.wanted(stated), len(self.facts)
                self.state_lines(wanted, with_recursions=is_local and not turn)
                fresh = [
                    lemma
                    for lemma in links(self, wanted, self.offered(stated), is_local)
                    if lemma.claim not in stated
                ]
                if not fresh and len(self.facts) == known:
                    break
        return list(stated.values())

    def offered(self, more: Iterable[Claim] = ()) -> list[Need]:
        """What would let each fact say more, whether the goal needs that or not."""
        return [
            need for claim in (*map(self.fact, self.facts), *more) for need in needs(self.context, gap(claim))
        ]

    def wanted(self, more: Iterable[Claim] = ()) -> list[Need]:
        found = needed_for(self.context, self.goal.claim, [*map(self.fact, self.facts), *more])
        picked = filter(is_picked, atoms_of([*self.goal.within, *self.visible_cases()]))
        return [*found, *[(index, POSITIVE) for index in picked]]

    def state_lines(self, wanted: Iterable[Need], with_recursions: bool = False) -> None:
        for (atom, way), position in product(wanted, self.lines):
            line = self.line(position)
            if atom.function in recursive_functions(line) and not with_recursions:
                continue
            for pattern, values in matches(line, atom) if atom.function else sum_matches(line, atom):
                if opposite((pattern, way)) in needs(self.context, gap(line.claim)):
                    self.state_if_in_range(position, values)

    def state_if_in_range(self, position: int, values: tuple[Term, ...]) -> None:
        line = self.line(position)
        given = dict(zip(line.indices, values, strict=True))
        if (position, values) in self._stated or any(i.integer > is_integer(v) for i, v in given.items()):
            return
        if all(self.seems(claim.substituted(given)) for claim in line.within):
            self.attempt(lambda trial: trial.define(gap(trial.fact(trial.state(position, *values)))))

    def sign_of(self, term: Term) -> int:
        """POSITIVE if it seems not to be negative, NEGATIVE if not to be positive, and otherwise 0."""
        sign = sign_if_defined(self.context, term)
        if not sign & NEGATIVE or not sign & POSITIVE:
            return NEGATIVE if sign & NEGATIVE else POSITIVE
        return POSITIVE if self.seems(at_most(ZERO, term)) else NEGATIVE * self.seems(at_most(term, ZERO))


def _whole_points(within: Bounds) -> list[Point]:
    """Drops those where an unknown has no value, as happens below a sum that is too long to add up."""
    within.points = [p for p in within.points if all(p[name].is_finite() for name in within.names)]
    return within.points


def _renumbered(proof: Proof, place: Callable[[int], int]) -> Proof:
    """With other positions for the hypotheses that it cites."""

    def change(part: Any) -> Any:
        if isinstance(part, Axiom) and part.rule == "hypothesis" and isinstance(part.args[0], int):
            return Axiom(part.rule, (place(part.args[0]), *part.args[1:]))
        if isinstance(part, Explicit) and not part.is_general:
            return part._replace(position=place(part.position))
        return part if isinstance(part, Term | Certificate | Goal) else None

    return mapped(proof, change)


def _cited(proof: Proof) -> list[int]:
    found: set[int] = set()
    _renumbered(proof, lambda position: found.add(position) or position)  # type: ignore[func-returns-value]
    return sorted(found)
