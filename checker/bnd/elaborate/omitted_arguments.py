r"""In `\int_0^T \|u\|^2 dt`, a reader takes the norm to move with t, though it does not say so."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from re import Match

from bnd.diagnostics import InputError
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import added
from bnd.elaborate.index_logs import written_out
from bnd.elaborate.scope import Scope, Symbol
from bnd.kernel.region import ANY
from bnd.syntax import tree
from bnd.syntax.names import pattern
from bnd.syntax.tree import Binder, Expression, Indexed, Name
from bnd.syntax.walk import descendants, formulas, mentions

_TIMES = ("t", "tau", "x")  # over s or p, a bound on one quantity is usual
_SCRIPT = r"[_^](?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[A-Za-z]+|\w)"
_GREEK = (
    r"\\(?:var)?(?:alpha|beta|gamma|delta|epsilon|zeta|eta|theta|kappa|lambda|mu|nu|xi|pi|rho|sigma|tau|phi"
    r"|chi|psi|omega|Gamma|Theta|Lambda|Xi|Sigma|Phi|Psi)(?![A-Za-z])"
)
_TIME = r"(?:(?<![A-Za-z\\])[tsT]|\\tau)(?![A-Za-z])"
# What takes up the time: a supremum or an integral over it, or a norm in space and time.
_OVER_TIME = (
    rf"\\(?:sup|max)_(?:\{{[^}}]*)?{_TIME}.*|\\int.*d\}}?\s*(?:[ts]|\\tau)(?![A-Za-z])|\\int_\{{?0\}}?\^\{{?T.*"
    r"|.*(?:\||Vert)_\{.*(?:[(\[]0, ?T|;|_\{?[tT]\b).*"
)
_NO_FUNCTION = (
    rf"\\(?:mathbb|mathrm|operatorname|text)\s*(?:\{{\w*\}}|\w)|\bd[xy]\b|^[EP](?=[\[(|\\])|{_SCRIPT}"
)
_FUNCTION = rf"(?P<name>{_GREEK}|[^\W\d_]+)\}}?(?P<scripts>(?:{_SCRIPT}|')*)(?P<arguments>\([^()]*\))?"
_AT_ONE_TIME = r"[_({,]\s*[0T]\s*(?:[,)}^_(]|$)|\^0"  # as `u_0` and `u(x, T)` are


def require_arguments(draft: Draft, declared: Container[str]) -> None:
    """The lines have been resolved. `declared` are the named terms that a declaration has."""
    scope = draft.scope
    templates = [symbol.template for symbol in scope.names.values() if "(#1)" in symbol.template]
    outlines = set(map(_outline, templates))
    with_arguments = {
        own["name"] for text in templates for own in _functions(text) if "#" in (own["arguments"] or "")
    }
    for t, roots in (own for line in draft.source.lines for own in _scopes(line)):
        is_written_out = any(_has_an_argument(root, t, scope) for root in roots)
        for node in reversed(list(written_out(draft, roots))):
            symbol = _quantity(node, scope)
            if not symbol or symbol.name in declared or not (moving := _moving(symbol.name)):
                continue
            is_undeclared = symbol.is_introduced or isinstance(node, Indexed)
            has_it_elsewhere = _outline(symbol.name) in outlines or not moving.isdisjoint(with_arguments)
            if is_undeclared and (not is_written_out or has_it_elsewhere):
                with draft.attempt():
                    raise _two_readings(node, symbol, t, draft)


def _functions(text: str) -> Iterator[Match[str]]:
    """The letters of a named term, each with its scripts and arguments."""
    pieces = pattern(rf"{_NO_FUNCTION}|(?!{_GREEK})\\[A-Za-z]+|{_FUNCTION}").finditer(text)
    return (piece for piece in pieces if piece["name"])


def _moving(text: str) -> set[str]:
    """Those that nothing ties to one time. In `|u - u_0|`, it is the first u."""
    return {
        own["name"]
        for own in _functions(pattern(_OVER_TIME).sub("", text))
        if not pattern(_AT_ONE_TIME).search(own["scripts"] + (own["arguments"] or ""))
    }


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
