"""What the moves on sums share: one index, one term for each sum, and the lines at that index."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from bnd.analysis.length import is_negative
from bnd.analysis.members import members
from bnd.kernel.binders import body_at, has_range, with_numbered_indices
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import (
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    add,
    collected,
    hole,
    is_integer,
    number,
    substitute,
    subterms,
    summation,
    variable,
)
from bnd.kernel.theories.summing import Weighted, last_index, one_step
from bnd.search.sequences.argument import gap
from bnd.search.sequences.lines import matches
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, is_exact, over
from bnd.search.sums.atoms import Need
from bnd.search.sums.summands import SummandPart, Summands, distance

Pointwise = Callable[[SumArgument], Proof]


class SumMove(NamedTuple):
    """Lemmas that together bound one atom."""

    lemmas: tuple[Lemma, ...]
    line: int | None = None  # that it uses up
    absorbs: bool = False  # the atom may come back on the larger side


class Target(NamedTuple):
    """A sum to be bounded: `sign` times it from above. The body has the setting's index."""

    whole: Term
    sign: Term
    low: Term
    high: Term
    body: Term
    part: SummandPart
    held: Sequence[Term]  # the sums and extremes that have an upper bound already
    used: frozenset[int]  # the lines on the way here


class SummedInstance(NamedTuple):
    """A line at values that may hold the setting's index."""

    position: int
    values: tuple[Term, ...]
    gap: Term
    within: tuple[Claim, ...]


def arranged(terms: Iterable[Term]) -> Claim:
    """That their sum is not negative, with no minus sign."""
    own = [
        part for term in terms for part in (term.args if term.op == "add" else (term,)) if part is not ZERO
    ]
    return at_most(add(*[-t for t in own if is_negative(t)]), add(*[t for t in own if not is_negative(t)]))


def flattened(sums: Weighted) -> list[Term]:
    return [term for pair in sums for term in pair]


def sign_for(way: int) -> Term:
    return ONE if way == POSITIVE else MINUS_ONE


