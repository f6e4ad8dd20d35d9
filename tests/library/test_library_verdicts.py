"""The library comes out as stated, and has the shape of Figure 1."""

import re
from collections import Counter

import pytest

from bnd.derivation.checking import check
from bnd.kernel.terms import SCALES
from bnd.notation import text
from bnd.render.page.names import Directory
from bnd.render.page.remarks import DOUBTFUL, MENDED, MENDED_PROOF, PRINTED, READING, REPAIR
from bnd.render.trust import trusted_givens

TARGETS = ("space_time", "pinn", "fno", "deeponet", "physics_informed_fno", "physics_informed_deeponet")


def shown(result):
    """The outcomes of the goals that the block itself writes."""
    pairs = zip(result.block.goals, result.outcome.goals, strict=True)
    return [goal for origin, goal in pairs if origin.role == "show"]


def test_every_block_comes_out_as_stated(library):
    assert library.errors == ()
    assert [result.block.name for result in library.checked.values() if not result.ok] == []


def test_nothing_rests_on_the_solver(library):
    assert [result.block.name for result in library.theorems if result.outcome.solver_trusted] == []


def test_each_refutation_is_of_the_printed_step_and_not_of_a_side_condition(library):
    refutations = [result for result in library.theorems if result.block.keyword == "refute"]
    assert refutations
    for result in refutations:
        pairs = zip(result.block.goals, result.outcome.goals, strict=True)
        assert {origin.role for origin, goal in pairs if goal.verdict == "refuted"} == {"show"}


def test_every_given_cites_its_source(library):
    givens = [o for block in library.project.blocks for o in block.hypotheses if o.role == "given"]
    assert givens
    assert [(origin.owner, origin.written.line) for origin in givens if not origin.cite] == []


def test_the_kinds_and_arrows_are_those_of_figure_1(library):
    assert {kind.name for kind in library.project.kinds} == {"fixed_time", *TARGETS}
    assert all({"error", "width", "depth"} <= set(kind.fields) for kind in library.project.kinds)
    arrows = [block for block in library.project.blocks if block.keyword == "arrow"]
    assert Counter((arrow.source.name, arrow.title, arrow.target.name) for arrow in arrows) == Counter(
        [
            ("fixed_time", "A", "space_time"),
            ("space_time", "B", "pinn"),
            ("fixed_time", "C", "fno"),
            ("fno", "D", "deeponet"),
            ("fno", "B", "physics_informed_fno"),
            ("deeponet", "B", "physics_informed_deeponet"),
            ("fixed_time", "Thm 3.10", "physics_informed_deeponet"),
        ]
    )


def test_a_proved_path_leads_from_lemma_c_6_to_each_target(library):
    paths = [result.block for result in library.theorems if result.verdict == "proved" and result.block.path]
    assert {block.target.name for block in paths if block.path[0].name == "kolmogorov"} == set(TARGETS)


@pytest.mark.parametrize("name", ["theorem_4_2", "theorem_4_4"])
def test_the_constants_of_the_pinn_theorems_are_free_of_the_dimension(checked, name):
    [dimension] = [variable for variable in checked[name].block.variables if variable.name == "d"]
    assert dimension.op in SCALES
    assert all(dimension not in goal.depends for goal in shown(checked[name]))


@pytest.mark.parametrize("name", ["theorem_4_5_deeponet", "theorem_4_5_physics_informed"])
def test_the_constants_of_theorem_4_5_depend_on_the_dimension(checked, name):
    assert "d" in [parameter.name for parameter in shown(checked[name])[0].depends]


def test_the_estimate_of_lemma_c_14_gives_no_more_than_the_theorem_shows(checked):
    estimate, theorem = checked["nonlinear_parabolic"].block, checked["lemma_c_14"].block
    stated = (*estimate.statement.hypotheses, *estimate.statement.general)
    givens = {text(given.claim.right).replace("delta", "eps") for given in stated}
    goals = zip(theorem.goals, theorem.statement.goals, strict=True)
    shows = {text(goal.claim.right) for origin, goal in goals if origin.role == "show"}
    assert len(shows) == 5
    assert shows <= givens


def test_the_theorems_in_full_trust_the_recursions_and_no_bound_that_follows_from_them(library, checked):
    trusted = trusted_givens(library.project)
    for name in ("theorem_4_4_in_full", "theorem_4_5_in_full"):
        cites = {given.cite for given in trusted[checked[name].block]}
        assert {"(C.40), second inequality", "(C.50), first inequality", "(C.58), second inequality"} <= cites
        assert not [
            cite for cite in cites if re.match(r"\(C\.(1|2|42|43|51|55|59|60)\)$|Lemma C\.(2|13|14)", cite)
        ]


def test_each_refutation_names_the_theorem_that_mends_it(library):
    directory = Directory(library, [])
    for block in (result.block for result in library.theorems if result.verdict == "refuted"):
        mended = directory.mentioned(directory.remarks.labelled(block.span, REPAIR))
        assert {directory.status(own) for own in mended} == {"proved"}, block.name


def test_what_fails_or_is_mended_has_the_printed_claim_beside_it(library):
    directory = Directory(library, [])
    for block, result in library.checked.items():
        if result.verdict == "refuted" or directory.tag(block) in (MENDED, MENDED_PROOF, READING, DOUBTFUL):
            assert directory.remarks.labelled(block.span, PRINTED).lines, block.name


def test_each_theorem_of_sections_3_and_4_and_appendix_d_has_the_printed_claim(library):
    directory = Directory(library, [])
    for block in library.checked:
        if re.fullmatch(r"theorem_[34d]_\d+(_error)?", block.name):
            assert directory.remarks.labelled(block.span, PRINTED).lines, block.name


def test_a_theorem_and_its_twin_from_the_recursions_have_the_same_tags(library, checked):
    tags = Directory(library, []).all_tags
    for one, other in (
        ("theorem_4_4", "theorem_4_4_in_full"),
        ("theorem_4_5_physics_informed", "theorem_4_5_in_full"),
    ):
        assert tags(checked[one].block) == tags(checked[other].block) != []
    assert tags(checked["theorem_3_7"].block) == ["added assumption"]


def test_an_import_reads_only_the_blocks_that_are_used(tmp_path):
    report = outcome_of(tmp_path, "theorem t { use theorem_b_5(s = 2, solution_norm = 1); show 1 <~ M }")
    assert report.ok
    assert [block.name for block in report.project.blocks] == ["partition_of_unity", "theorem_b_5", "t"]


def outcome_of(tmp_path, source):
    path = tmp_path / "user.bnd"
    path.write_text(f"import generic_bounds\n{source}", "utf-8")
    return check([str(path)], seconds=60)


def test_the_dimension_cannot_stay_a_scale_on_a_route_whose_constant_depends_on_it(tmp_path):
    source = """theorem t {
      param r: int; param beta; assume r >= 1, beta >= 0
      input large d: int
      path kolmogorov -> interpolation
      show depth <~ depth_0
    }"""
    [error] = outcome_of(tmp_path, source).errors
    assert "`interpolation` depends on `d`" in error.message


def test_stability_in_the_sup_norm_does_not_give_the_rate_of_stability_in_l2(tmp_path):
    source = """refute t {
      param r, d: int; param beta, rho; assume d >= 1, 2*r > d, beta >= 0, rho >= 1
      small eps
      path kolmogorov -> interpolation
      choose delta = eps, N = eps^(-1/r)
      show error <~ eps
    }"""
    assert [result.verdict for result in outcome_of(tmp_path, source).theorems] == ["refuted"]
