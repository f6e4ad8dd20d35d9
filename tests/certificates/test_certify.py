"""Which files `bnd certify` writes, keeps and removes."""

import pytest
from checked_once import CASES
from proved_blocks import EULER, bnd

from bnd.cli import main


@pytest.fixture
def certify(tmp_path):
    """Certifies a source into one folder, and returns the exit status and all that the folder then holds."""

    def run(source, *options):
        (tmp_path / "t.bnd").write_text(source)
        status = main(["certify", str(tmp_path / "t.bnd"), "-o", str(tmp_path / "out"), *options])
        return status, {file.name: file.read_bytes() for file in sorted((tmp_path / "out").glob("*"))}

    return run


def test_the_bytes_are_the_same_in_every_run(tmp_path):
    cases = [path for path in CASES if path.stem in ("paper", "search", "conditions", "paths")]
    for seed in "12":
        bnd("certify", *cases, "-o", tmp_path / seed, "--smtlib", PYTHONHASHSEED=seed)
    first, second = ({file.name: file.read_bytes() for file in (tmp_path / seed).iterdir()} for seed in "12")
    assert first == second != {}


def test_theorems_of_one_name_get_files_of_their_own(tmp_path, capsys):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "my paper.bnd").write_text(EULER + "refute no { small h; show 1 <~ h }")
    out = tmp_path / "new" / "out"
    command = ["certify", str(tmp_path / "a"), str(tmp_path / "b"), "-o", str(out)]
    assert main(command) == 0
    assert sorted(file.name for file in out.iterdir()) == ["my_paper.euler.2.json", "my_paper.euler.json"]
    assert "no certificate for no: it is refuted" in capsys.readouterr().out
    (tmp_path / "a" / "my paper.bnd").write_text(EULER.replace("error <~ eps", "error <~ eps^2"))
    assert main(command) == 1
    assert [file.name for file in out.iterdir()] == ["my_paper.euler.2.json"]


def test_the_folder_can_be_rechecked(tmp_path, certify, capsys):
    certify(EULER + EULER.replace("euler", "again"), "--smtlib")
    assert main(["recheck", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().out.count("proved   ") == 2
    (tmp_path / "out" / "t.again.json").write_text("{")
    assert main(["recheck", str(tmp_path / "out")]) != 0
    assert main(["recheck", str(tmp_path)]) == 2
    assert "no certificate in this folder" in capsys.readouterr().err


def test_imported_blocks_get_files_if_they_are_used(tmp_path, certify):
    (tmp_path / "lib.bnd").write_text(EULER + EULER.replace("euler", "unused"))
    status, files = certify(
        'import "lib.bnd"\ntheorem t { small eps; use euler(a = 1); show euler.error <~ 1 }'
    )
    assert (status, list(files)) == (0, ["lib.euler.json", "t.t.json"])
    assert main(["recheck", str(tmp_path / "out" / "t.t.json")]) == 0
    (tmp_path / "lib.bnd").write_text(EULER.replace("error <~ eps", "error <~ eps^2"))
    assert certify((tmp_path / "t.bnd").read_text()) == (1, {})


@pytest.mark.parametrize(
    ("source", "status"), [("theorem t { small h; show 1 <~ h }", 1), ("theorem {", 2), ("", 2)]
)
def test_nothing_is_written_without_a_proof(tmp_path, certify, source, status):
    assert certify(source) == (status, {})
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("goal", "status"), [("error <~ eps^2", 1), ("eror <~ eps", 2), ("error <~ (", 2)])
def test_a_broken_theorem_loses_its_files_and_no_other_does(certify, goal, status):
    other = EULER.replace("euler", "other")
    _, before = certify(other + EULER, "--smtlib")
    kept = {name: before[name] for name in ("t.other.json", "t.other.smt2")}
    assert len(before) == 4
    assert certify(other + EULER.replace("error <~ eps", goal)) == (status, kept)


def test_a_script_does_not_outlive_its_certificate(certify):
    certify(EULER, "--smtlib")
    assert list(certify(EULER.replace("a > 0", "a > 1"))[1]) == ["t.euler.json"]


def test_a_file_that_is_no_certificate_is_not_removed(tmp_path, certify):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "t.t.json").write_text("{}")
    assert certify("theorem t { small h; show 1 <~ h }") == (1, {"t.t.json": b"{}"})


def test_a_failure_leaves_the_files_as_they_were(certify, monkeypatch):
    _, before = certify(EULER, "--smtlib")
    monkeypatch.setattr("bnd.render.smtlib.smtlib", lambda _: 1 / 0)
    assert certify(EULER.replace("a > 0", "a > 1"), "--smtlib") == (3, before)


def test_a_certificate_past_the_limits_is_not_written(certify, monkeypatch, capsys):
    monkeypatch.setattr("bnd.render.certificates.fields.MAX_BYTES", 100)
    assert certify(EULER + "theorem t { small eps; use euler(a = 1); show euler.error <~ 1 }") == (1, {})
    printed = capsys.readouterr()
    assert "has more than 100 bytes" in printed.err
    assert "no certificate for t: it rests on `euler`, which has none" in printed.out
