"""A file is proved only with all that it rests on."""

import json
import os
from itertools import pairwise

import pytest
from proved_blocks import HERE, checked, file_of, files_of, position

from bnd.cli import main
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import Grounding
from bnd.kernel.theorem import establish
from bnd.render.certificates import format_2
from bnd.render.certificates.rechecking import Rechecker

BASE = "theorem base { param p; assume p > 1; small h; given e <~ h^p; show e <~ h }"
TOP = f"""{BASE}
lemma mesh {{ small h; given e <~ h^3 }}
theorem top {{ small h; use mesh(e = e); use base(p = 2, e = e); show e <~ h }}
"""
BELOW = "`base` (t.base.json)"


@pytest.fixture
def files():
    return files_of(TOP)


def rejected(recheck, files):
    status, printed = recheck(files.pop("t.top.json"), files)
    assert status == 1, printed
    return printed.removeprefix("rejected top (FILE): ").strip()


def test_what_is_trusted_and_what_is_used_are_printed(recheck, files):
    assert list(files) == ["t.base.json", "t.top.json"]
    status, printed = recheck(files.pop("t.top.json"), files)
    assert status == 0
    assert [line[9:] for line in printed.splitlines()] == [
        "top (FILE)",
        "small h",
        "quantity e",
        "given e <~[] h^3  # trusted by mesh",
        "given e <~[] h  # shown by base; known after goal 2",
        "show 1 < 2",
        "show e <~ h^2",
        "show e <~ h",
        "rests on base (t.base.json), proved:",
        "  param p",
        "  small h",
        "  quantity e",
        "  assume p > 1",
        "  given e <~ h^p  # trusted by base",
        "  show e <~ h",
    ]


def test_a_missing_file_is_named(recheck, files):
    del files["t.base.json"]
    assert rejected(recheck, files).startswith(f"it rests on {BELOW}, which is not proved: No such file")


def test_a_rejected_file_is_named(recheck, files):
    files["t.base.json"]["proofs"][-1][-1]["proofs"] = [None]
    expected = f"it rests on {BELOW}, which is not proved: goal 1 is not proved as stated"
    assert rejected(recheck, files) == expected


@pytest.mark.parametrize("other", [BASE.replace("p > 1", "p > 5"), BASE.replace("e <~ h }", "e <~ 1 }")])
def test_a_file_that_proves_something_else_is_named(recheck, files, other):
    files["t.base.json"] = file_of(other)
    assert rejected(recheck, files) == f"it rests on {BELOW}, and that file now proves something else"


def test_a_digest_is_that_of_the_proposition_alone(recheck, files):
    files["t.base.json"] = file_of("\n\n" + BASE.replace("; ", "\n"))
    files["t.base.json"]["terms"].append({"op": "number", "name": "17"})
    assert recheck(files.pop("t.top.json"), files)[0] == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{", "cannot be read as JSON"),
        ((HERE / "format_1" / "constants.young.json").read_bytes(), "format 1"),
    ],
)
def test_only_format_2_can_be_rested_on(recheck, files, content, message):
    assert message in rejected(recheck, files | {"t.base.json": content})


def test_a_block_with_goals_cannot_be_embedded(recheck, files):
    top = files["t.top.json"]
    false = {"role": "show", "claim": [position(top, "2"), "<", position(top, "1")]}
    top["rests_on"][0]["goals"] = [false]
    assert rejected(recheck, files) == "`mesh` has goals, and no proof"


def use_of_base(files):
    return files["t.top.json"]["proposition"]["uses"][1]


@pytest.mark.parametrize(("value", "message"), [("1", ""), ("h", "not a constant"), ("e", "not a constant")])
def test_a_forged_value_is_rejected(recheck, files, value, message):
    top = files["t.top.json"]
    pair = next(pair for pair in use_of_base(files)["values"] if pair[0] == position(top, "p"))
    pair[1] = position(top, value)
    assert message in rejected(recheck, files)


