"""The library's exponents are sharp, and its lemmas carry their dependants."""

from dataclasses import replace

import networkx as nx
import pytest
from flint import fmpq

from bnd.derivation.checking import check
from bnd.derivation.graph import derivation_graph
from bnd.elaborate.project import load
from bnd.kernel.statement import Goal
from bnd.kernel.terms import ONE, add, maximum, minimum, mul, number
from bnd.notation import text
from bnd.resources import THEOREMS
from bnd.search.decide import decide

LIBRARY = THEOREMS / "generic_bounds"
ON_RECURSIONS = {"recursions", "picard", "parabolic_in_full"}  # they take most of the time
STEP = number(fmpq(1, 100))
RISING = {"add": add, "mul": mul, "min": minimum, "max": maximum}

# Powers that can be improved, since the paper states less than its arrows give.
NOT_SHARP = {"theorem_3_10: taylor_and_interpolation.trunk_width: log(N)"}


def improvements(term):
    """Each power of a scale or of a log in the term, and the term with that one power a little smaller."""
    base, exponent = term.args if term.op == "pow" else (term, ONE)
    if term.op in RISING:
        for position, part in enumerate(term.args):
            for power, smaller in improvements(part):
                yield power, RISING[term.op](*term.args[:position], smaller, *term.args[position + 1 :])
    elif base.op in ("small", "large", "log") and all(name.op != "degree" for name in exponent.free):
        yield term, base ** (exponent + STEP if base.op == "small" else exponent - STEP)


def mutations():
    for block in load([str(LIBRARY)]).blocks:
        if block.keyword != "theorem":
            continue
        pairs = list(zip(block.goals, block.statement.goals, strict=True))
        sides = tuple(goal for origin, goal in pairs if origin.role != "show")
        for goal in [goal for origin, goal in pairs if origin.role == "show" and goal.claim.op == "<~"]:
            for power, smaller in improvements(goal.claim.right):
                better = Goal(replace(goal.claim, right=smaller, depends=None), goal.when)
                label = f"{block.name}: {text(goal.claim.left)}: {text(power)}"
                statement = replace(block.statement, goals=(*sides, better))
                yield pytest.param(label, statement, block.inputs, id=label)


MUTATIONS = list(mutations())


def test_every_theorem_with_a_path_is_mutated(library):
    mutated = {mutation.id.partition(":")[0] for mutation in MUTATIONS}
    assert {b.name for b in library.project.blocks if b.keyword == "theorem" and b.path} <= mutated
    assert {mutation.id for mutation in MUTATIONS} >= NOT_SHARP


@pytest.mark.parametrize(("label", "statement", "inputs"), MUTATIONS)
@pytest.mark.thorough
def test_a_better_exponent_is_refuted(label, statement, inputs):
    outcome = decide(statement, inputs=inputs, seconds=60)
    assert outcome.goals[-1].verdict == ("proved" if label in NOT_SHARP else "refuted")


@pytest.mark.parametrize(
    ("file", "lemma", "old", "new", "broken", "spared"),
    [
        ("analysis", "lemma_b_1", "distance * h^-l", "distance * h^(-l - 1)", "theorem_3_9", "theorem_3_7"),
        ("analysis", "lemma_a_2", "N^(l - r)", "N^(l - r + 1/2)", "theorem_3_10", "theorem_4_2"),
        ("kolmogorov", "lemma_c_6", "/sqrt(m)", "/m^(1/3)", "theorem_4_2", "theorem_4_4"),
    ],
)
@pytest.mark.usefixtures("deciding_once")
def test_a_weaker_lemma_breaks_exactly_its_dependants(file, lemma, old, new, broken, spared):
    path = LIBRARY / f"{file}.bnd"
    source = path.read_text("utf-8")
    assert source.count(old) == 1
    files = [str(own) for own in sorted(LIBRARY.glob("*.bnd")) if own.stem not in ON_RECURSIONS]
    report = check(files, texts={str(path): source.replace(old, new)}, seconds=60)
    graph = derivation_graph(report.project)
    [changed] = [block for block in graph if block.name == lemma]
    # A lemma has no goal to fail, and what did not follow from it does not follow from a weaker one.
    dependants = {block for block in nx.descendants(graph, changed) | {changed} if block.statement.goals}
    expected = {b.name for b in dependants if b.keyword != "refute" or changed not in b.uses}
    failing = {result.block.name for result in report.theorems if not result.ok}
    assert failing == expected
    assert broken in failing
    assert spared not in failing
