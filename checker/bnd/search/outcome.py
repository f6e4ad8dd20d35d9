"""What the search reports about a statement."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from bnd.kernel.certificate import Certificate
from bnd.kernel.statement import Choice, Claim
from bnd.kernel.terms import ONE, Term, substitute

PROVED, REFUTED, UNKNOWN = "proved", "refuted", "unknown"
RULES, LIMITS = "rules", "limits"


class Members(NamedTuple):
    """Members of a witness's sequence: "=" a formula within these ranges, or a bound on those far out."""

    member: Term
    op: str
    value: Term
    within: tuple[Claim, ...] = ()
    digits: str = ""  # in place of a value that is no short fraction

    def substituted(self, values: dict[Term, Term]) -> Members:
        within = tuple(claim.substituted(values) for claim in self.within)
        return Members(
            substitute(self.member, values), self.op, substitute(self.value, values), within, self.digits
        )


@dataclass(frozen=True, slots=True)
class Counterexample:
    """`kind` is "curve" (the ratio is unbounded as `along` grows), "point", or "dual" (along the curve, no
    values of the open choices meet all goals).
    """

    kind: str
    params: dict[Term, Term]  # numbers; for `<~[...]`, an unlisted parameter may be a term in `along`
    scales: dict[Term, Term]  # the free scales: terms in `along`, or numbers at a point
    quantities: dict[Term, Term]  # terms in the scales, parameters and `along`
    along: Term | None = None  # a large scale, t
    dominant_term: Term | None = None  # of the expanded left side: the one that is too large, as written
    dominant_size: Term | None = None  # its order on the curve: in the one free scale, or else in t
    allowed_size: Term | None = None  # likewise for the goal's right side
    excess: Term | None = None  # dominant_size / allowed_size
    sides: tuple[str, str] | None = None  # at a point: the two sides, as decimals
    ratios: tuple[tuple[float, float], ...] = ()  # (log10 t, log10 of left/right), for plots
    conflict: tuple[int, ...] = ()  # "dual": the goals that no one choice meets together
    unclamped: tuple[Term, ...] = ()  # it needs these chosen scales to take their values as written
    rounded: tuple[Term, ...] = ()  # parameters that are roots of an equation, and are shown to 12 places
    sequences: tuple[Members, ...] = ()
    negative: tuple[Term, ...] = ()  # with `sequences`: the unknowns that go below zero

    def substituted(self, values: dict[Term, Term]) -> Counterexample:
        changes: dict[str, Any] = {"sequences": tuple(run.substituted(values) for run in self.sequences)}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Term):
                changes[field.name] = substitute(value, values)
            elif isinstance(value, dict):
                changes[field.name] = {substitute(k, values): substitute(v, values) for k, v in value.items()}
        return replace(self, **changes)


@dataclass(frozen=True, slots=True)
class GoalOutcome:
    verdict: str
    counterexample: Counterexample | None = None
    reason: str = ""  # for "unknown": what stood in the way
    stopped_by: str = ""  # for an "unknown" whose own search failed: RULES, or LIMITS of time and steps
    depends: tuple[Term, ...] = ()  # proved "<~": the parameters that its constant may depend on
    constant: Term | None = None  # proved "<~" from explicit givens: a constant that works
    logs: tuple[Term, ...] = ()  # proved: a factor that suffices for each `Otilde`
    used: tuple[int, ...] = ()  # proved: the hypotheses that the certificate uses


@dataclass(frozen=True, slots=True)
class Piece:
    """The values found for the open choices, on the part of the parameter range where `when` holds."""

    when: tuple[Claim, ...]
    choices: tuple[Choice, ...]
    checked: tuple[Choice, ...] = ()  # before tidying, if the kernel proved the goals with just these


@dataclass(frozen=True, slots=True)
class BestRate:
    """Where `when` holds, the best bound is `bound`; None says that there the goals cannot be met at all."""

    when: tuple[Claim, ...]
    bound: Term | None
    exponent: Term | None = (
        None  # with one free scale that is not an input: bound is eps^-exponent or n^exponent
    )
    choices: tuple[Choice, ...] = ()
    loose: bool = False  # the bound is the best only up to logs, slack or poly
    certified: bool = False  # the kernel checked that it is reached, and that the givens allow no better
    scale: Term | None = None  # the one in which it has its exponent
    room: Term = ONE  # what a loose bound may be off by, for all positive values of its parameters
    checked: BestRate | None = None  # as the kernel saw it: not tidied, and with no choice that failed


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: str
    goals: tuple[GoalOutcome, ...]
    solver_trusted: bool = False
    certificate: Certificate | None = None
    pieces: tuple[Piece, ...] = ()
    regimes: tuple[BestRate, ...] = ()  # of `minimize`
    reason: str = ""  # for an "unknown" that is not any one goal's
    constants: tuple[Choice, ...] = ()  # found for parameters, or for scales if they hold `constants.BOUND`
    withheld: tuple[str, ...] = ()  # sentences on what was found and is not printed
    is_in_range: bool = False  # where all choices are written: none needs a clamp


@dataclass(frozen=True, slots=True)
class Vacuity:
    """Why everything would follow: `kind` is "givens" (they cannot all hold) or "range" (`scale` is held
    between two constants).
    """

    kind: str
    hypotheses: tuple[int, ...]  # those at fault; the last is the one to point at
    params: dict[Term, Term]  # values at which it happens
    scale: Term | None = None
    scales: tuple[tuple[Term, Term], ...] = ()  # likewise: numbers, or terms in one large variable
