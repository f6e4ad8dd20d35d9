r"""The text of a named term such as `\|u - u_h\|_{L^2}`: where it ends, and what it is made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from typing import NamedTuple

from bnd.syntax.names import pattern, plain_name, read_stem
from bnd.syntax.spellings import (
    DECORATIONS,
    LAYOUT,
    LETTER_COMMANDS,
    LETTER_FONTS,
    SIZES,
    SUBSCRIPTS,
    SUPERSCRIPTS,
    SYMBOLS,
)

MEAN, PROBABILITY, NORM, BAR = r"\mathbb{E}", r"\mathbb{P}", r"\|", "|"
MEAN_LETTERS = ("E", "E_bold")  # may stand for a mean too
RANDOM = ("E", "P", "Var", "Cov")  # the names whose square brackets may hold a random variable
BARS = dict.fromkeys((NORM, r"\lVert", r"\rVert", r"\Vert", "‖", "∥"), NORM)
BARS |= dict.fromkeys((BAR, r"\lvert", r"\rvert", r"\vert", "∣"), BAR)
OPENING = frozenset(("(", "[", "{", r"\{", r"\langle", "⟨", "_{", "^{"))
CLOSING = frozenset((")", "]", "}", r"\}", r"\rangle", "⟩"))
SEPARATORS = frozenset((",", ";", ":", "=", "<", ">", "<=", ">=", "!=", "~", r"\in", BAR, NORM))
RELATIONS = ("<", "<=", ">", ">=", "=", "!=", r"\in")
RANGED = (r"\sum", r"\sup", r"\max", r"\min", r"\inf", r"\int")
_LOOSE = ("+", "-", "/", r"\pm", r"\mp", r"\frac", r"\prod", *RANGED)  # they bind less than a power
STARTS = frozenset(
    (*BARS, *SIZES, r"\langle", "⟨", r"\mathbb", r"\Pr", "𝔼", "ℙ", r"\operatorname", r"\mathop")
)

PIECE = r"\\[A-Za-z]+|\\.|[A-Za-z]+|[0-9]+(?:\.[0-9]+)?|[<>!]=|\S"
SIZE = r"(?:\\(?:m?left|[bB]igg?l?)(?![A-Za-z])|\\[,;! ]|\s)*+"
_BOARD = r"\\mathbb\s*(?:\{\s*[EP]\s*\}|[EP])"
_WRAPPED = rf"\\(?:operatorname\*?|mathop)\s*\{{\s*{_BOARD}\s*\}}"
OPERATOR = rf"(?:{_BOARD}|{_WRAPPED}|\\Pr(?![A-Za-z])|[𝔼ℙ])(?:\\limits)?"
# Without braces a script is a word, as in a name; but in `A_kx_k` the first is one letter, as in LaTeX.
_BARE_SCRIPT = r"\\[A-Za-z]+|[0-9]+|[A-Za-z][A-Za-z0-9]*+(?!_)|\S"
# Within a term, `I_hu` and `A^TA` are LaTeX's too. Words, runs of indices and the names of spaces stay whole.
_WORD = r"(?:[a-z]{3,}|[A-Z]{3,}|[A-Z][a-z]{2,}|op|HS|TV|BV|KL)[0-9]*+"
_LOWER_WORD = rf"{_WORD}|[A-Za-z][0-9]+|[i-n]{{2}}|(?:(?<=\|_)|(?<=Vert_))[CHLW][a-z]"
_INNER_SCRIPT = r"\\[A-Za-z]+|[0-9]+|(?:{})(?![A-Za-z0-9_])|\S"
_SCRIPTS = {"_": _INNER_SCRIPT.format(_LOWER_WORD), "^": _INNER_SCRIPT.format(_WORD)}
_SAME = {"⟨": r"\langle", "⟩": r"\rangle", "∞": r"\infty", "∇": r"\nabla", "∂": r"\partial", "∈": r"\in"}
_SAME |= {r"\mid": BAR, r"\star": "*", r"\ast": "*", "∗": "*", "′": "'", r"\#": r"\sharp", "−": "-"}
_SAME |= {r"\Pr": PROBABILITY, "Pr": PROBABILITY, "E_bb": MEAN, "P_bb": PROBABILITY, "⊤": r"\top", **BARS}
_SAME |= {"·": r"\cdot", "⋅": r"\cdot", "×": r"\times", r"\tfrac": r"\frac", r"\dfrac": r"\frac"}
_UPRIGHT = rf"\\(?:{'|'.join(command for command, mark in DECORATIONS.items() if not mark)})\*?\s*"
_LETTER_IN_A_FONT = rf"\\(?:{'|'.join(LETTER_FONTS)})\s*\{{\s*(?!T)[A-Za-z]\s*\}}"  # but for a transpose
_PROSE = rf"(?!{_LETTER_IN_A_FONT}){_UPRIGHT}\{{([A-Za-z0-9 $-]*)\}}|\\rm\s+([A-Za-z]+)"


class Atom(NamedTuple):
    text: str  # the same for all spellings; a script opens with `_{` or `^{`, whether or not it had braces
    start: int
    end: int
    name: str = ""  # that it may stand for
    run: str = ""  # the letters and digits that it was typed among, if they may be a word
    hides: str = ""  # the index that it is, unless that run is a word


class Extent(NamedTuple):
    text: str
    end: int
    power: tuple[int, int] | None = None  # where `^2` stands in `\|v\|^2_A`


class Unclosed(Exception):
    """A named term starts here, and does not end."""


def read_term(line: str, start: int) -> Extent | None:
    """The named term that starts here, if one does. Raises Unclosed."""
    if operator := pattern(OPERATOR).match(line, start):
        return _read_operator(line, start, after_labels(line, operator.end()))
    end = _after_fences(line, start)
    if end is None:
        return None
    raised = after_script(line, end, "^")
    lowered = after_script(line, raised, "_")
    if lowered == raised:
        return Extent(line[start:end], end)
    return Extent(line[start:end] + line[raised:lowered], lowered, (end, raised) if raised > end else None)


def after_labels(line: str, start: int) -> int:
    r"""The scripts of a mean or a probability, as in `\mathbb{E}_x^\pi`. A number above it is none."""
    end = after_script(line, start, "_")
    is_a_power = pattern(r"\s*\^[\s{(-]*(?:[0-9]|\\[dt]?frac)|[²³]").match(line, end)
    return end if is_a_power else after_script(line, after_script(line, end, "^"), "_")


def _read_operator(line: str, start: int, end: int) -> Extent | None:
    if opener := pattern(SIZE + r"(?=[(\[{]|\\\{)").match(line, end):
        end = after_closer(line, opener.end())
        is_a_mean = pattern(r"E|𝔼|_\{?[nmN]\b").search(line, start, opener.start())  # or an empirical one
        is_sum = is_a_mean and line[opener.end()] == "(" and _is_sum(line[opener.end() + 1 : end])
        end = after_script(line, end, "^") if is_sum else end  # as in `\mathbb{E}(X - m)^2`
        return Extent(line[start:end], end)
    first = end
    with suppress(Unclosed):  # by custom, `\mathbb{E}\|x\|^2` is the mean of the square
        while fenced := _after_fences(line, end):
            end = after_script(line, after_script(line, after_script(line, fenced, "^"), "_"), "^")
    return Extent(line[start:end], end) if end > first else None


def _is_sum(text: str) -> bool:
    """Whether it needs its brackets under a power: it is no event, and has an operator outside its bars."""
    parts, bars, has_a_sign = atoms(text), list[str](), False
    for own in (parts[position].text for position in outermost(parts)):
        if own in (BAR, NORM):
            bars = bars[:-1] if bars[-1:] == [own] else [*bars, own]
        elif own in RELATIONS and not bars:
            return False
        has_a_sign |= own in _LOOSE and not bars
    return has_a_sign


def _after_fences(line: str, start: int) -> int | None:
    opener = pattern(rf"{SIZE}({PIECE})").match(line, start)
    if not opener or (opener[1] not in BARS and opener[1] not in (r"\langle", "⟨")):
        return None
    return after_closer(line, opener.start(1))


def after_closer(line: str, start: int) -> int:
    """Any bracket closes any other, as in `[0, 1)`. Within brackets a bar may be alone, as in `[X | Y]`."""
    depth, awaits_operand = 0, True
    bars: list[str] = []
    earlier = ["", ""]
    for match in pattern(PIECE).finditer(line, start):
        piece = match[0]
        if piece == "#" or (piece in CLOSING and not depth):
            break
        if piece in BARS and not depth:
            side = _side(piece) or _side(earlier[-1])
            is_coefficient = (
                earlier[-1].isdigit() and earlier[-2] in BARS and line[match.end() :][:1].isalpha()
            )
            may_close = bars[-1:] == [BARS[piece]] and side != "l"
            awaits_operand = not may_close or (not side and (awaits_operand or is_coefficient))
            bars = [*bars, BARS[piece]] if awaits_operand else bars[:-1]
        elif piece not in LAYOUT:
            depth += (piece in OPENING) - (piece in CLOSING)
            terminal = SYMBOLS.get(piece, ("",))[0]
            is_mark = earlier[-1] in ("^", "_") or (awaits_operand and terminal == "STAR")  # as in `x^*`
            awaits_operand = terminal in ("PLUS", "MINUS", "STAR", "SLASH", "COMMA") and not is_mark
        if not depth and not bars:
            return match.end()
        earlier = [earlier[-1], piece]
    raise Unclosed


def _side(piece: str) -> str:
    """ "l" or "r", for a command that says which way a bar faces."""
    match = pattern(r"\\(?:m?(l)eft|m?(r)ight|([lr])[vV]ert|[bB]igg?([lr]))").fullmatch(piece)
    return match[match.lastindex or 0] if match else ""


def after_script(line: str, start: int, sign: str) -> int:
    """Where the subscript or the superscript at `start` ends; `start`, if there is none."""
    alphabet = "".join(SUBSCRIPTS if sign == "_" else SUPERSCRIPTS)
    script = pattern(
        rf"[{alphabet}]+|\s*\{sign}\s*(-?)({_BARE_SCRIPT if sign == '_' else _SCRIPTS[sign]})"
    ).match(line, start)
    if not script:
        return start
    if script[2] in ("{", "("):
        return after_closer(line, script.start(2))
    stem = read_stem(line, script.start(2)) if (script[2] or "").startswith("\\") else None
    return stem[1] if stem else script.end()


def between_bars(text: str) -> tuple[int, int] | None:
    """Where x stands, if this is just `|x|`. `|||x|||` is a norm of its own."""
    parts = atoms(text)
    is_triple = [n for n, atom in enumerate(parts) if atom.text == BAR] == [0, 1, 2, *range(len(parts))[-3:]]
    is_modulus = parts[0].text == parts[-1].text == BAR and not is_triple
    return (parts[0].end, parts[-1].start) if is_modulus else None


def with_plain_scripts(text: str) -> str:
    """`xₖ²` becomes `x_{k}^{2}`."""
    pieces = []
    for sign, run in groupby(text, lambda c: "_" if c in SUBSCRIPTS else "^" if c in SUPERSCRIPTS else ""):
        letters = "".join(SUBSCRIPTS.get(c) or SUPERSCRIPTS.get(c, c) for c in run)
        pieces.append(f"{sign}{{{letters}}}" if sign else letters)
    return "".join(pieces)


def atoms(text: str) -> list[Atom]:
    """A run of letters and digits stays one atom, since only the block can tell whether it is a word."""
    found: list[Atom] = []
    position = 0
    while match := pattern(rf"[0-9]+\.[0-9]+|[A-Za-z0-9]+|{PIECE}").search(text, position):
        piece, (start, position) = match[0], match.span()
        if piece.isdigit() and found and found[-1].text == r"\frac":  # as in `\frac12`
            piece, position = piece[0], start + 1
        script = pattern(rf"\s*({_SCRIPTS[piece]})").match(text, position) if piece in _SCRIPTS else None
        if script and script[1] == "{":
            position = script.end()
            found.append(Atom(piece + "{", start, position))
        elif script:
            first = script.start(1)
            end = after_script(text, start, piece) if script[1][0] in "\\(" else script.end()
            inner = [a._replace(start=first + a.start, end=first + a.end) for a in atoms(text[first:end])]
            found += (Atom(piece + "{", start, position), *inner, Atom("}", end, end))
            position = end
        elif piece.isascii() and piece.isalnum():
            found.append(_run(piece, start, position))
        elif prose := pattern(_PROSE).match(text, start):
            words = list(pattern("[A-Za-z0-9]+|-").finditer(text, *prose.span(prose.lastindex or 0)))
            position = prose.end()
            found += [word(one[0], *(one if words[1:] else prose).span()) for one in words]
        elif (stem := read_stem(text, start)) and _is_one_symbol(stem[0], text[start : stem[1]]):
            position = stem[1]
            found.append(word(stem[0], start, position))
        elif operator := pattern(OPERATOR).match(text, start):
            position = operator.end()
            found.append(Atom(MEAN if "E" in operator[0] else PROBABILITY, start, position))
        elif piece not in LAYOUT:
            terminal, value = SYMBOLS.get(piece, ("", ""))
            found.append(Atom(value if terminal == "RELATION" else _SAME.get(piece, piece), start, position))
        _drop_idle_braces(found)
        _lower_primes(found)
    return _with_usual_brackets(_with_double_bars(_with_subscripts_first(found), text))


def _run(run: str, start: int, end: int) -> Atom:
    if len(run) == 1 or run.isdigit() or run in _SAME:
        return word(run, start, end)
    return Atom(run, start, end, run, run)


def _is_one_symbol(name: str, typed: str) -> bool:
    r"""Under `\overline{ku}` there may be an index."""
    letter = name.partition("_")[0].rstrip("0123456789")
    is_upright = pattern(_UPRIGHT).match(typed)
    return "_" not in typed and bool(len(letter) == 1 or letter in LETTER_COMMANDS or is_upright)


def _with_subscripts_first(found: list[Atom]) -> list[Atom]:
    """`u^n_h` is `u_h^n`."""
    for start in range(len(found)):
        if found[start].text in ("^{", "'"):
            middle = after_group(found, start)
            if middle < len(found) and found[middle].text == "_{":
                end = after_group(found, middle)
                found[start:end] = found[middle:end] + found[start:middle]
    return found


def word(name: str, start: int, end: int) -> Atom:
    """`\\nu` must differ from `n u`, while `\\mathrm{cost}` is `cost`."""
    name = plain_name(name)
    if name in _SAME or name.isdigit() or name == "-":
        return Atom(_SAME.get(name, name), start, end)
    return Atom(name if name.isalpha() and name not in LETTER_COMMANDS else f"\\{name}", start, end, name)


def _drop_idle_braces(found: list[Atom]) -> None:
    if len(found) > 2 and found[-3].text == "{" and found[-1].text == "}":
        inner = found[-2]
        if len(inner.text) == 1 or inner.text[0] == "\\":
            found[-3:] = [inner]


def _lower_primes(found: list[Atom]) -> None:
    r"""`u^{\prime\prime}` is `u''`."""
    primes = list(takewhile(lambda atom: atom.text == r"\prime", reversed(found[:-1])))
    if primes and found[-1].text == "}" and [atom.text for atom in found[: -len(primes) - 1][-1:]] == ["^{"]:
        opener, *_, closer = found[-len(primes) - 2 :]
        found[-len(primes) - 2 :] = [Atom("'", opener.start, closer.end)] * len(primes)


def _with_double_bars(found: list[Atom], text: str) -> list[Atom]:
    """`||x||` is a norm, while `||x| - |y||` has moduli."""
    bars = [place for place, atom in enumerate(found) if atom.text == BAR]
    pairs = list(zip(bars[::2], bars[1::2], strict=False))
    if len(bars) % 4 or not all(b == a + 1 and text[found[a].end : found[b].start] != " " for a, b in pairs):
        return found
    for first, second in reversed(pairs):
        found[first : second + 1] = [Atom(NORM, found[first].start, found[second].end)]
    return found


def _with_usual_brackets(found: list[Atom]) -> list[Atom]:
    """A mean or a probability is the same with any brackets, and around a norm with none."""
    if len(found) < 2:
        return found
    first = after_scripts(found, 1)
    is_fenced = found[0].name in MEAN_LETTERS and first < len(found) and found[first].text in (NORM, BAR)
    if found[0].text not in (MEAN, PROBABILITY) and not is_fenced:
        return found
    is_bracket = first < len(found) and found[first].text in ("(", "[", "{", r"\{")
    if is_bracket and after_group(found, first) == len(found):
        opener, *inner, closer = found[first:]
        return [*found[:first], opener._replace(text="["), *inner, closer._replace(text="]")]
    return [*found[:first], Atom("[", 0, 0), *found[first:], Atom("]", 0, 0)]


def after_group(parts: Sequence[Atom], start: int) -> int:
    """The position after the atom at `start` and, if that is a bracket, after all that it holds."""
    depth = 0
    for position in range(start, len(parts)):
        depth += (parts[position].text in OPENING) - (parts[position].text in CLOSING)
        if depth <= 0:
            return position + 1
    return len(parts)


def after_scripts(parts: Sequence[Atom], start: int) -> int:
    while start < len(parts) and parts[start].text in ("_{", "^{"):
        start = after_group(parts, start)
    return start


def outermost(parts: Sequence[Atom]) -> Iterator[int]:
    """The positions of the atoms that no bracket holds."""
    position = 0
    while position < len(parts):
        yield position
        position = after_group(parts, position)


def identity(texts: list[str]) -> str:
    """The same for atoms that differ only in how their letters are spaced."""
    return "".join(f"{text} " if text[0] == "\\" or text[0].isdigit() else text for text in texts)
