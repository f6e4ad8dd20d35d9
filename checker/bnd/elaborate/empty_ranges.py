"""A goal on no index would be proved, so its ranges must have one, whatever the checker chooses."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import starmap, zip_longest
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.elaborate.draft import named
from bnd.elaborate.known import Known
from bnd.kernel.composition import Composition
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import approach
from bnd.kernel.statement import Choice, Claim, sides
from bnd.kernel.terms import ONE, TWO, Term, ceil, is_integer, make, maximum, minimum, rebuilt, variables
from bnd.notation import text
from bnd.notation.logs import GROWS, growth


class _Range(NamedTuple):
    name: Term
    start: Claim | None
    end: Claim | None

    @property
    def ends(self) -> list[Claim]:
        return [claim for claim in (self.start, self.end) if claim]

    def at(self, values: Mapping[Term, Term]) -> _Range:
        return _Range(self.name, *(claim and claim.substituted(values) for claim in (self.start, self.end)))


def require_an_index(line: Line, known: Known, span: Span, composition: Composition | None) -> None:
    """A given is judged before the choices. Raises Undecided, too."""
    ranges, is_goal = _ranges(line), line.role == "show"
    within = [claim for own in ranges for claim in own.ends]
    known, picked = _at_the_choices(within, known, composition) if composition and is_goal else (known, set())
    bounded = [(own.start, own.end) for own in ranges if own.start and own.end]
    if any(len(named(("index",), *sides(claim))) > 1 for claim in within):
        needed = within
    else:
        needed = [gap for gap in starmap(_gap, bounded) if not known.is_evident(gap)]
    if needed and _is_never_met(needed[-1], known.narrowed(needed[:-1]), is_goal):
        raise InputError(span, "no index is in this range", "check its ends: a range runs up from the first")
    for start, end in bounded:
        if start.right.integer and _may_count_down(
            start, end, known.narrowed(c for c in within if start.right not in c.free)
        ):
            k, first, last = (text(term).replace("'", "") for term in (start.right, start.left, end.right))
            readings = f"down from `{first}` to `{last}`, or empty where `{first} > {last}`"
            message = f"this range has two readings: {readings}"
            hint = (
                f"write `{k} = {last}..{first}` for the first, or `assume {first} <= {last}` for the second"
            )
            raise InputError(span, message, hint)
        if start.right.integer and not is_integer(start.left):
            around = known.narrowed(claim for claim in within if start.right not in claim.free)
            if around.is_evident(Claim(end.right - start.left, "<", ONE)) and not around.holds(
                _gap(start, end)
            ):
                message = "this range is shorter than 1, and need not hold an integer"
                raise InputError(span, message, "round its ends")
    if picked and (lacking := _lacking(ranges, known, picked)):
        message = "a choice is left to the checker, so this range could be chosen to be empty"
        hint = "say with `assume` that its ends are in order"
        if not named(("index",), *sides(*lacking)):
            hint = f"ask for `assume {', '.join(map(text, lacking))}`"
        raise InputError(span, message, hint)


def _may_count_down(start: Claim, end: Claim, known: Known) -> bool:
    """Whether its first end is the larger: always, or as it grows while the last stays."""
    first, last = start.left, end.right
    if "<" in (start.op, end.op) or known.is_evident(Claim(first, "<=", last)):
        return False
    moving = [part for part in (first.args if first.op == "add" else (first,)) if part.varies]
    grows = any(growth(part, known.positive) == GROWS for part in moving)
    if last.plain and len(moving) == 1 and grows and not named(("index",), first):
        is_down = True
    elif first.op == "number":
        is_down = known.is_evident(Claim(last, "<=", first))
    else:
        is_down = known.at_most(last, first + ONE)  # as in `N - 1, ..., m` with N >= m
    return is_down and not known.at_most(first, last)


def _ranges(line: Line) -> list[_Range]:
    """The ends stand in the order of the indices, each lower one before its upper one."""
    waiting, found = [claim for claim in line.within if not approach(claim)], []
    indices = [index for index in line.indices if index.op == "index"]
    for index, following in zip_longest(indices, indices[1:]):
        start = waiting.pop(0) if waiting and waiting[0].right is index else None
        # In `for i >= 1, j >= i`, the claim `i <= j` is the start of j.
        starts_next = [claim.right is following for claim in waiting[:2]] in ([True], [True, False])
        end = waiting.pop(0) if waiting and waiting[0].left is index and not starts_next else None
        found.append(_Range(index, start, end))
    return found


def _at_the_choices(
    within: Sequence[Claim], known: Known, composition: Composition
) -> tuple[Known, set[Term]]:
    """Also the names in whose values the search has a hand."""
    constants, names = composition.constants, {name for claim in within for name in claim.free}
    picked = {name for name, chosen in constants.items() if not chosen.value}
    choices = []
    for chosen in composition.behind(names):
        if chosen.value and chosen.is_written:
            choices.append(Choice(chosen.scale, chosen.value))
            names |= chosen.value.free
        if not (chosen.value and chosen.is_written and picked.isdisjoint(chosen.value.free)):
            picked.add(chosen.scale)
    values = [Claim(name, "=", own.value) for name, own in constants.items() if own.value and name in names]
    return replace(known.narrowed(values), choices=tuple(choices)), picked


def _is_never_met(claim: Claim, known: Known, is_goal: bool) -> bool:
    """A goal needs a point where it is met. A given may do without."""
    return known.failure(claim.negated()) is None if is_goal else known.holds(claim.negated())


def _lacking(ranges: Sequence[_Range], known: Known, picked: Collection[Term]) -> list[Claim]:
    """What it would take for each choice to leave an index, wherever some choice does."""
    tied = set(picked)
    for _ in ranges:
        tied |= {own.name for own in ranges if any(not tied.isdisjoint(end.free) for end in own.ends)}
    others = {name: make(name.op, (), f"other {name.name}", name.integer, name.sign) for name in tied}
    known = known.narrowed(end.substituted(others) for own in ranges for end in own.ends)
    unmet = []
    for demands in _demands([own for own in ranges if own.name in tied], others):
        unmet.append([claim for claim in dict.fromkeys(demands) if not known.holds(claim)])
        if not unmet[-1]:
            break
    return min(unmet, key=lambda own: (any(claim.free.isdisjoint(picked) for claim in own), len(own)))


def _demands(ranges: Sequence[_Range], others: Mapping[Term, Term]) -> Iterator[list[Claim]]:
    """Sets of claims, each of which gives the indices values in their ranges. The outermost goes first."""
    if not ranges:
        yield []
        return
    names = {own.name for own in ranges}
    outer = min(ranges, key=lambda own: len(names.intersection(variables(*sides(*own.ends)))))
    for value, met in _candidates(outer, others[outer.name]):
        for demands in _demands([own.at({outer.name: value}) for own in ranges if own is not outer], others):
            yield [*met, *demands]


def _candidates(own: _Range, other: Term) -> Iterator[tuple[Term, list[Claim]]]:
    """Values of the index, each with what puts it in its range."""
    index, start, end = own
    is_open = not index.integer and any(claim.op == "<" for claim in own.ends)
    if start and end:
        gaps = [_gap(start, end)]
        if index.integer and not is_integer(start.left):
            gaps.append(Claim(start.left + ONE, "<" if start.op == end.op == "<" else "<=", end.right))
        values = [(start.left + end.right) / TWO] if is_open else [_first(start), _last(end)]
        yield from ((value, [gap]) for value in values for gap in gaps)
    elif start:
        first = _first(start) + ONE if is_open else _first(start)
        yield from ((first, []), (maximum(first, other), []))
    elif end:
        last = _last(end) - ONE if is_open else _last(end)
        yield from ((last, []), (minimum(last, other), []))
    else:
        yield other, []


def _gap(start: Claim, end: Claim) -> Claim:
    """That an index lies between these ends."""
    is_strict = end.op == "<" or (start.op == "<" and not start.right.integer)
    return Claim(_first(start), "<" if is_strict else "<=", end.right)


def _first(start: Claim) -> Term:
    """For a real index, its lower end."""
    low = start.left
    if not start.right.integer:
        return low
    if start.op == "<":
        return (low if is_integer(low) else rebuilt("floor", (low,))) + ONE
    return low if is_integer(low) else ceil(low)


def _last(end: Claim) -> Term:
    high = end.right
    if not end.left.integer:
        return high
    if end.op == "<":
        return (high if is_integer(high) else ceil(high)) - ONE
    return high if is_integer(high) else rebuilt("floor", (high,))
