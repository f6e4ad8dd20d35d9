"""Checks a certificate against a statement."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from bnd.kernel import induction, lemmas, solver
from bnd.kernel.certificate import (
    AskSolver,
    Axiom,
    Cases,
    Certificate,
    Combination,
    Compact,
    Explicit,
    Goals,
    Have,
    Induction,
    Instantiate,
    Pointwise,
    Preparation,
    Products,
    Proof,
    Recall,
    Settle,
    Step,
)
from bnd.kernel.constants import BOUND, with_constants
from bnd.kernel.context import Context
from bnd.kernel.field import UNIT, Factor, Rejected, Scalar, product, total
from bnd.kernel.forms import Form, Forms, combined, is_scalar
from bnd.kernel.quantifiers import GOAL_TIER, MARGIN, SMALL, THRESHOLD, Prefix, level
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Choice, Claim, Statement
from bnd.kernel.symbols import SORTS
from bnd.kernel.terms import ONE, ZERO, Term, maximum, substitute, subterms


@dataclass(slots=True)
class Ledger:
    """What the proof of one goal rests on."""

    complete: bool = True
    solver_trusted: bool = False
    hypotheses: set[int] = field(default_factory=set)
    general: set[int] = field(default_factory=set)
    goals: set[int] = field(default_factory=set)
    recalled: set[int] = field(default_factory=set)  # those of the goals that have become hypotheses
    named: dict[Term, set[Term]] = field(default_factory=dict)  # constants, with the parameters behind each
    depends: set[Term] = field(default_factory=set)  # the parameters that its constant may depend on
    asked: set[Factor] = field(default_factory=set)  # signs that hold only in the limit
    floors: list[Form] = field(default_factory=list)  # each tier is larger than these
    below_provisos: set[Term] = field(default_factory=set)  # the names in the floors of the provisos' tiers
    degrees: set[Term] = field(default_factory=set)  # those that its constant may depend on
    is_circular: bool = False  # a degree would depend on a constant that depends on it


class Visit(NamedTuple):
    """A step, with what was known there. Without a step, the case ends by a claim that is evidently false."""

    context: Context
    step: Step | None
    claims: tuple[Claim, ...] = ()  # of `Cases`
    branches: tuple[list[Visit] | None, ...] = ()  # one for each proof of `Cases` or `Goals`


@dataclass(frozen=True, slots=True)
class Theorem:
    """Made by `check` alone. The goals whose ledger is complete are proved."""

    statement: Statement
    ledgers: tuple[Ledger, ...]
    trace: list[Visit]  # text, pictures and SMT-LIB are folds over this


def check(statement: Statement, certificate: Certificate) -> Theorem:
    """Raises `Rejected` at the first faulty step. It shares nothing with whoever found the certificate."""
    try:
        _check_shape(statement)
        ledgers, outside = tuple(Ledger() for _ in statement.goals), Ledger()
        context = Context(as_proved(statement, certificate), Forms(), certificate.degrees)
        trace = run(context, certificate.proof, outside, ledgers)
        for position, ledger in enumerate(ledgers):
            ledger.solver_trusted |= outside.solver_trusted
            resolve(context, ledgers, position)
        if certificate.is_bounded:
            _resolve_chosen(statement, ledgers)
    except (LookupError, TypeError, ValueError, AttributeError) as fault:
        raise Rejected("the certificate is malformed") from fault
    return Theorem(statement, ledgers, trace)


def as_proved(statement: Statement, certificate: Certificate) -> Statement:
    """With the values that the certificate gives to degrees and to chosen parameters."""
    return with_constants(
        with_degrees(statement, certificate.fixed),
        certificate.constants,
        certificate.is_bounded,
        certificate.tolerance,
    )


def _resolve_chosen(statement: Statement, ledgers: Sequence[Ledger]) -> None:
    """The bound on the givens' constants may depend on any parameter."""
    chosen = [choice.scale for choice in statement.constants]
    for ledger in ledgers:
        if BOUND in ledger.depends:
            ledger.depends.remove(BOUND)
            ledger.depends.update(name for name in Prefix(statement).parameters if name not in chosen)


def with_degrees(statement: Statement, fixed: tuple[tuple[Term, Term], ...]) -> Statement:
    """Gives values to degrees that are ours to pick."""
    if not fixed:
        return statement
    theirs = {name for given in (*statement.hypotheses, *statement.general) for name in given.free}
    for degree, value in fixed:
        require(degree.op == "degree" and degree not in theirs and value.plain, "not a degree to pick")
    values = {degree: maximum(ZERO, value) for degree, value in fixed}
    choices = tuple(Choice(c.scale, c.value and substitute(c.value, values)) for c in statement.choices)
    goals = tuple(replace(goal, claim=goal.claim.substituted(values)) for goal in statement.goals)
    return replace(statement, choices=choices, goals=goals)


