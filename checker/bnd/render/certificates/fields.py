"""What all formats share: the envelope, the limits, and JSON whose faults name their place."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

from flint import fmpq

from bnd.kernel.certificate import Proof, Step
from bnd.kernel.region import ANY, NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE
from bnd.kernel.symbols import OPERATORS, SORTS
from bnd.kernel.terms import SCALES, Term, make
from bnd.limits import MAX_DEPTH, MAX_DIGITS, MAX_FILE_BYTES, MAX_TERM_SIZE

FORMAT, VERSION = "bnd certificate", 2
SIGNS = {POSITIVE: "> 0", NONNEGATIVE: ">= 0", NEGATIVE: "< 0", NONPOSITIVE: "<= 0"}
SIGNS |= {NIL: "= 0", NONZERO: "!= 0", ANY: "any"}
RELATIONS = ("<~", "<=", "<", "=", "!=", "->")
# A proof makes larger things than a source file holds.
MAX_BYTES = 5 * MAX_FILE_BYTES
_MAX_SIZE, _MAX_DEPTH, _MAX_DIGITS, _MAX_CASE_DEPTH = 10 * MAX_TERM_SIZE, 5 * MAX_DEPTH, 4 * MAX_DIGITS, 5_000
STACK_FRAMES = 6 * _MAX_CASE_DEPTH  # no walk over a proof takes more frames for one case
_MAX_INTEGER = 2**31
_NUMBER = re.compile(rf"-?[0-9]{{1,{_MAX_DIGITS}}}(/[1-9][0-9]{{0,{_MAX_DIGITS - 1}}})?")
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false", int: "an integer"}
_QUOTED = 40  # characters of a file that a message repeats

_Value = TypeVar("_Value")


class Malformed(Exception):
    """The file is not a certificate of a format that this release reads."""


class Entry:
    """A value in the file, and where it stands."""

    def __init__(self, data: Any, where: str = "") -> None:
        self.data, self.where = data, where

    def expect(self, condition: object, fault: str) -> None:
        if not condition:
            raise Malformed(f"{self.where or 'the file'} {fault}")

    def _of(self, kind: type[_Value]) -> _Value:
        self.expect(type(self.data) is kind, f"must be {_KINDS[kind]}")
        value: _Value = self.data
        return value

    def __contains__(self, key: str) -> bool:
        return key in self._of(dict)

    def get(self, key: str, default: object) -> Entry:
        return Entry(self._of(dict).get(key, default), f"{self.where}.{key[:_QUOTED]}".lstrip("."))

    def __getitem__(self, key: str) -> Entry:
        entry = self.get(key, None)
        entry.expect(key in self, "is missing")
        return entry

    def only(self, keys: str) -> Entry:
        for key in self._of(dict):
            self[key].expect(key in keys.split(), "is an unknown field")
        return self

    def items(self, *lengths: int) -> list[Entry]:
        found = self._of(list)
        self.expect(not lengths or len(found) in lengths, f"must have {' or '.join(map(str, lengths))} items")
        return [Entry(item, f"{self.where}[{position}]") for position, item in enumerate(found)]

    def each(self, key: str, read: Callable[[Entry], _Value]) -> tuple[_Value, ...]:
        """A list that is left out is empty."""
        return tuple([read(item) for item in self.get(key, []).items()])

    def flag(self, key: str) -> bool:
        return self.get(key, False)._of(bool)

    def text(self) -> str:
        return self._of(str)

    def word(self, known: Collection[str]) -> str:
        self.expect(self.text() in known, f"must be one of {', '.join(known)}")
        return self.text()

    def natural(self) -> int:
        self.expect(0 <= self._of(int) < _MAX_INTEGER, f"must be at least 0 and below {_MAX_INTEGER}")
        return self._of(int)

    def among(self, table: Sequence[_Value], noun: str) -> _Value:
        self.expect(self.natural() < len(table), f"must refer to an earlier {noun}")
        return table[self.natural()]


def opened(content: bytes) -> tuple[int, Entry]:
    """The format's version, and the whole file."""
    Entry(None).expect(len(content) <= MAX_BYTES, f"has more than {MAX_BYTES} bytes")
    try:
        whole = Entry(json.loads(content, object_pairs_hook=_without_repeats))
    except RecursionError:
        raise Malformed("the file nests too deeply") from None
    except ValueError as fault:
        raise Malformed(f"the file cannot be read as JSON: {str(fault).partition(';')[0]}") from None
    whole.expect(type(whole.data) is dict and whole.data.get("format") == FORMAT, "is not a bnd certificate")
    version = whole["version"].natural()
    whole.expect(1 <= version <= VERSION, f"has format {version}, and this release reads 1 to {VERSION}")
    return version, whole


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two fields with one name, a reader might believe the one that is not checked."""
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("an object has two fields of one name")
    return found


class Tables:
    """The terms and proofs of a file. They refer to earlier ones by position, so the file nests little."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._depths: dict[Term, int] = {}
        self._proofs: dict[int, tuple[Proof, int]] = {}  # those not yet used, each with its depth
        self._deepest = 0  # of the proofs that the one being read refers to

    def term(self, entry: Entry) -> Term:
        return entry.among(self.terms, "term")

    def add_term(
        self, entry: Entry, name: str, args: tuple[Term, ...], indices: tuple[Term, ...] = (), sign: int = 0
    ) -> None:
        op, integer = entry["op"].text(), entry.flag("integer")
        entry.expect(op == "number" or op in OPERATORS or op in SORTS, "has an unknown operation")
        if op == "number":
            wanted = f"must be a fraction in lowest terms, of at most {_MAX_DIGITS} digits"
            entry["name"].expect(_NUMBER.fullmatch(name) and str(fmpq(name)) == name, wanted)
        entry.expect(not integer or op in ("param", "index", *SCALES), "cannot be an integer")
        entry.expect(not (name and args) or op in SORTS, "cannot have a name")
        try:
            term = make(op, args, name, integer, sign, indices)
        except (ValueError, LookupError):
            raise Malformed(f"{entry.where} has the wrong number or kind of arguments") from None
        # Format 1 has numbers in names where the kernel has indices, and those are in no table.
        depth = self._depths[term] = 1 + max((self._depths.get(p, 1) for p in args + indices), default=0)
        entry.expect(depth <= _MAX_DEPTH, f"nests more than {_MAX_DEPTH} operations")
        entry.expect(term.size <= _MAX_SIZE, f"has more than {_MAX_SIZE} symbols when it is written out")
        self.terms.append(term)

    def proof(self, entry: Entry) -> Proof:
        entry.expect(entry.natural() in self._proofs, "must refer to an earlier, unused proof")
        proof, depth = self._proofs.pop(entry.natural())
        self._deepest = max(self._deepest, depth)
        return proof

    def branch(self, entry: Entry) -> Proof | None:
        return None if entry.data is None else () if entry.data == [] else self.proof(entry)

    def add_proofs(self, table: Entry, step: Callable[[Entry], Step]) -> None:
        for position, entry in enumerate(table.items()):
            self._deepest = 0
            proof = tuple(map(step, entry.items()))
            entry.expect(self._deepest < _MAX_CASE_DEPTH, f"nests more than {_MAX_CASE_DEPTH} cases")
            self._proofs[position] = proof, self._deepest + 1
