"""The linear programme behind `minimize`, solved for all parameters: one sample, and one case, at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bnd.analysis.order import growth, is_log, order, outwards
from bnd.analysis.scalars import TermWriter
from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.field import LIMITS, NOUGHT, UNIT, Scalar
from bnd.kernel.forms import Form, Forms, combined
from bnd.kernel.region import NIL, NONPOSITIVE, sign_of
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import ONE, ZERO, Term, floored_log, ln, mul, substitute, variable
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.choosing import case_of
from bnd.search.choices.elimination import ScaleElimination
from bnd.search.choices.systems import ChoiceSystem, Logs
from bnd.search.outcome import BestRate
from bnd.search.parameters.regions import Walk, explore
from bnd.search.parameters.samples import Sample
from bnd.search.proofs.proving import start
from bnd.search.rates.leading import Leading, conditions_of
from bnd.search.rates.levels import Levels
from bnd.search.rates.ways import BEST, Contest, Way, Winner


class Problem(NamedTuple):
    statement: Statement
    target: Term
    inputs: Sequence[Term]


class Consequence(NamedTuple):
    """A product without open scales, which is bounded, up to what is left out, if all its `sources` are."""

    product: Term
    sources: tuple[Term, ...]


class Programme:
    """`cases` cover the assumptions. When `rough`, logs and the powers of inputs are left out."""

    def __init__(self, problem: Problem, budget: Budget, rough: bool) -> None:
        self.problem, self._budget, self._rough = problem, budget, rough
        self.cases: list[BestRate] = []
        self.reasons: list[list[list[Consequence]]] = []  # for each case and each way: why it is no cheaper
        self.scales: list[Term] = []  # the free ones in which the bound is to be best
        self.spared: list[Term] = []  # the free ones whose powers are left out
        self.main: Term | None = None  # the one of `scales` that is no input, if there is just one
        self.needs_room = False  # the bound is off by an arbitrarily small power
        self.could_be_rougher = False
        self._levels = Levels(problem.statement, problem.target)
        explore(start(problem.statement, Forms(), budget).context, budget, self._solve)

    def _solve(self, context: Context, sample: Sample) -> Proof:
        statement, walk = self._levels.statement, Walk(context, self._budget)
        whens = [given.when for given in statement.hypotheses] + [goal.when for goal in statement.goals]
        for claim in (claim for when in whens for claim in when):
            self._settle(walk, sample, context.gap(claim))
        system = ChoiceSystem(
            statement, [Claim(self._levels.target, "<~", BEST)], context, sample, self._budget, True
        )
        self._survey(system)
        logs = Logs.IGNORED if self.needs_room else Logs.GUESSED
        pieces = [piece for option in system.options for piece in option]
        is_literal = not self._levels.are_used and all(
            atom.op == "ln" or not atom.varies for piece in pieces for atom in context.forms.log(piece)
        )
        tags = _tags(pieces) if is_literal else {}
        options = [[piece * tags.get(piece, ONE) for piece in option] for option in system.options]
        solutions = [system.solved(option, logs, lossless=True) for option in options]
        for scalar in dict.fromkeys(system.trace):
            if walk.context.region.sign(scalar) & ~(sign_of(sample(scalar)) | NIL):
                self._settle(walk, sample, scalar)
        ways = [self._way(walk, sample, solution) for solution in solutions]
        reasons = [self._consequences(walk.context, way, tags) for way in ways] if tags else []

        def record(winner: Winner) -> None:
            choices = self._levels.choices(winner.values, winner.context)
            loose = self.needs_room or bool(self.spared)
            self.cases.append(
                BestRate(case_of(winner.context), winner.bound, winner.exponent, choices, loose)
            )
            self.reasons.append(reasons)

        if feasible := [way for way in ways if way.bounds]:
            guess, constants = order(self._log_of_the_best(), context.forms), system.has_exponentials
            contest = Contest(
                self.problem.statement,
                self.main,
                feasible,
                constants,
                guess,
                self._budget,
                record,
                self._solve,
            )
            return contest.solve(walk.context, sample)
        self.cases.append(BestRate(case_of(walk.context), None))
        self.reasons.append(reasons)
        return ()

    def _settle(self, walk: Walk, sample: Sample, scalar: Scalar, sign: int | None = None) -> None:
        """Narrows the case until the scalar has this sign, or the one that it has at the sample."""
        walk.settle(scalar, sign or sign_of(sample(scalar)), sample, self._solve)

    def _survey(self, system: ChoiceSystem) -> None:
        inputs = self.problem.inputs
        free = [name for name in dict.fromkeys([*self.scales, *system.free_scales]) if name is not BEST]
        own = [name for name in free if name not in inputs and name not in system.poly_bases]
        spared = [name for name in free if name in system.poly_bases or (self._rough and name in inputs)]
        self.spared = list(dict.fromkeys([*self.spared, *spared])) if own else []
        self.scales = [name for name in free if name not in self.spared]
        own = own or self.scales
        self.main = own[0] if len(own) == 1 and own[0].op != "positive" else None
        has_logs = self._levels.has_sums or any(map(system.has_logs, system.options))
        self.needs_room |= system.has_slack or (has_logs and self._rough)
        self.could_be_rougher |= (has_logs and not self.needs_room) or len(own) < len(self.scales)

    def _relevant(self, context: Context, form: Form) -> Form:
        parts = []
        for atom, amount in form.items():
            if not atom.varies or atom.free <= set(self.spared) or (is_log(atom) and self.needs_room):
                continue
            if is_log(atom):
                log = self._log_of_the_best() if BEST in atom.free else atom.args[0]
                parts.append((order(log, context.forms), amount))
            else:
                parts.append(({atom: UNIT}, amount))
        return combined(parts)

    def _log_of_the_best(self) -> Term:
        """The best bound is taken to be a power of the scales."""
        return floored_log(mul(*map(outwards, [self.main] if self.main else self.scales)))

    def _way(self, walk: Walk, sample: Sample, solution: ScaleElimination) -> Way:
        limits = [row for row in solution.left_over if not sample(row.get(ln(BEST), NOUGHT))]
        growths = [(row, power) for row in limits for power in self._growths(walk.context, row)]
        for row, power in growths:
            if sample(power) > 0:
                self._settle(walk, sample, power)
                return Way(solution, [row], [])
        for _, power in growths:
            self._settle(walk, sample, power, NONPOSITIVE)
        rows = [row for row in solution.left_over if sample(row.get(ln(BEST), NOUGHT))]
        bounds = []
        for row in rows:
            self._settle(walk, sample, row[ln(BEST)])
            rest = {atom: amount for atom, amount in row.items() if atom is not ln(BEST)}
            bounds.append(combined([(self._relevant(walk.context, rest), -UNIT / row[ln(BEST)])]))
        if not bounds or any(BEST in atom.free for bound in bounds for atom in bound):
            raise Undecided(
                "no rate is the best: it can be made as small as one likes, or a hidden constant decides"
            )
        solution.context = walk.context
        kept = Leading(self.problem.statement, self.main, walk.context, self._budget).terms(
            bounds, solution, sample
        )
        return Way(solution, [rows[bounds.index(bound)] for bound in kept], kept)

    def _growths(self, context: Context, row: Form) -> list[Scalar]:
        """A row that grows along one scale alone cannot be met, unless a condition bars that way."""
        conditions = [given.claim.free for given in conditions_of(self.problem.statement)]
        form, growths = self._relevant(context, row), []
        for scale in self.scales:
            others = [atom for atom in form if scale in atom.free and atom is not ln(scale)]
            if all(map(is_log, others)) and (scale is self.main or not any(scale in c for c in conditions)):
                power = growth(form, scale)
                growths += [power, -power] if scale.op == "positive" else [power]
                growths += [form[others[0]]] if len(others) == 1 and not power else []
        return growths

    def _consequences(self, context: Context, way: Way, tags: dict[Term, Term]) -> list[Consequence]:
        found = []
        forms = [bound | {ln(BEST): -UNIT} for bound in way.bounds] or [self._relevant(context, way.rows[0])]
        for row, form in zip(way.rows, forms, strict=True):
            sources = [_lossless(piece) for piece, tag in tags.items() if ln(tag) in row]
            found.append(Consequence(TermWriter(context).monomial(form), tuple(sources)))
        return found


def _tags(pieces: list[Term]) -> dict[Term, Term]:
    """A constant factor for each piece. Its power in a left-over row is that piece's dual multiplier."""
    return {piece: variable(f"piece {position}", "param") for position, piece in enumerate(pieces)}


def _lossless(piece: Term) -> Term:
    return substitute(piece, {name: ZERO for name in piece.free if name.op in LIMITS})
