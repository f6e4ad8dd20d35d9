"""What an unknown goal says. The inequality x^y + y^x >= 1 is true, and beyond the search."""

import json

import pytest

import bnd
from bnd.cli import main
from bnd.derivation.checking import check
from bnd.derivation.repairs.advising import advised
from bnd.derivation.repairs.trials import edited
from bnd.elaborate.project import load
from bnd.search.interface import Budget, evidence

POWERS = (
    "theorem t {\n  positive x, y\n  large n\n  quantity q\n  given q >= n*(x^y + y^x)\n  show q >= n\n}\n"
)


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("large n; quantity q; given q >= n*(x^y + y^x); show q >= n", "given x^y + y^x >= 1"),
        ("large n; given q <~ 1/n + 1/(x^y + y^x); show q <~ 1", "given 1/(x^y + y^x) <~ 1"),
        (
            "param a; quantity q; given q >= x^y + y^x; show q >= 1 when a > 0",
            "given x^y + y^x >= 1 when a > 0",
        ),
    ],
)
def test_the_line_can_be_pasted(body, line):
    source = f"theorem t {{ positive x, y; {body} }}"
    [checked] = advised(check(["t.bnd"], texts={"t.bnd": source})).theorems
    [hint] = checked.advice
    assert (checked.verdict, hint.source, hint.obstacle.evidence.seems_true) == ("unknown", line, True)
    assert check(["t.bnd"], texts={"t.bnd": edited(source, hint.edits)}).ok


def test_the_terminal_json_and_python_tell_it(tmp_path, capsys):
    path = tmp_path / "powers.bnd"
    path.write_text(POWERS)
    assert main(["check", str(path)]) == 1
    printed = capsys.readouterr().out
    assert "= the search stuck at `x^y + y^x >= 1`" in printed
    assert "= sampling suggests that it is true" in printed
    assert "the rules give no proof" not in printed
    main(["check", "--json", str(path)])
    [goal] = json.loads(capsys.readouterr().out)["theorems"][0]["goals"]
    assert goal["reason"]
    assert [goal["stuck"][key] for key in ("claim", "seems_true", "line")] == [
        "x^y + y^x >= 1",
        True,
        "given x^y + y^x >= 1",
    ]
    [goal] = bnd.check(path)["t"].goals
    assert (goal.verdict, goal.stuck_at, goal.seems_true) == ("unknown", "x^y + y^x >= 1", True)


@pytest.mark.parametrize(
    ("body", "seems_true"),
    [
        ("positive x, y; show x^y + y^x >= 1", True),
        ("positive x, y; show x^y + y^x >= 1.01", False),
        ("small x; assume x < 1; show 1 - x^2 <~ 1 - x", True),
        ("small x; assume x < 1; show sqrt(1 - x) <~ 1 - x", False),
        ("large n; show log(n)/n -> 0", True),
        ("quantity a[k]; given a[k + 1] <= a[k] for k >= 0; large n: int; show a[n] <= a[0]", None),
        ("large n: int; show sum(k = 1..n - 1, 1/sqrt(n - k)) <~ sqrt(n)", True),
        ("large n: int; show sum(k = 1..n - 1, 1/sqrt(k*(n - k))) <~ 1", True),
        ("large n: int; show sum(k = 1..n - 1, 1/(n - k)) <~ 1", False),
    ],
)
def test_what_sampling_suggests(body, seems_true):
    [block] = load(["t.bnd"], {"t.bnd": f"theorem t {{ {body} }}"}).blocks
    assert evidence(block.statement, 0, Budget()).seems_true is seems_true
