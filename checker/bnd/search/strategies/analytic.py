"""Goals with exp, ln, roots, rounding or sums, whose constants count."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import ctx

from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.context import Context
from bnd.kernel.monotonicity import shape_sign, trend
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, Hypothesis, clamped, sides
from bnd.kernel.terms import ONE, TWO, ZERO, Term, is_whole, substitute, subterms, variables
from bnd.kernel.theories.gamma import SPECIAL_FUNCTIONS
from bnd.kernel.theories.tails import MAY_DIVERGE
from bnd.search.analytic.aims import Aim, Move, Planner
from bnd.search.analytic.constants import constants
from bnd.search.analytic.moves import moves
from bnd.search.analytic.ranges import BITS, Bounds, KnownSign, solutions
from bnd.search.analytic.writing import Script, known
from bnd.search.budget import Budget, giving_way
from bnd.search.refutation.growth import ALONG, WHOLE_ALONG
from bnd.search.sequences.lines import without_choices
from bnd.search.strategies.ends import finished

_STEPS_OF_A_GLANCE, _FEW_STEPS, _STEPS = 40, 150, 500  # aims, of some milliseconds each
_RANKS = {"param": 0, "index": 3, "quantity": 4}  # scales come after parameters, and the chosen ones next
Sources = dict[KnownSign, Fact | None]  # None where the sign is evident


def is_analytic(*terms: Term) -> bool:
    return any(
        part.op in ("exp", "ln", "log", "ceil", "floor", "sum", "pi", *SPECIAL_FUNCTIONS)
        or (part.op == "pow" and not is_whole(part.args[1]))
        for part in subterms(*terms)
    )


def _is_exact(claim: Claim) -> bool:
    return claim.op in ("<", "<=") and all(name.varies or name.op == "param" for name in claim.free)


def _can_be_sampled(claim: Claim) -> bool:
    return _is_exact(claim) and not any(part.op in MAY_DIVERGE for part in subterms(*sides(claim)))


def _stated(context: Context, within: Bounds | None) -> Iterator[tuple[Claim, Fact | None]]:
    """They are read off the statement, since the kernel may not yet see that they are defined.

    A given with provisos counts if the points of a first range meet them.
    """
    statement, goal = context.statement, context.goal
    assert goal
    cases = [claim for claim in context.assumed.values() if claim.plain and claim.op in ("=", "!=")]
    for claim in dict.fromkeys((*statement.assumptions, *goal.when, *cases)):
        gap = claim.right - claim.left
        signs = {"=": [Claim(ZERO, "<=", gap), Claim(ZERO, "<=", -gap)], "!=": [Claim(ZERO, "<", gap**TWO)]}
        yield from ((own, None) for own in signs.get(claim.op, [claim]))
    for position, claim in enumerate(goal.within):
        yield claim, Fact(Axiom("goal_range", (position,)))
    for position, given in enumerate(statement.hypotheses):
        is_due = context.proved.issuperset(range(given.after))
        applies = all(within and _is_exact(own) and within.is_signed(*known(own)) for own in given.provided)
        if is_due and applies and all(map(context.holds, given.when)):
            yield given.claim, Fact(Axiom("hypothesis", (position, 0)), len(given.provided))
    for position in sorted(context.proved):
        earlier = statement.goals[position]
        if not earlier.within and all(map(context.holds, earlier.when)):
            yield earlier.claim, Fact(Axiom("proved", (position,)))
    for scale, value in context.values.items():
        yield Claim(scale, "<=", clamped(scale, value)), Fact(Axiom("chosen", (scale, UPPER)))
        yield Claim(clamped(scale, value), "<=", scale), Fact(Axiom("chosen", (scale, LOWER)))
    yield from ((claim, None if claim.plain else Fact(*case)) for case, claim in context.assumed.items())


def _linked(context: Context, names: frozenset[Term], within: Bounds | None = None) -> Sources:
    """The facts that bear on these variables, and what the sorts of all their variables say."""
    waiting = [(claim, fact) for claim, fact in _stated(context, within) if _can_be_sampled(claim)]
    found: Sources = {}
    while more := [pair for pair in waiting if pair[0].free & names]:
        names = names.union(*[claim.free for claim, _ in more])
        waiting = [pair for pair in waiting if pair not in more]
        found |= {known(claim): fact for claim, fact in more}
    sorts: Sources = {}
    for name in sorted(names, key=repr):
        if name.op != "function" and shape_sign(name) in (POSITIVE, NONNEGATIVE):
            sorts[KnownSign(name, shape_sign(name) == POSITIVE)] = None
        if name.op in ("small", "large") or (name.op == "positive" and name.integer):
            sorts[KnownSign(ONE - name if name.op == "small" else name - ONE, False)] = Fact(
                Axiom("in_range", (name,))
            )
    return found | sorts


def _in_order(names: list[Term], facts: list[KnownSign], chosen: dict[Term, Term]) -> list[Term]:
    """The last is one that no choice mentions, and for which its facts can be solved."""
    order: list[Term] = []

    def merit(name: Term) -> tuple[int, ...]:
        is_used = any(name in value.free for scale, value in chosen.items() if scale in names)
        own = [fact.term for fact in facts if name in fact.term.free] * (name not in chosen)
        unsolved = sum(not solutions(term, name) for term in own)
        joint = [term for term in own if len(term.free) > 1]
        is_bounded = bool(joint) and all(
            (-name in term.args) or (name in term.args and not name.has_unknown) for term in joint
        )
        rank = _RANKS.get(name.op, 1 + (name in chosen))
        return not is_used, rank if name.has_unknown or name in chosen else 0, -unsolved, rank, is_bounded

    while names:
        last = max(reversed(names), key=merit)
        names, facts = [n for n in names if n is not last], [f for f in facts if last not in f.term.free]
        order.insert(0, last)
    return order


class Setting:
    """The range of a goal's variables, with a planner that knows its facts."""

    def __init__(self, context: Context, budget: Budget, sources: Sources, *terms: Term) -> None:
        facts = list(sources)
        names = [name for name in variables(*terms, *[fact.term for fact in facts]) if name.op != "function"]
        chosen = {scale: clamped(scale, value) for scale, value in context.values.items() if scale in names}
        free = [fact for fact in facts if not (source := sources[fact]) or source.axiom.rule != "chosen"]
        self.context, self.sources = context, sources
        self.within = Bounds.of(_in_order(names, free, chosen), free, chosen)
        budget.note(self.within.work)
        around = subterms(*context.statement.terms(), *sides(*context.assumed.values()), *context.signs.known)
        self.planner = Planner(moves, budget, {part.name for part in around})
        for fact, source in sources.items():
            write = partial(Script.note, fact=source) if source else None
            self.planner.grant(Aim(self.within, *fact), Move(write=write))

    def meets(self, aim: KnownSign, steps: int) -> bool:
        is_blind = aim.term.has_unknown and not self.within.signs(aim.term)  # as below a sum of unknowns
        if is_blind or not self.within.points:
            return False
        key = aim, steps, *self.sources  # two strategies may come to the same claim
        return bool(
            self.planner.budget.once(key, lambda: self.planner.meets(Aim(self.within, *aim), steps) or None)
        )

    def script(self) -> Script:
        script = Script(self.context, self.planner, self.within)
        for source in self.sources.values():  # within a claim on the way, this rule speaks of that claim
            if source and source.axiom.rule == "goal_range":
                script.note(source)
        return script


