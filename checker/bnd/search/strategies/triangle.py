"""The triangle inequality, with one term for each product of the perturbations, as for rounding errors."""

from __future__ import annotations

from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Axiom, Cases, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, Term, add, is_whole, mul, rebuilt, substitute
from bnd.search.budget import Budget, Undecided
from bnd.search.parameters.regions import Walk
from bnd.search.proofs.proving import proof_of
from bnd.search.strategies.ends import DENIAL, combining, finished

_FEWEST_PRODUCTS = 3  # with fewer, cases on the signs are as quick


def term_by_term(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    claim, bounds = context.goal.claim, _perturbations(context)
    if claim.left.op != "abs" or not bounds or not PLACEHOLDERS.isdisjoint(claim.free):
        return None
    groups = _by_product(context, claim.left.args[0], bounds)
    if len(groups) < _FEWEST_PRODUCTS:
        return None
    walk = Walk(context, budget)

    def had(own: Claim, proof: Proof | None = None) -> Fact:
        if not walk.have(Goal(own), lambda inner: proof or proof_of(inner, budget)):
            raise Undecided("the triangle inequality loses too much")
        return Fact(Axiom("hypothesis", (len(walk.context.statement.hypotheses) - 1, 0)))

    sizes = {
        _abs(product * rest): substitute(product, bounds) * _abs(rest) for product, rest in groups.items()
    }
    total = add(*sizes.values())
    small = had(Claim(total, claim.op, claim.right))
    facts = []
    for part, size in sizes.items():
        factored = part
        if part.op == "abs" and part.args[0].op == "mul":
            facts.append(Fact(Axiom("size_of_a_product", (part, UPPER))))
            factored = walk.context.claim(facts[-1]).right
        facts.append(had(Claim(factored, "<=", size)))
    attained = Axiom("extreme_attained", (claim.left,))
    cases = tuple(
        combining(
            Fact(DENIAL),
            Fact(attained, case),
            *facts,
            *[Fact(Axiom("extreme_bounds", (part, case))) for part in sizes],
        )
        for case in range(2)
    )
    large = had(Claim(claim.left, "<=", total), (Cases(attained, cases),))
    return finished(walk) if claim.op == "<~" else walk.then(combining(Fact(DENIAL), small, large))


def _abs(term: Term) -> Term:
    return rebuilt("abs", (term,))


def _perturbations(context: Context) -> dict[Term, Term]:
    """The quantities whose size a given bounds exactly, each with its bound."""
    claims = [given.claim for given in context.statement.hypotheses if len(given.claims) == 1]
    return {
        claim.left.args[0]: claim.right
        for claim in claims
        if claim.op != "<~" and claim.left.op == "abs" and claim.left.args[0].op == "quantity"
        if not claim.right.has_unknown and PLACEHOLDERS.isdisjoint(claim.free)
    }


def _by_product(context: Context, term: Term, bounds: dict[Term, Term]) -> dict[Term, Term]:
    """The term multiplied out: each product of perturbations, with what multiplies it."""

    def is_perturbation(factor: Term) -> bool:
        return factor in bounds or (
            factor.op == "pow" and factor.args[0] in bounds and _is_count(factor.args[1])
        )

    writer, groups = TermWriter(context), dict[Term, list[Term]]()
    for atom, amount in context.signs.value(term).items():
        factors = atom.args if atom.op == "mul" else (atom,)
        rest = mul(writer.term(amount), *[factor for factor in factors if not is_perturbation(factor)])
        groups.setdefault(mul(ONE, *filter(is_perturbation, factors)), []).append(rest)
    return {product: add(*rests) for product, rests in groups.items()}


def _is_count(exponent: Term) -> bool:
    return is_whole(exponent) and exponent.value > 0
