"""Where the terms of a line were written, so that an error can point at them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.kernel.terms import Term


class Places(NamedTuple):
    """Where the terms of one line were written."""

    line: Span
    own: Mapping[Term, Span]
    of_lets: Mapping[Term, Span]
    poly_arguments: Mapping[Term, Sequence[tuple[Term, Span]]]
    sizes: Sequence[Term] = ()  # what stands in an `Omega` or a `Theta` that is a whole side
    signed: Sequence[Term] = ()  # the formulas in an `O` or an `o` that are not evidently >= 0

    def error(self, terms: Sequence[Term], message: str, hint: str = "") -> InputError:
        """Points at the first of these terms that was written as such."""
        for term in terms:
            if term in self.own:
                return InputError(self.own[term], message, hint)
            if term in self.of_lets:
                return InputError(self.of_lets[term], message, hint, (self.line, "used here"))
        return InputError(self.line, message, hint)


class Value(NamedTuple):
    """A formula that stands outside a claim."""

    term: Term
    places: Places
