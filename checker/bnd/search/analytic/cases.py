"""Moves that split the range, or that use an equality."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from bnd.kernel.certificate import Axiom
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.rules import LOWER
from bnd.kernel.terms import ONE, ZERO, Term, is_integer, replaced
from bnd.search.analytic.aims import Aim, Move, Planner, plus
from bnd.search.analytic.ranges import KnownSign, solutions
from bnd.search.analytic.writing import Script

_MOST_DENIALS = 2  # one inside the other


def by_sign(planner: Planner, aim: Aim, term: Term) -> Iterator[Move]:
    """Where the term is at most zero, and where it is positive, if there are points in both."""
    signs = aim.within.signs(term)
    if not (signs & POSITIVE and signs & (NEGATIVE | NIL) and aim.within.defines(term)):
        return
    axiom = Axiom("gap" if is_integer(term) else "split", (term, ZERO))
    facts = (
        KnownSign(-term, False),
        KnownSign(term - ONE, False) if is_integer(term) else KnownSign(term, True),
    )
    cases = [aim._replace(within=planner.case(aim.within, fact)) for fact in facts]

    def show(script: Script) -> None:
        script.show(aim.term, aim.strict)

    yield Move(cases, None, lambda script: script.by_cases(aim, axiom, [(c.within, show) for c in cases]))


def by_equality(aim: Aim, part: Term, value: Term) -> Iterator[Move]:
    changed = replaced(aim.term, {part: value})
    if aim.within.signs(part - value) == NIL and changed is not aim.term:
        axiom = Axiom("congruent", (aim.term, part, value, LOWER))
        needs = [aim.at(part - value), aim.at(value - part), aim.at(changed, aim.strict)]
        yield Move(needs, plus(aim.term - changed, changed), lambda script: script.apply(axiom, 2), True)


def by_contradiction(planner: Planner, aim: Aim) -> Iterator[Move]:
    """For a fact such as t <= a*ln(t), which gives no edge as it stands: the denial of the aim may."""
    within, denial = aim.within, KnownSign(-aim.term, not aim.strict)
    name = next(iter(within.last_first(aim.term)), None)
    if not name or name in within.chosen or within.denials >= _MOST_DENIALS or not solutions(aim.term, name):
        return
    for fact in within.implicit(name):
        opposite = Aim(planner.case(within, denial, fact), -fact.term, not fact.strict)
        if opposite.within.points:
            opposite.within.denials = within.denials + 1
            yield Move([aim.at(*fact), opposite], None, partial(_contradict, aim, fact, opposite))


def _contradict(aim: Aim, fact: KnownSign, opposite: Aim, script: Script) -> None:
    def refute(case: Script) -> None:
        case.show(opposite.term, opposite.strict)
        case.apply(Axiom("rewritten", (ZERO, plus(fact.term, opposite.term), "<")))

    cases = [(opposite.within, refute), (aim.within, lambda _: None)]
    axiom = Axiom("split", (aim.term, ZERO) if aim.strict else (ZERO, aim.term))
    script.by_cases(aim, axiom, cases if aim.strict else cases[::-1])
