"""The sizes of germs, against values far out that are computed with thousands of digits."""

import random
from contextlib import suppress
from fractions import Fraction

import pytest
from kernel_kit import N, a, claim, n
from mpmath import MPContext

from bnd.kernel.asymptotics.limits import Limits
from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.region import NIL, POSITIVE
from bnd.kernel.signs import Unsettled
from bnd.kernel.terms import HALF, ONE, TWO, exp, ln, maximum

mp = MPContext()
mp.dps = 1500
FAR = mp.mpf(10) ** 60


def value(term):
    if not term.args:
        return {N: FAR, a: mp.mpf(3) / 7}.get(term) or mp.mpf(int(term.value.p)) / int(term.value.q)
    args = list(map(value, term.args))
    if term.op == "exp" and abs(args[0]) > 1e9:
        raise OverflowError
    apply = {"add": mp.fsum, "mul": mp.fprod, "max": max}.get(term.op)
    return apply(args) if apply else {"pow": mp.power, "exp": mp.exp, "ln": mp.log}[term.op](*args)


def draw(rng, depth):
    if not depth:
        return rng.choice((N, N, ONE / N, ONE / N, N**HALF, n(1), n(2), a))
    one, other = draw(rng, depth - 1), draw(rng, rng.randrange(depth))
    near = one * (ONE + rng.choice((ONE, TWO, -ONE, a)) / N)
    shape = rng.choice(
        (lambda x: x ** n("1/3"), lambda x: ONE / x, lambda x: x**a, lambda x: exp(ONE / (x + ONE)))
    )
    return rng.choice(
        (
            one + other,
            one * other,
            one - other,
            one / other,
            shape(near) - shape(one),
            ln(near / one),
            maximum(one, other),
            (near / one) ** N,
        )
    )


def test_a_germ_is_asymptotic_to_its_size():
    rng, compared = random.Random("germs"), 0
    signs = Assumed([claim(a, "=", Fraction(3, 7))]).context.signs
    for _ in range(400):
        term, limits = draw(rng, 3), Limits(signs)
        with suppress(Rejected, OverflowError):
            size, found = limits.size(limits.of_term(term, {N: limits.variable})), value(term)
            if size is None:
                assert abs(found) < mp.mpf(10) ** -900, term
                continue
            assert all(rate is limits.ln(limits.variable) for _, rate in size.powers), term
            power = mp.fsum(value(limits.field.term(power)) for power, _ in size.powers)
            assert abs(found * FAR**power / value(limits.field.term(size.amount)) - 1) < 1e-3, term
            compared += 1
    assert compared > 200


def limit_of(term, *assumed):
    limits = Limits(Assumed(assumed).context.signs)
    germ = limits.of_term(term, {N: limits.variable})
    found = limits.limit(germ)
    return limits.sign(germ), None if found is None else limits.field.term(found)


def test_an_exact_coefficient_lets_an_exponentially_small_term_through():
    sign, found = limit_of(exp(N) * (exp(ONE / N) - exp(ONE / N - exp(-N))))
    assert (sign, found) == (POSITIVE, ONE)


def test_a_zero_in_disguise_is_zero():
    assert limit_of(ln(N + ONE) - ln(N) - ln(ONE + ONE / N))[0] == NIL
    assert limit_of(ONE / (ONE + ONE / N) - N / (N + ONE))[0] == NIL


def test_a_limit_that_depends_on_a_parameter_asks_for_its_sign():
    with pytest.raises(Unsettled):
        limit_of(N**a)
    assert limit_of(N**a, claim(0, "<", a))[1] is None
    assert limit_of(N**a, claim(a, "=", 0))[1] is ONE


@pytest.mark.parametrize("term", [ln(ONE - N), (ONE - N) ** HALF, ONE / (N - N)], ids=repr)
def test_what_is_not_eventually_defined_has_no_germ(term):
    with pytest.raises(Rejected):
        limit_of(term)
