import pytest

from bnd.diagnostics import Diagnostic, Span
from bnd.render.terminal.excerpts import Excerpts
from bnd.render.terminal.style import Palette


def excerpt(line, word="oops", message="m"):
    column = line.index(word) + 1
    diagnostic = Diagnostic(Span("a.bnd", 1, column, 1, column + len(word)), message)
    return Excerpts({"a.bnd": line}, Palette()).diagnostic(diagnostic)


@pytest.mark.parametrize(
    ("line", "shown", "cells_before"),
    [
        ("show oops", "show oops", 5),
        ("\tshow\toops", "    show    oops", 12),
        ("誤差 oops", "誤差 oops", 5),
        ("e\u0301 oops", "e\u0301 oops", 2),
        ("\x1b[2J\f\u202e oops", "\ufffd[2J\ufffd\ufffd oops", 7),
        ("x" * 5000 + "oops" + "y" * 5000, "..." + "x" * 30 + "oops" + "y" * 30 + "...", 33),
    ],
)
def test_carets_stand_under_the_fault(line, shown, cells_before):
    assert excerpt(line)[-2:] == [f"1 | {shown}", "  | " + " " * cells_before + "^^^^"]


def test_a_long_fault_is_cut_in_the_middle():
    word = "a" * 900 + "b" * 900
    assert excerpt(word, word)[-2:] == ["1 | " + "a" * 30 + "..." + "b" * 30, "  | " + "^" * 63]


def test_a_message_cannot_steer_the_terminal():
    assert excerpt("oops", message="no file \x1b[31m\rx")[0] == "error: no file \ufffd[31m\ufffdx"


def test_a_file_without_text_gets_its_place_alone():
    diagnostic = Diagnostic(Span("gone.bnd", 1, 1, 1, 1), "no such file", "check the name")
    assert Excerpts({}, Palette()).diagnostic(diagnostic) == [
        "error: no such file",
        " --> gone.bnd:1:1",
        "  = hint: check the name",
    ]
