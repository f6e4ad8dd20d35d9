"""A `for` may hide a declared name. That is an error where a reader would take its index for that name."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.scope import CONSTANT_ROLES, Scope, Symbol
from bnd.kernel.proposition import Line
from bnd.kernel.statement import sides
from bnd.kernel.terms import SCALES, Term, subterms


def check_hidden_scales(lines: Sequence[Line], scope: Scope) -> None:
    given = _unknowns(*sides(*[line.claim for line in lines if line.role == "given"]))
    for line in lines:
        for index in line.indices:
            symbol = scope.names.get(index.name.rstrip("'"))
            if symbol and not symbol.arity and _may_mean(line, index, symbol, given):
                n, is_constant = symbol.name, symbol.role in CONSTANT_ROLES
                noun = "the scale" if symbol.role in SCALES else f"the{symbol.noun[1:]}"
                message = f"this has two readings: `{n}` is {noun}, or an index that hides it"
                words = "`assume` or `when`" if is_constant else "`assume` or `provided`"
                hint = f"for {noun}, write {words} in place of `for`; or rename the index"
                raise InputError(line.origin.span, message, hint)


def _may_mean(line: Line, index: Term, hidden: Symbol, given: Sequence[Term]) -> bool:
    """A quantity moves with the scale and not with the index, and so does what is given at the scale."""
    scale = None if hidden.let else hidden.term
    if hidden.role in CONSTANT_ROLES and scale in line.claim.free:  # through a `let`
        return True
    own, bounded = _unknowns(*sides(line.claim)), _unknowns(line.claim.left)
    moving = {part.function for part in own if index in part.free}
    if not moving or (bounded and not any(part.function for part in bounded)):
        return bool(own)
    return line.role == "show" and any(part.function in moving and scale in part.free for part in given)


def _unknowns(*terms: Term) -> list[Term]:
    return [part for part in subterms(*terms) if part.op == "quantity"]
