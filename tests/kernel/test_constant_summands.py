"""A summand without its index does not let a rule skip the premises on the range and the sign."""

import pytest

import bnd
from bnd.kernel.certificate import Axiom
from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.region import NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import MINUS_ONE, ONE, TWO, ZERO, summation, variable

K, N = variable("k", "index", True), variable("n", "large", True)
RULES = [
    ("sum_trough", ("first",)),
    ("sum_term", (ONE,)),
    ("sum_stretch", (ONE, ONE)),
    ("sum_peak", (ONE, ONE, "even")),
    ("sum_share", (TWO, "even")),
]


@pytest.mark.parametrize(("rule", "args"), RULES)
def test_an_empty_or_negative_sum_has_no_named_term(rule, args):
    context = Assumed([]).context
    assert context.clause(Axiom(rule, (summation(K, ONE, TWO, ONE), *args)))
    for whole in (summation(K, ONE, ZERO, ONE), summation(K, ONE, TWO, MINUS_ONE)):
        with pytest.raises(Rejected):
            context.clause(Axiom(rule, (whole, *args)))


@pytest.mark.parametrize(
    ("body", "wrong"),
    [
        ("large n: int; show 1 <~ sum(k = 1..n/2, 1)", "proved"),
        ("small h; show 1 <~ sum(k = 1..h/2, 1)", "proved"),
        ("large n: int; real x; given x <= 0; show sum(k = 1..n, x) >= x", "proved"),
        ("large n: int; quantity q; given sum(k = 2..n, q) <= 1; show q <~ 1", "proved"),
        ("small h; show sum(k = 1..h/2, 1) <~ h^2", "refuted"),
    ],
)
def test_the_verdict_is_not_wrong(tmp_path, body, wrong):
    path = tmp_path / "sum.bnd"
    path.write_text(f"theorem t {{ {body} }}", "utf-8")
    assert bnd.check(path)["t"].verdict != wrong


@pytest.mark.parametrize(
    ("high", "sign"), [(ZERO, NIL), (ONE, POSITIVE), (N - ONE, NONNEGATIVE), (N, POSITIVE)]
)
def test_a_sum_is_zero_only_if_its_range_is_seen_to_be_empty(high, sign):
    assert Assumed([]).sign(summation(K, ONE, high, K)) == sign


def test_a_power_of_zero_keeps_its_value_at_the_exponent_zero(tmp_path):
    lines = "param n: int; large N; assume n >= 0; show N^sqrt(0^n)*(1 + N) <~ N"
    (tmp_path / "t.bnd").write_text(f"theorem t {{ {lines} }}")
    assert bnd.check(tmp_path / "t.bnd")["t"].verdict == "refuted"


def test_no_normal_form_divides_by_a_power_of_zero():
    p = variable("p", "param")
    with pytest.raises(Rejected):
        Assumed([Claim(ZERO, "<", p), Claim(p, "<", ONE)]).context.signs.check(
            (ZERO ** (ONE / TWO)) ** (ONE - p)
        )
