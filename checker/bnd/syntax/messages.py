"""Explains a token that the grammar does not allow where it stands."""

from __future__ import annotations

from collections.abc import Collection

from bnd.diagnostics import InputError
from bnd.syntax.advice import did_you_mean
from bnd.syntax.spellings import (
    CLAUSE_KEYWORDS,
    DECLARATION_KEYWORDS,
    ITEM_KEYWORDS,
    LINE_KEYWORDS,
    RESERVED,
    WORDS,
)
from bnd.syntax.statements import OPERATORS
from bnd.syntax.tokens import Token, clip

_FORMS = {
    "theorem": "theorem name { ... }",
    "refute": "refute name { ... }",
    "lemma": "lemma name { ... }",
    "estimate": "estimate name: kind { ... }",
    "arrow": "arrow name: source -> target { ... }",
    "kind": 'kind name "Title" { error, width, norm(j) }',
    "import": 'import "file.bnd"` or `import library',
    "param": "param a, b` or `param k: int",
    "small": "small h, eps",
    "large": "large N` or `large N: int",
    "positive": "positive x, y",
    "input": "input large d",
    "slack": "slack sigma",
    "quantity": "quantity error, a[k]",
    "real": "real x, u[k]",
    "let": "let x = E` or `let N[l] = E",
    "choose": "choose h = E, N = E` or `choose h, N",
    "path": "path estimate -> arrow(r = 2)",
    "use": "use lemma(r = 2)",
}
# In the order in which a message lists them. A formula goes on in too many ways to list.
_EXPECTED = {
    "NAME": "a name",
    "LABEL": "a name",
    "LARGE": "`small`, `large` or `positive`",
    "INT": "`int`",
    "EQUAL": "`=`",
    "COMMA": "`,`",
    "COLON": "`:`",
    "TO": "`->`",
    "RANGE": "`..`",
    "LBRACE": "`{`",
    "RBRACE": "`}`",
    "RPAR": "a closing bracket",
    "$END": "the end of the line",
}


def unexpected(tokens: list[Token], position: int, expected: Collection[str], start: str) -> InputError:
    token = tokens[position]
    if token.type == "ERROR":
        return InputError(token.span, *token.value)
    if position == 0 and start != "expression":
        return _bad_start(tokens, start)
    previous = tokens[max(position - 1, 0)]
    if token.type == "IN":
        hint = "write a range as `assume 0 < a <= 1`, and declare an integer with `: int`"
        return InputError(token.span, f"`{token.text}` can only follow the index of a `for`", hint)
    if error := _reserved_word(tokens, position, expected):
        return error
    found = "the end of the line" if token.type == "$END" else _shown(token)
    hint = _hint(tokens, position)
    if "NUMBER" in expected and "STAR" not in expected:
        after = f" after {_shown(previous)}" if position else ""
        span = previous.span if token.type == "$END" else token.span
        return InputError(span, f"expected a formula{after}, found {found}", hint)
    if "STAR" in expected:
        return InputError(token.span, f"unexpected {found}", hint)
    options = list(dict.fromkeys(words for terminal, words in _EXPECTED.items() if terminal in expected))
    if previous.type in ("CITE", "LOSS"):
        options, hint = ["text in double quotes"], f'write `{previous.text} "..."`'
    wanted = " or ".join(filter(None, (", ".join(options[:-1]), *options[-1:])))
    span = previous.span if token.type == "$END" else token.span
    return InputError(span, f"expected {wanted}, found {found}" if wanted else f"unexpected {found}", hint)


def _shown(token: Token) -> str:
    return "quoted text" if token.type == "STRING" else f"`{clip(token.text or token.value)}`"


