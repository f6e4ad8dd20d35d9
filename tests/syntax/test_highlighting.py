import json
import re
from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String

from bnd.resources import GRAMMAR
from bnd.syntax import spellings
from bnd.syntax.highlight import BndLexer

TEXTMATE = json.loads((GRAMMAR / "bnd.tmLanguage.json").read_text("utf-8"))
KEYWORDS = (*spellings.ITEM_KEYWORDS, *spellings.LINE_KEYWORDS, *spellings.CLAUSE_KEYWORDS)


def pygments_type(line, word):
    return next(kind for kind, text in BndLexer().get_tokens(line) if text == word)


def textmate_scope(line, word):
    """As an editor does it: the earliest match wins, and then the first rule."""
    position = 0
    while True:
        found = [(re.compile(rule["match"]).search(line, position), rule) for rule in TEXTMATE["patterns"]]
        match, rule = min((pair for pair in found if pair[0]), key=lambda pair: pair[0].start())
        for group, scoped in rule.get("captures", {"0": rule}).items():
            if match[int(group)] == word:
                return scoped["name"]
        position = match.end()


@pytest.mark.parametrize("word", KEYWORDS)
def test_keywords(word):
    assert pygments_type(f"  {word} x", word) in Keyword
    assert textmate_scope(f"  {word} x", word).startswith(("keyword.control", "storage"))


@pytest.mark.parametrize("word", spellings.FUNCTIONS)
def test_functions(word):
    assert pygments_type(f"show {word}(x)", word) is Name.Builtin
    assert textmate_scope(f"show {word}(x)", word) == "support.function.bnd"


@pytest.mark.parametrize(
    ("word", "kind", "scope"),
    [
        ("t", Name.Class, "entity.name"),
        ("large", Keyword, "keyword.control"),
        ("int", Keyword.Type, "support.type"),
        ("path", Name, "variable"),
        ("<~", Operator, "keyword.operator"),
        ("0.5", Number, "constant.numeric"),
        ("\\alpha", Name.Entity, "constant.character"),
        ('"# 1"', String, "string"),
        ("# show", Comment.Single, "comment"),
    ],
)
def test_parts_of_a_line(word, kind, scope):
    line = 'theorem t { large N: int; given path <~ 0.5\\alpha cite "# 1" } # show'
    assert pygments_type(line, word) is kind
    assert textmate_scope(line, word).startswith(scope)


@pytest.mark.parametrize("word", ["for", "in", "as", "uniformly"])
def test_the_words_of_an_ending_are_keywords_only_there(word):
    line = "given w(t) <= h for t in [0, 1] as h -> 0 uniformly"
    assert pygments_type(line, word) is Keyword
    assert textmate_scope(line, word).startswith("keyword.control")
    assert word == "uniformly" or pygments_type(f"show {word} <~ 1", word) is Name


@pytest.mark.parametrize("word", spellings.NEW_FUNCTIONS)
def test_functions_of_the_kernel(word):
    assert pygments_type(f"show {word}(x)", word) is Name.Builtin
    assert textmate_scope(f"show {word}(x)", word) == "support.function.bnd"


def test_pygments_keeps_all_of_the_text():
    text = (Path(__file__).parents[1] / "cases" / "typed.bnd").read_text("utf-8")
    tokens = list(BndLexer().get_tokens(text))
    assert "".join(piece for _, piece in tokens) == text
    assert all(kind is not Error for kind, _ in tokens)
