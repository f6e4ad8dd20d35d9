"""Decides the blocks of a run, each after those that it rests on."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import networkx as nx

from bnd.derivation.graph import derivation_graph
from bnd.derivation.results import Checked, Report, theorem_blocks
from bnd.derivation.workers import Task, Workers, unknown
from bnd.diagnostics import Diagnostic, Span
from bnd.elaborate.model import Block, Project
from bnd.elaborate.project import load
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE
from bnd.search.interface import PROVED, REFUTED, UNKNOWN, GoalOutcome, Outcome

Progress = Callable[[int, int], None]
Listener = Callable[[Project, Checked], None]
Decide = Callable[[Sequence[Task]], Iterator[Outcome]]


def check(
    paths: Sequence[str],
    *,
    texts: Mapping[str, str] = {},
    seconds: float = 10,
    progress: Progress | None = None,
    listener: Listener | None = None,
) -> Report:
    """`seconds` is the limit for each goal. `progress` is told how many blocks are done, of how many.

    `listener` is told each of the report's theorems in turn, as soon as it and those before it are decided.
    """
    workers = Workers()
    return judged(
        load(paths, texts, seconds=seconds), workers.decide, seconds, progress, listener, workers.drop
    )


def requiring_a_block(report: Report) -> Report:
    """A run that finds no block would otherwise pass, though its blocks may only have been overlooked."""
    project = report.project
    if (
        report.errors
        or not project.files
        or any(block.span.file in project.files for block in project.blocks)
    ):
        return report
    first, *others = project.files
    message = f"there is no block in {first}" + " or in the other files" * bool(others)
    hint = "write `theorem name { ... }`; in a manuscript, put it in a `bnd` fence or environment"
    return replace(report, errors=(Diagnostic(Span(first, 1, 1, 1, 1), message, hint),))


def judged(
    project: Project,
    decide: Decide,
    seconds: float = 10,
    progress: Progress | None = None,
    listener: Listener | None = None,
    drop: Callable[[Task], None] = lambda _: None,
) -> Report:
    """`drop` is told the tasks that rest on a block that has failed."""
    graph = _needed(project)
    order = [block for block in project.blocks if block in graph]  # each stands after its steps
    tasks = {block: task_of(project, block, seconds) for block in order if block.has_goals}
    outcomes, done = decide(list(tasks.values())), 0  # all at once, so that no core waits for another
    untold = deque(theorem_blocks(project, graph) if listener else ())
    checked: dict[Block, Checked] = {}
    flaws: dict[Block, str] = {}  # why nothing can be proved from a block
    for block in order:
        outcome, flaw = None, next((flaws[step] for step in graph.pred[block] if step in flaws), "")
        if block.has_goals:
            own = _qualified(block, _in_every_reading(block, next(outcomes)))
            outcome, done = unknown(block.statement, flaw) if flaw else own, done + 1
            if progress:
                progress(done, len(tasks))
        checked[block] = Checked(block, outcome)
        if flaw := flaw or _flaw(block, outcome):
            flaws[block] = flaw
            for later in graph.succ[block]:
                if later in tasks:
                    drop(tasks[later])
        while listener and untold and untold[0] in checked:
            listener(project, checked[untold.popleft()])
    return Report(project, {block: checked[block] for block in graph}, tuple(project.errors))


def _needed(project: Project) -> nx.DiGraph:
    """The blocks of the files that were asked for, and all that they rest on."""
    graph, asked = derivation_graph(project), set(project.files)
    for block in reversed(project.blocks):
        if block.span.file not in asked and not graph.out_degree(block):
            graph.remove_node(block)
    return graph


def task_of(project: Project, block: Block, seconds: float) -> Task:
    target = block.minimize[0] if block.minimize else None
    return Task(block.statement, block.inputs, target, seconds, project.originals.get(block), block.seconds)


def _flaw(block: Block, outcome: Outcome | None) -> str:
    if outcome and outcome.verdict != PROVED:
        state = "refuted" if outcome.verdict == REFUTED else "not proved"
        return f"it rests on `{block.name}`, which is {state}"
    return f"it rests on `{block.name}`, where the checker {block.doubt}" if block.doubt else ""


def _in_every_reading(block: Block, outcome: Outcome) -> Outcome:
    """A witness does not count if it makes a likely square negative, or takes a formula for a mere name."""
    if not (block.doubtful_signs or block.lost_links) or outcome.verdict != REFUTED:
        return outcome
    doubts, goals = dict(block.doubtful_signs), list(outcome.goals)
    lost = next(iter(block.lost_links), "")
    for position, goal in enumerate(goals):
        if example := goal.counterexample:
            if lost and block.statement.goals[position].claim.has_unknown:
                goals[position] = GoalOutcome(UNKNOWN, reason=lost)
            below = [name for name, value in example.quantities.items() if shape_sign(value) & NEGATIVE]
            for name in (*below, *example.negative):
                if reason := doubts.get(name.function or name):
                    goals[position] = GoalOutcome(UNKNOWN, reason=reason)
    verdict = REFUTED if any(goal.verdict == REFUTED for goal in goals) else UNKNOWN
    return replace(outcome, verdict=verdict, goals=tuple(goals))


def _qualified(block: Block, outcome: Outcome) -> Outcome:
    """Nothing counts as proved in a block that may be vacuous or ill-defined."""
    if not block.doubt:
        return outcome
    withdrawn = GoalOutcome(UNKNOWN, reason=block.doubt)
    goals = tuple(withdrawn if goal.verdict == PROVED else goal for goal in outcome.goals)
    if outcome.verdict == PROVED:
        return Outcome(UNKNOWN, goals, reason=block.doubt)
    return replace(outcome, goals=goals, regimes=tuple(replace(r, certified=False) for r in outcome.regimes))
