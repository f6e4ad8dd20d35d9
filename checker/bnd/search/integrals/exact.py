"""Bounds whose constants count: values in closed form, and barriers where there is none."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product
from typing import NamedTuple

from flint import fmpq

from bnd.kernel.binders import body_at, ends
from bnd.kernel.calculus import derivative
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.convergence import INFINITY, RUNNING, OpenEnd, is_continuous_at, running_at, value_at
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim
from bnd.kernel.terms import HALF, ONE, ZERO, Term, add, exp, make, maximum, mul, number, substitute, subterms
from bnd.kernel.theories.comparison import shifted
from bnd.kernel.theories.integrals import over, sides_of
from bnd.kernel.theories.quadrature import MOST_CELLS, enclosing_numbers
from bnd.kernel.theories.tabulated import TABLE
from bnd.search.budget import giving_way
from bnd.search.integrals.closed_forms import antiderivative, antidifference, entries, term_ratio
from bnd.search.integrals.defining import know_sign
from bnd.search.integrals.estimates import peeled
from bnd.search.integrals.formulas import EULER, factors, parted, powers, tidy
from bnd.search.integrals.majorants import majorant, with_inner_bounds
from bnd.search.integrals.pieces import Oracle, Stretch
from bnd.search.integrals.plans import in_pieces, with_a_real_index
from bnd.search.integrals.writing import (
    Prove,
    SampledOracle,
    by_barrier,
    by_identity,
    granted,
    identity,
    pointwise,
    sided,
    term_by_term,
)
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap

_HEADS = (0, 1, 2, 4, 12, 36)  # more terms, taken as they are, make a sharper bound
_MESHES = (
    (64, fmpq(1, 10**4), 8),
    (MOST_CELLS, fmpq(1, 10**10), 1000),
)  # cells, a sliver, the start of a tail
_MOST_OPTIONS = 8  # for each of several pieces
OTHER_SIDE = {UPPER: LOWER, LOWER: UPPER}
Write = Callable[[Argument], list[Fact]]


class ExactBound(NamedTuple):
    """The facts that it writes add up to the bound, but for an identity."""

    value: Term
    write: Write
    is_exact: bool = False  # the whole has this value

    @property
    def is_final(self) -> bool:
        """A weaker bound may be easier to use than a value with Gamma in it."""
        return self.is_exact and all(part.op != "Gamma" or not part.free for part in subterms(self.value))

    def prove(self, argument: Argument) -> Proof:
        facts = self.write(argument)
        rest = gap(argument.goal.claim) - add(*[_gap(argument, fact) for fact in facts])
        return argument.then(adding(*facts, identity(argument, rest), DENIAL))


def _gap(argument: Argument, fact: Fact) -> Term:
    return fact.times * gap(argument.context.claim(fact))


def _joined(links: Sequence[Axiom], side: str, parts: Sequence[ExactBound]) -> ExactBound:
    def write(argument: Argument) -> list[Fact]:
        facts = [granted(argument, sided(link, side)) for link in links]
        return facts + [fact for part in parts for fact in part.write(argument)]

    return ExactBound(tidy(add(*[part.value for part in parts])), write, all(part.is_exact for part in parts))


def _with_body(whole: Term, body: Term) -> Term:
    return make(whole.op, (*whole.args[:-1], body))


class Bounder:
    """Proposes bounds from one side, the sharpest first. `claimed` is one that the goal would like."""

    def __init__(self, argument: Argument, oracle: Oracle, side: str, is_thorough: bool = True) -> None:
        self._is_thorough = is_thorough  # or else it looks only for values that are quick to find
        self._argument, self._oracle, self._side = argument, oracle, side

    def bounds(self, whole: Term, claimed: Term | None = None) -> Iterator[ExactBound]:
        low, high = ends(whole)
        if (other := majorant(self._argument, whole, self._side, _first_bound)) is not whole:
            yield from (
                self._through(whole, other, own, with_inner_bounds) for own in self.bounds(other, claimed)
            )
        elif whole.op == "series":
            yield from self._of_a_series(whole, claimed)
        elif high and self._oracle.signs(high - low) == NIL:
            yield _joined([Axiom("integral_empty", (whole,))], self._side, [])
        elif high and not self._oracle.at_most(low, high):
            opposite = Bounder(self._argument, self._oracle, OTHER_SIDE[self._side], self._is_thorough)
            for bound in opposite.bounds(over(whole, high, low)):
                turned = bound._replace(value=-bound.value)
                yield _joined([Axiom("integral_reversed", (whole,))], self._side, [turned])
        else:
            plan = in_pieces(whole, lambda piece: Stretch(self._oracle, piece).smooth(piece.args[-1]))
            if not plan.links:
                yield from self._of_a_piece(whole, plan.pieces[0][1], claimed)
                return
            each = [list(islice(self._of_a_piece(*pair), _MOST_OPTIONS)) for pair in plan.pieces]
            yield from (_joined(plan.links, self._side, parts) for parts in product(*each))

    def _of_a_piece(self, piece: Term, body: Term, claimed: Term | None = None) -> Iterator[ExactBound]:
        if body is not piece.args[-1]:
            smooth = _with_body(piece, body)
            yield from (self._through(piece, smooth, own) for own in self._of_a_piece(smooth, body, claimed))
            return
        stretch = Stretch(self._oracle, piece)
        if found := self._closed(piece, antiderivative(stretch, body)) or self._tabulated(piece):
            yield found
        if (found and found.is_final) or not self._is_thorough:
            return
        yield from self._by_the_largest_terms(piece)
        yield from self._numerically(piece) if not piece.free else ()
        yield from self._by_barriers(piece, claimed)
        yield from self._by_extension(piece)
        yield from self._by_a_shift(piece)
        if not stretch.high and self._oracle.signs(ONE - stretch.low) == POSITIVE:
            parts = over(piece, stretch.low, ONE), over(piece, ONE, None)
            each = [list(islice(self._of_a_piece(part, body), _MOST_OPTIONS)) for part in parts]
            yield from (
                _joined([Axiom("integral_split", (piece, ONE))], self._side, p) for p in product(*each)
            )

    def _by_barriers(self, piece: Term, claimed: Term | None = None) -> Iterator[ExactBound]:
        for formula in _barriers(Stretch(self._oracle, piece), piece.args[-1], claimed):
            with giving_way():
                yield self._by_barrier(piece, formula)

    def _by_the_largest_terms(self, piece: Term) -> Iterator[ExactBound]:
        """1/(A + B) <= 1/max(A, B)."""
        index, own = piece.args[0], powers(piece.args[-1])
        wanted = NEGATIVE if self._side == UPPER else POSITIVE
        sums = [
            base
            for base, times in own.items()
            if base.op == "add" and index in base.free and self._oracle.signs(times) == wanted
            if all(Stretch(self._oracle, piece).seems_positive(part) for part in base.args)
        ]
        if sums and piece.free:
            parts = [
                exp(times) if base is EULER else (maximum(*base.args) if base in sums else base) ** times
                for base, times in own.items()
            ]
            other = _with_body(piece, mul(*parts))
            with giving_way():
                for bound in islice(self.bounds(other), 1):
                    yield self._through(piece, other, bound._replace(is_exact=False))

    def _numerically(self, piece: Term) -> Iterator[ExactBound]:
        """A barrier bounds a sliver at each singular end, and the tail."""
        (low, high), stretch = ends(piece), Stretch(self._oracle, piece)
        for cells, sliver, far in _MESHES:
            width = number(sliver) * (high - low if high else ONE)
            first = low if stretch.is_smooth_at(low) else tidy(low + width)
            last = (
                high
                if high and stretch.is_smooth_at(high)
                else tidy(high - width if high else low + number(far))
            )
            links = [Axiom("integral_split", (piece, first))] * (first is not low)
            links += [Axiom("integral_split", (over(piece, first, high), last))] * (last is not high)
            edges = [over(piece, *pair) for pair in ((low, first), (last, high)) if pair[0] is not pair[1]]
            with giving_way():
                core = over(piece, first, last)
                value = enclosing_numbers(core, cells)[self._side]
                links.append(Axiom("quadrature", (core, cells)))
                parts = [
                    next(filter(self._is_short, chain(self._by_barriers(edge), self._by_sign(edge))), None)
                    for edge in edges
                ]
                if all(parts):
                    yield _joined(links, self._side, [ExactBound(value, lambda _: []), *filter(None, parts)])

    def _is_short(self, bound: ExactBound) -> bool:
        """The kernel takes exp(1/n) for an n-th root, and has a limit on powers."""
        with suppress(Rejected):
            self._argument.context.forms.value(bound.value)
            return True
        return False

    def _by_sign(self, piece: Term) -> Iterator[ExactBound]:
        if self._side == LOWER and Stretch(self._oracle, piece).seems_throughout(piece.args[-1]):
            yield ExactBound(ZERO, lambda argument: [know_sign(argument, piece)])

    def _through(self, whole: Term, other: Term, bound: ExactBound, prove: Prove = pointwise) -> ExactBound:
        """The bound is on the other, whose body bounds this one's."""

        def write(argument: Argument) -> list[Fact]:
            lesser, greater = (whole, other) if self._side == UPPER else (other, whole)
            comparison = term_by_term(argument, lesser, "<=", greater, prove)
            return [granted(argument, comparison), *bound.write(argument)]

        return bound._replace(write=write)

    def _closed(self, whole: Term, formula: Term | None) -> ExactBound | None:
        if formula is None:
            return None
        argument, running = self._argument.branch(), substitute(formula, {whole.args[0]: RUNNING})
        low, high = ends(whole)
        with giving_way():
            if whole.op == "series":
                first = substitute(running, {RUNNING: low - ONE})
                last = argument.supplied(lambda: value_at(argument.context.signs, running, INFINITY))
            else:
                if high and not all(
                    is_continuous_at(argument.context.signs, running, s) for s in sides_of(whole)
                ):
                    self._oracle.sign(high - low) if ZERO in (low, high) else None
                first, last = (self._value(argument, running, side) for side in sides_of(whole))
            value = tidy(tidy(last) - tidy(first))
            return ExactBound(
                value, lambda own: [by_barrier(own, whole, formula, self._side, by_identity)], True
            )
        return None

    @staticmethod
    def _value(argument: Argument, running: Term, side: OpenEnd) -> Term:
        if side.point not in (None, ZERO):
            argument.attempt(lambda trial: trial.define(running_at(running, side.point or ZERO)))
        return argument.supplied(lambda: value_at(argument.context.signs, running, side))

    def _by_barrier(self, whole: Term, formula: Term) -> ExactBound:
        index, stretch = whole.args[0], Stretch(self._oracle, whole)
        step = formula - substitute(formula, {index: index - ONE})
        slope = stretch.simplified(step if whole.op == "series" else derivative(formula, index))
        room = slope - whole.args[-1] if self._side == UPPER else whole.args[-1] - slope
        if not stretch.seems_throughout(room) or not (
            bound := self._closed(_with_body(whole, slope), formula)
        ):
            raise Rejected("it is no barrier")
        return self._through(whole, _with_body(whole, slope), bound._replace(is_exact=False))

    def _tabulated(self, whole: Term, is_moved: bool = False) -> ExactBound | None:
        """A multiple of an entry of the table, if need be after a shift."""
        index, stretch = whole.args[0], Stretch(self._oracle, whole)
        with suppress(Rejected):
            for name, constants in entries(stretch, whole):
                if all(index not in own.free and self._oracle.signs(own) == POSITIVE for own in constants):
                    model, value = TABLE[name](*constants)
                    weight = stretch.simplified(whole.args[-1] / body_at(model, index))
                    is_alike = [*map(tidy, model.args[1:-1])] == [*map(tidy, whole.args[1:-1])]
                    if is_alike and index not in weight.free and self._oracle.signs(weight) == POSITIVE:
                        entry = Axiom("tabulated", (name, self._side, *constants))
                        return ExactBound(
                            tidy(weight * value), partial(self._entry, whole, weight, model, entry), True
                        )
        return None if is_moved else self._centred(whole) or self._about_its_peak(whole)

    def _centred(self, whole: Term) -> ExactBound | None:
        low = whole.args[1]
        if low is not ZERO and (found := self._tabulated(shifted(whole, low, False), True)):
            return _joined([Axiom("moved_range", (whole, low, 0))], self._side, [found])
        return None

    def _about_its_peak(self, whole: Term) -> ExactBound | None:
        """A Gaussian tail is half of the whole, less an integral from the peak. Those of two tails cancel."""
        index, stretch = whole.args[0], Stretch(self._oracle, whole)
        exponent = powers(whole.args[-1]).get(EULER, ZERO)
        peaks = stretch.zeros(derivative(exponent, index)) if whole.op == "tail_integral" else []
        if len(peaks) != 1 or peaks[0] is ZERO or stretch.low is not ZERO:
            return None
        moved = shifted(whole, peaks[0], False)
        body, start = stretch.simplified(moved.args[-1]), moved.args[1]
        half = over(moved, ZERO, None)
        found = self._tabulated(_with_body(half, body), True)
        if not found or tidy(substitute(body, {index: -index})) is not body:
            return None
        links = [Axiom("moved_range", (whole, peaks[0], 0)), Axiom("integral_split", (moved, ZERO))]
        rest, bounder = over(moved, start, ZERO), self
        if is_gained := self._oracle.at_most(start, ZERO):
            links.append(Axiom("moved_range", (rest, ZERO, 1)))
            rest = shifted(rest, ZERO, True)
        else:
            links.append(Axiom("integral_reversed", (rest,)))
            rest, bounder = (
                over(rest, ZERO, start),
                Bounder(self._argument, self._oracle, OTHER_SIDE[self._side]),
            )
        plain = _with_body(rest, body)
        own = bounder._through(rest, plain, ExactBound(plain if is_gained else -plain, lambda _: [], True))
        return _joined(links, self._side, [self._through(half, _with_body(half, body), found), own])

    def _entry(self, whole: Term, weight: Term, model: Term, entry: Axiom, argument: Argument) -> list[Fact]:
        (one, u), (other, v) = [(whole, ONE), (model, weight)][:: 1 if self._side == UPPER else -1]
        argument.show(Claim(ZERO, "<", weight))
        comparison = term_by_term(argument, one, "<=", other, by_identity, (u, v))
        return [granted(argument, comparison), granted(argument, entry)._replace(times=weight)]

    def _by_extension(self, piece: Term) -> Iterator[ExactBound]:
        """An upper bound on the integral from 0, or to infinity, of a body that is not negative."""
        low, high = ends(piece)
        if self._side == UPPER and self._oracle.always(low) and (high or low is not ZERO):
            full = over(piece, ZERO, None)
            if found := self._tabulated(full, True):
                left_out = [over(piece, ZERO, low), *([over(piece, high, None)] if high else ())]
                links = [Axiom("integral_split", (full, low))]
                links += [Axiom("integral_split", (over(piece, low, None), high))] if high else []

                def write(argument: Argument) -> list[Fact]:
                    facts = [granted(argument, sided(link, LOWER)) for link in links]
                    return [
                        *facts,
                        *[know_sign(argument, own) for own in left_out],
                        *found.write(argument),
                    ]

                yield ExactBound(found.value, write)

    def _by_a_shift(self, piece: Term) -> Iterator[ExactBound]:
        """As Chernoff's bound on a Gaussian tail: f(x + u) <= f(x) * f(u)/f(0)."""
        (_, low, *_, body), stretch = piece.args, Stretch(self._oracle, piece)
        with giving_way():
            if self._side == UPPER and piece.op == "tail_integral" and low is not ZERO:
                moved = shifted(piece, low, False)
                model = _with_body(moved, tidy(stretch.at(body, low) * body / stretch.at(body, ZERO)))
                if found := self._tabulated(model, True):
                    bound = self._through(moved, model, found._replace(is_exact=False))
                    yield _joined([Axiom("moved_range", (piece, low, 0))], UPPER, [bound])

    def _of_a_series(self, whole: Term, claimed: Term | None) -> Iterator[ExactBound]:
        _, low, body = whole.args
        stretch = Stretch(self._oracle, whole)
        if found := self._closed(whole, antidifference(stretch, body)):
            yield found
        if found or not self._is_thorough:
            return
        for formula in _claimed_barriers(stretch, claimed, shift=ONE):
            with giving_way():
                yield self._by_barrier(whole, formula)
        tails = [whole]
        for _ in range(max(_HEADS) if not low.free else 2):
            tails.append(over(tails[-1], tails[-1].args[1] + ONE, None))
        # With a parameter, the step of the midpoint rule is hard to prove, and one more head often does.
        is_late = self._side == UPPER and bool(body.free - {whole.args[0]})
        rounds = [(0, False), (1, False), (0, True)] if is_late else [(0, False), (0, True), (1, False)]
        rounds += [(1, True), *product([n for n in _HEADS[2:] if n < len(tails)], (False, True))]
        for count, is_fine in rounds:
            for bound in (self._by_finer_tests if is_fine else self._by_the_integral_test)(tails[count]):
                yield self._with_heads(whole, count, bound)

    def _with_heads(self, whole: Term, count: int, bound: ExactBound) -> ExactBound:
        heads = [tidy(body_at(whole, whole.args[1] + number(n))) for n in range(count)]
        return ExactBound(
            tidy(add(*heads, bound.value)),
            lambda argument: [*peeled(argument, whole, count, self._side)[0], *bound.write(argument)],
            bound.is_exact,
        )

    def _by_the_integral_test(self, whole: Term) -> Iterator[ExactBound]:
        with giving_way():
            integral = with_a_real_index(whole, tidy(whole.args[1] + (-ONE if self._side == UPPER else ZERO)))
            point = integral.args[0]
            fall = body_at(integral, point) - body_at(integral, point + HALF)
            if Stretch(self._oracle, integral).seems_throughout(fall):
                for bound in islice(self.bounds(integral), _MOST_OPTIONS):
                    yield self._through(whole, integral, bound._replace(is_exact=False))

    def _by_finer_tests(self, whole: Term) -> Iterator[ExactBound]:
        """By the midpoint rule, and by a geometric series."""
        index, low, body = whole.args
        stretch = Stretch(self._oracle, whole)
        if self._side == UPPER:
            with giving_way():
                integral = with_a_real_index(whole, tidy(low - HALF))
                if formula := antiderivative(Stretch(self._oracle, integral), integral.args[-1]):
                    yield self._by_barrier(whole, substitute(formula, {integral.args[0]: index + HALF}))
        with giving_way():
            ratio = stretch.at(term_ratio(stretch, body), low)
            if self._oracle.signs(ONE - ratio) == POSITIVE:
                yield self._by_barrier(whole, -substitute(body, {index: index + ONE}) / (ONE - ratio))


