"""Closed bounds on the members, sums and extremes of a goal, for one regime of the parameters."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from bnd.analysis.members import members, values_matching
from bnd.analysis.order import undominated
from bnd.kernel.binders import body_at, has_range
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    is_whole,
    linear,
    mul,
    rebuilt,
    replaced,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.search.budget import Undecided, giving_way
from bnd.search.choices.choosing import case_of
from bnd.search.proofs.proving import certified
from bnd.search.recursions.early import Beginning
from bnd.search.recursions.nonlinear import powers_of
from bnd.search.recursions.rows import IndexSpan, RecursionRow, lag, place, rows_of
from bnd.search.recursions.steps import RecursionStep, solved_rows, steps_of
from bnd.search.sequences.argument import Argument, gap
from bnd.search.sequences.linearity import linear_in, summands, times, unknown_atoms
from bnd.search.solving.drains import Drain, Drained, drains_of
from bnd.search.solving.linear import Form as Form
from bnd.search.solving.linear import LinearSolver
from bnd.search.solving.nonlinear import bound_with_powers, near_zero
from bnd.search.solving.paces import Pace, Paces, factors_of

_STEPS = 60  # for comparing two terms


class Solution(NamedTuple):
    step: RecursionStep
    bound: Term  # in the index, for the step's subject


class ClosedBounds:
    """It only proposes, and takes each hidden constant to be 1. It may raise `OpenOrder`."""

    def __init__(self, argument: Argument, form: Form) -> None:
        context, self._form, self._is_rough = argument.context, form, form is not Form.EXPLICIT
        statement = context.statement
        self.provisos = [claim for position in argument.lines for claim in _provisos(argument.line(position))]
        general = tuple(replace(line, provided=()) if _provisos(line) else line for line in statement.general)
        self._argument = argument = argument.branch(
            context.with_statement(replace(statement, general=general))
        )
        argument.name_constants()
        named = [name for claim in argument.context.statement.claims() for name in claim.free]
        named += [name for line in argument.context.statement.general for name in line.claim.free]
        self._hidden = {n: ONE for n in named if n.op == "param" and n not in context.prefix.parameters}
        self.index = argument.new_index(variable("k", "index", True), *statement.terms())
        self.paces = Paces(self.index, (*statement.assumptions, *case_of(context), *argument.goal.when))
        self._in_time = [row for position in argument.lines for row in self._stepped(position)]
        rows = [*rows_of(argument, self.index), *self._in_time]
        self._rows = [replace(row, room=substitute(row.room, self._hidden)) for row in rows]
        self.solutions: dict[Term, Solution] = {}  # by the sequence or function that each bounds
        self.drains: dict[Drain, Term] = {}  # with the last index of the range that each bounds
        self.termwise: list[Goal] = []  # on the terms of the sums that are bounded
        self.read: list[Term] = []  # the members that a recursion has bounded
        self._horizon = self.index  # at which a recursion is read
        self._waiting: list[Term] = []

    def _stepped(self, position: int) -> Iterator[RecursionRow]:
        """A differential inequality reads as Euler's step of length 1."""
        line, index = self._argument.line(position), self.index
        time = line.indices[0]
        starts = [claim.left for claim in line.within if claim.right is time]
        if time.integer or line.indices[1:] or line.claim.op == "<~" or not starts:
            return
        room = substitute(gap(line.claim), {time: index - ONE})
        slopes = {
            part: substitute(part.args[2], {part.args[0]: index})
            - substitute(part.args[2], {part.args[0]: index - ONE})
            for part in subterms(room)
            if part.op == "derivative"
        }
        room = replaced(room, slopes) if slopes else substitute(gap(line.claim), {time: index})
        yield RecursionRow(
            room, IndexSpan(index, collected(starts[0] + ONE), None), (), frozenset([position])
        )

    def on(self, term: Term) -> Term:
        """A member that nothing bounds stays, if it is a starting value."""
        bound = substitute(self._bound(term), self._hidden)
        if not self._is_rough:
            return self.paces.tidy(bound)
        parts = [own for part in summands(bound) for own in summands(self.paces.plain(part))]
        return add(*undominated(dict.fromkeys(parts), self._is_within))

    def _is_within(self, low: Term, high: Term) -> bool:
        argument = self._argument
        facts = tuple(Hypothesis(argument.fact(position)) for position in argument.conditions)
        is_indexed = any(name.op == "index" for name in low.free | high.free)
        place = {name: variable("place", "large") for name in low.free | high.free if name.op == "index"}
        goal = Goal(Claim(low, "<~", high).substituted(place if is_indexed else {}))
        asked = Statement(self.paces.assumptions, facts, (), (goal,))
        return certified(asked, argument.budget.capped(_STEPS), quick=True, patient=False) is not None

    def _bound(self, term: Term) -> Term:
        if has_range(term) or term.op in ("series", "tail_integral"):
            return self._of_a_range(term)
        if not term.args:
            return self._of_an_unknown(term) if term.op == "quantity" else term
        if not term.has_unknown and not any(map(_is_a_total, subterms(term))):
            return term
        if term.op == "add":
            return add(*[self._bound(part) for part in term.args if not _is_a_loss(part)])
        if term.op == "mul":
            return times(*map(self._bound, term.args))
        if term.op == "abs":
            return self._bound(term.args[0])
        if term.op == "pow":
            base = self._bound(term.args[0])
            parts = summands(base) if not _is_a_loss(term.args[1]) else [base]
            return add(*[mul(*[own ** term.args[1] for own in factors_of(part)]) for part in parts])
        if term.op == "derivative":
            raise Undecided("no line bounds a derivative")
        return rebuilt(term.op, tuple(map(self._bound, term.args)))

    def _of_a_range(self, whole: Term) -> Term:
        paces, low, high = self.paces, whole.args[1], whole.args[-2]
        if whole.op == "sum" and is_whole(count := collected(high - low)) and count.value <= 0:
            return self._bound(body_at(whole, low)) if count is ZERO else ZERO
        for step in (
            self._steps(lambda top: top.op == "sum") if whole.op == "sum" and whole.has_unknown else ()
        ):
            if (
                collected(step.span.at(step.subject, high)) is collected(whole)
                or step.subject.args[3] is whole.args[3]
            ):
                return self._at(self._once(step.subject, partial(self._linear, step)).bound, high)
        body = substitute(whole.args[-1], {whole.args[0]: self.index})
        if whole.op in ("sum", "least") and (drained := self._drained(whole.op, body, high)):
            return self._at(drained, high)
        self._horizon = high
        plain = self.on(body) if whole.op == "sum" and body.has_unknown and not self._waiting else None
        if plain and self._is_rough:
            self.termwise.append(
                IndexSpan(self.index, low, high).goal(Claim(body, "<~", self.paces.defined(plain, low)))
            )
        body = self._bound(body)
        if whole.op == "least":
            return self._at(body, high)
        parts = paces.parts(body)
        if whole.op == "greatest":
            return self._at(paces.total([*parts, *[Pace(part.weight) for part in parts]]), high)
        if whole.op in ("sum", "integral"):
            return self._at(paces.total(paces.accumulated(part, Pace()) for part in parts), high)
        if whole.op not in ("series", "tail_integral"):
            raise Undecided("no bound on a product is sought")
        return (
            self._at(paces.total(map(paces.tail, parts)), low)
            if low.varies
            else add(*[p.weight for p in parts])
        )

    def _drained(self, op: str, body: Term, last: Term) -> Term | None:
        for name in filter(None, (own.function for own in members(body))):
            for drain in drains_of(self._argument, self._rows, name):
                probe = drain.row.span.probe(self._argument)
                if bound := Drained(drain, self.paces, probe, self._bound, self._by_a_line).of(op, body):
                    self.drains[drain] = last
                    return bound
        return None

    def _at(self, bound: Term, value: Term) -> Term:
        """A shift changes no rate."""
        moving = [atom for atom, amount in linear(value).items() if amount and atom.varies]
        is_shifted = self._is_rough and len(moving) == 1 and not collected(value - moving[0]).varies
        return substitute(bound, {self.index: moving[0] if is_shifted else value})

    def _once(self, name: Term, solve: Callable[[], Solution]) -> Solution:
        if name in self._waiting:
            raise Undecided("the bounds go in a circle")
        if name not in self.solutions:
            self._waiting.append(name)
            try:
                self.solutions[name] = solve()
            finally:
                self._waiting.pop()
        return self.solutions[name]

    def _of_an_unknown(self, name: Term) -> Term:
        is_moving = any(index.varies for index in name.indices)
        ways = [self._by_a_recursion] * bool(name.function) + [self._by_a_line]
        for way in ways:
            with giving_way():
                bound = way(name)
                if way == self._by_a_recursion and self.index not in name.free:
                    self.read.append(name)
                return bound
        if is_moving:
            raise Undecided("no closed bound was found")
        return name

    def _by_a_line(self, name: Term) -> Term:
        """One that is no recursion."""
        argument = self._argument
        rooms = [gap(argument.fact(position)) for position in argument.facts]
        rooms = [own for room in rooms for own in (room,) if name in room.free]
        for row in self._rows if name.function else ():
            own = [m for m in members(row.room) if m.function is name.function and self.index in m.free]
            is_one_step = len(own) == 1 and (name.indices[0].varies or self._covers(row, name.indices[0]))
            for values in [values_matching([self.index], own[0], name)] if is_one_step and row.lines else ():
                rooms += [row.span.at(row.room, values[0])] if values else []
        if name not in self._waiting:
            self._waiting.append(name)
            try:
                for room in rooms:
                    with giving_way():
                        return self._isolated(name, room)
            finally:
                self._waiting.pop()
        raise Undecided("no line bounds it")

    def _covers(self, row: RecursionRow, value: Term) -> bool:
        return all(self._argument.seems(claim.substituted({self.index: value})) for claim in row.span.within)

    def _isolated(self, name: Term, room: Term) -> Term:
        for atom in [atom for atom in unknown_atoms(room) if name in (atom, *atom.args[:1])]:
            own = linear_in(room, atom)
            if own and not own[0].has_unknown and _is_a_loss(own[0]):
                value = self._bound(add(*summands(times(own[1], ONE / times(-ONE, own[0])))))
                return self._bound_root(value, atom)
        raise Undecided("the line does not bound it")

    def _bound_root(self, value: Term, atom: Term) -> Term:
        if atom.op != "pow":
            return value
        return add(
            *[self.paces.term(self.paces.raised(own, ONE / atom.args[1])) for own in self.paces.parts(value)]
        )

    def _by_a_recursion(self, name: Term) -> Term:
        assert name.function
        if name.indices[0].varies and self.index not in name.free:
            self._horizon = name.indices[0]
        solution = self._once(name.function, partial(self._solved, name.function))
        subject = solution.step.subject
        for atom in unknown_atoms(subject):
            for pattern in [own for own in members(atom) if own.function is name.function][:1]:
                own, at = linear_in(subject, atom), partial(solution.step.span.at, pattern)
                values = values_matching([self.index], pattern, name)
                values = values or tuple(value for value in variables(*name.indices) if at(value) is name)
                if values and own and values[0].varies:
                    bound = add(*[part / own[0] for part in summands(solution.bound)])
                    return self._at(self._bound_root(bound, atom), values[0])
        raise Undecided("the recursion is not about this member")

    def _steps(self, is_wanted: Callable[[Term], bool]) -> Iterator[RecursionStep]:
        return (step for step in steps_of(self._argument, self._rows, UPPER) if is_wanted(step.subject))

    def _solved(self, function: Term) -> Solution:
        """On its own if the others that it feels have bounds, and else within a weighted sum."""
        ways: list[Callable[[], Solution]] = []
        for row, top in solved_rows(self._argument, self._rows, UPPER):
            if function in top.free and top.op != "sum":
                ways += (partial(way, row, top) for way in (self._alone, self._with_powers))
        steps = self._steps(lambda subject: function in subject.free and subject.op != "sum")
        later: Iterator[Callable[[], Solution]] = (partial(self._linear, step) for step in steps)
        for way in chain(ways, later):
            with giving_way():
                return way()
        raise Undecided("no recursion was solved")

    def _alone(self, row: RecursionRow, top: Term) -> Solution:
        lead, rest = linear_in(row.room, top) or (ZERO, ZERO)
        earlier = []
        for atom in row.atoms:
            by = lag(top, atom, row.span)
            if atom is not top and (by or (top.function and atom.function is top.function)):
                weight, rest = linear_in(rest, atom) or (atom, rest)
                earlier.append((place(atom, self.index) or ZERO, times(weight, ONE / times(-ONE, lead))))
        weights = [weight for _, weight in earlier]
        if not earlier or place(top, self.index) is not self.index or any(w.has_unknown for w in weights):
            raise Undecided("it is not linear")
        source = times(rest, ONE / times(-ONE, lead))
        if any(m.function in top.free and self.index in m.free for m in members(source)):
            raise Undecided("it is not linear")
        return self._linear(RecursionStep(row, top, UPPER, tuple(earlier), source))

    def _start(self, step: RecursionStep) -> Term:
        return add(*dict.fromkeys(map(self._bound, Beginning(self._argument, step).starts)))

    def _linear(self, step: RecursionStep) -> Solution:
        probe = step.span.probe(self._argument)
        is_continuous = any(row.lines <= step.row.lines for row in self._in_time)
        earlier = tuple((own, substitute(self._bound(w), self._hidden)) for own, w in step.earlier)
        gains = [part for part in summands(step.source) if not probe.seems(Claim(part, "<=", ZERO))]
        source = substitute(add(*map(self._bound, gains)), self._hidden)
        horizon = step.span.last or self._horizon
        solver = LinearSolver(
            self.paces, probe, is_continuous, self._form, lambda d: self._is_within(d * horizon, ONE)
        )
        start = substitute(self._start(step), self._hidden)
        bound = solver.bound(replace(step, earlier=earlier), start, source)
        self.provisos += solver.provisos
        return Solution(step, bound)

    def _with_powers(self, row: RecursionRow, top: Term) -> Solution:
        probe = row.span.probe(self._argument)
        found = powers_of(row, top, UPPER) or near_zero(row, top, UPPER, self.paces, probe)
        if not found:
            raise Undecided("it has no powers of its members")
        start = self._start(found.step)
        bound = bound_with_powers(found, start, self.paces, probe, lambda step: self._linear(step).bound)
        return Solution(found.step, bound)


def _provisos(line: Hypothesis) -> tuple[Claim, ...]:
    """Those on the scales alone, which hold for all of its indices or for none."""
    are_shared = all(
        not own.has_unknown and own.free.isdisjoint(line.indices) for own in sides(*line.provided)
    )
    return line.provided if are_shared else ()


def _is_a_total(term: Term) -> bool:
    return term.op in ("sum", "series", "integral", "tail_integral")


def _is_a_loss(term: Term) -> bool:
    first = factors_of(term)[0]
    return first.op == "number" and first.value < 0
