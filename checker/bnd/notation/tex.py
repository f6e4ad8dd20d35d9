"""Terms and claims as LaTeX, for math mode with amsmath and amssymb."""

from __future__ import annotations

import re

from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term
from bnd.notation.layout import OPERATOR, POWER, PRODUCT, Formula, Layout, filled

_LETTERS = {"eps": r"\varepsilon"} | {
    letter: "\\" + letter
    for letter in re.findall(
        r"\w+",
        """alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
        psi omega varphi vartheta varrho varsigma varpi Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
        Omega varkappa ell hbar""",
    )
}
# The parser reads `\hat{u}` as `u_hat`, and `u'` as `u_prime`.
_DECORATIONS = {word: word for word in ("hat", "tilde", "check", "bar", "dot", "vec")} | {
    "under": "underline",
    "cal": "mathcal",
    "scr": "mathcal",
    "frak": "mathfrak",
    "bb": "mathbb",
    "bold": "boldsymbol",
}
_MARKS = {"prime": r"\prime", "star": r"\ast"}
_ESCAPES = str.maketrans(
    {char: "\\" + char for char in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_RELATIONS = {"<~": r"\lesssim", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_NAME = re.compile(r"(?P<word>[^\W_]+)(?:_(?P<subscript>\w+))?(?P<primes>'*)(?P<argument>[(\[].*[)\]])?")


def latex_escape(words: str) -> str:
    """A user's words, for LaTeX's text mode."""
    return words.translate(_ESCAPES)


def _word(word: str) -> str:
    if word in _LETTERS:
        return _LETTERS[word]
    if word.isascii() and word.isalnum():
        return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"
    return rf"\text{{{latex_escape(word)}}}"


def latex_name(name: str) -> str:
    """A name for math mode: `alpha_1`, `taylor.M` and `norm(2)` get their usual typesetting."""
    parts = _NAME.fullmatch(name)
    if parts is None:
        owner, _, rest = name.partition(".")
        return f"{_word(owner)}.{latex_name(rest)}" if owner and rest else _word(name)
    written = _word(parts["word"])
    suffixes = parts["subscript"].split("_") if parts["subscript"] else []
    while suffixes and suffixes[0] in _DECORATIONS:
        written = rf"\{_DECORATIONS[suffixes.pop(0)]}{{{written}}}"
    if subscripts := [_word(suffix) for suffix in suffixes if suffix not in _MARKS]:
        written += f"_{{{','.join(subscripts)}}}"
    if marks := [_MARKS[suffix] for suffix in suffixes if suffix in _MARKS]:
        written = f"{{{written}^{{{''.join(marks)}}}}}"  # braced, so that it can take an exponent
    written += parts["primes"]
    if argument := parts["argument"]:
        written += argument[0] + latex_name(argument[1:-1]) + argument[-1]
    return written


def _fenced(opening: str, inner: str, closing: str) -> str:
    if r"\frac" in inner or r"\sum" in inner:
        return rf"\left{opening}{inner}\right{closing}"
    return opening + inner + closing


class _Latex(Layout):
    def __init__(self, in_script: bool) -> None:
        self.in_script = in_script

    def name(self, name: str) -> str:
        return latex_name(name)

    def member(self, template: str, indices: list[str]) -> str:
        name, bracket = re.split(r"(?=[(\[]#1)", template, maxsplit=1)
        return latex_name(name) + filled(bracket, indices)

    def bracketed(self, inner: str) -> str:
        return _fenced("(", inner, ")")

    def call(self, function: str, args: list[str]) -> str:
        inner = ", ".join(args)
        if function == "sqrt":
            return rf"\sqrt{{{inner}}}"
        if function in OPERATORS and (brackets := OPERATORS[function].brackets):
            return _fenced(brackets[0] + " ", inner, brackets[1])
        return (r"\mathrm{poly}" if function == "poly" else "\\" + function) + self.bracketed(inner)

    def product(self, factors: list[str], varies: bool) -> str:
        joined = factors[0]
        for factor in factors[1:]:
            joined += (r" \cdot " if factor[0].isdigit() else r" \, " if varies else " ") + factor
        return joined

    def fraction(self, over: list[Term], under: list[Term]) -> Formula:
        top, bottom = self.factors(over), self.factors(under)
        # A stacked fraction is too small to read in an exponent, and too tall for 1/eps.
        if self.in_script or (not over and len(under) == 1 and under[0].varies and not under[0].args):
            return Formula(f"{self.at_least(top, PRODUCT)}/{self.at_least(bottom, POWER)}", PRODUCT)
        return Formula(rf"\frac{{{top.text}}}{{{bottom.text}}}", POWER)

    def exponent(self, exponent: Term) -> str:
        return f"{{{_SCRIPT.write(exponent)}}}"

    def summation(self, index: Term, low: Term, high: Term, body: Term) -> Formula:
        limits = f"_{{{self.write(index)} = {_SCRIPT.write(low)}}}^{self.exponent(high)}"
        return Formula(rf"\sum{limits} {self.operand(body, OPERATOR)}", OPERATOR)

    def relation(self, op: str, depends: list[str] | None) -> str:
        sign = _RELATIONS.get(op, op)
        return sign if depends is None else sign + "_{" + (", ".join(depends) or r"\emptyset") + "}"

    def is_integer(self, value: str) -> str:
        return rf"{value} \in \mathbb{{Z}}"


_DISPLAY, _SCRIPT = _Latex(in_script=False), _Latex(in_script=True)


def latex(subject: Term | Claim) -> str:
    return _DISPLAY.write(subject)
