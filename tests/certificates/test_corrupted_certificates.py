"""With random changes to certificates and statements, the kernel accepts nothing false and never crashes."""

import json
import os
import random
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from checked_once import CASES, report_of
from proved_blocks import certified_in, cvc5_answers, established

from bnd.kernel.check import check
from bnd.kernel.field import Rejected
from bnd.kernel.quantifiers import GOAL_TIER
from bnd.kernel.rules import RULES
from bnd.kernel.symbols import SORTS
from bnd.render.certificates import format_2
from bnd.render.certificates.fields import RELATIONS, Entry, Malformed
from bnd.render.smtlib import smtlib
from bnd.search.decide import decide
from bnd.search.vacuity import vacuity

EFFORT = int(os.environ.get("BND_CORRUPTIONS", "1"))  # a longer run takes this many times the rounds
CHARACTERS = 800_000  # of the corrupted certificates of one file, since a replay takes time in proportion
WORDS = {
    "rule": sorted(RULES),
    "step": ["cases", "combination", "products", "solver", "goals", "have", "instantiate", "pointwise"],
    "role": ["given", "condition", "show", "proved", "room"],
    "sign": ["> 0", ">= 0", "any"],
    "op": ["add", "mul", "pow", "min", "max", "ln", "log", "exp", "ceil"],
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
    if isinstance(value, dict) and "instance" in value and "step" not in value:
        return value | rng.choice(
            [{"logs": not value.get("logs")}, {"case": 1}, {"times": rng.randrange(terms)}]
        )
    if isinstance(value, dict) and re.fullmatch(r"-?\d+(/\d+)?", str(value.get("name"))):
        number = Fraction(str(value["name"]))
        return value | {
            "name": str(rng.choice([-number, number + 1, number * 2, number - Fraction(1, 100), 0]))
        }
    if value in RELATIONS:
        return rng.choice(RELATIONS)
    if key == "op" and "name" in holder:
        return rng.choice([*SORTS])
    return rng.choice(WORDS[key]) if key in WORDS else None if isinstance(value, str) else value


def corrupted(rng, text, parts):
    """With one to three changes within these parts of the file."""
    data = json.loads(text)
    size = len(data["terms"])
    for _ in range(rng.choice([1, 1, 2, 3])):
        if spots := list(places(data[rng.choice(parts)])):
            holder, key = rng.choice(spots)
            holder[key] = changed(rng, holder, key, size)
    return data


def rounds(path):
    """For each theorem of the file."""
    return EFFORT * min(25, 1 + CHARACTERS // sum(len(own.text) for own in certified_in(path)))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_what_is_accepted_after_corruption_is_still_right(path, monkeypatch):
    # A forger would write the reasons to match.
    monkeypatch.setattr(format_2, "_compare_reasons", lambda *_: None)
    files = {f"{own.stem}.json": json.loads(own.text) for own in certified_in(path)}
    used = {own.file for data in files.values() for own in format_2.references(Entry(data))}
    below = {name: established(files[name], files) for name in used}
    parts, tally = (
        ["proposition", "rests_on", "grounding", "terms", "instances", "proofs", "proofs"],
        Counter(),
    )
    for original in certified_in(path):
        rng = random.Random(original.name)
        for _ in range(rounds(path)):
            data, theorem = corrupted(rng, original.text, parts), None
            with suppress(Malformed):
                if all(own.file in below for own in format_2.references(Entry(data))):
                    with suppress(Rejected):
                        theorem = format_2.established(Entry(data), below).theorem
                    tally[bool(theorem)] += 1
            script = theorem and smtlib(theorem)
            if script and script != smtlib(original.theorem):
                assert set(cvc5_answers(script)) <= {"unsat"}, data
            if theorem and theorem.statement != original.theorem.statement:
                # From givens that cannot all hold, everything follows.
                outcome = decide(theorem.statement, seconds=0.3)
                assert not has_a_witness(outcome) or vacuity(theorem.statement), data
    assert tally[False] > 0 < tally[True]


def has_a_witness(outcome):
    """With the choices clamped, as the kernel reads them."""
    return any(goal.counterexample and not goal.counterexample.unclamped for goal in outcome.goals)


def accepted(statement, certificate):
    try:
        return all(ledger.complete for ledger in check(statement, certificate).ledgers)
    except Rejected:
        return False


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
@pytest.mark.thorough
def test_no_certificate_proves_a_refuted_block(path):
    theorems = report_of(path).theorems
    false = [c.block.statement for c in theorems if c.verdict == "refuted" and has_a_witness(c.outcome)]
    for original in certified_in(path):
        rng = random.Random(original.name)
        parts = ["terms", "instances", "proofs"]
        others = [corrupted(rng, original.text, parts) for _ in range(rounds(path) // 5)]
        for data in (json.loads(original.text), *others):
            with suppress(Malformed):
                certificate = format_2._Reader(Entry(data)).certificate
                assert not any(accepted(statement, certificate) for statement in false), data
