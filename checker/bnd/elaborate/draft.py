"""A block while it is elaborated: its lines as terms, not yet sorted into a statement."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import NamedTuple

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.elaborate.model import Kind, Origin
from bnd.elaborate.scope import Abandoned, Scope, Symbol
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term, variable, variables
from bnd.notation import text
from bnd.search.budget import Undecided
from bnd.syntax import tree

_role = attrgetter("op")


@dataclass(frozen=True, slots=True)
class Bound:
    """One claim of a block, be it an assumption, a hypothesis or a goal."""

    claim: Claim
    origin: Origin
    provided: tuple[Claim, ...] = ()
    when: tuple[Claim, ...] = ()
    index: Term | None = None  # it holds for each integer value >= 0 of this
    subjects: tuple[Term, ...] = ()  # with an index: the members of families that its left side bounds
    step: str = ""  # that brought it in
    derived: bool = False  # it follows from the other hypotheses and the premises
    imposed: bool = False  # a condition on a scale that its step was given a value for

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (self.claim, *self.provided, *self.when)

    @property
    def free(self) -> frozenset[Term]:
        return self.claim.free.union(*(claim.free for claim in (*self.provided, *self.when)))

    def named(self, *roles: str) -> list[Term]:
        """Its variables of these roles, in order of appearance."""
        return named(roles, *(side for claim in self.claims for side in (claim.left, claim.right)))

    def substituted(self, values: Mapping[Term, Term]) -> Bound:
        def moved(claim: Claim) -> Claim:
            claim = claim.substituted(values)
            if not claim.depends:
                return claim
            depends = named(("param",), *(values.get(name, name) for name in claim.depends))
            return replace(claim, depends=tuple(depends))

        return replace(
            self,
            claim=moved(self.claim),
            provided=tuple(map(moved, self.provided)),
            when=tuple(map(moved, self.when)),
            index=self.index and values.get(self.index, self.index),
            subjects=tuple(values[member] for member in self.subjects),
        )


class Chosen(NamedTuple):
    value: Term | None
    origin: Origin

    @property
    def is_explicit(self) -> bool:
        """Whether the writer fixed it, with no value or degree left to the search."""
        return self.value is not None and not has(self.value.free, "degree")


class Member(NamedTuple):
    family: Term
    argument: Term


@dataclass(eq=False, slots=True)
class Draft:
    source: tree.Block
    scope: Scope
    start: Kind | None  # of an arrow
    target: Kind | None
    fields: dict[str, Symbol] = field(default_factory=dict)
    assumptions: list[Bound] = field(default_factory=list)
    hypotheses: list[Bound] = field(default_factory=list)  # with the conditions, also those that become goals
    choices: dict[Term, Chosen] = field(default_factory=dict)
    sides: list[Bound] = field(default_factory=list)
    premises: list[Bound] = field(default_factory=list)
    shows: list[Bound] = field(default_factory=list)
    minimize: tuple[Term, Span] | None = None
    members: dict[Term, Member] = field(default_factory=dict)  # the quantities that belong to a family
    degrees: int = 0
    errors: list[Diagnostic] = field(default_factory=list)
    doubt: str = ""

    @property
    def name(self) -> str:
        return self.source.name.name

    def origin(self, role: str, span: Span, cite: str = "") -> Origin:
        return Origin(role, span, span, self.name, cite)

    def new_degree(self) -> Term:
        self.degrees += 1
        return variable(f"degree {self.degrees}", "degree")

    def member(self, family: Term, argument: Term) -> Term:
        quantity = variable(f"{family.name}({text(argument)})", "quantity")
        self.members[quantity] = Member(family, argument)
        return quantity

    def is_goal(self, bound: Bound) -> bool:
        """Whether this is a condition that the choices have to meet."""
        return bound.origin.role == "condition" and (bound.imposed or not bound.free.isdisjoint(self.choices))

    def choices_behind(self, names: Iterable[Term]) -> list[Term]:
        """The chosen scales among these names and, in turn, in their values."""
        found, waiting = set(), list(names)
        while waiting:
            scale = waiting.pop()
            if scale in self.choices and scale not in found:
                found.add(scale)
                value = self.choices[scale].value
                waiting += value.free if value else ()
        return [scale for scale in self.choices if scale in found]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Notes what goes wrong inside, so that the next line still gets its turn."""
        try:
            yield
        except InputError as error:
            if error.diagnostic not in self.errors:
                self.errors.append(error.diagnostic)
        except Undecided:
            self.doubt = "could not decide whether its assumptions and givens make sense and can all hold"

    def stop_at_errors(self) -> None:
        if self.errors:
            raise Abandoned


def has(names: Iterable[Term], *roles: str) -> bool:
    return not frozenset(roles).isdisjoint(map(_role, names))


def named(roles: tuple[str, ...], *terms: Term) -> list[Term]:
    """The variables of these roles, in order of appearance."""
    holders = [term for term in terms if has(term.free, *roles)]
    return [name for name in variables(*holders) if name.op in roles] if holders else []
