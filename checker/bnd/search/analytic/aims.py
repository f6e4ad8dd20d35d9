"""The search: each aim is that a term is not negative, and each move trades an aim for simpler ones."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NONNEGATIVE, POSITIVE
from bnd.kernel.terms import Term, make, variable
from bnd.search.analytic.ranges import Bounds, KnownSign
from bnd.search.budget import Budget

if TYPE_CHECKING:
    from bnd.search.analytic.writing import Script

_DEEPEST = 40
_SIZE_OF_A_STEP = 40  # nodes: a longer term takes longer, and is less likely to lead anywhere
_WORK_OF_AN_AIM, _SIZE_OF_WORK = 5, 4  # and one more for so many nodes
_FAIR_TRIAL = 30  # aims that any move may try, while so many are left


class Aim(NamedTuple):
    within: Bounds
    term: Term
    strict: bool = False

    @property
    def op(self) -> str:
        return "<" if self.strict else "<="

    @property
    def sign(self) -> int:
        return POSITIVE if self.strict else NONNEGATIVE

    def at(self, term: Term, strict: bool = False) -> Aim:
        return Aim(self.within, term, strict)


class Move(NamedTuple):
    """Once the `needs` are shown and `write` has run, the aim's term equals `other`, of evident sign."""

    needs: Sequence[Aim] = ()
    other: Term | None = None  # or else the aim itself is evident by then
    write: Callable[[Script], None] | None = None  # it shows the needs that lie in a narrower range
    is_rewriting: bool = False  # it loses nothing, so no other move needs a turn


def plus(*terms: Term) -> Term:
    """Keeps each part whole, as its sign is known."""
    return make("add", terms) if len(terms) > 1 else terms[0]


def times(*terms: Term) -> Term:
    return make("mul", terms) if len(terms) > 1 else terms[0]


class Planner:
    """Depth first. A move gets only a part of the steps that are left, so that others have their turn."""

    def __init__(
        self, moves: Callable[[Planner, Aim], Iterator[Move]], budget: Budget, taken: set[str]
    ) -> None:
        self._moves, self.budget, self._taken = moves, budget, taken
        self.hints: dict[KnownSign, Callable[[Aim], Move]] = {}  # for terms whose sign a rule gives
        self.spent = 0
        self.unwritten: list[Aim] = []  # those whose steps a script is in the middle of
        self._found: dict[Aim, tuple[int, Aim, Move]] = {}
        self._failed: dict[Aim, int] = {}  # with so many steps
        self._open: list[Aim] = []
        self._cases: dict[tuple[Bounds, KnownSign, KnownSign | None], Bounds] = {}

    def grant(self, aim: Aim, move: Move) -> None:
        self._found.setdefault(aim, (len(self._found), aim, move))

    def case(self, within: Bounds, fact: KnownSign, without: KnownSign | None = None) -> Bounds:
        if (within, fact, without) not in self._cases:
            self._cases[within, fact, without] = case = within.with_case(fact, without)
            self.budget.note(case.work)
            self.grant(Aim(case, *fact), Move())
        return self._cases[within, fact, without]

    def over(self, within: Bounds, index: Term, facts: Sequence[KnownSign]) -> Bounds:
        """With one more variable, of which the script notes these facts."""
        wider = within.with_index(index, facts)
        for fact in facts:
            self.grant(Aim(wider, *fact), Move())
        return wider

    def new_index(self, within: Bounds, integer: bool = False) -> Term:
        taken = self._taken | {name.name for name in within.names}
        letters = "kjil" if integer else "tsuv"
        names = (letter + "'" * primes for primes in range(len(taken) + 1) for letter in letters)
        return variable(next(name for name in names if name not in taken), "index", integer)

    def found(self, aim: Aim) -> tuple[Aim, Move] | None:
        """This aim or a stronger one, with its move: the first that was met, so none rests on itself."""
        within: Bounds | None = aim.within
        entries = []
        while within:
            entries += [self._found.get(Aim(within, aim.term, strict)) for strict in (aim.strict, True)]
            within = within.parent
        first = min(filter(None, entries), key=lambda entry: entry[0], default=None)
        return first[1:] if first else None

    def meets(self, aim: Aim, steps: int) -> bool:
        if self.found(aim):
            return True
        if not shape_sign(aim.term) & ~aim.sign:
            self.grant(aim, Move())
            return True
        is_stale = 2 * self._failed.get(aim, 0) >= steps or len(self._open) > _DEEPEST
        if is_stale or aim in self._open or not aim.within.allows(aim.term, aim.strict):
            return False
        self.spent += 1 + aim.term.size // _SIZE_OF_A_STEP
        self.budget.spend(work=_WORK_OF_AN_AIM + aim.term.size // _SIZE_OF_WORK)
        self._open.append(aim)
        try:
            is_met = self._tries(aim, self.spent + steps - 1)
        finally:
            self._open.pop()
        if not is_met:
            self._failed[aim] = steps
        return is_met

    def _tries(self, aim: Aim, last_step: int) -> bool:
        hint = self.hints.get(KnownSign(aim.term, True)) or self.hints.get(KnownSign(aim.term, aim.strict))
        try:
            for move in chain([hint(aim)] if hint else (), self._moves(self, aim)):
                left = last_step - self.spent
                is_only = hint or move.is_rewriting
                stop = self.spent + (left if is_only else max(2 * left // 3, min(left, _FAIR_TRIAL)))
                is_likely = all(need.within.allows(need.term, need.strict) for need in move.needs)
                if is_likely and all(self.meets(need, stop - self.spent) for need in move.needs):
                    self.grant(aim, move)
                    return True
                if self.spent >= last_step:
                    break
        except Rejected:
            pass  # a normal form grew too long
        return False
