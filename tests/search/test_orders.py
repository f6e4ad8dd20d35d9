"""O terms, limits and chosen constants, from source text to verdict, explanation and certificate."""

import json
import re

import pytest
from checked_once import STEPS

from bnd.cli import main
from bnd.derivation import reading_back
from bnd.derivation.checking import check
from bnd.kernel.constants import REACH, with_constants
from bnd.kernel.field import Rejected
from bnd.kernel.terms import ZERO, variables
from bnd.notation import text
from bnd.render.certificates.certifying import certify
from bnd.render.explanation import explain
from bnd.render.graph.steps import derivation_picture
from bnd.render.json_report import report_json
from bnd.render.messages import findings
from bnd.render.statement import statement_lines

TRUE, FALSE = ((STEPS / f"{name}_orders.txt").read_text("utf-8").splitlines() for name in ("true", "false"))
STEPS = """
lemma expanded { small h; real u; given u = 1 + h + O(h^2) }
lemma power { param p; small h; given x <~ h^p }
theorem square { large n; real a; given a -> 1; show a^2 -> 1 }
theorem product { small h; real f; given f = 1 + O(h); show f^2 = 1 + O(h) }
theorem some_constant { param C; assume C > 0; small h; given err <~ h; choose C; show err <= C*h }
kind scheme { error }
estimate coarse: scheme { small h; given error <= h + O(h^2) }
arrow sampled: scheme -> scheme { large N; given error <= (1 + O(1/N))*source.error + exp(-Omega(N)) }
"""


def report(body, before=""):
    return check(["t.bnd"], texts={"t.bnd": f"{before}theorem t {{ {body} }}"}, seconds=20)


def checked(body, before=""):
    found = report(body, before)
    assert not found.errors
    return found.theorems[-1]


@pytest.mark.parametrize("body", FALSE)
def test_a_false_claim_is_not_proved(body):
    assert checked(body).verdict != "proved"


@pytest.mark.parametrize("body", TRUE)
def test_a_true_claim_is_proved_explained_drawn_and_rechecked(body, tmp_path, capsys):
    found = report(body)
    [theorem], [certified] = found.theorems, certify(found)
    assert theorem.verdict == "proved"
    (file := tmp_path / "t.json").write_text(certified.text, "utf-8")
    assert main(["recheck", str(file)]) == 0
    drawn = [run.text for line in derivation_picture(theorem, found).lines() for run in line]
    printed = [capsys.readouterr().out, explain(theorem), explain(theorem, latex=True), *drawn]
    assert not re.search(r"threshold <=|tolerance|remainder|\{threshold", " ".join(printed))


@pytest.mark.parametrize(
    ("body", "is_proved"),
    [
        ("small h; use expanded; show expanded.u = 1 + O(h)", True),
        ("small h; use expanded; show expanded.u = 1 + O(h^2)", False),
        ("large n; real b; given b = 1 + O(1/n); use square(a = b); show b^2 <= 2 as n -> inf", True),
        ("large n; use square(a = 2); show 1 <= n", False),
        ("small h; use product(f = 1 - 3*h); show (1 - 3*h)^2 = 1 + O(h)", True),
        ("small h; use product(f = 2); show h <= 1", False),
        ("small h; use some_constant; show some_constant.err <~ h", True),
        ("small h; use some_constant; show some_constant.err <= 100*h", False),
        ("path coarse -> sampled; show error -> 0 as h -> 0, N -> inf", True),
        ("path coarse -> sampled; show error -> 0 as h -> 0", False),
        (
            "param c; assume c > 0; small t; use power(p = 2); choose c, h = c*t; show power.x <= t^2",
            True,
        ),
    ],
)
def test_the_forms_pass_through_steps(body, is_proved):
    assert (checked(body, STEPS).verdict == "proved") == is_proved


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("large n; quantity c; show c <= 2^Omega(n)", "as soon as `Omega(n)` is large enough"),
        ("large n; quantity c; show c >= O(n)", "two readings"),
        ("large n; quantity c; show c >= o(n)", "two readings"),
        ("large n, d; given c <~ 1/n; show c -> 0", "does not say which"),
        ("positive t; show t -> 0", "does not say which"),
        ("small h; large n; given c <= h + o(1) as n -> inf; show c <~ 1", "uniformly in `h`"),
        ("small h; show h -> 0 as h -> inf", "nothing meets"),
        ("positive t; assume t <= 5; show t <= 0 as t -> inf", "nothing meets"),
        ("positive s, t; assume t <= s; show s <= 0 as s -> 0, t -> inf", "nothing meets"),
        ("quantity a[k]; show a[k] <= 0 for k = 1..5 as k -> inf", "nothing meets"),
        ("param p; quantity a[k]; show a[k] <= 0 for k = 1..p as k -> inf", "nothing meets"),
        ("quantity a[k]; show a[k] <= 0 for m = 1..5, k = 1..m as k -> inf", "nothing meets"),
        ("show 0 <= t for t in [-1, 1] as t -> 0", "from both sides"),
        ("param p; small h; show h <= p as p -> inf", "only a scale or an index"),
        ("small h; show h <= 1 as h -> 1", "tends to 0 or to `inf`"),
        ("small eps, h; choose h = eps; show h -> 0 as h -> 0", "`h` is chosen"),
        ("large n; show n -> n", "a formula in the parameters"),
        ("param c; small h; given x <= c*h; choose c; show x <= h", "a given cannot mention it"),
        ("param p; small h; use power; choose p; show power.x <~ h", "cannot be bound to it"),
        ("param c; small h; choose c; show h <= 0 when c > 1", "could be chosen to fail"),
        ("large n, d; assume d = o(n) as n -> inf; show d <~ n", "a condition on scales"),
        ("small h; let R = O(h); given x <= R; show x <~ h", "cannot stand here"),
        ("small h; quantity x; given x + O(h) <= 1; show x <~ h", "cannot stand here"),
        ("large n; quantity x; show x <= 1 + O(2 - n)", "is negative at n = 3"),
        ("param r; small h; given x <= O[r](h) + O(h^2); show x <~ h", "different lists"),
        ("large n; given a <= O(1/n) - 1; show a <= 0", "either sign"),
        ("large n; real a; given a = Omega(n) + 1; given a <~ 1; show a <= 0", "cannot all hold"),
    ],
)
def test_a_refusal_says_why(body, words):
    [error] = report(body, STEPS).errors
    assert words in error.message


