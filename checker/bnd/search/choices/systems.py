"""Turns goals with open choices into linear systems in the logarithms of the open scales."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from functools import cached_property

from bnd.analysis.order import all_bounded, outwards
from bnd.analysis.scalars import TermWriter, at_zero
from bnd.kernel.context import Context
from bnd.kernel.field import LIMITS, UNIT, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.quantifiers import MARGIN
from bnd.kernel.statement import Claim, Hypothesis, Statement
from bnd.kernel.terms import (
    ONE,
    SCALES,
    Term,
    exp,
    floored_log,
    ln,
    mul,
    rebuilt,
    substitute,
    variable,
    variables,
)
from bnd.search.budget import Budget, Undecided
from bnd.search.choices.elimination import ScaleElimination
from bnd.search.parameters.samples import Sample
from bnd.search.refutation.extremes import Extremes, in_order, inlined, no_bound
from bnd.search.refutation.instances import bearing_on, is_true

DEGREE = variable("degree of a choice", "degree")


class Logs(Enum):
    """What becomes of a log of an open scale."""

    GUESSED = 0  # it takes the value that it has when logs are ignored
    ABSORBED = 1  # a small margin pays for it
    IGNORED = 2


def _at_the_ends(ratio: Term, ranges: list[Claim]) -> list[Term]:
    """No choice may see the index of a goal. A product of powers is largest at an end of its range."""
    for index in [name for name in variables(ratio) if name.op == "index"]:
        ends = [own.left for own in ranges if own.right is index] + [
            o.right for o in ranges if o.left is index
        ]
        ends = [end if end.varies else ONE for end in ends if not end.has_limit]
        if ends:
            others = [own for own in ranges if index not in (own.left, own.right)]
            return [
                own
                for end in dict.fromkeys(ends)
                for own in _at_the_ends(substitute(ratio, {index: end}), others)
            ]
    return [ratio]


class ChoiceSystem:
    """At one sample of the parameters. `trace` gathers the scalars whose signs there it relied on."""

    def __init__(
        self,
        statement: Statement,
        claims: list[Claim],
        context: Context,
        sample: Sample,
        budget: Budget,
        whole: bool = False,
        towers: tuple[Term, ...] = (),
    ) -> None:
        self.context, self.sample, self._budget = context, sample, budget
        self.unknowns = [choice.scale for choice in statement.choices if choice.value is None]
        self.trace: list[Scalar] = []
        self._towers = {x: exp(x if x.op == "large" else -ONE / x) for x in towers}
        self.has_exponentials, self._whole = False, whole
        claims = [goal.claim for goal in statement.goals if self._in_force(goal.when)] + claims
        claims = [claim for claim in claims if claim.left.varies or claim.right.varies]
        usable = tuple(given for given in statement.hypotheses if self._in_force(given.when))
        givens = bearing_on(replace(statement, hypotheses=usable), claims)
        extremes = Extremes(givens, context.forms, self._sign, _as_given, no_bound)
        extremes.against(claims)
        for given in extremes.used:
            claims += [proviso for proviso in given.provided if proviso not in claims]
            extremes.against(given.provided)
        self.exact = any(claim.op != "<~" or claim.depends is not None for claim in claims)
        written = {choice.scale: choice.value for choice in statement.choices if choice.value}
        values = inlined(in_order(written | extremes.values))
        self._theirs = {name for given in givens for name in given.claim.free}
        self._ratios = [substitute(claim.left / claim.right, values) for claim in claims]
        ranges = [claim.substituted(values) for goal in statement.goals for claim in goal.within]
        self._ratios = [self._raised(own) for ratio in self._ratios for own in _at_the_ends(ratio, ranges)]
        self._opened = frozenset(self.unknowns)
        # For a best bound, sums of free scales are taken apart too.
        self.options = all_bounded(self._ratios, self._is_open, self._sign)
        if whole:
            self.options = [
                [one for piece in pieces for one in self._apart(piece)] for pieces in self.options
            ]

    def _raised(self, term: Term) -> Term:
        """A scale among the towers stands for its own logarithm, so that it can be chosen exponentially
        large.
        """
        if term.free.isdisjoint(self._towers) or not term.args:
            return self._towers.get(term, term)
        args = tuple(map(self._raised, term.args))
        form = self.context.forms.log(args[0]) if term.op == "log" else {}
        atoms = [atom for atom in form if atom.varies]
        return atoms[0] if len(atoms) == 1 and atoms[0].op != "ln" else rebuilt(term.op, args)

    def chosen(self, values: dict[Term, Term]) -> dict[Term, Term]:
        if not self._towers:
            return values
        values = inlined(values)
        return values | {x: substitute(tower, {x: values[x]}) for x, tower in self._towers.items()}

    def _apart(self, piece: Term) -> list[Term]:
        first, *others = all_bounded([piece], lambda part: part.varies, self._sign)
        return [piece] if others else first

    def _is_open(self, term: Term) -> bool:
        return not term.free.isdisjoint(self._opened)

    def _in_force(self, when: tuple[Claim, ...]) -> bool:
        self.trace += [self.context.gap(claim) for claim in when]
        return all(is_true(claim, self.sample.as_terms()) for claim in when)

    def _sign(self, exponent: Term) -> int:
        self.trace.append(self._at_the_limit(self.context.forms.scalar(exponent)))
        return self.sample.sign(self.context.forms, exponent)

    def _at_the_limit(self, scalar: Scalar) -> Scalar:
        """With no slack, and with degrees of zero."""
        forms = self.context.forms
        return at_zero(forms, scalar, [name for name in forms.field.symbols_in(scalar) if name.op in LIMITS])

    @cached_property
    def poly_bases(self) -> list[Term]:
        """The scales that stand under a poly."""
        atoms = [
            atom
            for pieces in self.options
            for piece in pieces
            for atom, amount in self.context.forms.log(piece).items()
            if any(name.op == "degree" for name in self.context.forms.field.symbols_in(amount))
        ]
        return [name for name in variables(*atoms) if name.varies and name not in self.unknowns]

    @cached_property
    def free_scales(self) -> list[Term]:
        names = variables(*[ratio for ratio in self._ratios if self._is_open(ratio) or self._whole])
        return [
            name
            for name in names
            if name.varies and name not in self.unknowns and name.op not in ("index", "function")
        ]

    @property
    def has_slack(self) -> bool:
        return any(name.op == "slack" for ratio in self._ratios for name in ratio.free)

    def has_logs(self, pieces: list[Term]) -> bool:
        return any(self._hides_unknown(atom) for piece in pieces for atom in self.context.forms.log(piece))

    def _hides_unknown(self, atom: Term) -> bool:
        return self._is_open(atom) and not (atom.op == "ln" and atom.args[0] in self._opened)

    def solved(self, pieces: list[Term], logs: Logs, lossless: bool = False) -> ScaleElimination:
        """With `lossless`, slack and poly cost nothing."""
        guesses: dict[Term, Term] = {}
        if logs is Logs.GUESSED and self.has_logs(pieces):
            try:
                guesses = inlined(self.solved(pieces, Logs.IGNORED, True).values({}, False))
            except Undecided:
                guesses = {}
        rows = [self._row(self.context.forms.log(piece), logs, guesses, lossless) for piece in pieces]
        found = ScaleElimination(rows, self.unknowns, self.context, self.sample, self._budget)
        self.trace += found.trace
        return found

    def _row(self, form: Form, logs: Logs, guesses: dict[Term, Term], lossless: bool) -> Form:
        forms, field = self.context.forms, self.context.forms.field
        form = self._without_exponential(form)
        parts: list[tuple[Form, Scalar]] = []
        margin = poly = roomy = False
        for atom, amount in form.items():
            limits = [name for name in field.symbols_in(amount) if name.op in LIMITS]
            margin |= any(name.op == "slack" for name in limits)
            poly |= any(name.op == "degree" and name in self._theirs for name in limits)
            roomy |= any(name.op == "degree" and name not in self._theirs for name in limits)
            amount = self._at_the_limit(amount)
            if not self._hides_unknown(atom):
                parts.append(({atom: UNIT}, amount))
            elif logs is Logs.GUESSED and atom.op == "ln" and guesses:
                parts.append((forms.log(self._guessed(atom.args[0], guesses)), amount))
            elif logs is Logs.ABSORBED:
                margin |= self.sample(amount) > 0
        # Each loss is one atom, so that no limit variable enters the coefficients.
        if not lossless and margin:
            outward = [outwards(name) for name in self.free_scales if name not in self.poly_bases]
            parts.append(({ln(mul(*outward) ** MARGIN): UNIT}, UNIT))
        if not lossless and (poly or margin) and not roomy and self.poly_bases:
            parts.append(({ln(mul(*map(outwards, self.poly_bases)) ** DEGREE): UNIT}, UNIT))
        return combined(parts)

    def _guessed(self, term: Term, guesses: dict[Term, Term]) -> Term:
        guess = substitute(term, guesses)
        if guess.op == "log":
            names = [name for name in variables(guess) if name.varies]
            if all(
                atom.op == "ln" and atom.args[0] in names for atom in self.context.forms.log(guess.args[0])
            ):
                return floored_log(mul(*map(outwards, names))) if names else ONE
        return guess

    def _without_exponential(self, form: Form) -> Form:
        """c*u + rest <= 0, where u holds open scales, bounds u by the log of what `rest` stands for."""
        raised = [atom for atom in form if atom.op != "ln" and self._is_open(atom)]
        if not raised:
            return form
        self.has_exponentials = True
        atom, amount = raised[0], self._at_the_limit(form[raised[0]])
        self.trace.append(amount)
        rest = {a: self._at_the_limit(c) for a, c in form.items() if a is not atom}
        powers = [a for a in rest if a.free and a.free <= atom.free and self._is_open(a)]
        if len(raised) > 1 or not self.sample(amount):
            raise Undecided("an open scale stands under more than one exponential")
        side = -UNIT if self.sample(amount) > 0 else UNIT
        if powers and side > 0:
            amount = amount / 2  # the other half pays for the powers
        writer = TermWriter(self.context)
        room = writer.monomial({atom: c * side for atom, c in rest.items() if c and atom not in powers})
        bound = floored_log(room) / writer.term(-amount * side)
        return combined([(self.context.forms.log(bound), side), (self.context.forms.log(atom), -side)])

    def is_hopeless(self, elimination: ScaleElimination) -> bool:
        """Whether what is left asks for a power of a free scale to be bounded."""
        hypotheses = self.context.statement.hypotheses
        if self.has_exponentials or not all(given.claim.has_unknown for given in hypotheses):
            return False
        for form in elimination.left_over:
            bases = {atom.args[0]: c for atom, c in form.items() if atom.op == "ln" and atom.varies}
            if all(base.op in (*SCALES, "log") or base.args[-1:] in ((MARGIN,), (DEGREE,)) for base in bases):
                growths = [
                    self.sample(c) * (-1 if x.op == "small" else 1)
                    for x, c in bases.items()
                    if x.op in SCALES and x not in self.poly_bases
                ]
                if any(growth > 0 for growth in growths) and not any(a.varies and a.op != "ln" for a in form):
                    return True
        return False

    def attempts(self) -> Iterator[tuple[list[Term], Logs, bool]]:
        for pieces in self.options:
            ways = list(Logs) if self.has_logs(pieces) else [Logs.IGNORED]
            for logs in ways:
                yield pieces, logs, False
                if self.has_exponentials or any(name.op == "positive" for name in self.unknowns):
                    yield pieces, logs, True


def _as_given(given: Hypothesis, bound: Term, upper: bool) -> Term:
    return bound
