"""Whether a range such as `t >= 1` or `0 < h <= 1`, which does not say, is of integers or of reals.

The firmest sign decides first, and each range that is settled is evidence for the others.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from bnd.diagnostics import Edit, Fix, InputError
from bnd.elaborate.derivatives import differentiates_in
from bnd.elaborate.edits import after, before, gap
from bnd.elaborate.index_places import (
    ARGUMENT,
    COUNTED,
    COUNTERS,
    SLOPE,
    STEP,
    SUBSCRIPT,
    TIMES,
    IndexPlace,
    index_places,
)
from bnd.elaborate.subscripts import IMPLICIT_INDICES
from bnd.elaborate.unknowns import Unknowns
from bnd.syntax import tree
from bnd.syntax.tree import Binder, Expression, Name, Number, Operation, Range
from bnd.syntax.walk import descendants, formulas, mentions


class _Ranged(NamedTuple):
    over: Range
    nodes: list[Expression]  # all that its index can stand in
    is_dummy: bool  # of a binder


class _Question(NamedTuple):
    ranged: _Ranged
    letter: str
    places: list[IndexPlace]

    def has(self, *forms: str) -> bool:
        return any(place.form in forms for place in self.places)

    @property
    def scripts(self) -> list[IndexPlace]:
        return [place for place in self.places if place.form in (SUBSCRIPT, COUNTED, STEP)]


class IndexKinds:
    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns, self.scope = unknowns, unknowns.scope
        # Whether it is an integer, for each range that has been settled.
        self._stems: dict[tuple[tuple[str, int], str], set[bool]] = defaultdict(set)  # with a letter, or ""
        self._letters: dict[str, set[bool]] = defaultdict(set)
        self._real_dummies: set[str] = set()
        self._rules: tuple[Callable[[_Question], bool | None], ...] = (
            self._by_its_sequences,
            self._by_a_step,
            self._by_narrow_ends,
            self._by_square_brackets,
            self._by_its_letter,
            self._by_its_ends,
            self._by_custom,
        )

    def of_a_for(self, over: Range, line: tree.Assert) -> bool:
        kind = over.integer if over.integer is not None else self._kind(self._in_a_line(over, line))
        if kind is None:
            k = over.index.name
            hint = f"write `for {k} = 1..inf` or `for {k} in [1, inf)`, with its ends"
            raise _two_readings(over, hint).offering(*_rewritings(over))
        return kind

    def of_a_binder(self, node: Binder) -> bool:
        r"""That of `\sup_{t \ge 0} w(t)` is a real, unless the block says otherwise."""
        over, k = node.over, node.index.name
        if over.integer is not None:
            return over.integer
        ranged = self._in_a_binder(node)
        kind = self._kind(ranged)
        if kind is None and self.is_subscript(k, ranged.nodes):
            word = "sup" if node.op == "max" else "inf"
            hint = rf"write `{node.op}({k} = 1..n, ...)` or `\{word}_{{{k} \in [0, T]}}`, with its ends"
            raise _two_readings(over, hint)
        return bool(kind)

    def is_subscript(self, index: str, nodes: Iterable[Expression]) -> bool:
        return any(own.form not in (ARGUMENT, SLOPE) for own in index_places(index, nodes, self.unknowns))

    def _in_a_line(self, over: Range, line: tree.Assert) -> _Ranged:
        return _Ranged(over, self._nodes(root for root, _ in formulas(line)), False)

    def _in_a_binder(self, node: Binder) -> _Ranged:
        return _Ranged(node.over, self._nodes([node.body]), True)

    def _nodes(self, roots: Iterable[Expression]) -> list[Expression]:
        applied = self.unknowns.derivatives.applied
        return [applied.get(id(node), node) for root in roots for node in descendants(root)]

    def _kind(self, ranged: _Ranged) -> bool | None:
        stated = self._stated(ranged)
        if stated and self._is_real_in_another_line(ranged):
            return None
        if stated is not None or ranged.over.index.name in IMPLICIT_INDICES:
            return stated
        if id(ranged.over.index) in self._settled:
            return self._settled[id(ranged.over.index)]
        question = self._question(ranged)  # between bars, which are parsed anew each time
        answers = (rule(question) for rule in self._rules)
        return self._vetted(question, next((kind for kind in answers if kind is not None), None))

    def _is_real_in_another_line(self, ranged: _Ranged) -> bool:
        """As k is for `w(k)`, after `for k in [0, 1]`."""
        others = self._real_ranges.get(ranged.over.index.name, ())
        stems = {place.stem for other in others for place in self._question(other).places}
        return bool(stems) and any(place.stem in stems for place in self._question(ranged).places)

    @cached_property
    def _real_ranges(self) -> dict[str, list[_Ranged]]:
        """Those of the `for`s that say so, by their letter."""
        found = defaultdict(list)
        for line in (line for line in self.unknowns.lines if isinstance(line, tree.Assert)):
            for over in (over for over in line.ranges if over.integer is False):
                found[over.index.name].append(self._in_a_line(over, line))
        return found

    def _stated(self, ranged: _Ranged) -> bool | None:
        over, k = ranged.over, ranged.over.index.name
        if over.integer is not None:
            return over.integer
        if any(differentiates_in(k, node) for node in ranged.nodes):
            return False
        return True if k in IMPLICIT_INDICES and not self._is_unfit_for_integers(over) else None

    def _question(self, ranged: _Ranged) -> _Question:
        k = ranged.over.index.name
        return _Question(ranged, k, list(index_places(k, ranged.nodes, self.unknowns)))

    @cached_property
    def _settled(self) -> dict[int, bool | None]:
        """By the identity of the index."""
        lines = (line for line in self.unknowns.lines if isinstance(line, tree.Assert))
        found = [self._in_a_line(over, line) for line in lines for over in line.ranges]
        found += [self._in_a_binder(node) for node, _ in self.unknowns.nodes if isinstance(node, Binder)]
        settled: dict[int, bool | None] = {}
        waiting = []
        for question in map(self._question, found):
            if (kind := self._stated(question.ranged)) is not None:
                self._learn(question, kind)
            elif question.letter not in IMPLICIT_INDICES:
                waiting.append(question)
        while answers := self._firmest(waiting):
            for question, kind in answers:
                settled[id(question.ranged.over.index)] = own = self._vetted(question, kind)
                if own is not None:
                    self._learn(question, own)
            waiting = [question for question in waiting if id(question.ranged.over.index) not in settled]
        return settled

    def _firmest(self, questions: list[_Question]) -> list[tuple[_Question, bool]]:
        for rule in self._rules:
            if answers := [(own, kind) for own in questions if (kind := rule(own)) is not None]:
                return answers
        return []

    def _learn(self, question: _Question, kind: bool) -> None:
        if question.ranged.is_dummy and not kind:
            self._real_dummies.add(question.letter)
        else:
            self._letters[question.letter].add(kind)
        for place in (place for place in question.places if place.form != SLOPE):
            self._stems[place.stem, question.letter].add(kind)
            # `\|u_j\|` says little of `\|u_t\|`.
            if not (kind and place.in_a_term) or place.form == STEP:
                self._stems[place.stem, ""].add(kind)

    def _vetted(self, question: _Question, kind: bool | None) -> bool | None:
        """None where the ends speak against integers."""
        over = question.ranged.over
        is_positive = _is_open_at_zero(over) and question.letter not in COUNTERS | TIMES
        return None if kind and (is_positive or self._is_unfit_for_integers(over)) else kind

    def _by_its_sequences(self, question: _Question) -> bool | None:
        k, scripts = question.letter, question.scripts
        if question.has(SLOPE) and (k == "t" or question.has(ARGUMENT)):
            return False
        if any(self._stems[own.stem, ""] | self._stems[own.stem, k] == {True} for own in scripts):
            return True
        if any(own.form == STEP and False not in self._stems[own.stem, ""] for own in scripts):
            return None
        with_its_letter = set().union(*[self._stems[own.stem, k] for own in question.places])
        is_real = any(False in self._stems[own.stem, ""] for own in question.places)
        if len(with_its_letter) == 1 and not (is_real and True in with_its_letter):
            return with_its_letter.pop()
        return False if is_real and not with_its_letter and not (scripts and k in COUNTERS) else None

    def _by_a_step(self, question: _Question) -> bool | None:
        return question.has(STEP) or None

    def _by_narrow_ends(self, question: _Question) -> bool | None:
        over = question.ranged.over
        low, high = _value(over.low), _value(over.high)
        is_narrow = self._is_unfit_for_integers(over) or (high == 1 and low in (0, -1))
        return False if is_narrow and not question.has(COUNTED) else None

    def _by_square_brackets(self, question: _Question) -> bool | None:
        return question.has(COUNTED) or None

    def _by_its_letter(self, question: _Question) -> bool | None:
        """The variable of an integral says nothing of a subscript."""
        kinds = self._letters[question.letter]
        if question.scripts:
            return next(iter(kinds)) if len(kinds) == 1 else None
        return False if True not in kinds and (kinds or question.letter in self._real_dummies) else None

    def _by_its_ends(self, question: _Question) -> bool | None:
        over = question.ranged.over
        if question.letter in COUNTERS:
            return bool(question.scripts) or None
        names = [name.name for end in (over.low, over.high) if end for name in mentions(end)]
        if any(map(self._is_real_index, names)):
            return False
        if question.scripts and any(map(self._is_integer, names)):
            return True
        end = self.scope.names.get(over.high.name) if isinstance(over.high, Name) else None
        is_real_end = end and not end.let and not (end.role == "large" and question.scripts)
        is_a_time = is_real_end and question.letter in TIMES and _value(over.low) == 0
        is_real = is_a_time or _is_open_at_zero(over)
        return False if is_real and not any(map(self._is_integer, names)) else None

    def _by_custom(self, question: _Question) -> bool | None:
        """Rounds are counted from 1, or up to an integer."""
        over, nodes = question.ranged.over, [node for node, _ in self.unknowns.nodes]
        is_an_argument = any(place.stem[0].endswith("()") for place in question.places)
        if question.letter not in TIMES or not question.scripts or is_an_argument:
            return None
        low, high = _value(over.low), _value(over.high)
        ends = (name for name, symbol in self.scope.names.items() if symbol.integer)
        reached = (place.stem for n in ends for place in index_places(n, nodes, self.unknowns))
        is_from_one = low is not None and low >= 1 and not over.excludes_low and high != low + 1
        return is_from_one or not {place.stem for place in question.scripts}.isdisjoint(reached) or None

    def _is_real_index(self, name: str) -> bool:
        kinds = self._letters[name] or {name not in self._real_dummies}
        return name not in self.scope.names and kinds == {False}

    def _is_integer(self, name: str) -> bool:
        symbol = self.scope.names.get(name)
        return symbol.integer if symbol else self._letters[name] == {True}

    def _is_unfit_for_integers(self, over: Range) -> bool:
        """As `0 < h <= 1` is, which has just one, and `p >= 3/2`."""
        low, high = _value(over.low), _value(over.high)
        if any(end is not None and end.denominator > 1 for end in (low, high)):
            return True
        symbol = self.scope.names.get(over.high.name) if isinstance(over.high, Name) else None
        if symbol and symbol.role == "small":
            return True
        is_open = over.excludes_low or over.excludes_high
        return is_open and low is not None and high is not None and high - low == 1


def _value(node: Expression | None) -> Fraction | None:
    """Of a number as it is written, such as `-1/2`."""
    if not isinstance(node, Operation):
        return node.value if isinstance(node, Number) else None
    first, last = _value(node.args[0]), _value(node.args[-1])
    if first is None or last is None:
        return None
    return {"group": first, "neg": -first, "/": first / last if last else None}.get(node.op)


def _is_open_at_zero(over: Range) -> bool:
    return over.excludes_low and _value(over.low) == 0


def _two_readings(over: Range, hint: str) -> InputError:
    message = f"this has two readings: each integer `{over.index.name}` in this range, or each real"
    return InputError(over.span, message, hint)


def _rewritings(over: Range) -> Iterator[Fix]:
    """For the forms `k >= a` and `a <= k <= b`."""
    index, low, high = over.index, over.low, over.high
    k, is_led = index.typed or index.name, index.span < low.span
    if low.span == over.span or index.span[1:3] < over.span[1:3] or (high and high.span < low.span):
        return
    whole = " = " + "floor(" * over.excludes_low, ") + 1" * over.excludes_low + ".."
    whole_end = ("ceil(", ") - 1") if over.excludes_high else ("", "")
    real, real_end = (" in " + "[("[over.excludes_low], ", "), ("", "])"[over.excludes_high or not high])
    for noun, (start, middle), (opener, closer) in (("integer", whole, whole_end), ("real", real, real_end)):
        edits = [Edit(gap(index.span, low.span), start) if is_led else before(low.span, k + start)]
        if high:
            edits += [Edit(gap(low.span, high.span), middle + opener), after(high.span, closer)]
        else:
            last = low if is_led else index
            edits += [Edit(gap(low.span, after(last.span, "").span), f"{middle}inf{closer}")]
        yield Fix(f"For each {noun} `{k}`", tuple(edits))
