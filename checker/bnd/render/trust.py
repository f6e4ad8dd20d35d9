"""What a theorem takes on trust: its own givens, and those of every step and lemma below it."""

from __future__ import annotations

from typing import NamedTuple

from bnd.diagnostics import Span
from bnd.elaborate.model import Block, Origin, Project
from bnd.kernel.statement import Hypothesis
from bnd.render.statement import once


class Given(NamedTuple):
    hypothesis: Hypothesis  # in the names of the block that states it
    owner: str
    span: Span
    cite: str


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
