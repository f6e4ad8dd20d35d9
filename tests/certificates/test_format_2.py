"""`bnd recheck` on single files in format 2: good ones, forged ones and malformed ones."""

import json
import os
from dataclasses import fields, replace

import pytest
from checked_once import report_of
from proved_blocks import (
    EULER,
    SAMPLES,
    SOURCES,
    bnd,
    certified_in,
    checked,
    established,
    file_of,
    position,
    with_terms,
)

from bnd.cli import main
from bnd.kernel.certificate import (
    AskSolver,
    Axiom,
    Cases,
    Certificate,
    Combination,
    Fact,
    Goals,
    Have,
    Instantiate,
    Products,
)
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import Grounding
from bnd.kernel.proposition import Line, Proposition
from bnd.kernel.region import NONNEGATIVE
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, TWO, ZERO, function, member, variable
from bnd.kernel.theorem import establish
from bnd.render.certificates.writing import dumps

STORED = sorted(SAMPLES.parent.glob("*.json"))
FAMILY = "theorem t { large N; given norm(j) <~ N^j; show norm(2) <~ N^2 }"


@pytest.fixture
def euler():
    return file_of(EULER)


def content(proposition):
    """All that the kernel sees of it."""
    own = {field.name: getattr(proposition, field.name) for field in fields(proposition)}
    own["uses"] = [use._replace(proposition=use.proposition.name) for use in proposition.uses]
    return own | {part: [c._replace(origin=None) for c in own[part]] for part in ("choices", "constants")}


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_each_proved_block_reads_back_as_it_was_written(path):
    files = {f"{own.stem}.json": json.loads(own.text) for own in certified_in(path)}
    blocks = [c.block for c in report_of(path).theorems if c.verdict == "proved" and c.block.goals]
    assert blocks
    for block, data in zip(blocks, list(files.values())[: len(blocks)], strict=True):
        read = established(data, files)
        assert content(read.proposition) == content(block.proposition)
        assert read.theorem.statement == block.statement


def test_stored_files_are_still_proved_with_no_search_or_parser():
    result = bnd("recheck", *STORED, flags=["-X", "importtime"])
    assert result.returncode == 0, result.stdout
    assert sum(line.startswith("proved") for line in result.stdout.splitlines()) == len(STORED) > 0
    modules = [line.rpartition("|")[2].strip() for line in result.stderr.splitlines()]
    assert "bnd.kernel.check" in modules
    barred = ("bnd.search", "bnd.syntax", "bnd.elaborate", "lark", "networkx")
    assert [module for module in modules if module.startswith(barred)] == []


def test_a_rule_may_be_reworded(monkeypatch, euler):
    assert euler["rules"]["denial"] == RULES["denial"].words
    monkeypatch.setitem(RULES, "denial", RULES["denial"]._replace(words="suppose not"))
    assert established(euler, {}).theorem


