"""Keeps parameters out of a constant where they appear in it but cannot make it large, as d does in
2^(1/d).
"""

from __future__ import annotations

from contextlib import suppress

from flint import fmpq

from bnd.kernel.certificate import Axiom, Fact
from bnd.kernel.field import UNIT, Ratio, Rejected, Scalar, product
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.terms import ONE, Term, replaced
from bnd.search.budget import Undecided
from bnd.search.parameters.domain import establish
from bnd.search.parameters.regions import Walk

_SIZES = [fmpq(size) for size in (0, 1, 2, 3, 4, 8, 16, 100, 1000, 10**6)]


def free_of_unlisted(walk: Walk, rest: Form, listed: tuple[Term, ...]) -> list[tuple[Fact, Scalar]]:
    """Further facts, with weights, that leave a constant part of `rest` in the listed parameters where they
    can.
    """
    merged = walk.context.forms.merged(rest)
    for start in (rest, merged):
        extra: list[tuple[Fact, Scalar]] = []
        left, tried = start, set()
        while not _is_clean(walk, left, listed):
            # The constant 1 comes last, since the others may add to it.
            atom = next((a for a in sorted(left, key=lambda a: a is ONE) if a not in tried), None)
            if atom is None:
                break
            tried.add(atom)
            if not atom.varies and atom.op != "tier" and _has_unlisted(walk, atom, left[atom], listed):
                with suppress(Rejected):
                    if found := _cancelling(walk, atom, left[atom], listed):
                        form = walk.context.form(walk.context.claim(found[0]), False)
                        left = combined([(left, UNIT), (form, found[1])])
                        extra.append(found)
        else:
            return extra
    raise Undecided("the constant depends on further parameters")


def _is_clean(walk: Walk, rest: Form, listed: tuple[Term, ...]) -> bool:
    constants = {atom: amount for atom, amount in rest.items() if not atom.varies}
    return not any(
        _has_unlisted(walk, *item, listed) for item in walk.context.forms.merged(constants).items()
    )


def _has_unlisted(walk: Walk, atom: Term, amount: Scalar, listed: tuple[Term, ...]) -> bool:
    terms = (atom, *walk.context.forms.field.symbols_in(amount))
    return any(name.op == "param" and name not in listed for term in terms for name in term.free)


def _nonnegative(walk: Walk, scalar: Scalar) -> bool:
    if not walk.context.region.sign(scalar) & NEGATIVE:
        return True
    walk.learn_symbols(walk.context.forms.field.symbols_in(scalar))
    term = walk.context.forms.field.term(scalar)
    return (
        term.plain and establish(walk, term, NONNEGATIVE) and not walk.context.region.sign(scalar) & NEGATIVE
    )


def _cancelling(
    walk: Walk, atom: Term, amount: Scalar, listed: tuple[Term, ...]
) -> tuple[Fact, Scalar] | None:
    """The constant is minus the sum of amount * atom."""
    signs = walk.context.signs
    sign = signs.sign(atom)
    own = _has_unlisted(walk, atom, UNIT, listed)
    if not sign & POSITIVE or not sign & NEGATIVE:
        side = UNIT if sign & POSITIVE else -UNIT
        weight = amount * side if own else _lifted(walk, amount * side, listed)
        if weight is not None and _nonnegative(walk, weight):
            return Fact(Axiom("evident", (atom if side > 0 else -atom, "<="))), weight
    if own and atom.op == "ln":
        # ln x <= x - 1 turns the log into a rational function, which the last atom then bounds.
        inner = -atom.args[0] if signs.sign(atom.args[0]) == NEGATIVE else atom.args[0]
        for term, weight in ((inner, -amount), (ONE / inner, amount)):
            if _nonnegative(walk, weight):
                return Fact(Axiom("tangent", (term,))), weight
    return None


def _lifted(walk: Walk, amount: Scalar, listed: tuple[Term, ...]) -> Scalar | None:
    """With as little added, in the listed parameters, as keeps it from being negative."""
    if _nonnegative(walk, amount):
        return amount
    for rest, unit in (
        (_without_listed_summands(walk, amount, listed), UNIT),
        (amount, UNIT),
        (amount, _listed_bound(walk, amount, listed)),
    ):
        if _nonnegative(walk, rest + unit * _SIZES[-1]):
            return next((w for w in (rest + unit * size for size in _SIZES) if _nonnegative(walk, w)), None)
    return None


def _without_listed_summands(walk: Walk, amount: Scalar, listed: tuple[Term, ...]) -> Scalar:
    field = walk.context.forms.field
    for symbol in [own for own in field.symbols_in(amount) if not _has_unlisted(walk, own, UNIT, listed)]:
        slope = field.read(replaced(field.term(amount), {symbol: symbol + ONE})) - amount
        if type(slope) is fmpq:
            amount = amount - field.symbol(symbol) * slope
    return amount


def _listed_bound(walk: Walk, amount: Scalar, listed: tuple[Term, ...]) -> Scalar:
    field = walk.context.forms.field
    parts = [Ratio(UNIT, (item,)) for item in (amount.powers if type(amount) is Ratio else ())]
    own = product([part for part in parts if not _has_unlisted(walk, ONE, part, listed)])
    sizes = [own, *[field.symbol(name) for name in listed]]
    grown = [
        UNIT + (size if not walk.context.region.sign(size) & NEGATIVE else size * size) for size in sizes
    ]
    return product(grown)
