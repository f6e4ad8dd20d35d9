"""What `bnd recheck` prints of a statement that is proved: all that was checked, and whom it trusts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from bnd.kernel.composition import compose
from bnd.kernel.grounding import ground
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Statement
from bnd.kernel.theorem import Established
from bnd.render.certificates.names import legible, plain_or_quoted
from bnd.render.statement import Provenance, statement_lines


def legible_lines(statement: Statement, remarks: Sequence[Provenance] = ()) -> list[str]:
    renamed, degrees = legible(statement)
    shared = [f"degree {', '.join(degrees)}  # some number >= 0, the same wherever it stands"]
    return shared * bool(degrees) + statement_lines(renamed, remarks=remarks, tells_clamping=True)


def established_lines(established: Established) -> list[str]:
    """Instances are left out: the kernel has made them from the lines with indices."""
    composition = compose(established.proposition)
    grounded = ground(composition, established.grounding._replace(instances=(), ties=()))
    general = [line for line in composition.hypotheses if line.indices]
    aliases = {position: use.alias for position, use in enumerate(established.proposition.uses)}
    remarks = [_remark(line, aliases) for line in (*grounded.hypotheses, *general)]
    return legible_lines(grounded.statement, remarks)


def _remark(line: Line, aliases: Mapping[int, str]) -> Provenance:
    owner = plain_or_quoted(line.origin)
    alias = owner if line.step is None else plain_or_quoted(aliases[line.step])
    source = owner + f" (step {alias})" * (alias != owner)
    if line.role == "condition":
        return Provenance("assume", "" if line.step is None else f"a condition of {source}")
    return Provenance("given", f"trusted by {source}" if line.role == "given" else f"shown by {source}")
