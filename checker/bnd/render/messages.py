"""Outcomes in words: plain text without places or colour, for the terminal, HTML and the editor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block
from bnd.kernel.constants import BOUND, threshold_at
from bnd.kernel.context import Assumed
from bnd.kernel.monotonicity import trend
from bnd.kernel.quantifiers import TOLERANCE
from bnd.kernel.region import NIL, NONNEGATIVE, NONPOSITIVE
from bnd.kernel.statement import Choice, Claim, sides
from bnd.kernel.terms import ONE, Term, substitute, subterms, variables
from bnd.notation import prose
from bnd.render.coverage import gaps
from bnd.render.statement import choice_text, clause, goal_text, listed
from bnd.search.interface import PROVED, BestRate, Counterexample, Members, Outcome

ON_SOLVERS_WORD = "a sign condition is taken on z3's word"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def verdict(checked: Checked) -> str:
    return checked.verdict + (", as expected" if checked.block.keyword == "refute" and checked.ok else "")


def values(assignment: Mapping[Term, Term]) -> str:
    return ", ".join(f"{prose(name)} = {prose(value)}" for name, value in assignment.items())


def path(block: Block) -> str:
    """`sampler -> taylor (A) -> differences (B)`."""
    return " -> ".join(
        f"{step.name} ({step.title})" if step.keyword == "arrow" and step.title else step.name
        for step in block.path
    )


def goal(block: Block, index: int) -> str:
    """What goal number `index` asks, and why, if the author did not write it as a `show`."""
    origin, asked = block.goals[index], block.statement.goals[index]
    claim = f"`{goal_text(asked, prose)}`"
    if origin.role == "show":
        return claim
    if origin.role == "range":
        return f"{claim}, which keeps the choice in its range,"
    whose = "" if origin.owner == block.name else f" of {origin.owner}"
    what = {"condition": "the condition", "side": "the assumption", "premise": "the premise"}[origin.role]
    return f"{what} {claim}{whose}"


def _at(assignment: Mapping[Term, Term]) -> str:
    return f", at {values(assignment)}" if assignment else ""


def _in_order(block: Block, assignment: Mapping[Term, Term]) -> dict[Term, Term]:
    """In the order of declaration."""
    return {name: assignment[name] for name in (*block.variables, *assignment) if name in assignment}


def _curve(block: Block, example: Counterexample) -> str:
    moving = _in_order(block, example.scales) | {
        name: value for name, value in example.params.items() if value.varies
    }
    if example.along is None or not moving:
        return f" as {prose(example.along)} -> infinity" if example.along and _mentions_along(example) else ""
    [(scale, value), *others] = moving.items()
    is_outwards = value.varies and not any(part.op in ("add", "min") for part in subterms(value))
    if not others and is_outwards and scale.op in ("small", "large") and not _mentions_along(example):
        return f" as {prose(scale)} -> {'0' if scale.op == 'small' else 'infinity'}"
    return f" along {values(moving)}, as {prose(example.along)} -> infinity"


def _mentions_along(example: Counterexample) -> bool:
    sizes = (example.dominant_size, example.allowed_size, example.excess)
    shown = example.quantities.values() if shows_quantities(example) else ()
    runs = [term for run in example.sequences for term in (run.member, run.value, *sides(*run.within))]
    return any(size and example.along in size.free for size in (*sizes, *shown, *runs))


def _vanishes_at(bound: Term, example: Counterexample) -> bool:
    """Whether the curve stands still, at a zero of the bound."""
    point = example.params | example.scales
    is_still = point and not any(
        example.along in value.free for value in (point | example.quantities).values()
    )
    return bool(is_still) and not example.sequences and Assumed(()).sign(substitute(bound, point)) == NIL


def shows_quantities(example: Counterexample) -> bool:
    """Where a term is to blame, the quantities are at their bounds."""
    return example.kind != "dual" and not example.dominant_term


def as_printed(claim: Claim, values: tuple[str, str]) -> tuple[str, str]:
    """`8 <= x` is printed as `x >= 8`, and its sides change places."""
    return (values[1], values[0]) if prose(claim).startswith(f"{prose(claim.right)} >") else values


def _at_a_point(block: Block, claim: Claim, example: Counterexample) -> str:
    point = _in_order(block, example.params | example.scales)
    where = f" at {values(point)}" if point else ""
    if example.sides is None or not (claim.left.varies or claim.right.varies):
        return f"it fails{where}" if point else "it is false"
    left, right = as_printed(claim, example.sides)
    return f"the left side is {left} and the right side is {right}{where}"


def _along_a_curve(block: Block, claim: Claim, example: Counterexample) -> str:
    chosen = listed(choice.scale for choice in block.statement.constants if not choice.value)
    whatever = f"whatever is chosen for {chosen}, " if chosen else ""
    if example.dominant_size and example.allowed_size:
        sizes = prose(example.dominant_size), prose(example.allowed_size)
        return f"{whatever}{prose(claim.left)} is of the order {sizes[0]}, not {sizes[1]},"
    if claim.op == "<~" and not block.statement.constants:
        return f"{prose(claim.left / claim.right)} is unbounded"
    return f"{whatever}it fails"


def counterexample(block: Block, index: int, example: Counterexample) -> list[str]:
    """A line or a few on why goal number `index` does not follow."""
    if example.unclamped:
        choices = [f"`{choice_text(c)}`" for c in block.statement.choices if c.scale in example.unclamped]
        cause = (
            f"it holds only if {' or '.join(choices)} is cut off at 1; if that is meant, write `min` or `max`"
        )
        return [*counterexample(block, index, replace(example, unclamped=())), cause]
    if example.rounded:
        places = [f"{prose(name)} = {float(example.params[name].value):.12f}" for name in example.rounded]
        remark = f"this stands for the root at {', '.join(places)}, to 12 places"
        return [*counterexample(block, index, replace(example, rounded=())), remark]
    claim = block.statement.goals[index].claim
    sequences = quantities(block, index, example) if example.sequences else []  # they are the whole story
    if example.kind == "point":
        return [_at_a_point(block, claim, example), *sequences]
    if claim.op == "<~" and example.kind == "curve" and _vanishes_at(claim.right, example):
        point = values(_in_order(block, example.params | example.scales))
        return [f"{prose(claim.right)} is 0 at {point}, so no constant will do"]
    at = _at({name: value for name, value in _in_order(block, example.params).items() if not value.varies})
    curve = _curve(block, example)
    if example.kind == "dual":
        open_scales = listed(choice.scale for choice in block.statement.choices if choice.value is None)
        wanted = [f"`{prose(block.statement.goals[other].claim)}`" for other in example.conflict or (index,)]
        together = " together" if len(wanted) > 1 else ""
        return [f"no choice of {open_scales or 'degree'} gives {' and '.join(wanted)}{together}{curve}{at}"]
    if not example.dominant_term:
        return [_along_a_curve(block, claim, example) + curve + at, *sequences]
    if not (example.dominant_size and example.allowed_size and example.excess):
        return [f"{prose(claim.left / claim.right)} is unbounded{curve}{at}"]
    if unbounded := _without_upper_bound(block, example.dominant_term):
        return [f"no given bounds {listed(unbounded)} from above"]
    dominant, size, allowed = map(prose, (example.dominant_term, example.dominant_size, example.allowed_size))
    right = prose(claim.right)
    finding = f"{dominant} {'can be' if example.dominant_term.op == 'quantity' else 'is'} {size}"
    if dominant == size:
        finding = f"{dominant} outgrows {right}" + ("" if right == allowed else f", which is {allowed}")
    else:
        finding += f", not {allowed}" if right == allowed else f", but {right} is {allowed}"
    excess = f"too large by the factor {prose(example.excess)}{curve}"
    return [*sequences, finding + at, excess, *_provisos(block, example.dominant_term)]


def _provisos(block: Block, dominant: Term) -> list[str]:
    """A quantity that is itself to blame may have lost its bound to a `provided` or a `when`."""
    return [
        f"`{prose(given.claim)}` is known only where {listed(given.provided + given.when, prose)}"
        for given in block.statement.hypotheses
        if dominant.op == "quantity" and dominant in given.claim.left.free and (given.provided or given.when)
        if not dominant.function or dominant.function is not given.claim.right.function  # a mere tie
    ]


def _without_upper_bound(block: Block, dominant: Term) -> list[Term]:
    """The quantities among the factors of `dominant` of which the hypotheses give at most lower bounds."""
    claims = [hypothesis.claim for hypothesis in block.statement.hypotheses]
    return [
        factor
        for factor in dict.fromkeys(dominant.args if dominant.op == "mul" else (dominant,))
        if factor.op == "quantity"
        and all(
            factor not in claim.free or (factor is claim.right and factor not in claim.left.free)
            for claim in claims
        )
    ]


def quantities(block: Block, index: int, example: Counterexample) -> list[str]:
    """The values that the counterexample gives to the quantities in the goal."""
    claim = block.statement.goals[index].claim
    own = variables(claim.left, claim.right)
    names = [name for name in own if name in example.quantities]
    names += [name for name in example.quantities if name.function in own and name not in own]
    known = [values({name: example.quantities[name] for name in names})] * bool(names)
    known += [run_text(run) for run in example.sequences if run.op == "="]
    orders = [run_text(run) for run in example.sequences if run.op != "="]
    if not known:
        return [f"the givens allow {order}" for order in orders]
    return [f"the givens allow {', '.join(known)}", *[f"so far out, {order}" for order in orders]]


def run_text(run: Members) -> str:
    """`a[k] = 1/k for k = 1..n`."""
    lows = {claim.right: prose(claim.left) for claim in run.within if claim.right.op == "index"}
    highs = {claim.left: prose(claim.right) for claim in run.within if claim.left in lows}
    ranges = [
        f"{prose(k)} = {low}..{highs[k]}" if k in highs else f"{prose(k)} >= {low}" for k, low in lows.items()
    ]
    return (
        f"{prose(run.member)} {run.op} {run.digits or prose(run.value)}"
        + f" for {', '.join(ranges)}" * bool(ranges)
    )


def dependence(block: Block, outcome: Outcome) -> list[Term] | None:
    """The parameters that the constants of the `show`s may depend on; None if none has a proved constant."""
    hidden = [
        result
        for asked, origin, result in zip(block.statement.goals, block.goals, outcome.goals, strict=True)
        if origin.role == "show" and asked.claim.op == "<~" and result.verdict == PROVED
    ]
    if not hidden:
        return None
    return list(_in_order(block, {param: param for result in hidden for param in result.depends}))


def depends_on(params: Sequence[Term]) -> str:
    return f"the constant may depend on {listed(params)}" if params else "the constant is absolute"


def constants(block: Block, outcome: Outcome) -> list[str]:
    """What the hidden constants depend on, and those that could be written out."""
    params = dependence(block, outcome)
    lines = [] if params is None else [depends_on(params)]
    for asked, origin, result in zip(block.statement.goals, block.goals, outcome.goals, strict=True):
        if origin.role == "show" and result.constant:
            lines.append(f"`{goal_text(asked, prose)}` holds with the constant {prose(result.constant)}")
    return lines


def _chosen(choices: Sequence[Choice]) -> str:
    return ", ".join(map(choice_text, choices))


def choices_found(outcome: Outcome) -> list[str]:
    return [
        f"choose {_chosen(piece.choices)}{clause('when', piece.when)}"
        for piece in outcome.pieces
        if piece.choices
    ]


def constants_found(block: Block, outcome: Outcome) -> list[str]:
    """A proof is for every bound on the givens' constants, so a value that moves with it can move on."""
    if not outcome.constants:
        return []
    ways = {NONNEGATIVE: "large", NONPOSITIVE: "small"}
    sign = Assumed([*block.statement.assumptions, Claim(ONE, "<", BOUND)]).sign
    moving = [
        (c.scale, trend(c.value, BOUND, sign)) for c in outcome.constants if c.value and c.scale.op == "param"
    ]
    words = " and ".join(f"{prose(name)} {ways[way]} enough" for name, way in moving if way in ways)
    found = f"{words}, as in " * bool(words) + _chosen(outcome.constants)
    named = {name for choice in outcome.constants if choice.value for name in choice.value.free}
    tolerance = outcome.certificate.tolerance if outcome.certificate else None
    named |= tolerance.free if tolerance else set()
    givens = (*block.statement.hypotheses, *block.statement.general)
    found += f", for any {prose(BOUND)} >= 2 above the givens' constants" * (BOUND in named)
    if tolerance and (threshold := threshold_at(tolerance)) in named:
        found += f", where beyond {prose(threshold)} the givens hold"
        found += f" to within {prose(tolerance)}" * any(TOLERANCE in given.claim.free for given in givens)
    return [f"choose {found}"]


