"""Formulas as MathML, which a browser sets by itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape, unescape
from itertools import groupby
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term, subterms
from bnd.notation import latex, latex_name, text
from bnd.render.graph.model import legible

# A named term or a loss is a user's LaTeX, so nothing that links, loads or styles may come through.
_TAGS = re.compile("m(row|[ino]|text|space|frac|sqrt|root|sub|sup|subsup|over|under|underover|table|t[rd])")
_ATTRIBUTES = ("stretchy", "accent", "linethickness", "mathvariant")
_BREAKS = frozenset("=<>≤≥≲≳≍→+−")
_FUNCTIONS = ("ln", "log", "exp", "sin")  # set apart from the letters beside them
_STEM = re.compile(r"(?:[^\W\d]\w*\.)*[^\W\d]\w*'*(?=$|[(\[])")  # with its owners, without its indices
_LONG = 24  # parts of a row, from which on a line may break inside it


def safe(words: str) -> str:
    return escape("\n".join(map(legible, words.split("\n"))))


def _content(element: Element) -> str:
    return unescape(element.text or "").replace("\\_", "_")


def _is_upright(element: Element) -> bool:
    return element.tag == "mi" and element.get("mathvariant") == "normal"


def _row(parent: Element) -> Iterator[str]:
    """The letters of an upright word become one name again."""
    for is_word, run in groupby(parent, _is_upright):
        word = "".join(map(_content, parts := list(run)))
        yield from [f"<mi>{safe(word)}</mi>"] if is_word and word[1:] else map(_markup, parts)


def _markup(element: Element) -> str:
    if element.tag == "mspace":
        return "<mtext>\u2009</mtext>"
    tag = element.tag if _TAGS.fullmatch(element.tag) else "mrow"
    parts = list(_row(element) if tag in ("mrow", "msqrt") else map(_markup, element))
    if tag == "mrow" and len(parts) == 1:
        return parts[0]
    content, kept = _content(element), (name for name in _ATTRIBUTES if name in element.attrib)
    attributes = "".join(f' {name}="{escape(element.attrib[name])}"' for name in kept)
    if content in _FUNCTIONS and not parts:
        return f'<mo lspace=".1em" rspace=".1em">{content}</mo>'
    attributes += " lspace=0 rspace=0" * (tag == "mo" and content in ("/", ".", "‖", "|", "max", "min"))
    return f"<{tag}{attributes}>{safe(content)}{''.join(parts)}</{tag}>"


def _lines(row: Element) -> Iterator[str]:
    """MathML never breaks a line, so a long row comes in several pieces."""
    pieces = [Element("mrow")]
    for before, part in zip([None, *row], row, strict=False):
        is_infix = before is not None and (before.tag != "mo" or _content(before) in ")]")
        sign = _content(part[0] if part.tag == "msub" else part)
        if is_infix and sign in _BREAKS and len(list(row.iter())) > _LONG:
            pieces.append(Element("mrow"))
            pieces[-1].append(Element("mi"))  # so that the sign is not taken for a prefix
        pieces[-1].append(part)
    return (f"<math>{''.join(_row(piece))}</math>" for piece in pieces)


@lru_cache(8192)
def mathml(tex: str, otherwise: str) -> str:
    try:
        [row] = convert_to_element(tex.strip("$"))
        return f"<span class=m>{'<wbr>'.join(_lines(row))}</span>"
    except Exception:  # a loss may be any string, and the library has no one type of error
        return f"<code>{safe(otherwise)}</code>"


def in_words(name: str) -> str:
    """`lemma_c_2_as_printed` is "lemma C.2 as printed"."""
    return re.sub(r"\b([a-z]|\d+) (\d+)\b", lambda own: f"{own[1].upper()}.{own[2]}", name.replace("_", " "))


def _owner_in_words(owner: str) -> str:
    words = re.sub(r"^equation (\w+\.\d+)", r"(\1)", in_words(owner))
    return words[:1].upper() + words[1:] if re.search(r"\.\d", words) else words


def _spaced(name: str) -> str:
    """`trunk_size` and `log_X` are two words each, where `depth_0` and `C_stab` have a subscript."""
    usual, words = latex_name(name), name.split("_")
    if not words[1:] or not all(word.isascii() and word.isalpha() for word in words):
        return usual
    if usual.startswith(r"\text{") and not words[2:] and not _is_a_word(words[1]):
        return rf"{{\text{{{words[0]} }}{latex_name(words[1])}}}"
    is_plain = usual.startswith(r"\text{") or usual.count(r"\mathrm{") == len(words)
    return rf"{{\text{{{' '.join(words)}}}}}" if is_plain else usual


def _is_a_word(name: str) -> bool:
    return latex_name(name).startswith(r"\mathrm{")


def _typeset_name(stem: str) -> str:
    """`equation_b_46.gap` is the gap, with (B.46) below it."""
    *owners, own = stem.split(".")
    below = ", ".join(map(_owner_in_words, owners))
    return rf"{{{{{_spaced(own)}}}_{{\text{{[{below}]}}}}}}" if owners else _spaced(own)


def name_of(stem: str) -> str:
    """A name without its indices."""
    return mathml(_typeset_name(stem), stem)


def _in_place(found: re.Match[str], stem: str) -> str:
    """Words with a space between them need a dot beside another factor, and brackets under a power."""
    before, after, name = found["before"] or "", found["after"] or "", _typeset_name(stem)
    own = stem.rpartition(".")[2]
    if _spaced(own) == latex_name(own):
        return before + name + after
    return f"{before}{f'({name})' if after == '^' else name}{after}".replace(r"\,", r"\cdot")


def formula(subject: Term | Claim) -> str:
    terms = (
        (subject.left, subject.right, *(subject.depends or ())) if isinstance(subject, Claim) else (subject,)
    )
    names = (own[0] for part in subterms(*terms) if (own := _STEM.match(part.name)))
    stems = {latex_name(stem): stem for stem in names if _typeset_name(stem) != latex_name(stem)}
    tex = latex(subject)
    if stems:
        anyone = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
        pattern = rf"(?P<before>\\, )?(?P<name>{anyone})(?P<after>\^| \\,)?"
        tex = re.sub(pattern, lambda found: _in_place(found, stems[found["name"]]), tex)
    return mathml(tex, text(subject))


def with_punctuation(markup: str) -> str:
    """A comma or a full stop goes into the formula before it, so that no line starts with one."""
    return re.sub("</math></span>((?:</span>)*)([,.;:])", r"<mtext>\2</mtext></math></span>\1", markup)


def letter(name: Term) -> str:
    """For plain text, where a Greek letter can stand but no formula."""
    written = unescape(re.sub("<[^>]*>", "", formula(name)))
    return written if len(written) == 1 else text(name)
