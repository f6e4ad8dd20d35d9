"""A pasted block gets one error for all that it has not declared, and each of its edits mends the block."""

import pytest

from bnd.derivation.checking import check
from bnd.elaborate.project import load
from bnd.render.json_report import error_json


def block(lines, margin=""):
    return "\n".join(margin + row for row in ["theorem t {", *[f"  {x}" for x in lines.split("; ")], "}"])


def errors(text, file="t.bnd"):
    return load([file], {file: text}).errors


def applied(text, fix):
    rows = text.split("\n")
    for span, new in sorted(fix.edits, reverse=True):
        row = rows[span.line - 1]
        rows[span.line - 1] = row[: span.column - 1] + new + row[span.end_column - 1 :]
    return "\n".join(rows)


# Lines, and what is proposed for them.
PASTED = [
    (
        r"given \|e^{n+1}\| \le (1 + C\tau) \|e^n\|; show \|e^N\| \lesssim \|e^0\|",
        r"`param C; assume C > 0; small \tau; large N: int`, and `for n >= 0` to line 2",
    ),
    (
        r"given E^{n+1} \le E^n + \Delta t h^{2p}; assume N \Delta t \le T; show E^N \lesssim E^0 + h",
        r"`param p, T; assume p, T > 0; small \Delta t, h; large N: int`, and `for n >= 0` to line 2",
    ),
    (
        r"given \|u\|_1 \le Ch^k |u|_{k+1}; given \|u\|_0 \le C_1h \|u\|_1; show \|u\|_0 <~ h |u|_{k+1}",
        "`param C, C_1; assume C, C_1 > 0; param k: int; assume k > 0; small h`",
    ),
    (
        r"given f(x_k) - f^* \le \rho (f(x_{k-1}) - f^*); show f(x_n) - f^* \le \rho^n (f(x_0) - f^*)",
        r"`param \rho; assume \rho > 0; large n: int; real f^*`, and `for k >= 1` to line 2",
    ),
    (
        r"given \frac{1}{n} \|v\| \le \lambda; choose \lambda = 1/n; show \|v\| \lesssim 1",
        r"`large n: int; positive \lambda`",
    ),
    (
        r"given w_{n+1} \le \eta_n w_n for n >= 0; show w_N \le DG",
        r"`large N: int; quantity \eta[k], DG`",
    ),
    (r"large n: int; given \|x_{k+1}\| \le \|x_k\|/2; show \|x_n\| \le \|x_0\|", "`for k >= 0` to line 3"),
    (r"given a_k \le \rho^k R^k for k >= 0; show a_0 <= 1", r"`param \rho; assume \rho > 0; quantity R^{n}`"),
    ("given x + y <= 1; show x <= 1", "`real x, y`"),
]


@pytest.mark.parametrize(("lines", "proposed"), PASTED)
def test_one_error_proposes_all(lines, proposed):
    [error] = errors(block(lines))
    assert f"add {proposed};" in error.hint
    assert errors(applied(block(lines), error.fixes[0])) == []


@pytest.mark.parametrize(
    ("given", "rewritten"),
    [
        (r"x \le C h^2", r"x \lesssim h^2"),
        (r"x \leq Ch^2", r"x \lesssim h^2"),
        (r"x <= C*h", r"x <~ h"),
        (r"x \ge \frac{C}{h}", r"x \gtrsim \frac{1}{h}"),
        (r"x ≤ C(h + \|f\|)", r"x ≲ (h + \|f\|)"),
        (r"x \le C h + 1", None),
        (r"x \le C^2 h", None),
        (r"x \le C h (1 + C)", None),
    ],
)
def test_an_undeclared_constant_may_be_hidden(given, rewritten):
    text = block(f"small h; given {given}; show x <~ 1")
    [error] = errors(text)
    assert ("`<~`" in error.hint) == bool(rewritten)
    expected = [block(f"small h; given {rewritten}; show x <~ 1")] * bool(rewritten)
    assert [applied(text, fix) for fix in error.fixes[:-1]] == expected


