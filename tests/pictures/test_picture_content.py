import re
import xml.etree.ElementTree as ET
from itertools import combinations
from pathlib import Path

import pytest

from bnd.derivation.checking import check
from bnd.render.graph import CannotDraw, pictures, svg
from bnd.render.graph.model import DECIDING, LOOKS, plain
from bnd.render.graph.typeset import typeset

ROOT = Path(__file__).parents[2]
SVG = "{http://www.w3.org/2000/svg}"


def words(image):
    return [" ".join("".join(text.itertext()).split()) for text in ET.fromstring(image).iter(SVG + "text")]


def lines(picture):
    return [" ".join(plain(line).split()) for line in picture.lines()]


def banded(picture):
    return {edge.subject.name for edge in picture.edges if edge.band}


def test_the_library_is_figure_1_with_a_verified_path_to_every_box(library_report):
    [picture] = pictures(library_report)
    arrows = {(e.tail.name, plain(e.label[:1]), e.head.name) for e in picture.edges if e.label and e.band}
    assert arrows >= {
        ("fixed_time", "A", "space_time"),
        ("space_time", "B", "pinn"),
        ("fixed_time", "C", "fno"),
        ("fno", "D", "deeponet"),
        ("fno", "B", "physics_informed_fno"),
        ("deeponet", "B", "physics_informed_deeponet"),
    }
    assert all(typeset(kind.loss) for kind in library_report.project.kinds)


def content(image):
    """All but the layout, which may change with Graphviz."""
    return sorted(words(image)), sorted(re.findall(r'class="((?:node|edge) \w+|mark)"', image))


def test_figure_1_in_the_docs_is_current(library_report):
    saved = (ROOT / "docs/figure1.svg").read_text(encoding="utf-8")
    assert content(saved) == content(svg(library_report)), (
        "bnd graph theorems/generic_bounds -o docs/figure1.svg"
    )


def test_the_derivation_in_the_docs_is_current():
    saved, report = (
        (ROOT / "docs/derivation.svg").read_text(encoding="utf-8"),
        check([str(ROOT / "docs/pictures.md")]),
    )
    assert report.ok
    assert content(saved) == content(svg(report, "monte_carlo_euler")), (
        "bnd graph docs/pictures.md --theorem monte_carlo_euler -o docs/derivation.svg"
    )


def test_only_the_paths_of_proved_theorems_are_verified(report_of):
    assert banded(pictures(report_of())[0]) == {"scheme", "average"}
    wrong = """kind k { error }
        estimate e: k { small h; given error <~ h }
        theorem t { path e; show error <~ h^2 }"""
    [picture] = pictures(report_of(wrong))
    assert not banded(picture)
    assert "× t" in lines(picture)


def test_a_chosen_path_runs_through_the_theorem_that_starts_it():
    [picture] = pictures(check([str(ROOT / "tests/cases/paths.bnd")]), "a_theorem_starts_a_path")
    assert banded(picture) == {"scheme", "average", "differentiate"}


def test_statuses_differ_in_sign_and_in_line():
    assert len({look.sign for look in LOOKS.values()}) == len(LOOKS)
    assert len({(look.dashes, look.width) for look in LOOKS.values()}) == len(LOOKS)


def test_without_kinds_each_theorem_has_a_derivation(report_of):
    report = report_of(
        "import generic_bounds\ntheorem a { small h; show h^2 <~ h }\nrefute b { small h; show 1 <~ h }"
    )
    assert [picture.title for picture in pictures(report)] == ["Derivation of a", "Derivation of b"]


def test_a_derivation_has_bounds_and_the_deciding_term(report_of):
    [picture] = pictures(report_of(), "balanced", "derivation")
    assert {"right side <~ eps^2", "right side <~ eps"} <= set(lines(picture))
    assert "average.error <~[] scheme.error + ⟦n^(-1/2)⟧" in lines(picture)
    assert not any("cost" in line for line in lines(picture))
    assert [edge.head.status for edge in picture.edges if edge.band == DECIDING] == ["proved"]


def test_a_refuted_goal_names_its_dominant_term(report_of):
    [picture] = pictures(report_of(), "too_few_samples", "derivation")
    assert "⟦n^(-1/2)⟧ is sqrt(eps), not eps" in lines(picture)


