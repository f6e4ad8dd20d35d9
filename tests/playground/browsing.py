"""The built playground in Chromium, for its tests and for the benchmark."""

import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

ROOT = Path(__file__).parents[2]
SOURCES, SITE = ROOT / "checker/playground", ROOT / "dist/playground"
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAPTOP = {"width": 1440, "height": 860}
SETTLED = "body[data-phase=done]:not(.edited, .busy)"
PATIENCE = 120_000  # milliseconds


@contextmanager
def chromium():
    """Yields options to launch with, the launcher, and the site's address, which is not at the root."""
    from playwright.sync_api import sync_playwright

    sys.path.append(str(SOURCES))
    from serving import server

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program or not SITE.exists():
        sys.exit("This needs Chromium, and the site from `python3 run.py playground --build-only`.")
    with server(SITE.parent, 0) as running, sync_playwright() as playwright:
        Thread(target=running.serve_forever, daemon=True).start()
        address = f"http://localhost:{running.server_port}/{SITE.name}/"
        yield {"executable_path": program, "args": FLAGS}, playwright.chromium, address
        running.shutdown()


class Visitor:
    def __init__(self, tab):
        self.tab = tab
        tab.set_default_timeout(PATIENCE)

    def settle(self):
        """Returns the summary of the verdicts, which are then the worker's own."""
        self.tab.wait_for_selector(f"{SETTLED}, body[data-phase=failed]")
        assert self.tab.locator(SETTLED).count(), self.tab.inner_text("#the-status")
        return self.tab.inner_text("#the-summary")

    def write(self, text):
        self.tab.focus(".cm-content")
        self.tab.keyboard.press("ControlOrMeta+a")
        self.tab.keyboard.insert_text(text)

    def check(self, text):
        self.write(text)
        return self.settle()

    def text(self):
        return "\n".join(self.tab.locator(".cm-line").all_text_contents())

    def press(self, words):
        self.tab.get_by_role("button", name=words).first.click()

    def open_example(self, title):
        self.press("Examples")
        self.tab.locator("#the-fields section").get_by_text(title).click()

    def downloaded(self, words):
        with self.tab.expect_download() as download:
            self.press(words)
        return Path(download.value.path()).read_bytes()
