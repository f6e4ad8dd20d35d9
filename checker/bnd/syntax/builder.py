"""Builds lines and items. Each public method is a rule of the grammar, and takes the rule's children."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bnd.diagnostics import InputError
from bnd.syntax import tree
from bnd.syntax.binders import settle_starts, starts_at_zero
from bnd.syntax.formulas import Children, FormulaBuilder, extent
from bnd.syntax.ranges import RangePiece, ranges
from bnd.syntax.spellings import ORDERS
from bnd.syntax.tokens import Token, between
from bnd.syntax.tree import Comparison, Expression, Name
from bnd.syntax.walk import descendants

_Depends = tuple[Name, ...] | None

# The relations that may stand before each order symbol, besides `=`.
_BEFORE_ORDER = {"O": ("<", "<=", "<~"), "Omega": (">", ">=", ">~"), "Theta": ("~",)}


class _Relation(NamedTuple):
    token: Token
    depends: _Depends


class Builder(FormulaBuilder):
    def quoted(self, children: Children) -> str:
        return children[-1].value if children else ""

    def import_file(self, children: Children) -> tree.Import:
        return tree.Import(extent(children[:2]), children[1].value, is_library=False)

    def import_library(self, children: Children) -> tree.Import:
        keyword, parts, _ = children
        target = ".".join(part.name for part in parts)
        return tree.Import(between(keyword.span, parts[-1].span), target, is_library=True)

    def kind(self, children: Children) -> tree.KindSource:
        _, name, title, loss, cite, _, fields, *_, last_cite = children
        return tree.KindSource(extent(children[:-1]), name, title, tuple(fields), loss, cite or last_cite)

    def field(self, children: Children) -> tree.FieldSource:
        return tree.FieldSource(children[0], children[2] if len(children) > 1 else None)

    def sequence_field(self, children: Children) -> tree.FieldSource:
        return tree.FieldSource(children[0], None, tuple(children[2]))

    def theorem(self, children: Children) -> tree.BlockSource:
        return _heading(children, None, None)

    def estimate(self, children: Children) -> tree.BlockSource:
        return _heading(children, None, children[4])

    def arrow(self, children: Children) -> tree.BlockSource:
        return _heading(children, children[4], children[6])

    def line(self, children: Children) -> tree.Line:
        line: tree.Line = children[0]
        line.cite = children[1]
        return line

    def declare(self, children: Children) -> tree.Declare:
        is_input = children[0].type == "INPUT"
        role, names, *number_type = children[is_input:]
        span = between(children[0].span, (number_type or names)[-1].span)
        integer = bool(number_type) and number_type[-1].type == "INT"
        terms = tuple([term for term in names if not isinstance(term, Name)])
        if terms:
            names = [name for name in names if isinstance(name, Name)]
            self.declared.update(f"{term.head.name}_" for term in terms if isinstance(term, tree.Indexed))
            self.declared.update(f"{term.head.name}()" for term in terms if isinstance(term, tree.Apply))
        self.declared.update([name.name for name in names])
        if role.value not in ("quantity", "real"):
            self.readings.variables.update([name.name for name in names])
        return tree.Declare(span, role.value, tuple(names), integer, is_input, terms=terms)

    def assertion(self, children: Children) -> tree.Assert:
        keyword, chains, *endings, conditions = children
        limit = endings.pop() if endings and isinstance(endings[-1], tree.Limit) else None
        every = endings[0] if endings else ()
        comparisons = _comparisons(chains)
        for claim, chain in pairwise(chains) if self.readings.is_latex and keyword.value != "assume" else ():
            if isinstance(claim, list) and isinstance(chain, list):
                self.readings.check_condition(claim, chain)
        for link in comparisons if self.unsaid else ():
            for side in (link.left, link.right):  # a line for k >= 1 may well have a term at 0
                settle_starts(side, filter(starts_at_zero, every))
        end = limit or (every or comparisons)[-1]
        clauses: dict[str, tuple[Comparison, ...]] = {"provided": (), "when": ()}
        for word, links in conditions:
            clauses[word] += links
            end = links[-1]
        span = between(keyword.span, end.span)
        provided, when = clauses.values()
        for first, second in pairwise(comparisons if keyword.value == "show" else ()):
            if first.left is second.left:  # the chain has stepped over an O term
                message = "a goal cannot go on from an O term: that link of the chain would not be checked"
                raise InputError(second.span, message, "show each bound on the first side by itself")
        return tree.Assert(span, keyword.value, comparisons, provided, when, ranges=every, limit=limit)

    def every(self, children: Children) -> tuple[tree.Range, ...]:
        self.readings.check_chain([])
        return ranges(children[1])

    def piece(self, children: Children) -> RangePiece:
        links = children[0]
        return RangePiece(extent(links), tuple(links[::2]), tuple(sign.token.value for sign in links[1::2]))

    def dots(self, children: Children) -> RangePiece:
        if isinstance(children[0], Token):
            return RangePiece(extent(children), tuple(children[1:]), ("..",))
        span, sides, signs, _, _ = self.piece(children)
        return RangePiece(between(span, children[-1].span), (*sides, *children[2:]), (*signs, ".."))

    def membership(self, children: Children) -> RangePiece:
        if len(children) == 3:
            return RangePiece(extent(children), (children[0], children[2]), ("in",))
        index, _, opener, members, closer = children
        return RangePiece(extent(children), (index,), ("in",), tuple(members), opener.value + closer.value)

    def limit(self, children: Children) -> tree.Limit:
        keyword, approaches, *uniformly = children
        span = between(keyword.span, (uniformly or approaches)[-1].span)
        return tree.Limit(span, tuple(approaches), bool(uniformly))

    def tends_to(self, children: Children) -> list[Comparison]:
        return [Comparison(extent(children), children[0], "->", children[2])]

    def joined(self, children: Children) -> Children:
        chains, comma, chain = children
        if comma.text == "," and isinstance(chains[-1], list) and isinstance(chain, list):
            self.readings.check_range(chains[-1][-1], chain[0])
        return self.append(children)

    def condition(self, children: Children) -> tuple[str, tuple[Comparison, ...]]:
        return children[-2].value, _comparisons(children[-1])

    def let(self, children: Children) -> tree.Let:
        name, indices = children[1], tuple(children[3]) if len(children) > 4 else ()
        self.declared.add(f"{name.name}_" if indices else name.name)
        return tree.Let(extent(children), name, indices, children[-1])

    def choose(self, children: Children) -> tree.Choose:
        keyword, bindings = children
        return tree.Choose(between(keyword.span, bindings[-1].span), tuple(bindings))

    def choice(self, children: Children) -> tree.Binding:
        binding = self.binding(children)
        if len(children) > 1 and children[1].value not in ("=", "~"):
            hint = "write `=`; or leave the choice open, and bound it with `assume`"
            raise InputError(children[1].span, f"a choice cannot have `{children[1].text}`", hint)
        binding.is_rough = len(children) > 1 and children[1].value == "~"
        if isinstance(binding.value, tree.Operation) and binding.value.op == "Theta":
            binding.value, binding.is_rough = binding.value.args[0], True
        return binding

    def binding(self, children: Children) -> tree.Binding:
        return tree.Binding(extent(children), children[0], children[2] if len(children) > 1 else None)

    def minimize(self, children: Children) -> tree.Minimize:
        return tree.Minimize(extent(children), children[1])

    def path(self, children: Children) -> tree.Path:
        keyword, steps = children
        return tree.Path(between(keyword.span, steps[-1].span), tuple(steps))

    def use(self, children: Children) -> tree.UseSource:
        return tree.UseSource(extent(children), children[1])

    def step(self, children: Children) -> tree.StepSource:
        return tree.StepSource(extent(children), children[0], tuple(children[2]) if len(children) > 3 else ())

    def extend(self, children: Children) -> Children:
        links: Children = children[0]
        links += children[1:]
        return links

    def depends(self, children: Children) -> tuple[Name, ...]:
        if isinstance(children[-1], Name):
            return (children[-1],)
        return tuple(children[-2]) if isinstance(children[-2], list) else ()

    def relation(self, children: Children) -> _Relation:
        return _Relation(children[0], children[1] if len(children) > 1 else None)

    def order(self, children: Children) -> Expression:
        depends = children[1] if len(children) > 4 else None
        return tree.order(extent(children), children[0].value, children[-2], depends)

    def chain(self, children: Children) -> list[Comparison] | Expression:
        """The links of a chain, or a lone expression such as `a` in `a, b > 0`."""
        links = children[0]
        if len(links) == 1:
            lone: Expression = links[0]
            return lone
        self.readings.check_chain(links[2:-1:2])
        return [self._against_an_order(*link) or _link(*link) for link in _past_orders(links)]

    def _against_an_order(
        self, left: Expression, relation: _Relation, right: Expression
    ) -> Comparison | None:
        """Where the right side is only `O`, only `Omega` or only `Theta`, the relation hides the constant."""
        parts = right.args if isinstance(right, tree.Operation) and right.op == "+" else (right,)
        orders = [part for part in parts if isinstance(part, tree.Operation) and part.op in ORDERS]
        if len(orders) < len(parts) or len({order.op for order in orders}) > 1:
            return None
        if len(orders) > 1 and any(order.depends is not None for order in orders):
            return None
        symbol, token = orders[0].op, relation.token
        if token.value not in ("=", *_BEFORE_ORDER[symbol]) or relation.depends is not None:
            message = f"`{symbol}(...)` cannot follow `{token.text}`"
            hint = f"write `A = {symbol}(B)`, or `A {ORDERS[symbol]} B`"
            if symbol == "O" and token.value in (">", ">="):
                message += ", where it has two readings: at least a constant times B, or at least minus that"
                hint = "write `A = Omega(B)` for the first, and `A >= -O(B)` for the second"
            raise InputError(right.span, message, hint)
        bounds = tuple(order.args[0] for order in orders)
        bound = bounds[0] if len(bounds) == 1 else tree.Operation(right.span, "+", bounds)
        is_absolute = symbol == "O" and token.value == "="
        span = between(left.span, right.span)
        return Comparison(span, left, ORDERS[symbol], bound, orders[0].depends, is_absolute, len(bounds))


def _heading(children: Children, source: Name | None, target: Name | None) -> tree.BlockSource:
    keyword, name, title = children[:3]
    return tree.BlockSource(
        extent(children), keyword.value, name, source, target, (), children[-2], title or children[-3]
    )


def _past_orders(links: Children) -> Iterator[tuple[Expression, _Relation, Expression]]:
    """A side with an O term is no one number, so in `x = n + O(1) = O(n)` both links speak of x."""
    left, before = links[0], None
    for relation, right in zip(links[1::2], links[2::2], strict=True):
        if before and before.token.value != "=":
            ways = {own.token.value[0] for own in (before, relation)} - {"="}
            if ways not in ({"<"}, {">"}):
                hint = "write two claims"
                raise InputError(relation.token.span, "this chain turns round after an O term", hint)
            is_weaker = relation.token.value == "=" or ("~" in before.token.value and not relation.depends)
            relation = before if is_weaker else relation
        yield left, relation, right
        has_order = any(isinstance(p, tree.Operation) and p.op in (*ORDERS, "o") for p in descendants(right))
        left, before = (left, relation) if has_order else (right, None)


def _link(left: Expression, relation: _Relation, right: Expression) -> Comparison:
    token, depends = relation
    op = token.value
    if op in ("<<", ">>"):
        op = op[0] + "~"
        if depends is None:  # only Vinogradov's symbol takes a subscript
            message = f"`{token.text}` has two readings: `{op}`, up to a constant, or negligible in the limit"
            raise InputError(token.span, message, f"write `{op}` for the first; for the second, state a rate")
    if depends is not None and "~" not in op:
        hint = "only `<~`, `>~` and `~` take a list of parameters; for a factor, use round brackets"
        raise InputError(token.span, f"`{token.text}` has no hidden constant", hint)
    # Vinogradov's `A << B` is `A = O(B)`. A supremum is left to stand for a `for`.
    is_absolute = token.value == "<<" and not (isinstance(left, tree.Binder) and left.op == "max")
    return Comparison(between(left.span, right.span), left, op, right, depends, is_absolute)


def _comparisons(chains: list[list[Comparison] | Expression]) -> tuple[Comparison, ...]:
    """Flattens the chains. `a, b > 0` says `a > 0, b > 0`."""
    comparisons: list[Comparison] = []
    subjects: list[Expression] = []
    for chain in chains:
        if not isinstance(chain, list):
            subjects.append(chain)
            # In `0 < a, b, c < 1`, b could belong to either side.
            if not isinstance(chain, Name) or (comparisons and isinstance(comparisons[-1].right, Name)):
                break
        elif subjects and (len(chain) > 1 or not isinstance(chain[0].left, Name)):
            break
        else:
            link = chain[0]
            for subject in subjects:
                span = between(subject.span, link.span)
                comparisons.append(Comparison(span, subject, link.op, link.right, link.depends))
            comparisons += chain
            subjects = []
    if subjects:
        hint = "write a whole comparison between commas, such as `a > 0` or `error <~ h^2`"
        raise InputError(subjects[-1].span, "this is not compared with anything", hint)
    return tuple(comparisons)
