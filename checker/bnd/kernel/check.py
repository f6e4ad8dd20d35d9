"""Checks a certificate against a statement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from bnd.kernel import solver
from bnd.kernel.certificate import AskSolver, Cases, Certificate, Combination, Goals, Products, Proof
from bnd.kernel.context import MARGIN, Context
from bnd.kernel.field import LIMITS, UNIT, Factor, Rejected, Scalar, product, total
from bnd.kernel.forms import Form, Forms, combined, is_scalar
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Choice, Goal, Statement
from bnd.kernel.terms import ZERO, Term, maximum, substitute, subterms

_MADE_HERE = ("tiny", "hidden", "tier", "offset")


@dataclass(slots=True)
class Ledger:
    """What the proof of one goal rests on."""

    complete: bool = True
    solver_trusted: bool = False
    hypotheses: set[int] = field(default_factory=set)
    goals: set[int] = field(default_factory=set)
    depends: set[Term] = field(default_factory=set)  # the parameters that its constant may depend on
    asked: set[Factor] = field(default_factory=set)  # signs that hold only in the limit
    floors: list[Form] = field(default_factory=list)  # each tier is larger than these


@dataclass(frozen=True, slots=True)
class Theorem:
    """Made by `check` alone. The goals whose ledger is complete are proved."""

    statement: Statement
    ledgers: tuple[Ledger, ...]


def check(statement: Statement, certificate: Certificate, forms: Forms | None = None) -> Theorem:
    """Raises `Rejected` at the first faulty step. `forms` saves working out normal forms a second time."""
    try:
        _check_shape(statement)
        ledgers, outside = tuple(Ledger() for _ in statement.goals), Ledger()
        context = Context(with_degrees(statement, certificate.fixed), forms or Forms(), certificate.degrees)
        _run(context, certificate.proof, outside, ledgers)
        for position, ledger in enumerate(ledgers):
            ledger.solver_trusted |= outside.solver_trusted
            resolve(context, ledgers, position)
    except (LookupError, TypeError, ValueError, AttributeError) as fault:
        raise Rejected("the certificate is malformed") from fault
    return Theorem(statement, ledgers)


def with_degrees(statement: Statement, fixed: tuple[tuple[Term, Term], ...]) -> Statement:
    """Gives values to degrees that are ours to pick."""
    if not fixed:
        return statement
    theirs = {name for given in statement.hypotheses for name in given.free}
    for degree, value in fixed:
        require(degree.op == "degree" and degree not in theirs and value.plain, "not a degree to pick")
    values = {degree: v if v.op == "number" and v.value >= 0 else maximum(ZERO, v) for degree, v in fixed}
    choices = tuple(Choice(c.scale, c.value and substitute(c.value, values)) for c in statement.choices)
    goals = tuple(Goal(goal.claim.substituted(values), goal.when) for goal in statement.goals)
    return Statement(statement.assumptions, statement.hypotheses, choices, goals)


def _check_shape(statement: Statement) -> None:
    conditions = [claim for given in statement.hypotheses for claim in given.when]
    conditions += [claim for goal in statement.goals for claim in goal.when]
    for claim in (*statement.assumptions, *conditions):
        require(claim.op != "<~" and claim.left.plain and claim.right.plain, "not on parameters alone")
    for goal in statement.goals:
        require(all(name.op != "slack" for name in goal.claim.free), "a goal has a given's slack")
    for part in subterms(*statement.terms()):
        require(
            part.op not in _MADE_HERE and not (part.op == "index" and part.args), "a name is the kernel's"
        )


def resolve(context: Context, ledgers: Sequence[Ledger], position: int) -> None:
    """Finds the parameters behind the constants that a goal's bound has to exceed."""
    statement, symbols, ledger = context.statement, context.forms.field.symbols, ledgers[position]
    terms = [
        t
        for floor in ledger.floors
        for a, c in floor.items()
        for t in (a, *context.forms.field.symbols_in(c))
    ]
    names = set().union(*[term.free for term in terms])
    hidden = [
        name.name[6:].split("@")[0] for name in names if name.op == "hidden" and name.name[:6] == "given "
    ]
    givens = [statement.hypotheses[int(digits)] for digits in hidden]
    names.update(name for given in givens for name in given.free if name.op == "slack")
    # Each goal has its own slack and its own `TINY`. A degree or a margin has to suit them all.
    for own, suited in ((True, (ledger,)), (False, ledgers)):
        if any(name.op in LIMITS and (own or name.op == "degree" or name is MARGIN) for name in names):
            names.update(
                n for other in suited for f in other.asked for i in f.symbols for n in symbols[i].free
            )
    degrees = {name for name in names if name.op == "degree"}
    unknown_degree = degrees and any(degrees & given.free for given in statement.hypotheses)
    if unknown_degree or any(given.claim.depends is None for given in givens):
        names.update(*[term.free for term in statement.terms()])
    names.update(*[given.claim.depends or () for given in givens])
    ledger.depends = {name for name in names if name.op == "param"}
    lemmas = {goal for i in ledger.hypotheses for goal in range(statement.hypotheses[i].after)}
    for earlier in (ledgers[goal] for goal in ledger.goals | lemmas):
        ledger.complete &= earlier.complete
        ledger.solver_trusted |= earlier.solver_trusted
        ledger.hypotheses |= earlier.hypotheses
        ledger.depends |= earlier.depends
    listed = statement.goals[position].claim.depends
    ledger.complete &= listed is None or ledger.depends <= set(listed)


