"""Read alone, the page says what is added, changed and trusted, and whose each quantity is."""

import html
import re

import pytest

from bnd.render import messages
from bnd.render.explanation import explain
from bnd.render.graph.kinds import kinds_in, map_picture, reached
from bnd.render.graph.model import plain
from bnd.render.page import page
from bnd.render.page.articles import Articles
from bnd.render.page.names import Directory
from bnd.render.page.trusted import Trust

SOURCE = """# Preface: Transcribed from a draft.
#
# The steps of Appendix C. They are short.

kind net { error, width, smoothness }

# Added assumption: the data are bounded.
theorem bounded { small h; given y <~ h^2 cite "(1)"; show y <~ h }
# Mended proof: c is halved.
theorem user { small h; use bounded(y = y); show y <~ 1 }
theorem apart { small h; show h <~ 1 }

estimate start: net { small h; given error <~ h; given width <~ 1/h }
theorem doubling { param k; assume k >= 1; quantity x; given y <~[k] x^k; show y <~[k] x^k + 1 }
arrow step: net -> net {
  param k; assume k >= 1
  use doubling(x = source.error)
  given error <~[] doubling.y
  given width <~[] source.width
  given smoothness <~[] 1 cite "added: it is smooth"
}
theorem rough { path start -> step(k = 2); show width <~ start.width }
theorem smooth { path start -> step(k = 2); show smoothness <~ 1 }
"""


def words(markup, name):
    part = re.search(rf'(?s)<(article|section|header) id="?{name}["> ].*?</\1>', markup)[0]
    return html.unescape(re.sub("<[^>]*>", "", part))


@pytest.fixture
def markup(report_of):
    return page(report_of(SOURCE))


def test_a_result_says_that_it_rests_on_an_added_assumption(markup):
    names = ("bounded", "user", "apart", "rough", "smooth")
    assert [name for name in names if "added assumption" in words(markup, name)] == [
        "bounded",
        "user",
        "smooth",
    ]
    added = words(markup, "the-added")
    assert "The data are bounded.On it rest: User." in added and "it is smoothOn it rest: Smooth." in added


def test_the_comments_reach_the_overview(markup):
    assert "Transcribed from a draft." in words(markup, "the-top") and markup.count("Transcribed") == 1
    assert "User mended proof added assumptionc is halved." in words(markup, "the-changed")
    assert "<h2>The steps of Appendix C</h2>" in markup


def test_what_is_trusted_has_its_formulas(markup):
    trusted = words(markup, "the-trusted")
    assert all(
        own in trusted for own in ("transcription", "checker", "on trust (1)", "width≲1/h", "y≲h2 [(1)]")
    )


def test_a_step_shows_its_values_and_its_conclusion(markup):
    assert "(with k=2)" in words(markup, "rough") and "width≲start.width" in words(markup, "rough")
    assert "this giveserror≲source.errork+1" in words(markup, "step")


def test_a_counterexample_has_its_sides_as_they_are_written(report_of):
    said = words(page(report_of("refute t { show ln(1785) >= 8 }")), "t")
    assert "the left side is 7.487 and the right side is 8.000" in said
    [checked] = report_of("refute t { large n; show ln(n) >= 8 }").theorems
    [line] = messages.counterexample(checked.block, 0, checked.outcome.goals[0].counterexample)
    assert line == "the left side is 0 and the right side is 8.000 at n = 1"


def test_a_name_is_not_set_as_an_operator(report_of):
    markup = page(report_of("theorem t { small h; given sup_error <~ h; show sup_error <~ 1 }"))
    assert "<mtext>sup_error</mtext>" in markup and "<mi>sup</mi>" not in markup


LABELLED = r"""# title: Grids
# Letters:
#   h  the step
#   y  the error,
#     in $L^2$

# Trusted: that the grid is regular.
lemma grid { small h; given y <~ h^2; given z <~ h }
theorem right { small h; use grid(y = y); show y + grid.z <~ h }
theorem other_one { small h; show h <~ 1 }
theorem put_right { small h; show h^2 <~ h }

# It is the other way round, unlike other_one. That costs $5 or $6, and `$x$` stays.
# Printed: $$h \le h^2$$ for $h<1$.
# Repair: see put_right.
# Letters:
#   h  any small number
refute wrong { small h; show h <~ h^2 }
"""


def test_the_printed_claim_stands_beside_its_refutation_and_its_repair(report_of):
    markup = page(report_of(LABELLED))
    for place in ("the-refuted", "wrong"):
        said = words(markup, place)
        assert re.search(r"restatedh≤h2 for h<1\..*other way round.*RepairSee Put right", said)
        assert "costs $5 or $6, and $x$ stays" in said
    assert re.search("Mended in ✓ Put right(?!,)", words(markup, "wrong"))


def test_the_nearest_meaning_of_a_name_stands_under_the_statement(report_of):
    markup = page(report_of(LABELLED))
    assert "h: the stepy: the error, in L2grid.z: as in Grid" in words(markup, "right")
    assert "h: any small number" in words(markup, "wrong") and "Letters" not in words(markup, "wrong")


def test_what_is_trusted_in_words_is_listed_with_all_that_rests_on_it(report_of):
    report = report_of(LABELLED)
    trusted = words(page(report), "the-trusted")
    assert "In GridThat the grid is regular." in trusted and "h: the step" in trusted
    trust = Trust(Directory(report, []))
    assert [block.name for block in report.checked if "is regular" in trust.of(block)] == ["grid", "right"]


def test_a_theorem_that_goes_on_from_its_path_is_not_about_the_end_of_it(report_of):
    report = report_of("""kind net { error }
        estimate start: net { small h; given error <~ h }
        lemma doubled { quantity x; given y <= 2*x }
        theorem stays { path start; show error <~ 1 }
        theorem leaves { path start; use doubled(x = error); show doubled.y <~ 1 }""")
    markup = page(report)
    assert "About Net" in words(markup, "stays") and "About" not in words(markup, "leaves")
    assert "Stays" in words(markup, "kind-net") and "Leaves" not in words(markup, "kind-net")
    assert "1 theorem" in " ".join(map(plain, map_picture(report).lines()))


def test_each_name_of_the_library_has_a_meaning_and_each_formula_is_typeset(library_report):
    articles = Articles(Directory(library_report, kinds_in(library_report)))
    for block, checked in library_report.checked.items():
        markup = articles.block(checked, [])
        assert not re.search(r"[$\\]|: (as in <|a quantity<|a parameter<|a scale )", markup), block.name
    going_on = {block.name for block in library_report.checked if block.path and not reached(block)}
    assert {"theorem_4_5_deeponet_as_printed", "corollary_3_8_as_printed"} <= going_on


def test_the_library_is_told_without_gaps(library_report):
    told = {checked.block.name: checked for checked in library_report.theorems}
    printed = " ".join(explain(told["theorem_3_5_as_printed"]).split())
    assert "rests on assumption_3_1.norm(r), which nothing bounds" in printed
    assert "by n >= 1, D >= 1 and log_X >= 4" in explain(told["theorem_3_11"])
