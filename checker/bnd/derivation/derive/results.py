"""What `derive` finds."""

from __future__ import annotations

from dataclasses import dataclass

from bnd.elaborate.model import Block, Kind, Project
from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term


class DeriveError(Exception):
    """A fault in the request or, if there is a `project`, the faults in its `errors`."""

    def __init__(self, message: str, hint: str = "", project: Project | None = None) -> None:
        super().__init__(message)
        self.message, self.hint, self.project = message, hint, project


@dataclass(frozen=True, slots=True)
class Rival:
    """The theorem of this name is at least as cheap where `when` holds too; with no `when`, everywhere."""

    name: str
    when: tuple[Claim, ...]


@dataclass(frozen=True, slots=True)
class Derived:
    """One route on one range of the parameters: error <~ eps with `field` <~ eps^-exponent, up to logs, slack
    and input scales.
    """

    path: tuple[Block, ...]
    target: Kind
    field: str
    assume: tuple[Claim, ...]  # the whole range: what the steps assume, and then `when`
    when: tuple[Claim, ...]  # what sets this range apart from the route's others
    exponent: Term
    parts: tuple[Term, ...]  # the exponent is the largest of these
    optimal: bool  # the kernel checked that this route allows no smaller exponent
    name: str
    theorem: str  # the block of that name, which was proved
    source: str  # the block with its imports: a file that checks when it is saved beside the one asked about
    rivals: tuple[Rival, ...] = ()

    @property
    def is_beaten(self) -> bool:
        """Whether another theorem does as well all over its range."""
        return any(not rival.when for rival in self.rivals)


@dataclass(frozen=True, slots=True)
class Closed:
    """A route, or its part where `when` holds, that gives no theorem. With no `path`, the whole target."""

    path: tuple[Block, ...]
    target: Kind
    reason: str
    when: tuple[Claim, ...] = ()


@dataclass(frozen=True, slots=True)
class Derivation:
    start: Block
    at: dict[str, Term]
    imports: str  # the lines with which each source begins
    routes: tuple[Derived, ...]  # by target, and for each the shorter routes first
    closed: tuple[Closed, ...]
