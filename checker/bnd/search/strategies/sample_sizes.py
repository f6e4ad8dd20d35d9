"""A sample size that stands under a log as well. Any larger one would do, so its rounding is left out."""

from __future__ import annotations

from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.rules import at_most
from bnd.kernel.statement import sides
from bnd.kernel.terms import Term, subterms
from bnd.search.budget import Budget
from bnd.search.sequences.lines import without_choices
from bnd.search.strategies.analytic import otherwise


def _is_under_a_log(scale: Term, *terms: Term) -> bool:
    return any(part.op == "ln" and scale in part.free for part in subterms(*terms))


def at_least_the_choice(context: Context, budget: Budget) -> Proof | None:
    assert context.goal
    if context.goal.claim.op == "<~" or not context.values or __name__ in budget.busy:
        return None
    terms = sides(context.goal.claim, *[given.claim for given in context.statement.hypotheses])
    sizes = {
        scale: value.args[0] if value.op == "ceil" else value
        for scale, value in context.values.items()
        if scale.op == "large" and _is_under_a_log(scale, *terms)
    }
    if not sizes or not (context.goal.claim.has_unknown or sizes.keys() & context.goal.claim.free):
        return None
    from bnd.search.sequences.argument import Argument  # which imports the strategies

    argument = Argument(context, budget.busy_with(__name__))
    for scale, value in sizes.items():
        argument.follows(at_most(value, scale))
    proof = otherwise(without_choices(argument.context, sizes), budget)
    return proof and argument.then(proof)
