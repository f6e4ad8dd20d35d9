"""From a composition to the statement that a certificate proves: its goals in order, and its instances."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bnd.kernel.composition import Composition
from bnd.kernel.context import Assumed, Context
from bnd.kernel.entanglement import entangled
from bnd.kernel.proposition import Line
from bnd.kernel.rules import require
from bnd.kernel.statement import Choice, Claim, Statement, integer_claim, range_claim
from bnd.kernel.terms import ZERO, Term, is_integer, variable


class Instance(NamedTuple):
    line: int  # among the composition's hypotheses
    values: tuple[Term, ...]  # of its indices


class Grounding(NamedTuple):
    """Plain data, like a certificate."""

    instances: tuple[Instance, ...] = ()
    ties: tuple[
        tuple[Term, Term], ...
    ] = ()  # two members of a function: they are equal where their indices are
    sides: tuple[Line, ...] = ()  # further goals on the parameters


class Grounded(NamedTuple):
    """Each list runs parallel to the part of the statement with its name."""

    statement: Statement
    assumptions: list[Line]
    hypotheses: list[Line]
    goals: list[Line]


def family_range(index: Term) -> Claim:
    return Claim(ZERO, "<=" if index.integer else "<", index)


def index_assumptions(goals: Sequence[Line]) -> list[Line]:
    """The index of a family in a goal is one more parameter."""
    origins = {index: goal.origin for goal in goals for index in goal.indices if index.op == "param"}
    return [Line(family_range(index), role="assume", origin=origin) for index, origin in origins.items()]


def instance(line: Line, values: Sequence[Term], assumed: Assumed | Context, serial: str) -> Line:
    """A family's constant may depend on its index, which therefore cannot move with the scales."""
    given = dict(zip(line.indices, values, strict=True))
    needs = []
    for index, value in given.items():
        is_whole = is_integer(value) or not index.integer
        require(value.plain or (index.op == "index" and is_whole), "not a value of this index")
        needs += [integer_claim(value)] * (not is_whole)
        needs += [family_range(index).substituted(given)] * (index.op == "param")
    if any(index.op == "param" for index in line.indices):
        given |= {name: variable(f"{name.name} at {serial}", "degree") for name in line.named("degree")}
    moved = line.substituted(given)
    needs = [claim for claim in (*needs, *moved.within, *moved.when) if not assumed.holds(claim)]
    provided = (*[claim for claim in needs if not claim.plain], *moved.provided)
    return replace(moved, provided=provided, when=tuple(c for c in needs if c.plain), indices=(), within=())


def _tied(one: Term, other: Term) -> list[Line]:
    require(one.function and one.function is other.function, "not two members of one function")
    require(not one.has_limit and not other.has_limit, "an index has no fixed value")
    pairs = [(a, b) for a, b in zip(one.indices, other.indices, strict=True) if a is not b]
    when = tuple(Claim(a, "=", b) for a, b in pairs if a.plain and b.plain)
    provided = tuple(
        Claim(x, "<=", y) for a, b in pairs if not (a.plain and b.plain) for x, y in ((a, b), (b, a))
    )
    return [Line(Claim(x, "<=", y), provided, when, role="proved") for x, y in ((one, other), (other, one))]


def ground(composition: Composition, grounding: Grounding) -> Grounded:
    require(
        all(line.role == "side" and line.claim.plain and not line.indices for line in grounding.sides),
        "not a side goal",
    )
    goals = _goals(composition, grounding.sides)
    assumptions = [*composition.assumptions, *index_assumptions(goals)]
    assumed = Assumed([line.claim for line in assumptions])
    lines = _waiting(composition, goals)
    stated: list[list[Line]] = [[] if line.indices else [line] for line in lines]
    for serial, (position, values) in enumerate(grounding.instances):
        require(lines[position].indices, "a line without indices has no instances")
        require(
            all(v.plain or (v.varies and not v.has_limit and not v.has_unknown) for v in values),
            "no fixed index",
        )
        stated[position].append(instance(lines[position], values, assumed, str(serial)))
    hypotheses = [line for group in stated for line in group]
    hypotheses += [line for pair in grounding.ties for line in _tied(*pair)]
    statement = Statement(
        tuple(line.claim for line in assumptions),
        tuple(line.as_hypothesis() for line in hypotheses),
        tuple(Choice(chosen.scale, chosen.value) for chosen in composition.choices.values()),
        tuple(line.as_goal() for line in goals),
        tuple(line.as_hypothesis() for line in lines if line.indices),
        composition.parameters,
        tuple(Choice(chosen.scale, chosen.value) for chosen in composition.constants.values()),
    )
    return Grounded(statement, assumptions, hypotheses, goals)


def _goals(composition: Composition, more_sides: Sequence[Line]) -> list[Line]:
    sides: dict[tuple[Claim, ...], Line] = {}
    for line in (*composition.sides, *more_sides):
        sides.setdefault(line.claims, line)
    ranges = [
        Line(range_claim(scale, value), role="range", origin=origin, step=step)
        for scale, value, origin, step in composition.choices.values()
        if value and scale.op != "positive"
    ]
    # A premise may need bounds that hold only once the conditions are met.
    conditions, premises = composition.conditions, composition.premises
    early, late = ([], premises) if conditions else (premises, [])
    return [*sides.values(), *composition.room, *early, *ranges, *conditions, *late, *composition.shows]


def _waiting(composition: Composition, goals: Sequence[Line]) -> list[Line]:
    """A line that holds only once some goals are met must not help to prove those goals.

    One that is not entangled says nothing about parameters and scales, and need not wait for goals on them.
    """
    numbered = list(enumerate(goals, 1))
    by_step = {
        goal.step: n
        for n, goal in numbered
        if goal.role in ("premise", "condition") and goal.step is not None
    }
    sides = sum(goal.role == "side" for goal in goals)
    preliminaries = max((n for n, goal in numbered if goal.role in ("side", "room", "condition")), default=0)
    left = entangled(composition.hypotheses, composition.assumed.sign, goals=goals) if preliminaries else ()
    suspects = set(map(id, left))
    lists_parameters = any(goal.claim.depends is not None for goal in goals)
    lines = []
    for line in composition.hypotheses:
        claim, after = line.claim, sides + len(composition.room) * (line.step is not None)
        if line.role != "condition":
            after = max(
                0 if line.step is None else by_step.get(line.step, 0), preliminaries * (id(line) in suspects)
            )
        elif lists_parameters and claim.op == "<~" and claim.depends is None:
            claim = replace(claim, depends=())  # the theorem is stated for every K, and K is no parameter
        lines.append(replace(line, claim=claim, after=after))
    return lines