def _check_shape(statement: Statement) -> None:
    conditions = [claim for given in statement.hypotheses for claim in given.when]
    conditions += [claim for goal in statement.goals for claim in goal.when]
    conditions += [claim for given in statement.general for claim in given.when]
    for claim in (*statement.assumptions, *conditions):
        require(claim.op != "<~" and claim.plain, "not on parameters alone")
    for given in statement.hypotheses:
        require(not given.indices and not given.within, "a hypothesis is not an instance")
    is_searched = any(not choice.value or choice.value.has_limit for choice in statement.choices)
    for goal in statement.goals:
        require(all(name.op != "slack" for name in goal.claim.free), "a goal has a given's slack")
        for claim in goal.within:
            is_exact = claim.op in ("<", "<=") and not (claim.left.has_limit or claim.right.has_limit)
            require(is_exact and not claim.has_unknown, "not the range of an index")
        require(not is_searched or all(i.varies for i in goal.indices), "a choice could see a family's index")
    for part in subterms(*statement.terms()):
        is_stated = part.op != "index" if part.args else part.op == "number" or SORTS[part.op].is_stated
        require(is_stated, "a name is the kernel's")


def resolve(context: Context, ledgers: Sequence[Ledger], position: int) -> None:
    """Finds the parameters behind the constants that a goal's bound has to exceed."""
    statement, symbols, ledger = context.statement, context.forms.field.symbols, ledgers[position]
    names = set().union(*[_names_in(context, floor) for floor in ledger.floors])
    _check_degrees(context, ledgers, ledger, names)
    constants = {int(n.indices[0].value) for n in names if n.op == "hidden" and n.name.startswith("given")}
    general = [statement.general[position] for position in ledger.general]
    for given in (*[statement.hypotheses[i] for i in constants & ledger.hypotheses], *general):
        names.update(context.prefix.seen_by_a_given(given))
    if any(name.op == "hidden" and name.name.endswith("'s threshold") for name in names):
        names.update(context.prefix.parameters)  # a list speaks only of the constant
    # Each goal has its own slack and its own `TINY`. A degree or a margin has to suit them all.
    for own, suited in ((True, (ledger,)), (False, ledgers)):
        if any(name.has_limit and (own or name.op == "degree" or name is MARGIN) for name in names):
            names.update(
                n for other in suited for f in other.asked for i in f.symbols for n in symbols[i].free
            )
    degrees = {name for name in names if name.op == "degree"}
    if degrees and any(degrees & given.free for given in (*statement.hypotheses, *general)):
        names.update(context.prefix.parameters)
    ledger.depends |= {name for name in names if name.op == "param"}
    if not ledger.depends.isdisjoint(ledger.named):  # one that the proof derived may depend on the others
        ledger.depends = ledger.depends.difference(ledger.named).union(*ledger.named.values())
    awaited = max(
        (given.after for given in (*[statement.hypotheses[i] for i in ledger.hypotheses], *general)),
        default=0,
    )
    for earlier in (ledgers[goal] for goal in ledger.goals.union(range(awaited))):
        ledger.complete &= earlier.complete
        ledger.solver_trusted |= earlier.solver_trusted
        ledger.hypotheses |= earlier.hypotheses
        ledger.general |= earlier.general
        ledger.depends |= earlier.depends
    listed = statement.goals[position].claim.depends
    ledger.complete &= listed is None or ledger.depends <= set(listed)


def _names_in(context: Context, form: Form) -> set[Term]:
    symbols_in = context.forms.field.symbols_in
    return {n for atom, amount in form.items() for term in (atom, *symbols_in(amount)) for n in term.free}


