"""What kind of argument a stretch of a certificate is."""

from __future__ import annotations

from contextlib import suppress

from bnd.kernel.binders import has_range
from bnd.kernel.certificate import (
    AskSolver,
    Cases,
    Combination,
    Compact,
    Explicit,
    Have,
    Induction,
    Instantiate,
    Pointwise,
    Products,
    Recall,
)
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ZERO, Term, subterms
from bnd.render.explanation.citing import (
    DENIAL,
    TACIT,
    all_within,
    axioms_of,
)
from bnd.search.interface import ROUNDING_RULES

_ARITHMETIC = (
    "hypothesis",
    "proved",
    "chosen",
    "unclamped",
    "monotone",
    "moved",
    "tangent",
    "log_below_power",
)
_FEW_PRODUCTS = 20


def settled(visits: list[Visit]) -> Context:
    """With the signs that a proof derives before it turns to its claim, which hold all over its range."""
    for visit in visits[:-1]:
        is_a_fact = isinstance(visit.step, Cases) and None in visit.branches
        if (visit.branches and not is_a_fact) or any(
            DENIAL[0] in axioms_of(own) for own in all_within([visit])
        ):
            return visit.context
    return visits[-1].context


def as_the_goal(goal: Goal, context: Context) -> dict[Term, Term]:
    """The renaming of its indices that makes it the goal of this context, if there is one."""
    if not context.goal or len(goal.indices) != len(context.goal.indices):
        return {}
    names = dict(zip(goal.indices, context.goal.indices, strict=True))
    is_same = [own.substituted(names) for own in (goal.claim, *goal.within)] == [
        context.goal.claim,
        *context.goal.within,
    ]
    return names if is_same else {}


def is_by_its_ends(visits: list[Visit], goal: Goal) -> bool:
    """Whether the claim, in one scale, is shown near the ends of its range and on a compact set."""
    compact = [visit.step for visit in visits if isinstance(visit.step, Compact)]
    haves = [visit.step.goal for visit in visits if isinstance(visit.step, Have)]
    return (
        any(
            len(step.values) == 1 and step.claim.substituted(dict(step.values)) == goal.claim
            for step in compact
        )
        and any(own.claim == goal.claim for own in haves)
        and all(own.claim == goal.claim or own.claim.op != "<~" for own in haves)
    )


def has_few_values(goal: Goal) -> bool:
    """Whether it is a `<~` between formulas in one integer, whose range has constant ends."""
    moving = {name for name in goal.claim.free if name.varies}
    if (
        goal.claim.op != "<~"
        or len(goal.indices) != 1
        or moving - {*goal.indices}
        or not goal.indices[0].integer
    ):
        return False
    [index] = goal.indices
    return all(
        any(
            c.left.plain and c.right is index if is_low else c.right.plain and c.left is index
            for c in goal.within
        )
        for is_low in (True, False)
    )


def is_a_triangle(claim: Claim, visits: list[Visit]) -> bool:
    """Whether it bounds the size of a polynomial by the sizes of its terms, by going through their signs."""
    if claim.op != "<=" or claim.left.op != "abs" or claim.right.op != "add" or not claim.has_unknown:
        return False
    rules = {axiom.rule for visit in all_within(visits) for axiom in axioms_of(visit)}
    unknown = [part for part in claim.right.args if part.has_unknown]
    has_sizes = all(any(own.op == "abs" for own in subterms(part)) for part in unknown)
    return (
        bool(unknown) and has_sizes and rules <= {*TACIT, "hypothesis"} - {"root", "mean_value", "enclosed"}
    )


def is_arithmetic(visits: list[Visit]) -> bool:
    """Whether a proof takes no derivative, no enclosure, no induction, and few products."""
    rules = [axiom.rule for visit in all_within(visits) for axiom in axioms_of(visit)]
    is_direct = not any(
        isinstance(visit.step, Induction | Compact | Pointwise) for visit in all_within(visits)
    )
    return (
        is_direct
        and {*rules} <= {*TACIT, *_ARITHMETIC, *ROUNDING_RULES} - {"mean_value", "enclosed"}
        and rules.count("multiplied_out") <= _FEW_PRODUCTS
    )


def is_one_sum(visits: list[Visit]) -> bool:
    """Whether a proof only adds up facts, which is a chain as it stands."""
    return all(isinstance(own.step, Combination | Instantiate | Recall) for own in visits)