def sampled_range(context: Context, budget: Budget, term: Term) -> Bounds:
    """Of the term's variables, and of those that facts link to them."""
    return Setting(context, budget, _linked(context, term.free), term).within


def fails_at_a_point(context: Context, budget: Budget) -> bool:
    """Whether a goal for `if_curved` does, at a sample point that meets all its givens."""
    assert context.goal
    claim, statement = context.goal.claim, context.statement
    claims = [claim, *[own for given in statement.hypotheses for own in given.claims]]
    if statement.general or not all(map(_can_be_sampled, claims)):
        return False
    return _is_curved(context) and is_hopeless(context, budget)


def is_hopeless(context: Context, budget: Budget) -> bool:
    """Whether an exact goal fails at a sample point, and no line that the points pass over is likely to help.

    A line with unknowns seldom helps with a formula, unless by making its larger side positive.
    """
    assert context.goal
    claim, statement = context.goal.claim, context.statement
    if not claim.free or not all(map(_can_be_sampled, (claim, *context.goal.within))):
        return False
    due = [own for own in (*statement.hypotheses, *statement.general) if own.after <= len(statement.goals)]
    larger_sides = subterms(*[own.claim.right for own in due if own.claim.left.has_unknown])
    if (claim.left, claim.op) == (ZERO, "<") and claim.right in larger_sides:
        return False
    lines: list[Hypothesis | Goal] = [*due, *[statement.goals[position] for position in context.proved]]
    passed_over = [own.claim for own in lines if own.claims[1:] or own.indices]
    passed_over += [own for own, _ in _stated(context, None) if not _can_be_sampled(own)]
    if any(claim.has_unknown or not (own.has_unknown or own.op == "<~") for own in passed_over):
        return False
    with giving_way(), ctx.workprec(BITS):
        within = sampled_range(context, budget, known(claim).term)
        within.points = [p for p in within.points if all(p[name].is_finite() for name in within.names)]
        return not within.allows(*known(claim))
    return False


