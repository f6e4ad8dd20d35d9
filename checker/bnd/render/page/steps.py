"""What a block takes from its steps: the values that it gives them, and the bounds that it passes on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from bnd.elaborate.model import Block, Origin
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.terms import SCALES, Term, substitute, variables
from bnd.render.trust import stated_hypotheses


def bindings(block: Block) -> Iterator[tuple[Block, list[Claim]]]:
    """Each step, with those of its parameters and scales that do not just keep their names."""
    steps = {step.name: step for step in (*block.path, *block.uses)}
    for use in block.proposition.uses:
        values = [
            Claim(name, "=", value)
            for name, value in use.values
            if name.op in ("param", *SCALES) and (value.args or value.op == "number" or _differ(name, value))
        ]
        yield steps[use.proposition.name], values


def _differ(name: Term, value: Term) -> bool:
    return name.name != value.name.rpartition(".")[2]


def _is_bare(term: Term) -> bool:
    return term.op == "quantity" and not term.args


def _continued(line: Hypothesis, known: Hypothesis) -> Hypothesis | None:
    """`a <~ b` and `b <~ c` give `a <~ c`."""
    middle, start = line.claim.right, known.claim.left
    if not _is_bare(middle) or middle.name != start.name or known.provided or known.within:
        return None
    if start is not middle and start.indices != known.indices:
        return None
    values = dict(zip(start.indices, middle.indices, strict=True))
    op = "<~" if "<~" in (line.claim.op, known.claim.op) else "<="
    when = tuple(claim.substituted(values) for claim in known.when)
    claim = Claim(line.claim.left, op, substitute(known.claim.right, values))
    return replace(line, claim=claim, when=line.when + when)


def passed_on(block: Block) -> Iterator[tuple[Hypothesis, Origin]]:
    """The bounds that the steps of an arrow or an estimate give for its fields, and for what those name."""
    lines = [pair for pair in stated_hypotheses(block) if pair[0].claim.op in ("<~", "<=")]
    inherited = [pair for pair in lines if pair[1].owner != block.name and _is_bare(pair[0].claim.left)]
    wanted = [field.name for field in block.fields.values()]
    for line in (line for line, origin in lines if origin.owner == block.name and origin.role == "given"):
        found = [(own, origin) for known, origin in inherited if (own := _continued(line, known))]
        yield from found
        for own in [own for own, _ in found] or [line]:
            wanted += (name.name for name in variables(own.claim.right))
    while more := [pair for pair in inherited if pair[0].claim.left.name in wanted]:
        yield from more
        inherited = [pair for pair in inherited if pair not in more]
        wanted = [name.name for line, _ in more for name in variables(line.claim.right)]
