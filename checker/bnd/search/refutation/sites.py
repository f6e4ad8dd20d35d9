"""A statement with values for its parameters and scales, and what the kernel proves there."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, product

from bnd.analysis.members import members, values_matching
from bnd.kernel.binders import FINITE_BINDERS
from bnd.kernel.check import Theorem
from bnd.kernel.context import SIGN_OF_GAP, Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import family_range, instance
from bnd.kernel.monotonicity import log_sign, shape_sign, trend
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, TOLERANCE, approach, nearness
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, clamped, range_claim, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    HALF,
    ONE,
    SCALES,
    TWO,
    ZERO,
    Term,
    add,
    ceil,
    is_integer,
    linear,
    maximum,
    minimum,
    mul,
    number,
    quantity,
    rebuilt,
    replaced,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.kernel.values import enclosure, rational_value
from bnd.search.budget import Budget
from bnd.search.integrals.wanted import explicit_wholes
from bnd.search.proofs.proving import certified
from bnd.search.refutation.curves import LOG
from bnd.search.refutation.estimates import TOTALS, FarBounds
from bnd.search.refutation.extremes import in_order
from bnd.search.refutation.growth import ALONG, LONGEST_SUM, WHOLE_ALONG
from bnd.search.refutation.instances import Values, constant_demands, is_whole_along, without_slack
from bnd.search.refutation.power_laws import Exponents, exponents_of
from bnd.search.refutation.stretches import OFFSETS, anchored, with_size
from bnd.search.special.closed_forms import without_products
from bnd.search.special.kinds import has_special

_FAR_OUT = Hypothesis(
    Claim(TWO ** number(64), "<=", ALONG)
)  # any start will do, and few constants reach this
_WHOLE_AND_FAR = variable("far along", "param", integer=True)
_ENDS = (
    Claim(_FAR_OUT.claim.left, "<=", _WHOLE_AND_FAR),
    *[Claim(ZERO, "<=", offset) for pair in OFFSETS for offset in pair],
)
FAR_ALONG = nearness(ALONG, True)
EVENTUAL = "eventual"  # the role of a line that is meant as the kernel reads a goal's tolerance and threshold
_NEVER_RETURNING = (
    ALONG,
    ceil(ALONG),
    ONE / ALONG,
    ONE / ceil(ALONG),
    ONE / LOG,
)  # each takes ever new values
_FEW_TERMS = 12  # of a sum of formulas that is written out
_CONTINUOUS = ("add", "mul", "pow", "exp", "ln", "log", "min", "max", "abs")


class Site:
    """`values` gives parameters, free scales and the indices of a goal: numbers, or terms in `ALONG`.

    A scale is clamped and rounded as a choice is, and a free one without a value is 1. In a `general` site
    what has no value stands for all that the assumptions and the conditions allow.

    It `is_curve` also where only the values of the unknowns will move.

    A chosen parameter stands for all values that meet the goals on parameters alone. It is chosen after the
    givens' constants and thresholds, so these cannot depend on it.

    `degree` is that of each poly in the givens; without one, the kernel may pick. The givens are those that
    goal number `position` may use, or all. Each has its position in the statement as its `origin`.
    """

    def __init__(
        self,
        statement: Statement,
        values: Values,
        budget: Budget,
        degree: Term | None = None,
        position: int | None = None,
        general: bool = False,
        is_curve: bool = False,
    ) -> None:
        self.statement, self.budget, self.is_general = statement, budget, general
        self.degree, self.position = degree, position
        stated = (*statement.hypotheses, *statement.general)
        names = variables(*statement.terms(), *sides(*[c for line in statement.general for c in line.claims]))
        self.drifting = {name for name, value in values.items() if name.op == "param" and value.varies}
        self.moves = is_curve or any(ALONG in value.free for value in values.values())
        self._facts: dict[Term, Claim] = {}  # on the parameters that stand for a slack, a degree or an index
        self._slacks = {name: self._stand_in(name, "<") for name in names if name.op == "slack"}
        self.any_constant = self._stand_in(CONSTANT, "<=", ONE) if CONSTANT in names else ONE
        self._choices: Values = {}
        self.constants = [choice.scale for choice in statement.constants]  # any that are written count too
        require(not self.constants or (position is not None and not general), "a parameter is chosen")
        require(values.keys().isdisjoint(self.constants), "not a witness's to set")
        degrees = self._degrees(names, stated)
        self._picked = {*self.constants, *[value for value in degrees.values() if value.free]}
        self._values = degrees | self._checked(values)
        self._place_scales(names, values)
        self.indices: set[Term] = set()  # of the givens, renamed so that no value can capture one
        lines = [
            self._placed(given, origin)
            for origin, given in enumerate(stated)
            if (position is None or given.after <= position) and not _is_a_tie(given)
        ]
        unmoved = {n for n, line in enumerate(lines) if stated[line.origin].free.isdisjoint(values)}
        self.givens: list[Line] = []
        self._conditions: list[Hypothesis] = []  # those that are supposed
        for serial, line in enumerate(lines):
            if (
                not general
                or line.role != "condition"
                or (values and (line.indices or serial not in unmoved))
            ):
                self.givens.append(line)
            elif not line.indices:
                self._conditions.append(_supposed(line))
        self._with_offsets: dict[tuple[Claim, ...], Assumed] = {}  # by further claims on parameters
        self._answers: dict[tuple[Line, ...], bool] = {}

    def _stand_in(self, name: Term, op: str, least: Term = ZERO) -> Term:
        param = variable(f"any {name.name}", "param")
        self._facts[param] = Claim(least, op, param)
        return param

    def _degrees(self, names: list[Term], stated: Sequence[Hypothesis]) -> Values:
        """One in a choice or a goal is the theorem's to pick, and may follow the parameters."""
        theirs = {name: given for given in stated for name in given.free}
        in_choices = {name for choice in self.statement.choices for name in (choice.value or ONE).free}
        values: Values = {}
        for name in (name for name in names if name.op == "degree"):
            if name not in theirs:
                require(not (self.drifting and name in in_choices), "a choice follows a moving parameter")
                values[name] = (
                    quantity(name.name, NONNEGATIVE) if self.drifting else self._stand_in(name, "<=")
                )
            elif self.degree and (theirs[name].claim.has_unknown or not self.is_general):
                require(self.degree.op == "number" and self.degree.value >= 0, "not a degree")
                values[name] = self.degree
        return values

    def _checked(self, values: Values) -> Values:
        """Those of the parameters."""
        chosen = {choice.scale for choice in self.statement.choices}
        for name, value in values.items():
            seen = ("param", *SCALES) if name.op == "index" else ("param",) * self.is_general
            require(name.op in ("param", "index", *SCALES) and name not in chosen, "not a witness's to set")
            require(all(n is ALONG or n.op in seen for n in value.free), "a value sees too much")
            require(name.op in SCALES or not name.integer or is_integer(value), "not an integer")
        for name in self.drifting:
            atoms = [atom for atom, amount in linear(values[name]).items() if amount and atom.varies]
            require(len(atoms) == 1 and atoms[0] in _NEVER_RETURNING, "a parameter may come to rest")
        return {name: value for name, value in values.items() if name.op == "param"}

    def _place_scales(self, names: list[Term], values: Values) -> None:
        chosen = {choice.scale: choice.value for choice in self.statement.choices}
        free = [name for name in names if name.op in SCALES and name not in chosen and name is not ALONG]
        scales = dict.fromkeys(() if self.is_general else free, ONE)
        scales |= {name: value for name, value in (values | chosen).items() if name.op in SCALES and value}
        written, self._choices = placed({scale: self.at(value) for scale, value in scales.items()})
        self._values |= written
        self._values |= {name: self.at(value) for name, value in values.items() if name.op == "index"}

    def with_givens(self, lines: list[Line]) -> Site:
        """For a caller that sees to the others."""
        other = copy(self)
        other.givens = lines
        return other

    def with_goal(self, claim: Claim) -> Site:
        """With another claim in the goal's place, for a caller that knows the goal to fail if this does."""
        goals = [
            replace(g, claim=claim) if n == self.position else g for n, g in enumerate(self.statement.goals)
        ]
        other = copy(self)
        other.statement = replace(self.statement, goals=tuple(goals))
        return other

    def at(self, term: Term) -> Term:
        return substitute(term, self._values)

    def _placed(self, given: Hypothesis, origin: int) -> Line:
        line = Line(given.claim, given.provided, given.when, 0, given.indices, given.within, role="given")
        loose = [
            name for name in line.named("index") if name not in self._values and name not in line.indices
        ]
        own = {i: variable(f"each {i.name}", i.op, i.integer) for i in (*line.indices, *loose)}
        self.indices.update(own.values())
        self._facts |= {index: family_range(index) for index in own.values() if index.op == "param"}
        role = (
            "adaptable" if is_adaptable(given, self.drifting) else "given" if is_open(given) else "condition"
        )
        line = replace(line, indices=tuple(own), role=role, origin=origin).substituted(self._values | own)
        if self.constants and line.claim.op == "<~":
            line = replace(line, claim=replace(line.claim, depends=line.claim.depends or ()))
        require(all(claim.plain or claim.op != "!=" for claim in line.when), "a `when` moves")
        moving = [exact for claim in line.when if claim.varies for exact in _as_bounds(claim)]
        return replace(line, provided=(*moving, *line.provided), when=tuple(c for c in line.when if c.plain))

    def stated(self, *claims: Claim) -> list[Line]:
        """Claims of the statement, as they read here."""
        return [
            Line(replace(bound, depends=None), role="show")
            for claim in (claim.substituted(self._values) for claim in claims)
            for bound in (_as_bounds(claim) if claim.varies and claim.op == "=" else (claim,))
        ]

    @cached_property
    def assumed(self) -> Assumed:
        return Assumed([*self._assumptions, *self._facts.values()])

    @property
    def _assumptions(self) -> tuple[Claim, ...]:
        claims = self.statement.assumptions if self.is_general else constant_demands(self.statement)
        return tuple(claim.substituted(self._values) for claim in claims)

    def written_out(self, term: Term) -> Term:
        """With the values of the scales that have to be clamped."""
        for scale, value in reversed(self._choices.items()):
            term = substitute(term, {scale: clamped(scale, value)})
        return term

    def is_fixed_early(self, line: Line) -> bool:
        """Whether it holds nothing that the theorem picks, such as a chosen parameter."""
        return all(self.written_out(side).free.isdisjoint(self._picked) for side in sides(*line.claims))

    def ranges(self) -> list[Line]:
        """That the values which have to be clamped are positive."""
        values = [
            value for scale, value in self._choices.items() if scale.op != "large" and ALONG in value.free
        ]
        return [Line(Claim(ZERO, "<", value), role="show") for value in values]

    def is_defined(self, line: Line) -> bool:
        """Evidently."""
        try:
            for side in sides(line.claim):
                self.assumed.context.signs.check(substitute(side, self._slacks))
        except Rejected:
            return False
        return True

    def at_no_slack(self, line: Line) -> Line | None:
        """The limit of an exact line that holds for all slack."""
        claim, slacks = line.claim, self._slacks.keys()
        parts = [part for part in subterms(*sides(claim)) if not part.free.isdisjoint(slacks)]
        is_elsewhere = any(not other.free.isdisjoint(slacks) for other in line.claims[1:])
        if claim.op == "<~" or not parts or is_elsewhere:
            return None
        limit = replace(line, claim=Claim(without_slack(claim.left), "<=", without_slack(claim.right)))
        is_continuous = all(part.op in ("slack", *_CONTINUOUS) for part in parts)
        return limit if is_continuous and self.is_defined(limit) else None

    def is_void(self, line: Line) -> bool:
        """Whether it evidently applies nowhere."""
        exact = [claim for claim in line.claims[1:] if claim.op != "<~" and not approach(claim)]
        if any(self._holds(claim.negated()) for claim in exact):
            return True
        ranges = [claim for claim in line.within if claim in exact]
        return any(self.holds_within(own.negated(), [c for c in ranges if c is not own]) for own in ranges)

    def is_evident(self, line: Line) -> bool:
        """By signs, which between numbers come from exact values or rigorous enclosures."""
        claim = line.claim
        if line.role != EVENTUAL:
            require(all(PLACEHOLDERS.isdisjoint(c.free) for c in line.claims), "a line has its own constants")
        if self.is_void(line):
            return True
        if TOLERANCE in claim.free:
            return False
        if claim.op == "<~":
            if not claim.free:
                return self._holds(has_room(claim)) or self._is_at_most(claim)
            is_likely = claim.left is claim.right or claim.left is ZERO
            return is_likely and self._is_at_most(claim, line.within)
        if claim.op == "<=" and (limit := self.at_no_slack(line)):
            gap = claim.right - claim.left
            is_tightest = not any(trend(gap, slack, self.assumed.sign) & NEGATIVE for slack in self._slacks)
            if is_tightest and self._holds(limit.claim):
                return True
        where = (*line.when, *line.within)
        return self.holds_within(claim, where) if where else self._holds(claim)

    def _is_at_most(self, claim: Claim, within: Sequence[Claim] = ()) -> bool:
        bounds = Claim(ZERO, "<=", claim.right), replace(claim, op="<=")
        if claim.left is claim.right:
            return self.holds_within(bounds[0], within)
        return all(self.holds_within(bound, within) for bound in bounds)

    def holds_within(self, claim: Claim, within: Sequence[Claim]) -> bool:
        """Evidently, for all indices that meet these claims. On a curve, from some point on."""
        if self._holds(claim):
            return True
        ranges = [own for own in within if own.free.isdisjoint(PLACEHOLDERS)]
        plain = tuple(own for own in ranges if own.plain and own.free)
        for own in chain(anchored(claim, ranges), [claim] * bool(plain or ALONG in claim.free)):
            if plain not in self._with_offsets:
                self._with_offsets[plain] = Assumed(
                    [*self._assumptions, *self._facts.values(), *_ENDS, *plain]
                )
            left, right = (with_size(substitute(side, self._slacks), _WHOLE_AND_FAR) for side in sides(own))
            if self._with_offsets[plain].holds(Claim(left, own.op, right)):
                return True
        return False

    def _holds(self, claim: Claim) -> bool:
        if not claim.free:
            claim = Claim(self._unrolled(claim.left), claim.op, self._unrolled(claim.right))
        return self.assumed.holds(claim.substituted(self._slacks))

    def _unrolled(self, term: Term, most: int = LONGEST_SUM) -> Term:
        """With its short sums written out."""
        if term.op in FINITE_BINDERS:
            index, low, high, body = term.args
            ends = [self._unrolled(end, most) for end in (low, high)]
            first, last = (
                enclosure(rebuilt(op, (end,)), {}) for op, end in zip(("ceil", "floor"), ends, strict=True)
            )
            if first.is_exact() and last.is_exact() and last - first < most:
                self.budget.spend()
                each = range(int(first.unique_fmpz() or 0), int(last.unique_fmpz() or 0) + 1)
                join = {"sum": add, "prod": mul, "greatest": maximum, "least": minimum}[term.op]
                require(each or join in (add, mul), "an extreme has no value")
                return join(*[self._unrolled(substitute(body, {index: number(i)}), most) for i in each])
        is_plain = term.args and not OPERATORS[term.op].binds
        return rebuilt(term.op, tuple(self._unrolled(arg, most) for arg in term.args)) if is_plain else term

    def proves(self, lines: Iterable[Line]) -> bool:
        """Each under its provisos, for all slack, all its indices and all that has no value."""
        groups: dict[tuple[Claim, ...], dict[Line, None]] = {}
        for line in lines:
            if (line,) not in self._answers and self.is_evident(line):
                self._answers[line,] = True
            elif not self._answers.get((line,), True) or self._is_plainly_false(line):
                return False
            elif (line,) not in self._answers and (answer := self.by_expansion(line)) is not None:
                self._answers[line,] = answer
                if not answer:
                    return False
            elif (line,) not in self._answers:
                groups.setdefault(line.provided, {})[line] = None
        for provided, group in groups.items():
            if (key := tuple(group)) not in self._answers:
                provisos = [_supposed(Line(c.substituted(self._slacks), role="given")) for c in provided]
                goals = [self._as_a_goal(line) for line in group]
                self._answers[key] = self._theorem(provisos, goals, patient=False) is not None
            if not self._answers[key]:
                return False
            self._answers |= {(line,): True for line in group}
        return True

    def _as_a_goal(self, line: Line) -> Goal:
        is_bare = line.claim.free == {ALONG} and len(line.claims) == 1 and not self.is_general
        is_special = any(map(has_special, sides(line.claim))) and not (self.is_general or line.provided)
        ops = {part.op for part in subterms(*sides(line.claim))} if is_bare else set()
        if any(map(explicit_wholes, sides(line.claim))) and not (self.is_general or line.provided):
            claim = self._in_one_variable(line.claim)
            is_a_size = claim.free == {ALONG} and claim.op == "<~" and not line.within
            line = replace(line, claim=claim, within=(FAR_ALONG,) if is_a_size else line.within)
            if ceil(ALONG) in subterms(*sides(claim)):  # an expansion needs a variable in its place
                line = line.substituted({ALONG: WHOLE_ALONG})
                left, right = map(_unrounded, sides(line.claim))
                line = replace(line, claim=replace(line.claim, left=left, right=right))
        elif ops & {"sum", "prod"}:  # their rules need a variable for the end
            left, right = map(_unrounded, sides(line.claim.substituted({ALONG: WHOLE_ALONG})))
            line = replace(line, claim=replace(line.claim, left=left, right=right))
        elif is_special or (line.role == EVENTUAL and FAR_ALONG in line.within):
            is_a_size = (
                is_bare and line.claim.op == "<~"
            )  # an expansion is all that it takes, from some point on
            line = replace(
                line,
                claim=self._in_one_variable(line.claim),
                within=(FAR_ALONG,) if is_a_size else line.within,
            )
        line = line.substituted(self._slacks)
        return Goal(line.claim, line.when, line.indices, line.within)

    def _in_one_variable(self, claim: Claim) -> Claim:
        """At the integer values of `ALONG`, to which a curve may keep."""
        written = (self._unrolled(self.written_out(side), _FEW_TERMS) for side in sides(claim))
        left, right = (without_products(side, self.assumed.holds) for side in written)
        whole = {p: p.args[0] for p in subterms(left, right) if p.op == "ceil" and is_whole_along(p.args[0])}
        return replace(claim, left=replaced(left, whole), right=replaced(right, whole))

    def by_expansion(self, line: Line) -> bool | None:
        """Whether it holds from some point of the curve on, if the kernel's expansions tell."""
        if line.indices or line.when or set(line.within) - {FAR_ALONG}:
            return None
        if line.provided:
            return self.by_expansion(replace(line, provided=())) or None
        if self.is_general and (line.claim.op == "<~" or line.role != "condition"):
            return None  # where the curve enters the range may depend on the parameters, and nothing else may
        claim = self._in_one_variable(line.claim)
        others = claim.free - {ALONG}
        is_bound = claim.op == "<~" and (claim.depends is not None or self.constants)
        if ALONG not in claim.free or any(name.op != "param" or is_bound for name in others):
            return None
        smaller = self._exponents(claim.left) if claim.op == "<~" else None
        if smaller and (larger := self._exponents(claim.right)):
            return smaller <= larger
        estimates = FarBounds(self._with_totals.context.signs)
        for is_worst in (
            True,
            False,
        ):  # with each part that has no expansion where it harms, and where it helps
            with suppress(Rejected):
                left, right = (
                    estimates.bound(claim.left, is_worst),
                    estimates.bound(claim.right, not is_worst),
                )
                answer = _holds_far_out(estimates, Claim(left, claim.op, right))
                is_exact = (left, right) == (claim.left, claim.right)
                if is_exact or (answer == is_worst and claim.op in ("<", "<=", "<~")):
                    return answer
        return None

    def _exponents(self, term: Term) -> Exponents | None:
        return exponents_of(term, lambda constant: self.assumed.holds(Claim(ZERO, "<", constant)))

    @cached_property
    def _with_totals(self) -> Assumed:
        totals = [Claim(ZERO, "<", total) for total in TOTALS]
        return Assumed([*self._assumptions, *self._facts.values(), *totals])

    def _is_plainly_false(self, line: Line) -> bool:
        """This only saves time."""
        claim = line.claim
        is_exact = claim.op != "<~" and TOLERANCE not in claim.free
        return is_exact and len(line.claims) == 1 and self._holds(claim.negated())

    def forces(self, lines: Sequence[Line], claim: Claim, patient: bool = True) -> list[Line] | None:
        """Those of the lines, which have no indices, from which the claim follows."""
        lines = [line for line in lines if PLACEHOLDERS.isdisjoint(line.free)]
        supposed = [Hypothesis(line.claim, line.provided, line.when) for line in lines]
        theorem = self._theorem(supposed, [Goal(claim)], patient)
        if theorem is None or not PLACEHOLDERS.isdisjoint(claim.free):
            return None
        return [line for position, line in enumerate(lines) if position in theorem.ledgers[-1].hypotheses]

    def _theorem(self, hypotheses: list[Hypothesis], goals: list[Goal], patient: bool) -> Theorem | None:
        hypotheses = [*hypotheses, *self._conditions]
        claims = [claim for line in (*hypotheses, *goals) for claim in line.claims]  # type: ignore[attr-defined]
        names = {name for claim in claims for name in claim.free}
        for scale, value in reversed(self._choices.items()):
            names.update(value.free if scale in names else ())
        choices = tuple(Choice(scale, value) for scale, value in self._choices.items() if scale in names)
        ranges = [
            Goal(range_claim(c.scale, c.value)) for c in choices if c.value and c.scale.op != "positive"
        ]
        is_exact = any(claim.op != "<~" and claim.varies for claim in claims)
        is_exact |= any(map(explicit_wholes, sides(*claims)))  # which may be undefined at the start
        if ALONG in names and (is_exact or any(shape_sign(g.claim.right) != POSITIVE for g in goals)):
            hypotheses.append(_FAR_OUT)
        assumptions = (*self._assumptions, *[fact for name, fact in self._facts.items() if name in names])
        goals = [*ranges, *self._with_their_lists(goals, [name for name in self._facts if name in names])]
        statement = Statement(assumptions, tuple(hypotheses), choices, tuple(goals))
        # With several scales and an index or a contradiction in play, the strategies are slow to give up.
        is_quick = self.moves or not any(goal.indices or ALONG in goal.claim.free for goal in goals)
        is_quick |= any(i.op == "index" and not i.integer for goal in goals for i in goal.indices)
        is_quick |= any(approach(claim) for goal in goals for claim in goal.within)
        prove = partial(certified, statement, self.budget, len(ranges), False, patient, is_quick)
        return self.budget.once((statement, patient, is_quick), prove)

    def _with_their_lists(self, goals: list[Goal], stand_ins: list[Term]) -> Iterator[Goal]:
        """A constant may depend on slack, whatever its list says."""
        for goal in goals:
            claim, listed = goal.claim, goal.claim.depends
            if listed is not None:
                unlisted = {*goal.indices}.difference(listed)
                allowed = (*listed, *[name for name in stand_ins if name not in unlisted])
                is_binding = self.is_general or any(n.op == "param" for n in (*unlisted, *self.constants))
                claim = replace(claim, depends=allowed if is_binding else None)
            yield replace(goal, claim=claim)


