"""Where a term may vanish, solved for one variable. These are proposals: some may be undefined or wrong."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from bnd.kernel.factored import Algebra, Exponent, Factored
from bnd.kernel.field import Rejected
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, exp, ln, mul, number
from bnd.kernel.theories.extremes import candidates

_DEEPEST = 5  # functions to undo, one inside the other


def by_powers(summands: list[Factored], atom: Term) -> dict[Exponent, Term]:
    """The coefficient of each power of the atom."""
    groups: dict[Exponent, list[Term]] = {}
    for amount, powers in summands:
        rest = Factored(amount, {base: times for base, times in powers.items() if base is not atom})
        groups.setdefault(powers.get(atom, 0), []).append(rest.term)
    return {times: add(*parts) for times, parts in groups.items()}


def atoms_of(summands: list[Factored]) -> list[Term]:
    return list(dict.fromkeys(base for part in summands for base, _ in part.factors))


def zeros(algebra: Algebra, term: Term, name: Term, depth: int = _DEEPEST) -> list[Term]:
    found: list[Term] = []
    with suppress(Rejected):
        for base, times in algebra.normal(term).factors if depth else ():
            if name in base.free and times > 0:
                for atom, value in _solved(algebra.summands(base), name):
                    found += _undone(algebra, atom, value, name, depth)
    return list(dict.fromkeys(found))


def _solved(summands: list[Factored], name: Term) -> Iterator[tuple[Term, Term]]:
    """A part with the variable, and a value of it at which the sum vanishes."""
    atoms = [atom for atom in atoms_of(summands) if name in atom.free]
    fixed = -add(*[part.term for part in summands if name not in part.term.free])
    if len(atoms) == 1:
        groups = by_powers(summands, atoms[0])
        top = max(groups)
        if groups.keys() <= {0, top}:
            yield atoms[0], (fixed / groups[top]) ** number(1 / Fraction(top))
        elif groups.keys() == {0, Fraction(top, 2), top}:
            middle = groups[Fraction(top, 2)] / (TWO * groups[top])
            spread = (middle**TWO + fixed / groups[top]) ** HALF
            yield from ((atoms[0], (s - middle) ** number(2 / Fraction(top))) for s in (spread, -spread))
        return
    if len(summands) == 2:
        left, right = (part._replace(amount=abs(part.amount)).term for part in summands)
        if any(atom.op == "exp" for atom in atoms):
            yield ln(left / right), ZERO
    elif all(atom.op == "ln" for atom in atoms):
        rates = [by_powers(summands, atom).get(1, ZERO) for atom in atoms]
        yield (
            mul(*[a.args[0] ** (r / rates[0]) for a, r in zip(atoms, rates, strict=True)]),
            exp(fixed / rates[0]),
        )


def _undone(algebra: Algebra, part: Term, value: Term, name: Term, depth: int) -> list[Term]:
    if part is name:
        return [] if name in value.free else [algebra.normal(value).term]
    if part.op == "exp":
        return zeros(algebra, part.args[0] - ln(value), name, depth - 1) if value is not ZERO else []
    if part.op == "ln" and part.args[0].op != "mul":
        return zeros(algebra, part.args[0] - (ONE if value is ZERO else exp(value)), name, depth - 1)
    inner = candidates(part) or (part.args if part.op in ("ceil", "floor") else [part] * (part.op != "sum"))
    return [zero for own in inner for zero in zeros(algebra, own - value, name, depth - 1)]