class SumSetting:
    def __init__(self, argument: SumArgument, written: Sequence[Term]) -> None:
        self.argument = argument
        lines = [argument.line(position) for position in argument.lines]
        self.index = self._fresh_index(written, [line.indices[0] for line in lines])
        self.summands = Summands(argument.context, self.index)
        self.lines = [
            position
            for position, line in zip(argument.lines, lines, strict=True)
            if all(map(is_exact, line.claims)) and not line.provided and all(i.integer for i in line.indices)
        ]
        self.written = [whole for whole in written if whole.op == "sum"]
        self.doubtful: list[tuple[Term, Term]] = []
        self._sums: dict[object, Term] = {}
        self._probes: dict[tuple[Term, Term], SumArgument] = {}
        for whole in self.written:
            part = self.summands.split(body_at(whole, self.index))
            if part.constant is ONE:
                self._sums.setdefault(self._key(whole.args[1], whole.args[2], part)[0], whole)

    def _fresh_index(self, written: Sequence[Term], others: Sequence[Term]) -> Term:
        """The author's letter, unless that is in use or stands in an inner sum."""
        argument = self.argument
        liked = [index for index in (*[whole.args[0] for whole in written], *others) if index.integer]
        claims = [claim for line in argument.context.statement.general for claim in line.claims]
        bodies = [*[whole.args[-1] for whole in written], *sides(*claims)]
        taken = argument.context.constrained.union(
            [inner.args[0] for inner in subterms(*bodies) if has_range(inner)],
            *[term.free for term in (*argument.context.signs.known, *written)],
        )
        free = [index for index in liked if index not in taken]
        return free[0] if free else argument.new_index(variable("k", "index", True), *bodies, *written)

    def _key(self, low: Term, high: Term, part: SummandPart) -> tuple[object, Term]:
        """Sums that are equal by a shift or a renaming have one key. With it comes one way to write them."""
        summands = self.summands
        body = part.explicit * summands.product(part.powers)
        steps = summands.offset(body)
        ends = [collected(end + number(steps)) if steps else end for end in (low, high)]
        shifted = summands.split(summands.shifted(body, -steps))
        if shifted.constant is ONE:
            low, high, body = ends[0], ends[1], summands.term(shifted)
        powers = frozenset((with_numbered_indices(base), n) for base, n in summands.factors(body).items())
        return (collected(low), collected(high), powers), summation(self.index, low, high, body)

    def sum_of(self, low: Term, high: Term, part: SummandPart) -> tuple[Term, Term]:
        """Its sum over the range, as a weight and the one term for the rest."""
        key, whole = self._key(low, high, part)
        return part.constant, self._sums.setdefault(key, whole)

    def summed_term(self, low: Term, high: Term, term: Term) -> tuple[Term, Term]:
        return self.sum_of(low, high, self.summands.split(term))

    def target(self, need: Need, held: Sequence[Term], used: frozenset[int]) -> Target:
        whole, body = need[0], body_at(need[0], self.index)
        ends = whole.args[1], whole.args[2]
        return Target(whole, sign_for(need[1]), *ends, body, self.summands.split(body), held, used)

    def probe(self, low: Term, high: Term) -> SumArgument:
        """Where the index is in this range. It is for asking, and its steps are lost."""
        if (low, high) not in self._probes:
            base = self.argument.branch()
            base.define(high - low)
            self._probes[low, high] = base.inside(over(at_most(ZERO, ONE), self.index, low, high))
        return self._probes[low, high]

    def is_inhabited(self, low: Term, high: Term) -> bool:
        """A range that may be empty is noted, so that the two cases can be tried."""
        is_sure = self.argument.seems(at_most(low, high))
        if not is_sure and self.argument.context.signs.sign(high - low) & POSITIVE:
            self.doubtful.append((low, high))
        return is_sure

    def instance(self, position: int, values: tuple[Term, ...]) -> SummedInstance:
        line = self.argument.line(position)
        given = dict(zip(line.indices, values, strict=True))
        within = tuple(claim.substituted(given) for claim in line.within)
        return SummedInstance(position, values, substitute(gap(line.claim), given), within)

    def instances(self, term: Term, used: frozenset[int] = frozenset()) -> Iterator[SummedInstance]:
        """Those that share a moving member with the term."""
        found = [
            (position, values)
            for position in self.lines
            for own in members(term)
            if position not in used and self.index in own.free
            for _, values in matches(self.argument.line(position), own)
            if all(map(is_integer, values))
        ]
        return (self.instance(*pair) for pair in dict.fromkeys(found))

    def single_lines(self) -> list[SummedInstance]:
        single = [position for position in self.lines if len(self.argument.line(position).indices) == 1]
        return [self.instance(position, (self.index,)) for position in single]

    def ends(self, instance: SummedInstance) -> tuple[Term | None, Term | None]:
        """Between which values of the index it holds, as far as that is plain."""
        low = high = None
        for claim in instance.within:
            room = gap(claim) - (ONE if claim.op == "<" else ZERO)
            if self.index not in (rest := collected(room - self.index)).free:
                low = collected(-rest)
            elif self.index not in (rest := collected(room + self.index)).free:
                high = rest
        return low, high

    def overhang(self, instance: SummedInstance, target: Target) -> tuple[int, int]:
        """How many terms at each end of the sum the line plainly misses."""
        low, high = self.ends(instance)
        missed = low and distance(low, target.low), high and distance(target.high, high)
        first, last = (max(own, 0) if isinstance(own, int) else 0 for own in missed)
        return first, last

    def linear(self, sums: Weighted) -> Lemma:
        """Their terms cancel."""
        claim = arranged(weight * whole for weight, whole in sums)
        return by_rules(claim, Axiom("sum_linear", tuple(flattened(sums))))

    def summed(
        self, low: Term, high: Term, sums: Weighted, potential: Sequence[Term], pointwise: Pointwise
    ) -> Lemma:
        """The sums, and the rise of the potential, are not negative, since that holds at each index."""
        formula = self.summands.at(add(*potential), hole(1))
        step = self.step(low, sums, potential)

        def prove(argument: SumArgument) -> Proof:
            line = argument.claim(over(step, self.index, low, high), pointwise)
            return argument.by_adding(argument.apply(Axiom("summed", (formula, line, *flattened(sums)))))

        ends = [own for term in potential for own in self._rise(term, low, high)]
        ends = [term for term in ends if term.op != "mul" or term.args[0] is not ZERO]
        return Lemma(arranged([*[weight * whole for weight, whole in sums], *ends]), prove)

    def _rise(self, term: Term, low: Term, high: Term) -> list[Term]:
        part, last = self.summands.split(term), last_index(high)
        if part.explicit is self.index and not part.powers:
            return [part.constant * collected(last - low + ONE)]
        return [self.summands.at(term, last), -self.summands.at(term, low - ONE)]

    def step(self, low: Term, sums: Weighted, potential: Sequence[Term]) -> Claim:
        formula = self.summands.at(add(*potential), hole(1))
        return at_most(ZERO, one_step(formula, sums, self.index, low))
