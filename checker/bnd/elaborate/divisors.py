"""What a block says by dividing: that a quantity is positive, or that a divisor in a given is not zero."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from bnd.elaborate.declarations import Application
from bnd.elaborate.domains import Need, is_idle, needs, vanishing_with
from bnd.elaborate.draft import Draft, named
from bnd.elaborate.known import Known
from bnd.elaborate.lines import Lines
from bnd.elaborate.scope import QUANTITY_ROLES, listed
from bnd.kernel.grounding import family_range
from bnd.kernel.proposition import Line
from bnd.kernel.region import NEGATIVE, NIL, NONNEGATIVE, NONZERO, POSITIVE
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ZERO, Term, rebuilt, subterms
from bnd.syntax.tree import Name


class ReadAgain(Exception):
    """A quantity's sign is a part of its term, so the block has to be read anew with these positive."""

    def __init__(self, positive: frozenset[str]) -> None:
        self.positive = positive


def on_its_range(line: Line, known: Known) -> Known:
    families = [family_range(index) for index in line.indices if index.op == "param"]
    return known.narrowed([*families, *line.within])


def make_positive(draft: Draft) -> None:
    for symbol in draft.scope.quantities():
        if symbol.name in draft.positive and symbol.sign == NONNEGATIVE:
            symbol.sign = POSITIVE


def results_of_theorems(draft: Draft, applications: Sequence[Application]) -> frozenset[Term]:
    """The private quantities of theorems that are fed the block's own.

    To take one of them for positive would say something of the block's own, so that has to follow.
    """
    return frozenset(
        symbol.term
        for a in applications
        if a.summary.is_theorem and any(n in a.summary.quantities for n in a.values.keys() - a.introduced)
        for symbol in (*a.own.values(), *[draft.scope.names[_new_name(a, n)] for n in a.introduced])
        if symbol.role in QUANTITY_ROLES
    )


def _new_name(application: Application, name: str) -> str:
    value = application.values[name]
    assert isinstance(value, Name)
    return value.name


def require_positive_quantities(lines: Lines, known: Known, results: frozenset[Term]) -> None:
    """Raises ReadAgain for those that the block divides by, or takes the log of."""
    found = [
        name.function or name
        for terms, line in (
            *[(sides(*line.claims), line) for line, _ in lines.bounds],
            *[([value.term], None) for value in lines.values],
        )
        for need in needs(*[term for term in terms if term.has_unknown])
        for name in vanishing_with(need.part)
        if not need.sign & NIL
        and not is_idle(need, on_its_range(line, known).narrowed(line.when) if line else known)
    ]
    draft, given = lines.draft, [line.claim for line, _ in lines.bounds if line.role == "given"]
    # After `A[0] = 0`, to divide by A[k] speaks of those members only.
    vanishing = {claim.left.function for claim in given if claim.op in ("<=", "=") and claim.right is ZERO}
    positive = {
        symbol.name
        for symbol in draft.scope.quantities()
        if symbol.term in found and symbol.term not in results and symbol.term not in vanishing
    }
    if not positive <= draft.positive:
        raise ReadAgain(draft.positive | positive)


def note_positive_quantities(draft: Draft, applications: Sequence[Application]) -> None:
    """A scale that a step chooses may show as a quantity, and is positive anyway."""
    chosen = [a.own.get(name) for a in applications for name in a.summary.chosen_names]
    symbols = [s for s in draft.scope.quantities() if s.sign == POSITIVE and s not in chosen]
    if symbols:
        names = listed(re.sub(r"#\d+", "k", symbol.name) for symbol in symbols)
        draft.notes.append(f"this is about positive values of {names}: a formula is not defined at zero")


def assume_nonzero_divisors(lines: Lines, known: Known) -> None:
    known = known.narrowed(claim for claim, _ in lines.assumptions if not needs(*sides(claim)))
    written = {line.claim: line for line in lines.draft.assumptions}
    conditions = [(line, places) for line, places in lines.bounds if line.role == "assume" and not line.when]
    for line, places in (*[(written[claim], places) for claim, places in lines.assumptions], *conditions):
        for need in needs(*sides(line.claim)):
            is_on_parameters = need.part.plain and need.part.free and not need.where
            if need.sign == NONZERO and is_on_parameters and not known.holds(need.claim):
                claim = Claim(need.part, "!=", ZERO)
                lines.draft.assumptions.append(Line(claim, role="assume", origin=line.origin))
                lines.assumptions.append((claim, places))
                known = known.narrowed([claim] if not needs(need.part) else [])


def state_nonzero_divisors(draft: Draft, known: Known, results: frozenset[Term]) -> None:
    """Adds what the givens and conditions say by dividing by a `real`, or by a sum of quantities."""
    stated = [
        _nonzero(line, need, known)
        for line in draft.hypotheses
        if line.role == "given"
        for need in needs(line.claim.left, line.claim.right)
        if need.part.has_unknown and not need.part.has_limit and not need.sign & NIL
        if not (is_idle(need, on_its_range(line, known).narrowed(line.when)) or known.is_evident(need.claim))
        if results.isdisjoint(part.function or part for part in subterms(need.part))
        if need.sign == NONZERO or not known.sign(need.part) & NEGATIVE
    ]
    draft.hypotheses += dict.fromkeys(stated)


def _nonzero(line: Line, need: Need, known: Known) -> Line:
    size: Term = rebuilt("abs", (need.part,)) if known.sign(need.part) & NEGATIVE else need.part
    indices = named(("index",), *sides(*need.where))
    within = [claim for claim in need.where if not claim.free.isdisjoint(indices)]
    others = [claim for claim in need.where if claim not in within]
    return replace(
        line,
        claim=Claim(ZERO, "<", size),
        provided=(*line.provided, *[claim for claim in others if not claim.plain]),
        when=(*line.when, *[claim for claim in others if claim.plain]),
        indices=tuple(dict.fromkeys((*line.indices, *indices))),
        within=(*line.within, *within),
    )
