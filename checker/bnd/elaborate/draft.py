"""A block while it is elaborated: its own lines as terms, not yet composed with its steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from operator import attrgetter

from bnd import clock
from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.elaborate.model import Kind, Origin
from bnd.elaborate.scope import Abandoned, Lack, Scope, Symbol, Undeclared
from bnd.kernel.proposition import Chosen, Line
from bnd.kernel.terms import Term, variable, variables
from bnd.search.interface import Undecided
from bnd.syntax import tree

_sort = attrgetter("op")
_DOUBT = "could not decide whether its assumptions and givens make sense and can all hold"
_FOR_A_CHECK = 0.9  # of the time that is left: the block has to be put together after it


@dataclass(eq=False, slots=True)
class Draft:
    """The `origin` of each line and choice is an `Origin`."""

    source: tree.BlockSource
    scope: Scope
    start: Kind | None  # of an arrow
    target: Kind | None
    positive: frozenset[str] = frozenset()  # the quantities that an earlier reading saw it divide by
    fields: dict[str, Symbol] = field(default_factory=dict)
    assumptions: list[Line] = field(default_factory=list)
    hypotheses: list[Line] = field(default_factory=list)  # with the conditions, also those that become goals
    choices: dict[Term, Chosen] = field(default_factory=dict)
    constants: dict[Term, Chosen] = field(default_factory=dict)  # the chosen parameters
    hidden_logs: list[Term] = field(default_factory=list)  # the factor of each `Otilde`
    abbreviations: dict[tuple[str, tuple[Term, ...], Term], None] = field(default_factory=dict)  # by `let`
    shows: list[Line] = field(default_factory=list)
    minimize: tuple[Term, Span] | None = None
    degrees: int = 0
    errors: list[Diagnostic] = field(default_factory=list)
    lacks: dict[Diagnostic, Lack] = field(default_factory=dict)  # of the errors that a declaration may mend
    notes: list[str] = field(default_factory=list)
    doubt: str = ""
    is_late: bool = False

    @property
    def name(self) -> str:
        return self.source.name.name

    def origin(self, role: str, span: Span, cite: str = "") -> Origin:
        return Origin(role, span, span, self.name, cite)

    def new_degree(self) -> Term:
        self.degrees += 1
        return variable(f"degree {self.degrees}", "degree")

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Notes what goes wrong inside, so that the next line still gets its turn."""
        try:
            yield
        except InputError as error:
            if error.diagnostic not in self.errors:
                self.errors.append(error.diagnostic)
            if isinstance(error, Undeclared):
                self.lacks[error.diagnostic] = error.lack
        except Undecided:
            self.doubt = _DOUBT

    def check(self, work: Callable[[], None]) -> None:
        """An attempt that only finds faults. If time runs out in it, the block is read, with a doubt."""

        def give_up() -> None:
            self.is_late, self.doubt = True, f"{_DOUBT}: that {clock.overrun(0)}"

        if not self.is_late:
            with self.attempt():
                clock.within(clock.left() * _FOR_A_CHECK, work, give_up)

    def stop_at_errors(self) -> None:
        if self.errors:
            raise Abandoned


def has(names: Iterable[Term], *sorts: str) -> bool:
    return not frozenset(sorts).isdisjoint(map(_sort, names))


def named(sorts: tuple[str, ...], *terms: Term) -> list[Term]:
    """The variables of these sorts, in order of appearance."""
    holders = [term for term in terms if has(term.free, *sorts)]
    return [name for name in variables(*holders) if name.op in sorts] if holders else []
