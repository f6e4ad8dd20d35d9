"""What the kernel makes of O terms, limits and chosen parameters, and what it refuses to."""

from dataclasses import replace

import pytest
from kernel_kit import (
    M,
    N,
    a,
    axiom,
    b,
    claim,
    eps,
    h,
    i,
    inside,
    k,
    n,
    q,
    sigma,
    statement,
    theirs,
    u,
    y,
)

from bnd.kernel.composition import compose
from bnd.kernel.constants import BOUND, with_constants
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.orders import NoGoal, as_goals, as_hypotheses
from bnd.kernel.proposition import Chosen, Line, Proposition, Use
from bnd.kernel.quantifiers import CONSTANT, SMALL, THRESHOLD, TINY, TOLERANCE, Prefix, hidden, nearness, tier
from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Choice, Goal, Hypothesis
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, ceil, exp, ln, minimum, summation
from bnd.kernel.theories.landau import INFINITY, order
from bnd.kernel.theories.limits import TO_INFINITY, VARIABLE
from bnd.notation import text

FAR = (nearness(N, True),)
BIG, LITTLE, ABOVE, BETWEEN = (order(name, h) for name in ("O", "o", "Omega", "Theta"))


def shown(line):
    """With the placeholders by name, which the printer would turn back into O terms."""
    return text(line.claim.substituted({CONSTANT: M, TOLERANCE: eps})).replace(" ", "")


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (claim(u, "<=", N + BIG), "u<=N+r r<~h"),
        (claim(N + BIG, "<=", u), "N-r<=u r<~h"),
        (claim(u, "=", BIG - BIG), "u<=r-s r-s<=u abs(r)<~h abs(s)<~h"),
        (claim(y, "<=", u * BIG), "y<=u*r abs(r)<~h"),
        (claim(y, "<=", exp(-ABOVE)), "y<=exp(-r) h<~r"),
        (claim(u, "=", N + BETWEEN), "u<=N+r N+r<=u r<~h h<~r"),
        (claim(u, "<=", ln(N + BIG)), "u<=ln(N+r) N+r>0 abs(r)<~h"),
        (claim(u, "=", N + LITTLE), "u<=N+eps*h N-eps*h<=u"),
        (claim(u, "=", ceil(LITTLE)), "u<=ceil(r) ceil(r)<=u abs(r)<=eps*h"),
        (claim(u, "=", LITTLE**TWO), "u<=r^2 r^2<=u abs(r)<=eps*h"),
        (claim(u, "<=", order("o", u)), "u<=eps*abs(u)"),
        (claim(u, "->", INFINITY), "1/eps<=u"),
        (claim(u, "=", summation(i, ONE, N, BIG)), "u<=sum(i=1..N,r[i]) sum(i=1..N,r[i])<=u abs(r[i])<~h"),
    ],
    ids=str,
)
def test_a_given_has_a_number_of_its_own_at_each_place(given, expected):
    lines = as_hypotheses(Line(given, within=FAR, role="given"), shape_sign, iter("rs"))
    assert [shown(line) for line in lines] == expected.split()
    assert all(line.provided == FAR for line in lines)


def test_the_number_varies_with_the_indices_of_its_line():
    *_, bound = as_hypotheses(Line(claim(u, "=", BIG), indices=(i,), role="given"), shape_sign, iter("r"))
    assert shown(bound) == "abs(r[i])<~h" and bound.indices == (i,)


