"""A block as the kernel has it: its own lines, and the propositions that it uses."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.terms import Term, variables


@dataclass(frozen=True, slots=True, kw_only=True)
class Line(Hypothesis):
    """`role` is "assume" for an assumption. For a hypothesis it is "given" (trusted), "condition" (narrows
    the range) or "proved" (a goal of a step). For a goal it is "show", "range" (of a choice), "condition",
    "side" (a step's assumption, or what a value has to meet), "premise" (a step's given) or "room" (that a
    step's own scales can meet its conditions).

    A family's index is a "param". It runs over the integers >= 0 or, if it is real, over the numbers > 0.
    A line that holds beyond a threshold says so in `within`. Its claim may have O terms: see `orders.py`.
    """

    role: str
    origin: Any = field(default=None, compare=False)  # where it was written: the kernel only hands this on
    step: int | None = None  # the use that brought it in
    derived: bool = False  # it follows from the other hypotheses, once the goals that it waits for are met

    def named(self, *sorts: str) -> list[Term]:
        """Its variables of these sorts, in order of appearance."""
        return [name for name in variables(*sides(*self.claims)) if name.op in sorts]

    def substituted(self, values: Mapping[Term, Term]) -> Line:
        """A constant that depends on a parameter comes to depend on those in its value."""

        def moved(claim: Claim) -> Claim:
            claim = claim.substituted(values)
            if not claim.depends:
                return claim
            names = variables(*[values.get(name, name) for name in claim.depends])
            return replace(claim, depends=tuple(name for name in names if name.op == "param"))

        return replace(
            self,
            claim=moved(self.claim),
            provided=tuple(map(moved, self.provided)),
            when=tuple(map(moved, self.when)),
            indices=tuple(values.get(index, index) for index in self.indices),
            within=tuple(map(moved, self.within)),
            written=self.written and self.written.mapped(moved),
        )

    def as_hypothesis(self) -> Hypothesis:
        return Hypothesis(
            self.claim, self.provided, self.when, self.after, self.indices, self.within, self.written
        )

    def as_goal(self) -> Goal:
        return Goal(self.claim, self.when, self.indices, self.within, self.written)


class Chosen(NamedTuple):
    scale: Term
    value: Term | None
    origin: Any = None
    step: int | None = None

    @property
    def is_written(self) -> bool:
        """Whether it leaves no value and no degree to the proof."""
        return self.value is not None and not self.value.has_limit


class Use(NamedTuple):
    """What `values` does not name of the used proposition is private: `q` becomes `alias.q`."""

    proposition: Proposition
    alias: str
    values: tuple[tuple[Term, Term], ...]
    bound: tuple[Term, ...] = ()  # its unknowns whose values the host already has
    free_scales: tuple[Term, ...] = ()  # its scales that stay free, and that the host does not declare
    valued_scales: tuple[Term, ...] = ()  # its scales that the host gives a value


@dataclass(frozen=True, eq=False)
class Proposition:
    name: str
    is_theorem: bool  # or else it passes its givens on, on trust
    parameters: tuple[Term, ...]
    assumptions: tuple[Line, ...]
    uses: tuple[Use, ...]
    hypotheses: tuple[Line, ...]  # givens, and conditions on the free scales
    choices: tuple[Chosen, ...]
    goals: tuple[Line, ...]  # conditions on the chosen scales, and what it shows
    constants: tuple[Chosen, ...] = ()  # those of the `parameters` that it chooses
