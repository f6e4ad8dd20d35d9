"""Conditions on the parameters under which a goal holds as it stands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from bnd.analysis.length import is_negative
from bnd.analysis.order import Alternatives
from bnd.analysis.scalars import at_zero, factor_power
from bnd.derivation.pruning import essential
from bnd.derivation.repairs.rates import bounds
from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice
from bnd.kernel.field import UNIT, Ratio, Scalar
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term
from bnd.notation import text
from bnd.search.interface import Domain, WorstCase, is_true, readable

_MAX_TRIALS = 8
Condition = tuple[Claim, ...]


def conditions(trials: Trials, goal: int) -> Iterator[Advice]:
    example = trials.outcome.goals[goal].counterexample
    if not example or not example.params:
        return
    worst = WorstCase(trials.block.statement, goal, trials.budget)
    domain = Domain(worst.assumptions)
    seen: set[Condition] = set()
    for guess in islice(_guesses(trials, worst, goal), 4 * _MAX_TRIALS):
        trials.budget.spend()
        if not guess or domain.find(*guess) is None:
            continue
        claims = readable(essential(guess, worst.assumptions))
        if claims and claims not in seen and len(seen) < _MAX_TRIALS:
            seen.add(claims)
            source = ", ".join(map(_as_assumed, claims))
            edit = trials.new_condition(goal, source)
            yield Advice("condition", trials.block.goals[goal].span, source, (edit,), goal, claims)


def _as_assumed(claim: Claim) -> str:
    """As people write it: `s + 1 > 2*r`, `r >= 2`, `a < 1`."""
    if claim.op in ("<", "<=") and claim.right.free:
        return f"{text(claim.right)} {claim.op.replace('<', '>')} {text(claim.left)}"
    return text(claim)


def _guesses(trials: Trials, worst: WorstCase, goal: int) -> Iterator[Condition]:
    """Those that ask less come first."""
    claim, slacks = trials.block.statement.goals[goal].claim, trials.block.slacks
    if claim.left.plain and claim.right.plain:
        yield (claim,)
        return
    if claim.op != "<~":
        return
    if any(choice.value is None for choice in trials.block.statement.choices):
        best = next(bounds(trials, goal, claim.left / claim.right, True), None)
        claim = Claim(best, "<~", ONE) if best else claim
    options = worst.of(claim)
    if len(options) > 1 or worst.conditions:
        yield from _across_a_boundary(trials, worst, goal, options)
    for split in dict.fromkeys((slacks, ())):
        for option in options:
            yield tuple(need for product in option for need in _bounded(worst, product, split))


def _bounded(worst: WorstCase, product: Term, slacks: Sequence[Term]) -> Iterator[Claim]:
    """In each scale, the factor that leads must not grow; it must fall if one behind it grows."""
    growths: dict[frozenset[Term], list[tuple[int, Scalar]]] = {}
    for atom, amount in worst.form(product).items():
        scale = atom.args[0] if atom.op == "ln" and not atom.args[0].args else None
        rank = 1 if scale else 2 if atom.op == "ln" else 0
        sides = {"small": [-amount], "positive": [amount, -amount]}.get(scale.op if scale else "", [amount])
        for growth in sides:
            exact = worst.at_zero(growth, "slack", "degree")
            found = growths.setdefault(frozenset(name for name in atom.free if name.varies), [])
            found += [(rank, exact)] if exact else []
            found += [(3, UNIT)] if worst.sample(growth - exact) > 0 and _has_slack(worst, growth) else []
    for found in growths.values():
        lead = min((rank for rank, _ in found), default=0)
        strict = any(rank > lead and worst.sample(growth) > 0 for rank, growth in found)
        for growth in (growth for rank, growth in found if rank == lead):
            yield from _negative(worst, growth, strict, slacks)


def _has_slack(worst: WorstCase, scalar: Scalar) -> bool:
    return any(name.op == "slack" for name in worst.forms.field.symbols_in(scalar))


def _negative(worst: WorstCase, scalar: Scalar, strict: bool, slacks: Sequence[Term]) -> Iterator[Claim]:
    """For every value of `slacks`: without them, and then in what they add."""
    writer, region = worst.writer, worst.context.region
    scalar = _essential(worst, scalar)
    if not region.sign(scalar) & (POSITIVE | NIL * strict):
        return
    term = writer.term(scalar)
    if not term.free.isdisjoint(slacks) and all(times > 0 for _, times in scalar.powers):
        without = at_zero(worst.forms, scalar, slacks)
        if without:
            is_paid = region.sign(scalar - without) == NEGATIVE
            yield from _negative(worst, without, strict and not is_paid, ())
            yield from _negative(worst, scalar - without, False, ())
            return
    op = "<" if strict else "<="
    yield Claim(ZERO, op, -term) if is_negative(term) else Claim(term, op, ZERO)


def _essential(worst: WorstCase, scalar: Scalar) -> Scalar:
    """With the same sign, but without denominators and the factors whose sign is known."""
    if type(scalar) is not Ratio:
        return scalar
    found: Scalar = UNIT if scalar.coefficient > 0 else -UNIT
    for factor, times in scalar.powers:
        sign = worst.context.region.factor_sign(factor) & ~(NIL * (times < 0))
        if sign == NEGATIVE and times % 2:
            found = -found
        elif sign not in (POSITIVE, NEGATIVE):
            found = factor_power(factor, 2 - times % 2) * found
    return found


def _across_a_boundary(
    trials: Trials, worst: WorstCase, goal: int, options: Alternatives
) -> Iterator[Condition]:
    """A mean of several terms on the right, or a condition on scales, may pay for a term on the left. Then
    the claim changes where a pivot of the linear programme changes its sign.
    """
    example = trials.outcome.goals[goal].counterexample
    assert example
    terms = [
        worst.writer.term(factor_power(f, 1))
        for pivot in worst.pivots(options)[::-1]
        for f, _ in pivot.powers
    ]
    for term in dict.fromkeys(terms):
        if term.free <= example.params.keys() and term.free.isdisjoint(trials.block.slacks):
            for claim in (Claim(a, op, b) for op in ("<=", "<") for a, b in ((ZERO, term), (term, ZERO))):
                if not is_true(claim, example.params):
                    yield (claim,)
