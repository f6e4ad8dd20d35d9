"""Signs of polynomials that are to hold together, and the further signs that plainly follow from them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from flint import fmpq

from bnd.kernel.certificate import Axiom, Cases, Combination, Fact
from bnd.kernel.region import ANY, NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE, plus, sign_of, times
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term
from bnd.search.polynomials.signed import (
    Poly,
    Signed,
    Steps,
    Variables,
    coefficients,
    constant,
    gap,
    is_oversized,
    restated,
    summed,
)

STRICT = (POSITIVE, NEGATIVE)
_SHORT = 4  # terms in a fact by which another polynomial is divided, to see its sign
_LONGEST_DIVIDED = 12  # terms: the sign of a longer polynomial is left to cases
_DIVISIONS = 2  # in a row; each multiplies the work by the number of short facts


class Contradiction(Exception):
    """After the steps of this claim, the kernel sees that the case is empty."""

    def __init__(self, claim: Signed) -> None:
        self.claim = claim


class Doubt(Exception):
    """The next step needs cases on the sign of this polynomial."""

    def __init__(self, poly: Poly) -> None:
        self.poly = poly


def positions(poly: Poly) -> list[int]:
    return [position for position, degree in enumerate(poly.degrees()) if degree > 0]


def is_variable(poly: Poly) -> bool:
    return len(poly) == 1 and bool(poly.total_degree() == 1)


def is_tier(atom: Term) -> bool:
    """Whether it is a constant that the proof may take as large as it likes."""
    base = atom.args[0] if atom.op == "pow" and atom.args[1].op == "number" else atom
    return base.op == "exp" and base.args[0].op == "tier"


class System:
    """No fact has a factor whose strict sign is known, and none plainly follows from the others."""

    def __init__(self, variables: Variables, facts: Iterable[Signed] = ()) -> None:
        self.variables = variables
        self.facts = {str(fact.poly): fact for fact in facts}
        self._seen: dict[tuple[str, int], Signed] = {}
        self._signs: list[Signed | None] = [None] * len(variables.atoms)
        for fact in self.facts.values():
            if is_variable(fact.poly):
                self._signs[positions(fact.poly)[0]] = fact

    @cached_property
    def tiers(self) -> list[int]:
        return [position for position, atom in enumerate(self.variables.atoms) if is_tier(atom)]

    @property
    def relations(self) -> list[Signed]:
        """The equations that say what a root of a number is."""
        equations = [fact for fact in self.facts.values() if fact.sign == NIL and len(fact.poly) == 2]
        return [f for f in equations if not any(self.variables.atoms[p].free for p in positions(f.poly))]

    def _with_numbers_reduced(self, fact: Signed) -> Signed:
        for relation in self.relations:
            if not (multiple := fact.poly // relation.poly).is_zero():
                fact += self.unsigned(-multiple) * relation
        return fact

    def constraints(self) -> list[Signed]:
        """The facts that are more than the strict or weak sign of a variable."""
        return [fact for fact in self.facts.values() if not is_variable(fact.poly) or fact.sign == NIL]

    def variable(self, position: int) -> Signed:
        return self._signs[position] or self.unsigned(self.variables.ring.gen(position))

    def unsigned(self, poly: Poly) -> Signed:
        return self.variables.expanded(poly, ANY)

    def changed(self, removed: Sequence[Signed], added: Iterable[Signed]) -> System:
        """Raises `Contradiction` if it meets one."""
        system = System(self.variables, [fact for fact in self.facts.values() if fact not in removed])
        waiting = sorted(added, key=lambda fact: len(fact.poly))
        for fact in waiting:
            waiting += system._add(fact)
        return system

    def _add(self, fact: Signed) -> list[Signed]:
        """Returns the facts that have to be added in turn."""
        if fact not in self.relations:
            fact = self._with_numbers_reduced(fact)
        if is_oversized(fact.poly):
            return []
        opposite = self.sign(-fact.poly)
        own = times(NEGATIVE, opposite.sign)
        if not own & ~fact.sign:
            return []
        if not own & fact.sign:
            is_apart = NONZERO not in (own, fact.sign)
            nought = fact + opposite if is_apart else fact**2 - opposite**2
            raise Contradiction(self.variables.quotient(nought, constant(fmpq(1)), 0 * fact.poly))
        content, factors = self.variables.factors(fact.poly)
        settled, rest = constant(content), fact.poly / content
        learned = []
        for factor, count in factors:
            seen = self._sign_of_factor(factor, _DIVISIONS)
            if seen.sign & NIL and not fact.sign & NIL and (seen.sign != ANY or count % 2 == 0):
                nonzero = self.variables.quotient(fact, self.unsigned(fact.poly / factor), factor)
                seen = self.variables.both(nonzero, seen)
                learned.append(seen)
            if (seen**count).sign in STRICT:
                settled, rest = settled * seen**count, rest / factor**count
        is_kept = fact.is_expanded and rest == fact.poly
        core = fact if is_kept else self.variables.quotient(fact, settled, rest)
        if rest.is_constant():
            if not core.sign & POSITIVE:
                raise Contradiction(core)
        elif len(factors) > 1 and len(self.variables.factors(rest)[1]) == 1 and learned:
            return [*[again for seen in learned for again in self._store(seen)], core]
        else:
            learned.append(self.variables.both(core, self.sign(rest)))
        return [again for seen in learned for again in self._store(seen)]

    def _store(self, fact: Signed) -> list[Signed]:
        if not fact.sign:
            raise Contradiction(fact)
        key, used = str(fact.poly), positions(fact.poly)
        self.facts.pop(key, None)
        if is_variable(fact.poly):
            self._signs[used[0]] = fact
        stale = [
            other
            for other in self.constraints()
            if other.poly.degrees()[used[0]] > 0
            and not is_variable(other.poly)
            and (
                is_variable(fact.poly)
                or (other.poly % fact.poly).is_zero()
                or (fact.poly.total_degree() == 1 and len(used) == 1 and self._is_weaker(other, fact))
            )
        ]
        for other in stale:
            del self.facts[str(other.poly)]
        self.facts[key], self._seen = fact, {}
        return stale

    def _is_weaker(self, other: Signed, fact: Signed) -> bool:
        divided = self._divided(other.poly, fact, 0)
        return divided is not None and not divided.sign & ~other.sign

    def sign(self, poly: Poly, divisions: int = _DIVISIONS) -> Signed:
        if poly.is_constant():
            return self.variables.expanded(poly, sign_of(poly.leading_coefficient()))
        key = str(poly), divisions
        if key not in self._seen:
            self._seen[key] = self._sign(poly, divisions)
        return self._seen[key]

    def _sign(self, poly: Poly, divisions: int) -> Signed:
        found = self._by_coefficients(poly)
        if found.sign in STRICT or is_oversized(poly):
            return found
        if (plainer := self._with_numbers_reduced(self.unsigned(poly))).poly != poly:
            excess = summed(plainer.needs[1:])
            return self.sign(plainer.poly, divisions) - excess
        content, factors = self.variables.factors(poly)
        settled = rest = constant(fmpq(1))
        for factor, count in factors:
            seen = self._sign_of_factor(factor, divisions) ** count
            settled, rest = (settled * seen, rest) if seen.sign in STRICT else (settled, rest * seen)
        if len(factors) > 1 or factors[0][1] > 1:
            rest = self.variables.both(self.facts.get(str(rest.poly), rest), rest)
        return self.variables.both(found, settled * rest * content)

    def _sign_of_factor(self, poly: Poly, divisions: int) -> Signed:
        key = str(poly)
        if (key, -divisions - 1) in self._seen:
            return self._seen[key, -divisions - 1]
        found = self._by_coefficients(poly)
        found = self.variables.both(self.facts.get(key, found), found)
        if found.sign not in (*STRICT, NIL) and not is_variable(poly):
            if self.tiers and (outweighed := self._by_tiers(poly)):
                found = self.variables.both(found, outweighed)
            for fact in self.facts.values() if divisions and len(poly) <= _LONGEST_DIVIDED else ():
                if found.sign in STRICT:
                    break
                if 1 < len(fact.poly) <= _SHORT and (divided := self._divided(poly, fact, divisions - 1)):
                    found = self.variables.both(found, divided)
        if not found.sign:
            raise Contradiction(found)
        self._seen[key, -divisions - 1] = found
        return found

    def _divided(self, poly: Poly, fact: Signed, divisions: int) -> Signed | None:
        multiple, rest = divmod(poly, fact.poly)
        if multiple.is_zero() or rest.is_zero():
            return None
        part = self._by_coefficients(multiple) * fact
        return None if part.sign == ANY else part + self.sign(rest, divisions * (len(rest) <= 2 * _SHORT))

    def _by_coefficients(self, poly: Poly) -> Signed:
        signs = []
        used = [(position, self._signs[position]) for position in positions(poly)]
        for powers, amount in poly.terms():
            sign = POSITIVE if amount > 0 else NEGATIVE
            for position, fact in used:
                own = fact.sign if fact else ANY
                if own != POSITIVE and powers[position]:
                    sign = times(sign, own if powers[position] % 2 else times(own, own) & NONNEGATIVE)
            signs.append(sign)
            if plus((signs[0], sign)) == ANY:
                return self.unsigned(poly)
        return self.variables.expanded(poly, plus(signs), [fact for _, fact in used if fact])

    def by_monomials(self, poly: Poly, varies: Sequence[bool]) -> list[tuple[Poly, Poly]]:
        """Its monomials in the variables so marked, each with what multiplies it."""
        ring = self.variables.ring
        groups: dict[tuple[int, ...], Poly] = {}
        for powers, amount in poly.terms():
            moving = tuple(n * flag for n, flag in zip(powers, varies, strict=True))
            fixed = ring.term(amount, tuple(n - m for n, m in zip(powers, moving, strict=True)))
            groups[moving] = groups.get(moving, 0) + fixed
        return [(ring.term(1, powers), amount) for powers, amount in groups.items()]

    def _by_tiers(self, poly: Poly) -> Signed | None:
        ranks, varies, used = self.variables.ranks, self.variables.varies, positions(poly)
        if not any(position in used for position in self.tiers):
            return None
        top = max(used, key=ranks.__getitem__)
        if varies[top]:
            return summed(
                self.sign(m, 0) * self.sign(amount, 1) for m, amount in self.by_monomials(poly, varies)
            )
        if top not in self.tiers or sum(ranks[position] == ranks[top] for position in used) > 1:
            return None
        *lower, leading = coefficients(poly, top)
        side, large = self.sign(leading), self.variable(top)
        if side.sign not in STRICT:
            return None
        direction = 1 if side.sign == POSITIVE else -1
        terms = [(n, amount * direction) for n, amount in enumerate(lower) if not amount.is_zero()]
        share = side * fmpq(direction, max(len(terms), 1)) * large ** len(lower)
        parts = [self._outweighing(share, self.sign(amount), large**n) for n, amount in terms]
        return summed(parts or [share]) * direction

    def _outweighing(self, large: Signed, amount: Signed, lower: Signed) -> Signed:
        """large + amount*lower, which is positive since `large` has the higher power of a tier."""
        if not amount.sign & NEGATIVE:
            return large + amount * lower
        below = self.unsigned(-amount.poly) * lower

        def steps() -> Steps:
            split = Axiom("split", (large.term, below.term))
            closed = (Combination(((Fact(split, 0, True), ONE),)),)
            return Cases(split, (closed, None)), *restated(Fact(split, 1), Claim(below.term, "<", large.term))

        def written() -> Term:
            return gap(Claim(below.term, "<", large.term))

        return Signed(large.poly - below.poly, POSITIVE, written, (large,), steps)

    def unsettled(self, poly: Poly) -> list[Signed]:
        """Its factors that may have several signs."""
        seen = [self._sign_of_factor(factor, _DIVISIONS) for factor, _ in self.variables.factors(poly)[1]]
        return [factor for factor in seen if factor.sign not in (*STRICT, NIL)]

    def cases_on(self, poly: Poly, bit: int) -> tuple[Axiom, list[Signed]]:
        """Two cases that settle more of its sign."""
        content, _ = self.variables.factors(poly)
        factor = min(self.unsettled(poly), key=lambda factor: (factor.sign == ANY, len(factor.poly)))
        is_negated = content < 0 if factor.sign & NONZERO == NONZERO else factor.sign & NEGATIVE
        split = -factor.poly if is_negated else factor.poly
        cases = [self.variables.expanded(split, sign, cases=bit) for sign in (NEGATIVE | NIL, POSITIVE)]
        return Axiom("split", (cases[0].term, ZERO)), cases