def _first_bound(argument: Argument, whole: Term, side: str) -> Term | None:
    return next(
        (own.value for own in Bounder(argument, SampledOracle(argument, whole), side).bounds(whole)), None
    )


def _claimed_barriers(stretch: Stretch, claimed: Term | None, shift: Term = ZERO) -> Iterator[Term]:
    """The claimed bound, as a function of an end."""
    for end, sign in ((stretch.low, -ONE), (stretch.high, ONE)):
        names = [name for name in subterms(end) if name in claimed.free] if end and claimed else []
        for name in (name for name in names if end and name not in tidy(end - name).free):
            assert claimed and end
            yield sign * substitute(claimed, {name: stretch.index + shift - tidy(end - name)})


def _barriers(stretch: Stretch, body: Term, claimed: Term | None) -> Iterator[Term]:
    index, finite = stretch.index, [end for end in (stretch.low, stretch.high) if end]
    yield from _claimed_barriers(stretch, claimed)
    with suppress(Rejected):  # integration by parts, as for Mills' ratio
        first = stretch.simplified(body * body / derivative(body, index))
        yield first
        yield stretch.simplified(first * body / derivative(first, index))
    moving = [factor for factor in factors(body) if index in factor.free]
    for part in [
        *[own for own in moving if moving[1:]],
        body,
        ONE / index,
    ]:  # it is kept at its value at an end
        formula = antiderivative(stretch, tidy(body / part))
        for end in finite if formula else ():
            with suppress(Rejected):
                yield stretch.at(part, end) * (formula or ZERO)
    fixed, power = parted(body, index)
    if stretch.high and power.op == "pow" and index not in power.args[1].free:  # Jensen's tangent
        base, count = power.args
        with suppress(Rejected):
            if formula := antiderivative(stretch, base):
                rise = [stretch.at(formula, end) if end is not ZERO else ZERO for end in finite]
                mean = stretch.simplified((rise[1] - rise[0]) / (stretch.high - stretch.low))
                yield fixed * mean**count * ((ONE - count) * index + count * formula / mean)
