"""The axioms that bear on one goal, as linear rows over atoms.

The pool grows from the goal: each atom in a row calls for the axioms that can cancel it.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from bnd.kernel.binders import binds
from bnd.kernel.certificate import Axiom, Fact
from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Form
from bnd.kernel.quantifiers import CONSTANT_TIER, PLACEHOLDERS, TINY, TOLERANCE, approach
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.signs import Unsettled, positive_with
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, is_integer, mul, subterms, variables
from bnd.search.parameters.symbols import sign_axiom
from bnd.search.proofs.definitions import Definitions
from bnd.search.proofs.styles import Effort, Style

BOUNDED_TIER = 10**6  # lemmas take the tiers below it, and provisos those above
TOLERANCE_TIER = CONSTANT_TIER + 1  # of the givens: it comes after the goal's constant and tolerance
_MAX_SCALED = 60


@dataclass(eq=False, slots=True)
class Row:
    fact: Fact
    form: Form
    literal: Literal


@dataclass(eq=False, slots=True)
class Literal:
    axiom: Axiom
    case: int
    claim: Claim
    is_false: bool = False  # by the signs of its sides
    rows: list[Row] = field(default_factory=list)


class Pool:
    def __init__(self, context: Context, style: Style, index: Index) -> None:
        self.context, self.style = context, style
        self.rows: list[Row] = []
        self.clauses: dict[Axiom, list[Literal]] = {}
        self.branching: list[list[Literal]] = []
        self.amounts: dict[Term, None] = {}  # positive terms whose value and logarithm both appear
        self.exponents: dict[Term, None] = {}  # atoms that stand under an exponential
        self.unsettled: list[Unsettled] = []  # signs without which a given or a choice cannot be used
        self.forks: dict[Axiom, None] = {}  # splits after which more axioms apply
        self.false_axiom: Axiom | None = None  # one that the signs of this case rule out
        self.provisos = index.provisos
        self.root: Literal | None = None
        self._givens = index.by_quantity
        self._definitions = Definitions(
            context, style.rate, style.keep_constants or style.effort == Effort.EXACT, index.goals
        )
        self._exactly = Definitions(context, style.rate, True, index.goals)
        self._views: set[tuple[Axiom, bool, Term]] = set()
        self._wanted: set[tuple[Term, bool]] = set()
        self._queue: deque[tuple[Term, bool]] = deque()
        self._subject: Term | None = None  # the rows that explain an atom do not call for it again
        self._lifted: set[Term] = set()  # terms that a row in logs keeps above zero
        self._scaled = 0
        self.asymptotic = True

    def start(self, axiom: Axiom, case: int) -> Literal:
        """Gathers all that bears on the claim that is to be refuted."""
        is_limit = any(map(approach, self.context.goal.within if self.context.goal else ()))
        has_room = is_limit and self.style.effort < Effort.EXACT
        self.asymptotic = (
            has_room or _hides_a_constant(self.context.clause(axiom)[case])
        ) and not self.style.tight
        self.include_stated(axiom)
        root = self.root = self.clauses[axiom][case]
        goal = self.context.goal
        if goal and axiom.rule == "denial" and goal.claim.op == "<~" and not root.rows:
            self.unsettled.append(Unsettled(goal.claim.right, POSITIVE))
        for position in range(len(goal.within)) if goal else ():
            self.include_stated(Axiom("goal_range", (position,)))
        self.branching = [clause for clause in self.branching if clause[0].axiom != axiom]
        for (split, side), claim in self.context.assumed.items():
            if (claim.left.varies or claim.right.varies) and split not in self.clauses:
                self.clauses[split] = [Literal(split, side, claim)]
                self.include(split, False)
                if (
                    self.asymptotic
                    and split.rule in ("split", "eventually")
                    and ZERO not in (claim.left, claim.right)
                ):
                    self.include(split, True)
        unlifted = [name for name, sign in self.context.signs.known.items() if not sign & POSITIVE]
        for position in (position for name in (None, *unlifted) for position in self._givens.get(name, ())):
            self._include_given(position)
        self.close()
        if self.style.effort == Effort.EXACT:
            for position in sorted(self.context.proved):
                if self.context.statement.goals[position].claim.op != "<~":
                    self.include_stated(Axiom("proved", (position,)))
            self.close()
        for position in sorted(self.context.proved):
            earlier = self.context.statement.goals[position]
            if (
                any(map(approach, earlier.within))
                and goal
                and not earlier.claim.free.isdisjoint(goal.claim.free)
            ):
                self._include_line("proved", position, earlier.claim, 0)
                self.close()
        return root

    def _literals(self, axiom: Axiom) -> list[Literal]:
        if axiom not in self.clauses:
            try:
                clause = self.context.clause(axiom)
            except Rejected as fault:
                clause = ()
                if isinstance(fault, Unsettled) and axiom.rule in ("hypothesis", "chosen", "unclamped"):
                    self.unsettled.append(fault)
                    if fault.sign == NONNEGATIVE and not fault.term.has_limit:
                        factors = fault.term.args if fault.term.op == "mul" else (fault.term,)
                        signed = [f for f in factors if not ~self.context.signs.sign(f) & NONZERO]
                        self.forks.update({Axiom("split", (ZERO, factor)): None for factor in signed[:1]})
            if any(claim.op not in ("<", "<=") for claim in clause):
                clause = ()
            self.clauses[axiom] = [
                Literal(axiom, case, claim, self.context.rules_out(claim))
                for case, claim in enumerate(clause)
            ]
            if len(clause) == 1 and self.clauses[axiom][0].is_false:
                self.false_axiom = axiom
            if len(clause) > 1:
                self.branching.append(self.clauses[axiom])
        return self.clauses[axiom]

    def include(self, axiom: Axiom, logs: bool, times: Term = ONE) -> list[Literal]:
        if axiom.rule == "sum_peak" and not (logs and self.asymptotic):
            return []
        literals = self._literals(axiom)
        if (axiom, logs, times) not in self._views:
            self._views.add((axiom, logs, times))
            for literal in literals:
                if not logs and _hides_a_constant(literal.claim):
                    continue
                if not self.add_row(literal, logs, times) and logs:
                    self._fork_on_factors(literal.claim.left)
                    if self.style.effort and not _hides_a_constant(literal.claim):
                        self.include(axiom, False, times)
        return literals

    def add_row(self, literal: Literal, logs: bool, times: Term = ONE) -> bool:
        try:
            ruled_out = logs and literal.is_false
            logs &= not ruled_out
            left = literal.claim.left
            if logs and self.context.signs.sign(left) != POSITIVE and left not in self._lifted:
                return False
            form = self.context.form(literal.claim, logs, times)
        except Rejected:
            return False
        row = Row(Fact(literal.axiom, literal.case, logs, times), form, literal)
        literal.rows.append(row)
        right = literal.claim.right
        if logs and right.has_unknown and self.context.signs.sign(right) != POSITIVE:
            self._lifted.update(positive_with(right, self.context.signs.sign))
        self.rows.append(row)
        both = self.style.whole or not self.asymptotic
        for atom, amount in form.items():
            if atom.varies and atom is not self._subject:
                sign = NEGATIVE | POSITIVE if both else self.context.region.sign(amount)
                if sign & NEGATIVE:
                    self._want(atom, True)
                if sign & POSITIVE:
                    self._want(atom, False)
                if logs and atom.op != "ln" and self.style.effort:
                    self._add_exponent(atom)
        return True

    def is_unconditional(self, row: Row) -> bool:
        return self.clauses[row.literal.axiom] == [row.literal] and row.literal is not self.root

    def open_clause(self, axiom: Axiom) -> list[Literal]:
        """A clause whose rows the caller adds. It is empty if the pool has it already."""
        return [] if axiom in self.clauses else self._literals(axiom)

    def include_stated(self, axiom: Axiom) -> None:
        literals = self.include(axiom, True)
        if self.style.effort:
            self.include(axiom, False)
            for claim in (literal.claim for literal in literals):
                if claim.op == "<" and is_integer(claim.left) and is_integer(claim.right):
                    self.include(Axiom("gap", (claim.right, claim.left)), False)

    def _include_given(self, position: int) -> None:
        given = self.context.statement.hypotheses[position]
        if not is_within(given.claim, self.style.listed):
            return
        for claim in given.when:
            sign = self.context.region.sign(self.context.gap(claim))
            if not sign & SIGN_OF_GAP[claim.op]:
                return
            if sign & ~SIGN_OF_GAP[claim.op]:
                gap = claim.right - claim.left
                self.forks[Axiom("split", (gap, ZERO) if sign & POSITIVE else (ZERO, gap))] = None
                return
        has_proviso = not all(map(approach, given.provided))
        self._include_line(
            "hypothesis", position, given.claim, BOUNDED_TIER + 1 + position if has_proviso else 0
        )

    def _include_line(self, rule: str, position: int, claim: Claim, level: int) -> None:
        """A tolerance that is a tier outweighs hidden constants, and one that is a scalar can be a weight."""
        if TOLERANCE not in claim.free:
            return self.include_stated(Axiom(rule, (position, level)))
        self.include_stated(Axiom(rule, (position, level, TINY)))
        is_shifted = any(part.op == "add" and TOLERANCE in part.free for part in subterms(*sides(claim)))
        if self.style.effort < Effort.EXACT and not is_shifted:  # ln(1 + t) would pass for a vast constant
            self.include_stated(Axiom(rule, (position, TOLERANCE_TIER)))
        return None

    def _fork_on_factors(self, term: Term) -> None:
        """A factor that may be zero, or negative, has no logarithm until its sign is fixed."""
        sign = self.context.signs.sign(term)
        if term.op in ("mul", "pow"):
            for factor in term.args if term.op == "mul" else term.args[:1]:
                self._fork_on_factors(factor)
        elif term.op == "index" and sign == NONNEGATIVE and self._exactly.is_past_a_zero(term):
            self.unsettled.append(Unsettled(term, POSITIVE))
        elif (
            sign & POSITIVE
            and sign != POSITIVE
            and (term.plain or term.op in ("index", "ln") or self.style.effort == Effort.EXACT)
        ):
            self.forks[Axiom("split", (term, ZERO))] = None

    def _fork_on_its_range(self, whole: Term) -> None:
        """The rules for the size of a sum pick one of its terms, so it must have one."""
        length = whole.args[2] - whole.args[1]
        sign = self.context.signs.sign(length)
        if sign & NEGATIVE and sign != NEGATIVE:
            self.forks[Axiom("split", (ZERO, length))] = None
        elif sign != NEGATIVE and self.context.signs.sign(length + ONE) != POSITIVE:
            self.unsettled.append(Unsettled(length + ONE, POSITIVE))

    def _want(self, atom: Term, upper: bool) -> None:
        if (atom, upper) not in self._wanted:
            self._wanted.add((atom, upper))
            self._queue.append((atom, upper))

    def close(self) -> None:
        while self._queue:
            atom, upper = self._queue.popleft()
            self._subject = atom
            if atom.op == "ln":
                self._explain_log(atom.args[0], upper)
            else:
                self._explain_value(atom, upper)
        self._subject = None

    def _explain_log(self, term: Term, upper: bool) -> None:
        effort = self.style.effort
        if term.op == "sum" and effort and not term.has_unknown:
            self._fork_on_its_range(term)
        for axiom in self._definitions.bounds(
            term, upper, bool(effort or self.style.whole), fine=bool(effort)
        ):
            self.include(axiom, True)
            if axiom.rule in ("trough_place", "term_place", "stretch_place"):
                self.include(axiom, False)
        for position in self._givens.get(term, ()):
            if not self.asymptotic or self.style.whole or self._may_bound(position, term, upper):
                self._include_given(position)
        if term.op == "add":
            for part in term.args:
                sign = self.context.signs.sign(part)
                if (sign == NONNEGATIVE and part.op != "index") or (sign == ANY and part.has_unknown):
                    self._fork_on_factors(part)
        if term.op == "index" and upper:
            self._fork_on_factors(term)
        if not effort or self.context.signs.sign(term) != POSITIVE:
            return
        irregular = term.op == "add" and any(self.context.signs.sign(part) != POSITIVE for part in term.args)
        is_exact_log = term.op == "ln" and effort == Effort.EXACT  # with less effort, a floored one stands in
        if term.op in ("log", "index") or is_exact_log or irregular or not self.asymptotic:
            self._add_amount(term)
        for atom in self.context.forms.value(term) if irregular else ():
            self._add_amount(atom)

    def _may_bound(self, position: int, quantity: Term, upper: bool) -> bool:
        """False for a given that plainly bounds the quantity from the other side."""
        claim = self.context.statement.hypotheses[position].claim
        if claim.left is quantity:
            return upper or quantity in claim.right.free
        right = claim.right
        parts = right.args if right.op == "add" else (right,)
        plain = all(
            factor is quantity or quantity not in factor.free
            for part in parts
            for factor in (part.args if part.op == "mul" else (part,))
        )
        return not (upper and plain and quantity in right.free and quantity not in claim.left.free)

    def _add_exponent(self, atom: Term) -> None:
        self.exponents[atom] = None
        self._add_amount(atom)
        self._want(atom, True)

    def _add_amount(self, term: Term) -> None:
        if term in self.amounts or not term.varies or self.context.signs.sign(term) != POSITIVE:
            return
        self.amounts[term] = None
        self.include(Axiom("evident", (term, "<")), False)
        if term.op in ("mul", "pow"):
            self.include(Axiom("in_range", (term,)), False)
        if self.asymptotic:
            self.include(Axiom("tangent", (self.style.rate * term,)), False)
        if self.style.effort == Effort.EXACT:
            for touching in (term, ONE / term) if term.op == "add" else (term,):
                self.include(Axiom("tangent", (touching,)), False)
        for atom in (*self.context.forms.log(term), *self.context.forms.value(term)):
            if atom.varies:
                self._want(atom, True)
                self._want(atom, False)

    def _explain_value(self, atom: Term, upper: bool) -> None:
        if not self.style.effort or any(name.op in ("hidden", "tier") for name in atom.free):
            return
        for axiom in self._exactly.bounds(atom, upper, True, fine=True):
            self.include(axiom, False)
        for axiom in sign_axiom(self.context, atom):
            self.include(axiom, False)
        for name in variables(atom):
            for position in self._givens.get(name, ()):
                self._include_given(position)
        if not self.asymptotic or atom.op == "quantity" or binds(atom):
            self._add_amount(atom)
        if atom.op in ("mul", "pow") and self.context.signs.sign(atom) != POSITIVE:
            self._fork_on_factors(atom)
        if atom.op == "mul" and upper:
            self._explain_product(atom)

    def _explain_product(self, atom: Term) -> None:
        """What bounds a factor bounds the product, once it is multiplied by the other factors."""
        for position, factor in enumerate(atom.args):
            rest = mul(*atom.args[:position], *atom.args[position + 1 :])
            if self._scaled > _MAX_SCALED or self.context.signs.sign(rest) != POSITIVE:
                continue
            logs = factor.op == "ln"
            rounded = factor.integer and factor in self.context.values
            if (
                not logs
                and not rounded
                and factor.op not in ("log", "index")
                and not (factor.args and is_integer(factor))
            ):
                continue
            self._scaled += 1
            inner = factor.args[0] if logs else factor
            for axiom in self._both_ways(inner):
                self.include(axiom, logs, rest)
            stated = [
                row.literal for row in self.rows if row.fact.axiom.rule == "hypothesis" and factor in row.form
            ]
            for literal in stated:
                if not _hides_a_constant(literal.claim):
                    self.include(literal.axiom, logs, rest)
            if logs and inner.op == "add":
                for term in (inner, ONE / inner):
                    self.include(Axiom("tangent", (term,)), False, rest)
            elif logs and inner.op in ("small", "large"):
                grows = inner if inner.op == "large" else ONE / inner
                for product in self.context.forms.value(rest * floored_log(grows)):
                    self._add_exponent(product)

    def _both_ways(self, term: Term) -> Iterator[Axiom]:
        for upper in (True, False):
            yield from self._exactly.bounds(term, upper, True, fine=True)


def is_within(given: Claim, listed: tuple[Term, ...] | None) -> bool:
    """Whether its constant depends on no parameters but the listed ones, if there is a list."""
    own = given.depends
    return listed is None or given.op != "<~" or (own is not None and set(own) <= set(listed))


def _hides_a_constant(claim: Claim) -> bool:
    return any(name.op in ("hidden", "tier") for name in claim.free)


class Index:
    """Where things are in a statement."""

    def __init__(self, statement: Statement) -> None:
        hypotheses = statement.hypotheses
        self.goals = {g.claim: i for i, g in reversed(list(enumerate(statement.goals))) if not g.when}
        self.by_quantity: dict[Term | None, list[int]] = {}  # under None, those that mention no quantity
        self.provisos = [
            BOUNDED_TIER + 1 + position for position, given in enumerate(hypotheses) if given.provided
        ]
        # Goals without a quantity lead to no given, and yet follow from givens that contradict each other.
        leads = any(goal.claim.has_unknown for goal in statement.goals)
        lines: tuple[Hypothesis | Goal, ...] = (*hypotheses, *statement.goals)
        if any(not PLACEHOLDERS.isdisjoint(line.claim.free) for line in lines):
            self.provisos += [CONSTANT_TIER, TOLERANCE_TIER]
        for position, given in enumerate(hypotheses):
            for name in [name for name in given.free if name.op == "quantity" and leads] or (None,):
                self.by_quantity.setdefault(name, []).append(position)
