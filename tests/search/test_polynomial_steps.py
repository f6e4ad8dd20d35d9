"""Elimination proves polynomial steps without z3, and proves none that is false."""

import random
import re
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from checked_once import STEPS
from flint import fmpq

from bnd.cli import main
from bnd.derivation.checking import check
from bnd.kernel.check import Ledger, run
from bnd.kernel.forms import Forms
from bnd.kernel.region import ANY, NONNEGATIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, TWO, number, quantity, rebuilt, variable
from bnd.kernel.values import rational_value
from bnd.search.budget import Budget, Undecided
from bnd.search.proofs.proving import start
from bnd.search.strategies import polynomial

SOURCE = (STEPS / "polynomial_steps.bnd").read_text("utf-8")
BLOCKS = {block.split()[1]: block for block in re.split(r"(?m)^(?=theorem )", SOURCE)[1:]}
VALUES = {
    quantity("a", NONNEGATIVE): ("0", "1/3", "1", "4"),
    quantity("u", ANY): ("-3", "-1", "0", "1/2", "2"),
    variable("h", "small"): ("1/10", "1/2", "1"),
}


def checked(source):
    report = check(["t.bnd"], texts={"t.bnd": source})
    assert report.errors == ()
    return report.theorems[0]


@pytest.mark.parametrize("name", BLOCKS)
def test_a_step_is_proved_without_the_solver(name):
    theorem = checked(BLOCKS[name])
    assert theorem.verdict == "proved"
    assert not theorem.outcome.solver_trusted


@pytest.mark.parametrize(
    "body",
    [
        "positive a, b; quantity x; given x <= a*sqrt(x) + b; show x <= a^2 + 1.99*b",
        "small h; quantity x; given y <~ h; given x <= x + y; show x <~ h",
        "small h; quantity err; given err <~ h*err + h^2; show err <~ h^2",
        "positive z; assume z <= 2.79; show abs(1 - z + z^2/2 - z^3/6 + z^4/24) <= 1",
        "quantity a, b, c; show (a + b + c)^3 <= 8.9*(a^3 + b^3 + c^3)",
        "quantity a, b; given a*b <= 0; show a <= 0",
        "quantity a, b, c; given a*c <= b*c; show a <= b",
        "param c; assume 0 < c < 1; small h; quantity x; given x <= c*x + h; show x <~[] h",
    ],
)
def test_a_false_step_is_not_proved(body):
    assert checked(f"theorem t {{ {body} }}").verdict != "proved"


def draw(rng, depth):
    if not depth:
        return rng.choice([*VALUES, *VALUES, ONE, TWO, number(Fraction(1, 2))])
    one, other = draw(rng, depth - 1), draw(rng, rng.randrange(depth))
    extreme = rebuilt(rng.choice(("min", "max")), (one, other))
    return rng.choice((one + other, one - other, one * other, one**TWO, one / (other**TWO + ONE), extreme))


def test_what_it_proves_at_random_holds_on_a_grid():
    rng, proved = random.Random(0), 0
    for _ in range(120):
        given, goal = (Claim(draw(rng, 1), rng.choice(("<", "<=")), draw(rng, 2)) for _ in range(2))
        statement = Statement((), (Hypothesis(given),) * (not given.plain), (), (Goal(goal),))
        context, budget = start(statement, Forms(), Budget()).context.choosing(()), Budget()
        context = context.proving(0, frozenset())
        with suppress(Undecided):
            proof = polynomial.if_algebraic(context, budget) or polynomial.otherwise(context, budget)
            if proof is not None:
                run(context, proof, Ledger())
                proved += 1
                for values in product(*VALUES.values()):
                    point = dict(zip(VALUES, map(fmpq, values), strict=True))
                    assert holds(goal, point) or not (given.plain or holds(given, point)), (
                        given,
                        goal,
                        point,
                    )
    assert proved > 20


def holds(claim, point):
    gap = rational_value(claim.right - claim.left, point)
    return gap > 0 if claim.op == "<" else gap >= 0


@pytest.mark.parametrize(
    "name", ["self_bounding", "absorb_two_terms", "difference_of_squares", "three_cubes"]
)
def test_a_proof_is_told_and_rechecked(name, tmp_path, capsys):
    path = tmp_path / "t.bnd"
    path.write_text(BLOCKS[name], "utf-8")
    assert main(["explain", str(path)]) == 0
    assert "(G1)" in capsys.readouterr().out.partition("Proof.")[2]
    assert main(["certify", str(path), "-o", str(tmp_path / "out"), "--smtlib"]) == 0
    assert main(["recheck", *map(str, (tmp_path / "out").glob("*.json"))]) == 0


def test_the_square_is_shown_to_the_reader(tmp_path, capsys):
    (path := tmp_path / "t.bnd").write_text(BLOCKS["self_bounding"], "utf-8")
    main(["explain", str(path)])
    assert "(a - sqrt(x))^2 >= 0" in " ".join(capsys.readouterr().out.split())
