"""A theorem and its certificate as a JSON file. The reader trusts nothing, and needs the kernel alone.

Records are written under the names of their fields. Terms and proofs are written once, in tables, and are
referred to by position, so that the nesting of a file does not grow with theirs.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sized
from dataclasses import dataclass, replace
from functools import cache
from inspect import Parameter, signature
from itertools import accumulate
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from flint import fmpq

from bnd.kernel.certificate import Certificate, Proof, Step
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.symbols import OPERATORS, SORTS
from bnd.kernel.terms import SCALES, Term, make, subterms, variables
from bnd.limits import MAX_DEPTH, MAX_DIGITS, MAX_FILE_BYTES, MAX_TERM_SIZE

FORMAT, VERSION = "bnd certificate", 1
# A proof makes larger things than a source file holds.
MAX_BYTES = 5 * MAX_FILE_BYTES
_MAX_SIZE, _MAX_DEPTH, _MAX_DIGITS, _MAX_CASE_DEPTH = 10 * MAX_TERM_SIZE, 5 * MAX_DEPTH, 4 * MAX_DIGITS, 5_000
_MAX_INTEGER = 2**31
_ARGUMENTS = "has the wrong number or kind of arguments"
_NUMBER = re.compile(rf"-?[0-9]{{1,{_MAX_DIGITS}}}(/[1-9][0-9]{{0,{_MAX_DIGITS - 1}}})?")
_NAME = re.compile(r"[^\W\d][\w.']*([(\[].*[)\]])?")
_KERNEL_NAMES = {"tier": "[0-9]{1,10}", "hidden": "(given|goal) [0-9]{1,9}@[0-9]{1,10}", "degree": r"[\w ]+"}
_STEPS = {step.__name__: step for step in get_args(Step)}


class Malformed(Exception):
    """The file is not a certificate of a format that this release reads."""


@dataclass(frozen=True, slots=True)
class Certified:
    name: str
    statement: Statement
    certificate: Certificate


@cache
def _fields(record: type) -> dict[str, tuple[Any, Any]]:
    """The type and the default of each field."""
    hints = get_type_hints(record)
    return {name: (hints[name], field.default) for name, field in signature(record).parameters.items()}


def _items(hint: Any, parts: Sized) -> tuple[Any, ...]:
    """The types of the items of a tuple."""
    options = get_args(hint)
    return options[:1] * len(parts) if ... in options else options


class _Writer:
    def __init__(self) -> None:
        self.positions: dict[Term, int] = {}
        self.terms: list[object] = []
        self.proofs: list[object] = []

    def term(self, term: Term) -> int:
        if term not in self.positions:
            body = {"args": [self.term(arg) for arg in term.args]} if term.args else {"name": term.name}
            self.terms.append({"op": term.op, **body} | ({"integer": True} if term.integer else {}))
            self.positions[term] = len(self.positions)
        return self.positions[term]

    def write(self, hint: Any, value: Any) -> Any:
        if value is None or isinstance(value, int | str):
            return value
        if isinstance(value, Term):
            return {"term": self.term(value)} if int in get_args(hint) else self.term(value)
        if type(value) is not tuple:
            record: type = type(value)
            fields = [(name, getattr(value, name), *field) for name, field in _fields(record).items()]
            return {name: self.write(own, part) for name, part, own, default in fields if part != default}
        hint = get_args(hint)[0] if isinstance(hint, UnionType) else hint
        if hint != Proof:
            return [self.write(own, part) for own, part in zip(_items(hint, value), value, strict=True)]
        self.proofs.append([{"step": type(step).__name__} | self.write(Step, step) for step in value])
        return len(self.proofs) - 1


def dumps(certified: Certified) -> str:
    """The same theorem and proof always give the same text, with a line for each term and each proof."""
    writer = _Writer()
    whole = {"format": FORMAT, "version": VERSION} | writer.write(Certified, certified)
    lines = [f'"{key}": {json.dumps(value)}' for key, value in whole.items()]
    for key, table in (("terms", writer.terms), ("proofs", writer.proofs)):
        lines.append(f'"{key}": [\n' + ",\n".join(map(json.dumps, table)) + "\n]")
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _expect(condition: object, where: str, fault: str) -> None:
    if not condition:
        raise Malformed(f"{where} {fault}")


def _typed(data: Any, kind: type, where: str) -> Any:
    names = {dict: "an object", list: "a list", str: "a string", bool: "true or false", int: "an integer"}
    _expect(type(data) is kind, where, f"must be {names[kind]}")
    _expect(
        kind is not int or 0 <= data < _MAX_INTEGER, where, f"must be at least 0 and below {_MAX_INTEGER}"
    )
    return data


def _is_name(op: str, name: str) -> bool:
    """A name must not read as a formula, or the printed statement would not be the one that is checked."""
    if op == "number":
        return bool(_NUMBER.fullmatch(name)) and str(fmpq(name)) == name
    if op in _KERNEL_NAMES:
        return bool(re.fullmatch(_KERNEL_NAMES[op], name))
    found = _NAME.fullmatch(name)
    depths = list(accumulate((c in "([") - (c in ")]") for c in (found and found[1]) or "()"))
    return bool(found) and name.isprintable() and all(depths[:-1]) and not depths[-1]


class _Reader:
    def __init__(self, terms: Any, proofs: Any) -> None:
        self.terms: list[Term] = []
        self.depths: dict[Term, int] = {}
        self.proofs: dict[int, tuple[Proof, int]] = {}  # those not yet used, each with its depth
        self.deepest = 0  # of the proofs that the one being read refers to
        for position, entry in enumerate(_typed(terms, list, "terms")):
            self.terms.append(self._term(entry, f"terms[{position}]"))
        for position, steps in enumerate(_typed(proofs, list, "proofs")):
            where, self.deepest = f"proofs[{position}]", 0
            proof = tuple(
                self._step(step, f"{where}[{i}]") for i, step in enumerate(_typed(steps, list, where))
            )
            _expect(self.deepest < _MAX_CASE_DEPTH, where, f"nests more than {_MAX_CASE_DEPTH} cases")
            self.proofs[position] = proof, self.deepest + 1

    def _term(self, entry: Any, where: str) -> Term:
        op = _typed(_typed(entry, dict, where).get("op"), str, f"{where}.op")
        _expect(op in (*OPERATORS, "number", *SORTS), where, "has an unknown operation")
        args, name, integer = (), "", False
        if "args" in entry:
            _expect(len(entry) == 2, where, "has fields other than op and args")
            args = self.read(tuple[Term, ...], entry["args"], f"{where}.args")
            _expect(args, where, _ARGUMENTS)
        else:
            _expect(
                entry.keys() <= {"op", "name", "integer"}, where, "has fields other than op, name and integer"
            )
            name = _typed(entry.get("name"), str, f"{where}.name")
            wanted = (
                f"a fraction in lowest terms, of at most {_MAX_DIGITS} digits" if op == "number" else "a name"
            )
            _expect(_is_name(op, name), f"{where}.name", f"must be {wanted}")
            integer = _typed(entry.get("integer", False), bool, f"{where}.integer")
            _expect(not integer or op in ("param", "index", *SCALES), where, "cannot be an integer")
        try:
            term = make(op, args, name, integer)
        except (ValueError, IndexError):
            raise Malformed(f"{where} {_ARGUMENTS}") from None
        depth = self.depths[term] = 1 + max((self.depths[arg] for arg in term.args), default=0)
        _expect(depth <= _MAX_DEPTH, where, f"nests more than {_MAX_DEPTH} operations")
        _expect(term.size <= _MAX_SIZE, where, f"has more than {_MAX_SIZE} symbols when it is written out")
        return term

    def _step(self, data: Any, where: str) -> Any:
        kind = _typed(_typed(data, dict, where).pop("step", None), str, f"{where}.step")
        _expect(kind in _STEPS, where, "is an unknown kind of step")
        return self.read(_STEPS[kind], data, where)

    def read(self, hint: Any, data: Any, where: str) -> Any:
        options = get_args(hint)
        if hint in (int, bool, str):
            return _typed(data, hint, where)
        if hint is Term:
            _expect(_typed(data, int, where) < len(self.terms), where, "must refer to an earlier term")
            return self.terms[data]
        if hint == Proof:
            _expect(_typed(data, int, where) in self.proofs, where, "must refer to an earlier, unused proof")
            proof, depth = self.proofs.pop(data)
            self.deepest = max(self.deepest, depth)
            return proof
        if NoneType in options:
            return None if data is None else self.read(options[0], data, where)
        if isinstance(hint, UnionType):  # an argument of a rule
            is_term = type(data) is dict and data.keys() == {"term"}
            return (
                self.read(Term, data["term"], where)
                if is_term
                else self.read(str if type(data) is str else int, data, where)
            )
        if get_origin(hint) is tuple:
            hints = _items(hint, _typed(data, list, where))
            _expect(len(data) == len(hints), where, f"must have {len(hints)} items")
            return tuple(self.read(own, data[i], f"{where}[{i}]") for i, own in enumerate(hints))
        fields, inside = _fields(hint), f"{where}." * bool(where)
        for name in _typed(data, dict, where):
            _expect(name in fields, f"{inside}{name[:40]}", "is an unknown field")
        for name, (_, default) in fields.items():
            _expect(name in data or default is not Parameter.empty, inside + name, "is missing")
        return hint(**{name: self.read(fields[name][0], part, inside + name) for name, part in data.items()})


def _check_statement(statement: Statement) -> None:
    where = "the statement"
    _expect(statement.goals, where, "has no goal")
    _expect(
        all(h.after <= len(statement.goals) for h in statement.hypotheses), where, "waits for a missing goal"
    )
    for claim in statement.claims():
        _expect(_is_well_formed(claim), where, "has a claim with an unknown or misplaced relation")
    _expect(
        all(name.op != "index" for name in variables(*statement.terms())), where, "has an index outside a sum"
    )
    # A degree is printed as `poly`, which would hide that two lines have the same one.
    parts = [replace(statement, hypotheses=()), *(Statement((), (h,), (), ()) for h in statement.hypotheses)]
    degrees = [name for part in parts for name in variables(*part.terms()) if name.op == "degree"]
    _expect(len(set(degrees)) == len(degrees), where, "has a given that shares a degree with another line")
    names = [t.name for t in subterms(*statement.terms()) if not t.args and t.op not in ("index", "slack")]
    _expect(len(set(names)) == len(names), where, "gives one name to two variables")


def _is_well_formed(claim: Claim) -> bool:
    if claim.op == "<~":
        return all(name.op == "param" for name in claim.depends or ())
    constant = not (claim.left.varies or claim.right.varies)
    return claim.depends is None and (claim.op in ("<", "<=") or (constant and claim.op in ("=", "!=")))


def loads(content: bytes) -> Certified:
    """Raises `Malformed`. Whether the certificate proves the statement is for the kernel to say."""
    _expect(len(content) <= MAX_BYTES, "the file", f"has more than {MAX_BYTES} bytes")
    try:
        data = json.loads(content)
    except RecursionError:
        raise Malformed("the file nests too deeply") from None
    except ValueError as fault:
        raise Malformed(f"the file cannot be read as JSON: {str(fault).partition(';')[0]}") from None
    _expect(type(data) is dict and data.pop("format", None) == FORMAT, "the file", "is not a bnd certificate")
    version = _typed(data.pop("version", None), int, "version")
    _expect(version == VERSION, "the file", f"has format {version}, and this release reads format {VERSION}")
    certified: Certified = _Reader(data.pop("terms", None), data.pop("proofs", None)).read(
        Certified, data, ""
    )
    _check_statement(certified.statement)
    return certified
