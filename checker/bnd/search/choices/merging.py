"""Joins the cases that a search happened to make into the few that a person would state."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from bnd.analysis.length import is_negative
from bnd.analysis.simplification import Simplifier
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.terms import ZERO, Term, add
from bnd.search.budget import Budget, Undecided
from bnd.search.outcome import Piece
from bnd.search.parameters.domain import Domain
from bnd.search.parameters.simplifying import DomainSimplifier
from bnd.search.refutation.instances import is_true

Result = TypeVar("Result")
Case = tuple[tuple[Claim, ...], Result]


class _Cases:
    """Tells whether conditions meet. Mostly a point seen before settles it, or their wording."""

    def __init__(self, assumptions: tuple[Claim, ...], budget: Budget | None) -> None:
        self._domain, self._budget = Domain(assumptions), budget
        self._points: list[dict[Term, Term]] = []
        self._truths: dict[tuple[Claim, int], bool] = {}
        self._empty: list[frozenset[Claim]] = []

    def _holds_at(self, claim: Claim, position: int) -> bool:
        if (claim, position) not in self._truths:
            point = self._points[position]
            self._truths[claim, position] = claim.free <= point.keys() and is_true(claim, point)
        return self._truths[claim, position]

    def meet(self, *claims: Claim) -> bool:
        """True also where that is undecided."""
        asked = frozenset(claims)
        if any(map(asked.issuperset, self._empty)) or any(claim.negated() in asked for claim in claims):
            return False
        if self._budget:
            self._budget.spend()
        try:
            if any(all(self._holds_at(c, position) for c in claims) for position in range(len(self._points))):
                return True
            point = self._domain.find(*dict.fromkeys(claims))
        except Undecided:
            return True
        if point is None:
            self._empty.append(asked)
        else:
            self._points.append(point)
        return point is not None

    def imply(self, when: Sequence[Claim], wider: Sequence[Claim]) -> bool:
        return not any(self.meet(*when, claim.negated()) for claim in wider)


def merged(
    assumptions: tuple[Claim, ...],
    cases: list[Case[Result]],
    serves: Callable[[Result, Case[Result]], bool],
    budget: Budget | None = None,
) -> list[Case[Result]]:
    """The cases cover the assumptions. Each drops conditions, to grow over those that its result `serves`."""
    known = _Cases(assumptions, budget)
    grown: list[Case[Result]] = []
    # The cases with an equation are the thinnest, and the likeliest to be covered by then.
    for when, result in sorted(cases, key=lambda case: (equations(case[0]), len(case[0]))):
        if any(serves(other, (when, result)) and known.imply(when, wider) for wider, other in grown):
            continue
        kept = list(when)
        for claim in reversed(when):
            rest = [other for other in kept if other is not claim]
            gained = (case for case in cases if known.meet(*rest, claim.negated(), *case[0]))
            if all(serves(result, case) for case in gained):
                kept = rest
        grown = [(w, r) for w, r in grown if not (serves(result, (w, r)) and known.imply(w, kept))]
        grown.append((tuple(kept), result))
    simplifier = DomainSimplifier(assumptions)
    return [(tuple(map(simplifier.condition, readable(when))), result) for when, result in grown]


def equations(when: tuple[Claim, ...]) -> int:
    return sum(claim.op == "<=" and Claim(claim.right, "<=", claim.left) in when for claim in when)


def readable(when: Sequence[Claim]) -> tuple[Claim, ...]:
    """`0 < s - 2*r + 1` becomes `2*r < s + 1`, and two opposite inequalities an equation."""
    found: list[Claim] = []
    for claim in when:
        parts = _summands(claim.right) + [-part for part in _summands(claim.left)]
        left = add(*[-part for part in parts if is_negative(part)])
        right = add(*[part for part in parts if not is_negative(part)])
        opposite = Claim(right, "<=", left)
        if claim.op == "<=" and opposite in found:
            found[found.index(opposite)] = Claim(left, "=", right) if left.free else Claim(right, "=", left)
        else:
            found.append(Claim(left, claim.op, right))
    return tuple(found)


def _summands(term: Term) -> list[Term]:
    return list(term.args) if term.op == "add" else [] if term is ZERO else [term]


def tidy_choices(choices: Sequence[Choice], simplifier: Simplifier) -> tuple[Choice, ...]:
    return tuple(Choice(choice.scale, choice.value and simplifier.tidy(choice.value)) for choice in choices)


def merged_pieces(statement: Statement, pieces: list[Piece]) -> tuple[Piece, ...]:
    cases = [(piece.when if len(pieces) > 1 else (), piece.choices) for piece in pieces]
    checked = pieces[0].checked if len({piece.choices for piece in pieces}) == 1 else ()
    return tuple(
        Piece(when, tidy_choices(choices, DomainSimplifier((*statement.assumptions, *when))), checked)
        for when, choices in merged(statement.assumptions, cases, lambda found, case: found == case[1])
    )
