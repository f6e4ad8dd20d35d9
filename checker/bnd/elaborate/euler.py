"""Whether an undeclared `e` is Euler's number, or a quantity such as an error."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from bnd.diagnostics import InputError
from bnd.elaborate.edits import added, written
from bnd.elaborate.scope import CONSTANT_ROLES, Scope
from bnd.elaborate.scripted import Placed, beside_an_unknown, is_exponential, may_be_an_error, typed_text
from bnd.syntax.named_terms import atoms
from bnd.syntax.tree import Assert, BlockSource, Comparison, Expression, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import Bound, children, descendants, formulas, mentions

Left = tuple[Expression, Bound, Comparison]  # a node on the left of a given
_READINGS = "two readings here: Euler's number, or a quantity"


def eulers(nodes: Sequence[Placed], lefts: Sequence[Left], scope: Scope) -> set[int]:
    """The identities of those `e` that introduce no quantity."""
    constants = {id(link.left) for _, _, link in lefts if _is_a_bound_on_a_power(link, scope)}
    found = {id(e) for node, _ in nodes if id(node) not in constants for e in _as_a_number(node)}
    return set() if any(_is_e(node) and id(node) not in found for node, _ in nodes) else found


def require_one_e(nodes: Sequence[Placed], lefts: Sequence[Left], scope: Scope, is_introduced: bool) -> None:
    symbol = scope.names.get("e")
    if is_introduced or (symbol and symbol.role == "quantity"):
        for node, bound in nodes:
            if is_exponential(node) and "e" not in bound and _is_plainly_eulers(node, scope):
                e = children(node)[0]
                hint = "write `exp(...)`, or `(e)` for the quantity"
                raise InputError(e.span, f"`e` has {_READINGS}", hint).offering(
                    written(e.span, "exp(1)"), written(e.span, "(e)")
                )
    if not symbol and not is_introduced:
        _require_no_named_e(nodes)
    if not symbol and not any(link.left is node and _is_e(node) for node, _, link in lefts):
        for e in _doubtful(lefts, scope, is_introduced):
            hint = "write `exp(1)`, or declare `quantity e`, or `quantity e^n` for a sequence"
            raise InputError(e.span, f"`e` has {_READINGS}", hint).offering(written(e.span, "exp(1)"))


def _require_no_named_e(nodes: Sequence[Placed]) -> None:
    """Beside `|e|` or a norm of e, a bare e may be that quantity."""
    terms = (node for node, bound in nodes if isinstance(node, NamedTerm) and "e" not in bound)
    if not any(map(_holds_a_bare_e, terms)):
        return
    numbers = {
        id(e)
        for node, _ in nodes
        if not (is_exponential(node) and _exponent(node) in ("p", "q"))
        for e in _as_a_number(node)
    }
    for e, bound in nodes:
        if _is_e(e) and "e" not in bound and id(e) not in numbers:
            error = InputError(e.span, f"`e` has {_READINGS}", "write `exp(1)`, or declare `real e`")
            raise error.offering(written(e.span, "exp(1)"))


def _holds_a_bare_e(term: NamedTerm) -> bool:
    parts = atoms(term.text)
    return any(
        atom.text == "e" and not atom.run[1:] and before.text != "_{" and after.text not in ("_{", "^{")
        for before, atom, after in zip(parts, parts[1:], parts[2:], strict=False)
    )


def require_a_use(name: Name, block: BlockSource) -> None:
    """A theorem has no use for a quantity `e` or `pi` that it never bounds, or that only `e <= q` has."""
    lines = [x for x in block.lines if any(n.name == name.name for r, _ in formulas(x) for n in mentions(r))]
    links = [link for line in lines if isinstance(line, Assert) for link in line.comparisons]
    lefts = (children(link.left)[0] if is_exponential(link.left) else link.left for link in links)
    is_bounded = any(isinstance(left, Name) and left.name == name.name for left in lefts)
    is_lone = not lines[1:] and all("~" not in link.op for link in links)
    if block.keyword in ("theorem", "refute") and (is_lone or not is_bounded):
        number = "exp(1)" if name.name == "e" else "1*pi"
        message = f"`{name.name}` has two readings here: the number, or a quantity"
        error = InputError(name.span, message, f"write `{number}`, or declare `quantity {name.name}`")
        raise error.offering(written(name.span, number), added(lines[0].span, f"quantity {name.name}"))


def _doubtful(lefts: Iterable[Left], scope: Scope, is_introduced: bool) -> Iterator[Expression]:
    for node, bound, link in lefts:
        for factor in beside_an_unknown(node, scope, bound) if is_introduced else ():
            if _is_e(factor):
                yield factor
        if node is link.left and is_exponential(node) and not is_introduced:
            exponent = [name.name for name in mentions(children(node)[1])]
            symbol = scope.names.get(exponent[0]) if exponent else None
            is_step = may_be_an_error(node) and symbol and symbol.integer
            if is_step or (_exponent(node) in ("p", "q") and symbol and symbol.role == "param"):
                yield children(node)[0]


def _is_e(node: Expression) -> bool:
    return isinstance(node, Name) and node.name == "e" and not node.owner


def _exponent(node: Expression) -> str:
    return typed_text(children(node)[1]).strip("()")


def _is_negative(node: Expression) -> bool:
    while isinstance(node, Operation) and node.op in ("group", "*", "/"):
        node = node.args[0]
    return isinstance(node, Operation) and node.op == "neg"


def _as_a_number(node: Expression) -> list[Expression]:
    """The e of `e^{L t}`, `e^{-1}`, `n/e`, `log(e + n)` or `log(e*n/k)`."""
    if isinstance(node, Operation) and node.op == "/":
        return [divisor for divisor in node.args[1:] if _is_e(divisor)]
    if is_exponential(node):
        base, exponent = children(node)
        return [base] * (any(mentions(exponent)) or _is_negative(exponent))
    if not isinstance(node, Operation) or node.op not in ("log", "log2"):
        return []
    names = list(mentions(node))
    parts = (part for part in descendants(node) if isinstance(part, Operation) and part.op in ("+", "*"))
    return [arg for part in parts for arg in part.args if _is_e(arg) and names[1:]]


def _is_constant(node: Expression, scope: Scope) -> bool:
    symbols = (scope.names.get(name.name) for name in mentions(node))
    return all(symbol and symbol.role in CONSTANT_ROLES for symbol in symbols)


def _is_a_bound_on_a_power(link: Comparison, scope: Scope) -> bool:
    """In `e^p <~ h`, a constant would be pointless."""
    return "~" in link.op and is_exponential(link.left) and _is_constant(children(link.left)[1], scope)


def _is_plainly_eulers(node: Expression, scope: Scope) -> bool:
    """As in `e^{-t}` and `e^{L t}`, unlike `e^p` and `e^{1 + 2/d}`."""
    if not is_exponential(node):
        return False
    exponent = children(node)[1]
    while isinstance(exponent, Operation) and exponent.op == "group":
        exponent = exponent.args[0]
    is_product = isinstance(exponent, Operation) and exponent.op == "*"
    is_product = is_product and not any(isinstance(factor, Number) for factor in children(exponent))
    return (is_product or _is_negative(exponent)) and not _is_constant(exponent, scope)
