"""Checks what is printed beside a verdict: constants, values for open choices and parameters, and best rates.

Each is printed, pasted into its block and elaborated, as if the author had typed it. The kernel then proves
what was read, unless that has the normal form of what it has checked already. What fails is withheld.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bnd.analysis.order import maximands
from bnd.derivation.exponents import all_follow, is_exponent
from bnd.elaborate.model import Block, Origin
from bnd.elaborate.rereading import PRINTED, Original
from bnd.kernel.constants import BOUND, REACH, with_constants
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE
from bnd.kernel.statement import Choice, Claim, Goal, Statement
from bnd.kernel.terms import ONE, TWO, ZERO, Term, ln, maximum, minimum, rebuilt, substitute, variables
from bnd.notation import text
from bnd.search.interface import (
    PROVED,
    UNKNOWN,
    BestRate,
    Domain,
    DomainSimplifier,
    GoalOutcome,
    Outcome,
    Piece,
    decide,
)
from bnd.syntax import tree

_NOT_CONFIRMED = "could not be confirmed as it would be printed"


class ReadingBack:
    def __init__(self, original: Original, seconds: float) -> None:
        self._original, self._statement, self._seconds = original, original.block.statement, seconds
        self._with_choices: list[Statement] = []  # one for each set of values that is printed to work
        self._withheld: dict[str, None] = {}

    def confirmed(self, outcome: Outcome) -> Outcome:
        pieces = tuple(filter(None, map(self._piece, outcome.pieces)))
        regimes = tuple(filter(None, map(self._regime, outcome.regimes)))
        if len(regimes) < len(outcome.regimes) and outcome.verdict == PROVED:
            outcome = replace(outcome, verdict=UNKNOWN, reason=f"a best rate {_NOT_CONFIRMED}")
        goals, constants = self._with_constants(outcome), self._chosen_constants(outcome)
        withheld = tuple(f"{what} {_NOT_CONFIRMED}" for what in self._withheld)
        return replace(
            outcome, goals=goals, pieces=pieces, regimes=regimes, constants=constants, withheld=withheld
        )

    def _proves(self, statement: Statement) -> bool:
        return decide(statement, seconds=self._seconds).verdict == PROVED

    def _chosen_constants(self, outcome: Outcome) -> tuple[Choice, ...]:
        """The bounds on the givens' constants and thresholds are declared, so that the values can be read."""
        if not outcome.constants or not (certificate := outcome.certificate):
            return ()
        names = variables(*[choice.value for choice in outcome.constants if choice.value])
        lines = [f"param {BOUND.name}", f"assume {BOUND.name} >= 2"] * (BOUND in names)
        lines += [f"large {REACH.name}"] * (REACH in names)
        own = tuple(choice for choice in outcome.constants if choice.scale.op == "param")
        scales = outcome.constants[len(own) :]
        for spelled in self._spellings(scales, [Claim(TWO, "<=", BOUND)]):
            printed = [f"choose {_equation(choice)}" for choice in spelled]
            printed += [_mentioning(choice.value) for choice in own if choice.value]
            if not (block := self._read([*lines, *printed], ())):
                continue
            values = tuple(claim.left for claim in _printed_assumptions(block)[BOUND in names :])
            is_same = partial(_is_alike, Domain(block.statement.assumptions).context())
            if all(map(is_same, values, certificate.constants)) and (
                not scales or _are_checked(block.statement, scales)
            ):
                return (*own, *spelled)
            with suppress(Rejected):
                fixed = with_constants(self._statement, values, True, certificate.tolerance)
                given = dict(zip([choice.scale for choice in own], values, strict=True))
                choices = [
                    Choice(c.scale, c.value and substitute(c.value, given)) for c in block.statement.choices
                ]
                if self._proves(replace(fixed, choices=tuple(choices))):
                    return (*own, *spelled)
        self._withheld["a choice that was found"] = None
        return ()

    def _piece(self, piece: Piece) -> Piece | None:
        if not piece.choices:
            return None
        scale = text(piece.choices[0].scale)
        lines = [f"show {scale} <~ {scale}"] * bool(piece.when)  # in this range, no other goal may be left
        found = self._working(lines, piece.when, piece.choices, piece.checked)
        return found and Piece(piece.when, found[1])

    def _read(self, lines: Sequence[str], when: Sequence[Claim]) -> Block | None:
        """The block with these lines, on a range that is within `when`."""
        block = self._original.with_lines([*lines, *[f"assume {text(claim)}" for claim in when]], when)
        if not block:
            return None
        read = _printed_assumptions(block)[-len(when) :]
        missing = [claim for claim in when if claim not in read]
        is_within = not missing or all_follow((*self._statement.assumptions, *read), missing, self._seconds)
        return block if is_within else None

    def _working(
        self,
        lines: list[str],
        when: Sequence[Claim],
        choices: tuple[Choice, ...],
        checked: tuple[Choice, ...],
        room: Term = ONE,
    ) -> tuple[Block, tuple[Choice, ...]] | None:
        """The block with these lines and choices, if its goals hold; and the choices as they must stand."""
        for spelled in self._spellings(choices, when):
            block = self._read([*lines, *[f"choose {_equation(choice)}" for choice in spelled]], when)
            if block and (
                _are_checked(block.statement, checked) or self._proves(_loosened(block.statement, room))
            ):
                self._with_choices += [block.statement] * (room is ONE)
                return block, spelled
        self._withheld["a choice that was found"] = None
        return None

    def _spellings(self, choices: tuple[Choice, ...], when: Sequence[Claim]) -> Iterator[tuple[Choice, ...]]:
        """The search counts on clamping, which a written choice cannot. So the clamps are written out: first
        none, then each that may matter on its own, and then all those.
        """
        shows = (line for line in self._original.source.lines if isinstance(line, tree.Assert))
        if any(c.op not in ("<~", ">~", "~") for s in shows if s.keyword == "show" for c in s.comparisons):
            choices = tuple(Choice(c.scale, c.value and _with_floors_written(c.value)) for c in choices)
        yield choices
        context = Domain((*self._statement.assumptions, *when)).context()
        doubtful = [choice for choice in choices if not _is_in_range(context, choice)]
        for clamped in [[choice] for choice in doubtful] + [doubtful] * (len(doubtful) > 1):
            yield tuple(_clamped(choice) if choice in clamped else choice for choice in choices)

    def _regime(self, regime: BestRate) -> BestRate | None:
        checked, minimize = regime.checked, self._original.block.minimize
        assert checked and minimize
        if not (regime.bound or regime.certified):
            return None  # that the goals cannot be met is then only a guess
        lines = [_mentioning(regime.exponent)] if regime.exponent else []
        if regime.bound:
            lines.append(f"show {text(Claim(minimize[0], '<~', regime.bound))}")
        found = regime.choices and self._working(
            lines, regime.when, regime.choices, checked.choices, regime.room
        )
        block, choices = found or (self._read(lines, regime.when), ())
        if not block:
            return None
        if checked.bound:  # the kernel has checked that this one is reached, and that none is better
            assumptions, goals = (*self._statement.assumptions, *regime.when), block.statement.goals
            read = next(g.claim for g, o in zip(goals, block.goals, strict=True) if _is_printed(o, "show"))
            pairs = (read.left, minimize[0]), (read.right, checked.bound)
            if not all(self._have_one_order(assumptions, *pair) for pair in pairs):
                return None
            if regime.exponent and regime.scale:
                exponent = _printed_assumptions(block)[0].left
                if not is_exponent(exponent, checked.bound, regime.scale, assumptions, self._seconds):
                    regime = replace(regime, exponent=None)
        return replace(regime, choices=choices, checked=None)

    def _have_one_order(self, assumptions: Sequence[Claim], read: Term, checked: Term) -> bool:
        return (
            read is checked
            or _is_same(Domain(assumptions).context(), read, checked)
            or all_follow(
                assumptions, [Claim(read, "<~", checked), Claim(checked, "<~", read)], self._seconds
            )
        )

    def _with_constants(self, outcome: Outcome) -> tuple[GoalOutcome, ...]:
        """A constant has to serve with all the values that are printed for the open choices."""
        kept: dict[Goal, Term] = {}
        exact: dict[Goal, Goal] = {}  # those that need a proof, with their constants written out
        for goal, result in zip(self._statement.goals, outcome.goals, strict=True):
            if not result.constant:
                continue
            simplifier = DomainSimplifier((*self._statement.assumptions, *goal.when))
            constant = simplifier.defined(result.constant)
            if read := self._read_constant(goal, constant):
                kept[goal] = constant
                if outcome.regimes or not _is_the_floor(simplifier.context, read, result.constant):
                    exact[goal] = replace(goal, claim=Claim(goal.claim.left, "<=", read * goal.claim.right))
        for statement in (self._with_choices or [self._statement]) if exact else ():
            asked = replace(statement, goals=tuple(exact.get(goal, goal) for goal in statement.goals))
            results = zip(
                statement.goals, decide(asked, seconds=self._seconds, refuting=False).goals, strict=True
            )
            proved = [goal for goal, result in results if result.verdict == PROVED]
            kept = {goal: constant for goal, constant in kept.items() if goal in proved or goal not in exact}
        pairs = zip(self._statement.goals, outcome.goals, strict=True)
        return tuple(replace(result, constant=kept.get(goal)) for goal, result in pairs)

    def _read_constant(self, goal: Goal, constant: Term) -> Term | None:
        if constant.op == "number":
            return constant
        indices = [f"param {text(index)}: int" for index in goal.indices if index in constant.free]
        block = self._read([*indices, _mentioning(constant)], goal.when)
        return _printed_assumptions(block)[0].left if block else None


