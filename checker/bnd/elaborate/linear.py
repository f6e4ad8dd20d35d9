"""Terms as sums of multiples of their atoms."""

from __future__ import annotations

from flint import fmpq

from bnd.kernel.terms import ONE, Term, add, mul, number


def canonical(argument: Term) -> Term:
    """One spelling for `l + 1` and `1 + l`."""
    if not argument.args:
        return argument
    parts = sorted(linear(argument).items(), key=lambda part: repr(part[0]))
    return add(*(number(amount) * atom for atom, amount in parts if amount))


def linear(term: Term) -> dict[Term, fmpq]:
    """The number in front of each of its atoms."""
    if term.op == "number":
        return {ONE: term.value}
    if term.op == "add":
        total: dict[Term, fmpq] = {}
        for arg in term.args:
            for atom, amount in linear(arg).items():
                total[atom] = total.get(atom, fmpq(0)) + amount
        return total
    if term.op != "mul":
        return {term: fmpq(1)}
    if term.args[0].op == "number":
        return {atom: term.args[0].value * amount for atom, amount in linear(mul(*term.args[1:])).items()}
    return {mul(*sorted(map(canonical, term.args), key=repr)): fmpq(1)}


def slope(term: Term, name: Term) -> fmpq | None:
    """None unless the term is a number times this name, plus something that is free of it."""
    parts = linear(term)
    return None if any(name in atom.free for atom in parts if atom is not name) else parts.get(name)
