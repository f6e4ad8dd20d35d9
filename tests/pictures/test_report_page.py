import shutil

import pytest

from bnd.render.page import page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def opened(browser, tmp_path):
    """Any error, dialog or request for another file fails the test."""
    tab, trouble, file = browser.new_page(viewport={"width": 1440, "height": 900}), [], tmp_path / "page.html"
    for event in ("pageerror", "console", "dialog"):
        tab.on(event, lambda what: trouble.append(what))
    tab.on("request", lambda request: request.url == file.as_uri() or trouble.append(request.url))

    def open_page(report, *arguments):
        file.write_text(page(report, *arguments), encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not trouble


def panel(tab):
    return tab.inner_text("aside")


def test_a_click_shows_statement_source_citation_and_proof(opened, report_of):
    tab = opened(report_of())
    tab.click(".node:has-text('Lemma 1')")
    assert all(part in panel(tab) for part in ("given error <~ h^2", "input.bnd:5", "second order"))
    tab.click(".edge[aria-label=average] text")
    assert "arrow average" in panel(tab) and "second order" not in panel(tab)
    tab.click(".node:has-text('Mean value')")
    tab.click("aside button:visible:has-text('balanced')")
    assert all(part in panel(tab) for part in ("Theorem 2", "PROOF", "choose h = eps"))
    on_route = tab.locator(".edge.on-route")
    assert [edge.get_attribute("aria-label") for edge in on_route.all()] == ["scheme", "average"]


def test_a_refuted_goal_has_its_counterexample_and_a_rising_ratio(opened, report_of):
    tab = opened(report_of(), "too_few_samples")
    tab.click("#tools >> text=Derivation")
    tab.click(".node.refuted")
    assert "n^(-1/2) is sqrt(eps), not eps" in panel(tab)
    points = tab.get_attribute("aside figure.ratio:visible polyline", "points").split()
    heights = [-float(point.split(",")[1]) for point in points]
    assert heights == sorted(heights) and heights[-1] - heights[0] > 100


def test_a_minimize_has_a_plot_with_its_regimes(opened, report_of):
    tab = opened(report_of())
    tab.click("nav >> text=cheapest")
    assert tab.is_visible(".node:has-text('best rate')")
    plot = tab.locator("aside figure.regimes:visible")
    assert plot.locator(".regime").count() == 2
    first, second = plot.locator("figcaption").inner_text().splitlines()
    assert first.startswith("1: 1/p") and second.startswith("2: 2")


def test_the_rate_that_a_path_proves_is_plotted(opened, report_of):
    tab = opened(
        report_of("""kind k { error, cost }
        estimate e: k { param p; assume p > 0; small h; given error <~ h^p; given cost <~ 1/h }
        theorem t { param p; assume p > 0; small eps; path e; choose h = eps^(1/p)
          show error <~ eps; show cost <~ eps^-max(1/p, 2) }"""),
        "t",
    )
    assert tab.inner_text("aside figure.regimes figcaption").splitlines() == ["1: 1/p", "2: 2"]


def test_the_keyboard_alone(opened, report_of):
    tab = opened(report_of())
    for _ in range(20):
        tab.keyboard.press("Tab")
        if tab.locator(".node:focus").count():
            break
    tab.keyboard.press("Enter")
    assert panel(tab).startswith("Grid solution")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Space")
    assert panel(tab).startswith("Mean value")
    tab.keyboard.press("Escape")
    assert panel(tab).startswith("Click a box")


def test_a_label_stays_text_on_the_page(opened, report_of, awkward):
    label, source = awkward
    tab = opened(report_of(source), "t", "derivation")
    tab.locator(".node.trusted").first.click()
    assert label in panel(tab)
    assert tab.locator("script").count() == 1


def test_the_page_of_the_library(opened, library_report):
    tab = opened(library_report, "theorem_4_2_as_printed")
    assert tab.locator("nav button").count() == len(library_report.theorems)
    assert "COUNTEREXAMPLE" in panel(tab)
    assert tab.locator(".edge.on-route").count() == 3
