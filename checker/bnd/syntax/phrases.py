r"""Named terms that no fence encloses: `g^\top x`, `(f, v)_X`, `\mathbb{E} f(x)`, `\inf_{v \in V} \|u - v\|`.

None of them is a formula, so they are looked for only where a line has a fault.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import takewhile

from bnd.diagnostics import Diagnostic
from bnd.limits import MAX_PHRASE_LINE
from bnd.syntax.named_terms import (
    BARS,
    CLOSING,
    OPENING,
    OPERATOR,
    PIECE,
    SEPARATORS,
    SIZE,
    Unclosed,
    after_closer,
    after_labels,
    after_script,
    atoms,
    outermost,
    read_term,
)
from bnd.syntax.names import pattern, read_stem
from bnd.syntax.spellings import LAYOUT, RESERVED, SYMBOLS, WORDS
from bnd.syntax.tokens import Token

_TRANSPOSED = r"\^\s*\{?\s*(?:\\top|\\intercal|⊤|\\math(?:sf|rm)\s*\{?T)|ᵀ|(?:\\nabla|∇).*\^\s*\{?T"
ONES = r"\\(?:math(?:bb|bbm|ds|bf)|bm)\s*\{?1\}?(?:_\w|_\{\w+\})?"
ONES += r"\^\s*\{?\s*(?:\\top|\\intercal|(?:\\math\w+\s*\{?)?T)"
_GRADIENT = r"(?:\\nabla(?![A-Za-z])|∇)"
_SIGN = r"\\#|\\(?:math(?:bb|bbm|ds|bf)|bm)\s*\{?1\}?|\\(?:det|dim|deg)(?![A-Za-z])"
_RANGED = r"\\(sup|inf|max|min|sum|int)(?![A-Za-z])(?:\\limits)?"
_DIFFERENTIAL = r"(?<![A-Za-z\\])(?:d|\\mathrm\s*\{?d\}?|\{\\rm d\})\s*(?=[A-Za-z\\])"
_ENDS = ("PLUS", "MINUS", "RELATION", "EQUAL", "TO", "COMMA", "SEMICOLON", "FOR", "RFENCE", "DOT")
_END_WORDS = frozenset((*RESERVED, "for", "as", "and", "#", '"', "$", r"\\", r"\quad", r"\qquad", r"\label"))
_SCALARS = ("/", "*", r"\cdot", r"\frac", r"\sqrt", *BARS)


def leave_phrase_unread(tokens: list[Token], fault: Diagnostic, line: str, declared: Container[str]) -> bool:
    """Makes one token of the first phrase that holds the fault."""
    if len(line) > MAX_PHRASE_LINE:
        return False
    number = fault.span.line
    for first, token in enumerate(tokens):
        span, start = token.span, token.span.column - 1
        if span.line != number or span.column >= fault.span.end_column or not token.text:
            continue
        is_argument = first and tokens[first - 1].type in ("FUNCTION", "RANGED", "CIRCUMFLEX", "UNDERSCORE")
        if (token.type == "NAME" and token.value in declared) or (is_argument and token.text in OPENING):
            continue
        with suppress(Unclosed, RecursionError):
            end = _after_phrase(line, start)
            is_sure = end = end and _before_scalars(line, start, end, declared)
            end = end or _after_list(line, start)
            if end < fault.span.column:
                continue
            inside = [t for t in tokens[first:-1] if t.span.line == number and t.span.column <= end]
            if inside[1:] and inside[-1].span.end_column <= end + 1:
                before = pattern(SIZE + "$").search(line, 0, start) if token.text in OPENING else None
                text = line[before.start() if before else start : end].strip()
                whole = span._replace(end_column=end + 1)
                tokens[first : first + len(inside)] = [Token("TERM", text if is_sure else fault, text, whole)]
                return True
    return False


def _after_phrase(line: str, start: int) -> int:
    """Here and below, 0 if none starts here."""
    if mean := pattern(OPERATOR).match(line, start):
        return _after_mean(line, _skip(line, after_labels(line, mean.end())))
    if pattern(_RANGED).match(line, start):
        return _after_ranged(line, start, False)
    end = _after_operand(line, start)
    if not end or (pattern(_SIGN).match(line, start) and not pattern(ONES).match(line, start)):
        return end
    has_dot = pattern(_GRADIENT).match(line, start) and pattern(r"\s*(\\cdot|·)").match(line, end)
    transposed = pattern(f"{_TRANSPOSED}|{ONES}").search(line, start, end)
    if not has_dot and not transposed:
        return 0
    factors = list(_factors(line, end))
    is_whole = bool(transposed and "(" in line[transposed.end() : end])  # as `g^\top(x - y)` is
    stops = (
        n for n, (first, _) in enumerate(factors) if (n or is_whole) and line.startswith(_SCALARS, first)
    )
    factors = factors[: next(stops, None)]
    return factors[-1][1] if factors else end * is_whole


def _before_scalars(line: str, start: int, end: int, declared: Container[str]) -> int:
    r"""In `\sup_{x \in D} |f(x)| h^2`, the last factors stand outside if they have only declared names."""
    sign = pattern(_RANGED).search(line, start, end)
    if not sign or sign[1] == "int":
        return end
    body = _after_scripts(line, sign.end())
    bound = {atom.name for atom in atoms(line[sign.end() : body])[1:2]}
    for _, cut in takewhile(lambda factor: factor[1] < end, _factors(line, body)):
        rest = [atom for atom in atoms(line[cut:end]) if atom.name or atom.text in BARS]
        is_apart = not pattern(r"[({\[]").match(line, cut) and pattern(r"[|‖)\]_^]|ert").search(
            line, body, cut
        )
        if is_apart and rest and all(a.name in declared and a.name not in bound for a in rest):
            return cut
    return end


def _after_mean(line: str, start: int) -> int:
    """Without brackets, it is clear how far a mean reaches only if one factor follows."""
    if pattern(_RANGED).match(line, start):
        return _after_ranged(line, start, True)
    end = _after_operand(line, start)
    following = next(_factors(line, end), None) if end else None
    return end if not following or line[following[0]] == "/" else 0


def _after_ranged(line: str, start: int, has_any_range: bool) -> int:
    r"""A range such as `x \in \Omega` holds no numbers. A term that mentions its x belongs to the body."""
    sign = pattern(_RANGED).match(line, start)
    assert sign
    lowered = after_script(line, sign.end(), "_")
    body = after_script(line, lowered, "^")
    over = atoms(line[sign.end() : lowered])[1:-1]
    texts = [atom.text for atom in over]
    members = over[texts.index(r"\in") + 1 :] if r"\in" in texts else []
    is_set = bool(members and members[0].name not in ("", "N_bb", "Z_bb")) or r"\ne" in texts or "!=" in texts
    is_bare = sign[1] != "sum" and not {"=", "<", "<=", ">", ">=", r"\in"}.intersection(texts)
    if not has_any_range and (body > lowered or not over or not (is_set or is_bare)):
        return 0
    if sign[1] == "int" and (mark := _differential(line, body)):
        return _after_operand(line, mark)
    end = max((last for _, last in _factors(line, body)), default=0)
    if is_bare and not has_any_range and not pattern(r"[|‖(]|ert|sum").search(line, body, end):
        return 0  # `\max_k a_k` only lacks its range
    while end and over and (operator := pattern(r"\s*[-+]").match(line, end)):
        last = max((last for _, last in _factors(line, operator.end())), default=0)
        term = line[operator.end() : last]
        if pattern(_RANGED).search(term) or all(over[0].name not in (a.name, *a.run) for a in atoms(term)):
            break
        end = last
    return end


def _differential(line: str, position: int) -> int:
    """Where the variable after the integrand's `d` starts."""
    while True:
        for first, last in _factors(line, position):
            if mark := pattern(_DIFFERENTIAL).match(line, first):
                return mark.end()
            position = last
        if not (operator := pattern(r"\s*[-+]").match(line, position)):
            return 0
        position = operator.end()


