"""What a proved block has to spare: goals with a better rate, and lines that the proof does not need."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from bnd.derivation.repairs.rates import rates
from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice
from bnd.kernel.field import Rejected
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, ZERO, Term, substitute
from bnd.search.interface import PROVED, REFUTED, Undecided
from bnd.syntax import tree


def sharper(trials: Trials) -> Iterator[Advice]:
    for goal in range(len(trials.block.goals)):
        with suppress(Undecided, Rejected, RecursionError):
            if advice := trials.first(
                a for a in rates(trials, goal) if _is_better(trials, goal, a.claims[0])
            ):
                yield replace(advice, kind="sharper")


def _is_better(trials: Trials, goal: int, new: Claim) -> bool:
    """Nowhere worse and somewhere better, by more than a share of the slack or the degree of a poly."""
    block, old = trials.block, trials.block.statement.goals[goal]
    bounds = (new.right, old.claim.right) if new.left is old.claim.left else (old.claim.left, new.left)

    def bare(term: Term) -> Term:
        slacks = {
            n: ZERO for n in term.free if n in block.slacks or (n.op == "param" and n not in block.variables)
        }
        return substitute(term, slacks | {name: ONE for name in term.free if name.op == "degree"})

    better, worse = map(bare, bounds)
    if worse.has_unknown:
        return False
    statement = block.statement
    conditions = [
        replace(given, after=0)
        for given, origin in zip(statement.hypotheses, block.hypotheses, strict=True)
        if origin.role == "condition"
    ]
    goals = Goal(Claim(better, "<~", worse), old.when), Goal(Claim(worse, "<~", better), old.when)
    written = tuple(choice for choice in statement.choices if choice.value)
    outcome = trials.decide(Statement(statement.assumptions, tuple(conditions), written, goals))
    return [result.verdict for result in outcome.goals] == [PROVED, REFUTED]


def unused(trials: Trials) -> Iterator[Advice]:
    """They can all go at once. Only a theorem is asked, since other blocks pass their lines on."""
    block = trials.block
    if block.keyword != "theorem" or block.minimize:
        return
    needed = {block.hypotheses[index].span for result in trials.outcome.goals for index in result.used}
    needed |= {origin.span for origin in block.goals}
    gone: list[tuple[tree.Assert, tree.Comparison]] = []
    for span, line, comparison in trials.comparisons():
        if span in needed:
            continue
        trial = [*gone, (line, comparison)]
        edits = {trials.without(one, [part for _, part in trial]) for one, _ in trial}
        with suppress(Undecided):
            if trials.proves(sorted(edits)):
                gone = trial
                source = f"{line.keyword} {' '.join(trials.source(comparison.span).split())}"
                yield Advice("unused", comparison.span, source, (trials.without(line, [comparison]),))
