import doctest
import re
import subprocess
import sys
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pytest
import sympy
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

import bnd

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / "docs" / "python.md"
alpha, eps, p, q = sympy.symbols("alpha eps p q")


def test_the_manual():
    failed, attempted = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_importing_bnd_loads_nothing_heavy():
    code = "import bnd, sys; assert not {'sympy', 'lark', 'networkx', 'bnd.api'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(getattr(bnd, name) for name in dir(bnd))


def test_exponents_are_sympy_expressions():
    result = bnd.check(ROOT / "tests" / "cases" / "paper.bnd")
    assert result
    [goal] = result["theorem_3_9"].goals
    assert goal.exponents == {p: -sympy.Symbol("beta")}
    logs, sums = bnd.check_source(
        "theorem t { param alpha; assume alpha > 0; small eps\n"
        "show 1 <~ log(1/eps) / eps^(1/alpha) when alpha < 1; show eps <~ eps + eps^alpha }"
    )["t"].goals
    assert (logs.exponents, logs.when, sums.exponents) == ({eps: -1 / alpha}, alpha < 1, {})


def test_an_exponent_keeps_the_sign_of_a_log_s_argument():
    source = "theorem t { param alpha; assume 0 < alpha < 1; small eps; show 1 <~ eps^ln(1 - alpha) }"
    [goal] = bnd.check_source(source)["t"].goals
    assert goal.exponents == {eps: sympy.log(1 - alpha)}


def test_regimes():
    theorem = bnd.check_source(
        "theorem t { param p, q; assume p > 0, q > 0; small eps, h\n"
        "given e <~ h^p + h^q; given cost <~ 1/h; choose h; show e <~ eps; minimize cost }"
    )["t"]
    exponent = sympy.Piecewise(*[(regime.exponent, regime.when) for regime in theorem.regimes])
    assert [exponent.subs({p: 2, q: value}) for value in (1, 3)] == [1, sympy.Rational(1, 2)]
    assert "eps" in theorem.explain()


def test_errors(tmp_path):
    result = bnd.check_source("theorem t { small h; show g <~ h }")
    assert not result
    assert result.errors[0].span.column == 27
    for call in (lambda: result["t"], lambda: result.graph, result.svg):
        with pytest.raises(bnd.Error, match="`g` is unknown"):
            call()
    with pytest.raises(bnd.Error, match="no such file"):
        bnd.derive(tmp_path / "missing.bnd", "start")
    with pytest.raises(KeyError):
        bnd.check_source("lemma other { small h }")["t"]
    assert "no block" in bnd.check_source("").errors[0].message


def test_the_graph_has_names_and_verdicts(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.bnd").write_text(
            f"lemma same {{ small h; given e <~ h }}\ntheorem {name} {{ use same; show h <~ 1 }}"
        )
    graph = bnd.graph(tmp_path)
    assert graph.edges[f"{tmp_path / 'a.bnd'}:same", "a"] == {"role": "use"}
    assert sorted(nx.get_node_attributes(graph, "verdict").values()) == ["proved"] * 2 + ["trusted"] * 2


def test_results_draw_themselves_with_text_as_text():
    result = bnd.check_source('theorem t { small h; given e <~ h cite "<script>"; show e <~ h^2 }')
    for shown in (result, result["t"]):
        page = shown._repr_html_()
        assert "e &lt;~ h^2" in page
        assert "<script>" not in page
        assert ElementTree.fromstring(b64decode(re.search(r'base64,(.*?)"', page)[1])).tag.endswith("svg")
    assert "&lt;script&gt;" in bnd.check_source("<script>")._repr_html_()


def test_the_cell_magic(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell puts in its own
    shell = InteractiveShell()
    shell.run_line_magic("load_ext", "bnd")
    line, cell = re.search(r"(?s)```\n%%bnd(.*?)\n(.*?)```", MANUAL.read_text(encoding="utf-8")).groups()
    theorem = shell.run_cell_magic("bnd", line, cell)["t"]
    assert (theorem.line, theorem.advice) == (2, [("sharper", "error <~ h^2")])
    assert shell.run_cell_magic("bnd", "", 'import "scheme.bnd"\ntheorem u { use t; show t.error <~ h }')
    with pytest.raises(UsageError):
        shell.run_cell_magic("bnd", "--shrap", cell)
