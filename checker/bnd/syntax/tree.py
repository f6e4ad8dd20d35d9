"""Surface syntax, with positions. Names are already in their one spelling: `α` and `\\alpha` are "alpha"."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from bnd.diagnostics import Diagnostic, Span


@dataclass(slots=True)
class Number:
    span: Span
    value: Fraction


@dataclass(slots=True)
class Name:
    span: Span
    name: str
    owner: str = ""  # "source" in `source.error`, or the name of a step


@dataclass(slots=True)
class Apply:
    """`f(a, b)` where f is not built in: a family such as `norm(j)`, or a product without a sign."""

    span: Span
    head: Name
    args: tuple[Expression, ...]


@dataclass(slots=True)
class Indexed:
    """`N[l]`."""

    span: Span
    head: Name
    index: Expression


@dataclass(slots=True)
class Operation:
    """`op` is "+" or "*" (two or more arguments), "-", "/" or "^" (two), "neg" or "group" (one: brackets that
    the user wrote), or a built-in: "sqrt", "min", "max", "log", "log2", "exp", "poly", "ceil".
    """

    span: Span
    op: str
    args: tuple[Expression, ...]


@dataclass(slots=True)
class Sum:
    span: Span
    index: Name
    low: Expression
    high: Expression
    body: Expression


Expression = Number | Name | Apply | Indexed | Operation | Sum


@dataclass(slots=True)
class Comparison:
    """One link of a chain. `op` is "<", "<=", ">", ">=", "=", "!=", "<~", ">~" or "~"; `A = O(B)` is "<~"."""

    span: Span
    left: Expression
    op: str
    right: Expression
    depends: tuple[Name, ...] | None = None


@dataclass(slots=True)
class Declare:
    span: Span
    role: str  # "param", "small", "large", "positive", "slack" or "quantity"
    names: tuple[Name, ...]
    integer: bool = False
    is_input: bool = False
    cite: str = ""


@dataclass(slots=True)
class Assert:
    span: Span
    keyword: str  # "assume", "given" or "show"
    comparisons: tuple[Comparison, ...]
    provided: tuple[Comparison, ...] = ()
    when: tuple[Comparison, ...] = ()
    cite: str = ""


@dataclass(slots=True)
class Let:
    span: Span
    name: Name
    index: Name | None  # `let N[l] = ...`
    value: Expression
    cite: str = ""


@dataclass(slots=True)
class Binding:
    span: Span
    name: Name
    value: Expression | None  # None only in `choose h, N`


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
class Step:
    span: Span
    name: Name
    bindings: tuple[Binding, ...]


@dataclass(slots=True)
class Path:
    span: Span
    steps: tuple[Step, ...]
    cite: str = ""


@dataclass(slots=True)
class Use:
    """`use lemma(r = 3, value = source.error)`."""

    span: Span
    step: Step
    cite: str = ""


Line = Declare | Assert | Let | Choose | Minimize | Path | Use


@dataclass(slots=True)
class Block:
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
class Field:
    name: Name
    index: Name | None


@dataclass(slots=True)
class Kind:
    """`kind pinn "PINN" loss "\\|L(u)\\|" { error, norm(j) }`. The loss is LaTeX, for pictures."""

    span: Span
    name: Name
    title: str
    fields: tuple[Field, ...]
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
    items: tuple[Import | Kind | Block, ...]
    errors: tuple[Diagnostic, ...]
