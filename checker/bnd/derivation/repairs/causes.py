"""The usual slips behind a refuted claim on sequences, each with the line that mends it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from bnd.analysis.members import members
from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice
from bnd.diagnostics import Edit, Span
from bnd.kernel.binders import body_at, ends, has_range
from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.terms import ONE, ZERO, Term, collected, is_whole, number, substitute, subterms, variables
from bnd.notation import text
from bnd.search.interface import PROVED, UNKNOWN
from bnd.syntax import tree

_MAX_TRIALS = 6  # each checks the block anew
_FIRST_STEPS = 8  # of a recursion, in which it reads all the members that it starts from


def cause(trials: Trials, goal: int) -> Advice | None:
    """A slip counts if the goal is no longer refuted without it. It has edits if the goal is then proved."""
    slips, likely = _Slips(trials, goal), None
    found = chain(slips.compounding(), slips.missing_ranges(), slips.short_ranges(), slips.missing_starts())
    for advice in islice(found, _MAX_TRIALS):
        outcome = trials.after(advice.edits)
        is_same = outcome and len(outcome.goals) == len(trials.outcome.goals)
        verdict = outcome.goals[goal].verdict if outcome and is_same else ""
        if verdict == PROVED:
            return advice
        likely = likely or (replace(advice, edits=()) if verdict == UNKNOWN else None)
    return likely


def _ends_of(line: Hypothesis | Goal) -> list[Term]:
    """The members that it reads where each index, its own or a sum's, is at an end of its range."""
    terms = sides(line.claim)
    for term in terms:
        for whole in (part for part in subterms(term) if has_range(part) and part.free <= term.free):
            terms += [own for end in ends(whole) if end and (own := body_at(whole, end)) not in terms]
    for index in reversed(line.indices):
        limits = [_last_inside(claim, index) for claim in line.within if index in sides(claim)]
        terms = [substitute(term, {index: limit}) for term in terms for limit in limits]
    return members(*terms)


def _last_inside(claim: Claim, index: Term) -> Term:
    """The value of the index at this end of its range."""
    limit, inwards = (claim.left, ONE) if claim.right is index else (claim.right, -ONE)
    return collected(limit + inwards) if claim.op == "<" and index.integer else limit


def _recurs(given: Hypothesis) -> Term | None:
    """The member that it bounds by others of its sequence: one that stands alone, or the latest."""
    left, right = sides(given.claim)
    if left.function and left.function in right.free:
        return left
    moving = [name for name in members(*sides(given.claim)) if not name.free.isdisjoint(given.indices)]
    for name in moving:
        gaps = [
            collected(name.indices[0] - own.indices[0]) for own in moving if own.function is name.function
        ]
        is_plain = name.indices[0] in given.indices
        if gaps[1:] and all(gap.value >= 0 if is_whole(gap) else is_plain for gap in gaps):
            return name
    return right if right.function and right.function in left.free else None


