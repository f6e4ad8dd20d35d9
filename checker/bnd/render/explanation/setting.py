"""Sets paragraphs as plain text, or as LaTeX that needs amsmath and amsthm alone."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator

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
                return self.formula(Claim(readable(part.left), part.op, readable(part.right), part.depends))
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

    def paragraphs(self, paragraphs: Iterable[Paragraph], depth: int = 0, outer: str = "") -> Iterator[str]:
        cases = 0
        for words, below, label in paragraphs:
            number = outer
            if label == CASE:
                cases += 1
                number = f"{outer}{cases}."
                label = f"{CASE} {number}"
            # Punctuation belongs to the display before it.
            written = re.sub(r"\s*\n([,.;]) ?", r"\1\n", self.write(words)).strip()
            yield self.paragraph(label, written, min(depth, _DEEPEST))
            yield from self.paragraphs(below, depth + 1, number)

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

    def paragraph(self, label: str, words: str, depth: int) -> str:
        words = re.sub(f"\n{_GLUE}([,.;]?) ?", r"\1\n\\end{align*}\n", words).strip()
        style = "textit" if label.startswith(CASE) else "textup"
        words = rf"\{style}{{{label}}} {words}" if label else words
        if not (depth or label):
            return rf"\noindent {words}\par"
        return rf"\smallskip{{\leftskip={depth}em \rightskip=0pt plus 8em \noindent {words}\par}}"

    def section(self, kind: str, title: Part, body: Iterable[Paragraph]) -> str:
        words = self.write(title)
        lines = [rf"\begin{{{kind}}}" + (f"[{{{words}}}]" if words else r"\relax"), *self.paragraphs(body)]
        return re.sub(r"[^\0-\x7f]", _for_pdflatex, "\n".join(lines).rstrip() + f"\n\\end{{{kind}}}")
