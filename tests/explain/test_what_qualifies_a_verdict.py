"""Notes, signs and lines with indices reach every place where a block is shown."""

import bnd
from bnd.derivation.checking import check
from bnd.render.explanation import explain
from bnd.render.graph.model import plain
from bnd.render.graph.steps import derivation_picture
from bnd.render.json_report import report_json
from bnd.render.page import page
from bnd.render.trust import trusted_givens
from bnd.search import strategies
from bnd.search.strategies import pointwise

DIVIDING = "theorem t { small h; quantity q; given 1/q <~ h; show 1/q <~ 1 }"
FAMILY = "lemma l { small h; given f(j) <~ h }\ntheorem t { small h; given f(j) <~ h; show f(1) + f(2) <~ h }"


def report_of(source):
    report = check(["t.bnd"], texts={"t.bnd": source})
    assert report.ok
    return report


def test_a_note_is_shown_everywhere():
    report, words = report_of(DIVIDING), "is about positive values of"
    assert words in report_json(report)["theorems"][0]["notes"][0]
    assert words in bnd.check("t.bnd", texts={"t.bnd": DIVIDING})["t"].notes[0]
    assert f"this {words}" in page(report)
    told = explain(report.theorems[0])
    assert words in told and "Let q be positive." in told


def test_a_family_is_trusted_as_it_was_written():
    for givens in trusted_givens(report_of(FAMILY).project).values():
        assert [len(given.hypothesis.indices) for given in givens] == [1]


def test_a_family_without_instances_is_stated_and_drawn():
    report = report_of(FAMILY)
    lemma = next(checked for checked in report.checked.values() if checked.block.name == "l")
    assert "f(j) <~ h for every integer j >= 0" in explain(lemma)
    assert "f(j) <~ h" in map(plain, derivation_picture(lemma, report).lines())


def test_a_pointwise_step_cites_its_hypotheses(monkeypatch):
    monkeypatch.setattr(strategies, "STRATEGIES", (strategies.Strategy(pointwise.as_parameters, 2),))
    source = "theorem t { positive a, b; given x <= a*sqrt(x) + b; show x <= a^2 + 2*b }"
    assert "follows from (H1) and an elementary inequality" in " ".join(
        explain(report_of(source).theorems[0]).split()
    )


def test_a_sequence_is_cited_by_its_line():
    source = "theorem t { small h; large n: int; given a[k] <~ h for k = 0..n; show a[0] * a[n] <~ h^2 }"
    told = " ".join(explain(report_of(source).theorems[0]).split())
    assert "(H1) a[k] <~ h for every integer 0 <= k <= n" in told
    assert "By (H1)" in told and "(H2)" not in told
