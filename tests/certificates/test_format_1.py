"""Files that the first release wrote are still proved, and forged ones are not."""

import json

import pytest
from proved_blocks import HERE, bnd, position, with_terms

from bnd.cli import main

STORED = sorted((HERE / "format_1").glob("*.json"))


def fact(rule, *args, **more):
    return {"axiom": {"rule": rule, "args": list(args)}} | more


@pytest.fixture
def squared():
    """From q <~ h, that q^2 <~ h."""
    terms = [{"op": "quantity", "name": "q"}, {"op": "small", "name": "h"}]
    terms += [{"op": "number", "name": "1"}, {"op": "number", "name": "2"}, {"op": "pow", "args": [0, 3]}]
    facts = [fact("denial"), fact("in_range", {"term": 1}), fact("hypothesis", 0, 0)]
    parts = [[own | {"logs": True}, weight] for own, weight in zip(facts, (2, 2, 3), strict=True)]
    return {
        "format": "bnd certificate",
        "version": 1,
        "name": "squared",
        "statement": {
            "assumptions": [],
            "hypotheses": [{"claim": {"left": 0, "op": "<~", "right": 1}}],
            "choices": [],
            "goals": [{"claim": {"left": 4, "op": "<~", "right": 1}}],
        },
        "certificate": {"proof": 1},
        "terms": terms,
        "proofs": [
            [{"step": "Combination", "parts": parts}],
            [{"step": "Goals", "values": [], "proofs": [0]}],
        ],
    }


def goal(data):
    return data["statement"]["goals"][0]["claim"]


def test_stored_files_are_still_proved_with_no_search_parser_or_solver():
    result = bnd("recheck", *STORED, flags=["-X", "importtime"])
    assert result.returncode == 0
    assert sum(line.startswith("proved") for line in result.stdout.splitlines()) == len(STORED) > 0
    modules = [line.rpartition("|")[2].strip() for line in result.stderr.splitlines()]
    assert "bnd.kernel.check" in modules
    barred = ("bnd.search", "bnd.syntax", "bnd.elaborate", "lark", "z3", "networkx")
    assert [module for module in modules if module.startswith(barred)] == []


def test_its_quantities_are_said_to_be_positive(recheck, squared):
    status, printed = recheck(squared)
    assert status == 0
    assert [line.strip() for line in printed.splitlines()] == [
        "proved   squared (FILE)",
        "# format 1: its quantities are positive, and what its steps show is among its givens, on trust",
        "small h",
        "quantity q  # positive",
        "given q <~ h",
        "show q^2 <~ h",
    ]


def test_a_proof_that_does_not_carry_over_is_found_again(recheck, squared):
    squared["proofs"][0][0]["parts"].pop()
    status, printed = recheck(squared)
    assert status == 0
    assert "the kernel did not accept the proof in the file" in printed


def test_a_false_statement_is_rejected(recheck, squared):
    goal(squared).update(left=1, right=4)
    assert recheck(squared) == (1, "rejected squared (FILE): a scale does not cancel\n")


def test_a_goal_without_a_proof_is_rejected(recheck, squared):
    squared["proofs"][-1][-1]["proofs"] = [None]
    assert recheck(squared) == (1, "rejected squared (FILE): goal 1 is not proved as stated\n")


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("a_cached_sign", 1, "goal 2 is not proved as stated"),
        ("a_degree_named_2", 2, "has a degree that is no exponent"),
        ("a_shadowed_index", 2, "has an index that hides another variable"),
    ],
)
def test_what_fooled_the_first_release_is_rejected(capsys, name, status, message):
    assert main(["recheck", str(HERE / "forged" / f"forged_by_{name}.json")]) == status
    assert message in "".join(capsys.readouterr())


def test_a_plain_name_does_not_pass_for_a_sequence(recheck):
    data = json.loads((HERE / "forged" / "forged_by_a_shadowed_index.json").read_text())
    data["terms"][1]["name"] = "c_k"
    status, printed = recheck(data)
    assert status == 0
    assert "show sum(k' = 1..N, c_k) <~ N" in printed


def shared_degree(data):
    with_terms({"op": "degree", "name": "degree 1"}, lambda k: {"op": "pow", "args": [1, k]})(data)
    for part in ("hypotheses", "goals"):
        data["statement"][part][-1]["claim"]["right"] = len(data["terms"]) - 1


def two_roles(data):
    with_terms({"op": "large", "name": "h"})(data)
    goal(data)["right"] = len(data["terms"]) - 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.pop("certificate"), "certificate is missing"),
        (lambda d: d["statement"].update(goals=[]), "the statement has no goal"),
        (lambda d: d["statement"].update(general=[]), "statement.general is an unknown field"),
        (lambda d: goal(d).update(op=">"), "unknown or misplaced relation"),
        (lambda d: goal(d).update(op="="), "unknown or misplaced relation"),
        (lambda d: goal(d).update(depends=[position(d, "h")]), "unknown or misplaced relation"),
        (lambda d: d["statement"]["hypotheses"][0].update(after=10**9), "waits for a missing goal"),
        (lambda d: d["proofs"][0][0].update(step="Trust"), "proofs[0][0].step must be one of"),
        (lambda d: d["proofs"][0][0]["parts"][0].pop(), "must have 2 items"),
        (with_terms({"op": "abs", "args": [0]}), "has an unknown operation"),
        (with_terms({"op": "index", "args": [0] * 5}), "wrong number or kind of arguments"),
        (with_terms({"op": "index", "args": []}), "wrong number or kind of arguments"),
        (with_terms({"op": "tier", "name": "top"}), "must be a name"),
        *[
            (with_terms({"op": "quantity", "name": name}), "must be a name")
            for name in ("a + b", "1", "f(1) + g(2)", "x\nshow y", "f(\x1b[2K)", "")
        ],
        (shared_degree, "shares a degree"),
        (two_roles, "gives one name to two variables"),
    ],
)
def test_a_malformed_file_is_refused(recheck, squared, change, message):
    change(squared)
    status, printed = recheck(squared)
    assert status == 2
    assert printed.startswith("error: FILE: ")
    assert message in printed
