"""From the kernel's ledgers, and from counterexamples, to what is reported."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain, count

from bnd.analysis.order import difference, undominated
from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Certificate
from bnd.kernel.check import Ledger, Theorem
from bnd.kernel.context import Context
from bnd.kernel.field import Ratio
from bnd.kernel.forms import Form
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.quantifiers import PLACEHOLDERS, approach
from bnd.kernel.region import NEGATIVE, NIL
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import (
    ZERO,
    Term,
    add,
    exp,
    linear,
    maximum,
    mul,
    number,
    replaced,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.kernel.values import rational_value
from bnd.search.outcome import PROVED, REFUTED, UNKNOWN, Counterexample, GoalOutcome, Outcome
from bnd.search.parameters.samples import parameters

TOO_DEPENDENT = GoalOutcome(
    UNKNOWN, reason="the proof that was found has a constant that depends on further parameters"
)
_ONLY_AS_TRIED = GoalOutcome(UNKNOWN, reason="it fails with the values that were tried for its O terms")
_NOT_AT_ONE_PACE = GoalOutcome(
    UNKNOWN,
    reason="it may hold for each sequence that meets the givens, but a proof here needs one threshold for all"
    " of them, and there is none; bound the start, or show a rate",
)
_ONLY_AT_THE_FLOOR = GoalOutcome(
    UNKNOWN,
    reason="its larger side vanishes where a log, which counts as at least 1 here, is ln 1; write `<=` with a"
    " constant, or add `as`",
)
_LISTS_A_CHOICE = GoalOutcome(
    UNKNOWN,
    reason="its constant may depend on a chosen parameter; list the parameters of that choice instead",
)


def proved(goal: Goal, ledger: Ledger, context: Context) -> GoalOutcome:
    depends = tuple(name for name in parameters(context) if name in ledger.depends)
    is_plain = goal.claim.op == "<~" and all(PLACEHOLDERS.isdisjoint(claim.free) for claim in goal.claims)
    constant = _explicit_constant(ledger, context) if is_plain else None
    return GoalOutcome(PROVED, depends=depends, constant=constant, used=tuple(sorted(ledger.hypotheses)))


def _explicit_constant(ledger: Ledger, context: Context) -> Term | None:
    """Where no constant was hidden, the goal's bound need only reach the highest of its floors."""
    givens = [context.statement.hypotheses[i].claim for i in ledger.hypotheses]
    if not givens or not ledger.floors or any(claim.op == "<~" for claim in givens):
        return None
    floors, writer = [_in_field(floor, context) for floor in ledger.floors], TermWriter(context)
    if not all(atom.plain and context.forms.field.term(c).plain for f in floors for atom, c in f.items()):
        return None

    def is_below(low: Form, high: Form) -> bool:
        return not context.signs.sign(writer.linear(difference(high, low))) & NEGATIVE

    return maximum(*[_without_logs(writer.monomial(f), context) for f in undominated(floors, is_below)])


def _without_logs(constant: Term, context: Context) -> Term:
    """exp(ln(2) + ln(M)) is 2*M."""
    for power in [part for part in subterms(constant) if part.op == "exp"]:
        parts = linear(power.args[0])
        logs = [log for log in parts if log.op == "ln" and context.holds(Claim(ZERO, "<", log.args[0]))]
        rest = add(*[number(amount) * atom for atom, amount in parts.items() if atom not in logs])
        factors = [log.args[0] ** number(parts[log]) for log in logs] + [exp(rest)] * (rest is not ZERO)
        constant = replaced(constant, {power: mul(*factors)}) if logs else constant
    return constant


def _in_field(form: Form, context: Context) -> Form:
    """The kernel's check has a field of its own."""
    read = context.forms.field.read
    return {a: read(c.powers[0][0].field.term(c)) if type(c) is Ratio else c for a, c in form.items()}


def refuted(statement: Statement, found: Counterexample) -> GoalOutcome:
    """The curve's variable gets a short name that the statement does not use."""
    if found.along is None:
        return GoalOutcome(REFUTED, found)
    taken = {name.name for name in variables(*statement.terms())}
    name = next(name for name in chain("tuvw", map("t{}".format, count())) if name not in taken)
    return GoalOutcome(REFUTED, found.substituted({found.along: variable(name, "large")}))