@pytest.mark.parametrize(
    ("bound", "choice", "order"),
    [
        ("h^a + h^2", "eps", "<~ eps^a + eps^2"),  # either may be the larger
        ("h^a + h^(a + 1)", "eps", "<~ eps^a"),
        ("h * log(1/h) + h", "eps^a", "<~ eps^a * log(1/eps)"),
        ("h^2 * log(1/h)^9 + h", "eps", "<~ eps"),
        ("h + eps * (h + eps)^2", "eps^4", "<~ eps^3"),
        ("min(h, eps) * h", "eps^2", "<~ eps^4"),
        ("h/(h + eps)", "eps^2", "<~ eps"),
        ("poly(d) * h", "eps^2", "<~~ eps^2"),
        ("exp(-1/h) + h", "eps", "<~ exp(-1/h) + eps"),  # constants count under exp
    ],
)
def test_the_bound_at_a_node(report_of, bound, choice, order):
    report = report_of(f"""theorem t {{ param a; assume a > 0; small h, eps; input large d
        given error <~ {bound}; choose h = {choice}; show h <~ 1 }}""")
    assert f"right side {order}" in lines(pictures(report)[0])


@pytest.mark.parametrize(
    ("clause", "applies"),
    [
        ("when a > 0", True),
        ("when a > 2", False),
        ("provided h <~ eps", True),
        ("provided h <~ eps^3", False),
    ],
)
def test_a_bound_is_passed_on_only_where_its_conditions_hold(report_of, clause, applies):
    report = report_of(f"""theorem t {{ param a; assume a > 1; small h, eps
        given error <~ h {clause}; choose h = eps^2; show error <~ eps }}""")
    assert ("left side <~ eps^2" in lines(pictures(report)[0])) == applies


def test_a_choice_that_was_found_is_clamped(report_of):
    report = report_of("""theorem t { large n, q, B; given cost <~ q * B
        choose B; show n/B <~ q; show cost <~ q + n }""")
    [bound] = [line for line in lines(pictures(report)[0]) if line.startswith("right side") and "+" in line]
    assert set(bound.removeprefix("right side <~ ").split(" + ")) == {"q", "n"}


def test_a_choice_out_of_range_is_not_put_in(report_of):
    report = report_of("theorem t { small h, eps; given error <~ h; choose h = 1/eps; show error <~ 1 }")
    assert not any("side <~ 1/eps" in line for line in lines(pictures(report)[0]))


@pytest.mark.parametrize("case", ["paper", "sums", "exponentials", "conditions", "typed"])
def test_every_formula_of_the_cases_is_typeset(case):
    figure = pictures(check([str(ROOT / f"tests/cases/{case}.bnd")]), view="derivation")
    formulas = {run.tex for p in figure for line in p.lines() + p.heading for run in line if run.tex}
    assert formulas
    assert [tex for tex in formulas if not typeset(tex)] == []


@pytest.mark.parametrize("loss", [r"\frac{1}{", r"\left(" * 40 + "x" + r"\right)" * 40, "误差"])
def test_a_loss_that_cannot_be_typeset_is_shown_as_typed(report_of, loss):
    assert typeset(loss) is None
    assert loss in words(svg(report_of(f'kind k loss "{loss}" {{ error }}')))


def test_two_hundred_boxes_neither_overlap_nor_leave_the_picture(report_of):
    kinds = [f'kind k{i} loss "\\|u_{{{i}}}\\|" {{ error }}' for i in range(200)]
    arrows = [f"arrow a{i}: k{i // 3} -> k{i} {{ given error <~ source.error }}" for i in range(1, 200)]
    image = ET.fromstring(svg(report_of("\n".join(kinds + arrows))))
    rects = [rect for rect in image.iter(SVG + "rect") if rect.get("class") == "box"]
    boxes = [[float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in rects]
    assert len(boxes) == 200
    assert all(
        0 <= x <= float(image.get("width")) - w and 0 <= y <= float(image.get("height")) - h
        for x, y, w, h in boxes
    )
    for (x, y, w, h), (u, v, s, t) in combinations(boxes, 2):
        assert x + w < u or u + s < x or y + h < v or v + t < y


def test_many_loops_become_one(report_of):
    arrows = [f"arrow a{i}: k -> k {{ given error <~ source.error }}" for i in range(6)]
    [edge] = pictures(report_of("\n".join(["kind k { error }", *arrows])))[0].edges
    assert plain(edge.label) == "a0, a1, a2, a3, a4, a5"


def test_a_picture_past_the_limit_is_refused(report_of):
    with pytest.raises(CannotDraw, match="limit is 3000"):
        svg(report_of("\n".join(f"kind k{i} {{ error }}" for i in range(3001))))
