"""`bnd certify` and `bnd recheck`, on good files and bad ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from proved_blocks import CASES, SOURCES, certified, certified_in

from bnd.cli import main
from bnd.render.certificate_file import dumps, loads

FORMAT_1 = sorted((Path(__file__).parent / "format_1").glob("*.json"))
EULER = """theorem euler {
  param a; assume a > 0; small eps, h
  given error <~ h^a; choose h = eps^(1/a); show error <~ eps
}
"""


def bnd(*arguments, flags=(), **environment):
    command = [sys.executable, *flags, "-m", "bnd", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.fixture
def recheck(tmp_path, capsys):
    def run(content, *options):
        file = tmp_path / "c.json"
        file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        status = main(["recheck", str(file), *options])
        return status, "".join(capsys.readouterr()).replace(str(file), "FILE")

    return run


@pytest.fixture
def euler():
    return json.loads(dumps(certified(EULER)))


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_a_file_reads_back_as_it_was_written(path):
    theorems = certified_in(path)
    assert theorems
    assert [loads(dumps(theorem).encode()) for theorem in theorems] == theorems


def test_recheck_prints_the_statement(recheck, euler):
    status, printed = recheck(euler)
    assert status == 0
    assert [line.strip() for line in printed.splitlines()] == [
        "proved   euler (FILE)",
        "param a",
        "small h, eps",
        "quantity error",
        "assume a > 0",
        "given error <~ h^a",
        "choose h = eps^(1/a)",
        "show eps^(1/a) <~ 1",
        "show error <~ eps",
    ]


def test_a_file_may_be_saved_again_by_an_editor(recheck, euler):
    saved = json.dumps(euler, indent=4, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig")
    assert recheck(saved) == recheck(euler)


def test_files_of_format_1_are_still_proved_with_no_search_parser_or_solver():
    result = bnd("recheck", *FORMAT_1, flags=["-X", "importtime"])
    assert result.returncode == 0
    assert sum(line.startswith("proved") for line in result.stdout.splitlines()) == len(FORMAT_1) > 0
    modules = [line.rpartition("|")[2].strip() for line in result.stderr.splitlines()]
    assert "bnd.kernel.check" in modules
    barred = ("bnd.search", "bnd.syntax", "bnd.elaborate", "lark", "z3", "networkx")
    assert [module for module in modules if module.startswith(barred)] == []


def test_a_step_on_the_solvers_word_is_said_to_be(recheck):
    theorem = json.loads(dumps(certified("theorem t { param a; assume a > 0; show a^2 + 1 > a }")))
    step = {"step": "Cases", "axiom": {"rule": "denial", "args": []}, "proofs": [None]}
    start = {"step": "Cases", "axiom": {"rule": "assumption", "args": [0]}, "proofs": [None]}
    theorem["proofs"] = [
        [start, step, {"step": "AskSolver"}],
        [{"step": "Goals", "values": [], "proofs": [0]}],
    ]
    status, printed = recheck(theorem | {"certificate": {"proof": 1}})
    assert (status, printed.splitlines()[0]) == (0, "proved   t (FILE), with a sign condition on z3's word")


def test_the_bytes_are_the_same_in_every_run(tmp_path):
    cases = [path for path in CASES if path.stem in ("paper", "search", "conditions")]
    for seed in "12":
        bnd("certify", *cases, "-o", tmp_path / seed, "--smtlib", PYTHONHASHSEED=seed)
    first, second = ({file.name: file.read_bytes() for file in (tmp_path / seed).iterdir()} for seed in "12")
    assert first == second != {}


def test_theorems_of_one_name_get_files_of_their_own(tmp_path, capsys):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "my paper.bnd").write_text(EULER + "refute no { small h; show 1 <~ h }")
    assert (
        main(["certify", str(tmp_path / "a"), str(tmp_path / "b"), "-o", str(tmp_path / "new" / "out")]) == 0
    )
    names = sorted(file.name for file in (tmp_path / "new" / "out").iterdir())
    assert names == ["my_paper.euler.2.json", "my_paper.euler.json"]
    assert "no certificate for no: it is refuted" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("source", "status"), [("theorem t { small h; show 1 <~ h }", 1), ("theorem {", 2), ("", 2)]
)
def test_nothing_is_written_without_a_proof(tmp_path, source, status):
    (tmp_path / "t.bnd").write_text(source)
    assert main(["certify", str(tmp_path / "t.bnd"), "-o", str(tmp_path / "out")]) == status
    assert not (tmp_path / "out").exists()


def test_a_false_statement_is_rejected(recheck, euler):
    claim = euler["statement"]["goals"][1]["claim"]
    claim["left"], claim["right"] = claim["right"], claim["left"]
    assert recheck(euler) == (1, "rejected euler (FILE): a scale does not cancel\n")


def test_a_goal_without_a_proof_is_rejected(recheck, euler):
    euler["proofs"][-1][-1]["proofs"][1] = None
    assert recheck(euler) == (1, "rejected euler (FILE): goal 2 is not proved as stated\n")


def test_a_bad_file_does_not_stop_the_others(tmp_path, capsys):
    assert main(["recheck", str(tmp_path / "missing.json"), str(tmp_path), str(FORMAT_1[0])]) == 2
    printed = capsys.readouterr()
    assert printed.err.count("error: ") == 2
    assert printed.out.startswith("proved")


def with_terms(*entries):
    """Entries are appended to the table; a function makes one from the position of the one before."""

    def change(data):
        for entry in entries:
            data["terms"].append(entry(len(data["terms"]) - 1) if callable(entry) else entry)

    return change


def nested_cases(data):
    step = {"step": "Cases", "axiom": {"rule": "denial", "args": []}}
    data["proofs"] = [[], *([step | {"proofs": [n]}] for n in range(6000))]


def shared_degree(data):
    with_terms({"op": "degree", "name": "degree 1"}, lambda k: {"op": "pow", "args": [0, k]})(data)
    for part in ("hypotheses", "goals"):
        data["statement"][part][-1]["claim"]["right"] = len(data["terms"]) - 1


def two_roles(data):
    with_terms({"op": "large", "name": "eps"})(data)
    data["statement"]["goals"][1]["claim"]["right"] = len(data["terms"]) - 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=2), "has format 2, and this release reads format 1"),
        (lambda d: d.update(version=True), "version must be an integer"),
        (lambda d: d.update(format="other"), "is not a bnd certificate"),
        (lambda d: d.pop("certificate"), "certificate is missing"),
        (lambda d: d.update(terms={}), "terms must be a list"),
        (lambda d: d["statement"].update(goals=[]), "the statement has no goal"),
        (lambda d: d["statement"].update(axioms=[]), "statement.axioms is an unknown field"),
        (lambda d: d["statement"]["goals"][0]["claim"].update(op=">"), "unknown or misplaced relation"),
        (lambda d: d["statement"]["goals"][0]["claim"].update(op="="), "unknown or misplaced relation"),
        (lambda d: d["statement"]["goals"][0]["claim"].update(left=-1), "claim.left must be at least 0"),
        (lambda d: d["statement"]["hypotheses"][0].update(after=10**9), "waits for a missing goal"),
        (lambda d: d["proofs"][0][0].update(step="Trust"), "proofs[0][0] is an unknown kind of step"),
        (lambda d: d["proofs"][0][0]["parts"][0].pop(), "must have 2 items"),
        (lambda d: d["proofs"][-1][-1].update(proofs=[0, 0]), "an earlier, unused proof"),
        (with_terms({"op": "sin", "args": [0]}), "has an unknown operation"),
        (with_terms({"op": "pow", "args": [0]}), "wrong number or kind of arguments"),
        (with_terms({"op": "sum", "name": "s"}), "wrong number or kind of arguments"),
        (with_terms({"op": "index", "args": [0] * 5}), "wrong number or kind of arguments"),
        (with_terms({"op": "min", "args": []}), "wrong number or kind of arguments"),
        (with_terms({"op": "sum", "args": [0, 0, 0, 0]}), "wrong number or kind of arguments"),
        (with_terms(lambda last: {"op": "exp", "args": [last + 1]}), "must refer to an earlier term"),
        (with_terms({"op": "exp", "args": [0], "integer": True}), "has fields other than op and args"),
        (with_terms({"op": "number", "name": "1/2", "integer": True}), "cannot be an integer"),
        *[
            (with_terms({"op": "number", "name": digits}), "must be a fraction in lowest terms")
            for digits in ("9" * 5000, "1/0", "2/4", "-0", "1e9", "١")
        ],
        *[
            (with_terms({"op": "quantity", "name": name}), "must be a name")
            for name in ("a + b", "1", "f(1) + g(2)", "x\nshow y", "f(\x1b[2K)", "")
        ],
        (with_terms({"op": "tier", "name": "top"}), "must be a name"),
        (
            with_terms(*[lambda last: {"op": "exp", "args": [last]}] * 50_000),
            "nests more than 1000 operations",
        ),
        (with_terms(*[lambda last: {"op": "add", "args": [last, last]}] * 60), "when it is written out"),
        (nested_cases, "nests more than 5000 cases"),
        (shared_degree, "shares a degree"),
        (two_roles, "gives one name to two variables"),
    ],
)
def test_a_malformed_file_is_refused(recheck, euler, change, message):
    change(euler)
    status, printed = recheck(euler)
    assert status == 2
    assert printed.startswith("error: FILE: ")
    assert message in printed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read as JSON"),
        (EULER.encode(), "cannot be read as JSON"),
        (bytes(range(128, 256)), "cannot be read as JSON"),
        (b"9" * 100_000, "cannot be read as JSON"),
        (b"[" * 500_000, "nests too deeply"),
        (b"[]", "is not a bnd certificate"),
    ],
    ids=["empty", "source", "binary", "digits", "brackets", "list"],
)
def test_what_is_no_certificate_is_refused(recheck, content, message):
    status, printed = recheck(content)
    assert status == 2
    assert message in printed


def test_a_check_that_does_not_end_is_stopped(tmp_path, capsys):
    if not hasattr(os, "mkfifo"):
        pytest.skip("there are no named pipes here")
    os.mkfifo(tmp_path / "endless")
    assert main(["recheck", str(tmp_path / "endless"), "--time-limit", "0.2"]) == 2
    assert "the check took more than 0.2 s" in capsys.readouterr().err
