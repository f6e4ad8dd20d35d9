"""Says which route to a target wins where."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bnd.analysis.length import length
from bnd.derivation.derive.bench import Bench
from bnd.derivation.derive.results import Derived, Rival
from bnd.derivation.derive.routes import Path, public_names
from bnd.derivation.derive.source import on_parameters
from bnd.derivation.pruning import essential
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.search.interface import Domain, DomainSimplifier


def ranked(theorems: Sequence[Derived], bench: Bench) -> list[Derived]:
    """Each with its rivals. Arrows with other parameters answer another question, so they give no rival."""
    questions: dict[frozenset[str], list[Derived]] = {}
    for theorem in theorems:
        questions.setdefault(_parameters(theorem.path), []).append(theorem)
    found = {theorem.name: theorem for answers in questions.values() for theorem in _with_rivals(answers)}

    def is_confirmed(rival: Rival, theorem: Derived) -> bool:
        """As it is printed. A parameter that only the rival has may take any value that the rival allows."""
        other, theirs = found[rival.name], _mentioned(theorem)
        own = [claim for claim in other.assume if claim.free.isdisjoint(theirs)]
        claims = [*other.assume, Claim(other.exponent, "<=", theorem.exponent)]
        return not bench.flaw(on_parameters([*theorem.assume, *own, *rival.when], claims))

    return [
        replace(theorem, rivals=tuple(r for r in found[theorem.name].rivals if is_confirmed(r, theorem)))
        for theorem in theorems
    ]


def _mentioned(theorem: Derived) -> frozenset[Term]:
    return theorem.exponent.free.union(*[claim.free for claim in theorem.assume])


def _parameters(path: Path) -> frozenset[str]:
    """Those of its arrows, even if the request fixes them or the start has them too."""
    names = (name for step in path[1:] for name in public_names(step) if name not in step.slacks)
    return frozenset(name.name for name in names if name.op == "param")


def _with_rivals(theorems: Sequence[Derived]) -> list[Derived]:
    """Of two that are equal everywhere, the earlier one wins."""
    winners: list[Derived] = []
    victors: dict[str, Derived] = {}
    for theorem in theorems:
        if victor := next((other for other in winners if _is_as_good(other, theorem)), None):
            victors[theorem.name] = victor
            continue
        victors |= {other.name: theorem for other in winners if _is_as_good(theorem, other)}
        winners = [*[other for other in winners if other.name not in victors], theorem]
    found = []
    for theorem in theorems:
        victor = theorem
        while victor.name in victors:
            victor = victors[victor.name]
        rivals = (
            [_rival(other, theorem) for other in winners] if victor is theorem else [Rival(victor.name, ())]
        )
        found.append(replace(theorem, rivals=tuple(filter(None, rivals))))
    return found


def _is_as_good(one: Derived, other: Derived) -> bool:
    """All over the other's range. A parameter that only `one` has may take any value that `one` allows."""
    if one.path == other.path:
        return False
    theirs = _mentioned(other)
    own = [claim for claim in one.assume if not claim.free <= theirs]
    if own and (one.when or not all(claim.free.isdisjoint(theirs) for claim in own)):
        return False
    domain = Domain((*other.assume, *own))
    is_as_wide = all(claim in domain.assumptions or domain.holds(claim) for claim in one.assume)
    return is_as_wide and _is_at_most(one, other, domain)


def _is_at_most(one: Derived, other: Derived, domain: Domain) -> bool:
    return all(any(domain.holds(Claim(low, "<=", high)) for high in other.parts) for low in one.parts)


def _rival(one: Derived, other: Derived) -> Rival | None:
    both = Domain(tuple(dict.fromkeys((*other.assume, *one.assume))))
    if one.path == other.path or not both.may_meet() or _is_at_most(other, one, both):
        return None
    narrower = essential(one.assume, other.assume)
    if narrower and _is_at_most(one, other, both):
        return Rival(one.name, narrower)
    better = Claim(one.exponent, "<", other.exponent)
    simpler = DomainSimplifier(both.assumptions).condition(better)
    return Rival(one.name, (*narrower, min(simpler, better, key=lambda c: length(c.left) + length(c.right))))
