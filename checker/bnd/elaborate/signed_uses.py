"""What shows that an undeclared name was meant to have either sign, though a given bounds it like a size."""

from __future__ import annotations

from collections.abc import Container, Iterator
from itertools import pairwise

from bnd.elaborate.draft import Draft
from bnd.elaborate.known import Known
from bnd.elaborate.loosening import as_sizes
from bnd.elaborate.scope import Symbol
from bnd.elaborate.subscripts import WORDS, is_wordlike
from bnd.kernel.proposition import Line
from bnd.kernel.region import ANY, NEGATIVE, POSITIVE
from bnd.kernel.terms import ZERO, Term, subterms
from bnd.syntax.tree import Assert, Expression, Indexed, Name, Operation
from bnd.syntax.walk import descendants, formulas


def signed_uses(draft: Draft, known: Known) -> Iterator[tuple[Symbol, str]]:
    """Each with the reason."""
    own = {symbol.term: symbol for symbol in draft.scope.names.values() if symbol.is_introduced}
    givens = [line for line in draft.hypotheses if line.role == "given"] if own else []
    for line in [line for line in givens if _shows_it_unsigned(line, own, known)]:
        own.pop(_whole(line.claim.right), None)
    if not own:
        return
    for symbol in own.values():
        if reason := _by_its_name(symbol, draft):
            yield symbol, reason
    lines = [line for line in (*givens, *draft.shows) if line.claim.op != "->"]
    stated = {(line.origin.span, line.claim.left, line.claim.right) for line in lines}
    for line in lines:
        left, right, span = line.claim.left, line.claim.right, line.origin.span
        if (span, right, left) in stated:  # an equation
            continue
        moved = right.args if left is ZERO and right.op == "add" and line.role == "given" else ()
        for low, high in ((left, right), (-right, -left), *[(part - right, part) for part in moved]):
            held = [own[_whole(part)] for part in factors(high) if _whole(part) in own]
            if held and _is_negative(low, known) and not known.sign(high) & NEGATIVE:
                yield held[0], f"line {span.line} bounds it below by something negative"
        if right is ZERO and line.role == "given" and line.claim.op != "<~" and _whole(left) in own:
            yield own[_whole(left)], f"line {span.line} would make it 0"
    yield from _between_bars(draft, set(own.values()))
    yield from _as_an_operator(draft)


def factors(term: Term) -> Iterator[Term]:
    """None, if it has a minus sign."""
    if term.op == "pow":
        yield from factors(term.args[0])
    elif term.op != "mul":
        yield term
    elif not (term.args[0].op == "number" and term.args[0].value < 0):
        yield from (factor for arg in term.args for factor in factors(arg))


def _whole(term: Term) -> Term:
    return term.function or term


def _is_negative(term: Term, known: Known) -> bool:
    """Or 0 at some points."""
    return known.sign(term) & (NEGATIVE | POSITIVE) == NEGATIVE


def _shows_it_unsigned(line: Line, introduced: Container[Term], known: Known) -> bool:
    """Whether its larger side is a name, or any member of a sequence, that is plainly >= 0."""
    low, high = line.claim.left, line.claim.right
    if _whole(high) not in introduced or line.claim.op == "->" or line.when or line.provided:
        return False
    is_general = not high.function or all(not index.free.isdisjoint(line.indices) for index in high.indices)
    is_circular = any(_whole(part) in introduced for part in subterms(low))
    return is_general and not is_circular and not known.sign(as_sizes(low)) & NEGATIVE


def _by_its_name(symbol: Symbol, draft: Draft) -> str:
    stem, *labels = symbol.name.split("_")
    is_called = symbol.template.endswith(")") and symbol.role != "family"
    if "dot" in labels or "ddot" in labels or ("prime" in labels and (is_called or _is_fixed(symbol, draft))):
        return "it is written as a derivative"
    if any(is_wordlike(label) and label not in WORDS for label in labels):
        return ""
    reals = (other for other in draft.scope.names.values() if other.sign == ANY and other.name == stem)
    return next((f"`{real.declaration}` is real" for real in reals), "")


def _is_fixed(family: Symbol, draft: Draft) -> bool:
    """As `f'(0)` is, unlike `f'(j)`."""
    members = (member for line in draft.hypotheses if line.indices for member in line.named("quantity"))
    return family.role == "family" and all(member.function is not family.term for member in members)


def _between_bars(draft: Draft, symbols: set[Symbol]) -> Iterator[tuple[Symbol, str]]:
    """`x = O(h)` bounds |x| whatever its sign is."""

    def symbol_of(node: Expression) -> Symbol | None:
        name = node.head if isinstance(node, Indexed) else node
        return draft.scope.names.get(name.name) if isinstance(name, Name) and not name.owner else None

    lines = [line for line in draft.source.lines if isinstance(line, Assert)]
    links = (link for line in lines if line.keyword == "given" for link in line.comparisons)
    symbols = symbols & {symbol_of(link.left) for link in links if not link.is_absolute}
    for node in (node for line in lines for root, _ in formulas(line) for node in descendants(root)):
        symbol = symbol_of(node.args[0]) if isinstance(node, Operation) and node.op == "abs" else None
        if symbol and symbol in symbols:
            yield symbol, f"line {node.span.line} takes its absolute value"


def _as_an_operator(draft: Draft) -> Iterator[tuple[Symbol, str]]:
    r"""`\Delta u` is seldom a product of two sizes."""
    names = draft.scope.names
    if "Delta" not in names or not names["Delta"].is_introduced:
        return
    nodes = (node for line in draft.source.lines for root, _ in formulas(line) for node in descendants(root))
    for node in nodes:
        for first, second in pairwise(node.args) if isinstance(node, Operation) and node.op == "*" else ():
            u = names.get(second.name) if isinstance(second, Name) else None
            if isinstance(first, Name) and first.name == "Delta" and u and u.is_introduced:
                hint = rf"declare `real \Delta {u.name}` as one name, or `quantity \Delta` for a product"
                draft.scope.hints["Delta"] = hint
                yield names["Delta"], f"it may be an operator on `{u.name}`"