def instantiated(visits: list[Visit]) -> list[int]:
    """The positions of the lines with indices that a proof draws on, of those that are known at its start."""
    steps = [visit.step for visit in all_within(visits) if isinstance(visit.step, Instantiate)]
    known = len(visits[0].context.statement.general)
    return list(dict.fromkeys(step.position for step in steps if step.position < known))


def splits_a_sum(visit: Visit) -> bool:
    return isinstance(visit.step, Cases) and visit.step.axiom.rule == "largest_summand"


def applies(visit: Visit) -> bool:
    """Whether it shows that the proviso of a hypothesis is met."""
    return isinstance(visit.step, Cases) and visit.step.axiom.rule == "hypothesis" and len(visit.claims) > 1


def is_nil(visit: Visit, case: int) -> bool:
    """Whether the case is that a quantity vanishes, which only logarithms need to tell apart."""
    claim = visit.claims[case]
    is_a_quantity = claim.left.op == "quantity" or has_range(claim.left)
    is_zero = (claim.op, claim.right) == ("<=", ZERO) and visit.context.holds(Claim(ZERO, "<=", claim.left))
    return is_a_quantity and is_zero


def is_deep(step: Products | AskSolver) -> bool:
    """Whether it takes more than adding up assumptions."""
    return isinstance(step, AskSolver) or any(sum(t.op != "number" for t in part) > 1 for part in step.parts)


def are_plain(claims: tuple[Claim, ...]) -> bool:
    return all(claim.plain for claim in claims)


def only_denies(visit: Visit) -> bool:
    """Whether the case that is left just says that the claim fails."""
    closed = [branch for branch in visit.branches if branch is not None]
    if len(closed) != 1 or len(closed[0]) != 1 or not isinstance(closed[0][0].step, Combination):
        return False
    return len(axioms := axioms_of(closed[0][0])) == 2 and set(axioms) == {DENIAL[0], *axioms_of(visit)}


def chains(visit: Visit, rest: list[Visit]) -> int:
    """How many facts the chains at the ends of the tree would cite, if it branches here."""

    def ends(visits: list[Visit]) -> int:
        cases = [branch for own in visits if isinstance(own.step, Cases) for branch in own.branches if branch]
        last = axioms_of(visits[-1]) if isinstance(visits[-1].step, Combination) else []
        return sum(map(ends, cases)) + len(last) * (DENIAL[0] in last and len(last) > 2)

    here = sum(ends(branch) for branch in visit.branches if branch)
    return here and here + (ends(rest) if rest else 0)


def next_line(context: Context, goal: Goal) -> tuple[str, int]:
    """Where the kernel puts a claim once it is proved."""
    statement = context.statement
    return ("general", len(statement.general)) if goal.indices else ("hypothesis", len(statement.hypotheses))


def essence(context: Context, goal: Goal) -> object:
    """Claims that differ only in where their terms stand have the same."""
    claim = goal.claim
    with suppress(Rejected):
        if claim.op in ("<", "<=") and not goal.indices:
            return claim.op, frozenset(context.forms.value(claim.right - claim.left).items()), goal.when
    return goal


def named_next(key: tuple[str, int], rest: list[Visit]) -> Visit | None:
    """The step that names the constant of this line, if no other claim comes first."""
    for visit in rest:
        if isinstance(step := visit.step, Explicit) and (step.is_general, step.position) == (
            key[0] == "general",
            key[1],
        ):
            return visit
        if isinstance(step, Have | Induction):
            break
    return None


def differentiated(key: tuple[str, int], rest: list[Visit]) -> Term | None:
    """The formula whose derivative this line is about."""
    for rule, args in (axiom for visit in rest for axiom in axioms_of(visit)):
        if rule == "mean_value" and ("general", args[1]) == key and isinstance(args[0], Term):
            return args[0]
    return None


def is_compared(key: tuple[str, int], rest: list[Visit]) -> bool:
    """Whether this line is the differential inequality of a comparison, whose sentence says it."""
    axioms = (axiom for visit in rest for axiom in axioms_of(visit))
    return any(rule == "comparison" and ("general", args[-1]) == key for rule, args in axioms)


def needs_no_case(outside: Context, visits: list[Visit]) -> bool:
    """Whether the proof of a case only adds up instances of rules that hold outside it too."""
    with suppress(Rejected):
        return (
            len(visits) == 1
            and isinstance(visits[0].step, Combination)
            and all(map(outside.clause, axioms_of(visits[0])))
        )
    return False
