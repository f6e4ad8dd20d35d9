"""Refuses lines that are undefined somewhere, or that would not mean what they seem to."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.draft import has
from bnd.elaborate.judge import Judge, admit
from bnd.elaborate.lines import Lines
from bnd.elaborate.places import Places, Value
from bnd.elaborate.signs import Signs
from bnd.kernel.composition import Composition
from bnd.kernel.grounding import family_range
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Claim
from bnd.kernel.terms import UNKNOWNS, ZERO


def check_assumptions(lines: Lines) -> Signs | None:
    """What is known of the parameters, or None if that has an error."""
    slacks = [symbol.term for symbol in lines.scope.names.values() if symbol.role == "slack"]
    known = Signs([Claim(ZERO, "<", slack) for slack in slacks])
    errors = len(lines.draft.errors)
    if lines.lacks_assumption:
        return None
    with lines.draft.attempt():
        signs = admit(known, lines.assumptions)
        if not _is_plainly_met(signs.assumptions) and signs.domain.find() is None:
            raise _contradiction(lines, known, signs.assumptions[len(slacks) :])
        return signs
    return None if len(lines.draft.errors) > errors else known.narrowed([c for c, _ in lines.assumptions])


def _contradiction(lines: Lines, known: Signs, claims: Sequence[Claim]) -> InputError:
    count = next(n for n in range(1, len(claims) + 1) if known.domain.find(*claims[:n]) is None)
    last, places = claims[count - 1], dict(lines.assumptions)
    noun = "integer" if last.free and all(name.integer for name in last.free) else "value of the parameters"
    earlier = dict.fromkeys(places[c].line for c in claims[: count - 1] if not c.free.isdisjoint(last.free))
    related = [(span, "assumed here") for span in earlier if span.line != places[last].line.line]
    message = f"no {noun} meets these assumptions, so everything would follow"
    return InputError(places[last].line, message, "", *related)


def check_lines(lines: Lines, signs: Signs, composition: Composition | None) -> None:
    """Conditions come first, so that the other lines are judged on the range that they leave."""
    draft = lines.draft
    brought = (*composition.hypotheses, *composition.conditions) if composition else ()
    signs = signs.narrowed([b.claim for b in brought if b.step is not None and _narrows(b)])
    others = []
    for bound, places in lines.bounds:
        if bound.role != "show" and _narrows(bound):
            with draft.attempt():
                _judge_bound(bound, places, signs)
                signs = signs.narrowed([bound.claim])
        else:
            others.append((bound, places))
    for bound, places in others:
        with draft.attempt():
            _judge_bound(bound, places, signs)
    for value in lines.values:
        with draft.attempt():
            _judge_value(value, signs)


def _narrows(bound: Line) -> bool:
    is_unconditional = not (bound.when or bound.provided) and not bound.indices and bound.role != "proved"
    return is_unconditional and not has(bound.claim.free, *UNKNOWNS, "slack", "degree")


def _judge_bound(bound: Line, places: Places, signs: Signs) -> None:
    signs = signs.narrowed(
        [*[family_range(index) for index in bound.indices if index.op == "param"], *bound.within]
    )
    if bound.when:
        whole, signs = signs, admit(signs, [(claim, places) for claim in bound.when])
        if whole.domain.find(*bound.when) is None:
            raise InputError(places.line, "no value of the parameters meets this `when` and the assumptions")
    for proviso in bound.provided:
        Judge(signs, places).claim(proviso)
        if proviso.op != "<~" and not has(proviso.free, "quantity"):
            signs = signs.narrowed([proviso])
    judge = Judge(signs, places)
    judge.claim(bound.claim)
    judge.directions(bound)


def _judge_value(value: Value, signs: Signs) -> None:
    judge = Judge(signs, value.places)
    if value.use == "rate":
        return judge.rate(value.term)
    judge.defined(value.term)
    if value.use not in ("constant", "large"):  # a large scale is clamped at 1, and its range is a goal
        noun = "quantity" if value.use == "quantity" else "scale"
        judge.positive(value.term, f"it cannot be the value of a {noun}")
    return None


def _is_plainly_met(claims: Sequence[Claim]) -> bool:
    """Whether each claim just puts a parameter above a number, or above parameters that come no higher."""
    waiting = list(claims)
    while waiting:
        if not all(claim.op in ("<", "<=") and claim.right.op == "param" for claim in waiting):
            return False
        lower = frozenset().union(*(claim.left.free for claim in waiting))
        left_over = [claim for claim in waiting if claim.right in lower]
        if len(left_over) == len(waiting):
            return False
        waiting = left_over
    return True
