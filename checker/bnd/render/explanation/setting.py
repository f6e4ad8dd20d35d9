"""Sets paragraphs as plain text, or as LaTeX that needs amsmath and amsthm alone."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby, starmap
from typing import NamedTuple

from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.notation import latex, latex_escape, latex_name, text
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import CASE, Chain, Definition, Paragraph, Part, Phrase, all_pieces
from bnd.render.terminal.style import harmless

_WIDTH = 100
_SHORT_CHAIN, _LONG_CHAIN = 60, 85  # in characters: what fits in a sentence, and on a line of its own
_INLINE, _ROW = 36, 64  # the same for LaTeX, in symbols
_DEEPEST = 5  # further cases are told apart by their numbers alone
_DEEPEST_LIST = 2  # in LaTeX, where each list takes room from the displays
_GLUE = "\0"  # a space within a formula, where a line of text does not break
_SIGNS = {"<~": r"\lesssim", "~": r"\asymp", "<=": r"\le", ">=": r"\ge"}
_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath,amsthm}
\newtheorem{theorem}{Theorem}
\theoremstyle{definition}
\newtheorem{claim}[theorem]{Claim}
\theoremstyle{remark}
\newtheorem*{remark}{Remark}
% Stand-ins, for a document that does not load amssymb.
\providecommand{\lesssim}{\mathrel{\vcenter{\offinterlineskip\hbox{$<$}\kern.2ex\hbox{$\sim$}\kern-.4ex}}}
\providecommand{\mathbb}{\mathbf}
\providecommand{\mathfrak}{\mathbf}
\providecommand{\varkappa}{\kappa}
\addtolength{\textwidth}{3cm}
\addtolength{\oddsidemargin}{-1.5cm}
\allowdisplaybreaks
\sloppy
\begin{document}
"""
_OPENING = r"(Theorem|Claim) [^\W\d]\w*(, .*)?\.\n"
_ACCENTED = re.compile("[A-Za-z][\u0300-\u0304\u0306-\u0308\u030a-\u030c\u0327]")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_IN_EVERY_FONT = "–—‘’“”…§¶ßæÆœŒøØłŁı°±×\u00a0"


def document(explanations: Iterable[str]) -> str:
    """LaTeX explanations as a file that compiles."""
    return _PREAMBLE + "\n" + ("\n\n".join(explanations) or r"\null") + "\n\n\\end{document}"


def is_explanation(content: bytes) -> bool:
    """Whether `bnd explain` wrote it, and it has not become a paper since."""
    text = content.decode(errors="replace").replace("\r\n", "\n")
    if re.search(r"\\(title|section|input|include|begin\{bnd)\b|(?m:^(# |```))", text):
        return False
    return text.startswith(_PREAMBLE.partition("\\providecommand")[0]) or bool(re.match(_OPENING, text))


def _for_pdflatex(found: re.Match[str]) -> str:
    """pdflatex stops at a character that its fonts lack, so such a one is given by its number."""
    char = found[0]
    if _ACCENTED.fullmatch(parts := unicodedata.normalize("NFD", char)):
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if greek := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(char, "")):
        word = greek[2].replace("LAMDA", "LAMBDA").replace("EPSILON", "EPS").lower()
        if "{" not in (symbol := latex_name(word if greek[1] == "SMALL" else word.title())):
            return rf"\ensuremath{{{symbol}}}"
    if sign := {"≤": "<=", "≲": "<~"}.get(char):
        return rf"\ensuremath{{{_SIGNS[sign]}}}"
    return char if char in _IN_EVERY_FONT else f"(U+{ord(char):04X})"


def _symbols(formula: str) -> int:
    """Roughly how wide it is."""
    return len(re.sub(r"\\(mathrm|text|left|right|frac|,)|[{}^_ ]|\\(\w)[a-z]*", r"\2", formula))


def _inline(formula: str) -> str:
    """A long product may break between its factors."""
    long = _symbols(formula) > _ROW
    return "$" + (formula.replace(r" \, ", r" \,\allowbreak ") if long else formula) + "$"


class _Passage(NamedTuple):
    label: str
    words: str
    depth: int


