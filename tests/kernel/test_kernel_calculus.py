"""Identities, derivatives, enclosures and barriers, against values that come from the definitions alone."""

import random
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
from flint import fmpq
from kernel_kit import L, N, a, axiom, b, c, claim, h, i, inside, k, n, q, statement, u, x, y
from kernel_points import (
    ASSUMED,
    Unclear,
    Undefined,
    alike,
    draw_point,
    draw_term,
    holds,
    mp,
    real,
    signs_of,
    value,
)

from bnd.kernel import lemmas
from bnd.kernel.calculus import derivative, is_positive_on
from bnd.kernel.factored import Algebra
from bnd.kernel.field import Rejected
from bnd.kernel.quantifiers import CONSTANT
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Goal, Hypothesis
from bnd.kernel.terms import (
    HALF,
    ONE,
    TWO,
    ZERO,
    ceil,
    exp,
    function,
    hole,
    is_integer,
    ln,
    member,
    summation,
    variable,
)
from bnd.kernel.theories.analysis import at
from bnd.kernel.theories.sums import barrier_slack

X, t, j = hole(1), variable("t", "index"), variable("j", "index", True)
STATED = statement(claim(h, "<=", 1), assume=ASSUMED)
REFUSALS = (Rejected, LookupError, TypeError, ValueError)


def near(one, other, digits=25):
    return abs(real(one) - real(other)) <= mp.mpf(10) ** -digits * max(1, abs(real(one)))


def test_a_term_equals_its_factored_form():
    rng, context, compared = random.Random("factored"), inside(STATED), 0
    algebra = Algebra(lambda part, strictly: context.holds(claim(0, "<" if strictly else "<=", part)))
    for _ in range(700):
        term = draw_term(rng, 3) + draw_term(rng, 2) * draw_term(rng, 1)
        with suppress(Rejected, Unclear):
            context.signs.check(term)
            for point in [draw_point(rng) for _ in range(3)]:
                assert near(value(term, point), value(algebra.normal(term).term, point)), (term, point)
                compared += 1
    assert compared > 400


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ln(ONE + ONE / x), ln(x + ONE) - ln(x)),
        (x ** (c - ONE) * x, exp(c * ln(x))),
        ((x * x + TWO * x + ONE) ** HALF, x + ONE),
        (ONE / (x**HALF + (x + ONE) ** HALF), (x + ONE) ** HALF - x**HALF),
        ((h**TWO ** (N - ONE)) ** TWO, h**TWO**N),
        (n(8) ** HALF, TWO * TWO**HALF),
        (ceil(k * (k + ONE) * HALF), (k * k + k) * HALF),
    ],
    ids=repr,
)
def test_two_spellings_are_an_identity(one, other):
    assert inside(STATED).clause(axiom("rewritten", one - other, ZERO, "<="))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ((c * c + TWO * c + ONE + y - y) ** n(3), (c + ONE) ** n(5)),
        ((u * u + y * ZERO + x - x + ONE) ** HALF, u + ONE),
        (((u + x) * (u + x) + y - y + x) ** HALF, u + x),
        (y**N * y, y ** (N + N)),
        (ZERO**k, ZERO),
        (ceil(k * (k + TWO) * HALF), k * (k + TWO) * HALF),
    ],
    ids=repr,
)
def test_a_near_miss_is_no_identity(one, other):
    with pytest.raises(Rejected):
        inside(STATED).clause(axiom("rewritten", one - other, ZERO, "<="))


def test_a_polynomial_is_an_integer_only_if_all_its_values_are():
    rng, found = random.Random("integers"), 0
    for _ in range(300):
        term = n(Fraction(1, rng.choice((2, 3, 4, 6))))
        for _ in range(rng.randint(1, 4)):
            term = term * (rng.choice((k, k, k, L)) + n(rng.randint(-2, 2)))
        if is_integer(term):
            found += 1
            points = [{k: Fraction(rng.randint(-40, 40)), L: Fraction(rng.randint(1, 40))} for _ in range(9)]
            assert all(value(term, point).denominator == 1 for point in points), term
    assert found > 10


