from pathlib import Path

import pytest

from bnd.derivation.derive.results import DeriveError
from bnd.notation import text

PATHS = (Path(__file__).parents[1] / "cases" / "paths.bnd").read_text(encoding="utf-8")
KINDS = "kind a { error, cost }\nkind b { error, cost }\n"
START = KINDS + "estimate base: a { small h; given error <~ h; given cost <~ h^-2 }\n"


def arrow(name, ends, lines):
    return f"arrow {name}: {ends} {{ {lines} }}\n"


def rates(found):
    return {" ".join(step.name for step in route.path[1:]): text(route.exponent) for route in found.routes}


def texts(claims):
    return [text(claim) for claim in claims]


def test_one_arrow(derived):
    [route] = derived(PATHS, "sampler", "movie", "width").routes
    assert (text(route.exponent), texts(route.assume)) == ("beta + 1/s", ["beta > 0", "s >= 1"])
    assert route.optimal and "choose M = eps^(-1/s)" in route.theorem


def test_the_range_in_which_a_route_fails(derived, evaluate):
    found = derived(PATHS, "sampler", "residual")
    [route], [closed] = found.routes, found.closed
    assert evaluate(text(route.exponent), r=3, l=1, s=2, beta=1) * 5 == 18
    assert (texts(route.when), texts(closed.when)) == (["l*(r + 4) < 4*r"], ["4*r <= l*(r + 4)"])
    assert closed.reason == "no choice brings the error down to eps"


def test_an_input_that_an_arrow_has_as_a_parameter(derived):
    [route] = derived(PATHS, "sampler", "operator").routes
    assert text(route.exponent) == "beta + d/r" and "poly" not in route.theorem


def test_an_input_in_an_exponent_becomes_a_parameter(derived):
    lines = "input large d: int; large N; given error <~ source.error + 1/N; given cost <~ N^d"
    found = derived(START + arrow("grid", "a -> b", lines), "base", "b")
    assert rates(found) == {"grid": "d"} and texts(found.routes[0].assume) == ["d >= 1"]


def test_explicit_powers_of_an_input_are_kept(derived):
    lines = "input large d; given error <~ d * source.error; given cost <~ d * source.cost"
    [route] = derived(START + arrow("lift", "a -> b", lines), "base", "b").routes
    assert "show cost <~ d^3 * eps^-2" in route.theorem


def test_cycles_and_a_theorem_as_the_start(derived):
    found = derived(PATHS, "mean", "grid")
    assert rates(found) == {
        "": "7/2",
        "average": "11/2",
        "differentiate": "7",
        "average differentiate": "11",
        "differentiate average": "9",
    }
    assert [route.is_beaten for route in found.routes] == [False, True, True, True, True]


def test_a_detour_through_the_target_can_win(derived):
    source = START + arrow("out", "a -> b", "given error <~ source.error^2; given cost <~ source.cost")
    source += arrow("back", "b -> a", "given error <~ source.error; given cost <~ source.cost")
    found = derived(source, "base", "a")
    assert rates(found) == {"": "2", "out back": "1"}
    assert [route.is_beaten for route in found.routes] == [True, False]


@pytest.mark.parametrize("scale", ["small h", "large h", "small eps", "small tol", "large p"])
def test_scales_of_one_name_are_kept_apart(derived, scale):
    role, name = scale.split()
    fine = name if role == "small" else f"(1/{name})"
    source = (
        KINDS + "estimate base: a { param p; assume p > 0; small h; given error <~ h^p; given cost <~ 1/h }\n"
    )
    lines = f"{scale}; given error <~ source.error + {fine}^3; given cost <~ source.cost / {fine}"
    assert rates(derived(source + arrow("on", "a -> b", lines), "base", "b")) == {"on": "1/p + 1/3"}


FIXED = "given error <~ source.error; given cost <~ source.cost^2"
TUNED = "param p; assume p > 0; large n; given error <~ source.error + n^-p; given cost <~ n * source.cost"


