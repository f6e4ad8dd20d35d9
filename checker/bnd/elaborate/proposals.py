"""One error for all the declarations that a pasted block lacks, with the edit that adds them.

The block is read again with each new guess, so the edit has just the names that the elaborator asks for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from fractions import Fraction

from bnd.diagnostics import Diagnostic, Edit, Fix, Span
from bnd.elaborate.blocks import probe
from bnd.elaborate.declarations import Application
from bnd.elaborate.draft import Draft
from bnd.elaborate.edits import before
from bnd.elaborate.generic_constants import hidden_constant
from bnd.elaborate.roles import ROLES, Uses, is_generic, ratio_of
from bnd.elaborate.scope import Abandoned, Lack, Scope, listed, suggestion
from bnd.elaborate.subscripts import LAST_INDICES
from bnd.kernel.terms import SCALES
from bnd.syntax import tree
from bnd.syntax.names import pattern
from bnd.syntax.parser import parse
from bnd.syntax.spellings import LETTER_COMMANDS

_MOST_ROUNDS = 30  # each finds one more name in every line


def with_proposal(
    draft: Draft, block: tree.BlockSource, applications: Sequence[Application], rows: Sequence[str]
) -> list[Diagnostic]:
    """The errors of a block that could not be read. `rows` are the lines of its file."""
    if not any(error in draft.lacks for error in draft.errors):
        return draft.errors
    proposal, latest = _Proposal(block, draft, rows), draft
    for _ in range(_MOST_ROUNDS):
        if not proposal.extend(latest):
            break
        latest = Draft(proposal.applied(), Scope([]), draft.start, draft.target)
        with suppress(Abandoned):
            probe(latest, [Application(a.step, a.summary, a.on_path) for a in applications])
    if not proposal.causes:
        return draft.errors
    first, fixes = proposal.causes[0], tuple(proposal.fixes())
    if (
        len(proposal.roles) + len(proposal.ranges) == 1
        and first in draft.errors
        and draft.lacks[first].kind != "term"
    ):
        lack = draft.lacks[first]
        says_more = lack.kind != "name" or (lack.has_hint and lack.name in proposal.roles and not fixes[1:])
        hint = first.hint if says_more else proposal.hint()
        repeated = [e for e in proposal.causes if e != first and e.message == first.message]
        return [
            replace(first, hint=hint, fixes=fixes) if error == first else error
            for error in draft.errors
            if error not in repeated
        ]
    span = min(cause.span for cause in proposal.causes)
    left = [error for error in latest.errors if error.span.file == span.file and error not in proposal.causes]
    return [Diagnostic(span, proposal.message(), proposal.hint(), (), fixes), *proposal.misspelt, *left]


class _Proposal:
    def __init__(self, block: tree.BlockSource, draft: Draft, rows: Sequence[str]) -> None:
        self.block, self.rows, self.uses = block, rows, Uses(block)
        self.declared = [name for name, symbol in draft.scope.names.items() if not symbol.is_introduced]
        self.known = list(draft.scope.names)
        self._declares_scale = any(symbol.role in SCALES for symbol in draft.scope.names.values())
        self.roles: dict[str, tuple[str, str]] = {}  # by name: its role, and how it is declared
        self.ranges: dict[tuple[int, str], int] = {}  # by line and letter: where the index starts
        self.causes: list[Diagnostic] = []
        self.misspelt: list[Diagnostic] = []
        self._stand_ins: list[str] = []  # what the parser would join or split, had it seen the declarations
        self._doubted: list[str] = []

    def extend(self, draft: Draft) -> bool:
        """Whether its errors add anything. Signs are judged last, when all else has its meaning."""
        lacks = [(error, draft.lacks[error]) for error in draft.errors if error in draft.lacks]
        size = self._size()
        letters = [lack.name for _, lack in lacks if lack.kind == "index"]
        for k in dict.fromkeys((*letters, *self.uses.stepping_letters())):
            if k.islower() and k not in (*self.declared, *self.roles) and self._add_ranges(k):
                self.causes += [e for e, lack in lacks if lack.kind == "term" or lack.name == k] or [
                    lacks[0][0]
                ]
        for error, lack in lacks if size == self._size() else ():
            if lack.kind in ("name", "index", "sequence"):
                self._add(lack, error, draft.scope)
        for name, symbol in draft.scope.names.items() if self.roles else ():
            if symbol.is_introduced and not symbol.arity and self.uses.is_coefficient(name):
                self._add_name(name)
        for error, lack in lacks if size == self._size() else ():
            if lack.kind == "sign" and lack.name not in self.roles:
                self.causes.append(error)
                self._doubted.append(lack.name)
                self.roles[lack.name] = "real", self._spelt(lack)
        return size != self._size()

    def _size(self) -> int:
        return len(self.roles) + len(self.ranges) + len(self._stand_ins)

    def _spelt(self, lack: Lack) -> str:
        return self.uses.typed(lack.name) + lack.declaration.removeprefix(lack.name) * bool(lack.declaration)

    def _add_ranges(self, k: str) -> bool:
        size = len(self.ranges)
        for position, line in enumerate(self.block.lines):
            is_given = isinstance(line, tree.Assert) and line.keyword == "given" and not line.limit
            if (
                is_given
                and isinstance(line, tree.Assert)
                and (low := self.uses.first_index(line, k)) is not None
            ):
                self.ranges[position, k] = low
        return len(self.ranges) > size

    def _add(self, lack: Lack, error: Diagnostic, scope: Scope) -> None:
        name = lack.name
        stem, _, label = name.partition("_")
        is_word = name.isalpha() and len(name) > len("CLh") and name not in LETTER_COMMANDS
        if (
            lack.kind == "name"
            and is_word
            and suggestion(name, [n for n in self.known if n not in LETTER_COMMANDS])
        ):
            self.misspelt.append(error)
            self._stand_in(name)
            return
        self.causes.append(error)
        if exponents := [x for x in self.uses.exponents(name) if x not in scope.names]:
            for exponent in exponents:  # `E^N` may then be a member
                self._add_name(exponent)
        elif lack.kind == "sequence" and (ratio := ratio_of(name)):
            self._add_name(ratio)
        elif lack.kind == "sequence":
            self.roles.setdefault(name + "[]", ("quantity", self._spelt(lack)))
        elif arity := self.uses.arity(name):
            letters = ", ".join("tsuvw"[:arity])
            self.roles.setdefault(name, ("quantity", f"{self.uses.typed(name)}({letters})"))
        else:
            self._add_name(label if scope.sequence(stem) and label in LAST_INDICES else name)

    def _add_name(self, name: str) -> None:
        uses, factors = self.uses, self.uses.factors(name)
        if uses.is_increment(name):
            self.roles |= {f"Delta_{x}": ("small", f"{uses.typed('Delta')} {x}") for x in uses.increments()}
            return self._stand_in(name)
        if "_" in name and factors != [name]:
            self._stand_in(name)
        for factor in factors:
            if factor not in self.declared:
                self.roles.setdefault(factor, (uses.role(factor), uses.typed(factor)))
        return None

    def _stand_in(self, name: str) -> None:
        self._stand_ins += [name] * (name not in self._stand_ins)

    def _declarations(self, without: Sequence[str] = ()) -> list[str]:
        params = [name for name, (role, _) in self.roles.items() if role == "param"]
        has_scale = self._declares_scale or any(role.split()[0] in SCALES for role, _ in self.roles.values())
        sizes = self.uses.sizes(params, has_scale, bool(without))
        roles = self.roles | {name: ("positive", self.roles[name][1]) for name in sizes}
        lines = []
        for role in ROLES:
            own = {name: typed for name, (r, typed) in roles.items() if r == role and name not in without}
            if own:
                lines.append(f"{role.split()[0]} {', '.join(own.values())}" + ": int" * role.endswith("int"))
            free = [typed for name, typed in own.items() if name not in self.uses.bounded]
            if role.startswith("param") and free:
                lines.append(f"assume {', '.join(free)} > 0")
        return lines

    def applied(self) -> tree.BlockSource:
        declarations = [*self._declarations(), *[f"positive {name}" for name in self._stand_ins]]
        [new] = parse("\n".join(["lemma proposed {", *declarations, "}"]), "<proposed>").items
        assert isinstance(new, tree.BlockSource)
        lines = list(self.block.lines)
        for (position, k), low in self.ranges.items():
            line = lines[position]
            assert isinstance(line, tree.Assert)
            span = line.span
            over = tree.Range(span, tree.Name(span, k), tree.Number(span, Fraction(low)), None, True)
            lines[position] = replace(line, ranges=(*line.ranges, over))
        return replace(self.block, lines=(*new.lines, *lines))

    def _endings(self) -> Iterator[Edit]:
        for position, line in enumerate(self.block.lines):
            own = ", ".join(f"{k} >= {low}" for (at, k), low in self.ranges.items() if at == position)
            if own and isinstance(line, tree.Assert):
                row, column = max(
                    span[3:] for span in (*[c.span for c in line.comparisons], *[r.span for r in line.ranges])
                )
                yield Edit(
                    Span(line.span.file, row, column, row, column), (", " if line.ranges else " for ") + own
                )

    def _edits(self, without: Sequence[str] = ()) -> tuple[Edit, ...]:
        start = self.block.lines[0].span
        margin = self.rows[start.line - 1][: start.column - 1]
        end = f"\n{margin}" if pattern(r"[\s%>]*").fullmatch(margin) else "; "
        text = "".join(line + end for line in self._declarations(without))
        return (*[before(start, text)] * bool(text), *self._endings())

    def _hidden(self) -> dict[str, list[Edit]]:
        found = {name: hidden_constant(name, self.uses, self.rows) for name in self.roles if is_generic(name)}
        return {name: edits for name, edits in found.items() if edits}

    def fixes(self) -> list[Fix]:
        declaring, hiding = list(self._declaring()), list(self._hiding())
        return hiding + declaring if self._prefers_hiding() else declaring + hiding

    def _prefers_hiding(self) -> bool:
        """In a recursion the size of the constant matters."""
        return bool(self._hidden()) and not self.uses.stepping_letters()

    def _declaring(self) -> Iterator[Fix]:
        yield Fix(f"Add {self._additions()}", self._edits())
        if self._doubted:
            other = copy(self)
            other.roles = self.roles | {name: ("quantity", self.roles[name][1]) for name in self._doubted}
            yield Fix(f"Add {other._additions()}", other._edits())

    def _hiding(self) -> Iterator[Fix]:
        if hidden := self._hidden():
            own = dict.fromkeys(edit for edits in hidden.values() for edit in edits)
            edits = sorted((*self._edits(list(hidden)), *own))
            rest = self._additions(list(hidden))
            title = f"Write `<~` in place of {listed(hidden)}" + f", and add {rest}" * bool(rest)
            yield Fix(title, tuple(edits))

    def _additions(self, without: Sequence[str] = ()) -> str:
        declarations = self._declarations(without)
        parts = [f"`{'; '.join(declarations)}`"] * bool(declarations)
        endings: dict[str, list[str]] = {}
        for (position, k), low in self.ranges.items():
            endings.setdefault(f"for {k} >= {low}", []).append(str(self.block.lines[position].span.line))
        for ending, rows in endings.items():
            own = list(dict.fromkeys(rows))
            parts.append(f"`{ending}` to line{'s' * bool(own[1:])} {', '.join(own)}")
        return ", and ".join(parts)

    def message(self) -> str:
        names = dict.fromkeys([*[typed for _, typed in self.roles.values()], *[k for _, k in self.ranges]])
        return f"{listed(names)} {'are' if len(names) > 1 else 'is'} not declared"

    def hint(self) -> str:
        parts = [f"add {self._additions()}", "check each guess, since it is part of the claim"]
        parts += ["write `quantity` for `real` where a value is never negative"] * bool(self._doubted)
        if hidden := self._hidden():
            names, rest = listed(hidden), self._additions(list(hidden))
            if self._prefers_hiding():
                opening = f"write `<~` in place of {names}" + f", and add {rest}" * bool(rest)
                parts[0] = f"{opening}; or, for the same constant in each line, {parts[0]}"
            else:
                parts.append(f"if {names} is just some constant in each line, leave it out and write `<~`")
        return "; ".join(parts)