def hidden_logs(block: Block, outcome: Outcome) -> list[str]:
    return list(
        dict.fromkeys(
            f"line {origin.span.line}: `Otilde` "
            + (
                "needs to hide no log"
                if factor is ONE
                else f"needs to hide no more than {prose(factor, False)}"
            )
            for origin, result in zip(block.goals, outcome.goals, strict=True)
            for factor in result.logs
        )
    )


def regime(target: Term, best: BestRate) -> str:
    if best.bound is None:
        return f"the goals cannot be met{clause('when', best.when)}"
    quality = "best" if best.certified else "best found, not certified"
    looseness = " up to logs, slack and poly" if best.loose else ""
    reached = f", by {_chosen(best.choices)}" if best.choices else ""
    return (
        f"{quality}{looseness}: {prose(Claim(target, '<~', best.bound))}{clause('when', best.when)}{reached}"
    )


def regimes(block: Block, outcome: Outcome) -> list[str]:
    return [regime(block.minimize[0], best) for best in outcome.regimes] if block.minimize else []


def uncovered(block: Block) -> list[str]:
    return [
        f"no `when` covers {listed(gap.claims)}, for example {values(_in_order(block, gap.example))}"
        for gap in gaps(block)
    ]


def findings(block: Block, outcome: Outcome) -> list[str]:
    """All that is worth saying beside a verdict, apart from counterexamples."""
    proved = outcome.verdict == PROVED
    return [
        *(constants(block, outcome) if proved else ()),
        *hidden_logs(block, outcome),
        *constants_found(block, outcome),
        *choices_found(outcome),
        *regimes(block, outcome),
        *outcome.withheld,
        *(uncovered(block) if proved else ()),
        *([ON_SOLVERS_WORD] if outcome.solver_trusted else ()),
    ]
