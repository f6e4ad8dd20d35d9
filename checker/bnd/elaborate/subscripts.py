"""The one reader of subscripts and runs of letters, for plain names and for named terms alike.

A letter that is an index in scope is that index, whatever the letters around it spell. Only the user makes
a word of it: by setting it upright, by declaring it, or by writing one of the language's own words.

To take a word's letter for an index can only lose a proof, since a constant is a sequence too. So the look of
a run decides only between that reading and an error that shows both.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.elaborate.scope import Lack, Undeclared
from bnd.limits import MAX_DIGITS
from bnd.syntax.named_terms import CLOSING, OPENING, Atom, atoms, word
from bnd.syntax.names import pattern, subscript_label, typed_subscript
from bnd.syntax.parser import parse_expression
from bnd.syntax.spellings import DECORATIONS, FUNCTIONS, LETTER_COMMANDS
from bnd.syntax.tree import Expression, Name, Number
from bnd.syntax.walk import mentions

IMPLICIT_INDICES = frozenset("ijklmn")
LAST_INDICES = frozenset("KMNT")  # by custom, the ends of ranges
_MARKS = frozenset((*DECORATIONS.values(), "star", "prime"))
_ACCENTS = ("bar", "hat", "tilde")
_OPERATORS = "sin cos tan sup inf div det dim err res Var Cov infty"
_LABELS = "out opt tot old new ref init true"
WORDS = frozenset((*FUNCTIONS, *LETTER_COMMANDS, *_MARKS, *_OPERATORS.split(), *_LABELS.split()))


class Letters(NamedTuple):
    """What single letters mean at one place."""

    indices: Container[str]
    is_declared: Callable[[str], bool]

    def is_known(self, name: str) -> bool:
        return name in self.indices or self.is_declared(name)

    def spelt(self, parts: Sequence[Atom], in_subscript: bool = False) -> list[Atom]:
        """Each run becomes a word, or its letters and numbers."""
        found: list[Atom] = []
        levels = [in_subscript]
        for atom in parts:
            if atom.text in OPENING:
                levels.append(atom.text == "_{" or levels[-1])
            elif atom.text in CLOSING and levels[1:]:
                levels.pop()
            stem, _, accent = atom.name.partition("_")
            if levels[-1] and accent in _ACCENTS and stem in self.indices and not self.is_known(atom.name):
                atom = atom._replace(run=atom.name, hides=stem)
            found += self._run(atom, levels[-1]) if atom.run == atom.text else (atom,)
        return found

    def _run(self, atom: Atom, in_subscript: bool) -> Iterator[Atom]:
        run, symbols = atom.text, list(self._symbols(atom.text))
        held = next((symbol for symbol in symbols if symbol in self.indices), "")
        is_indices = in_subscript and all(s in self.indices or s.isdigit() for s in symbols)
        is_word = run in WORDS and not is_indices
        if self.is_known(run) or (is_word and not (held and in_subscript and len(run) == len("xi"))):
            yield word(run, atom.start, atom.end)
            return
        is_plain = all(s in IMPLICIT_INDICES or s.isdigit() or self.is_known(s) for s in symbols)
        is_short = len(symbols) <= len("ky" if in_subscript else "ikx")
        is_doubtful = is_word or not (is_plain or is_short)
        start = atom.start
        for symbol in symbols:
            end, hides = start + len(symbol), symbol * (is_doubtful and symbol in self.indices)
            one = Atom(symbol, start, end) if symbol.isdigit() else word(symbol, start, end)
            yield one._replace(run=run, hides=hides)
            start = end

    def _symbols(self, run: str) -> Iterator[str]:
        """A known name such as `k1` or `ell` stays whole."""
        for piece in pattern("[0-9]+|[A-Za-z]+[0-9]*").findall(run):
            letters = piece.rstrip("0123456789")
            if self.is_known(piece):
                yield piece
            elif letters != piece and self.is_known(piece[len(letters) - 1 :]):
                yield from (*letters[:-1], piece[len(letters) - 1 :])
            else:
                yield from (letters,) if self.is_known(letters) else letters
                yield from filter(None, [piece[len(letters) :]])


def is_wordlike(run: str) -> bool:
    """As `cost` and `gap` are, and `nhd`, `abcd` and `CM` are not. It only ever chooses an error."""
    is_spoken = pattern("[^aeiou][aeiou][^aeiou]|(?=.*[aeiou]).{4,}").fullmatch(run)
    is_small = run[1:].isalpha() and run[1:].islower() and run not in ascii_lowercase
    return len(run) > len("mu") and (run in WORDS or bool(is_spoken and is_small))


def is_a_word(name: Name) -> bool:
    """Rather than a run of letters. A command, or an upright font, makes it one."""
    return bool(name.name[1:]) and (bool(name.typed) or name.name in WORDS or is_wordlike(name.name))


def names_among(parts: Iterable[Atom], names: Iterable[str]) -> list[str]:
    r"""Also those that take several atoms, as `n_1`, `s1`, `n'` and `\Delta t` do."""
    marks = {"'": "prime", "*": "star"}
    words = [
        atom.name or marks.get(atom.text, atom.text) for atom in parts if atom.text not in OPENING | CLOSING
    ]
    spelt = f"_{'_'.join(words)}_"
    spellings = {name: re.sub(r"(?<=[^\d_])(?=\d)", "_?", re.escape(name)) for name in names}
    return [name for name, spelling in spellings.items() if pattern(f"_{spelling}_").search(spelt)]


def is_symbol(atom: Atom) -> bool:
    return bool(atom.name) or atom.text.isdigit()


def places(piece: Sequence[Atom]) -> list[Sequence[Atom]]:
    """The indices between two commas: `ij` and `1j` are two, while `2j` and `j + 1` are one."""
    is_multiple = len(piece) == len("2j") and piece[0].text.isdigit() and piece[0].text[0] != "0"
    if all(map(is_symbol, piece)) and not (is_multiple and piece[0].text != "1"):
        return [[atom] for atom in piece]
    return [piece]


def with_single_digits(parts: Sequence[Atom]) -> list[Atom]:
    """The other reading of `a_{12}`, for a block that has `a_{ij}`."""
    found: list[Atom] = []
    for atom in parts:
        digits = enumerate(atom.text, atom.start) if atom.text.isdigit() else ()
        found += [Atom(digit, start, start + 1) for start, digit in digits] or (atom,)
    return found


def source(parts: Sequence[Atom]) -> str:
    words = (atom.name or atom.text for atom in parts)
    return "".join(text if text in ("_{", "^{", "'") else f" {text}" for text in words)


def require_commas(piece: Sequence[Atom], indices: Container[str], span: Span) -> None:
    """`u_{ij+1}` and `u_{i+1j}` are seldom products."""
    for before, atom in pairwise(piece):
        if atom.name in indices and (before.name in indices or before.text == "1"):
            x, y = before.name or before.text, atom.name
            message = f"this subscript has two readings: with the product `{x}*{y}`, or with two indices"
            raise InputError(span, message, f"write `{x}*{y}` or `{x}, {y}`")


class Split(NamedTuple):
    stem: str
    args: tuple[Expression, ...]
    layout: str  # where its labels stand among its indices
    labels: tuple[Atom, ...]

    def holds(self, indices: Container[str]) -> bool:
        names = (name.name for arg in self.args for name in mentions(arg))
        return any(name in indices or name.rpartition("_")[2] in indices for name in names)


class _Part(NamedTuple):
    label: str
    atoms: Sequence[Atom]
    layout: str
    value: Expression | None = None


def layout(subscript: str) -> str:
    """Tells `n_k`, `n^k` and `n, k` apart, which give one name."""
    return subscript_label(subscript.replace("_", " sub ").replace("^", " sup ").replace("(", " of "))


@lru_cache(1024)
def _pieces(name: str, typed: str) -> tuple[_Part, ...]:
    """What stands between the commas of its subscript, and its other labels."""
    labels = name.split("_")[1:]
    found = [_Part(label, atoms(label), "" if label in _MARKS else label) for label in labels]
    subscript = typed_subscript(typed)
    own = subscript_label(subscript).split("_")
    place = next((n for n in range(len(labels)) if labels[n : n + len(own)] == own), None)
    if place is not None:
        pieces = filter(subscript_label, pattern(r",(?![^(){}]*[)}])").split(subscript))
        found[place : place + len(own)] = [_Part(subscript_label(p), atoms(p), layout(p)) for p in pieces]
    return tuple(found)


def subscript_atoms(name: Name, letters: Letters) -> list[list[Atom]]:
    return [letters.spelt(piece.atoms, True) for piece in _pieces(name.name, name.typed)]


def _parts(name: Name, letters: Letters, single_digits: bool) -> Iterator[_Part]:
    for piece, spelt in zip(_pieces(name.name, name.typed), subscript_atoms(name, letters), strict=True):
        own = places(spelt)
        if single_digits and all(map(is_symbol, spelt)):
            own = [[atom] for atom in with_single_digits(spelt)]
        values = [_value(place, name.span, letters) for place in own]
        if any(atom.hides for atom in spelt) or not any(values):
            yield piece._replace(atoms=spelt)
        elif len(own) == 1:
            yield piece._replace(atoms=spelt, value=values[0])
        else:
            for place, value in zip(own, values, strict=True):
                label = place[0].name or place[0].text
                yield _Part(label, place, label, value)


def _value(place: Sequence[Atom], span: Span, letters: Letters) -> Expression | None:
    if len(place) == 1 and pattern(f"0|[1-9][0-9]{{0,{MAX_DIGITS - 1}}}").fullmatch(place[0].text):
        return Number(span, Fraction(place[0].text))
    if len(place) == 1:
        return Name(span, place[0].name) if letters.is_known(place[0].name) else None
    with suppress(InputError):
        formula = parse_expression(source(place), span)
        if all(letters.is_known(name.name) for name in mentions(formula)):
            return formula
    return None


def splits(name: Name, letters: Letters) -> Iterator[Split]:
    """Its readings as a member, the shortest stem first: `C_1_k` is C[1, k], or else C_1[k].

    A part of the subscript that is not made of numbers and known names is a label, and stays in the stem.
    """
    if name.owner or "_" not in name.name:
        return
    first = name.name.partition("_")[0]
    for single_digits in (False, True)[: 1 + bool(pattern("_.*[0-9][^_]|[0-9]_").search(name.name))]:
        parts = list(_parts(name, letters, single_digits))
        for cut in (cut for cut, part in enumerate(parts) if part.value):
            parts[:cut] = [part._replace(value=None) for part in parts[:cut]]
            labels = [part for part in parts if not part.value]
            yield Split(
                "_".join((first, *[part.label for part in labels])),
                tuple(part.value for part in parts if part.value),
                " ".join("#" if part.value else part.layout for part in parts if part.layout),
                tuple(atom for part in labels for atom in part.atoms),
            )


def word_or_index(span: Span, atom: Atom) -> InputError:
    k, run = atom.hides or atom.name, atom.run
    if "_" in run:
        message = f"this has two readings: the accent on `{k}` makes a fixed index, or one for each `{k}`"
        return InputError(span, message, f"give it another letter, with the subscript `{k}` if it moves")
    message = f"`{run}` has two readings: a word, or letters with the index `{k}` among them"
    hint = rf"write `\mathrm{{{run}}}`, or put commas between indices and spaces between factors"
    return InputError(span, message, hint)


def without_a_range(index: Name, run: str = "") -> InputError:
    k = index.name
    hint = f"add `for {k} >= 0` or `for {k} = 0..n` to the line, or declare `{k}`"
    if k not in IMPLICIT_INDICES:
        hint = f"add `for {k} = 0..n` or `for {k} in [0, T]` to the line, or declare `{k}`"
    if run.isalpha() and run != k:
        hint += rf"; if `{run}` is a word, write `\mathrm{{{run}}}` throughout"
    return Undeclared(Lack("index", k), index.span, f"the index `{k}` is not declared", hint)