def test_which_route_wins_where(derived):
    source = START + arrow("fixed", "a -> b", f"param p; {FIXED}") + arrow("tuned", "a -> b", TUNED)
    fixed, tuned = derived(source, "base", "b").routes
    assert [(rival.name, texts(rival.when)) for rival in fixed.rivals] == [(tuned.name, ["p > 0", "2*p > 1"])]
    assert [(rival.name, texts(rival.when)) for rival in tuned.rivals] == [(fixed.name, ["2*p < 1"])]


@pytest.mark.parametrize("at", [{}, {"p": 4}, {"p": "1/4"}])
def test_routes_with_different_parameters_are_not_ranked(derived, at):
    source = START + arrow("fixed", "a -> b", FIXED) + arrow("tuned", "a -> b", TUNED)
    assert [route.rivals for route in derived(source, "base", "b", at=at).routes] == [(), ()]


def test_a_parameter_of_the_start_does_not_make_routes_rivals(derived):
    source = KINDS + "estimate base: a { param p; assume p > 0; small h; given error <~ h^p, cost <~ 1/h }\n"
    source += arrow("fixed", "a -> b", FIXED) + arrow("tuned", "a -> b", TUNED)
    assert [route.rivals for route in derived(source, "base", "b").routes] == [(), ()]


def test_slack_does_not_keep_routes_apart(derived):
    lines = "slack s; large n; given error <~ source.error + n^(s - 1); given cost <~ n * source.cost"
    source = START + arrow("fixed", "a -> b", FIXED) + arrow("loose", "a -> b", lines)
    assert [route.is_beaten for route in derived(source, "base", "b").routes] == [True, False]


def test_a_condition_on_scales_is_met(derived):
    lines = "small k, t; assume t <~ k^2; given error <~ source.error + k + t, cost <~ source.cost/(k*t)"
    assert rates(derived(START + arrow("step", "a -> b", lines), "base", "b")) == {"step": "5"}


def test_side_conditions_of_a_family_are_collected(derived):
    source = """kind a { error, norm(j) }
        kind b { error, cost }
        estimate base: a { small h; given error <~ h; given norm(j) <~ h^-j }
        arrow on: a -> b { param m: int; assume m >= 2
            given error <~ source.error; given cost <~ source.norm(m - 2) }"""
    [route] = derived(source, "base", "b").routes
    assert (text(route.exponent), texts(route.assume)) == ("m - 2", ["m >= 2"])


def test_slack_and_poly_get_a_tolerance(derived):
    source = (
        KINDS
        + """estimate base: a { slack sigma; input large d; small h
        given error <~ poly(d) * h^(1 - sigma); given cost <~ poly(d) * h^-(2 + sigma) }"""
    )
    [route] = derived(source, "base").routes
    assert text(route.exponent) == "2" and route.optimal
    assert "choose tol = eps^(1 + sigma/3) / poly(d)\n  choose h = tol\n" in route.theorem
    assert "show cost <~ poly(d) * eps^-(sigma + 2)" in route.theorem


def test_logs_are_kept_where_nothing_else_is_lost(derived):
    source = KINDS + "estimate base: a { large N; given error <~ log(N)/N; given cost <~ N^2 }"
    [route] = derived(source, "base").routes
    assert text(route.exponent) == "2" and "show cost <~ eps^-2 * log(1/eps)^2" in route.theorem


def test_the_slack_of_a_theorem_stays_out_of_the_exponent(derived):
    source = (
        START
        + """theorem loose { slack sigma; small eps; path base; choose h = eps
        show error <~ eps; show cost <~ eps^-(2 + sigma) }
    """
    )
    source += arrow("half", "a -> b", "given error <~ sqrt(source.error); given cost <~ source.cost")
    [route] = derived(source, "loose", "b").routes
    assert (text(route.exponent), route.assume) == ("4", ())


