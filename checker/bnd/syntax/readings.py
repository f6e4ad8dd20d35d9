"""Spellings that mathematicians read in two ways. Each is refused, with both readings in the user's words."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError, Span
from bnd.syntax.tokens import between, clip, touches
from bnd.syntax.tree import Expression, Name, Number, Operation
from bnd.syntax.walk import descendants

_PROSE = ("or", "if", "for", "where", "with", "unless", "otherwise", "for_all", "such_that")


class Readings:
    """Notes where a construct ends without a bracket, and judges what comes straight after it."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines
        self.bare_calls: dict[tuple[int, int], tuple[str, Span, Expression]] = {}
        self.bare_powers: dict[tuple[int, int], tuple[Expression, Expression]] = {}
        self.gaps: list[Span] = []  # products that may be two formulas side by side

    def forget(self) -> None:
        self.bare_calls.clear()
        self.bare_powers.clear()
        self.gaps.clear()

    def source(self, span: Span) -> str:
        lines = list(self.lines[span.line - 1 : span.end_line])
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return " ".join(line.strip() for line in lines)

    def quote(self, span: Span) -> str:
        return clip(self.source(span))

    def refuse(self, span: Span, one: str, other: str) -> InputError:
        message = f"`{self.quote(span)}` has two readings: `{one}` or `{other}`"
        return InputError(span, message, "write the one that you mean")

    def note_bare_call(self, function: str, head: Span, argument: Expression) -> None:
        self.bare_calls.setdefault(_end(argument), (function, head, argument))

    def note_power(self, base: Expression, exponent: Expression) -> None:
        digits = exponent.args[0] if _is(exponent, "neg") and isinstance(exponent, Operation) else exponent
        if isinstance(digits, Number | Name) or digits is not exponent:
            self.bare_powers.setdefault(_end(exponent), (base, exponent))

    def check_quotient(self, left: Expression, right: Expression) -> None:
        end = _end(left)
        if end in self.bare_powers:
            base, exponent = self.bare_powers[end]
            if isinstance(exponent, Number) and self.source(exponent.span) == "1":
                x, y = self.quote(base.span), self.quote(right.span)
                raise self.refuse(between(base.span, right.span), f"{x}^(1/{y})", f"({x}^1)/{y}")
        if end in self.bare_calls:
            function, _, argument = self.bare_calls[end]
            # Nobody means log(n/n), or log(n/log n), by `log n/n` and `log n/log log n`.
            if function != "sqrt" and not self._is_call(right) and not _names(argument) & _names(right):
                raise self._refuse_bare_call(end, "/", right)

    def check_juxtaposition(self, left: Expression, right: Expression, dividend: Span | None) -> None:
        """`dividend` is what `left` divides, if it does."""
        end, whole = _end(left), between(left.span, right.span)
        if isinstance(right, Name) and right.name in _PROSE:
            hint = "join conditions with commas, and limit a line with `when` or `provided`"
            raise InputError(right.span, f"`{self.quote(right.span)}` is not part of the language", hint)
        if end in self.bare_powers:
            self._check_exponent(*self.bare_powers[end], right)
        if end in self.bare_calls and not self._is_call(right):
            raise self._refuse_bare_call(end, "*", right)
        if dividend:
            x, y, z = self.quote(dividend), self.quote(left.span), self.quote(right.span)
            raise self.refuse(between(dividend, right.span), f"({x}/{y})*{z}", f"{x}/({y}*{z})")
        if isinstance(right, Number):
            x, y = self.quote(left.span), self.quote(right.span)
            raise InputError(
                whole, f"an operator is missing between `{x}` and `{y}`", "for a product, write `*`"
            )
        if isinstance(left, Number) and self._is_numeric_fraction(right):
            x, y = self.quote(left.span), self.quote(right.span)
            raise self.refuse(whole, f"{x} + {y}", f"{x} * {y}")
        gap = self.source(Span(whole.file, *end, right.span.line, right.span.column))
        if (
            "quad" in gap
            or "\\\\" in gap
            or "$" in gap
            or (isinstance(left, Number) and left.value in (0, 1))
        ):
            self.gaps.append(whole)

    def check_middle_of_chain(self, middle: Span) -> None:
        """`a > 0 b > 0` would otherwise be the chain `a > 0*b > 0`."""
        for gap in self.gaps:
            if middle[1:3] <= gap[1:3] and gap[3:] <= middle[3:]:
                hint = "write `,` between two comparisons, or `*` for a product"
                raise InputError(gap, f"a comma seems to be missing in `{self.quote(gap)}`", hint)

    def _check_exponent(self, base: Expression, exponent: Expression, right: Expression) -> None:
        """`h^2k` is h²k to LaTeX and often h^(2k) to a typist. A space, a command or a bracket settles it."""
        if not touches(exponent.span, right.span) or self._is_call(right):
            return
        first = self.lines[right.span.line - 1][right.span.column - 1]
        if _is(exponent, "neg") or (first.isalpha() and self.source(exponent.span)[0] != "\\"):
            x, y, z = self.quote(base.span), self.quote(exponent.span), self.quote(right.span)
            raise self.refuse(between(base.span, right.span), f"{x}^({y}*{z})", f"{x}^{y} * {z}")

    def _refuse_bare_call(self, end: tuple[int, int], sign: str, right: Expression) -> InputError:
        _, head, argument = self.bare_calls[end]
        f, x, y = self.quote(head), self.quote(argument.span), self.quote(right.span)
        return self.refuse(between(head, right.span), f"{f}({x}){sign}{y}", f"{f}({x}{sign}{y})")

    def _is_call(self, node: Expression) -> bool:
        """Whether it starts with a function, which ends the argument of a function without brackets."""
        while isinstance(node, Operation) and node.op == "^":
            node = node.args[0]
        return _is(node, "log", "log2", "exp", "poly", "min", "max") or (
            _is(node, "sqrt") and self.source(node.span).startswith("√")
        )

    def _is_numeric_fraction(self, node: Expression) -> bool:
        return (
            _is(node, "group")
            and "frac" in self.source(node.span)[:9]
            and all(isinstance(part, Number) or _is(part, "group", "/") for part in descendants(node))
            and self.source(node.span)[0] == "\\"
        )


def _end(node: Expression) -> tuple[int, int]:
    return node.span.end_line, node.span.end_column


def _is(node: Expression, *operations: str) -> bool:
    return isinstance(node, Operation) and node.op in operations


def _names(node: Expression) -> set[str]:
    return {part.name for part in descendants(node) if isinstance(part, Name)}
