import re
import shutil

import pytest

from bnd.derivation.repairs.advising import advised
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
    tab.on("request", lambda request: request.url.startswith(file.as_uri()) or trouble.append(request.url))

    def open_page(report, *arguments):
        file.write_text(page(report, *arguments), encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not trouble


COMMENTED = """# title: A note on grids
# Balancing two errors. The scheme has order two.

# Mended: the printed step is too long.
theorem theorem_4_2 cite "Theorem 4.2" { small eps, h; given y <~ h^2; choose h = sqrt(eps); show y <~ eps }

# The step is eps^(1/3). theorem_4_2 mends it.
refute slip cite "(4.3)" { small eps, h; given err <~ h^2; choose h = eps^(1/3); show err <~ eps }

# A reading: if h is not small.
refute doubt { large h; show h^2 <~ h }

refute surprise { small h; show h^2 <~ h }
"""


def at(tab, name):
    tab.wait_for_selector(f"article.current#{name}")
    return tab.url.endswith(f"#{name}")


def test_the_page_opens_with_what_holds_what_fails_and_why(opened, report_of):
    tab = opened(advised(report_of(COMMENTED), expected=True))
    assert tab.title() == tab.inner_text("h1") == "A note on grids"
    failures = tab.inner_text("#the-refuted")
    assert all(words in failures for words in ("Slip, (4.3)", "The step is", "Mended in"))
    assert re.search("(?s)Mended in.*What does follow.*Repair", tab.inner_text("#slip"))
    assert tab.locator("#the-refuted math").count() and "Doubt" not in failures
    assert "If h is not small" in tab.inner_text("#the-reading")
    assert "mended" in tab.inner_text("#the-proved") and "Surprise" not in tab.inner_text("#the-proved")
    assert "✓" not in tab.inner_text("#surprise h3")
    assert "Balancing two errors" in tab.locator("main h2").all_inner_texts()
    tab.click("#the-refuted li a")
    assert at(tab, "theorem_4_2")


def test_addresses_back_and_reload(opened, report_of):
    tab = opened(report_of())
    tab.click("#the-map .node:has-text('Lemma 1')")
    assert at(tab, "scheme") and "second order" in tab.inner_text("#scheme")
    tab.click("nav >> text=Theorem 2")
    assert at(tab, "balanced")
    tab.click("#balanced >> text=on the map")
    tab.wait_for_selector("#the-map.routed")
    assert [edge.get_attribute("aria-label") for edge in tab.locator(".on-route").all()] == [
        "scheme",
        "average",
    ]
    tab.go_back()
    tab.go_back()
    tab.reload()
    assert at(tab, "scheme")


def test_the_parts_of_a_theorem_open_as_mathematics(opened, report_of):
    tab = opened(report_of(), "balanced", "derivation")
    tab.wait_for_selector("#balanced [data-part=derivation] .node.proved")
    missing = (
        "[...document.querySelectorAll('use')].filter(u => !document.querySelector(u.href.baseVal)).length"
    )
    assert tab.evaluate(missing) == 0
    for part, words in (("proof", "Proof"), ("trust", "second order"), ("source", "input.bnd:")):
        tab.click(f"#balanced [data-part={part}] summary")
        tab.wait_for_selector(f"#balanced [data-part={part}]:has-text('{words}')")
    assert tab.locator("#balanced [data-part=proof] msup").count()
    assert "<~" not in tab.inner_text("#balanced [data-part=proof]")


def test_the_keyboard_alone(opened, report_of):
    tab = opened(report_of(COMMENTED))
    tab.keyboard.type("/4.2")
    assert tab.locator("nav a:visible").all_inner_texts() == ["✓Theorem 4.2 mended"]
    tab.keyboard.press("Enter")
    assert at(tab, "theorem_4_2")
    tab.keyboard.press("j")
    assert at(tab, "slip")
    tab.keyboard.press("Escape")
    assert tab.locator("nav a:visible").count() == 5


def test_search_reaches_statements_and_the_openings_of_sections(opened, report_of):
    source = "# Phase fields. Such as Allen-Cahn.\n\n"
    source += 'theorem t { small h; given y <~ h cite "Poincare"; show y <~ 1 }'
    tab = opened(report_of(source))
    for words, count in (("allen", 1), ("Cahn", 1), ("poincare", 1), ("heat", 0)):
        tab.fill("nav input", words)
        assert tab.locator("nav a:visible").count() == count
    assert tab.locator("#the-trusted math").first.is_visible()


def test_a_tap_shows_its_result_on_a_phone_and_print_has_no_controls(opened, report_of):
    tab = opened(report_of())
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.click("text=Contents")
    tab.click("nav >> text=Cheapest")
    assert at(tab, "cheapest") and not tab.is_visible("#the-links")
    assert 40 < tab.locator("#cheapest h3").bounding_box()["y"] < 120
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    tab.emulate_media(media="print")
    assert tab.is_visible("#balanced") and not tab.is_visible("nav")


def test_a_number_finds_the_heading_that_opens_with_it_and_all_that_is_trusted_is_printed(opened, report_of):
    source = """# Letters:\n#   y  the error
        theorem near "Near (7), and beyond" { small h; given y <~ h^2; show y <~ h }
        refute slip "(7) as printed" { small h; show h <~ h^2 }"""
    tab = opened(report_of(source))
    tab.fill("nav input", "(7)")
    tab.keyboard.press("Enter")
    assert at(tab, "slip") and not tab.is_visible("#the-trusted details math")
    tab.pdf()
    assert tab.is_visible("#the-trusted details math")


def test_a_label_stays_text_on_the_page(opened, report_of, awkward):
    label, source = awkward
    tab = opened(report_of(source + f"\n# {label}\ntheorem u {{ small h; show h <~ 1 }}"), "t", "derivation")
    for summary in tab.locator("details:not([open]) summary").element_handles():
        summary.click()
    tab.wait_for_selector("#t [data-part=source] pre")
    assert label in tab.inner_text("#t h3") and label in tab.inner_text("#u .remark")
    assert tab.locator("script").count() == 1
