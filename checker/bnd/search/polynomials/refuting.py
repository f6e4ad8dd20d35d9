"""Closes a case of a proof, or proves a sign in it, by elimination."""

from __future__ import annotations

from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.terms import ZERO, Term
from bnd.search.budget import Budget, giving_way
from bnd.search.parameters.regions import Walk
from bnd.search.polynomials.elimination import STEPS, Elimination
from bnd.search.polynomials.facts import LinkedLines, PolynomialProblem
from bnd.search.polynomials.refutations import proof_of_refutation
from bnd.search.polynomials.system import STRICT


def refuted(context: Context, lines: LinkedLines, search: Elimination) -> Proof | None:
    with giving_way():
        problem = PolynomialProblem(context, lines.facts, lines.provisos, search.is_detailed)
        tree = search.refutation(problem.variables, problem.facts(), problem.clauses())
        return tree and proof_of_refutation(context, tree)
    return None


def without_parameters(context: Context, budget: Budget) -> Proof | None:
    """That no parameters are left in this case."""
    lines = LinkedLines(context, [claim for claim in context.assumed.values() if claim.plain], plain=True)
    return refuted(context, lines, Elimination(budget, STEPS))


def learn_sign(walk: Walk, term: Term, sign: int) -> bool:
    """Makes it evident that the term has this sign, if the facts as polynomials say so."""
    if not sign & NIL and term.op in ("mul", "pow"):  # the logs of its factors will be needed too
        for factor in term.args if term.op == "mul" else term.args[:1]:
            if walk.context.signs.sign(factor) not in STRICT:
                learn_sign(walk, factor, NONZERO)
    if not walk.context.signs.sign(term) & ~sign:
        return True
    if sign == NONZERO:
        return learn_sign(walk, term, POSITIVE) or learn_sign(walk, term, NEGATIVE)
    split = Axiom("split", (ZERO, term) if sign in (NONNEGATIVE, NEGATIVE) else (term, ZERO))
    kept = int(sign in (POSITIVE, NEGATIVE))
    denied = walk.context.clause(split)[1 - kept]
    context = walk.context.in_case(split, 1 - kept, denied)
    proof = refuted(
        context, LinkedLines(context, [denied]), Elimination(walk.budget, STEPS // 4)
    )  # one step among many
    if proof is not None:
        walk.keep(split, kept, lambda _: proof)
    return proof is not None