class Text:
    def __init__(self, names: Names) -> None:
        self.names = names

    def write(self, part: Part) -> str:
        readable = self.names.readable
        match part:
            case Phrase():
                return part.template.format(*map(self.write, part.parts))
            case Chain():
                return self.chain(readable(part.first), [(op, readable(term)) for op, term in part.steps])
            case Claim():
                left, right = readable(part.left), readable(part.right)
                depends = part.depends and tuple(map(readable, part.depends))
                return self.formula(Claim(left, part.op, right, depends))
            case Definition():
                return self.formula(Claim(readable(part.term), "=", self.names.spelled(part.term)))
            case Term():
                return self.formula(readable(part))
        return self.escaped(harmless(part))

    def rehearse(self, paragraphs: Iterable[Paragraph]) -> None:
        """Shows `names` each term that writing these would, in the same order."""
        for piece in all_pieces(paragraphs):
            if isinstance(piece, Term):
                self.names.readable(piece)

    def escaped(self, words: str) -> str:
        return words

    def formula(self, subject: Term | Claim) -> str:
        return text(subject).replace(" ", _GLUE)

    def chain(self, first: Term, steps: list[tuple[str, Term]]) -> str:
        rows = [self.formula(first), *(op + _GLUE + self.formula(term) for op, term in steps)]
        if len(steps) == 1 or len(" ".join(rows)) <= _SHORT_CHAIN:
            return _GLUE.join(rows)
        if len(" ".join(rows)) <= _LONG_CHAIN:
            return "\n" + _GLUE * 2 + _GLUE.join(rows) + "\n"
        return "\n" + _GLUE * 2 + ("\n" + _GLUE * 4).join(rows) + "\n"

    def paragraphs(self, paragraphs: Iterable[Paragraph]) -> Iterator[str]:
        return starmap(self.paragraph, self.rows(paragraphs))

    def rows(self, paragraphs: Iterable[Paragraph], depth: int = 0, outer: str = "") -> Iterator[_Passage]:
        cases = 0
        for words, below, label in paragraphs:
            number = outer
            if label == CASE:
                cases += 1
                number = f"{outer}{cases}."
                label = f"{CASE} {number}"
            # Punctuation belongs to the display before it.
            written = re.sub(r"\s*\n([,.;]) ?", r"\1\n", self.write(words)).strip()
            yield _Passage(label, written, min(depth, _DEEPEST))
            yield from self.rows(below, depth + 1, number)

    def paragraph(self, label: str, words: str, depth: int) -> str:
        margin = "  " * (depth + 1)
        rows = [
            textwrap.fill(
                row.strip(" "),
                _WIDTH,
                initial_indent=margin + "  " * bool(position),
                subsequent_indent=margin + "  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
            for position, row in enumerate(f"{label} {words}".split("\n"))
        ]
        return "\n".join(rows).replace(_GLUE, " ")

    def section(self, kind: str, title: Part, body: Iterable[Paragraph]) -> str:
        """`kind` is "theorem", "claim", "proof" or "remark"."""
        words = self.write(title)
        heading = words if kind == "remark" else f"{kind.title()} {words}".strip()
        return "\n".join([heading + ".", *self.paragraphs(body)])


class Latex(Text):
    def escaped(self, words: str) -> str:
        return latex_escape(unicodedata.normalize("NFC", words))

    def formula(self, subject: Term | Claim) -> str:
        return _inline(latex(subject))

    def chain(self, first: Term, steps: list[tuple[str, Term]]) -> str:
        cells = [f"{_SIGNS.get(op, op)} {latex(term)}" for op, term in steps]
        start, *widths = (_symbols(formula) + 1 for formula in (latex(first), *cells))
        if start + sum(widths) <= _INLINE or start + max(widths) > _ROW:  # a display cannot break a long term
            return _inline(" ".join([latex(first), *cells]))
        rows, room = [latex(first) + " &"], _ROW - start
        for cell, width in zip(cells, widths, strict=True):
            if width > room:
                rows, room = [*rows, "&"], _ROW - start
            rows[-1] += " " + cell
            room -= width
        return "\n\\begin{align*}\n" + " \\\\\n".join(rows) + "\n" + _GLUE

    def section(self, kind: str, title: Part, body: Iterable[Paragraph]) -> str:
        words = self.write(title)
        rows = [
            _Passage(label, re.sub(f"\n{_GLUE}([,.;]?) ?", r"\1\n\\end{align*}\n", own).strip(), depth)
            for label, own, depth in self.rows(body)
        ]
        content = _in_lists(rows, 0, kind in ("theorem", "claim"))
        option = f"[{{{words}}}]" if "]" in words else f"[{words}]" if words else ""
        option = option or r"\relax" * content.startswith("[")
        return re.sub(r"[^\0-\x7f]", _for_pdflatex, f"\\begin{{{kind}}}{option}\n{content}\n\\end{{{kind}}}")


def _displayed(rows: list[_Passage]) -> str:
    """Formulas with their labels as tags. Nothing if one is too long, since a display does not break."""
    lines = []
    for position, (label, words, _) in enumerate(rows, 1):
        found = re.fullmatch(r"\$((?:\\.|[^$\\])*)\$ ?(.*)", words)
        if not found or not label.startswith("("):
            return ""
        formula, rest = found.groups()
        if _symbols(formula) + _symbols(rest) + rest.count(" ") // 2 > _ROW:
            return ""
        ending = rf" \quad \text{{{rest}}}" * bool(rest) + ("," if position < len(rows) else ".")
        lines.append(rf"  {formula}{ending} \tag{{{label[1:-1]}}}")
    name = "gather" if lines[1:] else "equation"
    return f"\\begin{{{name}}}\n" + " \\\\\n".join(lines) + f"\n\\end{{{name}}}"


def _in_lists(rows: list[_Passage], depth: int, is_statement: bool) -> str:
    """Rows at this depth and below. Those of a theorem run on, and those of a proof are paragraphs."""
    parts = []
    for is_deeper, run in groupby(rows, lambda row: row.depth > depth and depth < _DEEPEST_LIST):
        own = list(run)
        if not is_deeper:
            parts += [_opening(row, depth) + row.words for row in own if row.label or row.words]
        elif display := is_statement and _displayed(own):
            parts.append(display)
        elif own[0].label and all(row.label for row in own if row.depth == depth + 1):
            inner = _in_lists(own, depth + 1, is_statement)
            parts.append(f"\\begin{{description}}\n{inner}\n\\end{{description}}")
        else:  # running text, which is no list
            lifted = [row._replace(depth=row.depth - 1) for row in own]
            parts.append(_in_lists(lifted, depth, is_statement))
    return re.sub(r"\n(\n\\(item|begin))", r"\1", ("\n" if is_statement else "\n\n").join(parts))


def _opening(row: _Passage, depth: int) -> str:
    if not row.label:
        return ""
    if depth and row.depth == depth:
        return rf"\item[{row.label}] "
    if not row.words and not row.label.startswith(CASE):
        return rf"\emph{{Proof of {row.label}.}}"
    return rf"\emph{{{row.label}}} " if row.label.startswith(CASE) else f"{row.label} "
