"""Printed logs read back as the same function, and a named term's text cannot escape from its formula."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bnd.elaborate.project import load
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, floored_log, function, ln, maximum, member, number, quantity, variable
from bnd.notation import latex, prose, text

N, M, h = variable("N", "large"), variable("M", "large"), variable("h", "small")
q = quantity("q", NONNEGATIVE)


def read_back(claim):
    project = load(
        ["t.bnd"], {"t.bnd": f"lemma t {{ large N, M; small h; quantity q; given {text(claim)} }}"}
    )
    assert project.errors == []
    return project.blocks[0].proposition.hypotheses[0].claim


def floor_of(x):
    return maximum(ONE, ln(x))


@pytest.mark.parametrize(
    ("op", "printed", "read"),
    [
        ("<~", floored_log(N), floored_log(N)),
        ("<=", floored_log(N), floor_of(N)),
        ("<~", ln(N), ln(N)),
        ("<~", ln(h) ** number(2), ln(h) ** number(2)),
        ("<~", ln(N) * floored_log(N), ln(N) * floored_log(N)),
        ("<~", floored_log(N / M), floored_log(N / M)),
        ("<~", floored_log(number(100) * h), floored_log(number(100) * h)),
        ("<~", N * N - floored_log(N), N * N - floor_of(N)),
    ],
)
def test_a_log_reads_back(op, printed, read):
    assert read_back(Claim(q, op, printed)).right is read


def test_only_source_marks_an_exact_log():
    claim = Claim(q, "<~", ln(N) * floored_log(N) / M)
    assert prose(claim) == "q <~ ln(N) * log(N) / M"
    assert latex(claim) == r"q \lesssim \frac{\ln(N) \, \log(N)}{M}"


def test_a_member_is_printed_as_it_was_typed():
    step = member(function(r"\|x_{#1+1} - x_{#1}\|_2", NONNEGATIVE), N - ONE)
    assert text(step) == r"\|x_N - x_{N - 1}\|_2"
    assert latex(step) == r"\|x_{N}-x_{N - 1}\|_{2}"
    assert text(member(function(r"\|#1 u\|", NONNEGATIVE), N + ONE)) == r"\|(N + 1) u\|"


COMMANDS = r"\input \write18 \def \csname \href \left \right) \frac \text \\ \ <script> ^^5c é"
PIECES = [*COMMANDS.split(), *'{}^_%&$#~"x ']
HARMLESS = "frac|mathrm|sim|text(|backslash|less|greater|bar|asciicircum|asciitilde)"


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_a_users_text_stays_text_in_latex(pieces):
    written = latex(quantity(rf"\|{''.join(pieces)}\|", NONNEGATIVE))
    assert all(re.fullmatch(HARMLESS, command) for command in re.findall(r"\\([A-Za-z]+)", written))
    bare, depth = re.sub(r"\\[^A-Za-z]", "", written), 0
    assert not re.search(r"[%&$#]|\^\^", bare)
    for character in bare:
        depth += (character == "{") - (character == "}")
        assert depth >= 0
    assert depth == 0
