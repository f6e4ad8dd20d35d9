"""Terms and claims as LaTeX, for math mode with amsmath and amssymb."""

from __future__ import annotations

import re

from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term
from bnd.notation.layout import ATOM, OPERATOR, POWER, PRODUCT, Formula, Layout
from bnd.notation.typed import typeset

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
_DECORATIONS = {word: word for word in ("hat", "tilde", "check", "bar", "dot", "ddot", "vec")} | {
    "under": "underline",
    "cal": "mathcal",
    "scr": "mathcal",
    "frak": "mathfrak",
    "bb": "mathbb",
    "bold": "boldsymbol",
}
_COMMANDS = ("min", "max", "ln", "log", "exp", "Gamma")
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
_RELATIONS = {"<~": r"\lesssim", ">~": r"\gtrsim", "->": r"\to", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_OPERATORS = ("sup", "inf", "max", "min", "lim", "log", "sum")
_NAME = re.compile(r"(?P<word>[^\W_]+)(?:_(?P<subscript>\w+))?(?P<primes>'*)")
_MEMBER = re.compile(r"((?:\w+\.)*\w+'*)([(\[]#1(?:, #[0-9]+)*[)\]])")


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
        if rest and owner.isidentifier():
            return f"{_word(owner)}.{latex_name(rest)}"
        is_named_term = re.search(r"[\\|(\[‖∥∣⟨𝔼ℙ]", name)
        return _raisable(typeset(name.replace("#", ""), _word)) if is_named_term else _word(name)
    if parts["subscript"] and parts["word"] in _OPERATORS:  # `sup_norm` is no supremum
        return _word(name.removesuffix(parts["primes"])) + parts["primes"]
    written = _word(parts["word"])
    suffixes = parts["subscript"].split("_") if parts["subscript"] else []
    while suffixes and suffixes[0] in _DECORATIONS:
        written = rf"\{_DECORATIONS[suffixes.pop(0)]}{{{written}}}"
    if subscripts := [_word(suffix) for suffix in suffixes if suffix not in _MARKS]:
        written += f"_{{{','.join(subscripts)}}}"
    if marks := [_MARKS[suffix] for suffix in suffixes if suffix in _MARKS]:
        written = f"{{{written}^{{{''.join(marks)}}}}}"  # braced, so that it can take an exponent
    written += parts["primes"]
    return written


def _raisable(written: str) -> str:
    """TeX refuses a second superscript."""
    return f"{{{written}}}" if "^" in written and written.endswith("}") else written


def _fenced(opening: str, inner: str, closing: str) -> str:
    if re.search(r"\\(frac|binom|sum|prod|int_)", inner):
        return rf"\left{opening}{inner}\right{closing}"
    return opening + inner + closing


class _Latex(Layout):
    in_script, infinity = False, r"\infty"

    def _script(self, term: Term) -> str:
        outer, self.in_script = self.in_script, True
        written, self.in_script = self.write(term), outer
        return written

    def name(self, name: str) -> str:
        return latex_name(name)

    def member(self, template: str, indices: tuple[Term, ...]) -> str:
        named = _MEMBER.fullmatch(template)
        outer, self.in_script = self.in_script, True
        written = self.filled(latex_name(named[1]) + named[2] if named else typeset(template, _word), indices)
        self.in_script = outer
        return written if named else _raisable(written)

    def bracketed(self, inner: str) -> str:
        return _fenced("(", inner, ")")

    def call(self, function: str, args: list[str]) -> str:
        inner = ", ".join(args)
        if function == "sqrt":
            return rf"\sqrt{{{inner}}}"
        if function == "binom":
            return rf"\binom{{{args[0]}}}{{{args[1]}}}"
        if function in OPERATORS and (brackets := OPERATORS[function].brackets):
            return _fenced(brackets[0] + " ", inner, brackets[1])
        return ("\\" + function if function in _COMMANDS else rf"\mathrm{{{function}}}") + self.bracketed(
            inner
        )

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
        return f"{{{self._script(exponent)}}}"

    def ranged(self, word: str, index: Term, low: Term, high: Term, body: Term) -> Formula:
        k, start, end = self.write(index), self._script(low), self._script(high)
        if word == "integral":
            return Formula(
                rf"\int_{{{start}}}^{{{end}}} {self.operand(body, OPERATOR)} \, \mathrm{{d}}{k}", OPERATOR
            )
        # A product sign and a maximum reach only as far as the last factor with their index.
        inner = self.operand(body, OPERATOR if word == "sum" or body.op != "mul" else ATOM)
        if word in ("max", "min"):
            return Formula(rf"\{word}_{{{k} = {start}, \dots, {end}}} {inner}", OPERATOR)
        return Formula(rf"\{word}_{{{k} = {start}}}^{{{end}}} {inner}", OPERATOR)

    def derivative(self, index: Term, point: Term | None, body: Term) -> Formula:
        written = rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{self.write(index)}}} {self.operand(body, POWER)}"
        if point:
            return Formula(rf"\left.{written}\right|_{{{self.write(index)} = {self._script(point)}}}", POWER)
        return Formula(written, OPERATOR)

    def relation(self, op: str, depends: list[str] | None) -> str:
        sign = _RELATIONS.get(op, op)
        return sign if depends is None else sign + "_{" + (", ".join(depends) or r"\emptyset") + "}"

    def order(self, name: str, depends: list[str] | None) -> str:
        return self.relation(_word(name), depends)

    def is_integer(self, value: str) -> str:
        return rf"{value} \in \mathbb{{Z}}"


def latex(subject: Term | Claim, exact_logs: bool | None = None) -> str:
    return _Latex(subject, exact_logs).write(subject)
