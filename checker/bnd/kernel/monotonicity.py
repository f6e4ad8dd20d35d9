"""What the shape of a term says: its sign, and which way it moves with a variable."""

from __future__ import annotations

from functools import lru_cache

from bnd.kernel.region import ANY, NIL, NONNEGATIVE, plus, sign_of, times
from bnd.kernel.symbols import OPERATORS, SORTS, SignOf
from bnd.kernel.terms import Term


def sign_by_parts(term: Term, sign: SignOf) -> int:
    """Wherever the term is defined."""
    if not term.args:
        return sign_of(term.value) if term.op == "number" else term.sign
    of_parts = OPERATORS[term.op].sign
    return of_parts(term, sign) if of_parts else ANY


@lru_cache(4096)
def shape_sign(term: Term) -> int:
    return sign_by_parts(term, shape_sign)


def log_sign(term: Term, sign: SignOf = shape_sign) -> int:
    """On which side of 1 a positive term is."""
    if not term.args:
        return sign_of(term.value - 1) if term.op == "number" else SORTS[term.op].log_sign
    of_parts = OPERATORS[term.op].log_sign
    return of_parts(term, sign) if of_parts else ANY


def trend(term: Term, name: Term, sign: SignOf = shape_sign) -> int:
    """The signs that the term's change can have as `name` grows, or as all members of that function do.

    `sign` has to hold for all values of `name`.
    """
    known: dict[Term, int] = {}

    def change(part: Term) -> int:
        if name not in part.free:
            return NIL
        if not part.args:
            return ANY if any(name in index.free for index in part.indices) else NONNEGATIVE
        if part not in known:
            slope = OPERATORS[part.op].slope
            moving = [(position, arg) for position, arg in enumerate(part.args) if name in arg.free]
            known[part] = plus(times(slope(part, i, sign) if slope else ANY, change(a)) for i, a in moving)
        return known[part] | NIL

    return change(term)
