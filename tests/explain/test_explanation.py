"""`bnd explain`: what the proofs say, that their LaTeX compiles, and that their shortcuts are sound."""

import random
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from checked_once import CASES, LIBRARY, SHIPPED, report_of
from printed_links import printed_links

from bnd.analysis.order import varying
from bnd.cli import main
from bnd.derivation.checking import check
from bnd.kernel.context import Context
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, TWO, exp, floored_log, mul, number, variable
from bnd.render.explanation import document, explain
from bnd.render.explanation.sizes import Exponents, Sizes
from bnd.render.failures import failures
from bnd.search.decide import decide

ROOT = Path(__file__).parents[2]
SOURCES = [*CASES, *SHIPPED]
needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def blocks_in(path):
    return report_of(path).checked.values()


def explained(body, keyword="theorem", latex=False):
    report = check(["t.bnd"], texts={"t.bnd": f"{keyword} t {{\n{body}\n}}"})
    assert report.ok
    return explain(report.theorems[0], latex)


def compiled(tex, folder):
    (folder / "proofs.tex").write_text(tex, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "proofs.tex"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    return result.stdout


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_each_goal_is_argued_and_each_label_and_letter_is_introduced(path):
    proved = [checked for checked in blocks_in(path) if checked.verdict == "proved" and checked.block.goals]
    assert proved
    for checked in proved:
        statement, _, proof = explain(checked).partition("\nProof.\n")
        assert set(re.findall(r"\(H\d+\)", proof)) <= set(re.findall(r"\(H\d+\)", statement))
        assert set(re.findall(r"\(G\d+\)", proof)) == set(re.findall(r"\(G\d+\)", statement))
        defined = set(re.findall(r"(?m)^ +(\(\d+\)) [A-Z]", proof))
        assert set(re.findall(r"(?<=\s)\(\d+\)", proof)) == defined, proof
        idle = re.findall(r"\S\^0\b|[ (]0 ?[*/]| - 0\b|max\(1, log|\0", proof)
        assert [own for own in idle if "^" not in own or own not in statement] == [], proof  # as U^0 is
        inner = re.findall(r"@|\btiny\b|\bmargin\b|degree \d|\b1000000\b|index\(", proof)
        assert [word for word in inner if word not in statement] == [], proof


@needs_tex
@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_the_latex_compiles(path, tmp_path):
    tex = document(explain(checked, latex=True) for checked in blocks_in(path))
    assert re.findall(r"\\usepackage.*", tex) == [r"\usepackage{amsmath,amsthm}"]
    assert r"\begin{proof}" in tex
    compiled(tex, tmp_path)


PROOFS = [
    (
        "param s; assume s > 0; slack sigma; small eps; large M: int\n"
        "given e <~ log(M) * M^-s; choose M = eps^-((1 + sigma)/s); show e <~ eps",
        ["e <~ log(M) * M^-s <~ log(1/eps) * eps^(sigma + 1) <~ eps", "sigma > 0 and a power outweighs any"],
    ),
    (
        "small eps; large d, m; given e <~ poly(d)*x/m; given x <~ poly(d)\n"
        "choose m = poly(d)/eps; show e <~ eps",
        ["e <~ poly(d)/m <~ eps", "the degree in the choice of m is large enough"],
    ),
    (
        "slack s; large N; given e <~ N^(1 + s); show e^3 <~ N^(3 + s)",
        ["for every s' > 0", "Take s' > 0 small enough.", "e^3 <~ N^(3*(s' + 1)) <~ N^(s + 3)"],
    ),
    (
        "small eps; large M; given e <~ log(M)/M; choose M = log(1/eps)/eps; show e <~ eps",
        ["log(M) <~ log(1/eps)"],
    ),
    (
        "small h, k; given e <~ h provided k <~ h; choose k = h^2; show e <~ h",
        ["k <~ h^2 <~ h, since h <= 1. So (H1) applies.", "By (H1), e <~ h."],
    ),
    (
        "large x, y; show x*y <~ x^2 + y^2",
        ["Young's inequality for x^2 and y^2, with the weights 1/2 and 1/2"],
    ),
    (
        "param p; assume p > 1; positive x, y; show x*y <= x^p/p + (1 - 1/p)*y^(p/(p - 1))",
        ["Young's inequality for x^p and y^(p/(p - 1)), with the weights 1/p and (p - 1)/p"],
    ),
    ("large x, y, z; show x*y*z <~ x^2 + y^3 + z^6", ["with the weights 1/2, 1/3 and 1/6"]),
    ("small h; given e <= 3*h^2; show e <= 3*h", ["By (H1), e <= 3 * h^2 <= 3 * h"]),
    ("small eps, h; given e <~ h^2 + eps^3/h^4; choose h; show e <~ eps", ["Choose h = sqrt(eps)"]),
    ("large n: int; given e <~ sum(j = 0..n, 2^j); show e <~ 2^n", ["sum(j = 0..n, 2^j) <~ 2^n"]),
    (
        "param p; assume p > 1; large n: int; given e <~ sum(j = 1..n, n/j + j^-p + j); show e <~ n^2",
        ["sum(j = 1..n, 1/j) <~ log(n)", "<~ 1 (as p - 1 > 0)", "sum(j = 1..n, j) <~ n^2"],
    ),
    (
        "large n: int; given e*sum(k = 1..n, k^(-1/2)) <~ sum(k = 1..n, 1/k); show e <~ log(n)/sqrt(n)",
        ["sum(k = 1..n, 1/k) <~ log(n)", "sqrt(n) <~ sum(k = 1..n, k^(-1/2))"],
    ),
    ("large n: int; given e <~ n; show e <~ sum(k = 1..n, k)/n", ["using n^2 <~ sum(k = 1..n, k)"]),
    (
        "param s; assume s > 0; small t; large J: int; show sum(j = 0..J, 2^(j*s)*exp(-t*4^j)) <~ t^(-s/2)",
        ["t^(-s/2), as it grows like a power of t * 2^(2 * j) until that reaches 1"],
    ),
    (
        "param s; assume s > 1/2; large N: int; quantity c[k]; given c[k] <~ k^-s for k >= 1\n"
        "given e^2 <= sum(k = N + 1..inf, c[k]^2); show e <~ N^(1/2 - s)",
        ["e <~ sqrt(sum(k = N + 1..inf, k^(-2*s))) <~ N^(1/2 - s)", "by the integral test, as 2*s - 1 > 0"],
    ),
    (
        "small h; large n: int; quantity V[k], G[k]; given V[k + 1] <= V[k] - h*G[k] + O(h^3) for k >= 0\n"
        "given V[0] <~ 1; show min(k = 0..n - 1, G[k]) <~ 1/(n*h) + h^2",
        ["min(k = 0..n - 1, G[k]) * n <= sum(j = 0..n - 1, G[j])", "by the definition of the minimum"],
    ),
    (
        "large T, S; given R <~ sqrt(S*V) + S^2; given V <~ T + R; show R <~ sqrt(S*T) + S^2",
        ["absorbs the lower powers of R in R <~ sqrt(S * (T + R)) + S^2"],
    ),
    (
        "param a; assume a > 0; large N; positive h; given e <~ exp(-a/h) + exp(-N*h)\n"
        "choose h = sqrt(a/N); show e <~ exp(-sqrt(a*N))",
        ["e <~ exp(-a/h) + exp(-N * h) <~ exp(-sqrt(a * N))"],
    ),
    (
        "small eps, delta; large n: int; given p <= 2*exp(-2*n*eps^2)\n"
        "choose n = ln(2/delta)/(2*eps^2); show p <= delta",
        ["p <= 2 * exp(-2 * n * eps^2) <= delta, using the choice of n"],
    ),
    (
        "positive a, M; quantity b, d; given a*d^2 <= M*b*d; given e <= b + d; show e <= (1 + M/a)*b",
        ["By (H2) and (H1), e <= b + d <= "],
    ),
    (
        "param q; assume 0 < q < 1; large n: int; quantity a[k]; given a[k] <~ q^k for k >= 0\n"
        "show sum(k = n..inf, a[k]) <~ q^n",
        ["sum(k = n..inf, q^k) <~ q^n, as its terms fall geometrically"],
    ),
    ("small h; given e <~ h*e + h^2; show e <~ h^2 as h -> 0", ["absorbs the terms with e), e <~ h^2"]),
    (
        "quantity a, b; small h; given e <~ x + h; given x <~ a*h; given x <~ b; show e <~ h + min(a, b/h)*h",
        ["each argument of min(a, b/h) in turn. By (H1) and (H2), e <~"],
    ),
    ("param eta; assume eta > 0; large N; show log(log(N)) <~ log(N)^eta", ["Take eta_1 > 0 small"]),
    ("small h; given x <= x/2 + h + h^2; show x <~ h", ["absorbs the multiple of x), x <~ h"]),
    (
        "positive K; quantity x, g; given x^2 <~ K*x^(3/2)*g + g^4; show x <~ K^2*g^2 + g^2",
        ["Young's inequality absorbs the lower powers of x"],
    ),
    ("positive a, b; show a*b <= a^3/3 + b^(3/2)", ["Young's inequality for a^3 and b^(3/2)"]),
    (
        "positive c; quantity u, v; given w <= u*v; show w <= c*u^2 + v^2/(4*c)",
        ["By (H1), w <= u * v <= c * u^2 + v^2/(4 * c), using Young's inequality"],
    ),
    ("large n: int; given e <~ sum(k = 1..n, log(k)); show e <~ n^2", ["log(k)) <~ n * log(n) <~ n^2"]),
    (
        "large n; given e <~ n^(-1/2) + 1/n; show e -> 0 as n -> inf",
        ["e <~ n^(-1/2). The last of these tends"],
    ),
    ("large n; given e <~ n^3*exp(-sqrt(n)); show e <~ 1/n", ["an exponential outweighs any power"]),
    (
        "small h, k; assume k <~ h^2; given e <~ k/h + h^2; show e <~ h",
        ["e <~ k/h + h^2 <~ h", "k/h <~ h (by (H1))"],
    ),
    ("large N; given x <= ln(N); show x <~ log(N)", ["Write log(x) for max(1, ln(x))."]),
    ("large A; given x <~ ln(A) - 0; show x <~ A", ["(H1) x <~ ln(A) Then"]),
    (
        "param q; assume 0 < q < 1; quantity x[k]; given x[k + 1] <= q*x[k] for k >= 0\n"
        "show x[k] <= q^k*x[0] for k >= 0",
        ["induction on k. Base: let k = 0.", "Step: let k >= 1.", "the induction hypothesis at k - 1"],
    ),
]


@pytest.mark.parametrize(("body", "said"), PROOFS)
def test_a_proof_says_what_a_referee_needs(body, said):
    words = " ".join(explained(body).split())
    assert [phrase for phrase in said if phrase not in words] == [], words
    assert "Case" not in words


def test_the_order_of_a_sum_makes_cases_where_its_sign_is_open():
    body = "param p; large n: int; given e <~ sum(k = 1..n, k^p); show e <~ log(n)*(1 + n^(p + 1))"
    words = " ".join(explained(body).split())
    assert re.findall(r"e <~ sum\(k = 1..n, k\^p\) <~ (.*?) <~", words) == ["1", "log(n)", "n^(p + 1)"]


def test_a_square_is_not_bounded_by_one_side_of_its_base():
    words = explained("real x; positive b; given x <= b; given -x <= b; show x^2 <= b^2").partition("Proof.")[
        2
    ]
    assert "(H1)" in words and "(H2)" in words


def test_what_holds_only_if_the_claim_fails_comes_after_that_is_supposed():
    words = " ".join(explain(shipped(ROOT / "theorems" / "standard", "quadratic_decrease")).split())
    assert re.search(r"Step: let k >= 2\. Suppose instead that .* a contradiction, by .* multiplying", words)


def test_what_holds_in_one_case_is_stated_in_that_case():
    words = " ".join(explain(shipped(ROOT / "tests" / "cases" / "special.bnd", "pascal")).split())
    assert "Suppose that k - (n + 1) >= 1. This follows from binom(n + 1, k) <= 0" in words


def shipped(path, name):
    return next(checked for checked in blocks_in(path) if checked.block.name == name)


@pytest.mark.parametrize(
    ("path", "name", "most", "said", "unsaid"),
    [
        (LIBRARY, "theorem_4_2", 50, "(G1) error <~ eps", r"Case|differences\.|\^k_"),
        (
            ROOT / "tests" / "cases" / "proofs.bnd",
            "advanced_composition",
            20,
            "<= eps/2 + (eps^2)/4",
            "deriv",
        ),
        (ROOT / "tests" / "cases" / "proofs.bnd", "lasso_fast_rate", 26, "Solving this for", "instead"),
        (
            ROOT / "tests" / "cases" / "exact.bnd",
            "conditioning_on_success",
            22,
            "using (H1) and (H5)",
            "instead",
        ),
        (ROOT / "tests" / "cases" / "recursions.bnd", "to_zero", 20, "<~ q^k + 1/k", "Case|pigeonhole"),
        (ROOT / "theorems" / "examples", "crank_nicolson", 30, "<~ tau^2 + h^2", r"instead|\beta\b"),
        (ROOT / "theorems" / "standard", "chung", 75, "the induction hypothesis at j - 1", "Case|abs"),
        (
            ROOT / "tests" / "cases" / "sums.bnd",
            "mlmc_sum_over_levels",
            60,
            "eps^-2 * S^2",
            "Case|pigeonhole",
        ),
    ],
)
def test_a_long_certificate_makes_a_short_proof(path, name, most, said, unsaid):
    words = explain(shipped(path, name))
    assert len(words.splitlines()) <= most
    assert said in " ".join(words.split())
    assert not re.search(unsaid, words)


@pytest.mark.parametrize(
    ("path", "names"),
    [
        (LIBRARY, ["theorem_4_2", "theorem_4_6", "corollary_3_8"]),
        (ROOT / "tests" / "cases" / "sums.bnd", ["mlmc_sum_over_levels"]),
        (ROOT / "tests" / "cases" / "conditions.bnd", ["explicit_heat_cfl"]),
    ],
)
def test_the_checker_proves_each_printed_link(path, names):
    for name in names:
        links = printed_links(shipped(path, name))
        assert len(links) > 4
        assert [claim for claim, verdict in links if verdict != "proved"] == []


def test_a_given_that_only_renames_is_left_out():
    source = """
        lemma first { small h; given error <~ h }
        theorem t { small h; use first; given total <~ first.error; given cost <~ total/h; show cost <~ 1 }
    """
    words = explain(check(["t.bnd"], texts={"t.bnd": source}).theorems[-1])
    assert "(H2) cost <~ total/h" in words
    assert "(H3)" not in words and "first.error" not in words


def test_an_unused_given_is_left_out():
    assert "spare" not in explained("small h; given spare <~ 1; given e <~ h; show e <~ 1")


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("small h; given e <~ h; show e <~ h^3", "it is too large by the factor h^-2"),
        ("small h; given e <= 2*h; show e <= h", "the left side is"),
        ("small eps, h; given e <~ h + eps/h; choose h; show e <~ eps", "For no choice of h"),
    ],
)
def test_a_refuted_block_gets_its_counterexample(body, said):
    words = " ".join(explained(body, "refute").split())
    assert words.startswith("Claim t.")
    assert "Proof" not in words
    assert said in words


