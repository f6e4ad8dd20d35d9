"""`minimize`: the best bound that the givens allow, regime by regime."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bnd.kernel.certificate import Certificate, Proof
from bnd.kernel.check import check
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Rejected, Scalar
from bnd.kernel.forms import Form, Forms, combined
from bnd.kernel.region import NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE, sign_of
from bnd.kernel.statement import Choice, Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, add, ln, mul, variable
from bnd.search.budget import Budget, OutOfTime, Undecided
from bnd.search.choosing import Chooser, NoChoice, case_of
from bnd.search.domain import Domain
from bnd.search.duals import forced, meets_givens, worst_quantities
from bnd.search.elimination import Elimination
from bnd.search.formulas import tidy
from bnd.search.instances import bearing_on, free_scales, sides
from bnd.search.merging import Case, merged
from bnd.search.outcome import Regime
from bnd.search.proving import start
from bnd.search.regions import Walk, explore
from bnd.search.samples import Sample, generic_samples
from bnd.search.systems import DEGREE, Logs, System, outwards
from bnd.search.witnesses import with_degree

_BEST = variable("the best bound", "positive")
_ROOM = variable("room", "param")
_SPARE_DEGREE = variable("degree of the bound", "degree")


def best_rates(statement: Statement, target: Term, inputs: Sequence[Term], budget: Budget) -> list[Regime]:
    """With logs where they can be certified, and otherwise up to logs."""
    for logs in (Logs.GUESSED, Logs.IGNORED):
        search = Rates(statement, target, inputs, budget, logs)
        regimes = [search.certified(regime) for regime in search.merged()]
        if all(regime.certified for regime in regimes) or not search.has_logs:
            break
    return _as_one_maximum(statement, search.main, regimes)


class Rates:
    """Solves the linear programme at a sample, and narrows the case until that solution holds all over it."""

    def __init__(
        self, statement: Statement, target: Term, inputs: Sequence[Term], budget: Budget, logs: Logs
    ) -> None:
        self._statement, self._target, self._inputs, self._budget, self._logs = (
            statement,
            target,
            inputs,
            budget,
            logs,
        )
        self.has_logs = False
        self.main: Term | None = None
        self.cases: list[Regime] = []
        self._scales: list[Term] = []
        self._poly_bases: list[Term] = []
        self._needs_room = False
        explore(start(statement, Forms(), budget).context, budget, self._solve)

    def _solve(self, context: Context, sample: Sample) -> Proof:
        system = System(
            self._statement, [Claim(self._target, "<~", _BEST)], context, sample, self._budget, True
        )
        self._poly_bases = system.poly_bases
        self._scales = [
            n for n in system.free_scales if n is not _BEST and n not in (*self._inputs, *self._poly_bases)
        ]
        self.main = self._scales[0] if len(self._scales) == 1 and self._scales[0].op != "positive" else None
        self.has_logs |= any(map(system.has_logs, system.options))
        self._needs_room = system.has_slack or (self.has_logs and self._logs is Logs.IGNORED)
        logs = Logs.IGNORED if self._needs_room else self._logs
        solutions = [system.solved(pieces, logs, lossless=True) for pieces in system.options]
        walk = Walk(context, self._budget)
        for scalar in system.trace:
            sign = sign_of(sample(scalar))
            if walk.context.region.sign(scalar) & ~(sign | NIL):
                walk.settle(scalar, sign, sample, self._solve)
        feasible = [
            (found, self._bounds(walk, sample, found))
            for found in solutions
            if self._is_feasible(walk, sample, found)
        ]
        if not feasible:
            self.cases.append(Regime(case_of(walk.context), None))
            return ()
        best, bounds = min(feasible, key=lambda item: sample(self._exponent(item[1][0])))
        for _, others in feasible:
            walk.settle(
                self._exponent(others[0]) - self._exponent(bounds[0]), NONNEGATIVE, sample, self._solve
            )
        best.context = walk.context
        bound = add(*[best.product(form) for form in bounds])
        values = best.values({ln(_BEST): context.forms.log(bound)}, system.has_exponentials)
        for pivot in best.pivots:
            walk.settle(pivot, sign_of(sample(pivot)), sample, self._solve)
        exponent = self.main and context.forms.field.term(self._exponent(bounds[0]))
        choices = tuple(Choice(name, value) for name, value in values.items())
        loose = self._needs_room or bool(self._poly_bases)
        self.cases.append(Regime(case_of(walk.context), bound, exponent, choices, loose))
        return ()

    def _exponent(self, form: Form) -> Scalar:
        if self.main is None:
            return NOUGHT
        return form.get(ln(self.main), NOUGHT) * (-UNIT if self.main.op == "small" else UNIT)

    def _is_feasible(self, walk: Walk, sample: Sample, found: Elimination) -> bool:
        """Only a power of a scale that nothing else in its row can offset counts against it."""
        growths = [
            form.get(ln(scale), NOUGHT) * (-UNIT if scale.op == "small" else UNIT)
            for form in found.left_over
            if not sample(form.get(ln(_BEST), NOUGHT))
            and all(a.op == "ln" and a.args[0].op != "add" for a in form if a.varies)
            for scale in self._scales
            if scale.op != "positive" and (self.main or not self._has_conditions)
        ]
        for growth in growths:
            if sample(growth) > 0:
                walk.settle(growth, POSITIVE, sample, self._solve)
                return False
        for growth in growths:
            walk.settle(growth, NONPOSITIVE, sample, self._solve)
        return True

    @property
    def _has_conditions(self) -> bool:
        return any(
            all(name.op != "quantity" for name in given.claim.free) for given in self._statement.hypotheses
        )

    def _bounds(self, walk: Walk, sample: Sample, found: Elimination) -> list[Form]:
        """The terms of the best bound, the one that leads first."""
        rows = [form for form in found.left_over if sample(form.get(ln(_BEST), NOUGHT))]
        if not rows:
            raise Undecided("the goals let it be as small as one likes")
        bounds = []
        for form in rows:
            walk.settle(form[ln(_BEST)], sign_of(sample(form[ln(_BEST)])), sample, self._solve)
            kept = {
                atom: c for atom, c in form.items() if atom.varies and atom is not ln(_BEST) and sample(c)
            }
            kept = {
                a: c
                for a, c in kept.items()
                if not (self._needs_room and a.op == "ln" and a.args[0].op == "log")
            }
            bounds.append(combined([(kept, -UNIT / form[ln(_BEST)])]))
        if self.main:
            bounds.sort(key=lambda form: -sample(self._exponent(form)))
            for form in bounds[1:]:
                walk.settle(
                    self._exponent(bounds[0]) - self._exponent(form), NONNEGATIVE, sample, self._solve
                )
            lead = sample(self._exponent(bounds[0]))
            bounds = [
                f for f in bounds if sample(self._exponent(f)) == lead or self._has_inputs(f, bounds[0])
            ]
        found.context = walk.context
        return sorted(found.undominated(bounds, least=False), key=lambda form: -sample(self._exponent(form)))

    def _has_inputs(self, form: Form, leader: Form) -> bool:
        return any(
            atom.free - {self.main} and leader.get(atom) != amount
            for atom, amount in form.items()
            if atom.op == "ln" and atom.args[0].op != "log"
        )

    def merged(self, by_choices: bool = False) -> list[Regime]:
        """With `by_choices`, only regimes that also share their choices are joined."""
        assumptions = self._statement.assumptions

        def serves(regime: Regime, case: Case[Regime]) -> bool:
            when, other = case
            if by_choices or regime.bound is other.bound or None in (regime.exponent, other.exponent):
                return regime.bound is other.bound and (not by_choices or regime.choices == other.choices)
            assert regime.exponent and other.exponent and self.main
            plain = all(r.bound is _power(self.main, r.exponent) for r in (regime, other) if r.exponent)
            return plain and Domain((*assumptions, *when)).holds(Claim(regime.exponent, "=", other.exponent))

        cases = [(case.when, replace(case, when=())) for case in self.cases]
        found = [replace(regime, when=when) for when, regime in merged(assumptions, cases, serves)]
        for position, regime in enumerate(found):
            if (
                any(c.bound is regime.bound and c.choices != regime.choices for c in self.cases)
                and not by_choices
            ):
                found[position] = regime = replace(regime, choices=())
            found[position] = _tidied(regime)
        return sorted(found, key=lambda regime: regime.bound is None)

    def certified(self, regime: Regime) -> Regime:
        statement = replace(self._statement, assumptions=(*self._statement.assumptions, *regime.when))
        room = ONE
        if self._needs_room:
            statement = replace(statement, assumptions=(*statement.assumptions, Claim(ZERO, "<", _ROOM)))
            room = mul(*map(outwards, self._scales)) ** _ROOM
        if regime.loose and (bases := list(dict.fromkeys([*self._poly_bases, *self._inputs]))):
            room *= mul(*map(outwards, bases)) ** _SPARE_DEGREE
        try:
            if regime.bound is None:
                floor = Claim(
                    mul(*map(outwards, self._scales[:1])),
                    "<~",
                    room if self._poly_bases and not self._needs_room else ONE,
                )
                return replace(regime, certified=self._is_forced(statement, floor, infeasible=True))
            reached = replace(
                statement, goals=(*statement.goals, Goal(Claim(self._target, "<~", regime.bound * room)))
            )
            floor = Claim(regime.bound, "<~", self._target * room)
            return replace(regime, certified=self._is_reached(reached) and self._is_forced(statement, floor))
        except OutOfTime:
            raise
        except (Undecided, Rejected, NoChoice):
            return regime

    def _is_reached(self, statement: Statement) -> bool:
        forms = Forms()
        walk = start(statement, forms, self._budget, (DEGREE,))
        proof = walk.then(explore(walk.context, self._budget, Chooser(self._budget).solve))
        return all(
            ledger.complete for ledger in check(statement, Certificate(proof, (DEGREE,)), forms).ledgers
        )

    def _is_forced(self, statement: Statement, floor: Claim, infeasible: bool = False) -> bool:
        claims = [*[goal.claim for goal in statement.goals], Claim(self._target, "<~", ONE)]
        givens = [
            given
            for given in with_degree(bearing_on(statement, claims), 0)
            if any(n.op == "quantity" for n in given.claim.free)
        ]
        context = start(statement, Forms(), self._budget).context
        sample = next(generic_samples(context), None)

        def sign(exponent: Term) -> int:
            value = sample(context.forms.scalar(exponent)) if sample else UNIT
            return (value > 0) - (value < 0)

        quantities = worst_quantities(givens, claims, sign, ONE)
        scales = {choice.scale: choice.value for choice in statement.choices if choice.value}
        if infeasible:
            # It is enough that the goals cannot be met for the smallest problem.
            others = free_scales(statement, *sides(*claims, *[given.claim for given in givens]))
            scales |= {name: ONE for name in others if name not in self._scales[:1]}
        if forced(statement, scales, quantities, floor, self._budget) is None:
            return False
        return meets_givens(statement, givens, scales, quantities, self._budget)


def _power(main: Term, exponent: Term) -> Term:
    return ONE if exponent is ZERO else main ** (-exponent if main.op == "small" else exponent)


def _tidied(regime: Regime) -> Regime:
    choices = tuple(Choice(choice.scale, choice.value and tidy(choice.value)) for choice in regime.choices)
    return replace(
        regime,
        bound=regime.bound and tidy(regime.bound),
        exponent=regime.exponent and tidy(regime.exponent),
        choices=choices,
    )


def _as_one_maximum(statement: Statement, main: Term | None, regimes: list[Regime]) -> list[Regime]:
    return regimes
