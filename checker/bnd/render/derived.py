"""What `derive` found: as .bnd source under a table of comments, and as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from bnd.derivation.derive.results import Closed, Derivation, Derived
from bnd.derivation.derive.source import claim_text
from bnd.elaborate.model import Block
from bnd.kernel.statement import Claim
from bnd.notation import text
from bnd.render.terminal.style import harmless

_LONGEST_CONDITION = 80  # characters; the JSON has the longer ones too
_OPTIMAL = "Certified: no choice on this path gives a smaller exponent."
_UNCERTIFIED = "This is the smallest exponent that was found. That none is smaller is not certified."


def _path(path: Sequence[Block]) -> str:
    return " -> ".join(step.name for step in path)


def _where(claims: Sequence[Claim]) -> str:
    return f" when {', '.join(map(claim_text, claims))}" if claims else ""


def closure(closed: Closed) -> str:
    by = f" by {_path(closed.path)}" if closed.path else ""
    return f"`{closed.target.name}`{by}{_where(closed.when)}: {closed.reason}"


def optimality(route: Derived) -> str:
    return _OPTIMAL if route.optimal else _UNCERTIFIED


def _standing(route: Derived) -> Iterator[str]:
    """Where it wins."""
    yield f"by {_path(route.path)}{_where(route.when)}"
    for rival in route.rivals:
        where = _where(rival.when)
        where = where if len(where) <= _LONGEST_CONDITION else " where its E is the smaller"
        yield f"{rival.name} is at least as cheap{where or ' everywhere'}"


def _table(derivation: Derivation) -> Iterator[str]:
    rows = [("target", "field", "theorem", "E")] + [
        (route.target.name, route.field, "(beaten)" if route.is_beaten else route.name, text(route.exponent))
        for route in derivation.routes
    ]
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    entries = Counter(route.target for route in derivation.routes)
    for row, route in zip(rows, (None, *derivation.routes), strict=True):
        yield "  ".join([*map(str.ljust, row, widths), row[-1]])
        if route and (route.when or entries[route.target] > 1):
            yield from (f"    {line}" for line in _standing(route))


def derivation_text(derivation: Derivation) -> str:
    """A file that checks. It holds the theorems that win somewhere."""
    at = ", ".join(f"{name} = {text(value)}" for name, value in derivation.at.items())
    heading = [
        f"From {derivation.start.name}{f' at {at}' if at else ''}: error <~ eps with the field <~ eps^-E,"
        " up to logs, slack and inputs.",
        "",
        *_table(derivation),
        *[""] * bool(derivation.closed),
        *[f"No theorem for {closure(closed)}." for closed in derivation.closed],
    ]
    theorems = [
        _comment([optimality(route)]) + route.theorem for route in derivation.routes if not route.is_beaten
    ]
    return "\n".join([_comment(heading), derivation.imports, *theorems])


def _comment(lines: Sequence[str]) -> str:
    return "".join(f"# {harmless(line)}".rstrip() + "\n" for line in lines)


def _inequalities(claims: Sequence[Claim]) -> list[str]:
    """An equation is two of them, since sympy does not read `=`."""
    return [
        text(Claim(left, "<=" if claim.op == "=" else claim.op, right))
        for claim in claims
        for left, right in [(claim.left, claim.right), (claim.right, claim.left)][: 1 + (claim.op == "=")]
    ]


def derivation_json(derivation: Derivation) -> dict[str, Any]:
    return {
        "from": derivation.start.name,
        "at": {name: text(value) for name, value in derivation.at.items()},
        "routes": [
            {
                "path": [step.name for step in route.path],
                "to": route.target.name,
                "field": route.field,
                "assume": _inequalities(route.assume),
                "exponent": text(route.exponent),
                "optimal": route.optimal,
                "theorem": route.name,
                "beaten_by": [{"theorem": r.name, "when": _inequalities(r.when)} for r in route.rivals],
                "source": route.source,
            }
            for route in derivation.routes
        ],
        "closed": [
            {
                "path": [step.name for step in closed.path],
                "to": closed.target.name,
                "when": _inequalities(closed.when),
                "reason": closed.reason,
            }
            for closed in derivation.closed
        ],
    }