def _unrounded(term: Term) -> Term:
    """Without the rounding of what is an integer, under binders too."""
    if not term.args or WHOLE_ALONG not in term.free:
        return term
    args = tuple(map(_unrounded, term.args))
    return args[0] if term.op == "ceil" and is_integer(args[0]) else rebuilt(term.op, args)


def _holds_far_out(estimates: FarBounds, claim: Claim) -> bool | None:
    limits, (left, right) = estimates.limits, map(estimates.germ, sides(claim))
    if claim.op != "<~":
        return bool(limits.sign(limits.minus(right, left)) & SIGN_OF_GAP[claim.op])
    if limits.sign(right) == POSITIVE:
        return limits.sign(left) != POSITIVE or limits.ratio(left, right) is not None
    return None


def is_open(line: Hypothesis) -> bool:
    return any(claim.has_unknown for claim in line.claims)


def is_adaptable(given: Hypothesis, drifting: set[Term]) -> bool:
    """Whether its constant may depend on a parameter that moves, and so be another at each point."""
    listed = given.claim.depends
    moves = drifting if listed is None else drifting.intersection(listed)
    return bool(moves) and given.claim.op == "<~" and is_open(given)


def has_room(claim: Claim) -> Claim:
    """That its left side is defined and its right side positive: then at each point some constant will do."""
    return Claim(ZERO * claim.left, "<", claim.right)


