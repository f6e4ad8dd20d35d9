"""Finds lemmas that lead from the atoms that the goal needs bounded to those that the facts bound."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from bnd.kernel.binders import has_range
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.search.budget import giving_way
from bnd.search.sequences.argument import gap
from bnd.search.sums import extremes, nested, ranges, telescoping
from bnd.search.sums.argument import Lemma
from bnd.search.sums.atoms import (
    Need,
    atoms,
    is_over_unknowns,
    is_picked,
    needs,
    opposite,
    recursive_functions,
    sign_if_defined,
    sum_matches,
)
from bnd.search.sums.gronwall import by_gronwall
from bnd.search.sums.setting import SumMove, SumSetting, Target, sign_for

Moves = Callable[[SumSetting, Target], Iterator[SumMove]]
_DEEPEST = 9  # moves in a row. Schur's test takes eight
_MOST_ATOMS = 60  # that are looked into
_WORK_OF_AN_ATOM = 50


class Option(NamedTuple):
    lemmas: tuple[Lemma, ...]
    rests_on: tuple[Need, ...]
    gains_by: tuple[Need, ...]  # bounds that it can do without


class AtomRoute(NamedTuple):
    """How an atom was reached."""

    met: tuple[Need, ...]  # by the facts, and by the lemmas so far
    used: frozenset[int] = frozenset()
    depth: int = 0


class SumPlanner:
    def __init__(self, setting: SumSetting, moves: Sequence[Moves], width: int) -> None:
        """It keeps at most `width` options for each atom."""
        self._setting, self._moves, self._width = setting, moves, width
        argument = setting.argument
        self._context, self._options = argument.context, dict[Need, list[Option]]()
        self._lines = [argument.line(position) for position in argument.lines]
        goal = argument.goal.claim
        stated = [goal.left - goal.right, *[gap(argument.fact(position)) for position in argument.facts]]
        met = list(dict.fromkeys(opposite(need) for term in stated for need in needs(self._context, term)))
        self._ties: dict[Need, list[SumMove]] = {}
        for whole, way in [need for need in met if need[0].op == "sum" and is_over_unknowns(need[0])]:
            with giving_way():
                for lemma in ranges.rearrangements(setting, whole, -sign_for(way)):
                    for need in self._met_by([lemma]):
                        if need[0] is not whole:
                            self._ties.setdefault(need, []).append(SumMove((lemma,)))
        self.start = AtomRoute(tuple(met))

    def _needs(self, lemmas: Iterable[Lemma]) -> list[Need]:
        return list(dict.fromkeys(need for own in lemmas for need in needs(self._context, gap(own.claim))))

    def _met_by(self, lemmas: Iterable[Lemma]) -> list[Need]:
        return list(map(opposite, self._needs(lemmas)))

    def held(self, way: AtomRoute) -> list[Term]:
        return [atom for atom, own in (*way.met, *self._ties) if own == POSITIVE and is_over_unknowns(atom)]

    def explore(self, need: Need, way: AtomRoute) -> bool:
        """Whether some lemmas bound it."""
        if need not in self._options and way.depth <= _DEEPEST and len(self._options) < _MOST_ATOMS:
            self._setting.argument.budget.spend(work=_WORK_OF_AN_ATOM)
            self._options[need], found = [], list[Option]()
            for moves in self._candidates(need, way):
                with giving_way():
                    for move in moves():
                        if option := self.option(move, need, way):
                            found += [option] * all(_claims(option) != _claims(own) for own in found)
                        if len(found) == self._width:
                            break
                if len(found) == self._width or (found and way.depth and need in self._ties):
                    break
            self._options[need] = found
        return bool(self._options.get(need))

    def _candidates(self, need: Need, way: AtomRoute) -> Iterator[Callable[[], Iterable[SumMove]]]:
        (atom, side), setting, held = need, self._setting, self.held(way)
        if atom.op == "sum":
            yield lambda: self._ties.get(need, ())
            target = setting.target(need, held, way.used)
            moves_here = self._moves
            if ranges.in_normal_form(setting, atom, target.sign):
                moves_here = [ranges.by_rearranging]
            elif nested.has_a_fixed_factor(setting, target):
                moves_here = [nested.by_pulling_out]
            for moves in moves_here:
                yield partial(moves, setting, target)
        elif atom.function:
            if side == POSITIVE:
                yield partial(extremes.last_below_a_mean, setting, atom, held)
            if any(map(is_picked, atom.indices)):
                yield partial(extremes.by_a_line_with_sums, setting, need, way.used)
            yield partial(by_gronwall, setting, need)
            yield partial(telescoping.at_a_member, setting, need, way.used)
        elif atom.op in ("greatest", "least"):
            if (atom.op, side) == ("least", POSITIVE):
                yield partial(extremes.least_below_a_mean, setting, atom, held)
            elif (atom.op == "least") == (side == NEGATIVE):
                yield lambda: [extremes.where_attained(need)]

    def option(self, move: SumMove, need: Need | None, way: AtomRoute) -> Option | None:
        """If all that the move leaves has a bound in turn."""
        wanted, met = self._needs(move.lemmas), self._met_by(move.lemmas)
        if (need and need[0].op == "sum" and need not in met) or self._context.holds(move.lemmas[0].claim):
            return None
        # What the lemmas pass from one to the next is bounded, but not what one of them has on both sides.
        inner = [own for lemma in move.lemmas for own in self._one_sided(lemma)]
        passed = [own for own in met if own != need or move.absorbs]
        used = way.used if move.line is None else way.used | {move.line}
        onwards = AtomRoute((*way.met, *[own for own in passed if own in inner]), used, way.depth + 1)
        rests_on, gains_by = list[Need](), list[Need]()
        for own in [own for own in wanted if not need or own != opposite(need)]:
            if own == need and not move.absorbs:
                return None
            atom = own[0]
            if own in onwards.met or not (is_over_unknowns(atom) or atom.function):
                continue
            if self._has_a_line(own):
                continue
            is_optional = self._is_bonus(own)
            if atom.function:
                is_attained = bool(need and need[0].op != "sum" and has_range(need[0]))
                is_optional |= opposite(own) in wanted or self._has_a_bound(own, way)
                if is_optional and not is_attained:
                    continue
            if self.explore(own, onwards):
                (gains_by if is_optional and not atom.function else rests_on).append(own)
            elif not is_optional:
                return None
        return Option(move.lemmas, tuple(rests_on), tuple(gains_by))

    def _is_bonus(self, need: Need) -> bool:
        """Whether 0 is a bound already."""
        return need[1] == NEGATIVE and not sign_if_defined(self._context, need[0]) & NEGATIVE

    def _one_sided(self, lemma: Lemma) -> list[Need]:
        met = self._met_by([lemma])
        return [own for own in met if opposite(own) not in met]

    def _has_a_line(self, need: Need) -> bool:
        return any(
            opposite((pattern, need[1])) in needs(self._context, gap(line.claim))
            for line in self._lines
            for pattern, _ in sum_matches(line, need[0])
            if all(own.free.isdisjoint(line.indices) for own in atoms(gap(line.claim)) if own is not pattern)
        )

    def _has_a_bound(self, need: Need, way: AtomRoute) -> bool:
        """Whether a fact or a line could bound the member, without any adding up."""
        member, side = need
        is_any = any(map(is_picked, member.indices))
        for atom, own in way.met:
            if own == side and member.function in atom.free and not (is_any and atom.function):
                return True
        return any(
            atom.function is member.function and own != side
            for line in self._lines
            if member.function not in recursive_functions(line)
            for atom, own in needs(self._context, gap(line.claim))
        )

    def is_urgent(self, need: Need) -> bool:
        """Whether nothing bounds it as things stand."""
        is_free = need in self.start.met or self._is_bonus(need)
        return not is_free and not (need[0].function and self._has_a_bound(need, self.start))

    def plans(self, roots: Sequence[Need], more: Sequence[Option] = ()) -> Iterator[list[Lemma]]:
        """The first option for each atom that needs one, then for all; one other at a time; all at once."""
        urgent = list(filter(self.is_urgent, roots))
        yield self._plan(urgent, {}, False)[0]
        first, reached = self._plan(roots, {}, True)
        yield first
        for option in more:
            yield [*option.lemmas, *self._plan([*option.rests_on, *urgent], {}, False)[0]]
        for place in range(1, self._width):
            for need in [need for need in reached if self._options[need][place:]]:
                yield self._plan([*urgent, need], {need: place}, False)[0]
        everything, waiting = list[Lemma](), [*roots]
        for need in waiting:
            for option in self._options.get(need, ()):
                everything += option.lemmas
                waiting += [own for own in option.rests_on if own not in waiting]
        yield everything

    def _plan(
        self, roots: Sequence[Need], places: dict[Need, int], is_full: bool
    ) -> tuple[list[Lemma], list[Need]]:
        lemmas: list[Lemma] = []
        reached, waiting = (
            [],
            sorted(dict.fromkeys(roots), key=lambda need: (bool(need[0].function), need[0].op != "least")),
        )
        for need in waiting:
            may_skip = need in roots and (need[0].function or not is_full) and need not in places
            is_met = may_skip and need in self._met_by(lemmas)
            if self._options.get(need) and not is_met:
                option = self._options[need][places.get(need, 0)]
                lemmas += option.lemmas
                reached.append(need)
                waiting += [own for own in option.rests_on + option.gains_by * is_full if own not in waiting]
        return lemmas, reached


def _claims(option: Option) -> list[Claim]:
    return [lemma.claim for lemma in option.lemmas]
