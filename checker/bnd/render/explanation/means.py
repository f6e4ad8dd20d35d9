"""Young's inequality: a product of powers of some terms is at most a weighted mean of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from bnd.analysis.order import difference, varying
from bnd.analysis.tidying import summands
from bnd.kernel.field import NOUGHT, UNIT, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NONZERO
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.render.explanation.prose import Part, joined, say
from bnd.render.explanation.sizes import Exponents, is_nonnegative, writer

_MOST_ATOMS = 8  # beyond which there are too many systems to solve


def weights_for(exponents: Exponents, order: Form, terms: Sequence[Form]) -> Iterator[list[Scalar]]:
    """Weights >= 0 with sum 1, at which the geometric mean of the terms has some powers of `order`."""
    first, *others = terms
    columns = [*[difference(other, first) for other in others], difference(order, first)]
    atoms = list(dict.fromkeys(atom for column in columns[:-1] for atom in column))[:_MOST_ATOMS]
    for matched in combinations(atoms, len(others)):
        rest = _solved(exponents, [[column.get(atom, NOUGHT) for column in columns] for atom in matched])
        if rest and all(map(exponents.has_sign, weights := [UNIT - sum(rest, NOUGHT), *rest])):
            yield weights


def _solved(exponents: Exponents, rows: list[list[Scalar]]) -> list[Scalar] | None:
    """Gauss's elimination, with pivots that vanish for no parameters."""
    sign = exponents.context.region.sign
    for column in range(len(rows)):
        place = next((p for p in range(column, len(rows)) if not sign(rows[p][column]) & ~NONZERO), None)
        if place is None:
            return None
        pivot = [entry / rows[place][column] for entry in rows[place]]
        rows[place] = rows[column]
        rows = [[entry - row[column] * own for entry, own in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return [row[-1] for row in rows]


def named(weights: Sequence[Term], terms: Sequence[Term]) -> Part:
    return say("Young's inequality for {}, with the weights {}", _in_turn(terms), _in_turn(weights))


def _in_turn(terms: Sequence[Term]) -> Part:
    """A list that may say one thing twice."""
    return say("{} and {}", joined(terms[:-1], ", "), terms[-1])


def exact_young(exponents: Exponents, claim: Claim) -> Part:
    """Nothing, unless the claim is just that inequality."""
    context, parts = exponents.context, summands(claim.right)
    if claim.op != "<=" or not 1 < len(parts) <= _MOST_ATOMS or claim.left.op not in ("mul", "pow"):
        return ""
    if not all(part.varies and is_nonnegative(context, part) for part in parts):
        return ""
    log, own = context.forms.log, writer(context)
    for weights in weights_for(exponents, varying(log(claim.left)), [varying(log(part)) for part in parts]):
        if not all(exponents.has_sign(weight, True) for weight in weights):
            continue
        shares = [own.term(weight) for weight in weights]
        # A term may also stand for itself, since its weight is at most 1.
        for orders in product(
            *[(log(part / share), log(part)) for part, share in zip(parts, shares, strict=True)]
        ):
            if not difference(log(claim.left), combined(zip(orders, weights, strict=True))):
                return named(shares, [own.monomial(order) for order in orders])
    return ""
