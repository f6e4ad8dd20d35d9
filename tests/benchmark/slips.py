"""Every one-token change to an exponent in the library and the cases, and how long the run then takes."""

import gc
import random
from collections import Counter
from statistics import median
from time import thread_time
from typing import NamedTuple
from unittest.mock import patch

from cold_starts import BND, launched, saved
from measuring import LIBRARY, Target, duration, print_table
from side_by_side import CASES

from bnd.derivation.checking import judged
from bnd.derivation.repairs.advising import advised
from bnd.derivation.repairs.trials import edited
from bnd.derivation.workers import Task, lost, outcome_of
from bnd.diagnostics import Edit
from bnd.elaborate.memory import Memory
from bnd.elaborate.project import load
from bnd.search import written
from bnd.syntax import tree
from bnd.syntax.parser import parse
from bnd.syntax.walk import formulas, scoped

SLOWDOWN, SECOND, SHARE = 3, 1.0, 0.99
WORST = 12  # edits that are listed


class Slip(NamedTuple):
    subject: str
    edit: Edit
    verdicts: float  # the run until its last verdict, over the clean run
    whole: float  # with its repairs
    slowest: float  # seconds, of the blocks that it changed
    failures: str


class Timed(NamedTuple):
    task: Task
    seconds: float  # with its reading
    searches: Counter  # the seconds of these that went to one goal alone, by its position

    def of_goals(self):
        """Each is charged with all that the goals share: reading, choices, the kernel and reading back."""
        shared = self.seconds - self.searches.total()
        return [shared + self.searches[position] for position in range(len(self.task.statement.goals))]


def timed(task):
    """Its outcome, and its times."""
    searches, search, waiting = Counter(), written._Goal.failure, []

    def failure(goal):
        is_own = not waiting and len(goal._attempts.context.statement.goals) == len(task.statement.goals)
        waiting.append(thread_time())
        try:
            return search(goal)
        finally:
            searches[goal._position] += (thread_time() - waiting.pop()) * is_own

    with patch.object(written._Goal, "failure", failure):
        started = thread_time()
        return outcome_of(task), Timed(task, task.spent + thread_time() - started, searches)


def one_token_edits(file, text):
    """Each name or number in an exponent, one higher and one lower."""
    lines = text.split("\n")
    blocks = [item for item in parse(text, file).items if isinstance(item, tree.BlockSource)]
    parts = [part for b in blocks for line in b.lines for side in formulas(line) for part, _ in scoped(*side)]
    exponents = [part.args[1] for part in parts if isinstance(part, tree.Operation) and part.op == "^"]
    tokens = [part for exponent in exponents for part, _ in scoped(exponent, ())]
    for span in sorted({token.span for token in tokens if isinstance(token, tree.Name | tree.Number)}):
        token = lines[span.line - 1][span.column - 1 : span.end_column - 1]
        yield from (Edit(span, f"({token} {sign} 1)") for sign in "+-")


class Subject:
    """A file or a folder. A block that an edit leaves alone is not decided again, and counts as before."""

    def __init__(self, path, start):
        self.path, self._memory, self._known = path, Memory(), {}
        project = load([str(path)], {}, self._memory)
        self.texts = {file: project.texts[file] for file in project.files}
        self.names = {block.statement: block.name for block in project.blocks}
        self._start = start + sum(block.seconds for block in project.blocks)
        self._run({})  # so that no block pays for an import
        self._known.clear()
        gc.collect()
        gc.freeze()  # a run of its own would not have the other files' objects to look through
        self.clean, _, self.blocks, _ = self._run({})

    def _run(self, texts):
        """The seconds until the last verdict, the report, the time of each new block, and that of repairs."""
        dropped, times, new = set(), [], []

        def decide(tasks):
            for task in tasks:
                if id(task) in dropped:
                    yield lost(task, False)
                    continue
                if (known := self._known.get(task)) is None:
                    outcome, own = timed(task)
                    known = outcome, own.seconds - task.spent
                    new.append(own)
                    if not texts:
                        self._known[task] = known
                times.append(known[1])
                yield known[0]

        started = thread_time()
        project = load([str(self.path)], texts, self._memory)
        reading = thread_time() - started
        report = judged(project, decide, drop=lambda task: dropped.add(id(task)))
        started = thread_time()
        advised(report, hurried=True)
        return self._start + reading + sum(times), report, new, thread_time() - started

    def slip(self, edit):
        file = edit.span.file
        seconds, report, new, repairs = self._run({file: edited(self.texts[file], [edit])})
        failures = sorted({checked.verdict for checked in report.theorems if not checked.ok})
        return Slip(
            self.path.name,
            edit,
            seconds / self.clean,
            (seconds + repairs) / self.clean,
            max((own.seconds for own in new), default=0),
            ", ".join(["error"] * bool(report.errors) + failures) or "none",
        )


