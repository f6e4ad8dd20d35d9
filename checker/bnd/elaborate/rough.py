"""`choose h ~ E` is `choose h = E` only where the constant factor is seen not to change the verdict."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace

from bnd import clock
from bnd.diagnostics import InputError
from bnd.elaborate.instances import grounding
from bnd.elaborate.lines import Lines
from bnd.kernel.composition import Composition, compose
from bnd.kernel.grounding import ground
from bnd.kernel.proposition import Chosen, Line, Proposition
from bnd.kernel.quantifiers import TOLERANCE, approach
from bnd.kernel.region import NEGATIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.symbols import SignOf
from bnd.kernel.terms import ONE, ZERO, Term, add, variable
from bnd.search.interface import PROVED, REFUTED, UNKNOWN, decide

_FOR_A_VERDICT = 0.35  # of the time that is left: the block itself is still to be checked
# With arguments >= 0, a constant factor in one changes these by at most a constant factor.
_STEADY = ("add", "min", "max", "ceil")
_PLACES = {
    "add": "a difference",
    "exp": "an exponent",
    "factorial": "a factorial",
    "Gamma": "a factorial",
    "binom": "a binomial coefficient",
    "ln": "an exact log",
    "floor": "a `floor`",
}


def check_rough_choices(lines: Lines, proposition: Proposition) -> None:
    """The verdict has to be the same for every constant, and for the best one."""
    scales, composition = [scale for scale, _ in lines.rough], compose(proposition)
    minimized = lines.draft.minimize[:1] if lines.draft.minimize else ()
    places = {scale: next(_places(scale, composition, minimized), "") for scale in scales}
    is_steady = not any(places.values())
    if proposition.is_theorem and not minimized:
        if _verdict(proposition if is_steady else _with_factors(proposition, scales, False)) == PROVED:
            return
        # Even a steady given such as `err <~ h*err/eps + eps` says more for a small enough constant.
        at_best = _verdict(_with_factors(proposition, scales, True), refuting=not is_steady)
        if at_best == REFUTED or (is_steady and at_best == UNKNOWN):
            return
    elif is_steady:
        return
    scale, binding = next((own for own in lines.rough if places[own[0]]), lines.rough[0])
    x, place = binding.name.name, places[scale] or "the givens"
    message = f"the constant may matter in {place}, so this has two readings: some constant will do, or 1"
    hint = f"write `param c; assume c > 0; choose c, {x} = c*(...)`, or `choose {x} = ...`"
    raise InputError(binding.span, message, hint)


def _verdict(proposition: Proposition, refuting: bool = False) -> str:
    composition = compose(proposition)
    statement = ground(composition, grounding(composition, None)).statement
    seconds = clock.left() * _FOR_A_VERDICT
    return clock.within(
        seconds, lambda: decide(statement, seconds=seconds, refuting=refuting).verdict, lambda: UNKNOWN
    )


def _with_factors(proposition: Proposition, scales: Collection[Term], are_chosen: bool) -> Proposition:
    """With a positive parameter as a factor in the value of each of these scales."""
    factors = {scale: variable(f"factor of {scale.name}", "param") for scale in scales}
    names = tuple(factors.values())

    def scaled(chosen: Chosen) -> Chosen:
        factor = factors.get(chosen.scale)
        return chosen._replace(value=factor * chosen.value) if factor and chosen.value else chosen

    def depending(goal: Line) -> Line:
        listed = goal.claim.depends
        return goal if listed is None else replace(goal, claim=replace(goal.claim, depends=(*listed, *names)))

    return replace(
        proposition,
        parameters=(*proposition.parameters, *names),
        assumptions=(*proposition.assumptions, *[Line(Claim(ZERO, "<", c), role="assume") for c in names]),
        choices=tuple(map(scaled, proposition.choices)),
        goals=tuple(map(depending, proposition.goals)),
        constants=(*proposition.constants, *[Chosen(c, None) for c in names if are_chosen]),
    )


def _places(scale: Term, composition: Composition, minimized: Collection[Term]) -> Iterator[str]:
    """Where a constant factor in the scale is not seen to be just a constant factor in a line."""
    moving, sign = {scale}, composition.assumed.sign
    for name, chosen in composition.choices.items():
        if chosen.value and not moving.isdisjoint(chosen.value.free):
            moving.add(name)
            yield from _unsteady(chosen.value, moving, sign)
    goals = [*composition.premises, *composition.conditions, *composition.shows]
    for claim in (goal.claim for goal in goals):
        if claim.op != "<~" and claim.has_unknown:
            yield "a limit" if TOLERANCE in claim.free else "an exact goal"
    lines = [*composition.hypotheses, *goals]
    exact = [claim for line in lines for claim in line.claims if claim.op != "<~" and not approach(claim)]
    bounds = [line.claim for line in composition.hypotheses if _only_bounds_a_quantity(line, exact)]
    moving |= {claim.left for claim in bounds if not moving.isdisjoint(claim.free)}
    for line in lines:
        for claim in (claim for claim in line.claims if not moving.isdisjoint(claim.free)):
            if claim in exact and claim not in bounds:
                yield _kind(claim, line)
            for side in sides(claim):
                yield from _unsteady(side, moving, sign)
    for target in minimized:
        yield from _unsteady(target, moving, sign)


def _only_bounds_a_quantity(given: Line, exact: Collection[Claim]) -> bool:
    """As `err <= h` does, if no other exact claim has `err`. That then takes the factor on."""
    claim, name = given.claim, given.claim.left
    is_bound = claim.op in ("<", "<=") and name.op == "quantity" and not name.indices
    return is_bound and [side for side in sides(*exact) if name in side.free] == [name]


def _kind(claim: Claim, line: Line) -> str:
    if claim in line.within:
        return "a range"
    if claim is not line.claim or line.role == "condition":
        return "an exact condition"
    if TOLERANCE in claim.free:
        return "a limit"
    return "an exact goal" if line.role in ("show", "premise") else "an exact given"


def _unsteady(term: Term, moving: set[Term], sign: SignOf) -> Iterator[str]:
    if moving.isdisjoint(term.free) or term in moving:
        return
    op, parts = term.op, term.args
    if op == "ln" and parts[0].op == "add" and ONE in parts[0].args:
        op, parts = "add", (add(*[arg for arg in parts[0].args if arg is not ONE]),)
    if op == "pow" and (parts[1].varies or not moving.isdisjoint(parts[1].free)):
        yield "the base of a power that grows" if moving.isdisjoint(parts[1].free) else "an exponent"
    elif op in ("mul", "pow", "abs", "log") or (op in _STEADY and not any(sign(p) & NEGATIVE for p in parts)):
        for part in parts:
            yield from _unsteady(part, moving, sign)
    else:
        yield (
            "an index"
            if term.indices
            else _PLACES.get(op, "a sum or an integral" if parts[2:] else f"`{op}`")
        )
