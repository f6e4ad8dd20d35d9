"""The names of one block."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.terms import SCALES, Term, function, quantity, variable
from bnd.syntax import tree

CONSTANT_ROLES = ("param", "slack")
QUANTITY_ROLES = ("quantity", "family", "sequence")
_NOUNS = {"param": "parameter", "slack": "slack", "family": "family of quantities", "let": "`let`"}


class Abandoned(Exception):
    """The work rests on something whose error is reported elsewhere."""


class Lack(NamedTuple):
    """`kind` is "name", "sequence", "sign", "index", or "term" for a named term that nothing bounds."""

    kind: str
    name: str
    declaration: str = ""  # with its indices
    has_hint: bool = False  # which says more than how to declare it


class Undeclared(InputError):
    """A fault that a declaration or a `for` may mend."""

    def __init__(self, lack: Lack, span: Span, message: str, hint: str) -> None:
        super().__init__(span, message, hint)
        self.lack = lack


@dataclass(eq=False)
class Symbol:
    name: str  # of its variable, such as "sampler.width"
    role: str  # "param", "slack", a scale's range, "quantity", "family", "sequence" or "let"
    span: Span
    integer: bool = False
    is_input: bool = False
    let: tree.Let | None = None
    sign: int = NONNEGATIVE  # of a quantity or a family
    arity: int = 0  # how many indices it takes
    template: str = ""  # of a family or a sequence, such as "a[#1]"
    integer_places: tuple[int, ...] = ()  # of a sequence: its indices that only integers can be
    is_introduced: bool = False  # by a given, with no declaration
    is_probability: bool = False
    lost_link: str = ""  # why it is only a name, though the block says more of what it is made of
    doubtful_sign: str = ""  # why it is not known to be >= 0, though one of its readings is
    upper_ends: tuple[str, ...] = ()  # of an integral in it: the names whose sign its own rests on
    unsigned_members: tuple[tree.Indexed, ...] = ()  # such as E[X^2] among the E[X^k]

    def __post_init__(self) -> None:
        if self.role == "family":
            self.arity, self.template = 1, f"{self.name}(#1)"

    def renamed(self, name: str, span: Span) -> Symbol:
        """A step's quantity, as its host knows it."""
        template = self.template and name + self.template.removeprefix(self.name)
        return replace(
            self,
            name=name,
            span=span,
            template=template,
            is_introduced=False,
            is_probability=False,
            upper_ends=(),
            unsigned_members=(),
        )

    @property
    def declaration(self) -> str:
        """`a[k]`, for a sequence a."""
        letters = "k" if self.arity == 1 else ", ".join("ijklmn"[: self.arity])
        return f"{self.name}[{letters}]" if letters and self.name[-1] not in "})" else self.name

    @cached_property
    def term(self) -> Term:
        """Not to be read before all steps are declared, since one may still make a scale an integer."""
        if self.role in QUANTITY_ROLES:
            return function(self.template, self.sign) if self.arity else quantity(self.name, self.sign)
        return variable(self.name, "param" if self.role == "slack" else self.role, self.integer)

    @property
    def noun(self) -> str:
        return f"a {self.role} scale" if self.role in SCALES else f"a {_NOUNS.get(self.role, self.role)}"


def sequence(name: str, arity: int, span: Span, brackets: str = "[]") -> Symbol:
    holes = ", ".join(f"#{place + 1}" for place in range(arity))
    return Symbol(name, "sequence", span, arity=arity, template=name + holes.join(brackets))


class Scope:
    def __init__(self, references: list[tuple[Span, Span]]) -> None:
        self.names: dict[str, Symbol] = {}
        self.owners: dict[str, dict[str, Symbol]] = {}  # "source", and each step
        self.repeated: set[str] = set()  # blocks that are a step more than once
        self.hints: dict[str, str] = {}  # for names that may turn out to be unknown
        self.references = references

    def declare(self, name: str, symbol: Symbol) -> Symbol:
        first = self.names.setdefault(name, symbol)
        if first is not symbol:
            message = f"`{name}` is declared twice: it is already {first.noun}"
            raise InputError(symbol.span, message, "rename one of them", (first.span, "first declared here"))
        return symbol

    def quantities(self) -> list[Symbol]:
        """With the families, and those of the steps."""
        symbols = (symbol for names in (self.names, *self.owners.values()) for symbol in names.values())
        return [symbol for symbol in dict.fromkeys(symbols) if symbol.role in QUANTITY_ROLES]

    def sequence(self, stem: str) -> Symbol | None:
        """It is filed as "a[]" if the block also has a plain name a."""
        symbol = self.names.get(stem + "[]") or self.names.get(stem)
        return symbol if symbol and symbol.arity and symbol.role != "family" else None

    def find(self, name: tree.Name) -> Symbol | None:
        """None for a bare name that is not declared."""
        symbol = self._owned(name) if name.owner else self.names.get(name.name)
        if symbol:
            self.references.append((name.span, symbol.span))
        return symbol

    def resolve(self, name: tree.Name, hint: str = "") -> Symbol:
        symbol = self.find(name)
        if not symbol:
            raise self.unknown(name, hint)
        return symbol

    def unknown(self, name: tree.Name, hint: str = "") -> InputError:
        x, message = name.name, f"`{name.name}` is unknown"
        if owners := [owner for owner, owned in self.owners.items() if x in owned]:
            return InputError(name.span, message, f"did you mean `{owners[-1]}.{x}`?")
        if x in ("inf", tree.INFINITY):
            hint = "write it as the end of a range, or as a limit; elsewhere, use a `large` scale"
            return InputError(name.span, "infinity is no number, and cannot stand in a formula", hint)
        if x in self.hints:
            return InputError(name.span, message, self.hints[x])
        hint = suggestion(x, self.names) or hint
        fallback = "declare it with `param`, `small`, `large`, `positive`, `quantity` or `real`"
        return Undeclared(Lack("name", x, has_hint=bool(hint)), name.span, message, hint or fallback)

    def _owned(self, name: tree.Name) -> Symbol:
        owner = name.owner
        if owner in self.repeated:
            hint = f"write `{owner}_1.{name.name}` for the first, `{owner}_2.{name.name}` for the second"
            raise InputError(name.span, f"`{owner}` is a step more than once", hint)
        if owner not in self.owners:
            if owner == "source":
                raise InputError(name.span, "only an arrow has a `source`")
            hint = suggestion(owner, self.owners) or "name it in a `path` or a `use`"
            raise InputError(name.span, f"`{owner}` is not a step of this block", hint)
        owned = self.owners[owner]
        if name.name not in owned:
            hint = suggestion(name.name, owned) or f"it has {listed(owned) or 'nothing of its own'}"
            raise InputError(name.span, f"`{owner}` has no field `{name.name}`", hint)
        return owned[name.name]


def suggestion(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.6)
    return f"did you mean `{by_lower_case[close[0]]}`?" if close else ""


def listed(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)
