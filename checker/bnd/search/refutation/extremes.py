"""The worst that the givens allow: each quantity at the bound that does the goals most harm."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from bnd.analysis.order import alternatives
from bnd.kernel.field import UNIT
from bnd.kernel.forms import Forms, combined
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.terms import ONE, Term, ln, maximum, minimum, mul, substitute, variables
from bnd.search.budget import Undecided

Sign = Callable[[Term], int]


def leanings(term: Term, sign: Sign, rising: bool = True) -> dict[Term, bool]:
    """For each quantity, whether the term rises with it where it first appears."""
    found: dict[Term, bool] = {}
    seen: set[Term] = set()
    stack = [(term, rising)]
    while stack:
        part, up = stack.pop()
        if part in seen or not any(name.op == "quantity" for name in part.free):
            continue
        seen.add(part)
        if part.op == "quantity":
            found[part] = up
        elif part.op == "pow":
            base, exponent = part.args
            stack += [(exponent, up), (base, up == (exponent.varies or sign(exponent) >= 0))]
        else:
            negated = part.op == "mul" and part.args[0].op == "number" and part.args[0].value < 0
            stack += [(arg, up != negated) for arg in reversed(part.args)]
    return found


def bound_on(quantity: Term, claim: Claim, upper: bool, forms: Forms, sign: Sign) -> Term | None:
    """A value up to which, or down to which, the quantity meets the claim."""
    own, other = (claim.left, claim.right) if upper else (claim.right, claim.left)
    if own is quantity and quantity not in other.free:
        return other
    options = []
    for pieces in alternatives(claim.left / claim.right, lambda part: quantity in part.free, sign):
        bounds = []
        for piece in (piece for piece in pieces if quantity in piece.free):
            form = forms.log(piece)
            if any(quantity in atom.free and atom is not ln(quantity) for atom in form):
                return None
            if ln(quantity) in form:
                degree = forms.field.term(-UNIT / form[ln(quantity)])
                if sign(degree) == (-1 if upper else 1):
                    rest = combined([(form, UNIT), ({ln(quantity): form[ln(quantity)]}, -UNIT)])
                    if all(atom.op == "ln" and (atom.varies or atom.args[0].op == "number") for atom in rest):
                        powers = combined([(rest, -UNIT / form[ln(quantity)])]).items()
                        bounds.append(mul(*[atom.args[0] ** forms.field.term(c) for atom, c in powers]))
                    else:
                        bounds.append(substitute(piece, {quantity: ONE}) ** degree)
        if bounds:
            options.append((minimum if upper else maximum)(*bounds))
    return (maximum if upper else minimum)(*options) if options else None


class Extremes:
    """`values` lists each quantity after those that its value mentions."""

    def __init__(
        self,
        givens: Sequence[Hypothesis],
        forms: Forms,
        sign: Sign,
        adjusted: Callable[[Hypothesis, Term, bool], Term | None],
        unbounded: Callable[[bool], Term],
    ) -> None:
        self.values: dict[Term, Term] = {}
        self.used: list[Hypothesis] = []
        self._forms, self._sign, self._adjusted, self._unbounded = forms, sign, adjusted, unbounded
        self._givens: dict[Term, list[Hypothesis]] = {}
        for given in givens:
            for name in given.claim.free:
                if name.op == "quantity":
                    self._givens.setdefault(name, []).append(given)
        self._pending: set[Term] = set()

    def against(self, claims: Sequence[Claim]) -> dict[Term, Term]:
        for claim in claims:
            self._settle_all(claim.left, True)
            self._settle_all(claim.right, False)
        return self.values

    def complete(self) -> dict[Term, Term]:
        """Also the quantities that no goal leans on, but that share a given with one that has a value."""
        for quantity in (done := list(self.values)):
            for given in self._givens.get(quantity, ()):
                for side, upper in ((given.claim.left, True), (given.claim.right, False)):
                    fresh = [
                        name for name in variables(side) if name.op == "quantity" and name not in self.values
                    ]
                    self._settle_all(side, upper)
                    done += fresh
        return self.values

    def _settle_all(self, term: Term, rising: bool) -> None:
        for quantity, upper in leanings(term, self._sign, rising).items():
            if quantity not in self.values and quantity not in self._pending:
                self._settle(quantity, upper)

    def _settle(self, quantity: Term, upper: bool) -> None:
        bounds = self._bounds(quantity, upper)
        self._pending.add(quantity)
        if not bounds:
            others = [b for b in self._bounds(quantity, not upper) if b.free.isdisjoint(self._pending)]
            floor = (maximum if upper else minimum)(*others, ONE)
            bounds = [floor * self._unbounded(upper)]
        for bound in bounds:
            self._settle_all(bound, upper)
        self._pending.remove(quantity)
        self.values[quantity] = (minimum if upper else maximum)(*bounds)

    def _bounds(self, quantity: Term, upper: bool) -> list[Term]:
        found = []
        for given in self._givens.get(quantity, ()):
            if given.claim.free.isdisjoint(self._pending - {quantity}):
                bound = bound_on(quantity, given.claim, upper, self._forms, self._sign)
                if bound and (bound := self._adjusted(given, bound, upper)):
                    found.append(bound)
                    self.used.append(given)
        return found


class Unbounded(Undecided):
    """No given bounds some quantity from above."""


def no_bound(upper: bool) -> Term:
    raise Unbounded("a quantity has no upper bound") if upper else Undecided("a quantity has no lower bound")


def inlined(values: dict[Term, Term]) -> dict[Term, Term]:
    """Each value with the earlier ones put in."""
    done: dict[Term, Term] = {}
    for name, value in values.items():
        done[name] = substitute(value, done)
    return done


def in_order(values: dict[Term, Term]) -> dict[Term, Term]:
    """Each value after those that it mentions."""
    done: dict[Term, Term] = {}

    def visit(name: Term) -> None:
        if name in values and name not in done:
            for other in variables(values[name]):
                visit(other)
            done[name] = values[name]

    for name in values:
        visit(name)
    return done
