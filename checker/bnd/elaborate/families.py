"""Bounds with a free index, such as `norm(j) <~ h^-j`: each is stated at the arguments that are asked for."""

from __future__ import annotations

from collections import deque
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from bnd.elaborate.draft import Bound, Draft, Member, named
from bnd.elaborate.linear import canonical, slope
from bnd.elaborate.model import Origin
from bnd.elaborate.signs import Signs, is_whole
from bnd.kernel.forms import is_negation
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, ceil, number, substitute, subterms
from bnd.limits import MAX_INSTANCES


class Instances(NamedTuple):
    hypotheses: list[Bound]  # none has an index
    sides: list[Bound]  # that an argument is an integer >= 0
    omission: str  # why an instance that matters may be missing


def is_integer_claim(term: Term) -> Claim:
    return Claim(ceil(term), "=", term)


def indexed_members(draft: Draft, bound: Bound) -> list[Term]:
    members = (name for name in bound.named("quantity") if name in draft.members)
    return [name for name in members if bound.index in draft.members[name].argument.free]


def instantiate(draft: Draft, signs: Signs) -> Instances:
    general = [bound for bound in draft.hypotheses if bound.index]
    if not general:
        ties = _ties(draft, draft.hypotheses, signs) if draft.members else []
        return Instances(draft.hypotheses + ties, [], "")
    grounder = _Grounder(draft, signs, general)
    askers = [bound for bound in draft.hypotheses if not bound.index] + draft.premises + draft.shows
    if draft.minimize:
        target, span = draft.minimize
        askers.append(Bound(Claim(target, "<~", target), draft.origin("show", span)))
    sides = [side for bound in askers for side in grounder.ask(bound)]
    grounder.run()
    stated = iter(grounder.stated)
    hypotheses = [
        b for bound in draft.hypotheses for b in (next(stated).values() if bound.index else (bound,))
    ]
    return Instances(hypotheses + _ties(draft, hypotheses, signs), sides, grounder.omission)


class _Grounder:
    def __init__(self, draft: Draft, signs: Signs, general: list[Bound]) -> None:
        self.draft, self.signs, self.general = draft, signs, general
        self.stated: list[dict[Term, Bound]] = [{} for _ in general]  # by the value of the index
        self.patterns: dict[Term, list[tuple[int, Term]]] = {}  # by family: a bound, and its argument there
        self.asked: set[Term] = set()
        self.waiting: deque[Member] = deque()
        self.omission = ""
        for position, bound in enumerate(general):
            members = bound.subjects or indexed_members(draft, bound)
            if not bound.subjects and len(members) < len(bound.named("quantity")):
                self._omit(bound)
            for member in members:
                family, argument = draft.members[member]
                self.patterns.setdefault(family, []).append((position, argument))

    def ask(self, bound: Bound) -> list[Bound]:
        """Queues the members that a line mentions, and returns what their arguments have to meet."""
        side = replace(bound.origin, role="side")
        signs = self.signs.narrowed(bound.when)
        return [
            Bound(claim, side, when=bound.when)
            for member in self._queue(bound)
            for claim in _not_evident(member.argument, signs)
        ]

    def run(self) -> None:
        while self.waiting:
            family, argument = self.waiting.popleft()
            for position, pattern in self.patterns[family]:
                self._state(position, pattern, argument)

    def _queue(self, bound: Bound) -> list[Member]:
        mentioned = []
        for name in bound.named("quantity"):
            member = self.draft.members.get(name)
            if member and member.family in self.patterns:
                mentioned.append(member)
                if name not in self.asked:
                    self.asked.add(name)
                    self.waiting.append(member)
        return mentioned

    def _state(self, position: int, pattern: Term, argument: Term) -> None:
        bound, stated = self.general[position], self.stated[position]
        index = bound.index or ONE
        step = slope(pattern, index)
        if not step:
            return self._omit(bound)
        value = canonical((argument - substitute(pattern, {index: ZERO})) / number(step))
        needs = _not_evident(value, self.signs)
        if value in stated or (needs and not value.free):
            return None
        if len(stated) == MAX_INSTANCES:
            return self._omit(bound)
        values = {index: value} | {degree: self.draft.new_degree() for degree in bound.named("degree")}
        for name in indexed_members(self.draft, bound):
            family, inner = self.draft.members[name]
            values[name] = self.draft.member(family, canonical(substitute(inner, {index: value})))
        instance = bound.substituted(values)
        if not all(self.signs.holds(claim) for claim in instance.when if not claim.free):
            return None
        when = (*needs, *(claim for claim in instance.when if claim.free))
        stated[value] = replace(instance, when=when, index=None, subjects=())
        self._queue(stated[value])
        return None

    def _omit(self, bound: Bound) -> None:
        origin = bound.origin
        self.omission = (
            f"the bound on line {origin.written.line} of `{origin.owner}` holds at every index, "
            "and only some were tried; mention the member of the family that the proof needs"
        )


def _ties(draft: Draft, hypotheses: list[Bound], signs: Signs) -> list[Bound]:
    """That `norm(a)` and `norm(b)`, which are two quantities to the kernel, are equal when a = b.

    It matters only if a line holds one of them down, since a bound with an index treats both alike.
    """
    givens, goals = [bound for bound in draft.hypotheses if not bound.index], draft.premises + draft.shows
    below = [bound.claim.left for bound in givens] + [bound.claim.right for bound in goals]
    below += [side for bound in givens for claim in bound.provided for side in (claim.left, claim.right)]
    above = [bound.claim.right for bound in hypotheses] + [bound.claim.left for bound in goals]
    held = set(named(("quantity",), *below, *filter(_may_fall, subterms(*above))))
    by_family: dict[Term, dict[Term, Origin]] = {}
    for bound in (*hypotheses, *goals):
        for name in filter(draft.members.__contains__, bound.named("quantity")):
            by_family.setdefault(draft.members[name].family, {}).setdefault(name, bound.origin)
    ties = []
    for origins in by_family.values():
        for one, other in combinations(origins, 2) if not held.isdisjoint(origins) else ():
            same = Claim(draft.members[one].argument, "=", draft.members[other].argument)
            is_idle = held.isdisjoint((one, other)) or not canonical(same.left - same.right).free
            if not is_idle and not signs.holds(same.negated()):
                origin = draft.origin("proved", origins[other].span)
                ties += [
                    Bound(Claim(x, "<=", y), origin, when=(same,)) for x, y in ((one, other), (other, one))
                ]
    return ties


def _may_fall(term: Term) -> bool:
    """Whether it can get smaller as one of its arguments grows."""
    if term.op == "pow":
        return not (term.args[1].op == "number" and term.args[1].value > 0)
    return is_negation(term)


def _not_evident(argument: Term, signs: Signs) -> list[Claim]:
    """What is left to show of its being an integer >= 0."""
    needs = [] if is_whole(argument) else [is_integer_claim(argument)]
    return needs if signs.above_zero(argument, False) else [*needs, Claim(ZERO, "<=", argument)]


def index_assumptions(bounds: list[Bound]) -> list[Bound]:
    """A free index that stays in the statement is an integer parameter >= 0."""
    origins = {bound.index: bound.origin for bound in reversed(bounds) if bound.index}
    indices = named(("param",), *(bound.index for bound in bounds if bound.index))
    return [Bound(Claim(ZERO, "<=", index), replace(origins[index], role="assume")) for index in indices]