def test_a_refuted_recursion_has_only_its_own_hypotheses_and_a_sentence_for_its_floor():
    words = explained(
        "small h; large n: int; quantity e[k]; given e[k + 1] <= (1 - h)*e[k] + h^2 for k >= 0\n"
        "given e[0] <~ 1; choose h = log(n)/n; show e[n] <~ 1/n",
        "refute",
    )
    assert "(H2)" in words and "(H3)" not in words
    assert "meet the hypotheses have exp(-h * n) + h <~ e[n] far out." in " ".join(words.split())


def test_a_ratio_that_is_called_bounded_is_bounded():
    """The last step of a chain is worked out afresh, so it is compared with the checker."""
    rng, h, n = random.Random(1), variable("h", "small"), variable("n", "large")
    logs = [floored_log(x) for x in (n, ONE / h, n / h, n**TWO, n * h + TWO, exp(n), floored_log(n) * n)]
    called = 0
    for _ in range(150):
        ratio = mul(
            *[x ** number(rng.choice([-2, -1, 1])) for x in (*rng.sample(logs, 2), rng.choice([h, n, ONE]))]
        )
        statement = Statement((), (), (), (Goal(Claim(ratio, "<~", ONE)),))
        context = Context(statement, Forms())
        if Sizes(context, []).bounded(Exponents(context), varying(context.forms.log(ratio))) is not None:
            called += 1
            assert decide(statement).verdict == "proved", ratio
    assert called > 30


