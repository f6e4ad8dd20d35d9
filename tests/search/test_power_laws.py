"""The orders of terms without differences, against the kernel's expansions."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, TWO, ZERO, ceil, exp, floored_log, ln, maximum, minimum, number, variable
from bnd.search.refutation.estimates import FarBounds
from bnd.search.refutation.growth import ALONG as T
from bnd.search.refutation.power_laws import exponents_of

A = variable("a", "param")


def exponents(term):
    return exponents_of(term, lambda constant: Assumed(()).holds(Claim(ZERO, "<", constant)))


def drawn(rng, depth):
    if not depth:
        return rng.choice((T, T, floored_log(T), TWO))
    x, y = drawn(rng, depth - 1), drawn(rng, rng.randrange(depth))
    power = x ** number(Fraction(rng.choice((-2, -1, 1, 3)), 2))
    return rng.choice((x + y, x * y, x / y, power, minimum(x, y), maximum(x, y), floored_log(x)))


def test_orders_compare_as_expansions_do():
    rng, compared = random.Random(0), 0
    for _ in range(150):
        left, right = drawn(rng, 3), drawn(rng, 2)
        far = FarBounds(Assumed(()).context.signs)
        with suppress(Rejected):
            is_bounded = far.limits.ratio(far.germ(left), far.germ(right)) is not None
            assert (exponents(left) <= exponents(right)) == is_bounded, (left, right)
            compared += 1
    assert compared > 100


def test_rounding_up_leaves_at_least_one():
    assert exponents(ceil(ONE / T)) == exponents(ONE)
    assert exponents(ceil(T / floored_log(T))) == exponents(T / floored_log(T))


@pytest.mark.parametrize(
    "term", [T - T, T - ONE, ZERO * T, A * T, T**A, TWO**T, exp(T), ln(T), T * variable("n", "large")]
)
def test_what_may_vanish_or_is_no_power_has_none(term):
    assert exponents(term) is None