@pytest.mark.parametrize(
    ("goal", "expected", "is_equivalent"),
    [
        (claim(u, "<=", N + u * BIG), "u-N<~abs(u)*h", True),
        (claim(u, "<", N + y * BIG), "u<N+M*y*h", True),  # y may be zero
        (claim(u, "=", N + BIG), "abs(u-N)<~h", True),
        (claim(N + ABOVE, "<=", u), "h<~u-N", True),
        (claim(u, "=", N + ABOVE), "h<~u-N", True),
        (claim(u, "=", N + BETWEEN), "u-N<~h h<~u-N", True),
        (claim(u, "=", BIG + LITTLE), "abs(u)<=M*h+eps*h", True),
        (claim(y, "<=", TWO**BIG), "y<=2^(M*h)", True),
        (claim(y, "=", exp(-ABOVE)), "y<=exp(-h/M) y>0", True),
        (claim(y, "<~", N**LITTLE), "y<=M*N^(eps*h)", True),  # the constant comes before the tolerance
        (claim(y, "=", (ONE + BIG) ** TWO), "y<=(M*h+1)^2 (1-M*h)^2<=y", False),
        (claim(u, "->", -INFINITY), "u<=-1/eps", True),
    ],
    ids=str,
)
def test_a_goal_takes_the_best_end_of_each_range(goal, expected, is_equivalent):
    lines = as_goals(Line(goal, within=FAR, role="show"), shape_sign)
    assert [shown(line) for line in lines] == expected.split()
    assert {line.written.is_equivalent for line in lines} == {is_equivalent}


@pytest.mark.parametrize(
    "goal",
    [
        claim(y, "<=", TWO**ABOVE),
        claim(y, "<=", N + ABOVE),
        claim(y, "=", ceil(BIG)),  # it jumps past y
        claim(y, "=", ONE / (HALF - BIG)),  # it has a pole between the ends
        claim(y, "=", N**ABOVE),  # it stays at 1 where N is 1
        claim(u, "=", y * ABOVE),
    ],
    ids=str,
)
def test_a_goal_without_a_best_value_is_refused(goal):
    with pytest.raises(NoGoal):
        as_goals(Line(goal, role="show"), shape_sign)


def block(*shows, given=(), uses=(), constants=(), assume=()):
    assumptions = tuple(Line(own, role="assume") for own in assume)
    chosen = tuple(Chosen(name, None) for name in constants)
    return Proposition("block", True, (a, b), assumptions, tuple(uses), tuple(given), (), shows, chosen)


@pytest.mark.parametrize(
    "forged",
    [
        block(Line(claim(y, "<=", LITTLE), role="show")),
        block(Line(claim(y, "<=", CONSTANT), role="show")),
        block(Line(claim(y, "<=", h), within=(claim(N, "<=", THRESHOLD),), role="show")),
        block(Line(claim(y, "<=", h), within=(claim(THRESHOLD, "<=", a),), role="show")),
        block(Line(claim(y, "->", h), within=FAR, role="show")),
        block(Line(claim(y, "<=", order("O", BIG)), role="show")),
        block(given=[Line(claim(h, "<=", BIG), role="condition")]),
        block(given=[Line(claim(y, "<=", h), (claim(N, "<=", BIG),), role="given")]),
        block(given=[Line(claim(y, "<=", a), role="given")], constants=[a]),
        block(Line(claim(y, "<=", h), when=(claim(0, "<", a),), role="show"), constants=[a]),
        block(uses=[Use(block(), "step", ((a, a), (b, b)))], constants=[a]),
        block(uses=[Use(block(constants=[a]), "step", ((a, ONE), (b, b)))]),
    ],
)
def test_a_forged_proposition_is_rejected(forged):
    with pytest.raises(Rejected):
        compose(forged)


def test_the_assumptions_on_a_chosen_parameter_are_goals():
    composition = compose(block(assume=[claim(0, "<", b), claim(a, "<", b)], constants=[a]))
    assert [line.claim for line in composition.assumptions] == [claim(0, "<", b)]
    assert [line.claim for line in composition.sides] == [claim(a, "<", b)]


def choosing(*goals, given=(), name=a):
    return replace(statement(*goals, given=given), constants=(Choice(name, None),))


@pytest.mark.parametrize(("name", "value"), [(a, h), (a, a), (a, theirs), (a, sigma), (k, HALF)], ids=str)
def test_a_chosen_parameter_sees_only_the_others(name, value):
    with pytest.raises(Rejected):
        with_constants(choosing(claim(q, "<=", name * h), name=name), (value,))


def test_a_chosen_parameter_does_not_see_the_index_of_a_family():
    with pytest.raises(Rejected):
        with_constants(choosing(Goal(claim(k, "<=", a), indices=(k,))), (k,))


