"""With random changes to certificates and statements, the kernel accepts nothing false and never crashes."""

import json
import os
import random
import re
from collections import Counter
from fractions import Fraction

import pytest
from proved_blocks import CASES, certified_in, cvc5_answers

from bnd.derivation.checking import check as check_files
from bnd.kernel.check import check
from bnd.kernel.field import Rejected
from bnd.kernel.quantifiers import GOAL_TIER
from bnd.kernel.rules import RULES
from bnd.kernel.symbols import SORTS
from bnd.render.certificate_file import Malformed, dumps, loads
from bnd.render.smtlib import smtlib
from bnd.search.decide import decide
from bnd.search.vacuity import vacuity

ROUNDS = int(os.environ.get("BND_CORRUPTIONS", "25"))  # for each theorem
WORDS = {
    "rule": sorted(RULES),
    "step": ["Cases", "Combination", "Products", "AskSolver", "Goals"],
    "op": ["<", "<=", "<~", "=", "!=", "add", "mul", "pow", "min", "max", "ln", "log", "exp", "ceil"],
}
JUNK = [None, True, -1, 10**30, 0.5, "", "x", [], {}, [[]], {"term": 0}]


def places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from places(value)


def changed(rng, holder, key, terms):
    value = holder[key]
    if rng.random() < 0.03:
        return rng.choice(JUNK)
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice(
            [value + 1, max(value - 1, 0), 0, rng.randrange(terms), GOAL_TIER - rng.randrange(2)]
        )
    if isinstance(value, list) and value:
        one = rng.randrange(len(value))
        return rng.choice(
            [value[:one] + value[one + 1 :], [*value, value[one]], rng.sample(value, len(value))]
        )
    if isinstance(value, dict) and "axiom" in value and "step" not in value:
        return value | rng.choice(
            [{"logs": not value.get("logs")}, {"case": 1}, {"times": rng.randrange(terms)}]
        )
    if isinstance(value, dict) and re.fullmatch(r"-?\d+(/\d+)?", str(value.get("name"))):
        number = Fraction(str(value["name"]))
        return value | {
            "name": str(rng.choice([-number, number + 1, number * 2, number - Fraction(1, 100), 0]))
        }
    if key == "op" and "name" in holder:
        return rng.choice([*SORTS])
    return rng.choice(WORDS[key]) if key in WORDS else None if isinstance(value, str) else value


def corrupted(rng, text, parts):
    """One to three changes within these parts of the file; None if the reader refuses the result."""
    data = json.loads(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        if spots := list(places(data[rng.choice(parts)])):
            holder, key = rng.choice(spots)
            holder[key] = changed(rng, holder, key, len(data["terms"]))
    try:
        return loads(json.dumps(data).encode())
    except Malformed:
        return None


def accepted(statement, certificate):
    try:
        return all(ledger.complete for ledger in check(statement, certificate).ledgers)
    except Rejected:
        return False


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_what_is_accepted_after_corruption_is_still_right(path):
    tally = Counter()
    for theorem in certified_in(path):
        rng, text = random.Random(theorem.name), dumps(theorem)
        for _ in range(ROUNDS):
            other = corrupted(rng, text, ["statement", "terms", "proofs", "proofs", "certificate"])
            if other is None or other == theorem:
                continue
            tally[verdict := accepted(other.statement, other.certificate)] += 1
            if verdict:
                assert set(cvc5_answers(smtlib(other.statement, other.certificate))) <= {"unsat"}, dumps(
                    other
                )
            if verdict and other.statement != theorem.statement:
                refuted = decide(other.statement, seconds=1).verdict == "refuted"
                # From givens that cannot all hold, everything follows.
                assert not refuted or vacuity(other.statement), dumps(other)
    assert tally[False] > tally[True]


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_no_certificate_proves_a_refuted_block(path):
    false = [c.block.statement for c in check_files([str(path)]).theorems if c.verdict == "refuted"]
    for theorem in certified_in(path):
        rng, text = random.Random(theorem.name), dumps(theorem)
        others = [corrupted(rng, text, ["terms", "proofs"]) for _ in range(ROUNDS // 5)]
        for other in filter(None, [theorem, *others]):
            assert not any(accepted(statement, other.certificate) for statement in false), dumps(other)