def test_values(derived):
    found = derived(PATHS, "sampler", at={"r": 3, "l": "1", "s": 2, "β": 0.5, "d": 6})
    assert [text(route.exponent) for route in found.routes] == ["1", "12/5", "5/2"]
    assert not any(route.assume for route in found.routes)


def test_a_formula_as_the_field(derived):
    assert rates(derived(PATHS, "sampler", "movie", "width * norm(4)")) == {"taylor": "beta + 1/s + 1"}


@pytest.mark.parametrize(
    ("source", "arguments", "options", "reason"),
    [
        (PATHS, ("sampler", "grid"), {}, "no route leads there from `sampler`, only to `movie`"),
        (PATHS, ("sampler", "movie"), {"at": {"s": 0}}, "`taylor` assumes s >= 1"),
        (PATHS, ("sampler", "movie"), {"at": {"d": 0}}, "`sampler` assumes d >= 1"),
        (PATHS, ("sampler", None, "norm(2)"), {}, "it has no field `norm`"),
        (
            START + arrow("on", "a -> b", "given error <~ source.error"),
            ("base",),
            {},
            "nothing bounds `on.cost`",
        ),
        (
            START + arrow("on", "a -> b", "given error <~ source.error + 1; given cost <~ 1"),
            ("base",),
            {},
            "no choice brings the error down to eps",
        ),
        (
            START + arrow("on", "a -> b", "given error <~ source.error; given cost <~ 1; show cost <~ error"),
            ("base",),
            {},
            "it rests on `on`, which is refuted",
        ),
        (
            KINDS
            + "estimate base: a { param p; assume p > 1; small h; given error <~ h^p; given cost <~ 1/h }\n"
            + arrow("on", "a -> b", "param p; assume p < 1; given error <~ source.error; given cost <~ 1"),
            ("base",),
            {},
            "no parameters meet the assumptions of all its steps",
        ),
    ],
)
def test_why_there_is_no_theorem(derived, source, arguments, options, reason):
    assert reason in derived(source, *arguments, **options).closed[0].reason


@pytest.mark.parametrize(
    ("arguments", "options", "message", "hint"),
    [
        (("sampler2",), {}, "there is no estimate named `sampler2`", "did you mean `sampler`?"),
        (("taylor",), {}, "`taylor` is an arrow", "choose from `sampler`"),
        (("sampler", "movi"), {}, "there is no kind named `movi`", "did you mean `movie`?"),
        (("sampler", "movie", "widht"), {}, "`movie` has no field `widht`", "did you mean `width`?"),
        (("sampler", "movie", "error"), {}, "`error` is not a cost", "choose from `width`"),
        (("sampler", "movie", "width }"), {}, "cannot read the field", ""),
        (("sampler", "movie"), {"at": {"bta": 1}}, "has a parameter `bta`", "did you mean `beta`?"),
        (("sampler", "movie"), {"at": {"s": "1/2"}}, "`s` is an integer", ""),
        (("sampler", "movie"), {"at": {"s": "1/0"}}, "`1/0` is not a value", "write a number"),
    ],
)
def test_faulty_requests(derived, arguments, options, message, hint):
    with pytest.raises(DeriveError) as raised:
        derived(PATHS, *arguments, **options)
    assert message in raised.value.message and hint in raised.value.hint


def test_too_many_routes_are_refused(derived):
    lines = "given error <~ source.error; given cost <~ source.cost"
    with pytest.raises(DeriveError, match="more than 400 routes"):
        derived(START + "".join(arrow(f"loop{n}", "a -> a", lines) for n in range(12)), "base", "a")


def test_a_long_chain(derived):
    source = "".join(f"kind k{n} {{ error, cost }}\n" for n in range(31))
    source += "estimate base: k0 { small h; given error <~ h; given cost <~ 1/h }\n"
    for n in range(30):
        source += arrow(
            f"a{n}",
            f"k{n} -> k{n + 1}",
            "large N; given error <~ source.error + 1/N; given cost <~ source.cost + N^2",
        )
    assert list(rates(derived(source, "base", "k30")).values()) == ["2"]
