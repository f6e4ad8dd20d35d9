"""The kernel's tables of monomials, against FLINT's polynomials."""

import random

import pytest
from flint import fmpq, fmpq_mpoly_ctx

from bnd.kernel.field import Field, Rejected, powers_of
from bnd.kernel.polynomials import MAX_POWER, Polynomial, constant, generator, monomial_of, power_in
from bnd.kernel.terms import variable

SYMBOLS = range(5)
RING = fmpq_mpoly_ctx.get(("x", len(SYMBOLS)), "lex")


def drawn(rng):
    monomials = [sum(map(monomial_of, rng.choices(SYMBOLS, k=rng.randint(0, 2)))) for _ in range(3)]
    return Polynomial({m: rng.choice((1, -1, 2, fmpq(-3, 2))) for m in monomials[: rng.randint(1, 3)]})


def exponents(monomial):
    return tuple(power_in(monomial, i) for i in SYMBOLS)


def in_flint(poly):
    return RING.from_dict({exponents(monomial): amount for monomial, amount in poly.items()})


def test_arithmetic_and_order_agree():
    rng = random.Random(0)
    for _ in range(300):
        p, q = drawn(rng) * drawn(rng), drawn(rng)
        assert in_flint(p * q - q) == in_flint(p) * in_flint(q) - in_flint(q)
        assert tuple(map(in_flint, divmod(p, q))) == divmod(in_flint(p), in_flint(q))
        assert [exponents(monomial) for monomial, _ in p.in_order()] == in_flint(p).monoms()
        assert p.leading() == p.in_order()[0][0]
        assert p.degree() == in_flint(p).total_degree()


def test_the_field_finds_the_same_factors():
    rng, field = random.Random(1), Field()
    for i in SYMBOLS:
        field.symbol(variable(f"x{i}", "param"))
    for _ in range(600):
        poly = drawn(rng) * drawn(rng) + rng.choice((constant(0), drawn(rng)))
        found = [(str(in_flint(factor.poly)), times) for factor, times in powers_of(field.factored(poly))]
        assert sorted(found) == sorted((str(part), times) for part, times in in_flint(poly).factor()[1])


def test_no_power_spills_into_the_next_symbol():
    high = Polynomial({monomial_of(0, MAX_POWER): 1})
    with pytest.raises(Rejected):
        high * generator(0)
    with pytest.raises(Rejected):
        divmod(high, generator(0) - Polynomial({monomial_of(1, 5): 1}))
