"""Finds values for the chosen parameters: numbers, or powers of a bound on all other constants."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product, takewhile

from flint import fmpq

from bnd.kernel.check import check
from bnd.kernel.constants import BOUND, with_constants
from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import trend
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Choice, Statement
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    Term,
    add,
    ceil,
    is_integer,
    maximum,
    minimum,
    mul,
    number,
    substitute,
    subterms,
)
from bnd.search.budget import Budget, Care, Undecided, giving_way
from bnd.search.outcome import PROVED, REFUTED, Outcome, Piece
from bnd.search.parameters.domain import Domain
from bnd.search.proofs.proving import certified
from bnd.search.verdicts import all_unknown, refuted_jointly

_POWERS = (1, 2, 4)  # of a number or of the bound. Beyond these, the exponents of the statement are tried
_STEPS = (600, 6000)  # for one set of values, in each round: values that work mostly need a hundred
_BEFORE_A_WITNESS = 2  # sets of values: most true theorems hold with one of the first
Values = tuple[Term, ...]
Decide = Callable[[Statement], Outcome]


def decide_with_constants(statement: Statement, seconds: float, decide: Decide) -> Outcome:
    """Values that fail refute nothing, unless they were written."""
    chosen = [choice.scale for choice in statement.constants if not choice.value]
    if not chosen:
        return with_open_scales(statement, decide(with_constants(statement, (), False)), decide)
    budget = Budget(seconds)
    rounds = ((steps, values) for steps in _STEPS for values in _Values(statement, chosen))
    for count, (steps, values) in enumerate(takewhile(lambda _: not budget.is_spent(), rounds)):
        if count == _BEFORE_A_WITNESS and (outcome := _refuted(statement, budget, Care.LOOK)):
            return outcome
        with suppress(Undecided, Rejected):
            fixed = with_constants(statement, values)
            if _is_promising(fixed, budget.capped(steps)) and (
                outcome := _lifted(statement, values, decide(fixed))
            ):
                return replace(outcome, constants=(*map(Choice, chosen, values), *outcome.constants))
    names = ", ".join(f"`{name.name}`" for name in chosen)
    reason = f"no value of {names} was found with which all the goals hold"
    return _refuted(statement, Budget(seconds), Care.THOROUGH) or all_unknown(statement, reason)


def _refuted(statement: Statement, budget: Budget, care: Care) -> Outcome | None:
    from bnd.search.refutation.refuting import refute_each_choice

    with suppress(Undecided, Rejected):
        if found := refute_each_choice(statement, budget, care):
            return refuted_jointly(statement, found)
    return None


def with_open_scales(statement: Statement, blind: Outcome, decide: Decide) -> Outcome:
    """`blind` is the outcome with choices that do not see the givens' constants. An exact goal may need to.

    A curve along which no choice meets some `<~` goals stands: its quantities are fixed before the choice.
    """
    goals = [statement.goals[p] for g in blind.goals if g.counterexample for p in g.counterexample.conflict]
    stands = blind.verdict == REFUTED and all(goal.claim.op == "<~" or goal.claim.plain for goal in goals)
    if blind.verdict == PROVED or stands or all(choice.value for choice in statement.choices):
        return blind
    seeing = with_constants(statement, ())
    second = blind if seeing.hypotheses == statement.hypotheses else decide(seeing)
    if outcome := _lifted(statement, (), second):
        return outcome
    # The constant of a given with slack, a `poly` or a proviso is still hidden from the choice.
    is_hidden = any(g.claim.op == "<~" and g.claim.has_unknown for g in (*seeing.hypotheses, *seeing.general))
    if blind.verdict == REFUTED and (is_hidden or second.verdict != REFUTED):
        return all_unknown(
            statement, "no choice was found, and one may depend on the constants of the givens"
        )
    return blind


def _lifted(statement: Statement, values: Values, outcome: Outcome) -> Outcome | None:
    """From the statement with these values to the one that chooses them."""
    if outcome.verdict != PROVED or not outcome.certificate:
        return None
    certificate = outcome.certificate._replace(constants=values, is_bounded=True)
    ledgers = check(statement, certificate).ledgers
    if not all(ledger.complete for ledger in ledgers):
        return None
    goals = tuple(
        replace(goal, depends=tuple(n for n in statement.parameters if n in ledger.depends), constant=None)
        for goal, ledger in zip(outcome.goals, ledgers, strict=True)
    )
    [piece, *others] = outcome.pieces or [Piece((), ())]
    scales = () if others or piece.when else piece.checked
    return replace(outcome, goals=goals, certificate=certificate, constants=scales, pieces=())


def _is_promising(fixed: Statement, budget: Budget) -> bool:
    """Spares the search for a counterexample."""
    if not all(choice.value for choice in fixed.choices):
        return True
    try:
        return certified(fixed, budget, patient=False, with_strategies=True) is not None
    except Undecided:
        return False


class _Values:
    def __init__(self, statement: Statement, chosen: list[Term]) -> None:
        self._statement, self._chosen = statement, chosen
        self._demands = [goal.claim for goal in statement.goals if goal.claim.plain and goal.claim.op != "<~"]
        self._sign = Assumed([*statement.assumptions, *self._demands]).sign
        self._own = {choice.scale for choice in statement.constants}
        self._terms = [term for term in statement.terms() if term.varies]
        self._hides = any(given.claim.op == "<~" for given in (*statement.hypotheses, *statement.general))

    def __iter__(self) -> Iterator[Values]:
        seen: set[Values] = set()
        for values in self._all():
            values = tuple(
                ceil(value) if name.integer and not is_integer(value) else value
                for name, value in zip(self._chosen, values, strict=True)
            )
            if values not in seen:
                seen.add(values)
                yield values

    def _all(self) -> Iterator[Values]:
        with giving_way():
            point = Domain((*self._statement.assumptions, *self._demands)).find()
            yield from [tuple(point.get(name, ONE) for name in self._chosen)] if point else ()
        for way in product(*map(self._ways, self._chosen)):
            for size in self._sizes():
                yield tuple(map(self._towards, self._chosen, way, [size] * len(way)))
                for first in range(len(way)) if len(way) > 1 else ():  # one may have to outdo the others
                    sizes = [
                        size if position == first else size ** number(_POWERS[-1])
                        for position in range(len(way))
                    ]
                    yield tuple(map(self._towards, self._chosen, way, sizes))
        ends = [
            [*self._ends(name, False), *self._ends(name, True), *self._exponents()] for name in self._chosen
        ]
        yield from product(*ends)

    def _ways(self, name: Term) -> list[bool]:
        """Whether a large value is wanted, or a small one: the likelier first."""
        values: dict[Term, Term] = {}
        for choice in self._statement.choices:
            values[choice.scale] = substitute(choice.value or choice.scale, values)
        claims = self._statement.claims()
        rooms = [substitute(c.right - c.left, values) for c in claims if c.op != "<~" and c.varies]
        trends = [trend(room, name, self._sign) & NONZERO for room in rooms]
        is_large = trends.count(POSITIVE) > trends.count(NEGATIVE) and all(
            name not in v.free for v in values.values()
        )
        is_large |= any(
            scale.op == "large" and trend(v, name, self._sign) & POSITIVE for scale, v in values.items()
        )
        is_large |= name.name[0].isupper() and NEGATIVE not in trends
        return [is_large, not is_large]

    def _ends(self, name: Term, is_upper: bool) -> list[Term]:
        pairs = [(c.left, c.right) if is_upper else (c.right, c.left) for c in self._demands if "<" in c.op]
        return [end for own, end in pairs if own is name and self._own.isdisjoint(end.free)]

    def _towards(self, name: Term, is_large: bool, size: Term) -> Term:
        """Near an end of the range that its assumptions leave, by the factor `size`."""
        lows, highs = self._ends(name, False), self._ends(name, True)
        low, high = maximum(*lows) if lows else None, minimum(*highs) if highs else None
        if low and high:
            width = high if low is ZERO else high - low
            return high - width / size if is_large else low + width / size
        if high:
            return high - (ONE / size if is_large else size)
        return (low or ZERO) + (size if is_large or name.integer else ONE / size)

    def _exponents(self) -> list[Term]:
        powers = [part.args[1] for part in subterms(*self._terms) if part.op == "pow" and part.args[0].varies]
        sizes = [-e if self._sign(e) == NEGATIVE else e for e in powers if self._is_given(e)]
        return list(dict.fromkeys(e for e in sizes if self._sign(e) == POSITIVE))

    def _is_given(self, term: Term) -> bool:
        return term.plain and self._own.isdisjoint(term.free) and PLACEHOLDERS.isdisjoint(term.free)

    def _factors(self) -> list[Term]:
        """Each is at least 1, and at least a constant factor of the statement or its inverse."""
        products = [part for part in subterms(*self._terms) if part.op in ("mul", "add") and part.varies]
        factors = [arg for part in products for arg in part.args if self._is_given(arg)]
        values = [abs(factor.value) for factor in factors if factor.op == "number" and factor.value]
        largest = max([fmpq(1), *values, *[1 / value for value in values]])
        others = [factor for factor in dict.fromkeys(factors) if factor.free]
        sizes = [maximum(f, ONE / f) for f in others if self._sign(f) == POSITIVE]
        sizes += [maximum(ONE, f, -f) for f in others if self._sign(f) != POSITIVE]
        return [number(int(largest.ceil())), *sizes]

    def _sizes(self) -> Iterator[Term]:
        base = BOUND if self._hides else TWO
        whole = mul(base, *self._factors())
        inverses = [
            ONE / exponent for exponent in self._exponents() if exponent.free or exponent.value < HALF.value
        ]
        if whole.free <= {BOUND} and not any(inverse.free for inverse in inverses):
            yield from (base ** number(power) for power in _POWERS)
        for power in _POWERS:
            yield whole ** (number(power) * add(ONE, *inverses)) if inverses else whole ** number(power)
