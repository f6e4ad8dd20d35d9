"""Forms that would pass for something else, and that no rule decides. Each is refused by its name."""

from __future__ import annotations

from collections.abc import Mapping

from bnd.diagnostics import InputError, Span
from bnd.elaborate.scope import Scope, Symbol
from bnd.kernel.terms import SCALES
from bnd.syntax.advice import UNSUPPORTED_CALLS, not_yet
from bnd.syntax.tree import INFINITY, Apply, Expression, Indexed, Name, Operation, Sum
from bnd.syntax.walk import mentions


def refusal(span: Span, form: str) -> InputError:
    return InputError(span, *not_yet(form))


def infinite_side(node: Expression, scope: Scope) -> int:
    """1 for `inf`, -1 for `-inf`, and 0 for anything else."""
    if isinstance(node, Operation) and node.op in ("group", "neg"):
        return infinite_side(node.args[0], scope) * (-1 if node.op == "neg" else 1)
    return isinstance(node, Name) and node.name in ("inf", INFINITY) and node.name not in scope.names


def check_sum(node: Sum, scope: Scope) -> None:
    if infinite_side(node.low, scope) or infinite_side(node.high, scope):
        raise refusal(node.span, "infinite")


def check_call(
    node: Apply | Indexed, head: Symbol | None, bound: Mapping[str, bool | None], scope: Scope
) -> None:
    name = node.head.name
    if name in UNSUPPORTED_CALLS and not head and name not in bound and isinstance(node, Apply):
        raise refusal(node.span, name)
    if name.endswith(("_prime", "_dot")) and (not head or head.is_introduced):
        for arg in mentions(node, heads=False):
            symbol = scope.names.get(arg.name)
            is_real_scale = symbol and symbol.role in SCALES and not symbol.integer
            if bound[arg.name] is False if arg.name in bound else is_real_scale:
                raise refusal(node.span, "derivative")


def check_quotient(node: Operation, bound: Mapping[str, bool | None], scope: Scope) -> None:
    r"""`\frac{d}{dt}` and `dw/dt` are derivatives if t is a real index, or if they can be nothing else."""
    over, under = (_letters(side) for side in node.args)
    if over.startswith("d") and under.startswith("d") and under[1:]:
        is_meaningless = over == "d" and "d" not in scope.names and under not in scope.names
        if bound.get(under[1:]) is False or is_meaningless:
            raise refusal(node.span, "derivative")


def _letters(node: Expression) -> str:
    """Its names, if it is a product or a power of them."""
    if isinstance(node, Operation) and node.op in ("group", "*", "^"):
        return "".join(map(_letters, node.args[:1] if node.op == "^" else node.args))
    head = node.head if isinstance(node, Apply) else node
    return head.name if isinstance(head, Name) else "?"
