"""Proves one goal at one level of effort."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from math import inf

from bnd.kernel.binders import IF_ANY
from bnd.kernel.certificate import Axiom, Cases, Proof
from bnd.kernel.context import Context
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import GOAL_TIER, tier
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.signs import Signs, Unsettled
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ZERO, Term, is_whole, rebuilt, subterms
from bnd.search.budget import Budget, OutOfSteps, Undecided
from bnd.search.parameters.domain import establish
from bnd.search.parameters.regions import Inhabited, Walk, explore, fork, inhabited
from bnd.search.parameters.samples import Sample, TooLarge
from bnd.search.proofs.lemmas import Lemmas
from bnd.search.proofs.means import add_means
from bnd.search.proofs.pool import Index, Literal, Pool
from bnd.search.proofs.prover import Prover, Stuck
from bnd.search.proofs.styles import Effort, Style
from bnd.search.proofs.substituting import by_substitution
from bnd.search.proofs.tableau import Tableau
from bnd.search.proofs.zeros import proved_with_zeros

DENIAL = Axiom("denial", ())
_MAX_FORKS = 5
# Lemmas pay for themselves with many clauses, or with a few that make many cases.
FEW_CLAUSES, MANY_CLAUSES, _FEW_LEAVES = 5, 14, 20


class GoalProver:
    """Raises `Stuck` where the axioms of the style leave room for a counterexample."""

    def __init__(
        self,
        context: Context,
        budget: Budget,
        otherwise: Callable[[Context, Budget], Proof | None] | None = None,
    ) -> None:
        """`otherwise` is asked for the signs that a line needs, where the linear search finds no proof."""
        self.budget, self._otherwise = budget, otherwise
        self.index = Index(context.statement)
        self._hopeless: set[tuple[Term, int]] = set()  # signs that `otherwise` has failed on
        self._hopes: dict[Signs, Signs] = {}
        self._proving_signs: set[tuple[Term, int]] = set()

    def prove(
        self,
        context: Context,
        style: Style,
        sampled: Callable[[], Sample | None] = lambda: None,
        on_trust: bool = False,
    ) -> Proof:
        def solve(inner: Context, sample: Sample) -> Proof:
            return self._refute(inner, sample, style, DENIAL, 0, _MAX_FORKS)

        def everywhere(inner: Context) -> Proof:
            if style.is_plainest and (proof := by_substitution(inner, self.index, style.listed)) is not None:
                return proof
            return solve(inner, sample) if (sample := sampled()) else explore(inner, self.budget, solve)

        return proved_with_zeros(context, self.budget, everywhere, self._hopes, on_trust)

    def _refute(
        self, context: Context, sample: Sample, style: Style, axiom: Axiom, case: int, forks: int
    ) -> Proof:
        walk, tried = Walk(context, self.budget), set[Term]()
        while True:
            try:
                claim = walk.context.clause(axiom)[case]
                if walk.context.rules_out(claim):
                    return walk.then((Cases(axiom, ((),)),)) if axiom is DENIAL else ()
                if claim.left.plain and claim.right.plain:
                    return self._refute_on_parameters(walk, axiom)
                pool = Pool(walk.context, style, self.index)
                root = pool.start(axiom, case)
            except Unsettled as needed:
                if not self._establish(walk, sample, needed):
                    raise Undecided("a term of the goal is not seen to be positive") from None
                continue
            fresh = [needed for needed in pool.unsettled if needed.term not in tried]
            tried.update(needed.term for needed in fresh if needed.sign == POSITIVE)
            if not [needed for needed in fresh if self._establish(walk, sample, needed)]:
                break
        if pool.false_axiom:
            return walk.then((Cases(pool.false_axiom, ((),)),))
        if style.effort == Effort.EXACT:
            with suppress(TooLarge):
                add_means(pool, sample, self.budget)
        try:
            return walk.then(self._by_cases(pool, root, sample))
        except Stuck:
            if not pool.forks or not forks or style.whole:
                raise

        def again(inner: Context) -> Proof:
            return explore(inner, self.budget, lambda c, s: self._refute(c, s, style, axiom, case, forks - 1))

        return walk.then(fork(walk.context, next(iter(pool.forks)), again))

    def _by_cases(self, pool: Pool, root: Literal, sample: Sample) -> Proof:
        def refuted(leaves: float) -> Proof:
            tableau = Tableau(pool, sample, self.budget, tier(GOAL_TIER))
            return Prover(pool.context, tableau, leaves=leaves).refute(root)

        style, clauses = pool.style, len(pool.branching)
        if style.keep_constants or style.effort or clauses < FEW_CLAUSES:
            return refuted(inf)
        if clauses < MANY_CLAUSES or style.whole:
            with suppress(OutOfSteps):
                return refuted(_FEW_LEAVES)
        return (*Lemmas(pool, sample, self.budget).prove(), *refuted(inf))

    def _refute_on_parameters(self, walk: Walk, axiom: Axiom) -> Proof:
        claim = walk.context.clause(axiom)[0]
        walk.keep(axiom, 0, lambda _: ())
        if claim.op in ("<", "<=") and any(
            part.op in ("pow", "exp") and not is_whole(part.args[-1]) and part.args[-1].free
            for part in subterms(claim.left, claim.right)
        ):
            walk.learn([Axiom("monotone", (claim.left, claim.right, claim.op))])
        try:
            return walk.then(explore(walk.context, self.budget, inhabited))
        except Inhabited as found:
            raise Stuck(found.context, found.sample, {}) from None

    def _establish(self, walk: Walk, sample: Sample, needed: Unsettled) -> bool:
        term = needed.term
        if term.plain:
            return establish(walk, term, needed.sign)
        if (term, needed.sign) in self._proving_signs or not term.varies:
            return False
        if IF_ANY in term.free:
            return self._know_otherwise(walk, term, POSITIVE if needed.sign == NONZERO else needed.sign)
        if term.op == "sum" and needed.sign == POSITIVE and self._has_a_term(walk, sample, term):
            return True
        if shape_sign(term) == ANY and any(part.op == "add" for part in subterms(term)):
            from bnd.search.polynomials.refuting import learn_sign  # few goals have a difference

            if learn_sign(walk, term, needed.sign):
                return True
        self._proving_signs.add((term, needed.sign))
        try:
            signs = (POSITIVE, NEGATIVE) if needed.sign == NONZERO else (needed.sign,)
            if any(self._prove_sign(walk, sample, term, sign) for sign in signs):
                return True
            return needed.sign == NONZERO and self._prove_nonzero(walk, term)
        finally:
            self._proving_signs.remove((term, needed.sign))

    def _has_a_term(self, walk: Walk, sample: Sample, whole: Term) -> bool:
        """Whether a sum is positive once its range is shown not to be empty."""
        length = whole.args[2] - whole.args[1]
        is_open = walk.context.signs.sign(length) & NEGATIVE and not whole.has_unknown
        is_shown = is_open and self._establish(walk, sample, Unsettled(length, NONNEGATIVE))
        return bool(is_shown) and walk.context.signs.sign(whole) == POSITIVE

    def _know_otherwise(self, walk: Walk, term: Term, sign: int) -> bool:
        prove, asked = self._otherwise, (term, sign)
        if not prove or asked in self._hopeless:
            return False
        self._hopeless.add(asked)
        if is_known := walk.know(term, sign, lambda inner: prove(inner, self.budget.unlimited())):
            self._hopeless.remove(asked)
        return is_known

    def _prove_nonzero(self, walk: Walk, term: Term) -> bool:
        """By a given that says so."""
        said, givens = Claim(ZERO, "<", rebuilt("abs", (term,))), walk.context.statement.hypotheses
        position = next((i for i, given in enumerate(givens) if given.claims == (said,)), None)
        if position is not None:
            walk.keep(
                Axiom("nonzero", (term,)), 0, lambda _: (Cases(Axiom("hypothesis", (position, 0)), ((),)),)
            )
        return position is not None

    def _prove_sign(self, walk: Walk, sample: Sample, term: Term, sign: int) -> bool:
        axiom = Axiom("split", (ZERO, term) if sign in (NONNEGATIVE, NEGATIVE) else (term, ZERO))
        kept = int(sign in (POSITIVE, NEGATIVE))
        style = Style(Effort.EXACT)
        try:
            otherwise = walk.context.in_case(axiom, 1 - kept, walk.context.clause(axiom)[1 - kept])
            proof = () if otherwise.absurd else self._refute(otherwise, sample, style, axiom, 1 - kept, 0)
        except (Stuck, OutOfSteps):
            return self._know_otherwise(walk, term, sign)
        walk.keep(axiom, kept, lambda _: proof)
        return not walk.context.signs.sign(term) & ~sign
