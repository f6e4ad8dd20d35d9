"""What a theorem takes on trust: its own givens, and those of every step and lemma below it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bnd.diagnostics import Span
from bnd.elaborate.model import Block, Origin, Project
from bnd.kernel.statement import Claim, Hypothesis, sides
from bnd.kernel.terms import Term, variables
from bnd.render.statement import once

_OF_A_STEP = re.compile(r"(?:[^\W\d]\w*\.)+[^\W\d]\w*'*(?=$|[(\[])")


class Given(NamedTuple):
    hypothesis: Hypothesis  # in the names of the block that states it
    owner: str
    span: Span
    cite: str

    @property
    def hands_on(self) -> bool:
        """It only gives a quantity of a step a new name, with no constant that depends on a parameter."""
        claim = self.hypothesis.claim
        ends = (claim.left, claim.right)
        is_absolute = claim.depends is not None and set(claim.depends) <= set(self.hypothesis.indices)
        is_exact = claim.op == "<=" or (claim.op == "<~" and is_absolute)
        are_names = all(end.op == "quantity" and not end.args for end in ends)
        is_of_a_step = any(_OF_A_STEP.match(end.name) for end in ends)
        return is_exact and are_names and is_of_a_step and not is_added(self.cite)


def is_added(cite: str) -> bool:
    """Whether the citation says that the source does not make this assumption."""
    return cite.lower().startswith("added:")


def slack_of(given: Hypothesis) -> list[Term]:
    """It is assumed for every positive value of these."""
    return [name for name in variables(*sides(*given.claims)) if name.op == "slack"]


def with_its_slack(given: Hypothesis) -> Claim:
    """Its constant may depend on its slack, whether or not the author listed that under the sign."""
    claim = given.claim
    if claim.depends is None:
        return claim
    return replace(claim, depends=tuple(dict.fromkeys((*claim.depends, *slack_of(given)))))


def assumed(givens: Iterable[Given]) -> list[Given]:
    return [given for given in givens if not given.hands_on]


def how_many(count: int) -> str:
    return f"{count} {'inequality' if count == 1 else 'inequalities'}"


def stated_hypotheses(block: Block) -> list[tuple[Hypothesis, Origin]]:
    """As they were written: a line with indices stands in place of its instances."""
    general = list(zip(block.statement.general, block.general, strict=True))
    ground = zip(block.statement.hypotheses, block.hypotheses, strict=True)
    stated = [*[pair for pair in ground if pair[1] not in block.general], *general]
    return sorted(once(stated), key=lambda pair: pair[1].span)


def _own_givens(block: Block) -> list[Given]:
    return [
        Given(hypothesis, block.name, origin.written, origin.cite or block.cite)
        for hypothesis, origin in stated_hypotheses(block)
        if origin.role == "given" and origin.owner == block.name
    ]


def trusted_givens(project: Project) -> dict[Block, list[Given]]:
    """For each block, each given once, those of its steps first."""
    trusted: dict[Block, list[Given]] = {}
    for block in project.blocks:
        # Whoever uses a lemma has to prove its premises, so they are not trusted.
        premises = {origin.written for origin in block.goals if origin.role == "premise"}
        givens = [given for step in block.path for given in trusted[step]]
        givens += (given for lemma in block.uses for given in trusted[lemma] if given.span not in premises)
        trusted[block] = list(dict.fromkeys(givens + _own_givens(block)))
    return trusted