def _bad_start(tokens: list[Token], start: str) -> InputError:
    token = tokens[0]
    if start == "line" and token.type in OPERATORS:
        hint = "to go on with a formula, put the operator at the end of the line above"
        return InputError(token.span, f"a line cannot start with {_shown(token)}", hint)
    if start == "item" and token.text in LINE_KEYWORDS:
        return InputError(
            token.span, f"{_shown(token)} is outside any block", "put it in `theorem name { ... }`"
        )
    if token.type == "RBRACE":
        return InputError(token.span, "this `}` closes nothing", "remove it")
    keywords = ITEM_KEYWORDS if start == "item" else LINE_KEYWORDS
    hint = did_you_mean(token.text, keywords)
    if not hint and start == "line" and any(other.type in ("RELATION", "EQUAL") for other in tokens):
        hint = "start the line with `assume`, `given`, `show`, `let` or `choose`"
    if not hint and start == "item" and token.text not in ITEM_KEYWORDS:
        hint = "bnd does not read prose: paste its formulas into `theorem name { given ...; show ... }`"
        hint += f"; a block or an import starts with one of: {', '.join(keywords)}"
    what = "a block or an import" if start == "item" else "a statement"
    hint = hint or f"{what} starts with one of: {', '.join(keywords)}"
    return InputError(token.span, f"expected {what}, found {_shown(token)}", hint)


def _reserved_word(tokens: list[Token], position: int, expected: Collection[str]) -> InputError | None:
    token, previous = tokens[position], tokens[max(position - 1, 0)]
    if token.text in WORDS and "NAME" in expected and "STAR" not in expected:
        # In `a + when b > 0`, the word is a keyword, and what is missing is the formula before it.
        if "NUMBER" in expected and tokens[position + 1].type in ("NAME", "STRING"):
            return None
        word = token
    elif previous.type in ("FUNCTION", "RANGED") and previous.text in WORDS and token.type != "MINUS":
        word = previous
    else:
        return None
    if word.type in ("FUNCTION", "RANGED"):
        call = "sum(l = 0..L, E)" if word.type == "RANGED" else f"{word.text}(...)"
        hint = f"write `{call}`, or pick another name, such as `{word.text}_value`"
        return InputError(word.span, f"`{word.text}` is a built-in function, and cannot be a name", hint)
    hint = f"pick another name, such as `{word.text}_1`"
    return InputError(word.span, f"`{word.text}` is a reserved word, and cannot be a name", hint)


def _hint(tokens: list[Token], position: int) -> str:
    token, keyword = tokens[position], tokens[0].text
    if token.text in RESERVED and token.text not in CLAUSE_KEYWORDS:
        return "start a new line, or put `;` before it"
    if token.type in ("FOR", "AS", "UNIFORMLY"):
        return "endings come after a claim, in the order `for`, `as`, `provided`, `when`, `cite`"
    if any(other.type == "CITE" for other in tokens[:position]) and keyword not in ITEM_KEYWORDS:
        return "`cite` and its text come last"
    if token.type == "STRING" and keyword not in ITEM_KEYWORDS:
        return 'write `cite "..."`'
    if token.type == "RELATION" and tokens[position - 1].type in ("RELATION", "EQUAL"):
        return "a relation has no space inside: `<~`, `<=`"
    if token.type == "SEMICOLON":
        return "close the bracket before `;`, or separate arguments with `,`"
    if token.type == "COMMA" and tokens[position - 1].type == tokens[position + 1].type == "NUMBER":
        return "a decimal is written with a point: 0.5"
    if keyword in DECLARATION_KEYWORDS and token.type in ("RELATION", "EQUAL"):
        return "declare the name here, and put the condition in an `assume` line"
    if keyword in DECLARATION_KEYWORDS and token.type == "CIRCUMFLEX":
        return "a superscript is a power: move a label into the subscript, as in `C_B`"
    if keyword in ITEM_KEYWORDS and position <= 2 and token.type in ("NUMBER", "MINUS", "DOT"):
        return "a name starts with a letter, and has letters, digits and `_`: `theorem_4_2`"
    if token.type == "BANG":
        return "put brackets around all that `!` applies to, as in `(2^n)!` or `2^(n!)`; there is no `n!!`"
    for op in (other.value for other in reversed(tokens[:position]) if other.type in ("RANGED", "INTEGRAL")):
        if op in ("integral", "∫"):
            return r"an integral is written `integral(t = a..b, E)` or `\int_a^b E \, dt`"
        if op != "derivative":
            return rf"a {op} is written `{op}(l = 0..L, E)` or `\{op}_{{l=0}}^{{L}} E`"
    return f"the form is `{_FORMS[keyword]}`" if keyword in _FORMS else ""