def summed_up(goals: list[GoalOutcome], theorem: Theorem, certificate: Certificate) -> Outcome:
    verdicts = {goal.verdict for goal in goals}
    verdict = REFUTED if REFUTED in verdicts else UNKNOWN if UNKNOWN in verdicts else PROVED
    trusted = any(ledger.solver_trusted and ledger.complete for ledger in theorem.ledgers)
    return Outcome(verdict, tuple(goals), trusted, certificate)


def refuted_jointly(statement: Statement, found: Counterexample) -> Outcome:
    """The last of the goals that no one choice meets takes the blame."""
    goals = [GoalOutcome(UNKNOWN, reason="it depends on a choice, and none meets the other goals")] * len(
        statement.goals
    )
    goals[found.conflict[-1]] = refuted(statement, found)
    return Outcome(REFUTED, tuple(goals))


def about_the_lines(statement: Statement, outcome: Outcome) -> Outcome:
    """A counterexample counts only if the claims that it was checked against say what was written."""
    if outcome.verdict != REFUTED:
        return outcome

    def is_faithful(*lines: Hypothesis | Goal) -> bool:
        return all(not line.written or line.written.is_equivalent for line in lines)

    def counts(position: int, found: Counterexample) -> bool:
        goals = [statement.goals[other] for other in (position, *found.conflict)]
        return is_faithful(*goals, *statement.hypotheses, *statement.general)

    goals = list(outcome.goals)
    for position, goal in enumerate(goals):
        if goal.counterexample and not counts(position, goal.counterexample):
            goals[position] = _ONLY_AS_TRIED
        elif goal.counterexample and _breaks_only_the_pace(statement.goals[position], goal.counterexample):
            goals[position] = _NOT_AT_ONE_PACE
        elif goal.counterexample and _moves_a_listed_choice(statement, position, goal.counterexample):
            goals[position] = _LISTS_A_CHOICE
        elif goal.counterexample and _rests_on_a_floor(statement, position, goal.counterexample):
            goals[position] = _ONLY_AT_THE_FLOOR
    verdict = REFUTED if any(goal.verdict == REFUTED for goal in goals) else UNKNOWN
    return replace(outcome, verdict=verdict, goals=tuple(goals))


def _breaks_only_the_pace(goal: Goal, found: Counterexample) -> bool:
    """Whether a limit in an index fails for ever new sequences, each of which may well tend to it."""
    limits = [own[0] for own in map(approach, goal.within) if own]
    if not limits or any(name.op != "index" for name in limits):
        return False
    if any(found.along in value.free for name, value in found.scales.items() if name.op != "index"):
        return False
    terms = [*found.quantities, *found.quantities.values()]
    terms += [term for run in found.sequences for term in (run.member, run.value, *sides(*run.within))]
    return any(found.along in term.free for term in terms)


def _rests_on_a_floor(statement: Statement, position: int, found: Counterexample) -> bool:
    """As for log(n) <~ n - 1 at n = 1, which a reader takes to be true."""
    claim = statement.goals[position].claim
    values = found.params | found.scales
    if claim.op != "<~" or shape_sign(substitute(claim.right, values)) != NIL:
        return False
    logs = [p.args[0] for p in subterms(*statement.terms()) if p.op == "log" and p.free & claim.right.free]
    return any(rational_value(substitute(log, values), {}) == 1 for log in logs)


def _moves_a_listed_choice(statement: Statement, position: int, found: Counterexample) -> bool:
    """A constant that may depend on a chosen parameter may grow as that moves."""
    listed = statement.goals[position].claim.depends or ()
    moving = {name for name, value in found.params.items() if value.varies}
    values = [choice.value for choice in statement.constants if choice.scale in listed]
    return bool(moving) and any(not value or not moving.isdisjoint(value.free) for value in values)


def all_unknown(statement: Statement, reason: str) -> Outcome:
    return Outcome(UNKNOWN, (GoalOutcome(UNKNOWN, reason=reason),) * len(statement.goals), reason=reason)
