import json
import re
from pathlib import Path

import pytest

from bnd.cli import main
from bnd.derivation.checking import check
from bnd.derivation.repairs.advising import MAX_BLOCKS, advised
from bnd.derivation.repairs.trials import edited

CASES = Path(__file__).parent.parent / "cases"
ORDER = "param a; assume a > 0; small eps, h; given error <~ h^a; choose h = eps; show error <~ eps"


def advice_on(source, file="t.bnd", **options):
    """Also checks that each edit, made alone, gives a file in which all is proved."""
    report = advised(check([file], texts={file: source}), **options)
    assert not report.errors
    found = report.theorems[-1].advice
    for advice in found:
        mended = check([file], texts={file: edited(source, advice.edits)})
        assert mended.ok, edited(source, advice.edits)
    return found


def sources(lines, **options):
    return [(advice.kind, advice.source) for advice in advice_on(f"theorem t {{ {lines} }}", **options)]


def test_the_printed_choice_of_c23():
    path = str(CASES / "paper.bnd")
    report = advised(check([path]), expected=True)
    [printed] = [checked for checked in report.theorems if checked.block.name == "theorem_4_2_as_printed"]
    condition, rate, choice = printed.advice
    assert (condition.kind, condition.source) == ("condition", "s + 1 > 2*r")
    assert rate.kind == "rate"
    assert choice.source.startswith("M = ")
    assert len(choice.edits) == 1


def test_all_three_repairs():
    assert sources(ORDER) == [
        ("condition", "a >= 1"),
        ("rate", "error <~ eps^a"),
        ("choice", "h = eps^(1/a)"),
    ]


@pytest.mark.parametrize(
    ("lines", "condition"),
    [
        ("param a, k; assume a >= 0; large N; show log(N)^k <~ N^a", "a > 0"),
        ("param k; large N; show N * log(N)^k <~ N * log(N)", "k <= 1"),
        ("param a, b; small h; large N; show h^a * N^b <~ h * N", "a >= 1, b <= 1"),
        ("param a; positive x; show x^a <~ x^2", "a = 2"),
        ("param p, q; assume p > 1, q > 1; large x, y; show x * y <~ x^p + y^q", "p*q >= p + q"),
        ("param a; assume a > 0; large N, M; assume N <~ M^2; show N^a <~ M", "2*a <= 1"),
        ("param a, b; assume a > 0, b > 0; large x; show exp(-a*x) <~ exp(-b*x)", "a >= b"),
        ("param a; slack sigma; large N; given size <~ N^(1 + sigma); show size <~ N^a", "a > 1"),
        ("param a; slack sigma; large N; given size <~ N^(a + sigma); show size <~ N^(2 + sigma)", "a <= 2"),
        ("param a, b; small h; show h^a * log(1/h) <~ h^b when a >= b", "a > b"),
        ("param p; assume p > 0; small eps, h; choose h; show h^p <~ eps; show h^-2 <~ 1/eps", "p >= 2"),
    ],
)
def test_conditions(lines, condition):
    assert ("condition", condition) in sources(lines)


def test_a_condition_that_nothing_meets_is_not_offered():
    assert [kind for kind, _ in sources(ORDER.replace("a > 0", "0 < a < 1"))] == ["rate", "choice"]


@pytest.mark.parametrize(
    ("lines", "rate"),
    [
        ("small h, k; given error <~ h^2 + k + h*k; show error <~ h * k", "error <~ h^2 + k"),
        ("large n; given cost >~ n; show cost >~ n^2", "cost >~ n"),
        ("large n; given cost >~ n; show n^2 <~ cost", "n <~ cost"),
        ("large n; given cost <~ n^3; show n^2 >~ cost", "n^3 >~ cost"),
        (r"small h; given e <~ h; show $e \lesssim \left(h^{2}\right)$", "e <~ h"),
        ("small h; given error <~ h; show error = O(h^2)", "error = O(h)"),
        ("large d, n; given error <~ poly(d) / n; show error <~ 1/n", "error <~ poly(d)/n"),
        ("small h; given error <= 3*h; show error <= 2*h", "error <= 3*h"),
        ("param r, d; assume r > d; small h; given e <~[r, d] h; show e <~[r] h", "e <~[r, d] h"),
        ("small eps; large N; choose N; show 1/N <~ eps; show N <~ eps^(-1/2)", "N <~ 1/eps"),
    ],
)
def test_rates(lines, rate):
    assert ("rate", rate) in sources(lines)