def _check_degrees(context: Context, ledgers: Sequence[Ledger], ledger: Ledger, names: set[Term]) -> None:
    """A given's degree may depend on the constants of its provisos, and of the goals that it waits for.

    So those must be fixed first: they may depend only on the degrees of givens that wait for nothing.
    """
    statement, symbols = context.prefix.statement, context.forms.field.symbols
    compared = [{name for i in f.symbols for name in symbols[i].free if name.has_limit} for f in ledger.asked]

    def degrees_behind(constants: set[Term]) -> set[Term]:
        reached = set(constants)  # how small a limit variable is depends on those that it was compared with
        while more := [own for own in compared if own & reached and own - reached]:
            reached.update(*more)
        found = {name for name in reached if name.op == "degree" or name in (MARGIN, SMALL)}
        found.update(name for name in constants if name.op == "hidden" and name.name == "tolerance")
        for name in constants:
            if name.op == "hidden" and name.name.startswith("goal"):
                found |= ledgers[int(name.indices[0].value)].degrees
            elif name.op == "hidden" and name.name.startswith("given") and constants is not names:
                is_proved_here = name.indices[0].value >= len(statement.hypotheses)
                found |= ledger.degrees if is_proved_here else set()
        return found

    ledger.degrees = degrees_behind(names).union(*[ledgers[goal].degrees for goal in ledger.recalled])
    used = [statement.hypotheses[i] for i in ledger.hypotheses]
    used += [statement.general[i] for i in ledger.general]
    waiting = [given for given in used if given.provided or given.after]
    for given in (given for given in waiting if any(name.op == "degree" for name in given.free)):
        before = degrees_behind(ledger.below_provisos) if given.provided else set()
        before.update(*[earlier.degrees for earlier in ledgers[: given.after]])
        for other in (*statement.hypotheses, *statement.general) if before else ():
            before -= other.free if not other.provided and other.after < max(given.after, 1) else set()
        ledger.is_circular |= bool(before)
    ledger.complete &= not ledger.is_circular


def run(context: Context, proof: Proof, ledger: Ledger, goals: Sequence[Ledger] = ()) -> list[Visit]:
    """Returns only if the context is contradictory or, outside a goal, if `Goals` deals with it."""
    visits: list[Visit] = []
    for step in proof:
        match step:
            case Cases():
                visit, remaining = _cases(context, step, ledger, goals)
                visits.append(visit)
                if remaining is None:
                    return visits
                context = remaining
                continue
            case Have():
                visits.append(
                    Visit(context, step, (), (run(lemmas.entering(context, step.goal), step.proof, ledger),))
                )
                context = lemmas.having(context, step.goal)
                continue
            case Induction():
                pairs = zip(step.goals, step.proofs, strict=True)
                cases = [run(induction.in_the_step(context, step, goal), own, ledger) for goal, own in pairs]
                visits.append(Visit(context, step, (), tuple(cases)))
                context = induction.after_induction(context, step)
                if step.finite:
                    ledger.depends |= step.finite[0].free
                    ledger.named.setdefault(step.finite[1], set())
                continue
            case Instantiate() | Explicit() | Recall() | Settle():
                visits.append(Visit(context, step))
                context = prepared(context, step, ledger)
                continue
            case Compact():
                visits.append(_compact(context, step, ledger))
                context = lemmas.comparing(context, step)
                continue
            case Pointwise():
                return [*visits, _pointwise(context, step, ledger)]
            case Goals():
                return [*visits, _goals(context, step, goals)]
            case Combination():
                _combination(context, step, ledger)
            case Products():
                _products(context, step)
            case AskSolver():
                ledger.solver_trusted = True
                require(solver.is_empty(context.region), "z3 does not find the case empty")
            case _:
                raise Rejected("not a step")
        return [*visits, Visit(context, step)]
    require(context.absurd, "a case is left open")
    return [*visits, Visit(context, None)]


def prepared(context: Context, step: Preparation, ledger: Ledger) -> Context:
    match step:
        case Instantiate():
            ledger.general.update({step.position}.intersection(range(len(context.prefix.statement.general))))
            return lemmas.instantiating(context, step)
        case Recall():
            ledger.goals.add(step.position)
            ledger.recalled.add(step.position)
            return induction.recalling(context, step.position)
        case Explicit():
            line, is_stated = induction.line_of(context, step)
            is_listed = not any(THRESHOLD in claim.free for claim in line.claims)
            seen = context.prefix.seen_by_a_given(line) if is_listed else context.prefix.parameters
            for name in step.names:
                ledger.named.setdefault(name, set()).update(seen if is_stated or not is_listed else ())
            return induction.naming(context, step)
        case Settle():
            _note(context, step.axiom, ledger)
            return context.settling(step.axiom)