def _is_tangled(term: Term) -> bool:
    """Such as x^x or 2^ln(x), whose log is not linear in the logs of the variables."""
    if term.op != "pow":
        return False
    base, exponent = term.args
    return bool(base.free & exponent.free) or any(own.op == "ln" and own.free for own in subterms(exponent))


def _is_curved(context: Context) -> bool:
    """Whether it needs no given, and a log or an exponential meets a sum or a number.

    The linear search is slow to give up on these.
    """
    assert context.goal
    claim = context.goal.claim
    parts = [part for part in subterms(*sides(claim)) if part.op != "number"]
    is_bent = any(
        part.op in ("exp", "ln", "sum") or (part.op == "pow" and part.args[1].free) for part in parts
    )
    is_bent |= len(claim.free) == 1 and any(
        part.op == "pow" and part.args[0].op == "add" and not is_whole(part.args[1]) for part in parts
    )
    is_special = any(part.op in SPECIAL_FUNCTIONS for part in parts)
    if not (is_bent or is_special) or not _is_exact(claim):
        return False
    is_bare = not any(name.has_unknown and name.sign != ANY for name in claim.free) and claim.free.isdisjoint(
        context.values
    )
    is_tangled = any(map(_is_tangled, parts))
    return (
        is_bare
        and (is_special or is_tangled or any(part.op in ("add", "sum") or not part.free for part in parts))
        and (claim.op == "<~" or not context.holds(claim))
    )


