"""On random problems, the closed forms of `minimize` agree with a numeric solver at random parameters."""

from fractions import Fraction
from itertools import product
from random import Random

import highspy
import pytest

from bnd.elaborate.project import load
from bnd.notation import text
from bnd.search.budget import Budget
from bnd.search.rates.optimum import best_rates

GAINS = ["1", "2", "1/2", "a", "b", "c", "2*a", "a + b"]
LOSSES = ["0", "0", "0", "0", "1", "1/2", "a", "c", "b - 1"]
PRICES = ["0", "1", "2", "a", "b", "c"]


def value(formula, point):
    """Python reads these formulas too, so no part of bnd evaluates them."""
    return eval(formula.replace("^", "**").replace(" = ", " == "), dict(point))


def monomial(powers):
    return " * ".join(f"N{i}^({power})" for i, power in enumerate(powers))


class Problem:
    """Each term of the error falls with one scale, and may rise with the others."""

    def __init__(self, seed):
        dice = Random(seed)
        size = dice.choice((1, 2, 2, 3))

        def error_term(own):
            others = [dice.choice(LOSSES) if i < own or dice.random() < 0.2 else "0" for i in range(size)]
            return [f"-({dice.choice(GAINS)})" if i == own else others[i] for i in range(size)]

        # Each entry lists terms of which the smallest counts.
        self.error = [
            [error_term(i) for _ in range(1 + (dice.random() < 0.15 and size < 3))] for i in range(size)
        ]
        self.cost = [[dice.choice(PRICES) for _ in range(size)] for _ in range(dice.choice((1, 1, 2)))]
        self.size, self.has_budget = size, dice.random() < 0.25
        if self.has_budget:
            self.cost.append(["1"] * size)

    def source(self):
        scales = ", ".join(f"N{i}" for i in range(self.size))
        error = " + ".join(f"min({', '.join(map(monomial, [*terms, terms[0]]))})" for terms in self.error)
        goals = "show cost <~ n; minimize error" if self.has_budget else "show error <~ 1/n; minimize cost"
        return f"""theorem drawn {{
            param a, b, c; assume a > 0, b > 0, c > 0; large n, {scales}
            given error <~ {error}
            given cost <~ {" + ".join(map(monomial, self.cost))}
            choose {scales}; {goals}
        }}"""

    def optimum(self, point):
        found = [self._solved(terms, point) for terms in product(*self.error)]
        return min((exponent for exponent in found if exponent is not None), default=None)

    def _solved(self, error, point):
        solver = highspy.Highs()
        solver.silent()
        logs = [solver.addVariable(lb=0) for _ in range(self.size)]
        best = solver.addVariable(lb=-highspy.kHighsInf)
        for terms, limit in (
            (error, best if self.has_budget else -1),
            (self.cost, 1 if self.has_budget else best),
        ):
            for powers in terms:
                solver.addConstr(
                    sum(float(value(p, point)) * x for p, x in zip(powers, logs, strict=True)) <= limit
                )
        solver.minimize(best)
        return solver.val(best) if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal else None


def check_problem(seed):
    problem = Problem(seed)
    project = load(["drawn.bnd"], {"drawn.bnd": problem.source()})
    assert not project.errors
    [block] = project.blocks
    regimes = best_rates(block.statement, block.minimize[0], (), Budget())
    assert all(regime.certified for regime in regimes), problem.source()
    dice = Random(seed)
    for _ in range(12):
        # Quarters are exact as floats, and often fall on the border between two regimes.
        point = {name: Fraction(dice.randint(1, 16), 4) for name in "abc"}
        here = [r for r in regimes if all(value(text(claim), point) for claim in r.when)]
        expected = problem.optimum(point)
        assert here, (problem.source(), point)
        for regime in here:
            found = regime.exponent and float(value(text(regime.exponent), point))
            assert found == pytest.approx(expected, abs=1e-7), (problem.source(), point)


@pytest.mark.parametrize("seed", range(12, 36))
@pytest.mark.thorough
def test_closed_form_is_the_optimum(seed):
    check_problem(seed)
