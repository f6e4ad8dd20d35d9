"""Each field of each operator's record, against values that come from the definitions alone."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from kernel_kit import (
    L,
    N,
    a,
    adding,
    c,
    claim,
    fact,
    h,
    i,
    inside,
    k,
    logs,
    n,
    proves,
    statement,
    u,
    x,
    y,
    z,
)
from kernel_points import ASSUMED, Unclear, Undefined, alike, draw_point, draw_term, signs_of, value

from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign, trend
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, function, hole, is_integer, member, substitute, summation, variables
from bnd.kernel.values import rational_value

f, g = function("f[#1]", NONNEGATIVE), function("g[#1]", NONNEGATIVE)


def defined_terms(seed, count):
    rng, signs = random.Random(seed), inside(statement(claim(h, "<=", 1), assume=ASSUMED)).signs
    for _ in range(count):
        term = draw_term(rng, 3)
        with suppress(Rejected):
            signs.check(term)
            yield rng, term, signs


def test_a_term_moves_the_way_that_its_trend_says():
    compared = 0
    for rng, term, signs in defined_terms("trend", 1500):
        for name in [name for name in (h, N, L, x, y, u) if name in term.free]:
            low, high = sorted((draw_point(rng), draw_point(rng)), key=lambda point: point[name])
            with suppress(Unclear, Rejected):
                before, after = alike([value(term, low), value(term, low | {name: high[name]})])
                for sign in (signs.sign, shape_sign):
                    assert signs_of(after - before) & trend(term, name, sign), (term, name, low, high)
                compared += 1
    assert compared > 300


def test_a_shape_tells_the_truth_wherever_the_term_has_a_value():
    rng, compared = random.Random("shapes"), 0
    for _ in range(2000):
        term, point = draw_term(rng, 3), draw_point(rng)
        with suppress(Unclear, Undefined):
            found = value(term, point)
            assert signs_of(found) & shape_sign(term), (term, point)
            assert not is_integer(term) or found.denominator == 1, (term, point)
            exact = rational_value(term, {name: n(amount).value for name, amount in point.items()})
            assert exact is None or Fraction(str(exact)) == found, (term, point)
            compared += 1
    assert compared > 1000


def test_an_operator_with_candidates_or_a_word_can_be_evaluated():
    assert all(o.enclosure and o.slope for o in OPERATORS.values() if o.word or o.candidates)


def test_members_are_one_term_where_their_indices_are_written_differently():
    assert member(f, k + ONE) is member(f, ONE + k + a - a) is not member(g, k + ONE)
    assert substitute(member(f, k + ONE), {k: n(2), f: g}) is member(g, n(3))
    assert substitute(member(f, k + ONE), {f: h ** hole(1)}) is h ** (k + ONE)


def test_a_member_under_a_sum_is_no_constant():
    whole = summation(i, ONE, n(3), member(f, i))
    assert whole.varies and whole.has_unknown and variables(whole) == [f]
    assert substitute(whole, {member(f, i): ONE}) is whole
    assert substitute(whole, {f: hole(1) * i}).args[0] is not i


@pytest.mark.parametrize(
    ("given", "goal", "is_accepted"),
    [
        (claim(y, "<~", z), claim(y, "<~", z), True),
        (claim(y * y, "<~", y * h), claim(y, "<~", h), True),
        (claim(y * z, "<~", z * h), claim(y, "<~", h), False),  # z = 0
        (claim(y * x, "<~", y * h), claim(x, "<~", h), False),
        (claim(u * u * x, "<~", u * u * h), claim(x, "<~", h), False),
        (claim(u, "<~", h), claim(u, "<~", h), True),
        (claim(u * x, "<~", h), claim(u * x, "<~", h), True),
    ],
)
def test_a_logarithm_needs_the_facts_to_keep_its_argument_from_zero(given, goal, is_accepted):
    proof = (adding(logs("hypothesis", 0, 0), logs("denial")),)
    assert proves(statement(goal, given=[given]), proof) == is_accepted


def test_the_square_of_a_real_is_not_bounded_by_its_upper_bound():
    proof = (adding((logs("hypothesis", 0, 0), 2), logs("denial")),)
    assert proves(statement(claim(y * y, "<~", h * h), given=[claim(y, "<~", h)]), proof)
    assert not proves(statement(claim(u * u, "<~", h * h), given=[claim(u, "<~", h)]), proof)


def test_a_constant_cannot_hide_before_a_side_that_may_be_negative():
    proof = (adding(fact("hypothesis", 0, 0), fact("denial")),)
    assert not proves(statement(claim(u, "<=", c), given=[claim(u, "<~", c)]), proof)


def test_between_negative_sides_a_constant_bounds_the_other_way():
    proof = (adding(logs("hypothesis", 0, 0), logs("denial")),)
    assert proves(statement(claim(h, "<~", y), given=[claim(-y, "<~", -h)]), proof)
    assert not proves(statement(claim(y, "<~", h), given=[claim(-y, "<~", -h)]), proof)
    assert not proves(statement(claim(h, "<=", y), given=[claim(-y, "<~", -h)]), proof)