def test_nothing_is_offered_that_only_repeats_the_goal():
    assert sources("large N, M; show log(M) <~ N") == []


def test_a_steps_assumption_and_binding():
    scheme = "kind k { error }\nestimate e: k { param r; assume r >= 2; small h; given error <~ h^r }\n"
    [side] = advice_on(scheme + "theorem t { param r; assume r > 0; path e; show error <~ 1 }")
    assert side.source == "r >= 2"
    found = advice_on(scheme + "theorem t { small eps; path e(r = 2, h = sqrt(eps)); show error <~ eps^4 }")
    assert [advice.source for advice in found] == ["error <~ eps", "h = eps^2"]


@pytest.mark.parametrize(
    ("file", "margin", "opening", "closing"),
    [("t.md", "> ", "```bnd", "```"), ("t.tex", "% ", r"\begin{bnd}", r"\end{bnd}")],
)
def test_edits_keep_a_manuscripts_markup(file, margin, opening, closing):
    rows = [opening, "theorem t {", *ORDER.split("; "), "}", closing]
    source = "".join(f"{margin}{row}\n" for row in rows)
    condition, _, _ = advice_on(source, file)
    assert f"\n{margin}assume a >= 1\n{margin}small" in edited(source, condition.edits)


def test_refute_blocks_are_repaired_on_request_only():
    report = check(["t.bnd"], texts={"t.bnd": f"refute t {{ {ORDER} }}"})
    assert not advised(report).theorems[0].advice
    assert len(advised(report, expected=True).theorems[0].advice) == 3


def test_the_effort_of_a_run_is_bounded():
    source = "".join(
        f"theorem t{i} {{ small h; given e <~ h; show e <~ h^2 }}\n" for i in range(MAX_BLOCKS + 2)
    )
    report = advised(check(["t.bnd"], texts={"t.bnd": source}))
    assert [len(checked.advice) for checked in report.theorems] == [1] * MAX_BLOCKS + [0, 0]


@pytest.mark.parametrize(
    ("lines", "spare"),
    [
        ("small h; given e <~ h^2; show e <~ h", [("sharper", "e <~ h^2")]),
        ("large n; given e <~ n; show e <~ n * log(n)", [("sharper", "e <~ n")]),
        ("small h; given e <~ h^2 + h; show e <~ h", []),
        ("slack s; small eps, h; given e <~ h; choose h = eps^(1 + s); show e <~ eps", []),
        ("small h; given e <~ h; given c <~ 1/h; show e <~ h", [("unused", "given c <~ 1/h")]),
        ("param a; assume 0 < a < 1; small h; show h^a + 1 <~ 1", [("unused", "assume a < 1")]),
        ("param a; assume a > 1, a > 2; small h; show h^a + h <~ h", [("unused", "assume a > 1")]),
        ("param a; assume a > 0; small h; given e <~ h^(1/a); show e <~ h^(1/a)", []),
    ],
)
def test_sharpness(lines, spare):
    assert sources(lines, sharp=True) == spare
    assert sources(lines) == []


