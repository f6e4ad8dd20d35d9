"""Writes `term <~ 1` as alternatives, each a list of products that must all be bounded."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from math import prod

from bnd.kernel.terms import ONE, TWO, Term, mul, number
from bnd.search.budget import Undecided

Alternatives = list[list[Term]]
_MAX_ALTERNATIVES, _MAX_PRODUCTS = 64, 3000


def alternatives(term: Term, opened: Callable[[Term], bool], sign: Callable[[Term], int]) -> Alternatives:
    """Only parts that `opened` accepts are taken apart. `sign` gives that of an exponent, as -1, 0 or 1.

    Where all products of one alternative are at most 1, so is the term.
    """

    def spread(part: Term, above: bool) -> Alternatives:
        """Products that bound the part from above, or from below."""
        if not part.args or not opened(part):
            return [[part]]
        if part.op == "mul":
            return _paired([spread(arg, above) for arg in part.args], _multiplied)
        if part.op == "pow" and not part.args[1].varies:
            base, exponent = part.args
            inner = spread(base, above == (sign(exponent) >= 0))
            return [[piece**exponent for piece in pieces] for pieces in inner]
        if part.op == "ceil":
            return (
                spread(part.args[0], False)
                if not above
                else _every([[[TWO]], spread(TWO * part.args[0], True)])
            )
        if part.op not in ("add", "min", "max"):
            return [[part]]
        if part.op == "add" and above:
            return _every([spread(number(len(part.args)) * arg, True) for arg in part.args])
        options = [spread(arg, above) for arg in part.args]
        return (
            _every(options) if above != (part.op == "min") else [one for option in options for one in option]
        )

    return spread(term, True)


def _multiplied(lists: tuple[list[Term], ...]) -> list[Term]:
    if prod(map(len, lists)) > _MAX_PRODUCTS:
        raise Undecided("a product of sums is too large to multiply out")
    return [mul(*factors) for factors in product(*lists)]


def _paired(
    options: list[Alternatives], join: Callable[[tuple[list[Term], ...]], list[Term]]
) -> Alternatives:
    if prod(map(len, options)) > _MAX_ALTERNATIVES:
        raise Undecided("there are too many ways to meet the goals")
    return [join(lists) for lists in product(*options)]


def _every(options: list[Alternatives]) -> Alternatives:
    return _paired(options, lambda lists: list(dict.fromkeys(piece for pieces in lists for piece in pieces)))


def all_bounded(
    terms: list[Term], opened: Callable[[Term], bool], sign: Callable[[Term], int]
) -> Alternatives:
    return _every([alternatives(term, opened, sign) for term in terms])


def without_numbers(term: Term) -> Term:
    """Drops the numerical factors that `alternatives` brings in."""
    if term.op == "mul":
        return mul(*map(without_numbers, term.args))
    if term.op == "pow" and not term.args[1].varies:
        base = without_numbers(term.args[0])
        return ONE if base is ONE else base ** term.args[1]
    return ONE if term.op == "number" else term