def _supposed(line: Line) -> Hypothesis:
    """The K of a condition or a proviso is no parameter."""
    claim = replace(line.claim, depends=() if line.claim.op == "<~" else None)
    return Hypothesis(claim, line.provided, line.when)


def _as_bounds(claim: Claim) -> tuple[Claim, ...]:
    """What follows from it, in the relations that the kernel has for terms that vary."""
    both = (Claim(claim.left, "<=", claim.right), Claim(claim.right, "<=", claim.left))
    return {"=": both, "!=": ()}.get(claim.op, (claim,))


def without_instances(statement: Statement) -> Statement:
    """Without the hypotheses that only state a line with indices at some of them, or that tie two members."""
    assumed = Assumed(statement.assumptions)

    def is_an_instance(given: Hypothesis, of: Hypothesis) -> bool:
        if (
            given.claim.op != of.claim.op
            or given.after < of.after
            or any(i.op == "param" for i in of.indices)
        ):
            return False
        patterns = [own for own in members(*sides(of.claim)) if own.free.issuperset(of.indices)]
        line = Line(of.claim, of.provided, of.when, 0, of.indices, of.within, role="given")
        for pattern, wanted in product(patterns, members(*sides(given.claim)) if patterns else ()):
            values = (
                values_matching(of.indices, pattern, wanted) if wanted.function is pattern.function else None
            )
            if values and of.claim.substituted(dict(zip(of.indices, values, strict=True))) == given.claim:
                with suppress(Rejected):
                    return instance(line, values, assumed, "").claims == given.claims
        return False

    kept = [
        given
        for given in statement.hypotheses
        if not _is_a_tie(given) and not any(is_an_instance(given, line) for line in statement.general)
    ]
    return replace(statement, hypotheses=tuple(kept))