class _Slips:
    def __init__(self, trials: Trials, goal: int) -> None:
        self._trials, self._position = trials, goal
        block = trials.block
        self._goal = block.statement.goals[goal]
        written = {span: (line, part) for span, line, part in trials.comparisons() if line.keyword == "given"}
        stated = (*block.statement.hypotheses, *block.statement.general)
        self._givens = [  # with their lines, and without the instances of those
            (given, *written[origin.span])
            for given, origin in zip(stated, (*block.hypotheses, *block.general), strict=True)
            if origin.span in written and origin.role == "given"
            if given.indices or not written[origin.span][0].ranges
        ]
        self._defined = [  # by `let a_0 = 1`
            given
            for given, origin in zip(block.statement.hypotheses, block.hypotheses, strict=True)
            if origin.span not in written and origin.role == "given" and origin.owner == block.name
        ]

    def _read_elsewhere(self, line: tree.Assert | None) -> list[Term]:
        others = [name for own, other, _ in self._givens if other is not line for name in _ends_of(own)]
        return [*_ends_of(self._goal), *others]

    def _advice(self, why: str, span: Span, source: str, edit: Edit) -> Advice:
        return Advice("given", span, source, (edit,), self._position, cause=why)

    def _changed(self, why: str, line: tree.Assert, part: Span, formula: str) -> Advice:
        source = self._trials.reworded(line.span, part, formula)
        return self._advice(why, line.span, source, self._trials.rewritten(part, formula))

    def compounding(self) -> Iterator[Advice]:
        for given, line, part in self._givens:
            if given.indices and given.claim.op == "<~" and _recurs(given) and part.op in ("<~", ">~"):
                left, right = (self._trials.source(side.span) for side in (part.left, part.right))
                why = f"the constant hidden in line {line.span.line} is paid again at each step"
                yield self._changed(why, line, part.span, f"{left} {part.op[0]}= {right}")

    def missing_ranges(self) -> Iterator[Advice]:
        """A given on the member at a scale speaks of that one member."""
        wanted = {name.function for name in _ends_of(self._goal)}
        for given, line, _ in self._givens:
            own = [name for name in members(*sides(given.claim)) if name.function in wanted]
            scales = [n for name in own for n in variables(*name.indices) if n.op == "large" and n.integer]
            for scale in scales[:1] if not line.ranges else ():
                why = f"line {line.span.line} has no `for`, so it speaks of one value of {text(scale)} only"
                last = line.comparisons[-1].span
                end = last._replace(line=last.end_line, column=last.end_column)
                for first in range(3):
                    ending = f" for {text(scale)} >= {first}"
                    if self._starts_at([substitute(name, {scale: number(first)}) for name in own]):
                        source = self._trials.reworded(line.span, end, ending)
                        yield self._advice(why, line.span, source, self._trials.appended(last, ending))

    def _starts_at(self, read: list[Term]) -> bool:
        """Whether the earliest of these members is the earliest that the other lines read, or 0 or 1."""
        others = self._read_elsewhere(None)
        firsts = [
            _earliest([name for name in names if name.function is read[0].function])
            for names in (read, others)
        ]
        return firsts[0] is firsts[1] if firsts[1] else firsts[0] in (ZERO, ONE)

    def short_ranges(self) -> Iterator[Advice]:
        """One index more would bring in a member that another line reads."""
        for given, line, _ in (own for own in self._givens if len(own[0].indices) == len(own[1].ranges) == 1):
            [index], [written] = given.indices, line.ranges
            wanted = [name for name in self._read_elsewhere(line) if name not in _ends_of(given)]
            limits = {claim.right is index: _last_inside(claim, index) for claim in given.within}
            for is_low, limit in limits.items() if index.integer else ():
                further = collected(limit - ONE if is_low else limit + ONE)
                read = members(*sides(given.claim.substituted({index: further})))
                end = written.low if is_low else written.high
                for name in [name for name in read if name in wanted][: bool(end)]:
                    assert end
                    why = f"the range in line {line.span.line} stops one short of {text(name)}"
                    if not (written.excludes_low or written.excludes_high):
                        yield self._changed(why, line, end.span, text(further))
                    elif low := (ends_now := limits | {is_low: further}).get(True):
                        high = ends_now.get(False)
                        whole = f"= {text(low)}..{text(high)}" if high else f">= {text(low)}"
                        yield self._changed(why, line, written.span, f"{text(index)} {whole}")

    def missing_starts(self) -> Iterator[Advice]:
        missing = list(dict.fromkeys(name for given, _, _ in self._givens for name in self._unbounded(given)))
        if not missing or not (shown := self._trials.shown(self._position)):
            return
        claim = self._goal.claim
        is_upper = any(name.function in claim.left.free for name in missing) or not claim.right.has_unknown
        own, bound = sides(claim) if is_upper else sides(claim)[::-1]
        op = ("<" if is_upper else ">") + ("~" if claim.op == "<~" else "=")
        options = [[f"{text(name)} {op} 1" for name in missing], [f"{text(name)} = 0" for name in missing]]
        if (
            own.function
            and len(own.indices) == 1
            and own.indices[0].free
            and not own.indices[0].args
            and not bound.has_unknown
        ):
            claimed = [collected(substitute(bound, {own.indices[0]: name.indices[0]})) for name in missing]
            options.insert(
                int(claim.op == "<~"),
                [f"{text(n)} {op} {text(b)}" for n, b in zip(missing, claimed, strict=True)],
            )
        why = f"no given bounds {' or '.join(map(text, missing))}, where the recursion starts"
        for source in dict.fromkeys(f"given {', '.join(option)}" for option in options):
            yield self._advice(why, shown[0].span, source, self._trials.line_before(shown[0].span, source))

    def _unbounded(self, given: Hypothesis) -> list[Term]:
        """The members that a recursion reads before its first step, and that no other line sets."""
        head = _recurs(given)
        if not head or len(given.indices) != 1 or len(head.indices) != 1:
            return []
        [index] = given.indices
        lows = [_last_inside(own, index) for own in given.within if own.right is index and is_whole(own.left)]
        steps = [{index: low + number(step)} for low in lows for step in range(_FIRST_STEPS)]
        first = _earliest([substitute(head, values) for values in steps])
        read = [name for values in steps for name in _ends_of(Goal(given.claim.substituted(values)))]
        early = [
            n
            for n in read
            if n.function is head.function
            and first
            and is_whole(n.indices[0])
            and n.indices[0].value < first.value
        ]
        others = [own for own, _, _ in self._givens if not _recurs(own) or not own.indices] + self._defined
        return [name for name in early if not any(_sets(other, name) for other in others)]


def _earliest(names: list[Term]) -> Term | None:
    return min(
        (name.indices[0] for name in names if is_whole(name.indices[0])), key=lambda i: i.value, default=None
    )


def _sets(given: Hypothesis, name: Term) -> bool:
    """Whether it may speak of this member."""
    return name in given.claim.free or (bool(given.indices) and name.function in given.claim.free)
