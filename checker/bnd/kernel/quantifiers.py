"""The order in which the variables of a statement are fixed, and what each may depend on.

A hidden constant is exp(c) for a "hidden" variable c >= 0. A bound that the proof sets is exp(T) for a "tier"
variable T, which is taken large enough for all constants of lower tiers; the goal's own is the highest.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from bnd.kernel.monotonicity import trend
from bnd.kernel.region import NEGATIVE, Limits
from bnd.kernel.statement import Claim, Hypothesis, Statement, sides
from bnd.kernel.terms import MINUS_ONE, ONE, SCALES, UNKNOWNS, Term, make, number, variable, variables

MARGIN, TINY = variable("margin", "tiny"), variable("tiny", "tiny")  # before a given's slack, and last of all
SMALL = variable("tolerance", "tiny")  # the `TOLERANCE` of a goal that hides no constant
GOAL_TIER = 10**9  # above any number of lemmas and provisos
CONSTANT_TIER = GOAL_TIER // 2  # of a goal's `CONSTANT`
# A line that mentions these says: there is a CONSTANT >= 1 such that, for each small TOLERANCE, there is a
# THRESHOLD >= 1 with which it holds. One that holds as n -> inf has THRESHOLD <= n as a proviso or a range.
CONSTANT, TOLERANCE, THRESHOLD = (
    variable(name, "placeholder") for name in ("constant", "tolerance", "threshold")
)
PLACEHOLDERS = frozenset((CONSTANT, TOLERANCE, THRESHOLD))
FOR_ALL, THERE_IS, SMALL_ENOUGH, LARGE_ENOUGH = "for all", "there is", "small enough", "large enough"


def nearness(name: Term, is_rising: bool) -> Claim:
    """That it is beyond the threshold, on its way to infinity or to zero."""
    return Claim(THRESHOLD, "<=", name if is_rising else ONE / name)


def approach(claim: Claim) -> tuple[Term, bool] | None:
    """The arguments of `nearness`, if the claim is one."""
    if claim.left is not THRESHOLD or claim.op != "<=":
        return None
    is_falling = claim.right.op == "pow" and claim.right.args[1] is MINUS_ONE
    return claim.right.args[0] if is_falling else claim.right, not is_falling


@lru_cache(1024)
def tier(level: int) -> Term:
    return make("tier", (), "tier", indices=(number(level),))


@lru_cache(1024)
def hidden(line: str, position: int, level: int = 0) -> Term:
    """Of a "given" or a "goal", or of its threshold. It may depend on the tier of this level."""
    return make("hidden", (), line, indices=(number(position), number(level)))


def threshold(*terms: Term) -> Term:
    """A hidden constant that may depend on all the constants in these terms."""
    names = [name for name in variables(*terms) if not name.varies]
    highest = max([level(name) - 1 for name in names] + [0]) // 2
    return make("hidden", (), "threshold", indices=(*names, number(highest)))


@lru_cache(1024)
def level(atom: Term) -> int:
    """Orders the constants: each tier comes after the one below it, and before what depends on it."""
    constants = (name for name in atom.free if name.op in ("tier", "hidden"))
    return max((2 * int(c.indices[-1].value) + (1 if c.op == "tier" else 2) for c in constants), default=0)


@lru_cache(1024)
def _limits_in(left: Term, bound: Term, *provisos: Term) -> tuple[tuple[Term, ...], ...]:
    """A given's slacks, its degrees, and those of its degrees that may not be raised."""
    names = variables(*[term for term in (left, bound, *provisos) if term.has_limit])
    slacks, degrees = (tuple(name for name in names if name.op == sort) for sort in ("slack", "degree"))
    elsewhere = left.free.union(*[term.free for term in provisos])
    return slacks, degrees, tuple(n for n in degrees if n in elsewhere or trend(bound, n) & NEGATIVE)


class Quantifier(NamedTuple):
    kind: str
    variable: Term
    sees: tuple[Term, ...] | None = None  # all that it may depend on, if not all that comes before it