def test_a_derivative_is_the_limit_of_its_quotients():
    rng, compared, step = random.Random("slopes"), 0, Fraction(1, 10**14)
    for _ in range(900):
        term, point = draw_term(rng, 3, (x, x, x, a, h, c, TWO)), draw_point(rng)
        with suppress(Rejected, Unclear, Undefined):
            value(term, point)
            slope = value(derivative(term, x), point)
            high, low = alike([value(term, point | {x: point[x] + s}) for s in (step, -step)])
            assert near(slope, real(high - low) / real(2 * step), 12), (term, point)
            compared += x in term.free
    assert compared > 150


def test_what_is_positive_on_a_box_is_positive_at_its_points():
    rng, accepted = random.Random("boxes"), 0
    for _ in range(500):
        term = draw_term(rng, 3, (x, x, u, TWO, HALF)) - n(rng.choice(("0", "1/2", "2")))
        lows = {name: Fraction(rng.randint(-8, 8), 4) for name in (x, u)}
        box = {name: (n(low).value, n(low + 1).value) for name, low in lows.items() if name in term.free}
        if box and is_positive_on(term, box, 64):
            accepted += 1
            for _ in range(12):
                point = {name: low + Fraction(rng.randint(0, 12), 12) for name, low in lows.items()}
                with suppress(Unclear, Undefined):
                    assert signs_of(value(term, point)) & POSITIVE, (term, point)
    assert accepted > 60


def test_a_narrow_dip_is_not_missed():
    dip = (x - n("1/3")) ** TWO
    box = {x: (fmpq(0), fmpq(1))}
    assert is_positive_on(dip + n("1/1000000"), box, 64)
    assert not is_positive_on(dip - n(Fraction(1, 10**30)), box, 64)


def test_an_enclosure_needs_the_variable_to_be_in_its_box():
    context = inside(STATED).supposing(claim(0, "<=", ONE - h))
    assert context.clause(axiom("enclosed", n(3) - exp(h), 64, h, ZERO, ONE))
    for forged in [
        (n("27/10") - exp(h), 64, h, ZERO, ONE),
        (TWO - exp(h), 64, h, ZERO, HALF),
        (h - HALF, 64, h, ONE, ONE),
        (n(3) - exp(x), 64, x, ZERO, ONE),
        (n(3) - exp(h * x), 64, h, ZERO, ONE),
        (n(3) - exp(h), 64, h, ZERO, N),
    ]:
        with pytest.raises(Rejected):
            context.clause(axiom("enclosed", *forged))


def having(line, index, *ends, start=None, **more):
    """As if the line had been proved."""
    return lemmas.having(start or inside(STATED), Goal(line, indices=(index,), within=ends, **more))


def rising(formula, low, high, op="<=", index=t, **more):
    slope = derivative(at(formula, index), index)
    return having(claim(0, op, slope), index, claim(low, "<", index), claim(index, "<", high), **more)


def test_the_sign_of_the_derivative_orders_the_ends():
    for op in ("<", "<="):
        found = rising(ln(X), ONE, ONE + x, op).clause(axiom("mean_value", ln(X), 0, op))
        assert found == (claim(0, op, ln(ONE + x) - ln(ONE)),)
    assert rising(X**HALF, ZERO, y).clause(axiom("mean_value", X**HALF, 0, "<="))


GIVEN = Hypothesis(claim(0, "<=", ONE), indices=(t,), within=(claim(0, "<", t), claim(t, "<", x)))
SEQUENCE = member(function("w[#1]", POSITIVE), X)
FORGED_SLOPES = {
    "a given may be undefined inside": (inside(replace(STATED, general=(GIVEN,))), X, "<="),
    "another formula": (rising(X, ZERO, x), -X, "<="),
    "a weak slope, a strict rise": (rising(X, ZERO, x), X, "<"),
    "the ends may meet": (rising(X, ZERO, y, "<"), X, "<"),
    "the ends may be swapped": (rising(X, x, N), X, "<="),
    "undefined at an end": (rising(ln(X), ZERO, x), ln(X), "<="),
    "only at integers": (rising(X, ZERO, x, index=j), X, "<="),
    "only in one case": (rising(X, ZERO, x, when=(claim(0, "<", c),)), X, "<="),
    "the formula holds the index": (rising(X * t, ZERO, x), X * t, "<="),
    "an end holds the index": (rising(X, ZERO, t * t + ONE), X, "<="),
    "a line's own constant": (rising(X * CONSTANT, ZERO, x), X * CONSTANT, "<="),
    "a jump": (having(claim(0, "<=", ZERO), t, *GIVEN.within), -ceil(X), "<="),
    "an unknown function": (having(claim(0, "<=", ZERO), t, *GIVEN.within), SEQUENCE, "<="),
    "a gap in the range": (having(GIVEN.claim, t, *GIVEN.within, claim(1, "<", t)), X, "<="),
    "a range of another shape": (having(GIVEN.claim, t, claim(0, "<", t), claim(t * t, "<", x)), X, "<="),
    "through 0^0": (rising(X**X, ZERO, x), X**X, "<="),
}