def test_a_parameter_needs_a_value(recheck, files):
    use_of_base(files)["values"].pop(0)
    assert rejected(recheck, files) == "a parameter of a step has no value"


def test_a_premise_cannot_be_dropped(recheck, files):
    del use_of_base(files)["bound"]
    assert rejected(recheck, files)


def test_the_kernel_wants_each_used_proposition_established():
    base, top = checked(TOP).theorems
    mesh = establish(top.block.proposition.uses[0].proposition, Grounding(), None, ())
    for steps in ([], [mesh], [mesh, mesh]):
        with pytest.raises(Rejected, match="not established"):
            establish(top.block.proposition, top.block.grounding, top.outcome.certificate, steps)
    with pytest.raises(Rejected, match="has goals, and no proof"):
        establish(base.block.proposition, base.block.grounding, None, ())


@pytest.mark.parametrize(
    "name", ["../t.base.json", "sub/t.base.json", "..\\t.base.json", "C:t.json", "..", ""]
)
def test_a_reference_names_a_file_in_the_folder(recheck, files, name):
    files["t.top.json"]["rests_on"][1]["file"] = name
    status, printed = recheck(files.pop("t.top.json"), files)
    assert status == 2
    assert "must name a .json file in the same folder" in printed


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_cannot_leave_the_folder(recheck, files, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "base.json").write_text(json.dumps(files.pop("t.base.json")))
    (tmp_path / "t.base.json").symlink_to(tmp_path / "elsewhere" / "base.json")
    assert rejected(recheck, files) == f"it rests on {BELOW}, a link that leaves the folder"


@pytest.mark.parametrize("holder", ["t.top.json", "t.base.json"])
def test_a_cycle_is_rejected(recheck, files, holder):
    files[holder]["rests_on"].append({"name": "top", "file": "c.json", "digest": ""})
    assert rejected(recheck, files).endswith("`top` (c.json), which in turn rests on it")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_file_below_that_takes_too_long_is_named(files, tmp_path, capsys):
    (tmp_path / "top.json").write_text(json.dumps(files["t.top.json"]))
    os.mkfifo(tmp_path / "t.base.json")
    assert main(["recheck", str(tmp_path / "top.json"), "--time-limit", "0.5"]) == 2
    assert "t.base.json, on which it rests, took more than 0.5 s" in capsys.readouterr().err


def chain(tmp_path, length, uses):
    blocks = ["theorem t0 { small h; given e <~ h; show e <~ h }"]
    for below, own in pairwise(range(length)):
        blocks.append(
            f"theorem t{own} {{ small h; given e <~ h; {f'use t{below}(e = e); ' * uses}show e <~ h }}"
        )
    (tmp_path / "t.bnd").write_text("\n".join(blocks))
    assert main(["certify", str(tmp_path / "t.bnd"), "-o", str(tmp_path)]) == 0
    return str(tmp_path / f"t.t{length - 1}.json")


def test_a_shared_file_is_checked_once(tmp_path, monkeypatch):
    last, calls, establish = chain(tmp_path, 40, uses=2), [], format_2.established
    monkeypatch.setattr(format_2, "established", lambda *args: calls.append(1) or establish(*args))
    rechecker = Rechecker(10, lambda _: None)
    assert [rechecker.finding(file).fault for file in (last, str(tmp_path / "t.t7.json"))] == ["", ""]
    assert len(calls) == 40


def test_a_long_chain_is_followed_to_its_end(tmp_path, capsys, monkeypatch):
    last = chain(tmp_path, 200, uses=1)
    monkeypatch.setattr("bnd.render.certificates.fields.STACK_FRAMES", 150)  # fewer than there are files
    assert main(["recheck", last]) == 0
    assert capsys.readouterr().out.count("rests on") == 199
    (tmp_path / "t.t0.json").write_text("[]")
    assert main(["recheck", last]) == 1
    assert capsys.readouterr().out.endswith(
        "it rests on `t198` (t.t198.json), and through that on `t0` (t.t0.json), "
        "which is not proved: the file is not a bnd certificate\n"
    )
