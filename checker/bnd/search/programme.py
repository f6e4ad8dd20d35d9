"""The linear programme behind `minimize`, solved for all parameters: one sample, and one case, at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from bnd.kernel.certificate import Proof
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Scalar
from bnd.kernel.forms import Form, Forms, combined
from bnd.kernel.region import NIL, NONNEGATIVE, NONPOSITIVE, POSITIVE, sign_of
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, Term, add, floored_log, ln, maximum, minimum, mul, variable
from bnd.search.budget import Budget, Undecided
from bnd.search.choosing import case_of
from bnd.search.elimination import Elimination, monomial
from bnd.search.formulas import power_of
from bnd.search.outcome import Regime
from bnd.search.proving import certified, start
from bnd.search.regions import Walk, explore
from bnd.search.samples import Sample, generic_samples
from bnd.search.systems import Logs, System, outwards

_BEST = variable("the best bound", "positive")
_SAMPLES = 24


@dataclass(frozen=True, slots=True)
class Problem:
    statement: Statement
    target: Term
    inputs: Sequence[Term]

    @property
    def conditions(self) -> tuple[Hypothesis, ...]:
        hypotheses = self.statement.hypotheses
        return tuple(given for given in hypotheses if all(n.op != "quantity" for n in given.claim.free))


def growth(form: Form, scale: Term) -> Scalar:
    """Its power of the scale, turned so that the scale grows."""
    amount = form.get(ln(scale), NOUGHT)
    return -amount if scale.op == "small" else amount


def rate(scale: Term, exponent: Term) -> Term:
    """eps^-exponent, or n^exponent."""
    return power_of(scale, -exponent if scale.op == "small" else exponent)


def _is_log(atom: Term) -> bool:
    return atom.op == "ln" and atom.args[0].op == "log"


class Programme:
    """`cases` cover the assumptions. When `rough`, logs and the powers of inputs are left out."""

    def __init__(self, problem: Problem, budget: Budget, rough: bool) -> None:
        self.problem, self._budget, self._rough = problem, budget, rough
        self.cases: list[Regime] = []
        self.scales: list[Term] = []  # the free ones in which the bound is to be best
        self.spared: list[Term] = []  # the free ones whose powers are left out
        self.main: Term | None = None  # the one of `scales` that is no input, if there is just one
        self.needs_room = False  # the bound is off by an arbitrarily small power
        self.could_be_rougher = False
        explore(start(problem.statement, Forms(), budget).context, budget, self._solve)

    def _solve(self, context: Context, sample: Sample) -> Proof:
        goal = Claim(self.problem.target, "<~", _BEST)
        system = System(self.problem.statement, [goal], context, sample, self._budget, True)
        self._survey(system)
        logs = Logs.IGNORED if self.needs_room else Logs.GUESSED
        solutions = [system.solved(pieces, logs, lossless=True) for pieces in system.options]
        walk = Walk(context, self._budget)
        for scalar in dict.fromkeys(system.trace):
            sign = sign_of(sample(scalar))
            if walk.context.region.sign(scalar) & ~(sign | NIL):
                walk.settle(scalar, sign, sample, self._solve)
        solutions = [found for found in solutions if self._is_feasible(walk, sample, found)]
        options = [(found, self._bounds(walk, sample, found)) for found in solutions]
        if len(options) > 1:
            options = self._cheapest(walk, sample, options) if self.main else self._unbeaten(walk, options)
        if not options:
            self.cases.append(Regime(case_of(walk.context), None))
            return ()
        bound = minimum(*[self._sum(walk.context, bounds) for _, bounds in options])
        [(found, bounds), *others] = options
        choices = () if others else self._choices(walk, sample, found, bound, system.has_exponentials)
        exponent = self.main and self._exponent(walk.context, bounds)
        loose = self.needs_room or bool(self.spared)
        self.cases.append(Regime(case_of(walk.context), bound, exponent, choices, loose))
        return ()

    def _survey(self, system: System) -> None:
        inputs = self.problem.inputs
        free = [name for name in dict.fromkeys([*self.scales, *system.free_scales]) if name is not _BEST]
        own = [name for name in free if name not in inputs and name not in system.poly_bases]
        spared = [name for name in free if name in system.poly_bases or (self._rough and name in inputs)]
        self.spared = list(dict.fromkeys([*self.spared, *spared])) if own else []
        self.scales = [name for name in free if name not in self.spared]
        own = own or self.scales
        self.main = own[0] if len(own) == 1 and own[0].op != "positive" else None
        has_logs = any(map(system.has_logs, system.options))
        self.needs_room |= system.has_slack or (has_logs and self._rough)
        self.could_be_rougher |= (has_logs and not self.needs_room) or len(own) < len(self.scales)

    def _relevant(self, context: Context, form: Form) -> Form:
        """A log that was guessed before the best bound was known is a log of the free scales."""
        parts = []
        for atom, amount in form.items():
            if _is_log(atom) and self.needs_room:
                continue
            if _is_log(atom) and _BEST in atom.free:
                parts.append((self._log_of_scales(context), amount))
            elif atom.varies and not atom.free <= set(self.spared):
                parts.append(({atom: UNIT}, amount))
        return combined(parts)

    def _log_of_scales(self, context: Context) -> Form:
        scales = [self.main] if self.main else self.scales
        return context.forms.log(floored_log(mul(*map(outwards, scales)))) if scales else {}

    def _is_feasible(self, walk: Walk, sample: Sample, found: Elimination) -> bool:
        """A row that grows along one scale alone cannot be met, unless a condition bars that way."""
        tied = {name for given in self.problem.conditions for name in given.claim.free}
        growths = []
        for row in (row for row in found.left_over if not sample(row.get(ln(_BEST), NOUGHT))):
            form = self._relevant(walk.context, row)
            if any(_BEST in atom.free for atom in form):
                raise Undecided("the best bound would stand under an exponential")
            for scale in (name for name in self.scales if name is self.main or name not in tied):
                others = [atom for atom in form if scale in atom.free and atom is not ln(scale)]
                if all(map(_is_log, others)):
                    power = growth(form, scale)
                    growths += [power, -power] if scale.op == "positive" else [power]
                    growths += [form[others[0]]] if len(others) == 1 and not power else []
        for power in growths:
            if sample(power) > 0:
                walk.settle(power, POSITIVE, sample, self._solve)
                return False
        for power in growths:
            walk.settle(power, NONPOSITIVE, sample, self._solve)
        return True

    def _bounds(self, walk: Walk, sample: Sample, found: Elimination) -> list[Form]:
        """The terms of the best bound."""
        bounds: list[Form] = []
        for row in found.left_over:
            if sample(weight := row.get(ln(_BEST), NOUGHT)):
                walk.settle(weight, sign_of(sample(weight)), sample, self._solve)
                rest = {atom: amount for atom, amount in row.items() if atom is not ln(_BEST)}
                bound = combined([(self._relevant(walk.context, rest), -UNIT / weight)])
                bounds += [] if bound in bounds else [bound]
        if not bounds or any(_BEST in atom.free for bound in bounds for atom in bound):
            raise Undecided("the goals let it be as small as one likes, so that no rate is the best")
        found.context = walk.context
        leaders = self._leaders(walk.context, sample, bounds)
        rest = [bound for bound in bounds if bound not in leaders]
        rest = [b for b in rest if all(found.undominated([a, b], least=False) != [a] for a in leaders)]
        kept = leaders + found.undominated(rest, least=False)
        for bound in reversed(kept[len(leaders) :]):
            others = [other for other in kept if other is not bound]
            if others and self._is_within(walk.context, [bound], others):
                kept = others
        return kept

    def _leaders(self, context: Context, sample: Sample, bounds: list[Form]) -> list[Form]:
        """Those that outgrow all others at some sample: no proof need be tried that they can go."""
        main = self.main
        if main is None or len(bounds) == 1:
            return []
        leaders = set()
        for point in (sample, *islice(generic_samples(context, 2 * _SAMPLES), _SAMPLES)):
            powers = [point(growth(bound, main)) for bound in bounds]
            if powers.count(max(powers)) == 1:
                leaders.add(powers.index(max(powers)))
        return [bounds[position] for position in sorted(leaders)]

    def _is_within(self, context: Context, low: list[Form], high: list[Form]) -> bool:
        left, right = (add(*[monomial(form, context) for form in forms]) for forms in (low, high))
        assumptions = (*self.problem.statement.assumptions, *case_of(context))
        conditions = tuple(
            Hypothesis(given.claim, when=given.when)
            for given in self.problem.conditions
            if not given.provided
        )
        asked = Statement(assumptions, conditions, (), (Goal(Claim(left, "<~", right)),))
        return certified(asked, self._budget, quick=True) is not None

    def _cheapest(
        self, walk: Walk, sample: Sample, options: list[tuple[Elimination, list[Form]]]
    ) -> list[tuple[Elimination, list[Form]]]:
        """Narrows the case to where the way that is cheapest at the sample stays so."""
        main = self.main
        assert main

        def size(form: Form) -> tuple[Scalar, Scalar]:
            return sample(growth(form, main)), sum(sample(form[atom]) for atom in form if _is_log(atom))

        best = min(options, key=lambda option: max(map(size, option[1])))
        for rival in (max(bounds, key=size) for _, bounds in options if bounds is not best[1]):
            for bound in best[1]:
                is_close = size(bound)[1] > size(rival)[1]  # at a tie of the powers, the logs would decide
                gap = growth(rival, main) - growth(bound, main)
                walk.settle(gap, POSITIVE if is_close else NONNEGATIVE, sample, self._solve)
        return [best]

    def _unbeaten(
        self, walk: Walk, options: list[tuple[Elimination, list[Form]]]
    ) -> list[tuple[Elimination, list[Form]]]:
        for option in reversed(options):
            others = [other for other in options if other is not option]
            if any(self._is_within(walk.context, bounds, option[1]) for _, bounds in others):
                options = others
        return options

    def _exponent(self, context: Context, bounds: list[Form]) -> Term:
        assert self.main
        powers = dict.fromkeys(context.forms.field.term(growth(bound, self.main)) for bound in bounds)
        return maximum(*sorted(powers, key=repr))

    def _sum(self, context: Context, bounds: list[Form]) -> Term:
        """Terms that differ only in their power of the main scale are one, with a `max` in the exponent."""
        alike: dict[Term, list[Form]] = {}
        for bound in bounds:
            rest = sorted((a for a in bound if not self.main or a is not ln(self.main)), key=_place)
            alike.setdefault(monomial({atom: bound[atom] for atom in rest}, context), []).append(bound)
        terms = [
            (rate(self.main, self._exponent(context, forms)) if self.main else ONE) * rest
            for rest, forms in alike.items()
        ]
        return add(*sorted(terms, key=lambda term: (term.size, repr(term))))

    def _choices(
        self, walk: Walk, sample: Sample, found: Elimination, bound: Term, constants: bool
    ) -> tuple[Choice, ...]:
        context = found.context = walk.context
        guessed = floored_log(outwards(_BEST))
        known = {ln(_BEST): context.forms.log(bound), ln(guessed): self._log_of_scales(context)}
        values = found.values(known, constants)
        for pivot in found.pivots:
            walk.settle(pivot, sign_of(sample(pivot)), sample, self._solve)
        if any(_BEST in value.free for value in values.values()):
            return ()
        return tuple(Choice(scale, value) for scale, value in values.items())


def _place(atom: Term) -> tuple[bool, str]:
    return _is_log(atom), repr(atom)