def test_a_file_may_be_saved_again_by_an_editor(recheck, euler):
    saved = json.dumps(euler, indent=4, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig")
    assert recheck(saved) == recheck(euler)
    assert recheck(saved)[0] == 0


def by_hand(proposition, *proof):
    certificate = Certificate((Goals((), (proof,)),))
    return json.loads(dumps(establish(proposition, Grounding(), certificate, ()), certificate, {}))


def adding(*axioms):
    return Combination(tuple((Fact(Axiom(rule, tuple(args))), ONE) for rule, *args in axioms))


def test_claims_on_the_way_and_their_instances_are_stored(recheck):
    a, k = function("a[#1]", NONNEGATIVE), variable("k", "index", True)
    given = Line(Claim(member(a, k), "<=", ONE), indices=(k,), within=(Claim(ZERO, "<=", k),), role="given")
    goal = Claim(member(a, TWO), "<=", TWO)
    data = by_hand(
        Proposition("t", True, (), (), (), (given,), (), (Line(goal, role="show"),)),
        Instantiate(0, (TWO,)),
        Have(Goal(goal), (adding(("hypothesis", 0, 0), ("denial",)),)),
        adding(("hypothesis", 1, 0), ("denial",)),
    )
    status, printed = recheck(data)
    assert status == 0
    assert "given a[k] <= 1 for k = 0..inf  # trusted by t" in printed
    next(step for steps in data["proofs"] for step in steps if step["step"] == "instantiate")["values"] = [
        position(data, "1")
    ]
    assert recheck(data)[0] == 1


def test_products_are_stored(recheck):
    a, b = variable("a", "param"), variable("b", "param")
    gap = a * a - TWO * a * b + TWO * b * b
    goal = Line(Claim(ZERO, "<=", gap), role="show")
    proposition = Proposition("t", True, (a, b), (), (), (), (), (goal,))
    denied = Cases(Axiom("denial", ()), (None,))
    data = by_hand(proposition, denied, Products(((-gap,), ((a - b) ** TWO,), (b**TWO,))))
    assert recheck(data)[0] == 0
    data["proofs"][0][-1]["parts"].pop(0)
    assert recheck(data)[0] == 1


def test_a_step_on_the_solvers_word_is_said_to_be(recheck):
    a = variable("a", "param")
    proposition = Proposition(
        "t", True, (a,), (), (), (), (), (Line(Claim(a, "<", a * a + ONE), role="show"),)
    )
    status, printed = recheck(by_hand(proposition, Cases(Axiom("denial", ()), (None,)), AskSolver()))
    assert (status, printed.splitlines()[0]) == (0, "proved   t (FILE), with a sign condition on z3's word")


def test_a_side_goal_cannot_add_an_assumption():
    report = checked("theorem t { param a; assume a > 0; small h; show h^a <~ 1 }")
    [theorem] = report.theorems
    false = replace(theorem.block.proposition, assumptions=())
    side = Line(Claim(ZERO, "<", ONE), indices=false.parameters, role="side")
    with pytest.raises(Rejected, match="side goal"):
        establish(false, Grounding(sides=(side,)), theorem.outcome.certificate, ())


def swapped_goal(data):
    data["proposition"]["goals"][0]["claim"].reverse()


def instance_of(data, rule):
    return next(entry for entry in data["instances"] if entry["rule"] == rule)


def last_sum(data):
    return [step for steps in data["proofs"] for step in steps if step["step"] == "combination"][-1]


FORGERIES = {
    "another goal": (swapped_goal, ""),
    "no assumption": (lambda d: d["proposition"].pop("assumptions"), ""),
    "no given": (lambda d: d["proposition"].pop("hypotheses"), ""),
    "another choice": (lambda d: d["proposition"]["choices"][0].update(value=position(d, "eps")), ""),
    "a goal as a given": (lambda d: d["proposition"]["goals"][0].update(role="proved"), "out of place"),
    "another sort": (lambda d: d["terms"][position(d, "eps")].update(op="large"), ""),
    "a goal without a proof": (
        lambda d: d["proofs"][-1][-1]["proofs"].__setitem__(1, None),
        "goal 2 is not proved as stated",
    ),
    "no proof at all": (lambda d: d.update(proofs=[]), "a case is left open"),
    "a fact left out": (lambda d: last_sum(d)["parts"].pop(), "a scale does not cancel"),
    "a negative weight": (lambda d: last_sum(d)["parts"][0].update(weight=position(d, "-1")), "negative"),
    "an unknown rule": (lambda d: instance_of(d, "denial").update(rule="trust"), "malformed"),
    "a step that is never reached": (lambda d: d["proofs"][0].append({"step": "solver"}), "`proofs[0]`"),
    "another clause": (lambda d: instance_of(d, "denial")["clause"][0].reverse(), "`instances["),
    "no signs": (lambda d: instance_of(d, "denial").pop("signs"), "`instances["),
    "another sign": (lambda d: instance_of(d, "denial")["signs"][0].__setitem__(1, "< 0"), "`instances["),
    "a spare instance": (lambda d: d["instances"].append({"rule": "denial"}), "`instances["),
    "another order of quantifiers": (lambda d: d["quantifiers"].reverse(), "`quantifiers`"),
    "an absolute constant": (lambda d: [q[2].clear() for q in d["quantifiers"] if q[2:]], "`quantifiers`"),
    "another statement": (lambda d: d["statement"].pop("hypotheses"), "`statement`"),
}


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_is_rejected(recheck, euler, name):
    change, message = FORGERIES[name]
    change(euler)
    status, printed = recheck(euler)
    assert status == 1
    assert printed.startswith("rejected euler (FILE): ")
    assert message in printed


@pytest.mark.parametrize(
    "change",
    [
        lambda d: d["grounding"]["instances"][0].update(values=[position(d, "N")]),
        lambda d: d["grounding"]["instances"][0].update(values=[position(d, "0")]),
        lambda d: d["grounding"]["instances"][0].update(values=[]),
        lambda d: d["grounding"]["instances"][0].update(line=7),
        lambda d: d["grounding"].update(ties=[[position(d, "N"), position(d, "2")]]),
        lambda d: d["grounding"].update(sides=[{"claim": [position(d, "2"), "<", position(d, "0")]}]),
        lambda d: d.update(grounding={}),
        lambda d: d["proposition"]["hypotheses"][0].pop("indices"),
    ],
)
def test_a_forged_instance_is_rejected(recheck, change):
    data = file_of(FAMILY)
    assert recheck(data)[0] == 0
    change(data)
    assert recheck(data)[0] == 1


def test_a_forged_renaming_is_rejected(recheck):
    data = json.loads(SAMPLES.with_suffix(".pointwise.json").read_text())
    step = next(step for steps in data["proofs"] for step in steps if step["step"] == "pointwise")
    step["renaming"][1][1] = step["renaming"][0][1]
    assert recheck(data) == (1, "rejected pointwise (FILE): a name is not new\n")


def nested_cases(data):
    data["proofs"] = [[], *([{"step": "cases", "instance": 0, "proofs": [n]}] for n in range(6000))]


def claim(data):
    return data["proposition"]["goals"][0]["claim"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(version=3), "has format 3, and this release reads 1 to 2"),
        (lambda d: d.update(version=True), "version must be an integer"),
        (lambda d: d.update(format="other"), "is not a bnd certificate"),
        (lambda d: d.pop("proofs"), "proofs is missing"),
        (lambda d: d.pop("quantifiers"), "quantifiers is missing"),
        (lambda d: d["rules"].pop("denial"), "rules.denial is missing"),
        (lambda d: d["rules"].update(trust="why not"), "rules.trust is an unknown field"),
        (lambda d: d.update(terms={}), "terms must be a list"),
        (lambda d: [d["proposition"].pop(key) for key in ("goals", "choices")], "has no goal"),
        (lambda d: d["proposition"].update(axioms=[]), "proposition.axioms is an unknown field"),
        (lambda d: d["proposition"]["hypotheses"][0].update(after=0), "after is an unknown field"),
        (lambda d: claim(d).__setitem__(1, ">"), "claim[1] must be one of <~, <=, <, =, !="),
        (lambda d: claim(d).__setitem__(0, -1), "claim[0] must be at least 0"),
        (lambda d: claim(d).append([position(d, "h")]), "must list parameters"),
        (lambda d: claim(d).pop(), "must have 3 or 4 items"),
        (lambda d: d["proofs"][0][0].update(step="trust"), "proofs[0][0] is an unknown kind of step"),
        (lambda d: d["proofs"][-1][-1].update(proofs=[0, 0]), "an earlier, unused proof"),
        (with_terms({"op": "no such thing", "args": [0]}), "has an unknown operation"),
        (with_terms({"op": "pow", "args": [0]}), "wrong number or kind of arguments"),
        (with_terms({"op": "sum", "name": "s"}), "wrong number or kind of arguments"),
        (with_terms({"op": "exp", "args": [0] * 5}), "wrong number or kind of arguments"),
        (with_terms({"op": "min", "args": []}), "wrong number or kind of arguments"),
        (with_terms({"op": "sum", "args": [0, 0, 0, 0]}), "wrong number or kind of arguments"),
        (with_terms({"op": "param", "name": "b", "indices": [0]}), "wrong number or kind of arguments"),
        (with_terms(lambda last: {"op": "exp", "args": [last + 1]}), "must refer to an earlier term"),
        (with_terms({"op": "exp", "args": [0], "name": "e"}), "cannot have a name"),
        (with_terms({"op": "number", "name": "1/2", "integer": True}), "cannot be an integer"),
        (with_terms({"op": "number", "name": "3", "sign": "< 0"}), "cannot have a sign"),
        (with_terms({"op": "quantity", "name": "q", "sign": "= 0"}), "sign must be one of > 0, >= 0, any"),
        (with_terms({"op": "param", "name": "a"}), "has a term twice"),
        *[
            (with_terms({"op": "number", "name": digits}), "must be a fraction in lowest terms")
            for digits in ("9" * 5000, "1/0", "2/4", "-0", "1e9", "١")
        ],
        (with_terms(*[lambda last: {"op": "exp", "args": [last]}] * 5000), "nests more than 1000 operations"),
        (with_terms(*[lambda last: {"op": "add", "args": [last, last]}] * 60), "when it is written out"),
        (nested_cases, "nests more than 5000 cases"),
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
        (b'{"statement": 1, "statement": 2}', "two fields of one name"),
        (b"[" * 500_000, "nests too deeply"),
        (b"[]", "is not a bnd certificate"),
    ],
    ids=["empty", "source", "binary", "digits", "repeated", "brackets", "list"],
)
def test_what_is_no_certificate_is_refused(recheck, content, message):
    status, printed = recheck(content)
    assert status == 2
    assert message in printed


def test_a_bad_file_does_not_stop_the_others(tmp_path, capsys):
    assert main(["recheck", str(tmp_path / "missing.json"), str(tmp_path), str(STORED[0])]) == 2
    printed = capsys.readouterr()
    assert printed.err.count("error: ") == 2
    assert printed.out.startswith("proved")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="there are no named pipes here")
def test_a_check_that_does_not_end_is_stopped(tmp_path, capsys):
    os.mkfifo(tmp_path / "endless")
    assert main(["recheck", str(tmp_path / "endless"), str(STORED[0]), "--time-limit", "1"]) == 2
    printed = capsys.readouterr()
    assert "the check took more than 1 s" in printed.err
    assert printed.out.startswith("proved")
