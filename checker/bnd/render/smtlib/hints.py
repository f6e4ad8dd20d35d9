"""Splits the sign of a long polynomial into three questions that a solver finds easy.

The polynomial is rewritten in quantities of known sign, such as r - 3. The solver confirms their signs, that
the rewriting is an identity, and that the new form has its sign for any quantities with those signs.
"""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.field import UNIT
from bnd.kernel.polynomials import Polynomial, degree_of, monomial_of
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Region, plus
from bnd.render.smtlib.formulas import Formulas, every, obligation, polynomial

_RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", NEGATIVE: "<", NONPOSITIVE: "<="}


def hints(formulas: Formulas, region: Region, polys: list[Polynomial]) -> Iterator[str]:
    for poly in polys:
        yield from _shifted(formulas, region, poly) or _by_factors(formulas, region, poly)


def _by_factors(formulas: Formulas, region: Region, poly: Polynomial) -> list[str]:
    """The same three questions, with the polynomial's factors for the quantities."""
    whole = region.field.factored(poly)
    parts = {i: factor.poly for i, (factor, _) in enumerate(whole.powers)}
    signs = {i: region.factor_sign(factor) for i, (factor, _) in enumerate(whole.powers)}
    if len(parts) < 2 or not all(sign in _RELATIONS for sign in signs.values()):
        return []
    form = Polynomial({sum(monomial_of(i, n) for i, (_, n) in enumerate(whole.powers)): whole.coefficient})
    lines = [line for part in parts.values() if len(part) > 2 for line in _shifted(formulas, region, part)]
    return [*lines, *_questions(formulas, poly, region.sign(whole), form, parts, signs)]


def _shifted(formulas: Formulas, region: Region, poly: Polynomial) -> list[str]:
    """A sign that does not show in the region's own shift may show in that of a wider one."""
    meanings, form = _shifted_variables(region), region.shifted(poly)
    used = form.symbols()
    sign = plus(region.monomial_sign(*item) for item in form.items())
    if sign in _RELATIONS and all(i in meanings for i in used):
        return list(
            _questions(formulas, poly, sign, form, {i: meanings[i] for i in used}, region.shifted_signs)
        )
    return _shifted(formulas, region.parent, poly) if region.parent else []


def _questions(
    formulas: Formulas,
    poly: Polynomial,
    sign: int,
    form: Polynomial,
    parts: dict[int, Polynomial],
    signs: dict[int, int],
) -> Iterator[str]:
    whole, written = formulas.polynomial(poly), {i: formulas.polynomial(part) for i, part in parts.items()}
    known = every(f"({_RELATIONS[signs[i]]} {written[i]} 0.0)" for i in parts)
    yield from obligation("the parts have their signs", known)
    yield from obligation(
        "the polynomial is made of them", f"(= {whole} {polynomial(form, written.__getitem__)})"
    )
    yield "(push 1)"
    yield from (f"(declare-const u{i} Real) (assert ({_RELATIONS[signs[i]]} u{i} 0.0))" for i in parts)
    yield from obligation(
        "any such parts give its sign", f"({_RELATIONS[sign]} {polynomial(form, 'u{}'.format)} 0.0)"
    )
    yield "(pop 1)"
    yield f"(assert ({_RELATIONS[sign]} {whole} 0.0))"


def _shifted_variables(region: Region) -> dict[int, Polynomial]:
    """What each stands for: the multiple of a fact that the shift turns into that variable alone."""
    found = {}
    for powers in region.facts:
        poly = region.field.expanded(powers)
        for monomial, amount in shifted.items() if len(shifted := region.shifted(poly)) == 1 else ():
            if degree_of(monomial) == 1 and region.shifted_signs.get(i := shifted.symbols()[0]) in _RELATIONS:
                found[i] = poly.scaled(UNIT / amount)
    return found
