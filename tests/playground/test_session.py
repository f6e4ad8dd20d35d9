"""The playground's Python side, and its build as far as that needs no Node.js."""

import asyncio
import json
import re
import signal
import subprocess
import sys
from html import unescape
from threading import Thread

import pytest
from browsing import SOURCES

from bnd import clock
from bnd.derivation import workers
from bnd.playground.session import Session
from bnd.syntax.spellings import CLAUSE_KEYWORDS, ITEM_KEYWORDS, LINE_KEYWORDS

TRUE = "theorem mine { small eps, h; given err <~ h^2; choose h = sqrt(eps); show err <~ eps }"
FALSE = TRUE.replace("sqrt(eps)", "eps^(1/3)")


class Stage:
    """Stands in for the page."""

    def __init__(self):
        self.messages, self.calls, self.session = asyncio.Queue(), False, Session(self)
        self.views = []

    def send(self, message):
        self.messages.put_nowait(json.loads(json.dumps(message)))

    def is_calling(self):
        calls, self.calls = self.calls, False
        return calls

    async def view(self, text, seconds=10, fatal=None, **files):
        opening = {"file": "a.bnd", "files": files, "seconds": seconds, "fatal": fatal or {}}
        self.session.receive({"kind": "open", "revision": 1, "text": text} | opening)
        return await self.last_view()

    async def edit(self, text):
        self.session.receive({"kind": "edit", "revision": 2, "text": text})
        return await self.last_view()

    async def last_view(self):
        while True:
            message = await self.messages.get()
            assert message["kind"] != "fault", message
            self.views += [message] * (message["kind"] == "view")
            if message.get("phase") == "done":
                return message

    async def ask(self, kind, **arguments):
        self.session.receive({"kind": kind, "id": 1, "arguments": arguments})
        while (message := await self.messages.get())["kind"] != "answer":
            pass
        return message


def statuses(view):
    return {card["id"]: card["status"] for card in view["cards"]}


@pytest.fixture
def without_threads(monkeypatch):
    """As in a browser. Yields a function that has a handler called many times a second."""

    def refuse(_):
        raise RuntimeError("can't start new thread")

    def ticking(handler):
        signal.signal(signal.SIGALRM, lambda _, frame: handler(frame))
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)

    if sys.platform == "win32":
        pytest.skip("there is no timer signal")
    clock.dismiss_watcher()
    monkeypatch.setattr(Thread, "start", refuse)
    earlier = signal.getsignal(signal.SIGALRM)
    yield ticking
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, earlier)
    clock.dismiss_watcher()


def forever(*_, **__):
    while True:
        sum(range(100))


@pytest.mark.asyncio
async def test_the_statement_comes_first_and_a_repair_mends_the_text():
    stage = Stage()
    view = await stage.view(FALSE)
    first = stage.views[0]
    assert statuses(first) == {"mine": "waiting"} and "<math>" in first["cards"][0]["html"]
    assert not first["problems"] and not first["summary"]
    [problem], [card] = view["problems"], view["cards"]
    offered = re.findall(r'data-action=apply data-argument="(.*?)"', card["html"])
    assert [json.loads(unescape(edits)) for edits in offered] == [fix["edits"] for fix in problem["fixes"]]
    [((_, _, start, _, end), new)] = problem["fixes"][-1]["edits"]
    assert statuses(await stage.edit(FALSE[: start - 1] + new + FALSE[end - 1 :])) == {"mine": "proved"}


@pytest.mark.asyncio
async def test_a_block_waits_with_the_step_that_it_rests_on():
    stage = Stage()
    user = "theorem user { small h; use step; show h^3 <~ h }\n"
    await stage.view("theorem step { small h; show h^2 <~ h }\n" + user)
    await stage.edit("theorem step { small h; show h^2 <~ 2*h }\n" + user)
    assert all("unknown" not in statuses(view).values() for view in stage.views)


@pytest.mark.asyncio
async def test_a_broken_block_keeps_its_last_statement_but_not_its_verdict():
    stage = Stage()
    await stage.view(TRUE)
    view = await stage.edit(TRUE.replace("h^2", "h^"))
    [card] = view["cards"]
    assert card["status"] == "error" and "<math>" in card["html"] and "proved" not in card["html"]
    assert "has an error" in (await stage.ask("report"))["refusal"]


@pytest.mark.asyncio
async def test_without_threads_the_limit_binds(without_threads, monkeypatch):
    stage = Stage()
    without_threads(stage.session.turns.tick)
    monkeypatch.setattr(workers, "decide", forever)
    assert "time limit of 0.1 s" in (await stage.view(TRUE, seconds=0.1))["cards"][0]["html"]


@pytest.mark.asyncio
async def test_a_goal_that_gives_way_is_taken_up_again(without_threads, monkeypatch):
    stage, decide = Stage(), workers.decide

    def called_away(*_, **__):
        monkeypatch.setattr(workers, "decide", decide)
        stage.calls = True
        forever()

    without_threads(stage.session.turns.tick)
    monkeypatch.setattr(workers, "decide", called_away)
    assert statuses(await stage.view(TRUE, seconds=1.5)) == {"mine": "proved"}


def test_the_help_explains_every_keyword():
    page = (SOURCES / "site/index.html").read_text("utf-8")
    explained = " ".join(re.findall(r'data-words="(.*?)"', page)).split()
    assert sorted(explained) == sorted({*CLAUSE_KEYWORDS, *ITEM_KEYWORDS, *LINE_KEYWORDS})


def test_without_node_the_build_says_so(tmp_path):
    command = [sys.executable, SOURCES / "build.py", "--build-only"]
    result = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert result.returncode == 3 and "needs Node.js" in result.stderr and "Traceback" not in result.stderr


def test_the_lock_file_pins_all_and_names_no_registry():
    packages = json.loads((SOURCES / "package-lock.json").read_text("utf-8"))["packages"]
    assert all("integrity" in own and "resolved" not in own for name, own in packages.items() if name)
