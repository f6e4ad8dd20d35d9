r"""LaTeX habits that only the block explains: the step `\Delta t`, the product `C_1h`, the family `N_l`."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from fractions import Fraction

from bnd.syntax import tree
from bnd.syntax.names import pattern
from bnd.syntax.spellings import DECLARATION_KEYWORDS
from bnd.syntax.tokens import Token, between
from bnd.syntax.tree import Comparison, Expression, Line, Name

_BINDERS = ("let", "choose", "path", "use")
_LONGEST_PRODUCT = 60  # in characters


def settle_names(tokens: list[Token], declared: set[str]) -> list[Token]:
    r"""Joins `\Delta t` and splits `C_1h`, where the names so far in the block call for it."""
    keyword = tokens[0].text
    settled = tokens[:1]
    for position, token in enumerate(tokens[1:], 1):
        last = settled[-1]
        if token.type != "NAME" or ("_" not in token.value and last.type != "NAME"):
            settled.append(token)
            continue
        following = tokens[position + 1].type
        is_new = keyword in DECLARATION_KEYWORDS or (following == "EQUAL" and keyword in _BINDERS)
        increment = f"{last.value}_{token.value}"
        if last.value in ("Delta", "delta") and last.text != last.value and (is_new or increment in declared):
            declared.add(increment)
            settled[-1] = Token("NAME", increment, increment, between(last.span, token.span))
        elif is_new or "DOT" in (last.type, following) or "_" not in token.value:
            settled.append(token)
        elif last.type in ("GIVEN", "COMMA") and following in ("RELATION", "EQUAL"):  # perhaps a quantity
            declared.add(token.value)
            settled.append(token)
        else:
            settled += _factors(token, declared)
    return settled


def _factors(token: Token, declared: Container[str]) -> list[Token]:
    """`C_1h` and `N_lC_l` as LaTeX reads them, if that gives declared names and the whole is not one."""
    if token.value in declared or len(token.value) > _LONGEST_PRODUCT:
        return [token]
    # A Greek letter can only come first, since it would have started a token of its own.
    start = 0 if token.text[0] == token.value[0] else token.value.index("_") - 1
    names = pattern("[A-Za-z](?:_(?:[0-9]+|[A-Za-z]))?").findall(token.value, max(start, 0))
    names[:1] = [token.value[:start] + name for name in names[:1]]
    if "".join(names) != token.value or "{" in token.text or not all(name in declared for name in names):
        return [token]
    factors: list[Token] = []
    end = token.span.end_column
    for name in reversed(names):
        column = (
            token.span.column if len(factors) == len(names) - 1 else max(end - len(name), token.span.column)
        )
        factors.insert(0, Token("NAME", name, name, token.span._replace(column=column, end_column=end)))
        end = column
    return factors


def index_families(lines: list[Line], indices: Container[str]) -> list[Line]:
    """Where l is the index of a sum, `let N_l = ...` is `let N[l] = ...`, and `N_l` and `N_0` are members."""
    families: set[str] = set()
    others: set[str] = set()
    for line in lines:
        if isinstance(line, tree.Declare):
            others.update(name.name for name in line.names)
        elif isinstance(line, tree.Let):
            stem, _, index = line.name.name.rpartition("_")
            if not line.index and stem and index in indices and index not in others:
                line.name, line.index = Name(line.name.span, stem), Name(line.name.span, index)
            (families if line.index else others).add(line.name.name)
    return list(map(_Members(families, others).in_line, lines)) if families else lines


class _Members:
    def __init__(self, families: set[str], others: set[str]) -> None:
        self.families = families
        self.others = others

    def in_line(self, line: Line) -> Line:
        match line:
            case tree.Assert():
                line.comparisons = self._in_comparisons(line.comparisons)
                line.provided = self._in_comparisons(line.provided)
                line.when = self._in_comparisons(line.when)
            case tree.Let():
                line.value = self._in(line.value)
            case tree.Minimize():
                line.target = self._in(line.target)
            case tree.Choose():
                for binding in line.bindings:
                    binding.value = binding.value and self._in(binding.value)
        return line

    def _in_comparisons(self, links: tuple[Comparison, ...]) -> tuple[Comparison, ...]:
        return tuple(replace(link, left=self._in(link.left), right=self._in(link.right)) for link in links)

    def _in(self, node: Expression) -> Expression:
        match node:
            case Name(span, name, "") if name not in self.others:
                stem, _, index = name.rpartition("_")
                if stem in self.families and index:
                    is_number = index.isascii() and index.isdigit() and len(index) < 10
                    member = tree.Number(span, Fraction(index)) if is_number else Name(span, index)
                    return tree.Indexed(span, Name(span, stem), member)
            case tree.Operation() | tree.Apply():
                node.args = tuple(map(self._in, node.args))
            case tree.Sum():
                node.low, node.high, node.body = map(self._in, (node.low, node.high, node.body))
        return node
