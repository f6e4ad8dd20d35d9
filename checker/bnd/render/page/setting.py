"""Sets the paragraphs of an explanation as HTML."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from bnd.kernel.statement import Claim
from bnd.kernel.terms import Term
from bnd.notation import text
from bnd.render.explanation.prose import CASE, Paragraph, Part
from bnd.render.explanation.setting import Text
from bnd.render.page.mathml import formula, mathml, safe

_SIGNS = {"<~": r"\lesssim", "~": r"\asymp", "<=": r"\le", ">=": r"\ge"}
_SHORT_CHAIN = 60  # characters


class Html(Text):
    def escaped(self, words: str) -> str:
        return safe(words)

    def formula(self, subject: Term | Claim) -> str:
        return formula(subject)

    def chain(self, first: Term, steps: list[tuple[str, Term]]) -> str:
        links = [f"{mathml(_SIGNS.get(op, op), op)} {formula(term)}" for op, term in steps]
        if sum(len(text(term)) for _, term in (("", first), *steps)) <= _SHORT_CHAIN:
            return " ".join([formula(first), *links])
        rows = "".join(f"<span>{link}</span>" for link in links)
        return f"<span class=chain>{formula(first)}<span>{rows}</span></span>"

    def paragraph(self, label: str, words: str, depth: int) -> str:
        tag = "i" if label.startswith(CASE) else "b"
        return f"<p class=d{depth}>{f'<{tag}>{safe(label)}</{tag}> ' * bool(label)}{words}</p>"

    def section(self, kind: str, title: Part, body: Iterable[Paragraph]) -> str:
        heading = self.write(title) if kind == "remark" else "Proof" if kind == "proof" else "Statement"
        return f"<h4>{heading}</h4>{self.body(body)}"

    def body(self, paragraphs: Iterable[Paragraph]) -> str:
        return "".join(self.paragraphs(paragraphs))


def citing(headings: Mapping[str, str]) -> type[Html]:
    """It writes a heading where a proof cites the name of a block."""

    class Citing(Html):
        def escaped(self, words: str) -> str:
            return safe(headings.get(words, words))

    return Citing


def sentence(words: str) -> str:
    """One of the terminal's, with source between backticks."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", safe(words))


def full_sentence(words: str) -> str:
    """It gets a capital only if it starts with a word, since `h` is not `H`."""
    start = words[:1].upper() if re.match(r"(a|[a-z]{2,})[ ,:]", words) else words[:1]
    return sentence(f"{start}{words[1:]}{'.' * (not words.endswith(('.', '?')))}")


def items(parts: Iterable[str]) -> str:
    listed = "".join(f"<li>{part}</li>" for part in parts)
    return f"<ul>{listed}</ul>" * bool(listed)
