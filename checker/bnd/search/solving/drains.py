"""What a line takes from a potential in each step adds up to no more than its start and its sources."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bnd.analysis.members import members
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, add
from bnd.search.budget import giving_way
from bnd.search.recursions.rows import RecursionRow
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.linearity import linear_in, times, unknown_atoms
from bnd.search.solving.paces import Pace, Paces


class Potential(NamedTuple):
    atom: Term
    lead: Term  # its coefficient after the step
    carry: Term  # and before it


class Drain(NamedTuple):
    """rate*atom + lead*potential <= carry*(the potential before) + source."""

    row: RecursionRow
    atom: Term
    rate: Term
    potentials: tuple[Potential, ...]
    source: Term


def base_and_power(atom: Term) -> tuple[Term, Term]:
    return (atom.args[0], atom.args[1]) if atom.op == "pow" else (atom, ONE)


def drains_of(argument: Argument, rows: Sequence[RecursionRow], function: Term) -> Iterator[Drain]:
    for row in (row for row in rows if row.lines and function in row.room.free):
        probe, rest, potentials = row.span.probe(argument), row.room, []
        for atom in row.atoms:
            before = row.span.at(atom, row.span.index - ONE)
            if before in row.atoms and function not in atom.free and (own := linear_in(rest, atom)):
                carry, rest = linear_in(own[1], before) or (ZERO, rest)
                potentials.append(Potential(atom, times(-ONE, own[0]), carry))
        drained = [atom for atom in row.atoms if function in atom.free]
        own = linear_in(rest, drained[0]) if len(drained) == 1 and potentials else None
        if own and not own[0].has_unknown and probe.seems(Claim(own[0], "<=", ZERO)):
            yield Drain(row, drained[0], probe.algebra().normal(-own[0]).term, tuple(potentials), own[1])


class Drained:
    """Bounds in the index, for the steps up to it. `bound` bounds a term, and `level` a member by a line."""

    def __init__(
        self,
        drain: Drain,
        paces: Paces,
        probe: Argument,
        bound: Callable[[Term], Term],
        level: Callable[[Term], Term],
    ) -> None:
        self._drain, self._paces, self._probe, self._bound, self._level = drain, paces, probe, bound, level
        self._span = drain.row.span

    def _normal(self, term: Term) -> Term:
        return self._probe.algebra().normal(term).term

    def _summed(self, term: Term) -> Term:
        return self._paces.total(self._paces.accumulated(part, Pace()) for part in self._paces.parts(term))

    def _supply(self, weight: Term) -> Term | None:
        """For the lines times the weight, if they telescope or the potentials are bounded."""
        span, parts = self._span, [self._summed(weight * self._bound(self._drain.source))]
        for atom, lead, carry in self._drain.potentials:
            first = self._normal(span.at(weight * carry, span.first))
            parts.append(times(first, self._bound(span.at(atom, span.first - ONE))))
            gain = self._normal(span.at(weight * carry, span.index + ONE) - weight * lead)
            if not self._probe.seems(Claim(gain, "<=", ZERO)):
                with giving_way():
                    parts.append(self._level(atom) * self._paces.term(self._paces.leading(weight * lead)))
                    continue
                return None
        return add(*parts)

    def of(self, op: str, body: Term) -> Term | None:
        """Of the "sum" or the "least" of a multiple of a power of the drained sequence."""
        drain, paces, [atom, *others] = self._drain, self._paces, unknown_atoms(body)
        own = None if others or len(members(atom)) != 1 else linear_in(body, atom)
        if not own:
            return None
        power = paces.tidy(base_and_power(atom)[1] / base_and_power(drain.atom)[1])
        if op == "sum" and power is ONE and (supply := self._supply(self._normal(own[0] / drain.rate))):
            return supply + self._summed(self._bound(own[1]))
        weight = self._normal(ONE / drain.potentials[0].lead)
        supply = self._supply(weight) or self._supply(weight := ONE)
        if not supply:
            return None
        shares = paces.raised(paces.leading(self._summed(self._normal(weight * drain.rate))), -ONE)
        means = [paces.raised(paces.times(part, shares), power) for part in paces.parts(supply)]
        typical = own[0] * paces.total(means) + self._bound(own[1])
        return self._summed(typical) if op == "sum" else typical