def _cases(
    context: Context, step: Cases, ledger: Ledger, goals: Sequence[Ledger]
) -> tuple[Visit, Context | None]:
    clause = context.clause(step.axiom)
    _note(context, step.axiom, ledger)
    require(len(clause) == len(step.proofs) and step.proofs.count(None) <= 1, "a case has no proof")
    remaining = None
    branches: list[list[Visit] | None] = []
    for case, (claim, proof) in enumerate(zip(clause, step.proofs, strict=True)):
        # Otherwise an open choice could depend on a quantity.
        require(context.goal or claim.plain, "a case on scales is outside a goal")
        inner = context.in_case(step.axiom, case, claim)
        if proof is None:
            remaining = inner
            branches.append(None)
        elif not proof and context.rules_out(claim):
            branches.append([Visit(inner, None)])
        else:
            branches.append(run(inner, proof, ledger, goals))
    return Visit(context, step, clause, tuple(branches)), remaining


def _inner_theorem(statement: Statement, certificate: Certificate, ledger: Ledger) -> Theorem:
    theorem = check(statement, certificate)
    require(all(own.complete for own in theorem.ledgers), "a claim on the way is not proved")
    ledger.solver_trusted |= any(own.solver_trusted for own in theorem.ledgers)
    return theorem


def _compact(context: Context, step: Compact, ledger: Ledger) -> Visit:
    statement = lemmas.positivity(step.claim, step.conditions)
    ledger.depends.update(
        name for claim in (step.claim, *step.conditions) for name in claim.free if name.op == "param"
    )
    return Visit(context, step, (), (_inner_theorem(statement, step.certificate, ledger).trace,))


def _pointwise(context: Context, step: Pointwise, ledger: Ledger) -> Visit:
    theorem = _inner_theorem(lemmas.abstracted(context, step.facts, step.renaming), step.certificate, ledger)
    for fact in step.facts:
        _note(context, fact.axiom, ledger)
    return Visit(context, step, tuple(map(context.claim, step.facts)), (theorem.trace,))


def _goals(context: Context, step: Goals, ledgers: Sequence[Ledger]) -> Visit:
    require(context.goal is None, "the goals are out of place")
    context = context.choosing(step.values)
    proved: frozenset[int] = frozenset()
    branches = []
    for position, (proof, ledger) in enumerate(zip(step.proofs, ledgers, strict=True)):
        branches.append(None if proof is None else prove_goal(context, position, proved, proof, ledger))
        if proof is None:
            ledger.complete = False
        else:
            proved |= {position}
    return Visit(context, step, (), tuple(branches))


def prove_goal(
    context: Context, position: int, proved: frozenset[int], proof: Proof, ledger: Ledger
) -> list[Visit]:
    context.region.asked.clear()
    visits = run(context.proving(position, proved), proof, ledger)
    ledger.asked |= context.region.asked
    return visits


def _note(context: Context, axiom: Axiom, ledger: Ledger) -> None:
    if axiom.rule in ("hypothesis", "said_to_converge", "proved", "unclamped"):
        position = next(arg for arg in axiom.args if isinstance(arg, int))
        if axiom.rule in ("proved", "unclamped"):
            ledger.goals.add(position)
        elif position < len(context.prefix.statement.hypotheses):  # or else a step of this proof added it
            ledger.hypotheses.add(position)


def _weight(context: Context, term: Term) -> tuple[Scalar, int]:
    if term is ONE:
        return UNIT, POSITIVE
    known = all(name.op == "param" or name in context.region.limits for name in term.free)
    require(known and is_scalar(term), "a weight is not a constant")
    weight = context.forms.field.read(term)
    sign = context.region.sign(weight)
    require(not sign & ~NONNEGATIVE, "a weight may be negative")
    return weight, sign


def _combination(context: Context, step: Combination, ledger: Ledger) -> None:
    region, parts, strict = context.region, [], False
    forms = context.forms_of([fact for fact, _ in step.parts])
    for (fact, term), form in zip(step.parts, forms, strict=True):
        _note(context, fact.axiom, ledger)
        weight, sign = _weight(context, term)
        strict |= context.claim(fact).op == "<" and sign == POSITIVE
        parts.append((form, weight))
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
    if bound.indices[0].value < GOAL_TIER:
        ledger.below_provisos |= _names_in(context, combined([(rest, scale)]))
    return ledger.floors.append(
        combined([(rest if context.goal.claim.depends is None else context.forms.merged(rest), scale)])
    )


def _products(context: Context, step: Products) -> None:
    parts = [[_weight(context, term) for term in part] for part in step.parts]
    strict = any(all(sign == POSITIVE for _, sign in part) for part in parts)
    sign = context.region.sign_of_polynomial(total([product([value for value, _ in part]) for part in parts]))
    require(not sign & ~(NONPOSITIVE if strict else NEGATIVE), "the products do not contradict")