@pytest.mark.parametrize(
    ("given", "first", "is_bounded"),
    [
        (Hypothesis(claim(q, "<~", h)), claim(h, "<~", 1), True),
        (Hypothesis(claim(q, "<~", h), after=1), claim(0, "<", a), True),
        (Hypothesis(claim(q, "<~", h), after=1), claim(h, "<~", 1), False),
        (Hypothesis(claim(q, "<~", h), after=1), Goal(claim(h, "<=", 1), within=FAR), False),
        (Hypothesis(claim(q, "<~", h), (claim(N * h, "<~", 1),)), claim(h, "<~", 1), False),
        (Hypothesis(claim(q, "<~", N**sigma)), claim(h, "<~", 1), False),
        (Hypothesis(claim(q, "<~", N**theirs)), claim(h, "<~", 1), False),
        (Hypothesis(claim(u, "<~", -h)), claim(h, "<~", 1), False),
    ],
)
def test_only_a_constant_that_is_fixed_first_is_below_the_bound(given, first, is_bounded):
    [read] = with_constants(choosing(first, claim(q, "<=", a * h), given=[given]), (BOUND,)).hypotheses
    assert read.claim == (claim(q, "<=", BOUND * h) if is_bounded else given.claim)


def test_without_the_flag_no_value_sees_the_bound():
    with pytest.raises(Rejected):
        with_constants(choosing(claim(q, "<=", a * h)), (BOUND,), is_bounded=False)


VANISHING = Hypothesis(claim(q, "<=", TOLERANCE), FAR)


@pytest.mark.parametrize(
    "tolerance", [ZERO, -SMALL, ONE, TWO * SMALL, h * SMALL, minimum(ONE, TINY / SMALL)], ids=str
)
def test_a_tolerance_is_positive_small_and_constant(tolerance):
    context = inside(statement(claim(q, "<=", TOLERANCE), given=[VANISHING]))
    with pytest.raises(Rejected):
        context.clause(axiom("hypothesis", 0, 0, tolerance))


def test_each_tolerance_has_its_own_threshold():
    context = inside(statement(claim(q, "<=", TOLERANCE), given=[VANISHING]))
    one, other = (context.clause(axiom("hypothesis", 0, 0, tolerance))[0] for tolerance in (SMALL, TINY))
    assert one != other


def test_an_exponential_is_above_one_only_if_its_exponent_is_positive():
    sign = inside(statement(claim(q, "<=", 1))).signs.sign
    constant = hidden("given", 0)
    assert sign(exp(exp(constant)) - ONE) == POSITIVE and sign(exp(constant) - ONE) == NONNEGATIVE
    assert sign(ONE - exp(-exp(constant))) == POSITIVE
    assert sign(exp(-constant) - HALF) == sign(exp(constant) - TWO) == ANY


def test_no_degree_of_a_choice_depends_on_a_tolerance():
    given, goal = claim(q, "<~", N**sigma), claim(q, "<=", TOLERANCE)
    free = list(Prefix(statement(goal, given=[given])).limits)
    chosen = list(Prefix(statement(goal, given=[given], choose=[(M, N**theirs)])).limits)
    assert free.index(SMALL) < free.index(sigma) and chosen.index(theirs) < chosen.index(SMALL)


@pytest.mark.parametrize(
    ("constant", "is_accepted"),
    [(hidden("given", 0), True), (hidden("given", 1), False), (hidden("given", 2), False), (tier(1), False)],
    ids=str,
)
def test_a_tolerance_is_small_only_beside_the_constants_before_it(constant, is_accepted):
    context = inside(
        statement(claim(q, "<=", TOLERANCE), given=[claim(q, "<~", 1), claim(q, "<~", N**sigma)])
    )
    left = exp(constant) * ln(ONE + SMALL) + ONE / VARIABLE
    use = axiom("eventually", left, "<=", n(1), N, TO_INFINITY, ZERO)
    if is_accepted:
        assert context.clause(use)
    else:
        with pytest.raises(Rejected):
            context.clause(use)
