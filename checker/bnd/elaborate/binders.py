"""Sums, products, extremes, integrals and derivatives, from their syntax to the kernel's binders."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from bnd.diagnostics import InputError
from bnd.elaborate.scope import QUANTITY_ROLES, Scope
from bnd.kernel.region import NEGATIVE
from bnd.kernel.regularity import rate
from bnd.kernel.terms import ONE, ZERO, Term, ceil, is_integer, make, rebuilt
from bnd.notation import text
from bnd.syntax.named_terms import BAR, NORM, atoms, with_plain_scripts
from bnd.syntax.spellings import LETTER_COMMANDS
from bnd.syntax.tokens import between
from bnd.syntax.tree import (
    INFINITY,
    Apply,
    Assert,
    Binder,
    Expression,
    Indexed,
    Name,
    NamedTerm,
    Operation,
    Range,
)
from bnd.syntax.walk import children, descendants, formulas, mentions

_FINITE = {"sum": "sum", "prod": "prod", "max": "greatest", "min": "least", "integral": "integral"}
_ENDLESS = {"sum": "series", "prod": "infinite_product", "integral": "tail_integral"}


class Reader(NamedTuple):
    """The formulas of one binder, as terms."""

    variable: Term
    end: Callable[[Expression], Term]
    body: Callable[[Expression, Term, Term | None], Term]  # at a value, and with the start of the variable


def infinite_side(node: Expression, scope: Scope) -> int:
    """1 for `inf`, -1 for `-inf`, and 0 for anything else."""
    if isinstance(node, Operation) and node.op in ("group", "neg"):
        return infinite_side(node.args[0], scope) * (-1 if node.op == "neg" else 1)
    return isinstance(node, Name) and node.name in ("inf", INFINITY) and node.name not in scope.names


def bound_term(node: Binder, read: Reader, scope: Scope) -> Term:
    if node.op == "derivative":
        point = read.end(node.over.low)
        return _derivative(node, point, read.variable, read.body(node.body, read.variable, None))
    return _over_a_range(node, read, scope)


def _over_a_range(node: Binder, read: Reader, scope: Scope) -> Term:
    """A range from -inf is reflected, and one that is endless both ways is cut at 0."""
    over, index = node.over, read.variable
    first, last = infinite_side(over.low, scope), infinite_side(over.high, scope) if over.high else 1
    if first > 0 or last < 0:
        if node.op != "integral" or first == last or not over.high:
            raise InputError(
                over.span, "this range is empty", "check its ends: a range runs up from the first"
            )
        return -_over_a_range(replace(node, over=replace(over, low=over.high, high=over.low)), read, scope)
    if node.op not in _ENDLESS and (first or last or not index.integer):
        raise _not_attained(node)
    low, high = None if first else read.end(over.low), None if last or not over.high else read.end(over.high)
    if index.integer:
        low = low and (_floor(low) + ONE if over.excludes_low else _ceil(low))
        high = high and (_ceil(high) - ONE if over.excludes_high else high)
    if low and high:
        return make(_FINITE[node.op], (index, low, high, read.body(node.body, index, low)))

    def tail(start: Term, value: Term) -> Term:
        return make(_ENDLESS[node.op], (index, start, read.body(node.body, value, start)))

    if low:
        return tail(low, index)
    if high:
        return tail(-_floor(high) if index.integer else -high, -index)
    halves = tail(ZERO, index), tail(ONE if index.integer else ZERO, -index)
    return halves[0] * halves[1] if node.op == "prod" else halves[0] + halves[1]


def _floor(term: Term) -> Term:
    return term if is_integer(term) else rebuilt("floor", (term,))


def _ceil(term: Term) -> Term:
    return term if is_integer(term) else ceil(term)


def _not_attained(node: Binder) -> InputError:
    side = "smaller" if node.op == "max" else "larger"
    message = f"over infinitely many values, `{node.op}` can only be a term of the {side} side of a bound"
    message += f", with an index `{node.index.name}` that the line has nowhere else"
    return InputError(node.span, message, "name it as a quantity, and bound each value by it with `for`")


def with_extreme_as_range(
    line: Assert, endless_range: Callable[[Binder], Range | None], scope: Scope
) -> Assert:
    """`sup(t in [0, T], E) + A <= B` says `E + A <= B for t in [0, T]`."""
    link, *others = line.comparisons
    is_bound = link.op in ("<=", "<~", ">=", ">~") and (not link.is_absolute or _is_a_size(link.left, scope))
    if others or line.limit or line.keyword == "assume" or not is_bound:
        return line
    for side, is_smaller in ((link.left, link.op[0] == "<"), (link.right, link.op[0] == ">")):
        summands = list(_summands(side))
        for whole in summands:
            if not isinstance(whole, Binder) or whole.op != ("max" if is_smaller else "min"):
                continue
            rest = [root for root, _ in formulas(line) if root is not side]
            rest += [other for other in summands if other is not whole]
            is_fresh = all(each.index.name != whole.index.name for each in line.ranges)
            over = endless_range(whole) if is_fresh else None
            if over and not any(_may_hold(root, over.index.name) for root in rest):
                parts = tuple(whole.body if part is whole else part for part in summands)
                new = Operation(side.span, "+", parts) if parts[1:] else whole.body
                link = replace(link, left=new) if side is link.left else replace(link, right=new)
                line = replace(line, comparisons=(link,), ranges=(*line.ranges, replace(over, is_bound=True)))
                return with_extreme_as_range(line, endless_range, scope)
    return line


def _is_a_size(node: Expression, scope: Scope) -> bool:
    """Plainly never negative, so that `= O(B)` bounds it from above only."""
    if isinstance(node, Binder):
        return node.op == "max" and _is_a_size(node.body, scope)
    if isinstance(node, Operation):
        parts = node.args[:1] if node.op == "^" else node.args
        return node.op in ("group", "+", "*", "^") and all(_is_a_size(part, scope) for part in parts)
    if isinstance(node, Apply) and node.head.name == "abs" and "abs" not in scope.names:
        return True
    if isinstance(node, NamedTerm):
        return atoms(node.text)[0].text in (NORM, BAR)
    symbol = (
        scope.sequence(node.head.name) if isinstance(node, Apply | Indexed) and not node.head.owner else None
    )
    return bool(symbol and not symbol.let and not symbol.sign & NEGATIVE)


def _summands(node: Expression) -> Iterator[Expression]:
    if isinstance(node, Operation) and node.op in ("group", "+"):
        yield from (part for arg in node.args for part in _summands(arg))
    else:
        yield node


def _may_hold(root: Expression, index: str) -> bool:
    """Whether the name is free in it, perhaps in a subscript or a named term."""
    if isinstance(root, Binder) and root.index.name == index:
        return any(_may_hold(end, index) for end in root.ends)
    words = root.name.split("_") if isinstance(root, Name) else []
    if isinstance(root, NamedTerm):
        words = [atom.name for atom in atoms(with_plain_scripts(root.text))]
    letters = [letter for word in words if word not in LETTER_COMMANDS for letter in word]
    return index in (*words, *letters) or any(_may_hold(child, index) for child in children(root))


def _derivative(node: Binder, point: Term, index: Term, body: Term) -> Term:
    if point.has_unknown or point.has_limit:
        message = "a derivative is taken at a point that is made of numbers, indices, parameters and scales"
        raise InputError(
            node.over.low.span, message, f"`{text(point)}` has a quantity, slack or `poly` in it"
        )
    if index not in body.free:
        t = node.index.name
        hint = rf"write the argument out, as in `w({t})` or `\|u({t})\|`"
        raise InputError(node.body.span, f"this does not mention `{t}`, so its derivative would be 0", hint)
    return rate(body, index, point)


def with_its_reach(node: Binder, scope: Scope) -> Expression:
    r"""Says where the body ends. In `\prod_j (1 + a_j) x_0`, x_0 is outside the product."""
    factors, closed = _factors(node.body), replace(node, is_open=False)

    def is_index(name: Name) -> bool:
        is_run = name.name.isalpha() and name.name not in scope.names
        return not name.owner and node.index.name in (name.name, *(name.name if is_run else ""))

    moving = [n for n, (_, part) in enumerate(factors) if any(map(is_index, mentions(part)))]
    if node.op == "derivative" and len(moving) > 1:
        message = "this has two readings: the derivative of the first factor, or of the whole product"
        raise InputError(node.span, message, "put brackets around the derivative, or around the product")
    cut = moving[-1] + 1 if moving else 1
    after = [factor for _, factor in factors[cut:]]
    has_binder = any(isinstance(part, Binder) for factor in after for part in descendants(factor))
    if not after or (node.op == "sum" and not has_binder):  # that is the same sum either way
        return closed
    is_a_start = _is_bracketed(factors[cut - 1][1]) and _has_an_unknown(after[0], scope)
    if node.op == "prod" and not (factors[cut][0] == "*" and (is_a_start or isinstance(after[0], Binder))):
        message = "this has two readings: the last factors stand inside the product, or after it"
        raise InputError(node.span, message, "put brackets around all that is inside, or around the product")
    body = _joined(factors[0][1], factors[1:cut])
    return _joined(replace(closed, span=between(node.span, body.span), body=body), factors[cut:])


def _has_an_unknown(node: Expression, scope: Scope) -> bool:
    symbols = (scope.find(name) for name in mentions(node))
    return any(symbol and symbol.role in QUANTITY_ROLES for symbol in symbols)


def _joined(first: Expression, factors: list[tuple[str, Expression]]) -> Expression:
    for sign, factor in factors:
        first = Operation(between(first.span, factor.span), sign, (first, factor))
    return first


def _factors(node: Expression) -> list[tuple[str, Expression]]:
    """Each with the sign before it."""
    if isinstance(node, Operation) and node.op in ("*", "/"):
        return _factors(node.args[0]) + [(node.op, arg) for arg in node.args[1:]]
    return [("*", node)]


def _is_bracketed(node: Expression) -> bool:
    while isinstance(node, Operation) and node.op == "^":
        node = node.args[0]
    return isinstance(node, Operation) and node.op == "group"
