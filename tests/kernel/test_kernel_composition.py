"""What the kernel makes of a use, and the uses and instances that it refuses."""

import pytest
from kernel_kit import L, M, N, a, b, claim, eps, h, i, k, n, p, sigma, theirs, u, x, y, z

from bnd.kernel.composition import Circular, NoPremise, Tied, compose
from bnd.kernel.entanglement import entangled
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import Grounding, Instance, ground
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.proposition import Chosen, Line, Proposition, Use
from bnd.kernel.region import NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Hypothesis, integer_claim
from bnd.kernel.terms import HALF, ONE, TWO, function, member, quantity, variable

f, g = function("f(#1)", NONNEGATIVE), function("g(#1)", POSITIVE)
j, err = variable("j", "param", True), quantity("err", NONNEGATIVE)


def block(*shows, theorem=True, params=(), assume=(), given=(), choose=(), uses=()):
    def line(role, part):
        return part if isinstance(part, Line) else Line(part, role=role)

    return Proposition(
        "block",
        theorem,
        tuple(params),
        tuple(line("assume", part) for part in assume),
        tuple(uses),
        tuple(
            line("given" if isinstance(part, Line) or part.has_unknown else "condition", part)
            for part in given
        ),
        tuple(Chosen(*pair) for pair in choose),
        tuple(line("show", part) for part in shows),
    )


def using(used, values, **more):
    bound = tuple(name for name in values if name.has_unknown)
    return Use(used, "step", tuple(values.items()), more.pop("bound", bound), **more)


def host(used, values, params=(), **more):
    return compose(block(claim(h, "<=", 1), params=params, uses=[using(used, values, **more)]))


SQUARE = block(
    claim(y * y, "<~", h ** (TWO * a)), params=[a], assume=[claim(1, "<", a)], given=[claim(y, "<~", h**a)]
)


def test_a_theorems_givens_become_goals_and_its_conclusion_waits_for_them():
    stated = ground(host(SQUARE, {a: b, h: eps, y: err}, [b]), Grounding()).statement
    assert [goal.claim for goal in stated.goals[:2]] == [claim(1, "<", b), claim(err, "<~", eps**b)]
    assert stated.hypotheses == (Hypothesis(claim(err * err, "<~", eps ** (TWO * b), (b,)), after=2),)


def test_only_a_conclusion_about_the_host_is_derived():
    assert host(SQUARE, {a: TWO, h: h, y: err}).hypotheses[0].derived
    assert not host(SQUARE, {a: TWO, h: h}).hypotheses[0].derived


@pytest.mark.parametrize(
    "values",
    [
        {h: h},  # the parameter has no value
        {a: N, h: h},
        {a: y, h: h},
        {a: b, h: h},  # the host has no b
        {a: theirs, h: h},
        {a: sigma, h: h},
        {a: TWO, h: N},
        {a: TWO, h: x},
        {a: TWO, h: TWO * h},
        {a: TWO, h: h, y: N**theirs},
        {a: TWO, h: h, y: i},
        {a: TWO, h: h, y: f},
        {a: TWO, h: h, TWO: ONE},
        {a: TWO, h: h, h**a: h},
    ],
    ids=str,
)
def test_a_value_of_the_wrong_sort_is_rejected(values):
    with pytest.raises(Rejected):
        host(SQUARE, values)


def test_a_private_quantity_has_no_value():
    with pytest.raises(Rejected):
        host(SQUARE, {a: TWO, h: h, y: ONE}, bound=())


def test_an_integer_scale_needs_an_integer():
    with pytest.raises(Rejected):
        host(block(claim(1, "<=", L)), {L: N})
    assert [line.claim for line in host(block(claim(1, "<=", L)), {L: b}, [b]).sides] == [
        integer_claim(b),
        claim(0, "<", b),
        claim(1, "<=", b),
    ]


@pytest.mark.parametrize(("own", "value", "needed"), [(y, u, "<="), (p, y, "<"), (y, h - ONE, "<=")])
def test_the_sign_of_a_quantity_is_a_goal_where_it_is_bound(own, value, needed):
    premises = host(block(claim(0, "<=", own)), {own: value}).premises
    assert [line.claim for line in premises] == [claim(0, needed, value)]


def test_a_function_keeps_its_sign():
    with pytest.raises(Rejected):
        host(block(claim(0, "<", member(g, ONE))), {g: f})


SCHEME = block(claim(y, "<~", eps), theorem=False, given=[claim(y, "<~", h)], choose=[(h, None)])


def test_a_goal_that_rests_on_an_open_choice_does_not_follow_from_the_givens():
    assert not any(line.derived for line in host(SCHEME, {eps: eps, y: err}).hypotheses)
    with pytest.raises(NoPremise):
        host(SCHEME, {eps: eps, y: ONE})


@pytest.mark.parametrize("value", [eps, ONE])
def test_a_steps_choice_cannot_be_given_a_value(value):
    with pytest.raises(Rejected):
        host(SCHEME, {eps: eps, h: value})


@pytest.mark.parametrize("given", [claim(y, "<~", N**sigma), claim(y, "<~", N**theirs), claim(y, "<~", M)])
def test_a_given_that_no_goal_can_state_is_no_premise(given):
    with pytest.raises(NoPremise):
        host(block(claim(y, "<~", y), given=[given], choose=[(M, N)]), {N: N, y: err})


