"""The constant that is printed for a `<~[...]` is near the best one."""

import pytest

from bnd.derivation.checking import check
from bnd.notation import text

LINES = "param mu, L, M; assume 0 < mu <= 1, L >= 1, M >= 1; large n"


@pytest.mark.parametrize(
    ("given", "goal", "constant"),
    [
        ("M*L/n + L^2/n^2", "<~[M] L^2/n", "2*M"),  # the best is M + 1
        ("(1 + 1/mu)/n", "<~[] 1/(mu*n)", "exp(1)"),  # 2
        ("M*(1 + 1/mu)/n + 1/(mu*n)^2", "<~[M] 1/(mu^2*n)", "2*M*exp(1)"),  # 2*M + 1
    ],
)
def test_a_parameter_that_is_left_out_costs_little(given, goal, constant):
    source = f"theorem t {{ {LINES}; given q <= {given}; show q {goal} }}"
    [checked] = check(["t.bnd"], texts={"t.bnd": source}).theorems
    assert text(checked.outcome.goals[0].constant) == constant
