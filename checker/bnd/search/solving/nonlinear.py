"""The closed bound that a step with powers of its own members suggests."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, add, collected, replaced
from bnd.search.budget import Undecided
from bnd.search.recursions.nonlinear import StepWithPowers
from bnd.search.recursions.rows import RecursionRow
from bnd.search.recursions.steps import RecursionStep
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.linearity import linear_in
from bnd.search.solving.paces import Pace, Paces


def near_zero(
    row: RecursionRow, top: Term, side: str, paces: Paces, probe: Argument
) -> StepWithPowers | None:
    """A step such as a/(1 + a), by the leading power of what it takes from a small member."""
    index = row.span.index
    before, own = row.span.at(top, index - ONE), linear_in(row.room, top)
    if not own or before not in own[1].free:
        return None
    change = replaced(-own[1] / own[0] - before, {before: ONE / index})
    if change.has_unknown or index in replaced(row.room, {before: ONE, top: ONE}).free:
        return None
    pace = paces.leading(probe.algebra().normal(change).term)
    step = RecursionStep(row, top, side, ((index - ONE, ONE),), ZERO)
    power = before ** paces.tidy(-pace.powers[0])
    return StepWithPowers(step, ((power, pace.weight),)) if power.has_unknown else None


def bound_with_powers(
    found: StepWithPowers, start: Term, paces: Paces, probe: Argument, linear: Callable[[RecursionStep], Term]
) -> Term:
    """`linear` bounds a step without powers."""
    step, index = found.step, paces.index
    factor, parts = probe.algebra().normal(step.earlier[0][1]).term, list[Pace]()
    for power, weight in found.powers:
        exponent = power.args[1] if power.op == "pow" else ONE
        is_a_drain, order = probe.seems(Claim(weight, "<=", ZERO)), paces.compare(exponent, ONE)
        size = paces.leading(probe.algebra().normal(-weight if is_a_drain else weight).term)
        root = ONE / (ONE - exponent) if order else ONE
        if not order:
            return linear(replace(step, earlier=((index - ONE, factor + weight),)))
        if is_a_drain and order > 0 and (factor is ONE or not probe.seems(Claim(factor, "<", ONE))):
            pull = paces.raised(size, -ONE)
            levels = [
                paces.raised(paces.times(own, pull), ONE / exponent) for own in paces.parts(step.source)
            ]
            if factor is not ONE:
                levels.append(paces.raised(paces.times(paces.leading(factor - ONE), pull), -root))
            return paces.total([paces.raised(paces.accumulated(size, Pace()), root), *levels])
        if not is_a_drain and order > 0 and factor is ZERO and index not in weight.free:
            if step.source is not ZERO:
                raise Undecided("a source feeds a step of higher order")
            count = collected(index - step.span.first + ONE)
            return weight**root * paces.tidy(weight**-root * start) ** (exponent**count)
        if not is_a_drain and order < 0:
            parts.append(paces.raised(paces.accumulated(size, Pace()) if factor is ONE else size, root))
    return paces.total([*parts, *paces.parts(linear(step))]) if parts else add(linear(step))
