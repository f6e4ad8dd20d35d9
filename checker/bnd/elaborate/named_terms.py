r"""Named terms to quantities. Those that differ only where one of them has an index are one sequence.

`\|x_{k+1} - x_k\|` has the pattern `\|x_□ - x_□\|`, which `\|x_1 - x_0\|` fits.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.elaborate.draft import Draft
from bnd.elaborate.scope import Lack, Symbol, Undeclared, suggestion
from bnd.elaborate.subscripts import (
    IMPLICIT_INDICES,
    LAST_INDICES,
    Letters,
    names_among,
    places,
    require_commas,
    source,
    with_single_digits,
    without_a_range,
    word_or_index,
)
from bnd.elaborate.term_signs import doubtful_sign, is_probability, term_sign, upper_end
from bnd.kernel.region import ANY, NONNEGATIVE
from bnd.syntax.named_terms import (
    BAR,
    CLOSING,
    NORM,
    OPENING,
    RANGED,
    SEPARATORS,
    Atom,
    after_group,
    atoms,
    identity,
    with_plain_scripts,
)
from bnd.syntax.names import pattern
from bnd.syntax.tree import Choose, Expression, Indexed, Name
from bnd.syntax.walk import mentions

Indices = Mapping[str, bool | None]  # those in scope, and whether each is an integer
# Reads text as an index. None, unless it is made of numbers, these indices, parameters and scales.
IndexReader = Callable[[str, Span, Indices], Expression | None]

_FORMULA, _LETTER = "□", "▫"  # the holes of a pattern: all between two separators, or one atom


@dataclass(eq=False, slots=True)
class _Occurrence:
    node: Indexed
    text: str
    atoms: list[Atom]
    indices: Indices
    role: str  # the first word of a claim or a declaration
    sign: int
    holes: list[slice] = field(default_factory=list)

    @property
    def general(self) -> list[Atom]:
        """Its atoms, with nothing known of those in its holes."""
        inside = {place for hole in self.holes for place in range(hole.start, hole.stop)}
        return [Atom(_LETTER, a.start, a.end) if n in inside else a for n, a in enumerate(self.atoms)]


class _Shift(NamedTuple):
    """A hole that is always `by` more than the hole `source`."""

    source: int
    by: int


class NamedTerms:
    def __init__(self, draft: Draft, read_index: IndexReader, block_indices: set[str]) -> None:
        self.draft, self.scope, self.read_index = draft, draft.scope, read_index
        self.letters = sorted((IMPLICIT_INDICES | block_indices) - set(self.scope.names))
        self._block_indices = block_indices - set(self.scope.names)
        self.occurrences: list[_Occurrence] = []
        self.shared_parts: dict[Span, str] = {}  # of the extremes that are named terms

    @property
    def declared(self) -> set[str]:
        return {own.node.head.name for own in self.occurrences if own.role in ("quantity", "real")}

    def note(self, text: str, span: Span, indices: Indices, role: str, sign: int = ANY) -> Indexed:
        """The node is filled in by `settle`."""
        text = with_plain_scripts(" ".join(text.split()))
        parts = Letters(indices, self.scope.names.__contains__).spelt(atoms(text))
        last = pattern(r"_([A-Za-z])([A-Za-z]{1,2})$").search(text)
        if last and all(letter in self.scope.names or letter in indices for letter in last[2]):
            whole, first, rest = text[: last.start()], last[1], last[2]
            message = f"`{text}` has two readings: a subscript `{first}{rest}`, or a factor `{rest}`"
            raise InputError(span, message, f"write `{whole}_{{{first}{rest}}}` or `{whole}_{first} {rest}`")
        if role not in ("show", "quantity", "real"):
            self._require_fixed([atom for atom in parts if atom.name not in indices], span)
        for atom in parts if not role else ():  # a `let` is out of reach of the indices of other lines
            if atom.name in self._block_indices and atom.name not in indices:
                raise without_a_range(Name(span, atom.name), atom.run)
        for atom, after in pairwise(parts):
            if after.text in ("'", "_{") and any(index.startswith(f"{atom.name}_") for index in indices):
                message = "in a named term, an index cannot have a prime or a subscript of its own"
                raise InputError(span, message, "rename the index to one letter")
        node = Indexed(span, Name(span, ""), ())
        self.occurrences.append(_Occurrence(node, text, parts, indices, role, sign))
        return node

    def _require_fixed(self, parts: Sequence[Atom], span: Span) -> None:
        """A given is used at several values of its slack, and is fixed before a parameter is chosen."""
        waiting = names_among(parts, self.scope.names)
        chosen = [
            binding.name.name
            for line in self.draft.source.lines
            if isinstance(line, Choose)
            for binding in line.bindings
        ]
        for name in waiting:
            symbol = self.scope.names[name]
            run = next((atom.run for atom in parts if atom.name == name and atom.run.isalpha()), "")
            or_word = rf"; if `{run}` is a word, write `\mathrm{{{run}}}`" * bool(run)
            if symbol.role == "slack":
                message = f"this term would be another for each value of the slack `{name}`"
                raise InputError(span, message, f"declare `{name}` with `param`{or_word}")
            if symbol.role == "param" and name in chosen:
                message = f"`{name}` is chosen after the givens' constants, so a given cannot mention it"
                raise InputError(span, message, f"declare `{name}` as a scale{or_word}")
            inner = dict.fromkeys(own.name for own in mentions(symbol.let.value)) if symbol.let else {}
            waiting += [own for own in inner if own in self.scope.names and own not in waiting]

    def settle(self) -> Iterator[tuple[Indexed, Indices]]:
        """Declares a symbol for each term. Yields the members whose first index is a subscript."""
        self._settle_words()
        self._settle_derivatives()
        patterns = {tuple(self._pattern(o, 0, len(o.atoms))): None for o in self.occurrences if o.indices}
        general = sorted(_with_joins(list(filter(_holes, patterns))), key=_holes, reverse=True)
        groups: dict[str, tuple[tuple[str, ...], list[_Occurrence]]] = {}
        for occurrence in self.occurrences:
            with self.draft.attempt():
                shape = self._shape(occurrence, general)
                groups.setdefault(identity(list(shape)), (shape, []))[1].append(occurrence)
        stated = [group[0].text for _, group in groups.values() if any(o.role != "show" for o in group)]
        for shape, group in groups.values():
            with self.draft.attempt():
                if all(occurrence.role == "show" for occurrence in group):
                    first = group[0]
                    self._require_declared_index(first, general)
                    hint = suggestion(first.text, stated) or "state its bound with `given`"
                    raise Undeclared(
                        Lack("term", ""), first.node.span, f"nothing is known of `{first.text}`", hint
                    )
                if "_{#1" in self._declare(shape, group).template:
                    yield from ((occurrence.node, occurrence.indices) for occurrence in group)

    def _require_declared_index(self, occurrence: _Occurrence, general: list[tuple[str, ...]]) -> None:
        """`x_N` would be a member of `x_k`, if N were declared."""
        letters = LAST_INDICES.difference(self.scope.names)
        trial = replace(occurrence, indices={**dict.fromkeys(letters), **occurrence.indices})
        if any(self._fits(trial, shape) for shape in general):
            for atom in (atom for atom in occurrence.atoms if atom.name in letters):
                raise self.scope.unknown(Name(occurrence.node.span, atom.name))

    def _settle_words(self) -> None:
        """`cost_t` moves with t in any case, and `cost_0`, where there is no t, shows it to be a word."""
        words = set()
        for occurrence, atom in ((o, atom) for o in self.occurrences for atom in o.atoms if atom.hides):
            k = atom.hides
            is_outside = any(
                k not in other.indices and any(a.run == atom.run for a in other.atoms)
                for other in self.occurrences
            )
            moves = "_" not in atom.run and any(a.name == k and not a.hides for a in occurrence.atoms)
            if not moves or (is_outside and k in self.scope.names):
                raise word_or_index(occurrence.node.span, atom)
            words |= {atom.run} if is_outside else set()
        for occurrence in self.occurrences if words else ():
            letters = Letters(occurrence.indices, lambda name: name in words or name in self.scope.names)
            occurrence.atoms = letters.spelt(atoms(occurrence.text))

    def _settle_derivatives(self) -> None:
        """The subscript of `u_t(t)` is no index, if the block has `u_t(0)` where there is no t."""
        apart = {
            label
            for occurrence in self.occurrences
            for label, _ in _one_letter_subscripts(occurrence.atoms)
            if label[1] not in occurrence.indices and label[1] not in self.scope.names
        }
        for occurrence in self.occurrences if apart else ():
            parts = occurrence.atoms
            own = [n for label, inside in _one_letter_subscripts(parts) if label in apart for n in inside]
            free = {atom.name for n, atom in enumerate(parts) if n not in own and parts[n - 1].text != "_{"}
            for position in own:
                t = parts[position].name
                if occurrence.indices.get(t) is False and t in free:
                    parts[position] = parts[position]._replace(name="")

    def _shape(self, occurrence: _Occurrence, general: list[tuple[str, ...]]) -> tuple[str, ...]:
        """`a_{12}` is a member of `a_k` or of `a_{ij}`, whichever the block has."""
        own = occurrence.atoms
        parted = replace(occurrence, atoms=with_single_digits(own))
        shapes = (shape for shape in general if len(parted.atoms) > len(own) and _LETTER in shape)
        other = next((s for s in shapes if self._fits(parted, s) and _parts_a_number(parted)), None)
        shape = next((shape for shape in general if self._fits(occurrence, shape)), None)
        if other and shape:
            message = f"`{occurrence.text}` has two readings: its digits are one index, or several"
            hint = "put commas between indices throughout, as in `a_{i,j}` and `a_{1,2}`"
            raise InputError(occurrence.node.span, message, hint)
        if other:
            occurrence.atoms = parted.atoms
            self._fits(occurrence, other)
        return other or shape or tuple(atom.text for atom in own)

    def _pattern(self, occurrence: _Occurrence, start: int, end: int) -> Iterator[str]:
        """Each of the largest formulas that hold an index becomes a hole."""
        parts, position = occurrence.atoms, start
        while position < end:
            stop = min(_segment_end(parts, position), end)
            segment = parts[position:stop]
            if _mentions(segment, occurrence.indices) and self._index(occurrence, position, stop):
                yield _FORMULA
                position = stop
            while position < stop:
                after = after_group(parts, position)
                yield _LETTER if parts[position].name in occurrence.indices else parts[position].text
                if after > position + 1:
                    yield from self._pattern(occurrence, position + 1, after - 1)
                    yield parts[after - 1].text
                position = after
            if position < end:
                yield parts[position].text
                position += 1

    def _index(
        self, occurrence: _Occurrence, start: int, stop: int, more: Iterable[str] = ()
    ) -> Expression | None:
        parts = occurrence.atoms[start:stop]
        if not parts or (parts[0].text in OPENING and after_group(parts, 0) == len(parts)):
            return None  # the brackets of `x^{(k)}` stay in its name
        is_subscript = occurrence.atoms[start - 1].text in ("_{", "[", ",")
        if is_subscript and len(places(parts)) > 1:
            return None
        span = occurrence.node.span
        formula = self.read_index(source(parts), span, {**dict.fromkeys(more), **occurrence.indices})
        if formula and occurrence.atoms[start - 1].text == "_{":
            require_commas(parts, occurrence.indices, span)
        return formula

    def _fits(self, occurrence: _Occurrence, shape: Sequence[str]) -> bool:
        parts, position, holes = occurrence.atoms, 0, []
        for expected in shape:
            if position == len(parts):
                return False
            stop = _segment_end(parts, position) if expected == _FORMULA else position + 1
            if expected in (_FORMULA, _LETTER):
                holes.append(slice(position, stop))
            elif parts[position].text != expected or parts[position].name in occurrence.indices:
                return False
            position = stop
        values = [self._index(occurrence, hole.start, hole.stop, self.letters) for hole in holes]
        if position < len(parts) or not all(values):
            return False
        if occurrence.role not in ("quantity", "real"):
            for atom in (atom for hole in holes for atom in parts[hole]):
                if atom.name in self.letters and atom.name not in occurrence.indices:
                    raise without_a_range(Name(occurrence.node.span, atom.name), atom.run)
        occurrence.holes, occurrence.node.args = holes, tuple(filter(None, values))
        return True

    def _declare(self, shape: Sequence[str], group: list[_Occurrence]) -> Symbol:
        first = next((occurrence for occurrence in group if occurrence.indices), group[0])
        shifts = _shifts(group)
        kept = [place for place, shift in enumerate(shifts) if shift.source == place]
        name = _template(first, [_Shift(kept.index(own) + 1, by) for own, by in shifts])
        sign = term_sign(first.text, first.general, self.scope.names) & first.sign
        symbol = Symbol(name, "sequence" if kept else "quantity", first.node.span, sign=sign)
        symbol.template, symbol.arity = name if kept else "", len(kept)
        symbol.is_probability = is_probability(first.text, first.atoms)
        for occurrence in group:
            node = occurrence.node
            node.head.name, node.args = name, tuple(node.args[place] for place in kept)
            if occurrence.role == "quantity":
                self._require_general(occurrence, kept, first)
                symbol.sign = NONNEGATIVE
            if sign == ANY and term_sign(occurrence.text, occurrence.atoms, self.scope.names) != ANY:
                symbol.unsigned_members += (node,)
        is_always_unsigned = first.general[0].text in (NORM, BAR) or symbol.is_probability
        if (
            (sign != ANY or symbol.unsigned_members)
            and not is_always_unsigned
            and all(occurrence.role != "quantity" for occurrence in group)
        ):
            symbol.upper_ends = tuple(atom.name for own in group for atom in upper_end(own.atoms))
            if any(symbol.upper_ends) and any(occurrence.role == "real" for occurrence in group):
                symbol.sign, symbol.upper_ends, symbol.unsigned_members = ANY, (), ()
        doubt = doubtful_sign(first.text, first.general, self.scope.names)
        if symbol.unsigned_members and any(map(_has_a_step_above, group)):
            symbol.unsigned_members = ()
            doubt = f"`{first.text}` has two readings: with a power, or with a step; state its sign"
        if symbol.sign == ANY and all(occurrence.role != "real" for occurrence in group):
            symbol.doubtful_sign = doubt
        if part := self._part_spoken_of(first):
            symbol.lost_link = (
                f"`{first.text}` is only a name here, with no link to `{part}`; "
                "give it a range, or state the link with `given`"
            )
        return self.scope.declare(name, symbol)

    def _part_spoken_of(self, whole: _Occurrence) -> str:
        """Under a sum, an extreme or an integral: a function of its variable, or a norm that others bound."""
        start = next((n for n, atom in enumerate(whole.atoms) if atom.text in RANGED), len(whole.atoms))
        parts, names = whole.atoms[start:], self.scope.names
        for head, bracket, first in zip(parts, parts[1:], parts[2:], strict=False):
            is_bound = first.name and first.name not in names and first.name not in whole.indices
            if is_bound and bracket.text in ("(", "[", "_{") and self.scope.sequence(head.name):
                return head.name
        inside = " ".join(atom.text for atom in parts[1:])
        for other in (other for other in self.occurrences if parts and other.holes):
            shape = (".+" if atom.text == _LETTER else re.escape(atom.text) for atom in other.general)
            if re.search(" ".join(own for own, _ in groupby(shape)), inside):
                return other.text
        return self.shared_parts.get(whole.node.span, "")

    def _require_general(self, declared: _Occurrence, kept: list[int], example: _Occurrence) -> None:
        """The sign is that of the whole sequence, so the declaration has to speak of all its members."""
        bases = [_offset(declared.atoms[declared.holes[place]])[0] for place in kept]
        if len(set(bases)) < len(bases) or not all(base.strip("\\ ").isidentifier() for base in bases):
            message = f"`{declared.text}` is only some of the members of a sequence, which has one sign"
            hint = f"give each index a letter, as in `{example.text}`, or write `given {declared.text} >= 0`"
            raise InputError(declared.node.span, message, hint)


def _one_letter_subscripts(parts: list[Atom]) -> Iterator[tuple[tuple[str, str], range]]:
    """Those such as `u_t` and `u_{tt}`, each with its stem and its letter, and where that stands."""
    for start in (n for n, atom in enumerate(parts) if n and atom.text == "_{"):
        inside = range(start + 1, after_group(parts, start) - 1)
        if len({parts[position].name for position in inside}) == 1:
            yield (parts[start - 1].text, parts[start + 1].name), inside


def _has_a_step_above(occurrence: _Occurrence) -> bool:
    """As in `X^{n+1}` and `X^0`, which are seldom powers."""
    above = [hole for hole in occurrence.holes if occurrence.atoms[hole.start - 1].text == "^{"]
    offsets = [_offset(occurrence.atoms[hole]) for hole in above]
    return any(abs(by) == 1 or (base, by) == ("", 0) for base, by in offsets)


def _parts_a_number(occurrence: _Occurrence) -> bool:
    """Whether two of its holes are digits that touch, in a subscript."""
    parts = occurrence.atoms
    openers = [n for n, atom in enumerate(parts) if atom.text == "_{"]
    return any(
        (parts[a.start].text + parts[b.start].text).isdigit()
        and parts[a.start].end == parts[b.start].start
        and any(n < a.start < after_group(parts, n) for n in openers)
        for a, b in pairwise(occurrence.holes)
    )


def _holes(shape: Sequence[str]) -> int:
    return shape.count(_FORMULA) + shape.count(_LETTER)


def _with_joins(shapes: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Patterns that one term could fit must be one sequence, so each also gets the holes of the others."""
    joins: list[tuple[str, ...]] = []
    for shape in shapes:
        for other in (*joins, *shapes):
            shape = _joined(shape, other) or shape
        joins.append(shape)
    return list(dict.fromkeys((*joins, *shapes)))


