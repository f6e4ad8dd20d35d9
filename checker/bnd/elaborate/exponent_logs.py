"""A floor on a log may cost a constant factor. In `exp(n*log(d))` it would cost more, so there is none."""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import cached_property

from bnd.elaborate.draft import Draft, named
from bnd.kernel.binders import has_range
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE
from bnd.kernel.terms import SCALES, Term, ln, make, rebuilt, subterms
from bnd.syntax.tree import Assert, Choose, Operation
from bnd.syntax.walk import descendants, formulas, mentions

_VARYING = (*SCALES, "index", "quantity")


def without_floors(term: Term, is_harmful: Callable[[Term], bool], kept: Container[Term]) -> Term:
    """With ln for these logs. One in a member's index stays, as it is the same in the whole block."""
    if not any(part.op == "log" for part in subterms(term)) or term.op == "quantity":
        return term
    args = tuple(without_floors(arg, is_harmful, kept) for arg in term.args)
    if term.op == "log" and term not in kept and is_harmful(term):
        return ln(args[0])
    return term if args == term.args else (make if has_range(term) else rebuilt)(term.op, args)


class Powers:
    """The logs in the bases and exponents of one block."""

    def __init__(self, draft: Draft, kept: Container[Term]) -> None:
        self._lines, self._kept = draft.source.lines, kept

    def with_harmless_floors(self, part: Term, other: Term) -> Term:
        """A floor acts only where the log's own names are bounded, so it is harmless if no other varies.

        It stays where the power has no value without it, and on a log that a scale is chosen to be.
        """
        if not any(own.op == "log" for own in subterms(part)) or self._needs_floors(part):
            return part
        varying = set(named(_VARYING, part, other))
        return without_floors(
            part, lambda log: not (varying <= log.free or _names(log) <= self._in_chosen_logs), self._kept
        )

    def _needs_floors(self, part: Term) -> bool:
        """Whether it divides by a log, or takes the log of one, that no `assume` keeps from 0."""
        inner = [
            own.args[0]
            for own in subterms(part)
            if own.op == "log"
            or (own.op == "pow" and own.args[1].plain and shape_sign(own.args[1]) == NEGATIVE)
        ]
        logs = (own for own in subterms(*inner) if own.op == "log")
        return any(_names(log).isdisjoint(self._assumed) for log in logs)

    @cached_property
    def _assumed(self) -> set[str]:
        lines = (line for line in self._lines if isinstance(line, Assert) and line.keyword == "assume")
        return {name.name for line in lines for root, _ in formulas(line) for name in mentions(root)}

    @cached_property
    def _in_chosen_logs(self) -> set[str]:
        roots = (root for line in self._lines if isinstance(line, Choose) for root, _ in formulas(line))
        nodes = (node for root in roots for node in descendants(root))
        logs = (node for node in nodes if isinstance(node, Operation) and node.op in ("log", "log2"))
        return {name.name for log in logs for name in mentions(log)}


def _names(term: Term) -> set[str]:
    return {name.name for name in named(_VARYING, term)}


def has_a_leading_term(body: Term, index: Term, is_fixed: Callable[[Term], bool]) -> bool:
    """Whether one term of a sum may outweigh the next by more than a constant, as in that of `k^-n`."""
    for part in subterms(body):
        if index in part.free and part.op == "quantity":
            return True
        if index in part.free and (part.op == "exp" or (part.op == "pow" and part.args[1].free)):
            others = named(_VARYING, part) if part.args[-1].varies else []
            if any(name is not index for name in others) or not is_fixed(part.args[-1]):
                return True
    return False
