"""What the tests of certificates share: the checked library and cases, and cvc5."""

from functools import cache
from pathlib import Path

import pytest

from bnd.derivation.checking import check
from bnd.render.certificate_file import Certified
from bnd.resources import THEOREMS

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.bnd"))
SOURCES = [*CASES, *sorted(path for path in THEOREMS.iterdir() if path.is_dir())]
_SETTINGS = [
    {"tlimit-per": "2000", "decision": "justification"},
    {"tlimit-per": "5000", "nl-ext-tplanes": "true", "nl-ext-tplanes-interleave": "true"},
    {"tlimit-per": "10000", "nl-ext-rewrite": "false"},
    {"tlimit-per": "60000"},
]


@cache
def certified_in(path):
    return [_certified(c) for c in check([str(path)]).theorems if c.verdict == "proved" and c.block.goals]


def certified(source):
    report = check(["t.bnd"], texts={"t.bnd": source})
    [checked] = report.theorems
    assert checked.verdict == "proved"
    return _certified(checked)


def _certified(checked):
    return Certified(checked.block.name, checked.block.statement, checked.outcome.certificate)


def cvc5_answers(script):
    """cvc5's nonlinear arithmetic is heuristic, so what one setting leaves open is put to the next."""
    answers = _answers(script, _SETTINGS[0])
    for options in _SETTINGS[1:]:
        if not set(answers) <= {"sat", "unsat"}:
            again = zip(answers, _answers(script, options), strict=True)
            answers = [old if old in ("sat", "unsat") else new for old, new in again]
    return answers


def _answers(script, options):
    cvc5 = pytest.importorskip("cvc5")
    solver = cvc5.Solver(cvc5.TermManager())
    for option in ({"incremental": "true"} | options).items():
        solver.setOption(*option)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "certificate")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers += command.invoke(solver, parser.getSymbolManager()).splitlines()
    return answers
