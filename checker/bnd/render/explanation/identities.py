"""Polynomial steps: each new inequality is a sum of products of earlier ones, and of squares."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.certificate import Cases, Combination, Fact
from bnd.kernel.check import Visit
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, is_whole, make, mul, power, subterms
from bnd.render.explanation.leaves import Case, Labels
from bnd.render.explanation.prose import Chain, Part, Phrase, optional, say

_LONGEST = 150  # the size of an identity that is still written out
_CITED = ("weighted_mean", "tangent")  # the other rules need no name
_SIGNS = {">": "positive", "<": "negative"}


def _tidy(term: Term) -> Term:
    """Without powers of roots. Sums keep their brackets, since each is known to have its sign."""
    if term.op not in ("add", "mul", "pow"):
        return term
    args = tuple(map(_tidy, term.args))
    if term.op == "pow" and args[0].op == "pow" and is_whole(args[1]):
        return power(args[0].args[0], args[0].args[1] * args[1])
    return mul(*args) if term.op == "mul" else make(term.op, args)


class Identities:
    """It has to see the steps of a proof in their order, before it tells any."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._sources: dict[Term, list[tuple[Fact, Claim]]] = {}  # of each term that only restates facts
        self.silent: dict[Cases, set[Case]] = {}  # the steps that only restate, with the cases that they use

    def note(self, visits: list[Visit]) -> None:
        if not any(map(is_identity, _all(visits))):
            return
        for visit in visits:
            if isinstance(step := visit.step, Cases) and None in step.proofs:
                claim = visit.claims[step.proofs.index(None)]
                if (sources := self._restated(visit, step)) is not None:
                    self._sources.setdefault(claim.right if claim.left is ZERO else claim.left, []).extend(
                        sources
                    )
                    self.silent[step] = {(fact.axiom, fact.case) for fact, _ in sources}

    def _restated(self, visit: Visit, step: Cases) -> list[tuple[Fact, Claim]] | None:
        """The facts that the step only rewrites, if that is all it does."""
        if is_identity(visit):
            term, _, factor, whole = _arguments(step)
            known = visit.context.signs.known
            sums = [part for part in (whole.args if whole.op == "mul" else (whole,)) if part.op == "add"]
            if term is ZERO or len(sums) > 1 or (sums and (factor.op == "add" or sums[0] not in known)):
                return None
            return list(self._sources.get(sums[0], ())) if sums else []
        closed = [proof for proof in step.proofs if proof is not None]
        if step.axiom.rule not in ("split", "gap") or len(closed[0]) != 1:
            return None
        if not isinstance(ending := closed[0][0], Combination):
            return None
        others = [fact for fact, _ in ending.parts if fact.axiom != step.axiom]
        if not others:  # a tier outweighs a constant
            return None if any(claim.varies for claim in visit.claims) else []
        if len(others) > 1 or others[0].logs:
            return None
        return [(others[0], visit.context.claim(others[0]))]

    def told(self, visit: Visit) -> tuple[Phrase, set[Case]]:
        """The words, and the cases that they rely on."""
        assert isinstance(visit.step, Cases)
        term, relation, factor, whole = _arguments(visit.step)
        sources = [source for part in subterms(whole, factor) for source in self._sources.get(part, ())]
        opening = optional("By {},", filter(None, [self._cited(*source) for source in sources])) or "Now"
        if factor.op == "number" and factor is not ZERO:
            whole, factor = mul(ONE / factor, whole), ONE
        shown, used = _tidy(whole), {(fact.axiom, fact.case) for fact, _ in sources}
        if term is ZERO:
            subject: Part = shown if shown.size <= _LONGEST else "a sum of products of these"
            return say(
                "{} {} is {}, but it multiplies out to 0.", opening, subject, _SIGNS.get(relation, "not 0")
            ), used
        claim = Claim(_tidy(visit.claims[0].left), visit.claims[0].op, _tidy(visit.claims[0].right))
        if shown.size > _LONGEST:
            return say("{} a sum of products of these gives {}.", opening, claim), used
        if factor is ONE and relation != "!=":
            return say("{} {}.", opening, Chain(_tidy(term), (("=", shown), (relation, ZERO)))), used
        return say("{} {}, since its product with {} is {}.", opening, claim, _tidy(factor), shown), used

    def _cited(self, fact: Fact, claim: Claim) -> Part:
        rule, args = fact.axiom
        if rule in _CITED:
            return say("{} ({})", Claim(_tidy(claim.left), claim.op, _tidy(claim.right)), RULES[rule].words)
        return self._labels.get((rule, args[0]), "") if args else ""


def is_identity(visit: Visit) -> bool:
    return isinstance(visit.step, Cases) and visit.step.axiom.rule == "multiplied_out"


def _arguments(step: Cases) -> tuple[Term, str, Term, Term]:
    term, relation, factor, whole = step.axiom.args
    assert isinstance(term, Term) and isinstance(factor, Term) and isinstance(whole, Term)
    return term, str(relation), factor, whole


def _all(visits: list[Visit]) -> Iterator[Visit]:
    for visit in visits:
        yield visit
        for branch in visit.branches:
            yield from _all(branch or [])
