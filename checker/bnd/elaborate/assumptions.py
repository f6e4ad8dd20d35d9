"""Refuses assumptions on parameters that are undefined, or that nothing meets."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.divisors import assume_nonzero_divisors
from bnd.elaborate.known import Known
from bnd.elaborate.lines import Lines
from bnd.elaborate.places import Places
from bnd.elaborate.wellformedness import admit
from bnd.kernel.region import ANY
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ZERO


def check_assumptions(lines: Lines) -> Known | None:
    """What is known of the parameters, or None if that has an error."""
    draft = lines.draft
    slacks = [symbol.term for symbol in draft.scope.names.values() if symbol.role == "slack"]
    known = Known(tuple(Claim(ZERO, "<", slack) for slack in slacks))
    errors = len(draft.errors)
    if lines.lacks_assumption:
        return None
    with draft.attempt():
        assume_nonzero_divisors(lines, known)
        admitted = admit(known, lines.assumptions)
        if not _is_plainly_met(admitted.assumptions) and admitted.domain.find() is None:
            raise _contradiction(dict(lines.assumptions), known, admitted.assumptions[len(slacks) :])
        _require_forward_integrals(lines, admitted)
        return admitted
    return None if len(draft.errors) > errors else known.narrowed([claim for claim, _ in lines.assumptions])


def _require_forward_integrals(lines: Lines, known: Known) -> None:
    """A named term has its sign only if the integral in it runs upwards."""
    scope = lines.scope
    for term in scope.names.values():
        for end in filter(None, map(scope.names.get, term.upper_ends)):
            value = lines.constant(end.let.value) if end.let and not end.arity else end.term
            is_open = end.role in ("param", "let") and not known.holds(Claim(ZERO, "<=", value))
            if is_open or end.sign == ANY:
                message = f"the integral in this term runs backwards where `{end.name}` is negative"
                hint = f"assume that `{end.name}` is not, or declare the term with `real`"
                raise InputError(term.span, message, hint)


def _is_plainly_met(claims: Sequence[Claim]) -> bool:
    """Whether each claim just puts a parameter above a number, or above parameters that come no higher."""
    waiting = list(claims)
    while waiting:
        if not all(claim.op in ("<", "<=") and claim.right.op == "param" for claim in waiting):
            return False
        lower = frozenset().union(*(claim.left.free for claim in waiting))
        left_over = [claim for claim in waiting if claim.right in lower]
        if len(left_over) == len(waiting):
            return False
        waiting = left_over
    return True


def _contradiction(places: dict[Claim, Places], known: Known, claims: Sequence[Claim]) -> InputError:
    count = next(n for n in range(1, len(claims) + 1) if known.domain.find(*claims[:n]) is None)
    last = claims[count - 1]
    noun = "integer" if last.free and all(name.integer for name in last.free) else "value of the parameters"
    earlier = dict.fromkeys(places[c].line for c in claims[: count - 1] if not c.free.isdisjoint(last.free))
    related = [(span, "assumed here") for span in earlier if span.line != places[last].line.line]
    message = f"no {noun} meets these assumptions, so everything would follow"
    return InputError(places[last].line, message, "", *related)
