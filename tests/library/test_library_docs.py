"""docs/paper.md and docs/meaning.md agree with the checker, and with direct computation."""

import math
import re
from pathlib import Path

import pytest
from flint import arb

from bnd.derivation.checking import check
from bnd.derivation.derive.request import derive

DOCS = Path(__file__).parents[2] / "docs"
PAPER = (DOCS / "paper.md").read_text("utf-8")


def rows():
    """The blocks and the verdict in each row of the table of results."""
    section = PAPER.partition("## Results")[2].partition("\n## ")[0]
    cells = [line.split("|") for line in section.splitlines() if line.startswith("| ")][1:]
    return [(re.findall(r"`(\w+)`", row[2]), row[3].strip()) for row in cells]


def test_the_table_has_the_verdict_of_each_block(checked):
    listed = [(name, verdict) for names, verdict in rows() for name in names]
    assert listed == [(name, checked[name].verdict) for name, _ in listed]
    assert {verdict for names, verdict in rows() if not names} == {"trusted"}


def test_the_table_leaves_out_no_theorem_and_no_refutation(library):
    listed = {name for names, _ in rows() for name in names}
    assert {b.name for b in library.project.blocks if b.keyword in ("theorem", "refute")} <= listed


@pytest.mark.parametrize("page", ["paper.md", "meaning.md"])
def test_the_examples_check(page):
    report = check([str(DOCS / page)], seconds=60)
    assert report.theorems
    assert report.ok


def test_the_mended_factor_of_lemma_c_2_is_the_least_that_works():
    """The worst case of (C.1) is alpha_0 = 0 and beta = 1."""
    root, x = 1 + math.sqrt(2), [0]
    for k in range(1, 30):
        x.append(k + sum(x[i] + x[max(i - 1, 0)] for i in range(k)))
    factors = [value / root**k for k, value in enumerate(x)]
    assert factors[2] > 1 / 2
    assert max(factors) < root / 4
    assert factors[-1] == pytest.approx(root / 4)


def test_no_number_of_levels_mends_the_delta_of_c_32():
    """At the instance of the refutation, the errors by (C.36) and by (C.40) are never both below eps."""
    m, eps = 35**3, arb(10) ** -100_000
    delta = eps**2 / (144 * arb(m / 2).exp())
    picard, emulation, earlier, total, n = 2 * arb(m / 2).exp(), arb(0), arb(0), arb(0), 0
    while not picard < eps:
        n, total = n + 1, total + emulation + earlier
        picard, earlier, emulation = (
            picard * 21 / arb(m).sqrt(),
            emulation,
            (3 * n + n**2) * delta + 10 * total,
        )
    assert emulation > eps  # and it only grows from here


def test_where_our_reading_of_lemma_b_6_gives_the_printed_width_of_4_6(tmp_path):
    path = tmp_path / "width.bnd"
    path.write_text("""theorem t { param r, d, beta
        assume d >= 1, d < 2*r, beta >= 0, 2 + beta + d/r <= d*(2 + beta)/r
        show r*(2 + beta) <= d*(1 + beta); show beta > 0; show d > r }""")
    assert [result.verdict for result in check([str(path)]).theorems] == ["proved"]


def test_the_loss_in_the_docs_breaks_the_printed_theorem_3_11():
    """Training picks theta = -sign(mean of z), so the gap is c/2 times the mean of |mean of z|."""
    c, n, lipschitz = 0.01, 40100, 0.005
    assert 2 * c**2 * math.exp(8) / math.sqrt(2 * lipschitz) <= 6
    gap = c / 2 * (math.comb(n, n // 2) / 2**n)
    bound = math.sqrt(2 * c**2 * 2 * math.log(lipschitz * math.sqrt(n)) / n)
    assert f"{gap:.2e}, {bound:.2e}" == "1.99e-05, 3.53e-06"


@pytest.mark.parametrize("n", [1, 2, 7, 40])
def test_the_trusted_moments_of_a_sum_of_signs(n):
    first, second, fourth = (
        sum(math.comb(n, k) * abs(2 * k - n) ** p for k in range(n + 1)) for p in (1, 2, 4)
    )
    assert (second, fourth) == (n * 2**n, (n + 3 * n * (n - 1)) * 2**n)
    assert second**3 <= first**2 * fourth


def test_the_five_line_estimate_gets_a_theorem_for_each_target(library, tmp_path):
    path = tmp_path / "mine.bnd"
    path.write_text(PAPER.partition("```bnd\n")[2].partition("```")[0], "utf-8")
    routes = derive(str(path), "mine", seconds=120).routes
    targets = {kind.name for kind in library.project.kinds} - {"fixed_time"}
    assert {route.target.name for route in routes if route.optimal} == targets