def level(atom: Term) -> int:
    """Orders the constants: each tier comes after the one below it, and before what depends on it."""
    levels = [
        2 * int(name.name) + 1 if name.op == "tier" else 2 * int(name.name.rpartition("@")[2]) + 2
        for name in atom.free
        if name.op in ("tier", "hidden")
    ]
    return max(levels, default=0)


def _run(context: Context, proof: Proof, ledger: Ledger, goals: Sequence[Ledger] = ()) -> None:
    """Returns only if the context is contradictory or, outside a goal, if `Goals` deals with it."""
    for step in proof:
        match step:
            case Cases():
                remaining = _cases(context, step, ledger, goals)
                if remaining is None:
                    return None
                context = remaining
            case Combination():
                return _combination(context, step, ledger)
            case Products():
                return _products(context, step)
            case AskSolver():
                ledger.solver_trusted = True
                return require(solver.is_empty(context.region), "z3 does not find the case empty")
            case Goals():
                return _goals(context, step, goals)
    return require(context.absurd, "a case is left open")


def _cases(context: Context, step: Cases, ledger: Ledger, goals: Sequence[Ledger]) -> Context | None:
    clause = context.clause(step.axiom)
    _note(step.axiom.rule, step.axiom.args, ledger)
    require(len(clause) == len(step.proofs) and step.proofs.count(None) <= 1, "a case has no proof")
    remaining = None
    for case, (claim, proof) in enumerate(zip(clause, step.proofs, strict=True)):
        # Otherwise an open choice could depend on a quantity.
        require(
            context.goal or (claim.left.plain and claim.right.plain),
            "a case on scales is outside a goal",
        )
        inner = context.in_case(step.axiom, case, claim)
        if proof is None:
            remaining = inner
        elif proof or not context.rules_out(claim):
            _run(inner, proof, ledger, goals)
    return remaining


def _goals(context: Context, step: Goals, ledgers: Sequence[Ledger]) -> None:
    require(context.goal is None, "the goals are out of place")
    context = context.choosing(step.values)
    proved: frozenset[int] = frozenset()
    for position, (proof, ledger) in enumerate(zip(step.proofs, ledgers, strict=True)):
        if proof is None:
            ledger.complete = False
        else:
            prove_goal(context, position, proved, proof, ledger)
            proved |= {position}


def prove_goal(context: Context, position: int, proved: frozenset[int], proof: Proof, ledger: Ledger) -> None:
    context.region.asked.clear()
    _run(context.proving(position, proved), proof, ledger)
    ledger.asked |= context.region.asked


def _note(rule: str, args: tuple[Term | int, ...], ledger: Ledger) -> None:
    if rule in ("hypothesis", "proved", "unclamped"):
        position = next(arg for arg in args if isinstance(arg, int))
        (ledger.hypotheses if rule == "hypothesis" else ledger.goals).add(position)


def _weight(context: Context, term: Term) -> tuple[Scalar, int]:
    known = all(name.op == "param" or name in context.region.limits for name in term.free)
    require(known and is_scalar(term), "a weight is not a constant")
    weight = context.forms.field.read(term)
    sign = context.region.sign(weight)
    require(not sign & ~NONNEGATIVE, "a weight may be negative")
    return weight, sign


def _combination(context: Context, step: Combination, ledger: Ledger) -> None:
    region, parts, strict = context.region, [], False
    for fact, term in step.parts:
        claim = context.claim(fact)
        _note(fact.axiom.rule, fact.axiom.args, ledger)
        weight, sign = _weight(context, term)
        strict |= claim.op == "<" and sign == POSITIVE
        parts.append((context.form(claim, fact.logs, fact.times), weight))
    rest = {atom: amount for atom, amount in combined(parts).items() if region.sign(amount) != NIL}
    require(not any(atom.varies for atom in rest), "a scale does not cancel")
    top = max(map(level, rest), default=0)
    if not top:
        sign = region.sign(context.forms.constant(rest))
        return require(not sign & ~(NONNEGATIVE if strict else POSITIVE), "the sum is not false")
    bound, *others = [atom for atom in rest if level(atom) == top]
    require(not others and bound.op == "tier" and context.goal, "no bound outweighs the constants")
    assert context.goal
    require(region.sign(rest[bound]) == POSITIVE, "the bound is on the wrong side")
    scale = -UNIT / rest.pop(bound)
    return ledger.floors.append(
        combined([(rest if context.goal.claim.depends is None else context.forms.merged(rest), scale)])
    )


def _products(context: Context, step: Products) -> None:
    parts = [[_weight(context, term) for term in part] for part in step.parts]
    strict = any(all(sign == POSITIVE for _, sign in part) for part in parts)
    sign = context.region.sign_of_polynomial(total([product([value for value, _ in part]) for part in parts]))
    require(not sign & ~(NONPOSITIVE if strict else NEGATIVE), "the products do not contradict")
