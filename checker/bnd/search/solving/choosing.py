"""Open choices through a recursion: they are made for its closed bound, and proved for the recursion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bnd.analysis.order import growth, outwards
from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Goals, Proof
from bnd.kernel.context import Assumed, Context
from bnd.kernel.region import sign_of
from bnd.kernel.statement import Choice, Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, ln, minimum, replaced, subterms, variables
from bnd.search.budget import Budget, giving_way
from bnd.search.choices.choosing import Chooser, NoChoice, case_of
from bnd.search.opened import chosen, decide_opened
from bnd.search.outcome import PROVED, REFUTED, Outcome, Piece
from bnd.search.parameters.domain import Domain
from bnd.search.parameters.regions import Walk
from bnd.search.parameters.samples import Sample
from bnd.search.parameters.simplifying import tidy
from bnd.search.proofs.proving import certified
from bnd.search.refutation.extremes import linear_bound
from bnd.search.solving.bounds import Form
from bnd.search.solving.refuting import may_wait_for_a_goal, reaching
from bnd.search.solving.shapes import floors_of
from bnd.search.solving.surrogates import RegimeBounds, Surrogates
from bnd.search.verdicts import refuted_jointly

_STEPS = 1000  # for a plainer choice


def through_recursions(statement: Statement) -> Outcome | None:
    surrogates, budget, pieces = Surrogates(statement), Budget(), list[Piece]()
    is_exact = any(goal.claim.op != "<~" and goal.claim.has_unknown for goal in statement.goals)
    with giving_way():
        form = Form.EXPLICIT if is_exact else Form.ROUGH
        for estimate in surrogates.estimates(budget, form) if surrogates.terms else ():
            plain = surrogates.with_bounds(estimate.when, estimate.bounds, is_exact)
            plain, caps = without_caps(plain, estimate.solver.provisos)
            outcome = decide_opened(plain)
            if outcome.verdict != PROVED:
                return _refutation(statement, surrogates, budget, estimate.when)
            found = outcome.pieces if is_exact else [_with_plain_logs(own, plain) for own in outcome.pieces]
            pieces += (_capped(piece, estimate, caps, statement) for piece in found)
        try:
            return chosen(statement, _FromPieces(budget, pieces)) if pieces else None
        except NoChoice:
            return None
    return None


def without_caps(statement: Statement, provisos: Sequence[Claim]) -> tuple[Statement, list[Choice]]:
    """An exact limit on an open scale, such as L*h <= 1, is only a rate here. It is put back afterwards."""
    opened = [choice.scale for choice in statement.choices if not choice.value and not choice.scale.integer]
    goals, caps = [], []
    for goal in (*statement.goals, *map(Goal, provisos)):
        own = [scale for scale in opened if scale in goal.claim.free]
        if len(goal.claims) == 1 and goal.claim.op != "<~" and not goal.claim.has_unknown and len(own) == 1:
            for cap in _limits(own[0], goal.claim):
                caps.append(Choice(own[0], cap))
                goal = Goal(Claim(own[0], "<~", cap))
        goals.append(goal)
    return replace(statement, goals=tuple(goals)), caps


def _limits(scale: Term, claim: Claim) -> Iterator[Term]:
    with giving_way():
        if scale.op != "large" and (cap := linear_bound(scale, claim, True, _apparent_sign)):
            yield cap if claim.op == "<=" else cap / (ONE + ONE)


def _apparent_sign(term: Term) -> int:
    first = term.args[0] if term.op == "mul" else term
    return -1 if first.op == "number" and first.value < 0 else 1


def _with_plain_logs(piece: Piece, statement: Statement) -> Piece:
    """p*log(n) in place of log(2*n^p/log(n)), if the goals allow it."""
    assumptions = (*statement.assumptions, *piece.when)
    context, plain = Domain(assumptions).context(), {}
    with giving_way():
        for log in subterms(*filter(None, (choice.value for choice in piece.choices))):
            scales = [name for name in variables(log) if name.varies] if log.op == "log" else []
            if len(scales) == 1 and scales[0].op != "positive":
                power = TermWriter(context).term(growth(context.forms.log(log.args[0]), scales[0]))
                plain[log] = power * floored_log(outwards(scales[0]))
        found = {
            own.scale: Choice(own.scale, own.value and replaced(own.value, plain)) for own in piece.choices
        }
        choices = tuple(found.get(choice.scale, choice) for choice in statement.choices)
        written = replace(statement, assumptions=assumptions, choices=choices)
        if plain and certified(written, Budget().capped(_STEPS), patient=False):
            return Piece(piece.when, tuple(found.values()))
    return piece


def _capped(piece: Piece, estimate: RegimeBounds, caps: list[Choice], statement: Statement) -> Piece:
    when, choices = (*estimate.when, *piece.when), []
    for choice in piece.choices:
        limits = [cap.value for cap in caps if cap.scale is choice.scale and cap.value]
        assert choice.value
        if choice.scale.op == "small" and not Assumed(statement.assumptions).holds(
            Claim(ln(choice.value), "<=", ZERO)
        ):
            limits.append(ONE)  # as it will be printed
        own = choice.value.args if choice.value.op == "min" else (choice.value,)
        value = tidy(minimum(*dict.fromkeys((*limits, *own))), (*statement.assumptions, *when))
        choices.append(Choice(choice.scale, value))
    return Piece(when, tuple(choices))


class _FromPieces(Chooser):
    """Tries only the choices that were proposed for the sample's regime."""

    def __init__(self, budget: Budget, proposed: list[Piece]) -> None:
        super().__init__(budget)
        self._proposed = proposed

    def solve(self, context: Context, sample: Sample) -> Proof:
        walk = Walk(context, self.budget)
        for claim in dict.fromkeys(claim for piece in self._proposed for claim in piece.when):
            gap = walk.context.gap(claim)
            walk.settle(gap, sign_of(sample(gap)), sample, self.solve)
        for piece in self._proposed:
            if all(map(walk.context.holds, piece.when)):
                found = {choice.scale: choice.value for choice in piece.choices}
                values = [found[own.scale] for own in context.statement.choices if not own.value]
                attempts, failure = self._tried(walk.context, sample, tuple(filter(None, values)))
                if failure is None:
                    self.pieces.append(Piece(case_of(walk.context), piece.choices, piece.choices))
                    return walk.then((Goals(tuple(filter(None, values)), tuple(attempts.proofs)),))
        raise NoChoice(context, sample, "the choice for the closed bound was not proved for the recursion")


def _refutation(
    statement: Statement, surrogates: Surrogates, budget: Budget, when: tuple[Claim, ...]
) -> Outcome | None:
    """Even what the recursion is confirmed to reach is too much for each choice."""
    if may_wait_for_a_goal(statement):
        return None
    estimate = next(own for own in surrogates.estimates(budget) if own.when == when)
    floors = floors_of(surrogates, estimate, budget)
    outcome = decide_opened(surrogates.with_floors(when, floors))
    for found in (goal.counterexample for goal in outcome.goals if outcome.verdict == REFUTED):
        if found and found.along:
            exact = [p for p in surrogates.demands if p not in found.conflict]
            found = replace(reaching(found, floors), conflict=(*exact, *found.conflict))
            return refuted_jointly(statement, found)
    return None
