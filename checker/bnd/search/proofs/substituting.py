"""Proves a "<~" as one does by hand: each factor gives way to its bound, until only constants are left.

The weights come out in the parameters at once, so this needs no sample, no simplex and no lifting. It gives
up where a sign is not evident, and where several facts would have to share a factor.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from bnd.kernel.certificate import Axiom, Cases, Combination, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.field import MINUS_UNIT, NOUGHT, UNIT, Ratio, Rejected, Scalar, total
from bnd.kernel.quantifiers import GOAL_TIER, PLACEHOLDERS, TINY, level, tier
from bnd.kernel.region import NEGATIVE, NIL, NONZERO, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, subterms
from bnd.search.proofs.definitions import Definitions
from bnd.search.proofs.pool import Index, is_within

_MOST_STEPS, _MOST_LEAVES = 150, 12  # beyond these, the simplex and its lemmas do better
_GOAL_CONSTANT = tier(GOAL_TIER)
_KNOWN_OPERATORS = ("add", "log", "min", "max")


class _Demand(NamedTuple):
    """How the log of a factor can be cancelled."""

    amount: Scalar
    weight: Scalar
    axioms: list[Axiom]  # any of these would do it


# The logs that are left in the sum so far: the amounts of each, or what they come to.
Rest = dict[Term, list[Scalar] | _Demand]


def by_substitution(context: Context, index: Index, listed: tuple[Term, ...] | None) -> Proof | None:
    """With `listed`, no other parameter comes into the constant."""
    goal = context.goal
    if not goal or goal.claim.op != "<~" or goal.within or not PLACEHOLDERS.isdisjoint(goal.claim.free):
        return None
    try:
        return _Substitution(context, index, listed).applying(Axiom("denial", ()), UNIT, {}, (), None)
    except Rejected:
        return None


class _Substitution:
    """Raises Rejected to give up for good."""

    def __init__(self, context: Context, index: Index, listed: tuple[Term, ...] | None) -> None:
        self._context, self._givens, self._listed = context, index.by_quantity, listed
        self._definitions = Definitions(context, TINY, False, index.goals)
        self._depths: dict[Term, int | None] = {}
        self._ranks: dict[Term, tuple[int, int]] = {}
        self._steps = self._leaves = 0

    def applying(
        self,
        axiom: Axiom,
        weight: Scalar,
        rest: Rest,
        parts: tuple[tuple[Fact, Term], ...],
        atom: Term | None,
    ) -> Proof | None:
        """With this multiple of the axiom added, which cancels the atom."""
        self._steps += 1
        if self._steps > _MOST_STEPS or self._leaves >= _MOST_LEAVES:
            raise Rejected("there are too many cases")
        context, proofs = self._context, []
        try:
            clause = context.clause(axiom)
        except Rejected:
            return None
        written = ONE if weight is UNIT else context.forms.field.term(weight)
        for case, claim in enumerate(clause):
            more = self._added(claim, weight, rest, atom)
            proof = (
                None if more is None else self._closing(more, (*parts, (Fact(axiom, case, True), written)))
            )
            if proof is None:
                return None
            proofs.append(proof)
        return proofs[0] if len(proofs) == 1 else (Cases(axiom, tuple(proofs)),)

    def _added(self, claim: Claim, weight: Scalar, rest: Rest, atom: Term | None) -> Rest | None:
        context = self._context
        if not (context.signs.has(claim.left, POSITIVE) and context.signs.has(claim.right, POSITIVE)):
            return None
        form, more = context.form(claim, True), dict(rest)
        if atom and form.get(atom) != (UNIT if claim.left is atom.args[0] else MINUS_UNIT):
            return None
        for other, amount in form.items():
            if not other.varies:
                is_own = atom is None and other is _GOAL_CONSTANT and amount == UNIT
                require(is_own or level(other) < level(_GOAL_CONSTANT), "it has the goal's constant")
                if not self._keeps_to_the_list(other, amount, weight):
                    return None
            elif other is not atom:
                require(other.op == "ln", "not a power")
                before = more.get(other, ())
                amount = weight * amount if type(weight) is Ratio else amount * weight
                more[other] = [*((before.amount,) if isinstance(before, _Demand) else before), amount]
        return more

    def _keeps_to_the_list(self, constant: Term, *scalars: Scalar) -> bool:
        if self._listed is None:
            return True
        symbols = [symbol for scalar in scalars for symbol in self._context.forms.field.symbols_in(scalar)]
        names = constant.free.union(*[symbol.free for symbol in symbols])
        return all(name in self._listed for name in names if name.op == "param" or name.has_limit)

    def _closing(self, rest: Rest, parts: tuple[tuple[Fact, Term], ...]) -> Proof | None:
        """A factor's turn comes after those whose bounds may bring it in. Which summand of a sum on the
        larger side counts is left open for as long as can be, since it differs from case to case.
        """
        postponed: list[tuple[Term, _Demand]] = []
        for atom in sorted(rest, key=self._rank, reverse=True):
            factor = atom.args[0]
            if postponed and self._has_to_wait(atom, [other for other, _ in postponed]):
                continue
            if not isinstance(demand := rest[atom], _Demand):
                demand = rest[atom] = self._demand(factor, total(demand))
            if not demand.weight:
                del rest[atom]
            elif factor.op in ("add", "max") and len(demand.axioms) > 1:
                postponed.append((atom, demand))
            else:
                return self._meeting(atom, demand, rest, parts)
        if postponed:
            return self._meeting(*postponed[0], rest, parts)
        self._leaves += 1
        return (Combination(parts),)

    def _has_to_wait(self, atom: Term, postponed: list[Term]) -> bool:
        """What nothing bounds is left to the end, and so is what a summand may cancel."""
        factor = atom.args[0]
        return not (factor.args or self._rank(atom)[0]) or any(factor in subterms(own) for own in postponed)

    def _meeting(
        self, atom: Term, demand: _Demand, rest: Rest, parts: tuple[tuple[Fact, Term], ...]
    ) -> Proof | None:
        del rest[atom]
        for axiom in demand.axioms:
            if (proof := self.applying(axiom, demand.weight, rest, parts, atom)) is not None:
                return proof
        return None

    def _demand(self, factor: Term, amount: Scalar) -> _Demand:
        sign = self._context.region.sign(amount)
        if sign == NIL:
            return _Demand(amount, NOUGHT, [])
        upper = bool(sign & NEGATIVE)
        is_known = sign & NONZERO != NONZERO and (not factor.args or factor.op in _KNOWN_OPERATORS)
        return _Demand(
            amount, -amount if upper else amount, list(self._bounds(factor, upper)) if is_known else []
        )

    def _bounds(self, factor: Term, upper: bool) -> Iterator[Axiom]:
        yield from self._definitions.bounds(factor, upper, ranges=False, fine=False)
        stated = list(self._stated(factor, upper))
        if len(stated) > 1:  # the shortest way first
            stated.sort(key=lambda given: self._depth(given[1]))
        yield from [Axiom("hypothesis", (position, 0)) for position, _ in stated]

    def _stated(self, name: Term, upper: bool) -> Iterator[tuple[int, Term]]:
        """The givens that have it alone on one side, each with its other side."""
        for position in self._givens.get(name, ()):
            given = self._context.statement.hypotheses[position]
            claim = given.claim
            is_plain = not given.provided and PLACEHOLDERS.isdisjoint(claim.free)
            if is_plain and is_within(claim, self._listed) and (claim.left if upper else claim.right) is name:
                yield position, claim.right if upper else claim.left

    def _rank(self, atom: Term) -> tuple[int, int]:
        if atom not in self._ranks:
            self._ranks[atom] = self._depth(atom), atom.size
        return self._ranks[atom]

    def _depth(self, term: Term) -> int:
        """The length of the longest chain of choices and upper bounds that starts at one of its names."""
        deepest = 0
        for name in term.free:
            if not name.varies:
                continue
            if name not in self._depths:
                require(len(self._depths) < _MOST_STEPS, "the bounds lead far")
                self._depths[name] = None
                chosen = self._context.values.get(name)
                bounds = [chosen] if chosen else [bound for _, bound in self._stated(name, True)]
                self._depths[name] = 1 + max(map(self._depth, bounds), default=-1)
            if (depth := self._depths[name]) is None:
                raise Rejected("the bounds run in a circle")
            deepest = max(deepest, depth)
        return deepest