def _equation(choice: Choice) -> str:
    assert choice.value
    return f"{text(choice.scale)} = {text(choice.value)}"


def _mentioning(constant: Term) -> str:
    """A line that says nothing, and from which a formula in the parameters can be taken back."""
    return f"assume {text(constant)} <= {text(constant)}"


def _is_printed(origin: Origin, role: str) -> bool:
    return origin.role == role and origin.span.file == PRINTED


def _printed_assumptions(block: Block) -> list[Claim]:
    pairs = zip(block.statement.assumptions, block.assumptions, strict=True)
    return [claim for claim, origin in pairs if _is_printed(origin, "assume")]


def _with_floors_written(term: Term) -> Term:
    """Beside an exact `show`, the `log` in a choice is ln."""
    if not term.varies or not term.args:
        return term
    args = tuple(map(_with_floors_written, term.args))
    return maximum(ONE, ln(args[0])) if term.op == "log" else rebuilt(term.op, args)


def _clamped(choice: Choice) -> Choice:
    assert choice.value
    return Choice(choice.scale, (minimum if choice.scale.op == "small" else maximum)(ONE, choice.value))


def _is_in_range(context: Context, choice: Choice) -> bool:
    """Whether it is evident that clamping leaves the value as it is."""
    assert choice.value
    if choice.scale.op != "positive":
        try:
            context.signs.need(ln(choice.value), NONPOSITIVE if choice.scale.op == "small" else NONNEGATIVE)
        except Rejected:
            return False
    return True


