"""What mends a goal near an end of the range: an `as`, the order of its O term, or its limit."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice
from bnd.diagnostics import Edit
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import nearness
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim, Goal, Statement, sides
from bnd.kernel.terms import Term, add, replaced, subterms, variable
from bnd.kernel.theories.landau import ORDERS
from bnd.notation import text
from bnd.notation.logs import GROWS, SHRINKS, growth
from bnd.search.interface import Counterexample, limit_on, order_on, roots
from bnd.syntax import tree
from bnd.syntax.walk import descendants

_REMAINDER = variable("the remainder", "positive")
_ROUNDS = 3  # an order that was read off one counterexample may have another


def endings(trials: Trials, goal: int) -> Iterator[Advice]:
    """In one scale, and then in all that have one way out."""
    shown, asked = trials.shown(goal), trials.block.statement.goals[goal]
    if not shown or shown[0].limit or not trials.has_values:
        return
    limits = trials.limits(goal)
    together = [limit for limit in limits if limit[0].op != "positive"]
    for some in (*[[limit] for limit in limits], *[together] * (len(together) > 1)):
        claims = tuple(nearness(*limit) for limit in some)
        if not _passes(trials.outcome.goals[goal].counterexample, some) and trials.is_likely(
            goal, replace(asked, within=(*claims, *asked.within))
        ):
            source = "as " + ", ".join(map(text, claims))
            edit = trials.appended((shown[0].ranges or shown[0].comparisons)[-1].span, f" {source}")
            yield Advice("threshold", trials.block.goals[goal].span, source, (edit,), goal, claims)


def _passes(example: Counterexample | None, limits: list[tuple[Term, bool]]) -> bool:
    """Whether the witness goes beyond all these thresholds, so that they cannot help."""
    return example is not None and all(
        growth(example.scales[name], lambda term: shape_sign(term) == POSITIVE)
        == (GROWS if rises else SHRINKS)
        for name, rises in limits
    )


def orders(trials: Trials, goal: int) -> Iterator[Advice]:
    shown, example = trials.shown(goal), trials.outcome.goals[goal].counterexample
    if not shown or not example or example.kind != "curve":
        return
    comparison, asked = shown[1], trials.block.statement.goals[goal]
    if (node := _size(comparison)) and (example.params or len(example.scales) > 1):
        for size in _from_the_givens(trials.block.statement):
            yield _advice(trials, goal, comparison, node, text(size, exact_logs=False))
    for _ in range(_ROUNDS):
        found = next(_replacements(trials, comparison, asked, example), None)
        if not found:
            break
        yield (advice := _advice(trials, goal, comparison, *found))
        outcome = trials.after(advice.edits)
        if not outcome or comparison.op == "->" or not (example := outcome.goals[goal].counterexample):
            break


def _from_the_givens(statement: Statement) -> list[Term]:
    """Sizes for a remainder that one curve does not tell: those of the givens, and their sum."""
    claims = [given.claim for given in statement.hypotheses if given.written or given.claim.op == "<~"]
    sizes = [c.right for c in claims if c.op == "<~" and not (c.right.has_unknown or c.right.has_limit)]
    sizes = list(dict.fromkeys(sizes))[:_ROUNDS]
    return sizes + [add(*sizes)] * (len(sizes) > 1)


def _advice(
    trials: Trials, goal: int, comparison: tree.Comparison, node: tree.Expression, new: str
) -> Advice:
    edit: Edit = trials.rewritten(node.span, new)
    source = trials.reworded(comparison.span, node.span, new)
    return Advice("rate", trials.block.goals[goal].span, source, (edit,), goal)


def _term_of(comparison: tree.Comparison) -> tree.Operation | tree.Apply | None:
    """Its O term, if it has just one. As written, `o(h)` is a call, since `o` may be a name."""
    found = [
        node
        for node in descendants(comparison.right)
        if (isinstance(node, tree.Operation) and node.op in ORDERS)
        or (isinstance(node, tree.Apply) and node.head.name in ORDERS)
    ]
    return found[0] if len(found) == 1 else None


def _size(comparison: tree.Comparison) -> tree.Expression | None:
    """What stands inside it."""
    term = _term_of(comparison)
    node = term.args[0] if term else comparison.right if comparison.is_absolute else None
    return node.args[0] if isinstance(node, tree.Operation) and node.op == "with_logs" else node


def _replacements(
    trials: Trials, comparison: tree.Comparison, asked: Goal, example: Counterexample
) -> Iterator[tuple[tree.Expression, str]]:
    statement, claim = trials.block.statement, asked.written.claim if asked.written else asked.claim
    if comparison.op == "->":
        if limit := limit_on(statement, example, claim.left):
            yield comparison.right, text(limit, exact_logs=True)
        return
    term, node = _term_of(comparison), _size(comparison)
    is_small = any(part.op == "o" for part in subterms(claim.right))
    for remainder in _remainders(claim) if node else ():
        if node and (size := order_on(statement, example, remainder)):
            new = text(size, exact_logs=False)
            yield (term, f"O({new})") if term and is_small else (node, new)


def _remainders(claim: Claim) -> list[Term]:
    """What its O term has to be for the sides to be equal."""
    terms = {part: _REMAINDER for part in subterms(*sides(claim)) if part.op in ORDERS}
    return roots(_REMAINDER, *[replaced(side, terms) for side in sides(claim)]) if terms else [claim.left]