def share(values, most):
    return f"{sum(value <= most for value in values) / len(values):.1%}"


def goals(subjects):
    blocks = [block for subject in subjects if subject.path != LIBRARY for block in subject.blocks]
    names = {statement: name for subject in subjects for statement, name in subject.names.items()}
    print_table(
        "The slowest goals of the cases",
        ["Block", "Its slowest goal", "The whole block"],
        (
            [names[block.task.statement], duration(max(block.of_goals())), duration(block.seconds)]
            for block in sorted(blocks, key=lambda block: -max(block.of_goals(), default=0))[:WORST]
        ),
    )
    for measure, times in (
        ("that take under a second", [seconds for block in blocks for seconds in block.of_goals()]),
        ("whose whole block does", [block.seconds for block in blocks for _ in block.task.statement.goals]),
    ):
        quick = sum(seconds < SECOND for seconds in times)
        measured = (
            f"{quick} of {len(times)}, median {duration(median(times))}, at most {duration(max(times))}"
        )
        yield Target(f"Goals in the cases {measure}", measured, "99%", quick >= SHARE * len(times))


def slips(options):
    least = saved(options, "least.bnd", "theorem least { small h; show h^2 <~ h }")
    start = min(launched(options, *BND, "check", least).seconds for _ in range(options.repeats))
    paths = [CASES / "paper.bnd"] if options.quick else [LIBRARY, *sorted(CASES.glob("*.bnd"))]
    subjects = [Subject(path, start) for path in paths]
    edits = [(s, edit) for s in subjects for item in s.texts.items() for edit in one_token_edits(*item)]
    count = min(options.edits or len(edits), len(edits))
    picked = sorted(random.Random(options.seed).sample(range(len(edits)), count))
    found = [subject.slip(edit) for subject, edit in map(edits.__getitem__, picked)]
    rows = [
        [
            subject.path.name,
            duration(subject.clean),
            len(own),
            f"{max(slip.verdicts for slip in own):.1f}",
            f"{median(slip.whole for slip in own):.1f}",
            f"{max(slip.whole for slip in own):.1f}",
        ]
        for subject in subjects
        if (own := [slip for slip in found if slip.subject == subject.path.name])
    ]
    heading = ["Input", "Clean run", "Edits", "Last verdict, worst", "With repairs, median", "Worst"]
    print_table(f"One-token edits: {count} of {len(edits)}, as multiples of the clean run", heading, rows)
    print("\nProcessor time on one core, with the start of the process.")
    print_table(
        "The edits with the slowest blocks",
        ["Place", "Edit", "Slowest block", "Failures"],
        (
            [f"{edit.span.file}:{edit.span.line}:{edit.span.column}", edit.text, duration(slowest), failures]
            for _, edit, _, _, slowest, failures in sorted(found, key=lambda slip: -slip.slowest)[:WORST]
        ),
    )
    yield from goals(subjects)
    for measure, ratios in (
        ("to the last verdict", [slip.verdicts for slip in found]),
        ("with repairs", [slip.whole for slip in found]),
    ):
        measured = f"{share(ratios, SLOWDOWN)}; the worst is {max(ratios):.1f} times"
        yield Target(
            f"Edits within 3 times the clean run, {measure}", measured, "all", max(ratios) <= SLOWDOWN
        )
    times = [slip.slowest for slip in found]
    met = sum(seconds <= SECOND for seconds in times) >= SHARE * len(times)
    yield Target("Edits whose blocks each take under a second", share(times, SECOND), "99%", met)