def test_a_private_quantity_cannot_carry_trust_to_a_bound_one():
    used = block(claim(y, "<~", h), given=[claim(y, "<~", z), claim(z, "<~", h)])
    with pytest.raises(Tied):
        host(used, {h: h, y: err})


def test_a_condition_is_a_goal_unless_it_is_on_a_scale_of_the_step():
    used = block(theorem=False, given=[claim(N, "<~", M)])
    assert host(used, {N: N, M: M}).conditions
    assert host(used, {N: N, M: M}, free_scales=(M,)).hypotheses
    assert host(used, {N: N, M: M}, free_scales=(M,), valued_scales=(N,)).conditions


def test_a_constant_that_waited_for_a_premise_is_passed_on_with_all_parameters():
    used = block(claim(y, "<~", h, ()), given=[claim(y, "<~", h, ())])
    lemma = block(theorem=False, params=[a], given=[claim(err, "<~", h)], uses=[using(used, {h: h, y: err})])
    assert [line.claim.depends for line in compose(lemma).passed_on] == [(a,), (a,)]


def test_choices_cannot_form_a_cycle():
    with pytest.raises(Circular):
        compose(block(claim(h, "<=", 1), choose=[(h, eps), (eps, h)]))


FAMILY = Line(claim(member(f, j), "<~", N**j, (j,)), indices=(j,), role="given")
SEQUENCE = Line(claim(member(f, i), "<~", h), indices=(i,), within=(claim(i, "<=", L),), role="given")


@pytest.mark.parametrize(
    "lines",
    [
        {"params": [j], "given": [FAMILY]},
        {"given": [claim(y, "<~", h**a)]},
        {"given": [claim(member(f, i), "<~", h)]},
        {"given": [Line(claim(y, "<~", h), role="proved")]},
        {"given": [Line(claim(y, "<~", h), role="given", derived=True)]},
        {"given": [Line(claim(1, "<~", h), role="given")]},
        {"given": [claim(1, "<~", h)], "choose": [(h, eps)]},
        {"choose": [(h, y)]},
    ],
    ids=str,
)
def test_a_line_that_is_out_of_place_is_rejected(lines):
    with pytest.raises(Rejected):
        compose(block(claim(h, "<=", 1), **lines))


def instance_at(line, value):
    composition = compose(block(claim(h, "<=", 1), params=[a, k], given=[line]))
    return ground(composition, Grounding((Instance(0, (value,)),))).statement.hypotheses[0]


def test_an_instance_holds_only_within_the_range_and_its_constant_sees_the_index():
    assert instance_at(FAMILY, a) == Hypothesis(
        claim(member(f, a), "<~", N**a, (a,)), when=(integer_claim(a), claim(0, "<=", a))
    )
    assert instance_at(SEQUENCE, L + ONE).provided == (claim(L + ONE, "<=", L),)
    assert instance_at(SEQUENCE, HALF).when == (integer_claim(HALF),)


@pytest.mark.parametrize(("line", "value"), [(FAMILY, L), (FAMILY, theirs), (SEQUENCE, N), (SEQUENCE, y)])
def test_an_index_takes_no_value_that_it_does_not_stand_for(line, value):
    with pytest.raises(Rejected):
        instance_at(line, value)


def test_only_members_of_one_function_are_tied():
    composition = compose(block(claim(h, "<=", 1), params=[a]))
    tied = ground(composition, Grounding(ties=((member(f, a), member(f, ONE)),))).statement.hypotheses
    assert [given.when for given in tied] == [(claim(a, "=", 1),)] * 2
    for pair in ((member(f, a), member(g, a)), (y, z)):
        with pytest.raises(Rejected):
            ground(composition, Grounding(ties=(pair,)))


@pytest.mark.parametrize(
    ("given", "is_struck_out"),
    [
        (claim(y, "<~", z * h), True),
        (claim(y, "<", z), False),  # z = 0
        (claim(p, "<~", z), False),
        (claim(p, "<~", h), True),
        (claim(y, "<=", u), False),
        (claim(y + z, "<=", h), False),
        (claim(z, "<=", y * h - N), True),
        (claim(h, "<=", y * z), False),
        (claim(h, "<=", y - y * y), False),
        (claim(p, "<=", sigma * h), False),
        (claim(z, "<=", h - y), False),
        (claim(ONE / p + z, "<=", h), False),
        (Hypothesis(claim(member(g, i), "<=", y), indices=(i,)), False),
        (Hypothesis(claim(p, "<=", TWO**-i), indices=(i,)), False),
        (Hypothesis(claim(member(f, i + ONE), "<=", member(f, i) * n(2)), indices=(i,)), True),
    ],
    ids=str,
)
def test_a_hypothesis_is_struck_out_only_if_a_free_quantity_can_always_meet_it(given, is_struck_out):
    given = given if isinstance(given, Hypothesis) else Hypothesis(given)
    assert entangled([given], shape_sign, fixed={z, u, g}) == [given] * (not is_struck_out)


def test_a_quantity_cannot_be_both_small_and_large():
    givens = [Hypothesis(claim(y, "<~", h)), Hypothesis(claim(1, "<~", y))]
    assert entangled(givens, shape_sign) == givens
