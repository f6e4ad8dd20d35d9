"""Read alone, the page says what is added, changed and trusted, and whose each quantity is."""

import html
import re

import pytest

from bnd.notation import text
from bnd.render import messages
from bnd.render.explanation import explain
from bnd.render.graph.kinds import kinds_in, map_picture, reached
from bnd.render.graph.model import plain
from bnd.render.page import page
from bnd.render.page.articles import Articles
from bnd.render.page.mathml import formula
from bnd.render.page.names import Directory
from bnd.render.page.parts import Parts
from bnd.render.page.trusted import Trust
from bnd.render.trust import trusted_givens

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
        own in trusted
        for own in ("transcription", "checker", "on trust: 2 inequalities", "width≲1/h", "y≲h2 [(1)]")
    )


def test_a_step_shows_its_values_and_its_conclusion(markup):
    assert "(with k=2)" in words(markup, "rough") and "width≲width[start]" in words(markup, "rough")
    assert "this giveserror≲error[source]k+1" in words(markup, "step")


def test_a_counterexample_has_its_sides_as_they_are_written(report_of):
    said = words(page(report_of("refute t { show ln(1785) >= 8 }")), "t")
    assert "the left side is 7.487 and the right side is 8.000" in said
    [checked] = report_of("refute t { large n; show ln(n) >= 8 }").theorems
    [line] = messages.counterexample(checked.block, 0, checked.outcome.goals[0].counterexample)
    assert line == "the left side is 0 and the right side is 8.000 at n = 1"


def test_a_name_is_not_set_as_an_operator(report_of):
    markup = page(report_of("theorem t { small h; given sup_error <~ h; show sup_error <~ 1 }"))
    assert "<mtext>sup\u00a0error</mtext>" in markup and "<mi>sup</mi>" not in markup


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
    assert "h: the stepy: the error, in L2z[grid]: as in Grid" in words(markup, "right")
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


DOUBTS = """# Preface: See main_rate and literal_rate.

# Mended: the constant is 2.
theorem first_step { small h; given y <~ h^2; show y <~ h }
# Mended: as in first_step.
theorem same_slip { small h; show h^2 <~ h }
# A reading: h is the step.
theorem read_step { small h; show h^3 <~ h }
theorem middle { small h; use first_step(y = y); use read_step; show y <~ h }
theorem main_rate { param a; assume 0 < a <= 1; small h; use middle(y = y); show y <~ h^a }
# A doubtful reading: y is bounded as it stands.
# Open: the printed depth.
theorem literal_rate { small h; given y <~ h; show y <~ 1 }
# False as printed: take a small h.
refute untrue { small h; use first_step(y = y); show h <~ h^2 }
# Misprint: a sign.
refute sign { small h; show 1/h <~ h }
"""


def test_what_holds_comes_before_the_failures_with_its_bounds(report_of):
    markup = page(report_of(DOUBTS))
    assert markup.index("id=the-proved") < markup.index("id=the-refuted")
    main, _, others = words(markup, "the-proved").partition("Other results")
    assert "Main rate" in main and "For a>0 and a≤1:y≲ha" in main
    assert "Literal" not in main and "~ Literal rate partly open" in others


def test_tags_pass_to_all_that_rests_on_a_block_and_stand_in_the_list_too(report_of):
    report = report_of(DOUBTS)
    directory = Directory(report, [])
    tags = {block.name: directory.all_tags(block) for block in report.checked}
    assert tags["middle"] == tags["main_rate"] == ["a reading", "mended proof"]
    assert (tags["untrue"], tags["sign"], tags["first_step"]) == (
        ["false as printed"],
        ["misprint"],
        ["mended"],
    )
    assert all(directory.tags(block) in directory.entry(block) for block in report.checked)


def test_a_doubtful_reading_has_no_tick_and_each_defect_is_counted_once(report_of):
    markup = page(report_of(DOUBTS))
    assert "✓" not in words(markup, "literal_rate") and "The printed depth." in words(markup, "the-open")
    assert all(own in words(markup, "the-verdicts") for own in ("proved (5)", "reading (1)", "see 1 more"))
    changed = words(markup, "the-changed")
    assert (
        "The constant is 2." in changed
        and "a mended step" in changed
        and "Same slip." in changed
        and "✓" not in changed
    )


def test_a_tick_says_how_much_it_assumes_but_for_what_is_only_handed_on(report_of):
    report = report_of(SOURCE)
    markup, trust = page(report), Trust(Directory(report, []))
    assert "assumes 4 inequalities" in words(markup, "rough") and "assumes" not in words(markup, "apart")
    assert "assumes 5 inequalities, 3 of them within 3 proved steps" in words(markup, "the-verdicts")
    [rough] = [block for block in report.checked if block.name == "rough"]
    assert "[source]" not in trust.of(rough) and "under a new name" in trust.of(rough)
    assert [plain(edge.label) for edge in map_picture(report).edges if edge.label] == ["step  ◇ 2"]


