"""A tidied formula has the value that it had."""

import random

import pytest
from flint import arb

from bnd.analysis.tidying import balanced, compacted, without_neutrals
from bnd.derivation import found_formulas
from bnd.derivation.checking import check
from bnd.kernel.statement import Claim, Goal, Statement
from bnd.kernel.terms import ONE, TWO, ZERO, exp, floored_log, ln, rebuilt, variable
from bnd.kernel.values import enclosure
from bnd.notation import text
from bnd.search.interface import Counterexample, GoalOutcome, Outcome, tidy

a, n, x = variable("a", "param"), variable("n", "large"), variable("x", "positive")


@pytest.mark.parametrize(
    ("term", "written"),
    [(floored_log(n) ** ZERO * x, "x"), (x ** (ZERO / a + TWO), "x^2"), (x * exp(ZERO * n) + ln(ONE), "x")],
)
def test_a_found_formula_has_no_neutral_part(term, written):
    assert text(without_neutrals(term)) == text(tidy(term)) == written


@pytest.mark.parametrize(
    ("term", "written"),
    [
        (x * n * x**TWO, "x^3 * n"),
        (x + n - (x - ONE), "n + 1"),
        (exp(a * ln(x)), "x^a"),
        (rebuilt("abs", (x / n,)) + rebuilt("abs", (a,)), "x/n + abs(a)"),
    ],
)
def test_like_parts_are_gathered(term, written):
    assert text(compacted(term)) == written


def test_what_is_subtracted_goes_to_the_other_side():
    assert text(balanced(Claim(ZERO, "<", n - x - a))) == "x + a < n"
    assert text(balanced(Claim(n - x, "<=", ZERO))) == "n <= x"


def test_random_formulas_keep_their_values():
    rng, point = random.Random(1), {a: arb(-3) / 4, n: arb(7) / 3, x: arb(2) / 5}

    def formula(depth):
        if not depth:
            return rng.choice([a, n, x, x, ZERO, ONE, TWO, -ONE])
        one, other = formula(depth - 1), formula(rng.randrange(depth))
        size = rebuilt("abs", (one,))
        return rng.choice(
            [one + other, one - other, one * other, one / other, one**other, exp(one), ln(size), size]
        )

    changed = 0
    for term in (formula(3) for _ in range(3000)):
        if (value := enclosure(term, point)).is_finite() and (tidied := compacted(term)) is not term:
            changed += 1
            assert enclosure(tidied, point).overlaps(value), term
    assert changed > 500


def outcome_of(body):
    return check(["t.bnd"], texts={"t.bnd": f"theorem t {{ {body} }}"}).theorems[0].outcome


def test_a_best_rate_has_a_plain_log_where_that_stays_away_from_zero():
    [regime] = outcome_of("large A, T; given R <= ln(2*A)*T; minimize R").regimes
    assert text(regime.bound, False) == "T * log(2 * A)"


def test_a_witness_has_no_neutral_part():
    body = "param s; assume s >= 0; large T; given e <~ s/sqrt(T) + 1/T; show e <~ s/sqrt(T)"
    [goal] = outcome_of(body).goals
    assert [text(value) for value in goal.counterexample.quantities.values()] == ["1/T"]


def test_a_witness_is_not_tidied_into_another_value(monkeypatch):
    monkeypatch.setattr(found_formulas, "without_neutrals", lambda term: TWO if term.op == "pow" else term)
    statement = Statement((), (), (), (Goal(Claim(x, "<~", ONE)),))
    example = Counterexample("curve", {}, {}, {x: n**ZERO * n})
    outcome = Outcome("refuted", (GoalOutcome("refuted", counterexample=example),))
    assert found_formulas.with_tidy_formulas(statement, outcome) == outcome
