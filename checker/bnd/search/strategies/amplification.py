"""Bounds a high power of a quantity near 1 by x^n <= exp(n(x - 1)), and compares the exponents."""

from __future__ import annotations

from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.region import POSITIVE
from bnd.kernel.terms import ONE, ZERO
from bnd.search.budget import Budget
from bnd.search.parameters.regions import Walk
from bnd.search.polynomials.elimination import STEPS, Elimination
from bnd.search.polynomials.facts import LinkedLines
from bnd.search.polynomials.refuting import refuted
from bnd.search.strategies.ends import DENIAL, combining, finished


def by_its_exponent(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    power = context.goal.claim.left
    if power.op != "pow" or not power.args[0].has_unknown or not power.args[1].varies:
        return None
    bound = context.claim(Fact(DENIAL)).left
    if context.signs.sign(bound) != POSITIVE:
        return None
    (base, count), walk = power.args, Walk(context, budget)
    walk.keep(Axiom("split", (base, ZERO)), 1, lambda case: finished(Walk(case, budget)))
    split = Axiom("split", (count * (base - ONE), TermWriter(context).linear(context.forms.log(bound))))
    too_large = walk.context.clause(split)[1]
    case = walk.context.in_case(split, 1, too_large)
    if (proof := refuted(case, LinkedLines(case, [too_large]), Elimination(budget, STEPS))) is None:
        return None
    walk.keep(split, 0, lambda _: proof)
    tangent = Fact(Axiom("tangent", (base,)), times=count)
    return walk.then(combining(Fact(DENIAL, logs=True), tangent, Fact(split)))
