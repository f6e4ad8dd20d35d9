"""Read alone, the page says what is added, changed and trusted, and whose each quantity is."""

import html
import re

import pytest

from bnd.render import messages
from bnd.render.explanation import explain
from bnd.render.page import page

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


def test_the_library_is_told_without_gaps(library_report):
    told = {checked.block.name: checked for checked in library_report.theorems}
    printed = " ".join(explain(told["theorem_3_5_as_printed"]).split())
    assert "rests on assumption_3_1.norm(r), which nothing bounds" in printed
    assert "by n >= 1, D >= 1 and log_X >= 4" in explain(told["theorem_3_11"])
