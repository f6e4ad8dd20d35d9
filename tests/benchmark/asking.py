"""Times z3 on a statement, in each way that an expert might try."""

import signal
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

import z3
from logarithms import queries
from measuring import best, timed

from bnd.search.outcome import PROVED, REFUTED, UNKNOWN

PATIENCE = 1.0  # seconds of processor time
DIRECT = "direct"
SOLVERS = {
    "default": z3.Solver,
    "nlsat": lambda: z3.Tactic("qfnra-nlsat").solver(),
    "core": z3.SimpleSolver,
}
QUANTIFIED = {
    "default": z3.Solver,
    "nlqsat": lambda: z3.Then("simplify", "blast-term-ite", "purify-arith", "simplify", "nlqsat").solver(),
}


class Attempt(NamedTuple):
    solving: float
    building: float
    way: str
    verdict: str


def ask(options, formulas, make_solver):
    solving = 0
    for formula in formulas:
        solver = make_solver()
        solver.add(formula)
        seconds, answer = timed(options, solver.check)
        solving += seconds
        if answer != z3.unsat:
            return solving, REFUTED if answer == z3.sat else UNKNOWN
    return solving, PROVED


def answers(question, repeats, patience):
    """Asks in a child process, which a timer ends: z3 does not always keep to its own time limit."""

    def child():
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        for _ in range(repeats):
            signal.setitimer(signal.ITIMER_PROF, patience)
            seconds, verdict = question()
            if verdict == UNKNOWN:
                break
            queue.put((seconds, verdict))
            if seconds > PATIENCE / 10:
                break

    context = get_context("fork")
    queue = context.SimpleQueue()
    process = context.Process(target=child)
    process.start()
    process.join()
    while not queue.empty():
        yield queue.get()


def attempts(options, statement, integers):
    """Those that gave an answer, the quickest first."""
    is_open = any(choice.value is None for choice in statement.choices)
    found = []
    for presolved in (False, True):
        solvers = (QUANTIFIED if is_open else SOLVERS) if presolved else {DIRECT: z3.Solver}
        for per_goal in (False, True) if len(statement.goals) > 1 and not is_open else (False,):
            build = partial(queries, statement, per_goal=per_goal, presolved=presolved, integers=integers)
            building, formulas = best(options, build)
            for way, make_solver in solvers.items():
                # A way that is far behind another cannot win, and is not awaited.
                patience = min([PATIENCE, *(0.03 + 2 * attempt.solving for attempt in found)])
                # The first answer of a new process pays for its page faults, so there is one more.
                times = answers(partial(ask, options, formulas, make_solver), options.repeats + 1, patience)
                found += [Attempt(seconds, building, way, verdict) for seconds, verdict in times]
    return sorted(found)
