"""Strikes out the hypotheses that one quantity can meet by itself, whatever else is true.

`error <~ h` is met by a small enough error, provided that nothing bounds the error from below. Such
hypotheses say nothing about the scales or the other quantities. In the reverse order, they build their model.

A line may say more than its inequality: that a series converges, or that a function is smooth. No size of
another quantity meets that.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import TypeVar

from flint import fmpq

from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.regularity import regular_functions
from bnd.kernel.statement import Hypothesis, sides
from bnd.kernel.symbols import SignOf
from bnd.kernel.terms import ONE, UNKNOWNS, Term, linear, subterms
from bnd.kernel.theories.tails import MAY_DIVERGE, TAILS

_Given = TypeVar("_Given", bound=Hypothesis)
_End = tuple[Term, bool]  # an unknown, and whether it is to be taken small
_BOUNDED_ON_COMPACTS = ("add", "mul", "abs", "min", "max", "exp", "derivative", "integral", "sum")


def unknowns(free: frozenset[Term]) -> set[Term]:
    """A function counts as one, with all its members."""
    return {name for name in free if name.op in UNKNOWNS and not name.function}


def entangled(
    givens: Sequence[_Given], sign: SignOf, fixed: Container[Term] = (), goals: Sequence[Hypothesis] = ()
) -> list[_Given]:
    """Those that are left. The `fixed` unknowns are not ours to move, and are as regular as the lines say.

    The `goals` may say that further functions are regular.
    """
    regular = set(regular_functions([*givens, *goals]))
    ends = [
        set() if _says_that_it_converges(given, sign) else _keeping_regular(given, sign, regular)
        for given in givens
    ]
    while True:
        left = _left_over(givens, ends, fixed)
        tied = {name for position in left for name in givens[position].free if name not in fixed}
        demanding = [
            position
            for position, given in enumerate(givens if regular else ())
            if ends[position] and position not in left and not tied.isdisjoint(regular_functions([given]))
        ]
        if not demanding:
            return [givens[position] for position in left]
        for position in demanding:
            ends[position] = set()


def _says_that_it_converges(given: Hypothesis, sign: SignOf) -> bool:
    """Of a series or an integral with an unknown, unless the range is compact and the body continuous."""

    def may_be_singular(part: Term) -> bool:
        if part.op == "pow":
            return bool(sign(part.args[1]) & NEGATIVE)
        return bool(part.args) and part.op not in _BOUNDED_ON_COMPACTS

    return any(
        whole.op in TAILS
        or any(may_be_singular(p) for p in subterms(whole.args[-1]) if whole.args[0] in p.free)
        for whole in subterms(*sides(*given.claims))
        if whole.op in MAY_DIVERGE and whole.has_unknown
    )


def _keeping_regular(given: Hypothesis, sign: SignOf, regular: set[Term]) -> set[_End]:
    """A regular function can be zero throughout, but large only at single points."""
    return {
        (name, is_small)
        for name, is_small in _ends(given, sign)
        if name not in regular or not given.indices or (is_small and name.sign == NONNEGATIVE)
    }


def _left_over(givens: Sequence[Hypothesis], helpful: list[set[_End]], fixed: Container[Term]) -> list[int]:
    entries = [(i, unknowns(given.free), helpful[i]) for i, given in enumerate(givens)]
    mentions = Counter(name for _, names, _ in entries for name in names)
    helped = Counter(end for _, _, ends in entries for end in ends)
    while True:
        left_over = []
        for entry in reversed(entries):
            _, names, ends = entry
            if any(helped[end] == mentions[end[0]] and end[0] not in fixed for end in ends):
                mentions.subtract(names)
                helped.subtract(ends)
            else:
                left_over.append(entry)
        if len(left_over) == len(entries):
            return sorted(position for position, _, _ in left_over)
        entries = left_over


def _ends(given: Hypothesis, sign: SignOf) -> Iterator[_End]:
    """The ends of their ranges at which unknowns make the claim true."""
    claim = given.claim
    room = sign(claim.right)
    for name, exponent, _ in _powers(claim.left):
        if (
            name.sign == NONNEGATIVE
            and exponent > 0
            and not room & ~(POSITIVE if claim.op == "<" else NONNEGATIVE)
        ):
            yield name.function or name, True
        elif name.sign != ANY and room == POSITIVE and _is_lone(name, claim.left, claim.right, given=given):
            yield name.function or name, exponent > 0
    for side, other, is_left in ((claim.left, claim.right, True), (claim.right, claim.left, False)):
        parts = side.args if side.op == "add" else (side,)
        for part in parts:
            for name, exponent, cofactors in _powers(part):
                rest = [other, *parts[: parts.index(part)], *parts[parts.index(part) + 1 :]]
                signs = [sign(factor) for factor in cofactors]
                if any(own not in (POSITIVE, NEGATIVE) for own in signs) or not _is_lone(
                    name, part, *rest, given=given
                ):
                    continue
                # The part has to run to +inf on the right, or to -inf on the left.
                is_helped_by_growth = (signs.count(NEGATIVE) % 2 == 1) == is_left
                if is_helped_by_growth and (exponent > 0 or name.sign == POSITIVE):
                    yield name.function or name, exponent < 0
                elif not is_helped_by_growth and exponent == 1 and name.sign == ANY:
                    yield name.function or name, True


def _powers(term: Term) -> Iterator[tuple[Term, fmpq, tuple[Term, ...]]]:
    """Each factor that is a power of a quantity: that quantity, the exponent, and the other factors."""
    factors = term.args if term.op == "mul" else (term,)
    for position, factor in enumerate(factors):
        base, exponent = factor.args if factor.op == "pow" else (factor, ONE)
        if base.op == "quantity" and exponent.op == "number" and exponent.value:
            yield base, exponent.value, factors[:position] + factors[position + 1 :]


def _is_lone(name: Term, product: Term, *others: Term, given: Hypothesis) -> bool:
    """Whether it stands in just one factor, and one value of it has only finitely many claims to meet."""
    unknown = name.function or name
    factors = product.args if product.op == "mul" else (product,)
    if sum(unknown in term.free for term in (*factors, *others)) > 1 or any(
        i.has_unknown for i in name.indices
    ):
        return False
    if given.claim.op != "<~" and any(slack.op == "slack" for slack in given.claim.free):
        return False
    shifts = [[atom for atom in linear(index) if atom is not ONE] for index in name.indices]
    is_steady = not any(index.varies and not index.free <= set(given.indices) for index in name.indices)
    return is_steady and all([index] in shifts for index in given.indices)