def test_repairs_reach_the_terminal_and_json(tmp_path, capsys):
    path = tmp_path / "t.bnd"
    path.write_text(f"theorem t {{ {ORDER} }}")
    assert main(["check", str(path)]) == 1
    assert "= repair: it holds if `a >= 1`" in capsys.readouterr().out
    main(["check", "--json", str(path)])
    _, rate, _ = json.loads(capsys.readouterr().out)["theorems"][0]["advice"]
    [edit] = rate["edits"]
    assert (path.read_text()[edit["column"] - 1 : edit["end_column"] - 1], edit["text"]) == ("eps", "eps^a")


def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    pattern = r"```bnd\n(refute steps.*?)```\s*```console\n\$ bnd (.*?)\n(.*?)```"
    source, command, printed = re.search(pattern, manual, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    Path("steps.bnd").write_text(source)
    assert main(command.split()) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("lines", "kind", "source"),
    [
        ("small h; show exp(h) <= 1 + h + 0.7*h^2", "rate", "exp(h) <= 1 + h + 0.72*h^2"),
        ("small h; show exp(h) <= 1 + h + 0.7*h^2", "condition", "h <= 0.93"),
        ("small h; show exp(h) <= 1 + h + 0.7*h^2", "threshold", "as h -> 0"),
        ("positive a, b; quantity x; given x <= a*sqrt(x) + b; show x <= a^2 + b", "rate", "x <= a^2 + 2*b"),
        ("small x; show ln(1 + x) >= x - 0.49*x^2", "rate", "ln(1 + x) >= x - 1/2*x^2"),
        ("real x, y; given x^2 + y^2 <= 1; show 3*x + 4*y <= 4.99", "rate", "3*x + 4*y <= 5"),
        ("positive x; show ceil(x) <= 2*x", "condition", "x >= 1/2"),
        ("large n: int; show 10*n <= n^2", "condition", "n >= 10"),
        ("small h; quantity e; given e <~ h*e + h^2; show e <~ h^2", "threshold", "as h -> 0"),
        (
            "quantity a[k]; given a[k] <= 5/k for k >= 1; show a[k] <= 1 for k >= 1",
            "threshold",
            "as k -> inf",
        ),
        ("small h; show exp(h) = 1 + h + O(h^3)", "rate", "exp(h) = 1 + h + O(h^2)"),
        ("small h; show exp(h) = 1 + h + o(h^2)", "rate", "exp(h) = 1 + h + O(h^2)"),
        ("large n; real f; given f = n + O(1); show f^2 = n^2 + O(1)", "rate", "f^2 = n^2 + O(n)"),
        ("large n; quantity c; given c <= 2^O(n^2); show c <= 2^O(n)", "rate", "c <= 2^O(n^2)"),
        (
            "large n; small h; real f; given f = 1 + O(h + 1/n); show f = 1 + O(h)",
            "rate",
            "f = 1 + O(h + 1/n)",
        ),
        ("large n: int; show (1 + 1/n)^n -> 1", "rate", "(1 + 1/n)^n -> exp(1)"),
    ],
)
def test_constants_thresholds_and_remainders(lines, kind, source):
    assert (kind, source) in sources(lines)


def test_a_choice_out_of_its_range_gets_the_condition_that_keeps_it_there():
    source = (
        "theorem t { large T, K; small eta; assume K >= 2; given R <= log(K)/eta + eta*T"
        "; choose eta = sqrt(log(K)/T); show R <= 2*sqrt(T*log(K)) }"
    )
    [theorem] = advised(check(["t.bnd"], texts={"t.bnd": source})).theorems
    first = theorem.advice[0]
    assert (first.kind, first.source) == ("condition", "sqrt(ln(K)/T) <= 1")
    assert check(["t.bnd"], texts={"t.bnd": edited(source, first.edits)}).ok


def test_a_sequence_under_a_sum_is_not_taken_for_a_scale():
    names = "param a; assume a > 0; small h; large N: int; assume N*h <= 1; quantity u[k]"
    lines = "given e <~ h^a*sum(k = 1..N, u[k]); show e <~ h*sum(k = 1..N, u[k])"
    assert ("condition", "a >= 1") in sources(f"{names}; {lines}")
