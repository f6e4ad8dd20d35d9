"""The built site, used as a visitor would. It needs Node.js, so it runs only if this file is named."""

import json
import zipfile
from contextlib import contextmanager
from io import BytesIO

import pytest
from browsing import LAPTOP, SITE, Visitor, chromium
from playwright.sync_api import expect

from bnd.derivation.checking import check
from bnd.render.explanation import explain
from bnd.render.graph.model import status_of

GALLERY = json.loads(next(SITE.glob("assets/gallery-*.json")).read_text("utf-8"))
EXAMPLES = [example for examples in GALLERY.values() for example in examples]
TRUE = "theorem mine {\n  small eps, h\n  given err <~ h^2\n  choose h = sqrt(eps)\n  show err <~ eps\n}\n"
FALSE = TRUE.replace("sqrt(eps)", "eps^(1/3)")
# One job of many seconds, however quick each goal is.
LONG = (
    "theorem long { positive x\n"
    + "".join(
        f"show exp(x) >= 1 + x + x^2/2 + x^3/6 + x^4/{24 + n} + ln(1 + x)^5/{200 + n}\n" for n in range(150)
    )
    + "}\n"
)
AWKWARD = "<img src=x onerror=alert(1)></script><b id=intruder>&amp;"
MANUSCRIPT = r"""\documentclass{article}
\def\tol{\varepsilon}
\begin{document}
Poincaré's inequality gives the rate.
\input{parts/rate}
\end{document}
"""
PART = r"""% \begin{bnd}
% theorem rate { small \tol, h; given err \lesssim h^2; choose h = \tol^{1/3}; show err \lesssim \tol }
% \end{bnd}
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as (options, launcher, address):
        yield launcher.launch(**options), address


@contextmanager
def watched(browser, **options):
    """An error, a dialog, or a request that is not a plain one for a file of the site fails the test."""
    (running, address), trouble = browser, []
    context = running.new_context(**{"viewport": LAPTOP} | options)
    context.grant_permissions(["clipboard-read", "clipboard-write"])
    files = {address, *(address + path.relative_to(SITE).as_posix() for path in SITE.rglob("*"))}

    def look_at(request):
        is_ours = request.url.partition("#")[0] in files or request.url.startswith("blob:http://localhost:")
        if not is_ours or request.method != "GET":
            trouble.append(request.url)

    context.on("request", look_at)
    context.on("weberror", lambda fault: trouble.append(fault.error))
    context.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    context.on("console", lambda line: "Content Security" in line.text and trouble.append(line.text))
    yield Visitor(context.new_page()), address, trouble
    context.close()
    assert not trouble


@pytest.fixture(scope="module")
def regular(browser):
    with watched(browser) as (visitor, address, trouble):
        visitor.tab.goto(address)
        yield visitor, trouble


@pytest.fixture
def visitor(regular):
    """The tests share one tab, since Python takes seconds to start."""
    visitor, trouble = regular
    visitor.tab.set_viewport_size(LAPTOP)
    visitor.tab.keyboard.press("Escape")
    visitor.press("New")
    visitor.settle()
    yield visitor
    assert not trouble


@contextmanager
def time_limit(visitor, seconds):
    choose = "(list, s) => { list.add(new Option(s, s)); list.value = s; list.onchange() }"
    menu = visitor.tab.locator("#the-seconds")
    usual = menu.input_value()
    menu.evaluate(choose, seconds)
    yield
    menu.evaluate(choose, usual)


def drop(visitor, name, content):
    transfer = visitor.tab.evaluate_handle(
        "([name, bytes]) => { const own = new DataTransfer();"
        "own.items.add(new File([new Uint8Array(bytes)], name)); return own }",
        [name, list(content)],
    )
    visitor.tab.dispatch_event(".cm-content", "drop", {"dataTransfer": transfer})


def test_the_first_verdict_is_there_before_python_and_a_failed_load_can_be_retried(browser):
    with watched(browser) as (visitor, address, _):
        tab, held = visitor.tab, []
        tab.context.route("**/flint-*", lambda route: held.append(route))
        tab.goto(address)
        assert "proved" in tab.inner_text("#the-cards h3") and tab.locator("#the-cards math").count()
        assert "theorem" in visitor.text() and tab.is_visible("#the-progress")
        tab.wait_for_selector("#the-doing:has-text(' MB')")
        shown = tab.inner_html("#the-cards")
        held[0].fulfill(status=503)
        tab.wait_for_selector("#the-doing:has-text('could not be loaded')")
        tab.context.unroute("**/flint-*")
        visitor.press("Check again")
        assert visitor.settle() == "✓ 1 proved" and tab.inner_html("#the-cards") == shown


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["file"])
def test_an_example_has_the_verdicts_of_the_command(visitor, example, tmp_path):
    for name, text in example["files"].items():
        (tmp_path / name).write_text(text, "utf-8")
    report = check([str(tmp_path / example["file"])])
    visitor.open_example(example["title"])
    visitor.settle()
    shown = visitor.tab.eval_on_selector_all("#the-cards > *", "all => all.map(a => [a.id, a.classList[0]])")
    assert report.theorems and not report.errors
    assert {name: status.replace("reading", "refuted") for name, status in shown} == {
        block.name: status_of(checked) for block, checked in report.checked.items()
    }


def test_a_repair_is_one_click_and_one_undo(visitor):
    assert visitor.check(FALSE) == "× 1 does not follow"
    assert visitor.tab.locator(".cm-lintRange-error").all_inner_texts() == ["show err <~ eps"]
    assert visitor.tab.is_visible("#mine svg.plot")
    visitor.tab.click("#mine li:has-text('All claims hold with') button")
    assert visitor.settle() == "✓ 1 proved" and "1/3" not in visitor.text()
    visitor.tab.keyboard.press("ControlOrMeta+z")
    assert visitor.settle() == "× 1 does not follow" and visitor.text() == FALSE


def test_an_error_is_underlined_and_mended_after_wide_characters(visitor):
    assert visitor.check('theorem t cite "𝔼𝔼" { small eta; show etaa^2 <~ eta }') == "1 error"
    assert visitor.tab.locator(".cm-lintRange-error").all_inner_texts() == ["etaa"]
    assert visitor.check('theorem t cite "𝔼𝔼" { given err <~ h^2; show err <~ 1 }') == "1 error"
    visitor.tab.click(".fault .apply")
    assert visitor.settle() == "✓ 1 proved"


def test_typing_has_colours_indentation_and_completion(visitor):
    tab = visitor.tab
    tab.keyboard.type("theorem t {\nsmall tolerance\nshow tol")
    tab.wait_for_selector(".cm-completionLabel:has-text('tolerance')")
    tab.keyboard.press("Tab")
    tab.keyboard.type("^2 <~ tolerance")
    assert visitor.settle() == "✓ 1 proved"
    assert visitor.text() == "theorem t {\n  small tolerance\n  show tolerance^2 <~ tolerance\n}"
    assert tab.locator(".syntax-keyword-control").all_inner_texts() == ["small", "show"]


def test_an_empty_page_says_how_to_start(visitor):
    visitor.tab.keyboard.type("theo")
    visitor.tab.wait_for_selector(".cm-completionLabel:has-text('theorem')")
    for field in ("mine", "delta"):
        visitor.tab.keyboard.press("Tab")
        visitor.tab.keyboard.type(field)
    assert visitor.settle() == "✓ 1 proved" and visitor.text().count("delta") == 3
    visitor.press("New")
    visitor.press("Start with a small one")
    assert visitor.settle() == "✓ 1 proved"


def test_the_proof_its_latex_the_derivation_and_the_report(visitor):
    tab = visitor.tab
    visitor.check(TRUE)
    visitor.press("Copy the proof as LaTeX")
    tab.wait_for_selector("#the-notice:has-text('Copied')")
    tab.click("#mine [data-part=proof] summary")
    [checked] = check(["t.bnd"], texts={"t.bnd": TRUE}).theorems
    assert tab.evaluate("navigator.clipboard.readText()") == explain(checked, latex=True)
    assert visitor.downloaded("Download .tex").startswith(b"\\documentclass")
    tab.click("#mine [data-part=derivation] summary")
    tab.wait_for_selector("#mine .picture .node.proved")
    visitor.check(TRUE.replace("err", "bias"))
    tab.wait_for_selector("#mine .picture:has-text('bias')")  # what was open stays open, and follows
    assert b'<article id="mine" class="proved"' in visitor.downloaded("Download proofs (HTML)")


def test_the_map_and_derive_with_the_library(visitor):
    tab = visitor.tab
    visitor.open_example("Your network")
    tab.click("[data-panel=map]")
    tab.wait_for_selector("#the-own-map .node:has-text('My network')")
    tab.wait_for_selector("#the-figure .node:has-text('PINN')")
    tab.click("[data-panel=derive]")
    tab.select_option("[name=target]", "fno")
    tab.fill("[name=at]", "r = four")
    tab.click("#the-deriving button")
    tab.wait_for_selector("#the-routes .fault:has-text('four')")
    tab.fill("[name=at]", "r = 4, d = 2")
    tab.click("#the-deriving button")
    visitor.press("Add this theorem")
    assert visitor.settle() == "✓ 2 proved" and "eps^(-7/2)" in visitor.text()


def test_a_dropped_manuscript(visitor):
    text = MANUSCRIPT.replace("\\input{parts/rate}\n", PART.replace("1/3", "1/2"))
    drop(visitor, "paper.tex", text.encode("latin1"))
    visitor.tab.wait_for_selector("#rate.proved")
    assert visitor.text() == text and visitor.tab.locator(".syntax-prose").count() > 4
    drop(visitor, "figure.png", b"\x89PNG")
    visitor.tab.wait_for_selector("#the-notice:has-text('bnd reads .tex')")
    assert visitor.text() == text


def test_a_manuscript_without_a_block_is_offered_one(visitor):
    drop(visitor, "bare.tex", MANUSCRIPT.replace("\\input{parts/rate}\n", "").encode())
    visitor.press("Insert a block")
    assert "proved" not in visitor.settle() and visitor.text().endswith("% \\end{bnd}\n\\end{document}\n")


def test_pasted_prose_is_offered_a_block_to_fill_in(visitor):
    prose = r"\begin{lemma} If $E \lesssim h^2$, then $E \lesssim h$. \end{lemma}"
    visitor.press("New")
    assert visitor.check(prose) == ""
    visitor.press("Insert a block")
    assert "proved" not in visitor.settle() and visitor.text().startswith(prose)
    visitor.tab.keyboard.insert_text(r"E \lesssim h^2")
    visitor.tab.keyboard.press("ArrowDown")
    visitor.tab.keyboard.press("End")
    visitor.tab.keyboard.insert_text(r"E \lesssim h")
    visitor.press("Add small h")
    assert visitor.settle() == "✓ 1 proved"


def test_an_overleaf_project_is_repaired_in_the_file_that_has_the_slip(visitor):
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        for name, text in {"parts/rate.tex": PART, "main.tex": MANUSCRIPT, "plot.pdf": "%PDF"}.items():
            archive.writestr(name, text)
    drop(visitor, "project.zip", packed.getvalue())
    visitor.tab.click("#rate li:has-text('All claims hold with') button")
    assert visitor.settle() == "✓ 1 proved" and visitor.tab.input_value("#the-file") == "parts/rate.tex"
    saved = zipfile.ZipFile(BytesIO(visitor.downloaded("Download")))
    assert saved.read("main.tex").decode() == MANUSCRIPT and b"1/3" not in saved.read("parts/rate.tex")


def test_text_from_a_link_stays_text(visitor):
    tab = visitor.tab
    text = (
        f'kind a "{AWKWARD}" loss "{AWKWARD}" {{ error }}\n'
        f'estimate e "{AWKWARD}": a {{ small h; given error <~ h cite "{AWKWARD}" }}\n'
        f'theorem t "{AWKWARD}" {{ path e; show error <~ h }}  # {AWKWARD}\n'
        f"theorem u {{ small h; given \\|{AWKWARD}\\| <~ h; show {AWKWARD} }}\n"
        f'import "{AWKWARD}"'
    )
    visitor.write(text)
    tab.fill("#the-title", AWKWARD)
    visitor.press("Share")
    link = tab.evaluate("navigator.clipboard.readText()")
    visitor.press("New")
    tab.goto(link)
    tab.wait_for_selector("#t.proved")
    assert visitor.text() == text and tab.input_value("#the-title") == AWKWARD and "#" not in tab.url
    for summary in tab.locator("#the-cards summary").all():
        summary.click()
    visitor.settle()
    assert AWKWARD in tab.inner_text("#t h3") and AWKWARD in tab.inner_text("#t [data-part=trust]")
    tab.click("[data-panel=map]")
    tab.wait_for_selector("#the-own-map svg")
    visitor.press("My work")
    tab.wait_for_selector("#the-own-documents .own")
    assert not tab.locator("img:not(.cm-widgetBuffer), #intruder").count()
    tab.goto(link[:-20])
    tab.wait_for_selector("#the-notice:has-text('damaged')")
    assert visitor.text() == text


def test_stop_and_an_edit_interrupt_a_long_goal_in_the_same_worker(visitor):
    tab = visitor.tab
    [worker] = tab.workers
    visitor.write(TRUE + LONG)
    tab.wait_for_selector("#mine.proved")
    tab.click("#mine [data-part=proof] summary")
    tab.wait_for_selector("#mine .part math")
    visitor.press("Stop")
    tab.wait_for_timeout(1500)  # a worker that did not hear it would be replaced by now
    assert tab.inner_text("#the-doing") == "Stopped." and worker.evaluate("'idle'") == "idle"
    assert tab.is_visible("#long.waiting")
    visitor.press("Check again")
    tab.wait_for_selector("body[data-phase=checking]")
    assert visitor.check(FALSE) == "× 1 does not follow" and tab.workers == [worker]


def test_the_time_limit_binds(visitor):
    with time_limit(visitor, "0.01"):
        visitor.write(LONG)
        visitor.tab.wait_for_selector("#long.unknown:has-text('time limit of 0.01 s')")


def test_a_goal_that_hangs_the_worker_is_unknown_and_the_others_are_checked(visitor):
    hang = "() => { const post = postMessage; postMessage = own => { post(own); while (own.key); } }"
    with time_limit(visitor, "2"):
        visitor.settle()
        visitor.tab.workers[0].evaluate(hang)
        assert visitor.check(TRUE + "theorem next { small h; show h^2 <~ h }") == "? 1 not decided ✓ 1 proved"
        assert "time limit of 2 s" in visitor.tab.inner_text("#mine")


def test_the_packs_that_load_late_work(visitor):
    by_sympy = "theorem s { large n: int; show sum(k = 1..n, k^2/2^k) <= 6 }\n"
    by_z3 = "theorem z { param a; assume a^2 = 2, a > 0; small h; show h^a <~ h }"
    assert visitor.check(by_sympy + by_z3) == "✓ 2 proved"


def test_work_survives_a_reload_and_an_example(visitor):
    tab = visitor.tab
    visitor.write(FALSE)
    tab.fill("#the-title", "My lemma")
    tab.reload()
    assert visitor.text() == FALSE
    visitor.open_example("A slip to repair")
    tab.reload()
    assert "kernel_estimator" in visitor.text()
    visitor.press("My work")
    tab.click(".own .entry:has-text('My lemma')")
    assert visitor.settle() == "× 1 does not follow" and visitor.text() == FALSE


def test_text_typed_over_another_is_a_new_document(visitor):
    tab, titles = visitor.tab, {}
    visitor.open_example("A slip to repair")
    tab.wait_for_selector("#kernel_estimator")
    for text in (FALSE, TRUE):
        visitor.check(text)
        titles[text] = tab.input_value("#the-title")
        assert titles[text].startswith("Untitled") and tab.input_value("#the-file") == "untitled.bnd"
    tab.keyboard.type("# more")
    assert visitor.settle() == "✓ 1 proved" and tab.input_value("#the-title") == titles[TRUE] != titles[FALSE]
    visitor.press("My work")
    tab.locator("#the-own-documents").get_by_text(titles[FALSE], exact=True).click()
    assert visitor.settle() == "× 1 does not follow" and visitor.text() == FALSE


def test_a_phone_shows_it_all_without_scrolling_sideways(visitor):
    tab = visitor.tab
    tab.set_viewport_size({"width": 375, "height": 700})
    visitor.open_example("A slip to repair")
    visitor.settle()
    expect(tab.locator("#the-summary")).to_be_in_viewport()
    tab.click("[data-part=derivation] summary")
    tab.wait_for_selector("#the-cards .picture")
    for panel in ("map", "derive", "help", "verdicts"):
        tab.click(f"[data-panel={panel}]")
        assert tab.evaluate("document.documentElement.scrollWidth") == 375
    visitor.press("Apply")
    assert visitor.settle() == "✓ 1 proved"
