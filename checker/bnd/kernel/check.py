"""Checks a certificate against a statement."""

from __future__ import annotations

from dataclasses import dataclass, field

from bnd.kernel import solver
from bnd.kernel.certificate import AskSolver, Cases, Certificate, Combination, Goals, Products, Proof
from bnd.kernel.context import Context
from bnd.kernel.field import LIMITS, UNIT, Scalar, product, total
from bnd.kernel.forms import Form, Forms, combined, is_plain, is_scalar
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
    floors: list[Form] = field(default_factory=list)  # each tier is larger than these


@dataclass(frozen=True, slots=True)
class Theorem:
    """Made by `check` alone. The goals whose ledger is complete are proved."""

    statement: Statement
    ledgers: tuple[Ledger, ...]


def check(statement: Statement, certificate: Certificate, forms: Forms | None = None) -> Theorem:
    """Raises `Rejected` at the first faulty step. `forms` saves working out normal forms a second time."""
    _check_shape(statement)
    ledgers = tuple(Ledger() for _ in statement.goals)
    context = Context(with_degrees(statement, certificate.fixed), forms or Forms(), certificate.degrees)
    context.region.asked.clear()
    outside = Ledger()
    _Checker(ledgers).run(context, certificate.proof, outside)
    for position, (goal, ledger) in enumerate(zip(statement.goals, ledgers, strict=True)):
        ledger.solver_trusted |= outside.solver_trusted
        _resolve(context, ledgers, position)
        if goal.claim.depends is not None and not ledger.depends <= set(goal.claim.depends):
            ledger.complete = False
    return Theorem(statement, ledgers)


def with_degrees(statement: Statement, fixed: tuple[tuple[Term, Term], ...]) -> Statement:
    """Gives values to degrees that are ours to pick."""
    if not fixed:
        return statement
    theirs = {
        name for given in statement.hypotheses for c in (given.claim, *given.provided) for name in c.free
    }
    for degree, value in fixed:
        require(degree.op == "degree" and degree not in theirs and is_plain(value), "not a degree to pick")
    values = {degree: v if v.op == "number" and v.value >= 0 else maximum(ZERO, v) for degree, v in fixed}
    choices = tuple(Choice(c.scale, c.value and substitute(c.value, values)) for c in statement.choices)
    goals = tuple(Goal(goal.claim.substituted(values), goal.when) for goal in statement.goals)
    return Statement(statement.assumptions, statement.hypotheses, choices, goals)


def _check_shape(statement: Statement) -> None:
    conditions = [c for part in (*statement.hypotheses, *statement.goals) for c in part.when]
    for claim in (*statement.assumptions, *conditions):
        require(
            claim.op != "<~" and is_plain(claim.left) and is_plain(claim.right), "not on parameters alone"
        )
    for goal in statement.goals:
        require(all(name.op != "slack" for name in goal.claim.free), "a goal has a given's slack")
    for part in subterms(*statement.terms()):
        require(
            part.op not in _MADE_HERE and not (part.op == "index" and part.args), "a name is the kernel's"
        )


def _resolve(context: Context, ledgers: tuple[Ledger, ...], position: int) -> None:
    """Finds the parameters behind the constants that a goal's bound has to exceed."""
    statement, ledger = context.statement, ledgers[position]
    names = {
        name
        for floor in ledger.floors
        for atom, amount in floor.items()
        for term in (atom, *context.forms.field.symbols_in(amount))
        for name in term.free
    }
    givens = [
        int(n.name[6:].split("@")[0]) for n in names if n.op == "hidden" and n.name.startswith("given ")
    ]
    slack = any(name.op == "slack" for i in givens for name in statement.hypotheses[i].claim.free)
    if slack or any(name.op in LIMITS for name in names):
        symbols = context.forms.field.symbols
        names.update(
            name for factor in context.region.asked for i in factor.symbols for name in symbols[i].free
        )
        givens += [i for i, given in enumerate(statement.hypotheses) if _has_degree(given.claim.free, names)]
    for claim in (statement.hypotheses[i].claim for i in givens):
        if claim.depends is None:
            names.update(name for term in statement.terms() for name in term.free)
            break
        names.update(claim.depends)
    ledger.depends = {name for name in names if name.op == "param"}
    lemmas = {goal for i in ledger.hypotheses for goal in range(statement.hypotheses[i].after)}
    for earlier in (ledgers[goal] for goal in ledger.goals | lemmas):
        ledger.complete &= earlier.complete
        ledger.solver_trusted |= earlier.solver_trusted
        ledger.hypotheses |= earlier.hypotheses
        ledger.depends |= earlier.depends


def _has_degree(free: frozenset[Term], names: set[Term]) -> bool:
    return any(name.op == "degree" and name in names for name in free)


def level(atom: Term) -> int:
    """Orders the constants: each tier comes after the one below it, and before what depends on it."""
    levels = [
        2 * int(name.name) + 1 if name.op == "tier" else 2 * int(name.name.rpartition("@")[2]) + 2
        for name in atom.free
        if name.op in ("tier", "hidden")
    ]
    return max(levels, default=0)


class _Checker:
    def __init__(self, ledgers: tuple[Ledger, ...]) -> None:
        self.ledgers = ledgers

    def run(self, context: Context, proof: Proof, ledger: Ledger) -> None:
        """Returns only if the context is contradictory or, outside a goal, if `Goals` deals with it."""
        for step in proof:
            match step:
                case Cases():
                    remaining = self._cases(context, step, ledger)
                    if remaining is None:
                        return
                    context = remaining
                case Combination():
                    return _combination(context, step, ledger)
                case Products():
                    return _products(context, step)
                case AskSolver():
                    ledger.solver_trusted = True
                    return require(solver.is_empty(context.region), "z3 does not find the case empty")
                case Goals():
                    return self._goals(context, step)
        return require(context.absurd, "a case is left open")

    def _cases(self, context: Context, step: Cases, ledger: Ledger) -> Context | None:
        clause = context.clause(step.axiom)
        _note(step.axiom.rule, step.axiom.args, ledger)
        require(len(clause) == len(step.proofs) and step.proofs.count(None) <= 1, "a case has no proof")
        remaining = None
        for case, (claim, proof) in enumerate(zip(clause, step.proofs, strict=True)):
            # Otherwise an open choice could depend on a quantity.
            require(context.goal or is_plain(claim.left - claim.right), "a case on scales is outside a goal")
            inner = context.in_case(step.axiom, case, claim)
            if proof is None:
                remaining = inner
            elif proof or not context.rules_out(claim):
                self.run(inner, proof, ledger)
        return remaining

    def _goals(self, context: Context, step: Goals) -> None:
        require(context.goal is None and len(step.proofs) == len(self.ledgers), "the goals are out of place")
        context = context.choosing(step.values)
        proved: frozenset[int] = frozenset()
        for position, proof in enumerate(step.proofs):
            if proof is None:
                self.ledgers[position].complete = False
            else:
                self.run(context.proving(position, proved), proof, self.ledgers[position])
                proved |= {position}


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
    require(region.sign(rest[bound]) == POSITIVE, "the bound is on the wrong side")
    scale = -UNIT / rest.pop(bound)
    return ledger.floors.append(combined([(rest, scale)]))


def _products(context: Context, step: Products) -> None:
    parts = [[_weight(context, term) for term in part] for part in step.parts]
    strict = any(all(sign == POSITIVE for _, sign in part) for part in parts)
    sign = context.region.sign(total([product([value for value, _ in part]) for part in parts]))
    require(not sign & ~(NONPOSITIVE if strict else NEGATIVE), "the products do not contradict")
