"""What the text of a named term says of its sign."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress
from itertools import pairwise

from bnd.kernel.region import ANY, NONNEGATIVE
from bnd.syntax.named_terms import (
    BAR,
    CLOSING,
    MEAN,
    MEAN_LETTERS,
    NORM,
    OPENING,
    PROBABILITY,
    RANGED,
    RELATIONS,
    SEPARATORS,
    Atom,
    Unclosed,
    after_group,
    after_scripts,
    outermost,
    read_term,
)
from bnd.syntax.names import pattern
from bnd.syntax.phrases import ONES

# Patterns in the letters of `_outline`.
_SQUARE = r"(?:[xd]_*|x_*C|M_?[CGH]|[CGH])_?²_?"
_MAYBE_SQUARE = r"(?:w+_*[CH]?|x_*H)_?²_?"
_TERM = r"(?:[1S][_^²]*)*(?:(?:F[_^²]*)+|{})"
_SUM = rf"{_TERM}(?:\+{_TERM})*(?:\|(?![_^]).+)?"
_OPERATORS = (r"\pm", r"\mp", r"\nabla", r"\partial")
_FUNCTION_LETTERS = ("f", "g", "h", "ell", "phi", "varphi", "psi")
_BRACKETS = ("(", "[", r"\{")
_EMPIRICAL = r"[^(\[]*?_\{?[nmN]\}?(?![A-Za-z,])"
_SET = r"(?:[A-E]|\\[A-Z]_cal|\\Omega)(?: _\{)?(?: \^\{)?"  # among the atoms that no bracket holds
_EVENT = rf"{_SET}(?: \\(?:cup|cap|setminus) {_SET})*|\\big(?:cup|cap) .*|\\\{{|\\math\w+ 1 \S+"
_ORDINARY_INTEGRAL = r"\\int _\{ (0 \}|\\?[A-Z]\w* \}(?! \^))(?:(?!\\int).)* d \\?(?!w$)[a-z]+"
_UPWARDS = r"[\d.+/*]+|\\(?:infty|wedge|vee|land|cdot)"
_INDICATOR = r"\\(?:math(?:bb|bbm|ds|bf)|bm)\s*\{?1"


def is_probability(text: str, parts: list[Atom]) -> bool:
    """Or an indicator. `P(...)` is one if it holds a relation."""
    is_a_letter = parts[0].name in ("P", "P_bold", "Prob") or text.startswith("Prob")
    if is_a_letter or (parts[0].text == PROBABILITY and pattern(_EMPIRICAL).match(text)):
        inner = _unbracketed(parts[next((n for n in outermost(parts) if parts[n].text in _BRACKETS), 0) :])
        texts = [inner[position].text for position in outermost(inner)]
        is_a_set = not is_a_letter and pattern(_EVENT).fullmatch(" ".join(texts))  # else it is a mean
        is_raised = any(one.text == "^{" and other.text.isdigit() for one, other in pairwise(inner))
        return any(own in RELATIONS for own in texts) or bool(is_a_set and not is_raised)
    return parts[0].text == PROBABILITY or bool(pattern(f"(?!{ONES}){_INDICATOR}").match(text))


def may_take_in_a_power(text: str, parts: list[Atom]) -> bool:
    """Whether it is a mean whose round brackets may be there for a power that follows, as in `E(XY)^2`."""
    first = after_scripts(parts, 1)
    is_a_mean = parts[0].text == MEAN or parts[0].name in (*MEAN_LETTERS, "E_sf")
    if not is_a_mean or not parts[first:] or not text.startswith("(", parts[first].start):
        return False
    outline = _argument(text, [parts[0]._replace(text=MEAN), *parts[1:]], ())
    letters = sum(len(parts[first + 1 + n].run) for n in outermost(parts[first + 1 : -1]))
    return not pattern(r"(?:F|[xw?])[_^²]*[CH]?[_^²]*(?:\|.+)?").fullmatch(outline) or 1 < letters < len(
        "word"
    )


def term_sign(text: str, parts: list[Atom], declared: Container[str]) -> int:
    is_variance = parts[0].name == "Var" and parts[-1].text in CLOSING
    if parts[0].text in (NORM, BAR, r"\sharp") or is_variance or is_probability(text, parts):
        return NONNEGATIVE
    outline = _argument(text, parts, declared)
    # A functional E of a modulus or of a square may be negative, but none is taken of a norm.
    is_functional = text[0] == "E" and parts[-1].end and all(atom.text != NORM for atom in parts)
    return NONNEGATIVE if _is_unsigned(outline, _SQUARE) and not is_functional else ANY


def doubtful_sign(text: str, parts: list[Atom], declared: Container[str]) -> str:
    """For a term of either sign: a sentence, if it has another reading that is never negative."""
    if not _is_unsigned(_argument(text, parts, declared), f"(?:{_SQUARE}|{_MAYBE_SQUARE}|F[_^²]*)+"):
        return ""
    other = "some function `E`" if parts[0].name == "E" else "a product"
    return (
        f"`{text}` has two readings: it is never negative, or holds {other} of either sign; "
        f"declare `quantity {text}` or `real {text}`"
    )


def _is_unsigned(outline: str, square: str) -> bool:
    return bool(pattern(_SUM.format(square, square)).fullmatch(outline))


def _argument(text: str, parts: list[Atom], declared: Container[str]) -> str:
    """The outline of what a mean is taken of, or of a whole sum, extreme or integral."""
    if parts[0].text in RANGED:
        inner = parts
    elif parts[0].text == MEAN or (parts[0].name in MEAN_LETTERS and parts[1:]):
        inner = _unbracketed(parts[after_scripts(parts, 1) :])
    else:
        return ""
    if any(atom.text == r"\int" for atom in inner):  # it is oriented, and `dW` has no sign
        texts = " ".join(atom.text for atom in inner)
        if not pattern(_ORDINARY_INTEGRAL).fullmatch(texts):
            return ""
        if not all(atom.name or pattern(_UPWARDS).fullmatch(atom.text) for atom in upper_end(inner)):
            return ""
        inner = inner[:-2]
    outline, position, head = "", 0, parts[0]
    while position < len(inner):
        atom, after = inner[position], after_group(inner, position)
        if atom.text in (BAR, NORM) and (end := _after_bars(text, inner, position)):
            outline, after = outline + "F", end
        else:
            touches = position > 0 and not text[inner[position - 1].end : atom.start].isspace()
            is_a_slope = outline.rstrip("_^²").endswith("F") and any(
                own.text in ("'", r"\prime") for own in inner[position : min(after, position + 2)]
            )
            own = "?" if is_a_slope else _outline(inner[position:after], touches, declared)
            is_named = outline.rstrip("_").endswith("x")
            if own == "C" and is_named and _may_be_a_factor(head, inner[position + 1 : after - 1], touches):
                own = "H"
            outline, head = outline + own, atom if own == "x" else head
        position = after
    return outline


def upper_end(parts: list[Atom]) -> list[Atom]:
    """Of the first integral, without what stands in its scripts."""
    start = next((n + 1 for n, atom in enumerate(parts) if atom.text == r"\int"), len(parts))
    while parts[start:] and parts[start].text == "_{":
        start = after_group(parts, start)
    if not parts[start:] or parts[start].text != "^{":
        return []
    end = parts[start + 1 : after_group(parts, start) - 1]
    return [end[n] for n in outermost(end) if end[n].text not in ("_{", "^{")]


def _unbracketed(parts: list[Atom]) -> list[Atom]:
    while parts and parts[0].text in _BRACKETS and after_group(parts, 0) == len(parts):
        parts = parts[1:-1]
    return parts


def _after_bars(text: str, parts: list[Atom], position: int) -> int:
    """0 for a bar that is alone, as before a condition."""
    start = parts[position].start
    with suppress(Unclosed):
        if term := read_term(text, start):
            return next((n for n, atom in enumerate(parts) if term.end <= atom.start < atom.end), len(parts))
    return 0


def _outline(parts: Sequence[Atom], touches: bool, declared: Container[str]) -> str:
    """M: a mean; S: a sum or an extreme; 1: a number; x: a name; d: a declared one; w: a letter of what may
    be a word. Brackets hold arguments (C), or something else (H; G after a space).
    """
    first = parts[0]
    if first.text == "^{":
        return "²" if pattern(r"(?!0)[0-9]*[02468]}").fullmatch("".join(a.text for a in parts[1:])) else "^"
    if first.text in ("(", "["):
        return "C" if _are_arguments(list(parts[1:-1])) else "GH"[touches]
    if first.text in OPENING or first.text == "'":
        return "_" if first.text in ("_{", "'") else "G"
    if first.text in (MEAN, BAR, "+", *RANGED):
        return {MEAN: "M", BAR: BAR, "+": "+"}.get(first.text, "S")
    if len(first.run) > len("xyz"):
        return "w"
    if first.name in declared or first.text.isdigit():
        return "d" if first.name else "1"
    is_function = pattern(r"\\[a-z]+").fullmatch(first.text) and first.text not in _OPERATORS
    return "x" if first.name or is_function else "?"


def _may_be_a_factor(head: Atom, inside: list[Atom], touches: bool) -> bool:
    r"""In `\epsilon (X)^2` and `\epsilon(g(X))^2`, the brackets may be there for the square."""
    texts = [inside[n].text for n in outermost(inside)]
    if not head.name or head.name in _FUNCTION_LETTERS or not SEPARATORS.isdisjoint(texts):
        return False
    return not touches or not {"(", "^{", "'"}.isdisjoint(texts)


def _are_arguments(parts: list[Atom]) -> bool:
    """Single names with their scripts and arguments. `X (Y/Z)` and `X (Y Z)` may well be products."""
    texts = [parts[n].text for n in outermost(parts) if not n or parts[n].text not in ("_{", "^{", "'", "(")]
    heads = "".join("," if text in SEPARATORS else "x" for text in texts)
    return "xx" not in heads