def test_the_latex_is_what_an_author_would_write():
    tex = explained("small h, d; given E <~ h^2 + d/h; choose h = d^(1/3); show E <~ d^(2/3)", latex=True)
    assert "\\begin{equation}\n  E \\lesssim h^{2} + \\frac{d}{h}. \\tag{H1}\n\\end{equation}" in tex
    assert "Let $d \\le 1$ be" in tex and "for every positive real number $h \\le 1$" in tex
    assert not re.search(r"skip|noindent|\\par|range|replaced", tex)


def test_a_hypothesis_that_is_too_long_for_a_display_may_break():
    terms = " + ".join(f"h^{n}" for n in range(1, 30))
    assert r"\item[(H1)] $E" in explained(f"small h; given E <~ {terms}; show E <~ h", latex=True)


def test_clamping_is_told_where_it_can_happen():
    words = explained("small h, d; given E <~ h; choose h = 2*d; show E <~ d")
    assert "A value of h above 1 is replaced by 1" in words and "Keeping to the range changes h" in words


def test_a_repeated_parameter_is_a_power():
    assert "x <= C^2 * h" in explained("param C; small h; given x <= C*C*h; show x <= C*C*h")


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("large K; small eta; choose eta = K; show eta <~ K", "`small eta` says that `eta` is at most 1"),
        ("small h; large T; choose T = h; show h <~ T", "declare `positive T`"),
        ("param A; assume A > 0; given X <~ A; show X <~[] A", "the constant of a given may grow"),
    ],
)
def test_a_refutation_names_the_declaration_behind_it(body, says):
    [checked] = check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"}).theorems
    assert any(says in note for failure in failures(checked) for note in failure.notes)


