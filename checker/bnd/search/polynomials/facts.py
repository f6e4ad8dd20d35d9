"""What a case of a proof knows, as polynomials in its scales, quantities, constants, roots and extremes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Axiom, Cases, Combination, Fact
from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.field import UNIT, Rejected
from bnd.kernel.identities import Polynomials
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, ZERO, Term, is_integer
from bnd.kernel.theories.extremes import candidates
from bnd.search.budget import Undecided
from bnd.search.hints import linear_facts
from bnd.search.parameters.symbols import enclosed
from bnd.search.polynomials.elimination import Clause
from bnd.search.polynomials.signed import Poly, Signed, Steps, Variables, constant, gap, restated
from bnd.search.polynomials.system import System, is_tier
from bnd.search.proofs.pool import BOUNDED_TIER

_MOST_VARIABLES = 60  # a step looks at each, so with more it would take longer than all other strategies


class LinkedLines:
    """The lines of the statement, and the cases, that shared variables link to some claims."""

    def __init__(self, context: Context, roots: Sequence[Claim], plain: bool = False) -> None:
        self.facts: dict[Fact, Claim] = {}
        self.provisos: list[Axiom] = []
        self.unsettled: list[Unsettled] = []  # signs without which a line is not seen to be defined
        claims: dict[Fact, Sequence[Claim]] = {Fact(*case): [c] for case, c in context.assumed.items()}
        faults: dict[Fact, Unsettled] = {}
        for axiom, written in _lines(context):
            try:
                claims.setdefault(Fact(axiom), context.clause(axiom))
            except Unsettled as needed:
                claims[Fact(axiom)], faults[Fact(axiom)] = written, needed
            except Rejected:
                continue
        claims = {f: own for f, own in claims.items() if not plain or all(claim.plain for claim in own)}
        names = {fact: frozenset().union(*[claim.free for claim in own]) for fact, own in claims.items()}
        reached, linked = set[Term]().union(*[claim.free for claim in roots]), set[Fact]()
        while more := [fact for fact in claims if fact not in linked and names[fact] & reached]:
            linked.update(more)
            reached.update(*[names[fact] for fact in more])
        for fact in [fact for fact in claims if fact in linked]:
            if fact in faults:
                self.unsettled.append(faults[fact])
            elif len(claims[fact]) > 1:
                self.provisos.append(fact.axiom)
            else:
                self.facts[fact] = claims[fact][0]


def _lines(context: Context) -> Iterator[tuple[Axiom, Sequence[Claim]]]:
    """Each with the claims that it is written with. One whose `when` is not evident has none."""
    statement, goal = context.statement, context.goal
    yield from ((Axiom("assumption", (position,)), ()) for position in range(len(statement.assumptions)))
    if goal is None:
        return
    for position, given in enumerate(statement.hypotheses):
        level = BOUNDED_TIER + 1 + position if given.provided else 0
        yield Axiom("hypothesis", (position, level)), () if given.when else given.claims
    yield from ((Axiom("proved", (position,)), ()) for position in sorted(context.proved))
    yield from ((Axiom("goal_range", (position,)), ()) for position in range(len(goal.within)))
    yield from ((Axiom("goal_case", (position,)), ()) for position in range(len(goal.when)))
    yield from ((Axiom("chosen", (scale, side)), ()) for scale in context.values for side in (UPPER, LOWER))


class PolynomialProblem:
    """Some facts, with what their atoms are known to be. Unless `is_detailed`, only atoms with quantities."""

    def __init__(
        self, context: Context, facts: dict[Fact, Claim], provisos: Sequence[Axiom], is_detailed: bool
    ) -> None:
        self._context, self._facts = context, dict(facts)
        self._provisos, self._extremes = list(provisos), list[Term]()
        seen: set[Term] = set()
        while True:
            axioms = [*provisos, *[Axiom("extreme_attained", (extreme,)) for extreme in self._extremes]]
            claims = [*self._facts.values(), *[c for axiom in axioms for c in context.clause(axiom)]]
            self._polynomials = Polynomials(context.signs, map(gap, claims))
            if len(self._polynomials.atoms) > _MOST_VARIABLES:
                raise Undecided("there are too many variables")
            fresh = [base for base in dict.fromkeys(self._described()) if base not in seen]
            if not fresh:
                break
            seen.update(fresh)
            for base in fresh:
                if is_detailed or base.has_unknown:
                    self._describe(base)
        listed = context.goal.claim.depends if context.goal else None
        unlisted = frozenset(() if listed is None else context.prefix.parameters).difference(listed or ())
        self.variables = Variables(list(map(self._defined, self._polynomials.atoms)), unlisted)
        self._signs = [self._sign_of_atom(position) for position in range(len(self.variables.atoms))]

    def _defined(self, atom: Term) -> Term:
        """The normal forms write ln(1 - q) as ln(q - 1)."""
        return TermWriter(self._context).defined(atom) if atom.op == "ln" else atom

    def _described(self) -> Iterator[Term]:
        for atom in self._polynomials.atoms:
            yield atom.args[0] if atom.op == "pow" and atom.args[1].op == "number" and atom.free else atom

    def _describe(self, base: Term) -> None:
        axioms = [*linear_facts(base)]
        if not base.free:
            axioms += enclosed(base) if base.args and base.op not in ("add", "mul") else ()
        elif base.op not in ("add", "mul", "param", "quantity", "min", "max", "abs") and not is_tier(base):
            axioms.append(Axiom("in_range", (base,)))
        self._extremes += [base] * bool(candidates(base))
        for axiom in axioms:
            with suppress(Rejected):
                self._facts[Fact(axiom)] = self._context.claim(Fact(axiom))

    def _sign_of_atom(self, position: int) -> Signed:
        signs, atom = self._context.signs, self.variables.atoms[position]
        signs.check(atom)
        return self.variables.expanded(self.variables.ring.gen(position), signs.sign(atom))

    def _stated(self, fact: Fact, claim: Claim, bit: int = 0) -> Signed:
        """Without its denominator."""
        sign, steps = SIGN_OF_GAP[claim.op], partial(restated, fact, claim)
        top, bottom = self._polynomials.of(gap(claim))
        if claim.op == "<" and is_integer(claim.left) and is_integer(claim.right):
            steps, top = partial(_rounded, fact, claim), top - bottom
            sign, claim = NONNEGATIVE, Claim(claim.left + ONE, "<=", claim.right)
        if claim.op not in ("<", "<=") or (fact.axiom.rule == "evident" and not claim.free):
            evident = -claim.left if claim.right is ZERO else claim.right - claim.left
            seen = self._context.signs.sign(evident)
            if not seen & sign and fact.axiom.rule == "assumption":  # to say it again ends the case
                again = (Cases(fact.axiom, (None,)),)
                return self._cleared(Signed(top, sign, lambda: evident, (), lambda: again), bottom)
            return self._cleared(Signed(top, seen, lambda: evident), bottom)
        return self._cleared(Signed(top, sign, lambda: gap(claim), (), steps, bit), bottom)

    def _cleared(self, fact: Signed, bottom: Poly) -> Signed:
        top = fact.poly
        for atom, count in zip(self._signs, map(int, bottom.degrees()), strict=True):
            if count:
                is_raised = count % 2 and atom.sign == NONZERO
                fact, top = fact * atom ** (count + is_raised), top * atom.poly**is_raised
        fact.poly = top
        return fact

    def facts(self) -> list[Signed]:
        found = [atom for atom in self._signs if atom.sign != ANY]
        nought, one = constant(0 * UNIT), constant(UNIT)
        found += [self.variables.quotient(nought, one, poly) for _, poly in self._polynomials.relations()]
        return [*found, *[self._stated(fact, claim) for fact, claim in self._facts.items()]]

    def clauses(self) -> list[Clause]:
        """Where an extreme is attained matters only if some fact gains by its being far out."""
        axioms = list(self._provisos)
        signs = System(self.variables, [atom for atom in self._signs if atom.sign != ANY])
        for extreme in sorted(self._extremes, key=lambda extreme: -extreme.size):
            claims = [
                c
                for f, c in self._facts.items()
                if f.axiom[:1] + f.axiom.args[:1] != ("extreme_bounds", extreme)
            ]
            claims += [claim for axiom in axioms for claim in self._context.clause(axiom)]
            if self._is_pushed(signs, extreme, claims):
                axioms.append(Axiom("extreme_attained", (extreme,)))
        return [(axiom, partial(self._cases, axiom)) for axiom in axioms]

    def _is_pushed(self, signs: System, extreme: Term, claims: list[Claim]) -> bool:
        position = list(self._described()).index(extreme)
        outwards = NEGATIVE if OPERATORS[extreme.op].is_least else POSITIVE
        if any(poly.degrees()[position] > 0 for _, poly in self._polynomials.relations()):
            return True
        for claim in claims:
            top, bottom = self._polynomials.of(gap(claim))
            slope = top.derivative(position) * bottom - top * bottom.derivative(position)
            if signs.sign(slope).sign & (outwards if claim.op in ("<", "<=") else NONZERO):
                return True
        return False

    def _cases(self, axiom: Axiom, bit: int) -> list[Signed]:
        claims = self._context.clause(axiom)
        return [self._stated(Fact(axiom, case), claim, bit) for case, claim in enumerate(claims)]


def _rounded(fact: Fact, claim: Claim) -> Steps:
    """Between integers, a < b is a + 1 <= b."""
    axiom = Axiom("gap", (claim.right, claim.left))
    closed = (Combination(((fact, ONE), (Fact(axiom), ONE))),)
    return Cases(axiom, (closed, None)), *restated(Fact(axiom, 1), Claim(claim.left + ONE, "<=", claim.right))
