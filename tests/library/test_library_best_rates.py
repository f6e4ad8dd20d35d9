"""`derive` finds the exponents of best_rates.bnd, and they are the closed forms of docs/paper.md."""

from functools import cache
from itertools import product

import pytest
import sympy

from bnd.derivation.derive.request import derive
from bnd.notation import to_sympy

USER_FILE = """
import generic_bounds

estimate sup_power_law: fixed_time {
  param w, g, kappa
  assume w > 0, g >= 0, kappa >= 0
  small delta
  given error <~ delta
  given width <~ delta^-w
  given depth <~ 1
  given norm(j) <~ delta^-g
  given sup_stability <~ delta^-kappa
}

kind unmixed_pinn { error, width }

arrow unmixed: space_time -> unmixed_pinn {
  param r, s, k, l: int
  assume 1 <= k < s, 1 <= l < r
  use equation_3_4_unmixed(truncation_0 = source.truncation(0), amplification_0 = source.amplification(0),
    truncation_k = source.truncation(k), amplification_k = source.amplification(k),
    snapshot_error = source.snapshot_error, snapshot_norm = source.snapshot_norm(r))
  given error <~ equation_3_4_unmixed.loss
  given width <~ source.width
}
"""

r, s, k, ell, d, w, g, kappa, beta, theta = sympy.symbols("r s k l d w g kappa beta theta")
DELTA = r - ell * (1 + g)
NU = sympy.Max((1 + kappa) / (r - theta), (1 + g) / r)
A = r * (2 * s - 1) / ((s - k) * DELTA)
K = sympy.Max(d * (1 + kappa) / (r - theta), w + d * (1 + g) / r)

# The target, its field, the last arrow, the library's theorem, and the exponent.
RATES = [
    ("space_time", "width", "taylor", "best_space_time", w + 1 / s),
    ("pinn", "width", "differences", "best_pinn", 1 / (s - k) + w * r * (s + k) / ((s - k) * DELTA)),
    (
        "unmixed_pinn",
        "width",
        "unmixed",
        "best_pinn_unmixed",
        1 / (s - k) + w * sympy.Max((s + k) / (s - k), r / DELTA),
    ),
    ("fno", "width", "interpolation", "best_fno", w + d * NU),
    ("deeponet", "branch_width", "branch_and_trunk", "best_deeponet", w + d * NU),
    ("deeponet", "trunk_width", "branch_and_trunk", "best_deeponet", (d + 1) * NU),
    (
        "physics_informed_fno",
        "width",
        "fno_differences",
        "best_physics_informed_fno",
        r / DELTA * (w + d * NU),
    ),
    *[
        (
            "physics_informed_deeponet",
            field,
            "taylor_and_interpolation",
            "best_physics_informed_deeponet",
            rate,
        )
        for field, rate in (
            ("branch_width", 1 / (s - k) + A * K),
            ("trunk_width", 1 / (s - k) + A * (d + 1) * (1 + g) / r),
        )
    ],
]
GRID = {
    r: (7, 11),
    s: (3, 8),
    k: (1, 2),
    ell: (2,),
    d: (1, 9),
    w: (sympy.Rational(1, 5), 3),
    g: (0, 2),
    kappa: (0, 7),
    beta: (0, 1),
}


def plain(term):
    formula = to_sympy(term)
    return formula.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in formula.free_symbols})


def assert_agree(found, expected):
    """Exactly, on a grid that meets each side of every max."""
    names = sorted(found.free_symbols | expected.free_symbols, key=str)
    for values in product(*[GRID[name] for name in names]):
        point = dict(zip(names, map(sympy.Rational, values), strict=True))
        assert found.xreplace(point) == expected.xreplace(point), point


@pytest.fixture(scope="module")
def derived(tmp_path_factory):
    path = tmp_path_factory.mktemp("rates") / "user.bnd"
    path.write_text(USER_FILE, "utf-8")

    @cache
    def exponent(start, target, field, arrow, **at):
        routes = derive(str(path), start, target, field, at, seconds=120).routes
        [route] = [route for route in routes if route.path[-1].name == arrow]
        assert route.optimal
        return plain(route.exponent)

    return exponent


def stated(block, field):
    """The exponent of 1/eps in the theorem's bound on a field, with no slack and no poly."""
    [goal] = [goal for goal in block.statement.goals if goal.claim.left is block.fields[field]]
    bound, eps = plain(goal.claim.right), sympy.Symbol("eps")
    bound = bound.xreplace({sympy.Symbol("tol"): eps, sympy.Symbol("sigma"): sympy.S.Zero})
    terms = sympy.Add.make_args(sympy.expand_mul(bound, deep=False))
    return sympy.Max(*[-term.as_powers_dict()[eps] for term in terms])


@pytest.mark.parametrize(("target", "field", "arrow", "theorem", "rate"), RATES)
@pytest.mark.thorough
def test_derive_reproduces_the_library(derived, checked, target, field, arrow, theorem, rate):
    found = derived("power_law", target, field, arrow)
    assert_agree(found, stated(checked[theorem].block, field))
    assert_agree(found, rate.subs(theta, 0))


@pytest.mark.parametrize(
    ("target", "field", "arrow", "theorem", "rate"), [x for x in RATES if x[-1].has(theta)]
)
@pytest.mark.thorough
def test_stability_in_the_sup_norm_costs_half_the_dimension(derived, target, field, arrow, theorem, rate):
    orders = {str(name): at for name, at in ((k, 1), (ell, 2)) if rate.has(name)}  # symbols in the test above
    found = derived("sup_power_law", target, field, arrow, **orders)
    assert_agree(found, rate.subs({theta: d / 2, k: 1, ell: 2}))


def test_more_time_regularity_improves_equation_4_7(derived, checked):
    route = ("nonlinear_parabolic", "physics_informed_deeponet", "branch_width", "taylor_and_interpolation")
    found = derived(*route, k=1, l=2)
    assert_agree(found, stated(checked["theorem_4_5_for_any_s"].block, "branch_width"))
    assert_agree(found.subs(s, 2), stated(checked["theorem_4_5_physics_informed"].block, "branch_width"))
    assert [found.subs({d: 2, r: 6, beta: 1, s: order}) for order in (2, 4)] == [16, 12]


def test_no_mixed_derivative_improves_theorem_4_2(derived):
    point = {r: 4, s: 2, k: 1, ell: 2, w: 3, g: 0}
    assert derived("power_law", "pinn", "width", "differences").subs(point) == 19
    assert derived("power_law", "unmixed_pinn", "width", "unmixed").subs(point) == 10


@pytest.mark.parametrize("theorem", ["theorem_4_2", "theorem_4_4"])
def test_the_rates_of_the_pinn_theorems_are_the_best_that_the_arrows_allow(derived, checked, theorem):
    best = derived("power_law", "pinn", "width", "differences").subs({k: 1, ell: 2, w: 2 + beta, g: 0})
    assert_agree(best, stated(checked[theorem].block, "width"))
