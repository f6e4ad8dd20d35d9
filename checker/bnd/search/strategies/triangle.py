"""The triangle inequality, with one term for each product of the perturbations, as for rounding errors or for
the remainders of expansions.
"""

from __future__ import annotations

from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Axiom, Cases, Fact, Proof
from bnd.kernel.check import Ledger, run
from bnd.kernel.context import Context
from bnd.kernel.factored import Algebra, Factored
from bnd.kernel.field import UNIT
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, TOLERANCE, approach
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, ZERO, Term, add, is_whole, make, mul, rebuilt, substitute
from bnd.kernel.theories.logic import asked
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.parameters.regions import Walk
from bnd.search.proofs.proving import proof_of
from bnd.search.strategies.ends import DENIAL, combining, finished, have_equal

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


def by_sizes(context: Context, budget: Budget) -> Proof | None:
    """Puts in the givens' expansions, so that what cancels is gone, and compares the size of what is left."""
    assert context.goal
    goal, claim = context.goal, asked(context, context.goal.claim)
    expansions = _expansions(context)
    is_loose = goal.claim.op == "<~" or TOLERANCE in goal.claim.free
    if (
        not is_loose
        or CONSTANT in goal.claim.free
        or goal.claim.depends is not None
        or claim.right.has_unknown
    ):
        return None
    if not claim.left.has_unknown or not (claim.left.op == "abs" or claim.left.free & expansions.keys()):
        return None
    left = substitute(claim.left, expansions)
    inner = left.args[0] if left.op == "abs" else left
    context.signs.check(inner)
    normal = Algebra(
        lambda part, strictly: context.holds(Claim(ZERO, "<" if strictly else "<=", part))
    ).normal(inner)
    divisors = {base: times for base, times in normal.powers.items() if times < 0 and base.op == "add"}
    common, rest = (
        Factored(UNIT, divisors).term,
        {b: n for b, n in normal.powers.items() if b not in divisors},
    )
    if not (common.has_unknown or left is not claim.left) or context.signs.sign(common) != POSITIVE:
        return None
    writer, numerator = TermWriter(context), context.signs.value(Factored(normal.amount, rest).term)
    summands = [_by_sign(context, mul(writer.term(amount), atom)) for atom, amount in numerator.items()]
    if not summands or any(
        part.has_unknown and part.op != "quantity" for _, own in summands for part in own.args
    ):
        return None
    walk, limits = Walk(context, budget), tuple(own for own in goal.within if approach(own))
    sizes = [(known * common, make("abs", (own,))) for known, own in summands]
    bounds = [Axiom("size_of_a_product", (size, UPPER)) for _, size in sizes]
    total = common * add(
        *[known * context.clause(b)[0].right for (known, _), b in zip(summands, bounds, strict=True)]
    )
    if not walk.have(
        Goal(Claim(total, claim.op, claim.right), within=limits),
        lambda own: proof_of(own, budget, with_strategies=False, quick=True),
    ):
        return None
    first = len(walk.context.statement.hypotheses) - 1
    for name, value in expansions.items():
        claim = have_equal(walk, claim, name, value)
    whole = add(*[known * common * own for known, own in summands])

    def on_a_side(case: int, *facts: Fact) -> Proof:
        same = Axiom("rewritten", (inner - whole if case else whole - inner, ZERO, "<="))
        parts = [Fact(Axiom("extreme_bounds", (size, case)), times=times) for times, size in sizes]
        parts += [Fact(bound, times=times) for (times, _), bound in zip(sizes, bounds, strict=True)]
        return combining(Fact(DENIAL), Fact(same), *facts, *parts)

    attained = Axiom("extreme_attained", (left,))
    cases = (Cases(attained, tuple(on_a_side(case, Fact(attained, case)) for case in range(2))),)
    walk.have(Goal(Claim(left, "<=", total)), lambda _: cases if left.op == "abs" else on_a_side(0))
    return _end_to_end(walk, first) if goal.claim.op == "<~" and not goal.within else finished(walk)


def _end_to_end(walk: Walk, first: int) -> Proof:
    """The claims after the first lead from the goal's left side to that of the first, which ends the chain.

    The linear search would make a case for the sign of each term.
    """
    assert walk.context.goal
    stated, start = walk.context.statement.hypotheses, walk.context.goal.claim.left
    links, reached = list[Fact](), start
    for position in range(first + 1, len(stated)):
        if (link := stated[position].claim).left is reached and link.op == "<=":
            links, reached = [*links, Fact(Axiom("hypothesis", (position, 0)))], link.right
    with giving_way():
        if reached is stated[first].claim.left:
            parts = (Fact(DENIAL), *links, Fact(Axiom("hypothesis", (first, 0))))
            proof = combining(*[fact._replace(logs=True) for fact in parts])
            run(walk.context, proof, Ledger())
            return walk.then(proof)
    return finished(walk)


def _expansions(context: Context) -> dict[Term, Term]:
    """The quantities of the goal that a given equates with a formula in a remainder."""
    assert context.goal
    claims = [
        given.claim for given in context.statement.hypotheses if given.written and len(given.claims) == 1
    ]
    return {
        claim.left: claim.right
        for claim in claims
        if claim.left.op == "quantity" and claim.left in context.goal.claim.left.free - claim.right.free
        if claim.free.isdisjoint(PLACEHOLDERS) and Claim(claim.right, "<=", claim.left) in claims
    }


def _by_sign(context: Context, product: Term) -> tuple[Term, Term]:
    """Its positive factors, and the others, with each power written out."""
    factors = product.args if product.op == "mul" else (product,)
    others = [factor for factor in factors if factor.has_unknown or context.signs.sign(factor) != POSITIVE]
    counted = [
        (f.args[0], int(f.args[1].value)) if f.op == "pow" and _is_count(f.args[1]) else (f, 1)
        for f in others
    ]
    written = [base for base, count in counted for _ in range(count)]
    return mul(*[factor for factor in factors if factor not in others]), make("mul", (*written, ONE, ONE))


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
