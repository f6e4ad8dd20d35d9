"""What to say about a symbol or a word that the language does not have."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable

from bnd.syntax import spellings
from bnd.syntax.tokens import clip

# Forms that mean something, and that no rule decides: their names, and what to write instead.
_NAME_IT = "give it a name, and state its bound with `given`"
_UNSUPPORTED = {
    r"integral \int ∫ \iint \oint": ("integrals", _NAME_IT),
    r"prod \prod ∏": ("products over a range", "write the exponential of a sum of logarithms"),
    r"max min sup inf \sup \inf": ("maxima and minima over a range", "bound each member, with `for`"),
    "infinity": (
        "formulas with infinity in them",
        "use a `large` scale; only a `for` or a limit runs to `inf`",
    ),
    "infinite": ("infinite sums", "sum up to a `large` integer: the constant cannot depend on it"),
    r"derivative \partial ∂ \nabla ∇": ("derivatives", _NAME_IT),
    "factorial !": ("factorials", "bound n! by n^n, or by Stirling's formula"),
    r"binom \binom \tbinom \dbinom \choose": (
        "binomial coefficients",
        "use (n/k)^k <= binom(n, k) <= (e*n/k)^k",
    ),
    "Gamma": ("values of the Gamma function", "bound it by Stirling's formula"),
    "pi": ("formulas with the number pi", "declare `param pi`, and `assume 3.14 < pi < 3.15`"),
}
UNSUPPORTED = {spelling: form for spellings, form in _UNSUPPORTED.items() for spelling in spellings.split()}
UNSUPPORTED_CALLS = ("factorial", "binom", "Gamma")
UNSUPPORTED_NAMES = {"pi": "pi", "inf": "infinity", "∞": "infinity"}
RANGED_FORMS = ("integral", "prod", "max", "min", "sup", "inf")
_HINTS = {
    r"\norm \abs \absolutevalue": r"macros are not expanded: write `\|u\|` or `|x|`",
    r"\lim \limsup \liminf": "write `P -> L as n -> inf`, or `P <= L + o(1)` for the upper limit",
    r"≈ \approx \cong ∝ \propto ~=": "write `~` for equal up to constants, or `=` for equal",
    r"≼ ⪯ \preceq \prec ~<": "write `<~` for at most a constant times",
    r"≽ ⪰ \succeq \succ ~>": "write `>~` for at least a constant times",
    r"∨ \vee": "write `max(a, b)`",
    r"∧ \wedge \land": "write `min(a, b)` for the smaller one, or a comma between conditions",
    r"± \pm \mp": "write one line for each sign",
    r"\over": r"write `\frac{a}{b}`",
    r"\lg": "write `log2` or `log10`",
    "% //": "a comment starts with `#`",
    "' ‘ ’ `": 'text goes in double quotes: "..."',
    "=<": "did you mean `<=`?",
    "=>": "did you mean `>=`, or `->`?",
    "—": "did you mean `-`?",
}
_OTHER_WORDS = {
    "given": "hypothesis have suppose",
    "show": "prove goal claim then conclude",
    "param": "parameter parameters const constant var fix",
    "let": "def define",
    "choose": "set pick take",
    "theorem": "proposition corollary thm",
    "import": "include",
}


def not_yet(form: str) -> tuple[str, str]:
    """A message and a hint."""
    noun, hint = UNSUPPORTED[form]
    return f"{noun} are not supported yet", hint


def unknown_symbol(text: str) -> tuple[str, str]:
    """A message and a hint."""
    if text in UNSUPPORTED:
        return not_yet(text)
    hint = next((hint for symbols, hint in _HINTS.items() if text in symbols.split()), "")
    if text[1:] in spellings.DECORATIONS:
        return f"`{text}` must be followed by one name", f"for example `{text}{{u}}`"
    if text[0] == "\\" and not hint:
        words = (*spellings.LETTER_COMMANDS, *spellings.FUNCTIONS, *spellings.DECORATIONS)
        known = [*spellings.SYMBOLS, *spellings.LAYOUT, *(f"\\{word}" for word in words)]
        hint = did_you_mean(text, known) or "macros are not expanded: write out what it stands for"
        return f"unknown LaTeX command `{clip(_visible(text))}`", hint
    if hint or (text.isascii() and text.isprintable()):
        return f"`{text}` is not part of the language", hint
    return f"unexpected character U+{ord(text[0]):04X} {unicodedata.name(text[0], '')}".rstrip(), ""


def closest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    known = sorted(known)
    meant = [key for key, others in _OTHER_WORDS.items() if key in known and word.lower() in others.split()]
    return next(iter(meant or get_close_matches(clip(word).lower(), known, n=1, cutoff=0.7)), "")


def did_you_mean(word: str, known: Iterable[str]) -> str:
    meant = closest(word, known)
    return f"did you mean `{meant}`?" if meant else ""


def _visible(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]
