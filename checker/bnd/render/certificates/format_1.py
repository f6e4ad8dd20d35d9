"""Reads format 1 into today's terms and rules. Its quantities were positive, and it had no functions."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from bnd.kernel.certificate import (
    AskSolver,
    Axiom,
    Cases,
    Certificate,
    Combination,
    Fact,
    Goals,
    Products,
    Step,
)
from bnd.kernel.check import Theorem, check
from bnd.kernel.context import Assumed
from bnd.kernel.field import Rejected
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, Term, is_whole, number, subterms, variables
from bnd.kernel.theorem import proved_in_full
from bnd.render.certificates.fields import Entry, Tables
from bnd.render.certificates.names import check_names, is_balanced

_OPERATIONS = "number|add|mul|pow|min|max|ln|log|exp|ceil|sum|index"
_OPERATIONS += "|param|small|large|positive|quantity|slack|degree|tiny|hidden|tier|offset"
_NAME = r"[^\W\d][\w.']*(?:[(\[](.*)[)\]])?"
_KERNEL_NAMES = {"tier": "([0-9]{1,10})", "hidden": "(given|goal) ([0-9]{1,9})@([0-9]{1,10})"}
_KERNEL_NAMES |= {"degree": r"[\w ]+", "number": "(?s).*"}

# What the numbers among the arguments of rules stood for.
_SIDES, _ORDERS = (LOWER, UPPER), ("<=", "<")
_SHAPES = ("geometric", "steep", "shallow", "harmonic")
_PEAKS = ("even", *[f"{shape} from the {end}" for end in ("start", "end") for shape in _SHAPES])
_PEAKS += ("geometric about the centre", "power about the centre")
_SHARES = ["even", "geometric from the start", "geometric from the end"]
_SHARES += ["shallow from the start", "steep from the start", "harmonic from the start"]
_TROUGHS = ("first", "last", "least of the later half", "least", "least against the harmonic series")
_VARIANTS = {"chosen": _SIDES, "unclamped": _SIDES, "index_range": _SIDES, "evident": _ORDERS}
_VARIANTS |= {"monotone": _ORDERS}


def proved(whole: Entry, seconds: float) -> tuple[Theorem, bool]:
    """Also whether the search, which has `seconds` for a goal, had to replace the file's proof.

    The kernel of that release folded fewer numbers and saw other signs, so not every step carries over.
    """
    reader = _OldReader(whole.only("format version name statement certificate terms proofs"))
    statement = reader.statement
    try:
        check(statement, reader.certificate)
    except Rejected:
        from bnd.search.interface import decide

        with suppress(Rejected):
            if found := decide(statement, seconds=seconds).certificate:
                return proved_in_full(statement, found), True
        raise
    return proved_in_full(statement, reader.certificate), False


class _OldReader(Tables):
    def __init__(self, whole: Entry) -> None:
        super().__init__()
        for entry in whole["terms"].items():
            self._add(entry)
        stated = whole["statement"].only("assumptions hypotheses choices goals")
        self.statement = Statement(
            stated.each("assumptions", self._claim),
            stated.each("hypotheses", self._hypothesis),
            stated.each("choices", self._choice),
            stated.each("goals", self._goal),
        )
        _check_statement(Entry(None, "the statement"), self.statement)
        self._assumed = Assumed(self.statement.assumptions)
        self.add_proofs(whole["proofs"], self._step)
        found = whole["certificate"].only("proof degrees fixed")
        fixed = found.each("fixed", lambda pair: tuple(map(self.term, pair.items(2))))
        self.certificate = Certificate(
            self.proof(found["proof"]), found.each("degrees", self.term), tuple((a, b) for a, b in fixed)
        )

    def _add(self, entry: Entry) -> None:
        op = entry["op"].text()
        entry.expect(re.fullmatch(_OPERATIONS, op), "has an unknown operation")
        if "args" in entry:
            args = entry.only("op args").each("args", self.term)
            return self.add_term(entry, *(_picked_index(entry, args) if op == "index" else ("", args)))
        name = entry.only("op name integer")["name"].text()
        found = re.fullmatch(_KERNEL_NAMES.get(op, _NAME), name)
        entry["name"].expect(found and name.isprintable(), "must be a name")
        assert found
        if op in ("tier", "hidden"):
            name, *places = found.groups() if op == "hidden" else (op, name)
            return self.add_term(entry, name, (), tuple(number(int(place)) for place in places))
        entry["name"].expect(not found.lastindex or is_balanced(found[1]), "must be a name")
        return self.add_term(entry, name, (), sign=POSITIVE if op == "quantity" else 0)

    def _claim(self, entry: Entry) -> Claim:
        is_listed = entry.only("left op right depends").get("depends", None).data is not None
        depends = entry.each("depends", self.term) if is_listed else None
        claim = Claim(self.term(entry["left"]), entry["op"].text(), self.term(entry["right"]), depends)
        if claim.op == "<~":
            is_in_place = all(name.op == "param" for name in depends or ())
        else:
            is_in_place = not is_listed and claim.op in _ORDERS + ("=", "!=") * (not claim.varies)
        entry.expect(is_in_place, "is a claim with an unknown or misplaced relation")
        return claim

    def _hypothesis(self, entry: Entry) -> Hypothesis:
        claim = self._claim(entry.only("claim provided when after")["claim"])
        provided, when = entry.each("provided", self._claim), entry.each("when", self._claim)
        return Hypothesis(claim, provided, when, entry.get("after", 0).natural())

    def _choice(self, entry: Entry) -> Choice:
        value = entry.only("scale value")["value"]
        return Choice(self.term(entry["scale"]), None if value.data is None else self.term(value))

    def _goal(self, entry: Entry) -> Goal:
        return Goal(self._claim(entry.only("claim when")["claim"]), entry.each("when", self._claim))

    def _argument(self, entry: Entry) -> Term | int:
        return self.term(entry.only("term")["term"]) if type(entry.data) is dict else entry.natural()

    def _axiom(self, entry: Entry) -> Axiom:
        """What cannot be translated is left for the kernel to reject."""
        rule, args = entry.only("rule args")["rule"].text(), entry.each("args", self._argument)
        with suppress(IndexError):
            match rule, args:
                case "rounding", (Term() as rounded, int(way)):
                    is_positive = self._assumed.sign(rounded.args[0]) == POSITIVE
                    ways = ("ceiling_above", "ceiling_within_one", "ceiling_within_twice")
                    return Axiom((*ways, "in_range" if is_positive else "ceiling_above")[way], (rounded,))
                case "sum_trough", (whole, int(way), int(locate)):
                    return Axiom("trough_place" if locate else rule, (whole, _TROUGHS[way]))
                case "sum_term", (whole, centre, int(way)) if way:
                    return Axiom("term_place", (whole, centre, (UPPER, LOWER)[way - 1]))
                case "sum_term", (whole, centre, _):
                    return Axiom(rule, (whole, centre))
                case "sum_peak" | "sum_share", (*others, int(way)):
                    return Axiom(rule, (*others, (_PEAKS if rule == "sum_peak" else _SHARES)[way]))
                case _, (*others, int(way)) if rule in _VARIANTS:
                    return Axiom(rule, (*others, _VARIANTS[rule][bool(way)]))
        return Axiom(rule, args)

    def _part(self, entry: Entry) -> tuple[Fact, Term]:
        fact, weight = entry.items(2)
        axiom, case = self._axiom(fact.only("axiom case logs times")["axiom"]), fact.get("case", 0).natural()
        times = self.term(fact["times"]) if "times" in fact else ONE
        return Fact(axiom, case, fact.flag("logs"), times), self.term(weight)

    def _step(self, entry: Entry) -> Step:
        match entry["step"].word(("Cases", "Goals", "Combination", "Products", "AskSolver")):
            case "Cases":
                axiom = self._axiom(entry.only("step axiom proofs")["axiom"])
                return Cases(axiom, entry.each("proofs", self.branch))
            case "Goals":
                values = entry.only("step values proofs").each("values", self.term)
                return Goals(values, entry.each("proofs", self.branch))
            case "Combination":
                return Combination(entry.only("step parts").each("parts", self._part))
            case "Products":
                parts = entry.only("step parts").each("parts", lambda p: tuple(map(self.term, p.items())))
                return Products(parts)
        entry.only("step")
        return AskSolver()


def _picked_index(entry: Entry, args: tuple[Term, ...]) -> tuple[str, tuple[Term, ...]]:
    """The name and the arguments of an index of a sum that a rule picks. Numbers said which."""
    tags = [int(arg.value) if is_whole(arg) else None for arg in args]
    match tags[1:]:
        case [0, _, _]:
            return "peak", (args[0], *args[2:])
        case [1, _, int(way)] if way in range(len(_SHARES)):
            return f"peak of the share {_SHARES[way]}", (args[0], args[2])
        case [2, int(way)] if way in range(len(_TROUGHS)):
            return _TROUGHS[way], args[:1]
        case [3, _]:
            return "last up to", (args[0], args[2])
    entry.expect(len(args) == 1, "has the wrong number or kind of arguments")
    return "", args


def _check_statement(place: Entry, statement: Statement) -> None:
    """Refuses what that release never wrote."""
    place.expect(statement.goals, "has no goal")
    givens = statement.hypotheses
    place.expect(all(given.after <= len(statement.goals) for given in givens), "waits for a missing goal")
    place.expect(
        all(name.op != "index" for name in variables(*statement.terms())), "has an index outside a sum"
    )
    parts = [replace(statement, hypotheses=()), *(Statement((), (given,), (), ()) for given in givens)]
    degrees = [name for part in parts for name in variables(*part.terms()) if name.op == "degree"]
    place.expect(len(set(degrees)) == len(degrees), "has a given that shares a degree with another line")
    # Only a step could bring a name under a sum with that index, and a block's own goals come last.
    for part in subterms(*sides(statement.goals[-1].claim)):
        if part.op == "sum":
            index, *_, body = part.args
            is_hidden = any(name.name == index.name and name.op != "index" for name in body.free)
            place.expect(not is_hidden, "has an index that hides another variable")
    check_names(statement)