def test_a_generic_constant_is_one_error_and_is_first_offered_to_be_hidden():
    text = block(r"small h; given x \le C h y; given y \le C h; show x \le C h^2")
    [error] = errors(text)
    assert error.hint.startswith("write `<~` in place of `C`")
    assert [fix.title for fix in error.fixes] == ["Write `<~` in place of `C`", "Add `param C; assume C > 0`"]


def test_the_constant_of_a_recursion_is_first_offered_as_a_parameter():
    [error] = errors(block(r"quantity x_k; given x_{k+1} \le C x_k for k >= 0; show x_1 \le C x_0"))
    assert error.fixes[0].title == "Add `param C; assume C > 0`"


@pytest.mark.parametrize(
    "lines",
    [
        r"given X^2 \lesssim A X + B^2; show X \lesssim A + B",
        r"given X^2 \le C (A X + B^2); show X \le C (A + B)",
        "given X = O(A); show X = O(A + B)",
        "given X <~ A^p; show X <~ A^p + B",
        "small h; show A B <~ A^2 + B^2",
        "param A, B; assume A, B > 0; given X^2 <~ A X + B^2; show X <~ A + B",
        "param A, p, B; assume A, p, B > 0; given X <~ A^p; show X <~ A^p + B",
        "param A, B; assume A, B > 0; show A B <~ A^2 + B^2",
    ],
)
def test_what_a_constant_would_swallow_is_offered_as_a_scale(lines):
    text = block(lines)
    [error] = errors(text)
    assert "positive A, B" in error.fixes[0].title
    [checked] = check(["t.bnd"], texts={"t.bnd": applied(text, error.fixes[0])}).theorems
    assert checked.verdict == "proved"


@pytest.mark.parametrize(
    ("written", "readings"),
    [
        (r"\sqrt{\log K / T}", [r"\sqrt{\log(K)/T}", r"\sqrt{\log(K/T)}"]),
        ("K^1/2", ["K^(1/2)", "(K^1)/2"]),
        ("1/2T", ["(1/2)*T", "1/(2*T)"]),
    ],
)
def test_each_of_two_readings_is_an_edit(written, readings):
    text = block(f"large K, T; show {written} <~ K")
    [error] = errors(text)
    mended = [applied(text, fix) for fix in error.fixes]
    assert mended == [text.replace(written, reading) for reading in readings]
    assert errors(mended[0]) == []


def test_a_misspelt_word_is_not_declared():
    first, second = errors(block("given error <~ h + 1/N; show eror <~ 1"))
    assert "eror" not in first.hint
    assert second.hint == "did you mean `error`?"


def test_the_edit_keeps_the_margin_of_a_manuscript():
    text = "\\def\\dt{\\Delta t}\n% \\begin{bnd}\n" + block(r"given x \le \dt/N; show x <~ 1", "% ")
    text += "\n% \\end{bnd}\n"
    [error] = errors(text, "t.tex")
    mended = applied(text, error.fixes[0])
    assert "%   small \\Delta t\n%   large N: int\n%   given" in mended
    assert errors(mended, "t.tex") == []


def test_json_has_the_edit():
    [error] = errors("theorem t { given x <~ h; show x <~ 1 }")
    [fix] = error_json(error)["fixes"]
    [edit] = fix["edits"]
    assert (edit["line"], edit["column"], edit["end_column"], edit["text"]) == (1, 13, 13, "small h; ")


@pytest.mark.parametrize(
    ("lines", "says"),
    [
        ("param a; small h; given q <~ h^a; given q >~ h; show h <~ h^a", "hold at a = 2 as h -> 0,"),
        ("small h; large N; given q <~ h; given q >~ N*h^2; show q <~ 1", "hold at h = 1 as N -> inf,"),
        ("param L; small h; given q <~ L(w); show q <~ h", "`L(w)` is a product"),
    ],
)
def test_a_message_names_the_cause(lines, says):
    [error] = errors(block(lines))
    assert says in f"{error.message} {error.hint}"