@pytest.mark.parametrize(
    "line",
    [
        "given f = 1 + O(h^2)",
        "given f <= 2^O[r](n)",
        "given f >= 1 - O(h)",
        "given f <= exp(-Omega(n))",
        "given f <= h + o(1) as n -> inf uniformly",
        "given f -> -inf as n -> inf, h -> 0",
        "show f = (1 + o(1)) * n as n -> inf",
        "show f = n + Theta(sqrt(n))",
    ],
)
def test_a_line_is_printed_once_and_as_it_was_written(line):
    block = checked(f"param r; large n; small h; real f; {line}; show h <= 1").block
    assert statement_lines(block.statement).count(line) == 1


@pytest.mark.parametrize(
    ("given", "logs"),
    [
        ("x <~ n", "1"),
        ("x <~ n*log(n)^3*sqrt(log(1/h))", "log(n)^3 * sqrt(log(1/h))"),
        ("x <~ n*log(n/h)", "log(n) * log(1/h)"),
        ("x <~ n*poly(log(n))*log(1/h)", "log(1/h) * poly(log(n))"),
    ],
)
def test_the_hidden_logs_are_the_least_that_suffice(given, logs):
    [theorem] = report_json(report(f"large n; small h; given {given}; show x = Otilde(n)"))["theorems"]
    assert theorem["goals"][0]["hidden_logs"] == [logs]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("param c; assume c > 0; small h; given x <~ h; choose c; show c*x <= h", "choose c small enough"),
        ("param C; small h; given x <~ h; choose C; show x <= C*h", "choose C large enough"),
        ("param c; assume c > 0; small h; given x <= 2*h; choose c; show c*x <= h", "choose c = 1/2"),
        ("small h, eps; given x <~ h; choose h; show x <= eps", "choose h = eps/C_givens"),
    ],
)
def test_the_verdict_says_what_was_chosen(body, words):
    found = checked(body)
    assert any(line.startswith(words) for line in findings(found.block, found.outcome))


@pytest.mark.parametrize("dropped", ["bounded", "constants"])
def test_a_certificate_needs_its_chosen_values(dropped, tmp_path):
    source = tmp_path / "t.bnd"
    source.write_text("theorem t { param C; small h; given x <~ h; choose C; show x <= C*h }", "utf-8")
    assert main(["certify", str(source), "-o", str(tmp_path)]) == 0
    [file] = tmp_path.glob("*.json")
    whole = json.loads(file.read_text("utf-8"))
    file.write_text(json.dumps({key: value for key, value in whole.items() if key != dropped}), "utf-8")
    assert main(["recheck", str(file)]) != 0


@pytest.mark.parametrize("bound", ["poly(d)*h", "h*d^s", "h provided h*d <~ 1"])
def test_a_choice_that_needs_a_hidden_constant_is_not_refuted(bound):
    body = f"slack s; large d; small h, eps; given x <~ {bound}; choose h; show x <= eps"
    assert checked(body).verdict != "refuted"


def test_a_name_that_a_given_introduces_wins_over_an_order():
    assert (
        checked("small h; given o(j) <~ h; given Theta <~ h; show o(2) + 2*Theta(1 + h) <~ h").verdict
        == "proved"
    )


@pytest.mark.parametrize("tolerance", ["h", "err", "zero", "N_givens"])
def test_a_tolerance_is_positive_and_is_fixed_before_the_choices(tolerance):
    statement = checked("small eps, h; given err -> 0 as h -> 0; choose h; show err <= eps").block.statement
    terms = {name.name: name for name in variables(*statement.terms(), REACH)} | {"zero": ZERO}
    assert with_constants(statement, (), True, terms["eps"]).hypotheses != statement.hypotheses
    with pytest.raises(Rejected):
        with_constants(
            statement, (), True, terms[tolerance] + (ZERO if tolerance == "zero" else terms["eps"])
        )


def test_a_constant_that_does_not_read_back_is_withheld(monkeypatch):
    monkeypatch.setattr(reading_back, "text", lambda term: text(term).replace("1/2", "2"))
    found = checked("param c; assume c > 0; small h; given x <= 2*h; choose c; show c*x <= h")
    assert found.verdict == "proved"
    assert found.outcome.withheld
    assert not found.outcome.constants
