"""Sums and members of unknown sequences are plain numbers to the prover: it sees a name in place of each."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar

from bnd.analysis.exchanging import exchanged
from bnd.kernel.binders import IF_ANY, has_range, with_numbered_indices
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import trend
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, Term, collected, quantity, substitute, subterms, variable

Data = TypeVar("Data")
Need = tuple[Term, int]  # an atom, and POSITIVE for an upper bound on it or NEGATIVE for a lower


def is_over_unknowns(term: Term) -> bool:
    """Whether it is a sum, a series or an extreme in which the index moves a member."""
    if not has_range(term) or not term.has_unknown:
        return False
    index, body = term.args[0], term.args[-1]
    return any(index in atom.free for atom in atoms(body))


def is_picked(term: Term) -> bool:
    """Whether it is an index that a rule has picked from a range."""
    return term.op == "index" and bool(term.args)


def is_count(term: Term) -> bool:
    return term.op == "sum" and term.args[3] is ONE


def _is_atom(term: Term) -> bool:
    return bool(term.function) or is_picked(term) or is_count(term) or is_over_unknowns(term)


@lru_cache(4096)
def atoms(term: Term) -> tuple[Term, ...]:
    """The outermost ones."""
    if _is_atom(term):
        return (term,)
    found = dict.fromkeys(atom for arg in term.args for atom in atoms(arg))
    binds = term.args and OPERATORS[term.op].binds
    return tuple(atom for atom in found if not (binds and term.args[0] in atom.free))


def atoms_of(claims: Iterable[Claim]) -> list[Term]:
    return list(dict.fromkeys(atom for claim in claims for atom in atoms(claim.left) + atoms(claim.right)))


@lru_cache(256)
def recursive_functions(line: Hypothesis) -> tuple[Term, ...]:
    """Those of which it has two members that move with an index."""
    moving = [atom for atom in atoms_of([line.claim]) if not atom.free.isdisjoint(line.indices)]
    found = [atom.function for atom in moving if atom.function]
    return tuple(name for name in dict.fromkeys(found) if found.count(name) > 1)


def sum_matches(line: Hypothesis, whole: Term) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each sum of the line that becomes this one, and the value of the line's index at which it does."""
    if not is_over_unknowns(whole) or line.indices[1:]:
        return
    [index], inner = line.indices, [part for part in subterms(whole) if part.op == "index"]
    for pattern in [own for own in atoms_of([line.claim]) if own.op == whole.op and index in own.free]:
        pairs = zip(whole.args[1:-1], pattern.args[1:-1], strict=True)
        values = [collected(end - own + index) for end, own in pairs if index in own.free]
        for value in values or [own for own in inner if own.args or own in whole.free]:
            if with_numbered_indices(substitute(pattern, {index: value})) is with_numbered_indices(whole):
                yield pattern, (value,)
                break


def mapped(data: Data, change: Callable[[Any], Any]) -> Data:
    """Claims, proofs and the like, with each part replaced for which `change` has a value."""
    if (changed := change(data)) is not None:
        return changed  # type: ignore[no-any-return]
    own: Any = data
    if isinstance(data, tuple):
        parts = [mapped(part, change) for part in data]
        own = own._make(parts) if hasattr(own, "_make") else tuple(parts)
    elif is_dataclass(data):
        own = replace(own, **{field.name: mapped(getattr(own, field.name), change) for field in fields(own)})
    return own  # type: ignore[no-any-return]


def sign_if_defined(context: Context, term: Term) -> int:
    with suppress(Rejected):
        return context.signs.sign(term)
    return ANY


class Disguise:
    """A proof in the disguised context is one in the true context, once the atoms are put back."""

    def __init__(self, context: Context, more: Sequence[Term] = ()) -> None:
        self._context = context
        self._names = {
            term: quantity(f"#sum {place}", sign_if_defined(context, term)) for place, term in enumerate(more)
        }

    def _term(self, term: Any) -> Term | None:
        if not isinstance(term, Term):
            return None
        for atom in [atom for atom in atoms(term) if atom not in self._names]:
            name = f"#atom {len(self._names)}"
            sign = sign_if_defined(self._context, atom)
            self._names[atom] = variable(name, "index", True) if is_picked(atom) else quantity(name, sign)
        return exchanged(term, self._names)

    def of(self, data: Data) -> Data:
        return mapped(data, self._term)

    def context(self) -> Context:
        true = self._context
        goal, hypotheses = self.of((true.goal, true.statement.hypotheses))
        assumed = {self.of(case): self.of(claim) for case, claim in true.assumed.items()}
        known = {t if IF_ANY in t.free else self.of(t): sign for t, sign in true.signs.known.items()}
        picked = {name: true.signs.sign(atom) for atom, name in self._names.items() if is_picked(atom)}
        context = true.with_statement(replace(true.statement, hypotheses=hypotheses))
        context = context.with_signs(true.signs.narrowed(true.region, known | picked))
        context.goal, context.assumed = goal, assumed
        context.constrained = true.constrained.union(picked)
        return context

    def removed(self, data: Data) -> Data:
        values = {name: atom for atom, name in self._names.items()}
        return mapped(data, lambda part: exchanged(part, values) if isinstance(part, Term) else None)


def needs(context: Context, term: Term) -> list[Need]:
    """The bounds on its atoms and its variables that an upper bound on the term takes."""
    names = {}
    for place, atom in enumerate(atoms(term)):
        sign = sign_if_defined(context, atom)
        names[atom] = quantity(f"#atom {place}", POSITIVE if sign == NONNEGATIVE else sign)
    plain = exchanged(term, names)
    others = [name for name in sorted(plain.free - set(names.values()), key=repr) if name.varies]

    def sign_of(part: Term) -> int:
        sign = sign_if_defined(context, part)
        return POSITIVE if sign == NONNEGATIVE else sign

    return [
        (atom, way)
        for atom, name in (*names.items(), *zip(others, others, strict=True))
        for ways in [trend(plain, name, sign_of) & NONZERO]
        for way in (POSITIVE, NEGATIVE)
        if ways & way
    ]


def opposite(need: Need) -> Need:
    return need[0], NONZERO - need[1]


def needed_for(context: Context, goal: Claim, facts: Iterable[Claim]) -> list[Need]:
    """Those of the goal, and of each fact that meets one of them, and so on."""
    found = dict.fromkeys(needs(context, goal.left - goal.right))
    waiting = [needs(context, fact.right - fact.left) for fact in facts]
    while ready := [own for own in waiting if any(opposite(need) in found for need in own)]:
        waiting = [own for own in waiting if own not in ready]
        for own in ready:
            met = [need for need in own if opposite(need) in found]
            found |= dict.fromkeys(need for need in own if met != [need])
    return list(found)
