"""Terms and claims as .bnd source."""

from __future__ import annotations

import re

from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.notation.layout import ATOM, OPERATOR, POWER, PRODUCT, SUM, Formula, Layout, unsigned


class _Plain(Layout):
    infinity = "inf"

    def member(self, template: str, indices: tuple[Term, ...]) -> str:
        written = self.filled(
            re.sub(r"(?<=[_^])(?=\{#)", "\0", template), indices
        )  # as typed, `x_k` has no braces
        return re.sub(r"\0\{([A-Za-z0-9])\}(?![\w'])|\0", lambda script: script[1] or "", written)

    def name(self, name: str) -> str:
        return name

    def bracketed(self, inner: str) -> str:
        return f"({inner})"

    def call(self, function: str, args: list[str]) -> str:
        return f"{function}({', '.join(args)})"

    def product(self, factors: list[str], varies: bool) -> str:
        return (" * " if varies else "*").join(factors)

    def fraction(self, over: list[Term], under: list[Term]) -> Formula:
        top = self.at_least(self.factors(over), PRODUCT)
        if over and over[-1].varies and not under[0].varies:
            last = self.formula(over[-1])
            if last.binding == POWER:  # h^3/2 could be read as h^(3/2), so the language refuses it
                top = top.removesuffix(last.text) + self.bracketed(last.text)
        slash = " / " if len(over) > 1 and any(factor.varies for factor in over) else "/"
        return Formula(top + slash + self.at_least(self.factors(under), POWER), PRODUCT)

    def exponent(self, exponent: Term) -> str:
        magnitude = unsigned(exponent)
        if magnitude is None:
            return self.operand(exponent, ATOM)
        formula = self.formula(magnitude)
        if formula.binding in (SUM, ATOM):
            return "-" + self.at_least(formula, ATOM)
        return self.bracketed("-" + formula.text)

    def ranged(self, word: str, index: Term, low: Term, high: Term, body: Term) -> Formula:
        return Formula(f"{word}({index.name} = {self.write(low)}..{self.write(high)}, {self.write(body)})")

    def derivative(self, index: Term, point: Term | None, body: Term) -> Formula:
        if point:
            return Formula(f"derivative({index.name} = {self.write(point)}, {self.write(body)})")
        return Formula(f"d/d{index.name}({self.write(body)})", OPERATOR)

    def relation(self, op: str, depends: list[str] | None) -> str:
        return op if depends is None else f"{op}[{', '.join(depends)}]"

    def order(self, name: str, depends: list[str] | None) -> str:
        return self.relation(name, depends)

    def is_integer(self, value: str) -> str:
        return f"{value} is an integer"


class _Source(_Plain):
    is_source = True


def text(subject: Term | Claim, exact_logs: bool | None = None) -> str:
    """.bnd source that reads back with the same meaning. For a term, say whether its line is an exact one."""
    return _Source(subject, exact_logs).write(subject)


def prose(subject: Term | Claim, exact_logs: bool | None = None) -> str:
    """The same for a reader, to whom `ln` is the exact logarithm in a rate too."""
    return _Plain(subject, exact_logs).write(subject)
