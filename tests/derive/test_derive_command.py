import json
import re
import shutil
from pathlib import Path

import pytest
import sympy

from bnd.cli import main

ROOT = Path(__file__).parents[2]


@pytest.fixture
def file(tmp_path):
    return str(shutil.copy(ROOT / "tests" / "cases" / "paths.bnd", tmp_path / "my réseau.bnd"))


def checks_beside(file, source):
    saved = Path(file).with_name("saved.bnd")
    saved.write_text(source, encoding="utf-8")
    return main(["check", str(saved)]) == 0


def test_the_output_is_source_that_checks(file, capsys):
    assert main(["derive", file, "--from", "sampler"]) == 0
    printed = capsys.readouterr().out
    assert printed.count("\ntheorem ") == 3 and re.search(
        r"# movie +width +sampler_to_movie +beta \+ 1/s", printed
    )
    assert checks_beside(file, printed)


def test_json(file, capsys):
    assert (
        main(["derive", file, "--from", "sampler", "--to", "residual", "--minimize", "width", "--json"]) == 0
    )
    [route] = json.loads(capsys.readouterr().out)["routes"]
    assert route["path"] == ["sampler", "taylor", "differences"]
    point = dict(zip(("beta", "s", "r", "l"), map(sympy.Integer, (1, 2, 3, 1)), strict=True))
    read = [sympy.sympify(f.replace("^", "**"), locals=point) for f in (route["exponent"], *route["assume"])]
    assert read[0] == sympy.Rational(18, 5) and all(read[1:])
    assert checks_beside(file, route["source"])


def test_values(file, capsys):
    assert (
        main(["derive", file, "--from", "sampler", "--to", "movie", "--at", "s = 2", "--at", "beta=1/2"]) == 0
    )
    assert "path sampler(beta = 1/2) -> taylor(s = 2)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--from", "sampler", "--to", "grid"], 1, "no route leads there"),
        (["--from", "sampler", "--to", "residual", "--at", "r=5,l=4"], 1, "no choice brings the error down"),
        (["--from", "sample"], 2, "did you mean `sampler`?"),
        (["--from", "sampler", "--at", "s"], 2, "is not of the form"),
        (["--from", "sampler", "--at", "s=1,s=2"], 2, "two values"),
    ],
)
def test_failures_print_no_source(file, capsys, arguments, status, message):
    assert main(["derive", file, *arguments]) == status
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out


def test_an_error_in_the_file(tmp_path, capsys):
    (tmp_path / "bad.bnd").write_text("estimate own: nowhere { small h; given error <~ h }")
    assert main(["derive", str(tmp_path / "bad.bnd"), "--from", "own", "--json"]) == 2
    printed = capsys.readouterr()
    assert json.loads(printed.out)["errors"][0]["line"] == 1 and "no kind named `nowhere`" in printed.err


def test_the_manual_shows_what_is_printed(tmp_path, monkeypatch, capsys):
    manual = ROOT / "docs" / "deriving.md"
    shutil.copy(manual, tmp_path)
    monkeypatch.chdir(tmp_path)
    page = manual.read_text(encoding="utf-8")
    assert main(["check", "deriving.md"]) == 0
    checked = capsys.readouterr().out
    for block in re.findall(r"```text\n(.*?)```", page, re.DOTALL):
        assert all(line in checked for line in block.splitlines())
    [(command, shown)] = re.findall(r"```console\n\$ bnd (.*?)\n(.*?)```", page, re.DOTALL)
    assert main(command.split()) == 0
    assert capsys.readouterr().out == shown