def _is_a_tie(given: Hypothesis) -> bool:
    """That two members are equal where their indices are, which is so for every function."""
    one, other = sides(given.claim)
    if given.claim.op != "<=" or not one.function or one.function is not other.function:
        return False
    known = {bound for claim in (*given.when, *given.provided) for bound in _as_bounds(claim)}
    pairs = [(a, b) for a, b in zip(one.indices, other.indices, strict=True) if a is not b]
    return all(known.issuperset(_as_bounds(Claim(a, "=", b))) for a, b in pairs)


def placed(scales: Values) -> tuple[Values, Values]:
    """The values that need no clamping, written out; and the others, as choices for the kernel to see to."""
    written: Values = {}
    choices: Values = {}
    for scale, value in in_order(scales).items():
        value = substitute(value, written)
        if in_range := _on_the_range(scale, value):
            written[scale] = in_range
        else:
            choices[scale] = value
    return written, choices


def _on_the_range(scale: Term, value: Term) -> Term | None:
    """The value that a choice gives its scale, where it is plain to see that this is one of its values."""
    if value is ONE:
        return value
    if not value.free:
        value, holds = clamped(scale, value), Assumed(()).holds
        require(not holds(Claim(value, "<=", ZERO)), "a scale is not positive")
        if (exact := rational_value(value, {})) is not None:
            return number(exact)
        return resolved(value) if holds(Claim(ZERO, "<", value)) else None
    if value is ceil(ALONG) + HALF and scale.op != "small":
        return ceil(ALONG) + ONE if scale.integer else value
    if (
        ceil(ALONG) in subterms(value)
        and shape_sign(value) == POSITIVE
        and _is_in_range_far_out(scale, value)
    ):
        return ceil(value) if scale.integer and not is_integer(value) else value
    for factor in value.args if value.op == "mul" else (value,):
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        outwards = exponent.op == "number" and (
            scale.op == "positive" or (exponent.value > 0) == (scale.op == "large")
        )
        if base not in (ALONG, LOG) or not outwards:
            return None
    return ceil(value) if scale.integer else value


def _is_in_range_far_out(scale: Term, value: Term) -> bool:
    """Of a positive value in `ceil(ALONG)`."""
    outwards = value if scale.op == "large" else ONE / value
    if scale.op == "positive" or not log_sign(replaced(outwards, {ceil(ALONG): ALONG})) & NEGATIVE:
        return True
    return Assumed(_ENDS).holds(Claim(ONE, "<=", replaced(outwards, {ceil(ALONG): _WHOLE_AND_FAR})))


def resolved(term: Term) -> Term:
    """A constant, with each minimum and maximum replaced by the argument that is seen to attain it."""
    if not term.args or OPERATORS[term.op].binds:
        return term
    args, holds = tuple(map(resolved, term.args)), Assumed(()).holds
    for arg in args if term.op in ("min", "max") else ():
        if all(
            holds(Claim(arg, "<=", other) if term.op == "min" else Claim(other, "<=", arg)) for other in args
        ):
            return arg
    return rebuilt(term.op, args)
