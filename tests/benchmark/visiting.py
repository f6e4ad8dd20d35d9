"""How soon the playground gives a verdict, by the page's own clock in Chromium."""

import os
import runpy
import subprocess
import sys
from pathlib import Path
from statistics import median

from measuring import Target, duration, print_table

# Notes when the editor, the first card and each verdict of the worker appear, and the last input before it.
WATCH = """
window.times = { verdicts: [] };
addEventListener("beforeinput", () => (times.input = performance.now()), true);
new MutationObserver(() => {
  const has = selector => document.querySelector(selector), now = performance.now();
  if (has(".cm-line") && has("#the-cards article")) times.shown ??= now;
  const isLive = Boolean(has("body:is([data-phase=advising], [data-phase=done]):not(.edited)"));
  if (isLive && !times.isLive) times.verdicts.push(now - (times.input ?? 0));
  times.isLive = isLive;
}).observe(document, { subtree: true, childList: true, attributes: true });
"""
GOAL = "show error <~ eps"


def playground(options):
    browsing = runpy.run_path(str(Path(__file__).parents[1] / "playground/browsing.py"))
    if subprocess.call([sys.executable, browsing["SOURCES"] / "build.py", "--build-only"], stdout=sys.stderr):
        sys.exit(3)
    loads, visits, edits = [os.getloadavg()[0]], [], {"proved": [], "does not follow": []}
    with browsing["chromium"]() as (launching, launcher, address):
        for _ in range(1 + options.repeats):
            context = launcher.launch_persistent_context(options.folder / "profile", **launching)
            context.add_init_script(WATCH)
            visitor = browsing["Visitor"](context.pages[0])
            visitor.tab.goto(address)
            visitor.settle()
            visits.append(visitor.tab.evaluate("[times.shown, times.verdicts[0]]"))
            if len(visits) > options.repeats:
                text = visitor.text()
                for number in range(2, 2 + 2 * options.repeats):  # no text comes twice, so none is remembered
                    for verdict, power in (("proved", "1"), ("does not follow", f"{number}")):
                        assert verdict in visitor.check(text.replace(GOAL, f"{GOAL}^{power} * {number}"))
                        edits[verdict].append(visitor.tab.evaluate("times.verdicts.at(-1)"))
            context.close()
    loads.append(os.getloadavg()[0])
    times = {
        "First visit, to the editor and the first example's verdict": [visits[0][0]],
        "First visit, to a live verdict": [visits[0][1]],
        "Later visit, to a live verdict": [live for _, live in visits[1:]],
        "Edit to a true goal": edits["proved"],
        "Edit to a false goal": edits["does not follow"],
    }
    rows = [
        [name, duration(median(own) / 1000), duration(max(own) / 1000), len(own)]
        for name, own in times.items()
    ]
    print_table("The playground", ["Measure", "Median", "Slowest", "Runs"], rows)
    print(
        f"\nFrom localhost, each visit in a new process. The load went from {loads[0]:.1f} to {loads[1]:.1f}."
    )
    *_, visit, true, false = (median(own) / 1000 for own in times.values())
    return [
        Target("Playground: a second visit", duration(visit), "6 s", visit <= 6),
        Target("Playground: an edit", duration(max(true, false)), "1 s", max(true, false) <= 1),
    ]