class Prefix:
    """`chosen_degrees` are those of the choices, in the order in which a certificate takes them large."""

    def __init__(self, statement: Statement, chosen_degrees: tuple[Term, ...] = ()) -> None:
        self.statement, self._chosen_degrees = statement, chosen_degrees

    def __iter__(self) -> Iterator[Quantifier]:
        statement = self.statement
        own = [index for goal in statement.goals for index in goal.indices]
        yield from (Quantifier(FOR_ALL, name) for name in self.parameters if name not in own)
        for name, (_, kind) in self.limits.items():
            yield Quantifier({"small": SMALL_ENOUGH, "large": LARGE_ENOUGH, "any": FOR_ALL}[kind], name)
        for choice in statement.choices:
            yield Quantifier(THERE_IS, choice.scale, self.seen_by_a_choice)
        yield from (Quantifier(FOR_ALL, name) for name in self.parameters if name in own)
        for position, given in enumerate(statement.hypotheses):
            if given.claim.op == "<~":
                yield Quantifier(FOR_ALL, hidden("given", position), self.seen_by_a_given(given))
        for position, goal in enumerate(statement.goals):
            if goal.claim.op == "<~":
                yield Quantifier(THERE_IS, hidden("goal", position), self.seen_by_a_constant(goal.claim))
        chosen = {choice.scale for choice in statement.choices}
        for name in self._variables:
            if name.op in (*SCALES, "index", *UNKNOWNS) and name not in chosen and not name.function:
                yield Quantifier(FOR_ALL, name)

    @cached_property
    def _variables(self) -> list[Term]:
        return variables(*self.statement.terms())

    @cached_property
    def parameters(self) -> tuple[Term, ...]:
        return tuple(name for name in self._variables if name.op == "param")

    def seen_by_a_constant(self, claim: Claim) -> tuple[Term, ...]:
        return self.parameters if claim.depends is None else claim.depends

    def seen_by_a_given(self, given: Hypothesis) -> tuple[Term, ...]:
        slacks = [name for name in variables(*sides(*given.claims)) if name.op == "slack"]
        return (*self.seen_by_a_constant(given.claim), *slacks)

    @cached_property
    def seen_by_a_choice(self) -> tuple[Term, ...]:
        """No quantity, no hidden constant and no index."""
        limits = [name for name in self.limits if name.op == "degree" or name is MARGIN]
        own = {index for goal in self.statement.goals for index in goal.indices}
        return (*[n for n in self._variables if n.op in ("param", *SCALES) and n not in own], *limits)

    @cached_property
    def limits(self) -> Limits:
        """A degree in a given is not ours to pick, and may depend on that given's slack.

        Where a higher degree only weakens the given, the given also holds for all that are large enough.
        """
        statement = self.statement
        early: list[Term] = []
        slacks: list[Term] = []
        late: list[Term] = []
        rigid: set[Term] = set()
        for given in (*statement.hypotheses, *[g for g in statement.general if g.indices[0].op == "index"]):
            terms = sides(given.claim, *given.provided)
            if any(term.has_limit for term in terms):
                own, degrees, fixed = _limits_in(*terms)
                slacks += own
                (late if own else early).extend(degrees)
                rigid.update(fixed)
        written = [choice.value for choice in statement.choices if choice.value]
        written += sides(*[claim for goal in statement.goals for claim in goal.claims])
        ours = [name for name in variables(*[t for t in written if t.has_limit]) if name.op == "degree"]
        rigid.update(set(ours) & {*early, *late})
        margin = [MARGIN] if any(choice.value is None for choice in statement.choices) else []
        chosen = [name for name in self._chosen_degrees if name.op == "degree"]
        # A slack may depend on a goal's tolerance only if no degree, and so no choice, depends on the slack.
        small = [SMALL] * any(TOLERANCE in goal.claim.free for goal in statement.goals)
        last = (*slacks, *late, *chosen, *ours, *small) if late or chosen or ours else (*small, *slacks)
        limits: Limits = {}
        for name in (*[n for n in early if n not in late], *margin, *last, TINY):
            kind = "small" if name.op != "degree" else "any" if name in rigid else "large"
            limits.setdefault(name, (len(limits), kind))
        return limits
