"""What `bnd recheck` prints is what was checked, whatever a file calls its variables."""

import pytest
from proved_blocks import EULER, file_of, position

from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, TWO, ZERO, floored_log, function, member, quantity, variable
from bnd.render.certificates.printing import legible_lines

SUM = "theorem t { param c; assume c > 0; large N; given q <~ sum(k = 1..N, c); show q <~ N }"
FAMILY = "theorem t { param r: int; assume r >= 0; large N; given norm(j) <~ N; show norm(r + 1) <~ N }"


def renamed(source, old, new):
    data = file_of(source)
    for entry in data["terms"]:
        entry.update({"name": new} if entry.get("name") == old else {})
    return data


def lines(recheck, data):
    status, printed = recheck(data)
    assert status == 0, printed
    return [line.strip() for line in printed.splitlines()]


def test_recheck_prints_the_statement(recheck):
    assert lines(recheck, file_of(EULER)) == [
        "proved   euler (FILE)",
        "param a",
        "small h, eps",
        "quantity error",
        "assume a > 0",
        "given error <~ h^a  # trusted by euler",
        "choose h = eps^(1/a)  # or 1, if that is less",
        "show eps^(1/a) <~ 1",
        "show error <~ eps",
    ]


def test_signs_functions_and_ranges_are_printed():
    n, k, t = variable("n", "large", True), variable("k", "index", True), variable("t", "index")
    a, w = function("a[#1]", POSITIVE), function("w(#1)", ANY)
    x, q = quantity("x", ANY), quantity("q", NONNEGATIVE)
    within = (Claim(ZERO, "<=", k), Claim(k, "<=", n), Claim(ZERO, "<", t), Claim(t, "<=", k))
    general = Hypothesis(Claim(member(w, t), "<=", member(a, k)), after=1, indices=(k, t), within=within)
    goal = Goal(Claim(x, "<=", q), indices=(k,), within=(Claim(TWO * k, "<", n),))
    assert legible_lines(
        Statement((), (), (), (goal, Goal(goal.claim, within=(Claim(n, "<", ONE),))), (general,))
    ) == [
        "large n: int",
        "quantity q",
        "quantity a[·]  # positive",
        "real x, w(·)",
        "given w(t) <= a[k] for k = 0..n, t in (0, k]  # known after goal 1",
        "show x <= q for k = -inf..inf with 2 * k < n",
        "show x <= q with n < 1",
    ]


@pytest.mark.parametrize(
    "name",
    [
        *("e.rror'", r"\|u - u_h\|_{L^2}", r"step.\|u\|_2", r"\mathbb{E}[|X|^2]", "|u - v|"),
        *(r"\langle u, v \rangle", r"\Pr[X > t]", "P(A)"),
    ],
)
def test_a_name_that_is_one_value_is_printed_as_it_is(recheck, name):
    assert lines(recheck, renamed(EULER, "error", name))[-1] == f"show {name} <~ eps"


@pytest.mark.parametrize(
    "name",
    [
        *(
            "2",
            "1/eps",
            "eps + x",
            "x <~ 1 when x",
            "x # y",
            "inf",
            "ln(eps)",
            "poly(eps)",
            "a(1 + h)",
            "h^2",
            "f(x",
        ),
        *(r"\|u\| + \|v\|", r"\|u\|^2", r"\|u\|_2 - 1", "|u| / |v|", "| + |", "f(x) + g(y)", "һ", "З"),
        *(r"\langle u \rangle + \langle v \rangle", r"\mathbb{E}[X] - \mathbb{E}[Y]", r"\|u\|_{2}{3}"),
    ],
)
def test_a_name_that_reads_as_something_else_is_quoted(recheck, name):
    assert lines(recheck, renamed(EULER, "error", name))[-1] == f'show "{name}" <~ eps'


@pytest.mark.parametrize(("name", "shown"), [('x" + "y', "x<U+0022> + <U+0022>y"), ("x”", "x<U+201D>")])
def test_a_name_cannot_close_its_quotes(recheck, name, shown):
    assert lines(recheck, renamed(EULER, "error", name))[-1] == f'show "{shown}" <~ eps'


