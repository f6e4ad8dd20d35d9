"""The names in a proved block: short ones for its quantities, and the author's own for its `let`s."""

from __future__ import annotations

import re
from collections import Counter

from bnd.analysis.tidying import with_parts, without_neutrals
from bnd.derivation.results import Checked
from bnd.elaborate.model import Block
from bnd.kernel.binders import with_numbered_indices
from bnd.kernel.statement import Claim, Hypothesis, sides
from bnd.kernel.terms import Term, function, make, member, substitute, subterms, variable
from bnd.search.interface import PROVED

_QUALIFIED = re.compile(r"((?:\w+\.)+)([^\W\d].*)")
_WORTH_ITS_NAME = 7  # the size of the value of a `let`


def used_hypotheses(checked: Checked) -> set[int] | None:
    """None if all of them are to be stated."""
    block, outcome = checked.block, checked.outcome
    if not outcome or outcome.verdict != PROVED or block.minimize:
        return None
    conditions = {position for position, origin in enumerate(block.hypotheses) if origin.role == "condition"}
    return conditions.union(*[goal.used for goal in outcome.goals])


def _stem(name: str) -> str:
    return re.split(r"[(\[]", name)[0]


def _fields(block: Block) -> dict[str, str]:
    """The whole name of each field of its target."""
    owner = next((term.name.removesuffix(name) for name, term in block.fields.items()), "")
    return {name: owner + name for name in block.target.fields} if block.target else {}


class Spelling:
    """Where a hypothesis only hands a quantity on under a new name, the two are told as one.

    That is the special case in which they are equal, so what is printed stays true. One that `is_verbatim`
    tells all quantities apart, and shortens only the names of the block's own fields.
    """

    def __init__(self, checked: Checked, is_verbatim: bool = False) -> None:
        statement, used = checked.block.statement, used_hypotheses(checked)
        lines = {p: line for p, line in enumerate(statement.hypotheses) if used is None or p in used}
        goals = sides(*[claim for goal in statement.goals for claim in goal.claims])
        self.renamings: set[int] = set()  # the positions of those hypotheses
        self._same: dict[Term, Term] = {}
        self._names: dict[str, str] = {}
        self._done: dict[Term, Term] = {}
        self._lets: dict[Term, Term] = {}
        self._definitions: dict[str, Claim] = {}  # by the name of the `let`
        self._fields = _fields(checked.block)
        if is_verbatim:
            names = {part.name for part in subterms(*statement.terms()) if part.op == "quantity"}
            short = {whole: own for own, whole in self._fields.items() if own not in map(_stem, names)}
            for name in (name for name in names if _stem(name) in short):
                self._names[name] = short[_stem(name)] + name.removeprefix(_stem(name))
        elif used is not None:
            self._identify(lines, list(subterms(*goals)))
            others = [
                *lines.values(),
                *[g for g in statement.general if any(i.op == "index" for i in g.indices)],
            ]
            self._shorten(list(subterms(*goals)), sides(*[claim for line in others for claim in line.claims]))
        if used is not None:
            self._abbreviate(checked)

    def _identify(self, lines: dict[int, Hypothesis], asked: list[Term]) -> None:
        bounded = Counter(part for line in lines.values() for part in subterms(line.claim.left))
        for position, line in lines.items():
            ends = line.claim.left, line.claim.right
            is_bare = all(end.op == "quantity" and all(i.plain for i in end.indices) for end in ends)
            if not is_bare or line.claims[1:] or line.claim.op == "<" or bounded[ends[0]] > 1:
                continue
            one, other = map(self._root, ends)
            is_handed_on = any(_QUALIFIED.fullmatch(end.name) for end in ends) and one.sign == other.sign
            if is_handed_on and one is not other and not (one in asked and other in asked):
                kept, dropped = sorted(
                    (one, other), key=lambda t: (t not in asked, t.name.count("."), len(t.name))
                )
                self._same[dropped] = kept
                self.renamings.add(position)

    def _root(self, quantity: Term) -> Term:
        while quantity in self._same:
            quantity = self._same[quantity]
        return quantity

    def _shorten(self, asked: list[Term], others: list[Term]) -> None:
        """A name keeps as few of its owners as tell it from the others. Those in the goals come first."""
        parts = [
            self._root(part)
            for part in (*asked, *subterms(*others))
            if not part.args and part.op != "function"
        ]
        names = list(dict.fromkeys(part.name for part in parts if part.op not in ("number", "degree")))
        stems = {name: _stem(name) for name in names}
        taken = {stems[name] for name in names if not _QUALIFIED.fullmatch(name)}
        last = Counter(stem.rpartition(".")[2] for stem in set(stems.values()))
        last_asked = Counter(
            stem.rpartition(".")[2] for stem in {stems[p.name] for p in asked if p.name in stems}
        )
        wanted = {part.name for part in asked}
        for name in (name for name in names if _QUALIFIED.fullmatch(name)):
            *owners, own = stems[name].split(".")
            is_clear = last[own] == 1 or (name in wanted and last_asked[own] == 1)
            is_clear &= self._fields.get(own, stems[name]) == stems[name]  # a bare field is the block's own
            options = [*[own] * is_clear, f"{owners[0]}.{own}", f"{owners[-1]}.{own}"]
            free = [o for o in options if o not in taken and (o == stems[name] or o not in stems.values())]
            taken.add(short := free[0] if free else stems[name])
            self._names[name] = short + name.removeprefix(stems[name])

    def _abbreviate(self, checked: Checked) -> None:
        uses = [
            use for use in checked.block.abbreviations if use[2].size >= _WORTH_ITS_NAME and use[2].varies
        ]
        general: dict[str, tuple[tuple[Term, ...], Term]] = {}
        for name, indices, value in uses:
            if all(index.op == "index" for index in indices) and len(set(indices)) == len(indices):
                first = general.setdefault(name, (indices, value))
                if with_numbered_indices(first[1]) is with_numbered_indices(value):  # with fewer primes
                    general[name] = min(first, (indices, value), key=lambda use: len(repr(use[1])))
        for name, indices, value in (use for use in uses if use[0] in general and use[0].isidentifier()):
            own, formula = general[name]
            expected = substitute(formula, dict(zip(own, indices, strict=True)))
            if with_numbered_indices(expected) is with_numbered_indices(value) and not value.has_limit:
                self._lets[with_numbered_indices(value)] = _named(name, indices)
        for name, (indices, value) in general.items():
            self._definitions[_named(name, indices).name] = Claim(
                _named(name, indices), "=", with_parts(value, self)
            )

    def defined(self, mentioned: set[Term | str]) -> list[Claim]:
        """What the names among these stand for, each after those that it holds."""
        names = {part.name for part in mentioned if isinstance(part, Term)}
        found: list[Claim] = []
        for name, claim in reversed(self._definitions.items()):
            if name in names:
                names.update(part.name for part in claim.right.free)
                found.insert(0, claim)
        return found

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = self._spelled(self._root(term))
        return self._done[term]

    def _spelled(self, term: Term) -> Term:
        if self._lets and term.args and (name := self._lets.get(with_numbered_indices(term))):
            return name
        if term.name in self._names and not term.args:
            indices = tuple(map(self, term.indices))
            return make(term.op, (), self._names[term.name], term.integer, term.sign, indices)
        return without_neutrals(with_parts(term, self))


def _named(name: str, indices: tuple[Term, ...]) -> Term:
    holes = ", ".join(f"#{place + 1}" for place in range(len(indices)))
    return member(function(f"{name}[{holes}]", 0), *indices) if indices else variable(name, "quantity")
