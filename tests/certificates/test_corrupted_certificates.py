"""With random changes to certificates and statements, the kernel accepts nothing false and never crashes."""

import json
import os
import random
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction

import pytest
from proved_blocks import CASES, certified_in, cvc5_answers, established, report_of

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

ROUNDS = int(os.environ.get("BND_CORRUPTIONS", "25"))  # for each theorem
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


# Each replay of these two files takes long, and `differences` and `limits` use the same kinds of step.
@pytest.mark.parametrize(
    "path", [p for p in CASES if p.stem not in ("exact", "gruntz")], ids=lambda p: p.stem
)
def test_what_is_accepted_after_corruption_is_still_right(path, monkeypatch):
    # A forger would write the reasons to match.
    monkeypatch.setattr(format_2, "_compare_reasons", lambda *_: None)
    files = {f"{own.stem}.json": json.loads(own.text) for own in certified_in(path)}
    below = {name: established(data, files) for name, data in files.items()}
    parts, tally = (
        ["proposition", "rests_on", "grounding", "terms", "instances", "proofs", "proofs"],
        Counter(),
    )
    for original in certified_in(path):
        rng = random.Random(original.name)
        for _ in range(ROUNDS):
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
                assert not is_refuted(theorem.statement) or vacuity(theorem.statement), data
    assert tally[False] > 0 < tally[True]


def is_refuted(statement):
    """With its choices clamped, as the kernel reads them."""
    goals = decide(statement, seconds=1).goals
    return any(goal.counterexample and not goal.counterexample.unclamped for goal in goals)


def accepted(statement, certificate):
    try:
        return all(ledger.complete for ledger in check(statement, certificate).ledgers)
    except Rejected:
        return False


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_no_certificate_proves_a_refuted_block(path):
    false = [c.block.statement for c in report_of(path).theorems if c.verdict == "refuted"]
    false = list(filter(is_refuted, false))
    for original in certified_in(path):
        rng = random.Random(original.name)
        others = [corrupted(rng, original.text, ["terms", "instances", "proofs"]) for _ in range(ROUNDS // 5)]
        for data in (json.loads(original.text), *others):
            with suppress(Malformed):
                certificate = format_2._Reader(Entry(data)).certificate
                assert not any(accepted(statement, certificate) for statement in false), data
