"""What the page and the pictures say is what the theorems say."""

import gzip
import html
import json
import re
from base64 import b64decode
from fractions import Fraction
from math import log

import pytest

from bnd.derivation.checking import check
from bnd.kernel.terms import number, substitute
from bnd.kernel.values import enclosure
from bnd.render.graph import pictures
from bnd.render.graph.model import plain
from bnd.render.graph.steps import derivation_picture
from bnd.render.page import page
from bnd.render.page.mathml import mathml
from bnd.render.page.plots import goal_rates, regime_plots
from bnd.render.page.quantifiers import quantifiers
from bnd.resources import THEOREMS
from bnd.search.interface import Domain, in_order


def parts_of(html):
    return json.loads(gzip.decompress(b64decode(re.search('id="the-parts">(.*?)<', html)[1])))["parts"]


@pytest.mark.thorough
def test_the_page_of_the_library_is_whole_and_small(library_report):
    html = page(library_report)
    parts = parts_of(html)
    assert all("derivation" in parts[checked.block.name] for checked in library_report.theorems)
    assert "rates" in parts["best_pinn"] and 'class="ratio"' in html
    assert len(html.encode()) < 3_000_000
    assert str(THEOREMS) not in html + json.dumps(parts)
    for name in ("lemma_c_6", "lemma_c_14", "theorem_4_2", "theorem_4_4", "corollary_3_8", "theorem_4_6"):
        heading = re.search(f'<article id="{name}".*?</h3>', html)[0]
        assert ("added assumption" in heading) == (name != "theorem_4_6")
    addresses = set(re.findall(r' id="?([\w-]+)', html))
    assert set(re.findall(r'<a href="#([\w-]+)', html)) <= addresses


def test_a_page_of_many_blocks_is_written_where_processes_are_not_forked(report_of, monkeypatch):
    report = report_of("\n".join(f"theorem step_{n} {{ small h; show h <~ 1 }}" for n in range(20)))
    expected = page(report)
    monkeypatch.setattr("sys.platform", "darwin")
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    monkeypatch.setattr("bnd.render.page.may_start_workers", lambda: True)
    assert page(report) == expected


def test_a_line_with_many_instances_is_drawn_once(library_report):
    [lemma] = [checked for checked in library_report.theorems if checked.block.name == "lemma_c_3"]
    assert len(derivation_picture(lemma, library_report).nodes) == 2


def test_each_plotted_exponent_is_that_of_its_goal(library_report):
    """The goal's bound is evaluated at two tiny values of its scale, with the choices put in."""
    compared = 0
    for block in (checked.block for checked in library_report.theorems if checked.block.path):
        statement, rates = block.statement, goal_rates(block)
        sample = Domain(statement.assumptions).find() | dict.fromkeys(block.slacks, number(0))
        chosen = in_order({choice.scale: choice.value for choice in statement.choices if choice.value})
        for goal in statement.goals:
            own = rates.get(goal.claim.left, ())
            if len(own) != 1 or sum(other.claim.left is goal.claim.left for other in statement.goals) > 1:
                continue
            bound, [rate] = goal.claim.right, own
            for scale in reversed(chosen):
                bound = substitute(bound, {scale: chosen[scale]})
            others = {name: number(2) for name in bound.free} | sample
            sizes = [
                enclosure(substitute(bound, others | {rate.scale: number(Fraction(2) ** power)}), {}).log()
                for power in ((-400, -800) if rate.scale.op == "small" else (400, 800))
            ]
            plotted = float(enclosure(substitute(rate.exponent, sample), {}))
            assert float(sizes[1] - sizes[0]) / (400 * log(2)) == pytest.approx(plotted, abs=0.05), block.name
            compared += 1
    assert compared > 20


def test_every_regime_is_plotted(report_of):
    [checked] = report_of("""theorem t { param p, q; assume p > 0, q > 0; small eps, h, k; large N
        given error <~ h^p + k^q + N^(-1/2); given cost <~ N + 1/h + 1/k
        choose h, k, N; show error <~ eps; minimize cost }""").theorems
    plots = regime_plots(checked.block, checked.block.minimize[0], checked.outcome.regimes)
    keys = {re.sub("<.*?>", "", key).partition(" when")[0] for key in re.findall("<li>(.*?)</li>", plots)}
    assert keys == {"2", "1p", "1q"}
    assert "exponent of cost in 1/ε" in plots


def test_an_unbounded_ratio_is_plotted_until_it_rises():
    report = check([str(THEOREMS / "examples/triangle_detection.bnd")])
    [checked] = [own for own in report.theorems if own.block.name == "slack_is_not_a_polylog"]
    [example] = [goal.counterexample for goal in checked.outcome.goals if goal.counterexample]
    heights = [height for _, height in example.ratios]
    assert heights[-1] == max(heights) > heights[0]


def test_a_picture_calls_proved_only_what_is(report_of):
    report = report_of("""lemma bad { small h; given a <~ h; show a <~ h^2 }
        theorem t { small h; use bad(a = x); show x <~ h^2 }
        refute surprise { small h; show h^2 <~ h }
        theorem lists { param d; assume d > 0; small h; given a <~[d] h; given b <~[] h; show a + b <~ h }""")
    [host], [surprise], [lists] = (pictures(report, name) for name in ("t", "surprise", "lists"))
    words = " ".join(map(plain, host.lines()))
    assert "claimed in bad, which is refuted" in words and "proved in" not in words
    assert "✓" not in plain(surprise.heading[0])
    assert {"a <~[d] h", "b <~[] h"} <= set(map(plain, lists.lines()))


@pytest.mark.parametrize(
    "tex", [r"\href{javascript:x}{y}", r"\text{</math><img src=x>}", r"\style{x:y}{z}", "}{^"]
)
def test_a_formula_brings_no_markup_of_its_own(tex):
    tags = re.findall("<[^>]*>", mathml(tex, tex))
    assert tags and all(re.fullmatch(r"</?(m\w+|span( class=m)?|code|wbr)>", tag) for tag in tags)


@pytest.mark.parametrize(
    ("lines", "steps"),
    [
        (
            "param a; assume a > 0; small eps, h; given y <~ h^a; choose h; show y <~ eps",
            "for all allowed values of a, whatever the constants that the hypotheses hide, there is a choice "
            "of h in terms of ε, there is a constant, which may depend only on a and the hypotheses' "
            "constants, such that the claim holds for all ε and all quantities that meet the hypotheses.",
        ),
        (
            "param a; assume a > 0; large N; show log(N) <~[] N^a",
            "for all allowed values of a, there is an absolute constant, "
            "such that the claim holds for all N.",
        ),
        (
            "large n; show 1/n -> 0 as n -> inf",
            "for each tolerance there is a threshold, "
            "such that beyond the threshold the claim holds for all n.",
        ),
        (
            "param c; choose c; small h; show h <= c",
            "there is a value of c, such that the claim holds for all h.",
        ),
    ],
)
def test_the_quantifiers_are_said_in_their_order(report_of, lines, steps):
    [checked] = report_of(f"theorem t {{ {lines} }}").theorems
    markup = quantifiers(checked.block).replace("</li><li>", " ")
    assert html.unescape(re.sub("<[^>]*>", "", markup)) == steps