def if_curved(context: Context, budget: Budget) -> Proof | None:
    """A claim that another strategy makes on its way gets fewer steps."""
    return exactly(context, budget, _FEW_STEPS // budget.depth**2) if _is_curved(context) else None


def otherwise(context: Context, budget: Budget) -> Proof | None:
    return exactly(context, budget, _STEPS)


def exactly(context: Context, budget: Budget, steps: int) -> Proof | None:
    assert context.goal
    claim = context.goal.claim
    if not _is_exact(claim):
        return None
    provisional = [
        given for given in context.statement.hypotheses if given.provided and _is_exact(given.claim)
    ]
    names = claim.free.union(*[given.free for given in provisional if all(map(_is_exact, given.provided))])
    sources = _linked(context, names)
    if not is_analytic(
        *sides(claim, *[given.claim for given in provisional]), *[fact.term for fact in sources]
    ):
        return None
    with ctx.workprec(BITS):
        setting = Setting(context, budget, sources, *sides(claim))
        if provisional:
            setting = Setting(context, budget, _linked(context, names, setting.within), *sides(claim))
        if not setting.meets(known(claim), steps):
            return None
        script = setting.script()
        script.show(*known(claim))
        return script.closed()


def if_below_an_exponential(context: Context, budget: Budget) -> Proof | None:
    """There the constants in the exponents count, and the linear search makes many cases to compare them."""
    assert context.goal
    is_exact = all(given.claim.op != "<~" for given in context.statement.hypotheses)
    is_steep = any(part.op == "exp" and part.varies for part in subterms(context.goal.claim.right))
    return with_a_constant(context, budget, _FEW_STEPS) if is_exact and is_steep else None


def with_a_constant(context: Context, budget: Budget, most_steps: int = _STEPS) -> Proof | None:
    """Guesses the constant of a "<~" for each summand of its left side, and proves that bound exactly."""
    assert context.goal
    claim = context.goal.claim
    if claim.op != "<~" or ALONG in claim.free:  # points cannot follow a witness as far as it goes
        return None
    left = _through_givens(context, claim.left)
    may_cancel = left.op != "add" or any(shape_sign(part) & NEGATIVE for part in left.args)
    bounds = [Claim(part, "<=", claim.right) for part in ((left,) if may_cancel else left.args)]
    sources = _linked(context, left.free | claim.right.free)
    terms = subterms(left, claim.right, *[fact.term for fact in sources])
    is_sharp = any(
        part.varies and (part.op in ("exp", "ln", "sum", *SPECIAL_FUNCTIONS) or _is_moving_power(part))
        for part in terms
    )
    if not is_sharp or not all(map(_is_exact, bounds)):
        return None
    with ctx.workprec(BITS):
        setting = Setting(context, budget, sources, left, claim.right)
        guesses = [list(constants(setting.planner, setting.within, *sides(bound))) for bound in bounds]
        if not all(guesses):
            return None
        script = setting.script()
        steps = min(most_steps, _FEW_STEPS if budget.busy else _STEPS)  # a specialist has other plans to try
        steps = min(steps, _STEPS_OF_A_GLANCE) if WHOLE_ALONG in claim.free else steps  # or another curve
        for bound, own in zip(bounds, guesses, strict=True):
            sharp = (Claim(bound.left, "<=", constant * bound.right) for constant in own)
            found = next((c for c in sharp if setting.meets(known(c), steps)), None)
            if found is None:
                return None
            script.state(found)
        for side in (*[bound.left for bound in bounds], claim.right):  # the linear search takes their logs
            is_strict = setting.within.is_clear_of_zero(side)
            if setting.meets(KnownSign(side, is_strict), _FEW_STEPS):
                script.show(side, is_strict)
    return finished(script)


def prove(context: Context, budget: Budget) -> Proof | None:
    """For the range of a choice, it is mostly enough that the earlier choices are in theirs."""
    return with_a_constant(without_choices(context), budget)


def _is_moving_power(term: Term) -> bool:
    return term.op == "pow" and term.args[1].varies


def _through_givens(context: Context, term: Term) -> Term:
    """With each quantity at its bound, where that bound hides a constant."""
    givens = [given.claim for given in context.statement.hypotheses if given.claim.op == "<~"]
    exact = [given.claim for given in context.statement.hypotheses if given.claim.op != "<~"]
    for _ in context.statement.hypotheses:
        for given in (*givens, *[own for own in exact if any(g.left in own.right.free for g in givens)]):
            name = given.left
            if (
                name.has_unknown
                and name in term.free
                and name not in given.right.free
                and not trend(term, name) & NEGATIVE
            ):
                term = substitute(term, {name: given.right})
    return term