def test_only_a_quantity_has_an_argument(recheck):
    assert 'param "f(eps)"' in lines(recheck, renamed(EULER, "a", "f(eps)"))


def test_the_name_of_a_block_is_no_statement(recheck):
    data = file_of(EULER)
    data["proposition"]["name"] = "2 >= 3\n"
    printed = lines(recheck, data)
    assert printed[0] == 'proved   "2 >= 3<U+000A>" (FILE)'
    assert len(printed) == len(lines(recheck, file_of(EULER)))


@pytest.mark.parametrize("name", ["k", "c_k", "c_ik"])
def test_an_index_gives_way_to_a_name_that_seems_to_hold_it(recheck, name):
    assert f"given q <~ sum(k' = 1..N, {name})  # trusted by t" in lines(recheck, renamed(SUM, "c", name))


@pytest.mark.parametrize("name", ["a[j]", r"\|x_{2j}\|", "x_j"])
def test_a_quantity_does_not_pass_for_a_sequence(recheck, name):
    data = renamed("theorem t { quantity q; given norm(j) <= q; show norm(0) <= q }", "q", name)
    assert any(
        line.startswith(f"given norm(j') <= {name}  # for each integer j'") for line in lines(recheck, data)
    )


def test_slack_does_not_pass_for_a_parameter(recheck):
    source = "theorem t { param a; assume a > 0; slack s; large N; given q <~ N^(s - a); show q <~ 1 }"
    assert "given q <~ N^(a' - a)  # for each a' > 0; trusted by t" in lines(
        recheck, renamed(source, "s", "a")
    )


def test_an_index_does_not_mix_with_the_name_of_its_function(recheck):
    assert lines(recheck, renamed(FAMILY, "norm(#1)", "u[2*#1]"))[-1] == 'show "u[2*□1]"[r + 1] <~ N'


def test_a_degree_that_a_given_shares_is_written_out():
    n, q, degree = variable("N", "large"), quantity("q", NONNEGATIVE), variable("degree 1", "degree")
    given, goal = Hypothesis(Claim(q * n**degree, "<=", n**degree)), Goal(Claim(q, "<=", ONE))
    printed = legible_lines(Statement((), (given,), (), (goal,)))
    assert printed[0] == "degree degree_1  # some number >= 0, the same wherever it stands"
    assert "given q * N^degree_1 <= N^degree_1" in printed


@pytest.mark.parametrize(("assumed", "printed"), [("<", "log(N^a)"), ("!=", "max(1, ln(abs(N^a)))")])
def test_a_log_is_written_as_one_that_grows_only_if_it_does(assumed, printed):
    n, a = variable("N", "large"), variable("a", "param")
    statement = Statement((Claim(ZERO, assumed, a),), (), (), (Goal(Claim(ONE, "<~", floored_log(n**a))),))
    assert legible_lines(statement)[-1] == f"show 1 <~ {printed}"


def as_a_degree(data):
    data["terms"][position(data, "3")] = {"op": "degree", "name": "2"}
    return data


@pytest.mark.parametrize(
    ("forged", "message"),
    [
        (lambda: as_a_degree(file_of("theorem t { show 2 <= 3 }")), "has a degree that is no exponent"),
        (lambda: renamed(EULER, "error", "h"), "gives one name to two variables"),
        *[
            (lambda name=name: renamed(EULER, "error", name), "has a name that cannot be printed")
            for name in ("", " ", "x\nshow y", "x\x1b[2K", "x\u202e", "x\u200b", "\ud800")
        ],
        (lambda: renamed(EULER, "error", "a[#1]"), "holes"),
        *[
            (lambda name=name: renamed(FAMILY, "norm(#1)", name), "holes")
            for name in ("norm", "norm(#0)", "norm(#2)", "norm(#1, #2)", "norm(#01)")
        ],
    ],
)
def test_a_name_that_no_source_leads_to_is_refused(recheck, forged, message):
    status, printed = recheck(forged())
    assert status == 2
    assert message in printed