HOSTILE = r"<script>alert(1)</script> & 50% $x_1 ] \input{x} {0} #1 ^^M é ą 中 α ≤ 😀"


def test_a_users_text_stays_text():
    body = f'small h; given e <~ h cite "{HOSTILE}"; show e <~ 1'
    assert HOSTILE in " ".join(explained(body).split())
    tex = explained(body, latex=True)
    assert r"\& 50\% \$x\_1 ] \textbackslash{}input\{x\} \{0\} \#1" in tex
    assert r"\'{e} (U+0105) (U+4E2D) \ensuremath{\alpha}" in tex


@needs_tex
def test_a_users_text_compiles(tmp_path):
    source = (
        f'theorem é_1 "{HOSTILE}" {{ small größe; given 误差 <~ größe cite "{HOSTILE}"; show 误差 <~ 1 }}'
    )
    [checked] = check(["t.bnd"], texts={"t.bnd": source}).theorems
    compiled(document([explain(checked, latex=True)]), tmp_path)


def test_the_manual_shows_what_the_commands_print(tmp_path, monkeypatch, capsys):
    manual = (ROOT / "docs" / "proofs.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("rate.bnd").write_text(re.search(r"```bnd\n(.*?)```", manual, re.DOTALL)[1])
    examples = re.findall(r"^\$ bnd (.*?)\n(.*?)(?=^\$|^```)", manual, re.DOTALL | re.MULTILINE)
    assert len(examples) == 3
    for command, printed in examples:
        assert main(shlex.split(command)) == 0
        assert capsys.readouterr().out == printed


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "two.bnd"
    path.write_text("theorem good { small h; show h <~ 1 }\ntheorem bad { small h; show 1 <~ h }\n")
    return path


def test_one_theorem_can_be_picked(source, capsys):
    assert main(["explain", str(source)]) == 1
    assert "Claim bad" in capsys.readouterr().out
    assert main(["explain", str(source), "--theorem", "good"]) == 0
    assert "bad" not in capsys.readouterr().out
    assert main(["explain", str(source), "--theorem", "god"]) == 2
    assert "did you mean good?" in capsys.readouterr().err


def test_a_failed_run_damages_no_file(source):
    out, before = source.with_suffix(".tex"), source.read_text()
    assert main(["explain", str(source), "-o", str(source)]) == 2
    assert source.read_text() == before
    main(["explain", str(source), "-o", str(out)])
    written = out.read_text()
    assert written.startswith(r"\documentclass")
    source.write_text("theorem {")
    assert main(["explain", str(source), "-o", str(out)]) == 2
    assert out.read_text() == written


def test_a_long_path_is_explained():
    givens = "\n".join(f"given x{i} <~ x{i + 1} + h" for i in reversed(range(200)))
    words = explained(f"small h; given x200 <~ h\n{givens}\nshow x0 <~ h")
    assert "(H201)" in words.partition("Proof.")[2]
    assert len(words) < 100_000
