"""Eliminates only the quantities, so that what cancels is gone, and leaves the rest to the linear search.

That search knows logs, symbolic exponents and orders of magnitude, but sees no cancellation.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from bnd.kernel.certificate import Axiom, Cases, Combination, Fact
from bnd.kernel.context import Context
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, add, subterms
from bnd.kernel.theories.extremes import candidates
from bnd.search.budget import Budget
from bnd.search.polynomials.elimination import STEPS, Elimination, EliminationMove
from bnd.search.polynomials.projection import Coefficients, Projection
from bnd.search.polynomials.refutations import Refutation
from bnd.search.polynomials.signed import Signed, Steps, gap, summed
from bnd.search.polynomials.system import Doubt, System, is_variable, positions
from bnd.search.proofs.proving import proof_of

_STEPS_FOR_A_LINEAR_SEARCH = 15


class SidesOfFact(NamedTuple):
    """A fact that is >= 0, as a claim between two sums of terms that are."""

    fact: Signed
    parts: list[Signed]
    claim: Claim

    @property
    def case(self) -> Fact:
        left, right = self.claim.left, self.claim.right
        return (
            Fact(Axiom("split", (right, left)), 1)
            if self.claim.op == "<"
            else Fact(Axiom("split", (left, right)))
        )

    def steps(self) -> Steps:
        relation = ">" if self.claim.op == "<" else ">="
        same = Fact(Axiom("multiplied_out", (gap(self.claim), relation, ONE, self.fact.term)))
        closed = (Combination(((same, ONE), (Fact(self.case.axiom, 1 - self.case.case), ONE))),)
        return (Cases(self.case.axiom, (closed, None) if self.case.case else (None, closed)),)


class Substitution(Elimination):
    is_detailed = False

    def __init__(self, context: Context, budget: Budget) -> None:
        super().__init__(budget, STEPS)
        self._context = context

    @staticmethod
    def _quantities(system: System) -> list[int]:
        """Those that no log, power or sum of the facts is made of."""
        atoms = system.variables.atoms
        used = sorted({position for fact in system.constraints() for position in positions(fact.poly)})
        opaque = [atoms[p] for p in used if atoms[p].op != "add" and not candidates(atoms[p])]
        inner = set(subterms(*[part for atom in opaque for part in atom.args]))
        return [p for p in used if atoms[p].has_unknown and atoms[p] not in inner and atoms[p].op != "pow"]

    def moves(self, system: System) -> tuple[list[EliminationMove], list[EliminationMove]]:
        """The linear steps that need no cases, and those that do."""
        linear = [p for p in self._quantities(system) if Projection(system, p).degree == 1]
        moves = [move for position in linear if (move := self.eliminating(system, position))]
        return [m for m in moves if m.doubt is None], [m for m in moves if m.doubt is not None]

    def at_a_standstill(self, system: System, lossy: list[EliminationMove], depth: int) -> Refutation | None:
        for position in self._quantities(system):
            if (lower := _near_its_centre(system, position)) is not None:
                return self.measured_from(system, position, lower, depth, self.refuted)
        if move := next(filter(None, (_term_by_term(system, p) for p in self._quantities(system))), None):
            return self.made(system, move, depth)
        if lossy:
            return self.made(system, min(lossy, key=lambda move: move.cost), depth)
        try:
            compared = [found for fact in system.constraints() for found in _compared(system, fact)]
        except Doubt as doubt:
            return self.made(system, EliminationMove(0, doubt=doubt.poly), depth)
        self.steps -= _STEPS_FOR_A_LINEAR_SEARCH
        return self._by_linear_search(system, compared)

    def _by_linear_search(self, system: System, compared: list[SidesOfFact]) -> Refutation | None:
        signs = [fact for fact in system.facts.values() if is_variable(fact.poly)]
        signs += [leaf for found in compared for part in found.parts for leaf in part.leaves()]
        context = self._context
        for fact in signs:
            if fact.sign in (POSITIVE, NONNEGATIVE) and context.signs.sign(fact.term) & ~fact.sign:
                context = context.supposing(Claim(ZERO, "<" if fact.sign == POSITIVE else "<=", fact.term))
            elif context.signs.sign(fact.term) & ~fact.sign and not fact.sign & POSITIVE:
                context = context.supposing(Claim(fact.term, "<" if fact.sign == NEGATIVE else "<=", ZERO))
        for found in compared:
            context = context.in_case(found.case.axiom, found.case.case, found.claim)
        assert context.goal
        proof = proof_of(context, self.budget, with_strategies=False, quick=context.goal.claim.op == "<~")
        if proof is None:
            return None
        used, cases = set(_axioms(proof)), 0
        signs += [
            Signed(found.fact.poly, found.fact.sign, lambda: ZERO, (found.fact,), found.steps)
            for found in compared
            if found.case.axiom in used
        ]
        for need in signs:
            cases |= need.cases
        return Refutation(signs, cases, proof)


def _bounds(system: System, position: int) -> list[tuple[Coefficients, Coefficients]]:
    """Pairs of a lower and an upper bound, whose distance holds no quantity. The plainest come first."""
    rows = Projection(system, position).linear_rows()
    pairs = [(lower, upper) for lower, upper in product(rows, rows) if lower.is_lower and not upper.is_lower]
    widths = [(lower.fact * upper.size + upper.fact * lower.size).poly for lower, upper in pairs]
    return [
        pair
        for pair, width in sorted(zip(pairs, widths, strict=True), key=lambda item: len(item[1]))
        if not any(system.variables.atoms[p].has_unknown for p in positions(width))
    ]


def _near_its_centre(system: System, position: int) -> Coefficients | None:
    """The lower of two bounds such as |f - 1| <= C*h gives, unless the variable is measured from one."""
    if system.variables.atoms[position].op == "add":
        return None
    return next((lower for lower, _ in _bounds(system, position) if not is_variable(lower.fact.poly)), None)


def _term_by_term(system: System, position: int) -> EliminationMove | None:
    """For a variable between 0 and a bound: each term with it is at most its value at the bound, or 0."""
    variable, pairs = system.variable(position), _bounds(system, position)
    if variable.sign & NEGATIVE or not pairs or variable.poly != pairs[0][0].fact.poly:
        return None
    upper, added = pairs[0][1], []
    projection = Projection(system, position)
    for row in projection.rows():
        terms = [
            system.sign(system.variables.ring.term(c, m), 0) for m, c in row.fact.poly.terms() if m[position]
        ]
        if any(term.sign & NONZERO == NONZERO for term in terms):
            return None
        slack, most = upper.fact * (1 / upper.size.poly.leading_coefficient()), []
        reach = system.variables.multiplied_out(slack + variable)
        for term in terms:
            count = int(term.poly.degrees()[position])
            chord = summed(reach**i * variable ** (count - 1 - i) for i in range(count))
            rising = term.sign & POSITIVE
            most.append(system.sign(term.poly / variable.poly**count, 0) * chord * slack if rising else -term)
        added.append(summed([row.fact, *most]))
    return EliminationMove(0, projection.removed, added)


def _compared(system: System, fact: Signed) -> Iterator[SidesOfFact]:
    parts, moving = [], [not atom.plain for atom in system.variables.atoms]
    if not any(moving[position] for position in positions(fact.poly)):
        moving = [True] * len(moving)
    for monomial, amount in system.by_monomials(fact.poly, moving):
        for factor in (monomial, amount):
            if system.sign(factor).sign & NONZERO == NONZERO:
                raise Doubt(factor)
        parts.append(system.sign(monomial) * system.sign(amount))
    for side in (fact, -fact):
        if not side.sign & NEGATIVE:
            own = parts if side is fact else [-part for part in parts]
            larger = add(*[part.term for part in own if part.sign & POSITIVE])
            smaller = add(*[(-part).term for part in own if not part.sign & POSITIVE])
            yield SidesOfFact(side, parts, Claim(smaller, "<" if side.sign == POSITIVE else "<=", larger))


def _axioms(part: object) -> Iterator[Axiom]:
    if isinstance(part, Axiom):
        yield part
    elif isinstance(part, tuple):
        for inner in part:
            yield from _axioms(inner)