def _is_same(context: Context, read: Term, checked: Term) -> bool:
    try:
        context.signs.need(read, POSITIVE)
        return context.forms.log(read) == context.forms.log(checked)
    except Rejected:
        return False


def _is_alike(context: Context, read: Term, checked: Term) -> bool:
    try:
        return read is checked or context.forms.scalar(read) == context.forms.scalar(checked)
    except Rejected:
        return False


def _is_the_floor(context: Context, read: Term, floor: Term) -> bool:
    """The kernel's proof holds with any constant that reaches its floors, and is at least 1."""
    ours, theirs = maximands(read), maximands(floor)
    is_same = len(ours) == len(theirs) and all(map(partial(_is_same, context), ours, theirs))
    try:
        return is_same and any(not context.signs.sign(ln(part)) & NEGATIVE for part in ours)
    except Rejected:
        return False


def _are_checked(statement: Statement, checked: Sequence[Choice]) -> bool:
    """Whether its choices are those with which the kernel has proved the goals, and need no clamp."""
    context, read = Domain(statement.assumptions).context(), {c.scale: c for c in statement.choices}
    return bool(checked) and all(
        (value := read[choice.scale].value)
        and choice.value
        and _is_same(context, value, choice.value)
        and _is_in_range(context, read[choice.scale])
        for choice in checked
    )


def _loosened(statement: Statement, room: Term) -> Statement:
    """What is best only up to logs, slack and poly may miss each rate by the factor `room`."""
    goals = tuple(
        replace(goal, claim=replace(goal.claim, right=goal.claim.right * room))
        if goal.claim.op == "<~"
        else goal
        for goal in statement.goals
    )
    positive = [Claim(ZERO, "<", name) for name in variables(room) if name.op == "param"]
    return replace(statement, assumptions=(*statement.assumptions, *positive), goals=goals)