def _joined(*shapes: tuple[str, ...]) -> tuple[str, ...] | None:
    both = [[Atom(text, 0, 0) for text in shape] for shape in shapes]
    places, joined = [0, 0], []
    while all(place < len(shape) for place, shape in zip(places, shapes, strict=True)):
        texts = [shape[place] for place, shape in zip(places, shapes, strict=True)]
        if _FORMULA in texts:
            places = [_segment_end(parts, place) for parts, place in zip(both, places, strict=True)]
        elif _LETTER in texts or texts[0] == texts[1]:
            places = [place + 1 for place in places]
        else:
            return None
        joined.append(next(text for text in (_FORMULA, _LETTER, texts[0]) if text in texts))
    return tuple(joined) if places == list(map(len, shapes)) else None


def _mentions(parts: Sequence[Atom], indices: Container[str]) -> bool:
    return any(atom.name in indices for atom in parts)


def _segment_end(parts: list[Atom], position: int) -> int:
    while position < len(parts) and parts[position].text not in SEPARATORS | CLOSING:
        position = after_group(parts, position)
    return position


def _offset(parts: Sequence[Atom]) -> tuple[str, int]:
    """`k + 1` is ("k", 1), and `3` is ("", 3)."""
    text = identity([atom.text for atom in parts])
    match = pattern(r"(?:(.*[^-+*/]|)(?=[-+])|)([-+]?[0-9]{1,9}) ").fullmatch(text)
    return (match[1] or "", int(match[2])) if match else (text, 0)


