r"""Two LaTeX habits that only the block around them explains: the step `\Delta t`, and the family `N_l`."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace
from fractions import Fraction

from bnd.syntax import tree
from bnd.syntax.spellings import DECLARATION_KEYWORDS
from bnd.syntax.tokens import Token, between
from bnd.syntax.tree import Comparison, Expression, Line, Name


def join_increments(tokens: list[Token], declared: set[str]) -> list[Token]:
    r"""`\Delta t` is the one name `Delta_t` where it is declared or chosen, and from there on."""
    joined = tokens[:1]
    for position, token in enumerate(tokens[1:], 1):
        last = joined[-1]
        if token.type == last.type == "NAME" and last.value in ("Delta", "delta") and last.text != last.value:
            name = f"{last.value}_{token.value}"
            is_bound = position + 1 < len(tokens) and tokens[position + 1].type == "EQUAL"
            keyword = tokens[0].text
            if keyword in DECLARATION_KEYWORDS or (is_bound and keyword in ("let", "choose", "path", "use")):
                declared.add(name)
            if name in declared:
                joined[-1] = Token("NAME", name, name, between(last.span, token.span))
                continue
        joined.append(token)
    return joined


def index_families(lines: list[Line], indices: Container[str]) -> list[Line]:
    """Where l is the index of a sum, `let N_l = ...` is `let N[l] = ...`, and `N_l` and `N_0` are members."""
    families = set()
    others = set()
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
