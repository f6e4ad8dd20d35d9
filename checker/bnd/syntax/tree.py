"""Surface syntax, with positions. Names are already in their one spelling: `α` and `\\alpha` are "alpha"."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from bnd.diagnostics import Diagnostic, Span
from bnd.syntax.embedded import Region

INFINITY = "∞"  # as a name, which no one can declare


@dataclass(slots=True)
class Number:
    span: Span
    value: Fraction


@dataclass(slots=True)
class Name:
    span: Span
    name: str
    owner: str = ""  # "source" in `source.error`, or the name of a step
    typed: str = ""  # if not as `name`: `a_{2^k}` and `a_{2,k}` are both "a_2_k"


@dataclass(slots=True)
class Apply:
    """`f(a, b)` where f is not built in: a member, a named term, or a product without a sign."""

    span: Span
    head: Name
    args: tuple[Expression, ...]
    text: str = ""


@dataclass(slots=True)
class Indexed:
    """`a[i, j]` or `a_{k+1}`."""

    span: Span
    head: Name
    args: tuple[Expression, ...]
    text: str = ""


@dataclass(slots=True)
class NamedTerm:
    r"""`\|u\|_X` and its like. Whether `|x|` is one, or the absolute value of x, depends on the block."""

    span: Span
    text: str
    fault: Diagnostic | None = None  # why `f(...)` is no formula, which is an error unless it is a named term


@dataclass(slots=True)
class Operation:
    """`op` is "+" or "*" (two or more arguments), "-", "/" or "^" (two), "neg" or "group" (one: brackets that
    the user wrote), or a built-in: "sqrt", "min", "max", "log", "log2", "exp", "poly", "ceil", "!".
    "O", "Omega", "Theta" and "o" are terms, and "with_logs" multiplies by the logs that `Otilde` hides.
    """

    span: Span
    op: str
    args: tuple[Expression, ...]
    depends: tuple[Name, ...] | None = None  # of `O[r, s](B)`


@dataclass(slots=True)
class Binder:
    """`op` is "sum", "prod", "max", "min", "integral", or "derivative", whose point is the low end."""

    span: Span
    op: str
    over: Range
    body: Expression
    is_open: bool = False  # no bracket or `dt` says where the body ends

    @property
    def index(self) -> Name:
        return self.over.index

    @property
    def ends(self) -> tuple[Expression, ...]:
        return (self.over.low, self.over.high) if self.over.high else (self.over.low,)


Expression = Number | Name | Apply | Indexed | NamedTerm | Operation | Binder


def order(span: Span, symbol: str, bound: Expression, depends: tuple[Name, ...] | None = None) -> Operation:
    if symbol in ("Otilde", "O_tilde"):
        symbol, bound = "O", Operation(span, "with_logs", (bound,))
    return Operation(span, symbol, (bound,), depends)


@dataclass(slots=True)
class Comparison:
    """One link of a chain. `op` is "<", "<=", ">", ">=", "=", "!=", "<~", ">~", "~" or "->"."""

    span: Span
    left: Expression
    op: str
    right: Expression
    depends: tuple[Name, ...] | None = None
    is_absolute: bool = False  # `A = O(B)`, which is "<~" for the absolute value of A
    orders: int = 0  # how many O, Omega or Theta terms the right side was the sum of


@dataclass(slots=True)
class Range:
    """One index of a `for` or of a binder."""

    span: Span
    index: Name
    low: Expression
    high: Expression | None
    integer: bool | None  # None in `for k >= 1`, which does not say
    excludes_low: bool = False
    excludes_high: bool = False
    is_bound: bool = False  # by a supremum, so the rest of its line does not see it


@dataclass(slots=True)
class Limit:
    """`as n -> inf, h -> 0`."""

    span: Span
    approaches: tuple[Binding, ...]
    is_uniform: bool


@dataclass(slots=True)
class Declare:
    span: Span
    role: str  # "param", "small", "large", "positive", "slack", "quantity" or "real"
    names: tuple[Name, ...]
    integer: bool = False
    is_input: bool = False
    cite: str = ""
    terms: tuple[
        Apply | Indexed | NamedTerm | Operation, ...
    ] = ()  # sequences, also as `E^n`, and named terms


@dataclass(slots=True)
class Assert:
    span: Span
    keyword: str  # "assume", "given" or "show"
    comparisons: tuple[Comparison, ...]
    provided: tuple[Comparison, ...] = ()
    when: tuple[Comparison, ...] = ()
    cite: str = ""
    ranges: tuple[Range, ...] = ()
    limit: Limit | None = None
    implicit: tuple[str, ...] = ()  # the index of a family, once the elaborator has found it


@dataclass(slots=True)
class Let:
    span: Span
    name: Name
    indices: tuple[Name, ...]  # `let N[l] = ...`
    value: Expression
    cite: str = ""


@dataclass(slots=True)
class Binding:
    span: Span
    name: Name
    value: Expression | None  # None only in `choose h, N`
    is_rough: bool = False  # `choose h ~ E`


@dataclass(slots=True)
class Choose:
    span: Span
    bindings: tuple[Binding, ...]
    cite: str = ""


@dataclass(slots=True)
class Minimize:
    span: Span
    target: Expression
    cite: str = ""


@dataclass(slots=True)
class StepSource:
    span: Span
    name: Name
    bindings: tuple[Binding, ...]


@dataclass(slots=True)
class Path:
    span: Span
    steps: tuple[StepSource, ...]
    cite: str = ""


@dataclass(slots=True)
class UseSource:
    """`use lemma(r = 3, value = source.error)`."""

    span: Span
    step: StepSource
    cite: str = ""


Line = Declare | Assert | Let | Choose | Minimize | Path | UseSource


@dataclass(slots=True)
class BlockSource:
    span: Span
    keyword: str  # "theorem", "refute", "lemma", "estimate" or "arrow"
    name: Name
    source: Name | None  # of an arrow
    target: Name | None  # of an estimate or an arrow
    lines: tuple[Line, ...]
    cite: str = ""
    title: str = ""  # `arrow taylor "A": a -> b`: a short label for pictures
    broken: bool = False  # it had a syntax error, and `lines` is incomplete


@dataclass(slots=True)
class FieldSource:
    name: Name
    index: Name | None  # of a family
    indices: tuple[Name, ...] = ()  # of a sequence


@dataclass(slots=True)
class KindSource:
    """`kind pinn "PINN" loss "\\|L(u)\\|" { error, norm(j) }`. The loss is LaTeX, for pictures."""

    span: Span
    name: Name
    title: str
    fields: tuple[FieldSource, ...]
    loss: str = ""
    cite: str = ""
    broken: bool = False  # it had a syntax error, and `fields` is a guess


@dataclass(slots=True)
class Import:
    span: Span
    target: str
    is_library: bool


@dataclass(slots=True)
class Module:
    file: str
    text: str
    items: tuple[Import | KindSource | BlockSource, ...]
    errors: tuple[Diagnostic, ...]
    regions: tuple[Region, ...] = ()  # that were parsed