def _shifts(group: list[_Occurrence]) -> list[_Shift]:
    """Holes that always move together are one index: the lowest of them."""
    table = [[_offset(o.atoms[hole]) for hole in o.holes] for o in group]
    places = range(len(table[0]))

    def move_together(a: int, b: int) -> bool:
        return all(row[a][0] == row[b][0] for row in table) and len({r[a][1] - r[b][1] for r in table}) == 1

    sources = [min((b for b in places if move_together(a, b)), key=lambda b: table[0][b][1]) for a in places]
    return [_Shift(own, table[0][place][1] - table[0][own][1]) for place, own in enumerate(sources)]


def _template(occurrence: _Occurrence, shifts: list[_Shift]) -> str:
    """The text as it was typed, with `#1` or `#1+1` for each hole."""
    text = occurrence.text
    holes = zip(occurrence.holes, shifts, strict=True)
    for hole, (own, by) in sorted(holes, key=lambda pair: -occurrence.atoms[pair[0].start].start):
        start, end = occurrence.atoms[hole][0].start, occurrence.atoms[hole][-1].end
        filler = f"#{own}{by:+}" if by else f"#{own}"
        opener = next((a for a in reversed(occurrence.atoms[: hole.start]) if a.text in OPENING), None)
        if opener and text[opener.start : opener.end] in ("_", "^") and not text[opener.end : start].strip():
            closer = occurrence.atoms[hole.stop]
            filler = f"{{{filler}}}" if closer.start == closer.end else filler
        text = text[:start] + filler + " " * text[end : end + 1].isdigit() + text[end:]
    return text
