"""Splits the sign of a long polynomial into three questions that a solver finds easy.

The polynomial is rewritten in quantities of known sign, such as r - 3. The solver confirms their signs, that
the rewriting is an identity, and that the new form has its sign for any quantities with those signs.
"""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.field import UNIT, Polynomial
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Region, plus
from bnd.render.smtlib.formulas import Formulas, every, obligation, polynomial

_RELATIONS = {POSITIVE: ">", NONNEGATIVE: ">=", NEGATIVE: "<", NONPOSITIVE: "<="}


def hints(formulas: Formulas, region: Region, polys: list[Polynomial]) -> Iterator[str]:
    """A sign that does not show in the region's own shift may show in that of a wider one."""
    meanings, unsettled = _shifted_variables(region), []
    for poly in polys:
        shifted = region.shifted(poly)
        used = sorted({i for monomial in shifted for i, power in enumerate(monomial) if power})
        relation = _RELATIONS.get(plus(region.monomial_sign(*item) for item in shifted.items()))
        if relation is None or not all(i in meanings for i in used):
            unsettled.append(poly)
            continue
        written = {i: formulas.polynomial(meanings[i]) for i in used}
        signs = {i: _RELATIONS[region.shifted_signs[i]] for i in used}
        yield from obligation(
            "the parts have their signs", every(f"({signs[i]} {written[i]} 0.0)" for i in used)
        )
        rewritten = polynomial(shifted, written.__getitem__)
        yield from obligation(
            "the polynomial is made of them", f"(= {formulas.polynomial(poly)} {rewritten})"
        )
        yield "(push 1)"
        yield from (f"(declare-const u{i} Real) (assert ({signs[i]} u{i} 0.0))" for i in used)
        yield from obligation(
            "any such parts give its sign", f"({relation} {polynomial(shifted, 'u{}'.format)} 0.0)"
        )
        yield "(pop 1)"
        yield f"(assert ({relation} {formulas.polynomial(poly)} 0.0))"
    if unsettled and region.parent:
        yield from hints(formulas, region.parent, unsettled)


def _shifted_variables(region: Region) -> dict[int, Polynomial]:
    """What each stands for: the multiple of a fact that the shift turns into that variable alone."""
    found = {}
    for powers in region.facts:
        poly = region.field.expanded(powers)
        for monomial, amount in shifted.items() if len(shifted := region.shifted(poly)) == 1 else ():
            if sum(monomial) == 1 and region.shifted_signs.get(monomial.index(1)) in _RELATIONS:
                found[monomial.index(1)] = poly.mul_ground(UNIT / amount)
    return found
