"""Spellings that mathematicians read in two ways. Each is refused, with both readings in the user's words."""

from __future__ import annotations

from collections.abc import Container, Sequence

from bnd.diagnostics import Edit, Fix, InputError, Span
from bnd.syntax.advice import did_you_mean
from bnd.syntax.named_terms import MEAN
from bnd.syntax.names import pattern
from bnd.syntax.ornaments import without_ornaments
from bnd.syntax.tokens import between, clip, touches
from bnd.syntax.tree import Apply, Binder, Comparison, Expression, Indexed, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import descendants

_ORDERINGS = frozenset(("<", "<=", ">", ">="))
_SUBJECTS = (Name, Indexed, Apply, NamedTerm)
_AN_OPERATOR = r"\\operatorname|\\math(?:bf|rm|sf)\s*\{?E\}?$|.*\\mathbb\s*\{?[EP]"
_OPEN_MEAN = r"\\mathbb\s*\{?E[^\[]*"
_PROSE = ("or", "if", "where", "with", "unless", "otherwise", "such_that")


class Readings:
    """Notes where a construct ends without a bracket, and judges what comes straight after it."""

    def __init__(self, lines: Sequence[str], declared: Container[str]) -> None:
        self.lines = lines
        self.declared = declared
        self.variables: set[str] = set()  # the parameters and scales among those
        self.bare_calls: dict[tuple[int, int], tuple[str, Span, Expression]] = {}
        self.bare_powers: dict[tuple[int, int], tuple[Expression, Expression]] = {}
        self.braced_logs: set[Span] = set()
        self.lattices: set[Span] = set()  # of `a ∧ b`
        self.is_latex = False  # whether the statement has a command
        self.gaps: list[Span] = []  # products that may be two formulas side by side
        self.words: list[Name] = []  # factors that may be misspelt keywords

    def forget(self) -> None:
        self.bare_calls.clear()
        self.bare_powers.clear()
        self.braced_logs.clear()
        self.lattices.clear()

    def line(self, number: int) -> str:
        return without_ornaments(self.lines[number - 1])

    def source(self, span: Span) -> str:
        if span.line == span.end_line:
            return self.line(span.line)[span.column - 1 : span.end_column - 1].strip()
        lines = [self.line(number) for number in range(span.line, span.end_line + 1)]
        lines[-1] = lines[-1][: span.end_column - 1]
        lines[0] = lines[0][span.column - 1 :]
        return " ".join(line.partition("#")[0].strip() for line in lines)

    def quote(self, span: Span) -> str:
        return clip(self.source(span))

    def refuse(self, span: Span, one: str, other: str) -> InputError:
        message = f"`{self.quote(span)}` has two readings: `{one}` or `{other}`"
        return InputError(span, message, "write the one that you mean")

    def _choice(self, span: Span, one: str, other: str) -> InputError:
        """As `refuse`, where each reading can take the place of what was written."""
        is_whole = span.line == span.end_line and self.quote(span) == self.source(span)
        fixes = [Fix(f"Write `{reading}`", (Edit(span, reading),)) for reading in (one, other) if is_whole]
        return self.refuse(span, one, other).offering(*fixes)

    def note_bare_call(self, function: str, head: Span, argument: Expression) -> None:
        self.bare_calls.setdefault(_end(argument), (function, head, argument))

    def note_power(self, base: Expression, exponent: Expression) -> None:
        if base.span in self.braced_logs:
            # LaTeX prints `\log{n}^2` as log n², while the braces suggest (log n)².
            f, _, x = self.quote(base.span)[:-1].partition("{")
            y = self.quote(exponent.span)
            raise self._choice(between(base.span, exponent.span), f"{f}({x})^{y}", f"{f}(({x})^{y})")
        if isinstance(exponent, Number | Name) or _is(exponent, "neg") or self._is_one(exponent):
            self.bare_powers.setdefault(_end(exponent), (base, exponent))

    def check_quotient(self, left: Expression, right: Expression) -> None:
        end = _end(left)
        if end in self.bare_powers:
            base, exponent = self.bare_powers[end]
            if self._is_one(exponent):
                x, y = self.quote(base.span), self.quote(right.span)
                raise self._choice(between(base.span, right.span), f"{x}^(1/{y})", f"({x}^1)/{y}")
        if end in self.bare_calls:
            function, _, argument = self.bare_calls[end]
            # Nobody means log(n/n), or log(n/log n), by `log n/n` and `log n/log log n`.
            if function != "sqrt" and not self._is_call(right) and not _names(argument) & _names(right):
                raise self._refuse_bare_call(end, "/", right)

    def _may_apply(self, left: Expression, right: Expression) -> bool:
        """Whether the left is an operator, or a mean whose variable goes on in the right."""
        while _is(left, "^") and isinstance(left, Operation):
            left = left.args[0]
        if isinstance(left, Name) and left.name not in self.declared:
            return left.name in ("E_bb", "P_bb") or bool(pattern(_AN_OPERATOR).match(self.quote(left.span)))
        if not isinstance(left, NamedTerm) or not pattern(_OPEN_MEAN).fullmatch(left.text):
            return False
        other = self.quote(right.span)
        call = pattern(r"(?![EP])[A-Za-z]\(([A-Z])").match(other)
        return bool(pattern(r"\\math\w+\s*\{?1").match(other) or (call and call[1] in left.text[len(MEAN) :]))

    def check_juxtaposition(self, left: Expression, right: Expression, dividend: Span | None) -> None:
        """`dividend` is what `left` divides, if it does."""
        end, whole = _end(left), between(left.span, right.span)
        if isinstance(right, Name) and right.name in _PROSE:
            hint = "join conditions with commas, and limit a line with `when` or `provided`"
            raise InputError(right.span, f"`{self.quote(right.span)}` is not part of the language", hint)
        if isinstance(right, Name) and right.name in ("for", "for_all"):
            hint = "end a `given` or a `show` with `for k = 0..n`, `for k >= 1` or `for t in [0, T]`"
            raise InputError(right.span, "this `for` has no index with a range", hint)
        if self._may_apply(left, right):
            x, y = self.quote(left.span), self.quote(right.span)
            hint = "put all that it applies to in square brackets"
            hint += f": `{x}[{y} ...]`" if isinstance(left, Name) else ", or write `*`"
            raise InputError(whole, f"this does not say how far `{x}` reaches", hint)
        if _is(right, "group") and pattern(r"\{\s*[-+]").match(inner := self.quote(right.span)):
            x = self.quote(left.span)  # LaTeX prints no braces
            raise self._choice(whole, f"{x} {inner[1:-1].strip()}", f"{x} * ({inner[1:-1].strip()})")
        if end in self.bare_powers:
            self._check_exponent(*self.bare_powers[end], right)
        if end in self.bare_calls and not self._is_call(right):
            raise self._refuse_bare_call(end, "*", right)
        if dividend:
            x, y, z = self.quote(dividend), self.quote(left.span), self.quote(right.span)
            raise self._choice(between(dividend, right.span), f"({x}/{y})*{z}", f"{x}/({y}*{z})")
        if isinstance(right, Number):
            x, y = self.quote(left.span), self.quote(right.span)
            raise InputError(
                whole, f"an operator is missing between `{x}` and `{y}`", "for a product, write `*`"
            )
        if isinstance(left, Number) and self._is_numeric_fraction(right):
            x, y = self.quote(left.span), self.quote(right.span)
            raise self._choice(whole, f"{x} + {y}", f"{x} * {y}")
        if isinstance(right, Name) and len(right.name) > 2 and right.name not in self.declared:
            self.words.append(right)
        gap = self.source(Span(whole.file, *end, right.span.line, right.span.column))
        if (
            "quad" in gap
            or "\\\\" in gap
            or "$" in gap
            or (isinstance(left, Number) and left.value in (0, 1))
        ):
            self.gaps.append(whole)

    def check_lattice(self, left: Expression, op: str, sign: str, right: Expression) -> None:
        """A product binds more tightly than `∧`, by custom. For anything else there is none."""
        last = left.args[-1] if _is(left, "*") and isinstance(left, Operation) else left
        is_mixed = left.span in self.lattices and not _is(left, op)
        is_open = isinstance(last, Binder) and last.is_open
        if is_mixed or is_open or _is(left, "+", "-", "neg") or _is(right, "+", "-"):
            message = f"this has two readings: how far does `{sign}` reach?"
            hint = f"put brackets around its operands, or write `{op}(a, b)`"
            raise InputError(between(left.span, right.span), message, hint)

    def check_chain(self, middles: list[Expression]) -> None:
        """`a > 0 b > 0` would otherwise be the chain `a > 0*b > 0`, and `a <~ b wen c > 0` a chain too."""
        gaps, words, self.gaps, self.words = self.gaps, self.words, [], []
        if not middles:
            return
        for lattice in (middle for middle in middles if middle.span in self.lattices):
            message = "this has two readings: a minimum or a maximum within a chain, or two comparisons"
            raise InputError(lattice.span, message, "put brackets around it, or a comma between comparisons")
        middle = between(middles[0].span, middles[-1].span)
        for gap in gaps:
            if _is_inside(gap, middle):
                hint = "write `,` between two comparisons, or `*` for a product"
                raise InputError(gap, f"a comma seems to be missing in `{self.quote(gap)}`", hint)
        for word in words:
            if _is_inside(word.span, middle) and (hint := did_you_mean(word.name, ("provided", "when"))):
                raise InputError(word.span, f"`{word.name}` is not a keyword", hint)

    def check_range(self, first: Comparison, second: Comparison) -> None:
        """`0 < a, b < 1` may put both names in the range."""
        a, b = first.right, second.left
        is_one_way = first.op[0] == second.op[0] and {first.op, second.op} <= _ORDERINGS
        if not (is_one_way and isinstance(a, _SUBJECTS) and isinstance(b, _SUBJECTS)):
            return
        if self.quote(a.span) == self.quote(b.span):
            return
        start, end = first.left, second.right
        if (
            (_is_numeric(start) and (first.op[0] == "<" or _is_numeric(end)))
            or (_is(start, "neg") and _names(start) == _names(end))
            or [self._is_explicit(side) for side in (start, a, b, end)] == [True, False, False, True]
        ):
            low, x, y, high = (self.quote(side.span) for side in (start, a, b, end))
            both = ", ".join(f"{low} {first.op} {name} {second.op} {high}" for name in (x, y))
            each = f"{low} {first.op} {x} and {y} {second.op} {high}"
            raise self.refuse(between(first.span, second.span), both, each)

    def check_condition(self, claim: Sequence[Comparison], chain: Sequence[Comparison]) -> None:
        r"""In a display, `, \quad n \ge 10` mostly says when the claim before it holds."""
        (file, *_, line, column), start = claim[-1].span, chain[0].span
        sides = [chain[0].left, *(link.right for link in chain)]
        if not all(link.op in _ORDERINGS for link in chain) or not all(map(self._is_explicit, sides)):
            return
        bounded = {side.name for side in sides if isinstance(side, Name)}
        used = {name for link in claim for side in (link.left, link.right) for name in _names(side)}
        gap = self.source(Span(file, line, column, start.line, start.column))
        if bounded & used and "quad" in gap and "\\\\" not in gap:
            span = between(start, chain[-1].span)
            message = f"`{self.quote(span)}` has two readings: a condition for the claim before, or a claim"
            raise InputError(
                span, message, "put `provided` or `when` before it, or give it a line of its own"
            )

    def _is_explicit(self, node: Expression) -> bool:
        return all(
            isinstance(part, Number | Operation) or (isinstance(part, Name) and part.name in self.variables)
            for part in descendants(node)
        )

    def _is_one(self, exponent: Expression) -> bool:
        span = exponent.span
        return span.end_column == span.column + 1 and self.source(span) in ("1", "¹")

    def _check_exponent(self, base: Expression, exponent: Expression, right: Expression) -> None:
        """`h^2k` is h²k to LaTeX and often h^(2k) to a typist. A space, a bracket or LaTeX settles it."""
        if not touches(exponent.span, right.span) or self._is_call(right):
            return
        if self.is_latex and len(self.source(exponent.span)) == 1:
            return
        first = self.line(right.span.line)[right.span.column - 1]
        if _is(exponent, "neg") or (first.isalpha() and self.source(exponent.span)[0] != "\\"):
            x, y, z = self.quote(base.span), self.quote(exponent.span), self.quote(right.span)
            raise self._choice(between(base.span, right.span), f"{x}^({y}*{z})", f"{x}^{y} * {z}")

    def _refuse_bare_call(self, end: tuple[int, int], sign: str, right: Expression) -> InputError:
        _, head, argument = self.bare_calls[end]
        f, x, y = self.quote(head), self.quote(argument.span), self.quote(right.span)
        return self._choice(between(head, right.span), f"{f}({x}){sign}{y}", f"{f}({x}{sign}{y})")

    def _is_call(self, node: Expression) -> bool:
        """Whether it starts with a function, which ends the argument of a function without brackets."""
        while isinstance(node, Operation) and node.op == "^":
            node = node.args[0]
        return _is(node, "log", "log2", "exp", "poly", "min", "max") or (
            _is(node, "sqrt") and self.source(node.span).startswith("√")
        )

    def _is_numeric_fraction(self, node: Expression) -> bool:
        if not _is(node, "group") or not pattern(r"\\[a-z]*frac").match(self.source(node.span)):
            return False
        return all(isinstance(part, Number) or _is(part, "group", "/") for part in descendants(node))


def _end(node: Expression) -> tuple[int, int]:
    return node.span.end_line, node.span.end_column


def _is_inside(inner: Span, outer: Span) -> bool:
    return outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]


def _is(node: Expression, *operations: str) -> bool:
    return isinstance(node, Operation) and node.op in operations


def _is_numeric(node: Expression) -> bool:
    return all(isinstance(part, Number | Operation) for part in descendants(node))


def _names(node: Expression) -> set[str]:
    return {part.name for part in descendants(node) if isinstance(part, Name)}
