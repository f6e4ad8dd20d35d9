"""The parameter values that a list of assumptions allows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

from bnd import clock
from bnd.kernel.certificate import Axiom
from bnd.kernel.context import Context, simplest_first
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import ONE, Term, variables
from bnd.search.budget import Budget, Undecided
from bnd.search.parameters.regions import Inhabited, Walk, explore, inhabited
from bnd.search.parameters.samples import Sample, simple_samples


def begin(statement: Statement, forms: Forms, budget: Budget, degrees: tuple[Term, ...] = ()) -> Walk:
    """The start of a certificate: the assumptions, the simplest first, since they shift the best."""
    walk = Walk(Context(statement, forms, degrees), budget)
    claims = statement.assumptions
    waiting = simplest_first(claims)
    while waiting and not walk.context.absurd:
        for position in waiting:
            if define(walk, claims[position].left) and define(walk, claims[position].right):
                walk.keep(Axiom("assumption", (position,)), 0, lambda _: ())
                waiting.remove(position)
                break
        else:
            raise Undecided("an assumption may be undefined")
    return walk


def define(walk: Walk, term: Term) -> bool:
    """Proves the signs of constants that the term needs in order to be defined."""
    if not term.args and not term.indices:
        return True
    while not walk.context.absurd:
        try:
            walk.context.signs.check(term)
        except Unsettled as needed:
            if not needed.term.plain or not establish(walk, needed.term, needed.sign):
                return False
        else:
            break
    # A power is defined where its base is zero too, but only that of a positive base has a logarithm.
    for base in _bases_of_exponentials(term):
        if not walk.context.absurd and walk.context.signs.sign(base) == NONNEGATIVE:
            establish(walk, base, POSITIVE)
    return True


@lru_cache(4096)
def _bases_of_exponentials(term: Term) -> tuple[Term, ...]:
    inner = [part for part in term.args or term.indices if part.varies and (part.args or part.indices)]
    own = term.args[:1] if term.op == "pow" and term.args[1].varies and term.args[0].plain else ()
    return tuple(dict.fromkeys(chain(own, *map(_bases_of_exponentials, inner))))


def establish(walk: Walk, term: Term, sign: int) -> bool:
    """Proves that a constant has this sign all over the case, if it has."""
    for attempt in (POSITIVE, NEGATIVE, NONZERO) if sign == NONZERO else (sign,):
        trial = Walk(walk.context, walk.budget)
        try:
            if attempt == NONZERO:
                trial.keep(Axiom("nonzero", (term,)), 0, lambda case: explore(case, walk.budget, inhabited))
            else:
                trial.restrict(term, attempt, inhabited)
        except Inhabited:
            continue
        if trial.context.absurd or not trial.context.signs.sign(term) & ~sign:
            walk.steps += trial.steps
            walk.context = trial.context
            return True
    return False


def simplest(context: Context, fallback: Sample) -> Sample:
    return next(simple_samples(context), fallback)


class Domain:
    def __init__(self, assumptions: Sequence[Claim]) -> None:
        self.assumptions = tuple(assumptions)
        self._start: Context | None = None

    def context(self) -> Context:
        if self._start is None:
            self._start = begin(Statement(self.assumptions, (), (), ()), Forms(), Budget()).context
        return self._start

    def find(self, *claims: Claim) -> dict[Term, Term] | None:
        """Small parameter values that meet these claims too, or None if there are none."""
        try:
            return clock.bounded(lambda: self._found(claims))
        except (clock.Interrupted, clock.Overrun):
            self._start = None  # it may be half changed
            raise

    def _found(self, claims: Sequence[Claim]) -> dict[Term, Term] | None:
        try:
            walk = Walk(self.context(), Budget())
            for claim in claims:
                for name in variables(claim.left, claim.right):
                    walk.context.forms.field.symbol(name)
                if not define(walk, claim.left) or not define(walk, claim.right):
                    raise Undecided("a condition may be undefined")
                if walk.context.absurd:
                    return None
                walk.context = walk.context.supposing(claim)
            explore(walk.context, walk.budget, inhabited)
        except Inhabited as found:
            sample = simplest(found.context, found.sample)
            if any(name.op != "param" for name in sample.params):
                raise Undecided("a condition with logs or roots is too hard") from None
            asked = variables(*[side for c in (*self.assumptions, *claims) for side in (c.left, c.right)])
            values = sample.as_terms()
            return {name: values.get(name, ONE) for name in asked}
        except Rejected as fault:
            raise Undecided(str(fault)) from None
        return None

    def may_meet(self, *claims: Claim) -> bool:
        """True also where that is undecided."""
        try:
            return self.find(*claims) is not None
        except Undecided:
            return True

    def holds(self, claim: Claim) -> bool:
        try:
            context = self.context()
            context.need(claim)
        except (Rejected, Undecided):
            try:
                return self.find(claim.negated()) is None
            except Undecided:
                return False
        return True
