"""Polynomial steps: substitution, absorption, completing squares, roots and rational functions."""

from __future__ import annotations

from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.forms import is_negation
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.signs import Unsettled
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import Term, subterms, variables
from bnd.search.budget import Budget, Undecided
from bnd.search.parameters.regions import Walk
from bnd.search.polynomials.elimination import STEPS, Elimination
from bnd.search.polynomials.facts import LinkedLines
from bnd.search.polynomials.refuting import learn_sign, refuted
from bnd.search.polynomials.substitution import Substitution
from bnd.search.proofs.proving import proof_of

DENIAL = Fact(Axiom("denial", ()))
_ALGEBRAIC = ("add", "mul", "pow", "abs", "min", "max")
_MOST_SIGNS = 8  # that are proved first, so that the lines are defined


def if_algebraic(context: Context, budget: Budget) -> Proof | None:
    """For a goal on which the linear search would be slow, and would fail as a rule."""
    return _by_elimination(context, budget) if is_algebraic(context) else None


def otherwise(context: Context, budget: Budget) -> Proof | None:
    return None if is_algebraic(context) else _by_elimination(context, budget)


def _stated(context: Context) -> list[Claim]:
    assert context.goal
    return [
        *context.goal.claims,
        *[claim for given in context.statement.hypotheses for claim in given.claims],
    ]


def _parts(context: Context) -> list[Term]:
    terms = subterms(*sides(*_stated(context)), *context.values.values())
    return [part for part in terms if part.args and part.varies]


def _has_only_arithmetic(parts: list[Term]) -> bool:
    return all(part.op in _ALGEBRAIC and not (part.op == "pow" and part.args[1].free) for part in parts)


def is_algebraic(context: Context) -> bool:
    """Whether it has nothing but arithmetic and roots, and a difference or a sum that is multiplied."""
    parts = _parts(context)
    return _has_only_arithmetic(parts) and (
        any(
            is_negation(part)
            or part.op == "abs"
            or (part.op != "add" and any(a.op == "add" for a in part.args))
            for part in parts
        )
        or _weighs_powers_by_parameters(context, parts)
    )


def _weighs_powers_by_parameters(context: Context, parts: list[Term]) -> bool:
    """In an exact goal. The linear search would have the logs of these parameters in its coefficients."""
    assert context.goal
    sums = [part for part in parts if part.op == "add" and any(name.op == "param" for name in part.free)]
    return context.goal.claim.op != "<~" and any(
        part.op == "pow" and part.has_unknown for part in subterms(*sums)
    )


def _by_elimination(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    is_exact = context.goal.claim.op != "<~"
    walk, lines = _prepared(context, budget)
    if not is_exact and not context.goal.within and not _may_cancel(walk.context, lines):
        return None
    # Where a log or a power is taken for a variable of its own, a long search seldom ends well.
    searches = [Elimination(budget, STEPS if _has_only_arithmetic(_parts(context)) else STEPS // 3)]
    if not is_exact and _has_quantities(lines):  # elimination alone keeps to a list of parameters
        searches.insert(context.goal.claim.depends is not None, Substitution(walk.context, budget))
    for search in searches:
        if (proof := refuted(walk.context, lines, search)) is not None:
            return walk.then(proof)
    return None


def by_substitution(context: Context, budget: Budget) -> Proof | None:
    """For an exact goal in which, once the quantities are gone, logs or symbolic powers are left."""
    assert context.goal
    if context.goal.claim.op == "<~" or _has_only_arithmetic(_parts(context)):
        return None
    walk, lines = _prepared(context, budget)
    proof = (
        refuted(walk.context, lines, Substitution(walk.context, budget)) if _has_quantities(lines) else None
    )
    return _with_signs_of_exponents(walk) if proof is None else walk.then(proof)


def _has_quantities(lines: LinkedLines) -> bool:
    return any(claim.has_unknown for claim in lines.facts.values())


def _may_cancel(context: Context, lines: LinkedLines) -> bool:
    """Where constants do not count, and nothing cancels or vanishes, the linear search has missed nothing."""
    claims = [*lines.facts.values(), *[claim for axiom in lines.provisos for claim in context.clause(axiom)]]
    return any(claim.left.free & claim.right.free for claim in claims if claim.has_unknown) or any(
        part.varies and (is_negation(part) or part.op == "add" or (not part.args and part.sign & NEGATIVE))
        for part in subterms(*sides(*claims))
    )


def _with_signs_of_exponents(walk: Walk) -> Proof | None:
    """The weights of Young's inequality are positive only by an argument, after 1/p + 1/q = 1."""
    powers = [part for part in subterms(*sides(*_stated(walk.context))) if part.op == "pow" and part.varies]
    names = [name for name in variables(*[power.args[1] for power in powers]) if name.op == "param"]
    if not [
        name
        for name in names
        if walk.context.signs.sign(name) & NEGATIVE and learn_sign(walk, name, POSITIVE)
    ]:
        return None
    proof = proof_of(walk.context, walk.budget, with_strategies=False)
    return None if proof is None else walk.then(proof)


def _prepared(context: Context, budget: Budget) -> tuple[Walk, LinkedLines]:
    """The lines, with the denial, once the signs are proved that they need to be defined."""
    assert context.goal
    walk, tried = Walk(context, budget), list[tuple[Term, int]]()
    while True:
        lines = LinkedLines(walk.context, context.goal.claims)
        try:
            lines.facts[DENIAL] = walk.context.claim(DENIAL)
        except Unsettled as needed:
            lines.unsettled.append(needed)
        waiting = [(n.term, n.sign) for n in lines.unsettled if (n.term, n.sign) not in tried]
        if not waiting or len(tried) == _MOST_SIGNS:
            if DENIAL not in lines.facts:
                raise Undecided("the goal is not seen to be defined")
            return walk, lines
        tried.append(waiting[0])
        if learn_sign(walk, *waiting[0]):
            tried = waiting[:1] * len(tried)  # the others may follow now