@pytest.mark.parametrize(
    ("given", "hands_on"),
    [
        ("error <= source.error", True),
        ("error <~[p] source.error", False),
        ("error <~ source.error", False),
        ("error <= source.error^2", False),
        ("error <= width", False),
        ('error <= source.error cite "added: it does not grow"', False),
    ],
)
def test_which_givens_only_hand_a_quantity_on(report_of, given, hands_on):
    report = report_of(
        f"kind k {{ error, width }}\narrow a: k -> k {{ param p; assume p > 0; given {given} }}"
    )
    [[found]] = trusted_givens(report.project).values()
    assert found.hands_on == hands_on


def test_the_quantity_of_a_step_has_that_step_below_it(report_of):
    source = """lemma equation_b_4 { small h; given gap <~ h; given gap_2 <~ h; given norm(j) <~ 1 }
        theorem t { use equation_b_4
          show equation_b_4.gap + equation_b_4.gap_2 + equation_b_4.norm(1) <~ 1 }"""
    assert "gap[(B.4)]+gap2[(B.4)]+norm[(B.4)](1)≲1" in words(page(report_of(source)), "t")


def test_a_proof_cites_a_step_by_its_heading(report_of):
    report = report_of("""lemma step_one "The first step" { small h; given y <~ h^2 }
        theorem t { small h; use step_one(y = y); show y <~ h }""")
    proof = Parts(Directory(report, [])).of(report.theorems[0], is_drawn=False).parts["proof"]
    assert "The first step" in proof and "step_one" not in proof


def test_what_is_false_is_listed_apart_from_what_only_does_not_follow(report_of):
    markup = page(report_of(DOUBTS))
    assert "Untrue" in words(markup, "the-false") and "Untrue" not in words(markup, "the-refuted")
    assert "Sign" in words(markup, "the-refuted") and "listed apart" in words(markup, "the-verdicts")


def test_what_is_taken_on_trust_has_no_proof_to_mend(report_of):
    report = report_of(f"""{DOUBTS}\nkind net {{ error }}
        estimate start: net {{ small h; use first_step(y = y); given error <~ y }}
        theorem onward {{ path start; show error <~ 1 }}""")
    tags = {block.name: Directory(report, []).all_tags(block) for block in report.checked}
    assert (tags["start"], tags["onward"]) == ([], ["mended proof"])


def test_the_constant_of_a_given_is_shown_to_depend_on_its_slack(report_of):
    report = report_of("""lemma loose { slack sigma; small h; given y <~[] h^-sigma; given z <~[] h }
        theorem t { slack sigma; small h; use loose(y = y); show y <~ h^-sigma }""")
    markup = page(report)
    for place in ("loose", "the-trusted"):
        assert "y≲σh−σ for every σ>0" in words(markup, place) and "z≲∅h" in words(markup, place)
    assert "y <~[sigma'] h^-sigma' for every sigma' > 0" in explain(report.theorems[0])


def test_a_main_result_has_its_setting_and_the_values_that_its_arrows_get(report_of):
    source = SOURCE.replace("theorem rough", "# Setting: the heat equation.\ntheorem rough")
    markup = page(report_of(source))
    said = words(markup, "the-proved")
    assert "The heat equation.For k=2:" in said and "at most on the constants of the hypotheses" in said
    assert words(markup, "rough").count("The heat equation.") == 1


@pytest.mark.parametrize(
    ("term", "shown"),
    [
        ("mean_scaled_error", "mean scaled error"),
        ("log_X", "log X"),
        ("log_X^2", "(log X)2"),
        ("each_width * patch_count", "each width·patch count"),
        ("depth_0", "depth0"),
        ("C_stab", "Cstab"),
        ("cost_eps", "costε"),
        ("error_hat", "error^"),
    ],
)
def test_a_name_of_several_words_is_set_as_words(report_of, term, shown):
    [checked] = report_of(f"theorem t {{ given {term} <= 1; show {term} <= 2 }}").theorems
    markup = formula(checked.block.statement.goals[0].claim.left)
    assert html.unescape(re.sub("<[^>]*>", "", markup)).replace("\u00a0", " ") == shown


def test_the_map_of_a_page_names_its_arrows_in_words(report_of):
    source = 'kind fno "FNO" { error }\narrow fno_steps "B": fno -> fno { given error <= source.error }'
    report = report_of(source)
    assert "fno_steps" in plain(map_picture(report).caption[0])
    assert "FNO steps" in words(page(report), "the-map").replace("\u00a0", " ")


def test_the_headline_of_the_library_does_without_the_stronger_lemma(library_report):
    directory = Directory(library_report, [])
    main = {block.name: block for block in directory.mentioned(directory.remarks.preface())}
    for name in ("theorem_4_4_in_full", "theorem_4_5_in_full"):
        assert "nonlinear_parabolic" not in [own.name for own in directory.added_behind(main[name])]
    claims = [text(goal.claim) for goal in main["theorem_4_6"].statement.goals]
    assert {"deeponet_differences.sensors <= p", "linear_operator.branch_size <= p"} <= set(claims)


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
