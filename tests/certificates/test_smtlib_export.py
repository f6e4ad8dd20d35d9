"""cvc5 confirms the arithmetic of right certificates, and finds the fault in wrong ones."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from proved_blocks import SOURCES, certified_in, checked, cvc5_answers

from bnd.kernel.certificate import AskSolver, Certificate
from bnd.kernel.check import check
from bnd.kernel.field import Rejected
from bnd.kernel.forms import Forms
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, TWO, variable
from bnd.render.smtlib import smtlib
from bnd.render.smtlib.formulas import Formulas

POWERS = "theorem t { param a, b; assume a >= b; small h; show h^a <~ h^b }"


def failed(theorem):
    script = smtlib(theorem)
    asked = [line.rpartition("; ")[2] for line in script.splitlines() if "(check-sat)" in line]
    return [what for what, answer in zip(asked, cvc5_answers(script), strict=True) if answer != "unsat"]


def certified(source):
    [theorem] = checked(source).theorems
    return SimpleNamespace(statement=theorem.block.statement, certificate=theorem.outcome.certificate)


@pytest.fixture
def found(monkeypatch):
    """What the solver objects to in a trace from a kernel that lets every step pass."""

    def run(statement, certificate):
        with pytest.raises(Rejected):
            check(statement, certificate)
        monkeypatch.setattr("bnd.kernel.check.require", lambda *_: None)
        monkeypatch.setattr("bnd.kernel.signs.Signs.need", lambda *_: None)
        return failed(check(statement, certificate))

    return run


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_cvc5_confirms_every_certificate(path):
    results = certified_in(path)
    assert results
    assert {own.name: failed(own.theorem) for own in results} == {own.name: [] for own in results}


def test_a_given_outside_its_when_is_found(found):
    theorem = certified("theorem t { param a; assume a > 1; small h; given e <~ h when a > 0; show e <~ h }")
    [assumed] = theorem.statement.assumptions
    weaker = replace(theorem.statement, assumptions=(replace(assumed, left=-ONE),))
    assert found(weaker, theorem.certificate) == ["a premise holds"]


def test_a_weight_that_may_be_negative_is_found(found):
    theorem = certified(POWERS)
    [assumed] = theorem.statement.assumptions
    weaker = replace(theorem.statement, assumptions=(replace(assumed, right=assumed.right + ONE),))
    assert found(weaker, theorem.certificate) == ["a weight is not negative"]


def test_a_scale_that_does_not_cancel_is_found(found):
    theorem = certified(POWERS)
    claim = theorem.statement.goals[0].claim
    false = replace(theorem.statement, goals=(Goal(replace(claim, right=claim.right**TWO)),))
    assert found(false, theorem.certificate) == ["the atoms cancel"]


def test_a_constant_of_the_wrong_sign_is_found(found):
    theorem = certified("theorem t { small h; given e <= 2*h; show e <= 2*h }")
    claim = theorem.statement.goals[0].claim
    false = replace(theorem.statement, goals=(Goal(replace(claim, op="<")),))
    assert found(false, theorem.certificate) == ["the constant makes the sum false"]


def test_a_region_that_is_not_empty_is_found(found):
    assert found(certified(POWERS).statement, Certificate((AskSolver(),))) == ["no parameters are left"]


def test_a_case_knows_no_more_than_its_when(found):
    theorem = certified("theorem t { param a; small h; show h^a <~ 1 when a > 0 }")
    [goal] = theorem.statement.goals
    wider = replace(theorem.statement, goals=(replace(goal, when=(Claim(-ONE, "<", goal.when[0].right),)),))
    assert found(wider, theorem.certificate) == ["a weight is not negative"]


A = variable("a", "param")
SLACK, THEIRS, OURS = variable("s", "slack"), variable("k", "degree"), variable("m", "degree")
TINY = variable("t", "tiny")


@pytest.mark.parametrize(
    ("term", "known", "positive"),
    [
        (A - SLACK, "<", True),
        (A - SLACK, "<=", False),
        (A + SLACK, "<=", True),
        (OURS - THEIRS - A, "<", True),
        (THEIRS, "<", False),  # it may be zero
        (A - THEIRS, "<", False),
        (A - THEIRS * SLACK, "<", False),  # the degree may grow as the slack shrinks
        (A - THEIRS * OURS * TINY, "<", True),
        (SLACK - TINY, "<", True),
        (TINY - SLACK, "<", False),
        ((SLACK - A) / (TINY - SLACK), "<", True),
        (ONE / A, "<=", False),
    ],
)
def test_limit_variables_are_taken_in_their_order(term, known, positive):
    forms = Forms()
    formulas = Formulas(
        forms, {SLACK: (0, "small"), THEIRS: (1, "any"), OURS: (2, "large"), TINY: (3, "small")}
    )
    fact = formulas.sign(forms.scalar(A), known.replace("<", ">"))
    goal = formulas.sign(forms.scalar(term), ">")
    script = "\n".join(
        ["(set-logic QF_NIRA)", *formulas.header, f"(assert {fact}) (assert (not {goal})) (check-sat)"]
    )
    assert cvc5_answers(script) == ["unsat" if positive else "sat"]
