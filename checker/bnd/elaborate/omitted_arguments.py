r"""In `\int_0^T \|u\|^2 dt`, a reader takes the norm to move with t, though it does not say so."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import added
from bnd.elaborate.scope import Scope, Symbol
from bnd.kernel.region import ANY
from bnd.syntax import tree
from bnd.syntax.names import pattern
from bnd.syntax.tree import Binder, Expression, Indexed, Name
from bnd.syntax.walk import descendants, formulas, mentions

_TIMES = ("t", "tau", "x")  # over s or p, a bound on one quantity is usual
_AT_ONE_TIME = r"[_^(]\{?\s*[0T]|\\(sup|max|int)|\(0, ?T"  # as `\|u_0\|` and `\|u(T)\|` are


def require_arguments(draft: Draft, declared: Container[str]) -> None:
    """The lines have been resolved. `declared` are the named terms that a declaration has."""
    scope = draft.scope
    with_arguments = {
        _outline(symbol.template) for symbol in scope.names.values() if "(#1)" in symbol.template
    }
    for t, roots in (own for line in draft.source.lines for own in _scopes(line)):
        is_written_out = any(_has_an_argument(root, t, scope) for root in roots)
        for node in (node for root in roots for node in descendants(root)):
            symbol = _quantity(node, scope)
            if not symbol or symbol.name in declared or pattern(_AT_ONE_TIME).search(symbol.name):
                continue
            is_undeclared = symbol.is_introduced or isinstance(node, Indexed)
            if is_undeclared and (not is_written_out or _outline(symbol.name) in with_arguments):
                with draft.attempt():
                    raise _two_readings(node, symbol, t, draft)


def _outline(text: str) -> str:
    return "".join(text.replace("(#1)", "").split())


def _scopes(line: tree.Line) -> Iterator[tuple[str, Sequence[Expression]]]:
    """The variables that quantities may move with, each with its scope."""
    roots = [root for root, _ in formulas(line)]
    for node in (node for root in roots for node in descendants(root)):
        if isinstance(node, Binder) and node.op == "integral":
            yield node.index.name, [node.body]
    for each in line.ranges if isinstance(line, tree.Assert) else ():
        if each.index.name in _TIMES and not each.integer:
            yield each.index.name, roots


def _has_an_argument(root: Expression, t: str, scope: Scope) -> bool:
    """Whether t stands in a member, in the end of an integral over one, or in a derivative."""
    for node in descendants(root):
        symbol = scope.find(node.head) if isinstance(node, Indexed) else None
        is_member = symbol and not (symbol.let and not _has_a_member(symbol.let.value))
        is_binder = isinstance(node, Binder) and (node.op == "derivative" or _has_a_member(node))
        if (is_member or is_binder) and any(name.name == t for name in mentions(node)):
            return True
    return False


def _has_a_member(root: Expression) -> bool:
    return any(isinstance(node, Indexed) and node.args for node in descendants(root))


def _quantity(node: Expression, scope: Scope) -> Symbol | None:
    name = node.head if isinstance(node, Indexed) else node
    symbol = scope.names.get(name.name) if isinstance(name, Name) and not name.owner else None
    return symbol if symbol and symbol.role == "quantity" else None


def _two_readings(node: Expression, symbol: Symbol, t: str, draft: Draft) -> InputError:
    whole = f"{'real' if symbol.sign == ANY else 'quantity'} {symbol.name}"
    message = f"`{symbol.name}` has two readings: it depends on `{t}`, or is the same for all `{t}`"
    hint = f"write its argument `({t})` for the first, or declare `{whole}` for the second"
    return InputError(node.span, message, hint).offering(added(draft.source.lines[0].span, whole))
