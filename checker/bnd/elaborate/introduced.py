"""An undeclared name becomes a quantity, which is never negative, only where its givens plainly mean one."""

from __future__ import annotations

from string import ascii_lowercase
from typing import NamedTuple

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import added, written
from bnd.elaborate.known import Known
from bnd.elaborate.scope import Lack, Scope, Symbol, Undeclared, sequence
from bnd.elaborate.scripted import typed_text
from bnd.elaborate.signed_uses import factors, signed_uses
from bnd.elaborate.subscripts import Letters, splits
from bnd.kernel.grounding import family_range
from bnd.kernel.proposition import Line
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ZERO, Term
from bnd.syntax.tree import Declare, Expression, Name
from bnd.syntax.walk import mentions

_INDEX_LETTERS = frozenset((*ascii_lowercase, "ell"))


class Side(NamedTuple):
    """One side of an exact given."""

    node: Expression
    term: Term
    other: Term
    line: Line


def check_introduced(draft: Draft, sides: list[Side], known: Known) -> None:
    conditions = [line for line in draft.hypotheses if line.role == "condition" and not line.when]
    known = known.narrowed(
        [line.claim for line in conditions if not line.indices and not line.claim.right.has_limit]
    )
    with draft.attempt():
        _require_no_real_member(draft)
    judged = list(draft.errors)
    doubted: set[Symbol] = set()
    for side in sides:
        for name in mentions(side.node):
            symbol = None if name.owner else draft.scope.names.get(name.name)
            if symbol and symbol.is_introduced and symbol not in doubted:
                with draft.attempt():
                    if reason := _doubt(symbol, side, known):
                        doubted.add(symbol)
                        _withdraw(draft, judged, side.line.origin.span)
                        raise _either_sign(symbol, name.span, reason, draft.scope)
    for symbol, reason in signed_uses(draft, known) if not draft.errors else ():
        if symbol not in doubted:
            doubted.add(symbol)
            with draft.attempt():
                raise _either_sign(symbol, symbol.span, reason, draft.scope)


def _either_sign(symbol: Symbol, span: Span, reason: str, scope: Scope) -> InputError:
    x, message = symbol.declaration, f"`{symbol.name}` may have either sign: {reason}"
    if symbol.role == "family":
        hint = f"write `quantity {x}` or `real {x}`, and `for j >= 0` after its lines"
        if symbol.name.endswith(("_prime", "_dot")):
            hint = f"for a derivative, declare `real {symbol.name.partition('_')[0]}(t)`; or else {hint}"
        return InputError(span, message, hint)
    if symbol.name in scope.hints:
        return InputError(span, message, scope.hints[symbol.name])
    hint = f"declare it: `quantity {x}` if it is never negative, or else `real {x}`"
    return Undeclared(Lack("sign", symbol.name, x), span, message, hint)


def _require_no_real_member(draft: Draft) -> None:
    """Beside `real x_k`, which is a plain name, a reader takes `x_0` to have either sign too."""
    letters = Letters(_INDEX_LETTERS, draft.scope.names.__contains__)
    introduced = [symbol for symbol in draft.scope.names.values() if symbol.is_introduced]
    lines = (x for x in draft.source.lines if isinstance(x, Declare) and x.role == "real")
    for line, real in ((x, name) for x in lines for name in x.names):
        for split in splits(real, letters) if real.name in draft.scope.names else ():
            shape = split.stem, len(split.args)
            for symbol in introduced if split.holds(_INDEX_LETTERS) else ():
                if shape in _shapes(symbol, letters) and not symbol.template.endswith(")"):
                    x, whole = symbol.declaration, sequence(*shape, real.span).declaration
                    readings = f"one name, or a sequence that `{x}` belongs to"
                    message = f"`{typed_text(real)}` has two readings: {readings}"
                    hint = f"write `real {whole}` for the sequence, or else declare `quantity {x}`"
                    fixes = written(real.span, whole), added(line.span, f"quantity {x}")
                    raise InputError(real.span, message, hint).offering(*fixes)


def _shapes(symbol: Symbol, letters: Letters) -> list[tuple[str, int]]:
    """The sequences that it is, or may be a member of, each with its number of indices."""
    if symbol.arity:
        return [(symbol.name, symbol.arity)]
    return [(split.stem, len(split.args)) for split in splits(Name(symbol.span, symbol.name), letters)]


def _withdraw(draft: Draft, judged: list[Diagnostic], line: Span) -> None:
    """What else was found wrong with the line took the name for a quantity."""
    inside = [e for e in judged if line[1:3] <= e.span[1:3] and e.span[3:] <= line[3:]]
    draft.errors = [error for error in draft.errors if error not in inside]


def _doubt(symbol: Symbol, side: Side, known: Known) -> str:
    if not any(symbol.term in (factor, factor.function) for factor in factors(side.term)):
        return "it is not a factor of this side"
    line = side.line
    provisos = [claim for claim in line.provided if claim.op != "<~"]
    ranges = [family_range(index) for index in line.indices if index.op == "param"]
    known = known.narrowed([*line.when, *ranges, *line.within, *provisos])
    return "" if known.holds(Claim(ZERO, "<=", side.other)) else "the other side may be negative"
