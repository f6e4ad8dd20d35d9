"""A statement at particular values of its parameters."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from flint import fmpq

from bnd.kernel.context import SIGN_OF_GAP, Context
from bnd.kernel.region import sign_of
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import SCALES, Term, substitute, variables
from bnd.search.budget import Undecided
from bnd.search.growth import ALONG
from bnd.search.samples import Sample, simple_samples, value_at

Values = dict[Term, Term]


def sign_of_constant(term: Term) -> int:
    """-1, 0 or 1. A limit variable counts as a positive number."""
    value = value_at(term, {name: fmpq(1, 10**9) if name.op != "degree" else fmpq(100) for name in term.free})
    return (value > 0) - (value < 0)


def is_true(claim: Claim, values: Values) -> bool:
    """Of a claim on parameters."""
    point = {name: value_at(values[name], {}) for name in claim.free}
    return bool(sign_of(value_at(claim.right, point) - value_at(claim.left, point)) & SIGN_OF_GAP[claim.op])


def instance(statement: Statement, values: Values) -> Statement:
    """Goals whose `when` fails are left in place, with that `when`."""
    hypotheses = [
        Hypothesis(
            given.claim.substituted(values),
            tuple(c.substituted(values) for c in given.provided),
            (),
            given.after,
        )
        for given in statement.hypotheses
        if all(is_true(claim, values) for claim in given.when)
    ]
    choices = [Choice(c.scale, c.value and substitute(c.value, values)) for c in statement.choices]
    goals = [
        Goal(
            goal.claim.substituted(values),
            tuple(c.substituted(values) for c in goal.when if not is_true(c, values)),
        )
        for goal in statement.goals
    ]
    return Statement((), tuple(hypotheses), tuple(choices), tuple(goals))


def points_near(statement: Statement, context: Context, sample: Sample, count: int) -> Iterator[Values]:
    """Simple values in the case where a proof got stuck, and last the sample at which it did."""
    names = [name for name in variables(*statement.terms()) if name.op == "param"]
    seen: list[Values] = []
    for found in chain(islice(simple_samples(context), count), [sample]):
        values = found.as_terms()
        values = {name: values[name] for name in names}
        try:
            if values not in seen and all(is_true(claim, values) for claim in statement.assumptions):
                seen.append(values)
                yield values
        except Undecided:
            continue


def free_scales(statement: Statement, *terms: Term) -> list[Term]:
    """Those that the terms depend on, through the choices."""
    chosen = {choice.scale: choice.value for choice in statement.choices}
    names = variables(*terms)
    for name in names:
        if value := chosen.get(name):
            names += [other for other in variables(value) if other not in names]
    return [name for name in names if name.op in SCALES and name not in chosen and name is not ALONG]


def sides(*claims: Claim) -> list[Term]:
    return [side for claim in claims for side in (claim.left, claim.right)]


def bearing_on(statement: Statement, claims: list[Claim]) -> list[Hypothesis]:
    """The conditions, and the givens that share a quantity with the claims or with one another."""
    by_name: dict[Term | None, list[int]] = {}
    for position, given in enumerate(statement.hypotheses):
        for name in [name for name in given.claim.free if name.op == "quantity"] or [None]:
            by_name.setdefault(name, []).append(position)
    reached: set[int] = set()
    waiting: list[Term | None] = [None, *[name for claim in claims for name in claim.free]]
    while waiting:
        for position in by_name.pop(waiting.pop(), ()):
            reached.add(position)
            given = statement.hypotheses[position]
            waiting += [name for claim in (given.claim, *given.provided) for name in claim.free]
    return [statement.hypotheses[position] for position in sorted(reached)]