def _after_list(line: str, start: int) -> int:
    r"""`(f, v)_X`, `W_2^2(p, q)` or `P\{X > t\}`."""
    head = _after_name(line, start) or start
    opener = pattern(rf"{SIZE}(\(|\\\{{)").match(line, head)
    if not opener or (head > start and line[head].isspace()):
        return 0
    end = after_closer(line, opener.start(1))
    parts = atoms(line[opener.end() : end])
    marks = {parts[position].text for position in outermost(parts)}
    is_event = head > start and not marks.isdisjoint(SEPARATORS - {","})
    return after_script(line, end, "_") if is_event or ("," in marks and opener[1] == "(") else 0


def _after_name(line: str, start: int) -> int:
    while gradient := pattern(_GRADIENT).match(line, start):
        start = _skip(line, _after_scripts(line, gradient.end()))
        if line.startswith("{", start):
            return _after_scripts(line, after_closer(line, start))
    if sign := pattern(_SIGN + r"|\\exp").match(line, start):
        return _after_scripts(line, sign.end())
    stem = read_stem(line, start) if start < len(line) else None
    return _after_scripts(line, stem[1]) if stem and stem[0] not in (*WORDS, *_END_WORDS) else 0


def _after_operand(line: str, start: int) -> int:
    """A name, a call or a bracket, with its scripts."""
    head = _after_name(line, start)
    is_spaced = head and line[head : head + 1].isspace()
    sign = pattern(_SIGN).fullmatch(line, start, head)
    if (sign or not is_spaced) and (opener := pattern(rf"{SIZE}([(\[]|\\\{{)").match(line, head or start)):
        return _after_scripts(line, after_closer(line, opener.start(1)))
    return _after_name(line, _skip(line, head)) if sign else head


def _after_scripts(line: str, position: int) -> int:
    while True:
        end = after_script(line, after_script(line, position, "_"), "^")
        end += line[end : end + 1] in ("'", "′")
        if end == position:
            return end
        position = end


def _skip(line: str, position: int) -> int:
    """Spaces and layout."""
    while (piece := pattern(rf"\s*({PIECE})").match(line, position)) and piece[1] not in _END_WORDS:
        if piece[1] not in LAYOUT:
            break
        position = piece.end()
    return piece.start(1) if piece else position


def _factors(line: str, position: int) -> Iterator[tuple[int, int]]:
    """The start and the end of each, up to the end of the summand."""
    while piece := pattern(PIECE).match(line, _skip(line, position)):
        text, start = piece[0], piece.start()
        is_prose = pattern(r"\\(text|mbox)\{\s*for").match(line, start)
        if text in CLOSING or text in _END_WORDS or SYMBOLS.get(text, ("",))[0] in _ENDS or is_prose:
            return
        if text in BARS and (term := read_term(line, start)):
            position = term.end
        else:
            position = after_closer(line, start) if text in OPENING else piece.end()
        position = _after_scripts(line, position)
        yield start, position