@pytest.mark.parametrize("name", FORGED_SLOPES)
def test_a_forged_use_of_a_derivative_is_rejected(name):
    context, formula, op = FORGED_SLOPES[name]
    with pytest.raises(REFUSALS):
        context.clause(axiom("mean_value", formula, 0, op))


@pytest.mark.parametrize(
    "formula", [-ONE / X, ln(X * X), (X * X + ZERO * X) ** HALF, X * (X * X) ** n("-1/2")], ids=repr
)
def test_a_pole_or_a_kink_leaves_the_derivative_undefined(formula):
    with pytest.raises(Undefined):
        value(derivative(at(formula, t), t), {t: Fraction(0)})


def stepping(whole, formula, head, side, low=None, high=None, op="<="):
    ends = claim(low or whole.args[1] + n(head), op, j), claim(j, "<=", high or whole.args[2])
    return having(claim(0, "<=", barrier_slack(whole, formula, j, side)), j, *ends)


def test_a_barrier_whose_steps_hold_bounds_the_sum():
    rng, compared = random.Random("barriers"), 0
    for _ in range(500):
        whole = summation(
            i, n(rng.randint(1, 2)), rng.choice((N, L)) + ONE, rng.choice((ONE / i, i, i**b, q))
        )
        formula = n(rng.choice((1, 2, "1/2"))) * rng.choice((ln(X + ONE), X * X, X * q, -ONE / (X + HALF), X))
        head, side, point = rng.randrange(5), rng.choice((UPPER, LOWER)), draw_point(rng)
        context = stepping(whole, formula, head, side)
        with suppress(Rejected, Unclear):
            [bound], [line] = (
                context.clause(axiom("barrier", whole, formula, head, 0, side)),
                context.statement.general,
            )
            places = [point | {j: Fraction(place)} for place in range(15)]
            if all(holds(line.claim, p) for p in places if all(holds(end, p) for end in line.within)):
                assert holds(bound, point), (bound, point)
                compared += 1
    assert compared > 80


WHOLE = summation(i, ONE, L, ONE / i)
FORGED_BARRIERS = {
    "another side": (stepping(WHOLE, ln(X), 1, UPPER), (WHOLE, ln(X), 1, 0, LOWER)),
    "another formula": (stepping(WHOLE, ln(X), 1, UPPER), (WHOLE, -X, 1, 0, UPPER)),
    "a shorter head": (stepping(WHOLE, X, 1, UPPER), (WHOLE, X, 0, 0, UPPER)),
    "a shorter range": (stepping(WHOLE, X, 1, UPPER, high=L - ONE), (WHOLE, X, 1, 0, UPPER)),
    "an open range": (stepping(WHOLE, X, 1, UPPER, op="<"), (WHOLE, X, 1, 0, UPPER)),
    "undefined before the start": (stepping(WHOLE, ln(X), 0, UPPER), (WHOLE, ln(X), 0, 0, UPPER)),
    "a head beyond the end": (stepping(WHOLE, ZERO * X, 3, LOWER), (WHOLE, ZERO * X, 3, 0, LOWER)),
    "the formula holds the index": (stepping(WHOLE, X * j, 1, UPPER), (WHOLE, X * j, 1, 0, UPPER)),
    "no sum": (stepping(WHOLE, X, 1, UPPER), (L, X, 1, 0, UPPER)),
}


@pytest.mark.parametrize("name", FORGED_BARRIERS)
def test_a_forged_barrier_is_rejected(name):
    context, args = FORGED_BARRIERS[name]
    with pytest.raises(REFUSALS):
        context.clause(axiom("barrier", *args))
