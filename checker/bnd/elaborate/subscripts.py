"""Names whose subscripts may be indices: `a_k`, `a_{2k}`, `d_{i,j}`, `x_k^*`."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from bnd.diagnostics import InputError, Span
from bnd.limits import MAX_DIGITS
from bnd.syntax.names import pattern, subscript_label
from bnd.syntax.parser import parse_expression
from bnd.syntax.tree import Expression, Name, Number, Operation
from bnd.syntax.walk import mentions

IMPLICIT_INDICES = frozenset("ijklmn")
_WORDS = ("in", "out", "min", "max", "inf", "sup", "opt", "tot", "lin", "int", "ext", "old", "new", "sim")


class Split(NamedTuple):
    stem: str
    args: tuple[Expression, ...]

    def holds(self, indices: Container[str]) -> bool:
        return any(name.name in indices for arg in self.args for name in mentions(arg))


def has_inner_mark(name: Name) -> bool:
    r"""As in `x_{k^*}` and `x_{\bar{k}}`, where the mark is on k, and not on x."""
    return bool(
        pattern(r"\^\{?(\*|\\ast|\\star)|\\(bar|overline|(wide)?(hat|tilde))\b").search(name.subscript)
    )


def splits(name: Name, is_known: Callable[[str], bool], indices: Container[str]) -> Iterator[Split]:
    """Its readings as a member, the shortest stem first: `C_1_k` is C[1, k], or else C_1[k].

    A part of the subscript that is not made of numbers and known names is a label, and stays in the stem.
    """
    if name.owner or "_" not in name.name or has_inner_mark(name):
        return
    first, *labels = name.name.split("_")
    letters = name.subscript.strip()
    if pattern("[a-z]{2,3}").fullmatch(letters) and letters not in _WORDS and letters in labels:
        at, holds_index = labels.index(letters), any(letter in indices for letter in letters)
        labels[at : at + 1] = letters if holds_index else [letters]  # to LaTeX, `a_{kx}` holds k
    parts = [(label, _plain(label, name.span, is_known, indices)) for label in labels]
    if pattern(r"[\^(_]|[^,\s]\s*\\|\w\s+\w").search(name.subscript):  # the label does not show its formula
        typed = [_typed(piece, name.span, is_known) for piece in name.subscript.split(",")]
        label = subscript_label(name.subscript).split("_")
        place = next((n for n in range(len(labels)) if labels[n : n + len(label)] == label), None)
        if place is not None and all(typed):
            parts[place : place + len(label)] = [("_".join(label), tuple(filter(None, typed)))]
    for cut, (_, values) in enumerate(parts):
        if values:
            kept = [label for place, (label, args) in enumerate(parts) if place < cut or not args]
            yield Split("_".join((first, *kept)), tuple(arg for _, args in parts[cut:] for arg in args))


def _plain(
    label: str, span: Span, is_known: Callable[[str], bool], indices: Container[str]
) -> tuple[Expression, ...]:
    """`2k` is a product, while `ij`, `i1` and `1j` are two indices each."""
    if label.isascii() and label.isdigit():
        return (Number(span, Fraction(int(label))),) if len(label) <= MAX_DIGITS else ()
    if is_known(label):
        return (Name(span, label),)
    if (multiple := pattern(r"([2-9]|[1-9][0-9]{1,9})([^\W\d]+)").fullmatch(label)) and is_known(multiple[2]):
        return (Operation(span, "*", (Number(span, Fraction(multiple[1])), Name(span, multiple[2]))),)
    is_pair = len(label) == len("ij") and all(c in "0123456789" or is_known(c) for c in label)
    if (is_pair and label not in _WORDS) or (label and all(letter in indices for letter in label)):
        return tuple(arg for character in label for arg in _plain(character, span, is_known, indices))
    return ()


def _typed(text: str, span: Span, is_known: Callable[[str], bool]) -> Expression | None:
    with suppress(InputError):
        formula = parse_expression(text, span)
        if all(is_known(name.name) or any(splits(name, is_known, ())) for name in mentions(formula)):
            is_label = isinstance(formula, Operation) and formula.op == "*" and not text.strip()[0].isdigit()
            return None if is_label else formula  # `i j` is two indices
    return None


def unread_index(name: Name, is_known: Callable[[str], bool], indices: Container[str]) -> str:
    """An index in a subscript that was read as a label. Four or more small letters are a word."""
    for label in name.name.split("_")[1:]:
        is_word = pattern("[a-z]{4,}").fullmatch(label) or (label in _WORDS and not all(map(is_known, label)))
        for letter in (label,) if is_word or label in indices else label:
            if letter in indices:
                return letter
    return ""


def without_a_range(index: Name) -> InputError:
    k = index.name
    hint = f"add `for {k} >= 0` or `for {k} = 0..n` to the line, or declare `{k}`"
    if k not in IMPLICIT_INDICES:
        hint = f"add `for {k} = 0..n` or `for {k} in [0, T]` to the line, or declare `{k}`"
    return InputError(index.span, f"the index `{k}` is not declared", hint)
